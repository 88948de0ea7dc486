"""What each run of a method measured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqldecomp.model.tree import Homogeneity


@dataclass(frozen=True)
class Run:
    """One method at one size."""

    method: str
    size: int
    """The segments that were asked for."""
    min_size: int | None
    """In rows. The baseline has none."""
    segments: int
    smallest: int
    homogeneity: Homogeneity
    silhouette: float | None
    queries: int
    seconds: float


@dataclass(frozen=True)
class Segment:
    name: str
    rows: int
    where: str


@dataclass(frozen=True)
class Weighing:
    """`kinds` at one structure weight."""

    structure_weight: float
    segments: Sequence[Segment]
    homogeneity: Homogeneity
    overlaps: Sequence[Sequence[int]] | None
    """For each segment, its rows in each segment of the weight before."""
    agreement: float | None
    """The adjusted Rand index of those overlaps."""
    queries: int
    seconds: float


def adjusted_rand(overlaps: Sequence[Sequence[int]]) -> float:
    """1 for two equal partitions, and about 0 for unrelated ones."""
    both = sum(math.comb(n, 2) for row in overlaps for n in row)
    first = sum(math.comb(sum(row), 2) for row in overlaps)
    second = sum(math.comb(sum(column), 2) for column in zip(*overlaps, strict=True))
    pairs = math.comb(sum(map(sum, overlaps)), 2)
    room = pairs * (first + second) - 2 * first * second
    return 2 * (pairs * both - first * second) / room if room else 1.0
