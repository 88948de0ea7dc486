"""The names of the columns that records become, and what such a name says when it is met again."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import StrEnum

from sqldecomp.model.columns import Column, Reading, Role
from sqldecomp.model.names import digest
from sqldecomp.model.values import NUMBERS, Type

Steps = tuple[str, ...]
"""The way from a record to something inside it."""

RECORD, FILE, POSITION, DOCUMENT = BOOKKEEPING = ("#record", "#file", "#position", "#document")
OWN_VALUE = "value()"
OWN_NAME = "name()"
SIZE = "size()"
CARRIED = "^"
WRAPPERS = {
    "$date": "time",
    **dict.fromkeys(["$oid", "$uuid", "S", "B"], "string"),
    **dict.fromkeys(
        ["$numberInt", "$numberLong", "$numberDouble", "$numberDecimal", "N"], "number"
    ),
    **dict.fromkeys(["L", "SS", "NS", "BS"], "array"),
    "BOOL": "boolean",
    "M": "object",
    "NULL": "null",
}
"""The keys in which MongoDB and DynamoDB export a value, each with its JSON type, or `time`."""
_ENVELOPES = ("Item", "NewImage")
"""What a DynamoDB export or stream puts around a row."""


class Part(StrEnum):
    """What a column takes from its path. Each is the end of the column's name."""

    PRESENT = "#present"
    VALUE = ""
    TEXT = "#text"
    COUNT = "#count"
    MIN = "#min"
    MEAN = "#mean"
    MAX = "#max"


ONLY_FLAT = (Part.MIN, Part.MEAN, Part.MAX, Part.TEXT, SIZE)
"""The endings that no key of a document has."""
# The shortest limit among the engines, so that a tree fits the same files on each of them.
_STEM_BYTES = 63 - max(map(len, Part))
_RESERVED = re.compile(r"[#~\x00-\x1f\x7f\ud800-\udfff]|^\.|\.$|^$")
# PostgreSQL keeps these names for itself, and a bounding box has two of them.
_SYSTEM_COLUMNS = frozenset({"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"})
_DIGEST = re.compile(r"~[0-9a-f]{6}")
_CUT_START = re.compile(rf"^([^~]*){_DIGEST.pattern}~")
_HEAD_BYTES = 14
# The least of a record's phone numbers is a phone number too.
_SAME_VALUES = re.compile(r"#(text|string|number|min|mean|max)$")


def stem(steps: Steps, *, marked: bool = False) -> str:
    """The name that a path's columns start with. A digest keeps it apart where the text can't."""
    plain = [_RESERVED.sub("_", step) for step in steps]
    text = spelled_out(steps)
    encoded = text.encode()
    mark = f"~{digest(ascii(steps))}"
    marked = marked or tuple(plain) != steps or text in _SYSTEM_COLUMNS
    if len(encoded) + marked * len(mark) <= _STEM_BYTES:
        return text + mark * marked
    # The end of a path says most about it, and is what a glob such as *.price looks for.
    head = _head(plain[0]) + mark + "~"
    tail = encoded[len(head.encode()) - _STEM_BYTES - 1 :].decode(errors="ignore")
    return head + (tail[tail.index(".") :] if "." in tail else tail[1:])


def stems(steps: Steps) -> list[str]:
    """List the stems that a path may have in a table, with a digest and without."""
    return [stem(steps, marked=marked) for marked in (True, False)]


def is_among(steps: Steps, known: Collection[str]) -> bool:
    return bool(known) and any(own in known for own in stems(steps))


def spelled_out(steps: Steps) -> str:
    """Join the steps of a path, however long it is."""
    plain = (_RESERVED.sub("_", step) for step in steps)
    # The key "a.b" must not be taken for b inside a.
    doubled = (step if step.startswith(CARRIED) else step.replace(".", "..") for step in plain)
    return ".".join(doubled) or OWN_VALUE


def _head(step: str) -> str:
    return step.encode()[:_HEAD_BYTES].decode(errors="ignore")


def is_cut(name: str) -> bool:
    """Whether a digest stands for the middle of the path."""
    return bool(_CUT_START.match(name))


def last_steps(column: Column) -> list[str]:
    """As much of the end of the column's path as its name keeps, without digests and wrappers."""
    if column.pair_at is not None:
        return [*column.path[: column.pair_at], column.path[column.pair_at + 1]]
    if column.path:
        return _unwrapped(column.steps, column) or [column.base]
    name = _DIGEST.sub("", _CUT_START.sub("", parts_of(column.name)[0]))
    return _unwrapped(name.split("."), column)


def _unwrapped(steps: Sequence[str], column: Column) -> list[str]:
    """Leave out the steps that only tell a value's type. The number in `stock.S` has none."""
    is_value = column.reading is Reading.VALUE and parts_of(column.name)[1] is not Part.COUNT
    means = WRAPPERS.get(steps[-1]) if steps[1:] else None
    if not means or (is_value and column.type in NUMBERS and means not in ("number", "time")):
        return list(steps)
    own = [steps[0], *(step for step in steps[1:] if step not in WRAPPERS)]
    return own[max((n for n, step in enumerate(own[:-1], 1) if step in _ENVELOPES), default=0) :]


def plain_name(column: Column) -> str:
    """Strip a column's name of its digest and wrappers, and of an ending that changes no value."""
    name = _SAME_VALUES.sub("", _DIGEST.sub("", column.name))
    return ".".join(_unwrapped(name.split("."), column))


def flagged(column: Column) -> str | None:
    """The path whose presence is all that the column tells, if it is such a column."""
    path, part = parts_of(column.name)
    is_flag = part is Part.PRESENT and column.type is Type.BOOLEAN and column.role is Role.CONSTANT
    return path if is_flag else None


def lies_in(column: Column, path: str) -> bool:
    """Whether the column comes from that path or from one below it, as far as its name tells."""
    if cut := _CUT_START.match(column.name):
        return column.group == path or (cut[1] == _head(path) and "." not in path)
    below = column.name.startswith(f"{path}.") and not column.name.startswith(f"{path}..")
    return below or column.group == path


def parts_of(name: str) -> tuple[str, Part]:
    """A column's stem, and what it takes from that path."""
    start, sign, end = name.rpartition("#")
    return (start, Part(sign + end)) if start and sign + end in list(Part) else (name, Part.VALUE)


def label(file: object) -> str:
    """What `#file` holds. A file's name may have bytes that are no text."""
    return str(file).encode(errors="replace").decode()


def bookkeeping(names: Collection[str]) -> list[str]:
    """The columns that say where a row came from. One such name alone may be an ordinary one."""
    found = [name for name in BOOKKEEPING if name in names]
    return found if len(found) > 1 else []


def flat_among(names: Sequence[str], appended: Collection[str] | None) -> set[str]:
    """Tell the flat columns of a table of records from those that a user has added to it."""
    return {*names[: names.index(DOCUMENT)], *(appended or ())} - {*BOOKKEEPING}


def with_groups(columns: Sequence[Column]) -> tuple[Column, ...]:
    """The columns with their group and presence, if their names show that they hold records."""
    types = {column.name: column.type for column in columns}
    flags = {n for n in types if n.endswith(Part.PRESENT) and types[n] is Type.BOOLEAN}
    if not flags and not bookkeeping(types):
        return tuple(columns)

    def grouped(column: Column) -> Column:
        group, _ = parts_of(column.name)
        if group + Part.PRESENT in flags:
            return replace(column, group=group, presence=group + Part.PRESENT)
        return replace(column, group=group, presence=group if group in types else column.name)

    return tuple(map(grouped, columns))
