"""Columns' types where only values have one, as in SQLite. Finding them takes a scan."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.columns import read
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill

UNKNOWN = "null"
"""The engine's type of a column that is always NULL."""
_MIXED = "mixed"
_COLUMNS_PER_STATEMENT = 500
# The kinds of value that each type can hold, narrowest first.
_TYPES = {
    UNKNOWN: set(),
    "integer": {"integer", "huge"},
    "real": {"integer", "real"},
    "date": {"date"},
    "datetime": {"datetime"},
    "text": {"date", "datetime", "text"},
    "blob": {"blob"},
}


def with_stored_types(
    session: Session, relation: Relation, columns: Sequence[Column]
) -> list[Column]:
    dialect = session.dialect
    if not dialect.dynamic_types:
        return list(columns)
    typed = []
    for batch in batched(columns, _COLUMNS_PER_STATEMENT):
        kinds = (fill(dialect.catalog["kind"], dialect, value=read(c, dialect)) for c in batch)
        lists = [build.call("GROUP_CONCAT", exp.Distinct(expressions=[kind])) for kind in kinds]
        [found] = session.fetch(relation.select(lists))
        for column, listed in zip(batch, found, strict=True):
            held = set((listed or UNKNOWN).split(",")) - {UNKNOWN}
            name = next((name for name, holds in _TYPES.items() if held <= holds), _MIXED)
            type = Type(dialect.types.get(name, Type.OTHER if held else Type.TEXT))
            typed.append(replace(column, type=type, engine_type=name, loose=type is Type.OTHER))
    return typed


def typed_like(session: Session, saved: Tree, table: Described) -> Described:
    """Where only values have types, a column without values keeps the saved one."""
    before = {column.name: column for column in saved.columns}
    used = [column for column in table.columns if column.name in before]
    typed = (
        replace(c, type=before[c.name].type, engine_type=before[c.name].engine_type)
        if c.engine_type == UNKNOWN
        else c
        for c in with_stored_types(session, table.relation, used)
    )
    columns = {column.name: column for column in (*table.columns, *typed)}
    return replace(table, columns=tuple(columns.values()))
