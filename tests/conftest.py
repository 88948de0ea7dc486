import functools
import gc
import importlib.util
import itertools
import os
import re
import socket
from pathlib import Path

import pytest

from tests.support import ENGINES, ROOT, engine_cases
from tests.support.cli import run_in_process
from tests.support.engines import DuckDB, PostgreSQL, SQLite
from tests.support.postgres_server import find_binaries, running_server
from tests.support.tables import create_pets

_database_numbers = itertools.count(1)
gc.set_threshold(200_000)  # as in the program: SQL trees make many objects and little garbage


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="also run what CI has no time for")


def pytest_collection_modifyitems(config, items):
    """Leave out the exhaustive cases: all of a test's, or those with all words of an argument."""

    def is_exhaustive(item):
        words = set(re.findall(r"\w+", item.name.partition("[")[2]))
        cases = (case for m in item.iter_markers("exhaustive") for case in m.args or [""])
        return any(words.issuperset(case.split()) for case in cases)

    if not config.getoption("exhaustive"):
        config.hook.pytest_deselected(items=[*filter(is_exhaustive, items)])
        items[:] = itertools.filterfalse(is_exhaustive, items)


def pytest_itemcollected(item):
    """Let `-k postgres` also find the tests that ask for that engine's fixture."""
    item.extra_keyword_matches.update(set(ENGINES) & set(item.fixturenames))


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    """Keep the developer's own libpq and terminal settings away from the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("PG") or name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
                patch.delenv(name)
        patch.setenv("COLUMNS", "120")
        yield


@pytest.fixture(autouse=True)
def workdir(tmp_path, monkeypatch):
    """Every test runs in an empty folder of its own."""
    folder = tmp_path / "work"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def required(found, advice):
    """What an engine needs. Without it a test is skipped, except in CI."""
    if not found:
        if os.environ.get("CI", "").lower() == "true":
            pytest.fail(advice, pytrace=False)
        pytest.skip(advice)
    return found


@pytest.fixture(scope="session")
def postgres_server():
    binaries = required(find_binaries(), "install PostgreSQL's server, or put initdb on the PATH")
    with running_server(binaries) as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    admin = PostgreSQL(postgres_server, "postgres")
    name = f"test{next(_database_numbers)}"
    admin.run(f"CREATE DATABASE {name}")
    yield PostgreSQL(postgres_server, name)
    admin.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(name="duckdb")
def duckdb_file(tmp_path):
    return DuckDB(tmp_path / "test.duckdb")


@pytest.fixture
def sqlite(tmp_path):
    return SQLite(tmp_path / "test.sqlite")


def _mysql_server(dialect, advice):
    from tests.support import mysql

    return mysql.running_server(dialect, required(mysql.find_server(dialect), advice))


@pytest.fixture(scope="session")
def mariadb_server():
    with _mysql_server("mariadb", "install MariaDB's server and client") as server:
        yield server


@pytest.fixture(scope="session")
def mysql_server():
    with _mysql_server("mysql", "set SQLDECOMP_TEST_MYSQL to MySQL's folder") as server:
        yield server


@pytest.fixture(scope="session")
def trino_server():
    from tests.support import trino

    home = required(trino.find_home(), "set SQLDECOMP_TEST_TRINO to Trino's folder")
    with trino.running_server(home) as server:
        yield server


@pytest.fixture(scope="session")
def spark_server():
    from tests.support import spark

    home = required(spark.find_home(), "install Java, and run: pip install 'pyspark[connect]'")
    with spark.running_server(home) as server:
        yield server


@pytest.fixture(scope="session")
def clickhouse_server():
    advice = "set SQLDECOMP_TEST_CHDB to a venv that holds chdb-core"
    venv = required(os.environ.get("SQLDECOMP_TEST_CHDB"), advice)
    required(importlib.util.find_spec("clickhouse_connect"), "pip install '.[clickhouse]'")
    from tests.support import clickhouse

    with clickhouse.running_server(ROOT / Path(venv).expanduser()) as server:
        yield server


def _emulator(name, package, driver):
    from tests.support import warehouses

    variable = f"SQLDECOMP_TEST_{package.upper()}"
    home = required(os.environ.get(variable), f"set {variable} to a venv that holds {package}")
    required(importlib.util.find_spec(driver), f"pip install '.[{name}]'")
    return warehouses.running_emulator(name, ROOT / Path(home).expanduser())


@pytest.fixture(scope="session")
def snowflake_server():
    with _emulator("snowflake", "fakesnow", "snowflake") as server:
        yield server


@pytest.fixture(scope="session")
def bigquery_server():
    with _emulator("bigquery", "zetasql", "sqlalchemy_bigquery") as server:
        yield server


def _empty_database(name):
    @pytest.fixture(name=name)
    def fixture(request):
        server = request.getfixturevalue(f"{name}_server")
        with server.new_database(f"test{next(_database_numbers)}") as database:
            yield database

    return fixture


mariadb, mysql, trino = map(_empty_database, ("mariadb", "mysql", "trino"))
clickhouse = _empty_database("clickhouse")
snowflake, bigquery = map(_empty_database, ("snowflake", "bigquery"))


@pytest.fixture
def spark(spark_server):
    yield spark_server
    spark_server.clear()


@pytest.fixture(params=engine_cases(["duckdb", "postgres"], quick=["duckdb"]))
def engine(request):
    """An empty database on each of the engines that have every feature."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=engine_cases(ENGINES))
def any_engine(request):
    """An empty database on every engine in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def pets(engine):
    """The engine, with the table `pets` in it."""
    create_pets(engine)
    return engine


@pytest.fixture
def closed_port():
    """A loopback port that refuses connections: we hold it, and don't listen."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("SQLDECOMP_TEST_DATA")
    if not folder:
        pytest.skip("set SQLDECOMP_TEST_DATA to the folder of public data sets")
    return ROOT / Path(folder).expanduser()  # a relative path starts at the checkout


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: `cli("show", "tree.json")`."""
    return functools.partial(run_in_process, capfd)
