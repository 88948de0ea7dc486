"""Writing a tree file: what people decide at the top, and the figures below."""

import json
from collections.abc import Callable
from dataclasses import asdict
from datetime import date
from decimal import Decimal
from typing import Any

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import Facts, facts_of
from sqldecomp.model.history import DAY
from sqldecomp.model.outputs.expectations import Expectations
from sqldecomp.model.rules import AnyOf, Clause, Rule, Written
from sqldecomp.model.tree import Expectation, Node, Tally, Tree
from sqldecomp.model.tree_file import FORMAT
from sqldecomp.model.tree_file.typed import output_to_dict, unread_to_dict
from sqldecomp.model.values import Value, plain

Json = dict[str, Any]
_LINE = 100
_ON_ONE_LINE = ("columns", "measured", "typed", "items", "segments", "branches")


def to_dict(tree: Tree, sql: Callable[[Condition], str]) -> Json:
    figures = {node: _figures(tree, node, facts_of(tree, node), sql) for node in tree.nodes}
    expectations, history = Expectations(tree), tree.history
    first_day = min(tree.root.days, default=None)
    for node, entry in figures.items():
        entry |= _past(node, first_day)
        if expected := expectations.of(node):
            entry["expected"] = {name: _expectation_to_dict(e) for name, e in expected.items()}
    return {
        "format": FORMAT,
        "method": tree.method,
        "options": dict(tree.options),
        "min_size": tree.min_size,
        "source": asdict(tree.source)
        | {"documents": list(tree.source.documents)}
        | {"columns": list(tree.source.columns), "reading": tree.source.reading.to_dict()},
        "basis": tree.basis and tree.basis.value,
        "kind_column": tree.kind_column,
        **({"time": {"column": history.column, "layout": history.layout}} if history else {}),
        "rules": [_rule(node) for node in tree.nodes],
        "set_aside": dict(tree.set_aside),
        # From here on, each count may change any line.
        "rows": tree.rows,
        "homogeneity": asdict(tree.homogeneity),
        "estimated": tree.estimated,
        "sample": asdict(tree.sample) if tree.sample else None,
        "cost": asdict(tree.cost) if tree.cost else None,
        "checksum": tree.checksum,
        "notes": list(tree.notes),
        **({"waiting": list(tree.waiting)} if tree.waiting else {}),
        **({"first_day": first_day.isoformat()} if first_day else {}),
        **({"sliced": True} if history and history.sliced else {}),
        **({"repeats": asdict(tree.repeats)} if tree.repeats else {}),
        "segments": [entry for node, entry in figures.items() if not node.children],
        "branches": [entry for node, entry in figures.items() if node.children],
        "columns": [_column_to_dict(column) for column in tree.columns],
        **({"measured": [*map(_column_to_dict, tree.measured)]} if tree.measured else {}),
    }


def to_text(data: object, indent: str = "", key: str = "") -> str:
    """Lay JSON out for git: a column, a node's figures and whatever is short have one line each."""
    flat = json.dumps(data, ensure_ascii=False)
    if not isinstance(data, dict | list) or len(flat) <= _LINE:
        return flat
    if isinstance(data, dict) and key in _ON_ONE_LINE and not data.get("items"):
        return flat
    inner = indent + " "
    if isinstance(data, list):
        items = [to_text(item, inner, key) for item in data]
    else:
        items = [f"{to_text(name)}: {to_text(item, inner, name)}" for name, item in data.items()]
    return f"{flat[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{flat[-1]}"


def _rule(node: Node) -> Json:
    # The id is the name as it was saved, so that a name can be edited in one place.
    data: Json = {"name": node.name, "id": node.name, "parent": node.parent and node.parent.name}
    data["where"] = node.where
    data |= {"rest": True} if node.rest else {"test": _clauses(node.test)}
    if node.basis:
        data |= {"basis": node.basis.value, "kind_column": node.kind_column}
    if node.then_by:
        data["then_by"] = list(node.then_by)
    typed = [*map(output_to_dict, node.outputs)]
    return data | {"typed": typed} if typed else data


