"""Statements that find how far each axis reaches."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.clustering.axes import Extent, is_measured, make_space, presence_of
from sqldecomp.clustering.request import TINY, ClusterRequest, Framework
from sqldecomp.clustering.space import Number, Space
from sqldecomp.clustering.sql.coordinates import finite_number, frequency_index
from sqldecomp.clustering.sql.numbers import SteadySum, minus, place_on, real, squared
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.model.columns import Column
from sqldecomp.model.values import NUMBERS
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import is_present, read
from sqldecomp.sqlgen.relation import Relation, computed_once

Pairs = Sequence[tuple[Column, Column]]
"""Each column, with the one that tells its presence."""


def _ranges(place: int, pair: tuple[Column, Column]) -> list[Expr]:
    """Count the rows that have a column, its changed and its finite numbers, and find their ends.

    A tiny number is changed to 0, and a time to its seconds.
    """
    column, presence = pair
    nonzero = exp.NEQ(this=ref(f"v{place}"), expression=build.number(0))
    tiny = build.all_of([build.equals(ref(f"x{place}"), 0), nonzero])
    return [
        build.count(is_present(ref(f"e{place}"), presence)),
        build.count(tiny if column.type in NUMBERS else None),
        *(each(this=ref(f"x{place}")) for each in (exp.Count, exp.Min, exp.Max)),
    ]


def _moments(
    place: int, column: Column, origin: float, values: SteadySum, squares: SteadySum
) -> list[Expr]:
    """Sum a column's numbers and their squares, about an origin."""
    offset = minus(ref(f"x{place}"), place_on(column, real(origin)))
    return [*values.aggregates(offset), *squares.aggregates(squared(offset.copy()))]


def _aggregated(table: SqlCounter, pairs: Pairs, outputs: Sequence[list[Expr]]) -> Iterator[Any]:
    """Fetch each column's aggregates. Where scans are cheap, only its filled cells are read."""
    relation, dialect = table.relation, table.relation.dialect
    cheap = dialect.cheap_scans and relation.stored and not relation.scope
    if not cheap or any(column.path for column, _ in pairs):
        listed = [output for own in outputs for output in own]
        [row] = table.fetch(build.select(listed, _numbers(relation, dict(enumerate(pairs)))))
        return iter(row)
    queries = []
    for place, (column, presence) in enumerate(pairs):
        filled = relation.narrowed(is_present(read(presence, dialect), presence))
        numbers = _numbers(filled, {place: (column, presence)})
        queries.append(build.select([build.number(place), *outputs[place]], numbers))
    return (cell for _, *row in sorted(table.fetch(build.union_all(queries))) for cell in row)


def _numbers(table: Relation, pairs: Mapping[int, tuple[Column, Column]]) -> Expr:
    dialect = table.dialect
    reads, numbers = [], []
    for index, (column, presence) in pairs.items():
        reads += [
            alias(read(column, dialect), f"v{index}"),
            alias(read(presence, dialect), f"e{index}"),
        ]
        number = build.case(finite_number(ref(f"v{index}"), column, dialect))
        numbers += [alias(number, f"x{index}"), ref(f"v{index}"), ref(f"e{index}")]
    elements = computed_once(table.select(reads), "elements", dialect)
    return computed_once(build.select(numbers, elements), "numbers", dialect)


def indexes(table: Relation, columns: Sequence[Column]) -> Expr:
    """Rows of (the column's number, its last frequency index, that of NULL)."""
    queries = []
    for index, column in enumerate(columns):
        null = build.when(exp.Is(this=ref("v"), expression=exp.Null()), ref("place"))
        outputs = [build.number(index), exp.Max(this=ref("place")), exp.Max(this=null)]
        queries.append(
            build.select(outputs, build.subquery(frequency_index(table, column), "places"))
        )
    return build.union_all(queries)


_NUMBERS_PER_STATEMENT = 200
_INDEXES_PER_STATEMENT = 12


def measure_space(surveyed: SurveyedTable, request: ClusterRequest) -> Space:
    if request.framework is Framework.BASELINE:
        return Space(Framework.BASELINE, tuple(_indexes(surveyed)), scaled=False)
    surveys, rows = surveyed.surveys, surveyed.sample.rows
    measured = [column for column in surveys if is_measured(column, surveys[column], rows, request)]
    extents: dict[Column, Extent] = {}
    for batch in batched(measured, _NUMBERS_PER_STATEMENT):
        extents |= zip(batch, _extents(surveyed, batch), strict=True)
    return make_space(surveys, rows, extents, request)


def _indexes(surveyed: SurveyedTable) -> Iterator[Number]:
    for batch in batched(list(surveyed.surveys), _INDEXES_PER_STATEMENT):
        for index, last, null in sorted(
            surveyed.table.fetch(indexes(surveyed.table.relation, batch))
        ):
            column = batch[index]
            yield Number(
                column=column, presence=column, low=0.0, high=float(last), fill=float(null or 0)
            )


def _extents(surveyed: SurveyedTable, columns: Sequence[Column]) -> list[Extent]:
    table, steady = surveyed.table, surveyed.described.is_steady
    pairs = [(column, presence_of(column, surveyed.surveys)) for column in columns]
    row = list(_aggregated(table, pairs, [_ranges(*placed) for placed in enumerate(pairs)]))
    ranges = [
        Extent(
            table.rows - int(filled),
            int(numbers),
            float(low or 0),
            float(high or 0),
            plain=steady and filled == numbers and not changed,
        )
        for filled, changed, numbers, low, high in batched(row, 5)
    ]
    plans = [
        (
            min(max(r.low, 0.0), r.high),
            SteadySum(r.high - r.low, table.rows, 2),
            SteadySum((r.high - r.low) ** 2, table.rows, 2),
        )
        for r in ranges
    ]
    sums = [_moments(place, columns[place], *plan) for place, plan in enumerate(plans)]
    cells = _aggregated(table, pairs, sums)
    return [_spread(found, *plan, cells) for found, plan in zip(ranges, plans, strict=True)]


def _spread(
    extent: Extent, origin: float, values: SteadySum, squares: SteadySum, cells: Iterator[Any]
) -> Extent:
    count = max(1, extent.numbers)
    mean = values.total(cells) / count
    deviation = math.sqrt(max(0.0, float(squares.total(cells) / count - mean**2)))
    centre = float(mean + Fraction(origin))
    return replace(extent, mean=centre if abs(centre) > TINY else 0.0, deviation=deviation)
