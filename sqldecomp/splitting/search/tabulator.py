"""The database's answers to what a search asks."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from sqldecomp.batches import batched
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.errors import unsteady
from sqldecomp.splitting.search import statements
from sqldecomp.splitting.search.crosstab import Crosstab, Floats, Ints, totals_of
from sqldecomp.splitting.search.encoding import Axis, Feature, Region
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.packing import Lane, assign_lanes
from sqldecomp.sqlgen.relation import computed_once

_AXES_PER_STATEMENT = 400
_PACKS_PER_STATEMENT = 400
_REGIONS_PER_STATEMENT = 100


class SqlTabulator:
    """A Tabulator."""

    def __init__(
        self, counter: SqlCounter, axes: Sequence[Axis], features: Sequence[Feature]
    ) -> None:
        self._counter = counter
        self._names = {axis: f"a{index}" for index, axis in enumerate(axes)}
        lanes = assign_lanes(max(feature.amounts) * counter.rows for feature in features)
        self._packs: dict[int, list[tuple[Feature, Lane]]] = {}
        for feature, lane in zip(features, lanes, strict=True):
            self._packs.setdefault(lane.pack, []).append((feature, lane))
        # The count of rows comes first, whole.
        self._pack_of = np.array([0, *(1 + lane.pack for lane in lanes)])
        self._shifts = np.array([0, *(lane.shift for lane in lanes)])
        self._masks = np.array([2**63 - 1, *(lane.mask for lane in lanes)])
        self._stored = None
        if counter.may_store(len(axes) + len(self._packs)):
            rows = statements.encoded(counter.relation, self._names, self._packs)
            self._stored = counter.session.store(counter.relation.complete(rows))

    def totals(self, regions: Sequence[Region]) -> list[Floats]:
        narrowest = min(self._names, key=lambda axis: axis.size)
        return [totals_of(crosstab) for crosstab in self._by(regions, [narrowest])]

    def crosstabs(self, regions: Sequence[Region]) -> list[Crosstab]:
        return self._by(regions, list(self._names))

    def _by(self, regions: Sequence[Region], axes: Sequence[Axis]) -> list[Crosstab]:
        batches = batched(regions, _REGIONS_PER_STATEMENT)
        self._counter.session.run_commands("few_groups")
        found = [crosstab for batch in batches for crosstab in self._count(batch, axes)]
        self._counter.session.run_commands("any_groups")
        for region, crosstab in zip(regions, found, strict=True):
            if not region and totals_of(crosstab)[0] != self._counter.rows:
                raise unsteady()
        return found

    def _count(self, regions: Sequence[Region], wanted: Sequence[Axis]) -> list[Crosstab]:
        found: list[dict[Axis, Ints]] = [{} for _ in regions]
        weight = self._counter.relation.weight.carried
        for axes in batched(wanted, _AXES_PER_STATEMENT):
            starts = np.cumsum([0, *(axis.size for axis in axes)])
            packed = np.zeros((len(regions), starts[-1] + 1, 1 + len(self._packs)), dtype=np.int64)
            for packs in batched(list(self._packs), _PACKS_PER_STATEMENT) or [[]]:
                rows = partial(self._rows, axes, packs, regions)
                cells = self._counter.fetch(
                    statements.crosstab(rows, self._names, axes, packs, regions, weight)
                )
                got = np.array(cells, dtype=np.int64).reshape(-1, 4 + len(packs))
                places = got[:, :1], (starts[got[:, 1]] + got[:, 2])[:, None]
                packed[(*places, np.array([0, *(1 + pack for pack in packs)]))] = got[:, 3:]
            for crosstab, packs_of_region in zip(found, packed, strict=True):
                sums = (packs_of_region[:, self._pack_of] >> self._shifts) & self._masks
                for axis, start in zip(axes, starts, strict=False):
                    table = crosstab[axis] = sums[start : start + axis.size]
                    table[axis.commonest] = sums[-1] - table.sum(axis=0)
        self._counter.progress.advance(len(regions))
        return [*found]

    def _rows(self, axes: Sequence[Axis], packs: Sequence[int], regions: Sequence[Region]) -> Expr:
        if self._stored is not None:
            return self._stored.copy()
        needed = {*axes, *(axis for region in regions for axis, _ in region)}
        rows = statements.encoded(
            self._counter.relation,
            {axis: name for axis, name in self._names.items() if axis in needed},
            {pack: self._packs[pack] for pack in packs},
        )
        return computed_once(rows, "encoded", self._counter.session.dialect)
