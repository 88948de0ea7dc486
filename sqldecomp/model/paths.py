"""The names of the columns that records become, and what such a name says when it is met again."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqldecomp.model.columns import Column, FlatName, Part, head_of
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


ONLY_FLAT = (Part.MIN, Part.MEAN, Part.MAX, Part.TEXT, SIZE)
"""The endings that no key of a document has."""
# The shortest limit among the engines, so that a tree fits the same files on each of them.
_STEM_BYTES = 63 - max(map(len, Part))
_RESERVED = re.compile(r"[#~\x00-\x1f\x7f\ud800-\udfff]|^\.|\.$|^$")
# PostgreSQL keeps these names for itself, and a bounding box has two of them.
_SYSTEM_COLUMNS = frozenset({"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"})
_DIGEST = re.compile(r"~[0-9a-f]{6}")
_CUT_START = re.compile(rf"([^~]*)({_DIGEST.pattern}~)\.?")
_BETWEEN_STEPS = re.compile(r"(?<!\.)\.(?!\.)")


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
    head = head_of(plain[0]) + mark + "~"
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


def read_name(name: str) -> FlatName:
    """Undo `stem`. Only a catalog and a tree file bring names without their paths."""
    text, part = parts_of(name)
    start = cut.groups() if (cut := _CUT_START.match(text)) else ()
    steps = _BETWEEN_STEPS.split(_DIGEST.sub("", text[cut.end() :] if cut else text))
    return FlatName((*start, *(step.replace("..", ".") for step in steps)), part, len(start))


def last_steps(column: Column) -> list[str]:
    """Give as much of the end of the column's path as is known, without wrappers."""
    if column.pair_at is not None:
        return [*column.path[: column.pair_at], column.path[column.pair_at + 1]]
    steps = column.steps if column.path else column.flat.steps[column.flat.cut :]
    return _unwrapped(steps, column) or [column.base]


def _unwrapped(steps: Sequence[str], column: Column) -> list[str]:
    """Leave out the steps that only tell a value's type. The number in `stock.S` has none."""
    means = WRAPPERS.get(steps[-1]) if steps[1:] else None
    is_number = column.type in NUMBERS and not column.is_helper
    if not means or (is_number and means not in ("number", "time")):
        return list(steps)
    own = [steps[0], *(step for step in steps[1:] if step not in WRAPPERS)]
    return own[max((n for n, step in enumerate(own[:-1], 1) if step in _ENVELOPES), default=0) :]


def plain_name(column: Column) -> str:
    """Give the words of a column's name. The least of some phone numbers is a phone number too."""
    steps = column.group.split(".") if column.path else column.flat.steps or [column.name]
    name = ".".join(_unwrapped([step for step in steps if not _DIGEST.match(step)], column))
    return name + column.part if column.is_helper else name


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
    names = {column.name for column in columns}
    flags = {c.name for c in columns if c.part is Part.PRESENT and c.type is Type.BOOLEAN}
    if not flags and not bookkeeping(names):
        return tuple(columns)

    def grouped(column: Column) -> Column:
        group = column.name.removesuffix(column.part)
        if group + Part.PRESENT in flags:
            return replace(column, group=group, presence=group + Part.PRESENT)
        return replace(column, group=group, presence=group if group in names else column.name)

    return tuple(map(grouped, columns))
