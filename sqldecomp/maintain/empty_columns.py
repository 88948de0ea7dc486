"""Columns of a file that hold no value, and so have whatever type their writer fell back on."""

from dataclasses import replace

from sqlglot import exp

from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import NUMBERS
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation


def with_empty_columns_as_saved(session: Session, saved: Tree, table: Described) -> Described:
    """Give each column that is all NULL today the type that the tree knows it by."""
    before = {column.name: column for column in saved.columns if not column.path}
    changed = [
        c for c in table.columns if c.name in before and c.engine_type != before[c.name].engine_type
    ]
    whole = replace(table.relation, scope=())
    filled = count_rules(session, whole, [(Condition.present(column),) for column in changed])
    empty = {c.name: before[c.name] for c, rows in zip(changed, filled, strict=True) if not rows}
    if not empty:
        return table
    dialect = session.dialect
    values = [
        build.named(_null_like(empty[c.name], saved, dialect), c.name)
        if c.name in empty
        else build.column(c.name)
        for c in table.columns
    ]
    alias = exp.TableAlias(this=build.name(table.source.table))
    rows = exp.Subquery(this=whole.select(values), alias=alias)
    columns = (
        replace(c, type=old.type, engine_type=old.engine_type, loose=old.nested)
        if (old := empty.get(c.name))
        else c
        for c in table.columns
    )
    relation = Relation(dialect, rows, table.relation.scope)
    return replace(table, relation=relation, columns=tuple(columns), entry=None)


def _null_like(column: Column, saved: Tree, dialect: Dialect) -> Expr:
    # An enum's labels are not saved, so it becomes text.
    if saved.source.dialect == dialect.name and "enum" not in column.engine_type:
        spelled = usersql.clean(column.engine_type, dialect, "a column's type")
    else:
        spelled = (
            dialect.column_types.get(column.type)
            or dialect.column_types["float64" if column.type in NUMBERS else "text"]
        )
    return exp.Cast(this=exp.Null(), to=exp.DataType(this=exp.DType.USERDEFINED, kind=spelled))
