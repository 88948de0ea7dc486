"""How a data file is read. These options travel as one, from the user to the reader."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from sqldecomp.model.paths import parts_of
from sqldecomp.model.values import Type

_READ_WITH = "Read by sqldecomp with "
_LISTS = ("carry", "null", "markers", "pairs", "lists", "appended")
_LEARNED = ("markers", "pairs", "lists", "appended", "paths")
FORMATS = ("csv", "tsv", "excel", "parquet", "xml", "json", "jsonl")
_SYNONYMS = {"xlsx": "excel", "xls": "excel", "ndjson": "jsonl"}
_CHOICES = {"format": FORMATS, "decimal": (".", ","), "dates": ("dmy", "mdy", "ymd")}


class Wanted(NamedTuple):
    """What a run needs of a file."""

    include: Sequence[str] = ()
    """--include, which chooses among the paths of records that have too many."""
    exclude: Sequence[str] = ()
    """--exclude, which frees room among those."""
    all_used: bool = False
    """Each column of the file will be counted, so too many can be refused at its header."""
    flat: bool = True
    """Records need their flat columns, and not only their documents."""


@dataclass(frozen=True)
class ReadOptions:
    """Each is the command-line option of the same name. None means that it was not given."""

    format: str | None = None
    sheet: str | None = None
    record: str | None = None
    carry: tuple[str, ...] | None = None
    delimiter: str | None = None
    encoding: str | None = None
    null: tuple[str, ...] | None = None
    header: bool | None = None
    skip: int | None = None
    decimal: str | None = None
    dates: str | None = None
    markers: tuple[str, ...] | None = None
    """No option: what earlier files were seen to write for NULL, such as NA."""
    pairs: tuple[str, ...] | None = None
    """No option: the lists that earlier files had read as pairs of key and value."""
    lists: tuple[str, ...] | None = None
    """No option: digests of the paths at which the first XML files had lists of elements."""
    appended: tuple[str, ...] | None = None
    """No option: the flat columns that later files added to a table of records."""
    paths: Mapping[str, str] | None = field(default=None, hash=False)
    """No option: the whole path for each name that was cut to fit a column."""
    wanted: Wanted = field(default=Wanted(), compare=False)
    """For this run alone, and never saved."""

    def over(self, saved: "ReadOptions") -> "ReadOptions":
        """Return these options, with those of an earlier run for any that were not given."""
        return ReadOptions.from_dict(saved.to_dict() | self.to_dict())

    def as_arguments(self) -> Iterator[str]:
        """Spell those that are options as a command takes them."""
        for name, given in self.to_dict().items():
            if isinstance(given, bool):
                yield f"--{name}" if given else f"--no-{name}"
            elif name not in _LEARNED:
                yield from (f"--{name}={own}" for own in (given if name in _LISTS else [given]))

    def to_comment(self) -> str:
        """Write the comment of a loaded table, by which later files are read alike."""
        return _READ_WITH + json.dumps(self.to_dict())

    @staticmethod
    def from_comment(comment: str | None) -> "ReadOptions":
        if not comment or not comment.startswith(_READ_WITH):
            return NO_OPTIONS
        try:
            return ReadOptions.from_dict(dict(json.loads(comment.removeprefix(_READ_WITH))))
        except (ValueError, TypeError):
            return NO_OPTIONS  # Someone has made the comment their own.

    def to_dict(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        del given["wanted"]
        return {name: list(v) if isinstance(v, tuple) else v for name, v in given.items()}

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "ReadOptions":
        """Take the keys that name an option. Raises ValueError for a value that it can't have."""
        named = {f.name: data.get(f.name) for f in fields(ReadOptions) if f.compare}
        return ReadOptions(**{name: _checked(name, value) for name, value in named.items()})


NO_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Earlier:
    """What a table or a tree has made of earlier files. The new ones are read to fit it."""

    options: ReadOptions = NO_OPTIONS
    columns: Mapping[str, Type] = field(default_factory=dict)
    from_records: bool = False
    """Whether those files were XML or JSON."""
    unused: Sequence[str] = ()
    """The columns that a tree's table had, and the tree has no type for."""
    rows: int = 0
    keys: Mapping[str, Type] = field(default_factory=dict)
    """By their stems, the types of the keys that a tree reads in its records' documents."""

    @property
    def types(self) -> dict[str, Type]:
        return {**self.columns, **self.keys}

    @property
    def stems(self) -> set[str]:
        return {parts_of(name)[0] for name in (*self.columns, *self.unused)}


@dataclass(frozen=True)
class Read:
    options: ReadOptions = NO_OPTIONS
    """Those that were given, and those that were chosen."""
    notes: Sequence[str] = ()
    unread: Sequence[str] = ()
    """The patterns of --exclude that match paths of records which got no column."""


def _checked(name: str, value: Any) -> Any:
    # An empty --null says that nothing but an empty field is NULL.
    if value is None or (value == "" and name != "null"):
        return None
    if name == "paths":
        if not isinstance(value, dict) or not all(isinstance(v, str) for v in value.values()):
            raise ValueError("paths must give a text for each name")
        return value or None
    if name == "skip":
        if type(value) is not int or not 0 <= value < 2**31:
            raise ValueError(f"bad --skip {value!r}; write a number of lines")
        return value
    if name == "header":
        if not isinstance(value, bool):
            raise ValueError("header must be True or False")
        return value
    if name == "sheet" and isinstance(value, int):
        raise ValueError("sheet must be a name, such as 'Sheet1'")
    texts = value if name in _LISTS and isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"{name} must be text")
    if name in _LISTS:
        return tuple(dict.fromkeys(texts)) or None
    if name == "format":
        value = _SYNONYMS.get(value.lower(), value.lower())
    if name in _CHOICES and value not in _CHOICES[name]:
        raise ValueError(f"bad --{name} {value!r}; write {' or '.join(map(repr, _CHOICES[name]))}")
    if name == "delimiter":
        value = "\t" if value.lower() in ("\\t", "tab") else value
        if len(value) > 1 or value in '"\r\n\0':
            raise ValueError(f"bad --delimiter {value!r}; write one character, or tab")
    if name == "encoding":
        try:
            "a".encode(value)
        except (LookupError, ValueError):
            raise ValueError(f"unknown --encoding {value!r}; write one like cp1252") from None
    return value
