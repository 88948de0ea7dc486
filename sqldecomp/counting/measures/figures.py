"""Counting a tree's measures, and keeping back those that would give a few rows away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import count

from sqldecomp.batches import batched
from sqldecomp.counting.measures import statements
from sqldecomp.counting.measures.statements import Steps
from sqldecomp.counting.weights import weighted
from sqldecomp.engines.describe import Described
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.engines.session import Session
from sqldecomp.errors import unsteady
from sqldecomp.model.columns import Column
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.tree import Measure, Node, Tree
from sqldecomp.model.values import NUMBERS, parse
from sqldecomp.sqlgen.relation import Relation

_NODES_PER_STATEMENT = 400
_PRECISION = 400


@dataclass(frozen=True)
class _Total:
    values: int = 0
    sum: Fraction = Fraction(0)
    exposed: int = 0
    """The stored values that this sum would give away, less the sums shown below it."""

    @property
    def shown(self) -> bool:
        return not 0 < self.exposed < QUOTE_MIN_ROWS


@dataclass(frozen=True)
class _Middle:
    copies: int
    before: Decimal | None
    value: Decimal
    after: Decimal | None


def count_measures(session: Session, table: Described, tree: Tree) -> None:
    """Set `measures` on every node of the tree, from the table's rows as they are now.

    A measured column that has vanished, or is no number any more, gets no figures.
    """
    found = {}
    if tree.measured:
        table = weighted(session, table)
        today = _as_today(session, table, tree.measured)
        found = {name: _measure(session, table.relation, tree.root, c) for name, c in today}
    for node in tree.nodes:
        node.measures = {name: measures[node] for name, measures in found.items()}


def _as_today(
    session: Session, table: Described, saved: Sequence[Column]
) -> Iterator[tuple[str, Column]]:
    bases = {column.base: column for column in table.columns}
    for column in saved:
        if column.base in bases and column.path:
            yield column.name, column
        elif column.base in bases:
            [today] = with_stored_types(session, table.relation, [bases[column.base]], [column])
            if today.type in NUMBERS:
                yield column.name, today.with_nulls(null.text for null in column.nulls)


def _measure(
    session: Session, relation: Relation, root: Node, column: Column
) -> dict[Node, Measure]:
    totals = _totals(session, relation, root, column)
    shown = {node: total.values for node, total in totals.items() if total.shown and total.values}
    middles = _middles(session, relation, root, column, shown)
    parts = [root] if totals[root].shown else [n for n in root.leaves() if totals[n].shown]
    whole = sum(totals[node].sum for node in parts)

    def measure(node: Node, total: _Total) -> Measure:
        if not total.shown:
            return Measure(total.values)
        share = float(total.sum / whole) if whole else None
        if not total.values:
            return Measure(0, Decimal(0), share)
        exact = Decimal(total.sum.numerator) / total.sum.denominator
        mean = float(total.sum / total.values)
        return Measure(total.values, exact, share, mean, *_median(middles[node]))

    with localcontext(prec=_PRECISION):
        return {node: measure(node, total) for node, total in totals.items()}


def _totals(session: Session, relation: Relation, root: Node, column: Column) -> dict[Node, _Total]:
    [[values, *ends]] = session.fetch(statements.extent(relation, root, column))
    steps = Steps.fitting(column, max(abs(end or 0) for end in ends), values)
    leaves = root.leaves()
    totals = dict.fromkeys(leaves, _Total())
    for leaf, rows, stored, *sums in session.fetch(statements.sums(relation, root, column, steps)):
        total = steps.total(sums) if steps else Fraction(str(sums[0]))
        totals[leaves[leaf]] = _Total(rows, total, stored)
    for node in reversed([node for node in root.walk() if node.children]):
        parts = [totals[child] for child in node.children]
        totals[node] = _Total(
            sum(part.values for part in parts),
            sum((part.sum for part in parts), Fraction(0)),
            sum(part.exposed for part in parts if not part.shown),
        )
    if totals[root].values != values:
        raise unsteady()
    return totals


def _middles(
    session: Session, relation: Relation, root: Node, column: Column, values: dict[Node, int]
) -> dict[Node, list[_Middle]]:
    def magnitude(text: object) -> Decimal:
        return parse(column.type, str(text), session.dialect.name).magnitude()

    nodes, places = list(values), {leaf: place for place, leaf in enumerate(root.leaves())}
    spans = [
        (index, places[node.leaves()[0]], places[node.leaves()[-1]], values[node])
        for index, node in enumerate(nodes)
    ]
    found: dict[Node, list[_Middle]] = {node: [] for node in nodes}
    for batch in batched(spans, _NODES_PER_STATEMENT):
        statement = statements.middles(relation, root, column, batch)
        for index, copies, before, value, after in session.fetch(statement):
            last, following = (None if t is None else magnitude(t) for t in (before, after))
            found[nodes[index]].append(_Middle(int(copies), last, magnitude(value), following))
    if not all(found.values()):
        raise unsteady()
    return found


def _median(middles: Sequence[_Middle]) -> tuple[Decimal, bool]:
    """Give the median, or else a round number that no row holds, and say which it is."""
    low, high = middles[0], middles[-1]
    median = (low.value + high.value) / 2
    if min(low.copies, high.copies) >= QUOTE_MIN_ROWS:
        return median, False
    # Two doubles may print alike, and then leave no room between them.
    ends = (low.value, high.value) if low.value != high.value else (low.before, high.after)
    before, after = (None if end == median else end for end in ends)

    def fits(number: Decimal) -> bool:
        inside = (before is None or before < number) and (after is None or number < after)
        return inside and number not in (low.value, high.value)

    return next(filter(fits, _round_numbers(median))), True


def _round_numbers(near: Decimal) -> Iterator[Decimal]:
    """List the numbers around one, from two digits on, each time with the nearest first."""
    for power in count(near.adjusted() - 1, -1):
        for step in (Decimal(10).scaleb(power - 1), Decimal(5).scaleb(power - 1)):
            nearest = round(near / step)
            around = (place * step for place in (nearest, nearest - 1, nearest + 1))
            yield from sorted(around, key=lambda number: abs(number - near))
