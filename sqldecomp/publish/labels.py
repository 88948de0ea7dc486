"""Short labels for drawings, where SQL would not fit."""

from sqldecomp.model import paths
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.tree import Node, Tally, Tree
from sqldecomp.model.values import TIMES, Type, Value
from sqldecomp.prose import listing, percent, plural

_LISTED_VALUES = 4


def split_label(tree: Tree, node: Node) -> str:
    """What sets a node apart from its sibling. NULL is named only if some of its rows are."""
    condition = node.condition
    if condition is None:
        return tree.source.where or "all rows"
    name = condition.column.name
    if path := paths.flagged(condition.column):
        return f"lacks {path}" if condition.null else f"has {path}"
    if condition.only == ():
        return f"{name} is NULL"
    or_null = " or NULL" * (node.tallies[name].present < node.rows)
    if condition.only:
        return f"{name} {_among(condition.only, '=', 'in')}{or_null}"
    if condition.without:
        return f"{name} {_among(condition.without, '≠', 'not in')}{or_null}"
    return f"{name} {_span(condition.above, condition.at_most) or 'is not NULL'}{or_null}"


def size_label(tree: Tree, node: Node) -> str:
    about = "~" * (tree.estimated and node is not tree.root)
    return f"{about}{plural(node.rows, 'row')} · {about}{percent(node.rows, tree.rows)}"


def bin_labels(column: Column, everywhere: Tally) -> list[str]:
    """Each bin's span, or the one value that fills it."""
    bounds = (None, *column.edges, None)
    labels = []
    for above, at_most, rows in zip(bounds, bounds[1:], everywhere.histogram, strict=False):
        within = Condition(column, above=above, at_most=at_most)
        only = (v for v, n in everywhere.values.items() if n == rows and within.admits(v))
        labels.append(next(map(value_label, only), _span(above, at_most)))
    return labels


def value_label(value: Value) -> str:
    """Text is in quotes, so that it can't be taken for NULL or for nothing."""
    if value.type in TIMES:
        return value.text.removesuffix("+00:00").removesuffix("T00:00:00")
    return f"'{value.text}'" if value.type is Type.TEXT else value.text


def _among(values: tuple[Value, ...], one: str, many: str) -> str:
    return f"{many if values[1:] else one} {listing(map(value_label, values), _LISTED_VALUES)}"


def _span(above: Value | None, at_most: Value | None) -> str:
    bounds = ((">", above), ("≤", at_most))
    return ", ".join(f"{sign} {value_label(bound)}" for sign, bound in bounds if bound)
