"""Reading a tree file of any format."""

from collections.abc import Mapping
from dataclasses import replace

from msgspec import convert

from sqldecomp.model.columns import Column
from sqldecomp.model.history import LAYOUTS, History
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.tree import Node, Source, Tree
from sqldecomp.model.tree_file import Json
from sqldecomp.model.tree_file.contents import AS_THE_TREE_HAS_THEM, SavedTree, read_column
from sqldecomp.model.tree_file.older import upgraded
from sqldecomp.model.tree_file.rules import SavedRule
from sqldecomp.model.tree_file.typed import read_outputs

_MAY_BE_MISSING: Json = dict.fromkeys(("basis", "kind_column", "sample", "cost", "checksum"))


def from_dict(data: Json) -> Tree:
    """Rebuild a tree. Raises ValueError, saying what is wrong, if the data is damaged."""
    file = convert(_MAY_BE_MISSING | {"options": {}} | upgraded(data), SavedTree)
    reading = ReadOptions.from_dict(convert(file.source.get("reading") or {}, Json))
    source = replace(convert(file.source | {"reading": {}}, Source), reading=reading)
    columns = {column.name: column for column in map(read_column, file.columns)}
    nodes = _linked(file.rules, columns)
    root = nodes[file.rules[0].id]
    leaves = sorted(id for id, node in nodes.items() if not node.children)
    listed = [sorted(entry.id for entry in part) for part in (file.segments, file.branches)]
    if listed != [leaves, sorted(nodes.keys() - set(leaves))]:
        raise ValueError("its segments and branches are not those of its rules")
    for entry in file.segments + file.branches:
        entry.fill(nodes[entry.id], columns, source.dialect, file.first_day)
    if file.time and (file.time.column not in columns or file.time.layout not in LAYOUTS):
        raise ValueError("its time column is none of its columns, or has an unknown layout")
    _check_shape(root)
    _check_names([node.name for node in root.walk()])
    root.derive_rules()
    tree = Tree(
        source=source,
        columns=tuple(columns.values()),
        root=root,
        measured=tuple(map(read_column, file.measured)),
        history=History(file.time.column, file.time.layout, file.sliced) if file.time else None,
        **{name: getattr(file, name) for name in AS_THE_TREE_HAS_THEM},
    )
    # Before there were checksums, only split saved a cost, and a name stayed equal to its id.
    if "checksum" not in data and tree.cost and all(id == n.name for id, n in nodes.items()):
        tree.checksum = tree.editable_digest
    return tree


def _linked(rules: list[SavedRule], columns: Mapping[str, Column]) -> dict[str, Node]:
    if not rules or rules[0].parent is not None:
        raise ValueError("it has no root")
    nodes: dict[str, Node] = {}
    documents = {column.base for column in columns.values() if column.path}
    for rule in rules:
        parent = nodes.get(rule.parent or "")
        if rule.id in nodes or (nodes and not parent):
            raise ValueError("its segments and branches do not form one tree")
        node = nodes[rule.id] = rule.read(parent, columns)
        node.outputs = read_outputs(rule.typed, documents)
        if parent:
            parent.children += (node,)
    return nodes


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
