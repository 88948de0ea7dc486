"""A sample that stays in the database.

Each row is drawn by itself, so sorted tables and repeated rows cause no bias, as they would in
a sample of a few blocks or by a hash of the row alone. A huge table is first thinned to
hundreds or thousands of blocks, each of which then gives a few rows. Where rows have
places, a hash of the place draws them, since a repeatable TABLESAMPLE runs on one thread.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from sqldecomp.counting import sample_sql
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError
from sqldecomp.model.columns import EVERY_ROW, Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import UNWEIGHTED, Relation, Weight

SAMPLE_ROWS = 50_000
_MIN_SAMPLE_ROWS = 10_000
_FULL_SAMPLE_COLUMNS = 60
WIDE = 150
"""With so many columns, the smallest sample is at least half of what would be drawn."""
_HUGE = 8_000_000
_ROWS_PER_BLOCK = 25
"""Drawn from each of the blocks that a huge table is thinned to."""
MAX_COPIES = 5
"""Up to this many equal rows may be drawn together, or not at all."""


def sample_size(rows: int, columns: int) -> int | None:
    """About how many rows to draw, or None if the table is small enough as it is."""
    # The first pass relates every column to every other.
    size = max(_MIN_SAMPLE_ROWS, min(SAMPLE_ROWS, SAMPLE_ROWS * _FULL_SAMPLE_COLUMNS // columns))
    return size if rows > 2 * size else None


def counts_copies(table: Described) -> bool:
    """Tell whether a first read looks for equal rows, which a hash of their values draws together.

    If there are few, the draw need not sort the table to number them. Where reads are billed and
    sorting is not, it always numbers them.
    """
    dialect = table.relation.dialect
    by_hash = bool(dialect.row_hash) and not (table.source.row_weight or _has_tablesample(table))
    return by_hash and not dialect.bills_bytes


def _has_tablesample(table: Described) -> bool:
    samples = table.relation.dialect.samples
    return samples == "any" or (samples == "tables" and table.is_stored)


def _share_of_blocks(session: Session, table: Described, size: int, rows: int) -> float | None:
    """Return the share of its blocks to draw from, if a table has any: all, unless it is huge."""
    block_rows = session.dialect.block_rows
    if not (block_rows and table.entry and table.is_stored):
        return None
    if session.catalog("lacks_row_ids", **table.entry.as_literals()):
        return None
    blocks = size / _ROWS_PER_BLOCK * block_rows / rows
    return blocks if rows > _HUGE and blocks <= 0.5 else 1


def draw(
    session: Session,
    table: Described,
    columns: Sequence[Column],
    size: int,
    rows: int,
    copies: int,
    *,
    again: bool = False,
) -> Relation:
    """A temporary table where that is allowed, or else the same draw in every statement.

    With `again`, the table may be a sample itself.
    """
    dialect, relation = session.dialect, table.relation
    bases = list(dict.fromkeys(column.base for column in columns))
    if again:  # Its rows have low hashes, so they need others.
        columns = [*columns, EVERY_ROW]
    share, seeded = size / rows, False
    weight = UNWEIGHTED
    if name := table.source.row_weight:
        weight, seeded = Weight.of(build.column(name)), not dialect.row_hash
        query = sample_sql.by_weight(relation, columns, bases, name, share)
    elif blocks := _share_of_blocks(session, table, size, rows):
        query = sample_sql.by_blocks(relation, bases, share, blocks)
    elif _has_tablesample(table):
        query = sample_sql.by_tablesample(relation, bases, share)
    elif dialect.row_hash:
        numbered = dialect.bills_bytes or copies > MAX_COPIES
        query = sample_sql.by_hash(relation, columns, bases, share, numbered)
    else:
        seeded = True
        query = sample_sql.by_chance(relation, bases, share)
    if seeded:
        session.run_commands("seed")
    with nullcontext() if again else table.while_drawing():
        stored = session.store(query.copy())
    if seeded:
        session.run_commands("unseed")
    if stored is not None:
        return Relation(dialect, stored, weight=weight)
    if dialect.bills_bytes:
        raise DatabaseError(
            f"the sample can't be kept ({session.refusal_to_store}), so each statement would be "
            "billed for the whole table; mend that, or accept it with --exact"
        )
    return replace(Relation.drawn_by(query, dialect, seeded), weight=weight)
