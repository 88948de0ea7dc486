"""Counting which columns the rows fill: by their shape, and by the values of another column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.values import Value
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import is_present
from sqldecomp.sqlgen.packing import Lane, assign_lanes
from sqldecomp.sqlgen.predicates import equals
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import computed_once

MAX_SHAPES = 5000
_PRIME, _STRIDE = 65_521, 40_503
_GROUPINGS_PER_STATEMENT = 12


@dataclass(frozen=True)
class Slot:
    """A column, as something that a row fills or leaves empty."""

    column: Column
    placeholders: tuple[Value, ...] = ()

    @property
    def filled(self) -> Condition:
        return Condition.present(self.column, but=self.placeholders)

    @property
    def empty(self) -> Condition:
        return self.filled.complement()


@dataclass(frozen=True)
class Fillings:
    """For groups of rows: their number, and how many of them fill each slot."""

    rows: NDArray[np.float64]
    filled: NDArray[np.float64]


def count_shapes(counter: SqlCounter, slots: Sequence[Slot]) -> Fillings:
    """Group the rows by the slots that they fill, and fetch the commonest groups."""
    lanes = assign_lanes([1] * len(slots))
    keys = [f"p{pack}" for pack in range(lanes[-1].pack + 1)]
    # Of equally common shapes, take an even mix, and the same on every engine.
    mix: Expr = number(0)
    for batch in batched(keys, 8):
        total = build.total([mix, *(_remainder(ref(key)) for key in batch)])
        mix = _remainder(exp.Mul(this=exp.Paren(this=total), expression=number(_STRIDE)))
    grouped = build.select(
        [alias(counter.relation.weight.carried.count(), "n"), *map(ref, keys)],
        build.subquery(_packed(counter, slots, lanes, []), "shapes"),
        group=[*map(ref, keys)],
    )
    order = [build.descending(ref("n")), *map(build.ascending, [mix, *map(ref, keys)])]
    commonest = build.select([exp.Star()], build.subquery(grouped, "counted"), order=order)
    found = _unpacked(counter.fetch(commonest.limit(MAX_SHAPES, copy=False)), lanes)
    return Fillings(found.rows, found.filled * found.rows[:, None])


def count_by_values(
    counter: SqlCounter, slots: Sequence[Slot], columns: Sequence[Column]
) -> list[Fillings]:
    """Group the rows by each column's values other than NULL. The values are not fetched."""
    lanes = assign_lanes([counter.rows] * len(slots))
    packs = [f"p{pack}" for pack in range(lanes[-1].pack + 1)]
    stored, weight = None, counter.relation.weight.carried
    if len(columns) > 1 and counter.may_store(len(packs) + len(columns)):
        rows = _packed(counter, slots, lanes, columns)
        stored = counter.session.store(counter.relation.complete(rows))

    def grouped(index: int) -> Expr:
        column, key = columns[index], partial(ref, f"k{index if stored else 0}")
        rows = (
            stored.copy()
            if stored
            else build.subquery(_packed(counter, slots, lanes, [column]), "packed")
        )
        sums = [build.cast(weight.sum(ref(pack)), exp.DType.BIGINT) for pack in packs]
        outputs = [number(index), weight.count(), *sums]
        return build.select(outputs, rows, where=is_present(key(), column), group=[key()])

    found: list[list[Sequence[int]]] = [[] for _ in columns]
    for batch in batched(range(len(columns)), _GROUPINGS_PER_STATEMENT):
        for index, *counts in sorted(counter.fetch(build.union_all([*map(grouped, batch)]))):
            found[index].append(counts)
    return [_unpacked(rows, lanes) for rows in found]


def _packed(
    counter: SqlCounter, slots: Sequence[Slot], lanes: Sequence[Lane], keys: Sequence[Column]
) -> Expr:
    """Each row as the keys `k0`, `k1`, … and the packs `p0`, `p1`, … with a 1 for each slot."""
    dialect = counter.session.dialect
    names = {c: f"v{n}" for n, c in enumerate(dict.fromkeys([*keys, *(s.column for s in slots)]))}
    values = project(counter.relation, {name: column for column, name in names.items()})
    parts: dict[int, list[Expr]] = {}
    for slot, lane in zip(slots, lanes, strict=True):
        column, value = slot.column, partial(ref, names[slot.column])
        branches = [(equals(value(), v, column, dialect), number(0)) for v in slot.placeholders]
        one = build.cast(number(1 << lane.shift), exp.DType.BIGINT)
        flag = build.case([*branches, (is_present(value(), column), one)], number(0))
        parts.setdefault(lane.pack, []).append(flag)
    outputs = [alias(ref(names[column]), f"k{index}") for index, column in enumerate(keys)]
    outputs += [alias(build.total(flags), f"p{pack}") for pack, flags in parts.items()]
    outputs += counter.relation.weight.carried.outputs()
    return build.select(outputs, computed_once(values, "slots", dialect))


def _remainder(value: Expr) -> Expr:
    return exp.Paren(this=exp.Mod(this=value, expression=number(_PRIME)))


def _unpacked(rows: Sequence[Sequence[int]], lanes: Sequence[Lane]) -> Fillings:
    cells = np.array(rows, dtype=np.int64).reshape(-1, 2 + lanes[-1].pack)
    packs, shifts, masks = np.array([(1 + lane.pack, lane.shift, lane.mask) for lane in lanes]).T
    return Fillings(cells[:, 0].astype(float), ((cells[:, packs] >> shifts) & masks).astype(float))
