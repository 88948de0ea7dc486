"""The formats that hold records, and running a reader over one file."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from sqldecomp.errors import InputError
from sqldecomp.ingest.records import json_reader, xml_reader
from sqldecomp.ingest.records.finder import Listener
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.shape import Record, Shape

_READERS: dict[str, Callable[[IO[bytes], Shape, Listener], Iterator[Record]]] = {
    ".xml": xml_reader.read,
    ".json": json_reader.read,
    ".jsonl": json_reader.read_lines,
    ".ndjson": json_reader.read_lines,
}
FORMATS = {suffix: "xml" if suffix == ".xml" else "json" for suffix in _READERS}


def format_of(path: Path) -> str:
    return FORMATS[_suffix(path)]


def read(path: Path, shape: Shape, listener: Listener) -> Iterator[Record]:
    reader = _READERS[_suffix(path)]
    try:
        with opened(path) as file:
            yield from reader(file, shape, listener)
    except Refusal as refusal:
        line = f", line {refusal.line}" if refusal.line else ""
        raise InputError(f"can't read {path}{line}: {refusal}") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "in its declared encoding")
        raise InputError(f"{path} is not valid {encoding}; save it as UTF-8") from None


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"can't read {path}: {cause}; check the file") from None


def _suffix(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _READERS:
        raise InputError(f"can't read {path}: XML and JSON can be packed only as .gz; unpack it")
    return suffix
