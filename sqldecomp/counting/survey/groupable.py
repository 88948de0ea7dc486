"""Which columns can be grouped and compared, and which of them fold spellings."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqldecomp.batches import batched
from sqldecomp.counting.survey import statements
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column
from sqldecomp.model.values import INSTANTS, Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen.relation import Relation


def groupable_columns(
    session: Session, relation: Relation, columns: Sequence[Column]
) -> tuple[list[Column], dict[str, str]]:
    """The columns that can be grouped, and the reason for each that can't."""
    groupable: dict[str, bool] = {}
    kept, set_aside = [], {}
    for column in columns:
        if column.nested and column.engine_type not in groupable:
            groupable[column.engine_type] = _can_group(session, relation, column)
        if not column.nested or groupable[column.engine_type]:
            kept.append(column)
        else:
            set_aside[column.name] = f"its type, {column.engine_type}, can't be grouped"
    for column in _with_zero_dates(session, relation, kept):
        kept.remove(column)
        set_aside[column.name] = "it holds dates like 0000-00-00; make them NULL in a --query"
    if not kept:
        raise InputError(
            f"no column can be read and grouped ({listing(set_aside)}); "
            "choose others, --expand JSON, or cast to text in a --query"
        )
    return mark_loose(session, relation, kept), set_aside


def _with_zero_dates(
    session: Session, relation: Relation, columns: Sequence[Column]
) -> list[Column]:
    dates = [column for column in columns if column.type in INSTANTS]
    if not dates or not session.dialect.zero_dates:
        return []
    [found] = session.fetch(statements.zero_dates(relation, dates))
    return [column for column, rows in zip(dates, found, strict=True) if rows]


def _can_group(session: Session, relation: Relation, column: Column) -> bool:
    if not session.dialect.groups_exotic_types:
        return False
    # A type's name ends its field, where a field's own name is followed by a space.
    names = re.findall(r"\w+(?=[\[,)]|$)", column.engine_type.lower())
    if any(name in session.dialect.ungroupable_types for name in names):
        return False
    return session.attempt(statements.groupable(relation, column))


def mark_loose(session: Session, relation: Relation, columns: Sequence[Column]) -> list[Column]:
    """Find the collations that fold spellings. No catalog shows them for a view or a query."""
    texts = [c for c in columns if c.type is Type.TEXT and c.engine_type != "enum" and not c.path]
    probes = len(session.dialect.collation_probes)
    # Some engines name a collation in the type, unless it compares bytes.
    loose = {column for column in texts if " collate " in column.engine_type}
    for batch in batched(texts if probes else [], 100):
        [told_apart] = session.fetch(statements.spellings(relation, batch))
        loose |= {column for column, n in zip(batch, told_apart, strict=True) if n < probes}
    return [replace(column, loose=column.nested or column in loose) for column in columns]
