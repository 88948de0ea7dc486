"""The statement that counts a scan's columns in several nodes.

It sums the cells of the leaves into nodes. Common values stay apart and rare ones are pooled by
bin, so the result is small, and a rare value never leaves the database.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, loose
from sqldecomp.counting.cells.documents import KEY
from sqldecomp.counting.cells.leaves import Leaves
from sqldecomp.counting.cells.scans import Scan
from sqldecomp.counting.cells.statement import cells
from sqldecomp.counting.tally import keys
from sqldecomp.counting.tally.bins import bin_of
from sqldecomp.model.tree import Node
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref, refs
from sqldecomp.sqlgen.columns import rising
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_text

_KEYS = ("node", "bin")


def tally(
    relation: Relation,
    scan: Scan,
    leaves: Leaves,
    nodes: Sequence[Node],
    floor: int,
    key_floor: int,
) -> Expr:
    """Build rows of (col, node, bin, rows, top, distinct, each channel's text), by value.

    `top` is the rows of the most frequent value among those of a row. `distinct` is their number,
    if the tree is a root alone. A scan for all keys adds keys.ENDING, for those that are known
    or that `key_floor` rows have.
    """
    dialect, channels, all_keys = relation.dialect, scan.channels, scan.known is not None
    column = ["col", *KEY] if all_keys else ["col"]
    looks, sums = (["look"], ["instances"]) if all_keys else ([], [])
    counted, early = cells(relation, scan, leaves), pools_early(leaves, dialect)
    if not scan.has_totals:
        counted = _with_totals(counted, column, looks + sums, channels, dialect, in_leaf=early)
    column += looks  # 1 and 1.0 look different, but share their total.
    stage = _Pooling(build.subquery(counted, "totalled"), column, sums, channels, floor, dialect)
    above = _nodes_above(leaves, nodes)
    roots = [number(index) for index, node in enumerate(nodes) if node.children]
    pooled = stage.by_leaf(above, roots) if early else stage.by_node(above)
    texts = [
        exp.Min(this=ref(c.spelling)) if c.like.loose else as_text(ref(c.name), c.like, dialect)
        for c in channels
    ]
    outputs = [
        *map(ref, ["col", *_KEYS]),
        alias(build.big_integer(exp.Sum(this=ref("node_rows"))), "all_rows"),
        alias(exp.Max(this=ref("most")), "top_rows"),
        alias(exp.Sum(this=ref("different")), "all_different"),
        *(alias(text, f"t{index}") for index, text in enumerate(texts)),
    ]
    group = refs([*column, *_KEYS, *stage.values])
    query = build.select(outputs, build.subquery(pooled, "pooled"), group=group)
    if all_keys:
        query.set("expressions", [*outputs, *refs([*KEY, *looks, *stage.values]), *stage.summed()])
        lowest = [n for n, node in enumerate(nodes) if not any(c in nodes for c in node.children)]
        query = keys.listed(query, scan, lowest, key_floor)
    by_value = [key for c in channels for key in rising(c.name, c.like, dialect)]
    return query.order_by(build.ascending(ref("col")), *by_value, copy=False)


def pools_early(leaves: Leaves, dialect: Dialect) -> bool:
    """Tell whether rare values can be pooled in their leaves, before those are added to nodes.

    That is so where the root is the only branch, since a value's total is then its count there.
    """
    root = leaves.root
    flat = len(leaves.numbers) == len(root.children) and not any(c.children for c in root.children)
    return flat and dialect.shares_sorts


@dataclass(frozen=True)
class _Pooling:
    """Two ways from cells with their totals to rows of nodes, in which rare values are NULL."""

    cells: Expr
    column: Sequence[str]
    """What tells a cell's column."""
    sums: Sequence[str]
    """Further counts of a cell."""
    channels: Sequence[Channel]
    floor: int
    dialect: Dialect

    @property
    def values(self) -> list[str]:
        return [channel.name for channel in self.channels]

    @property
    def _spellings(self) -> list[str]:
        return [channel.spelling for channel in loose(self.channels)]

    def summed(self) -> list[Expr]:
        return [alias(build.big_integer(exp.Sum(this=ref(name))), name) for name in self.sums]

    def _is_common(self) -> Expr:
        return build.at_least(ref("total"), self.floor)

    def _binned(self, outputs: Sequence[Expr]) -> Expr:
        shared = [
            *map(ref, [*self.column, *self.sums, "leaf", "n"]),
            alias(bin_of(self.channels, self.dialect), "bin"),
        ]
        spellings = [_only_if(self._is_common(), name) for name in self._spellings]
        return build.subquery(build.select([*shared, *outputs, *spellings], self.cells), "binned")

    def _grouped(self, rows: Expr, keys: Sequence[str], outputs: Sequence[Expr]) -> exp.Select:
        spellings = [alias(exp.Min(this=ref(name)), name) for name in self._spellings]
        keys = [*self.column, *keys, *self.values]
        outputs = [*refs(keys), alias(_rows(), "node_rows"), *outputs, *spellings, *self.summed()]
        return build.select(outputs, rows, group=[*map(ref, keys)])

    def by_leaf(self, above: Expr, roots: Sequence[Expr]) -> Expr:
        counts = ["in_leaf", "total"]
        common = [_only_if(self._is_common(), name) for name in self.values]
        tops = [alias(exp.Max(this=ref(name)), f"most_{name}") for name in counts]
        grouped = self._grouped(self._binned([*map(ref, counts), *common]), ["leaf", "bin"], tops)
        most = build.case(
            ((root, ref("most_total")) for root in roots), ref("most_in_leaf"), ref("node")
        )
        kept = [*self.column, *self.sums, *_KEYS, "node_rows", *self.values, *self._spellings]
        return build.select(
            [*map(ref, kept), alias(most, "most"), alias(number(0), "different")],
            build.subquery(grouped, "by_leaf"),
        ).join(above, on=build.same(ref("leaf"), ref("below")), copy=False)

    def by_node(self, above: Expr) -> Expr:
        def stays_apart() -> Expr:
            return build.any_of([self._is_common(), exp.GT(this=ref("total"), expression=ref("n"))])

        def if_apart(then: Expr, otherwise: Expr) -> Expr:
            return build.when(build.not_null(ref("total")), then, otherwise)

        # A rare value of one leaf is pooled at once, or an id would have a row in each node above.
        binned = self._binned([_only_if(stays_apart(), name) for name in ["total", *self.values]])
        figures = [
            alias(if_apart(_rows(), exp.Max(this=ref("n"))), "most"),
            alias(if_apart(number(1), build.count()), "different"),
        ]
        grouped = self._grouped(binned, [*_KEYS, "total"], figures)
        grouped.join(above, on=build.same(ref("leaf"), ref("below")), copy=False)
        kept = [
            *self.column,
            *self.sums,
            *_KEYS,
            "node_rows",
            "most",
            "different",
            *self._spellings,
        ]
        common = [_only_if(self._is_common(), name) for name in self.values]
        return build.select([*map(ref, kept), *common], build.subquery(grouped, "by_node"))


def _only_if(test: Expr, name: str) -> Expr:
    return alias(build.when(test, ref(name)), name)


def _rows() -> Expr:
    return build.big_integer(exp.Sum(this=ref("n")))


def _with_totals(
    counted: Expr,
    column: Sequence[str],
    carried: Sequence[str],
    channels: Sequence[Channel],
    dialect: Dialect,
    *,
    in_leaf: bool,
) -> Expr:
    """Give each cell its value's least spelling, its `total`, and perhaps its rows `in_leaf`."""

    def key(channel: Channel) -> Expr:
        return channel.partition_key(dialect)

    def overall(aggregate: type[exp.Sum | exp.Min], name: str, *more: str) -> Expr:
        keys = [*refs(column), *map(key, channels), *map(ref, more)]
        if in_leaf:  # A sort is quickest if its first keys settle most comparisons.
            widest = sorted(channels, key=lambda channel: -len(channel.columns))
            keys = [*map(key, widest), *refs(column), *map(ref, more)]
        return exp.Window(this=aggregate(this=ref(name)), partition_by=keys)

    outputs = [
        *map(ref, [*column, *carried, "leaf", "n"]),
        alias(build.big_integer(overall(exp.Sum, "n")), "total"),
    ]
    if in_leaf:
        outputs.append(alias(build.big_integer(overall(exp.Sum, "n", "leaf")), "in_leaf"))
    for channel in channels:
        one_spelling = channel.like.loose and dialect.case_drops_collation
        value = overall(exp.Min, channel.name) if one_spelling else ref(channel.name)
        outputs.append(alias(value, channel.name))
    outputs += [alias(overall(exp.Min, c.spelling), c.spelling) for c in loose(channels)]
    return build.select(outputs, build.subquery(counted, "cells"))


def _nodes_above(leaves: Leaves, nodes: Sequence[Node]) -> Expr:
    """Build a row for each `node` and each leaf `below` it."""
    spans = [(index, *leaves.span(node)) for index, node in enumerate(nodes)]
    inside = exp.Between(this=ref("below"), low=ref("first_leaf"), high=ref("last_leaf"))
    numbers = build.constants(([n] for n in leaves.numbers.values()), "numbers", ["below"])
    pairs = build.select([ref("node"), ref("below")], numbers, where=inside).join(
        build.constants(spans, "spans", ["node", "first_leaf", "last_leaf"]),
        join_type="cross",
        copy=False,
    )
    # Left to mix this join with the cells', a planner may test each cell against each span.
    return build.subquery(pairs.distinct(copy=False), "pairs")
