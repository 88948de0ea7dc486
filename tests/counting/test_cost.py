"""What a run costs, and the limits that a user can put on it."""

from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.counting import sampling
from sqldecomp.counting.cells import scans
from sqldecomp.progress import Progress
from tests.support import METHODS, SAMPLE
from tests.support.checks import assert_counts_exact
from tests.support.tables import named

COLUMNS = 7
NUMBERS = {"duckdb": "range({}) AS r(i)", "postgres": "generate_series(0, {} - 1) AS r(i)"}


@pytest.fixture
def large(engine, monkeypatch):
    """A table that is sampled, and on which treeGrow meets no near ties."""
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 5000)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 5000)
    flags = [f"CAST(i % {p} < {n} AS INT) AS c{p}" for p, n in ((3, 1), (5, 1), (7, 3), (11, 3))]
    engine.run(
        f"CREATE TABLE t AS SELECT {', '.join(flags)}, i % 3 * 10 + i % 13 AS x, "
        f"CASE WHEN i % 3 > 0 THEN i % 17 END AS y, i % 19 AS z "
        f"FROM {NUMBERS[engine.dialect].format(30_000)}",
        "ANALYZE t",
    )
    return engine


def test_column_reads_do_not_grow_with_the_trees_depth(large):
    for method, options in (("treegrow", {"include": "c*"}), ("kinds", {"min_size": 10})):
        trees = [
            sqldecomp.split(large.source, method=method, segments=n, **options) for n in (2, 4)
        ]
        assert [len(named(tree)) for tree in trees] == [2, 4]
        reads = 2 * len(trees[0].columns) + bool(trees[0].kind_column)  # A tag is read once more.
        assert [tree.cost.column_reads for tree in trees] == [reads] * 2


def test_the_cost_is_printed_and_counts_every_logged_statement(large, cli, workdir):
    result = cli("split", large.source, "--estimate", "--json", "--log-sql", "log.sql")
    statements = len((workdir / "log.sql").read_text().splitlines())
    assert result.json()["cost"] == {"statements": statements, "column_reads": COLUMNS}
    assert f"Cost: {statements} statements, {COLUMNS} column reads" in result.err


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("exact", [False, True])
def test_a_dry_run_brackets_the_cost(large, method, exact):
    options = {"method": method, "exact": exact, "min_size": "20%"}
    costs = sqldecomp.dry_run(large.source, **options)
    paid = sqldecomp.split(large.source, **options).cost
    assert (costs.rows, costs.columns, costs.sampled) == (30_000, COLUMNS, not exact)
    assert costs.statements[0] <= paid.statements <= costs.statements[1]
    assert costs.column_reads[0] <= paid.column_reads <= costs.column_reads[1]


def test_a_dry_run_reads_no_row(engine, cli):
    engine.create("t", {"word": "TEXT"}, [("no number",)])
    engine.run("CREATE VIEW v AS SELECT * FROM t WHERE CAST(word AS INT) > 0")
    assert "column reads" in cli("split", engine.source, "v", "--dry-run").ok().out
    assert cli("split", engine.source, "v").code == 3


def test_a_mostly_unique_column_is_counted_exactly(large, monkeypatch):
    monkeypatch.setattr(scans, "SMALL_TABLE", 0)
    large.run(
        "CREATE TABLE u AS SELECT c3, c5, CASE WHEN n % 50 = 0 THEN NULL "
        "WHEN n % 100 = 1 THEN -1.5 WHEN n % 7 = 0 THEN n - 1 ELSE n END AS v, 'k' || n AS k "
        "FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY c3, c5, x, y, z) AS n FROM t) AS numbered"
    )
    quick, exact = (sqldecomp.split(large.source, "u", method="treegrow", exact=e) for e in (0, 1))
    for ours, theirs in zip(quick.nodes, exact.nodes, strict=True):
        assert (ours.where, ours.homogeneity) == (theirs.where, theirs.homogeneity)
        assert ours.tallies["k"] == theirs.tallies["k"]
        assert ours.tallies["v"].values == theirs.tallies["v"].values
        assert sum(ours.tallies["v"].histogram) == theirs.tallies["v"].present
    distinct = sqldecomp.profile(large.source, "u").distinct
    assert [distinct["v"], distinct["k"]] == [
        *large.fetch("SELECT COUNT(DISTINCT v), COUNT(k) FROM u")[0]
    ]


