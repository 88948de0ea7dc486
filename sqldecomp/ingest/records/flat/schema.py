"""Which paths get columns. `#record` keeps the others.

An array is no step of a flat path. A column's name reaches tree files and models, so a key that
is rare, or is data, gets none.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import chain

from sqldecomp.documents.addresses import PAIR, Address
from sqldecomp.documents.elements import Explorer
from sqldecomp.documents.wrappers import SLOTS, VALUE_FIELDS, is_key_field
from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.flat.census import PathCounts
from sqldecomp.model import paths
from sqldecomp.model.maps import is_data_key
from sqldecomp.model.paths import Part, Steps
from sqldecomp.model.read_options import Earlier
from sqldecomp.prose import listing, plural

SIZE = "size()"


@dataclass(eq=False)
class FlatPath:
    steps: Steps
    parent: "FlatPath | None"
    rows: int
    types: set[str] = field(default_factory=set)
    """The JSON types that it and its items have."""
    nesting: int = 0
    """How many arrays inside each other it has at most."""
    has_own_text: bool = False
    """It is an XML element with text beside its attributes or children."""
    pair_fields: Sequence[Steps] = ()
    """If it is a list of pairs: the way to an item's key, and those to its value."""
    is_size: bool = False

    @property
    def is_entry(self) -> bool:
        return bool(self.parent and self.parent.pair_fields and not self.is_size)

    def ancestors(self) -> Iterator["FlatPath"]:
        """Yield the paths around this one, the nearest first."""
        path = self
        while path.parent:
            yield (path := path.parent)


