"""Opening whatever a user calls a source: a database, data files or a data frame."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import TextIO

from sqldecomp import files
from sqldecomp.engines.connect import driver_for, session_on
from sqldecomp.engines.describe import Described, open_table
from sqldecomp.engines.drivers.base import Driver
from sqldecomp.engines.drivers.duck import OwnDuckDBDriver
from sqldecomp.engines.logs import log_file
from sqldecomp.engines.resources import NO_LIMITS, Resources
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.files import PathLike
from sqldecomp.ingest import datafiles
from sqldecomp.ingest.finding import listing, names
from sqldecomp.ingest.gathering import Located, table_name
from sqldecomp.ingest.remote.address import address_in
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.tree import Source
from sqldecomp.overwriting import Sources, check_outputs

_FILE_SCHEMES = re.compile(r"(?:duckdb|sqlite(?:\+pysqlite)?):///([^?]*)")
# DuckDB and SQLite keep the latest writes beside the database's file.
_JOURNALS = (".wal", "-wal", "-journal", "-shm")


class Access(Enum):
    READ = auto()
    INSPECT = auto()
    """Read, but only a database: a data file has no views."""
    WRITE = auto()
    CREATE = auto()
    """Write, and make the DuckDB file if there is none."""


@dataclass(frozen=True)
class Opened:
    """A source that is ready to be read."""

    session: Session
    file_table: str | None = None
    """The table that data files or a data frame became. None for a database."""
    read: Read = field(default_factory=Read)

    def with_reading(self, table: Described) -> Described:
        """Add to a table's description how its files were read, now or when it was loaded."""
        loaded = ReadOptions.from_comment(table.entry.comment if table.entry else None)
        source = replace(
            table.source, reading=replace(self.read.options.over(loaded), appended=None)
        )
        from_file = self.file_table is not None
        return replace(table, source=source, from_file=from_file, unread=self.read.unread)


@contextmanager
def open_log(
    path: PathLike | None, *inputs: object, force: bool, mode: str = "w"
) -> Iterator[TextIO | None]:
    if path is None:
        yield None
        return
    check_outputs((path, log_file), sources=files_of(*inputs), force=force)
    with files.open_stream(path, mode) as log:
        yield log


@contextmanager
def connect(
    source: object, access: Access, log: TextIO | None = None, resources: Resources = NO_LIMITS
) -> Iterator[Session]:
    """Open a source that must be a database."""
    with ExitStack() as stack:
        driver = _open_database(_located(source), access, stack)
        if driver is None:
            raise no_database()
        yield stack.enter_context(session_on(driver, log, resources))


@contextmanager
def open_to_read(
    source: object,
    table: str | None,
    options: ReadOptions,
    earlier: Earlier,
    log: TextIO | None,
    resources: Resources,
) -> Iterator[Opened]:
    """Open any source. Data files and frames become `table` in an embedded DuckDB."""
    source = _located(source)
    with ExitStack() as stack:
        driver = _driver_to_read(source, options, stack)
        session = stack.enter_context(session_on(driver or OwnDuckDBDriver(), log, resources))
        if driver:
            datafiles.refuse(options, ("null",), "data files, not databases")
            yield Opened(session)
        else:
            table = table or _file_table(source)
            read = datafiles.attach(session, source, table, options, earlier, stack)
            yield Opened(session, table, read)


def identify(
    source: object,
    table: str | None,
    query: str | PathLike | None,
    options: ReadOptions,
    resources: Resources,
) -> Source:
    """Tell which table a run would be about, without reading any rows or data files."""
    source = _located(source)
    with ExitStack() as stack:
        if driver := _driver_to_read(source, options, stack):
            session = stack.enter_context(session_on(driver, None, resources))
            with session.transaction():
                return open_table(session, table, query).source
    name = Path(query).stem if isinstance(query, os.PathLike) else table or _file_table(source)
    return Source("duckdb", name)


def _driver_to_read(source: object, options: ReadOptions, stack: ExitStack) -> Driver | None:
    stated = isinstance(source, Path) and options.format
    return None if stated else _open_database(source, Access.READ, stack)


def _file_table(source: object) -> str:
    return table_name(source) if isinstance(source, Located) else "data"


