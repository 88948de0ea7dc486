"""`load` puts a data file into a database, and never overwrites a table unless told to."""

import csv
import datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqldecomp
from tests.support import needs_duckdb
from tests.support.cli import run_in_subprocess
from tests.support.engines import DuckDB

TEXTS = ["it's", 'say "hi"', "a,b", "a\tb", "two\nlines", "\\N", "\\.", "100% :x", "NULL", "😀"]


@pytest.fixture
def data(workdir):
    file = workdir / "data.csv"
    file.write_text("n,day,Order Total\n1,2024-02-03,0.1\n2,,\n")
    return file


def test_types_and_nulls_arrive(engine, data):
    result = sqldecomp.load(data, engine.source, "sales")
    assert result.rows == 2
    assert engine.columns("sales") == ["n", "day", "Order Total"]
    rows = engine.fetch("SELECT * FROM sales ORDER BY n")
    assert rows == [(1, datetime.date(2024, 2, 3), 0.1), (2, None, None)]


def test_only_the_loaded_table_is_analyzed(postgres, data):
    postgres.run("CREATE TABLE theirs AS SELECT 1 AS n")
    sqldecomp.load(data, postgres.source, "sales")
    analyzed = "SELECT DISTINCT tablename FROM pg_stats WHERE schemaname = CURRENT_SCHEMA"
    assert postgres.column(analyzed) == ["sales"]


@pytest.mark.parametrize(("name", "delimiter"), [("texts.csv", ","), ("texts.tsv", "\t")])
def test_awkward_text_arrives_unchanged(engine, name, delimiter):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerows([("id", "100% text"), *enumerate(TEXTS)])
    sqldecomp.load(name, engine.source, "texts")
    assert engine.column('SELECT "100% text" FROM texts ORDER BY id') == TEXTS


def test_parquet_keeps_its_values(engine):
    columns = {
        "id": [0, 1],
        "text": ["", None],
        "bytes": [b"\x00\xff\\x41", b""],
        "exact": [Decimal("12345678901234567890.12"), None],
        "float": [0.1 + 0.2, float("inf")],
        "flag": [True, False],
        "moment": [datetime.datetime(2024, 10, 27, 0, 30, 0, 1, datetime.UTC), None],
    }
    pq.write_table(pa.table(columns), "data.parquet")
    sqldecomp.load("data.parquet", engine.source, "t")
    assert engine.count("t", "moment = '2024-10-27 02:30:00.000001+02'") == 1
    del columns["moment"]
    assert {c: engine.column(f'SELECT "{c}" FROM t ORDER BY id') for c in columns} == columns


@pytest.mark.slow
def test_the_local_time_zone_does_not_change_what_is_loaded(engine, monkeypatch):
    Path("times.csv").write_text("id,moment\n1,2024-01-01 12:00:00+02\n2,2024-01-01 10:00:00\n")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    run_in_subprocess("load", "times.csv", engine.source, "--table", "t").ok()
    assert engine.count("t", "moment = '2024-01-01 10:00:00+00'") == 2


def test_a_late_value_of_another_type_is_not_lost(engine):
    Path("late.csv").write_text("code,n\n" + "1,1\n" * 30_000 + "A1,1\n")
    assert sqldecomp.load("late.csv", engine.source, "t").rows == 30_001
    assert engine.count("t", "code = 'A1'") == 1


def test_an_existing_table_is_kept_unless_replace_is_given(engine, data, cli):
    engine.create("sales", {"precious": "INTEGER"}, [(42,)])
    cli("load", data, engine.source, "--table", "sales").assert_error(2, "sales", "--replace")
    assert engine.fetch("SELECT * FROM sales") == [(42,)]
    cli("load", data, engine.source, "--table", "sales", "--replace").ok()
    assert engine.column("SELECT n FROM sales ORDER BY n") == [1, 2]


def test_a_failed_replace_keeps_the_old_table(engine, cli):
    engine.create("sales", {"precious": "INTEGER"}, [(42,)])
    Path("broken.parquet").write_text("not Parquet at all")
    done = cli("load", "broken.parquet", engine.source, "--table", "sales", "--replace")
    done.assert_error(2, "broken.parquet")
    assert engine.fetch("SELECT * FROM sales") == [(42,)]


def test_a_load_that_the_server_rejects_halfway_keeps_the_old_table(postgres):
    postgres.create("sales", {"precious": "INTEGER"}, [(42,)])
    pq.write_table(pa.table({"text": ["fine", "no \0 in PostgreSQL"]}), "data.parquet")
    with pytest.raises(sqldecomp.Error):
        sqldecomp.load("data.parquet", postgres.source, "sales", replace=True)
    assert postgres.fetch("SELECT * FROM sales") == [(42,)]


def test_into_a_schema(engine, data):
    engine.run("CREATE SCHEMA raw")
    sqldecomp.load(data, engine.source, "raw.sales")
    assert (engine.tables("raw"), engine.tables()) == ({"sales"}, set())


def test_a_new_duckdb_file_is_created(data, cli, workdir):
    cli("load", data, "new.duckdb", "--table", "sales").ok()
    assert DuckDB(workdir / "new.duckdb").count("sales") == 2


@pytest.mark.parametrize("file", ["missing.csv", "broken.parquet"])
def test_a_failed_load_creates_no_database(cli, file):
    Path("broken.parquet").write_text("not Parquet at all")
    cli("load", file, "new.duckdb", "--table", "sales").assert_error(2, file)
    assert not Path("new.duckdb").exists()


def test_a_new_file_has_the_storage_format_of_duckdb_1_0():
    Path("t.csv").write_text("n\n1\n")
    for _ in range(2):
        sqldecomp.load("t.csv", "new.duckdb", append=True)
        # https://duckdb.org/docs/stable/internals/storage#storage-header
        assert Path("new.duckdb").read_bytes()[8:20] == b"DUCK" + (64).to_bytes(8, "little")


@needs_duckdb("1.5", "Parquet has no VARIANT")
def test_a_type_that_the_old_format_lacks_is_refused_with_the_fix(duckdb, cli):
    duckdb.run("COPY (SELECT 1::VARIANT AS v) TO 't.parquet'")
    cli("load", "t.parquet", "new.duckdb").assert_error(2, "VARIANT", "newer DuckDB")
    assert not Path("new.duckdb").exists()
