"""Keeping out of a tree the values that it has no need to quote."""

from dataclasses import replace

from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Node, Tally, Tree

_VALUES_BESIDE_A_HISTOGRAM = 3


def withhold_values(tree: Tree) -> None:
    """Drop identifiers and free text from the tallies, which already hold no rare value."""
    for node in tree.nodes:
        node.tallies = {c.name: _quotable(c, node) for c in tree.columns}


def _quotable(column: Column, node: Node) -> Tally:
    tally = node.tallies[column.name]
    ranked = sorted(tally.values.items(), key=lambda item: -item[1]) if column.quotable else []
    # The root keeps them all, so that any node's value can be set against the whole table.
    if column.edges and node.parent:
        ranked = ranked[:_VALUES_BESIDE_A_HISTOGRAM]
    return replace(tally, values=dict(ranked))
