"""What a tree has counted at each place in its documents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqldecomp.documents.addresses import Address, Move, address_of, type_read_by
from sqldecomp.documents.held import NARROWER, REPEATED, Places, held_at
from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Node, Tree


@dataclass(frozen=True)
class Found:
    """What some segments have at one place."""

    types: Counter[str] = field(default_factory=Counter)
    """At least so many values have each type, under JSON Schema's word for it."""
    least: int = 0
    """How often its key exists, with null too, at least."""
    most: int | None = 0
    """The same at most, if that is known."""
    repeated: bool = False
    """It is a pair that some lists have twice."""

    def __add__(self, other: "Found") -> "Found":
        most = None if self.most is None or other.most is None else self.most + other.most
        repeated = self.repeated or other.repeated
        return Found(self.types + other.types, self.least + other.least, most, repeated)

    @property
    def is_exact(self) -> bool:
        """Tell whether it has no types but the known ones."""
        return self.types.total() == self.most

    @property
    def objects(self) -> int | None:
        """Count its objects, at most."""
        return self.types["object"] if self.is_exact else self.most

    def of(self, *json_types: str) -> int:
        return sum(n for word, n in self.types.items() if NARROWER.get(word, word) in json_types)


class FieldCounts:
    """Reads a segment's `held`. For a tree without that, it works out what the tallies prove."""

    def __init__(self, tree: Tree) -> None:
        self._places = Places(tree)
        self.are_held = any(leaf.held for leaf in tree.segments)
        self._columns: dict[Address, list[Column]] = {}
        for column in (column for column in tree.columns if column.path):
            self._columns.setdefault(address_of(column), []).append(column)
        self._holders = {a: at for at, moves in self._places.moves.items() for a in moves.values()}
        self._found: dict[tuple[Node, Address], Found] = {}

    def moves(self, address: Address) -> dict[Move, Address]:
        return self._places.moves.get(address, {})

    def is_decoded(self, address: Address) -> bool:
        """Tell whether strings that hold JSON are counted there as what they hold."""
        return address in self._places.decoded

    def at(self, segments: Sequence[Node], address: Address) -> Found:
        found = [self._in(segment, address) for segment in segments]
        return sum(found[1:], found[0]) if found else Found()

    def _in(self, segment: Node, address: Address) -> Found:
        if (found := self._found.get((segment, address))) is None:
            read = self._held if self.are_held else self._tallied
            found = self._found[segment, address] = read(segment, address)
        return found

    def _held(self, segment: Node, address: Address) -> Found:
        types = held_at(segment.held, address)
        repeated = bool(types.pop(REPEATED, 0))
        return Found(types, types.total(), types.total(), repeated)

    def _tallied(self, segment: Node, address: Address) -> Found:
        if not address.is_readable or address.above.endswith("*"):
            return Found(most=None)
        types = Counter[str]()
        for column in self._columns.get(address, ()):
            if json_type := type_read_by(column):
                types[json_type] = segment.tallies[column.name].present
        for move, inner in self.moves(address).items():
            json_type = "object" if isinstance(move, str) else "array"
            types[json_type] = max(types[json_type], self._in(segment, inner).least)
        flagged = self._flagged(segment, address)
        return Found(+types, max(types.total(), flagged or 0), self._most(segment, address))

    def _flagged(self, segment: Node, address: Address) -> int | None:
        flags = (c for c in self._columns.get(address, ()) if not type_read_by(c))
        return next((segment.tallies[flag.name].present for flag in flags), None)

    def _most(self, segment: Node, address: Address) -> int:
        if (flagged := self._flagged(segment, address)) is not None:
            return flagged
        holder = self._holders.get(address)
        return self._most(segment, holder) if holder else segment.rows
