"""Columns as small integers, so that every statistic of a search is an integer SUM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from sqldecomp.counting.survey.bins import CUTS, Cut
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.counting.survey.rounding import roundest
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.values import Value

NULL_CODE = 0
# However wide the table, a column keeps a few codes. The other bounds the cells of a crosstab.
_LEAST_CODES = 8
_CODES_BY_COLUMNS = 8_000_000


def most_codes(columns: int, least: int = _LEAST_CODES) -> int:
    """Sort very many columns more coarsely, since each code is summed up for each other column."""
    return max(least, min(CUTS, _CODES_BY_COLUMNS // columns**2))


@dataclass(frozen=True, eq=False)
class Axis:
    """One way to sort a column's rows into codes, which a split then sends left or right.

    Code 0 is NULL. Then comes a code for each of `values`, or for each range up to one of
    `edges`, and the last code takes the rest. With neither, the axis tells only presence.
    """

    column: Column
    rows: tuple[int, ...]
    """The rows of each code."""
    values: tuple[Value, ...] = ()
    cuts: tuple[Cut, ...] = ()
    gaps: frozenset[int] = frozenset()
    """The codes whose range is followed by a wide gap."""

    @staticmethod
    def by_value(column: Column, survey: Survey, total: int, most: int, floor: int) -> "Axis":
        """The `most` most frequent values, among those that `floor` rows share."""
        ranked = sorted(survey.common.items(), key=lambda item: -item[1])[:most]
        named = {value: rows for value, rows in ranked if rows >= floor}
        rest = survey.present - sum(named.values())
        return Axis(column, (total - survey.present, *named.values(), rest), values=tuple(named))

    @staticmethod
    def by_range(column: Column, survey: Survey, total: int, most: int) -> "Axis":
        """At `most` so many of the survey's cuts, evenly spread."""
        step = max(1, -(-len(survey.cuts) // most))
        cuts = survey.cuts[(step - 1) // 2 :: step]
        below = [0, *(cut.below for cut in cuts), survey.present]
        rows = (high - low for low, high in pairwise(below))
        return Axis(column, (total - survey.present, *rows), cuts=cuts)

    @staticmethod
    def by_presence(column: Column, survey: Survey, total: int) -> "Axis":
        return Axis(column, (total - survey.present, survey.present))

    def with_gaps(self) -> "Axis":
        """Mark the gaps that are wider than the range of the middle half of the values."""
        present = sum(self.rows[1:])
        middle = [cut for cut in self.cuts if present <= 4 * cut.below <= 3 * present]
        if not middle:
            return self
        spread = _place(middle[-1].high) - _place(middle[0].low)
        widths = enumerate((_place(cut.high) - _place(cut.low) for cut in self.cuts), start=1)
        return replace(self, gaps=frozenset(code for code, width in widths if width > spread))

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def varies(self) -> bool:
        return max(self.rows) < sum(self.rows)

    @cached_property
    def commonest(self) -> int:
        return self.rows.index(max(self.rows))

    @cached_property
    def edges(self) -> tuple[Value, ...]:
        return tuple(roundest(cut.low, cut.high) for cut in self.cuts)

    def condition(self, codes: frozenset[int]) -> Condition:
        """The condition for NULL alone, some of the values, or all ranges up to one."""
        null = NULL_CODE in codes
        others = sorted(codes - {NULL_CODE})
        if self.cuts and others:
            return Condition.between(self.column, None, self.edges[others[-1] - 1], null=null)
        return Condition.among(self.column, (self.values[c - 1] for c in others), null=null)


def _place(value: Value) -> float:
    return float(value.magnitude())


@dataclass(frozen=True, eq=False)
class Feature:
    """A whole number for each row, given by its code on one axis. The database sums it."""

    axis: Axis
    amounts: tuple[int, ...]
    by_code: bool = True
    """If False, its sums need only tell each axis's NULLs from all its other codes together."""

    @staticmethod
    def indicator(axis: Axis, codes: Sequence[int]) -> "Feature":
        return Feature(axis, tuple(int(code in codes) for code in range(axis.size)))

    @property
    def total(self) -> int:
        """Its sum over all rows, by the survey."""
        return sum(a * rows for a, rows in zip(self.amounts, self.axis.rows, strict=True))


Region = frozenset[tuple[Axis, frozenset[int]]]
"""The rows whose code, on each of these axes, is among those given."""
