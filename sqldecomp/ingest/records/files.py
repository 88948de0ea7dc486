"""The formats that hold records, and running a reader over files."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import IO

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile, Piece, opened
from sqldecomp.ingest.records import json_reader
from sqldecomp.ingest.records.finder import TOP, Listener, RecordFinder
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.outline import Outline, Settled
from sqldecomp.ingest.records.shape import Batch, Shape
from sqldecomp.ingest.records.xml import reader as xml_reader
from sqldecomp.ingest.records.xml.pieces import frame_of

PIECE = 4_000_000
# No string has a line break, and inside a value a comma would stand here.
_BETWEEN_OBJECTS = re.compile(rb'\}\r?\n(?=\{")')
_READERS: dict[str, Callable[[IO[bytes], Shape, Listener], Iterator[Batch]]] = {
    "xml": xml_reader.read,
    "json": json_reader.read,
    "jsonl": json_reader.read_lines,
}


class BadCut(Exception):
    """A piece is not well-formed. Only reading the whole tells if the fault is the file's."""


def read(path: DataFile, shape: Shape, listener: Listener) -> Iterator[Batch]:
    reader = _READERS[path.format]
    try:
        with opened(path) as file:
            yield from reader(file, shape, listener)
        if shape.has_batch:
            yield shape.take_batch()
    except Refusal as refusal:
        if path.piece and path.format == "xml":
            raise BadCut from None
        line = f", line {_lines_before(path) + refusal.line}" if refusal.line else ""
        raise InputError(f"can't read {path}{line}: {refusal}") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "in its declared encoding")
        raise InputError(f"{path} is not valid {encoding}; save it as UTF-8") from None


def in_pieces(file: DataFile, record: str) -> list[DataFile]:
    """Cut JSON Lines or XML into pieces that can be read apart, if it is evident where."""
    if file.packed or file.partition:
        return [file]
    pieces: list[Piece] = []
    with opened(file) as stream:
        if (size := file.path.stat().st_size) < 2 * PIECE:
            return [file]
        # With another start, it may be no UTF-8.
        if file.format == "jsonl" and record == TOP and stream.read(2) == b'{"':
            pieces = _cut(stream, size, _BETWEEN_OBJECTS)
        elif file.format == "xml" and (frame := frame_of(stream, RecordFinder(record))):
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


def _lines_before(file: DataFile) -> int:
    lines, end = 0, file.piece.start if file.piece else 0
    for start in range(0, end, PIECE):
        with opened(replace(file, piece=Piece(start, min(PIECE, end - start)))) as stream:
            lines += stream.read().count(b"\n")
    return lines


class Outlining:
    """The pass that finds what the records are."""

    def __init__(self, to_choose: bool) -> None:
        self.outline = Outline(to_choose)

    def read(self, files: Sequence[DataFile]) -> None:
        for path in files:
            with suppress(Settled):
                list(read(path, Shape(), self.outline))

    def job(self, files: Sequence[DataFile]) -> Callable[[], Outline]:
        return partial(_outline, files, self.outline.to_choose)

    def take(self, result: Outline) -> bool:
        return self.outline.absorb(result)


def _outline(files: Sequence[DataFile], to_choose: bool) -> Outline:
    outlining = Outlining(to_choose)
    outlining.read(files)
    return outlining.outline
