"""The scatter that `kinds` tries to explain, and how much of it a split does."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from sqldecomp.splitting.search.candidates import Score, Split
from sqldecomp.splitting.search.crosstab import GAIN_DIGITS, Crosstab, Floats, Ints
from sqldecomp.splitting.search.encoding import NULL_CODE, Axis, Feature
from sqldecomp.splitting.search.nats import code_length, surprise

# Ranks are small whole numbers, so that several of their sums fit into one integer.
RANKS = 64
# A floor on a term's scatter, so that a nearly constant column does not count for too much.
_FLOOR = 0.02
# The bounds on chance are loose, so a stricter bar would lose kinds of a few dozen rows.
_FALSE_ALARMS = 0.05
# Of so many best splits, those whose sides differ in nearly one direction count as one.
_SIFTED, _ALIKE = 16, 0.9
# Of splits that all but tie, one that names a value reads best.
_NAMED_VALUE_BONUS = 1.01
# Ranks do not show a gap, so a cut a few rows beside one may seem a little cleaner.
_GAP_BONUS = 1.25
# One column that is filled on one side only is an option. Two are the sign of a kind.
DECIDED_COLUMNS = 2


@dataclass(frozen=True, eq=False)
class Term:
    """One part of a column's scatter: of its presence, or of its values where it is present."""

    axis: Axis
    features: tuple[Feature, ...]
    scale: float
    """Brings the scatter of a row to about 1 at the root."""
    structural: bool = False
    among: Feature | None = None
    """The rows that have a value, where not all do."""
    square: Feature | None = None
    """For a rank. An indicator is its own square."""


