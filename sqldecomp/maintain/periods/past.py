"""Judging today's rows, shares and empty segments by a saved tree's days."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from itertools import dropwhile, groupby, takewhile
from statistics import mean, median, variance

from sqldecomp.batches import batched
from sqldecomp.counting.history.days import Calendar
from sqldecomp.maintain.drift import Shift, surprise_needed
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.periods.series import Series, errors
from sqldecomp.maintain.periods.stretches import HALF_A_DAY, Stretch
from sqldecomp.model.history import DAY, ENOUGH_DAYS
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import moment, plural

_LEAST_FALL, _LEAST_RISE = math.log(2), math.log(4)
"""A table may grow for months between two updates, so a rise must be the larger."""
_COLLAPSE = math.log(20)
"""Such a fall fails however little is known, unless there were several before."""
_DAYS_FOR_A_COLLAPSE = 3
_ROWS_FOR_A_MIX = 20
_BUSY = 10
"""A kind that can have so many rows in a day does not have none by mere chance."""
_ALWAYS = 0.98
"""A column that is filled this often is taken to have no swings, until some are measured."""
_UNKNOWN_SWING = math.log(2)
"""Without a history, a kind's share is taken to halve and to double with ease."""


@dataclass(frozen=True)
class Silence:
    """The rows that came while a segment got none."""

    rows: int
    since: datetime | None
    expected: float
    """The segment's usual part of them."""
    swing: float
    """How far the logarithm of that part strays from day to day."""
    as_a_pause: float = math.inf
    """How surprising so many empty days are, for a kind that comes in bursts."""

    def is_sure(self, comparisons: int) -> bool:
        """Tell that neither a quiet spell, nor chance within one, makes it likely enough."""
        spells = (n / 10 for n in range(100))
        surprise = min(z * z / 2 + self.expected * math.exp(-self.swing * z) for z in spells)
        return min(surprise, self.as_a_pause) > surprise_needed(comparisons)


