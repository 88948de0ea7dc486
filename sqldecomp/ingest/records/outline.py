"""Finding the records of files when the user has not named them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import TOP, Listener
from sqldecomp.model.maps import is_data_key, is_map
from sqldecomp.prose import listing

_EVIDENT = 0.8
_SEVERAL = 5
_COUSINS_SHARE = 0.02
_MOST_PLACES = 20_000


@dataclass(eq=False, slots=True)
class _Position:
    name: str
    parent: "_Position | None" = None
    item: bool = False
    """It is in a JSON array."""
    count: int = 0
    size: int = 0
    repeats: bool = False
    start: int = 0
    within: int = -1
    """Where its latest occurrence starts, and which of its parent's that is in."""
    children: dict[str, "_Position"] = field(default_factory=dict)

    def walk(self) -> Iterator["_Position"]:
        for child in self.children.values():
            yield child
            yield from child.walk()

    def absorb(self, other: "_Position") -> int:
        """Add the figures of the same place in other files, and count the places that are new."""
        self.count, self.size = self.count + other.count, self.size + other.size
        self.item, self.repeats = self.item or other.item, self.repeats or other.repeats
        new = len(other.children.keys() - self.children.keys())
        for name, child in other.children.items():
            new += self.children.setdefault(name, _Position(name, self)).absorb(child)
        return new

    def outermost_repeated(self) -> Iterator["_Position"]:
        """Yield the places that repeat, or are the many objects of a map."""
        keys = {name: child.count for name, child in self.children.items() if child.children}
        mapped = self.parent and len(keys) >= _SEVERAL and is_map(keys, self.count, self.name)
        for child in self.children.values():
            child.repeats = child.repeats or bool(mapped and child.children)
            yield from [child] if child.repeats else child.outermost_repeated()

    def resembles(self, other: "_Position") -> bool:
        fields = self.children.keys()
        return not self.item and 2 * len(fields & other.children.keys()) > len(fields)

    def is_record_beside(self, record: "_Position") -> bool:
        """Tell a record of another name from a header, such as a feed's title and links."""
        if record.item:
            return self.item and bool(self.children) and self.children.keys() <= {*record.children}
        if self.resembles(record) or not self.repeats:
            return self.resembles(record)
        many = self.count >= _SEVERAL * (self.parent or self).count
        return many or not record.has_elements() or self.has_elements()

    def has_elements(self) -> bool:
        return any(not name.startswith("@") for name in self.children)

    def path(self) -> str:
        """Write the way to its children as --record takes it."""
        if not self.parent or not self.parent.parent:
            return "."
        return self.parent.path() + ("*" if is_data_key(self.name) else _plain(self.name)) + "."


class RecordsKnown(Exception):
    """The rest of the file can't change what the records are."""


class Outline(Listener):
    """How often each place occurs in the files, and how much of them it takes up."""

    samples_items = True
    hears_texts = False

    def __init__(self, to_choose: bool) -> None:
        self.to_choose = to_choose
        """It serves only `choose`, and need not count for `candidates`."""
        self._files = _Position("")
        self._places = 0
        self._open = [self._files]

    def enter(self, name: str, offset: int, *, item: bool = False) -> None:
        depth, parent = len(self._open), self._open[-1]
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        place = parent.children.get(name)
        if place is None:
            place = _Position(name, parent)
            if self._places < _MOST_PLACES:
                parent.children[name] = place
                self._places += 1
        place.count += 1
        if item:
            place.item = place.repeats = True
            if depth == 1 and self.to_choose:
                raise RecordsKnown
        elif place.within == parent.count and depth > 1:
            place.repeats = True
        place.start, place.within = offset, parent.count
        self._open.append(place)

    def leave(self, offset: int, text: object) -> None:
        place = self._open.pop()
        place.size += offset - place.start

    def skims(self, name: str) -> bool:
        """`choose` looks no deeper than the children of what repeats."""
        place = self._open[-1].children.get(name)
        return self.to_choose and place is not None and place.repeats

    def skimmed(self, name: str, count: int, size: int, fields: set[str]) -> None:
        self.enter(name, 0)
        self._open[-1].count += count - 1
        for child in sorted(fields):
            self.enter(child, 0)
            self.leave(0, None)
        self.leave(size, None)

    def absorb(self, later: "Outline") -> None:
        """Add the outline of later files, while there is room for new places."""
        if self._places < _MOST_PLACES:
            self._places += self._files.absorb(later._files)

    def choose(self) -> str | None:
        """Name the evident record: the one repeated thing that fills the files, or each file."""
        tops = list(self._files.children.values())
        if any(top.repeats for top in tops) or not tops:
            return TOP
        whole = sum(top.size for top in tops) or 1
        repeated = list(self._files.outermost_repeated())
        sizes: Counter[str] = Counter()
        for place in repeated:
            sizes[place.name] += place.size
        if not sizes:
            # <trades><trade>…</trade></trades> is a list that happens to be short.
            inner = [place for top in tops for place in top.children.values()]
            return inner[0].name if len(inner) == 1 and inner[0].children else TOP
        [(best, _)] = sizes.most_common(1)
        records = _family([place for place in repeated if place.name == best], repeated)
        size = sum(place.size for place in records)
        # Among many files, or beside a mere list of values, the file itself may be the record.
        rivalled = sum(top.count for top in tops) > 1 or not any(p.children for p in records)
        if size >= _EVIDENT * sizes.total() and (not rivalled or 2 * size > whole):
            return _written(records)
        if rivalled and 2 * sizes.total() <= whole:
            return TOP
        return None

    def candidates(self) -> str:
        """Say what --record could name, the largest first."""
        places, tops = list(self._files.walk()), list(self._files.children.values())
        likely = {p.name for p in places if (p.repeats or p.count > 1) and p.children}
        likely = likely or {p.name for p in places if p.repeats or p.children}
        counts: Counter[str] = Counter()
        for place in sorted(places, key=lambda place: -place.size):
            if (place.name in likely or not likely) and (place.name or place in tops):
                counts[place.name or TOP] += place.count
        if not counts:
            return "there is nothing in it"
        return f"name one with --record: {listing((f'{n} ({c:,})' for n, c in counts.items()), 12)}"


def _family(largest: list[_Position], repeated: list[_Position]) -> set[_Position]:
    """Add the records of other names: siblings, and those of a list beside the records' own."""
    found, lists = set(largest), {place.parent for place in largest}
    model = max(largest, key=lambda place: place.size)
    around = {parent.parent for parent in lists if parent}
    for place in repeated:
        if place.parent and place.parent.parent in around and place.is_record_beside(model):
            only = all(c.repeats or not c.children for c in place.parent.children.values())
            if only and (place.resembles(model) or place.size >= _COUSINS_SHARE * model.size):
                lists.add(place.parent)
    for parent in filter(None, lists):
        found |= {p for p in parent.children.values() if p.is_record_beside(model)} - lists
    return found


def _written(records: set[_Position]) -> str:
    """Write them as all children but the headers, so that a later file's new name is taken too."""
    names = {place.name for place in records}
    if len(names) == 1 and not is_data_key(name := min(names)):
        return name
    parents = {place.parent for place in records if place.parent}
    others = {
        child.name
        for parent in parents
        for child in parent.children.values()
        if child.name not in names and child.name[:1] != "@" and not is_data_key(child.name)
    }
    stars = sorted({parent.path() + "*" for parent in parents})
    return "|".join([*stars, *(f"!{_plain(name)}" for name in sorted(others))])


def _plain(name: str) -> str:
    return name.replace("|", "*")
