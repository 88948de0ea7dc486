"""Short labels for drawings, where SQL would not fit."""

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.phrases import clause_label
from sqldecomp.model.rules import Clause, all_conditions, all_written
from sqldecomp.model.tree import Basis, Node, Tally, Tree
from sqldecomp.model.values import Value
from sqldecomp.prose import listing, percent, plural
from sqldecomp.publish.text import one_line

_LISTED_CLAUSES = 3


def split_label(tree: Tree, node: Node) -> str:
    """Say what sets a node apart from its siblings."""
    if node.parent is None:
        return one_line(tree.source.where or "all rows")
    if node.rest:
        return rest_label(node)
    labels = [label_as_seen(clause, node) for clause in node.test]
    return listing(labels, _LISTED_CLAUSES)


def rule_labels(node: Node) -> list[str]:
    """Put a node's rule into words, its own test first, since room may end before the rest."""
    own = {condition.column for condition in all_conditions(node.test)}
    clauses = node.rule if node.rule == node.test else reversed(node.rule)
    ranked = sorted(clauses, key=lambda c: isinstance(c, Condition) and c.column not in own)
    return [label_as_seen(clause, node) for clause in ranked] or ["all rows"]


def label_as_seen(clause: Clause, node: Node) -> str:
    """Name NULL only if some of the node's rows are."""
    if isinstance(clause, Condition) and node.rows:
        clause = clause.with_null(node.tallies[clause.column.name].present < node.rows)
    return clause_label(clause)


def rest_label(rest: Node) -> str:
    branch = rest.parent
    assert branch
    kinds = branch.children[:-1]
    if any(any(all_written(kind.test)) for kind in kinds):
        return "any other row"
    whole = (kind.condition and (kind.rest_below or not kind.children) for kind in kinds)
    if branch.kind_column and all(whole):
        return f"any other {branch.kind_column}, or NULL"
    return "any other shape" if branch.basis is Basis.SHAPES else "any other row"


def size_label(tree: Tree, node: Node) -> str:
    about = "~" * (tree.estimated and node is not tree.root)
    return f"{about}{plural(node.rows, 'row')} · {about}{percent(node.rows, tree.rows)}"


def bin_values(column: Column, everywhere: Tally) -> list[Value | None]:
    """Find the one value that fills each bin, where there is such a one."""
    bounds = (None, *column.edges, None)
    found = []
    for above, at_most, rows in zip(bounds, bounds[1:], everywhere.histogram, strict=False):
        within = Condition.between(column, above, at_most)
        only = (v for v, n in everywhere.values.items() if n == rows and within.admits(v))
        found.append(next(only, None))
    return found
