"""Which paths get columns. `#record` keeps the others.

An array is no step of a flat path. A column's name reaches tree files and models, so a key that
is rare, or is data, gets none.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from sqldecomp.documents.addresses import SCALARS, Address
from sqldecomp.documents.elements import Explorer
from sqldecomp.documents.wrappers import SLOTS
from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.collection import Records
from sqldecomp.ingest.records.flat.census import PathCounts
from sqldecomp.model import paths
from sqldecomp.model.columns import Part, matches
from sqldecomp.model.limits import key_floor
from sqldecomp.model.maps import is_data_key
from sqldecomp.model.paths import SIZE, Steps
from sqldecomp.model.read_options import Earlier, Wanted
from sqldecomp.prose import listing, plural

EACH_ITEM = "[*]"
"""A step on the way to a pair's value."""
# These only read a list that is known to hold pairs. They are wider than the words that tell one,
# since tables and trees of version 0.2 have such lists.
_KEY = re.compile(r"@?(k|name|(\w*_|tag|parameter|attribute|property)?key)", re.IGNORECASE)
_TYPES = "string|str|text|int|integer|long|float|double|decimal|number|bool|boolean|date|array"
_VALUE = re.compile(
    rf"@?(v|val|({_TYPES}|tag|parameter|attribute|property)?_?values?|value_?({_TYPES}|\(\)))",
    re.IGNORECASE,
)


@dataclass(eq=False)
class FlatPath:
    steps: Steps
    parent: "FlatPath | None"
    rows: int
    types: set[str] = field(default_factory=set)
    """The JSON types that it and its items have."""
    nesting: int = 0
    """How many arrays inside each other it has at most."""
    only_type: str | None = None
    """If it is sure to have one JSON type wherever it occurs. All values count as strings."""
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


PairKeys = dict[str, tuple[int, list[tuple[Steps, str]]]]
"""For each key of a list of pairs: its records, and the way to each JSON type of its values."""


class FlatSchema:
    def __init__(
        self,
        records: Records,
        census: PathCounts,
        keys_of: Callable[[FlatPath], PairKeys],
        earlier: Earlier,
        wanted: Wanted,
    ) -> None:
        floor = key_floor(records.count + earlier.rows)
        self._census, self._seen, self._floor = census, census.seen, floor
        self._keys_of = keys_of
        self._explorer = Explorer(census.seen.pooled(floor))
        self._wanted, self._added, self._from_json = wanted, records.added, records.from_json
        self._known, self._paired = earlier.stems, earlier.options.pairs or ()
        self._named = self._known | {paths.parts_of(name)[0] for name in wanted.include}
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
        excluded = {path for path in granted if _matches(path, self._wanted.exclude, [Part.VALUE])}
        included = {path for path in granted if _matches(path, self._wanted.include)} - excluded
        # Paths at the top stay even if excluded, since --where may name them.
        granted = [path for path in granted if path not in excluded or len(path.steps) == 1]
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

    def unread(self) -> list[str]:
        """Return the patterns of --exclude that match a path without a column."""
        left = {*self._order[1:]} - {*self.kept}
        return [p for p in self._wanted.exclude if any(_matches(path, [p]) for path in left)]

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
        self._find_pair_fields(path, places)
        children = self._entries(path) if path.pair_fields else self._members(path, places)
        data = self._data_keys(path, places, children, allowed)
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
            return []
        own = {type for address in level for type in counts[address].types}
        own = {"string" if type in SCALARS else type for type in own}
        if len(own) == 1 and self._census.is_complete:
            [path.only_type] = own
        while any(counts[address].types["array"] for address in level):
            level = [address.item() for address in level if address.item() in counts]
            path.nesting += 1
            found += level
        path.types = {type for address in found for type in counts[address].types}
        return found

    def _by_key(self, steps: Steps, places: Sequence[Address]) -> dict[str, list[Address]]:
        """Find the members of a path's objects, in the order of the files."""
        usual = chain.from_iterable(self._census.key_lists.get(steps, ()))
        found: dict[str, list[Address]] = {key: [] for key in usual}
        for address in (member for place in places for member in self._seen.members(place)):
            found.setdefault(address.member, []).append(address)
        return {key: at for key, at in found.items() if at}

    def _members(self, path: FlatPath, places: Sequence[Address]) -> dict[FlatPath, list[Address]]:
        found = self._by_key(path.steps, places)
        if path.parent and not self._from_json:
            path.has_own_text = bool(found.pop(paths.OWN_VALUE, None))
        return {
            FlatPath((*path.steps, key), path, sum(self._seen.counts[a].rows for a in at)): at
            for key, at in found.items()
        }

    def _find_pair_fields(self, path: FlatPath, places: Sequence[Address]) -> None:
        """Tell a list of pairs. A table or a tree keeps its way with each list."""
        recorded = paths.is_among(path.steps, self._paired)
        if not path.nesting or (not recorded and paths.is_among(path.steps, self._known)):
            return
        lists = (place for place in places if self._seen.pairs(place))
        if recorded or any(self._explorer.opened(at, path.steps).key_field for at in lists):
            keys = [(key,) for key in self._by_key(path.steps, places) if _KEY.fullmatch(key)]
            ways = [*self._value_ways(path.steps, places)]
            path.pair_fields = [keys[0], *ways] if keys and (ways or recorded) else ()

    def _value_ways(self, steps: Steps, places: Sequence[Address]) -> Iterator[Steps]:
        for key, at in self._by_key(steps, places).items():
            if not _VALUE.fullmatch(key):
                continue
            inner = (*steps, key)
            listed = [*self._value_ways(inner, [address.item() for address in at])]
            types = {type for address in at for type in self._seen.counts[address].types}
            if types - {"object", "null"} and not listed:
                yield (key,)
            yield from ((key, *way) for way in self._value_ways(inner, at))
            yield from ((key, EACH_ITEM, *way) for way in listed if EACH_ITEM not in way)

    def _entries(self, path: FlatPath) -> dict[FlatPath, list[Address]]:
        found: dict[FlatPath, list[Address]] = {}
        for key, (rows, values) in sorted(self._keys_of(path).items()):
            # Protocol buffers and BigQuery put large integers in quotes.
            types = {SLOTS.get(way[-1].lower(), t) if t == "string" else t for way, t in values}
            found[FlatPath((*path.steps, key), path, rows, types, int("array" in types))] = []
        return found

    def _data_keys(
        self, path: FlatPath, places: Sequence[Address], members: Iterable[FlatPath], allowed: bool
    ) -> set[str] | None:
        """Return those of its keys that are a map's, or None if it is no map."""
        keys = {member.steps[-1]: member.rows for member in members}
        own = {key for key in keys if self._from_json or path.pair_fields or key[:1] != "@"}
        own -= set() if path.parent else {*self._added, paths.OWN_VALUE}
        objects = [place for place in places if self._seen.counts[place].types["object"]]
        sized = bool(objects) and paths.is_among((*path.steps, SIZE), self._known)
        if not sized and (not allowed or not own or path.pair_fields):
            return None
        # A stray key or two in a few records make no map.
        if not sized and sum(keys.values()) < self._floor:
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


def _matches(path: FlatPath, patterns: Sequence[str], parts: Iterable[Part] = Part) -> bool:
    names = [paths.stem(path.steps) + part for part in parts] if patterns else []
    return any(matches(pattern, names) for pattern in patterns)
