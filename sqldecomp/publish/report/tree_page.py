"""What the report knows of a tree. Every value in it comes from the tree's own counts and rules."""

from dataclasses import asdict
from typing import Any

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.phrases import value_label
from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.exceptions import USUAL, exceptions
from sqldecomp.publish.figures import counted_rows, measure_lines
from sqldecomp.publish.labels import bin_labels, split_label
from sqldecomp.publish.overview import headline
from sqldecomp.publish.report.blocks import block_order
from sqldecomp.publish.report.page import Sql, page
from sqldecomp.publish.text import condition_text
from sqldecomp.publish.wording import fact_lines
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render

_ASSETS = ("tree.css", "icicle.js", "heatmap.js", "distributions.js", "detail.js", "tree.js")


def tree_page(tree: Tree) -> str:
    ids = {node: number for number, node in enumerate(tree.nodes)}
    segments = [ids[leaf] for leaf in tree.segments]
    rows, columns = block_order(tree)
    data = {
        "table": tree.source.table,
        "engine": get_dialect(tree.source.dialect).title,
        "method": tree.method,
        "headline": headline(tree),
        "counted": counted_rows(tree.source),
        "minSize": tree.min_size,
        "estimated": tree.estimated,
        "homogeneity": asdict(tree.homogeneity),
        "usual": float(USUAL),
        "notes": tree.notes,
        "setAside": list(tree.set_aside.items()),
        "columns": [_column(tree, column) for column in tree.columns],
        "nodes": [_node(tree, node) | {"parent": node.parent and ids[node.parent]} for node in ids],
        "blocks": {"segments": [segments[row] for row in rows], "columns": columns},
        "growth": _growth(tree, ids),
    }
    return page(f"{tree.source.table}: segments", data, _ASSETS)


def _column(tree: Tree, column: Column) -> dict[str, Any]:
    everywhere = tree.root.tallies[column.name]
    values = [value_label(value) for value in everywhere.values]
    return {
        "name": column.name,
        "kind": column.kind.value,
        "edges": [value_label(edge) for edge in column.edges],
        "labels": bin_labels(column, everywhere) if column.edges else values,
    }


def _node(tree: Tree, node: Node) -> dict[str, Any]:
    dialect = get_dialect(tree.source.dialect)
    query = Relation.of(tree.source, dialect).select([exp.Star()], node.rule)
    found = exceptions(tree, node)
    scope = [f"({tree.source.where})"] if tree.source.where else []
    return {
        "name": node.name,
        "label": split_label(tree, node),
        "rows": node.rows,
        "rest": node.rest,
        "homogeneity": node.homogeneity,
        "rule": scope + [condition_text(tree, condition) for condition in node.rule],
        "where": Sql(node.where),
        "query": Sql(render(query, dialect, pretty=True)),
        "facts": list(fact_lines(tree, node).items()),
        "measures": measure_lines(node),
        "expected": len(found["expectations"]),
        "broken": [e for e in found["expectations"] if e["exceptions"]],
        "exceptions": Sql(found["query"]),
        "tallies": [_tally(tree, node, column) for column in tree.columns],
    }


def _tally(tree: Tree, node: Node, column: Column) -> list[int]:
    """The rows that are present, those that agree, and those under each of the column's labels."""
    tally = node.tallies[column.name]
    named = (tally.values.get(value, 0) for value in tree.root.tallies[column.name].values)
    return [tally.present, tally.agreeing, *(tally.histogram or named)]


def _growth(tree: Tree, ids: dict[Node, int]) -> list[dict[str, Any]]:
    """The homogeneity at each number of segments, as the splits are made in their order."""
    weighted = total = tree.root.homogeneity
    steps: list[dict[str, Any]] = [
        {"split": None, "weighted": weighted, "mean": total, "segments": 1}
    ]
    segments = 1
    for node in sorted((n for n in ids if n.children), key=lambda n: n.order or 0):
        filled = (part for part in (node, *node.children) if part.rows)
        for part, sign in ((part, -1 if part is node else 1) for part in filled):
            weighted += sign * part.homogeneity * part.rows / tree.rows
            total += sign * part.homogeneity
            segments += sign
        steps.append(
            {
                "split": ids[node],
                "weighted": weighted,
                "mean": total / segments,
                "segments": segments,
            }
        )
    return steps
