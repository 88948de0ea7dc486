"""What is particular to psycopg: libpq's URLs, its errors, and COPY."""

from pathlib import Path

import psycopg
import sqlalchemy

from sqldecomp.engines.drivers.server import ServerDriver, error_of_state, unpooled
from sqldecomp.errors import DatabaseError, Error, InputError, LockedError, disk_full

_CONNECT_TIMEOUT = "15"
_COPY_CHUNK = 1 << 20


def _libpq_engine(url: str) -> sqlalchemy.Engine:
    """Let libpq read the URL, so that all that psql takes works: services, sockets, many hosts."""
    try:
        given = psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error:
        # libpq's own message quotes the URL, password and all.
        raise InputError(
            "the PostgreSQL URL is malformed; write postgresql://user:password@host:port/database, "
            "with special characters percent-encoded"
        ) from None
    defaults = {"connect_timeout": _CONNECT_TIMEOUT, "fallback_application_name": "sqldecomp"}
    settings = psycopg.conninfo.make_conninfo(
        "", **{**defaults, **given, "client_encoding": "UTF8"}
    )
    return unpooled(
        "postgresql+psycopg://",
        # Prepared statements would outlive the transaction, which breaks behind a pooler.
        creator=lambda: psycopg.connect(settings, prepare_threshold=None),
        use_native_hstore=False,
    )


class PostgresDriver(ServerDriver):
    failures = (psycopg.Error,)

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        scheme, _, rest = url.partition("://")
        if scheme.lower().partition("+")[2] in ("", "psycopg"):
            return _libpq_engine(f"postgresql://{rest}")
        return super().engine_for(url)

    def connection_error(self, error: BaseException) -> Error:
        cause = str(error).split("\n")[0].split("FATAL:")[-1].removeprefix("connection failed:")
        fix = "check the host and the port, and that the server is running"
        if "password" in cause or "role" in cause:
            fix = "check the user name and the password"
        elif "database" in cause:
            fix = "check the database's name and your rights to it"
        return DatabaseError(f"can't connect to PostgreSQL: {self.safe(cause)}; {fix}")

    def statement_error(self, error: BaseException) -> Error:
        if not isinstance(error, psycopg.Error) or error.sqlstate is None:
            return super().statement_error(error)
        found = error.diag
        fix = found.message_hint
        if isinstance(error, psycopg.errors.DependentObjectsStillExist):
            fix = f"{found.message_detail}; drop or change that first"
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            fix = "ask for that right, or connect as another role"
        message = self.safe("; ".join(filter(None, [f"PostgreSQL: {found.message_primary}", fix])))
        if isinstance(error, psycopg.errors.DiskFull):
            return disk_full(self.safe(f"PostgreSQL: {found.message_primary}"))
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return LockedError(message)
        return error_of_state(error.sqlstate, message)

    def copy_in(self, sql: str, file: Path) -> None:
        """Feed a file to COPY … FROM STDIN."""
        raw = self._raw
        if not isinstance(raw, psycopg.Connection):
            raise InputError("load needs the psycopg driver; use a postgresql:// URL")
        try:
            with raw.cursor() as cursor, cursor.copy(sql.encode()) as copy, file.open("rb") as data:
                while chunk := data.read(_COPY_CHUNK):
                    copy.write(chunk)
        except psycopg.Error as error:
            raise self.statement_error(error) from None
