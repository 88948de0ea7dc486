"""What `cluster` promises: the same clusters anywhere, exact figures, and no leaks."""

import dataclasses
import json
import random
from pathlib import Path
from statistics import fmean

import pytest

import sqldecomp
from sqldecomp.clustering.sql import points
from sqldecomp.counting import sampling
from sqldecomp.engines.session import Session
from sqldecomp.sqlgen import dialect
from tests.engines.test_read_only import reader
from tests.support import engine_cases, reference
from tests.support.tables import numbered

# The names are those that the labelling query would use for its own work.
COLUMNS = {"id": "INTEGER", "x0": "DOUBLE PRECISION", "nearest": "NUMERIC(9, 2)", "cluster": "TEXT"}
QUICK = {"exclude": ["id"], "k": 3, "starts": 3}


def three_kinds(size=120):
    rng = random.Random(0)
    kinds = [
        lambda: (rng.gauss(0, 1), None, "it's [red]"),
        lambda: (rng.gauss(30, 1), round(rng.gauss(5, 1), 2), "blue"),
        lambda: (rng.gauss(-30, 1), round(rng.gauss(50, 1), 2), None),
    ]
    return numbered(kinds[(0, 0, 0, 1, 1, 2)[i % 6]]() for i in range(size))


@pytest.fixture
def kinds(engine):
    engine.create("t", COLUMNS, three_kinds())
    return engine


def counted(engine, found):
    return engine.fetch(
        f"SELECT COUNT(*), SUM(cluster_distance * cluster_distance) FROM ({found.sql()}) AS t "
        "GROUP BY cluster_2 ORDER BY cluster_2"
    )


def assert_figures_exact(engine, found):
    assert counted(engine, found) == [(c.rows, pytest.approx(c.inertia)) for c in found.clusters]


@pytest.mark.parametrize(
    "method", ["delta", pytest.param("omega", marks=pytest.mark.slow), "baseline"]
)
def test_the_same_bits_on_every_engine_and_in_any_row_order(duckdb, postgres, monkeypatch, method):
    monkeypatch.setattr(points, "RACED_POINTS", 40)
    rng = random.Random(3)  # noise, on which any difference in the starts would show
    rows = [(rng.random(), rng.choice([None, 0.1, 2.25, 7]), rng.choice("aab")) for _ in range(90)]
    duckdb.create("t", COLUMNS, numbered(rows))
    postgres.create("t", COLUMNS, numbered(rows)[::-1])
    first, second = (
        sqldecomp.cluster(source, method=method, exclude=["id"], k=4, starts=3).to_dict()
        for source in (duckdb.source, reader(postgres).source)
    )
    assert first | {"sql": None} == second | {"sql": None}


def test_the_silhouette_chooses_k(kinds):
    found = sqldecomp.cluster(kinds.source, **QUICK | {"k": "2-4"})
    assert [trial.k for trial in found.tried] == [2, 3, 4]
    assert [cluster.rows for cluster in found.clusters] == [60, 40, 20]
    assert found.clusters[0].centre == {
        "x0": pytest.approx(0, abs=0.5),
        "nearest": None,
        "cluster": "it's [red]",
    }
    assert_figures_exact(kinds, found)


@pytest.mark.parametrize("method", ["delta", "omega"])
def test_every_future_row_gets_a_label(kinds, method):
    found = sqldecomp.cluster(kinds.source, method=method, **QUICK)
    found.view(kinds.source)
    odd = [None, "NaN", "Infinity", "-Infinity", "1e308", "-9e49", "5e-324", "2e-50"]
    kinds.insert("t", [(1000, x, n, c) for x in odd for n in (None, 0) for c in (None, "new")])
    labels = kinds.fetch("SELECT cluster_2, cluster_distance FROM t_clusters WHERE id = 1000")
    assert len(labels) == 32
    assert all(label in (1, 2, 3) and 0 <= distance < 1e300 for label, distance in labels)
    assert kinds.columns("t_clusters") == [*COLUMNS, "cluster_2", "cluster_distance"]
    assert_figures_exact(
        kinds, sqldecomp.cluster(kinds.source, quote_small=True, method=method, **QUICK)
    )


