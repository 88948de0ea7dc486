"""A rule for each kind of shapes. No row, of whatever shape, can meet two of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.rules import Rule, any_of
from sqldecomp.splitting.kinds.information import DIGITS, Flags, Shapes
from sqldecomp.splitting.kinds.shares import HARDLY, USUALLY
from sqldecomp.splitting.search.crosstab import Floats, Ints
from sqldecomp.splitting.search.nats import x_log_x

# A rule stays readable with so many alternatives, each of which asks for so many telling slots.
_MAX_LEAVES, _MAX_EVIDENCE = 4, 2
# The share of a kind that may go to `other`, so that its rule can ask for a further slot.
_FEW_STRAYS = 0.025
_WORTH_A_LEAF = 0.002
"""The share of a kind's rows for which its rule may grow by one more alternative."""


@dataclass(frozen=True)
class _Leaf:
    """The shapes that fill a slot of each set in `filled`, and none of those in `empty`."""

    filled: tuple[tuple[int, ...], ...] = ()
    empty: tuple[int, ...] = ()

    def holds(self, flags: Flags) -> Flags:
        held: Flags = flags[:, list(self.empty)].sum(axis=1) == 0
        for slots in self.filled:
            held &= flags[:, list(slots)].any(axis=1)
        return held

    def excludes(self, other: "_Leaf") -> bool:
        pairs = ((self, other), (other, self))
        return any(set(slots).issubset(b.empty) for a, b in pairs for slots in a.filled)


def shape_rules(shapes: Shapes, labels: Ints, ranked: Sequence[int]) -> list[tuple[Rule, float]]:
    """Find each kind's rule on the `ranked` slots, best first, and its own rows that meet it."""
    members = (labels[:, None] == np.arange(labels.max() + 1)) * shapes.rows[:, None]
    sizes = members.sum(axis=0)
    shares = members.T @ shapes.flags / np.maximum(sizes, 1)[:, None]
    grower = _Grower(shapes.flags, members, shares, np.array(ranked))
    found: list[list[tuple[float, _Leaf]]] = [[] for _ in sizes]
    for leaf, kind in grower.leaves():
        leaf = grower.with_evidence(leaf, kind)
        found[kind].append((float(leaf.holds(shapes.flags) @ members[:, kind]), leaf))
    kinds = [
        [leaf for rows, leaf in sorted(own, key=lambda pair: -pair[0])[:_MAX_LEAVES] if rows]
        for own in found
    ]
    for kind, own in enumerate(kinds):
        others = [leaf for rivals in kinds if rivals is not own for leaf in rivals]
        foreign = members.sum(axis=1) - members[:, kind]
        own[:] = [_shortened(leaf, others, shapes.flags, foreign) for leaf in own]
    return [
        (any_of(_rule(leaf, shapes) for leaf in own), _rows_in(own, shapes.flags, members[:, kind]))
        for kind, own in enumerate(kinds)
        if own
    ]


