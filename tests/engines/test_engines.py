"""One suite for every engine: the same trees, and views that partition the table."""

import csv
import signal
import time
from dataclasses import replace
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.counting import sampling
from sqldecomp.engines.session import Session
from tests.splitting.test_titanic import PUBLISHED, UNSPLIT
from tests.support import METHODS, engine_cases
from tests.support.checks import assert_counts_exact, assert_views_partition, outline
from tests.support.cli import TREEGROW, finish, started, wait_until
from tests.support.engines import DuckDB, quote
from tests.support.tables import PETS, create_pets, named, numbered, split

ADDED = ["sqlite", "mariadb", "mysql", "spark", "trino", "clickhouse"]
on_added = pytest.mark.parametrize("any_engine", engine_cases(ADDED), indirect=True)
without_snapshots = pytest.mark.parametrize(
    "any_engine", engine_cases(["spark", "trino", "clickhouse"]), indirect=True
)


@pytest.fixture
def home(tmp_path):
    """DuckDB, to compare with."""
    return DuckDB(tmp_path / "home.duckdb")


def create_shop(*engines, rows=400):
    """Three kinds of rows. No texts differ only in case, which some engines would merge."""
    columns = {"id": "INTEGER", "kind": "TEXT", "amount": "DOUBLE PRECISION", "items": "INTEGER"}
    columns |= {"price": "DECIMAL(6, 2)", "day": "DATE", "coupon": "TEXT"}

    def row(i):
        kind = ("sale", "sale", "refund", "view", "view")[i % 5]
        amount = None if kind == "view" else (i * 37 % 101 + 0.1) * (1 if kind == "sale" else -1)
        items = i * 7 % 4 + 1 if kind == "sale" else None
        coupon = ("spring", None, "vip")[i % 3] if kind != "refund" else None
        return kind, amount, items, f"{i * 13 % 47}.25", f"2024-03-{i % 28 + 1:02d}", coupon

    for engine in engines:
        engine.create("t", columns, numbered(map(row, range(rows))))


@pytest.mark.slow
@pytest.mark.exhaustive("spark", "trino")
def test_the_published_titanic_table(any_engine, public_data):
    with (public_data / "titanic.csv").open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    types = dict.fromkeys(["PassengerId", "Survived", "Pclass", "SibSp", "Parch"], "INTEGER")
    types |= dict.fromkeys(["Age", "Fare"], "DOUBLE PRECISION")
    columns = {name: types.get(name, "TEXT") for name in header}
    any_engine.create("titanic", columns, [[cell or None for cell in row] for row in rows])
    quick = any_engine.dialect not in ("spark", "trino")
    for min_size in PUBLISHED if quick else ["5%", "25%"]:
        tree = sqldecomp.split(any_engine.source, method="treegrow", min_size=min_size)
        assert (len(named(tree)), tree.homogeneity.mean) == pytest.approx(
            PUBLISHED[min_size], abs=1e-12
        )
        assert tree.homogeneity.root == pytest.approx(UNSPLIT, abs=1e-12)
    assert_counts_exact(any_engine, "titanic", tree)
    at_home = sqldecomp.split(public_data / "titanic.csv")
    # Names are left out: Trino spells SibSp in lower case, which makes one word of two.
    figures = ([f for _, *f in outline(t)] for t in (sqldecomp.split(any_engine.source), at_home))
    assert next(figures) == next(figures)


@on_added
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.exhaustive("spark homogeneity")
@pytest.mark.slow
def test_the_same_tree_as_on_duckdb_and_views_that_partition(any_engine, home, method):
    create_shop(any_engine, home)
    tree, at_home = (split(e.source, "t", method=method, segments=4) for e in (any_engine, home))
    assert outline(tree) == outline(at_home)
    assert [column.role for column in tree.columns] == [column.role for column in at_home.columns]
    result = sqldecomp.views(tree, any_engine.source)
    assert_counts_exact(any_engine, "t", tree, result)
    assert_views_partition(any_engine, "t", tree, result)


