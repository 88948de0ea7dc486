"""Records on disk, where they wait, since the last one may change a type."""

import marshal
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import files, limits
from sqldecomp.ingest.records.finder import RecordFinder
from sqldecomp.ingest.records.shape import Batch, Cells, Known, Shape
from sqldecomp.model import paths
from sqldecomp.prose import listing

QUOTE = "\x01"
"""That of our CSV files. Records hardly ever have it, and doubled quotes cost time."""
_Carried = list[tuple[str | None] | None]


@dataclass
class _File:
    path: DataFile
    batches: list[int]
    """The bytes of each on disk."""
    carried: dict[int, _Carried]
    """For the number of each path that is carried or a folder's, what each record gets."""


@dataclass
class Contents:
    """What a spool holds, and what its files have beside the records."""

    files: list[_File] = field(default_factory=list)
    longest: int = 0
    """The characters of the longest text."""
    nested: int = 0
    fields: set[str] = field(default_factory=set)
    places: Counter[str] = field(default_factory=Counter)
    passed: Counter[str] = field(default_factory=Counter)

    def add(self, files: Sequence[_File], later: "Contents | RecordFinder") -> None:
        for file in files:
            if file.path.span and file.path.span[0] and self.files:
                self.files[-1].batches += file.batches
            else:
                self.files.append(file)
        self.nested += later.nested
        if len(self.fields) < limits.MAX_COLUMNS:
            self.fields |= later.fields
        self.places += later.places
        self.passed += later.passed


class _Ahead(NamedTuple):
    """What a worker has read."""

    folder: Path
    contents: Contents
    history_before: int
    pairs_before: list[list[int]]
    known: Known
    tallies: list[tuple[int, ...]]
    records: int


class Spool:
    def __init__(self, folder: Path, shape: Shape, record: str, carry: paths.Steps) -> None:
        self._folder, self._shape, self._record, self._carry = folder, shape, record, carry
        self._batches = folder / "batches"
        self.texts = folder / "texts.csv"
        """A line for each distinct text of a batch: its path's number, the text, and its count."""
        self._batches.touch()
        self.texts.touch()
        self.contents = Contents()
        self._jobs = count()

    def read(self, files: Sequence[DataFile]) -> None:
        for path in files:
            self._read(path)

    def job(self, files: Sequence[DataFile]) -> Callable[[], _Ahead]:
        folder = self._folder / str(next(self._jobs))
        return partial(_read_ahead, folder, self._shape.known(), self._record, self._carry, files)

    def take(self, result: _Ahead) -> bool:
        shape, before = self._shape, result.history_before
        both_grew = len(shape.history) > before < len(result.known.history)
        if both_grew or shape.pairs() != result.pairs_before:
            return False
        shape.absorb(result.known, result.tallies, result.records)
        self.contents.add(result.contents.files, result.contents)
        self.contents.longest = max(self.contents.longest, result.contents.longest)
        for own in self._batches, self.texts:
            with own.open("ab") as output, (result.folder / own.name).open("rb") as more:
                shutil.copyfileobj(more, output)
        shutil.rmtree(result.folder)
        return True

    def batches(self) -> Iterator[tuple[DataFile, int, Batch]]:
        """Yield each with its file, and the number of that file's records before it."""
        with self._batches.open("rb") as stored:
            for file in self.contents.files:
                before = 0
                for size in file.batches:
                    first, wholes, found = marshal.loads(stored.read(size))
                    cells = {number: Cells(*lists) for number, lists in found.items()}
                    for number, values in file.carried.items():
                        carried = dict(enumerate(values[before : before + len(wholes)], first))
                        cells[number] = _overridden(cells.get(number), carried)
                    yield file.path, before, Batch(first, wholes, cells)
                    before += len(wholes)

    def _read(self, path: DataFile) -> None:
        shape, around = self._shape, RecordFinder(self._record, self._carry)
        nodes = [shape.child(shape.root, step_of(carry)) for carry in self._carry]
        file = _File(path, [], {})
        before = {name: self._rows_with(name) for name, _ in path.partition}
        with self._batches.open("ab") as output:
            for first, wholes, cells in files.read(path, shape, around):
                self._learn(cells)
                lists = {number: tuple(found) for number, found in cells.items()}
                file.batches.append(output.write(marshal.dumps((first, wholes, lists))))
        for carry, node, carried in zip(self._carry, nodes, around.carried, strict=True):
            if len(carried.places) > 1:
                choices = listing(sorted(place[1:].replace("\0", ".") for place in carried.places))
                raise InputError(f"--carry {carry} is ambiguous in {path}; choose from {choices}")
            values = file.carried[node.number] = around.values(carried)
            self._learn({node.number: _overridden(None, dict(enumerate(set(values))))})
            node.is_carried = True
            node.unquoted = node.unquoted or carried.unquoted
        for name, text in path.partition:
            # A file's own field wins over its folder.
            if text is not None and file.batches and self._rows_with(name) == before[name]:
                node = shape.child(shape.root, name)
                file.carried[node.number] = [(text,)] * around.records
                self._learn({node.number: Cells([0], [text], [])})
                node.is_carried = node.unquoted = True
        self.contents.add([file], around)

    def _rows_with(self, key: str) -> int:
        node = self._shape.root.children.get(key)
        return node.rows if node else 0

    def _learn(self, cells: Mapping[int, Cells]) -> None:
        lines = []
        for number, counts in self._shape.learn(cells):
            self.contents.longest = max(self.contents.longest, self._shape.nodes[number].longest)
            start, pairs = f"{number},{QUOTE}", zip(doubled(counts), counts.values(), strict=True)
            lines += [f"{start}{text}{QUOTE},{n}\n" for text, n in pairs]
        with self.texts.open("a", encoding="utf-8", newline="") as output:
            output.write("".join(lines))


def _read_ahead(
    folder: Path, known: Known, record: str, carry: paths.Steps, files: Sequence[DataFile]
) -> _Ahead:
    folder.mkdir()
    shape = Shape.knowing(known)
    spool, before = Spool(folder, shape, record, carry), (len(shape.history), shape.pairs())
    spool.read(files)
    return _Ahead(folder, spool.contents, *before, shape.known(), shape.tallies(), shape.records)


def _overridden(own: Cells | None, carried: Mapping[int, tuple[str | None] | None]) -> Cells:
    """Give the rows what they carry, in place of any cells of their own."""
    cells = Cells([], [], own.mentions if own else [])
    for row, text in zip(own.rows, own.texts, strict=True) if own else ():
        if not carried[row]:
            cells.add(row, text)
    for row, value in carried.items():
        if value:
            cells.add(row, value[0])
    return cells


def doubled(texts: Collection[str]) -> Collection[str]:
    """Double the quotes, as CSV has them."""
    return [t.replace(QUOTE, 2 * QUOTE) for t in texts] if QUOTE in "".join(texts) else texts


def step_of(carry: str) -> str:
    return paths.CARRIED + carry.strip("./").replace("/", ".")