def terms_of(axis: Axis, most_values: int) -> list[Term]:
    rows = np.array(axis.rows, dtype=np.float64)
    share = 1 - rows[NULL_CODE] / rows.sum()
    terms, among = [], None
    if share < 1:
        among = Feature.indicator(axis, range(1, axis.size))
        terms.append(Term(axis, (among,), 1 / max(share * (1 - share), _FLOOR), True))
    if np.count_nonzero(rows[1:]) < 2:
        return terms
    shares = rows[1:] / rows[1:].sum()
    if axis.cuts:
        below = rows[1:].cumsum()
        ranks = (RANKS * (2 * below - rows[1:]) // (2 * below[-1])).astype(np.int64)
        variance = shares @ ranks**2 - (shares @ ranks) ** 2
        rank = Feature(axis, (0, *ranks.tolist()))
        square = Feature(axis, (0, *(ranks**2).tolist()), by_code=False)
        scale = 1 / max(variance, _FLOOR * RANKS**2 / 4)
        return [*terms, Term(axis, (rank,), scale, among=among, square=square)]
    named = min(most_values, len(axis.values))
    groups = [*(range(code, code + 1) for code in range(1, named + 1)), range(named + 1, axis.size)]
    groups = [codes for codes in groups if rows[codes].any()]
    collision = sum((rows[codes].sum() / rows[1:].sum()) ** 2 for codes in groups)
    # Six values have five contrasts to explain, of which one split can reach only one.
    contrasts = max(1 / collision - 1, 1)
    indicators = tuple(Feature.indicator(axis, codes) for codes in groups)
    return [
        *terms,
        Term(axis, indicators, contrasts / max(1 - collision, _FLOOR), among=among),
    ]


class SumLayout:
    """Where each term's sums stand in a crosstab."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        needed = (f for t in terms for f in (t.among, *t.features, t.square) if f is not None)
        self.features = sorted(dict.fromkeys(needed), key=lambda feature: not feature.by_code)
        place: dict[Feature | None, int] = {f: 1 + i for i, f in enumerate(self.features)}
        place[None] = 0
        self.place = place
        scored = [(term, feature) for term in terms for feature in term.features]
        self.sums = np.array([place[feature] for _, feature in scored])
        self.counts = np.array([place[term.among] for term, _ in scored])
        self.squares = np.array([place[term.square or feature] for term, feature in scored])
        self.sizes = np.array([len(term.features) for term in terms])
        self.structural = np.array([term.structural for term, _ in scored])
        self._starts = self.sizes.cumsum() - self.sizes

    def by_term(self, amounts: Floats) -> Floats:
        summed: Floats = np.add.reduceat(amounts, self._starts)
        return summed

    def scatter(self, totals: Floats) -> Floats:
        """Each feature's sum of squares about its mean."""
        squared_mean = totals[self.sums] ** 2 / np.maximum(totals[self.counts], 1)
        scatter: Floats = np.maximum(totals[self.squares] - squared_mean, 0)
        return scatter

    def explained(self, table: Ints) -> tuple[Floats, Floats, Floats]:
        """For each term: its scatter between the table's codes, its scatter, and chance's share."""
        sums = table.astype(np.float64)
        totals, counts = sums.sum(axis=0), sums[:, self.counts]
        rows = np.maximum(totals[self.counts], 1)
        between = (sums[:, self.sums] ** 2 / np.maximum(counts, 1)).sum(axis=0)
        between -= totals[self.sums] ** 2 / rows
        chance = np.maximum(np.count_nonzero(counts, axis=0) - 1, 0) / np.maximum(rows - 1, 1)
        return self.by_term(between), self.by_term(self.scatter(totals)), chance[self._starts]


@dataclass(frozen=True)
class ScatterJudge:
    """A split earns what it explains of the other groups of columns, less what chance would."""

    layout: SumLayout
    credits: Mapping[Axis, Floats]
    """For each axis, the worth of each scored feature. Its own group is worth nothing."""
    worth: Floats
    """The worth of each scored feature, whatever its group."""
    rivals: int
    """How many axes could have been split on, whether the search follows them or not."""
    totals: Floats

    @cached_property
    def _variances(self) -> Floats:
        rows = self.totals[self.layout.counts]
        variances: Floats = self.layout.scatter(self.totals) / np.maximum(rows - 1, 1)
        return variances

    def score(self, axis: Axis) -> Score:
        layout = self.layout
        sums, rows = self.totals[layout.sums], self.totals[layout.counts]

        def gain(left: Floats) -> Floats:
            left_rows = left[:, layout.counts]
            spread = left_rows * (rows - left_rows) * rows
            between = (left[:, layout.sums] * rows - sums * left_rows) ** 2 / np.maximum(spread, 1)
            # A random split explains one row's variance, on average.
            gains: Floats = ((between - self._variances) * (spread > 0)) @ self.credits[axis]
            return gains

        return gain

    def weights(self, axis: Axis) -> Floats:
        weights = np.zeros(len(self.totals))
        weights[self.layout.sums] = self.credits[axis]
        return weights

    def sift(self, splits: list[Split], crosstab: Crosstab, critical: bool) -> list[Split]:
        """Of splits that part the rows nearly alike, keep the one that does so most cleanly.

        Their gains differ mostly in which column each may not count. With all columns counted,
        `type = 'refund'` beats `refund_reason IS NOT NULL` if a few refunds lack a reason.
        """
        splits = splits[:_SIFTED]
        if critical:
            splits = [s for s in splits if self._beats_chance(s) or self._tells_slots(s, crosstab)]
        offsets = [self._offset(s, crosstab) for s in splits]
        waiting, kept = list(zip(splits, offsets, strict=True)), []
        while waiting:
            best, direction = waiting[0]
            alike = [
                (direction @ o) ** 2 >= _ALIKE * (direction @ direction) * (o @ o)
                for _, o in waiting
            ]
            cleanest, _ = max(
                compress(waiting, alike),
                key=lambda pair: round(float(pair[1] @ pair[1]) * _plainness(pair[0]), GAIN_DIGITS),
            )
            kept.append(replace(cleanest, gain=best.gain))
            waiting = [pair for pair, same in zip(waiting, alike, strict=True) if not same]
        return kept

    def _offset(self, split: Split, crosstab: Crosstab) -> Floats:
        """How the two sides differ. Its squared length is all the scatter between them."""
        layout, left = self.layout, crosstab[split.axis][sorted(split.codes)].sum(axis=0) * 1.0
        rows, left_rows = self.totals[layout.counts], left[layout.counts]
        difference = left[layout.sums] * rows - self.totals[layout.sums] * left_rows
        spread = np.maximum(left_rows * (rows - left_rows) * rows, 1)
        offset: Floats = difference * np.sqrt(self.worth / spread)
        return offset

    def _beats_chance(self, split: Split) -> bool:
        """Test it by Laurent and Massart's bound on a weighted sum of chi-squares."""
        traces = self.layout.by_term(self._variances * self.credits[split.axis])
        nats = surprise(split.tried * self.rivals, _FALSE_ALARMS)
        return bool(split.gain > 2 * math.sqrt(traces @ traces * nats) + 2 * traces.max() * nats)

    def _tells_slots(self, split: Split, crosstab: Crosstab) -> bool:
        """Whether it tells the presence of several columns, each beyond chance by a G-test.

        On a few dozen rows, the bound on all terms together is too wide to see even that.
        """
        places = self.layout.sums[self.layout.structural & (self.credits[split.axis] > 0)]
        if len(places) < DECIDED_COLUMNS:
            return False
        rows, present = self.totals[0], self.totals[places]
        left = crosstab[split.axis][sorted(split.codes)].sum(axis=0)[places]
        within = code_length(left, split.rows) + code_length(present - left, rows - split.rows)
        told = code_length(present, rows) - within
        tests = split.tried * self.rivals * len(places)
        return bool((told > surprise(tests, _FALSE_ALARMS)).sum() >= DECIDED_COLUMNS)


def _plainness(split: Split) -> float:
    """Favour the rule that a person would write: one that names a value, or cuts in a gap."""
    if split.in_gap:
        return _GAP_BONUS
    return _NAMED_VALUE_BONUS if split.axis.values and split.codes != {NULL_CODE} else 1.0
