"""One node's documents as a tree of elements, with its pairs and maps told from the counts."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqldecomp.documents.addresses import ITEMS, MEMBERS, PAIR, Address
from sqldecomp.documents.looks import ROUNDED_TO, Look
from sqldecomp.documents.wrappers import key_field_among
from sqldecomp.model.maps import Unlisted, are_few_of_many, are_words, is_data_key, is_map

MAX_PATHS = 1000
"""For each kind of row, and each column of documents."""
Path = tuple[str, ...]
_USUAL_SIZES = 0.8
_ALWAYS = 0.9


@dataclass
class ElementCounts:
    """What one node's rows have at one address."""

    types: Counter[str] = field(default_factory=Counter)
    """The rows in which it has each JSON type."""
    looks: Counter[tuple[str, Look]] = field(default_factory=Counter)
    """Its instances, by their type and look. Inside an array, a row may have many."""
    sizes: dict[int, int] = field(default_factory=dict)
    """The objects that have each common number of keys."""
    keys: int = 0
    used_once: int = 0
    """Where rare keys are pooled: about how many they are, and how many one row alone has."""

    def add(self, json_type: str, look: Look, rows: int, instances: int) -> None:
        self.types[json_type] += rows
        if instances:
            self.looks[json_type, look] += instances

    def correct_rounded(self, long: int) -> None:
        """Take in how many values are HUGE in quotes, which the parser may have hidden."""
        hidden = long - self.looks["string", Look.HUGE] - self.looks["number", Look.HUGE]
        for look in ROUNDED_TO:
            moved = max(0, min(hidden, self.looks["number", look]))
            self.looks += Counter({("number", Look.HUGE): moved})
            self.looks -= Counter({("number", look): moved})
            hidden -= moved

    @property
    def rows(self) -> int:
        return self.types.total()

    @property
    def values(self) -> int:
        """Count the instances that are neither null nor a pair's repeats."""
        looks = self.looks.items()
        return sum(
            n for (json_type, look), n in looks if json_type != "null" and look is not Look.REPEATED
        )

    @property
    def repeats(self) -> int:
        """For a pair: count the items that have its key, but are not the first of their list."""
        return self.looks["object", Look.REPEATED]

    def has_parts(self, json_type: str) -> bool:
        """Tell whether some object, or some array, is not empty."""
        return (json_type, Look.FILLED) in self.looks


@dataclass
class Seen:
    """All that was counted in one node's documents."""

    counts: dict[Address, ElementCounts] = field(default_factory=dict)
    """For the keys that enough of the table's rows share."""
    rare: dict[tuple[str, str], ElementCounts] = field(default_factory=dict)
    """The other keys, pooled by the `above` and `pair` that their addresses would have."""

    @cached_property
    def _below(self) -> dict[str, list[Address]]:
        found: dict[str, list[Address]] = {}
        for address in sorted(self.counts):
            found.setdefault(address.above, []).append(address)
        return found

    def pooled(self, floor: int) -> "Seen":
        """Pool the keys that fewer than `floor` rows have, as a tally does."""
        found = Seen()
        for address, counts in self.counts.items():
            is_item = address.above.endswith(ITEMS)
            if counts.rows >= floor or not address.above or (is_item and not address.pair):
                found.counts[address] = counts
                continue
            rare = found.rare.setdefault(
                (address.above, "" if is_item else address.pair), ElementCounts()
            )
            rare.types += counts.types
            rare.looks += counts.looks
            rare.keys += 1
            rare.used_once += counts.rows == 1
        return found

    def members(self, of: Address) -> list[Address]:
        return [a for a in self._below.get(of.path + MEMBERS, ()) if a.pair == of.pair]

    def rare_in(self, of: Address) -> ElementCounts:
        return self.rare.get((of.path + MEMBERS, of.pair)) or ElementCounts()

    def rare_pairs(self, of: Address) -> ElementCounts:
        return self.rare.get((of.path + ITEMS, "")) or ElementCounts()

    def pairs(self, of: Address) -> list[Address]:
        return [a for a in self._below.get(of.path + ITEMS, ()) if a.pair]


