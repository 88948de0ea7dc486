"""Growing alternative trees, and choosing the best one of a given size.

First a greedy tree is grown. Then, a level at a time from the root, each split of the best tree
known is challenged by its runners-up, each with a greedy tree below it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from sqldecomp.errors import unsteady
from sqldecomp.model.columns import Column
from sqldecomp.splitting.search.candidates import Score, Split, best_splits
from sqldecomp.splitting.search.crosstab import (
    EVERY_ROW,
    GAIN_DIGITS,
    Crosstab,
    Floats,
    Tabulator,
    totals_of,
)
from sqldecomp.splitting.search.encoding import Axis, Region

# A weak split can open the way to a strong one, so growth goes on a little past the bar.
_SLACK = 0.5
# A further segment matters if it raises the ratio of explained to unexplained scatter by a tenth.
# A ratio, since the last of several clear groups explains little, but much of what was left.
_MATTERS = 1.1


class Judge(Protocol):
    """Scores the splits of one region."""

    def score(self, axis: Axis) -> Score: ...

    def weights(self, axis: Axis) -> Floats:
        """How much each sum matters, to line up an axis's values."""

    def sift(self, splits: list[Split], crosstab: Crosstab, critical: bool) -> list[Split]:
        """The splits worth following, best first. If `critical`, there may be none."""


@dataclass(frozen=True)
class SearchProblem:
    """A method's view of one table."""

    tabulator: Tabulator
    judge: Callable[[Floats], Judge]
    """From a region's totals."""
    root: Crosstab
    alternatives: int
    """How many splits are followed at a node of the best tree."""
    levels: int
    """On how many levels."""
    price: float
    """What a split must gain, when the method chooses the number of segments."""
    scatter: float | None = None
    """All that there is to gain. If it is known, the method keeps only the splits that matter."""
    notes: Sequence[str] = ()
    tightness: Callable[[Floats], Floats] | None = None
    """From the totals of some groups of rows: what each adds to the scatter between groups."""
    fixed: Mapping[Column, int] = field(default_factory=dict)
    """For each category, the number of other columns that its values all but fix."""


@dataclass(frozen=True)
class Goal:
    min_size: int
    segments: int
    or_fewer: bool


@dataclass(eq=False)
class Subtree:
    """A split, and the subtrees on its two sides. None is a leaf."""

    split: Split
    sides: list["Subtree | None"]


@dataclass(eq=False)
class _Branch:
    region: Region
    rows: int
    splits: list[Split] | None = None
    """Its candidates, best first, once it has been counted."""
    options: list[tuple[Split, "_Branch", "_Branch"]] = field(default_factory=list)
    """The candidates that are being followed, with their two sides."""
    best: Floats = field(default_factory=lambda: np.zeros(1))
    """The best total gain with 0, 1, 2, … splits from here down."""


