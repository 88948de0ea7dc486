"""A sample guides the search, while the figures and the minimum size hold on the whole table."""

import re
from pathlib import Path

import duckdb as duckdb_module
import pytest

import sqldecomp
from sqldecomp.counting import sampling
from tests.engines.test_read_only import reader
from tests.support import METHODS
from tests.support.checks import assert_counts_exact, assert_facts_exact, outline
from tests.support.tables import named, sizes

# Sorted by kind, with only a few distinct rows: a sample by blocks or by hash would lose a kind.
EVENTS = """
CREATE TABLE t AS SELECT
    CASE WHEN i < 7000 THEN 'view' WHEN i < 9700 THEN 'sale' ELSE 'refund' END AS type,
    CASE WHEN i < 7000 THEN 'home' END AS page,
    CASE WHEN i >= 9700 THEN -5 - i % 2 WHEN i >= 7000 THEN 10 + i % 3 END AS amount,
    CASE WHEN i >= 9700 THEN 'broken' END AS reason
FROM generate_series(0, 9999) AS numbers(i)
"""
KINDS = [300, 2700, 7000]


@pytest.fixture(autouse=True)
def _small_samples(request, monkeypatch):
    if request.function is not test_the_real_sample_size:
        monkeypatch.setattr(sampling, "SAMPLE_ROWS", 1000)
        monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 1000)


@pytest.fixture
def events(engine):
    engine.run(EVENTS, "CREATE VIEW v AS SELECT * FROM t")
    return engine


def check_sampled(engine, source, *, repeatable, **options):
    tree, again = (sqldecomp.split(source, **options) for _ in range(2))
    assert 850 < tree.sample.rows < 1150
    assert sizes(tree) == KINDS
    assert_counts_exact(engine, "t", tree)
    assert_facts_exact(engine, "t", tree)
    assert tree.to_json() == again.to_json()
    assert tree.sample.repeatable == repeatable
    assert any("another order" in note for note in tree.notes) != repeatable


RELATIONS = {
    "table": {"table": "t"},
    "view": {"table": "v"},
    "query": {"query": "SELECT * FROM t WHERE type <> '' -- all"},
}


@pytest.mark.parametrize("relation", RELATIONS)
def test_a_sorted_table_of_few_distinct_rows(events, relation):
    check_sampled(events, events.source, repeatable=relation == "table", **RELATIONS[relation])
    assert (events.tables(), events.views()) == ({"t"}, {"v"})


@pytest.mark.parametrize("relation", RELATIONS)
def test_a_role_that_may_only_select(postgres, relation):
    postgres.run(EVENTS, "CREATE VIEW v AS SELECT * FROM t")
    source = reader(postgres).source
    check_sampled(postgres, source, repeatable=relation == "table", **RELATIONS[relation])


def test_the_sample_is_drawn_from_the_scope(events):
    scope = "type = 'sale' OR type = 'refund'"
    tree = sqldecomp.split(events.source, "t", where=scope)
    assert 850 < tree.sample.rows < 1150
    assert sizes(tree) == [300, 2700]


def test_exact_draws_no_sample(events):
    tree = sqldecomp.split(events.source, "t", exact=True, log_sql="log.sql")
    assert (tree.sample, sizes(tree)) == (None, KINDS)
    assert not re.search("SAMPLE|RANDOM", Path("log.sql").read_text())


@pytest.mark.parametrize("method", ["kinds", "homogeneity"])
@pytest.mark.parametrize(("refunds", "drop"), [(300, "FALSE"), (150, "amount = -6")])
def test_the_minimum_size_holds_on_the_whole_table(events, method, refunds, drop):
    """The sample can't tell whether the refunds reach a limit of one row more than they are."""
    scope = f"({drop}) IS NOT TRUE"
    tree = sqldecomp.split(events.source, "t", method=method, min_size=refunds + 1, where=scope)
    assert len(named(tree)) > 1
    assert min(sizes(tree)) > refunds
    assert_counts_exact(events, "t", tree)


@pytest.mark.parametrize("segments", [None, 4])
def test_treegrow_is_exact_even_where_the_sample_guesses_wrong(engine, segments):
    # Each column's values are within a few rows of each other, which no sample can resolve.
    engine.run(
        "CREATE TABLE t AS SELECT i % 1001 % 2 AS a, i % 997 % 2 AS b, i % 991 % 3 AS c "
        "FROM generate_series(1, 10000) AS numbers(i)"
    )
    options = {"method": "treegrow", "min_size": "8%", "segments": segments}
    sampled, exact = (sqldecomp.split(engine.source, exact=e, **options) for e in (False, True))
    assert sampled.sample
    assert len(named(exact)) > 3
    assert [(n.where, n.order) for n in sampled.nodes] == [(n.where, n.order) for n in exact.nodes]
    assert outline(sampled) == outline(exact)


