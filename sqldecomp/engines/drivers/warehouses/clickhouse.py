"""What is particular to ClickHouse through clickhouse-connect, which speaks HTTP."""

import re
import uuid
from collections.abc import Sequence
from typing import Any

import sqlalchemy
from clickhouse_connect.driver.exceptions import ClickHouseError, StreamFailureError
from sqlglot import exp

from sqldecomp.engines.drivers.base import Result
from sqldecomp.engines.drivers.server import unpooled
from sqldecomp.engines.drivers.warehouses.base import WarehouseDriver
from sqldecomp.errors import DatabaseError, Error, InputError, TooLongError, disk_full
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.render import render

_NATIVE_PORTS = {9000: 8123, 9440: 8443}
# The client's own patience ends after five minutes. That is for --timeout to say.
_CLIENT = {"send_receive_timeout": str(7 * 86_400)}
# A session, and with it the sample, would end after a minute without a statement:
# https://clickhouse.com/docs/interfaces/http#using-clickhouse-sessions-in-the-http-protocol
_SESSION = {"session_timeout": 3600}
# https://clickhouse.com/docs/reference/settings/session-settings/max-ast
_ROOM = {
    "max_query_size": 16_000_000,
    "max_ast_elements": 5_000_000,
    "max_expanded_ast_elements": 50_000_000,
    "max_parser_backtracks": 100_000_000,
}
# https://clickhouse.com/docs/operations/settings/query-complexity
_CUTS_SHORT = re.compile(r"\w+_overflow_mode(_leaf)?|limit|offset")
_TOO_LONG = re.compile("Max query size exceeded|TOO_BIG_AST|TOO_SLOW_PARSING")
_DENIED = re.compile("ACCESS_DENIED|READONLY|QUERY_IS_PROHIBITED")
_REJECTED = re.compile(
    r"(UNKNOWN_(?!EXCEPTION)|ILLEGAL_|AMBIGUOUS_|CANNOT_PARSE_|CANNOT_CONVERT_)\w+|SYNTAX_ERROR"
    "|TYPE_MISMATCH|NO_COMMON_TYPE|BAD_ARGUMENTS|NOT_AN_AGGREGATE|NOT_IMPLEMENTED"
    "|NUMBER_OF_ARGUMENTS_DOESNT_MATCH|SUSPICIOUS_TYPE_FOR_LOW_CARDINALITY"
    "|DATA_TYPE_CANNOT_BE_USED_IN_TABLES"
)
_WRAPPER = re.compile(r"(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )(.*)\)")
_QUOTED = r"'(?:[^'\\]|\\.)*'"


class ClickHouseDriver(WarehouseDriver):
    has_transactions = False
    failures = (ClickHouseError, StreamFailureError)
    advice = "check the host, its HTTP port, the database, the user name and the password"
    _query_id = ""

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        parsed = sqlalchemy.make_url(url)
        if parsed.port in _NATIVE_PORTS:
            raise InputError(
                f"port {parsed.port} is for ClickHouse's native protocol; "
                f"give its HTTP port, which is usually {_NATIVE_PORTS[parsed.port]}"
            )
        parsed = parsed.set(drivername="clickhousedb", query={**_CLIENT, **parsed.query})
        return unpooled(parsed)

    def connect(self) -> None:
        if self.engine.driver != "connect":
            raise InputError("ClickHouse is read through clickhouse-connect; pass the URL instead")
        super().connect()
        known = self._raw.client.server_settings
        self._settings: dict[str, object] = dict(_SESSION)
        for name, value in _ROOM.items():
            if name in known and not known[name].readonly and name not in self.engine.url.query:
                self._settings[name] = value
        for name in filter(_CUTS_SHORT.fullmatch, known):
            whole = "throw" if "overflow" in name else "0"
            if not known[name].readonly:
                self._settings[name] = whole
            elif known[name].value != whole:
                self.close()
                raise InputError(
                    f"this ClickHouse user has {name} = {known[name].value}, which cuts results "
                    f"short without an error; have it set to {whole}, or use another user"
                )

    def fetch(self, sql: str) -> Result:
        self._query_id = str(uuid.uuid4())
        settings = {**self._settings, "query_id": self._query_id}
        with self._raw.cursor() as cursor:
            cursor.execute(sql, settings=settings, pyformat_encoded=False)
            columns = [(column[0], self.type_of(column)) for column in cursor.description]
            return Result([tuple(row) for row in cursor.fetchall()], columns)

    def type_of(self, description: Sequence[Any]) -> str:
        """Name the type without what is no part of its values: wrappers, zones and labels."""
        name = str(description[1])
        while inner := _WRAPPER.fullmatch(name):
            name = inner[1]
        # An enum's labels are values, which may be too rare to quote.
        name = re.sub(rf"Enum\d*\(({_QUOTED} = -?\d+(, )?)*\)", "enum", name)
        return re.sub(rf"\({_QUOTED}\)|, {_QUOTED}", "", name)

    def stop_statement(self) -> None:
        """Ask on a second connection, since a session runs one statement at a time."""
        own = build.same(build.ref("query_id"), build.string(self._query_id))
        kill = exp.Kill(this=exp.Where(this=own), kind=exp.Var(this="QUERY"))
        second = self.engine.raw_connection()
        try:
            second.command(render(kill, self.dialect))
        finally:
            second.close()

    def state_of(self, error: BaseException) -> str | None:
        """Give the SQLSTATE that other engines have for the error's name."""
        name = getattr(error, "name", None) or ""
        if _DENIED.fullmatch(name):
            return "42501"
        return "42000" if _REJECTED.fullmatch(name) else None

    def connection_error(self, error: BaseException) -> Error:
        if getattr(error, "code", None):
            return super().connection_error(error)
        # The client's message is a chain of Python's exceptions.
        cause = "its certificate was refused" if "CERTIFICATE" in str(error) else "no answer"
        return DatabaseError(
            f"can't connect to ClickHouse: {cause}; check the host and its HTTP port, "
            "and add ?secure=true if it takes HTTPS on a port other than 8443 or 443"
        )

    def statement_error(self, error: BaseException) -> Error:
        if _TOO_LONG.search(str(error)):
            return TooLongError(
                "a statement is past this ClickHouse user's max_query_size or max_ast_elements; "
                "raise them, choose fewer columns with --include, or fewer segments"
            )
        if getattr(error, "name", None) == "NOT_ENOUGH_SPACE":
            return disk_full(self.safe(str(error)))
        return super().statement_error(error)

    def safe(self, message: str) -> str:
        """Keep the server's own words, up to where it repeats the statement."""
        cause = message.partition("DB::Exception: ")[2] or message
        hint = re.search(r"Maybe you meant: \[.*?\]", cause)
        ends = r"[.:]? (?:[Ii]n scope |[Ww]hile |Expected one of|\(version |\(for url )"
        cause = re.split(ends, cause, maxsplit=1)[0]
        return super().safe(f"{cause}. {hint[0]}" if hint and hint[0] not in cause else cause)