def no_database() -> InputError:
    return InputError(
        "this needs a database, not a data file or a data frame; "
        "put the data into one with: sqldecomp load FILE data.duckdb"
    )


def _located(source: object) -> object:
    return locate(source) if isinstance(source, str | os.PathLike) else source


def locate(source: PathLike) -> str | Located:
    """Return a database's URL, the address of remote files, or a path."""
    text = os.fspath(source)
    if isinstance(source, str) and text.startswith("env:"):
        name = text.removeprefix("env:")
        text = os.environ.get(name, "").strip()
        if not text:
            raise InputError(f"the environment variable {name} is not set; export it first")
        is_path = text.endswith(names.DATABASE_SUFFIXES) or listing.matches(Path(text))
        if "://" not in text and not is_path:
            # Whatever it holds may be a secret, so it is not shown.
            raise InputError(f"{name} holds neither a URL nor the path of a file; correct it")
    if file := _FILE_SCHEMES.match(text):
        text = file[1]
    elif re.match(r"[A-Za-z][\w+]*://", text):
        return address_in(text) or text
    return Path(os.path.expanduser(text))


def files_of(*sources: object) -> Sources:
    """List the files that these sources are read from."""
    found = Sources()
    for source in sources:
        if type(source).__module__.startswith("sqlalchemy."):
            source = str(getattr(source, "url", source))
            source = source if _FILE_SCHEMES.match(source) else None
        if isinstance(path := _located(source), Path):
            found += _files_at(path.absolute())
    return found


def _files_at(path: Path) -> Sources:
    if names.is_iceberg_version(path):
        path = path.parent.parent
    found = listing.matches(path)
    if not os.path.isdir(path):
        journals = (Path(f"{os.path.realpath(path)}{ending}") for ending in _JOURNALS)
        return Sources((*(found or [path]), *journals))
    named_as_data = (file for file in found if names.format_of(file) or names.is_archive(file))
    read = tuple(file for file in named_as_data if not names.hidden_part(file, path))
    return Sources(read, tuple(found))


def _open_database(source: object, access: Access, stack: ExitStack) -> Driver | None:
    return _open_file(source, access, stack) if isinstance(source, Path) else driver_for(source)


def _open_file(path: Path, access: Access, stack: ExitStack) -> Driver | None:
    named_as_database = path.suffix.lower() in names.DATABASE_SUFFIXES
    named_as_data = names.format_of(path) or names.is_archive(path)
    if os.path.isfile(path) and not named_as_data and (engine := _engine_of(path, access)):
        read_only = access in (Access.READ, Access.INSPECT)
        if engine == "sqlite":
            from sqldecomp.engines.drivers.sqlite import SQLiteDriver

            return SQLiteDriver.on_file(path.absolute(), read_only)
        return OwnDuckDBDriver(path.absolute(), read_only=read_only)
    if not named_as_database:
        if access is Access.READ or listing.matches(path):
            return None
        raise InputError(f"no database {path}; give a URL, or a file that ends in .duckdb")
    if access is not Access.CREATE or path.suffix.lower().startswith(".sqlite"):
        raise listing.no_such_file(path)
    files.check_writable(path)
    driver = OwnDuckDBDriver(path.absolute())
    # A first load that fails must not leave an empty database behind.
    stack.push(lambda failure, *_: path.unlink(missing_ok=True) if failure else None)
    return driver


def _engine_of(path: Path, access: Access) -> str | None:
    """Tell whether a file is SQLite's or DuckDB's. One that is only read may be a data file."""
    # Closing any handle on a file drops the locks that this process holds on it, so a file
    # that an engine may have open here is left for that engine to judge.
    suffix = path.suffix.lower()
    if suffix in names.DATABASE_SUFFIXES and suffix != ".db":
        return "sqlite" if suffix.startswith(".sqlite") else "duckdb"
    try:
        with path.open("rb") as file:
            header = file.read(16)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    if header[8:12] == b"DUCK":
        return "duckdb"
    if header == b"SQLite format 3\0":
        return "sqlite"
    if access is not Access.READ or suffix == ".db":
        raise InputError(f"{path} is no DuckDB or SQLite database; check the path")
    return None
