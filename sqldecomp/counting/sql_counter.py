"""The database's answers to what the methods ask."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqldecomp.batches import batched
from sqldecomp.counting import counts
from sqldecomp.counting.tally.cells import NULL_BIN, Scan
from sqldecomp.counting.tally.overlays import may_overlay, plan_overlays
from sqldecomp.counting.tally.scans import plan_scans
from sqldecomp.counting.tally.statement import TallyRow, numbered, presence, tally
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, unsteady
from sqldecomp.model.columns import Column
from sqldecomp.model.rules import Rule, all_conditions
from sqldecomp.model.tree import Node, Tally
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
    batches = (
        session.query(relation, counts.rule_counts(relation, part)) for part in batched(rules, size)
    )
    return [int(count) for [row] in batches for count in row]


def distinct_values(found: Sequence[TallyRow]) -> int:
    return sum(row.distinct for row in found if row.bin != NULL_BIN)


@dataclass(frozen=True)
class Label:
    """One value of a column, or the texts that fold to one."""

    value: Value
    """The least of its spellings."""
    folded: Value
    rows: int
    spellings: int


@dataclass
class SqlCounter:
    """A Counter over a table, or over a sample of it."""

    session: Session
    relation: Relation
    rows: int
    columns: Sequence[Column]
    floor: int
    progress: Progress
    distinct: Mapping[str, int] = field(default_factory=dict)
    """About how many values each column has, by which its scans are planned."""
    tops: Mapping[str, int] = field(default_factory=dict)
    """The rows of each column's most frequent value, or a bound on them, where known."""
    mostly_unique: Collection[str] = ()
    sparse: Collection[str] = ()
    """The columns that are mostly NULL."""
    stored_rows: int | None = None
    """Where rows have weights: at most how many are stored."""

    _counts: dict[Rule, int] = field(default_factory=dict, init=False)

    def fetch(self, statement: Expr) -> list[tuple[Any, ...]]:
        return self.session.query(self.relation, statement)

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

    def commonest(
        self, column: Column, floor: int, most: int, *, fold: bool = False
    ) -> list[Label]:
        """Find the values that `floor` rows share, by falling rows.

        With `fold`, texts that differ only in case or padding are one.
        """
        found = self.fetch(counts.commonest(self.relation, column, floor, most, fold))
        return [
            Label(self.value(column, text), self.value(column, folded), int(rows), int(spellings))
            for text, folded, rows, spellings in found
        ]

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
        for batch in batched(nodes, _NODES_PER_STATEMENT):
            self.fill(batch, self.tally_rows(root, batch))

    def fill(self, nodes: Sequence[Node], found: Mapping[Column, Sequence[TallyRow]]) -> None:
        """Set the nodes' `rows` and `tallies` from what `tally_rows` found for them."""
        for index, node in enumerate(nodes):
            sizes = {sum(row.rows[index] for row in rows) for rows in found.values()}
            if len(sizes) > 1:
                raise unsteady()
            node.rows = sizes.pop()
            node.tallies = {c.name: self._tally(c, found[c], index) for c in self.columns}

    def tally_rows(self, root: Node, nodes: Sequence[Node]) -> dict[Column, list[TallyRow]]:
        found = self._overlaid_rows(root, nodes)
        leaves = len({leaf for node in nodes for leaf in node.leaves()})
        scans = plan_scans(
            [column for column in self.columns if column not in found],
            self.session.dialect,
            self._rows_to_read,
            leaves,
            self.distinct,
            self.mostly_unique,
            bool(self.relation.weight),
        )
        for scan in scans:
            # One scan proves the counts. The others find the leaves faster, and must agree.
            found |= self._scan(root, nodes, scan, prove=not found)
        return {column: found[column] for column in self.columns}

    def _scan(
        self, root: Node, nodes: Sequence[Node], scan: Scan, prove: bool
    ) -> dict[Column, list[TallyRow]]:
        found: dict[Column, list[TallyRow]] = {column: [] for column in scan.columns}
        for cells in self.fetch(tally(self.relation, root, nodes, scan, self.floor, prove)):
            row = TallyRow.of(cells, scan)
            found[row.column].append(row)
        self.progress.advance(len(found))
        return found

    def _overlaid_rows(self, root: Node, nodes: Sequence[Node]) -> dict[Column, list[TallyRow]]:
        """Count the sparse columns only in the leaves that fill them, where that pays."""
        dialect = self.session.dialect
        sparse = (column for column in self.columns if column.name in self.sparse)
        if not (columns := may_overlay(sparse, len(root.leaves()), dialect)):
            return {}
        sizes: dict[int, int] = {}
        filled: dict[Column, dict[int, int]] = {column: {} for column in columns}
        for batch in batched(columns, dialect.max_select_list - 2):
            for leaf, rows, *values in sorted(self.fetch(presence(self.relation, root, batch))):
                sizes[leaf] = rows
                for column, count in zip(batch, values, strict=True):
                    if count:
                        filled[column][leaf] = count
        if (scans := plan_overlays(filled, dialect)) is None:
            return {}

        found: dict[Column, list[TallyRow]] = {column: [] for column in columns}
        for scan in scans:
            found |= self._scan(root, nodes, scan, prove=False)
        self.progress.advance(sum(not leaves for leaves in filled.values()))
        spans = [range(a, b + 1) for a, b in numbered(root, nodes, every_leaf=True)[1]]
        node_rows = [sum(sizes.get(leaf, 0) for leaf in span) for span in spans]
        for column, rows in found.items():
            present = [sum(n for leaf, n in filled[column].items() if leaf in s) for s in spans]
            counted = [sum(counts) for counts in zip(*(row.rows for row in rows), strict=True)]
            if rows and counted != present:
                raise unsteady()
            nulls = [whole - part for whole, part in zip(node_rows, present, strict=True)]
            rows.append(TallyRow(column, NULL_BIN, None, 1, nulls, nulls))
        return found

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

    def value(self, column: Column, text: object) -> Value:
        return parse(column.type, str(text), self.session.dialect.name)

    def _tally(self, column: Column, found: Sequence[TallyRow], index: int) -> Tally:
        present = [row for row in found if row.bin != NULL_BIN and row.rows[index]]
        histogram = [0] * (len(column.edges) + 1)
        for row in present:
            histogram[row.bin] += row.rows[index]
        return Tally(
            present=sum(histogram),
            top=max((row.top[index] for row in found), default=0),
            values={
                self.value(column, r.text): r.rows[index] for r in present if r.text is not None
            },
            histogram=tuple(histogram) if column.edges else (),
        )
