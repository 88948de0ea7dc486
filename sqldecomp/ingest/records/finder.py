"""Finding the records of one file, and the fields around them that they carry."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from sqldecomp.ingest.records import limits

TOP = "."
"""As --record: each value at the top of a file."""
_MOST_PATHS = 10_000
Document = str | dict[str, object]
"""A JSON object, as its text or as what is yet to be written."""
Record = tuple[str, Document, Container[str]]
"""As its file has it, as a document, and its own keys."""


def pattern(path: str) -> re.Pattern[str]:
    """Match the steps of a place, each after a NUL, if they end in this path."""
    if path == TOP:
        return re.compile(r"^\0[^\0]*$")
    start = r"^\0[^\0]*\0" if path.startswith(".") else r"\0"
    tokens = {".": r"[.\0]", "/": r"[/\0]", "*": r"[^\0]*"}
    pieces = re.findall(r"[\w-]+:|.", path.lstrip("./"), re.DOTALL)
    # A namespace's prefix is the file's own choice, so it need not match.
    body = (f"(?:{p})?" if len(p) > 1 else tokens.get(p, re.escape(p)) for p in pieces)
    return re.compile(start + "".join(body) + r"\Z")


def _any_of(paths: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(pattern(path).pattern for path in paths) or "(?!)")


def dotted(place: str) -> str:
    return place.strip("\0").replace("\0", ".") or TOP


class Listener:
    """Hears of all that is not inside a record. Offsets count from the start of the file."""

    keeps_names = False
    """Each record gets its own name or key as a column."""
    nested = 0
    """Elements with a record's name inside a record."""
    samples_items = False
    """The items of a JSON array need not be entered."""
    hears_texts = True

    def is_record(self, name: str) -> bool:
        """Tell whether the element that starts here is one. If so, no more is heard of it."""
        return False

    def enter(self, name: str, offset: int, *, item: bool = False) -> None: ...

    def leave(self, offset: int, text: object) -> None: ...

    def skims(self, name: str) -> bool:
        """Tell whether `skimmed` is enough for the XML elements of this name that start here."""
        return False

    def skimmed(self, name: str, count: int, size: int, fields: set[str]) -> None:
        """Hear of so many elements, their bytes, and the names of their children and attributes."""


@dataclass(slots=True, eq=False)
class _Span:
    """An open or closed element, and the run of records that lie inside it."""

    parent: "_Span | None"
    place: str
    depth: int
    first: int
    end: int = 0


@dataclass
class Carried:
    """Where a --carry path was found."""

    path: str
    pattern: re.Pattern[str]
    found: list[tuple[_Span, object]] = field(default_factory=list)
    places: set[str] = field(default_factory=set)


class RecordFinder(Listener):
    def __init__(self, record: str, carry: Sequence[str] = (), reopened: int = 0) -> None:
        """The first `reopened` elements were counted in an earlier piece of the file."""
        self._reopened = reopened
        paths = record.split("|")
        # The whole is tried too, since a key may have a | of its own.
        wanted = _any_of({record, *(path for path in paths if path[:1] != "!")})
        refused = _any_of(path[1:] for path in paths[1:] if path[:1] == "!")
        self._matches = lru_cache(lambda place: wanted.search(place) and not refused.search(place))
        self._open = self._file = _Span(None, "", 0, 0)
        self.carried = [Carried(path, pattern(path)) for path in carry]
        self.keeps_names = "*" in record or len(paths) > 1
        self.records = 0
        self.places: Counter[str] = Counter()
        """Where the records are."""
        self.passed: Counter[str] = Counter()
        """How often each place outside the records occurs."""
        self.fields: set[str] = set()
        """Places that hold a value, as far as a message may want to name them."""
        self._holding = {""}

    def is_record(self, name: str) -> bool:
        span: _Span | None = self._open
        place = f"{self._open.place}\0{name}"
        if not self._matches(place):
            return False
        self.records += 1
        if len(self.places) < _MOST_PATHS:
            self.places[place] += 1
        while self.carried and span and span.place not in self._holding:
            self._holding.add(span.place)
            span = span.parent
        return True

    def enter(self, name: str, offset: int, *, item: bool = False) -> None:
        parent = self._open
        if parent.depth >= limits.MAX_DEPTH:
            raise limits.too_deep()
        self._open = _Span(parent, f"{parent.place}\0{name}", parent.depth + 1, self.records)
        if self._reopened:
            self._reopened -= 1
        elif len(self.passed) < _MOST_PATHS:
            self.passed[self._open.place] += 1

    def leave(self, offset: int, text: object) -> None:
        span = self._open
        span.end = self.records
        self._open = span.parent or span
        if text is not None and self.carried and len(self.fields) < _MOST_PATHS:
            self.fields.add(span.place)
        for carried in self.carried:
            if carried.pattern.search(span.place):
                carried.found.append((span, text))
                carried.places.add(span.place)

    def values(self, carried: Carried) -> list[tuple[object] | None]:
        """Give each record the field's value in the nearest element around both, if any."""
        self._file.end = self.records
        by_scope: dict[_Span, dict[int, object]] = {}
        for span, text in carried.found:
            # By its path: a province without cities must not name its country's cities.
            scope = span
            while scope.parent and scope.place not in self._holding:
                scope = scope.parent
            by_scope.setdefault(scope, {}).setdefault(span.first, text)
        values: list[tuple[object] | None] = [None] * self.records
        for scope in sorted(by_scope, key=lambda scope: scope.depth):
            # A field that recurs between the records holds until the next one.
            texts = by_scope[scope]
            bounds = [scope.first, *list(texts)[1:], scope.end]
            for (start, end), text in zip(pairwise(bounds), texts.values(), strict=True):
                values[start:end] = [(text,)] * (end - start)
        return values
