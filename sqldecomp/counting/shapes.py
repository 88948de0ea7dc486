"""Counting which columns the rows fill: by their shape, and by the values of another column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.counting.cells.channels import channel_key, channels_of, is_filled, value_at
from sqldecomp.counting.cells.unpivot import unpivot
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.rules import Rule
from sqldecomp.model.values import Value
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import is_present
from sqldecomp.sqlgen.packing import Lane, assign_lanes
from sqldecomp.sqlgen.predicates import equals
from sqldecomp.sqlgen.projection import project, project_placed
from sqldecomp.sqlgen.relation import computed_once
from sqldecomp.sqlgen.render import withheld

MAX_SHAPES = 5000
_PRIME, _STRIDE = 65_521, 40_503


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

    @property
    def share_in_company(self) -> float:
        """Measure, of shapes, the share of filled cells whose slot needs another or is needed.

        A slot needs one that nearly all its rows fill, and that many other rows don't.
        """
        has, uses = self.filled > 0, self.filled.sum(axis=0)
        rows = self.rows[has.any(axis=1)].sum()
        needs = (self.filled.T @ has >= 0.95 * uses[:, None]) & (4 * uses <= 3 * rows) & (uses > 0)
        np.fill_diagonal(needs, False)
        return float(uses[(needs | needs.T).any(axis=1)].sum() / max(uses.sum(), 1))


def count_shapes(counter: SqlCounter, slots: Sequence[Slot], *, discreet: bool = False) -> Fillings:
    """Group the rows by the slots that they fill, and fetch the commonest groups.

    With `discreet`, the slots are JSON keys that may prove to be data, which no log may hold.
    """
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
    for text in commonest.find_all(exp.Literal) if discreet else ():
        if text.is_string:
            withheld(text)
    found = _unpacked(counter.fetch(commonest.limit(MAX_SHAPES, copy=False)), lanes)
    return Fillings(found.rows, found.filled * found.rows[:, None])


def count_by_values(
    counter: SqlCounter, slots: Sequence[Slot], columns: Sequence[Column], most: int
) -> list[Fillings]:
    """Group the rows by each column's `most` commonest values but NULL. They are not fetched."""
    lanes = assign_lanes([counter.rows] * len(slots))
    packs = [f"p{pack}" for pack in range(lanes[-1].pack + 1)]
    dialect, weight = counter.session.dialect, counter.relation.weight.carried

    def grouped(keys: Sequence[Column]) -> Expr:
        channels = channels_of({p: channel_key(c, dialect) for p, c in enumerate(keys)}, keys)
        rows = unpivot(
            _packed(counter, slots, lanes, keys), [*packs, *weight.names], channels, dialect
        )
        sums = [build.cast(weight.sum(ref(pack)), exp.DType.BIGINT) for pack in packs]
        figures = [f"f{place}" for place in range(1 + len(sums))]
        groups = build.select(
            [ref("col"), *map(alias, [weight.count(), *sums], figures)],
            build.subquery(rows, "filled"),
            where=is_filled(channels),
            group=[ref("col"), *(ref(channel.name) for channel in channels)],
        )
        if not is_long(keys[0]):
            return groups
        order = [build.descending(ref(name)) for name in figures]
        return build.select([exp.Star()], build.subquery(groups, "by_value"), order=order).limit(
            most
        )

    def is_long(column: Column) -> bool:
        return counter.estimates.distinct.get(column.name, 0) > most

    alone = [[c] for c in columns if channel_key(c, dialect) is None or is_long(c)]
    shared = [column for column in columns if [column] not in alone]
    found: dict[Column, list[Sequence[int]]] = {column: [] for column in columns}
    for keys in filter(None, [shared, *alone]):
        for place, *counts in sorted(counter.fetch(grouped(keys))):
            found[keys[place]].append(counts)
    return [_unpacked(rows, lanes) for rows in found.values()]


def count_by_rules(counter: SqlCounter, slots: Sequence[Slot], rules: Sequence[Rule]) -> Fillings:
    """Group the rows by the rule that they meet. There is a group for each, in their order."""
    lanes = assign_lanes([counter.rows] * len(slots))
    packs, weight = range(lanes[-1].pack + 1), counter.relation.weight.carried
    sums = [build.cast(weight.sum(ref(f"p{pack}")), exp.DType.BIGINT) for pack in packs]
    rows = build.subquery(_packed(counter, slots, lanes, [], rules), "filled")
    grouped = build.select([ref("place"), weight.count(), *sums], rows, group=[ref("place")])
    found = {place: counts for place, *counts in counter.fetch(grouped)}
    return _unpacked([found.get(n, [0] * (1 + len(packs))) for n in range(len(rules))], lanes)


def _packed(
    counter: SqlCounter,
    slots: Sequence[Slot],
    lanes: Sequence[Lane],
    keys: Sequence[Column],
    rules: Sequence[Rule] = (),
) -> exp.Select:
    """Each row as the keys by their places, and the packs `p0`, `p1`, … with a 1 for each slot."""
    dialect = counter.session.dialect
    names = {c: f"v{n}" for n, c in enumerate(dict.fromkeys([*keys, *(s.column for s in slots)]))}
    relation, read = counter.relation, {name: column for column, name in names.items()}
    values = project_placed(relation, rules, read) if rules else project(relation, read)
    parts: dict[int, list[Expr]] = {}
    for slot, lane in zip(slots, lanes, strict=True):
        column, value = slot.column, partial(ref, names[slot.column])
        branches = [(equals(value(), v, column, dialect), number(0)) for v in slot.placeholders]
        one = build.cast(number(1 << lane.shift), exp.DType.BIGINT)
        flag = build.case([*branches, (is_present(value(), column), one)], number(0))
        parts.setdefault(lane.pack, []).append(flag)
    outputs = [alias(ref(names[column]), value_at(index).name) for index, column in enumerate(keys)]
    outputs += [alias(build.total(flags), f"p{pack}") for pack, flags in parts.items()]
    outputs += relation.weight.carried.outputs()
    placed = [ref("place")] if rules else []
    return build.select([*placed, *outputs], computed_once(values, "slots", dialect))


def _remainder(value: Expr) -> Expr:
    return exp.Paren(this=exp.Mod(this=value, expression=number(_PRIME)))


def _unpacked(rows: Sequence[Sequence[int]], lanes: Sequence[Lane]) -> Fillings:
    cells = np.array(rows, dtype=np.int64).reshape(-1, 2 + lanes[-1].pack)
    packs, shifts, masks = np.array([(1 + lane.pack, lane.shift, lane.mask) for lane in lanes]).T
    return Fillings(cells[:, 0].astype(float), ((cells[:, packs] >> shifts) & masks).astype(float))
