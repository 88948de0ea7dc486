"""Keeping out of trees, outputs and logs the values that nothing needs quoted.

A rule may use any value that passes `may_quote`. Where no rule needs it, a value must also pass
`may_show`, which nothing that an application put into a document does.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from sqldecomp.model import paths
from sqldecomp.model.columns import Column, Part, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import filled
from sqldecomp.model.personal.forms import is_personal, is_url_path
from sqldecomp.model.placeholders import placeholders_among
from sqldecomp.model.rules import all_conditions
from sqldecomp.model.tree import Node, Source, Tally, Tree
from sqldecomp.model.values import NUMBERS, Type, Value
from sqldecomp.prose import listing, plural

QUOTED = "Quoted values of "
_VALUES_BESIDE_A_HISTOGRAM = 3
_COLUMNS_NAMED = 40
_ROUND_DIGITS = 3
_WHOLE_DOCUMENT = re.compile(r"""[\s\[]*(?:\{.*:|\[\s*["']|<[^<>]+>.*</|<[^<>]+/>)""", re.DOTALL)

Shown = Callable[[Column, Value], bool]


def may_quote(column: Column, value: Value) -> bool:
    """Tell whether a value may stand in a rule, once enough rows share it."""
    if not column.quotable or column.role_given:
        return column.quotable
    return not (is_personal(value) or (column.stray_paths and is_url_path(value)))


def may_show(column: Column, value: Value) -> bool:
    """Tell whether a value may be printed or saved though no rule needs it."""
    if is_sealed(column) or not may_profile(column, value):
        return False
    return _is_released(column) or not _WHOLE_DOCUMENT.match(value.text)


def may_profile(column: Column, value: Value) -> bool:
    """Tell whether `profile`, which is there to show values and saves none, may print one."""
    # A placeholder is nobody's, and shows that a kind leaves the column empty.
    return may_quote(column, value) or bool(placeholders_among([value]))


def is_sealed(column: Column) -> bool:
    """Tell whether the column's values come from inside a document, and so may be anything."""
    harmless = column.part is Part.COUNT or column.type is Type.BOOLEAN or _is_released(column)
    return bool(column.path or column.in_document) and not harmless


def _is_released(column: Column) -> bool:
    return column.role_given and column.role is Role.CATEGORY


def with_origin(columns: Iterable[Column], source: Source) -> list[Column]:
    """Mark the columns that come from a JSON key, or were made of XML or JSON records."""
    records = bool(paths.bookkeeping(source.columns)) or source.reading.record is not None
    # A view may have left out the bookkeeping, and kept a `#present` column.
    return [
        replace(c, in_document=records or bool(c.path) or c.presence != c.name) for c in columns
    ]


def may_be_edge(column: Column, edge: Value) -> bool:
    """Refuse an edge between two close values, such as latitudes, that would give them away."""
    if not is_sealed(column) or column.type is Type.DATE:
        return True
    if column.type in NUMBERS:
        digits = "".join(map(str, edge.magnitude().as_tuple().digits))
        return len(digits.strip("0")) <= _ROUND_DIGITS
    return edge.magnitude() % 60 == 0


def shown_in(tree: Tree) -> Shown:
    """Make the test for the values that a counted tree may hold."""
    needed: dict[str, set[Value]] = {}
    folded = set()
    for node in tree.root.walk():
        for condition in all_conditions(() if node.rest else node.test):
            if condition.mentioned:
                needed.setdefault(condition.column.name, set()).update(condition.mentioned)
            if condition.folded:
                folded.add(condition.column.name)
    # A kind that `edit --drop` left in `other` must be known there, or it would pass for new.
    for rest in (node for node in tree.segments if node.rest):
        for name in rest.tallies.keys() & {*needed, tree.kind_column}:
            counts = rest.tallies[name].values.items()
            needed.setdefault(name, set()).update(v for v, n in counts if n >= tree.min_size)

    def shown(column: Column, value: Value) -> bool:
        own = needed.get(column.name, ())
        respelled = column.name in folded and Condition.among(column, own, folded=True)
        ruled = value in own or bool(respelled and respelled.admits(value))
        return may_show(column, value) or (ruled and may_profile(column, value))

    return shown


def withhold_values(tree: Tree, shown: Shown | None = None) -> None:
    """Drop what may not be shown from the tallies, which hold no rare value, and note the rest."""
    shown = shown or shown_in(tree)
    root = tree.root
    held_back = [
        column
        for column in tree.columns
        if column.type is Type.TEXT
        and any(may_quote(column, v) and not shown(column, v) for v in _values(root, column))
    ]
    for node in tree.nodes:
        node.tallies = {c.name: _trimmed(c, node, shown) for c in tree.columns}
        # An earlier version may have saved values that this one withholds.
        stale = {
            c.name: replace(expected, usual=(), complete=False)
            for c in tree.columns
            if (expected := node.expected.get(c.name))
            and not all(shown(c, value) for value in expected.usual)
        }
        node.expected = {**node.expected, **stale}
    tree.notes += quoted_note(tree, _COLUMNS_NAMED)
    if held_back:
        tree.notes.append(
            f"Withheld the values of {plural(len(held_back), 'key')} that no rule needs. "
            "--as KEY=category quotes a key's."
        )


def quoted_note(tree: Tree, most: int | None = None) -> list[str]:
    """Name the text columns whose values the tree holds, those in its rules first."""
    ruled = {c.column.name for node in tree.nodes for c in all_conditions(node.test) if c.mentioned}

    def holds_values(column: Column) -> bool:
        # A window may lack values that the segments still expect.
        usual = (v for n in tree.nodes if (e := n.expected.get(column.name)) for v in e.usual)
        values = [*_values(tree.root, column), *usual]
        return column.name in ruled or len(placeholders_among(values)) < len(values)

    quoted = [
        column.name
        for column in sorted(tree.columns, key=lambda column: column.name not in ruled)
        if column.type in (Type.TEXT, Type.OTHER) and column.quotable and holds_values(column)
    ]
    if not quoted:
        return []
    most = most or len(quoted)
    rest = ", which show lists" if len(quoted) > most else ""
    return [f"{QUOTED}{listing(quoted, most)}{rest}. --as COL=identifier withholds a column's."]


def _values(node: Node, column: Column) -> Iterable[Value]:
    return node.tallies[column.name].values


def _trimmed(column: Column, node: Node, shown: Shown) -> Tally:
    tally = node.tallies[column.name]
    if not tally.values:
        return tally
    ranked = sorted(tally.values.items(), key=lambda item: -item[1])
    kept = [(value, rows) for value, rows in ranked if shown(column, value)]
    # The root keeps them all, so that any node's value can be set against the whole table.
    if column.edges and node.parent:
        kept = kept[:_VALUES_BESIDE_A_HISTOGRAM]
    if not node.parent and column.role in (Role.CATEGORY, Role.CONSTANT):
        tally = replace(tally, withheld=tuple(n for v, n in ranked if not shown(column, v)))
    real = filled(node, column)
    if real < tally.present and not all(shown(column, v) for v in placeholders_among(tally.values)):
        tally = replace(tally, filled=real)
    return replace(tally, values=dict(kept))
