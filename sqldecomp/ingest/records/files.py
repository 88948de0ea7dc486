"""The formats that hold records, and running a reader over files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import IO

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile, Piece, opened
from sqldecomp.ingest.records.finder import Listener, Record, RecordFinder
from sqldecomp.ingest.records.json_reader import JsonReader
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.outline import Outline, RecordsKnown
from sqldecomp.ingest.records.xml.convention import Convention
from sqldecomp.ingest.records.xml.pieces import frame_of
from sqldecomp.ingest.records.xml.reader import XmlReader
from sqldecomp.model.read_options import Earlier

PIECE = 4_000_000


class BadCut(Exception):
    """A piece is not well-formed. Only reading the whole tells if the fault is the file's."""


def read(path: DataFile, listener: Listener, convention: Convention) -> Iterator[Record]:
    try:
        with opened(path) as file:
            if path.format == "xml":
                yield from XmlReader(file, listener, convention).records()
            else:
                yield from JsonReader(file, listener).records(lines=path.format == "jsonl")
    except Refusal as refusal:
        if path.piece:
            raise BadCut from None
        line = f", line {refusal.line}" if refusal.line else ""
        raise InputError(f"can't read {path}{line}: {refusal}") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "in its declared encoding")
        raise InputError(f"{path} is not valid {encoding}; save it as UTF-8") from None


def in_pieces(file: DataFile, record: str) -> list[DataFile]:
    """Cut XML into pieces that can be read apart, if it is evident where."""
    if file.packed or file.partition or file.format != "xml":
        return [file]
    pieces: list[Piece] = []
    with opened(file) as stream:
        if (size := file.path.stat().st_size) < 2 * PIECE:
            return [file]
        if frame := frame_of(stream, RecordFinder(record)):
            pieces = [
                piece._replace(
                    before=frame.before if piece.start else b"",
                    after=frame.after if piece.start + piece.size < size else b"",
                    reopened=frame.depth if piece.start else 0,
                )
                for piece in _cut(stream, size, frame.between, frame.first)
            ]
    return [replace(file, piece=piece) for piece in pieces] or [file]


def _cut(stream: IO[bytes], size: int, between: re.Pattern[bytes], first: int = 0) -> list[Piece]:
    """Cut after matches of the pattern. Return nothing if they lie too far apart."""
    cuts = [0]
    while (start := max(cuts[-1], first) + PIECE) < size - PIECE // 2:
        stream.seek(start)
        if not (found := between.search(stream.read(PIECE // 4))):
            return []
        cuts.append(start + found.end())
    return [Piece(start, end - start) for start, end in pairwise([*cuts, size])]


def outline_of(to_choose: bool, files: Sequence[DataFile], _: int) -> Outline:
    """Make the pass that finds what the records are."""
    outline = Outline(to_choose)
    for path in files:
        with suppress(RecordsKnown):
            list(read(path, outline, Convention(Earlier())))
    return outline
