"""Short labels for drawings, where SQL would not fit."""

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.phrases import as_label, span_label, value_label
from sqldecomp.model.tree import Node, Tally, Tree
from sqldecomp.prose import percent, plural


def split_label(tree: Tree, node: Node) -> str:
    """What sets a node apart from its sibling. NULL is named only if some of its rows are."""
    condition = node.condition
    if condition is None:
        return tree.source.where or "all rows"
    return as_label(condition.with_null(node.tallies[condition.column.name].present < node.rows))


def size_label(tree: Tree, node: Node) -> str:
    about = "~" * (tree.estimated and node is not tree.root)
    return f"{about}{plural(node.rows, 'row')} · {about}{percent(node.rows, tree.rows)}"


def bin_labels(column: Column, everywhere: Tally) -> list[str]:
    """Each bin's span, or the one value that fills it."""
    bounds = (None, *column.edges, None)
    labels = []
    for above, at_most, rows in zip(bounds, bounds[1:], everywhere.histogram, strict=False):
        within = Condition.between(column, above, at_most)
        only = (v for v, n in everywhere.values.items() if n == rows and within.admits(v))
        labels.append(next(map(value_label, only), span_label(above, at_most)))
    return labels