def explore(problem: SearchProblem, goal: Goal) -> Subtree | None:
    search = _Search(problem, goal, pack=False)
    room = min(goal.segments, search.root.rows // goal.min_size)
    if not goal.or_fewer and search.splits + 1 < room:
        # The best splits can leave remainders that are too small to use.
        search = max(search, _Search(problem, goal, pack=True), key=lambda found: found.splits)
    subtrees: dict[_Branch, Subtree] = {}
    for _, place, split, sides in reversed(list(search.best_tree())):
        subtrees[place] = Subtree(split, [subtrees.get(side) for side in sides])
    return subtrees.get(search.root)


class _Search:
    def __init__(self, problem: SearchProblem, goal: Goal, pack: bool) -> None:
        root = problem.root
        self._problem = problem
        self._goal = goal
        self._pack = pack
        self.root = _Branch(EVERY_ROW, int(totals_of(root)[0]))
        self._places = {self.root.region: self.root}

        self.root.splits = self._candidates(self.root, root)
        self._grow([self.root], 1, {self.root: root})
        for level in range(problem.levels):
            challenged = [place for depth, place, *_ in self.best_tree() if depth <= level]
            self._grow(challenged, problem.alternatives, {self.root: root})

    @property
    def splits(self) -> int:
        """How many splits the best tree has."""
        best = self.root.best
        if not self._goal.or_fewer:
            return len(best) - 1
        net = best - self._problem.price * np.arange(len(best))
        paying = int(net.round(GAIN_DIGITS).argmax())
        if self._problem.scatter is None:
            return paying
        explained = best[: paying + 1]
        ratios = explained / np.maximum(self._problem.scatter - explained, 10.0**-GAIN_DIGITS)
        return int((ratios / _MATTERS ** np.arange(paying + 1)).round(GAIN_DIGITS).argmax())

    def best_tree(self) -> Iterator[tuple[int, _Branch, Split, list[_Branch]]]:
        """The depth, place, split and sides of each of its splits, parents first."""
        waiting = [(0, self.root, self.splits)]
        while waiting:
            depth, place, splits = waiting.pop()
            choices = [
                (split.gain + left.best[n] + right.best[splits - 1 - n], split, left, right, n)
                for split, left, right in place.options
                for n in range(max(0, splits - len(right.best)), min(splits, len(left.best)))
            ]
            if choices:
                _, split, left, right, n = max(choices, key=lambda c: round(c[0], GAIN_DIGITS))
                yield depth, place, split, [left, right]
                waiting += [(depth + 1, left, n), (depth + 1, right, splits - 1 - n)]

    def _grow(self, level: list[_Branch], width: int, counted: dict[_Branch, Crosstab]) -> None:
        """Follow the first `width` splits of these places, and the best split below each."""
        for depth in range(1, self._goal.segments):
            followed = []
            for place in level:
                for split in (place.splits or [])[len(place.options) : width]:
                    place.options.append((split, *self._sides(place, split)))
                    followed.append((place, *place.options[-1]))
            for place in sorted(self._places.values(), key=lambda place: place.rows):
                _solve(place, self._goal.segments)
            bar = _SLACK * self._bar()
            families = [
                (place, *sorted(sides, key=lambda side: side.rows))
                for place, split, *sides in followed
                if split.gain >= bar and any(map(self._is_fresh, sides))
            ]
            if not families or depth + 1 == self._goal.segments:
                return
            counted = self._count(families, counted)
            for place, crosstab in counted.items():
                place.splits = self._candidates(place, crosstab)
            level, width = list(counted), 1

    def _is_fresh(self, place: _Branch) -> bool:
        return place.splits is None and place.rows >= 2 * self._goal.min_size

    def _bar(self) -> float:
        """What a split must gain to earn a place in the best tree known."""
        floor = self._problem.price if self._goal.or_fewer else -np.inf
        if self._goal.or_fewer and (scatter := self._problem.scatter):
            gained = float(self.root.best[self.splits])
            floor = max(floor, (1 - 1 / _MATTERS) * gained * (1 - gained / scatter))
        if len(self.root.best) < self._goal.segments:
            return floor
        return max(floor, float(np.diff(self.root.best).min()))

    def _count(
        self, families: Sequence[tuple[_Branch, ...]], known: dict[_Branch, Crosstab]
    ) -> dict[_Branch, Crosstab]:
        """Count the smaller side of each split, and get the larger by subtraction."""
        asked = dict.fromkeys(place for family in families for place in family[:2])
        missing = [place for place in asked if place not in known]
        found = self._problem.tabulator.crosstabs([place.region for place in missing])
        known = known | dict(zip(missing, found, strict=True))
        if any(totals_of(known[place])[0] != place.rows for place in missing):
            raise unsteady()
        sides: dict[_Branch, Crosstab] = {}
        for parent, small, large in families:
            sides[small] = known[small]
            sides[large] = {axis: known[parent][axis] - sums for axis, sums in known[small].items()}
        return {side: crosstab for side, crosstab in sides.items() if self._is_fresh(side)}

    def _candidates(self, place: _Branch, crosstab: Crosstab) -> list[Split]:
        size = self._goal.min_size
        judge = self._problem.judge(totals_of(crosstab))

        def wasted(rows: Floats) -> Floats:
            """How many segments fewer fit into the two sides than into the whole."""
            return place.rows // size - rows // size - (place.rows - rows) // size

        def limited(score: Score) -> Score:
            def within_limits(left: Floats) -> Floats:
                rows = left[:, 0]
                allowed = (rows >= size) & (place.rows - rows >= size)
                if self._pack and (allowed & (wasted(rows) == 0)).any():
                    allowed &= wasted(rows) == 0
                return np.where(allowed, score(left), -np.inf)

            return within_limits

        splits = [
            split
            for axis, table in crosstab.items()
            for split in best_splits(axis, table, limited(judge.score(axis)), judge.weights(axis))
        ]
        if self._pack:
            # Dropped and not just ranked last, since the judge may swap a split for a cleaner one.
            splits = [s for s in splits if not wasted(np.array(s.rows, float))] or splits
        splits.sort(key=lambda split: -split.gain)
        sifted = judge.sift(splits, crosstab, self._goal.or_fewer)
        return sifted[: self._problem.alternatives]

    def _sides(self, place: _Branch, split: Split) -> tuple[_Branch, _Branch]:
        """The two sides of a split. The same conditions in another order lead to one place."""
        left, right = (
            self._places.setdefault(region, _Branch(region, rows))
            for region, rows in zip(
                sides_of(place.region, split), (split.rows, place.rows - split.rows), strict=True
            )
        )
        return left, right


def sides_of(region: Region, split: Split) -> list[Region]:
    held = dict(region)
    codes = held.get(split.axis, frozenset(range(split.axis.size)))
    sides = (codes & split.codes, codes - split.codes)
    return [frozenset((held | {split.axis: kept}).items()) for kept in sides]


def _solve(place: _Branch, segments: int) -> None:
    """Find the best gain for each number of splits, given those of all smaller places."""
    if not place.options:
        return
    best = np.full(max(len(a.best) + len(b.best) for _, a, b in place.options), -np.inf)
    best[0] = 0
    for split, *sides in place.options:
        short, long = sorted((side.best for side in sides), key=len)
        for count, gain in enumerate(short):
            window = best[count + 1 : count + 1 + len(long)]
            np.maximum(window, split.gain + gain + long, out=window)
    place.best = best[:segments]
