"""Cuts between a column's values, and the round histogram bins made from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqldecomp.counting.survey.rounding import roundest
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.values import Value

CUTS = 64
HISTOGRAM_BINS = 16


@dataclass(frozen=True)
class Cut:
    """Two neighbouring values of a column, and the rows at or below the first."""

    below: int
    low: Value
    high: Value


def histogram_edges(cuts: Sequence[Cut], present: int) -> tuple[Value, ...]:
    """Round edges near equal shares of the rows. No bin singles out a few rows."""
    bins = min(HISTOGRAM_BINS, present // (2 * QUOTE_MIN_ROWS))
    edges: list[Value] = []
    taken = 0
    for step in range(bins + 1):
        near = [
            cut
            for cut in cuts
            if (2 * cut.below * bins + present) // (2 * present) == step
            and taken + QUOTE_MIN_ROWS <= cut.below <= present - QUOTE_MIN_ROWS
        ]
        if not near:
            continue
        edge = roundest(near[0].low, near[-1].high)
        if edge.magnitude().is_finite():
            edges.append(edge)
            taken = next(cut.below for cut in near if cut.high.exceeds(edge))
    return tuple(edges)
