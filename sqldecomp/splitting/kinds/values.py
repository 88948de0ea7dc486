"""Kinds by their values: the scatter search, and what is made of the tree that it finds."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.tree import Node
from sqldecomp.splitting.kinds.information import DIGITS
from sqldecomp.splitting.search.crosstab import Floats
from sqldecomp.splitting.search.encoding import Region
from sqldecomp.splitting.search.explore import Problem

LEAVES_PER_SEGMENT = 4
_WORTH_JOINING = 1.03
"""Joined leaves must explain this many times the scatter that a plain tree does."""
_STRETCHES = 12
_WIDE_GAP = 0.2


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
    inner = (below > 0.02) & (below < 0.98)
    if inner.any() and (high - low)[inner].max() > _WIDE_GAP * (
        high[inner].max() - low[inner].min()
    ):
        return True
    # Stretches of equal rows: one that is far wider than some on both of its sides is a valley.
    widths = np.diff(np.interp(np.linspace(0, 1, _STRETCHES + 1), below, (low + high) / 2))
    left, right = np.minimum.accumulate(widths), np.minimum.accumulate(widths[::-1])[::-1]
    by_chance = 1.5 + 6 / np.sqrt(survey.present / _STRETCHES)
    return bool((widths > by_chance * np.maximum(left, right)).any())


def join_leaves(
    problem: Problem, fine: Sequence[Region], plain: Sequence[Region]
) -> list[int] | None:
    """Give each fine leaf to one of as many centres as there are plain leaves.

    Return None unless that explains enough more to be worth the longer rules.
    """
    assert problem.tightness
    sums = np.array(problem.tabulator.totals([*fine, *plain]))
    leaves, tightness = sums[: len(fine)], problem.tightness
    groups = dict(enumerate(leaves))
    labels = list(range(len(fine)))

    def loss(one: Floats, other: Floats) -> float:
        apart, apart_too, together = tightness(np.array([one, other, one + other]))
        return round(float(apart + apart_too - together), DIGITS + 3)

    losses = {(a, b): loss(groups[a], groups[b]) for a, b in combinations(groups, 2)}
    while len(groups) > len(plain):
        one, other = min(losses, key=losses.__getitem__)
        groups[one] = groups[one] + groups.pop(other)
        labels = [one if label == other else label for label in labels]
        losses = {
            (a, b): loss(groups[a], groups[b]) if one in (a, b) else known
            for (a, b), known in losses.items()
            if other not in (a, b)
        }
    for _ in range(3):
        for index, leaf in enumerate(leaves):
            if labels.count(labels[index]) > 1:
                groups[labels[index]] = groups[labels[index]] - leaf
                labels[index] = min(groups, key=lambda label: loss(groups[label], leaf))
                groups[labels[index]] = groups[labels[index]] + leaf
    [unsplit] = tightness(leaves.sum(axis=0)[None])
    joined, simple = (
        tightness(np.array(part)).sum() - unsplit
        for part in ([*groups.values()], sums[len(fine) :])
    )
    return labels if joined > _WORTH_JOINING * simple else None
