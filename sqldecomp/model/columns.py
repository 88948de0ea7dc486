"""Columns, and choosing among them by name."""

import fnmatch
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, TypeVar

from sqldecomp.errors import InputError, unknown
from sqldecomp.model.values import INSTANTS, Type, Value, parse

T = TypeVar("T")
WHOLE = ("*",)
"""Ends the path of a column that reads an element as a whole."""

WITH_ENUM = " with enum"
"""Ends the engine type of an array or a row that has an enum inside."""
_HEAD_BYTES = 14


class Role(StrEnum):
    """What a column's values mean, which decides how they are used and whether they are quoted."""

    CATEGORY = "category"
    NUMBER = "number"
    TIME = "time"
    IDENTIFIER = "identifier"
    FREE_TEXT = "free text"
    CONSTANT = "constant"


class Reading(StrEnum):
    """What a column takes from the element at its path."""

    VALUE = "value"
    PRESENCE = "presence"
    COUNT = "count"
    SIZE = "size"
    """The number of a map's keys. The path ends in `*`, which stands for them."""
    LENGTH = "length"
    """The items of a document that is itself an array. Its path is only `*`."""
    DOCUMENT = "document"
    """The document itself, while its keys are counted. Its path is only `*` too, unless it is
    what the strings of a key hold."""
    NOTHING = "nothing"
    """A constant, by which a statement that reads no other column counts the rows."""


class Part(StrEnum):
    """What a column takes from its path. Each is the end of the column's name."""

    PRESENT = "#present"
    VALUE = ""
    TEXT = "#text"
    COUNT = "#count"
    MIN = "#min"
    MEAN = "#mean"
    MAX = "#max"


_PARTS = {Reading.PRESENCE: Part.PRESENT}
_PARTS |= dict.fromkeys((Reading.COUNT, Reading.SIZE, Reading.LENGTH), Part.COUNT)


class FlatName(NamedTuple):
    """What the name of a table's own column says."""

    steps: tuple[str, ...] = ()
    part: Part = Part.VALUE
    cut: int = 0
    """So many of the first steps only stand for the start of a path that was too long."""


def head_of(step: str) -> str:
    """Give what the name of a path that was too long keeps of its first step."""
    return step.encode()[:_HEAD_BYTES].decode(errors="ignore")


