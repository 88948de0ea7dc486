"""Data files and data frames, as tables of an embedded DuckDB."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TypeGuard

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, InputError, TimedOutError
from sqldecomp.ingest import parquet, tables, workbooks
from sqldecomp.ingest.delimited.reading import typed_rows
from sqldecomp.ingest.finding.datafile import DataFile, scratch_folder, unpacked
from sqldecomp.ingest.finding.listing import FoundFiles
from sqldecomp.ingest.gathering import Located, gather
from sqldecomp.ingest.records.flat import writing
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.render import command


def resolved(source: object, options: ReadOptions, earlier: Earlier, stack: ExitStack) -> object:
    """Return a path's files, or a frame as it is. Refuse the options of other formats."""
    data = gather(source, options, earlier, stack) if isinstance(source, Located) else source
    formats = {file.format for file in data.files} if isinstance(data, FoundFiles) else set()
    if options.sheet and "excel" not in formats:
        raise InputError("--sheet is for workbooks; leave it out")
    if options.format and not formats:
        raise InputError("--format is for files; leave it out")
    if not formats & {"csv", "tsv"}:
        fitting = ["format", "sheet", "record", "carry"]
        fitting += ["decimal", "dates"] if holds_records(data) else []
        fitting += ["null", "header", "skip", "decimal", "dates"] if "excel" in formats else []
        refuse(options, fitting, "CSV and TSV files")
    if (options.record or options.carry) and not holds_records(data):
        raise InputError("--record and --carry are for XML and JSON files; leave them out")
    return data


def holds_records(data: object) -> TypeGuard[FoundFiles]:
    return isinstance(data, FoundFiles) and data.family in ("xml", "json")


def notes_on(data: object) -> list[str]:
    """Say which files were left out."""
    return [*data.notes] if isinstance(data, FoundFiles) else []


def refuse(options: ReadOptions, but: Collection[str], what_for: str) -> None:
    for name, value in options.to_dict().items():
        if name not in but:
            flag = f"--no-{name}" if value is False else f"--{name}"
            raise InputError(f"{flag} is for {what_for}; leave it out")


def attach(
    session: Session,
    source: object,
    table: str,
    options: ReadOptions,
    earlier: Earlier,
    stack: ExitStack,
) -> Read:
    """Make the source a table of the embedded session, read like the earlier files if it can."""
    without_null = replace(options, null=None)
    data = resolved(source, without_null, earlier, stack)
    if not (isinstance(data, FoundFiles) and data.family == "csv"):
        options = without_null  # Typed values become NULL as a database's do.
    if holds_records(data) != earlier.from_records:
        earlier = Earlier()
    _, read = create_from(session, data, build.table(table), options, earlier, passing=True)
    return replace(read, notes=[*notes_on(data), *read.notes])


def create_from(
    session: Session,
    data: object,
    target: exp.Table,
    options: ReadOptions,
    earlier: Earlier,
    *,
    passing: bool = False,
) -> tuple[str, Read]:
    """Create a TABLE or a VIEW in a DuckDB, from files or a data frame. Returns which, and how.

    One that is `passing` does not outlive the session, so it can read Parquet in place.
    Records can go straight into another database too.
    """

    def create(rows: Expr, made: str = "TABLE") -> str:
        tables.create_as(session, target, build.select([exp.Star()], rows), made)
        return made

    if holds_records(data):
        return "TABLE", writing.write(session, data.files, target, options, earlier)
    if not session.driver.lent:
        # Otherwise times without an offset would be read in this machine's zone.
        session.execute(command("SET TimeZone = 'UTC'"))
    if not isinstance(data, FoundFiles):
        from sqldecomp.ingest import frames  # It loads numpy, which files do without.

        with frames.rows_of(session, data) as (rows, notes):
            return create(rows), Read(notes=notes)
    try:
        with _readable(data, options.over(earlier.options)) as files:
            if data.family == "parquet":
                # A query on a view would trust wrong statistics, and copies end with this block.
                in_place = passing and files == data.files
                in_place = in_place and not parquet.has_legacy_statistics(session, files)
                made = create(
                    parquet.rows_of(session, files, earlier), "VIEW" if in_place else "TABLE"
                )
                return made, Read(options.over(earlier.options))
            with typed_rows(session, files, options, earlier) as (rows, read):
                return create(rows), read
    except TimedOutError:
        raise
    except DatabaseError as error:
        raise InputError(f"can't read {data.source}: {error}") from None


@contextmanager
def _readable(found: FoundFiles, options: ReadOptions) -> Iterator[list[DataFile]]:
    """Yield the files, with workbooks as CSV and Parquet unpacked."""
    with scratch_folder() as scratch:
        files = []
        for number, file in enumerate(found.files):
            copy = scratch / str(number)
            if file.format == "excel":
                copy.mkdir()
                files += workbooks.as_csv(file, options, copy)
            else:
                files.append(unpacked(file, copy) if file.format == "parquet" else file)
        yield files
