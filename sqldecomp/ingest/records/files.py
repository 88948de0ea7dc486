"""The formats that hold records, and running a reader over files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile, opened
from sqldecomp.ingest.records import json_reader
from sqldecomp.ingest.records.finder import Listener, Record
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.outline import Outline, RecordsKnown
from sqldecomp.ingest.records.xml import reader as xml_reader
from sqldecomp.ingest.records.xml.convention import Convention
from sqldecomp.model.read_options import Earlier


def read(path: DataFile, listener: Listener, convention: Convention) -> Iterator[Record]:
    try:
        with opened(path) as file:
            if path.format == "xml":
                yield from xml_reader.read(file, listener, convention)
            else:
                yield from json_reader.read(file, listener, lines=path.format == "jsonl")
    except Refusal as refusal:
        line = f", line {refusal.line}" if refusal.line else ""
        raise InputError(f"can't read {path}{line}: {refusal}") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "in its declared encoding")
        raise InputError(f"{path} is not valid {encoding}; save it as UTF-8") from None


def outline_of(to_choose: bool, files: Sequence[DataFile], _: int) -> Outline:
    """Make the pass that finds what the records are."""
    outline = Outline(to_choose)
    for path in files:
        with suppress(RecordsKnown):
            list(read(path, outline, Convention(Earlier())))
    return outline
