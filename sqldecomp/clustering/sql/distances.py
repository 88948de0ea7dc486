"""Squared distances from points to centres, the nearest centre, and the query that labels rows."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from sqldecomp.clustering.space import (
    ABSENT,
    Axis,
    Category,
    Centre,
    Centres,
    Coordinate,
    Number,
    Space,
)
from sqldecomp.clustering.sql.coordinates import Locator, lacks
from sqldecomp.clustering.sql.numbers import (
    double,
    least,
    minus,
    place_on,
    real,
    squared,
    sum_of_some,
)
from sqldecomp.model import names
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import computed_once


class Starts:
    """Several starts in one statement.

    A number on which they differ becomes a column of a small table, with a row for each start,
    which is joined to the points. So the distances are written, and planned, only once.
    """

    def __init__(self, starts: Sequence[Centres]) -> None:
        self._starts = starts
        self._columns: list[Sequence[Expr]] = [
            [build.number(number) for number in range(len(starts))]
        ]

    def __len__(self) -> int:
        return len(self._starts)

    def integer(self, values: Sequence[int]) -> Expr:
        cells = [build.number(value) for value in values]
        return cells[0] if len(set(values)) == 1 else self._column(cells)

    def number(self, values: Sequence[float | None], *, typed: bool = False) -> Expr:
        if len(set(values)) == 1:
            return double(values[0]) if typed or values[0] is None else real(values[0])
        others = (exp.Null() if value is None else real(value) for value in values[1:])
        return self._column([double(values[0]), *others])

    def _places(self, axis: Number, places: Sequence[float | None]) -> Expr:
        known = len(self._columns)
        centre = self.number(places)
        for literal in self._columns[-1] if len(self._columns) > known else [centre]:
            place_on(axis.column, literal)
        return centre

    def _column(self, cells: Sequence[Expr]) -> Expr:
        self._columns.append(cells)
        return ref(f"p{len(self._columns) - 1}")

    def beside(self, points: Expr, outputs: Sequence[Expr]) -> exp.Select:
        """The start's number `run`, and the outputs, for each point and start."""
        if len(self) == 1:
            return build.select([alias(build.number(0), "run"), *outputs], points)
        first, *others = zip(*self._columns, strict=True)
        header = [alias(cell, f"p{index}") for index, cell in enumerate(first)]
        table = build.union_all([build.select(row) for row in (header, *others)])
        query = build.select([alias(ref("p0"), "run"), *outputs], points)
        query.append("joins", exp.Join(this=build.subquery(table, "starts"), kind="CROSS"))
        return query

    def distances(self, space: Space, xs: Sequence[str], *, future: bool = False) -> list[Expr]:
        """Measure from a point to each centre, less the point's base.

        With `future`, that holds for rows that lack what all have today, too.
        """
        return [
            summed([*self._terms(space, xs, rivals, future)])
            for rivals in zip(*self._starts, strict=True)
        ]

    def _terms(
        self, space: Space, xs: Sequence[str], rivals: Sequence[Centre], future: bool
    ) -> Iterator[Expr | None]:
        for index, (axis, x) in enumerate(zip(space.axes, xs, strict=True)):
            places = [centre.coordinates[index] for centre in rivals]
            if index in space.skipped:
                yield None if set(places) == {axis.absent} else self._less_base(axis, x, places)
            elif isinstance(axis, Number):
                numbers = [place if isinstance(place, float) else None for place in places]
                yield self._to_number(axis, x, numbers, future)
            elif axis.delta is None:
                costs = [axis.costs_to_mean(place) for place in places if isinstance(place, tuple)]
                yield by_code(x, [self.number(c, typed=True) for c in zip(*costs, strict=True)])
            else:
                codes = [int(place) for place in places if isinstance(place, int | float)]
                yield self._to_code(axis, x, codes)

    def _less_base(self, axis: Axis, x: str, places: Sequence[Coordinate]) -> Expr:
        """Measure on a `skipped` axis, where the base has a penalty if the point fills it."""
        branches: list[tuple[Expr, Expr]] = [(lacks(axis, ref(x)), real(axis.penalty))]
        if isinstance(axis, Number):
            centre = self._places(axis, [p if isinstance(p, float) else None for p in places])
            apart = minus(squared(minus(ref(x), centre)), real(axis.penalty))
        else:
            centre = self.integer([int(p) for p in places if isinstance(p, int | float)])
            branches.append((build.same(ref(x), centre), real(-axis.penalty)))
            apart = double(axis.mismatch - axis.penalty)
        if axis.absent in places:
            branches.insert(0, (lacks(axis, centre.copy()), build.number(0)))
        return build.case(branches, apart)

    def _to_number(
        self, axis: Number, x: str, places: Sequence[float | None], future: bool
    ) -> Expr:
        lacking = exp.Is(this=ref(x), expression=exp.Null())
        if all(place is None for place in places):
            return build.when(lacking, build.number(0), double(axis.penalty))
        centre = self._places(axis, places)
        square = squared(minus(ref(x), centre))
        if None in places:
            both = build.all_of([lacking, exp.Is(this=centre.copy(), expression=exp.Null())])
            apart = build.when(both, build.number(0), double(axis.penalty))
            return exp.Coalesce(this=square, expressions=[apart])
        if axis.optional or (future and axis.delta is not None):
            return exp.Coalesce(this=square, expressions=[real(axis.penalty)])
        return square

    def _to_code(self, axis: Category, x: str, codes: Sequence[int]) -> Expr:
        same = exp.EQ(this=ref(x), expression=self.integer(codes))
        branches: list[tuple[Expr, Expr]] = [(same, build.number(0))]
        if (axis.values or axis.empty) and set(codes) != {ABSENT}:
            branches.append((build.equals(ref(x), ABSENT), real(axis.penalty)))
            otherwise = [axis.penalty if code == ABSENT else axis.mismatch for code in codes]
        else:
            otherwise = [axis.penalty]
        return build.case(branches, self.number(otherwise, typed=True))


