"""Kinds by their values: the scatter search, and what is made of the tree that it finds."""

from collections.abc import Mapping, Sequence

import numpy as np

from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.tree import Node
from sqldecomp.splitting.kinds.merging import merge_cheapest
from sqldecomp.splitting.search.crosstab import GAIN_DIGITS, Floats
from sqldecomp.splitting.search.encoding import Region
from sqldecomp.splitting.search.explore import SearchProblem

LEAVES_PER_SEGMENT = 4
"""A segment's rule stays readable with about so many alternatives."""
_WORTH_JOINING = 1.03
"""Joined leaves must explain this many times the scatter that a plain tree does."""
_STRETCHES = 12
"""Enough to show a valley between a few groups, and few enough that each has many rows."""


def is_gradient(root: Node, surveys: Mapping[Column, Survey]) -> bool:
    """Tell whether there are several splits, all by thresholds, and no number thins out midway."""
    cuts = [node.children[0].condition for node in root.walk() if node.children]
    ranged = [cut.column for cut in cuts if cut and cut.is_range]
    if not 1 < len(cuts) == len(ranged):
        return False
    fine = (c for c, s in surveys.items() if c.role is Role.NUMBER and len(s.cuts) >= _STRETCHES)
    return not any(_has_valley(surveys[column]) for column in {*ranged, *fine})


def _has_valley(survey: Survey) -> bool:
    below = np.array([cut.below for cut in survey.cuts]) / survey.present
    low, high = np.array([[float(v.magnitude()) for v in (c.low, c.high)] for c in survey.cuts]).T
    if len(below) < _STRETCHES or not np.isfinite([low, high]).all():
        return True
    # Stretches of equal rows: one that is far wider than some on both of its sides is a valley.
    widths = np.diff(np.interp(np.linspace(0, 1, _STRETCHES + 1), below, (low + high) / 2))
    left, right = np.minimum.accumulate(widths), np.minimum.accumulate(widths[::-1])[::-1]
    by_chance = 1.5 + 6 / np.sqrt(survey.present / _STRETCHES)
    return bool((widths > by_chance * np.maximum(left, right)).any())


def join_leaves(
    problem: SearchProblem, fine: Sequence[Region], plain: Sequence[Region]
) -> list[int] | None:
    """Give each fine leaf to one of as many centres as there are plain leaves.

    Return None unless that explains enough more to be worth the longer rules.
    """
    assert problem.tightness
    sums = np.array(problem.tabulator.totals([*fine, *plain]))
    leaves, tightness = sums[: len(fine)], problem.tightness
    groups = leaves.copy()

    def losses(added: Floats) -> Floats:
        """Find the scatter that each group would cease to explain by taking in these sums."""
        lost = tightness(groups) + tightness(added[None]) - tightness(groups + added)
        return np.round(lost, GAIN_DIGITS)

    def absorb(one: int, other: int) -> None:
        groups[one] += groups[other]

    owners = merge_cheapest(len(fine), lambda group: losses(groups[group]), absorb, len(plain))
    kept, labels = np.unique(owners, return_inverse=True)
    groups = groups[kept]
    for _ in range(3):  # A leaf that was merged early may be nearer to another centre now.
        for index, leaf in enumerate(leaves):
            if np.count_nonzero(labels == labels[index]) > 1:
                groups[labels[index]] -= leaf
                labels[index] = losses(leaf).argmin()
                groups[labels[index]] += leaf
    [unsplit] = tightness(leaves.sum(axis=0)[None])
    joined, simple = (tightness(part).sum() - unsplit for part in (groups, sums[len(fine) :]))
    return [*map(int, labels)] if joined > _WORTH_JOINING * simple else None