@pytest.mark.parametrize("segments", [2, 7, 20])
def test_leaves_counted_in_lanes_give_the_same_tree(large, monkeypatch, segments):
    options = {"method": "treegrow", "min_size": "1%", "segments": segments, "exact": True}
    plain = sqldecomp.split(large.source, **options)
    monkeypatch.setattr(scans, "SMALL_TABLE", 0)
    assert sqldecomp.split(large.source, **options).to_dict() | {"cost": None} == (
        plain.to_dict() | {"cost": None}
    )
    assert_counts_exact(large, "t", plain)


def test_lists_of_values_count_alike_in_lanes(duckdb, monkeypatch):
    duckdb.run(
        "CREATE TABLE t AS SELECT NULLIF(CHR(97 + (i % 9)::INT), 'i') AS letter, "
        "i % 9 // 3 * 100 + i % 7 AS x, i % 9 // 3 * 50 + i % 11 AS y FROM range(3000) AS r(i)"
    )
    options = {"method": "homogeneity", "segments": 3, "split_on": ["letter"], "exact": True}
    plain = sqldecomp.split(duckdb.source, **options)
    monkeypatch.setattr(scans, "SMALL_TABLE", 0)
    packed = sqldecomp.split(duckdb.source, log_sql="log.sql", **options)
    assert "listed0" in Path("log.sql").read_text()
    assert packed.to_dict() | {"cost": None} == plain.to_dict() | {"cost": None}
    assert_counts_exact(duckdb, "t", packed)


def test_a_huge_table_is_thinned_by_blocks_first(duckdb, monkeypatch):
    monkeypatch.setattr(sampling, "_HUGE", 0)
    monkeypatch.setattr(sampling, "_ROWS_PER_BLOCK", 333)
    duckdb.run(
        "CREATE TABLE t AS SELECT i >= 700000 AS late, CASE WHEN i >= 700000 THEN i % 5 END AS a, "
        "CASE WHEN i < 700000 THEN i % 7 END AS b FROM range(1000000) AS r(i)"
    )
    tree, again = (sqldecomp.split(duckdb.source) for _ in range(2))
    assert sorted(leaf.rows for leaf in named(tree)) == [300_000, 700_000]
    assert tree.sample == again.sample
    assert tree.cost.column_reads == 5  # a third of three columns, the tag, and then all three
    assert_counts_exact(duckdb, "t", tree)


@pytest.mark.parametrize("other", ["n", "RowId"])
def test_a_sample_by_blocks_has_its_size_and_keeps_to_the_scope(duckdb, monkeypatch, other):
    monkeypatch.setattr(sampling, "_HUGE", 0)
    monkeypatch.setattr(sampling, "_ROWS_PER_BLOCK", 333)
    duckdb.run(f"CREATE TABLE t AS SELECT i % 4 AS k, 7 AS {other} FROM range(2000000) AS r(i)")
    tree = sqldecomp.split(duckdb.source, where="k = 0 OR k = 1")
    assert tree.sample.rows == pytest.approx(sampling.SAMPLE_ROWS, rel=0.15)
    assert_counts_exact(duckdb, "t", tree)


def test_the_expected_time_comes_before_the_work():
    class Listener(Progress):
        def __init__(self):
            self.events = []

        def start(self, task, steps=None):
            self.events.append(task)

        def expect(self, seconds):
            self.events.append(seconds > 0)

    listener = Listener()
    sqldecomp.split(SAMPLE, segments=2, progress=listener)
    assert listener.events[:3] == ["Opening the table", True, "Surveying the columns"]


def test_a_timeout_cancels_the_statement(engine, cli):
    endless = NUMBERS[engine.dialect].format(100_000)
    engine.run(
        f"CREATE VIEW v AS SELECT r.i FROM {endless}, {endless.replace('r(i)', 's(j)')}, "
        f"{endless.replace('r(i)', 't(k)')} WHERE (i + j + k) % 7 = 3"
    )
    cli("split", engine.source, "--timeout", "0.5").assert_error(3, "--timeout")


def test_memory_and_threads_are_duckdbs(duckdb, postgres, cli):
    duckdb.run("CREATE VIEW v AS SELECT current_setting('threads') AS n FROM range(9)")
    found = sqldecomp.profile(duckdb.source, threads=3, memory_limit="200MB").to_dict()
    assert found["columns"][0]["top_values"] == [{"value": "3", "rows": 9}]
    cli("split", SAMPLE, "--memory-limit", "100KB").assert_error(2, "--memory-limit")
    cli("split", postgres.source, "--threads", "1").assert_error(2, "--threads", "DuckDB")


@pytest.mark.parametrize(
    "option", ["--timeout=0", "--timeout=nan", "--threads=0", "--memory-limit=5"]
)
def test_a_bad_limit_is_refused(cli, option):
    cli("split", SAMPLE, option).assert_error(2, option.partition("=")[0])
