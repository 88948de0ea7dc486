"""Keys as a person means them: without the wrappers, slots and pairs in which values are stored."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqldecomp.documents.choosing import Meaning
from sqldecomp.documents.columns import path_name
from sqldecomp.documents.elements import Element
from sqldecomp.documents.looks import Look
from sqldecomp.documents.wrappers import SLOTS, VALUE_FIELDS
from sqldecomp.model.outputs.typed import SCALAR_TYPES, Pair, Route, Step, Turn
from sqldecomp.model.paths import WRAPPERS

_OFTEN = 0.05
_HOLDING = {"number": SCALAR_TYPES, "time": (*SCALAR_TYPES, "object"), "null": ("boolean",)}
"""The JSON types that a wrapper may hold, where that is not just the one that it stands for."""


@dataclass(frozen=True)
class KeyPlace:
    """One of the elements in which a key's values lie."""

    element: Element
    way: tuple[Route, ...]
    """Its routes: from the row, and then from the items of each array that it lies in."""
    route: Route
    """From the row or item of the model that reads it."""
    label: str
    """Its name in options and messages."""
    means: str = ""
    """If it is a wrapper's: the JSON type, or `time`, that the wrapper stands for."""
    in_pair: bool = False
    """It is a pair, or wraps a pair's value."""
    only_single: bool = False
    """It stands for an array's only item, so the arrays that it has are not meant."""

    @staticmethod
    def of_document(root: Element) -> "KeyPlace":
        base = root.address.member
        return KeyPlace(root, ((),), (), base)._at(root, base, base)

    @cached_property
    def looks(self) -> list[tuple[tuple[str, Look], int]]:
        """List the counts of the values that are meant, by their type and look."""
        return [
            ((json_type, look), count)
            for (json_type, look), count in self.element.counts.looks.items()
            if look is not Look.REPEATED and not (self.only_single and json_type == "array")
        ]

    def values(self, *json_types: str) -> Counter[tuple[str, Look]]:
        return _values([self], json_types)

    def item(self) -> "KeyPlace | None":
        if (item := self.element.item) is None or self.only_single:
            return None
        return KeyPlace(item, (*self.way, ()), (), self.label)

    def members(self) -> Iterator[tuple[str, "KeyPlace"]]:
        """Yield the keys and pairs inside, but not those that wrap its own value."""
        if not self.element.children:
            return
        wrappers = [wrapper.element.address for wrapper in self.wrappers]
        last = self.route[-1] if self.route else None
        for child in self.element.children:
            key, step = child.path[-1], _step_to(child)
            is_pairs_key = isinstance(last, Pair) and key == last.field
            in_array = self.only_single and isinstance(step, Pair)
            # A column with the first of several lines would be short, and the child has them all.
            is_line = child.counts.repeats > _OFTEN * child.counts.values
            if child.address not in wrappers and not (is_pairs_key or in_array or is_line):
                label = path_name(self.label, (key,))
                yield key, self._at(child, step, label, in_pair=isinstance(step, Pair))

    @cached_property
    def wrappers(self) -> list["KeyPlace"]:
        """List the members that only tell its value's type, of which each object fills one."""
        if not self.element.children:
            return []
        filled = {c.path[-1]: c for c in self.element.children if _step_to(c) == c.path[-1]}
        filled = {key: child for key, child in filled.items() if child.counts.values}
        found = []
        for key, child in filled.items():
            means = WRAPPERS.get(key) or SLOTS.get(key.lower())
            held = {json_type for json_type, _ in child.counts.looks} - {"null"}
            if self.in_pair and key.lower() in VALUE_FIELDS:
                found.append((child, means or ""))
            elif means and held <= {*_HOLDING.get(means, [means])}:
                found.append((child, means))
        objects = self.values("object").total()
        if sum(child.counts.values for child, _ in found) > objects:
            return []
        if len(found) < len(filled) and not self.in_pair:
            return []
        return [
            self._at(c, c.path[-1], self.label, means, in_pair=self.in_pair) for c, means in found
        ]

    def unwrapped(self) -> Iterator["KeyPlace"]:
        yield self
        for wrapper in self.wrappers:
            if wrapper.means != "null":
                yield from wrapper.unwrapped()

    def _at(
        self, element: Element, step: Step, label: str, means: str = "", *, in_pair: bool = False
    ) -> "KeyPlace":
        steps = (step, Turn.DECODE) if element.decoded else (step,)
        way = (*self.way[:-1], (*self.way[-1], *steps))
        return KeyPlace(element, way, (*self.route, *steps), label, means, in_pair)


def _values(places: Iterable[KeyPlace], json_types: Collection[str]) -> Counter[tuple[str, Look]]:
    found: Counter[tuple[str, Look]] = Counter()
    for place in places:
        for both, count in place.looks:
            if both[0] in json_types:
                found[both] = found.get(both, 0) + count
    return found


def _step_to(child: Element) -> Step:
    is_pair = child.pair_at == len(child.path) - 2
    return Pair(*child.path[-2:]) if is_pair else child.path[-1]


@dataclass
class Key:
    """One key of a model, with its places in the rows of one segment or of several."""

    steps: tuple[str, ...]
    places: list[KeyPlace] = field(default_factory=list)

    @staticmethod
    def of(steps: tuple[str, ...], places: Iterable[KeyPlace]) -> "Key":
        return Key(steps, [inner for place in places for inner in place.unwrapped()])

    @property
    def label(self) -> str:
        return self.places[0].label

    @cached_property
    def meaning(self) -> Meaning:
        wrappers = {place.means for place in self.holding(*SCALAR_TYPES)}
        timed = {"time" for place in self.places if place.means == "time" or place.element.is_time}
        name = self.steps[-1] if self.steps else self.label.rpartition(".")[2]
        return Meaning.of(name, wrappers | timed)

    def holding(self, *json_types: str) -> list[KeyPlace]:
        return [
            p for p in self.places if any(json_type in json_types for (json_type, _), _ in p.looks)
        ]

    def values(self, *json_types: str) -> Counter[tuple[str, Look]]:
        return _values(self.places, json_types)

    @cached_property
    def members(self) -> list["Key"]:
        found: dict[str, list[KeyPlace]] = {}
        for name, member in (named for place in self.places for named in place.members()):
            found.setdefault(name, []).append(member)
        return [Key.of((*self.steps, name), found[name]) for name in sorted(found)]

    def items(self, *, single: bool) -> "Key":
        """Take all its arrays' items as one key. With `single`, its other values are items too."""
        items = [item for place in self.places if (item := place.item())]
        if single:
            own = [place for place in self.places if place.route == self.places[0].route]
            items += [replace(place, route=(), only_single=True) for place in own]
        return Key.of((), items)

    def entries(self, maps: Iterable[KeyPlace]) -> "Key":
        """Take the values of some of its maps as one key."""
        entries = ((place, place.element.entry) for place in maps)
        return Key(
            (), [KeyPlace(entry, place.way, (), place.label) for place, entry in entries if entry]
        )


def routes_of(places: Iterable[KeyPlace]) -> tuple[Route, ...]:
    return tuple(dict.fromkeys(place.route for place in places))
