"""What the report knows of a tree. Every value in it comes from the tree's own counts and rules."""

import shlex
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import accumulate
from typing import Any

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.phrases import series, span_words, value_words
from sqldecomp.model.rules import plain_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.prose import percent
from sqldecomp.publish.exceptions import USUAL, exceptions
from sqldecomp.publish.figures import measure_lines, measure_texts
from sqldecomp.publish.labels import bin_values, split_label
from sqldecomp.publish.models.options import Options
from sqldecomp.publish.report.answer import overview, rule_lines, whole_name
from sqldecomp.publish.report.blocks import block_order
from sqldecomp.publish.report.holdings import Holdings
from sqldecomp.publish.report.page import Sql, page
from sqldecomp.publish.sentences import condition_words, description, full_name
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render

_FILES_DIALECT = "duckdb"
"""That of every tree over files. A tree holds no path, so it looks like one over a table."""
_LISTED_VALUES = 3
_ASSETS = (
    "tree.css",
    "fields.css",
    "place.js",
    "fields.js",
    "segments.js",
    "icicle.js",
    "heatmap.js",
    "distributions.js",
    "sides.js",
    "detail.js",
    "tree.js",
)


def tree_page(tree: Tree, options: Options) -> str:
    holdings = Holdings(tree, options)
    ids = {node: number for number, node in enumerate(tree.nodes)}
    segments = [ids[leaf] for leaf in tree.segments]
    rows, columns = block_order(tree)
    data = {
        "engine": get_dialect(tree.source.dialect).title,
        "load": _load_command(tree),
        "documents": tree.source.documents,
        "method": tree.method,
        "whole": whole_name(tree.source),
        "minSize": tree.min_size,
        "estimated": tree.estimated,
        "homogeneity": asdict(tree.homogeneity),
        "usual": float(USUAL),
        "notes": tree.notes,
        "setAside": list(tree.set_aside.items()),
        "columns": [_column(tree, column) for column in tree.columns],
        "nodes": [
            _node(tree, node) | holdings.data(node) | {"parent": node.parent and ids[node.parent]}
            for node in ids
        ],
        "blocks": {"segments": [segments[row] for row in rows], "columns": columns},
        "growth": _growth(tree, ids),
    }
    return page(f"{tree.source.table}: segments", overview(tree, holdings), data, _ASSETS)


def _load_command(tree: Tree) -> str | None:
    """Give the command that makes the queries' table, if a file may have stood in for that."""
    source = tree.source
    if source.dialect != _FILES_DIALECT or source.schema or source.catalog or source.query:
        return None
    options = ["--table", source.table, *source.reading.as_arguments()]
    return f"sqldecomp load FILE data.duckdb {shlex.join(options)}"


def _column(tree: Tree, column: Column) -> dict[str, Any]:
    everywhere = tree.root.tallies[column.name]
    alone = bin_values(column, everywhere) if column.edges else []
    named = [value_words(column, value) for value in everywhere.values]
    return {
        "name": full_name(tree, column.name),
        "stored": column.name,
        "helps": full_name(tree, column.group) if column.is_helper else None,
        "isKey": bool(column.path),
        "edges": [value_words(column, edge) for edge in column.edges],
        "places": _places(column),
        "points": [value is not None for value in alone],
        "labels": list(_bin_labels(column, alone)) or named,
    }


def _bin_labels(column: Column, alone: Sequence[Value | None]) -> Iterator[str]:
    """Name each bin by the one value that fills it, or else by its range."""
    bounds = (None, *column.edges, None)
    # Beside a bin named "5", one named "5 to 7" would seem to hold 5 too.
    brief = column.type is not Type.INTEGER and not any(alone)
    for value, above, at_most in zip(alone, bounds, bounds[1:], strict=False):
        if value:
            yield value_words(column, value)
        elif brief and above and at_most:
            yield f"{value_words(column, above)} to {value_words(column, at_most)}"
        else:
            yield span_words(column, above, at_most).removeprefix("from ")


def _places(column: Column) -> list[float]:
    """Place the edges between 0 and 1, as far apart as they are. Infinite ones have no place."""
    sizes = [edge.magnitude() for edge in column.edges]
    if len(sizes) < 2 or not all(size.is_finite() for size in sizes):
        return []
    return [float((size - sizes[0]) / (sizes[-1] - sizes[0])) for size in sizes]


def _node(tree: Tree, node: Node) -> dict[str, Any]:
    dialect = get_dialect(tree.source.dialect)
    query = Relation.of(tree.source, dialect).select([exp.Star()], node.rule)
    found = exceptions(tree, node)
    return {
        "name": node.name,
        "label": split_label(tree, node),
        "sentence": description(tree, node),
        "rows": node.rows,
        "rest": node.rest,
        "homogeneity": node.homogeneity,
        "rule": rule_lines(tree, node),
        "where": Sql(node.where),
        "query": Sql(render(query, dialect, pretty=True)),
        **_facts(tree, node),
        "measures": measure_lines(node),
        "medians": [
            *((name, measure_texts(m)["median"]) for name, m in node.measures.items()),
            *_ruled_medians(tree, node),
        ],
        "expected": len(found["expectations"]),
        "broken": [e["text"] for e in found["expectations"] if e["exceptions"]],
        "exceptions": Sql(found["query"]),
        "tallies": [_tally(tree, node, column) for column in tree.columns],
    }


def _ruled_medians(tree: Tree, node: Node) -> Iterator[tuple[str, str]]:
    """Narrow the bin that holds a column's median to what the node's rule allows."""
    for rule in plain_conditions(node.rule):
        column, tally = rule.column, node.tallies[rule.column.name]
        if not (column.edges and tally.present):
            continue
        place = bisect_left([*accumulate(tally.histogram)], tally.present / 2)
        bounds = (None, *column.edges, None)
        whole = Condition.between(column, *bounds[place : place + 2])
        within = rule & whole
        if bin_values(column, tree.root.tallies[column.name])[place]:
            continue
        if within.listed:
            words = series((value_words(column, v) for v in within.listed), "or", _LISTED_VALUES)
        elif within.bounds != whole.bounds:
            words = span_words(column, *within.bounds).removeprefix("from ")
        else:
            continue
        yield column.name, "~" * tree.estimated + words


def _facts(tree: Tree, node: Node) -> dict[str, Any]:
    facts, about = facts_of(tree, node), "~" * tree.estimated
    return {
        "typical": [
            f"{about}{percent(t.rows, node.rows)} have {condition_words(tree, t.condition)}, "
            f"against {about}{percent(t.other_rows, tree.rows - node.rows)} of the rest"
            for t in facts.traits
        ],
        "constant": [
            full_name(tree, column.name) + (f": {value_words(column, value)}" if value else "")
            for column, value in facts.constant.items()
            if not column.is_helper
        ],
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
