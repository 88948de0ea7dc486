"""The database's answers to what a search asks."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, product
from typing import TypeVar

import numpy as np

from sqldecomp.batches import batched, fitted, halves
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.errors import unsteady
from sqldecomp.splitting.search import statements
from sqldecomp.splitting.search.crosstab import Crosstab, Floats, Ints, totals_of
from sqldecomp.splitting.search.encoding import NULL_CODE, Axis, Feature, Region
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.packing import Lane, assign_lanes
from sqldecomp.sqlgen.relation import computed_once

T = TypeVar("T")
# These bound one statement's work. An engine that allows longer select lists gets a multiple.
_ITEMS_PER_SIDE = 400
_CODES_PER_SIDE = 5000
_ROOMY_SELECT_LIST = 2000
_REGIONS_PER_STATEMENT = 100


@dataclass(frozen=True)
class _Tile:
    """The work of one statement."""

    regions: Sequence[int]
    axes: Sequence[Axis]
    packs: Sequence[int]

    def halves(self) -> list["_Tile"]:
        if len(self.regions) > 1:
            return [replace(self, regions=half) for half in halves(self.regions)]
        if len(self.axes) > len(self.packs):
            return [replace(self, axes=half) for half in halves(self.axes)]
        return [replace(self, packs=half) for half in halves(self.packs)]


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
        codes = sum(axis.size for axis in {*axes, *(feature.axis for feature in features)})
        if codes <= 2 * _CODES_PER_SIDE and counter.may_store(len(axes) + len(self._packs)):
            rows = statements.encoded(counter.relation, self._names, self._packs)
            self._stored = counter.session.store(counter.relation.complete(rows))

    def totals(self, regions: Sequence[Region]) -> list[Floats]:
        narrowest = min(self._names, key=lambda axis: axis.size)
        return [totals_of(crosstab) for crosstab in self._by(regions, [narrowest])]

    def crosstabs(self, regions: Sequence[Region]) -> list[Crosstab]:
        return self._by(regions, list(self._names))

    def _by(self, regions: Sequence[Region], axes: Sequence[Axis]) -> list[Crosstab]:
        with self._counter.session.expecting_few_groups():
            found = self._count(regions, axes)
        for region, crosstab in zip(regions, found, strict=True):
            if not region and totals_of(crosstab)[0] != self._counter.rows:
                raise unsteady()
        return found

    def _count(self, regions: Sequence[Region], axes: Sequence[Axis]) -> list[Crosstab]:
        weight = self._counter.relation.weight.carried
        starts = dict(zip(axes, accumulate((axis.size for axis in axes), initial=0), strict=False))
        totals = sum(axis.size for axis in axes)
        packed = np.zeros((len(regions), totals + 1, 1 + len(self._packs)), dtype=np.int64)

        def fetch(tile: _Tile) -> list[tuple[int, ...]]:
            own = [regions[index] for index in tile.regions]
            rows = partial(self._rows, tile.axes, tile.packs, own)
            statement = statements.crosstab(rows, self._names, tile.axes, tile.packs, own, weight)
            return self._counter.fetch(statement)

        tiles = self._tiles(regions, axes)
        for pack in self._packs.keys() - {pack for tile in tiles for pack in tile.packs}:
            lanes = self._packs[pack]
            packed[:, totals, 1 + pack] = sum(f.total << lane.shift for f, lane in lanes)
        for tile, cells in fitted(tiles, fetch, _Tile.halves):
            got = np.array(cells, dtype=np.int64).reshape(-1, 4 + len(tile.packs))
            first = np.array([*(starts[axis] for axis in tile.axes), totals])
            places = tile.regions[0] + got[:, :1], (first[got[:, 1]] + got[:, 2])[:, None]
            packed[(*places, np.array([0, *(1 + pack for pack in tile.packs)]))] = got[:, 3:]
        self._counter.progress.advance(len(regions))
        return [self._unpacked(own, starts) for own in packed]

    def _unpacked(self, packed: Ints, starts: Mapping[Axis, int]) -> Crosstab:
        sums = packed[:, self._pack_of]
        sums >>= self._shifts
        sums &= self._masks
        crosstab = {axis: sums[start : start + axis.size] for axis, start in starts.items()}
        for axis, table in crosstab.items():
            table[axis.commonest] = sums[-1] - table.sum(axis=0)
        return crosstab

    def _tiles(self, regions: Sequence[Region], axes: Sequence[Axis]) -> list[_Tile]:
        """Cut the work so that no statement has to work out very many codes."""

        def codes_of(pack: int) -> int:
            return sum(axis.size for axis in {feature.axis for feature, _ in self._packs[pack]})

        batches = batched(range(len(regions)), _REGIONS_PER_STATEMENT)
        if self._stored is not None:
            return [_Tile(batch, axes, [*self._packs]) for batch in batches]
        fine = [p for p, lanes in self._packs.items() if any(f.by_code for f, _ in lanes)]
        coarse = sorted(self._packs.keys() - fine)
        # The survey has the totals of all rows, which an axis without NULLs gets at one code.
        nullable = [axis for axis in axes if axis.rows[NULL_CODE]]
        parts = [(axes, [*self._packs])]
        if coarse and not any(regions) and 2 * len(nullable) < len(axes):
            parts = [(axes, fine), (nullable, coarse)] if nullable else [(axes, fine)]
        # Each statement encodes its columns anew, so they are as large as the engine has room for.
        room = max(1, self._counter.session.dialect.max_select_list // _ROOMY_SELECT_LIST)
        return [
            _Tile(*tile)
            for some, packs in parts
            for tile in product(
                batches,
                _within_limits(some, lambda a: a.size, room),
                _within_limits(packs, codes_of, room),
            )
        ]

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


def _within_limits(items: Sequence[T], codes: Callable[[T], int], room: int) -> list[Sequence[T]]:
    parts = math.ceil(
        max(sum(map(codes, items)) / _CODES_PER_SIDE, len(items) / _ITEMS_PER_SIDE) / room
    )
    return batched(items, math.ceil(len(items) / parts)) if items else [[]]
