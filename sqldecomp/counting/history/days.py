"""Counting each node's rows by day, as further bins of the time column in the one tally."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

from sqlglot import exp

from sqldecomp.counting.tally.sums import Sums
from sqldecomp.model.columns import Column
from sqldecomp.model.history import DAY, MAX_DAYS, Clock, midnight
from sqldecomp.model.values import Type, Value
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.values import literal

_MARGIN = 7
"""So many days beyond the ends are counted too, and one more for each hundred between them."""
_LONGEST_MARGIN = 45


@dataclass(frozen=True)
class Calendar:
    clock: Clock
    start: datetime
    end: datetime
    """Nearly all rows lie between these two. A few may be dated 1970 or 9999."""

    @cached_property
    def days(self) -> list[date]:
        first, last = self.start.date(), self.end.date()
        margin = min(_LONGEST_MARGIN, _MARGIN + (last - first).days // 100)
        before = min((last - first).days + margin, MAX_DAYS)
        return [last + n * DAY for n in range(-before, margin + 1)]

    @cached_property
    def edges(self) -> list[Value]:
        """Give the last second before the first day, and that of each day."""
        starts = [*map(midnight, self.days), midnight(self.days[-1]) + DAY]
        return [self.clock.value(start - timedelta(seconds=1)) for start in starts]

    def day_number(self, time: Expr, dialect: Dialect) -> Expr:
        """Build the place among `days` of a value of the time column, or else NULL."""
        edges = [literal(edge, self.clock.column, dialect, shown=True) for edge in self.edges]
        numbers = [exp.Null(), *map(build.number, range(len(self.days))), exp.Null()]
        return build.staircase(time.copy, edges, numbers)

    def binned(self, column: Column) -> Column:
        """Give the time column the days' edges beside its own."""
        if column.name != self.clock.column.name:
            return column
        edges = dict.fromkeys([*self.edges, *column.edges])
        in_order = edges if column.type is Type.TEXT else sorted(edges, key=Value.magnitude)
        return replace(column, edges=tuple(in_order))

    def take_days(self, column: Column, sums: Sums | None) -> dict[date, int]:
        """Add a `binned` column's bins up by day, and leave its sums with its own bins."""
        if sums is None:
            return dict.fromkeys(self.days, 0)
        fine = self.binned(column).edges

        def between(edges: set[Value]) -> list[int]:
            bins = [0]
            for edge, rows in zip([*fine, None], sums.histogram, strict=True):
                bins[-1] += rows
                if edge in edges:
                    bins.append(0)
            return bins

        days, sums.histogram = between({*self.edges}), between({*column.edges})
        return dict(zip(self.days, days[1:-1], strict=True))
