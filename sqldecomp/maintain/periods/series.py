"""What to expect of a figure on some day, from its earlier days and their weekly cycle."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import median

from sqldecomp.maintain.drift import surprise_needed
from sqldecomp.model.history import DAY, ENOUGH_DAYS

_WEEKS = 4
_LATEST_DAYS = 3
_FREAKS = 0.05
"""So many of the differences, such as an outage's, do not count towards the usual swing."""
_FREEDOM = 0.6
"""Differences share their days, and so are worth only this part of as many independent ones."""


@dataclass(frozen=True)
class Series:
    values: Mapping[date, float]
    """Logarithms, so that a difference is a ratio. The earliest day is first."""

    @property
    def is_enough(self) -> bool:
        return len(self._differences(1)) >= ENOUGH_DAYS - 7

    def expected(self, day: date) -> float:
        """Give the median of the latest such weekdays or, with too few, that of all days."""
        return self._by_weekday.get(day.weekday(), self._median)

    @cached_property
    def _median(self) -> float:
        return median(self.values.values())

    @cached_property
    def _by_weekday(self) -> dict[int, float]:
        alike: dict[int, list[float]] = {}
        for day, value in self.values.items() if self.is_enough else ():
            alike.setdefault(day.weekday(), []).append(value)
        return {weekday: median(values[-_WEEKS:]) for weekday, values in alike.items()}

    @cached_property
    def shift(self) -> float:
        """Tell how far the latest days lay from the expected, as after a lasting change."""
        latest = [*self.values.items()][-_LATEST_DAYS:]
        return median(value - self.expected(day) for day, value in latest)

    def deviation(self, value: float, expected: float) -> float:
        """Give the distance from what is expected, or from the latest level if that is nearer."""
        return min(value - expected, value - expected - self.shift, key=abs)

    def swing(self, weeks: int = 1) -> float:
        """Give the usual difference between a day and the same weekday so many weeks before."""
        differences = sorted(map(abs, self._differences(weeks)))
        # A freak day differs from the week before, and from the week after.
        freaks = max(min(2, len(differences) // 7), math.ceil(_FREAKS * len(differences)))
        usual = differences[: len(differences) - freaks]
        return math.sqrt(sum(d * d for d in usual) / len(usual)) if len(usual) > 1 else 0.0

    def reach(self, chance: float, comparisons: int) -> float:
        """Give the largest ordinary deviation, of a figure to which `chance` adds that variance."""
        # A tree may be weeks old, and a figure may wander.
        swing = max(self.swing(weeks) for weeks in range(1, _WEEKS + 1))
        freedom = _FREEDOM * len(self._differences(1))
        return errors(freedom, comparisons) * math.sqrt(swing**2 + chance)

    def _differences(self, weeks: int) -> list[float]:
        pairs = (
            (value, self.values.get(day - 7 * weeks * DAY)) for day, value in self.values.items()
        )
        return [value - before for value, before in pairs if before is not None]


def errors(freedom: float, comparisons: int) -> float:
    """Give the standard errors that are rare enough, by Student's tail, as they are estimates."""
    return math.sqrt(freedom * math.expm1(2 * surprise_needed(comparisons) / freedom))
