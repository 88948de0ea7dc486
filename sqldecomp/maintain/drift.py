"""Telling drift from sampling error."""

import math
from dataclasses import dataclass

# For each family of comparisons, at most this share of fresh draws raises a false alarm.
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Bounds:
    """How much change is acceptable, however sure it is."""

    growth: float = 0.25
    """Of a segment or a value, against the rest of the table."""
    exceptions: float = 0.02
    """The share of a segment that may break a constant or an always-NULL column."""
    change: float = 0.10
    """In a segment's homogeneity, or the share of it that has a trait or a filled column."""
    given: frozenset[str] = frozenset()
    """Those that the user set. They hold whatever the table's ordinary swings."""


@dataclass(frozen=True)
class Shift:
    """How many rows had something, of how many: when the tree was saved, and today."""

    saved: int
    saved_of: int
    today: int
    today_of: int

    @property
    def change(self) -> float:
        return self.today / self.today_of - self.saved / self.saved_of

    @property
    def growth(self) -> float:
        """By how much the odds rose or fell. A kind that doubles gives 1, and so does its rest."""
        rise = self.today * (self.saved_of - self.saved)
        fall = self.saved * (self.today_of - self.today)
        if rise == fall:
            return 0.0
        return max(rise, fall) / min(rise, fall) - 1 if rise and fall else math.inf

    def since_saved(self) -> "Shift":
        """Set the saved rows against only those that a table has gained since."""
        gained, of = self.today - self.saved, self.today_of - self.saved_of
        return Shift(self.saved, self.saved_of, gained, of) if 0 <= gained <= of > 0 else self

    def has_risen(self, *, grown: bool) -> bool:
        """Tell a share that has surely doubled. A table that has `grown` is judged by its gain."""
        shift = self.since_saved() if grown else self
        return shift.change > 0 and shift.growth >= 1 and shift.is_sure(1)

    def exceeds(self, swing: float, comparisons: int) -> bool:
        """Tell a change that neither chance nor a swing from day to day explains."""
        shares = (self.saved / self.saved_of, self.today / self.today_of)
        before, now = (math.asin(math.sqrt(share)) for share in shares)
        variance = swing**2 + (1 / self.saved_of + 1 / self.today_of) / 4
        return (now - before) ** 2 / (2 * variance) > surprise_needed(comparisons)

    @property
    def surprise(self) -> float:
        """Tell how unlikely chance makes it, by Chernoff's bound, which suits tiny counts too."""
        pooled = (self.saved + self.today) / (self.saved_of + self.today_of)
        return sum(
            count * math.log(count / (of * share))
            for had, of in ((self.saved, self.saved_of), (self.today, self.today_of))
            for count, share in ((had, pooled), (of - had, 1 - pooled))
            if count
        )

    def is_sure(self, comparisons: int) -> bool:
        """Whether chance can't explain it."""
        return self.surprise > surprise_needed(comparisons)


def homogeneity_error(saved_rows: int, today_rows: int, comparisons: int) -> float:
    """How far chance can move a mean of shares, by Hoeffding's bound."""
    return math.sqrt(surprise_needed(comparisons) / 2 * (1 / saved_rows + 1 / today_rows))


def surprise_needed(comparisons: int) -> float:
    return math.log(2 * max(comparisons, 1) / _FALSE_ALARMS)
