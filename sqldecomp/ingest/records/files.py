"""The formats that hold records, and running a reader over files."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import IO

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile, opened
from sqldecomp.ingest.records import json_reader
from sqldecomp.ingest.records.finder import Listener
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.outline import Outline, Settled
from sqldecomp.ingest.records.shape import Batch, Shape
from sqldecomp.ingest.records.xml import reader as xml_reader

PIECE = 4_000_000
# No string has a line break, and inside a value a comma would stand here.
_BETWEEN_OBJECTS = re.compile(rb'\}\r?\n(?=\{")')
_READERS: dict[str, Callable[[IO[bytes], Shape, Listener], Iterator[Batch]]] = {
    "xml": xml_reader.read,
    "json": json_reader.read,
    "jsonl": json_reader.read_lines,
}


def read(path: DataFile, shape: Shape, listener: Listener) -> Iterator[Batch]:
    reader = _READERS[path.format]
    try:
        with opened(path) as file:
            yield from reader(file, shape, listener)
        if shape.has_batch:
            yield shape.take_batch()
    except Refusal as refusal:
        line = f", line {_lines_before(path) + refusal.line}" if refusal.line else ""
        raise InputError(f"can't read {path}{line}: {refusal}") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "in its declared encoding")
        raise InputError(f"{path} is not valid {encoding}; save it as UTF-8") from None


def in_pieces(file: DataFile) -> list[DataFile]:
    """Cut JSON Lines into pieces that can be read apart, if it is evident where."""
    if file.format != "jsonl" or file.packed or file.partition:
        return [file]
    cuts = [0]
    with opened(file) as stream:
        size = file.path.stat().st_size
        if size < 2 * PIECE or stream.read(2) != b'{"':  # Otherwise it may be no UTF-8.
            return [file]
        while (start := cuts[-1] + PIECE) < size - PIECE // 2:
            stream.seek(start)
            if not (found := _BETWEEN_OBJECTS.search(stream.read(PIECE // 4))):
                return [file]
            cuts.append(start + found.end())
    return [replace(file, span=(start, end - start)) for start, end in pairwise([*cuts, size])]


def _lines_before(piece: DataFile) -> int:
    lines, end = 0, piece.span[0] if piece.span else 0
    for start in range(0, end, PIECE):
        with opened(replace(piece, span=(start, min(PIECE, end - start)))) as stream:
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
