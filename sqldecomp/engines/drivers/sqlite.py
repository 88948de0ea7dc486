"""What is particular to sqlite3: opening without creating, and being interrupted."""

import sqlite3
from pathlib import Path

from sqldecomp.engines.drivers.base import Result
from sqldecomp.engines.drivers.server import ServerDriver, unpooled
from sqldecomp.errors import DatabaseError, DeniedError, Error, RejectedError, disk_full
from sqldecomp.sqlgen.dialect import get_dialect

_STEPS_BETWEEN_SIGNALS = 100_000


class SQLiteDriver(ServerDriver):
    @classmethod
    def on_file(cls, path: Path, read_only: bool) -> "SQLiteDriver":
        uri = f"{path.as_uri()}?mode={'ro' if read_only else 'rw'}"

        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(uri, uri=True)
            # SQLite stores any bytes as text. A rule on such a value fails its exact count.
            connection.text_factory = lambda text: text.decode(errors="replace")
            return connection

        engine = unpooled("sqlite://", creator=connect)
        return cls(engine, get_dialect("sqlite"))

    def connect(self) -> None:
        super().connect()
        self._cancelled = False
        # Python sees Ctrl-C only while it runs. Raised in here, it ends the statement.
        self._raw.set_progress_handler(lambda: None, _STEPS_BETWEEN_SIGNALS)

    def run(self, sql: str) -> Result:
        return self.fetch(sql)  # A connection of sqlite3 belongs to one thread.

    def cancel(self) -> None:
        self._cancelled = True
        self._raw.interrupt()

    def close(self) -> None:
        if not self.connection.invalidated:
            self._raw.set_progress_handler(None, 0)
        super().close()

    def statement_error(self, error: BaseException) -> Error:
        code = getattr(error, "sqlite_errorname", "")
        if code == "SQLITE_INTERRUPT" and not self._cancelled:
            raise KeyboardInterrupt from None
        if code == "SQLITE_BUSY":
            return DatabaseError("the SQLite file is locked by another program; try again")
        message = f"SQLite: {self.safe(str(error))}"
        if code == "SQLITE_FULL":
            return disk_full(message)
        if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR_GETTEMPPATH")):
            return DeniedError(message)
        return RejectedError(message) if code == "SQLITE_ERROR" else DatabaseError(message)
