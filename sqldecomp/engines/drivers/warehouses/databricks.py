"""What is particular to Databricks' connector: no transactions, and its cursor cancels."""

import re

import sqlalchemy
from databricks.sql import exc

from sqldecomp.engines.drivers.warehouses.base import WarehouseDriver
from sqldecomp.errors import InputError


class DatabricksDriver(WarehouseDriver):
    has_transactions = False
    failures = (exc.Error, OSError)
    advice = "check the host, http_path and the token"

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        parsed = sqlalchemy.make_url(url)
        if not parsed.host or "http_path" not in parsed.query:
            raise InputError("the URL needs a host and http_path; see docs/engines.md")
        return sqlalchemy.create_engine(
            parsed, poolclass=sqlalchemy.NullPool, connect_args={"enable_telemetry": False}
        )

    def stop_statement(self) -> None:
        if self._cursor is not None:
            self._cursor.cancel()

    def state_of(self, error: BaseException) -> str | None:
        found = re.search(r"SQLSTATE: (\w{5})", str(error))
        return found[1] if found else None
