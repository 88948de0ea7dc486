"""DuckDB through its own driver."""

import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

import duckdb

from sqldecomp.engines.drivers.base import Driver, Result
from sqldecomp.errors import NO_ROOM, DatabaseError, Error, InputError, RejectedError, disk_full
from sqldecomp.sqlgen.dialect import get_dialect

_STOP_SIGNALS = [n.value for n in signal.Signals if n.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_REJECTIONS = (
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.ConversionException,
    duckdb.InvalidInputException,
    duckdb.ParserException,
)


class DuckDBDriver(Driver):
    """A connection that the caller owns, and that keeps the caller's settings."""

    lent = True

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.dialect = get_dialect("duckdb")
        self.connection = connection

    def run(self, sql: str) -> Result:
        try:
            with self._cancelling():
                cursor = self.connection.execute(sql)
                columns = [(name, str(code)) for name, code, *_ in cursor.description or ()]
                return Result(cursor.fetchall(), columns)
        except duckdb.Error as error:
            raise _translate(error) from None
        except RuntimeError as error:
            if "interrupted" not in str(error):
                raise
            raise KeyboardInterrupt from None

    @contextmanager
    def _cancelling(self) -> Iterator[None]:
        """Make a signal that stops us stop DuckDB's workers too. Otherwise it waits for them."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        usual = {n: handler for n in _STOP_SIGNALS if callable(handler := signal.getsignal(n))}

        def cancel(number: int, frame: FrameType | None) -> None:
            try:
                usual[number](number, frame)
            except BaseException:
                self.connection.interrupt()
                raise

        try:
            for number in usual:
                signal.signal(number, cancel)
            yield
        finally:
            for number, handler in usual.items():
                signal.signal(number, handler)

    @contextmanager
    def holding(self, name: str, frame: object) -> Iterator[None]:
        try:
            self.connection.register(name, frame)
        except (duckdb.Error, TypeError):
            raise InputError(
                f"can't read this {type(frame).__name__}; pass a URL, a path, a SQLAlchemy Engine, "
                "a DuckDB connection, or a pandas, Polars or Arrow table with columns"
            ) from None
        try:
            yield
        finally:
            # After a failure in a transaction, it is the rollback that removes the view.
            with suppress(duckdb.TransactionException):
                self.connection.unregister(name)

    @contextmanager
    def second_connection(self) -> Iterator[Driver]:
        with self.connection.cursor() as connection:
            yield DuckDBDriver(connection)

    def cancel(self) -> None:
        self.connection.interrupt()

    def close(self) -> None:
        """The connection is the caller's to close."""


class OwnDuckDBDriver(DuckDBDriver):
    """A database file that we open, or an empty database in memory."""

    lent = False
    takes_limits = True

    def __init__(self, path: Path | None = None, *, read_only: bool = False) -> None:
        self.caches_writes = path is not None
        self._scratch = tempfile.TemporaryDirectory(prefix="sqldecomp-")
        try:
            super().__init__(_connect(path, read_only, self._scratch.name))
        except BaseException:
            self._scratch.cleanup()
            raise
        # A file that this process had open already keeps the settings that it was opened with.
        [(spills_to,)] = self.run("SELECT CURRENT_SETTING('temp_directory')").rows
        self.owns_cache = path is not None and spills_to == self._scratch.name

    def close(self) -> None:
        self.connection.close()
        self._scratch.cleanup()


def _connect(path: Path | None, read_only: bool, scratch: str) -> duckdb.DuckDBPyConnection:
    # Spill to a private folder: the default is beside the database, or the working directory.
    config: dict[str, str | bool | int | float | list[str]] = {"temp_directory": scratch}
    if path and not path.exists():
        # The user's other tools may be older: https://duckdb.org/docs/stable/internals/storage
        config["storage_compatibility_version"] = "v1.0.0"
    try:
        try:
            connection = duckdb.connect(str(path or ":memory:"), read_only, config)
        except duckdb.ConnectionException:
            # This process has the file open already, and DuckDB wants the same settings.
            connection = _join(str(path), read_only)
    except duckdb.Error as error:
        if "not a valid DuckDB" in str(error):
            raise InputError(f"{path} is no DuckDB database; check the path") from None
        if "set lock" in str(error) or "another process" in str(error):
            raise DatabaseError(
                f"{path} is locked by another program; close it there, or work on a copy"
            ) from None
        raise _translate(error) from None
    return connection


def _join(path: str, read_only: bool) -> duckdb.DuckDBPyConnection:
    try:
        return duckdb.connect(path)
    except duckdb.ConnectionException:
        return duckdb.connect(path, read_only)


def _translate(error: duckdb.Error) -> Error:
    cause = str(error).split("\nLINE ")[0].split("\n\nPossible ")[0]
    # DuckDB spills to at most 90% of the disk's free space, and calls the end of that no memory.
    if "max_temp_directory_size" in str(error):
        return disk_full("DuckDB has no room for temporary files in TMPDIR")
    if isinstance(error, duckdb.OutOfMemoryException):
        return DatabaseError("DuckDB ran out of memory; raise --memory-limit, or lower --threads")
    message = f"DuckDB: {' '.join(cause.split())}"
    if "storage versions prior to" in cause:
        return InputError(f"{message}; load into a file that your own, newer DuckDB has created")
    if isinstance(error, _REJECTIONS):
        return RejectedError(message)
    if any(os.strerror(code) in cause for code in NO_ROOM):
        return disk_full(message)
    return DatabaseError(message)
