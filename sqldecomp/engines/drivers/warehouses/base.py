"""What the cloud warehouses' drivers share. A query that is left running there costs money."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, ClassVar

import sqlalchemy

from sqldecomp.engines.drivers.base import Result
from sqldecomp.engines.drivers.server import ServerDriver, error_of_state
from sqldecomp.errors import DatabaseError, Error, PassingError


class WarehouseDriver(ServerDriver):
    advice: ClassVar[str]
    """What to do when connecting fails."""
    _cursor: Any = None

    def run(self, sql: str) -> Result:
        with self._asking():
            return super().run(sql)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except self.failures as error:
            raise self.statement_error(error) from None

    def fetch(self, sql: str) -> Result:
        """The client's own cursor, since SQLAlchemy would respell the columns' names."""
        with self._raw.cursor() as cursor:
            self._cursor = cursor
            cursor.execute(sql)
            columns = [(column[0], self.type_of(column)) for column in cursor.description or ()]
            return Result([tuple(row) for row in cursor.fetchall()] if columns else [], columns)

    def close(self) -> None:
        with suppress(sqlalchemy.exc.DBAPIError, *self.failures):
            super().close()

    def state_of(self, error: BaseException) -> str | None:
        """The error's SQLSTATE."""
        return getattr(error, "sqlstate", None)

    def connection_error(self, error: BaseException) -> Error:
        return DatabaseError(f"{super().connection_error(error)}; {self.advice}")

    def statement_error(self, error: BaseException) -> Error:
        message, state = str(super().statement_error(error)), self.state_of(error) or ""
        # Where each statement is a request of its own, a broken connection ends no session.
        return PassingError(message) if state.startswith("08") else error_of_state(state, message)
