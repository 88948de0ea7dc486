"""JSON Lines and plain arrays of objects, which DuckDB's own reader cuts into records."""

import glob
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from sqlglot import exp

from sqldecomp.documents.walk import DEEPEST
from sqldecomp.engines.connect import session_on
from sqldecomp.engines.drivers.duck import OwnDuckDBDriver
from sqldecomp.engines.resources import Resources
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError
from sqldecomp.ingest.finding.datafile import DataFile, reading, unpacked
from sqldecomp.ingest.records import sql
from sqldecomp.ingest.records.spool import CutFiles
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref, string

_TAIL = 4096


def read(
    reader: Session, files: Sequence[DataFile], folder: Path, cores: int
) -> tuple[Expr, CutFiles] | None:
    """Select (part, position, record), and count each file's records.

    Return None for files that DuckDB refuses, or reads more laxly than our own reader does.
    """
    copies = [unpacked(file, folder / f"unpacked{n}") for n, file in enumerate(files)]
    if not all(map(_ends_whole, copies)):
        return None
    names = build.strings(glob.escape(str(copy.path.absolute())) for copy in copies)
    rows, record = build.subquery(sql.template("read", files=names), "read"), ref("record")
    is_object = build.call("STARTS_WITH", record.copy(), string("{"))
    fits = [is_object, sql.is_plain_json(record.copy(), DEEPEST)]
    longest = exp.Max(this=build.call("STRLEN", record.copy()))
    figures = [ref("part"), build.count(), build.count(build.all_of(fits)), longest]
    # An error would end the reader's transaction, so another connection tries first.
    with session_on(OwnDuckDBDriver(), reader.log, Resources(threads=cores)) as trial:
        try:
            found = trial.fetch(build.select(figures, rows.copy(), group=[ref("part")]))
        except DatabaseError:
            return None
    if any(every != fitting for _, every, fitting, _ in found):
        return None
    by_part = {part: every for part, every, *_ in found}
    counts = [by_part.get(part, 0) for part in range(len(files))]
    before = of_part([*map(build.number, accumulate(counts, initial=0))])
    position = exp.Sub(this=exp.Window(this=exp.RowNumber()), expression=before)
    contents = CutFiles(counts=counts, longest=max((row[-1] for row in found), default=0))
    return build.select([exp.Star(), alias(position, "position")], rows), contents


def of_part(values: Sequence[Expr]) -> Expr:
    """Pick the value for each row's `part`."""
    place = exp.Add(this=build.cast(ref("part"), exp.DType.BIGINT), expression=build.number(1))
    return build.call("LIST_EXTRACT", exp.Array(expressions=list(values)), place)


def _ends_whole(file: DataFile) -> bool:
    """Tell that it does not stop after a comma or a bracket, which DuckDB would overlook."""
    with reading(file), file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - _TAIL))
        return stream.read().rstrip().endswith((b"}", b"]"))