class FlatSchema:
    def __init__(
        self,
        census: PathCounts,
        floor: int,
        earlier: Earlier,
        include: Sequence[str],
        added: Sequence[str],
        from_json: bool,
    ) -> None:
        """Take the keys that were `added` to the records, which always get columns."""
        self._census, self._seen, self._floor = census, census.seen, floor
        self._explorer = Explorer(census.seen.pooled(floor))
        self._include, self._added, self._from_json = include, added, from_json
        self._known, self._paired = earlier.stems, earlier.options.pairs or ()
        self._named = self._known | {paths.parts_of(name)[0] for name in include}
        self._granted: list[FlatPath] = []
        self._required: set[FlatPath] = set()
        self._left = Counter[str]()
        self.root = FlatPath((), None, 0)
        whole = [Address.of_document(paths.DOCUMENT)]
        self._order = list(self._visit(self.root, whole, allowed=True))
        self.kept: list[FlatPath] = []
        """In the order of the columns."""

    def attempts(self) -> Iterator[list[FlatPath]]:
        """Yield the paths to keep, fewer each time, for as long as their columns don't fit."""
        granted = self._granted
        if len(granted) + self._left.total() <= limits.MAX_COLUMNS:
            yield self._keep(granted)
        included = {path for path in granted if _matches(path, self._include)}
        # Siblings in equally many rows take turns, so that a small kind gets its share.
        turns, ranks = Counter[tuple[object, int]](), {}
        for path in granted:
            turns[path.parent, path.rows] += 1
            turn = turns[path.parent, path.rows]
            ranks[path] = path not in included, len(path.steps) > 1, len(path.steps) + turn / 8
        ranked = sorted(granted, key=lambda path: (ranks[path], -path.rows, path.steps))
        most = min(max(limits.KEPT_PATHS, len(included)), limits.MAX_COLUMNS)
        while most:
            # A table or a tree has made its choice, and takes in only what is new at the top.
            yield self._keep(p for p in ranked[:most] if not self._known or len(p.steps) == 1)
            most = most * 2 // 3
        yield self._keep([])

    def pairs(self) -> tuple[str, ...] | None:
        """Return the stems of the lists that later files must read as pairs too."""
        found = (paths.stem(path.steps) for path in self.kept if path.pair_fields)
        return tuple(dict.fromkeys([*self._paired, *found])) or None

    def notes(self) -> Iterator[str]:
        if lists := [paths.stem(path.steps) for path in self.kept if path.pair_fields]:
            yield f"Read as pairs of key and value, a column for each key: {listing(lists, 4)}."
        if maps := [paths.stem(path.steps) for path in self.kept if path.is_size]:
            yield f"Keys that are data are only counted, in {listing(maps, 4)}."
        if found := [f"{plural(n, 'path')} {cause}" for cause, n in self._left.items()]:
            yield f"Left in {paths.RECORD}, with no column: {', and '.join(found)}."
        if left := len({*self._granted} - {*self.kept}):
            yield (
                f"The records have too many paths, so the outer {len(self.kept):,} got columns, "
                f"and {left:,} more stay in {paths.RECORD}. --include chooses others."
            )

    def _keep(self, some: Iterable[FlatPath]) -> list[FlatPath]:
        kept = {*some, *self._required}
        kept |= {above for path in kept for above in path.ancestors()}
        self.kept = [path for path in self._order if path in kept and path.parent]
        return self.kept

    def _visit(self, path: FlatPath, own: Sequence[Address], allowed: bool) -> Iterator[FlatPath]:
        """Yield the path and all below it, and note those that may get columns."""
        yield path
        places = self._with_items(path, own)
        members = self._entries(path, places) or self._members(path, places)
        data = self._data_keys(path, places, members, allowed)
        counts = self._seen.counts
        children = {
            FlatPath((*path.steps, key), path, sum(counts[a].rows for a in at)): at
            for key, at in members.items()
        }
        granted = set()
        for child in children:
            key, cause = child.steps[-1], None
            if (not path.parent and key in self._added) or paths.is_among(child.steps, self._named):
                self._required.add(child)
            elif child.rows < self._floor:
                cause = f"that fewer than {self._floor} records have"
            elif is_data_key(key if self._from_json else key.rpartition(":")[2].lstrip("@")):
                cause = "whose key is data"
            if allowed and key not in (data or ()):
                if cause:
                    self._left[cause] += 1
                else:
                    granted.add(child)
                    self._granted.append(child)
        if data is not None:
            yield from self._size(path, [*children], allowed)
        for child, at in children.items():
            yield from self._visit(child, at, child in granted)

    def _with_items(self, path: FlatPath, level: Sequence[Address]) -> list[Address]:
        """List the addresses of its values and of all their items, and note their types."""
        counts, found = self._seen.counts, [*level]
        if path.is_entry:
            path.nesting, path.types = self._entry_types(level)
            return []
        while any(counts[address].types["array"] for address in level):
            level = [address.item() for address in level if address.item() in counts]
            path.nesting += 1
            found += level
        path.types = {type for address in found for type in counts[address].types}
        return found

    def _entry_types(self, pairs: Sequence[Address]) -> tuple[int, set[str]]:
        ways = ((pair, way) for pair in pairs for way in self._value_ways(pair))
        types = {
            # Protocol buffers and BigQuery put large integers in quotes.
            SLOTS.get(way[-1].lower(), type) if type == "string" else type
            for pair, way in ways
            for type in self._seen.counts[pair.key(*way)].types
        }
        return int("array" in types), types

    def _value_ways(self, item: Address) -> Iterator[Steps]:
        for address in self._seen.members(item):
            if address.member.lower() in VALUE_FIELDS:
                yield (address.member,)
                yield from ((address.member, *way) for way in self._value_ways(address))

    def _members(self, path: FlatPath, places: Sequence[Address]) -> dict[str, list[Address]]:
        usual = chain.from_iterable(self._census.key_lists.get(path.steps, ()))
        found: dict[str, list[Address]] = {key: [] for key in usual}
        for address in (member for place in places for member in self._seen.members(place)):
            found.setdefault(address.member, []).append(address)
        if path.parent and not self._from_json:
            path.has_own_text = bool(found.pop(paths.OWN_VALUE, None))
        return {key: at for key, at in found.items() if at}

    def _entries(self, path: FlatPath, places: Sequence[Address]) -> dict[str, list[Address]]:
        """Find the keys of a list of pairs. A table or a tree keeps its way with each list."""
        lists = [place for place in places if self._seen.pairs(place)]
        if not lists:
            return {}
        item = lists[0].item()
        ways = [*self._value_ways(item)]
        if not paths.is_among(path.steps, self._paired):
            types = {type for way in ways for type in self._seen.counts[item.key(*way)].types}
            if paths.is_among(path.steps, self._known) or types <= {"object", "null"}:
                return {}
            if not self._explorer.opened(lists[0], path.steps).key_field:
                return {}
        keys = [(a.member,) for a in self._seen.members(item) if is_key_field(a.member)]
        path.pair_fields = [*keys[:1], *ways] if keys and ways else ()
        found: dict[str, list[Address]] = {}
        for pair in (
            pair for place in lists for pair in self._seen.pairs(place) if path.pair_fields
        ):
            found.setdefault(pair.pair.removeprefix(PAIR), []).append(pair)
        return found

    def _data_keys(
        self, path: FlatPath, places: Sequence[Address], keys: Iterable[str], allowed: bool
    ) -> set[str] | None:
        """Return those of its keys that are a map's, or None if it is no map."""
        own = {key for key in keys if self._from_json or path.pair_fields or key[:1] != "@"}
        own -= set() if path.parent else {*self._added, paths.OWN_VALUE}
        objects = [place for place in places if self._seen.counts[place].types["object"]]
        sized = bool(objects) and paths.is_among((*path.steps, SIZE), self._known)
        if not sized and (not allowed or not own or path.pair_fields):
            return None
        place = max(objects, key=lambda place: self._seen.counts[place].types["object"])
        doubts = len(self._explorer.doubtful)
        element = self._explorer.opened(place, path.steps)
        # The keys of one kind of record come in a few sets, and XML's come from a schema.
        sets = {frozenset(keys) for keys in self._census.key_lists.get(path.steps, ())}
        are_fields = not self._from_json or 2 * len(sets) <= len(own)
        if sized or (element.is_map and not (self._explorer.doubtful[doubts:] and are_fields)):
            return own if path.parent else own - {child.path[-1] for child in element.children}
        return None

    def _size(self, path: FlatPath, keys: Sequence[FlatPath], allowed: bool) -> Iterator[FlatPath]:
        size = FlatPath((*path.steps, SIZE), path, path.rows, {"number"}, is_size=True)
        if paths.is_among(size.steps, self._named):
            self._required.add(size)
        # An earlier load that gave the keys columns gets no other.
        elif allowed and not any(paths.is_among(key.steps, self._known) for key in keys):
            self._granted.append(size)
        yield size


def _matches(path: FlatPath, patterns: Sequence[str]) -> bool:
    names = [(paths.stem(path.steps) + part).casefold() for part in Part] if patterns else []
    return any(n == p or fnmatchcase(n, p) for p in map(str.casefold, patterns) for n in names)
