"""The best split of a region along each axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sqldecomp.splitting.search.crosstab import GAIN_DIGITS, Floats, Ints
from sqldecomp.splitting.search.encoding import NULL_CODE, Axis

Score = Callable[[Floats], Floats]
"""The gain of each candidate, from the sums of its left side."""

# Each further code doubles the sets to try.
_EXHAUSTIVE_CODES = 6
# A rough order is enough, since `_climb` mends it.
_POWER_ITERATIONS = 8


@dataclass(frozen=True)
class Split:
    axis: Axis
    codes: frozenset[int]
    """The codes that go left."""
    rows: int
    gain: float
    tried: int
    """How many splits it was chosen from."""
    in_gap: bool = False


def best_splits(axis: Axis, table: Ints, score: Score, weights: Floats) -> list[Split]:
    """Find the best candidate, and the best single value or wide gap if that is another.

    Of equals the simplest wins. `score` gives -inf to rule a candidate out.
    """
    codes = np.flatnonzero(table[:, 0])
    if len(codes) < 2:
        return []
    sums = table[codes].astype(np.float64)
    sides = _thresholds(codes) if axis.cuts else _value_sets(sums, weights)
    gains = score(sides @ sums).round(GAIN_DIGITS)
    found = [(sides[gains.argmax()], gains.max())]
    tried = len(sides)
    if not axis.cuts and len(codes) > _EXHAUSTIVE_CODES:
        found = [_climb(*found[0], sums, score)]
        tried = 2 ** (len(codes) - 1)
    if not axis.cuts and len(codes) > 3:
        single = gains[: len(codes)].argmax()
        found += [(sides[single], gains[single])] if gains[single] < found[0][1] else []
    if axis.gaps:
        in_gaps = np.where([_in_gap(axis, codes, side) for side in sides], gains, -np.inf)
        if in_gaps.max() < gains.max():
            found.append((sides[in_gaps.argmax()], in_gaps.max()))

    splits = []
    for side, gain in found:
        if gain == -np.inf:
            continue
        left, right = (frozenset(codes[side == flag].tolist()) for flag in (1, 0))
        if not axis.cuts:
            left = _listed_side(axis, left, right, table[:, 0])
        elif left != {NULL_CODE}:
            left |= frozenset(range(1, max(left)))
        rows = int(table[sorted(left), 0].sum())
        splits.append(Split(axis, left, rows, float(gain), tried, _in_gap(axis, codes, side)))
    return splits


def _in_gap(axis: Axis, codes: Ints, side: Floats) -> bool:
    """Tell whether a threshold has a wide gap between the values on its two sides."""
    if not axis.gaps or (last := codes[side == 1][-1]) == NULL_CODE:
        return False
    return not axis.gaps.isdisjoint(range(last, codes[codes > last][0]))


def _thresholds(codes: Ints) -> Floats:
    """NULL alone, then each threshold with NULL on the right, then with NULL on the left."""
    prefixes = np.tri(len(codes) - 1, len(codes))
    if codes[0] != NULL_CODE:
        return prefixes
    without_null = prefixes[1:].copy()
    without_null[:, 0] = 0
    return np.vstack([prefixes[:1], without_null, prefixes[1:]])


def _value_sets(sums: Floats, weights: Floats) -> Floats:
    """Each code alone. Then every set of a few codes, or of many the runs along their spread."""
    count = len(sums)
    if count <= _EXHAUSTIVE_CODES:
        sets = (np.arange(1, 2 ** (count - 1))[:, None] >> np.arange(count)) & 1
        listed = np.minimum(sets.sum(axis=1), count - sets.sum(axis=1))
        return np.array(sets[listed.argsort(kind="stable")], dtype=np.float64)
    rows = sums[:, :1]
    offsets = (sums / rows - sums.sum(axis=0) / rows.sum()) * np.sqrt(weights)
    affinity = offsets @ offsets.T
    position = affinity[(rows[:, 0] * affinity.diagonal()).round(GAIN_DIGITS).argmax()]
    for _ in range(_POWER_ITERATIONS):
        position = affinity @ (position * rows[:, 0])
        position /= np.abs(position).max() or 1
    order = position.round(GAIN_DIGITS).argsort(kind="stable")
    return np.vstack([np.eye(count), np.tri(count - 1, count)[:, order.argsort()]])


def _climb(side: Floats, gain: float, sums: Floats, score: Score) -> tuple[Floats, float]:
    """Move one code across at a time, while that gains."""
    while True:
        moves = np.abs(side - np.eye(len(side)))
        gains = score(moves @ sums).round(GAIN_DIGITS)
        if gains.max() <= gain:
            return side, gain
        side, gain = moves[gains.argmax()], gains.max()


def _listed_side(
    axis: Axis, one: frozenset[int], other: frozenset[int], rows: Ints
) -> frozenset[int]:
    """The side to spell out. The other takes the rest, with all values that are yet to come."""
    rest = axis.size - 1
    nameable = [side for side in (one, other) if rest not in side]
    return min(
        nameable,
        key=lambda side: (len(side - {NULL_CODE}), len(side), rows[sorted(side)].sum(), min(side)),
    )
