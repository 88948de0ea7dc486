"""Files of records, parsed once. They wait on disk, since the last one may change a type."""

import marshal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import IO

from sqldecomp.errors import InputError, unknown
from sqldecomp.ingest.records import files, limits, looks
from sqldecomp.ingest.records.layout import Layout
from sqldecomp.ingest.records.outline import Outline
from sqldecomp.ingest.records.shape import Cells, Record, Shape
from sqldecomp.ingest.records.surroundings import TOP, Surroundings, dotted
from sqldecomp.model import paths
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.prose import listing, plural

_BATCH = 1 << 20
"""Characters of records that are in memory together."""


@dataclass
class _File:
    path: Path
    batches: list[int]
    """The bytes of each in the spool."""
    carried: dict[int, list[tuple[str | None] | None]]
    """For each carried path's number, what each record gets."""


@contextmanager
def collected(found: Sequence[Path], options: ReadOptions) -> Iterator["Collection"]:
    with tempfile.TemporaryFile(prefix="sqldecomp-") as spool:
        yield Collection(found, options, spool)


class Collection:
    def __init__(self, found: Sequence[Path], options: ReadOptions, spool: IO[bytes]) -> None:
        self._found, self._spool = found, spool
        self.from_json = files.format_of(found[0]) == "json"
        self.shape = Shape()
        record = options.record or self._outline().choose()
        self.options = replace(options, record=record)
        self._carry = options.carry or ()
        self._fields: set[str] = set()
        self._places: dict[str, int] = {}
        self._nested = self.records = 0
        self._files = [self._read(path, record) for path in found]
        self.notes = list(self._notes(chosen=not options.record))

    def require_records(self) -> None:
        if not self.records:
            record = self.options.record
            what = "no records" if record == TOP else f"no record {record!r}"
            raise InputError(f"{what} in {self._label()}; {self._outline().candidates()}")

    def require_carried(self, excused: Sequence[str]) -> None:
        """A path that no file has is a slip, unless an earlier load had it."""
        for path in self._carry:
            node = self.shape.root.children[_step(path)]
            if not (node.looks or node.bare) and path not in excused:
                ends = (dotted(place).split(".")[-2:] for place in sorted(self._fields))
                known = [".".join(end[-1 - ("." in path) :]) for end in ends]
                raise unknown("field outside the records to --carry named", path, known)

    def lines(self, layout: Layout) -> Iterator[str]:
        """Each record as a line of CSV: the layout's fields, then the bookkeeping."""
        self._spool.seek(0)
        for file in self._files:
            name = looks.quoted(paths.label(file.path))
            positions = count()
            for size in file.batches:
                batch: list[Record] = marshal.loads(self._spool.read(size))
                for (whole, cells), position in zip(batch, positions, strict=False):
                    for number, values in file.carried.items():
                        if value := values[position]:
                            cells[number] = list(value)
                    row = layout.row(cells)
                    row += looks.quoted(whole), name, f"{position + 1}\n"
                    yield ",".join(row)

    def _read(self, path: Path, record: str) -> _File:
        around = Surroundings(record, self._carry)
        nodes = [self.shape.child(self.shape.root, _step(carry)) for carry in self._carry]
        file = _File(path, [], {})
        for batch in _batches(files.read(path, self.shape, around)):
            self.shape.learn(cells for _, cells in batch)
            file.batches.append(self._spool.write(marshal.dumps(batch)))
        for carry, node, carried in zip(self._carry, nodes, around.carried, strict=True):
            if len(carried.places) > 1:
                choices = listing(sorted(place[1:].replace("\0", ".") for place in carried.places))
                raise InputError(f"--carry {carry} is ambiguous in {path}; choose from {choices}")
            values = file.carried[node.number] = around.values(carried)
            given: Iterator[Cells] = ({node.number: list(v)} for v in set(values) if v)
            self.shape.learn(given)
            node.unquoted = node.unquoted or carried.unquoted
        self.records += around.records
        self._nested += around.nested
        if len(self._fields) < limits.MAX_COLUMNS:
            self._fields |= around.fields
        for place, records in around.places.items():
            self._places[place] = self._places.get(place, 0) + records
        return file

    def _outline(self) -> Outline:
        outline = Outline()
        for path in self._found:
            list(files.read(path, Shape(), outline))
        return outline

    def _label(self) -> str:
        return str(self._found[0]) if len(self._found) == 1 else plural(len(self._found), "file")

    def _notes(self, chosen: bool) -> Iterator[str]:
        """They may end up in a tree file, so they name no file."""
        record, total = self.options.record, plural(self.records, "record")
        if chosen and record != TOP:
            yield f"Took each {record} as a record: {total}. --record names another."
        elif chosen and self.records <= len(self._files):
            yield f"Took each whole file as a record: {total}. --record names a part of it."
        if len(self._places) > 1:
            places = (f"{dotted(place)} ({rows:,})" for place, rows in self._places.items())
            yield f"The records are in several places: {listing(places, 4)}."
        if self._nested:
            yield f"A record inside another is part of that one, and no row: {self._nested:,} here."
        if (empty := sum(not file.batches for file in self._files)) and self.records:
            yield f"No record is in {empty:,} of the {plural(len(self._files), 'file')}."


def _step(carry: str) -> str:
    return paths.CARRIED + carry.strip("./").replace("/", ".")


def _batches(records: Iterator[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    size = 0
    for record in records:
        batch.append(record)
        size += len(record[0]) + 100
        if size > _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
