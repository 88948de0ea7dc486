"""Files of records, parsed once. They wait on disk, since the last one may change a type."""

import marshal
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count, zip_longest
from pathlib import Path
from typing import IO

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError, unknown
from sqldecomp.ingest import tables
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import files, limits
from sqldecomp.ingest.records.fields import Fields, quoted
from sqldecomp.ingest.records.finder import TOP, RecordFinder, dotted
from sqldecomp.ingest.records.outline import Outline
from sqldecomp.ingest.records.shape import Cells, Node, Record, Shape
from sqldecomp.ingest.texts.forms import FormCounts, count_forms
from sqldecomp.model import paths
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.maps import is_data_key, is_map
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.prose import listing, plural
from sqldecomp.sqlgen import build

_MOST_NAMED = 4
_BATCH = 1 << 20
"""Characters of records that are in memory together."""


@dataclass
class _File:
    path: DataFile
    batches: list[int]
    """The bytes of each in the spool."""
    carried: dict[int, list[tuple[str | None] | None]]
    """For the number of each path that is carried or a folder's, what each record gets."""


@contextmanager
def collected(
    found: Sequence[DataFile], options: ReadOptions, shape: Shape
) -> Iterator["Collection"]:
    with (
        tempfile.TemporaryFile(prefix="sqldecomp-") as spool,
        tempfile.TemporaryDirectory(prefix="sqldecomp-") as folder,
    ):
        yield Collection(found, options, shape, spool, Path(folder, "texts.csv"))


