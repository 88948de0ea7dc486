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
from sqldecomp.sqlgen.columns import WITH_BLANKS, read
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
    "text": {"date", "datetime", "text", "empty", "marker"},
    "blob": {"blob"},
}
# Importing a CSV file leaves these texts where a value is missing.
_BLANKS = {
    "integer": {"empty", "marker"},
    "real": {"empty", "marker"},
    "date": {"empty"},
    "datetime": {"empty"},
}


def with_stored_types(
    session: Session, relation: Relation, columns: Sequence[Column], saved: Sequence[Column] = ()
) -> list[Column]:
    """Find each column's type. One that a tree has saved goes on reading blanks as it did."""
    dialect = session.dialect
    if not dialect.dynamic_types:
        return list(columns)
    typed, before = {}, {column.name: column.engine_type for column in saved}
    for batch in batched([column for column in columns if not column.path], _COLUMNS_PER_STATEMENT):
        stored = (fill(dialect.catalog["kind"], dialect, value=read(c, dialect)) for c in batch)
        lists = [build.call("GROUP_CONCAT", exp.Distinct(expressions=[own])) for own in stored]
        [found] = session.fetch(relation.select(lists))
        for column, listed in zip(batch, found, strict=True):
            held = set((listed or UNKNOWN).split(",")) - {UNKNOWN}
            name = _type_name(held, before.get(column.name, UNKNOWN))
            plain = name.removesuffix(WITH_BLANKS)
            type = Type(dialect.types.get(plain, Type.OTHER if held else Type.TEXT))
            typed[column] = replace(column, type=type, engine_type=name, loose=type is Type.OTHER)
    return [typed.get(column, column) for column in columns]


def _type_name(held: set[str], saved: str) -> str:
    had_blanks = saved.endswith(WITH_BLANKS)
    if had_blanks and held <= _BLANKS[saved.removesuffix(WITH_BLANKS)]:
        return saved
    for name, blanks in _BLANKS.items():
        wanted = had_blanks or (saved == UNKNOWN and held & blanks)
        if wanted and held - blanks and held - blanks <= _TYPES[name]:
            return name + WITH_BLANKS
    return next((name for name, holds in _TYPES.items() if held <= holds), _MIXED)


def typed_like(session: Session, saved: Tree, table: Described) -> Described:
    """Where only values have types, a column without values keeps the saved one."""
    before = {column.name: column for column in saved.columns}
    used = [column for column in table.columns if column.name in before]
    typed = (
        replace(c, type=before[c.name].type, engine_type=before[c.name].engine_type)
        if c.engine_type == UNKNOWN
        else c
        for c in with_stored_types(session, table.relation, used, saved.columns)
    )
    columns = {column.name: column for column in (*table.columns, *typed)}
    return replace(table, columns=tuple(columns.values()))
