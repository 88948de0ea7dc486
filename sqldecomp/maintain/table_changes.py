"""The columns of a tree's table that came, went or changed their type."""

from collections.abc import Iterator

from sqldecomp.engines.describe import Described
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import INSTANTS, NUMBERS, Type
from sqldecomp.sqlgen.dialect import Dialect

_STAND_INS = {Type.BOOLEAN: Type.INTEGER, Type.UUID: Type.TEXT, Type.TIME: Type.TEXT}
"""What holds a type's values on an engine that lacks it."""


def table_changes(saved: Tree, table: Described) -> Iterator[Finding]:
    """Yield each change. It has failed if the saved column can't be counted any more."""
    today = {column.name: column for column in table.columns}
    for column in saved.columns:
        now = today.get(column.base)
        if now is None:
            message = f"column {column.name} has vanished"
            yield Finding("vanished column", message, True, column=column.name)
        elif not column.path and (now.type, now.nested and now.engine_type) != (
            column.type,
            column.nested and column.engine_type,
        ):
            message = (
                f"column {column.name} changed type: {column.engine_type} to {now.engine_type}"
            )
            failed = not _comparable(column, now, saved.source.dialect, table.relation.dialect)
            # A column that held no value had no type to speak of, and no rule can name a value.
            failed = failed and saved.root.tallies[column.name].present > 0
            yield Finding("changed type", message, failed, column=column.name)
    used = {column.base for column in saved.columns}
    for name in saved.source.columns:
        if name not in used and name not in table.source.columns:
            yield Finding("vanished column", f"column {name} has vanished", False, column=name)
    for name in table.source.columns:
        if name not in saved.source.columns:
            yield Finding("new column", f"column {name} is new", False, column=name)


def _comparable(old: Column, new: Column, origin: str, dialect: Dialect) -> bool:
    """Whether the saved values and thresholds still mean the same."""
    types = {old.type, new.type}
    if old.type not in dialect.types.values() and new.type is _STAND_INS.get(old.type):
        return True
    # Each engine has its own names for exotic types.
    return (
        types <= NUMBERS or types <= INSTANTS or (types == {Type.OTHER} and origin != dialect.name)
    )
