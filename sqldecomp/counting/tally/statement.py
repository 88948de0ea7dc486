"""The statement that counts a scan's columns in several nodes.

It sums the cells of the leaves into nodes. Common values stay apart and rare ones are pooled by
bin, so the result is small, and a rare value never leaves the database.
"""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, by_place, is_filled
from sqldecomp.counting.cells.leaves import Leaves
from sqldecomp.counting.cells.scans import Scan
from sqldecomp.counting.cells.statement import cells, loose
from sqldecomp.model.tree import Node
from sqldecomp.model.values import FLOATS
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import rising
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill
from sqldecomp.sqlgen.values import as_text, literal, type_as_read

NULL_BIN = -1
_MANY_BINNED = 16
_LONGEST_EDGE = 38


def tally(
    relation: Relation, scan: Scan, leaves: Leaves, nodes: Sequence[Node], floor: int
) -> Expr:
    """Build rows of (col, node, bin, rows, top, distinct, each channel's text), by value.

    `top` is the rows of the most frequent value among those of a row, and `distinct` their number.
    """
    dialect, channels = relation.dialect, scan.channels
    values, spellings = [c.name for c in channels], [c.spelling for c in loose(channels)]

    def only_if(test: Expr, name: str) -> Expr:
        return alias(build.when(test, ref(name)), name)

    def is_common() -> Expr:
        return build.at_least(ref("total"), floor)

    def stays_apart() -> Expr:
        return build.any_of([is_common(), exp.GT(this=ref("total"), expression=ref("n"))])

    counted = cells(relation, scan, leaves)
    if not scan.has_totals:
        counted = _with_totals(counted, channels, dialect)
    # A rare value of one leaf is pooled at once, or an id would have a row in each node above it.
    binned = build.select(
        [
            *map(ref, ["col", "leaf", "n"]),
            alias(_bin(channels, dialect), "bin"),
            *(only_if(stays_apart(), name) for name in ["total", *values]),
            *(only_if(is_common(), name) for name in spellings),
        ],
        build.subquery(counted, "totalled"),
    )
    keys = ["col", "node", "bin"]

    def rows() -> Expr:
        return build.big_integer(exp.Sum(this=ref("n")))

    def if_apart(then: Expr, otherwise: Expr) -> Expr:
        return build.when(build.not_null(ref("total")), then, otherwise)

    by_node = build.select(
        [
            *map(ref, [*keys, "total", *values]),
            alias(rows(), "node_rows"),
            alias(if_apart(rows(), exp.Max(this=ref("n"))), "most"),
            alias(if_apart(number(1), build.count()), "different"),
            *(alias(exp.Min(this=ref(name)), name) for name in spellings),
        ],
        build.subquery(binned, "binned"),
        group=[*map(ref, [*keys, "total", *values])],
    ).join(_nodes_above(leaves, nodes), on=build.same(ref("leaf"), ref("below")), copy=False)
    pooled = build.select(
        [
            *map(ref, [*keys, "node_rows", "most", "different", *spellings]),
            *(only_if(is_common(), name) for name in values),
        ],
        build.subquery(by_node, "by_node"),
    )
    texts = [
        exp.Min(this=ref(c.spelling)) if c.like.loose else as_text(ref(c.name), c.like, dialect)
        for c in channels
    ]
    by_value = [key for c in channels for key in rising(c.name, c.like, dialect)]
    return build.select(
        [
            *map(ref, keys),
            exp.Sum(this=ref("node_rows")),
            exp.Max(this=ref("most")),
            exp.Sum(this=ref("different")),
            *(alias(text, f"t{index}") for index, text in enumerate(texts)),
        ],
        build.subquery(pooled, "pooled"),
        group=[*map(ref, [*keys, *values])],
        order=[build.ascending(ref("col")), *by_value],
    )


def _with_totals(counted: Expr, channels: Sequence[Channel], dialect: Dialect) -> Expr:
    """Give each cell the `total` of its value in all leaves, and that value's least spelling."""

    def key(channel: Channel) -> Expr:
        template = dialect.float_partition if type_as_read(channel.like, dialect) in FLOATS else None
        return fill(template, dialect, value=ref(channel.name)) if template else ref(channel.name)

    def overall(aggregate: type[exp.Sum | exp.Min], name: str) -> Expr:
        keys = [ref("col"), *map(key, channels)]
        return exp.Window(this=aggregate(this=ref(name)), partition_by=keys)

    outputs = [
        *map(ref, ["col", "leaf", "n"]),
        alias(build.big_integer(overall(exp.Sum, "n")), "total"),
    ]
    for channel in channels:
        one_spelling = channel.like.loose and dialect.case_drops_collation
        value = overall(exp.Min, channel.name) if one_spelling else ref(channel.name)
        outputs.append(alias(value, channel.name))
    outputs += [alias(overall(exp.Min, c.spelling), c.spelling) for c in loose(channels)]
    return build.select(outputs, build.subquery(counted, "cells"))


def _bin(channels: Sequence[Channel], dialect: Dialect) -> Expr:
    bins: dict[int, Expr] = {}
    by_lists = []
    for channel in channels:
        binned = {place: column for place, column in channel.columns.items() if column.edges}
        template = dialect.bins.get(channel.like.type)
        edges = (edge.text for column in binned.values() for edge in column.edges)
        if template and len(binned) >= _MANY_BINNED and max(map(len, edges)) <= _LONGEST_EDGE:
            lists = (
                binned[p].edges if p in binned else () for p in range(max(channel.columns) + 1)
            )
            text = ",".join(f"[{','.join(edge.text for edge in own)}]" for own in lists)
            bin = fill(template, dialect, value=ref(channel.name), edges=build.string(f"[{text}]"))
            by_lists.append((is_filled([channel]), bin))
            continue
        for place, column in binned.items():
            bounds = [literal(edge, column, dialect) for edge in column.edges]
            numbers = [*map(number, range(len(bounds) + 1))]
            bins[place] = build.staircase(partial(ref, channel.name), bounds, numbers)
    by_case = is_filled(channels), by_place(dict(sorted(bins.items())), 0)
    return build.case([*by_lists, by_case], number(NULL_BIN))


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
