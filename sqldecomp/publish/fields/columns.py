"""The columns that a node's fields become, as the user's settings shape them."""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqldecomp.model.outputs.typed import Form, Output
from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.models.options import Options
from sqldecomp.publish.models.plan import Plan
from sqldecomp.sqlgen.dialect import get_dialect

Trail = tuple[tuple[str, ...], ...]
"""A typed column's key, after those of the arrays and maps that it lies in."""


class Shaped(NamedTuple):
    name: str
    form: Form | None
    """None for one of the table's columns that keeps its type."""
    description: str


class Models:
    """The narrow models of a tree, with their children."""

    def __init__(self, tree: Tree, options: Options) -> None:
        # An estimated tree gets no narrow models, but its columns' names are the same.
        tree = copy.copy(tree)
        tree.estimated = False
        narrow = Options(
            prefix=options.prefix,
            children=True,
            shared_children=options.shared_children,
            settings=options.settings,
        )
        self._plan = Plan.of(tree, get_dialect(tree.source.dialect), narrow)

    def description(self, node: Node) -> str:
        said = self._plan.said(self._plan.names.nodes[node])
        return str(said.model.get("description", ""))

    def columns(self, node: Node) -> dict[Trail, list[Shaped]]:
        """Give a node's columns. A branch has those of its segments."""
        found: dict[Trail, list[Shaped]] = {}
        for leaf in node.named_leaves() or [node]:
            for trail, column in self._of(leaf):
                known = found.setdefault(trail, [])
                known += [] if column in known else [column]
        return found

    def _of(self, leaf: Node) -> Iterator[tuple[Trail, Shaped]]:
        plan = self._plan
        model = plan.names.nodes[leaf]
        for field in plan.layouts.get(leaf, plan.whole_layout()).fields:
            if field.output:
                yield self._shaped(model, (), field.output)
            elif not field.is_document:
                form = field.read_as[0] if field.read_as else None
                yield ((field.base,),), Shaped(field.name, form, self._said(model, field.name))
        for name, (node, child) in plan.children.items():
            if node is leaf or (node is plan.tree.root and not leaf.rest):
                yield from (self._shaped(name, child.chain, o) for o in child.output.shown_items)

    def _shaped(self, model: str, within: Sequence[Output], output: Output) -> tuple[Trail, Shaped]:
        trail = tuple(part.key for part in (*within, output))
        return trail, Shaped(output.name, output.form, self._said(model, output.name))

    def _said(self, model: str, column: str) -> str:
        return str(self._plan.said(model).columns.get(column, {}).get("description", ""))