@pytest.mark.slow
@on_added
def test_profile_and_cluster_agree_with_duckdb(any_engine, home):
    create_shop(any_engine, home, rows=120)
    ours, theirs = (sqldecomp.profile(e.source, "t") for e in (any_engine, home))
    assert ours.distinct == theirs.distinct
    for name, expected in theirs.tree.root.tallies.items():
        # SQLite holds a decimal as a float, so the values are compared by their texts.
        found, expected = (
            replace(tally, values={value.text: rows for value, rows in tally.values.items()})
            for tally in (ours.tree.root.tallies[name], expected)
        )
        assert found == expected, name
    for method in ("baseline", "omega", "delta"):
        options = {"method": method, "k": 2, "starts": 2, "iterations": 2, "exclude": ["id", "day"]}
        ours, theirs = (sqldecomp.cluster(e.source, "t", **options) for e in (any_engine, home))
        assert outline(ours.tree) == outline(theirs.tree)
        for figure in ("inertia", "silhouette"):
            assert ours.to_dict()[figure] == pytest.approx(theirs.to_dict()[figure], rel=1e-9)
    [view] = ours.view(any_engine.source).created
    counted = any_engine.column(f'SELECT COUNT(*) FROM {view.name} GROUP BY "cluster"')
    assert sorted(counted) == sorted(leaf.rows for leaf in ours.tree.segments)


@on_added
def test_a_tree_from_duckdb_is_checked_and_drifts(any_engine, home):
    create_shop(any_engine, home)
    tree = split(home.source, method="kinds", segments=3, where="id >= 0")
    result = sqldecomp.views(tree, any_engine.source)
    assert result.notes == []
    checked = sqldecomp.check(tree, any_engine.source, views=True)
    assert checked.passed, checked
    assert outline(checked.today) == outline(tree)

    any_engine.run("INSERT INTO t SELECT * FROM t WHERE kind = 'refund'")
    found = sqldecomp.check(tree, any_engine.source, max_growth="25%").findings
    assert "refund" in {finding.segment for finding in found if finding.failed}


@on_added
def test_only_our_views_are_replaced_and_dropped(any_engine, cli):
    create_pets(any_engine)
    source, prefix = any_engine.source, "it_s"
    any_engine.run("CREATE VIEW it_s_theirs AS SELECT id FROM pets")
    three, two = (split(source, "pets", segments=n, min_size=5) for n in (3, 2))
    sqldecomp.views(three, source, prefix=prefix)
    with pytest.raises(sqldecomp.InputError, match="--replace"):
        sqldecomp.views(two, source, prefix=prefix)
    created = sqldecomp.views(two, source, prefix=prefix, replace=True).created
    assert any_engine.views() == {"it_s_theirs", *(view.name for view in created)}
    assert sqldecomp.views(two, source, prefix="it", drop=True).dropped == []
    sqldecomp.views(two, source, prefix=prefix, drop=True)
    assert any_engine.views() == {"it_s_theirs"}

    any_engine.run("CREATE VIEW pets_all AS SELECT id FROM pets")
    with pytest.raises(sqldecomp.InputError, match="in the way"):
        sqldecomp.views(two, source, replace=True)


@on_added
def test_a_failed_views_run_can_be_run_again(any_engine, monkeypatch):
    create_pets(any_engine)
    tree, execute = split(any_engine.source, segments=2), Session.execute

    def failing(session, statement):
        if statement.key == "create" and statement.this.name == f"pets_{tree.nodes[-1].name}":
            raise sqldecomp.DatabaseError("the connection was lost")
        return execute(session, statement)

    with monkeypatch.context() as patch, pytest.raises(sqldecomp.DatabaseError):
        patch.setattr(Session, "execute", failing)
        sqldecomp.views(tree, any_engine.source)
    assert_views_partition(any_engine, "pets", tree, sqldecomp.views(tree, any_engine.source))


@on_added
def test_a_sample_repeats_and_takes_copies_of_a_row_one_by_one(any_engine, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 500)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 500)
    create_pets(any_engine)
    any_engine.run(
        "CREATE TABLE t AS SELECT a.id * 100 + b.id AS id, a.species, a.colour, a.legs "
        "FROM pets AS a CROSS JOIN pets AS b WHERE b.id < 40"
    )
    for exclude in ([], ["id"]):
        first, again = (
            sqldecomp.split(any_engine.source, "t", segments=2, exclude=exclude, estimate=estimate)
            for estimate in (False, True)
        )
        assert first.sample == again.sample
        assert 400 < first.sample.rows < 600
        assert_counts_exact(any_engine, "t", first)
        for exact, estimated in zip(first.segments, again.segments, strict=True):
            assert estimated.rows == pytest.approx(exact.rows, abs=400)
    assert any_engine.tables() == {"pets", "t"}