def test_ties_and_empty_clusters(duckdb):
    duckdb.create("t", {"x": "DOUBLE"}, [(x,) for x in (0, 1, 2) for _ in range(5)])
    centres = [{"x": 2}, {"x": 99}, {"x": 0}]
    found = sqldecomp.cluster(duckdb.source, centres=centres, scale=False)
    assert [(c.label, c.rows, c.centre["x"]) for c in found.clusters] == [(1, 10, 1.5), (2, 5, 0)]
    assert "Only 2 of 3" in found.tree.notes[0]
    assert sqldecomp.cluster(duckdb.source, k=5).inertia == pytest.approx(0)


def test_small_centres_rare_values_and_identifiers_are_not_quoted(duckdb, cli):
    rows = [(f"u{i}@example.org", i % 7 + 0.5, "rare" if i < 4 else "ab"[i % 2]) for i in range(60)]
    duckdb.create("t", {"mail": "TEXT", "x": "DOUBLE", "c": "TEXT"}, [*rows, (None, 987654, "a")])
    command = "cluster", duckdb.source, "-k", "3", "--starts", "2"
    for output in ((), ("--json",)):
        result = cli(*command, *output).ok()
        assert "987654" not in result.out.replace(",", "")
        assert "Withheld 1 centre" in result.err
    cli(*command, "--view").assert_error(2, "--quote-small")
    assert duckdb.views() == set()
    shown = cli(*command, "--json", "--quote-small").ok().out
    assert [word in shown for word in ("987654", "rare", "example.org")] == [True, False, False]


@pytest.mark.parametrize("method", ["delta", "omega"])
def test_a_lone_number_does_not_stand_in_for_empty_ones(duckdb, method):
    rows = [(i % 2 * 9 + i % 5, None if i else 777123.5) for i in range(60)]
    duckdb.create("t", {"x": "DOUBLE", "bonus": "DOUBLE"}, rows)
    found = sqldecomp.cluster(duckdb.source, k=1, method=method, kinds={"bonus": "number"})
    assert "bonus" in found.sql()
    assert "777123" not in found.sql()


def test_the_view_touches_only_its_own(kinds, cli):
    command = "cluster", kinds.source, "t", "-k", "2", "--starts", "1", "--exclude", "id", "--view"
    tree = sqldecomp.split(kinds.source, method="treegrow")
    assert "t_clusters (120 rows)" in cli(*command).ok().err
    found = sqldecomp.cluster(kinds.source, "t", where="x0 < 20", **QUICK | {"k": 2})
    with pytest.raises(sqldecomp.InputError, match="--replace"):
        found.view(kinds.source)
    found.view(kinds.source, replace=True)
    sqldecomp.views(tree, kinds.source, replace=True)
    assert kinds.count("t_clusters") == 80
    kinds.run("CREATE VIEW my_clusters AS SELECT 1 AS one")
    with pytest.raises(sqldecomp.InputError, match="in the way"):
        found.view(kinds.source, prefix="my", replace=True)


@pytest.mark.parametrize("method", ["delta", pytest.param("baseline", marks=pytest.mark.slow)])
def test_a_sample_guides_and_little_is_fetched(postgres, monkeypatch, method):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 200)
    postgres.create("base", COLUMNS, three_kinds(1500))
    postgres.run("CREATE VIEW t AS SELECT * FROM base")
    fetched, query = [], Session.query
    monkeypatch.setattr(Session, "query", lambda *args: fetched.append(query(*args)) or fetched[-1])
    found = sqldecomp.cluster(reader(postgres).source, "t", method=method, **QUICK)
    assert found.tree.sample.rows < 300
    assert sum(cluster.rows for cluster in found.clusters) == 1500
    assert max(map(len, fetched)) < 200
    if method == "delta":
        assert_figures_exact(postgres, found)
        mean = postgres.column("SELECT AVG(x0) FROM t WHERE cluster = 'blue'")[0]
        assert found.clusters[1].centre["x0"] == pytest.approx(mean)


