"""The database's answers to what the methods ask."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from sqldecomp.batches import batched, fitted, halves
from sqldecomp.counting import counts
from sqldecomp.counting.cells.leaves import Leaves
from sqldecomp.counting.cells.scans import Estimates, Planner, Scan
from sqldecomp.counting.history.days import Calendar
from sqldecomp.counting.tally.keys import KeySums, add_up_keys
from sqldecomp.counting.tally.statement import pools_early, tally
from sqldecomp.counting.tally.sums import Sums, add_up, tallies_of
from sqldecomp.documents.addresses import Address
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, unsteady
from sqldecomp.model.columns import Column
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.rules import Rule, all_conditions
from sqldecomp.model.tree import Node
from sqldecomp.model.values import Value, parse
from sqldecomp.progress import Progress
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.predicates import meets
from sqldecomp.sqlgen.relation import Relation

# A stored row of this many 8-byte columns fits PostgreSQL's page.
_MAX_STORED_COLUMNS = 600
_MAX_STORED_ROWS = 2_000_000
_NODES_PER_STATEMENT = 200
_CONDITIONS_PER_STATEMENT = 2000


def count_rules(session: Session, relation: Relation, rules: Sequence[Rule]) -> list[int]:
    longest = max([1, *map(len, rules)])
    size = min(session.dialect.max_select_list, max(1, _CONDITIONS_PER_STATEMENT // longest))
    batches = fitted(
        batched(rules, size),
        lambda part: session.query(relation, counts.rule_counts(relation, part)),
        halves,
    )
    return [int(count) for _, [row] in batches for count in row]


@dataclass
class SqlCounter:
    """A Counter over a table, or over a sample of it."""

    session: Session
    relation: Relation
    rows: int
    columns: Sequence[Column]
    floor: int
    progress: Progress
    estimates: Estimates = field(default_factory=Estimates)
    tops: Mapping[str, int] = field(default_factory=dict)
    """The rows of each column's most frequent value, or a bound on them, where known."""
    stored_rows: int | None = None
    """Where rows have weights: at most how many are stored."""

    origin: Relation | None = field(default=None, init=False)
    """What the tallies read: the table itself, where `relation` may be a copy."""
    documents: Sequence[Column] = field(default=(), init=False)
    key_floor: int = field(default=QUOTE_MIN_ROWS, init=False)
    may_have_changed: bool = field(default=False, init=False)
    """If True, the table is large, and nothing shows yet that `rows` still holds."""
    verified_at: int | None = field(default=None, init=False)
    """The session's number of statements when a tally last proved to hold all rows."""
    _counts: dict[Rule, int] = field(default_factory=dict, init=False)
    nulls: Sequence[str] = field(default=(), init=False)
    typed: Sequence[Address] = field(default=(), init=False)
    """The keys that a saved tree's typed columns read, which are counted however rare they are."""
    calendar: Calendar | None = field(default=None, init=False)
    """If given, each tally also sets the nodes' `days`."""
    _keys: Mapping[Node, KeySums] = field(default_factory=dict, init=False)

    def fetch(self, statement: Expr) -> list[tuple[Any, ...]]:
        return self.session.query(self.relation, statement)

    def confirm_rows(self, found: int | None = None) -> None:
        """See that the rows are as many as at first. Count them, unless a statement just did."""
        if found is None:
            [found] = count_rules(self.session, self.relation, [()])
        if found != self.rows:
            raise unsteady()
        self.may_have_changed = False

    def may_store(self, columns: int) -> bool:
        """Whether a working copy of the rows, with this many columns, is small enough to keep."""
        return columns <= _MAX_STORED_COLUMNS and self._rows_to_read <= _MAX_STORED_ROWS

    @property
    def _rows_to_read(self) -> int:
        return min(self.rows, self.stored_rows or self.rows)

    def within(self, rule: Rule, rows: int) -> "SqlCounter":
        """The counter of the rows that meet a rule, given their number."""
        relation = self.relation.narrowed(meets(rule, self.session.dialect))
        return replace(self, relation=relation, rows=rows, tops={})

    def commonest(self, column: Column, floor: int, most: int) -> dict[Value, int]:
        """Count the values that `floor` rows share, each spelling apart, by falling rows."""
        found = self.fetch(counts.commonest(self.relation, column, floor, most))
        return {self.value(column, text): int(rows) for text, rows in found}

    def with_values_of(self, rows: int) -> "SqlCounter":
        kept = [column for column in self.columns if self.tops.get(column.name, rows) >= rows]
        return replace(self, columns=kept or self.columns[:1])

    def count(self, nodes: Sequence[Node]) -> list[int]:
        if new := [node.rule for node in nodes if node.rule not in self._counts]:
            self._counts |= zip(new, count_rules(self.session, self.relation, new), strict=True)
        return [self._counts[node.rule] for node in nodes]

    def gaps(self, splits: Sequence[Node]) -> list[tuple[Value, Value] | None]:
        batches = batched(splits, _NODES_PER_STATEMENT)
        texts = [t for batch in batches for t in self.fetch(counts.gaps(self.relation, batch))[0]]
        columns = [left.column for node in splits if (left := node.children[0].condition)]
        return [
            None if None in (low, high) else (self.value(column, low), self.value(column, high))
            for column, low, high in zip(columns, texts[0::2], texts[1::2], strict=True)
        ]

    def tally(self, root: Node, nodes: Sequence[Node]) -> None:
        self.sums(root, nodes)

    def sums(self, root: Node, nodes: Sequence[Node]) -> list[dict[str, Sums]]:
        """Set the nodes' `rows` and `tallies`, and return the sums that those are made of."""
        if self.may_have_changed:
            self.confirm_rows()  # That reads no column, and the scans below read them all.
        leaves, relation = Leaves.under(root, nodes), self.origin or self.relation
        whole = len(nodes) == len(list(root.walk()))
        found: list[dict[str, Sums]] = [{} for _ in nodes]
        sizes: list[int] = []
        self._keys = {}

        def statement(scan: Scan) -> Expr:
            # One scan proves the counts. The others find the leaves faster, and must agree.
            proving = replace(leaves, prove=not sizes)
            return tally(relation, scan, proving, nodes, self.floor, self.key_floor)

        calendar = self.calendar
        columns = [*map(calendar.binned, self.columns)] if calendar else self.columns
        scans = self.planner(leaves).scans(columns, self.documents if whole else ())
        scans = [
            scan.for_all_keys(self.nulls, self.typed, bool(self.columns))
            if scan.documents
            else scan
            for scan in scans
        ]
        few_groups = pools_early(leaves, relation.dialect) or any(s.documents for s in scans)
        with self.session.expecting_few_groups() if few_groups else nullcontext():
            for scan, rows in self.scanned(scans, statement):
                direct = [row for row in rows if row[0] < len(scan.direct)]
                counted, sums = add_up(direct, scan, len(nodes), self.value)
                if counted != (sizes := sizes or counted):
                    raise unsteady()
                if scan.documents:
                    inside = (row for row in rows if row[0] >= len(scan.direct))
                    keys = add_up_keys(inside, scan, len(nodes), self.value)
                    self._keys = dict(zip(nodes, keys, strict=True)) if whole else {}
                    sums = [own | k.of(self.columns) for own, k in zip(sums, keys, strict=True)]
                for all_sums, part in zip(found, sums, strict=True):
                    all_sums |= part
        for node, size, filled in zip(nodes, sizes, found, strict=True):
            if calendar:
                [time] = (c for c in self.columns if c.name == calendar.clock.column.name)
                node.days = calendar.take_days(time, filled.get(time.name))
            node.rows, node.tallies = size, tallies_of(self.columns, size, filled)
        return found

    def open(self, documents: Sequence[Column], floor: int, nulls: Sequence[str] = ()) -> None:
        """Have each tally of a whole tree count all the documents' keys that `floor` rows have."""
        self.documents, self.key_floor, self.nulls = documents, floor, nulls

    def keys_in(self, root: Node) -> Mapping[Node, KeySums]:
        """Give each node's counts of all keys in the `documents`, as its last tally found them."""
        if not all(node in self._keys for node in root.walk()):
            self.tally(root, list(root.walk()))
        return self._keys

    def planner(self, leaves: Leaves) -> Planner:
        relation = self.origin or self.relation
        return Planner(
            relation.dialect,
            self._rows_to_read,
            len(leaves.numbers),
            self.estimates,
            bool(relation.weight),
            leaves.ruled if relation.stored and not relation.scope else None,
            any(column.path for column in leaves.ruled or ()),
        )

    def scanned(
        self, scans: Sequence[Scan], statement: Callable[[Scan], Expr]
    ) -> Iterator[tuple[Scan, list[tuple[Any, ...]]]]:
        """Yield each scan with the rows of its statement."""
        for scan, rows in fitted(scans, lambda scan: self.fetch(statement(scan)), Scan.halves):
            self.progress.advance(len(scan.columns if scan.known is None else scan.known))
            yield scan, rows

    def most_frequent(self, node: Node, column: Column) -> Value:
        rows = self.fetch(counts.most_frequent(self.relation, node.rule, column))
        if not rows:
            raise unsteady()
        return self.value(column, rows[0][0])

    def verify(self, root: Node, allow_empty: bool = False) -> None:
        """See that the tallies, made with the predicates that are handed out, add up."""
        sums = (
            sum(c.rows for c in node.children) == node.rows for node in root.walk() if node.children
        )
        if root.rows != self.rows or not all(sums):
            raise unsteady()
        for node in root.walk():
            if not (node.rows or node.rest or allow_empty):
                *_, condition = all_conditions(node.test)
                raise DatabaseError(
                    f"WHERE and GROUP BY disagree on column {condition.column.name!r}, "
                    "so its counts can't be trusted; leave it out with --exclude"
                )
        self.verified_at = self.session.statements

    def value(self, column: Column, text: object) -> Value:
        return parse(column.type, str(text), self.session.dialect.name)
