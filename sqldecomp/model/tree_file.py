"""Trees as JSON-ready data, and back. docs/tree-file.md describes the format."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, field

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.tree import Cost, Node, Sample, Source, Tally, Tree
from sqldecomp.model.values import ORDERED, Type, Value, parse

FORMAT = 1
Json = dict[str, Any]


def to_dict(tree: Tree, sql: Callable[[Condition], str]) -> Json:
    ids = {node: number for number, node in enumerate(tree.nodes)}
    return {
        "format": FORMAT,
        "method": tree.method,
        "min_size": tree.min_size,
        "rows": tree.rows,
        "homogeneity": asdict(tree.homogeneity),
        "source": asdict(tree.source)
        | {"columns": list(tree.source.columns), "reading": tree.source.reading.to_dict()},
        "estimated": tree.estimated,
        "sample": asdict(tree.sample) if tree.sample else None,
        "cost": asdict(tree.cost) if tree.cost else None,
        "notes": list(tree.notes),
        "set_aside": dict(tree.set_aside),
        "segments": [_node_to_dict(tree, node, ids, sql) for node in ids if not node.children],
        "branches": [_node_to_dict(tree, node, ids, sql) for node in ids if node.children],
        "columns": [_column_to_dict(column) for column in tree.columns],
    }


def _column_to_dict(column: Column) -> Json:
    return vars(column) | {
        "type": column.type.value,
        "path": list(column.path),
        "reading": column.reading.value,
        "kind": column.kind.value,
        "edges": [edge.text for edge in column.edges],
    }


def _node_to_dict(
    tree: Tree, node: Node, ids: Mapping[Node, int], sql: Callable[[Condition], str]
) -> Json:
    facts = facts_of(tree, node)
    return {
        "name": node.name,
        "rows": node.rows,
        "homogeneity": node.homogeneity,
        "where": node.where,
        **({"estimated": True} if tree.estimated else {}),
        "facts": {
            "constant": {c.name: value and value.text for c, value in facts.constant.items()},
            "always_null": [column.name for column in facts.always_null],
            "traits": [
                {"where": sql(trait.condition), "rows": trait.rows, "other_rows": trait.other_rows}
                for trait in facts.traits
            ],
        },
        "id": ids[node],
        "parent": ids[node.parent] if node.parent else None,
        "order": node.order,
        "condition": _condition_to_dict(node.condition) if node.condition else None,
        "columns": {name: _tally_to_dict(tally) for name, tally in node.tallies.items()},
    }


def _tally_to_dict(tally: Tally) -> Json:
    data: Json = {"present": tally.present, "top": tally.top}
    if tally.values:
        data["values"] = {value.text: rows for value, rows in tally.values.items()}
    if tally.histogram:
        data["histogram"] = list(tally.histogram)
    return data


def _condition_to_dict(condition: Condition) -> Json:
    data: Json = {"column": condition.column.name}
    if condition.only is not None:
        data["only"] = [_value_to_dict(value) for value in condition.only]
    if condition.without:
        data["without"] = [_value_to_dict(value) for value in condition.without]
    if condition.above:
        data["above"] = _value_to_dict(condition.above)
    if condition.at_most:
        data["at_most"] = _value_to_dict(condition.at_most)
    return data | {"null": condition.null}


def _value_to_dict(value: Value) -> Json:
    data = {"type": value.type.value, "text": value.text}
    return data | {"dialect": value.dialect} if value.dialect else data


class _Value(Struct):
    type: Type
    text: str
    dialect: str | None = None

    def read(self) -> Value:
        return parse(self.type, self.text, self.dialect)


class _Condition(Struct):
    column: str
    null: bool
    only: list[_Value] | None = None
    without: tuple[_Value, ...] = ()
    above: _Value | None = None
    at_most: _Value | None = None

    def read(self, columns: Mapping[str, Column]) -> Condition:
        if self.column not in columns:
            raise ValueError(f"a condition names the unknown column {self.column!r}")
        above, at_most = (bound.read() if bound else None for bound in (self.above, self.at_most))
        if any(bound and bound.type not in ORDERED for bound in (above, at_most)):
            raise ValueError(f"a threshold on {self.column!r} is no number or time")
        only = None if self.only is None else tuple(value.read() for value in self.only)
        without = tuple(value.read() for value in self.without)
        return Condition(columns[self.column], only, without, above, at_most, self.null)


class _Tally(Struct):
    present: int
    top: int
    values: dict[str, int] = field(default_factory=dict)
    histogram: tuple[int, ...] = ()

    def read(self, column: Column, dialect: str) -> Tally:
        if column.edges and len(self.histogram) != len(column.edges) + 1:
            raise ValueError(f"a histogram of {column.name!r} does not fit its bins")
        values = {parse(column.type, text, dialect): rows for text, rows in self.values.items()}
        return Tally(self.present, self.top, values, self.histogram)


class _Node(Struct):
    id: int
    parent: int | None
    name: str
    where: str
    rows: int
    order: int | None
    condition: _Condition | None
    columns: dict[str, _Tally]


class _File(Struct):
    method: str
    min_size: int
    source: Json
    estimated: bool
    notes: list[str]
    set_aside: dict[str, str]
    segments: list[_Node]
    branches: list[_Node]
    columns: Annotated[list[Json], Meta(min_length=1)]
    sample: Sample | None = None
    cost: Cost | None = None


def from_dict(data: Json) -> Tree:
    """Rebuild a tree. Raises ValueError, saying what is wrong, if the data is damaged."""
    file = convert(data, _File)
    reading = ReadOptions.from_dict(convert(file.source.get("reading") or {}, Json))
    source = replace(convert(file.source | {"reading": {}}, Source), reading=reading)
    columns = {column.name: column for column in map(_column, file.columns)}
    children: dict[int | None, list[_Node]] = {}
    for entry in sorted(file.segments + file.branches, key=lambda entry: entry.id):
        children.setdefault(entry.parent, []).append(entry)
    if len(children.get(None, ())) != 1:
        raise ValueError("it must have exactly one root")

    root = Node()
    waiting = [(root, children.pop(None)[0])]
    while waiting:
        node, entry = waiting.pop()
        _fill(node, entry, columns, source.dialect)
        if below := children.pop(entry.id, []):
            _split(node, below, columns)
            waiting += zip(node.children, below, strict=True)
    if children or len(root.leaves()) != len(file.segments):
        raise ValueError("its segments and branches do not form one tree")
    if root.rows < 1:
        raise ValueError("it has no rows")
    _check_names([node.name for node in root.walk()])
    run = (file.set_aside, file.notes, file.sample, file.cost, file.estimated)
    return Tree(source, file.method, file.min_size, tuple(columns.values()), root, *run)


def _column(data: Json) -> Column:
    column = convert(data | {"edges": ()}, Column)
    edges = convert(data.get("edges"), list[str])
    return replace(column, edges=tuple(parse(column.type, text) for text in edges))


def _fill(node: Node, entry: _Node, columns: Mapping[str, Column], dialect: str) -> None:
    node.name, node.where, node.rows, node.order = entry.name, entry.where, entry.rows, entry.order
    if entry.columns.keys() != columns.keys():
        raise ValueError(f"{node.name!r} counts other columns than the tree has")
    node.tallies = {name: entry.columns[name].read(c, dialect) for name, c in columns.items()}
    if not all(0 <= t.present <= node.rows and t.top <= node.rows for t in node.tallies.values()):
        raise ValueError(f"the counts of {node.name!r} do not add up")


def _split(node: Node, below: list[_Node], columns: Mapping[str, Column]) -> None:
    conditions = [entry.condition and entry.condition.read(columns) for entry in below]
    if not conditions[0] or conditions != [child.condition for child in node.split(conditions[0])]:
        raise ValueError(f"the two sides below {node.name!r} are not each other's complement")
    if sum(entry.rows for entry in below) != node.rows:
        raise ValueError(f"the rows below {node.name!r} do not add up")


def _check_names(names: list[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if not name.strip():
            raise ValueError("a name is empty")
        if name in seen:
            raise ValueError(f"two nodes are named {name!r}")
        seen.add(name)
