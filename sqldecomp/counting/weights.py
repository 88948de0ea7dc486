"""`--row-weight`: a table in which one stored row stands for many."""

from collections.abc import Mapping
from dataclasses import replace

from sqlglot import exp

from sqldecomp.counting.sql_counter import SqlCounter, count_rules
from sqldecomp.counting.survey.columns import Survey, holds_types
from sqldecomp.engines.describe import Described, running_users_sql
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column, Role, matching
from sqldecomp.model.conditions import Condition
from sqldecomp.model.values import NUMBERS
from sqldecomp.prose import listing, plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.columns import read
from sqldecomp.sqlgen.relation import UNWEIGHTED, Relation, Weight

MAX_ROWS = 10**15
"""Up to here a count is exact as a double, and the search's sums fit 63 bits."""
_FEW_LABELS = 12


def weight_column(table: Described, name: str) -> Column:
    """Find the one column that the name means."""
    columns = {column.name: column for column in table.columns if not column.path}
    try:
        found = matching(name, list(columns))
    except InputError as error:
        raise InputError(f"--row-weight: {error}") from None
    if len(found) > 1:
        raise InputError(f"--row-weight {name} matches {listing(found)}; name one column")
    return columns[found[0]]


def weighted(session: Session, table: Described) -> Described:
    """Make the table count by its source's weight, if it has one, once every weight proves fit.

    The result is for counting. It lacks the rows of weight 0, which rules and views do select.
    """
    if table.source.row_weight is None or table.relation.weight:
        return table
    relation, column = table.relation, weight_column(table, table.source.row_weight)
    with running_users_sql(table.source):
        [column] = with_stored_types(session, relation, [column])
        if column.type in NUMBERS:
            _check_values(session, relation, column)
        elif count_rules(session, relation, [()]) == [0]:
            return table  # Without a value, a column may have no type to judge.
        else:
            raise InputError(
                f"--row-weight {column.name} is {column.engine_type}, and not a number; "
                "name the column that counts the rows, or cast it in a --query"
            )
    relation = relation.narrowed(build.at_least(build.column(column.name), 1))
    return replace(
        table,
        source=replace(table.source, row_weight=column.name),
        relation=replace(relation, weight=Weight.of(build.column(column.name))),
    )


def _check_values(session: Session, relation: Relation, column: Column) -> None:
    def value() -> Expr:
        return read(column, relation.dialect)

    def if_in_range(then: Expr) -> Expr:
        return build.when(build.between(value(), 0, MAX_ROWS), then)

    whole = if_in_range(build.cast(value(), exp.DType.BIGINT))
    outputs = [
        build.count(),
        build.count(build.not_null(value())),
        build.count(exp.LT(this=value(), expression=build.number(0))),
        exp.Count(this=whole),
        build.count(exp.NEQ(this=value(), expression=whole.copy())),
        exp.Sum(this=if_in_range(build.cast(value(), exp.DType.DOUBLE))),
    ]
    [[rows, present, negative, in_range, fractions, total]] = session.fetch(
        relation.select(outputs)
    )
    leave_out = "leave them out with --where, or"
    for count, fault, fix in (
        (rows - present, "NULL", f"{leave_out} fill them in with COALESCE"),
        (negative, "negative", f"{leave_out} correct them"),
        (present - in_range, f"NaN or over {MAX_ROWS:,}", f"{leave_out} scale the weights down"),
        (fractions, "no whole number", "a weight counts rows, so scale and ROUND it"),
    ):
        if count:
            raise InputError(
                f"--row-weight {column.name} is {fault} in {plural(count, 'row')}; "
                f"{fix} in a --query"
            )
    if (total or 0) > MAX_ROWS:
        raise InputError(
            f"--row-weight {column.name} adds up to more than the limit of {MAX_ROWS:,} rows; "
            "scale the weights down in a --query"
        )


def keys_of_stored_rows(counter: SqlCounter, surveys: Mapping[Column, Survey]) -> list[Column]:
    """Find the categories in which nearly each stored row has a value of its own.

    Only the weights make such values repeat, and a row of weight 1,000 may be one person's.
    """
    suspects = [
        column
        for column, found in surveys.items()
        if counter.relation.weight and column.role is Role.CATEGORY
        if found.distinct > _FEW_LABELS and not (column.role_given or holds_types(column, found))
    ]
    stored = replace(counter.relation, weight=UNWEIGHTED)
    filled = count_rules(counter.session, stored, [(Condition.present(c),) for c in suspects])
    return [c for c, n in zip(suspects, filled, strict=True) if 10 * surveys[c].distinct > 9 * n]
