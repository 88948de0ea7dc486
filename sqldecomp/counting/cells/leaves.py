"""Telling each row's leaf."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.rules import all_conditions, all_written
from sqldecomp.model.tree import Node
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.packing import Lane
from sqldecomp.sqlgen.predicates import meets, route
from sqldecomp.sqlgen.projection import Keys


@dataclass(frozen=True)
class Leaves:
    """The L leaves under some nodes of a tree, as L to 2L - 1. That makes each node a range."""

    root: Node
    numbers: Mapping[Node, int]
    prove: bool = False
    """Test each rule that is handed out. A row that meets none, or several, is then in no leaf."""

    @staticmethod
    def under(root: Node, nodes: Sequence[Node]) -> "Leaves":
        wanted = {leaf for node in nodes for leaf in node.leaves()}
        ordered = (leaf for leaf in root.leaves() if leaf in wanted)
        return Leaves(root, {leaf: n for n, leaf in enumerate(ordered, start=len(wanted))})

    def span(self, node: Node) -> tuple[int, int]:
        leaves = node.leaves()
        return self.numbers[leaves[0]], self.numbers[leaves[-1]]

    @cached_property
    def ruled(self) -> list[Column] | None:
        """The columns that tell a row's leaf. None if the user's own SQL has a say."""
        tests = tuple(clause for node in self.root.walk() for clause in node.test)
        if any(all_written(tests)):
            return None
        return list(dict.fromkeys(condition.column for condition in all_conditions(tests)))

    def by_keys(self, dialect: Dialect) -> tuple["Leaves", dict[str, Column]]:
        """Return leaves whose rules read keys from a subquery, and the column behind each key."""
        assert self.ruled is not None
        keys = Keys(self.ruled, dialect)
        root = self.root.copy()
        twins = dict(zip(self.root.walk(), root.walk(), strict=True))
        for node in twins.values():
            node.test, node.rule = keys.rule(node.test), keys.rule(node.rule)
        leaves = Leaves(root, {twins[leaf]: n for leaf, n in self.numbers.items()}, self.prove)
        return leaves, keys.columns

    def label(self, dialect: Dialect) -> exp.Alias:
        numbers = self.numbers.items()
        if self.prove and self.root.children:
            votes = [build.when(meets(x.rule, dialect), number(n), number(0)) for x, n in numbers]
            return alias(build.total(votes), "leaf")
        return alias(route(self.root, {leaf: number(n) for leaf, n in numbers}, dialect), "leaf")


@dataclass(frozen=True)
class PackedLeaves:
    """Each leaf's count in a lane of its own, in place of a GROUP BY on the leaf.

    With one key less, the groups are fewer, and an engine can use a column's dictionary.
    """

    leaves: Leaves
    lanes: Sequence[Lane]

    @property
    def whole(self) -> bool:
        """Whether the leaves hold every row, so that their sum saves a COUNT."""
        return len(self.lanes) == len(self.leaves.root.leaves())

    @property
    def packs(self) -> list[str]:
        return list(dict.fromkeys(f"w{lane.pack}" for lane in self.lanes))

    def votes(self, dialect: Dialect) -> list[exp.Alias]:
        """Build what a row adds to each pack, from each leaf's rule."""
        votes: dict[str, list[Expr]] = {pack: [] for pack in self.packs}
        for lane, leaf in zip(self.lanes, self.leaves.numbers, strict=True):
            one = build.cast(number(1 << lane.shift), exp.DType.BIGINT)
            votes[f"w{lane.pack}"].append(build.when(meets(leaf.rule, dialect), one, number(0)))
        return [alias(build.total(parts), pack) for pack, parts in votes.items()]

    def unpacked(self, groups: Expr, carried: Sequence[str]) -> exp.Select:
        """Make a row for each leaf of each group, with its `n` and the group's `total`.

        Leaf 0 has the rows of no leaf.
        """
        counts = dict(zip(self.leaves.numbers.values(), map(_count, self.lanes), strict=True))
        taken = exp.Paren(this=build.total([*map(_count, self.lanes)]))
        if not self.whole:
            counts[0] = exp.Sub(this=ref("total"), expression=taken)
        total = alias(taken if self.whole else ref("n"), "total")
        groups = build.select(
            [*map(ref, [*carried, *self.packs]), total], build.subquery(groups, "sums")
        )
        n = build.case(((number(leaf), count) for leaf, count in counts.items()), of=ref("leaf"))
        spread = build.select(
            [*map(ref, [*carried, "leaf", "total"]), alias(n, "n")],
            build.subquery(groups, "packed"),
        ).join(
            build.constants(([x] for x in counts), "leaves", ["leaf"]),
            join_type="cross",
            copy=False,
        )
        return build.select(
            [exp.Star()], build.subquery(spread, "unpacked"), where=build.at_least(ref("n"), 1)
        )


def _count(lane: Lane) -> Expr:
    moved = exp.BitwiseRightShift(this=ref(f"w{lane.pack}"), expression=number(lane.shift))
    masked = exp.BitwiseAnd(this=exp.Paren(this=moved), expression=number(lane.mask))
    return build.cast(masked, exp.DType.BIGINT)
