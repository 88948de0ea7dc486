"""Trees as JSON-ready data, and back. docs/tree-file.md describes the format."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from sqldecomp.model.columns import Column, Kind, Reading
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.tree import Cost, Node, Sample, Source, Tally, Tree
from sqldecomp.model.values import ORDERED, Type, Value, parse

FORMAT = 1
Json = dict[str, Any]
T = TypeVar("T")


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


def from_dict(data: Json) -> Tree:
    """Rebuild a tree. Raises ValueError, saying what is wrong, if the data is damaged."""
    source = _source(_get(data, "source", dict))
    columns = {column.name: column for column in map(_column, _items(data, "columns", dict))}
    if not columns:
        raise ValueError("it has no columns")
    listed = _items(data, "segments", dict) + _items(data, "branches", dict)
    children: dict[int | None, list[Json]] = {}
    for entry in sorted(listed, key=lambda entry: _get(entry, "id", int)):
        children.setdefault(_optional(entry, "parent", int), []).append(entry)
    if len(children.get(None, ())) != 1:
        raise ValueError("it must have exactly one root")

    root = Node()
    waiting = [(root, children.pop(None)[0])]
    while waiting:
        node, entry = waiting.pop()
        _fill(node, entry, columns, source.dialect)
        if below := children.pop(entry["id"], []):
            _split(node, below, columns)
            node.order = _get(entry, "order", int)
            waiting += zip(node.children, below, strict=True)
    if children or len(root.leaves()) != len(data["segments"]):
        raise ValueError("its segments and branches do not form one tree")
    if root.rows < 1:
        raise ValueError("it has no rows")
    _check_names([node.name for node in root.walk()])
    sample = _optional(data, "sample", dict)
    cost = _optional(data, "cost", dict)
    return Tree(
        source=source,
        method=_get(data, "method", str),
        min_size=_get(data, "min_size", int),
        columns=tuple(columns.values()),
        root=root,
        set_aside={name: str(why) for name, why in _get(data, "set_aside", dict).items()},
        notes=_items(data, "notes", str),
        sample=Sample(_get(sample, "rows", int), _get(sample, "repeatable", bool))
        if sample
        else None,
        cost=Cost(_get(cost, "statements", int), _get(cost, "column_reads", int)) if cost else None,
        estimated=_get(data, "estimated", bool),
    )


def _source(data: Json) -> Source:
    return Source(
        dialect=_get(data, "dialect", str),
        table=_get(data, "table", str),
        columns=tuple(_items(data, "columns", str)),
        reading=ReadOptions.from_dict(_optional(data, "reading", dict) or {}),
        **{key: _optional(data, key, str) for key in ("schema", "catalog", "query", "where")},
    )


def _column(data: Json) -> Column:
    type = Type(_get(data, "type", str))
    return Column(
        name=_get(data, "name", str),
        type=type,
        engine_type=_get(data, "engine_type", str),
        base=_get(data, "base", str),
        path=tuple(_items(data, "path", str)),
        reading=Reading(_get(data, "reading", str)),
        presence=_get(data, "presence", str),
        group=_get(data, "group", str),
        loose=_get(data, "loose", bool),
        composite=_get(data, "composite", bool),
        kind=Kind(_get(data, "kind", str)),
        edges=tuple(parse(type, text) for text in _items(data, "edges", str)),
    )


def _fill(node: Node, data: Json, columns: Mapping[str, Column], dialect: str) -> None:
    node.name = _get(data, "name", str)
    node.where = _get(data, "where", str)
    node.rows = _get(data, "rows", int)
    tallies = _get(data, "columns", dict)
    node.tallies = {
        name: _tally(_get(tallies, name, dict), column, dialect) for name, column in columns.items()
    }
    if not all(0 <= t.present <= node.rows and t.top <= node.rows for t in node.tallies.values()):
        raise ValueError(f"the counts of {node.name!r} do not add up")


def _tally(data: Json, column: Column, dialect: str) -> Tally:
    values = _optional(data, "values", dict) or {}
    histogram = _items(data, "histogram", int) if column.edges else []
    if column.edges and len(histogram) != len(column.edges) + 1:
        raise ValueError(f"a histogram of {column.name!r} does not fit its bins")
    return Tally(
        present=_get(data, "present", int),
        top=_get(data, "top", int),
        values={parse(column.type, text, dialect): _get(values, text, int) for text in values},
        histogram=tuple(histogram),
    )


def _split(node: Node, below: list[Json], columns: Mapping[str, Column]) -> None:
    conditions = [_condition(_get(entry, "condition", dict), columns) for entry in below]
    if conditions != [child.condition for child in node.split(conditions[0])]:
        raise ValueError(f"the two sides below {node.name!r} are not each other's complement")
    if sum(_get(entry, "rows", int) for entry in below) != node.rows:
        raise ValueError(f"the rows below {node.name!r} do not add up")


def _condition(data: Json, columns: Mapping[str, Column]) -> Condition:
    name = _get(data, "column", str)
    if name not in columns:
        raise ValueError(f"a condition names the unknown column {name!r}")
    above, at_most = (
        _value(_get(data, key, dict)) if key in data else None for key in ("above", "at_most")
    )
    if any(bound and bound.type not in ORDERED for bound in (above, at_most)):
        raise ValueError(f"a threshold on {name!r} is no number or time")
    only, without = (
        tuple(map(_value, _items(data, key, dict))) if key in data else None
        for key in ("only", "without")
    )
    return Condition(columns[name], only, without or (), above, at_most, _get(data, "null", bool))


def _value(data: Json) -> Value:
    type = Type(_get(data, "type", str))
    return parse(type, _get(data, "text", str), _optional(data, "dialect", str))


def _check_names(names: list[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if not name.strip():
            raise ValueError("a name is empty")
        if name in seen:
            raise ValueError(f"two nodes are named {name!r}")
        seen.add(name)


def _get(data: Json, key: str, kind: type[T]) -> T:
    found = data.get(key)
    if not isinstance(found, kind):
        raise ValueError(f"{key!r} is missing or of the wrong type")
    return found


def _optional(data: Json, key: str, kind: type[T]) -> T | None:
    return None if data.get(key) is None else _get(data, key, kind)


def _items(data: Json, key: str, kind: type[T]) -> list[T]:
    items = _get(data, key, list)
    if not all(isinstance(item, kind) for item in items):
        raise ValueError(f"{key!r} holds an item of the wrong type")
    return list(items)