@dataclass(frozen=True)
class Past:
    saved: Tree
    span: Stretch | None = None
    """The time whose rows were counted today, if they all were."""
    is_brief: bool = False
    """Today's rows are of a few hours, or their days are not known."""
    is_window: bool = True
    """If not, the table may be a smaller copy, and only days after the saved ones are judged."""

    @staticmethod
    def of(saved: Tree, span: Stretch | None, calendar: Calendar | None, is_window: bool) -> "Past":
        """Keep the saved days only if today's are counted by the same column."""
        if not (calendar and saved.history and calendar.clock.column.name == saved.history.column):
            return Past(saved, None, is_brief=True)
        filled = DAY if calendar.clock.has_only_days else calendar.end - calendar.start
        return Past(saved, span, (span.length if span else filled) < HALF_A_DAY, is_window)

    @cached_property
    def _totals(self) -> dict[date, int]:
        """Give the saved days, less a first and a last that seem to be cut short."""
        days = dict(self.saved.root.days)
        usual = median([rows for rows in days.values() if rows] or [0])
        short = [day for day in [*days][:1] + [*days][-1:] if 2 * days[day] < usual]
        return {day: rows for day, rows in days.items() if day not in short}

    @cached_property
    def _volume(self) -> Series:
        return Series({day: math.log1p(rows) for day, rows in self._totals.items()})

    @property
    def is_enough(self) -> bool:
        return not self.is_brief and self._volume.is_enough

    def _new(self, today: Mapping[date, int]) -> list[Stretch]:
        """List today's stretches that the saved days do not already have."""
        saved = self.saved.root.days
        return [
            stretch
            for stretch in (self.span.by_day() if self.span and saved else ())
            for days in [[part.start.date() for part in stretch.parts()]]
            if (days[0] >= min(saved) if self.is_window else days[-1] > max(saved))
            if not all(day in saved for day in days) or stretch.rows(today) < stretch.rows(saved)
        ]

    def expected_rows(self, stretch: Stretch) -> float | None:
        if not self.saved.history or len(self._totals) < _DAYS_FOR_A_COLLAPSE:
            return None
        return sum(self._rows_due_on(part) * (part.length / DAY) for part in stretch.parts())

    def _rows_due_on(self, part: Stretch) -> float:
        return math.expm1(self._volume.expected(part.start.date()))

    def is_often_empty(self, stretch: Stretch) -> bool:
        """Tell a stretch, such as a weekend, in which no rows at all are ordinary."""
        has_gaps = any(not rows for rows in self._totals.values())
        return has_gaps and all(self.is_unusual(part, 0) is False for part in stretch.by_day())

    def is_unusual(self, stretch: Stretch, rows: int) -> bool | None:
        """Judge a stretch's rows. None means that nothing is known of such a stretch."""
        volume = self._volume
        if self.expected_rows(stretch) is None or stretch.length < HALF_A_DAY:
            return None
        # The hours are not known: 24 of them from Sunday morning on may be much like either day.
        due = [self._rows_due_on(part) * (stretch.length / DAY) for part in stretch.parts()]
        expected = min(max(rows, min(due)), max(due))
        deviation = volume.deviation(math.log1p(rows), math.log1p(expected))
        if deviation < -_COLLAPSE and not self._often_has_as_few(rows, expected):
            return True
        # The days of a slice had at least its rows, so only a fall says anything.
        is_sliced = bool(self.saved.history and self.saved.history.sliced)
        if not (volume.is_enough and stretch.is_whole) or (is_sliced and deviation > 0):
            return None
        reach = volume.reach(1 / (1 + expected), 1)
        return not -max(reach, _LEAST_FALL) <= deviation <= max(reach, _LEAST_RISE)

    def _often_has_as_few(self, rows: int, expected: float) -> bool:
        """Tell that earlier days on which as many were due had about as few, but for one fault."""
        as_low = sum(
            earlier <= 2 * rows and 2 * math.expm1(self._volume.expected(day)) >= expected
            for day, earlier in self._totals.items()
        )
        return as_low > (1 if len(self._totals) > 7 else 0)

    def volume_findings(self, today: Mapping[date, int]) -> Iterator[Finding]:
        """Report each run of days with far fewer rows than usual, or far more."""

        def direction(stretch: Stretch) -> int:
            rows, expected = stretch.rows(today), self.expected_rows(stretch) or 0
            return 0 if not self.is_unusual(stretch, rows) else 1 if rows > expected else -1

        for changed, run in ((key, [*run]) for key, run in groupby(self._new(today), direction)):
            if changed:
                whole = Stretch(run[0].start, run[-1].end)
                rows, expected = whole.rows(today), round(self.expected_rows(whole) or 0)
                when = f"from {moment(whole.start)} until {moment(whole.end)}"
                when = f"on {whole.start.date()}" if len([*whole.parts()]) == 1 else when
                message = f"{plural(rows, 'row')} came {when}, where about {expected:,} are usual"
                during = whole.start, whole.end
                yield Finding("volume", message, True, rows=rows, marks=(), during=during)

    def _mix(self, leaf: Node, pool: Sequence[Node]) -> Series:
        """Give the odds of a segment among some, from the first day on which it had rows."""
        days = dropwhile(lambda day: not leaf.days.get(day), self._totals)
        counts = ((d, leaf.days[d], _rows_on(d, pool)) for d in days if d in leaf.days)
        return Series({d: _log_odds(k, n) for d, k, n in counts if n >= _ROWS_FOR_A_MIX})

    def usual_share(
        self, leaf: Node, pool: Sequence[Node], rows: int, today: Mapping[date, int], of: int
    ) -> tuple[float, bool] | None:
        """Give a segment's expected share of a pool's rows, and whether its own is ordinary."""
        mix = self._mix(leaf, pool)
        dated = sum(today.values())
        if not (self.is_enough and mix.is_enough and dated):
            return None
        share = sum(n * _share(mix.expected(day)) for day, n in today.items()) / dated
        deviation = mix.deviation(_log_odds(rows, of), math.log(share / (1 - share)))
        chance = 1 / (0.5 + of * share * (1 - share))
        is_ordinary = abs(deviation) <= mix.reach(chance, len(pool))
        weeks = sum(map(bool, today.values())) / 7
        if is_ordinary and weeks >= 2 and len(mix.values) >= ENOUGH_DAYS:
            # Over many days their swings cancel out, and a smaller change shows.
            full = (week for week in batched([*mix.values], 7) if len(week) == 7)
            sums = [(sum(leaf.days[d] for d in w), sum(_rows_on(d, pool) for d in w)) for w in full]
            odds = [_log_odds(*week) for week in sums]
            error = math.sqrt(variance(odds) * (1 / len(odds) + 1 / weeks) + chance)
            if abs(_log_odds(rows, of) - mean(odds)) > error * errors(len(odds) - 1, len(pool)):
                return _share(mean(odds)), False
        return share, is_ordinary

    def is_odd_presence(self, leaf: Node, column: str, shift: Shift, cells: int) -> bool | None:
        """Judge a change in the share that fills a column. None is ordinary, and False unknown."""
        known = self.saved.swing(leaf, column)
        if shift.today_of < QUOTE_MIN_ROWS:
            return None
        if known and self._volume.is_enough and shift.saved < shift.saved_of:
            return (not self.is_brief) if shift.exceeds(known.filled, cells) else None
        return shift.saved >= _ALWAYS * shift.saved_of

    def silence(self, old: Node, new: Node, today: Tree) -> Silence | None:
        """Find the latest days, or else all new rows, among which a segment has none."""
        saved, totals = self.saved, today.root.days
        latest = reversed(self._new(totals))
        quiet = [*takewhile(lambda stretch: not stretch.rows(new.days), latest)]
        days = {p.start.date() for stretch in quiet for p in stretch.parts()}
        days = days or ({*totals} if not new.rows else set())
        rows = sum(totals.get(day, 0) for day in days)
        since = quiet[-1].start if quiet else None
        mix = self._mix(old, saved.segments)
        if rows and mix.is_enough and not self.is_brief:
            shares = ((totals.get(d, 0), _share(mix.expected(d) + min(0, mix.shift))) for d in days)
            usual = median(old.days[day] for day in mix.values)
            excess = mix.swing() ** 2 / 2 - 1 / (1 + usual)
            pause = len(days) * _surprise_of_a_pause(old, [*mix.values])
            expected = sum(n * share for n, share in shares)
            return Silence(rows, since, expected, math.sqrt(max(0, excess)), pause)
        # A load of a new kind says nothing of the old ones, nor do the counts of two windows.
        if (
            not rows
            and saved.source.learn_where == today.source.learn_where
            and new.rows == old.rows
        ):
            gains = {n: today.node(n.name).rows - n.rows for n in saved.root.named_leaves()}
            # If most of the table stood still, one kind was loaded, and none has stopped.
            is_a_load = (
                2 * sum(leaf.rows for leaf, gain in gains.items() if gain) > saved.rows - old.rows
            )
            rows = sum(gains.values()) if is_a_load else 0
        rows = rows if new.rows else today.rows
        had_gaps = any(not old.days[day] for day in mix.values)
        expected = 0 if had_gaps else rows * old.rows / saved.rows
        return Silence(rows, since, expected, _UNKNOWN_SWING) if rows > 0 else None


def _surprise_of_a_pause(leaf: Node, days: Sequence[date]) -> float:
    """Judge an empty day by those that a kind had on weekdays on which it can be busy."""
    busy = {day.weekday() for day in days if leaf.days[day] >= _BUSY}
    are_empty = [not leaf.days[day] for day in days if day.weekday() in busy]
    pauses = sum(is_empty for is_empty, _ in groupby(are_empty))
    # One pause may have been a fault.
    return -math.log(mean(are_empty)) if pauses > 1 and not leaf.retired else math.inf


def _rows_on(day: date, pool: Sequence[Node]) -> int:
    return sum(leaf.days.get(day, 0) for leaf in pool)


def _log_odds(rows: int, of: int) -> float:
    return math.log((rows + 0.5) / (of - rows + 0.5))


def _share(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