def test_a_row_that_the_sample_missed_ends_a_constant(events):
    events.run("ALTER TABLE t ADD COLUMN shop TEXT DEFAULT 'main'")
    events.insert("t", [("view", "home", None, "stray", "other")])
    tree = sqldecomp.split(events.source, "t")
    assert tree.columns[-1].role == "category"
    assert_facts_exact(events, "t", tree)


@pytest.mark.parametrize("method", METHODS)
def test_the_sample_keeps_a_columns_collation(engine, method):
    collation = "NOCASE"
    if engine.dialect == "postgres":
        collation = "ci"
        options = "provider = icu, locale = 'und-u-ks-level2', deterministic = off"
        engine.run(f"CREATE COLLATION ci ({options})")
    engine.run(
        f"CREATE TABLE t (word TEXT COLLATE {collation}, n INTEGER)",
        "INSERT INTO t SELECT SUBSTR('aAbBcC', 1 + i % 6, 1), CASE WHEN i % 6 < 2 THEN 1 END "
        "FROM generate_series(1, 6000) AS numbers(i)",
    )
    tree = sqldecomp.split(engine.source, method=method, split_on="word", segments=4)
    assert tree.sample
    assert sizes(tree) == [2000] * 3
    assert_counts_exact(engine, "t", tree)


@pytest.mark.parametrize("in_transaction", [False, True])
def test_a_lent_connection_is_left_clean(in_transaction):
    with duckdb_module.connect() as connection:
        connection.execute(EVENTS)
        if in_transaction:
            connection.execute("BEGIN; DELETE FROM t WHERE type = 'refund'")
        for _ in range(2):
            tree = sqldecomp.split(connection, "t")
            assert tree.sample
            assert tree.rows == (9700 if in_transaction else 10_000)
            assert connection.sql("SELECT table_name FROM duckdb_tables()").fetchall() == [("t",)]
        connection.execute("ROLLBACK" if in_transaction else "BEGIN")
        assert connection.sql("SELECT COUNT(*) FROM t").fetchall() == [(10_000,)]


@pytest.mark.parametrize("method", METHODS)
def test_an_estimate_marks_every_figure(events, cli, method):
    options = ["--method", method, "--min-size", "2%", "--estimate", "-o", "tree.json"]
    done = cli("split", events.source, "t", *options).ok()
    assert "estimate" in done.err
    tree = sqldecomp.Tree.open("tree.json")
    assert tree.estimated
    assert sum(leaf.rows for leaf in tree.segments) == tree.rows == 10_000
    for leaf in named(tree):
        assert leaf.rows == pytest.approx(events.count("t", leaf.where), abs=400)
        assert f"~{leaf.rows:,}" in done.out
    for text in (done.out, sqldecomp.show(tree, tree.segments[0].name)):
        assert not re.search(r"(?<![~\d.])(\d\.\d{3}|\d+\.\d%)", text)
        assert not re.search(r"^ *(constant|always NULL)  ", text, re.MULTILINE)
    data = tree.to_dict()
    for node in data["segments"] + data["branches"]:
        assert node["estimated"]
        others = tree.rows - node["rows"]
        assert all(0 <= trait["other_rows"] <= others for trait in node["facts"]["traits"])


def test_estimated_counts_add_up(duckdb):
    duckdb.run(EVENTS, "INSERT INTO t SELECT * FROM t LIMIT 777")
    tree = sqldecomp.split(duckdb.source, method="homogeneity", min_size="1%", estimate=True)
    for node in tree.nodes:
        for name, tally in node.tallies.items():
            assert sum(tally.values.values()) <= tally.present <= node.rows
            assert not tally.histogram or sum(tally.histogram) == tally.present
            if node.children:
                assert tally.present == sum(child.tallies[name].present for child in node.children)


def test_an_estimate_of_a_small_table_is_exact(duckdb, cli):
    duckdb.run(EVENTS)
    done = cli("split", duckdb.source, "--where", "type = 'refund'", "--estimate").ok()
    assert "~" not in done.out


def test_profile_counts_the_whole_table(events):
    columns = sqldecomp.profile(events.source, "t").to_dict()["columns"]
    assert [(c["present"], c["distinct"]) for c in columns] == [
        (10_000, 3),
        (7000, 1),
        (3000, 5),
        (300, 1),
    ]


@pytest.mark.slow
def test_the_real_sample_size(engine):
    engine.run(EVENTS, "CREATE TABLE big AS SELECT t.* FROM t, generate_series(1, 100) ORDER BY 1")
    tree = sqldecomp.split(engine.source, "big")
    assert tree.sample.rows == pytest.approx(50_000, rel=0.03)
    assert sizes(tree) == [100 * rows for rows in KINDS]
