"""Sorting shapes into kinds: part them wherever slots depend on each other, then merge.

Two groups are two kinds if each fills a slot that the other lacks. One that merely adds a slot or
two is the same kind with an optional part.
"""

import heapq
from itertools import count

import numpy as np

from sqldecomp.model.limits import MAX_KINDS
from sqldecomp.splitting.kinds.information import DIGITS, Flags, Shapes, dependence
from sqldecomp.splitting.kinds.merging import merge_cheapest
from sqldecomp.splitting.kinds.shares import HARDLY, USUALLY
from sqldecomp.splitting.search.crosstab import Floats, Ints
from sqldecomp.splitting.search.nats import code_length, surprise

KIND_OF_ITS_OWN = 3
"""So many slots that are added together are more than an optional part."""
EXPECTED_TOGETHER = 4
"""Two slots exclude each other only if chance would have put them together in so many rows."""


def group_shapes(shapes: Shapes, min_rows: int) -> Ints:
    """Label each shape with its kind."""
    return _reassigned(shapes, _Merger(shapes, _parted(shapes)).alike_merged(), min_rows)


def merged_down(shapes: Shapes, labels: Ints, kinds: int) -> Ints:
    """Merge the kinds whose merging loses the least, until only so many are left."""
    return _Merger(shapes, labels).merged_down(kinds)


def _parted(shapes: Shapes) -> Ints:
    """Split by the slot that tells most about the others, for as long as one tells anything."""
    labels = np.zeros(len(shapes.rows), dtype=np.int64)
    first, weights = shapes.twins
    waiting: list[tuple[float, int, Ints, int]] = []
    arrivals = count()

    def consider(members: Ints) -> None:
        flags, rows = shapes.flags[np.ix_(members, first)], shapes.rows[members]
        if not len(varying := np.flatnonzero(flags.any(axis=0) & ~flags.all(axis=0))):
            return
        saved = dependence(rows, flags[:, varying])
        # A slot also tells all about its twins.
        own = code_length(rows @ flags[:, varying], rows.sum())
        bar, twins = surprise(len(varying) ** 2), np.maximum(weights[varying] - 1, 0)
        gains = (saved * (saved > bar)) @ weights[varying] + own * (own > bar) * twins
        if (best := gains.round(DIGITS)).max() > 0:
            heapq.heappush(waiting, (-best.max(), next(arrivals), members, varying[best.argmax()]))

    consider(np.arange(len(labels)))
    for label in range(1, 2 * MAX_KINDS):  # Many of them will be merged again.
        if not waiting:
            break
        *_, members, slot = heapq.heappop(waiting)
        fills = shapes.flags[members, first[slot]]
        labels[members[fills]] = label
        consider(members[fills])
        consider(members[~fills])
    return labels


class _Merger:
    def __init__(self, shapes: Shapes, labels: Ints) -> None:
        groups = shapes.by_label(labels)
        self._worth, self._labels = shapes.worth, labels
        self._rows, self._filled = groups.rows, groups.filled
        self._alive = np.ones(len(self._rows), dtype=bool)

    def alike_merged(self) -> Ints:
        """Merge the groups that are one kind, nearest first."""
        owners = merge_cheapest(
            len(self._rows), self._distances, self._merge, refuses=self._are_variants
        )
        return renumbered(owners[self._labels])

    def merged_down(self, kinds: int) -> Ints:
        owners = merge_cheapest(len(self._rows), self._costs, self._merge, kinds)
        return renumbered(owners[self._labels])

    def _merge(self, one: int, other: int) -> None:
        self._rows[one] += self._rows[other]
        self._filled[one] += self._filled[other]
        self._alive[other] = False

    def _shares(self) -> Floats:
        return self._filled / self._rows[:, None]

    def _costs(self, group: int) -> Floats:
        """The nats that merging with each other group would add to the slots' code."""
        rows, filled = self._rows[:, None], self._filled
        apart = code_length(filled, rows) @ self._worth
        together = code_length(filled + filled[group], rows + rows[group]) @ self._worth
        costs: Floats = (together - apart - apart[group]).round(DIGITS)
        return costs

    def _distances(self, group: int) -> Floats:
        """How far each other group of the same kind is. Other kinds are infinitely far."""
        shares = self._shares()
        adds, lacks = (differing @ self._worth for differing in self._differences(group))
        distinct = ((adds >= 1) & (lacks >= 1)) | (adds + lacks >= KIND_OF_ITS_OWN)
        apart = np.abs(shares - shares[group]) @ self._worth
        return np.where(distinct, np.inf, apart.round(DIGITS))

    def _differences(self, group: int) -> tuple[Flags, Flags]:
        """For each group: the slots that only it fills, and those that only this group does."""
        shares = self._shares()
        fills, lacks = shares >= USUALLY, shares <= HARDLY
        return fills & lacks[group], lacks & fills[group]

    def _are_variants(self, one: int, other: int) -> bool:
        """Whether one adds a slot to the other, while a third group adds a rival of that slot.

        Parts that exclude each other are no options: each marks a kind, and so does having none.
        """
        for base, fuller in ((one, other), (other, one)):
            adds, lacks = self._differences(base)
            # A far smaller group may be only the fuller one's rows with a stray NULL.
            if self._rows[base] < HARDLY * self._rows[fuller] or not adds[fuller].any():
                continue
            shares = self._shares()
            rivals = self._alive & ~lacks.any(axis=1) & (adds @ self._worth >= 1)
            # No group may have both, or they are options that merely go their own ways.
            with_mine = self._alive & (shares[:, adds[fuller]] > 0).all(axis=1)
            rivals &= ~with_mine & (adds & (shares[with_mine] == 0).all(axis=0)).any(axis=1)
            rows = self._rows[rivals].sum()
            together = rows * self._rows[fuller] / (rows + self._rows[fuller] + self._rows[base])
            if together >= EXPECTED_TOGETHER and adds[fuller] @ self._worth >= 1:
                return True
        return False


def _reassigned(shapes: Shapes, labels: Ints, min_rows: int) -> Ints:
    """Give each shape to the kind that makes it likeliest, which takes strays home."""
    for _ in range(2):  # The first round cleans the shares that the second goes by.
        groups = shapes.by_label(labels)
        kept = groups.rows >= min(min_rows, groups.rows.max())
        rows = groups.rows[kept, None]
        # A fiftieth of a row on each side keeps what was never seen from being impossible.
        shares = (groups.filled[kept] + 0.02) / (rows + 0.04)
        # Among very many rows, 1 - shares would round to 0.
        lacks = (rows - groups.filled[kept] + 0.02) / (rows + 0.04)
        fit = shapes.flags @ np.log(shares).T + ~shapes.flags @ np.log(lacks).T + np.log(rows.T)
        labels = renumbered(fit.round(DIGITS).argmax(axis=1))
    return labels


def renumbered(labels: Ints) -> Ints:
    numbers: Ints = np.unique(labels, return_inverse=True)[1]
    return numbers
