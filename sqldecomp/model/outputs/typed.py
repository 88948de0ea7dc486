"""The typed columns that a node's documents become, and the values that none of them reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import NamedTuple

SCALAR_TYPES = ("string", "number", "boolean")


class Form(StrEnum):
    """A typed column's type. A profile reads each with its `as_<form>`."""

    TEXT = "text"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    BIG_INTEGER = "big_integer"
    """Past 64 bits, and of up to 38 digits."""
    DECIMAL = "decimal"
    """Of up to 9 places."""
    LONG_DECIMAL = "long_decimal"
    """Of up to 18 places and 38 digits."""
    NUMBER = "number"
    """A double, for numbers of up to 17 digits."""
    ROUNDED = "rounded"
    """A double, for any number. We never choose it."""
    DATE = "date"
    TIMESTAMP = "timestamp"
    TIMESTAMPTZ = "timestamptz"
    ARRAY = "array"
    JSON = "json"

    @property
    def is_json(self) -> bool:
        return self in (Form.ARRAY, Form.JSON)

    @property
    def json_type(self) -> str:
        """Name the JSON type that such values usually have."""
        if self in (Form.TEXT, Form.DATE, Form.TIMESTAMP, Form.TIMESTAMPTZ):
            return "string"
        return self.value if self.is_json or self is Form.BOOLEAN else "number"

    @property
    def words(self) -> str:
        return _WORDS.get(self, self.value.replace("_", " "))


_WORDS = {
    Form.NUMBER: "double",
    Form.ROUNDED: "double",
    Form.TIMESTAMPTZ: "timestamp with time zone",
    Form.ARRAY: "JSON array",
    Form.JSON: "JSON",
}


class Spelling(StrEnum):
    """A way to write a value, besides that of JSON or of ISO 8601."""

    DATE = "date"
    """A day stands for its midnight."""
    ZONE_APART = "zone_apart"
    """As in 2024-03-01 10:30:00 UTC."""
    MAIL = "mail"
    """As in Fri, 01 Mar 2024 10:30:00 GMT."""
    EPOCH = "epoch"
    """Seconds, milliseconds or microseconds since 1970."""

    # Only a type in the settings brings the rest.
    NO_ZONE = "no_zone"
    """A time without a zone is in UTC."""
    CLOCK = "clock"
    """A time stands for the day that it starts with."""
    COMPACT = "compact"
    """As in 20240301."""
    PADDED = "padded"
    """As in 007."""
    FLAG = "flag"
    """As in 1, Y and False."""


class Pair(NamedTuple):
    """A step to the first item of a list whose `field` is `key`."""

    field: str
    key: str


class Turn(Enum):
    DECODE = "decode"
    """A step into a string that holds JSON. Any other element stays as it is."""
    EXACT = "exact"
    """A step to the same document with its long numbers in quotes. It is never saved."""


Step = str | Pair | Turn
Route = tuple[Step, ...]
"""The way to an element: from an item, or from a row, where the first step is a column."""


@dataclass(frozen=True, kw_only=True)
class Output:
    """A typed column of a segment, a branch or a child."""

    name: str = ""
    form: Form
    key: tuple[str, ...]
    """What it is named after: a route's keys, without those that only wrap a value."""
    routes: tuple[Route, ...]
    """Where its value may lie. A row has one of them at most."""
    spellings: tuple[Spelling, ...] = ()
    json_types: tuple[str, ...] = ()
    """The JSON types that it reads, where the text of another must not pass for one."""
    stray: bool = False
    """It reads only what the earlier columns of its key do not."""
    exact: bool = False
    """Its key has long numbers that are text, so it must read them as they are written."""
    counted: str | None = None
    """The tree's column that counts most of its values."""
    as_counted: bool = False
    """That column has just the same values, so what holds of one holds of both."""
    items: tuple["Output", ...] = ()
    """The columns of its child, which has a row for each item of an ARRAY or key of a JSON."""
    single: bool = False
    """A value that is no array stands for an array of one item."""
    hidden: bool = False
    """The settings drop it. Its child stays, and so does its claim on its key's values."""

    @property
    def shown_items(self) -> list["Output"]:
        return [item for item in self.items if not item.hidden]

    @property
    def is_document(self) -> bool:
        """Tell a table's column that is itself an array or a map, among a node's own outputs."""
        return len(self.key) == 1

    def shares_route(self, other: "Output") -> bool:
        return not set(self.routes).isdisjoint(other.routes)


def all_outputs(
    outputs: Iterable[Output], within: tuple[Output, ...] = ()
) -> Iterator[tuple[tuple[Output, ...], Output]]:
    """Yield each column at any depth, after the arrays and maps that lead to it."""
    for output in outputs:
        yield within, output
        yield from all_outputs(output.items, (*within, output))


class Cause(StrEnum):
    """Why no column reads a value."""

    RARE_KEY = "rare key"
    DATA_KEY = "data key"
    TOO_MANY_PATHS = "too many paths"
    NO_DOCUMENT = "no document"
    TYPE = "type"
    """Only in an older tree, until `update` gives them a column."""
    LEFT_OUT = "left out"
    IN_OTHER = "in other"


@dataclass(frozen=True)
class Unread:
    """Values of one segment that no typed column reads. All that a rare key holds is one."""

    key: str
    """Theirs, or that of the object in which they lie."""
    cause: Cause
    values: int | None
    """None where an older tree knew of them, and had not counted them."""
    way: tuple[Route, ...] = ()
    """The routes to that object: from the row, and then from the items of each array."""
    named: tuple[str, ...] = ()
    """Its other keys."""
    field: str | None = None
    """Where it is a list of pairs: the field that holds their keys."""


class Misfit(NamedTuple):
    """Values of a known key that its columns, as they were saved, do not read."""

    key: str
    had: tuple[Form, ...]
    form: Form
    values: int
