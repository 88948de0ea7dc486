"""What is particular to MySQL and MariaDB: type codes, errors, and ending a query."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy
from sqlglot import exp

from sqldecomp.engines.drivers.server import ServerDriver, unpooled
from sqldecomp.errors import DatabaseError, Error, LockedError, RejectedError, disk_full
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.render import render

# The protocol's codes. All that is not listed is text, or bytes.
_TYPES = {
    **dict(enumerate(["decimal", "tiny", "short", "long", "float", "double"])),
    **dict(enumerate(["timestamp", "longlong", "int24", "date", "time", "datetime", "year"], 7)),
    **{16: "bit", 242: "vector", 245: "json", 246: "newdecimal", 255: "geometry"},
}
_FIXES = {
    1044: "check the database's name and your rights to it",
    1045: "check the user name and the password",
    1049: "check the database's name",
}
# An ambiguous or unknown column, syntax, an unknown table, a mix of collations, an unknown
# function, a broken view, and a bad value.
_REJECTIONS = {1052, 1054, 1060, 1064, 1146, 1267, 1305, 1356, 1525}
_NO_ROOM = {1021, 1114}
_LOCK_WAIT_TIMEOUT = 1205


class MySQLDriver(ServerDriver):
    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        parsed = sqlalchemy.make_url(url)
        if "+" not in parsed.drivername:
            # This dialect serves both servers, where SQLAlchemy's `mariadb` refuses MySQL.
            parsed = parsed.set(drivername="mysql+pymysql")
        return unpooled(parsed)

    def connect(self) -> None:
        super().connect()
        is_mariadb = getattr(self.engine.dialect, "is_mariadb", False)
        self.dialect = get_dialect("mariadb" if is_mariadb else "mysql")
        own_id = build.select([build.call("CONNECTION_ID")])
        [[self._id]] = self.fetch(render(own_id, self.dialect)).rows
        # We change the session's settings, so it must not return to the caller's pool.
        self.connection.detach()

    def type_of(self, description: Sequence[Any]) -> str:
        return _TYPES.get(description[1], "text")

    def cancel(self) -> None:
        kill = exp.Kill(this=build.number(self._id), kind=exp.Var(this="QUERY"))
        with suppress(sqlalchemy.exc.DBAPIError), self.engine.connect() as second:
            second.exec_driver_sql(render(kill, self.dialect))

    def connection_error(self, error: BaseException) -> Error:
        code, cause = _parts(error)
        fix = _FIXES.get(code, "check the host and the port, and that the server is running")
        return DatabaseError(f"can't connect to {self.dialect.title}: {self.safe(cause)}; {fix}")

    def statement_error(self, error: BaseException) -> Error:
        code, cause = _parts(error)
        message = f"{self.dialect.title}: {self.safe(cause)}"
        if code in _NO_ROOM:
            return disk_full(message)
        if code == _LOCK_WAIT_TIMEOUT:
            return LockedError(message)
        return RejectedError(message) if code in _REJECTIONS else DatabaseError(message)


def _parts(error: BaseException) -> tuple[int, str]:
    return (error.args[0], str(error.args[1])) if len(error.args) == 2 else (0, str(error))