@pytest.mark.parametrize("name", engine_cases(["duckdb", "sqlite", "mysql", "clickhouse"]))
def test_the_round_on_a_sparse_table_takes_the_means_of_all_rows(name, request, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 200)
    engine = request.getfixturevalue(name)
    rows = [(*row, None if row[0] % 20 else row[0] % 7) for row in three_kinds(900)]
    engine.create("t", COLUMNS | {"rare": "INTEGER"}, rows)
    found = sqldecomp.cluster(engine.source, "t", **QUICK)
    assert found.tree.sample
    assert [cluster.rows for cluster in found.clusters] == [450, 300, 150]
    assert {cluster.centre["rare"] for cluster in found.clusters} == {None}
    mean = fmean(nearest for _, _, nearest, colour, _ in rows if colour == "blue")
    assert found.clusters[1].centre["nearest"] == pytest.approx(mean)


def sparse_rows(size):
    """Three kinds, each with six columns of its own. Two more columns are rare in all of them."""
    rng = random.Random(5)
    values = [lambda: rng.gauss(0, 1), lambda: rng.choice("aab"), lambda: rng.randrange(50)]

    def fills(row, column):
        return rng.random() < (0.1 if column >= 18 else 0.9 * (column // 6 == row % 3))

    return [tuple(values[c % 3]() if fills(r, c) else None for c in range(20)) for r in range(size)]


SPARSE = {f"c{n}": ("DOUBLE PRECISION", "TEXT", "INTEGER")[n % 3] for n in range(19)}
SPARSE["base"] = "TEXT"


@pytest.mark.parametrize("name", engine_cases(["duckdb", "postgres", "sqlite", "clickhouse"]))
def test_the_figures_of_a_sparse_table_are_those_of_its_labelled_rows(name, request, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 200)
    engine = request.getfixturevalue(name)
    engine.create("t", SPARSE, sparse_rows(600))
    found = sqldecomp.cluster(engine.source, "t", k=3, starts=4, structure_weight=1.1)
    assert found.tree.sample
    assert len(found.space.skipped) == 20
    labelled = engine.fetch(found.sql())
    for cluster in found.clusters:
        own = [row for row in labelled if row[-2] == cluster.label]
        assert cluster.rows == len(own) == 200
        assert cluster.inertia == pytest.approx(sum(row[-1] ** 2 for row in own))
        expected = reference.homogeneity([row[:-2] for row in own])
        assert cluster.homogeneity == pytest.approx(float(expected))
    assert found.homogeneity.root == pytest.approx(float(reference.homogeneity(sparse_rows(600))))


@pytest.mark.parametrize("odd", ["NaN", "5e-324"])
def test_odd_numbers_stay_guarded_in_a_sampled_table(engine, monkeypatch, odd):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 200)
    engine.create("t", COLUMNS, three_kinds(600))
    engine.insert("t", [(1000, odd, None, "blue")])
    assert_figures_exact(engine, sqldecomp.cluster(engine.source, **QUICK))


@pytest.mark.parametrize("weight", [1.1, 1e20])
def test_rows_on_their_centres_are_at_no_distance(duckdb, cli, weight):
    kinds = [
        tuple(value if column // 6 == kind else None for column in range(18))
        for kind, value in [(0, "a"), (0, "b"), (1, "a"), (2, "a"), (1, "a"), (2, "a")]
    ]
    duckdb.create("t", {f"c{n}": "TEXT" for n in range(18)}, kinds * 10)
    command = "cluster", duckdb.source, "-k", "5", "--structure-weight", str(weight)
    for _ in range(2):  # The second run replaces the query of the first.
        found = cli(*command, "--starts", "2", "--json", "--sql", "labels.sql").json()
    assert [(c["rows"], c["homogeneity"]) for c in found["clusters"]] == [(20, 1)] * 2 + [
        (10, 1)
    ] * 2
    assert {row[-1] for row in duckdb.fetch(Path("labels.sql").read_text())} == {0}


@pytest.mark.parametrize("method", ["delta", pytest.param("baseline", marks=pytest.mark.slow)])
def test_narrow_limits_change_nothing(duckdb, monkeypatch, method):
    duckdb.create("t", COLUMNS, three_kinds(36))
    usual = sqldecomp.cluster(duckdb.source, method=method, **QUICK).to_dict()
    narrow = dataclasses.replace(dialect.get_dialect("duckdb"), max_select_list=22)
    monkeypatch.setitem(dialect.dialects(), "duckdb", narrow)
    monkeypatch.setattr("sqldecomp.clustering.sql.coordinates._JOINS_PER_SELECT", 2)
    assert sqldecomp.cluster(duckdb.source, method=method, **QUICK).to_dict() == usual
    with pytest.raises(sqldecomp.InputError, match="--include"):
        sqldecomp.cluster(duckdb.source, method=method, k=6)


def test_paths_survive_values_of_other_types(engine):
    payloads = [{"fee": 1 + i % 3, "side": "buy"} for i in range(30)]
    payloads += [{"fee": None, "side": "buy"}] * 10 + [{"side": "sell"}] * 20
    type = "JSONB" if engine.dialect == "postgres" else "JSON"
    engine.create("t", {"p": type}, [(json.dumps(payload),) for payload in payloads])
    found = sqldecomp.cluster(engine.source, k=2, starts=3, expand=["p"])
    assert [cluster.rows for cluster in found.clusters] == [40, 20]
    engine.insert("t", [('{"fee": "n/a", "side": 7}',), ('{"fee": 1e999}',), ("[]",), (None,)])
    assert engine.count(f"({found.sql()}) AS t", "cluster IN (1, 2)") == 64


def test_an_empty_element_is_not_an_absent_one():
    fees = [f"<fee>{1 + i % 3}</fee>" for i in range(30)] + ["<fee/>"] * 10 + [""] * 20
    Path("t.xml").write_text(f"<all>{''.join(f'<t><n>1</n>{fee}</t>' for fee in fees)}</all>")
    found = sqldecomp.cluster("t.xml", centres=[{"fee": 2}, {}], delta=3, scale=False)
    assert [(c.rows, c.centre) for c in found.clusters] == [(40, {"fee": 2}), (20, {"fee": None})]


def test_the_command_prints_saves_and_resumes(duckdb, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    duckdb.create("t", COLUMNS, three_kinds())
    command = "cluster", duckdb.source, "--exclude", "id"
    first = cli(*command, "-k", "3", "--json", "--sql", "labels.sql").json()
    assert len(duckdb.fetch(Path("labels.sql").read_text())) == 120
    Path("first.json").write_text(json.dumps(first))
    out = cli(*command, "--centres", "first.json", "--iterations", "0").ok().out
    assert f"Inertia {first['inertia']:.4g}" in out
    assert "it's [red]" in out
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-k 0", "bad -k"),
        ("-k 5-2", "bad -k"),
        ("--method omgea", "did you mean 'omega'"),
        ("--omega x0=-99", "--method omega"),
        ("--method omega --omega cluster=-1", "needs numbers"),
        ("--delta x0=nan", "bad --delta"),
        ("--delta x9=1", "no column"),
        ("--method baseline --view", "can't label"),
        ("--replace", "--view"),
        ("--starts 0", "--starts"),
        ("--include id", "no column varies"),
        ("--centres missing.json", "can't read"),
    ],
)
def test_bad_input(duckdb, cli, arguments, words):
    duckdb.create("t", COLUMNS, three_kinds(30))
    cli("cluster", duckdb.source, *arguments.split()).assert_error(2, words)
