"""Spark, through Spark Connect or the caller's own session."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pyspark.errors import AnalysisException, PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from sqldecomp.engines.drivers.base import Driver, Result, check_reachable
from sqldecomp.errors import DatabaseError, InputError, RejectedError
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.render import render

_ERROR_LOG = PySparkLogger.getLogger("SQLQueryContextLogger")


def _silent(record: logging.LogRecord) -> bool:
    """PySpark would print each error, with its plan and its stack, beside our own line."""
    return False


class SparkDriver(Driver):
    """A session that the caller owns, and that keeps the caller's settings."""

    lent = True

    def __init__(self, spark: SparkSession) -> None:
        self.dialect = get_dialect("spark")
        self.spark = spark
        self._tag = f"sqldecomp-{id(self):x}"

    def run(self, sql: str) -> Result:
        with self._working():
            frame = self.spark.sql(sql)
            rows = [tuple(row) for row in frame.collect()]
            return Result(rows, [(f.name, f.dataType.simpleString()) for f in frame.schema.fields])

    @contextmanager
    def _working(self) -> Iterator[None]:
        self.spark.addTag(self._tag)
        _ERROR_LOG.addFilter(_silent)
        try:
            yield
        except PySparkException as error:
            # What follows the state is the query's plan.
            cause = re.split(r"\s*SQLSTATE:|\n", str(error).strip())[0]
            rejected = isinstance(error, AnalysisException) or "[CAST_INVALID_INPUT]" in cause
            raise (RejectedError if rejected else DatabaseError)(f"Spark: {cause}") from None
        except KeyboardInterrupt:
            self.cancel()
            raise
        finally:
            _ERROR_LOG.removeFilter(_silent)
            self.spark.removeTag(self._tag)

    def relations(self, schema: str | None, catalog: str | None) -> list[tuple[Any, ...]]:
        name = render(build.table(schema or "default", catalog), self.dialect)
        here = self.position()
        with self._working():
            api = self.spark.catalog
            tables = api.listTables(name) if api.databaseExists(name) else []
        return [
            (
                table.catalog,
                ".".join(table.namespace or ()),
                table.name,
                "view" if table.tableType in ("VIEW", "TEMPORARY") else "table",
                table.description,
                table.isTemporary,
                table.isTemporary or (table.catalog, *table.namespace) == here,
            )
            for table in tables
        ]

    def position(self) -> tuple[Any, ...]:
        with self._working():
            return self.spark.catalog.currentCatalog(), self.spark.catalog.currentDatabase()

    def schemas(self) -> list[str]:
        with self._working():
            return [database.name for database in self.spark.catalog.listDatabases()]

    def cancel(self) -> None:
        with suppress(PySparkException):
            self.spark.interruptTag(self._tag)

    def close(self) -> None:
        """The session is the caller's to stop."""


class OwnSparkDriver(SparkDriver):
    """A session of our own on a Spark Connect server."""

    lent = False

    def __init__(self, url: str) -> None:
        from pyspark.sql.connect.client import DefaultChannelBuilder
        from pyspark.sql.connect.session import SparkSession as RemoteSession

        try:
            channel = DefaultChannelBuilder(url)
        except (PySparkException, ValueError):
            # Its own message quotes the URL, token and all.
            raise InputError("the URL is malformed; write sc://host:port/;token=…") from None
        host, _, port = channel.endpoint.rpartition(":")
        advice = "check the host and the port, and that Spark Connect is running"
        check_reachable("Spark", host, int(port), advice)
        spark: Any = RemoteSession(channel)
        super().__init__(spark)

    def close(self) -> None:
        with suppress(PySparkException):
            self.spark.stop()