@dataclass(frozen=True, kw_only=True)
class Column:
    """A column of the table, or something read from a path inside one."""

    name: str
    type: Type
    engine_type: str
    base: str
    path: tuple[str, ...] = ()
    pair_at: int | None = None
    """Where the path enters a list of pairs: this step is their key field, and the next a key."""
    decodes: tuple[int, ...] = ()
    """After so many steps of the path, a string that holds JSON stands for what it holds."""
    reading: Reading = Reading.VALUE
    flat: FlatName = field(default=FlatName(), compare=False)
    """Where it has no path. It is not saved."""
    quotes_numbers: bool = False
    """Of a DOCUMENT: it reads only those with a very long decimal, which it puts in quotes."""
    deep: bool = False
    """Of a DOCUMENT: it needs more than the usual levels of a walk."""
    presence: str
    """The column that is not NULL exactly where this one's element exists: itself, by default."""
    group: str
    """Shared by all columns that come from one element."""
    loose: bool = False
    """Equal values may be spelled differently, as 'a' and 'A' are under some collations."""
    collation: str = field(default="", compare=False)
    """Where the engine names it. It is not saved."""
    in_document: bool = field(default=False, compare=False)
    """It comes from a JSON key or from records. The survey tells that, and it is not saved."""
    composite: bool = False
    """A row type, for which IS NULL is also true when only its fields are NULL."""
    nulls: tuple[Value, ...] = ()
    """Stored values that `--null` says are NULL."""
    role: Role = Role.CATEGORY
    role_given: bool = False
    """The role comes from --as, so no judgement of ours overrules it."""
    stray_paths: bool = False
    """It names kinds, but some rows hold a URL's path instead, which is not quoted."""
    edges: tuple[Value, ...] = ()
    """The histogram's bins, shared by all nodes. Each edge is the last value of its bin."""

    def __hash__(self) -> int:
        return hash(self.name)

    def with_nulls(self, texts: Iterable[str]) -> "Column":
        """The column, with those of the texts that are values of its type standing for NULL."""
        nulls = []
        for text in () if self.type in (Type.OTHER, Type.BYTES) else texts:
            with suppress(ValueError):
                nulls.append(parse(self.type, text))
        stored = self.reading is Reading.VALUE and not self.is_helper
        return replace(self, nulls=tuple(dict.fromkeys(nulls))) if stored else self

    @property
    def steps(self) -> tuple[str, ...]:
        """The path to its element."""
        whole = self.reading in (Reading.SIZE, Reading.LENGTH, Reading.DOCUMENT)
        return self.path[:-1] if whole else self.path

    @property
    def way(self) -> tuple[str, ...]:
        """The steps from the row to its element."""
        if not self.path:
            return self.flat.steps or (self.base,)
        return self.base, *(step for n, step in enumerate(self.steps) if n != self.pair_at)

    @property
    def part(self) -> Part:
        return _PARTS.get(self.reading, self.flat.part)

    @property
    def is_helper(self) -> bool:
        """It only says whether its element exists, or how many parts that has."""
        return self.part in (Part.PRESENT, Part.COUNT)

    @property
    def is_flag(self) -> bool:
        """It is TRUE where its element, the `group`, exists, and NULL elsewhere."""
        return (
            self.part is Part.PRESENT and self.type is Type.BOOLEAN and self.role is Role.CONSTANT
        )

    def lies_in(self, outer: "Column") -> bool:
        """Tell whether another column's element is this one's, or holds it."""
        if self.flat.cut and len(outer.way) == 1:
            return self.way[0] == head_of(outer.way[0])
        return self is not outer and self.way[: len(outer.way)] == outer.way

    @property
    def nested(self) -> bool:
        """It may hold NULLs inside, as a list can, which `=` treats differently from GROUP BY."""
        return self.type is Type.OTHER

    @property
    def moves_on(self) -> bool:
        """It holds days or moments, in whatever type, so that new rows bring new values."""
        return self.type in INSTANTS or (self.role is Role.TIME and self.type is not Type.TIME)

    @property
    def quotable(self) -> bool:
        return self.role not in (Role.IDENTIFIER, Role.FREE_TEXT)


EVERY_ROW = Column(
    name="",
    type=Type.INTEGER,
    engine_type="",
    base="",
    reading=Reading.NOTHING,
    presence="",
    group="",
)


def matching(pattern: str, names: Sequence[str]) -> list[str]:
    """The column of exactly that name, else those that match it as a glob in any case."""
    if pattern in names:
        return [pattern]
    found = [name for name in names if name.casefold() == pattern.casefold()]
    found = found or [name for name in names if fits(name, pattern)]
    if not found:
        raise unknown("column", pattern, names)
    return found


def fits(name: str, pattern: str) -> bool:
    """Take a pattern as a name or as a glob, in any case."""
    name, pattern = name.casefold(), pattern.casefold()
    return name == pattern or fnmatch.fnmatchcase(name, pattern)


def matches(pattern: str, names: Iterable[str]) -> bool:
    return any(fits(name, pattern) for name in names)


def choose(names: Sequence[str], include: Sequence[str], exclude: Sequence[str]) -> list[str]:
    """The names left by --include and --exclude, in table order."""
    wanted = {name for pattern in include for name in matching(pattern, names)} or set(names)
    wanted -= {name for pattern in exclude for name in matching(pattern, names)}
    if not wanted:
        raise InputError("no column is left to use; loosen --include or --exclude")
    return [name for name in names if name in wanted]


def by_column(given: Mapping[str, T], names: Sequence[str]) -> dict[str, T]:
    """A setting for each column that a pattern matches. Later patterns win."""
    return {name: value for key, value in given.items() for name in matching(label(key), names)}


def as_list(patterns: object) -> list[str]:
    """Take one name or any collection of names. A frame's may be numbers, or an Index."""
    if patterns is None:
        return []
    if isinstance(patterns, str) or not isinstance(patterns, Iterable):
        return [str(patterns)]
    return [label(pattern) for pattern in patterns]


def label(name: object) -> str:
    """Return the name of a frame's column, which may be a number or have several levels."""
    return "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
