"""Database servers, through SQLAlchemy."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

import sqlalchemy

from sqldecomp.engines.drivers.base import Driver, Result
from sqldecomp.engines.drivers.errand import Errand
from sqldecomp.errors import (
    SECRET_KEY,
    DatabaseError,
    DeniedError,
    Error,
    PassingError,
    RejectedError,
    redact,
)
from sqldecomp.sqlgen.dialect import Dialect

SECRET_SETTING = rf"(?i:{SECRET_KEY}|passcode)"
_BY_STATE: dict[type[DatabaseError], tuple[str, ...]] = {
    # No right, read-only, a limit on temporary files, a limit on a row's size, a trigger's veto.
    DeniedError: ("42501", "25006", "53400", "54", "P0001"),
    # Syntax and names, missing objects, bad data, unsupported features.
    RejectedError: ("42", "02", "22", "0A"),
    # A deadlock or a conflict with another transaction.
    PassingError: ("40",),
}


def error_of_state(state: str, message: str) -> DatabaseError:
    """Make the error that a SQLSTATE stands for."""
    errors = (error for error, states in _BY_STATE.items() if state.startswith(states))
    return next(errors, DatabaseError)(message)


def unpooled(url: str | sqlalchemy.URL, **options: Any) -> sqlalchemy.Engine:
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **options)


class ServerDriver(Driver):
    has_transactions = True
    failures: ClassVar[tuple[type[Exception], ...]] = ()
    """All that the vendor's client raises."""
    _errand: Errand[Result] | None = None

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        return unpooled(url)

    def __init__(
        self, engine: sqlalchemy.Engine, dialect: Dialect, secrets: Sequence[str] = ()
    ) -> None:
        self.engine, self.dialect = engine, dialect
        self._secrets = [*secrets, engine.url.password or ""]
        for key, values in engine.url.normalized_query.items():
            self._secrets += values if re.fullmatch(SECRET_SETTING, key) else ()
        self.connect()

    def connect(self) -> None:
        try:
            self.connection = self.engine.connect().execution_options(no_parameters=True)
            if self.has_transactions:
                # They are our own statements, so that --log-sql shows them.
                self.connection.execution_options(isolation_level="AUTOCOMMIT")
        except sqlalchemy.exc.DBAPIError as error:
            raise self.connection_error(error.orig or error) from None
        except self.failures as error:
            raise self.connection_error(error) from None
        self._raw: Any = self.connection.connection.driver_connection

    def run(self, sql: str) -> Result:
        if self._is_stuck():
            raise self._lost()
        self._errand = Errand(lambda: self.fetch(sql))
        return self._errand.result(self.cancel)

    def _is_stuck(self) -> bool:
        """Tell that a statement outlasted its cancels, so that any other call would wait for it."""
        return self._errand is not None and self._errand.running

    def _lost(self) -> Error:
        return DatabaseError(f"the connection to {self.dialect.title} was lost; try again")

    def fetch(self, sql: str) -> Result:
        """Run the text in the calling thread."""
        if self.connection.invalidated:
            raise self._lost()
        try:
            result = self.connection.exec_driver_sql(sql)
            if not result.returns_rows:
                return Result()
            columns = [(column[0], self.type_of(column)) for column in result.cursor.description]
            return Result([tuple(row) for row in result], columns)
        except sqlalchemy.exc.DBAPIError as error:
            raise self.statement_error(error.orig or error) from None

    def type_of(self, description: Sequence[Any]) -> object:
        return description[1]

    def cancel(self) -> None:
        with suppress(*self.failures):
            self.stop_statement()

    def stop_statement(self) -> None:
        """Most drivers' connections can. One that can't lets the statement finish."""
        if cancel := getattr(self._raw, "cancel", None):
            cancel()

    def close(self) -> None:
        if not self._is_stuck():
            self.connection.close()

    def connection_error(self, error: BaseException) -> Error:
        return DatabaseError(f"can't connect to {self.dialect.title}: {self.safe(str(error))}")

    def statement_error(self, error: BaseException) -> Error:
        return DatabaseError(f"{self.dialect.title}: {self.safe(str(error))}")

    def safe(self, message: str) -> str:
        """A driver's message on one line, without the connection's secrets."""
        return " ".join(redact(message, self._secrets).split())
