"""Writing a tree file."""

import json
from collections.abc import Callable

import msgspec

from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import Facts, facts_of
from sqldecomp.model.outputs.expectations import Expectations
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.tree_file import FORMAT, Json
from sqldecomp.model.tree_file.contents import (
    AS_THE_TREE_HAS_THEM,
    SavedTime,
    SavedTree,
    saved_column,
)
from sqldecomp.model.tree_file.figures import SavedFigures
from sqldecomp.model.tree_file.rules import SavedRule

_LINE = 100
_ON_ONE_LINE = ("columns", "measured", "typed", "items", "segments", "branches")


def to_dict(tree: Tree, sql: Callable[[Condition], str]) -> Json:
    expectations, history = Expectations(tree), tree.history

    def figures(node: Node) -> SavedFigures:
        facts = facts_to_dict(facts_of(tree, node), sql)
        return SavedFigures.of(tree, node, facts, expectations.of(node))

    contents = SavedTree(
        format=FORMAT,
        source=vars(tree.source) | {"reading": tree.source.reading.to_dict()},
        basis=tree.basis,
        kind_column=tree.kind_column,
        time=SavedTime(history.column, history.layout) if history else None,
        rules=[*map(SavedRule.of, tree.nodes)],
        rows=tree.rows,
        homogeneity=tree.homogeneity,
        first_day=min(tree.root.days, default=None),
        sliced=bool(history and history.sliced),
        segments=[*map(figures, tree.segments)],
        branches=[figures(node) for node in tree.nodes if node.children],
        columns=[*map(saved_column, tree.columns)],
        measured=[*map(saved_column, tree.measured)],
        **{name: getattr(tree, name) for name in AS_THE_TREE_HAS_THEM},
    )
    return dict(json.loads(msgspec.json.encode(contents)))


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


def facts_to_dict(facts: Facts, sql: Callable[[Condition], str]) -> Json:
    return {
        "own": [column.name for column in facts.own],
        "constant": {c.name: value and value.text for c, value in facts.constant.items()},
        "traits": [
            {"where": sql(trait.condition), "rows": trait.rows, "other_rows": trait.other_rows}
            for trait in facts.traits
        ],
    }
