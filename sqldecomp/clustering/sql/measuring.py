"""Statements that find how far each axis reaches."""

import math
from collections.abc import Iterator, Sequence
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
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import is_null, read
from sqldecomp.sqlgen.relation import Relation, computed_once

Pairs = Sequence[tuple[Column, Column]]
"""Each column, with the one that tells its presence."""


def range_query(table: Relation, pairs: Pairs) -> Expr:
    """One row with each column's absent rows, finite numbers, least and greatest."""
    outputs = []
    for index, (_, presence) in enumerate(pairs):
        outputs.append(build.count(is_null(ref(f"e{index}"), presence)))
        outputs += [aggregate(this=ref(f"x{index}")) for aggregate in (exp.Count, exp.Min, exp.Max)]
    return build.select(outputs, _numbers(table, pairs))


def moments(
    table: Relation, pairs: Pairs, plans: Sequence[tuple[float, SteadySum, SteadySum]]
) -> Expr:
    """One row with each column's sum and sum of squares, about the origin in its plan."""
    outputs = []
    for index, (origin, values, squares) in enumerate(plans):
        offset = minus(ref(f"x{index}"), place_on(pairs[index][0], real(origin)))
        outputs += [*values.aggregates(offset), *squares.aggregates(squared(offset.copy()))]
    return build.select(outputs, _numbers(table, pairs))


def _numbers(table: Relation, pairs: Pairs) -> Expr:
    dialect = table.dialect
    reads, numbers = [], []
    for index, (column, presence) in enumerate(pairs):
        reads += [
            alias(read(column, dialect), f"v{index}"),
            alias(read(presence, dialect), f"e{index}"),
        ]
        number = build.case(finite_number(ref(f"v{index}"), column, dialect))
        numbers += [alias(number, f"x{index}"), ref(f"e{index}")]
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
    table = surveyed.table
    pairs = [(column, presence_of(column, surveyed.surveys)) for column in columns]
    [row] = table.fetch(range_query(table.relation, pairs))
    ranges = [
        Extent(int(absent), int(numbers), float(low or 0), float(high or 0))
        for absent, numbers, low, high in batched(row, 4)
    ]
    plans = [
        (
            min(max(r.low, 0.0), r.high),
            SteadySum(r.high - r.low, table.rows, 2),
            SteadySum((r.high - r.low) ** 2, table.rows, 2),
        )
        for r in ranges
    ]
    [row] = table.fetch(moments(table.relation, pairs, plans))
    cells = iter(row)
    return [_spread(found, *plan, cells) for found, plan in zip(ranges, plans, strict=True)]


def _spread(
    extent: Extent, origin: float, values: SteadySum, squares: SteadySum, cells: Iterator[Any]
) -> Extent:
    count = max(1, extent.numbers)
    mean = values.total(cells) / count
    deviation = math.sqrt(max(0.0, float(squares.total(cells) / count - mean**2)))
    centre = float(mean + Fraction(origin))
    return replace(extent, mean=centre if abs(centre) > TINY else 0.0, deviation=deviation)