@dataclass
class Element:
    """What the documents hold at one path."""

    address: Address
    path: Path
    pair_at: int | None
    """As in Column."""
    counts: ElementCounts
    is_map: bool = False
    children: list["Element"] = field(default_factory=list)
    """An object's members, or an array's pairs."""
    item: "Element | None" = None
    """All the items of an array, taken as one. Its path starts anew."""
    entry: "Element | None" = None
    """All the values of a map, taken as one. Nothing is known of what lies in them."""
    key_field: str | None = None
    """If its children are pairs: the field that holds their keys."""
    decoded: bool = False
    """Strings that hold JSON are counted as what they hold."""
    is_time: bool = False
    """The user has said so."""

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True, kw_only=True)
class Settled:
    """What is known of some objects and lists of pairs, whatever today's counts suggest."""

    maps: Collection[Address] = ()
    lines: Collection[Address] = ()
    """Lists whose items have a child, and so are not taken for pairs."""
    maps_elsewhere: Collection[Address] = ()
    """They are maps in other rows, so alike keys here must show that they are fields."""
    keys_go_together: Collection[Address] = ()
    """Their rows each have a few of many alike keys, but in a few fixed sets, as kinds do."""
    decoded: Collection[Address] = ()
    """Their strings have been counted as the JSON that they hold."""
    rounded: Collection[str] = ()
    """These columns have numbers that the engine's parser may have rounded."""
    deep: Collection[str] = ()
    """These columns have keys below the usual levels of a walk."""
    times: Collection[Address] = ()
    """`--as` says that they hold times."""


@dataclass
class Explorer:
    seen: Seen
    settled: Settled = Settled()
    maps: set[Address] = field(default_factory=set)
    doubtful: list[Element] = field(default_factory=list)
    """The maps that are so only because their values are alike, with their keys as children."""
    cut_short: bool = False

    def explore(self, base: str) -> Element:
        """Open a column's documents level by level, until the paths reach their limit."""
        root = self._element(Address.of_document(base), (), None)
        room, level, arrays = MAX_PATHS, [root], []
        while level:
            for element in level:
                self._open(element)
            arrays += [element.item for element in level if element.item]
            level = self._within(room, level)
            room -= len(level)
            if not level:  # What lies in arrays gives way to all that does not.
                level, arrays = arrays, []
        return root

    def opened(self, address: Address, path: Path) -> Element:
        """Judge one element, and nothing below its children."""
        self._open(element := self._element(address, path, None))
        return element

    def _element(self, address: Address, path: Path, pair_at: int | None) -> Element:
        counts = self.seen.counts.get(address) or ElementCounts()
        decoded, is_time = address in self.settled.decoded, address in self.settled.times
        return Element(address, path, pair_at, counts, decoded=decoded, is_time=is_time)

    def _open(self, element: Element) -> None:
        address, counts = element.address, element.counts
        members = {found.member: found for found in self.seen.members(address)}
        if members or counts.has_parts("object"):
            unlisted = _unlisted(self.seen.rare_in(address))
            element.children = [
                self._element(found, (*element.path, key), element.pair_at)
                for key, found in members.items()
            ]
            element.is_map = self._is_map(element, _without_strays(unlisted, element))
        element.is_map |= address in self.settled.maps and bool(counts.types["object"])
        if element.is_map:
            self.maps.add(address)
            element.children = _own_fields(element)
            own = {child.address for child in element.children}
            inside = [self.seen.counts[found] for found in members.values() if found not in own]
            looks = sum((c.looks for c in inside), self.seen.rare_in(address).looks)
            if looks:
                element.entry = Element(
                    address.key("\0"), (), None, ElementCounts(looks=looks), is_map=True
                )
        # An array inside a pair is counted only with those of all other pairs.
        has_items = not address.pair and address.item() in self.seen.counts
        if has_items and not self._open_pairs(element):
            element.item = self._element(address.item(), (), None)
        element.children = [
            child
            for child in element.children
            if "\0" not in child.path[-1] and not is_data_key(child.path[-1])
        ]

    def _open_pairs(self, array: Element) -> bool:
        """Give an array its pairs, if its items have a key, a value and at most a type.

        Tell whether those stand for its items, as they do not if a list repeats a key.
        """
        fields = {a.member: self.seen.counts[a] for a in self.seen.members(array.address.item())}
        if array.children or (key_field := _key_field(fields)) is None:
            return False
        array.children = [
            self._element(
                pair, (*array.path, key_field, pair.pair.removeprefix(PAIR)), len(array.path)
            )
            for pair in self.seen.pairs(array.address)
        ]
        rare = self.seen.rare_pairs(array.address)
        counted = [rare, *(pair.counts for pair in array.children)]
        repeats = any(counts.repeats for counts in counted)
        if array.address in self.settled.lines or self._is_map(array, _unlisted(rare), pairs=True):
            self.maps.add(array.address)
            array.children = []
        array.key_field = key_field if array.children else None
        return bool(array.children) and not repeats

    def _is_map(self, element: Element, unlisted: Unlisted, *, pairs: bool = False) -> bool:
        address, children = element.address, element.children
        if address in self.settled.maps or not children:
            return True
        keys = {child.path[-1]: child.counts.rows for child in children}
        objects = element.counts.types["array" if pairs else "object"]
        name = element.path[-1] if element.path else address.member
        if is_map(keys, objects, name, unlisted, pairs=pairs):
            return True
        if address in self.settled.keys_go_together or are_words(keys):
            return False
        if address in self.settled.maps_elsewhere and max(keys.values()) < _ALWAYS * objects:
            return self._are_alike(children)
        if are_few_of_many(keys, objects, unlisted) and self._are_alike(children):
            self.doubtful.append(replace(element))
            return True
        return False

    def _are_alike(self, siblings: Sequence[Element]) -> bool:
        """Tell values of one JSON type that, if they are objects, have mostly the same keys."""
        if len({json_type for s in siblings for json_type in +s.counts.types} - {"null"}) != 1:
            return False
        inside = Counter(key for sibling in siblings for key in self._layout(sibling.address))
        return 2 * inside.total() > len(inside) * len(siblings) or not inside

    def _layout(self, address: Address) -> Iterator[tuple[str, ...]]:
        for member in self.seen.members(address):
            for json_type in self.seen.counts[member].types.keys() - {"null"}:
                yield member.member, json_type
            yield from ((member.member, *inside) for inside in self._layout(member))

    def _within(self, room: int, parents: Sequence[Element]) -> list[Element]:
        """Keep as many of the children as fit, first those that tell most about a row's shape.

        Siblings in equally many rows mostly come together, so each such group gets its turn.
        """
        turns: Counter[tuple[Address, int]] = Counter()
        ranked = []
        for parent in parents:
            for child in parent.children:
                group = parent.address, child.counts.rows
                turns[group] += 1
                ranked.append((turns[group], -child.counts.rows, child.address, child))
        kept = [child for *_, child in sorted(ranked, key=lambda entry: entry[:3])]
        self.cut_short |= len(kept) > room
        staying = {child.address for child in kept[:room]}
        for parent in parents:
            parent.children = [child for child in parent.children if child.address in staying]
        return kept[:room]


