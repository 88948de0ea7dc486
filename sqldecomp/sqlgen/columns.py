"""Reading a column, or a path inside a JSON column."""

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.values import FLOATS
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.json_paths import read_path


def read(column: Column, dialect: Dialect) -> Expr:
    return read_path(column, dialect) if column.path else build.column(column.base)


def read_to_group(column: Column, dialect: Dialect) -> Expr:
    """The value, so that GROUP BY agrees with `=`. Adding zero turns -0.0 into 0.0."""
    if dialect.groups_zeros_apart and column.type in FLOATS:
        return exp.Add(this=read(column, dialect), expression=build.number(0))
    return read(column, dialect)


def joins_by_value(column: Column, dialect: Dialect) -> bool:
    """Whether each value equals itself. NaN does not on every engine."""
    return not (dialect.nan_is_unordered and column.type in FLOATS)


def rising(name: str, column: Column, dialect: Dialect) -> list[Expr]:
    """An ORDER BY for one of our working columns, with NaN above all numbers."""
    keys: list[Expr] = [build.ref(name)]
    if dialect.nan_sorts_first and column.type in FLOATS:
        keys.insert(0, exp.IsNan(this=build.ref(name)))
    return [build.ascending(key) for key in keys]


def is_null(value: Expr, column: Column) -> Expr:
    if column.composite:
        return exp.NullSafeEQ(this=value, expression=exp.Null())
    return exp.Is(this=value, expression=exp.Null())


def is_present(value: Expr, column: Column) -> Expr:
    if column.composite:
        return exp.NullSafeNEQ(this=value, expression=exp.Null())
    return build.not_null(value)
