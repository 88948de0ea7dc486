"""The records that our own readers have cut, in temporary files that DuckDB reads."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import files, limits
from sqldecomp.ingest.records.finder import Record, RecordFinder
from sqldecomp.ingest.records.json_reader import with_members
from sqldecomp.ingest.records.xml.convention import Convention, Marks
from sqldecomp.model import paths
from sqldecomp.model.read_options import Earlier
from sqldecomp.prose import listing


class _Line(msgspec.Struct, omit_defaults=True):
    part: int
    position: int
    record: str
    document: object = None


@dataclass(frozen=True)
class Cutting:
    """What it takes to cut any of some files."""

    folder: Path
    record: str
    carry: Sequence[str]
    earlier: Earlier
    folders: Mapping[tuple[str, str], object]
    """The JSON value of each folder such as year=2024."""


@dataclass
class CutFiles:
    """What some files have in their records, and beside them."""

    spooled: list[Path] = field(default_factory=list)
    longest: int = 0
    """The bytes of a line there."""
    counts: list[int] = field(default_factory=list)
    """The records of each file or piece."""
    nested: int = 0
    fields: set[str] = field(default_factory=set)
    carried: set[str] = field(default_factory=set)
    places: Counter[str] = field(default_factory=Counter)
    passed: Counter[str] = field(default_factory=Counter)
    marks: Marks = field(default_factory=Marks)

    def add(self, later: "CutFiles") -> None:
        self.spooled += later.spooled
        self.longest = max(self.longest, later.longest)
        self.counts += later.counts
        self.carried |= later.carried
        self.marks.add(later.marks)
        self.add_surroundings(later)

    def add_surroundings(self, later: "CutFiles | RecordFinder") -> None:
        self.nested += later.nested
        if len(self.fields) < limits.MAX_COLUMNS:
            self.fields |= later.fields
        self.places += later.places
        self.passed += later.passed


def step_of(carry: str) -> str:
    return paths.CARRIED + carry.strip("./").replace("/", ".")


def spool(cutting: Cutting, parts: Sequence[DataFile], first: int) -> CutFiles:
    """Cut files or pieces, of which the first has this number, into one temporary file."""
    output = cutting.folder / f"records.{first}"
    convention, encode = Convention(cutting.earlier), msgspec.json.Encoder().encode
    contents = CutFiles([output], marks=convention.marks)
    with output.open("wb") as lines:
        for number, part in enumerate(parts, first):
            reopened = part.piece.reopened if part.piece else 0
            around = RecordFinder(cutting.record, cutting.carry, reopened)
            records = files.read(part, around, convention)
            if cutting.carry or part.partition:
                records = _with_surroundings(records, cutting, around, convention, part)
            for position, (text, document, _) in enumerate(records, 1):
                line = encode(_Line(number, position, text, None if document is text else document))
                contents.longest = max(contents.longest, lines.write(line + b"\n"))
            contents.counts.append(around.records)
            contents.carried |= {carried.path for carried in around.carried if carried.found}
            contents.add_surroundings(around)
    return contents


def _with_surroundings(
    records: Iterator[Record],
    cutting: Cutting,
    around: RecordFinder,
    convention: Convention,
    file: DataFile,
) -> Iterator[Record]:
    """Add what --carry and the folders give. The records wait, since a field may follow them."""
    folders = {k: cutting.folders[k, v] for k, v in file.partition if v is not None}
    with tempfile.TemporaryFile() as waiting:
        for text, document, keys in records:
            pickle.dump((text, document), waiting)
            # A file's own field wins over its folder.
            folders = {key: value for key, value in folders.items() if key not in keys}
        waiting.seek(0)
        columns = {}
        for carried in around.carried:
            if len(carried.places) > 1:
                choices = listing(sorted(place[1:].replace("\0", ".") for place in carried.places))
                raise InputError(
                    f"--carry {carried.path} is ambiguous in {file}; choose from {choices}"
                )
            step = step_of(carried.path)
            if file.format == "xml":
                typed = convention.texts_at((step,)).typed
                carried.found = [(at, text and typed(str(text))) for at, text in carried.found]
            columns[step] = around.values(carried)
        for row in range(around.records):
            text, document = pickle.load(waiting)
            added = {step: own[0] for step, values in columns.items() if (own := values[row])}
            yield text, with_members(document, added | folders), ()
