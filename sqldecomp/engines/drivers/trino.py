"""What is particular to Trino's client: it connects late, and its cursor does the cancelling."""

from typing import Any

import sqlalchemy
from trino import exceptions

from sqldecomp.engines.drivers.base import Result
from sqldecomp.engines.drivers.server import ServerDriver, unpooled
from sqldecomp.errors import DatabaseError, Error, RejectedError

_CREDENTIALS = {"access_token", "cert", "externalAuthentication"}


class TrinoDriver(ServerDriver):
    failures = (exceptions.Error, exceptions.HttpError, OSError)
    _cursor: Any = None

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        parsed = sqlalchemy.make_url(url)
        # The client takes HTTPS only for port 443, but sends credentials over nothing else.
        secure = parsed.password or _CREDENTIALS.intersection(parsed.query)
        scheme = {"http_scheme": "https"} if secure else {}
        return unpooled(parsed, connect_args=scheme)

    def fetch(self, sql: str) -> Result:
        cursor = self._cursor = self._raw.cursor()
        try:
            rows = cursor.execute(sql).fetchall()
            columns = [(column[0], column[1]) for column in cursor.description or ()]
            return Result([tuple(row) for row in rows], columns)
        except exceptions.TrinoQueryError as error:
            message = f"Trino: {self.safe(error.message)}"
            denied = error.error_name in ("PERMISSION_DENIED", "USER_CANCELED")
            rejected = error.error_type == "USER_ERROR" and not denied
            raise (RejectedError if rejected else DatabaseError)(message) from None
        except self.failures as error:
            raise self.connection_error(error) from None

    def stop_statement(self) -> None:
        if self._cursor is not None:
            self._cursor.cancel()

    def connection_error(self, error: BaseException) -> Error:
        if isinstance(error, exceptions.TrinoConnectionError):
            return DatabaseError(
                "can't connect to Trino; check the host and the port, and that it is running"
            )
        fix = "check the user and the password"
        return DatabaseError(f"can't connect to Trino: {self.safe(str(error))}; {fix}")
