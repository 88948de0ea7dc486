"""The statements of k-means: draw a centre, sum each cluster, and score the silhouette."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from typing import Any

from sqlglot import exp

from sqldecomp.clustering.centres import ClusterSums, Moments
from sqldecomp.clustering.space import Axis, Category, Centres, Number, Space
from sqldecomp.clustering.sql.coordinates import lacks
from sqldecomp.clustering.sql.distances import (
    Starts,
    by_code,
    plus_base,
    summed,
    with_nearest,
)
from sqldecomp.clustering.sql.numbers import (
    SteadySum,
    double,
    least,
    minus,
    place_on,
    real,
    squared,
    times,
)
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import computed_once

PRIME = 2**31 - 1
"""Two numbers below it multiply within 64 bits."""
_FINE = 1e-8
"""A step of this share of a distance can't show in a silhouette."""


@dataclass(frozen=True)
class Summer:
    """Statements on points, which have the coordinates `xs` and stand for `n` rows each."""

    space: Space
    xs: Sequence[str]
    rows: int
    dialect: Dialect
    merged: bool
    """If False, each point is one row, so no sum needs its `n`."""

    @property
    def weight(self) -> Expr | None:
        return ref("n") if self.merged else None

    @property
    def carried(self) -> list[str]:
        """The columns that tell where a point lies."""
        return [*self.xs, "base"] if self.space.skipped else [*self.xs]

    def draw(
        self, points: Expr, centres: Sequence[Centres], salts: Sequence[Sequence[int]]
    ) -> Expr:
        """Rows of (start, a number whose remainder by PRIME is the drawn point's id, or NULL).

        Each point waits an exponential time at the rate n·D², and the first is drawn. Its
        chance comes from a hash of its id and four salts, since engines share no random numbers.
        """
        starts = Starts(centres)

        def remainder(value: Expr) -> Expr:
            return exp.Paren(
                this=exp.Mod(this=exp.Paren(this=value), expression=build.number(PRIME))
            )

        a, b, c, d = (starts.integer(salt) for salt in zip(*salts, strict=True))
        left = remainder(build.total([times(ref("id"), a), b]))
        right = remainder(build.total([times(ref("id"), c), d]))
        rate: Expr = ref("n")
        if distances := starts.distances(self.space, self.xs):
            rate = times(rate, plus_base(exp.Paren(this=least(distances)), self.space))
        outputs = [ref("id"), alias(rate, "rate"), alias(remainder(times(left, right)), "hashed")]
        rated = computed_once(starts.beside(points, outputs), "rated", self.dialect)
        hashed = build.total([build.cast(ref("hashed"), exp.DType.DOUBLE), real(0.5)])
        uniform = times(exp.Paren(this=hashed), real(1 / PRIME))
        # ClickHouse works this out even where the rate is 0.
        rate = build.extreme("GREATEST", [ref("rate"), real(1e-300)])
        wait = minus(exp.Ln(this=exp.Neg(this=exp.Ln(this=uniform))), exp.Ln(this=rate))
        # Rounded, so that the last digit of an engine's logarithm decides nothing.
        ticks = build.cast(exp.Floor(this=times(wait, real(2**16))), exp.DType.BIGINT)
        # As a WHERE, this would be moved into the join, and all distances be worked out twice.
        positive = exp.GT(this=ref("rate"), expression=build.number(0))
        key = build.when(positive, build.total([times(ticks, build.number(PRIME)), ref("id")]))
        return build.select([ref("run"), exp.Min(this=key)], rated, group=[ref("run")])

    def assigned(
        self, points: Expr, centres: Sequence[Centres], extra: Sequence[Expr] = ()
    ) -> Expr:
        """Each point of each start, with its `label` and, less its base, the distance `nearest`."""
        starts = Starts(centres)
        distances = starts.distances(self.space, self.xs)
        outputs = [
            *map(ref, ["n", *self.carried]),
            *(alias(d, f"d{j}") for j, d in enumerate(distances)),
        ]
        measured = starts.beside(points, [*outputs, *extra])
        rows, label = with_nearest(measured, len(distances), self.dialect)
        return build.subquery(build.select([exp.Star(), alias(label, "label")], rows), "labelled")

    def silhouettes(
        self, points: Expr, centres: Centres, sums: Sequence[ClusterSums]
    ) -> tuple[Expr, SteadySum]:
        """Rows of (label, the sum of its silhouettes), and how to read that sum."""
        means = [alias(self._mean_distance(found), f"m{j}") for j, found in enumerate(sums)]
        own, others = [], []
        for j, found in enumerate(sums):
            # The mean is over the other rows of its cluster. A row alone has none, and scores 0.
            if found.rows > 1:
                inside = times(ref(f"m{j}"), real(found.rows / (found.rows - 1)))
                own.append((build.number(j + 1), inside))
            others.append(build.when(build.equals(ref("label"), j + 1), real(1e300), ref(f"m{j}")))
        a = build.case(own, double(None), of=ref("label"))
        sides = [ref("label"), ref("n"), alias(a, "a"), alias(least(others), "b")]
        rows = build.select(sides, self.assigned(points, [centres], means))

        def over(low: str, high: str) -> tuple[Expr, Expr]:
            ratio = exp.Div(this=minus(ref("b"), ref("a")), expression=ref(high), typed=True)
            return exp.LT(this=ref(low), expression=ref(high)), ratio

        total = SteadySum(1.0, self.rows, limbs=2)
        score = build.case([over("a", "b"), over("b", "a")], build.number(0))
        outputs = [ref("label"), *total.aggregates(score, self.weight)]
        return build.select(
            outputs, computed_once(rows, "sides", self.dialect), group=[ref("label")]
        ), total

    def _mean_distance(self, sums: ClusterSums) -> Expr:
        """The mean squared distance from a point to all rows of a cluster, from their sums."""
        terms = [
            _mean_term(axis, x, sums.axes[place], sums.rows, place in self.space.skipped)
            if sums.filling(place) or place not in self.space.skipped
            else None
            for place, (axis, x) in enumerate(zip(self.space.axes, self.xs, strict=True))
        ]
        return plus_base(summed(terms), self.space)


