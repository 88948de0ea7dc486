"""Trees of segments, and their homogeneity."""

import copy
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import InitVar, dataclass, field
from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any

from sqldecomp.errors import unknown
from sqldecomp.model.columns import Column, Reading
from sqldecomp.model.conditions import Condition
from sqldecomp.model.history import History, Repeats, Swing
from sqldecomp.model.names import REST_NAME, digest
from sqldecomp.model.outputs.typed import Misfit, Output, Unread, all_outputs
from sqldecomp.model.paths import DOCUMENT, bookkeeping, stem
from sqldecomp.model.read_options import NO_OPTIONS, Earlier, ReadOptions
from sqldecomp.model.rules import Rule, all_conditions, any_of, narrowed, none_of, rewritten
from sqldecomp.model.values import Type, Value

Held = Mapping[str, Mapping[str, Mapping[str, int]]]
"""Values in documents, by what holds them, their key and their JSON type. See documents/held.py."""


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
    documents: tuple[str, ...] = ()
    """Those of them that are opened, though some may have no keys yet."""
    reading: ReadOptions = NO_OPTIONS
    """How its files were read."""
    row_weight: str | None = None
    """The column that says how many rows each stored row stands for."""
    learn_where: str | None = None
    """The figures count only the rows in scope that meet this. The rules are for all."""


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
    withheld: tuple[int, ...] = ()
    """On a root: the rows of each common label that is not among `values`, the most first."""
    filled: int | None = None
    """Where placeholders such as '' are withheld: the rows that hold a real value."""

    @staticmethod
    def of_nulls(rows: int, column: Column) -> "Tally":
        return Tally(0, rows, histogram=(0,) * (len(column.edges) + 1) if column.edges else ())

    @property
    def agreeing(self) -> int:
        """The numerator of homogeneity, which is 0 when no value occurs twice."""
        return self.top if self.top > 1 else 0


@dataclass(frozen=True)
class Expectation:
    """What a narrow segment says of one of its columns, until the data contradicts it."""

    not_null: bool = False
    filled: int | None = None
    """Where some rows are NULL and all are enough to tell: the percentage that is not, roughly."""
    unique: bool = False
    key: bool = False
    """The children name their parent by it. That lasts, even once a value repeats."""
    constant: bool = False
    usual: tuple[Value, ...] = ()
    complete: bool = False
    """It has no values but the usual ones."""
    windowed: bool = False
    """Only a window's rows were counted, so the claims wait for a count of all."""


@dataclass(frozen=True)
class Measure:
    """One number column's figures among the rows of one node. Those withheld are None."""

    values: int
    """Rows that hold a finite number."""
    sum: Decimal | None = None
    share: float | None = None
    """Of the root's sum or, where that is withheld, of the segments' that are not."""
    mean: float | None = None
    median: Decimal | None = None
    rounded: bool = False
    """Too few rows share the median, so a number between its neighbours stands for it."""


@dataclass(frozen=True)
class Unnamed:
    """How many of a kind column's values have no segment, and so are in its node's `other`."""

    rare: int = 0
    """Those with fewer rows than a segment needs."""
    large: int = 0
    """Those with enough: past the limit of kinds, dropped, or waiting for `update`."""
    odd: int = 0
    """Those that name no kind, such as UUIDs."""


class Basis(StrEnum):
    COLUMN = "column"
    SHAPES = "shapes"
    VALUES = "values"


