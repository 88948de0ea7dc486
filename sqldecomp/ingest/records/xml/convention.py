"""How XML becomes JSON, beyond its names. docs/records.md states the convention.

Whether a path holds numbers, and whether it repeats, is known only after the last record. So a
reader marks what may be either, with characters that XML does not allow, and SQL settles the marks.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

from sqldecomp.model import paths
from sqldecomp.model.names import digest, names_a_code
from sqldecomp.model.placeholders import NOTHING
from sqldecomp.model.read_options import Earlier
from sqldecomp.model.values import NUMBERS

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
NUMBER = re.compile(rf"{_INTEGER.pattern}|-?(?:0|[1-9][0-9]{{0,17}})\.[0-9]+")
NUMERAL, START, END = "\x02\x03\x04"
_OFTEN = 0.05


@dataclass
class Marks:
    """What some records have at each path, by the path's digest."""

    numbers: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    first: Counter[str] = field(default_factory=Counter)
    """The elements that came first in their parent, and have attributes or children."""
    repeated: Counter[str] = field(default_factory=Counter)
    """Those of them that another followed."""

    def add(self, later: "Marks") -> None:
        self.numbers |= later.numbers
        self.words |= later.words
        self.first += later.first
        self.repeated += later.repeated

    @property
    def lists(self) -> tuple[str, ...]:
        return tuple(sorted(p for p, n in self.repeated.items() if n >= _OFTEN * self.first[p]))


class Convention:
    """One reading of some files, which follows what earlier files were read as."""

    def __init__(self, earlier: Earlier) -> None:
        self._types, self._earlier = earlier.types, earlier.options
        self._is_first = not (earlier.types or earlier.unused)
        self.marks = Marks()

    def elements_at(self, steps: paths.Steps) -> "Occurrences":
        path = digest(ascii(steps))
        is_list = path in (self._earlier.lists or ())
        is_list = is_list or paths.is_among(steps, self._earlier.pairs or ())
        ends = (START + path, END + path) if self._is_first else None
        return Occurrences(self.marks, path, is_list, ends)

    def texts_at(self, steps: paths.Steps) -> "Texts":
        known = next((self._types[s] for s in paths.stems(steps) if s in self._types), None)
        if known and known not in NUMBERS:
            return Texts(self.marks, "", None)
        # As a version, 1.10 is not 1.1.
        pattern = _INTEGER if steps and not known and names_a_code(steps[-1]) else NUMBER
        return Texts(self.marks, digest(ascii(steps)), pattern, firm=bool(known))


@dataclass(slots=True)
class Occurrences:
    """The elements at one path. Several in one parent are always an array."""

    marks: Marks
    path: str
    is_list: bool
    ends: tuple[str, str] | None
    """What marks a lone one, while it is open whether they are a list."""

    def first(self, members: object) -> object:
        """Take in one that has attributes or children."""
        if self.ends is None:
            return [members] if self.is_list else members
        self.marks.first[self.path] += 1
        return [self.ends[0], members, self.ends[1]]

    def further(self, earlier: object, value: object) -> list[object]:
        if not isinstance(earlier, list):
            return [earlier, value]
        if self.ends and earlier[0] == self.ends[0]:
            self.marks.repeated[self.path] += 1
            return [earlier[1], value]
        earlier.append(value)
        return earlier


@dataclass(slots=True)
class Texts:
    """The texts at one path."""

    marks: Marks
    path: str
    number: re.Pattern[str] | None
    """None once they are known to be no numbers."""
    firm: bool = False
    """They were numbers in earlier files, and a word does not change that."""

    def typed(self, text: str) -> str:
        if self.number and self.number.fullmatch(text):
            self.marks.numbers.add(self.path)
            return NUMERAL + self.path + text
        if self.number and not self.firm and text not in NOTHING:
            self.marks.words.add(self.path)
            self.number = None
        return text
