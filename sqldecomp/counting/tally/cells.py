"""The first stage of a tally, and the only one that reads the table: rows by leaf and value."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import is_null
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.packing import Lane
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_binary_text, literal

NULL_BIN = -1


@dataclass(frozen=True)
class Scan:
    """The columns of one statement."""

    bundles: Sequence[Sequence[Column]]
    """The columns of a bundle share one GROUP BY. A loose column must be alone in its scan."""
    mostly_unique: bool = False
    """For one column alone: pool the values that occur once before grouping by leaf."""
    lanes: Sequence[Lane] = ()
    """One for each leaf, where they are counted as PackedLeaves."""
    filled_in: Mapping[Column, Collection[int]] = field(default_factory=dict)
    """Where each bundle is an overlay: the numbers of the leaves that fill each column."""

    @cached_property
    def columns(self) -> list[Column]:
        return [column for bundle in self.bundles for column in bundle]

    @property
    def names(self) -> list[str]:
        return [f"v{index}" for index in range(len(self.columns))]

    @property
    def value_columns(self) -> list[Column]:
        """Those whose values stand apart in the cells. In overlays, all are like the first."""
        return self.columns[:1] if self.filled_in else self.columns


@dataclass(frozen=True)
class PackedLeaves:
    """Each leaf's count in a lane of its own, in place of a GROUP BY on the leaf.

    With one key less, the groups are fewer, and an engine can use a column's dictionary.
    """

    lanes: Mapping[int, Lane]
    """By the leaf's number."""
    whole: bool
    """The leaves hold every row, so that their sum saves a COUNT."""

    @property
    def packs(self) -> list[str]:
        return list(dict.fromkeys(f"w{lane.pack}" for lane in self.lanes.values()))

    @property
    def counts(self) -> list[str]:
        return self.packs if self.whole else ["n", *self.packs]

    def votes(self, rules: Sequence[Expr]) -> list[exp.Alias]:
        """Build what a row adds to each pack, from each leaf's rule."""
        votes: dict[str, list[Expr]] = {pack: [] for pack in self.packs}
        for lane, rule in zip(self.lanes.values(), rules, strict=True):
            one = build.cast(number(1 << lane.shift), exp.DType.BIGINT)
            votes[f"w{lane.pack}"].append(build.when(rule, one, number(0)))
        return [alias(build.total(parts), pack) for pack, parts in votes.items()]

    def rows(self, first: int, last: int) -> Expr:
        """Read the count of these leaves from the summed packs."""
        counts: list[Expr] = []
        for lane in (self.lanes[leaf] for leaf in range(first, last + 1)):
            moved = exp.BitwiseRightShift(this=ref(f"w{lane.pack}"), expression=number(lane.shift))
            masked = exp.BitwiseAnd(this=exp.Paren(this=moved), expression=number(lane.mask))
            counts.append(build.cast(masked, exp.DType.BIGINT))
        return build.total(counts)


def cells_of(relation: Relation, rows: Expr, scan: Scan, lanes: PackedLeaves | None) -> Expr:
    """Rows of (col, leaf, n, v0, v1, …), in which only the value of column `col` is set.

    With lanes, their packs stand in place of `leaf`.
    """
    keys, carried = ([], lanes.counts) if lanes else (["leaf"], ["leaf", "n"])
    columns, values = scan.columns, scan.names
    bundle_of = [place for place, bundle in enumerate(scan.bundles) for _ in bundle]
    sets = [
        [value for value, owner in zip(values, bundle_of, strict=True) if owner == place]
        for place in range(len(scan.bundles))
    ]
    which, group = which_set(keys, sets)
    shared = len(columns) > len(sets)
    outputs = [alias(which, "bundle" if shared else "col"), *map(ref, keys)]
    if "n" in carried:
        outputs.append(alias(relation.weight.carried.count(), "n"))
    if lanes:
        outputs += [alias(exp.Sum(this=ref(pack)), pack) for pack in lanes.packs]
    if columns[0].loose:
        # Which spelling stands for a group is up to the engine, unless we choose.
        spelling = exp.Min(this=as_binary_text(ref("v0"), columns[0], relation.dialect))
        outputs.append(alias(spelling, "spelling"))
    grouped = build.select(
        [*outputs, *map(ref, values)], build.subquery(rows, "labelled"), group=group
    )
    if not shared:
        return grouped

    own_values = [
        alias(build.when(build.equals(ref("col"), index), ref(value)), value)
        for index, value in enumerate(values)
    ]
    members = build.constants(enumerate(bundle_of), "members", ["col", "owner"])
    return build.select(
        [*map(ref, ["col", *carried]), *own_values], build.subquery(grouped, "bundles")
    ).join(members, on=exp.EQ(this=ref("bundle"), expression=ref("owner")), copy=False)


def which_set(keys: Sequence[str], sets: Sequence[Sequence[str]]) -> tuple[Expr, list[Expr]]:
    """Build a group's place among the sets, and the GROUP BY of the keys with each set."""
    if len(sets) == 1:
        return number(0), [*map(ref, [*keys, *sets[0]])]
    which = build.case(
        (build.equals(exp.Grouping(expressions=[ref(names[0])]), 0), number(place))
        for place, names in enumerate(sets)
    )
    tuples = [exp.Tuple(expressions=[*map(ref, [*keys, *names])]) for names in sets]
    return which, [exp.GroupingSets(expressions=tuples)]


def repeated_cells(relation: Relation, rows: Expr, scan: Scan) -> Expr:
    """The same, but a value that occurs once is NULL, with its bin in `single_bin`.

    Otherwise each row of an id column would be a cell, with a count for every node.
    """
    [column] = scan.columns
    repeated = build.select(
        [ref("twice")],
        build.subquery(project(relation, {"twice": column}), "whole"),
        group=[ref("twice")],
    ).having(build.at_least(build.count(), 2), copy=False)
    once = build.all_of([is_null(ref("twice"), column), build.not_null(ref("v0"))])
    single_bin = build.when(once, bin_of("v0", column, relation.dialect))
    marked = build.select(
        [ref("leaf"), alias(ref("twice"), "v0"), alias(single_bin, "single_bin")],
        build.subquery(rows, "labelled"),
    ).join(
        build.subquery(repeated, "repeated"),
        on=exp.EQ(this=ref("v0"), expression=ref("twice")),
        join_type="left",
        copy=False,
    )
    keys = ["leaf", "v0", "single_bin"]
    return build.select(
        [alias(number(0), "col"), alias(build.count(), "n"), *map(ref, keys)],
        build.subquery(marked, "marked"),
        group=[*map(ref, keys)],
    )


def bin_of(value: str, column: Column, dialect: Dialect) -> Expr:
    branches = [(is_null(ref(value), column), number(NULL_BIN))]
    for place, edge in enumerate(column.edges):
        within = exp.LTE(this=ref(value), expression=literal(edge, column, dialect))
        branches.append((within, number(place)))
    return build.case(branches, number(len(column.edges)))
