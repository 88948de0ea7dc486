"""Data files and data frames, as tables of an embedded DuckDB."""

import difflib
import glob
import os
import re
from collections.abc import Collection
from pathlib import Path

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, InputError, TimedOutError
from sqldecomp.ingest.delimited.reading import typed_rows
from sqldecomp.ingest.records import writing
from sqldecomp.ingest.records.files import FORMATS as RECORD_FORMATS
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.render import command

_FORMATS = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    **RECORD_FORMATS,
}
_COMPRESSIONS = (".gz", ".zst")
KNOWN_FORMATS = f"its name does not end like a data file's ({listing(_FORMATS, len(_FORMATS))})"


def has_known_format(path: Path) -> bool:
    return _uncompressed(path).suffix.lower() in _FORMATS


def matches(pattern: Path) -> list[Path]:
    """List the file of that name, the data files below that folder, or a glob's matches."""
    if os.path.isfile(pattern):
        return [pattern]
    if os.path.isdir(pattern):
        below = matches(Path(glob.escape(str(pattern)), "**", "*"))
        data = [path for path in below if has_known_format(path)]
        # Beside other data, a .txt is a note for people.
        return [path for path in data if path.suffix.lower() != ".txt"] or data
    found = sorted(glob.glob(str(pattern), recursive=True))
    return [Path(name) for name in found if os.path.isfile(name)]


def no_such_file(path: Path) -> InputError:
    if os.path.isdir(path):
        return InputError(f"the folder {path} holds no data file; check the path")
    beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
    nearest = difflib.get_close_matches(path.name, beside, n=1, cutoff=0.75)
    fix = f"did you mean {path.with_name(nearest[0])}?" if nearest else "check the path"
    return InputError(f"no file {path}; {fix}")


def check_readable(pattern: Path) -> None:
    _format(pattern, _files(pattern))


def table_name(pattern: Path) -> str:
    """Return the name that a file's table has unless the user gives one."""
    if os.path.isdir(pattern):
        return pattern.resolve().name or "data"
    stem = _uncompressed(pattern).stem
    if not os.path.isfile(pattern):
        stem = re.sub(r"\[.*?\]|[*?]", "", stem).strip("_-. ")
        stem = stem or pattern.absolute().parent.name.strip("*")
    return stem or "data"


def record_files(source: object, options: ReadOptions) -> list[Path]:
    """List the source's files if they are XML or JSON. Refuse options of another format."""
    found = _files(source) if isinstance(source, Path) else []
    format = _format(Path(str(source)), found) if found else None
    if format not in ("csv", "tsv"):
        fitting = ("decimal", "dates") if format in RECORD_FORMATS.values() else ()
        refuse(options, ("record", "carry", *fitting), "CSV and TSV files")
    if format in RECORD_FORMATS.values():
        return found
    if options.record or options.carry:
        raise InputError("--record and --carry are for XML and JSON files; leave them out")
    return []


def refuse(options: ReadOptions, but: Collection[str], what_for: str) -> None:
    for name, value in options.to_dict().items():
        if name not in but:
            flag = f"--no-{name}" if value is False else f"--{name}"
            raise InputError(f"{flag} is for {what_for}; leave it out")


def attach(
    session: Session, source: object, table: str, options: ReadOptions, earlier: Earlier
) -> Read:
    """Make the source a table of the embedded session, read like the earlier files if it can."""
    found = record_files(source, options)
    if bool(found) != earlier.from_records:
        earlier = Earlier()
    if found:
        return writing.write(session, found, build.table(table), options, earlier)
    return create_from(session, source, build.table(table), options, earlier, passing=True)[1]


def create_from(
    session: Session,
    source: object,
    target: exp.Table,
    options: ReadOptions,
    earlier: Earlier,
    *,
    passing: bool = False,
) -> tuple[str, Read]:
    """Create a TABLE or a VIEW from CSV, Parquet or a data frame. Returns which, and how.

    One that is `passing` does not outlive the session, so it can read Parquet in place.
    """

    def create(rows: Expr, kind: str = "TABLE") -> str:
        query = build.select([exp.Star()], rows)
        temporary = [exp.TemporaryProperty()] if target.catalog == "temp" else []
        properties = exp.Properties(expressions=temporary)
        session.execute(
            exp.Create(this=target.copy(), kind=kind, expression=query, properties=properties)
        )
        return kind

    if not session.driver.lent:
        # Otherwise times without an offset would be read in this machine's zone.
        session.execute(command("SET TimeZone = 'UTC'"))
    if isinstance(source, Path):
        found = _files(source)
        format = _format(source, found)
        try:
            if format == "parquet":
                return create(_parquet(found), "VIEW" if passing else "TABLE"), Read()
            with typed_rows(session, found, format == "tsv", options, earlier) as (rows, read):
                return create(rows), read
        except TimedOutError:
            raise
        except DatabaseError as error:
            raise InputError(f"can't read {source}: {error}") from None
    with session.driver.holding("sqldecomp_frame", source):
        return create(build.table("sqldecomp_frame")), Read()


def _files(pattern: Path) -> list[Path]:
    found = matches(pattern)
    if not found:
        raise no_such_file(pattern)
    return found


def _format(pattern: Path, found: list[Path]) -> str:
    for path in found:
        if not has_known_format(path):
            raise InputError(f"can't read {path}: {KNOWN_FORMATS}")
        if path.stat().st_size == 0:
            raise InputError(f"{path} is empty; there is nothing to read")
    formats = {_FORMATS[_uncompressed(path).suffix.lower()] for path in found}
    if len(formats) > 1:
        raise InputError(f"{pattern} has files of several formats; narrow it with a glob to one")
    return formats.pop()


def _parquet(found: list[Path]) -> Expr:
    paths = build.strings(glob.escape(str(path.absolute())) for path in found)
    options = {"union_by_name": exp.Boolean(this=len(found) > 1)}
    return build.table_function("READ_PARQUET", paths, options)


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path