def _unlisted(rare: ElementCounts) -> Unlisted:
    return Unlisted(rare.keys, rare.rows, rare.used_once)


def _without_strays(unlisted: Unlisted, element: Element) -> Unlisted:
    """Leave out the rare keys of a few huge objects, which say nothing of the others."""
    sizes, objects = element.counts.sizes, element.counts.types["object"]
    usual = sum(sizes.values())
    if not unlisted.uses or usual < _USUAL_SIZES * objects:
        return unlisted
    expected = sum(size * rows for size, rows in sizes.items()) * objects / usual
    spare = max(0, expected - sum(child.counts.rows for child in element.children))
    share = min(1, spare / unlisted.uses)
    return Unlisted(*(round(share * n) for n in (unlisted.keys, unlisted.uses, unlisted.used_once)))


def _own_fields(a_map: Element) -> list[Element]:
    """Keep the keys that nearly every document has beside a map's, such as its type."""
    whole = a_map.address.above == ""
    rows = a_map.counts.types["object"]
    return [child for child in a_map.children if whole and child.counts.rows >= _ALWAYS * rows]


def _key_field(fields: Mapping[str, ElementCounts]) -> str | None:
    key = key_field_among(fields)
    return key if key is not None and fields[key].types["string"] else None


def united(everywhere: Seen, own: Sequence[Element]) -> Element:
    """Join several nodes' elements at one address, with the whole table's counts."""
    first, children = own[0], dict[Address, list[Element]]()
    for child in (child for element in own for child in element.children):
        children.setdefault(child.address, []).append(child)
    items = [element.item for element in own if element.item]
    return Element(
        first.address,
        first.path,
        first.pair_at,
        everywhere.counts.get(first.address) or ElementCounts(),
        any(element.is_map for element in own),
        [united(everywhere, children[address]) for address in sorted(children)],
        united(everywhere, items) if items else None,
    )
