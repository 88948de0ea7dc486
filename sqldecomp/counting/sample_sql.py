"""Queries that draw a share of a relation's rows, the same ones each time."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.model import names
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import read
from sqldecomp.sqlgen.cost import mark_scan, scan_of
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.json_paths import document
from sqldecomp.sqlgen.relation import Relation, computed_once
from sqldecomp.sqlgen.render import fill
from sqldecomp.sqlgen.values import as_text, is_fetched_whole

_SEED = 1
_HASH_RANGE = 2**40
_TEXTS_PER_CALL = 100


def by_tablesample(
    relation: Relation, bases: Sequence[str], share: float, way: str = "BERNOULLI"
) -> Expr:
    sampled = relation.table.copy()
    percent = build.number(f"{100 * share:.12f}".rstrip("0").rstrip("."))
    method, seed = exp.Var(this=way), build.number(_SEED)
    sampled.set("sample", exp.TableSample(method=method, percent=percent, seed=seed))
    return replace(relation, table=sampled).select(build.columns(bases))


def by_blocks(relation: Relation, bases: Sequence[str], share: float, blocks: float) -> Expr:
    """Read only a share of the table's `blocks`, and draw from those."""
    dialect, table = relation.dialect, relation.table.copy()
    assert dialect.in_blocks
    if scan := scan_of(table):
        mark_scan(table, scan[0], blocks)
    chances = {"blocks": blocks, "rows": share / blocks}
    bounds = {name: build.number(int(chance * 2**64)) for name, chance in chances.items()}
    rows = replace(relation, table=table).select(build.columns(bases))
    return rows.where(fill(dialect.in_blocks, dialect, **bounds), copy=False)


def by_chance(relation: Relation, bases: Sequence[str], share: float) -> Expr:
    dialect = relation.dialect
    assert dialect.chance
    position = names.unused("row_position", bases)
    chance = fill(dialect.chance, dialect, position=ref(position))
    drawn = exp.LT(this=chance, expression=build.number(share))
    if ":position" not in dialect.chance:
        return relation.select(build.columns(bases)).where(drawn, copy=False)
    numbered = relation.select(
        [*build.columns(bases), alias(exp.Window(this=exp.RowNumber()), position)]
    )
    return build.select(build.columns(bases), build.subquery(numbered, "numbered"), where=drawn)


def row_hash(columns: Sequence[Column], dialect: Dialect) -> Expr:
    return _hash(_texts(columns, dialect), dialect)


def by_hash(
    relation: Relation, columns: Sequence[Column], bases: Sequence[str], share: float, copies: bool
) -> Expr:
    """With `copies`, equal rows are numbered, so that each has a chance of its own."""
    dialect = relation.dialect

    def drawn(hashed: Expr) -> Expr:
        return exp.LT(this=_remainder(hashed), expression=build.number(round(share * _HASH_RANGE)))

    if not copies:
        hashed = row_hash(columns, dialect)
        return relation.select(build.columns(bases)).where(drawn(hashed), copy=False)
    rows, hashed = _with_own_hashes(relation, columns, bases)
    return build.select(build.columns(bases), rows, where=drawn(hashed))


def by_weight(
    relation: Relation, columns: Sequence[Column], bases: Sequence[str], weight: str, share: float
) -> Expr:
    """Draw that share of the rows that each stored row stands for, and make them its weight.

    Chance only rounds the share, so no heavy row can be missed.
    """
    dialect, kept = relation.dialect, [*bases, weight]
    if dialect.row_hash:
        rows, hashed = _with_own_hashes(relation, columns, kept)
        chance: Expr = exp.Mul(this=_remainder(hashed), expression=build.double(1 / _HASH_RANGE))
    else:
        assert dialect.chance
        position = names.unused("row_position", kept)
        places = [alias(exp.Window(this=exp.RowNumber()), position)] * (
            ":position" in dialect.chance
        )
        rows = build.subquery(relation.select([*build.columns(kept), *places]), "numbered")
        chance = exp.Paren(this=fill(dialect.chance, dialect, position=ref(position)))
    expected = exp.Mul(this=build.column(weight), expression=build.double(share))
    drawn = names.unused("rows_drawn", kept)
    rounded = alias(exp.Floor(this=exp.Add(this=expected, expression=chance)), drawn)
    return build.select(
        [*build.columns(bases), build.named(ref(drawn), weight)],
        computed_once(build.select([*build.columns(bases), rounded], rows), "drawn", dialect),
        where=build.at_least(ref(drawn), 1),
    )


def _with_own_hashes(
    relation: Relation, columns: Sequence[Column], bases: Sequence[str]
) -> tuple[Expr, Expr]:
    """Build the rows, and a hash to read from them that differs even between equal rows."""
    dialect = relation.dialect
    key, copy = names.unused("row_hash", bases), names.unused("row_copy", bases)
    hashed = row_hash(columns, dialect)
    hashes = relation.select([*build.columns(bases), alias(hashed, key)])
    order = exp.Order(expressions=[build.ascending(ref(key))])
    place = exp.Window(this=exp.RowNumber(), partition_by=[ref(key)], order=order)
    numbered = build.select([exp.Star(), alias(place, copy)], build.subquery(hashes, "hashes"))
    again = _hash([build.cast(ref(name), exp.DType.TEXT) for name in (key, copy)], dialect)
    return build.subquery(numbered, "numbered"), again


def _remainder(hashed: Expr) -> Expr:
    return exp.Abs(this=exp.Mod(this=hashed, expression=build.number(_HASH_RANGE)))


def _texts(columns: Sequence[Column], dialect: Dialect) -> list[Expr]:
    """Build each column's text. That of a JSON column stands for all its paths."""
    once = {(column.base if column.path else column.name): column for column in columns}
    texts = (_text(column, dialect) for column in once.values())
    return [exp.Coalesce(this=text, expressions=[build.string("~")]) for text in texts]


def _text(column: Column, dialect: Dialect) -> Expr:
    if column.path:
        return fill(dialect.json["as_written"], dialect, value=document(column, dialect))
    if is_fetched_whole(column, dialect):
        return build.cast(read(column, dialect), exp.DType.TEXT)
    return as_text(read(column, dialect), column, dialect)


def _hash(texts: Sequence[Expr], dialect: Dialect) -> Expr:
    assert dialect.row_hash
    while len(texts) > 1:  # Engines limit a function's arguments.
        texts = [
            exp.ConcatWs(expressions=[build.string("|"), *batch], coalesce=True)
            for batch in batched(texts, _TEXTS_PER_CALL)
        ]
    return fill(dialect.row_hash, dialect, text=texts[0])