def _clauses(rule: Rule) -> list[Json]:
    return [_clause(clause) for clause in rule]


def _clause(clause: Clause) -> Json:
    if isinstance(clause, Condition):
        return _condition_to_dict(clause)
    if isinstance(clause, Written):
        return {"sql": clause.sql, "dialect": clause.dialect, "columns": list(clause.columns)}
    return {"any_of" if isinstance(clause, AnyOf) else "none_of": [*map(_clauses, clause.rules)]}


def _figures(tree: Tree, node: Node, facts: Facts, sql: Callable[[Condition], str]) -> Json:
    return {
        "name": node.name,
        "id": node.name,
        **({"rest": True} if node.rest else {}),
        "rows": node.rows,
        "homogeneity": node.homogeneity,
        "where": node.where,
        **({"estimated": True} if tree.estimated else {}),
        "order": node.order,
        **({"unnamed": asdict(node.unnamed)} if node.unnamed else {}),
        **({"measures": _measures(node)} if node.measures else {}),
        **({"unread": [*map(unread_to_dict, node.unread)]} if node.unread else {}),
        **({"held": node.held} if node.held else {}),
        "facts": facts_to_dict(facts, sql),
        "columns": {name: _tally_to_dict(t) for name, t in node.tallies.items() if t.present},
    }


def _past(node: Node, first_day: date | None) -> Json:
    """Write what only `check` compares."""
    days = []
    if node.days and first_day:
        length = (max(node.days) - first_day).days + 1
        days = [node.days.get(first_day + n * DAY) for n in range(length)]
    swings = {name: list(swing) for name, swing in node.swings.items() if name in node.tallies}
    data = {"days": days, "swings": swings, "keys": dict(node.key_counts), "retired": node.retired}
    return {key: value for key, value in data.items() if value}


def facts_to_dict(facts: Facts, sql: Callable[[Condition], str]) -> Json:
    return {
        "own": [column.name for column in facts.own],
        "constant": {c.name: value and value.text for c, value in facts.constant.items()},
        "traits": [
            {"where": sql(trait.condition), "rows": trait.rows, "other_rows": trait.other_rows}
            for trait in facts.traits
        ],
    }


def _measures(node: Node) -> Json:
    """Write exact figures as text, since a reader of JSON would round them to doubles."""
    return {
        name: {key: plain(v) if isinstance(v, Decimal) else v for key, v in vars(measure).items()}
        for name, measure in node.measures.items()
    }


def _column_to_dict(column: Column) -> Json:
    saved = {k: v for k, v in vars(column).items() if k not in ("collation", "in_document")}
    saved["decodes"] = list(column.decodes)
    optional = ("stray_paths", "decodes", "quotes_numbers")
    saved = {k: v for k, v in saved.items() if v or k not in optional}
    return saved | {
        "type": column.type.value,
        "path": list(column.path),
        "reading": column.reading.value,
        "nulls": [null.text for null in column.nulls],
        "kind": column.role.value,
        "edges": [edge.text for edge in column.edges],
    }


def _expectation_to_dict(expectation: Expectation) -> Json:
    data = vars(expectation) | {"usual": [value.text for value in expectation.usual]}
    return {key: value for key, value in data.items() if value}


def _tally_to_dict(tally: Tally) -> Json:
    data: Json = {"present": tally.present, "top": tally.top}
    if tally.values:
        data["values"] = {value.text: rows for value, rows in tally.values.items()}
    if tally.histogram:
        data["histogram"] = list(tally.histogram)
    if tally.withheld:
        data["withheld"] = list(tally.withheld)
    if tally.filled is not None:
        data["filled"] = tally.filled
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
    return data | {"null": condition.null} | ({"folded": True} if condition.folded else {})


def _value_to_dict(value: Value) -> Json:
    data = {"type": value.type.value, "text": value.text}
    return data | {"dialect": value.dialect} if value.dialect else data