@on_added
def test_awkward_names_a_query_and_a_scope(any_engine):
    names = ["order", "My %s :x", "it's größe"]
    rows = [("x", None, 1)] * 20 + [("y", None, 1), ("x", "z", 1), ("x", None, 2)] * 6
    types = dict(zip(names, ["TEXT", "TEXT", "INTEGER"], strict=True))
    any_engine.create("select", {"id": "INTEGER", **types}, numbered(rows))
    tree = split(any_engine.source, "select", min_size=5, where="id > 0 OR id IS NULL -- most")
    assert sorted(leaf.rows for leaf in tree.segments) == [6, 6, 6, 19]
    result = sqldecomp.views(tree, any_engine.source)
    assert_views_partition(any_engine, "select", tree, result, "id > 0")

    create_pets(any_engine)
    joined = "SELECT a.id, a.legs, b.colour FROM pets AS a JOIN pets AS b ON a.id = b.id"
    tree = split(any_engine.source, query=joined, segments=2)
    views = sqldecomp.views(tree, any_engine.source).created
    assert [any_engine.count(quote(view.name)) for view in views] == [
        *(node.rows for node in tree.nodes),
        len(PETS),
    ]


@on_added
def test_bad_input(any_engine, cli):
    create_pets(any_engine)
    cli("split", any_engine.source, "pest").assert_error(2, "pest", "'pets'")
    cli("split", any_engine.source, "nowhere.pets").assert_error(2, "nowhere.pets")
    cli("split", any_engine.source, "--where", "lgs = 4").assert_error(2, "--where", "lgs")
    cli("split", any_engine.source, "--expand", "legs").assert_error(2, "--expand", "legs")
    Path("a.csv").write_text("a\n1\n")
    cli("load", "a.csv", any_engine.source).assert_error(2, "DuckDB and PostgreSQL")
    qualified = f"{any_engine.default_schema}.pets"
    assert "column reads" in cli("split", any_engine.source, qualified, "--dry-run").ok().out


@without_snapshots
@pytest.mark.parametrize("command", ["split", "profile"])
def test_a_table_that_changes_gives_no_mixed_counts(any_engine, cli, monkeypatch, command):
    create_pets(any_engine)
    execute, scans = Session.execute, []

    def writing_meanwhile(session, statement):
        if "SUM(node_rows)" in statement.sql():
            scans.append(statement)
            if len(scans) == 1:
                any_engine.run("INSERT INTO pets SELECT * FROM pets WHERE id < 3")
        return execute(session, statement)

    monkeypatch.setattr(Session, "execute", writing_meanwhile)
    done = cli(command, any_engine.source, "--json")
    if done.code == 0 and any_engine.dialect == "spark":
        # A Spark session may go on reading the files that it first listed.
        assert done.json()["rows"] == len(PETS)
    else:
        done.assert_error(3, "rows changed")


@pytest.mark.parametrize("any_engine", engine_cases(["sqlite", "mariadb", "mysql"]), indirect=True)
def test_a_table_that_is_written_to_is_read_in_one_snapshot(any_engine, monkeypatch):
    create_pets(any_engine)
    if any_engine.dialect == "sqlite":
        any_engine.run("PRAGMA journal_mode = WAL")
    before, execute = split(any_engine.source), Session.execute

    def writing_meanwhile(session, statement):
        if "SUM(node_rows)" in statement.sql():
            any_engine.run("INSERT INTO pets SELECT * FROM pets WHERE id = 0 LIMIT 1")
        return execute(session, statement)

    monkeypatch.setattr(Session, "execute", writing_meanwhile)
    assert outline(split(any_engine.source)) == outline(before)
    assert any_engine.count("pets") > len(PETS)


@on_added
@pytest.mark.slow
def test_ctrl_c_and_a_timeout_end_the_query_on_the_server(any_engine, cli):
    create_pets(any_engine)
    tables = " CROSS JOIN ".join(f"pets AS p{n}" for n in range(6))
    ids = " + ".join(f"p{n}.id" for n in range(6))
    endless = f"SELECT p0.legs FROM {tables} WHERE ({ids}) % 7 = 3"
    if any_engine.dialect == "spark":
        # Spark's nested loops don't look for a cancellation until they end.
        endless = f"SELECT id FROM range({10**15}) WHERE HASH(id) % 7 = 3"
    any_engine.run(f"CREATE VIEW endless AS {endless}")
    log = Path("log.sql")
    with started("split", any_engine.source, "endless", *TREEGROW, "--log-sql", log) as process:
        wait_until(lambda: log.exists() and "endless" in log.read_text())
        wait_until(lambda: any_engine.is_busy() or any_engine.dialect == "sqlite")
        time.sleep(0.5)
        process.send_signal(signal.SIGTERM)
        done = finish(process)
    assert (done.code, done.out, done.err) == (130, "", "Interrupted.\n")
    wait_until(lambda: not any_engine.is_busy())
    cli("split", any_engine.source, "endless", "--timeout", "3").assert_error(3, "--timeout")
    wait_until(lambda: not any_engine.is_busy())
