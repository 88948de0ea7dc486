"""k-means++ and Lloyd's iteration, over points that stay in the database."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sqldecomp.clustering.centres import ClusterSums, moved
from sqldecomp.clustering.space import Centre, Centres, Space

# A start has settled when an iteration gains less than this share of its inertia.
_SETTLED = 1e-4
# It is given up when so many more iterations, each gaining as much, would not make it the best.
_PATIENCE = 15


class Points(Protocol):
    """The table's rows, or a sample's, as points. Each call serves all starts at once."""

    @property
    def space(self) -> Space: ...

    def draw(self, starts: Sequence[Centres], chance: random.Random) -> list[Centre | None]:
        """For each start a point, drawn by its squared distance from the nearest centre."""

    def assign(self, starts: Sequence[Centres]) -> list[list[ClusterSums]]:
        """For each start and centre, the sums of the points that are nearest to it."""


@dataclass(frozen=True)
class _Start:
    centres: Centres
    inertia: float = math.inf
    gain: float = math.inf


def seed(points: Points, k: int, starts: int, number: int) -> list[Centres]:
    """The k-means++ centres of each start. The first j of them serve for k = j too."""
    chance = random.Random(number)
    seeds: list[Centres] = [()] * starts
    for _ in range(k):
        drawn = [centre for centre in points.draw(seeds, chance) if centre]
        if len(drawn) < starts:  # every point is a centre already
            break
        seeds = [(*centres, centre) for centres, centre in zip(seeds, drawn, strict=True)]
    return seeds


def race(points: Points, seeds: Sequence[Centres], iterations: int) -> Centres:
    """The centres of the start with the least inertia; the first, if several have it."""
    rivals = list(dict.fromkeys(seeds))
    return rivals[0] if len(rivals) == 1 else _run(points, rivals, iterations)


def settle(points: Points, centres: Centres, iterations: int) -> Centres:
    """Iterate while it pays. On a sample, more would only fit its noise."""
    return _run(points, [centres], iterations)


def _run(points: Points, seeds: Sequence[Centres], iterations: int) -> Centres:
    starts = [_Start(centres) for centres in seeds]
    running = list(range(len(starts)))
    for _ in range(max(1, iterations)):
        found = points.assign([starts[index].centres for index in running])
        for index, sums in zip(running, found, strict=True):
            old, inertia = starts[index], math.fsum(cluster.inertia for cluster in sums)
            centres = step(points.space, old.centres, sums) if iterations else old.centres
            gain = 0.0 if centres == old.centres else old.inertia - inertia
            starts[index] = _Start(centres, inertia, gain)
        best = min(start.inertia for start in starts)
        running = [index for index in running if _promising(starts[index], best)]
        if not running:
            break
    return min(starts, key=lambda start: start.inertia).centres


def _promising(start: _Start, best: float) -> bool:
    return start.gain > _SETTLED * start.inertia and start.inertia - _PATIENCE * start.gain <= best


def converge(
    points: Points, centres: Centres, iterations: int, by_size: bool
) -> tuple[Centres, bool]:
    """Iterate until no centre moves, and say whether that came about."""
    for _ in range(iterations):
        [sums] = points.assign([centres])
        new = step(points.space, centres, sums, by_size=by_size)
        if new == centres:
            return centres, True
        centres = new
    return centres, False


def step(
    space: Space, centres: Centres, sums: Sequence[ClusterSums], *, by_size: bool = False
) -> Centres:
    pairs = list(zip(centres, sums, strict=True))
    if by_size:
        # Sorted at each step, not afterwards, since the order decides ties.
        pairs.sort(key=lambda pair: -pair[1].rows)
    return tuple(moved(space, centre, found) for centre, found in pairs)
