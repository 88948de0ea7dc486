"""Keeping out of a tree the values that it has no need to quote."""

from dataclasses import replace

from sqldecomp.model.columns import Column
from sqldecomp.model.personal.forms import is_personal
from sqldecomp.model.placeholders import placeholders_among
from sqldecomp.model.rules import all_conditions
from sqldecomp.model.tree import Node, Tally, Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.prose import listing

_VALUES_BESIDE_A_HISTOGRAM = 3
_COLUMNS_NAMED = 40


def may_quote(column: Column, value: Value) -> bool:
    """Tell whether a value may stand in a rule or an output, once enough rows share it."""
    return column.quotable and (column.kind_given or not is_personal(value))


def withhold_values(tree: Tree) -> None:
    """Drop what may not be quoted from the tallies, which hold no rare value, and note the rest."""
    for node in tree.nodes:
        node.tallies = {c.name: _quotable(c, node) for c in tree.columns}
    ruled = {c.column.name for node in tree.nodes for c in all_conditions(node.test) if c.mentioned}
    # A window may lack values that the segments still expect.
    expected = {name for node in tree.nodes for name, e in node.expected.items() if e.usual}
    quoted = [
        column.name
        for column in sorted(tree.columns, key=lambda column: column.name not in ruled)
        if column.type in (Type.TEXT, Type.OTHER)
        and column.quotable
        and (
            column.name in ruled or column.name in expected or tree.root.tallies[column.name].values
        )
    ]
    if quoted:
        tree.notes.append(
            f"Quoted values of {listing(quoted, _COLUMNS_NAMED)}. "
            "--as COL=identifier withholds a column's."
        )


def _quotable(column: Column, node: Node) -> Tally:
    tally = node.tallies[column.name]
    if not tally.values:
        return tally
    # A placeholder is nobody's, and shows that a kind leaves the column empty.
    fillers = placeholders_among(tally.values)
    allowed = ((v, n) for v, n in tally.values.items() if v in fillers or may_quote(column, v))
    ranked = sorted(allowed, key=lambda item: -item[1])
    # The root keeps them all, so that any node's value can be set against the whole table.
    if column.edges and node.parent:
        ranked = ranked[:_VALUES_BESIDE_A_HISTOGRAM]
    return replace(tally, values=dict(ranked))
