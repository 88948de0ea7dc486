"""`scan` chooses its tables, bounds what it reads, and goes on past those that it can't."""

import re
import shlex
import shutil
from pathlib import Path

import duckdb as duckdb_module
import pytest

import sqldecomp
from sqldecomp.scanning import bounded, cache
from tests.scanning import tables
from tests.support import ROOT, engine_cases, slow_on


def outcomes(scan):
    return {table["table"]: table["skipped"] or table["mixed"] for table in scan["tables"]}


def test_the_command_ranks_and_says_what_comes_next(duckdb, cli):
    tables.create(duckdb, "comments", "old_orders", "measurements", rows=200)
    odd = '"it\'s raw"."a.b; \x1b"'
    duckdb.run('CREATE SCHEMA "it\'s raw"', f"CREATE TABLE {odd} AS FROM comments LIMIT 100")
    sqldecomp.views(sqldecomp.split(duckdb.source, "comments"), duckdb.source)
    done = cli("scan", duckdb.source, "main").ok()
    assert done.out == (
        "1 of 3 tables is mixed\n\n"
        "table         rows  verdict   told apart by   empty cells\n"
        "comments       200  3 kinds   filled columns  33%, in segments 0%\n"
        "measurements   200  plain\n"
        "old_orders     200  2 stages  state\n"
    )
    bill, views, next = done.err.splitlines()
    assert bill.startswith("3 tables, of about 600 rows.")
    assert re.fullmatch(r"Left out \d views that sqldecomp made.", views)
    assert next == f"Next: sqldecomp split {duckdb.source} comments"

    done = cli("scan", duckdb.source, "it*").ok()
    assert "\x1b" not in done.out + done.err
    [table] = sqldecomp.scan(duckdb.source, "it*").tables
    assert cli(*shlex.split(table.next)[1:], "--json").json()["rows"] == 100


def test_globs_and_a_dry_run(duckdb, cli):
    names = ["raw_a.events", "raw_a.events_old", "raw_b.users", "main.users"]
    duckdb.run("CREATE SCHEMA raw_a", "CREATE SCHEMA raw_b", "CREATE SCHEMA bare")
    duckdb.run(*(f"CREATE TABLE {name} AS SELECT 1 AS n" for name in names))

    def chosen(*arguments):
        found = cli("scan", duckdb.source, *arguments, "--dry-run", "--json", "--log-sql", "log")
        assert '"users"' not in Path("log").read_text()
        assert set(outcomes(found.json()).values()) == {"not read"}
        return list(outcomes(found.json()))

    assert chosen() == ["users", *names[:3]]
    assert chosen("RAW_*", "--exclude", "*_old") == ["raw_a.events", "raw_b.users"]
    assert chosen("raw_a.*old") == ["raw_a.events_old"]
    assert chosen("use*") == chosen("--include", "users") == ["users", "raw_b.users"]
    cli("scan", duckdb.source, "raw_c").assert_error(2, "no schema or table", "did you mean")
    cli("scan", duckdb.source, "bare").assert_error(2, "no table to scan")
    cli("scan", "missing.duckdb").assert_error(2, "no file")


@pytest.mark.slow
def test_it_goes_on_past_empty_broken_and_slow_tables(engine, cli):
    tables.create(engine, "comments", rows=200)
    endless = "GENERATE_SERIES(1, 100000) AS a(n), GENERATE_SERIES(1, 1000000) AS b(m)"
    engine.create("a_secrets", {"mail": "TEXT"})
    engine.run(
        "CREATE TABLE a_empty (n INTEGER)",
        "INSERT INTO a_secrets VALUES ('ann@example.com')",
        "CREATE VIEW a_broken AS SELECT CAST(mail AS INTEGER) AS n FROM a_secrets",
        f"CREATE VIEW a_slow AS SELECT n FROM {endless} WHERE MD5(CAST(n + m AS TEXT)) = ''",
        "CREATE VIEW z_comments AS SELECT * FROM comments",
    )
    done = cli("scan", engine.source, "--timeout", "2", "--json", "--log-sql", "log")
    assert outcomes(done.json()) == {
        "comments": True,
        "z_comments": True,
        "a_secrets": False,
        "a_broken": "reading it failed, and split says why",
        "a_empty": "empty",
        "a_slow": "slow",
    }
    assert "ann@" not in done.out + done.err
    assert "--timeout 2" in done.err
    # Once for its columns, once to see that it is small, and once to copy it.
    assert Path("log").read_text().count('"z_comments"') == 3


@pytest.mark.slow
def test_a_role_with_few_rights(postgres, cli):
    tables.create(postgres, "comments", "people", rows=200)
    reader = postgres.new_role("reader")
    postgres.run(
        "CREATE TABLE parted (LIKE people) PARTITION BY HASH (id)",
        "CREATE TABLE part PARTITION OF parted FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
        "INSERT INTO parted SELECT * FROM people",
        f"GRANT SELECT ON parted, people TO {reader.user}",
        f"REVOKE TEMPORARY ON DATABASE {postgres.database} FROM PUBLIC",
    )
    done = cli("scan", reader.source, "--json")
    assert outcomes(done.json()) == {"parted": True, "people": True, "comments": "denied"}
    assert "1 partition" in done.err
    assert postgres.server.password not in done.out + done.err