class Collection:
    def __init__(
        self,
        found: Sequence[DataFile],
        options: ReadOptions,
        shape: Shape,
        spool: IO[bytes],
        texts: Path,
    ) -> None:
        self._found, self._spool, self._texts = found, spool, texts
        self._longest = 0
        self.from_json = found[0].format != "xml"
        self.shape = shape
        record = options.record or self._outline().choose()
        self.options = replace(options, record=record)
        self._carry = options.carry or ()
        self._fields: set[str] = set()
        self._places: Counter[str] = Counter()
        self._passed: Counter[str] = Counter()
        self._nested = 0
        self._files = [self._read(path, record) for path in found]

    def require_records(self) -> None:
        if not self.shape.records:
            record = self.options.record
            what = "no records" if record == TOP else f"no record {record!r}"
            raise InputError(f"{what} in {self._label()}; {self._outline().candidates()}")

    def require_carried(self, excused: Sequence[str]) -> None:
        """Refuse a path that no file has, unless an earlier load had it."""
        for path in self._carry:
            node = self.shape.root.children[_step(path)]
            if not node.rows and path not in excused:
                ends = (dotted(place).split(".")[-2:] for place in sorted(self._fields))
                known = [".".join(end[-1 - ("." in path) :]) for end in ends]
                raise unknown("field outside the records to --carry named", path, known)

    def count_forms(self, reader: Session, nodes: Sequence[Node]) -> dict[int, FormCounts]:
        """Count the forms of each path's values, by the path's number."""

        def cells(places: Sequence[int]) -> build.Expr:
            rows = tables.own_csv(self._texts, ["number", "field", "times"], self._longest)
            place, n = (build.cast(build.ref(c), exp.DType.BIGINT) for c in ("number", "times"))
            columns = [build.alias(place, "place"), build.ref("field"), build.alias(n, "n")]
            wanted = exp.In(this=place.copy(), expressions=[*map(build.number, places)])
            return build.select(columns, rows, where=wanted)

        return count_forms(reader, cells, [node.number for node in nodes])

    def lines(self, fields: Fields) -> Iterator[str]:
        """Yield each record as a line of CSV: the fields' texts, then the bookkeeping."""
        self._spool.seek(0)
        for file in self._files:
            name = quoted(paths.label(file.path))
            positions = count()
            for size in file.batches:
                batch: list[Record] = marshal.loads(self._spool.read(size))
                for (whole, cells), position in zip(batch, positions, strict=False):
                    for number, values in file.carried.items():
                        if value := values[position]:
                            cells[number] = list(value)
                    row = fields.row(cells)
                    row += quoted(whole), name, f"{position + 1}\n"
                    yield ",".join(row)

    def _read(self, path: DataFile, record: str) -> _File:
        around = RecordFinder(record, self._carry)
        nodes = [self.shape.child(self.shape.root, _step(carry)) for carry in self._carry]
        file = _File(path, [], {})
        before = {name: self._rows_with(name) for name, _ in path.partition}
        for batch in self._batches(files.read(path, self.shape, around)):
            self._learn([cells for _, cells in batch])
            file.batches.append(self._spool.write(marshal.dumps(batch)))
        for carry, node, carried in zip(self._carry, nodes, around.carried, strict=True):
            if len(carried.places) > 1:
                choices = listing(sorted(place[1:].replace("\0", ".") for place in carried.places))
                raise InputError(f"--carry {carry} is ambiguous in {path}; choose from {choices}")
            values = file.carried[node.number] = around.values(carried)
            self._learn([{node.number: list(value)} for value in set(values) if value])
            node.is_carried = True
            node.unquoted = node.unquoted or carried.unquoted
        for name, text in path.partition:
            # A file's own field wins over its folder.
            if text is not None and file.batches and self._rows_with(name) == before[name]:
                node = self.shape.child(self.shape.root, name)
                file.carried[node.number] = [(text,)] * around.records
                self._learn([{node.number: [text]}])
                node.is_carried = node.unquoted = True
        self._nested += around.nested
        if len(self._fields) < limits.MAX_COLUMNS:
            self._fields |= around.fields
        self._places += around.places
        self._passed += around.passed
        return file

    def _rows_with(self, key: str) -> int:
        node = self.shape.root.children.get(key)
        return node.rows if node else 0

    def _learn(self, records: Sequence[Cells]) -> None:
        lines = [f"{place},{quoted(text)},{n}\n" for place, text, n in self.shape.learn(records)]
        self._longest = max(self._longest, max(map(len, lines), default=0))
        with self._texts.open("a", encoding="utf-8", newline="") as output:
            output.write("".join(lines))

    def _outline(self) -> Outline:
        outline = Outline()
        for path in self._found:
            list(files.read(path, Shape(), outline))
        return outline

    def _label(self) -> str:
        return str(self._found[0]) if len(self._found) == 1 else plural(len(self._found), "file")

    def notes(self, chosen: bool, given: bool) -> Iterator[str]:
        """Say what was taken as a record. Notes go into tree files, so they name no file."""
        record, records = self.options.record or TOP, self.shape.records
        total, several = plural(records, "record"), "*" in record or "|" in record
        if chosen and several:
            names = _counted(self._places, lambda place: place.rpartition("\0")[2])
            yield (
                f"Took {total} of several names, which {paths.OWN_NAME} holds{names}. "
                "--record names others."
            )
        elif chosen and record != TOP:
            yield f"Took each {record} as a record: {total}. --record names another."
        elif chosen and records <= len(self._files):
            yield f"Took each whole file as a record: {total}. --record names a part of it."
        if len(self._places) > 1 and not several:
            yield f"The records are in several places{_counted(self._places, dotted)}."
        if not given and (lists := self._other_lists()):
            yield f"Other lists are no records, and were left out{_counted(lists, dotted)}."
        if self._nested:
            yield f"A record inside another is part of that one, and no row: {self._nested:,} here."
        if (empty := sum(not file.batches for file in self._files)) and records:
            yield f"No record is in {empty:,} of the {plural(len(self._files), 'file')}."

    def _other_lists(self) -> Counter[str]:
        """Count what repeats outside the records, and holds none."""
        around = {p[:end] for p in self._places for end, sign in enumerate(p) if sign == "\0"}
        passed, files = self._passed, len(self._files)
        return Counter(
            {
                place: n
                for place, n in passed.items()
                if n > passed.get(place.rpartition("\0")[0], files) and place not in around
            }
        )

    def _batches(self, records: Iterator[Record]) -> Iterator[list[Record]]:
        batch: list[Record] = []
        size = 0
        for record in records:
            batch.append(record)
            self.shape.records += 1
            size += len(record[0]) + 100
            if size > _BATCH:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def _step(carry: str) -> str:
    return paths.CARRIED + carry.strip("./").replace("/", ".")


def _counted(places: Counter[str], label: Callable[[str], str]) -> str:
    """List places with their counts after a colon, but no key that is rare or is data."""
    steps = [place.split("\0") for place in places]
    if any(is_map(Counter(filter(None, keys)), 1) for keys in map(set, zip_longest(*steps))):
        return ""
    shown = [
        f"{label(place)} ({n:,})"
        for place, n in places.most_common(_MOST_NAMED)
        if n >= QUOTE_MIN_ROWS and not any(map(is_data_key, place.split("\0")))
    ]
    rest = f" and {len(places) - len(shown):,} more" if len(shown) < len(places) else ""
    return f": {', '.join(shown)}{rest}" if shown else ""
