"""Files of records, parsed once, and what there is to say of them."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError, unknown
from sqldecomp.ingest import workers
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import arrays
from sqldecomp.ingest.records.files import BadCut, Outlining, in_pieces
from sqldecomp.ingest.records.finder import TOP, dotted
from sqldecomp.ingest.records.outline import Outline
from sqldecomp.ingest.records.packing import Stored
from sqldecomp.ingest.records.shape import Node, Shape
from sqldecomp.ingest.records.spool import Spool, step_of
from sqldecomp.ingest.texts.forms import FormCounts, count_forms
from sqldecomp.model import paths
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.maps import is_data_key, is_map
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build

_MOST_NAMED = 4


@contextmanager
def collected(
    found: Sequence[DataFile], options: ReadOptions, new_shape: Callable[[], Shape], cores: int
) -> Iterator["Collection"]:
    with tempfile.TemporaryDirectory(prefix="sqldecomp-") as folder:
        yield Collection(found, options, new_shape, Path(folder), cores)


class Collection:
    def __init__(
        self,
        found: Sequence[DataFile],
        options: ReadOptions,
        new_shape: Callable[[], Shape],
        folder: Path,
        cores: int,
    ) -> None:
        self._found, self._cores = found, cores
        self.from_json = found[0].format != "xml"
        record = options.record or self._outline(to_choose=True).choose()
        if not record:
            raise InputError(f"it is not evident what a record is; {self._outline().candidates()}")
        self.options = replace(options, record=record)
        self._carry = options.carry or ()

        def read(files: Sequence[DataFile], name: str) -> tuple[Shape, Spool]:
            spool = Spool(folder / name, shape := new_shape(), record, self._carry)
            workers.read_all(spool, files, cores)
            return shape, spool

        pieces = found if self._carry else [p for file in found for p in in_pieces(file, record)]
        try:
            self.shape, self._spool = read(pieces, "pieces")
        except BadCut:
            for spooled in folder.iterdir():
                spooled.unlink()
            self.shape, self._spool = read(found, "files")
        self._contents = self._spool.contents

    def require_records(self) -> None:
        if not self.shape.row:
            record = self.options.record
            what = "no records" if record == TOP else f"no record {record!r}"
            raise InputError(f"{what} in {self._label()}; {self._outline().candidates()}")

    def require_carried(self, excused: Sequence[str]) -> None:
        """Refuse a path that no file has, unless an earlier load had it."""
        for path in self._carry:
            node = self.shape.root.children[step_of(path)]
            if not node.rows and path not in excused:
                ends = (dotted(place).split(".")[-2:] for place in sorted(self._contents.fields))
                known = [".".join(end[-1 - ("." in path) :]) for end in ends]
                raise unknown("field outside the records to --carry named", path, known)

    def count_forms(self, reader: Session, nodes: Sequence[Node]) -> dict[int, FormCounts]:
        """Count the forms of each path's values, by the path's number."""

        def cells(places: Sequence[int]) -> Iterator[build.Expr]:
            wanted = set(places)
            found = ({n: all_[n] for n in all_.keys() & wanted} for all_ in self._spool.tallies())
            for tables in arrays.for_statements(map(arrays.tally_table, filter(None, found))):
                with arrays.held(reader, tables) as rows:
                    yield build.select([exp.Star()], rows)

        return count_forms(reader, cells, [node.number for node in nodes])

    def batches(self) -> Iterator[Stored]:
        return self._spool.batches()

    def _outline(self, to_choose: bool = False) -> Outline:
        outlining = Outlining(to_choose)
        workers.read_all(outlining, self._found, self._cores)
        return outlining.outline

    def _label(self) -> str:
        return str(self._found[0]) if len(self._found) == 1 else plural(len(self._found), "file")

    def notes(self, chosen: bool, given: bool) -> Iterator[str]:
        """Say what was taken as a record. Notes go into tree files, so they name no file."""
        record, records = self.options.record or TOP, self.shape.row
        places, nested, files = self._contents.places, self._contents.nested, self._contents.files
        total, several = plural(records, "record"), "*" in record or "|" in record
        if chosen and several:
            names = _counted(places, lambda place: place.rpartition("\0")[2])
            yield (
                f"Took {total} of several names, which {paths.OWN_NAME} holds{names}. "
                "--record names others."
            )
        elif chosen and record != TOP:
            yield f"Took each {record} as a record: {total}. --record names another."
        elif chosen and records <= len(files):
            yield f"Took each whole file as a record: {total}. --record names a part of it."
        if len(places) > 1 and not several:
            yield f"The records are in several places{_counted(places, dotted)}."
        if not given and (lists := self._other_lists()):
            yield f"Other lists are no records, and were left out{_counted(lists, dotted)}."
        if nested:
            yield f"A record inside another is part of that one, and no row: {nested:,} here."
        if (empty := sum(not file.batches for file in files)) and records:
            yield f"No record is in {empty:,} of the {plural(len(files), 'file')}."

    def _other_lists(self) -> Counter[str]:
        """Count what repeats outside the records, and holds none."""
        around = {
            p[:end] for p in self._contents.places for end, sign in enumerate(p) if sign == "\0"
        }
        passed, files = self._contents.passed, len(self._contents.files)
        return Counter(
            {
                place: n
                for place, n in passed.items()
                if n > passed.get(place.rpartition("\0")[0], files) and place not in around
            }
        )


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
