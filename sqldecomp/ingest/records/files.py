"""The formats that hold records, and running a reader over one file."""

from collections.abc import Callable, Iterator
from typing import IO

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile, opened
from sqldecomp.ingest.records import json_reader, xml_reader
from sqldecomp.ingest.records.finder import Listener
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.shape import Record, Shape

_READERS: dict[str, Callable[[IO[bytes], Shape, Listener], Iterator[Record]]] = {
    "xml": xml_reader.read,
    "json": json_reader.read,
    "jsonl": json_reader.read_lines,
}


def read(path: DataFile, shape: Shape, listener: Listener) -> Iterator[Record]:
    reader = _READERS[path.format]
    try:
        with opened(path) as file:
            yield from reader(file, shape, listener)
    except Refusal as refusal:
        line = f", line {refusal.line}" if refusal.line else ""
        raise InputError(f"can't read {path}{line}: {refusal}") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "in its declared encoding")
        raise InputError(f"{path} is not valid {encoding}; save it as UTF-8") from None
