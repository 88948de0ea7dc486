"""Columns that say the same thing, and so must not explain each other."""

import numpy as np

from sqldecomp.model.columns import Column
from sqldecomp.splitting.search.crosstab import Crosstab, Floats, Ints
from sqldecomp.splitting.search.encoding import NULL_CODE, Axis
from sqldecomp.splitting.search.scatter import SumLayout, Term

# A copy explains this share of its original, which allows for a few stray rows.
_SAME_VALUES = 0.98
# Numbers must agree better, since two measures of one thing's size come near that too.
_SAME_RANKS = 0.995
# Columns whose presence agrees less are no part of one whole, as those of an address are.
_PRESENT_TOGETHER = 0.5
# A category fixes a column if it explains this share. Its groups' numbers may overlap a little.
_FIXED_VALUES, _FIXED_RANGES = 0.9, 0.75


def find_copies(layout: SumLayout, root: Crosstab) -> dict[Axis, Axis]:
    """Each axis whose values repeat another's values or presence, with that other."""
    valued = {t.axis: (place, t) for place, t in enumerate(layout.terms) if not t.structural}
    decided = {axis: _share_explained(layout, root[axis][1:]) for axis in valued}

    def same(first: Axis, second: Axis) -> bool:
        (one, one_term), (other, other_term) = valued[first], valued[second]
        if first.cuts and second.cuts:
            near = decided[first][other] >= _SAME_VALUES or _has_thin_bins(first)
            return near and _rank_agreement(layout, root, one_term, other_term) >= _SAME_RANKS
        if first.cuts or second.cuts:
            ranked, category = (one, second) if first.cuts else (other, first)
            codes = {np.count_nonzero(axis.rows[1:]) for axis in (first, second)}
            return len(codes) == 1 and decided[category][ranked] >= _SAME_RANKS
        return bool(decided[first][other] >= _SAME_VALUES <= decided[second][one])

    def overlap(first: Axis, second: Axis) -> bool:
        both = root[first][1:, layout.place[valued[second][1].among]].sum()
        return bool(2 * both >= max(sum(first.rows[1:]), sum(second.rows[1:])))

    copies: dict[Axis, Axis] = {}
    axes, places = list(valued), [place for place, _ in valued.values()]
    # A copy explains much of its original, one way or the other, where the bins can tell.
    alike = np.zeros((len(axes), len(axes)), dtype=bool)
    for index, axis in enumerate(axes):
        alike[index] = _has_thin_bins(axis) or decided[axis][places] >= _SAME_VALUES
    alike |= alike.T
    for index, axis in enumerate(axes):
        earlier = (axes[i] for i in np.flatnonzero(alike[index, :index]) if axes[i] not in copies)
        if original := next((o for o in earlier if same(o, axis) and overlap(o, axis)), None):
            copies[axis] = original
    originals = [axis for axis in axes if axis not in copies]
    flags = [a for a in originals if not a.cuts and np.count_nonzero(a.rows[1:]) == 2]
    for axis, table in root.items() if flags else ():
        if axis.rows[NULL_CODE] and axis not in copies:
            by_presence = _share_explained(layout, np.stack([table[0], table[1:].sum(axis=0)]))
            told = (
                f for f in flags if f not in copies and by_presence[valued[f][0]] >= _SAME_VALUES
            )
            copies |= dict.fromkeys(told, axis)
    return copies


def _has_thin_bins(axis: Axis) -> bool:
    """Tell whether a bin has too few rows to show what it explains."""
    return bool(axis.cuts) and axis.size * 4 > sum(axis.rows[1:])


def count_fixed(layout: SumLayout, root: Crosstab) -> dict[Column, int]:
    """Count, for each category, the other elements whose values or presence it all but fixes."""
    counts = {}
    for axis, table in root.items():
        if not axis.values:
            continue
        shares = table[1:, 0] / table[1:, 0].sum()
        # Even groups that do not overlap leave the scatter of the ranks within each.
        of_ranks = _FIXED_RANGES * (1 - (shares**3).sum())
        explained = zip(layout.terms, _share_explained(layout, table[1:]), strict=True)
        fixed = {
            t.axis.column.group
            for t, share in explained
            if share >= (of_ranks if t.square else _FIXED_VALUES) > 0
        }
        counts[axis.column] = len(fixed - {axis.column.group})
    return counts


def _share_explained(layout: SumLayout, table: Ints) -> Floats:
    """The share of each term's scatter that the codes explain, if there are rows enough to tell."""
    between, scatter, chance = layout.explained(table)
    telling = (scatter > 1e-9) & (chance < 1)
    left = (scatter - between) / np.where(telling, scatter * (1 - chance), 1)
    return np.where(telling, 1 - left, 0)


def _rank_agreement(layout: SumLayout, root: Crosstab, one: Term, other: Term) -> float:
    """The squared correlation of two columns' ranks, where both are present."""
    table = root[one.axis][1:].astype(np.float64)
    ranks = np.array(one.features[0].amounts[1:], dtype=np.float64)
    rows, sums, squares = (
        table[:, layout.place[feature]]
        for feature in (other.among, other.features[0], other.square)
    )
    count = rows.sum()
    covariance = count * (ranks @ sums) - (ranks @ rows) * sums.sum()
    spread = (count * (ranks**2 @ rows) - (ranks @ rows) ** 2) * (
        count * squares.sum() - sums.sum() ** 2
    )
    return float(covariance**2 / spread) if spread > 0 else 0.0


def presence_damping(layout: SumLayout, root: Crosstab, terms: list[Term]) -> Floats:
    """For m columns that are present together, 1/√m: more than one vote, and far less than m."""
    if not terms:
        return np.ones(0)
    places = [layout.place[term.features[0]] for term in terms]
    rows = sum(terms[0].axis.rows)
    both = np.array([root[term.axis][1:, places].sum(axis=0) for term in terms]) / rows
    shares = both.diagonal()
    spreads = shares * (1 - shares)
    covariance = both - np.outer(shares, shares)
    agreement = np.maximum(covariance, 0) ** 2 / np.maximum(np.outer(spreads, spreads), 1e-30)
    together = np.where(agreement >= _PRESENT_TOGETHER, agreement, 0).sum(axis=1)
    damping: Floats = 1 / np.sqrt(np.maximum(together, 1))
    return damping
