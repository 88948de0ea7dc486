"""Bounding what a look at one table reads, however many rows it has."""

import math
from dataclasses import dataclass, replace

from sqldecomp.counting import sample_sql, sampling
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import Relation

_BLOCKS = 400
"""In a table that is sorted by kind, so many blocks nearly always show a kind of 1%."""
_SMALL = 2 * sampling.SAMPLE_ROWS
"""A table of up to so many rows may be searched without a sample."""
_FIRST_SHARE = 1e-5
_GROWTH = 100
_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Bounded:
    table: Described
    """What stands in for the table: itself, a copy, or some of its blocks."""
    rows: int | None = None
    """Where it is only some blocks: an estimate of the whole table's rows."""


def bounded(session: Session, table: Described, listed_rows: int | None) -> Bounded:
    """Thin a large table to some blocks, and copy a small one that is costly to read again."""
    dialect = session.dialect
    if dialect.sampled_block_rows and table.is_stored:
        return _thinned(session, table, dialect.sampled_block_rows, listed_rows)
    if dialect.stores != "none" and (dialect.bills_bytes or not table.is_stored):
        return Bounded(_copied_if_small(session, table))
    return Bounded(table)


def _thinned(session: Session, table: Described, block_rows: int, listed: int | None) -> Bounded:
    """Count ever more blocks until they hold enough rows.

    The catalog can't say how many that takes: PostgreSQL's figure is that of the last ANALYZE.
    """
    wanted, share = max(2 * _SMALL, _BLOCKS * block_rows), _FIRST_SHARE
    while share < 1:
        blocks = _in_blocks(table, share)
        [[rows]] = session.fetch(blocks.select([build.count()]))
        if rows >= 0.8 * wanted:
            estimate = rows / share
            error = _STANDARD_ERRORS * estimate * math.sqrt(block_rows / rows)
            borne_out = listed and abs(listed - estimate) <= error
            return Bounded(
                replace(table, relation=blocks), listed if borne_out else round(estimate)
            )
        # A few blocks may be fewer than their share by chance, so the next step stays short.
        sure = rows >= 10 * block_rows
        share *= min(_GROWTH, wanted / rows) if sure else 10
    return Bounded(table)


def _in_blocks(table: Described, share: float) -> Relation:
    bases = [column.name for column in table.columns]
    dialect = table.relation.dialect
    rows = sample_sql.by_tablesample(table.relation, bases, share, "SYSTEM")
    if dialect.samples == "any":
        # DuckDB draws other blocks each time, unless a draw of rows keeps it on one thread.
        rows = sample_sql.by_tablesample(Relation(dialect, build.subquery(rows, "drawn")), bases, 1)
    return Relation(dialect, build.subquery(rows, "blocks"))


def _copied_if_small(session: Session, table: Described) -> Described:
    relation = table.relation
    first = relation.select([build.alias(build.number(1), "one")]).limit(_SMALL + 1, copy=False)
    [[rows]] = session.fetch(build.select([build.count()], build.subquery(first, "first_rows")))
    if not 0 < rows <= _SMALL:
        return table
    copy = session.store(relation.select(build.columns(column.name for column in table.columns)))
    return table if copy is None else replace(table, relation=Relation(relation.dialect, copy))
