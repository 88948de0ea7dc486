"""Giving each node of a counted tree its typed columns, their names, and its unread values."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqldecomp.documents.addresses import Address, address_of, type_read_by
from sqldecomp.documents.elements import Element, Seen
from sqldecomp.documents.held import Places
from sqldecomp.documents.keys import Key, KeyPlace
from sqldecomp.documents.models import Table, TypedModel
from sqldecomp.documents.unread import unread_in, unread_in_other
from sqldecomp.model.outputs.naming import with_names
from sqldecomp.model.outputs.typed import Output, Unread
from sqldecomp.model.tree import Node, Tree


@dataclass(frozen=True)
class Schemas:
    tree: Tree
    seen: Mapping[Node, Seen]
    explored: Mapping[Node, Sequence[Element]]
    """For each segment but the root's `other`, the root element of each column of documents."""
    floor: int
    is_left_out: Callable[[Key], bool]
    decoded: Collection[Address]

    def settle(self) -> None:
        tree, everywhere = self.tree, self.seen[self.tree.root].counts
        keys = [column for column in tree.columns if column.path]
        table = Table(
            self.floor,
            self.is_left_out,
            {(address_of(c), json_type): c.name for c in keys if (json_type := type_read_by(c))},
            lambda address: address in everywhere and everywhere[address].has_parts("object"),
        )
        # A branch's `other` has the branch's columns, and only adds to those.
        models = {node: TypedModel(table, node.outputs) for node in tree.nodes if not node.rest}
        documents = {node: self._documents(node) for node in tree.nodes}
        for node, model in models.items():
            for document in documents[node]:
                model.add(document)
        outputs = {node: model.outputs for node, model in models.items()}
        if tree.root.children:
            segments = [outputs[leaf] for leaf in tree.root.named_leaves()]
            outputs[tree.root] = _shared(outputs[tree.root], segments)
        several = len({column.base for column in keys}) > 1
        named = with_names(list(outputs.values()), tree.source.columns, several_documents=several)
        for node, own in zip(outputs, named, strict=True):
            node.outputs, node.misfits = own, tuple(models[node].misfits)
            node.strays = {} if node.children else dict(models[node].strays)
        places = Places(tree)
        for node in tree.nodes:
            node.unread = () if node.children else tuple(self._unread(node, documents[node]))
            node.held = {} if node.children or tree.estimated else places.held(self.seen[node])

    def _documents(self, node: Node) -> list[Key]:
        roots = [self.explored[leaf] for leaf in node.leaves() if leaf in self.explored]
        return [
            Key.of((own[0].address.member,), map(KeyPlace.of_document, own))
            for own in zip(*roots, strict=True)
        ]

    def _unread(self, leaf: Node, documents: Sequence[Key]) -> Iterable[Unread]:
        seen = self.seen[leaf]
        if leaf in self.explored:
            return (u for key in documents for u in unread_in(key, seen, self.is_left_out))
        return unread_in_other(seen, self.decoded)


def _shared(own: Sequence[Output], segments: Sequence[Sequence[Output]]) -> list[Output]:
    """Keep the columns that a root had, those of all its segments, and their shared arrays."""
    uses = Counter(key for outputs in segments for key in {output.key for output in outputs})
    return [
        output
        for output in own
        if output.name or uses[output.key] >= max(2, 2 if output.items else len(segments))
    ]
