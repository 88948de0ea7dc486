"""The statement that counts several columns in several nodes, in one scan.

It has three stages. `cells` groups the table by leaf and value. `per_value` turns the leaves
into one count for each node. The last stage keeps common values apart and pools the rare ones,
so the result is small, and a rare value never leaves the database.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.counting.tally.cells import PackedLeaves, Scan, bin_of, cells_of, repeated_cells
from sqldecomp.counting.tally.overlays import overlaid_cells
from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Node
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import rising
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.predicates import meets, route
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_text


@dataclass(frozen=True)
class TallyRow:
    """One common value of a column, or its NULLs, or the rare values of one bin."""

    column: Column
    bin: int
    text: str | None
    distinct: int
    rows: Sequence[int]
    top: Sequence[int]
    """For each node, the rows of the most frequent value among those pooled here."""

    @staticmethod
    def of(row: Sequence[object], scan: Scan) -> "TallyRow":
        index, bin, singles, distinct = (int(str(cell)) for cell in row[:4])
        text = row[4 if scan.filled_in else 4 + index]
        counts = [int(str(cell or 0)) for cell in row[4 + len(scan.value_columns) :]]
        top = [min(count, 1) for count in counts[1::2]] if singles else counts[1::2]
        shown = None if text is None else str(text)
        return TallyRow(scan.columns[index], bin, shown, distinct, counts[0::2], top)


def tally(
    relation: Relation, root: Node, nodes: Sequence[Node], scan: Scan, floor: int, prove: bool
) -> Expr:
    """Rows for TallyRow, by column and then by value."""
    dialect, columns, values = relation.dialect, scan.columns, scan.names
    counts = [f"n{index}" for index in range(len(nodes))]
    numbers, spans = numbered(root, nodes, every_leaf=bool(scan.filled_in))
    leaves = range(len(numbers), 2 * len(numbers))
    lanes = None
    if scan.lanes:
        lanes = PackedLeaves(
            dict(zip(leaves, scan.lanes, strict=True)), len(numbers) == len(root.leaves())
        )
        labels = lanes.votes([meets(leaf.rule, dialect) for leaf in numbers])
    else:
        labels = [alias(_label(root, numbers, dialect, prove), "leaf")]
    rows = project(relation, dict(zip(values, columns, strict=True)), labels)
    if dialect.guesses_groups and len(scan.bundles) > 1 and root.children and not lanes:
        rows = _with_listed_leaves(
            rows, [*map(ref, values), *relation.weight.carried.outputs()], leaves
        )
    if scan.filled_in:
        cells, values = overlaid_cells(relation, rows, scan), values[:1]
    elif scan.mostly_unique:
        cells = repeated_cells(relation, rows, scan)
    else:
        cells = cells_of(relation, rows, scan, lanes)
    loose, keys = columns[0].loose, ["col", *values, *["single_bin"] * scan.mostly_unique]

    def in_node(span: tuple[int, int]) -> Expr:
        if lanes:
            return exp.Sum(this=lanes.rows(*span))
        return exp.Sum(this=build.when(build.between(ref("leaf"), *span), ref("n")))

    total = in_node((leaves[0], leaves[-1])) if lanes and lanes.whole else exp.Sum(this=ref("n"))
    per_value = build.select(
        [
            *map(ref, keys),
            alias(total, "total"),
            *([alias(exp.Min(this=ref("spelling")), "spelling")] if loose else []),
            *(alias(in_node(span), name) for span, name in zip(spans, counts, strict=True)),
        ],
        build.subquery(cells, "cells"),
        group=[*map(ref, keys)],
    )

    def if_common(name: str) -> Expr:
        return alias(build.when(build.at_least(ref("total"), floor), ref(name)), name)

    def if_single(then: Expr, otherwise: Expr) -> Expr:
        single = build.not_null(ref("single_bin"))
        return build.when(single, then, otherwise) if scan.mostly_unique else otherwise

    bins = [
        (number(index), bin_of(values[0 if scan.filled_in else index], column, dialect))
        for index, column in enumerate(columns)
    ]
    pooled = build.select(
        [
            ref("col"),
            alias(if_single(ref("single_bin"), build.case(bins, of=ref("col"))), "bin"),
            alias(if_single(number(1), number(0)), "singles"),
            alias(if_single(ref("total"), number(1)), "spellings"),
            *map(if_common, [*values, "spelling"] if loose else values),
            *map(ref, counts),
        ],
        build.subquery(per_value, "per_value"),
    )
    apart = list(zip(values, scan.value_columns, strict=True))
    by_value = [key for value, column in apart for key in rising(value, column, dialect)]
    texts = [
        exp.Min(this=ref("spelling")) if loose else as_text(ref(value), column, dialect)
        for value, column in apart
    ]
    return build.select(
        [
            *map(ref, ["col", "bin", "singles"]),
            exp.Sum(this=ref("spellings")),
            *(alias(text, f"t{index}") for index, text in enumerate(texts)),
            *(pool(this=ref(name)) for name in counts for pool in (exp.Sum, exp.Max)),
        ],
        build.subquery(pooled, "pooled"),
        group=[*map(ref, ["col", "bin", "singles", *values])],
        order=[build.ascending(ref("col")), *by_value],
    )


def presence(relation: Relation, root: Node, columns: Sequence[Column]) -> Expr:
    """Rows of (leaf, its rows, each column's values other than NULL), by the rules handed out."""
    numbers, _ = numbered(root, [root])
    values = {f"v{index}": column for index, column in enumerate(columns)}
    label = alias(_label(root, numbers, relation.dialect, prove=True), "leaf")
    weight = relation.weight.carried
    counts = [
        weight.count(build.not_null(ref(value))) if weight else exp.Count(this=ref(value))
        for value in values
    ]
    rows = build.subquery(project(relation, values, [label]), "labelled")
    return build.select([ref("leaf"), weight.count(), *counts], rows, group=[ref("leaf")])


def _with_listed_leaves(rows: Expr, values: Sequence[Expr], leaves: range) -> exp.Select:
    """The same rows, each with its leaf taken from a list. Those in no leaf get 0."""
    listed = build.constants(([leaf] for leaf in (0, *leaves)), "leaves", ["listed"])
    leaf = exp.Coalesce(this=ref("leaf"), expressions=[number(0)])
    return build.select(
        [alias(ref("listed"), "leaf"), *values], build.subquery(rows, "routed")
    ).join(listed, on=exp.EQ(this=leaf, expression=ref("listed")), copy=False)


def numbered(
    root: Node, nodes: Sequence[Node], every_leaf: bool = False
) -> tuple[dict[Node, int], list[tuple[int, int]]]:
    """The nodes' L leaves as L to 2L - 1, from left to right, which makes each node a range."""
    under = [node.leaves() for node in nodes]
    wanted = set(root.leaves()) if every_leaf else {leaf for leaves in under for leaf in leaves}
    ordered = (leaf for leaf in root.leaves() if leaf in wanted)
    numbers = {leaf: n for n, leaf in enumerate(ordered, start=len(wanted))}
    return numbers, [(numbers[leaves[0]], numbers[leaves[-1]]) for leaves in under]


def _label(root: Node, numbers: Mapping[Node, int], dialect: Dialect, prove: bool) -> Expr:
    """Each row's leaf. To prove the counts, it is a sum over the rules that are handed out.

    A row that meets no rule, or several, is then in no node's range.
    """
    if prove and root.children:
        return build.total(
            [build.when(meets(x.rule, dialect), number(n), number(0)) for x, n in numbers.items()]
        )
    return route(root, {leaf: number(n) for leaf, n in numbers.items()}, dialect)
