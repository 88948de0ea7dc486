"""Telling new kinds in `other` by the columns that they fill."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from sqldecomp.counting.shapes import Slot, count_by_rules, count_shapes
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.errors import InputError
from sqldecomp.maintain.news.places import KindHome, conditions_below
from sqldecomp.model.columns import matching
from sqldecomp.model.placeholders import is_blank
from sqldecomp.model.rules import Rule
from sqldecomp.model.tree import Basis, Node, Tree
from sqldecomp.splitting.kinds.information import Shapes
from sqldecomp.splitting.kinds.shape_groups import KIND_OF_ITS_OWN, group_shapes
from sqldecomp.splitting.kinds.shares import HARDLY, USUALLY
from sqldecomp.splitting.kinds.slots import every_slot, telling_slots
from sqldecomp.splitting.search.crosstab import Floats

_MAX_EVIDENCE = 3


def shape_marks(saved: Tree, surveyed: SurveyedTable, place: KindHome) -> list[Rule]:
    """Find the groups of shapes that are no strays of a segment, and the columns that tell each."""
    table, basis = surveyed.table, place.node.basis
    [rows] = count_rules(table.session, table.relation, [place.rule])
    if rows < saved.min_size:
        return []
    slots, known = _slots_and_segments(saved, surveyed, place)
    if not slots:
        return []
    counted = count_shapes(table.within(place.rule, rows), slots)
    shapes = Shapes(slots, counted.filled > 0, counted.rows, np.ones(len(slots)))
    found: list[Floats] = []
    for shares in _groups(shapes, saved.min_size):
        if all(_differs(shares, other, basis) for other in (*known, *found)):
            found.append(shares)
    # A kind that only adds to another must take its rows first.
    found.sort(key=lambda shares: -(shares >= USUALLY).sum())
    allowed = _allowed(saved, slots)
    evidence = (
        _evidence(shares, np.array([*known, *(f for f in found if f is not shares)]), allowed)
        for shares in found
    )
    return [tuple(slots[slot].filled for slot in chosen) for chosen in evidence if chosen]


def _slots_and_segments(
    saved: Tree, surveyed: SurveyedTable, place: KindHome
) -> tuple[list[Slot], list[Floats]]:
    """Choose the slots, and give the share of each saved segment that fills them.

    They are chosen by exact counts, since a sample may have missed a small kind.
    """
    before = {node.name: node for node in saved.nodes}
    segments = [leaf for leaf in place.node.named_leaves() if leaf.name in before]
    doubtful = place.node.basis is Basis.SHAPES and any(
        not is_blank(value) for c in conditions_below(place.node) for value in c.mentioned
    )
    every = list(every_slot(surveyed.surveys, surveyed.sample.rows, doubtful=doubtful))
    rules = [*(leaf.rule for leaf in segments), place.node.tests_above]
    counted = count_by_rules(surveyed.table, every, rules)
    filled = dict(zip(every, map(int, counted.filled.sum(axis=0)), strict=True))
    # With one more row, a column still counts in a window that has only the new kind.
    slots = telling_slots(filled, int(counted.rows.sum()) + 1)
    places = [every.index(slot) for slot in slots]
    return slots, [
        own[places] / rows if rows else _shares(before[leaf.name], slots)
        for leaf, rows, own in zip(segments, counted.rows, counted.filled, strict=False)
    ]


def _shares(node: Node, slots: Sequence[Slot]) -> Floats:
    def filled(slot: Slot) -> int:
        if (tally := node.tallies.get(slot.column.name)) is None:
            return 0
        if slot.placeholders and tally.filled is not None:
            return tally.filled
        return tally.present - sum(tally.values.get(value, 0) for value in slot.placeholders)

    return np.array([filled(slot) / max(node.rows, 1) for slot in slots])


def _groups(shapes: Shapes, min_rows: int) -> Iterator[Floats]:
    """Yield the share of each group that fills each slot, and then each single shape's.

    Among a few rows, two kinds can't be parted beyond chance, and come as one blurred group.
    """
    groups = shapes.by_label(group_shapes(shapes, min_rows))
    shares = groups.filled / groups.rows[:, None]
    for rows, filled in ((groups.rows, shares), (shapes.rows, shapes.flags.astype(float))):
        yield from (filled[n] for n in np.argsort(-rows, kind="stable") if rows[n] >= min_rows)


def _differs(shares: Floats, other: Floats, basis: Basis | None) -> bool:
    adds = ((shares >= USUALLY) & (other <= HARDLY)).sum()
    lacks = ((shares <= HARDLY) & (other >= USUALLY)).sum()
    # Where values part the segments, rows that merely lack some are no kind.
    missing = lacks >= KIND_OF_ITS_OWN and basis is Basis.SHAPES
    return bool((adds and lacks) or adds >= KIND_OF_ITS_OWN or missing)


def _allowed(tree: Tree, slots: Sequence[Slot]) -> list[int]:
    names, allowed = [slot.column.name for slot in slots], set()
    for pattern in tree.options.get("split_on") or ["*"]:
        with suppress(InputError):
            allowed.update(matching(pattern, names))
    return [index for index, name in enumerate(names) if name in allowed]


def _evidence(shares: Floats, rivals: Floats, allowed: Sequence[int]) -> list[int]:
    """Choose the fewest of a kind's usual slots that no rival fills together."""
    usual = [slot for slot in allowed if shares[slot] >= USUALLY]
    fillers = rivals > HARDLY
    chosen: list[int] = []
    while usual and len(fillers) and len(chosen) < _MAX_EVIDENCE:
        best = min(usual, key=lambda slot: (fillers[:, slot].sum(), -shares[slot]))
        if chosen and fillers[:, best].all():
            break
        chosen.append(best)
        fillers = fillers[fillers[:, best]]
    return chosen
