"""Finding the records of files when the user has not named them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqldecomp.errors import InputError
from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import TOP, Listener
from sqldecomp.prose import listing

_EVIDENT = 0.8
_MOST_PLACES = 20_000


@dataclass(eq=False)
class _Place:
    name: str
    count: int = 0
    size: int = 0
    repeats: bool = False
    children: dict[str, "_Place"] = field(default_factory=dict)

    def walk(self) -> Iterator["_Place"]:
        for child in self.children.values():
            yield child
            yield from child.walk()

    def outermost_repeated(self) -> Iterator["_Place"]:
        for child in self.children.values():
            yield from [child] if child.repeats else child.outermost_repeated()


class Outline(Listener):
    """How often each place occurs in the files, and how much of them it takes up."""

    samples_items = True

    def __init__(self) -> None:
        self._files = _Place("")
        self._places = 0
        self._open: list[tuple[_Place, int, set[str]]] = []

    def enter(self, name: str, offset: int, *, item: bool = False) -> None:
        if len(self._open) >= limits.MAX_DEPTH:
            raise limits.too_deep()
        parent, _, seen = self._open[-1] if self._open else (self._files, 0, set[str]())
        place = parent.children.get(name) or _Place(name)
        if place.count == 0 and self._places < _MOST_PLACES:
            parent.children[name] = place
            self._places += 1
        place.count += 1
        place.repeats = place.repeats or item or name in seen
        if name in parent.children:
            seen.add(name)
        self._open.append((place, offset, set()))

    def leave(self, offset: int, text: str | None, *, unquoted: bool = False) -> None:
        place, start, _ = self._open.pop()
        place.size += offset - start

    def choose(self) -> str:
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
        [(best, size)] = sizes.most_common(1)
        # Among many files, or beside a mere list of values, the file itself may be the record.
        rivalled = sum(top.count for top in tops) > 1
        rivalled = rivalled or not any(p.children for p in repeated if p.name == best)
        if size >= _EVIDENT * sizes.total() and (not rivalled or 2 * size > whole):
            return best
        if rivalled and 2 * sizes.total() <= whole:
            return TOP
        raise InputError(f"it is not evident what a record is; {self.candidates()}")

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