@dataclass(eq=False, repr=False)
class Node:
    """The rows that meet a rule. A node without children is a segment."""

    above: InitVar["Node | None"] = None
    own_test: InitVar[Rule] = ()
    whole_rule: InitVar[Rule] = ()
    name: str = ""
    where: str = ""
    """The whole rule, with the scope, as SQL in the source's dialect."""
    rows: int = 0
    order: int | None = None
    """The place of this node's split, among those of the tree from first to last."""
    rest: bool = False
    """It takes its parent's rows that no other segment does, and is that one's last child."""
    basis: Basis | None = None
    """What tells its children apart, where the method `kinds` made them."""
    kind_column: str | None = None
    unnamed: Unnamed | None = None
    """None without a kind column, and in a tree that was saved before these were counted."""
    then_by: tuple[str, ...] = ()
    """The further keys of --by. They part its children or, in a segment, would part it."""
    expected: Mapping[str, Expectation] = field(default_factory=dict)
    """As last saved, for each column that the node has ever filled. See model/outputs."""
    measures: Mapping[str, Measure] = field(default_factory=dict)
    outputs: tuple[Output, ...] = ()
    """Its typed columns. `other` has none, and a root that is split only those that its segments
    share."""
    unread: tuple[Unread, ...] = ()
    """For a segment: the values that none of them reads."""
    held: Held = field(default_factory=dict)
    """For a segment, at each place that the tree names. An older tree has none."""
    misfits: tuple[Misfit, ...] = ()
    """Right after a count: the values for which it had to widen or add some. They are not saved."""
    strays: Mapping[str, int] = field(default_factory=dict)
    """For a segment's keys that have columns of strays: the values that their first one leaves."""
    days: Mapping[date, int] = field(default_factory=dict)
    """Its rows on each day that is known."""
    swings: Mapping[str, Swing] = field(default_factory=dict)
    """For the columns of which a sample showed enough."""
    retired: bool = False
    """Its rows had stopped coming when it was last counted."""
    gone: tuple[str, ...] = ()
    """The keys that had stopped coming, though its older rows have them."""

    def __post_init__(self, above: "Node | None", own_test: Rule, whole_rule: Rule) -> None:
        # These are no fields, since pandas copies a dataclass's fields and all that they link to.
        self.parent = above
        self.test = own_test
        """What sets the node apart from its siblings."""
        self.rule = whole_rule
        self.children: tuple[Node, ...] = ()
        self.tallies: Mapping[str, Tally] = {}
        self.describe: Callable[[Node], dict[str, Any]] | None = None
        """On a root: its tree's way to tell a node's facts."""

    @property
    def facts(self) -> dict[str, Any]:
        """Its `own`, `constant` and `always_null` columns, and its `traits`."""
        root = self
        while root.parent:
            root = root.parent
        assert root.describe, "the trees that users get have it"
        return root.describe(self)

    def __repr__(self) -> str:
        return f"Node(name={self.name!r}, rows={self.rows}, where={self.where!r})"

    @property
    def tests_above(self) -> Rule:
        """Gather its own test and those above it. A branch's rule may also list its segments."""
        return narrowed(self.parent.tests_above, *self.test) if self.parent else ()

    @property
    def homogeneity(self) -> float:
        agreeing = sum(tally.agreeing for tally in self.tallies.values())
        return agreeing / (self.rows * len(self.tallies)) if self.rows else 0.0

    @property
    def condition(self) -> Condition | None:
        """The node's test, if that is a single condition."""
        first, *others = self.test or (None,)
        return first if isinstance(first, Condition) and not others else None

    def split(self, condition: Condition) -> tuple["Node", ...]:
        """Send the rows that meet the condition left, and all others right."""
        return self.branch([(condition,), (condition.complement(),)])

    def branch(self, tests: Iterable[Rule]) -> tuple["Node", ...]:
        """Give the node a child for each test. No row may be able to meet two of them."""
        self.children = tuple(Node(self, test, narrowed(self.rule, *test)) for test in tests)
        return self.children

    def unsplit(self) -> None:
        self.children, self.order, self.unnamed = (), None, None
        self.basis, self.kind_column, self.then_by = None, None, ()

    def add_child(self, child: "Node") -> None:
        """Put a node after the others, but before `other`."""
        child.parent, rest = self, self.rest_below
        self.children = (*self.children[:-1], child, rest) if rest else (*self.children, child)

    def number_splits(self) -> None:
        """Put new branches after the old ones, and close the gaps of those that are gone."""
        branches = [node for node in self.walk() if node.children]
        branches.sort(key=lambda node: (node.order is None, node.order))
        for order, node in enumerate(branches, start=1):
            node.order = order

    def add_rest(self) -> None:
        """Give a root the segment for all rows that its tests leave."""
        self.children += (Node(self, name=REST_NAME, rest=True),)
        self.derive_rules()

    def derive_rules(self) -> None:
        """Work out the rules below a root from their tests.

        A branch with an `other` of its own holds all rows of its test, and any other branch just
        those of its segments.
        """
        nodes = [node for node in self.walk() if not node.rest]
        self.rule = ()
        for node in nodes:
            if node.parent:
                node.rule = narrowed(node.parent.rule, *node.test)
        if not self.rest_below:
            return
        held: dict[Node, Rule] = {}
        for node in reversed(nodes):
            below: Rule = ()
            if rest := node.rest_below:
                rest.test = none_of(held[child] for child in node.children[:-1])
                rest.rule = narrowed(node.rule, *rest.test)
            elif node.children:
                below = any_of(held[child] for child in node.children)
            held[node], node.rule = narrowed(node.test, *below), narrowed(node.rule, *below)

    @property
    def rest_below(self) -> "Node | None":
        return self.children[-1] if self.children and self.children[-1].rest else None

    def copy(self) -> "Node":
        """Copy a root and all below it."""
        twins = {node: copy.copy(node) for node in self.walk()}
        for node, twin in twins.items():
            twin.parent = node.parent and twins[node.parent]
            twin.children = tuple(twins[child] for child in node.children)
        return twins[self]

    def rebind(self, columns: Mapping[str, Column]) -> None:
        """Make the rules below a root test these columns, in place of those of their keys."""

        def name(old: str) -> str:
            return columns[old].name if old in columns else old

        for node in self.walk():
            node.test = rewritten(node.test, lambda c: c.on(columns[c.column.name]))
            node.kind_column = node.kind_column and name(node.kind_column)
            node.then_by = tuple(map(name, node.then_by))
        self.derive_rules()

    def walk(self) -> Iterator["Node"]:
        """This node and all below it: parents first, left before right."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if not node.children]

    def named_leaves(self) -> list["Node"]:
        """The segments that `--segments` counts: all but each `other`."""
        return [leaf for leaf in self.leaves() if not leaf.rest]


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
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those that the run was given, by their names in Python."""
    measured: tuple[Column, ...] = ()
    """The columns of --measure, which need not be among those in use."""
    waiting: tuple[str, ...] = ()
    """The new kinds that `check --accept` left in `other`, for `update` to name."""
    history: History | None = None
    repeats: Repeats | None = None
    repeats_by_day: Mapping[date, int] = field(default_factory=dict)
    """Right after a count. They are not saved."""
    checksum: str | None = None
    """What `editable_digest` was when split made the tree. None once it has been counted anew."""

    @property
    def editable_digest(self) -> str:
        """Sum up what people may change by hand: the nodes' names and the typed columns."""
        named = [
            [node.name, *([output.name, output.form] for _, output in all_outputs(node.outputs))]
            for node in self.nodes
        ]
        return digest(json.dumps(named))

    @property
    def revised(self) -> bool:
        """Tell whether it holds anything that running the same split again would not give."""
        return self.checksum != self.editable_digest

    @property
    def rows(self) -> int:
        return self.root.rows

    @property
    def basis(self) -> Basis | None:
        return self.root.basis

    @property
    def kind_column(self) -> str | None:
        return self.root.kind_column

    @property
    def nodes(self) -> list[Node]:
        return list(self.root.walk())

    @property
    def segments(self) -> list[Node]:
        return self.root.leaves()

    @property
    def ruled_columns(self) -> list[Column]:
        found = (c.column for node in self.root.walk() for c in all_conditions(node.test))
        return list(dict.fromkeys(found))

    @property
    def homogeneity(self) -> Homogeneity:
        segments = [leaf for leaf in self.segments if leaf.rows or not leaf.rest]
        return Homogeneity(
            root=self.root.homogeneity,
            mean=math.fsum(leaf.homogeneity for leaf in segments) / len(segments),
            weighted=weighted_homogeneity(self.root),
        )

    @property
    def knows_its_keys(self) -> bool:
        """Tell whether a JSON key that the tree lacks is new. Format 1 did not save --exclude."""
        has_keys = any(column.steps for column in self.columns)
        return not has_keys or any(node.outputs for node in self.nodes)

    @property
    def earlier(self) -> Earlier:
        """What the tree made of its files, so that later ones are read to fit it."""
        types = {column.name: column.type for column in self.columns if not column.path}
        unused = [name for name in self.source.columns if name not in types]
        from_records = bool(bookkeeping(self.source.columns))
        # Of a key's two types, the numbers come last and count.
        values = sorted(self.columns, key=lambda column: column.type is not Type.TEXT)
        keys = {
            stem(c.path): c.type
            for c in values
            if c.base == DOCUMENT and c.reading is Reading.VALUE
        }
        return Earlier(self.source.reading, types, from_records, unused, self.rows, keys)

    def revise_columns(self, columns: Iterable[Column]) -> None:
        """Put these in place of the columns of the same names, in the conditions too."""
        self.columns = tuple(columns)
        self.root.rebind({column.name: column for column in self.columns})

    def swing(self, leaf: Node | None, column: str) -> Swing | None:
        """Give a segment's own swing or, where that is not known, the widest of any segment."""
        if leaf and column in leaf.swings:
            return leaf.swings[column]
        known = [other.swings[column] for other in self.segments if column in other.swings]
        values = [swing.values for swing in known if swing.values is not None]
        return Swing(max(s.filled for s in known), max(values, default=None)) if known else None

    def node(self, name: str) -> Node:
        """The segment or branch of that name."""
        by_name = {node.name: node for node in self.root.walk()}
        if name not in by_name:
            raise unknown("segment", name, by_name)
        return by_name[name]
