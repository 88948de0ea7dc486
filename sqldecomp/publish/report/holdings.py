"""Each node's fields, set against those of the other segments."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.fields.listing import Fields, ListedField, folded, walk
from sqldecomp.publish.models.options import Options


class Holdings:
    def __init__(self, tree: Tree, options: Options) -> None:
        fields = Fields(tree, options)
        self._tree = tree
        self._fields = {node: fields.of(node) for node in tree.nodes}
        self._places = {column.name: place for place, column in enumerate(tree.columns)}
        self._owners: dict[str, set[Node]] = {}
        for leaf in tree.segments:
            for one in walk(self._fields[leaf]):
                self._owners.setdefault(_key(one), set()).add(leaf)

    def sole(self, node: Node) -> list[ListedField]:
        """Keep the fields that no other row has, and those that lead to them."""
        inside = set(node.leaves())

        def kept(fields: Iterable[ListedField]) -> Iterator[ListedField]:
            for one in fields:
                if self._owners.get(_key(one), inside) <= inside:
                    yield one
                elif members := tuple(kept(one.members)):
                    yield replace(one, types=("object",), columns=(), members=members)

        return list(kept(self._fields[node])) if node.rows < self._tree.rows else []

    def data(self, node: Node) -> dict[str, Any]:
        """Give what the page's scripts need. An object stands for all that is in it."""
        inside = set(node.leaves())

        def outermost(fields: Iterable[ListedField], *, own: bool) -> Iterator[str]:
            for one in fields:
                owners = self._owners.get(_key(one), inside)
                if owners <= inside if own else owners.isdisjoint(inside):
                    yield one.path
                else:
                    yield from outermost(one.members, own=own)

        everywhere = self._fields[self._tree.root] if node.rows else []
        return {
            "fields": [*map(self._entry, folded(self._fields[node]))],
            "sole": list(outermost(self.sole(node), own=True)),
            "lacks": list(outermost(everywhere, own=False)),
        }

    def _entry(self, field: ListedField) -> dict[str, Any]:
        entry = {
            "name": field.name,
            "path": field.path,
            "type": ", ".join(field.types),
            "columns": list(dict.fromkeys(column.name for column in field.columns)),
            "filled": None if field.filled is None else [field.filled, field.of],
            "inItems": field.in_items or None,
            "counted": self._places.get(field.counted or ""),
            "members": [*map(self._entry, field.members)],
        }
        return {key: value for key, value in entry.items() if value is not None}


def _key(field: ListedField) -> str:
    """What one kind has in an array, another may have as a single value."""
    return field.path.replace("[]", "")