def test_a_large_table_is_read_only_in_some_blocks(engine, monkeypatch):
    monkeypatch.setattr(bounded, "_BLOCKS", 100)
    own = ", ".join(f"CASE WHEN FLOOR(i / 4e5) = {n} THEN i END AS c{n}" for n in "012")
    engine.run(
        "CREATE TABLE t (c0 INTEGER, c1 INTEGER, c2 INTEGER)", "INSERT INTO t VALUES (1,1,1)"
    )
    # The catalog's figure is now far too low on PostgreSQL.
    engine.run("ANALYZE t", f"INSERT INTO t SELECT {own} FROM GENERATE_SERIES(0, 1199999) AS g(i)")
    [table] = sqldecomp.scan(engine.source, log_sql="log").tables
    assert (table.mixed, table.kinds, table.rows_estimated) == (True, 3, True)
    assert table.rows == pytest.approx(1_200_000, rel=0.25)
    reads = [sql for sql in Path("log").read_text().split(";\n") if '."t"' in sql]
    shares = [re.search(r"SYSTEM \(([\d.]+)", sql) for sql in reads if "WHERE FALSE" not in sql]
    assert all(shares)
    assert 0 < max(float(share[1]) for share in shares) < 25


def test_a_draw_gets_little_memory_unless_it_needs_more(duckdb, cli, monkeypatch):
    monkeypatch.setattr("sqldecomp.counting.sampling.sample_size", lambda rows, _: 500)
    tables.create(duckdb, "comments", rows=2000)
    long = "CASE WHEN rowid = 7 THEN REPEAT('x', 6000000) END AS long"
    duckdb.run(f"CREATE OR REPLACE TABLE comments AS SELECT *, {long} FROM comments")

    def limits(*options):
        done = cli("scan", duckdb.source, "--json", "--log-sql", "log", *options)
        assert outcomes(done.json()) == {"comments": True}
        log = Path("log").read_text()
        return re.findall(r"memory_limit = '(.*)'", log), log.count("ROLLBACK")

    (low, usual), transactions = limits()
    assert low.endswith("MB")
    assert limits("--memory-limit", "1GB") == (["1GB"], transactions)
    with duckdb_module.connect(duckdb.source):  # Its settings are not ours to change.
        assert limits() == ([], transactions)
    monkeypatch.setattr(cache, "_MEGABYTES_PER_COLUMN", 10**7)  # More than the machine has.
    assert limits() == ([], transactions)
    monkeypatch.setattr(cache, "_MEGABYTES", 4)
    monkeypatch.setattr(cache, "_MEGABYTES_PER_COLUMN", 0)
    assert limits() == (["4MB", usual], transactions + 1)


def test_a_folder_holds_a_table_in_each_file_and_folder(cli):
    Path("data/days/day=1").mkdir(parents=True)
    shutil.copy(ROOT / "examples" / "policies.csv", "data/days/day=1")
    shutil.copy(ROOT / "examples" / "customers.csv", "data")
    Path("data/torn.parquet").write_text("PAR1")
    Path("data/README.txt").write_text("Exports")
    assert outcomes(cli("scan", "data", "--json").json()) == {
        "days": True,
        "customers.csv": False,
        "torn.parquet": "reading it failed, and split says why",
    }
    assert [t.table for t in sqldecomp.scan("data/days", dry_run=True).tables] == ["days"]
    assert [t.table for t in sqldecomp.scan("data/*.csv", dry_run=True).tables] == ["customers.csv"]
    cli("scan", "data", "main").assert_error(2, "no schemas")


@pytest.mark.parametrize(
    "name",
    [
        *engine_cases(["sqlite", "mariadb", "clickhouse"]),
        *(pytest.param(name, marks=slow_on("warehouses")) for name in ("snowflake", "bigquery")),
    ],
)
def test_engines_that_sample_no_blocks(name, request):
    engine = request.getfixturevalue(name)
    rows = [(n, *(n if n % 3 == kind else None for kind in range(3))) for n in range(90)]
    engine.create("t", dict.fromkeys(["id", "a", "b", "c"], "INTEGER"), rows)
    engine.run("CREATE VIEW v AS SELECT * FROM t")
    scan = sqldecomp.scan(engine.source)
    found = [(t.table.lower(), t.rows, t.kinds, t.skipped) for t in scan.tables]
    assert found == [("t", 90, 3, None), ("v", 90, 3, None)]
    if name == "bigquery":
        assert f"bills {sum(t.bytes for t in scan.tables):,} bytes" in scan.bill


@pytest.mark.slow
def test_documents_in_a_large_table_without_a_temporary_one(postgres, monkeypatch):
    monkeypatch.setattr(bounded, "_SMALL", 15_000)
    reader = postgres.new_role("reader")
    document = "JSONB_BUILD_OBJECT('type', 'k' || i % 3, (ARRAY['a', 'b', 'c'])[1 + i % 3], i)"
    postgres.run(
        f"CREATE TABLE t AS SELECT i, {document} AS payload FROM GENERATE_SERIES(1, 200000) AS i",
        f"GRANT SELECT ON t TO {reader.user}",
        f"REVOKE TEMPORARY ON DATABASE {postgres.database} FROM PUBLIC",
    )
    [table] = sqldecomp.scan(reader.source).tables
    assert (table.kinds, table.kind_column, table.rows_estimated) == (3, "payload.type", True)
