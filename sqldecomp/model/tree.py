"""Trees of segments, and their homogeneity."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from sqldecomp.errors import unknown
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition, Rule, narrowed
from sqldecomp.model.paths import bookkeeping
from sqldecomp.model.read_options import NO_OPTIONS, Earlier, ReadOptions
from sqldecomp.model.values import Value


@dataclass(frozen=True)
class Source:
    """What a tree was grown on. It never holds a connection string or a path."""

    dialect: str
    table: str
    """The table's name, or a name for the query."""
    schema: str | None = None
    catalog: str | None = None
    query: str | None = None
    where: str | None = None
    columns: tuple[str, ...] = ()
    """Every column of the table, in use or not."""
    reading: ReadOptions = NO_OPTIONS
    """How its files were read."""


@dataclass(frozen=True)
class Tally:
    """One column's counts among the rows of one node."""

    present: int
    """Rows that are not NULL."""
    top: int
    """Rows that hold the most frequent value, which may be NULL."""
    values: Mapping[Value, int] = field(default_factory=dict)
    """Rows for each value that is common in the whole table, in the column's order."""
    histogram: tuple[int, ...] = ()
    """Rows in each of the column's bins."""

    @property
    def agreeing(self) -> int:
        """The numerator of homogeneity, which is 0 when no value occurs twice."""
        return self.top if self.top > 1 else 0


@dataclass(eq=False, repr=False)
class Node:
    """The rows that meet a rule. A node without children is a segment."""

    parent: "Node | None" = None
    condition: Condition | None = None
    """What sets the node apart from its sibling."""
    rule: Rule = ()
    children: tuple["Node", ...] = ()
    name: str = ""
    where: str = ""
    """The whole rule, with the scope, as SQL in the source's dialect."""
    rows: int = 0
    order: int | None = None
    """The place of this node's split: keeping those below N leaves N segments."""
    tallies: Mapping[str, Tally] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Node(name={self.name!r}, rows={self.rows}, where={self.where!r})"

    @property
    def homogeneity(self) -> float:
        agreeing = sum(tally.agreeing for tally in self.tallies.values())
        return agreeing / (self.rows * len(self.tallies)) if self.rows else 0.0

    def split(self, condition: Condition) -> tuple["Node", ...]:
        """Send the rows that meet the condition left, and all others right."""
        self.children = tuple(
            Node(self, side, narrowed(self.rule, side))
            for side in (condition, condition.complement())
        )
        return self.children

    def walk(self) -> Iterator["Node"]:
        """This node and all below it: parents first, left before right."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]


def weighted_homogeneity(root: Node) -> float:
    leaves = root.leaves()
    agreeing = sum(tally.agreeing for leaf in leaves for tally in leaf.tallies.values())
    return agreeing / sum(leaf.rows * len(leaf.tallies) for leaf in leaves)


@dataclass(frozen=True)
class Sample:
    """The sample that guided the search."""

    rows: int
    repeatable: bool


@dataclass(frozen=True)
class Cost:
    statements: int
    column_reads: int
    """One is one column read over the whole table."""


@dataclass(frozen=True)
class Homogeneity:
    root: float
    mean: float
    """The plain mean over segments."""
    weighted: float
    """The mean over segments, weighted by their rows."""


@dataclass(eq=False, repr=False)
class Tree:
    source: Source
    method: str
    min_size: int
    columns: tuple[Column, ...]
    root: Node
    set_aside: Mapping[str, str] = field(default_factory=dict)
    """Columns that could not be used, each with the reason."""
    notes: list[str] = field(default_factory=list)
    sample: Sample | None = None
    cost: Cost | None = None
    estimated: bool = False
    """Every figure is scaled up from the sample."""

    @property
    def rows(self) -> int:
        return self.root.rows

    @property
    def nodes(self) -> list[Node]:
        return list(self.root.walk())

    @property
    def segments(self) -> list[Node]:
        return self.root.leaves()

    @property
    def homogeneity(self) -> Homogeneity:
        segments = self.segments
        return Homogeneity(
            root=self.root.homogeneity,
            mean=math.fsum(leaf.homogeneity for leaf in segments) / len(segments),
            weighted=weighted_homogeneity(self.root),
        )

    @property
    def earlier(self) -> Earlier:
        """What the tree made of its files, so that later ones are read to fit it."""
        types = {column.name: column.type for column in self.columns if not column.path}
        unused = [name for name in self.source.columns if name not in types]
        from_records = bool(bookkeeping(self.source.columns))
        return Earlier(self.source.reading, types, from_records, unused, self.rows)

    def revise_columns(self, columns: Iterable[Column]) -> None:
        """Put these in place of the columns of the same names, in the conditions too."""
        self.columns = tuple(columns)
        by_name = {column.name: column for column in self.columns}
        for node in self.root.walk():
            if node.parent and node.condition:
                column = by_name[node.condition.column.name]
                node.condition = replace(node.condition, column=column)
                node.rule = narrowed(node.parent.rule, node.condition)

    def node(self, name: str) -> Node:
        """The segment or branch of that name."""
        by_name = {node.name: node for node in self.root.walk()}
        if name not in by_name:
            raise unknown("segment", name, by_name)
        return by_name[name]
