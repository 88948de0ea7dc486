"""Cutting the rows that were counted into stretches of time, of which each was due in full."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import dropwhile
from statistics import median

from sqldecomp.counting.history.days import Calendar
from sqldecomp.maintain.periods.stated import Ends, stated_ends
from sqldecomp.maintain.periods.window import Window
from sqldecomp.model.history import (
    DAY,
    MAX_DAYS,
    midnight,
    now,
    tells_a_cycle,
    tells_days,
    tells_time,
)
from sqldecomp.model.limits import QUOTE_MIN_ROWS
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
        """Cut it into days, unless it has no whole one, as the last 24 hours, which span two."""
        parts = [*self.parts()]
        has_a_day = any(part.length == DAY for part in parts)
        return parts if has_a_day or all(part.is_whole for part in parts) else [self]


def span_of(
    window: Window, saved: Tree, today: Tree, calendar: Calendar | None, dialect: Dialect
) -> Stretch | None:
    """Give the time whose rows were all counted, or None if other columns chose the rows."""
    if not calendar:
        return None
    clock = calendar.clock
    others = columns_in(window.where, today, dialect) - {clock.column.name}
    by_days = all(map(tells_days, others))
    # A column of days can't show which part of a day another column chose.
    if not by_days and (clock.has_only_days or not all(_moves_on(n, saved) for n in others)):
        return None
    since, until = window.ends_on(clock)
    stated = stated_ends(window.where, clock, today, dialect)
    first, last = _outer_days(window, stated, saved, today, calendar)
    start, end = midnight(first), midnight(last) + DAY
    # Another column's day may be of another zone, and then lies in two of these.
    is_its_day = bool(others) and by_days and first == last
    if not (window.has_range or clock.has_only_days or is_its_day):
        # An end that nothing states lies at the first or the last row, and not at midnight.
        start = calendar.start if calendar.start.date() == first and not stated[0] else start
        end = calendar.end if calendar.end.date() == last and not stated[1] else end
    start = max(filter(None, (since or start, stated[0])))
    end = min(filter(None, (until or end, stated[1])))
    span = due(window, start, end)
    # A column of days does not tell how much of today is due, and it may be loaded tomorrow.
    if span and clock.has_only_days and span.start < midnight(span.end):
        return Stretch(span.start, midnight(span.end))
    return span


def _outer_days(
    window: Window, stated: Ends, saved: Tree, today: Tree, calendar: Calendar
) -> tuple[date, date]:
    """Give the first and the last day with rows. Stragglers count only at an end that is given."""
    filled = [day for day, rows in today.root.days.items() if rows and day <= now().date()]
    filled = filled or [calendar.start.date(), calendar.end.date()]
    # An export, or a condition on the time of loading, has no ends but those that its rows show.
    main = filled if window.has_range else _without_stragglers(filled, saved, today)
    return (filled if stated[0] else main)[0], (filled if stated[1] else main)[-1]


def _moves_on(name: str, saved: Tree) -> bool:
    """Tell a time, or a counter such as a batch's number."""
    swing = saved.swing(None, name)
    is_counter = bool(swing and swing.is_counter)
    return not tells_a_cycle(name) and (is_counter or tells_time(name, saved.columns))


def _without_stragglers(filled: Sequence[date], saved: Tree, today: Tree) -> list[date]:
    """Drop the first days while they have only late rows, and the last with only misdated ones."""
    rows = {day: today.root.days.get(day, 0) for day in filled}
    usual = median([n for n in saved.root.days.values() if n] or [math.inf])
    full = min(usual, max(rows.values()))
    days = [*dropwhile(lambda day: 2 * rows[day] < full, filled)]
    while days[1:] and rows[days[-1]] < QUOTE_MIN_ROWS:
        days.pop()
    return days


def due(window: Window, start: datetime, end: datetime) -> Stretch | None:
    """Leave out what is yet to come."""
    end = now() if window.up_to_now or start <= now() < end else end
    return Stretch(start, end) if start < end else None