@dataclass(frozen=True)
class _Grower:
    flags: Flags
    members: Floats
    """For each shape, its rows in each kind."""
    shares: Floats
    """For each kind, the share of its rows that fill each slot."""
    allowed: Ints

    def leaves(self) -> Iterator[tuple[_Leaf, int]]:
        """Grow a decision tree on the slots, and yield each leaf with its commonest kind."""
        worth_a_leaf = np.maximum(2, _WORTH_A_LEAF * self.members.sum(axis=0))
        waiting = [(_Leaf(), np.arange(len(self.flags)))]
        while waiting:
            leaf, inside = waiting.pop()
            rows = self.members[inside].sum(axis=0)
            kind, wanted = int(rows.argmax()), rows >= worth_a_leaf
            slots = self._best_test(inside) if wanted.sum() > 1 else ()
            if slots:
                fills = self.flags[inside][:, slots].any(axis=1)
                waiting.append((replace(leaf, empty=leaf.empty + slots), inside[~fills]))
                waiting.append((replace(leaf, filled=(*leaf.filled, slots)), inside[fills]))
            elif wanted.any():
                yield leaf, kind if wanted[kind] else int(wanted.argmax())

    def _best_test(self, inside: Ints) -> tuple[int, ...]:
        """The slot that tells most about the kinds, with a second if that brings in its strays."""
        flags, members = self.flags[inside], self.members[inside]
        fillers = flags.sum(axis=0)[self.allowed]
        allowed = self.allowed[(fillers > 0) & (fillers < len(inside))]
        if not len(allowed):
            return ()
        flags = flags[:, allowed]
        totals = members.sum(axis=0)
        left = flags.T @ members
        scores = _cleanness(left, totals)
        if not np.isfinite(scores.max()):
            return ()
        best = int(scores.argmax())
        kinds = left[best] > USUALLY * totals
        wider = (flags | flags[:, [best]]).T @ members
        gained = wider - left[best]
        rescued = gained[:, kinds].sum(axis=1) * (gained[:, ~kinds].sum(axis=1) == 0)
        rescued *= np.isfinite(_cleanness(wider, totals))  # or it might part nothing, for ever
        if rescued.max() >= max(1, _WORTH_A_LEAF * totals[kinds].sum()):
            return int(allowed[best]), int(allowed[rescued.argmax()])
        return (int(allowed[best]),)

    def with_evidence(self, leaf: _Leaf, kind: int) -> _Leaf:
        """Ask for the kind's most telling slots, so that a kind never seen does not fit."""
        usual = [s for s in self.allowed if self.shares[kind, s] >= USUALLY and s not in leaf.empty]
        fillers = np.delete(self.shares, kind, axis=0) > HARDLY
        if leaf.filled:  # What most kinds fill, a new one will fill too.
            usual = [slot for slot in usual if 2 * fillers[:, slot].sum() <= len(fillers)]
        alike = np.ones(len(fillers), dtype=bool)
        for _ in range(_MAX_EVIDENCE):
            sharers, asked = fillers[alike].sum(axis=0), {s for some in leaf.filled for s in some}
            fewest = min(
                (fillers[alike][:, some].any(axis=1).sum() for some in leaf.filled),
                default=alike.sum(),
            )
            telling = [slot for slot in usual if slot not in asked and sharers[slot] < fewest]
            if slots := self._covering(sorted(telling, key=sharers.__getitem__), leaf, kind):
                leaf = replace(leaf, filled=(slots, *leaf.filled))
            for some in leaf.filled:
                alike &= fillers[:, some].any(axis=1)
        return leaf

    def _covering(self, ranked: Sequence[int], leaf: _Leaf, kind: int) -> tuple[int, ...]:
        """The first slot or two that nearly all of the kind's rows in the leaf fill one of."""
        rows = leaf.holds(self.flags) * self.members[:, kind]
        # A few strays are worth less than a rule that would take unknown shapes.
        few = min(QUOTE_MIN_ROWS - 1, (_FEW_STRAYS if leaf.filled else HARDLY) * rows.sum())
        usual = _WORTH_A_LEAF * rows.sum()
        for slots, spare in ((ranked[:1], usual), (ranked[:2], usual), (ranked[:2], few)):
            if rows @ ~self.flags[:, slots].any(axis=1) <= spare:
                return tuple(map(int, slots))
        return ()


def _cleanness(left: Floats, totals: Floats) -> Floats:
    """Score each test by what it tells of the kind, less twice what it cuts within kinds."""
    right = totals - left
    sizes = np.stack([left.sum(axis=1), right.sum(axis=1)])
    parting = x_log_x(totals.sum()) - x_log_x(sizes).sum(axis=0)
    cutting = (x_log_x(totals) - x_log_x(left) - x_log_x(right)).sum(axis=1)
    useful = (parting - cutting).round(DIGITS) > 0
    return np.where(useful, (parting - 3 * cutting).round(DIGITS), -np.inf)


def _shortened(leaf: _Leaf, others: Sequence[_Leaf], flags: Flags, foreign: Floats) -> _Leaf:
    """Drop the empty slots that neither keep another kind's leaf out, nor its rows."""
    misplaced = leaf.holds(flags) @ foreign
    for slot in leaf.empty:
        wider = replace(leaf, empty=tuple(s for s in leaf.empty if s != slot))
        if all(map(wider.excludes, others)) and wider.holds(flags) @ foreign == misplaced:
            leaf = wider
    return leaf


def _rule(leaf: _Leaf, shapes: Shapes) -> Rule:
    sets = [tuple(slot for slot in slots if slot not in leaf.empty) for slots in leaf.filled]
    needed = [slots for slots in sets if not any(set(other) < set(slots) for other in sets)]
    filled = (any_of((shapes.slots[slot].filled,) for slot in slots) for slots in needed)
    empty = (shapes.slots[slot].empty for slot in leaf.empty)
    return (*(clause for rule in filled for clause in rule), *empty)


def _rows_in(leaves: Sequence[_Leaf], flags: Flags, rows: Floats) -> float:
    return float(np.any([leaf.holds(flags) for leaf in leaves], axis=0) @ rows)
