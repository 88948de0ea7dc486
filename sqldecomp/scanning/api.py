"""Looking at every table of a source, and ranking them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TextIO

from sqldecomp.counting.sampling import SAMPLE_ROWS
from sqldecomp.engines.catalog import Catalog, Entry, listed_rows
from sqldecomp.engines.describe import Described, describe, open_table
from sqldecomp.engines.resources import Resources
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.files import PathLike
from sqldecomp.ingest.remote.address import RemoteAddress
from sqldecomp.model.columns import as_list
from sqldecomp.model.read_options import NO_OPTIONS, Earlier
from sqldecomp.model.tree import Source
from sqldecomp.progress import Progress
from sqldecomp.prose import plural
from sqldecomp.publish.terminal import command_line
from sqldecomp.publish.text import printable
from sqldecomp.scanning.cache import SmallCache, TooTightError
from sqldecomp.scanning.choosing import WantedTables, files_in, tables_in
from sqldecomp.scanning.looking import judged, unless_it_fails
from sqldecomp.scanning.result import NOT_READ, Ranking, Scanned
from sqldecomp.sources.connections import Opened, locate, open_log, open_to_read
from sqldecomp.sources.opening import for_a_new_run
from sqldecomp.sqlgen import build

TIMEOUT = 60.0

Look = Callable[[Scanned], Scanned]


@dataclass(frozen=True)
class _Plan:
    looks: Sequence[tuple[Scanned, Look]]
    """What is known of each table without reading it, and the way to read it."""
    bill: str
    notes: list[str] = field(default_factory=list)


def scan(
    source: object,
    schema: str | None = None,
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    dry_run: bool = False,
    timeout: float | None = TIMEOUT,
    memory_limit: str | None = None,
    threads: int | None = None,
    log_sql: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Ranking:
    """Tell which tables are mixed, from a sample of each, and rank them.

    `source` is a database as for `split`, or a folder or glob of data files. `schema` is a schema,
    or a glob of schemas or of tables. With `dry_run`, only the catalog is read.
    """
    progress, resources = progress or Progress(), Resources(timeout, memory_limit, threads)
    wanted = WantedTables(as_list(include), as_list(exclude))
    progress.start("Listing the tables")
    with (
        open_log(log_sql, source, force=force) as log,
        _planned(source, schema, wanted, log, resources) as plan,
    ):
        if not plan.looks:
            narrowed = "SCHEMA, --include and --exclude" if include or exclude else "the schema"
            raise InputError(f"there is no table to scan; check the source and {narrowed}")
        progress.say(plan.bill)
        tables = []
        for done, (listed, look) in enumerate(plan.looks):
            task = f"{printable(listed.table)}, {done + 1:,} of {len(plan.looks):,}"
            progress.start(task, len(plan.looks))
            progress.advance(done)
            if dry_run or listed.skipped:
                tables.append(replace(listed, skipped=listed.skipped or NOT_READ))
            else:
                tables.append(look(listed))
    notes = list(plan.notes)
    if timeout and any(table.skipped == "slow" for table in tables):
        notes.append(f"A slow table ran a statement past --timeout {timeout:g}. Raise it to wait.")
    return Ranking(sorted(tables, key=lambda table: table.rank), plan.bill, notes)


@contextmanager
def _planned(
    source: object,
    schema: str | None,
    wanted: WantedTables,
    log: TextIO | None,
    resources: Resources,
) -> Iterator[_Plan]:
    def look_at_file(file: object, listed: Scanned) -> Scanned:
        def look() -> Scanned:
            with open_to_read(file, None, NO_OPTIONS, Earlier(), log, resources) as opened:
                return _look_at_own_table(opened, listed)

        return unless_it_fails(look, listed)

    place = locate(source) if isinstance(source, str | os.PathLike) else None
    files = files_in(place) if isinstance(place, Path) else None
    if files is not None:
        _refuse_schema(schema)
        looks = [
            (Scanned(table=file.name, next=_next(file)), partial(look_at_file, file))
            for file in files
            if wanted.admits(file.name, file.name.partition(".")[0])
        ]
        yield _Plan(looks, f"{plural(len(looks), 'table')} in files, which are read whole.")
    elif isinstance(place, RemoteAddress):
        _refuse_schema(schema)
        listed = Scanned(table=place.path.name, next=_next(source))
        yield _Plan([(listed, partial(look_at_file, source))], "1 table, which is downloaded.")
    else:
        with open_to_read(source, None, NO_OPTIONS, Earlier(), log, resources) as opened:
            if opened.file_table is None:
                yield _Database(source, opened, resources).plan(schema, wanted)
            else:
                _refuse_schema(schema)
                listed = Scanned(table=opened.file_table, next=_next(source))
                yield _Plan([(listed, partial(_look_at_own_table, opened))], "1 table.")


def _refuse_schema(schema: str | None) -> None:
    if schema is not None:
        raise InputError("files and frames have no schemas; choose files with a glob or --include")


def _look_at_own_table(opened: Opened, listed: Scanned) -> Scanned:
    session = opened.session
    with session.transaction():
        table = opened.with_reading(open_table(session, opened.file_table))
        return judged(session, for_a_new_run(table), listed)


class _Database:
    """Each table gets a transaction of its own, which a failure ends and which holds up nobody."""

    def __init__(self, source: object, opened: Opened, resources: Resources) -> None:
        self._source, self._opened, self._session = source, opened, opened.session
        with self._session.transaction():
            self._catalog = Catalog(self._session)
            ours = self._session.driver.owns_cache and not resources.memory_limit
            self._cache = SmallCache(self._session) if ours else None

    def plan(self, schema: str | None, wanted: WantedTables) -> _Plan:
        with self._session.transaction():
            entries, notes = tables_in(self._catalog, schema, wanted)
            tables = [self._listed(entry) for entry in entries]
        if self._session.dialect.bills_bytes:
            pairs = zip(entries, tables, strict=True)
            tables = [self._visit(self._priced, entry, listed) for entry, listed in pairs]
        read = partial(judged, self._session)
        looks = [partial(self._visit, read, entry) for entry in entries]
        bill = _bill(self._session, entries, tables)
        return _Plan(list(zip(tables, looks, strict=True)), bill, notes)

    def _listed(self, entry: Entry) -> Scanned:
        name, rows = self._catalog.name_of(entry), listed_rows(self._session, entry)
        next = _next(self._source, name)
        return Scanned(table=name, rows=rows, rows_estimated=rows is not None, next=next)

    def _priced(self, table: Described, listed: Scanned) -> Scanned:
        once = table.relation.select(build.columns(column.name for column in table.columns))
        return replace(listed, bytes=self._session.driver.bytes_read_by(self._session.record(once)))

    def _visit(
        self, job: Callable[[Described, Scanned], Scanned], entry: Entry, listed: Scanned
    ) -> Scanned:
        session = self._session

        def look(cache: SmallCache | None) -> Scanned:
            try:
                with session.transaction():
                    source = Source(session.dialect.name, entry.name, entry.schema)
                    table = for_a_new_run(describe(session, source, self._catalog, entry))
                    # A view may need its memory, for a join or a sort.
                    table = cache.used_for(table) if cache and table.is_stored else table
                    return job(self._opened.with_reading(table), listed)
            except TooTightError:
                return look(None)

        found = unless_it_fails(partial(look, self._cache), listed)
        if found.skipped:
            # A lost connection is no fault of this table's, and must end the scan.
            session.fetch(build.select([build.number(1)]))
        return found


def _bill(session: Session, entries: Sequence[Entry], tables: Sequence[Scanned]) -> str:
    dialect, views = session.dialect, sum(entry.sort != "table" for entry in entries)
    counts = {"table": len(entries) - views, "view": views}
    what = " and ".join(plural(count, noun) for noun, count in counts.items() if count)
    if dialect.bills_bytes:
        billed = sum(table.bytes or 0 for table in tables)
        more = ", and a view up to three times" * bool(views)
        return (
            f"{what}. One read of them all bills {billed:,} bytes. Each is read once{more}, and "
            "some 30 statements on its sample are billed too."
        )
    if rows := sum(table.rows or 0 for table in tables):
        known = all(table.rows is not None for table in tables)
        what += f", of {'about' if known else 'at least'} {plural(rows, 'row')}"
    if dialect.sampled_block_rows:
        whole = " A view is read whole." * bool(views)
        return f"{what}. Of a large table, only some blocks are read.{whole}"
    often = "by each statement" if dialect.stores == "none" else "once or twice"
    return f"{what}. A large one is read whole {often}, for a sample of {SAMPLE_ROWS:,} rows."


def _next(source: object, *table: str) -> str:
    given = os.fspath(source) if isinstance(source, str | os.PathLike) else "SOURCE"
    like_options = any(word.startswith("-") for word in (given, *table))
    return command_line(["split", *(["--"] if like_options else []), given, *table])
