"""The `homogeneity` method: the tree with the greatest homogeneity, weighted by rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column
from sqldecomp.splitting.search.candidates import Score, Split, best_splits
from sqldecomp.splitting.search.crosstab import (
    EVERY_ROW,
    MAX_AXES,
    Crosstab,
    Floats,
    Ints,
    Tabulate,
    totals_of,
)
from sqldecomp.splitting.search.encoding import Axis, Feature, most_codes
from sqldecomp.splitting.search.explore import SearchProblem
from sqldecomp.splitting.settings import SplitSettings

# Each value that is scored costs a sum in every region, so these bound one column's and all.
_MAX_VALUES, _MAX_FEATURES = 32, 3000


def homogeneity_problem(
    surveys: Mapping[Column, Survey],
    rows: int,
    floor: int,
    settings: SplitSettings,
    tabulate: Tabulate,
) -> SearchProblem | None:
    axes: list[Axis] = []
    features: list[Feature] = []
    starts, codes_each = [], most_codes(len(surveys))
    for column, survey in surveys.items():
        axis = Axis.by_value(column, survey, rows, min(_MAX_VALUES, codes_each), floor)
        # Values that may not be quoted still agree with each other, but make no split.
        axes.append(axis if column.quotable else Axis.by_presence(column, survey, rows))
        axes += [Axis.by_range(column, survey, rows, codes_each)] if survey.cuts else []
        # The last code pools many values, which do not agree with each other.
        codes = [code for code in range(axis.size - 1) if axis.rows[code]]
        if codes:
            starts.append(1 + len(features))
            most = max(2, _MAX_FEATURES // len(surveys))
            features += [Feature.indicator(axis, [code]) for code in codes[:most]]
    axes = [axis for axis in axes if axis.varies and settings.may_split(axis.column)]
    if not axes:
        return None
    agreement = _Agreement(np.array(starts or [0]), scale=rows * len(surveys))
    tabulator = tabulate(axes, features)
    [root] = tabulator.crosstabs([EVERY_ROW])
    if len(axes) > MAX_AXES:
        judge = agreement.judge(totals_of(root))

        def promise(axis: Axis) -> float:
            splits = best_splits(axis, root[axis], judge.score(axis), judge.weights(axis))
            return max((split.gain for split in splits), default=0)

        kept = set(sorted(axes, key=promise, reverse=True)[:MAX_AXES])
        root = {axis: table for axis, table in root.items() if axis in kept}
        tabulator = tabulate(list(root), features)
    return SearchProblem(tabulator, agreement.judge, root, alternatives=6, levels=6, price=0.0)


@dataclass(frozen=True)
class _Agreement:
    starts: Ints
    """Where each column's features begin."""
    scale: int

    def judge(self, totals: Floats) -> "_Judge":
        return _Judge(self, totals)

    def of(self, sums: Floats) -> Floats:
        """The share of the table's cells that hold their column's most frequent value here."""
        agreeing: Floats = np.maximum.reduceat(sums, self.starts, axis=1).sum(axis=1)
        return agreeing / self.scale


@dataclass(frozen=True)
class _Judge:
    agreement: _Agreement
    totals: Floats

    def score(self, axis: Axis) -> Score:
        of, totals = self.agreement.of, self.totals
        return lambda left: of(left) + of(totals - left) - of(totals[None])

    def weights(self, axis: Axis) -> Floats:
        return np.ones(len(self.totals))

    def sift(self, splits: list[Split], crosstab: Crosstab, critical: bool) -> list[Split]:
        # Two axes that part the rows into the same sizes most likely part them alike.
        by_size: dict[float, Split] = {}
        for split in splits:
            by_size.setdefault(min(split.rows, self.totals[0] - split.rows), split)
        return list(by_size.values())
