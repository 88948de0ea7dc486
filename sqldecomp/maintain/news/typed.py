"""A node's typed columns by the keys that they read, and what has changed among them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqldecomp.documents.addresses import Address, address_at
from sqldecomp.documents.columns import path_name
from sqldecomp.documents.held import child_starts, held_at
from sqldecomp.model.outputs.typed import Output, all_outputs
from sqldecomp.model.tree import Node


@dataclass(frozen=True)
class Typed:
    """A typed column, after the arrays and maps that lead to it."""

    within: tuple[Output, ...]
    output: Output

    @property
    def key(self) -> str:
        """Name its key, as options and messages do."""
        base, *steps = (step for output in (*self.within, self.output) for step in output.key)
        return path_name(base, tuple(steps))

    @property
    def holder(self) -> str | None:
        """Name the key of the array or the map that it lies in."""
        return Typed(self.within[:-1], self.within[-1]).key if self.within else None

    def counts(self, node: Node) -> tuple[int, int]:
        """Count a segment's items that have the key of a child's column, and all its items."""
        starts: list[Address | None] = [None]
        for holder in self.within:
            ends = [address_at(route, start) for start in starts for route in holder.routes]
            starts = [part for end in ends for part in child_starts(holder, end)]
        items = sum(held_at(node.held, start)["object"] for start in starts if start)
        own = (held_at(node.held, address_at(r, s)) for s in starts for r in self.output.routes)
        return min(items, sum(types.total() - types["null"] for types in own)), items


def typed_in(outputs: Iterable[Output]) -> list[Typed]:
    return [Typed(*both) for both in all_outputs(outputs)]


def lies_in(key: str, outer: str) -> bool:
    return key == outer or key.startswith(f"{outer}.")


def reading(outputs: Iterable[Output], keys: Iterable[str]) -> Iterator[Typed]:
    """Yield the columns of these keys, and of all that lies in them."""
    outer = [*keys]
    return (own for own in typed_in(outputs) if any(lies_in(own.key, key) for key in outer))
