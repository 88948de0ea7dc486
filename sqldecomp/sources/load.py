"""Putting a data file into a database, whole or not at all."""

import dataclasses
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from sqlglot import exp

from sqldecomp.engines.catalog import Catalog, Entry
from sqldecomp.engines.describe import columns_of
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.files import PathLike
from sqldecomp.ingest import appending, datafiles, replacing, tables
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.finding.listing import matches, no_such_file
from sqldecomp.ingest.gathering import table_name
from sqldecomp.ingest.options import FileOptions, read_options, resources_of
from sqldecomp.ingest.staging import staged
from sqldecomp.model import paths
from sqldecomp.model.columns import as_list
from sqldecomp.model.read_options import Earlier, Read, ReadOptions, Wanted
from sqldecomp.prose import listing
from sqldecomp.sources.connections import Access, connect, locate, open_log
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.usersql import name_parts


@dataclass(frozen=True)
class Loaded:
    table: str
    rows: int
    """Those of this load, without any that the table had."""
    notes: Sequence[str] = ()


def load(
    file: object,
    database: object,
    table: str | None = None,
    *,
    replace: bool = False,
    append: bool = False,
    include: Sequence[str] = (),
    log_sql: PathLike | None = None,
    **options: Unpack[FileOptions],
) -> Loaded:
    """Load a data file, a folder, a glob or a data frame. The table is named after the file."""
    reading = dataclasses.replace(read_options(options), wanted=Wanted(as_list(include)))
    if replace and append:
        raise InputError("--replace and --append exclude each other; choose one")
    if isinstance(file, str | os.PathLike):
        file = locate(file)
        if isinstance(file, str):
            raise InputError(
                "load reads files, not a database; write: load FILE DATABASE, where FILE is a path "
                "or starts with s3:// or https://"
            )
        if isinstance(file, Path) and not matches(file):
            raise no_such_file(file)
        table = table or table_name(file)
    if not table:
        raise InputError("name the table to create")
    with (
        open_log(log_sql, file, database, force=options.get("force", False)) as log,
        connect(database, Access.CREATE, log, resources_of(options)) as session,
        session.transaction(write=True),
        ExitStack() as copies,
    ):
        return _load(session, file, table, reading, replace, append, copies)


def _load(
    session: Session,
    data: object,
    table: str,
    options: ReadOptions,
    replace: bool,
    append: bool,
    copies: ExitStack,
) -> Loaded:
    if not session.dialect.column_types:
        raise InputError(
            f"load writes to DuckDB and PostgreSQL; use the tools of {session.dialect.title}"
        )
    target, entry = _find(session, table)
    if entry and not (replace or append):
        raise InputError(
            f"{entry.label} exists; pass --replace or --append, or choose another --table"
        )
    relation = Relation(session.dialect, target)
    earlier, before = Earlier(), 0
    had = {column.name: column.type for column in columns_of(session, relation)} if entry else {}
    if entry and append:
        before = _rows(session, relation)
        earlier = Earlier(ReadOptions.from_comment(entry.comment), had, rows=before)
    data = datafiles.resolved(data, options, earlier, copies)
    if options.wanted.include and not datafiles.holds_records(data):
        raise InputError("load takes --include for XML and JSON files only; leave it out")
    if entry and append:
        read = _append(session, data, target, entry, options, earlier)
    elif entry and (kept := replacing.attachments_of(session, entry)).sorts:
        read = replacing.refill(session, data, target, options, kept)
    else:
        if entry:
            session.execute(build.drop(target, "TABLE"))
        read, entry = _create(session, data, target, options), None
    saved = ReadOptions.from_comment(entry.comment if entry else None)
    if entry and datafiles.holds_records(data):
        names = [column.name for column in columns_of(session, relation)]
        new = [name for name in names if name not in had and paths.DOCUMENT in names]
        appended = ReadOptions(appended=(*(saved.appended or ()), *new))
        read = dataclasses.replace(read, options=appended.over(read.options))
    if read.options != saved and not (entry and replacing.has_own_comment(entry)):
        tables.remember(session, target, read.options if replace else read.options.over(saved))
    return Loaded(
        table, _rows(session, relation) - before, [*datafiles.notes_on(data), *read.notes]
    )


def _rows(session: Session, table: Relation) -> int:
    return int(session.fetch(table.select([build.count()]))[0][0])


def _find(session: Session, table: str) -> tuple[exp.Table, Entry | None]:
    catalog = Catalog(session)
    *qualifiers, name = name_parts(table, session.dialect)
    if len(qualifiers) > 1:
        raise InputError(f"bad --table {table!r}; write TABLE or SCHEMA.TABLE")
    schema = catalog.find_schema(qualifiers[0] if qualifiers else None)
    tables.check_length("table", name, session.dialect)
    folded = session.dialect.folded
    entry = next((e for e in catalog.in_schema(schema) if folded(e.name) == folded(name)), None)
    if entry and entry.sort != "table":
        raise InputError(f"{entry.label} is a {entry.sort}; choose another --table")
    return catalog.table(name, schema), entry


def _create(session: Session, data: object, target: exp.Table, options: ReadOptions) -> Read:
    if session.dialect.reads_files or datafiles.holds_records(data):
        return datafiles.create_from(session, data, target, options, Earlier())[1]
    with staged(session, data, options, Earlier()) as new:
        tables.create(session, target, {column.name: new.type_of(column) for column in new.columns})
        new.send(target, {column.name: new.exported(column) for column in new.columns})
        return Read(new.read.options, [*new.read.notes, *new.notes_on_rounding(new.columns)])


def _append(
    session: Session,
    data: object,
    target: exp.Table,
    entry: Entry,
    options: ReadOptions,
    earlier: Earlier,
) -> Read:
    found = data.files if datafiles.holds_records(data) else []
    if bool(found) != ({paths.RECORD, paths.FILE, paths.POSITION} <= {*earlier.columns}):
        made = "was not" if found else "was"
        raise InputError(
            f"{entry.label} {made} loaded from XML or JSON, so these rows don't fit it; "
            "choose another --table"
        )
    saved = earlier.options
    again = _seen_before(session, target, found) if found else []
    read = appending.append(session, data, target, options, earlier)
    notes = [*read.notes]
    if saved.record and saved.record != read.options.record:
        notes.append(f"The earlier rows were read with --record {saved.record}.")
    if again:
        notes.append(f"The table had rows from {listing(again, 3)} already. They stay.")
    return Read(read.options, notes)


def _seen_before(session: Session, target: exp.Table, found: Sequence[DataFile]) -> list[str]:
    file = build.column(paths.FILE)
    among = exp.In(this=file.copy(), expressions=[build.string(paths.label(p)) for p in found])
    query = build.select([file.copy()], target.copy(), where=among, group=[file])
    return sorted(name for (name,) in session.fetch(query))
