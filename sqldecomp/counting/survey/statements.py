"""Statements that find out what kind of column each one is, and where its values part."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.values import TIMES, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import is_present, read, read_to_group, rising
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_binary_text, as_seconds, as_text


def groupable(relation: Relation, column: Column) -> Expr:
    """Fails, without reading a row, if the column's type has no equality or no order."""
    rows = build.subquery(relation.empty([alias(read(column, relation.dialect), "v")]), "probe")
    return build.select([build.count()], rows, group=[ref("v")], order=[build.ascending(ref("v"))])


def zero_dates(relation: Relation, columns: Sequence[Column]) -> Expr:
    """How many of each column's dates have 0 for their month or day."""

    def is_zero(column: Column) -> Expr:
        parts = (build.call(part, read(column, relation.dialect)) for part in ("MONTH", "DAY"))
        return build.any_of([build.equals(part, 0) for part in parts])

    return relation.select([build.count(is_zero(column)) for column in columns])


def spellings(relation: Relation, columns: Sequence[Column]) -> Expr:
    """How many of the profile's probe strings each column's collation tells apart."""
    names = [f"v{index}" for index in range(len(columns))]
    typed = relation.empty(
        [alias(read(c, relation.dialect), name) for c, name in zip(columns, names, strict=True)]
    )
    probes = [
        build.select([build.string(probe) for _ in columns])
        for probe in relation.dialect.collation_probes
    ]
    return build.select(
        [exp.Count(this=exp.Distinct(expressions=[ref(name)])) for name in names],
        build.subquery(build.union_all([typed, *probes]), "probes"),
    )


def shape(column: Column, relation: Relation) -> dict[str, Expr]:
    """Aggregates that tell identifiers and free text from numbers and categories."""
    dialect, weight = relation.dialect, relation.weight
    if column.type is Type.INTEGER:
        least, greatest = (
            build.cast(extreme(this=read(column, dialect)), exp.DType.DOUBLE)
            for extreme in (exp.Min, exp.Max)
        )
        return {
            "span": exp.Add(this=exp.Sub(this=greatest, expression=least), expression=number(1))
        }
    if column.type is not Type.TEXT:
        return {}

    def text() -> Expr:
        return as_binary_text(read(column, dialect), column, dialect)

    def like(pattern: str) -> Expr:
        return exp.Like(this=text(), expression=build.string(pattern))

    address = build.all_of([like("%_@_%._%"), exp.Not(this=exp.Paren(this=like("% %")))])
    length = exp.Length(this=text())
    return {
        # Times a huge weight, a length could overflow an integer.
        "characters": weight.sum(build.cast(length, exp.DType.DOUBLE) if weight else length),
        "with_space": weight.count(like("%_ _%")),
        "with_address": weight.count(address),
    }


def cuts(relation: Relation, column: Column, index: int, present: int, bins: int) -> Expr:
    """Rows of (index, rows up to the cut, the value below it, the value above it).

    There is one cut in each of `bins` equal shares of the rows. It lies beside a frequent value
    if there is one, or else in the widest gap, where kinds part.
    """
    dialect = relation.dialect

    def running(aggregate: Expr) -> Expr:
        return exp.Window(this=aggregate, order=exp.Order(expressions=rising("v", column, dialect)))

    values = [alias(read_to_group(column, dialect), "v"), *relation.weight.outputs()]
    distinct = build.select(
        [
            ref("v"),
            alias(relation.weight.carried.count(), "n"),
            alias(_position(column, dialect), "x"),
        ],
        build.subquery(relation.select(values), "source"),
        where=is_present(ref("v"), column),
        group=[ref("v")],
    )
    neighbours = build.select(
        [
            *map(ref, ("v", "n", "x")),
            *(alias(running(exp.Lead(this=ref(name))), f"next_{name}") for name in "vnx"),
            alias(build.cast(running(exp.Sum(this=ref("n"))), exp.DType.BIGINT), "below"),
        ],
        build.subquery(distinct, "by_value"),
    )

    def scaled() -> Expr:
        return exp.Paren(this=exp.Mul(this=ref("below"), expression=number(bins)))

    # Engines disagree on integer division, but not on the remainder.
    share = exp.Sub(this=scaled(), expression=exp.Mod(this=scaled(), expression=number(present)))
    larger = build.extreme("GREATEST", [ref("n"), ref("next_n")])
    frequent = build.when(build.at_least(larger, present // bins + 2), number(1), number(0))
    gap = exp.Sub(this=ref("next_x"), expression=ref("x"))
    preference = [build.descending(frequent), build.descending(gap), *rising("v", column, dialect)]
    place = exp.Window(
        this=exp.RowNumber(), partition_by=[share], order=exp.Order(expressions=preference)
    )
    ranked = build.select(
        [*map(ref, ("v", "next_v", "below")), alias(place, "place")],
        build.subquery(neighbours, "neighbours"),
        where=is_present(ref("next_v"), column),
    )
    return build.select(
        [number(index), ref("below"), *(as_text(ref(v), column, dialect) for v in ("v", "next_v"))],
        build.subquery(ranked, "ranked"),
        where=build.equals(ref("place"), 1),
    )


def _position(column: Column, dialect: Dialect) -> Expr:
    """The value `v` as a double, or NULL where converting or subtracting it could fail."""

    def value() -> Expr:
        return as_seconds(ref("v"), column, dialect) if column.type in TIMES else ref("v")

    in_range = build.between(value(), -1e300, 1e300)
    branches: list[tuple[Expr, Expr]] = [(in_range, build.cast(value(), exp.DType.DOUBLE))]
    if column.type is Type.DECIMAL:
        branches.insert(0, (build.between(value(), -1e-300, 1e-300), number(0)))
    return build.case(branches)
