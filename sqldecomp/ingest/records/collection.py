"""Files of records, cut into rows of documents, and what there is to say of them."""

import glob
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

import msgspec
from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError, unknown
from sqldecomp.ingest import tables, workers
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import direct, sql
from sqldecomp.ingest.records.files import BadCut, in_pieces, outline_of
from sqldecomp.ingest.records.finder import TOP, dotted
from sqldecomp.ingest.records.json_reader import storable
from sqldecomp.ingest.records.outline import Outline
from sqldecomp.ingest.records.spool import CutFiles, Cutting, spool, step_of
from sqldecomp.ingest.records.xml import convention, settling
from sqldecomp.model import paths
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.maps import is_data_key, is_map
from sqldecomp.model.read_options import Earlier, ReadOptions
from sqldecomp.model.values import NUMBERS
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref

_MOST_NAMED = 4
_USUAL_LINE = 1 << 22


class Records:
    """Files, cut to their end. The DuckDB `reader` can select them while the `folder` lasts."""

    def __init__(
        self,
        reader: Session,
        found: Sequence[DataFile],
        given: ReadOptions,
        earlier: Earlier,
        folder: Path,
    ) -> None:
        self._reader, self._found = reader, found
        self._cores = int(tables.setting(reader, "threads"))
        self.from_json = found[0].format != "xml"
        options = given.over(earlier.options)
        record = options.record or self._outline(to_choose=True).choose()
        if not record:
            raise InputError(f"it is not evident what a record is; {self._outline().candidates()}")
        self.options = replace(options, record=record)
        cutting = Cutting(folder, record, options.carry or (), earlier, _folders(found, earlier))
        self.added = [paths.OWN_NAME, *map(step_of, cutting.carry), *dict(iter(cutting.folders))]
        """The keys that a document may have, and its record has not. They always get columns."""
        self._parts, self._rows, self._contents = self._read_directly(cutting) or self._cut(cutting)
        self.count, self.longest = sum(self._contents.counts), self._contents.longest
        self.options = self.options.over(ReadOptions(lists=self._contents.marks.lists))
        self._require_records()
        self._require_carried(excused=earlier.options.carry or ())
        self.notes = [*self._notes(chosen=not options.record, given=bool(given.record))]

    def rows(self) -> Expr:
        """Select the records in order, each with its `node` and what `bookkeeping` reads.

        That is its document with no digit at the parser's mercy, and with XML's texts as strings.
        """
        if not self.from_json:
            return self.documents()
        return self._with(sql.template("exact_numbers", node=ref("whole")))

    def documents(self) -> Expr:
        """Select the records in order, each with a `node` that has its JSON types."""
        return self._with(settling.with_texts(ref("whole"), self._contents.marks))

    def bookkeeping(self) -> dict[str, Expr]:
        """Build the columns that every table of records has."""
        contents = self._contents
        document = settling.with_numbers(ref("whole"), contents.marks)
        before = [0]
        for part, earlier in zip(self._parts[1:], contents.counts, strict=False):
            before.append(before[-1] + earlier if part.piece and part.piece.start else 0)
        offset = direct.of_part([*map(build.number, before)])
        return {
            paths.RECORD: build.cast(ref("record"), exp.DType.TEXT),
            paths.FILE: direct.of_part([build.string(paths.label(part)) for part in self._parts]),
            paths.POSITION: exp.Add(this=ref("position"), expression=offset),
            paths.DOCUMENT: build.cast(document, exp.DType.JSON),
        }

    def _with(self, node: Expr) -> Expr:
        rows = build.adding([alias(self._document(), "whole")], self._rows.copy(), "cut")
        return build.adding([alias(node, "node")], rows, "cut")

    def _document(self) -> Expr:
        if not self._contents.spooled:
            return ref("record")
        written = build.call("COALESCE", ref("document"), ref("record"))
        return settling.with_lists(written, self._contents.marks)

    def _read_directly(self, cutting: Cutting) -> tuple[Sequence[DataFile], Expr, CutFiles] | None:
        plain = self.from_json and cutting.record == TOP and not (cutting.carry or cutting.folders)
        if plain and (read := direct.read(self._reader, self._found, cutting.folder, self._cores)):
            return self._found, *read
        return None

    def _cut(self, cutting: Cutting) -> tuple[Sequence[DataFile], Expr, CutFiles]:
        parts = self._found
        if not cutting.carry:
            parts = [piece for file in parts for piece in in_pieces(file, cutting.record)]
        try:
            contents, *later = workers.read_all(partial(spool, cutting), parts, self._cores)
        except BadCut:
            parts = self._found
            contents, *later = workers.read_all(partial(spool, cutting), parts, self._cores)
        for more in later:
            contents.add(more)
        names = build.strings(glob.escape(str(file)) for file in contents.spooled)
        longest = build.number(max(contents.longest, _USUAL_LINE))
        return parts, sql.template("spooled", files=names, longest=longest), contents

    def _require_records(self) -> None:
        if not self.count:
            record = self.options.record
            what = "no records" if record == TOP else f"no record {record!r}"
            raise InputError(f"{what} in {self._label()}; {self._outline().candidates()}")

    def _require_carried(self, excused: Sequence[str]) -> None:
        """Refuse a path that no file has, unless an earlier load had it."""
        for path in self.options.carry or ():
            if path not in self._contents.carried and path not in excused:
                ends = (dotted(place).split(".")[-2:] for place in sorted(self._contents.fields))
                known = [".".join(end[-1 - ("." in path) :]) for end in ends]
                raise unknown("field outside the records to --carry named", path, known)

    def _outline(self, to_choose: bool = False) -> Outline:
        outline, *later = workers.read_all(partial(outline_of, to_choose), self._found, self._cores)
        for more in later:
            outline.absorb(more)
        return outline

    def _label(self) -> str:
        return str(self._found[0]) if len(self._found) == 1 else plural(len(self._found), "file")

    def _notes(self, chosen: bool, given: bool) -> Iterator[str]:
        """Say what was taken as a record. Notes go into tree files, so they name no file."""
        record, records = self.options.record or TOP, self.count
        places, nested, files = self._contents.places, self._contents.nested, self._found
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
        counted = zip(self._parts, self._contents.counts, strict=True)
        if empty := len(files) - len({replace(part, piece=None) for part, n in counted if n}):
            yield f"No record is in {empty:,} of the {plural(len(files), 'file')}."

    def _other_lists(self) -> Counter[str]:
        """Count what repeats outside the records, and holds none."""
        around = {
            p[:end] for p in self._contents.places for end, sign in enumerate(p) if sign == "\0"
        }
        passed, files = self._contents.passed, len(self._found)
        return Counter(
            {
                place: n
                for place, n in passed.items()
                if n > passed.get(place.rpartition("\0")[0], files) and place not in around
            }
        )


def _folders(found: Sequence[DataFile], earlier: Earlier) -> dict[tuple[str, str], object]:
    """Give each folder such as year=2024 its value: a number, if all of its name are numbers."""
    texts = {(name, text) for file in found for name, text in file.partition if text is not None}
    worded = {name for name, text in texts if not convention.NUMBER.fullmatch(text)}
    worded |= {name for name, type in earlier.types.items() if type not in NUMBERS}
    return {
        (name, text): storable(text) if name in worded else msgspec.Raw(text)
        for name, text in texts
    }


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
