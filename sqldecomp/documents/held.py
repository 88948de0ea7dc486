"""The JSON types that a segment has at each place that its tree names."""

from collections import Counter
from collections.abc import Iterable

from sqldecomp.documents.addresses import Address, Each, Move, address_at, along, moved, route_of
from sqldecomp.documents.elements import Seen
from sqldecomp.documents.looks import Look
from sqldecomp.model.outputs.typed import Form, Output, Pair, Route, Turn
from sqldecomp.model.tree import Held, Tree

NARROWER = {"integer": "number", "date": "string", "date-time": "string"}
"""JSON Schema's words for some values of a JSON type."""
REPEATED = "repeated"
"""Pairs whose key an earlier one of their list has. What lies in them is not counted by it."""
_LOOKS = {
    "integer": {look for look in Look if look.name.endswith("INTEGER")},
    "date": {Look.DATE},
    "date-time": {Look.RFC_3339},
}


def each_in(holder: Output) -> Each:
    return Each.ITEM if holder.form is Form.ARRAY else Each.ENTRY


def child_starts(holder: Output, address: Address) -> list[Address]:
    """Give the addresses at which the rows of an array's or a map's child start."""
    return [moved(address, each_in(holder)), *([address] if holder.single else [])]


class Places:
    """All that a tree's columns and typed columns read, and what lies on the way."""

    def __init__(self, tree: Tree) -> None:
        self.moves: dict[Address, dict[Move, Address]] = {}
        """For each place: those directly inside it."""
        self.decoded: set[Address] = set()
        for outputs in {node.outputs: None for node in tree.nodes}:
            self._add_outputs(outputs, None)
        for column in (column for column in tree.columns if column.path):
            self._add(route := route_of(column), None)
            self.decoded.update(address_at(route[: depth + 1]) for depth in column.decodes)

    def _add_outputs(self, outputs: Iterable[Output], start: Address | None) -> None:
        for output in outputs:
            for address in (self._add(route, start) for route in output.routes):
                if output.items:
                    self._link(address, each_in(output))
                    for part in child_starts(output, address):
                        self._add_outputs(output.items, part)

    def _add(self, route: Route, start: Address | None) -> Address:
        for holder, step, address in along(route, start):
            if holder is None:
                self.moves.setdefault(address, {})
            elif isinstance(step, Turn):
                self.decoded.add(address)
            else:
                if isinstance(step, Pair):
                    self._link(self._link(holder, Each.ITEM), step.field)
                self._link(holder, step)
        return address_at(route, start)

    def _link(self, address: Address, move: Move) -> Address:
        end = self.moves[address][move] = moved(address, move)
        self.moves.setdefault(end, {})
        return end

    def held(self, seen: Seen) -> Held:
        """Count one segment's values at these places by their types."""
        looks = {a: counts.looks for a, counts in seen.counts.items() if a in self.moves}
        for address, moves in self.moves.items():
            if entry := moves.get(Each.ENTRY):
                unnamed = (a for a in seen.members(address) if a not in self.moves)
                own = (seen.counts[member].looks for member in unnamed)
                looks[entry] = sum(own, seen.rare_in(address).looks)
        held: dict[str, dict[str, dict[str, int]]] = {}
        for address in sorted(address for address, own in looks.items() if own):
            held.setdefault(_holder(address), {})[address.member] = _types(looks[address])
        return held


def held_at(held: Held, address: Address) -> Counter[str]:
    return Counter(held.get(_holder(address), {}).get(address.member, {}))


def _holder(address: Address) -> str:
    return f"{address.above}~{address.pair}" if address.pair else address.above


def _types(looks: Counter[tuple[str, Look]]) -> dict[str, int]:
    """Count by JSON type, under the narrower word if that fits all values of the type."""
    types = Counter[str]()
    for (json_type, look), count in looks.items():
        types[REPEATED if look is Look.REPEATED else json_type] += count
    for word, json_type in NARROWER.items():
        if json_type in types and all(
            look in _LOOKS[word] for own, look in looks if own == json_type
        ):
            types[word] = types.pop(json_type)
    return dict(sorted(types.items()))