def _mean_term(
    axis: Axis, x: str, found: Moments | tuple[int, ...], rows: int, skipped: bool
) -> Expr:
    in_base = axis.penalty if skipped else 0.0
    if not isinstance(found, Moments):
        assert isinstance(axis, Category)
        lacking, *costs = (
            sum(n * axis.cost(c, o) for o, n in enumerate(found)) / rows for c in axis.codes
        )
        return by_code(x, [double(lacking), *(double(cost - in_base) for cost in costs)])
    share = found.present / rows
    rest = found.scatter / rows + (1 - share) * axis.penalty - in_base
    mean = place_on(axis.column, real(found.mean))
    term = build.total([times(squared(minus(ref(x), mean)), real(share)), real(rest)])
    return build.when(lacks(axis, ref(x)), real(share * axis.penalty), term)


@dataclass(frozen=True)
class SumSheet:
    """The aggregates over assigned points that make ClusterSums, and how to read them."""

    summer: Summer
    reach: float
    final: bool
    """For printed figures: twice the digits, and the scatter of every number."""
    lacked: Collection[int] = ()
    """The places of axes that no centre has. They matter only to the silhouette, so unless `final`
    they are not summed, and are read as if no row filled them."""

    def aggregates(self) -> list[Expr]:
        weight = self.summer.weight

        def rows_with(test: Expr) -> Expr:
            return exp.Sum(this=build.when(test, ref("n"))) if weight else exp.CountIf(this=test)

        listed = [exp.Sum(this=ref("n")), *self._inertia.aggregates(ref("nearest"), weight)]
        for place, (axis, x) in enumerate(zip(self.summer.space.axes, self.summer.xs, strict=True)):
            if place in self.lacked and not self.final:
                continue
            if isinstance(axis, Category):
                listed += [rows_with(build.equals(ref(x), code)) for code in axis.codes[1:]]
                continue
            origin, values, squares = self._plans[place]
            offset = minus(ref(x), place_on(axis.column, real(origin))) if origin else ref(x)
            if axis.optional:
                listed.append(rows_with(build.not_null(ref(x))))
            listed += values.aggregates(offset, weight)
            if squares:
                listed += squares.aggregates(squared(offset.copy()), weight)
        return listed

    def read(self, cells: Iterator[Any]) -> ClusterSums:
        space, rows, inertia = self.summer.space, int(next(cells)), self._inertia.total(cells)
        axes = [
            self._read(
                place, axis, rows, repeat(0) if place in self.lacked and not self.final else cells
            )
            for place, axis in enumerate(space.axes)
        ]
        sums = ClusterSums(rows, axes=axes)
        # The counts tell the sum of the points' bases, so the database need not work those out.
        bases = math.fsum(sums.filling(p) * space.axes[p].penalty for p in space.skipped)
        return replace(sums, inertia=max(0.0, float(inertia) + bases))

    def _read(
        self, place: int, axis: Axis, rows: int, cells: Iterator[Any]
    ) -> Moments | tuple[int, ...]:
        if isinstance(axis, Category):
            counts = [int(next(cells) or 0) for _ in axis.codes[1:]]
            return (rows - sum(counts), *counts)
        origin, values, squares = self._plans[place]
        present = int(next(cells) or 0) if axis.optional else rows
        total, squared_total = values.total(cells), squares.total(cells) if squares else 0
        if not present:
            return Moments(0, origin, 0.0)
        mean, scatter = total / present, 0.0
        if squares:
            scatter = float(squared_total - present * mean**2)
            # Equal values must have no scatter, or rounding would decide a tie.
            noise = 4 * squares.resolution + 1e-15 * float(mean**2)
            scatter = scatter if scatter > present * noise else 0.0
        return Moments(present, float(mean + Fraction(origin)), scatter)

    @cached_property
    def _plans(self) -> dict[int, tuple[float, SteadySum, SteadySum | None]]:
        axes = enumerate(self.summer.space.axes)
        return {
            place: self._sums_of(place, axis) for place, axis in axes if isinstance(axis, Number)
        }

    @cached_property
    def _inertia(self) -> SteadySum:
        return SteadySum(self.reach, self.summer.rows, limbs=2)

    def _sums_of(self, place: int, axis: Number) -> tuple[float, SteadySum, SteadySum | None]:
        """The origin that the coordinates are summed from, their sum, and that of their squares."""
        origin = min(max(axis.low, 0.0), axis.high)
        width, rows, limbs = axis.high - axis.low, self.summer.rows, 1 + self.final
        if place in self.lacked and SteadySum(width**2, rows).resolution < _FINE * axis.penalty:
            limbs = 1
        squares = SteadySum(width**2, rows, limbs) if self.final or axis.optional else None
        return origin, SteadySum(width, rows, limbs), squares