def summed(terms: Sequence[Expr | None]) -> Expr:
    return sum_of_some(terms) or double(0)


def plus_base(distance: Expr, space: Space, prefix: str = "") -> Expr:
    """Complete a distance. Both parts were added in one order, so rounding can't pass below 0."""
    return (
        exp.Paren(this=build.total([distance, ref(f"{prefix}base")])) if space.skipped else distance
    )


def by_code(x: str, costs: Sequence[Expr]) -> Expr:
    branches = [(build.number(code), cost) for code, cost in enumerate(costs) if cost != costs[-1]]
    return build.case(branches, costs[-1], of=ref(x))


def with_nearest(
    measured: exp.Select, k: int, dialect: Dialect, prefix: str = ""
) -> tuple[Expr, Expr]:
    """Rows with distances d0, d1, … and now their least, `nearest`; and the label, from 1.

    A tie goes to the lowest label.
    """
    distances = [f"{prefix}d{j}" for j in range(k)]
    nearest = alias(least([*map(ref, distances)]), f"{prefix}nearest")
    rows = build.select([exp.Star(), nearest], computed_once(measured, "measured", dialect))
    branches = [(ref(name), build.number(j)) for j, name in enumerate(distances[:-1], start=1)]
    label = build.case(branches, build.number(k), of=ref(f"{prefix}nearest"))
    return build.subquery(rows, "assigned"), label


def label_columns(columns: Sequence[str], dialect: Dialect) -> list[str]:
    return [dialect.stored(names.unused(n, columns)) for n in ("cluster", "cluster_distance")]


def labelled(locator: Locator, centres: Centres) -> exp.Select:
    """Every row in scope, with its cluster and its distance from that cluster's centre."""
    dialect, prefix = locator.table.dialect, locator.prefix
    located = computed_once(locator.located(locator.table, locator.columns), "located", dialect)
    space, xs = locator.space, locator.names
    distances = Starts([centres]).distances(space, xs, future=True)
    outputs = [alias(distance, f"{prefix}d{j}") for j, distance in enumerate(distances)]
    measured = build.select([exp.Star(), *locator.base(prefix), *outputs], located)
    rows, label = with_nearest(measured, len(centres), dialect, prefix)
    added = zip(
        (label, exp.Sqrt(this=plus_base(ref(f"{prefix}nearest"), space, prefix).unnest())),
        label_columns(locator.columns, dialect),
        strict=True,
    )
    return build.select(
        [
            *build.columns(locator.columns),
            *(exp.Alias(this=e, alias=build.name(n)) for e, n in added),
        ],
        rows,
    )
