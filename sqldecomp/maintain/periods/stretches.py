"""Cutting the rows that were counted into stretches of time, of which each was due in full."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from sqldecomp.counting.history.days import Calendar
from sqldecomp.maintain.periods.window import Window
from sqldecomp.model.history import DAY, MAX_DAYS, midnight, now, tells_time
from sqldecomp.model.tree import Tree
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.usersql import columns_in

_NEARLY_A_DAY = timedelta(hours=20)
HALF_A_DAY = DAY / 2
"""A history of days does not know the hours, so it says nothing of a shorter stretch."""


@dataclass(frozen=True)
class Stretch:
    start: datetime
    end: datetime

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    @property
    def is_whole(self) -> bool:
        return self.length >= _NEARLY_A_DAY

    def parts(self) -> Iterator["Stretch"]:
        """Cut it at each midnight."""
        start = max(self.start, self.end - MAX_DAYS * DAY)
        while start < self.end:
            end = min(self.end, midnight(start.date()) + DAY)
            yield Stretch(start, end)
            start = end

    def rows(self, days: Mapping[date, int]) -> int:
        return sum(days.get(part.start.date(), 0) for part in self.parts())

    def by_day(self) -> list["Stretch"]:
        """Cut it into days, unless it is as short as the last 24 hours, which span two."""
        parts = [*self.parts()]
        return parts if parts[2:] or all(part.is_whole for part in parts) else [self]


def span_of(
    window: Window, today: Tree, calendar: Calendar | None, dialect: Dialect
) -> Stretch | None:
    """Give the time whose rows were all counted, or None if other columns chose the rows."""
    named = columns_in(window.where, today, dialect)
    time = calendar and calendar.clock.column.name
    if not calendar or any(n != time and not tells_time(n, today.columns) for n in named):
        return None
    filled = [day for day, rows in today.root.days.items() if rows and day <= now().date()]
    filled = filled or [calendar.start.date(), calendar.end.date()]
    start, end = midnight(filled[0]), midnight(filled[-1]) + DAY
    since, until = window.ends_on(calendar.clock)
    by_days = window.has_range or (named and time not in named)
    if not (by_days or calendar.clock.has_only_days):
        # An export, or a condition of the user's, may start and end at any hour.
        start = calendar.start if calendar.start.date() == filled[0] else start
        end = calendar.end if calendar.end.date() == filled[-1] else end
    return due(window, since or start, until or end)


def due(window: Window, start: datetime, end: datetime) -> Stretch | None:
    """Leave out what is yet to come."""
    end = now() if window.up_to_now or start <= now() < end else end
    return Stretch(start, end) if start < end else None
