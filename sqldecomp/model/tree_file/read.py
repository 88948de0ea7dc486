"""Reading a tree file of any format."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, field, structs

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.history import DAY, LAYOUTS, MAX_DAYS, History, Repeats, Swing
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.rules import AnyOf, Clause, NoneOf, Written
from sqldecomp.model.tree import (
    Basis,
    Cost,
    Expectation,
    Measure,
    Node,
    Sample,
    Source,
    Tally,
    Tree,
    Unnamed,
)
from sqldecomp.model.tree_file.older import upgraded
from sqldecomp.model.tree_file.typed import SavedOutput, SavedUnread, read_outputs
from sqldecomp.model.values import ORDERED, Type, Value, parse

Json = dict[str, Any]
_Count = Annotated[int, Meta(ge=0)]
_AS_WRITTEN = (
    "method",
    "min_size",
    "set_aside",
    "notes",
    "sample",
    "cost",
    "estimated",
    "options",
    "waiting",
    "repeats",
    "checksum",
)


class _Value(Struct):
    type: Type
    text: str
    dialect: str | None = None

    def read(self) -> Value:
        return parse(self.type, self.text, self.dialect)


class _Clause(Struct):
    any_of: "list[list[_Clause]] | None" = None
    none_of: "list[list[_Clause]] | None" = None
    sql: str | None = None
    dialect: str | None = None
    columns: tuple[str, ...] = ()
    column: str | None = None
    null: bool | None = None
    folded: bool = False
    only: list[_Value] | None = None
    without: tuple[_Value, ...] = ()
    above: _Value | None = None
    at_most: _Value | None = None

    def read(self, columns: Mapping[str, Column]) -> Clause:
        for kind, rules in ((AnyOf, self.any_of), (NoneOf, self.none_of)):
            if rules is not None:
                return kind(tuple(tuple(c.read(columns) for c in rule) for rule in rules))
        if self.sql is not None:
            if self.dialect is None:
                raise ValueError("a rule of your own does not name its dialect")
            return Written(self.sql, self.dialect, self.columns)
        if self.null is None:
            raise ValueError("a condition does not say whether NULL meets it")
        if self.column is None or self.column not in columns:
            raise ValueError(f"a condition names the unknown column {self.column!r}")
        above, at_most = (bound.read() if bound else None for bound in (self.above, self.at_most))
        if any(bound and bound.type not in ORDERED for bound in (above, at_most)):
            raise ValueError(f"a threshold on {self.column!r} is no number or time")
        only = None if self.only is None else tuple(value.read() for value in self.only)
        without = tuple(value.read() for value in self.without)
        return Condition(
            columns[self.column], only, without, above, at_most, self.null, self.folded
        )


class _Tally(Struct):
    present: int
    top: int
    values: dict[str, int] = field(default_factory=dict)
    histogram: tuple[int, ...] = ()
    withheld: tuple[int, ...] = ()
    filled: int | None = None

    def read(self, column: Column, dialect: str) -> Tally:
        if column.edges and len(self.histogram) != len(column.edges) + 1:
            raise ValueError(f"a histogram of {column.name!r} does not fit its bins")
        values = {parse(column.type, text, dialect): rows for text, rows in self.values.items()}
        return Tally(self.present, self.top, values, self.histogram, self.withheld, self.filled)


class _Expectation(Struct):
    not_null: bool = False
    filled: int | None = None
    unique: bool = False
    key: bool = False
    constant: bool = False
    usual: tuple[str, ...] = ()
    complete: bool = False
    windowed: bool = False

    def read(self) -> Expectation:
        usual = tuple(Value(Type.TEXT, text) for text in self.usual)
        return replace(Expectation(**structs.asdict(self)), usual=usual)


class _Rule(Struct):
    id: str
    parent: str | None
    name: str
    where: str
    test: tuple[_Clause, ...] = ()
    rest: bool = False
    basis: Basis | None = None
    kind_column: str | None = None
    then_by: tuple[str, ...] = ()
    typed: tuple[SavedOutput, ...] = ()


class _Figures(Struct):
    id: str
    name: str
    rows: int
    order: int | None
    columns: dict[str, _Tally]
    unnamed: Unnamed | None = None
    expected: dict[str, _Expectation] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    unread: tuple[SavedUnread, ...] = ()
    days: Annotated[tuple[_Count | None, ...], Meta(max_length=MAX_DAYS)] = ()
    swings: dict[str, Swing] = field(default_factory=dict)
    keys: dict[str, _Count] = field(default_factory=dict)
    retired: bool = False
    held: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)


class _File(Struct):
    method: str
    min_size: int
    rules: list[_Rule]
    source: Json
    estimated: bool
    notes: list[str]
    set_aside: dict[str, str]
    segments: list[_Figures]
    branches: list[_Figures]
    columns: Annotated[list[Json], Meta(min_length=1)]
    sample: Sample | None = None
    cost: Cost | None = None
    waiting: tuple[str, ...] = ()
    time: History | None = None
    first_day: date | None = None
    sliced: bool = False
    repeats: Repeats | None = None
    checksum: str | None = None
    options: Json = field(default_factory=dict)
    measured: list[Json] = field(default_factory=list)


def from_dict(data: Json) -> Tree:
    """Rebuild a tree. Raises ValueError, saying what is wrong, if the data is damaged."""
    file = convert(upgraded(data), _File)
    reading = ReadOptions.from_dict(convert(file.source.get("reading") or {}, Json))
    source = replace(convert(file.source | {"reading": {}}, Source), reading=reading)
    columns = {column.name: column for column in map(_column, file.columns)}
    nodes = _linked(file.rules, columns)
    root = nodes[file.rules[0].id]
    leaves = sorted(id for id, node in nodes.items() if not node.children)
    listed = [sorted(entry.id for entry in part) for part in (file.segments, file.branches)]
    if listed != [leaves, sorted(nodes.keys() - set(leaves))]:
        raise ValueError("its segments and branches are not those of its rules")
    for entry in file.segments + file.branches:
        _fill(nodes[entry.id], entry, columns, source.dialect)
        if first := file.first_day:
            days = enumerate(entry.days)
            nodes[entry.id].days = {first + n * DAY: rows for n, rows in days if rows is not None}
    if file.time and (file.time.column not in columns or file.time.layout not in LAYOUTS):
        raise ValueError("its time column is none of its columns, or has an unknown layout")
    _check_shape(root)
    _check_names([node.name for node in root.walk()])
    root.derive_rules()
    tree = Tree(
        source=source,
        columns=tuple(columns.values()),
        root=root,
        measured=tuple(map(_column, file.measured)),
        history=file.time and replace(file.time, sliced=file.sliced),
        **{name: getattr(file, name) for name in _AS_WRITTEN},
    )
    # Before there were checksums, only split saved a cost, and a name stayed equal to its id.
    if "checksum" not in data and tree.cost and all(id == n.name for id, n in nodes.items()):
        tree.checksum = tree.editable_digest
    return tree


def _linked(rules: list[_Rule], columns: Mapping[str, Column]) -> dict[str, Node]:
    if not rules or rules[0].parent is not None:
        raise ValueError("it has no root")
    nodes: dict[str, Node] = {}
    documents = {column.base for column in columns.values() if column.path}
    for rule in rules:
        parent = nodes.get(rule.parent or "")
        if rule.id in nodes or (nodes and not parent):
            raise ValueError("its segments and branches do not form one tree")
        test = tuple(clause.read(columns) for clause in rule.test)
        node = nodes[rule.id] = Node(parent, test, name=rule.name, where=rule.where, rest=rule.rest)
        node.basis, node.kind_column, node.then_by = rule.basis, rule.kind_column, rule.then_by
        node.outputs = read_outputs(rule.typed, documents)
        if parent:
            parent.children += (node,)
    return nodes


def _column(data: Json) -> Column:
    column = convert(data | {"edges": (), "nulls": ()}, Column)
    edges, nulls = (
        tuple(parse(column.type, text) for text in convert(data.get(key, []), list[str]))
        for key in ("edges", "nulls")
    )
    return replace(column, edges=edges, nulls=nulls)


def _fill(node: Node, entry: _Figures, columns: Mapping[str, Column], dialect: str) -> None:
    if entry.name not in (entry.id, node.name):
        if node.name != entry.id:
            raise ValueError(f"one node is named both {node.name!r} and {entry.name!r}")
        node.name = entry.name
    node.expected = {name: expectation.read() for name, expectation in entry.expected.items()}
    node.rows, node.order, node.measures = entry.rows, entry.order, entry.measures
    node.unread, node.unnamed = tuple(own.read() for own in entry.unread), entry.unnamed
    node.swings, node.key_counts, node.retired = entry.swings, entry.keys, entry.retired
    node.held = entry.held
    if not entry.columns.keys() <= columns.keys():
        raise ValueError(f"{node.name!r} counts a column that the tree lacks")
    node.tallies = {
        name: found.read(column, dialect)
        if (found := entry.columns.get(name))
        else Tally.of_nulls(node.rows, column)
        for name, column in columns.items()
    }
    if not all(0 <= t.present <= node.rows and t.top <= node.rows for t in node.tallies.values()):
        raise ValueError(f"the counts of {node.name!r} do not add up")


def _check_shape(root: Node) -> None:
    if root.rows < 1:
        raise ValueError("it has no rows")
    for node in root.walk():
        last = node.parent and node is node.parent.rest_below and len(node.parent.children) > 1
        if node.rest and not (last and root.rest_below and not node.children):
            raise ValueError(f"{node.name!r} takes the rest, but is not its parent's last segment")
        if node.parent and not (node.test or node.rest):
            raise ValueError(f"{node.name!r} has no test")
        if node.children and sum(child.rows for child in node.children) != node.rows:
            raise ValueError(f"the rows below {node.name!r} do not add up")
        if node.children and not root.rest_below:
            left, *right = (child.condition for child in node.children)
            if not left or right != [left.complement()]:
                raise ValueError(f"the sides below {node.name!r} are not each other's complement")


def _check_names(names: list[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if not name.strip():
            raise ValueError("a name is empty")
        if name in seen:
            raise ValueError(f"two nodes are named {name!r}")
        seen.add(name)
