"""Records on disk, where they wait, since the last one may change a type."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import files, limits
from sqldecomp.ingest.records.finder import RecordFinder
from sqldecomp.ingest.records.packing import (
    Packed,
    Stored,
    TextCounts,
    joined,
    merged,
    pack_unordered,
    storable,
)
from sqldecomp.ingest.records.shape import BATCH, EACH_RECORD, Cells, Findings, Known, Shape
from sqldecomp.model import paths
from sqldecomp.prose import listing

_Carried = list[tuple[str | None] | None]


class _Place(NamedTuple):
    """Where something is on disk."""

    file: Path
    offset: int
    numbers: dict[int, int]
    """The right number of each path that a worker gave another."""

    def load(self) -> Any:
        with self.file.open("rb") as stored:
            stored.seek(self.offset)
            return pickle.load(stored)


@dataclass
class _File:
    path: DataFile
    batches: list[_Place]
    carried: dict[int, _Carried]
    """For the number of each path that is carried or a folder's, what each record gets."""


@dataclass
class Contents:
    """What a spool holds, and what its files have beside the records."""

    files: list[_File] = field(default_factory=list)
    tallies: list[_Place] = field(default_factory=list)
    nested: int = 0
    fields: set[str] = field(default_factory=set)
    places: Counter[str] = field(default_factory=Counter)
    passed: Counter[str] = field(default_factory=Counter)

    def add(self, files: Sequence[_File], later: "Contents | RecordFinder") -> None:
        for file in files:
            if file.path.piece and file.path.piece.start and self.files:
                self.files[-1].batches += file.batches
            else:
                self.files.append(file)
        self.nested += later.nested
        if len(self.fields) < limits.MAX_COLUMNS:
            self.fields |= later.fields
        self.places += later.places
        self.passed += later.passed

    def renumber(self, numbers: dict[int, int]) -> None:
        self.tallies = [place._replace(numbers=numbers) for place in self.tallies]
        for file in self.files:
            file.batches = [place._replace(numbers=numbers) for place in file.batches]
            file.carried = _renumbered(file.carried, numbers)


class _Ahead(NamedTuple):
    """What a worker has read."""

    file: Path
    contents: Contents
    findings: Findings


class Spool:
    def __init__(self, file: Path, shape: Shape, record: str, carry: paths.Steps) -> None:
        self._file, self._shape, self._record, self._carry = file, shape, record, carry
        self.contents = Contents()
        self._jobs = count()

    def read(self, files: Sequence[DataFile]) -> None:
        with self._file.open("ab") as output:
            for path in files:
                self._read(path, output)

    def job(self, files: Sequence[DataFile]) -> Callable[[], _Ahead]:
        file = self._file.with_suffix(f".{next(self._jobs)}")
        return partial(_read_ahead, file, self._shape.known(), self._record, self._carry, files)

    def take(self, result: _Ahead) -> bool:
        file, contents, findings = result
        if not self._shape.can_absorb(findings):
            file.unlink()
            return False
        contents.renumber(self._shape.absorb(findings))
        self.contents.add(contents.files, contents)
        self.contents.tallies += contents.tallies
        return True

    def tallies(self) -> Iterator[dict[int, TextCounts]]:
        """Yield those of some records at a time, by the path's number."""
        return (_renumbered(place.load(), place.numbers) for place in self.contents.tallies)

    def batches(self) -> Iterator[Stored]:
        """Yield the records in order. DuckDB sets memory aside for each batch, so few are small."""
        some: list[Stored] = []
        size = 0
        for stored in self._as_stored():
            some.append(stored)
            if 2 * (size := size + len(stored.wholes) + EACH_RECORD * stored.records) > BATCH:
                yield merged(some)
                some, size = [], 0
        if some:
            yield merged(some)

    def _as_stored(self) -> Iterator[Stored]:
        for file in self.contents.files:
            before = 0
            for place in file.batches:
                first, records, wholes, cells = place.load()
                cells = _renumbered(cells, place.numbers)
                for number, values in file.carried.items():
                    carried = dict(enumerate(values[before : before + records], first))
                    cells[number] = _overridden(cells.get(number), carried)
                places = [(file.path, range(before + 1, before + 1 + records))]
                yield Stored(first, records, places, wholes, cells)
                before += records

    def _read(self, path: DataFile, output: IO[bytes]) -> None:
        shape = self._shape
        around = RecordFinder(self._record, self._carry, path.piece.reopened if path.piece else 0)
        nodes = [shape.child(shape.root, step_of(carry)) for carry in self._carry]
        file = _File(path, [], {})
        before = {name: self._rows_with(name) for name, _ in path.partition}
        for first, wholes, cells in files.read(path, shape, around):
            packed = self._learn(cells, output)
            file.batches.append(self._store((first, len(wholes), joined(wholes), packed), output))
        for carry, node, carried in zip(self._carry, nodes, around.carried, strict=True):
            if len(carried.places) > 1:
                choices = listing(sorted(place[1:].replace("\0", ".") for place in carried.places))
                raise InputError(f"--carry {carry} is ambiguous in {path}; choose from {choices}")
            values = file.carried[node.number] = around.values(carried)
            texts = [value[0] for value in set(values) if value]
            self._learn({node.number: Cells([*range(len(texts))], texts, [])}, output)
            node.is_carried = True
            node.unquoted = node.unquoted or carried.unquoted
        for name, text in path.partition:
            # A file's own field wins over its folder.
            if text is not None and file.batches and self._rows_with(name) == before[name]:
                node = shape.child(shape.root, name)
                file.carried[node.number] = [(storable(text),)] * around.records
                self._learn({node.number: Cells([0], [storable(text)], [])}, output)
                node.is_carried = node.unquoted = True
        self.contents.add([file], around)

    def _rows_with(self, key: str) -> int:
        node = self._shape.root.children.get(key)
        return node.rows if node else 0

    def _learn(self, cells: Mapping[int, Cells], output: IO[bytes]) -> dict[int, Packed]:
        """Count some records' cells, store their tallies, and return them packed."""
        packed, tallies = {}, {}
        for number, own, tally in self._shape.learn(cells):
            packed[number] = own
            if tally:
                tallies[number] = tally
        self.contents.tallies.append(self._store(tallies, output))
        return packed

    def _store(self, what: object, output: IO[bytes]) -> _Place:
        place = _Place(self._file, output.tell(), {})
        pickle.dump(what, output, pickle.HIGHEST_PROTOCOL)
        return place


def _read_ahead(
    file: Path, known: Known, record: str, carry: paths.Steps, files: Sequence[DataFile]
) -> _Ahead:
    shape = Shape.knowing(known)
    spool = Spool(file, shape, record, carry)
    spool.read(files)
    return _Ahead(file, spool.contents, shape.findings(known))


def _renumbered(found: dict[int, Any], numbers: Mapping[int, int]) -> dict[int, Any]:
    return {numbers.get(number, number): own for number, own in found.items()}


def _overridden(own: Packed | None, carried: Mapping[int, tuple[str | None] | None]) -> Packed:
    """Give the rows what they carry, in place of any cells of their own."""
    cells = [(row, text) for row, text in own.occurrences() if not carried[row]] if own else []
    cells += [(row, value[0]) for row, value in carried.items() if value]
    return pack_unordered(cells, own.mentions if own else ())


def step_of(carry: str) -> str:
    return paths.CARRIED + carry.strip("./").replace("/", ".")
