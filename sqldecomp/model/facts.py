"""What a node's counts say about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.placeholders import is_blank, placeholders_among
from sqldecomp.model.rules import all_conditions
from sqldecomp.model.tree import Node, Tally, Tree
from sqldecomp.model.values import Value

_MOST_TRAITS = 4
_MIN_SHARE = Fraction(1, 2)
_STRAY_SHARE = 0.02
_OCCASIONAL_SHARE = 0.1
_MIN_CONTRAST = Fraction(1, 5)


@dataclass(frozen=True)
class Trait:
    """A condition that most of a node's rows meet, and far fewer of the table's other rows."""

    condition: Condition
    rows: int
    other_rows: int
    share: Fraction
    contrast: Fraction
    """Its share in the node, less its share elsewhere."""


@dataclass(frozen=True)
class Facts:
    constant: dict[Column, Value | None]
    """Columns with one value in every row. The value is None where it may not be quoted."""
    always_null: list[Column]
    traits: list[Trait]
    """The strongest first, and at most one for each column."""
    own: list[Column]
    """Columns that it fills and most segments don't, the most telling first."""

    @property
    def lasting(self) -> dict[Column, Value | None]:
        """The constants that new rows should have too. A load date moves on by itself."""
        return {c: value for c, value in self.constant.items() if not c.moves_on}


def facts_of(tree: Tree, node: Node) -> Facts:
    tallies = {column: node.tallies[column.name] for column in tree.columns}
    constant = {
        column: next(iter(tally.values), None)
        for column, tally in tallies.items()
        if tally.present == tally.agreeing == node.rows > 0
    }
    always_null = [column for column, tally in tallies.items() if tally.present == 0 < node.rows]
    traits = []
    if 0 < node.rows < tree.rows:
        present = (column for column, tally in tallies.items() if tally.present)
        traits = [t for column in present if (t := _strongest_trait(tree, node, column))]
    # Of equals, a value says more than presence does.
    traits.sort(key=lambda trait: (-round(20 * trait.contrast), _tells_presence(trait.condition)))
    return Facts(constant, always_null, traits[:_MOST_TRAITS], own_columns(tree, node))


def filled(node: Node, column: Column) -> int:
    """Count the rows with a value. A blank is none, and nor is a 0 with hardly any other beside."""
    tally = node.tallies[column.name]
    if tally.filled is not None:
        return tally.filled
    if not tally.values:
        return tally.present
    likely = {value: tally.values[value] for value in placeholders_among(tally.values)}
    real = tally.present - sum(likely.values())
    if real <= _STRAY_SHARE * tally.present:
        return real
    return tally.present - sum(rows for value, rows in likely.items() if is_blank(value))


def own_columns(tree: Tree, node: Node) -> list[Column]:
    inside = set(node.leaves())
    others = [leaf for leaf in tree.root.named_leaves() if leaf not in inside]
    if not others or not node.rows or node.rest:
        return []
    ranks = {}
    for column in tree.columns:
        if (share := filled(node, column) / node.rows) < _OCCASIONAL_SHARE:
            continue
        little = _OCCASIONAL_SHARE if share >= _MIN_SHARE else _STRAY_SHARE
        sharers = sum(filled(leaf, column) > little * leaf.rows for leaf in others)
        if not sharers or (share >= _MIN_SHARE and 2 * sharers < len(others) + 1):
            ranks[column] = (share < _MIN_SHARE, sharers, -round(share, 1))
    # An element stands for all that is in it, and a column for its counts.
    outer = {column.group: column for column in reversed(outermost([*ranks]))}
    return sorted((c for c in ranks if outer.get(c.group) is c), key=ranks.__getitem__)


def outermost(columns: Sequence[Column]) -> list[Column]:
    """Leave out those that lie in an element whose flag is among them."""
    flags = [column for column in columns if column.is_flag]
    return [column for column in columns if not any(map(column.lies_in, flags))]


def _tells_presence(condition: Condition) -> bool:
    """A column's only value says no more than that the column is filled."""
    return not condition.only or condition.column.role is Role.CONSTANT


def _strongest_trait(tree: Tree, node: Node, column: Column) -> Trait | None:
    here, everywhere = node.tallies[column.name], tree.root.tallies[column.name]
    others = tree.rows - node.rows

    def trait(condition: Condition, rows: int, all_rows: int) -> Trait:
        share = Fraction(rows, node.rows)
        contrast = share - Fraction(all_rows - rows, others)
        return Trait(condition, rows, all_rows - rows, share, contrast)

    options = [
        trait(Condition.equal_to(column, value), rows, everywhere.values.get(value, rows))
        for value, rows in here.values.items()
        if rows >= _MIN_SHARE * node.rows and not column.is_flag
    ]
    if here.present < node.rows:
        absent = Condition.equal_to(column, None)
        options.append(trait(absent, node.rows - here.present, tree.rows - everywhere.present))
    options.append(trait(Condition(column), here.present, everywhere.present))
    # A bin's edge is not the rule's threshold, and would seem to contradict it.
    ruled = any(c.is_range and c.column == column for c in all_conditions(node.rule))
    if not ruled and (span := _densest_span(here, everywhere, node.rows, others)):
        first, last = span
        bounds = (None, *column.edges, None)
        within = Condition(column, above=bounds[first], at_most=bounds[last + 1])
        bins = slice(first, last + 1)
        options.append(trait(within, sum(here.histogram[bins]), sum(everywhere.histogram[bins])))
    strong = (t for t in options if t.share >= _MIN_SHARE and t.contrast >= _MIN_CONTRAST)
    return max(strong, key=lambda trait: trait.contrast, default=None)


def _densest_span(here: Tally, everywhere: Tally, rows: int, others: int) -> tuple[int, int] | None:
    """The run of bins in which the node's share most exceeds that of the other rows."""
    best, span, run, first = 0, None, 0, 0
    for index, (inside, total) in enumerate(zip(here.histogram, everywhere.histogram, strict=True)):
        if run <= 0:
            run, first = 0, index
        run += inside * others - (total - inside) * rows
        if run > best:
            best, span = run, (first, index)
    return span
