"""The column that orders a table's rows, and what a tree keeps of its past."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column
from sqldecomp.model.names import name_words
from sqldecomp.model.values import INSTANTS, NUMBERS, Type, Value, parse

DAY = timedelta(days=1)
MAX_DAYS = 91
"""So many of the latest days are saved."""
ENOUGH_DAYS = 14
"""Two weeks show each weekday twice, and so what is ordinary."""
YEARS = range(1900, 2200)
"""A time outside these stands for one that is not known, or is a mistake."""
_MOVES_ON = 0.35
"""With such a swing, a day's values lie nearly all above the median, or all below it."""
SECONDS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}

NATIVE = "native"
_START_OF_EPOCHS = datetime(1970, 1, 1)
_PER_SECOND = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
_EPOCH_SECONDS = range(10**9, 4 * 10**9)
"""From 2001 to 2096. No number is in this range in two units."""
_DAYS = {"%Y%m%d": r"(?:19|20)\d{6}$", "%Y-%m-%d": r"\d{4}-\d\d-\d\d$"}
_TEXTS = _DAYS | {
    f"%Y-%m-%d{gap}%H:%M:%S": rf"\d{{4}}-\d\d-\d\d{gap}\d\d:\d\d:\d\d" for gap in "T "
}
LAYOUTS = (NATIVE, *_PER_SECOND, *_TEXTS)
"""The ways to write a time in which a later one is also greater."""
DAY_WORDS = frozenset({"date", "day", "dt", "ds"})
_WHOLE_DAYS = DAY_WORDS | {"year", "quarter", "month", "week"}
_CYCLES = frozenset({"weekday", "dow", "hour"})


def time_in(value: Value) -> tuple[datetime, str] | None:
    """Give the time that a value stands for, and its layout. A text's zone is not read."""
    try:
        if value.type in INSTANTS:
            return datetime.fromisoformat(value.text).replace(tzinfo=None), NATIVE
        for layout, pattern in _TEXTS.items():
            if found := re.match(pattern, value.text):
                return datetime.strptime(found[0], layout), layout
        for unit, per_second in _PER_SECOND.items() if value.type in NUMBERS else ():
            if int(seconds := value.magnitude() / per_second) in _EPOCH_SECONDS:
                return _START_OF_EPOCHS + timedelta(seconds=float(seconds)), unit
    except (ValueError, ArithmeticError):
        pass  # Such as a 13th month, or infinity.
    return None


def given_time(text: str) -> datetime | None:
    """Read a time or an epoch that a user wrote, and give it in UTC, to the second."""
    try:
        epoch = time_in(Value(Type.INTEGER, text)) if text.isdecimal() else None
        found = epoch[0] if epoch else datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        return None
    if found.year not in YEARS:
        return None
    return (found.astimezone(UTC) if found.tzinfo else found).replace(tzinfo=None, microsecond=0)


def tells_time(name: str, columns: Iterable[Column] = ()) -> bool:
    """Tell a column that moves on with the calendar, by its name or by what the tree knows."""
    is_named = tells_days(name) or tells_a_cycle(name)
    return is_named or any(column.name == name and column.moves_on for column in columns)


def tells_days(name: str) -> bool:
    """Tell, by its name, a column of which each value stands for whole days in a row."""
    return not _WHOLE_DAYS.isdisjoint(name_words(name)[-1:])


def tells_a_cycle(name: str) -> bool:
    """Tell, by its name, a part of a time that comes round again."""
    return not _CYCLES.isdisjoint(name_words(name)[-1:])


def parse_seconds(option: str, length: str) -> int:
    found = re.fullmatch(r"([0-9]{1,6}) ?([a-z]*)", length.strip().lower())
    if found and not int(found[1]):
        return 0
    for unit, size in (SECONDS | {"week": 7 * SECONDS["day"]}).items():
        if found and found[2] and f"{unit}s".startswith(found[2]):
            return int(found[1]) * size
    raise InputError(f"{option} {length!r} is no length of time; write it as in 30m, 6h or 3d")


def midnight(day: date) -> datetime:
    return datetime(day.year, day.month, day.day)


def now() -> datetime:
    """Give the time in UTC, and without a zone, as all times here are."""
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Clock:
    """The time column, and how its values are written."""

    column: Column
    layout: str

    @property
    def has_only_days(self) -> bool:
        return self.column.type is Type.DATE or self.layout in _DAYS

    def value(self, time: datetime) -> Value:
        """Write a time, to the second, as the column would hold it."""
        if self.layout == NATIVE:
            return parse(self.column.type, time.isoformat(timespec="seconds"))
        if per_second := _PER_SECOND.get(self.layout):
            seconds = (time - _START_OF_EPOCHS) // timedelta(seconds=1)
            return parse(self.column.type, str(seconds * per_second))
        return parse(self.column.type, time.strftime(self.layout))


@dataclass(frozen=True)
class History:
    """What a tree's nodes count their `days` by."""

    column: str
    layout: str
    sliced: bool = False
    """A condition on other columns chose the rows, so they are not all that their days had."""


class Swing(NamedTuple):
    """How far a segment's column strays from day to day, as counting/history/swings measures it."""

    filled: float
    """That of the share of rows that fill it."""
    values: float | None = None
    """That of the share of its values below their median, or equal to the most frequent."""

    @property
    def is_counter(self) -> bool:
        """Tell a column whose values on one day say nothing of the next."""
        return (self.values or 0) >= _MOVES_ON


@dataclass(frozen=True)
class Repeats:
    """The column that is most like the table's key, and how many rows repeat a value of it."""

    column: str
    rows: int
    worst: float = 0.0
    """The share of such rows on the day with the second most, since one day may be a fault."""
