"""Reaching SQLite, MariaDB, Spark and Trino: URLs, Python objects, rights and failures."""

import sys
from pathlib import Path

import pytest
import sqlalchemy

import sqldecomp
from sqldecomp.errors import missing_extra
from tests.support import slow_on
from tests.support.checks import outline
from tests.support.tables import PETS, create_counted, create_pets, split


def test_a_sqlite_file_by_any_name_or_url(sqlite):
    create_pets(sqlite)
    before = Path(sqlite.source).read_bytes()
    Path("pets.db").write_bytes(before)
    for source in (sqlite.source, f"sqlite:///{sqlite.source}", "pets.db"):
        assert split(source).rows == len(PETS)
    assert Path(sqlite.source).read_bytes() == before


@pytest.mark.parametrize("source", ["typo.sqlite", "sqlite:///typo.db", "sqlite:///typo"])
def test_a_mistyped_sqlite_path_makes_no_file(cli, workdir, source):
    cli("split", source).assert_error(2, "typo")
    assert list(workdir.iterdir()) == []


def test_a_damaged_sqlite_file(cli):
    Path("bad.sqlite").write_text("no database " * 50)
    cli("split", "bad.sqlite").assert_error(3, "not a database")


def test_a_sqlite_engine_in_memory_keeps_its_tables():
    engine = sqlalchemy.create_engine("sqlite://")
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE t AS SELECT 1 AS id, 2 AS n")
    assert [split(engine).rows for _ in range(2)] == [1, 1]


def test_a_sqlite_column_that_is_empty_today_keeps_its_type(sqlite):
    create_counted(sqlite, {"k": "TEXT", "n": "INTEGER"}, {("a", 1): 20, ("b", None): 10})
    tree = split(sqlite.source, split_on=["n"])
    sqlite.run("UPDATE t SET n = NULL")
    checked = sqldecomp.check(tree, sqlite.source)
    assert checked.today.rows == 30
    assert "changed type" not in {finding.kind for finding in checked.findings}


@pytest.mark.slow
def test_select_is_enough_on_mariadb_and_views_use_the_readers_rights(mariadb):
    create_pets(mariadb)
    tree = split(mariadb.new_reader().source.replace("mysql:", "mariadb:"), method="kinds")
    assert tree.source.dialect == "mariadb"
    sqldecomp.views(tree, mariadb.source)
    mine = "SELECT security_type FROM information_schema.views WHERE table_schema = DATABASE()"
    assert set(mariadb.column(mine)) == {"INVOKER"}


def test_a_mysql_engine_keeps_its_settings_and_they_change_no_rule(mariadb):
    create_counted(mariadb, {"v": "TEXT"}, {("a\\b",): 7, ("",): 6, (None,): 5})
    modes = "NO_BACKSLASH_ESCAPES,EMPTY_STRING_IS_NULL,ONLY_FULL_GROUP_BY"
    url = mariadb.source.replace("mysql:", "mysql+pymysql:")
    engine = sqlalchemy.create_engine(url, connect_args={"sql_mode": modes}, pool_size=1)
    assert outline(split(engine, min_size=5)) == outline(split(mariadb.source, min_size=5))
    with engine.connect() as connection:
        assert "BACKSLASH" in connection.exec_driver_sql("SELECT @@sql_mode").scalar()
    engine.dispose()


def test_a_wrong_password_on_mariadb(mariadb, cli):
    done = cli("split", mariadb.source.replace(mariadb.password, "hunter2"))
    done.assert_error(3, "password")
    assert "hunter2" not in done.err


@pytest.mark.parametrize(
    "url",
    [
        "mysql://ana:hunter2@127.0.0.1:{}/shop",
        "trino://ana@127.0.0.1:{}/lake/shop?access_token=hunter2",
        pytest.param("sc://127.0.0.1:{}/;token=hunter2", marks=slow_on("spark")),
    ],
)
def test_a_server_that_is_down(cli, closed_port, url, request):
    if url.startswith("sc:"):
        request.getfixturevalue("spark_server")
    done = cli("split", url.format(closed_port), "t")
    done.assert_error(3, "can't connect", "port")
    assert "hunter2" not in done.err


@pytest.mark.parametrize(
    ("scheme", "package", "extra"),
    [("mysql", "pymysql", "mysql"), ("trino", "trino", "trino"), ("sc", "pyspark", "spark")],
)
def test_a_missing_driver_gives_the_install_command(
    cli, monkeypatch, closed_port, scheme, package, extra
):
    for name in list(sys.modules):
        if name.startswith((f"{package}.", f"sqldecomp.engines.drivers.{extra}")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delattr(f"sqldecomp.engines.drivers.{extra}", raising=False)
    done = cli("split", f"{scheme}://127.0.0.1:{closed_port}", "t")
    done.assert_error(2, f"pip install '.[{extra}]'")


@pytest.mark.slow
@pytest.mark.xdist_group("spark")
def test_the_callers_spark_session_and_its_temporary_view(spark):
    create_pets(spark)
    session = spark.session
    session.table("pets").where("legs = 4").createTempView("furry")
    tree = sqldecomp.split(session, "furry", segments=2)
    assert [session.table("furry").where(leaf.where).count() for leaf in tree.segments] == [
        leaf.rows for leaf in tree.segments
    ]
    assert {table.name for table in session.catalog.listTables()} == {"pets", "furry"}
    with pytest.raises(sqldecomp.InputError, match="SparkSession"):
        sqldecomp.split(session.table("pets"))


@pytest.mark.parametrize(
    ("receipt", "command"), [("uv-receipt.toml", "uv tool install"), ("pipx_metadata.json", "pipx")]
)
def test_the_install_command_is_that_of_the_installer(tmp_path, monkeypatch, receipt, command):
    (tmp_path / receipt).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert f"run: {command}" in str(missing_extra("the library", "s3"))
