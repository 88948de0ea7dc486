"""A throwaway ClickHouse on loopback, which is chdb behind HTTP, and the tests' way into it."""

import os
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType

import clickhouse_connect.dbapi

from tests.support.engines import Engine, Fetched, Sql, literal
from tests.support.processes import free_port, listens, serving

_SERVER = Path(__file__).parent / "emulators" / "serve_clickhouse.py"
_NEVER_NULL = ("Nullable(", "LowCardinality(", "Array(", "Map(", "Tuple(", "JSON")


@contextmanager
def running_server(venv):
    with tempfile.TemporaryDirectory(prefix="sqldecomp-clickhouse-") as folder:
        port = free_port()
        command = [venv / "bin" / "python", _SERVER, str(port)]
        # Away from UTC, so that nothing is right by accident.
        environment = {**os.environ, "TZ": "Asia/Kathmandu"}
        with serving(command, Path(folder), lambda: listens(port), env=environment):
            yield ClickHouse(port, "default")


class ClickHouse(Engine):
    dialect = "clickhouse"
    password = "sesame"
    table_options = " ENGINE = MergeTree ORDER BY ()"
    types = MappingProxyType(
        {
            "DATE": "Date32",
            "TIMESTAMP": "DateTime64(6, 'UTC')",
            "TIMESTAMPTZ": "DateTime64(6, 'Europe/Berlin')",
        }
    )

    def __init__(self, port, database, user="default"):
        self.port, self.default_schema, self.user = port, database, user
        self.source = f"clickhouse://{user}:{self.password}@127.0.0.1:{port}/{database}"

    def as_user(self, user):
        """Return the database as one of the stand-in's other users sees it."""
        return ClickHouse(self.port, self.default_schema, user)

    def connect(self):
        place = {"host": "127.0.0.1", "port": self.port, "database": self.default_schema}
        return _Connection(username=self.user, password=self.password, **place)

    def column_type(self, type_):
        """As elsewhere, a column takes NULL unless its type says otherwise."""
        type_ = super().column_type(type_)
        if type_.endswith(" NOT NULL") or type_.startswith(_NEVER_NULL):
            return type_.removesuffix(" NOT NULL")
        return f"Nullable({type_})"

    def cell(self, value, type_):
        if value is None or isinstance(value, Sql | int):
            return literal(value)
        if "Float" in (type_ or "") or re.search("DOUBLE|REAL", type_ or ""):
            return str(value)
        text = literal(str(value).replace("\\", "\\\\"))
        if re.fullmatch(r"[\d-]{10} [\d:.]+[+-]\d\d(:\d\d)?", str(value)):
            return f"parseDateTime64BestEffort({text}, 6)"
        return text

    def is_busy(self):
        return self.count("system.processes", "query LIKE '%\"endl' || 'ess\"%'")

    def _relations(self, kind, schema):
        return set(
            self.column(
                f"SELECT name FROM system.tables WHERE (engine = 'View') = {kind == 'VIEW'} "
                f"AND database = {literal(schema or self.default_schema)}"
            )
        )

    @contextmanager
    def new_database(self, name):
        self.run(f"CREATE DATABASE {name}")
        yield ClickHouse(self.port, name)


class _Connection(clickhouse_connect.dbapi.Connection):
    def execute(self, statement):
        cursor = self.cursor()
        cursor.execute(statement, pyformat_encoded=False)
        return Fetched([tuple(row) for row in cursor.fetchall()], cursor.description)
