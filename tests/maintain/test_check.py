"""`check` passes on the same kind of data, and names what has drifted."""

import json
import runpy

import pytest

import sqldecomp
from sqldecomp.maintain.drift import Shift
from tests.support import ROOT, SAMPLE

SHOP = runpy.run_path(str(ROOT / "examples" / "make_sample.py"))


def draw(path, rows=5000, seed=2, **factors):
    shares = {kind: share * factors.get(kind, 1) for kind, share in SHOP["SHARES"].items()}
    SHOP["write_csv"](SHOP["make_events"](rows, seed, shares), path)
    return path


def failures(result):
    return {(f.kind, f.segment, f.column) for f in result.findings if f.failed}


@pytest.fixture(scope="module")
def shop_tree():
    return sqldecomp.split(SAMPLE)


@pytest.fixture
def tree(shop_tree, workdir):
    shop_tree.save("tree.json")
    return workdir / "tree.json"


@pytest.fixture
def shop(engine):
    sqldecomp.load(SAMPLE, engine.source)
    return engine


def test_unchanged_data_passes_on_any_engine_with_the_same_figures(shop, tree, cli):
    result = cli("check", tree, shop.source, "--json").json()
    assert (result["passed"], result["partition"], result["findings"]) == (True, True, [])
    saved = json.loads(tree.read_text())["segments"]
    assert [(s["name"], s["rows"], s["homogeneity"]) for s in result["segments"]] == [
        (s["name"], s["rows"], s["homogeneity"]) for s in saved
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "seed"), [(5000, 2), (5000, 3), (30_000, 4), (150, 5), (20, 6)])
def test_a_fresh_draw_passes(tree, workdir, rows, seed):
    assert failures(sqldecomp.check(tree, draw(workdir / "next.csv", rows, seed))) == set()


@pytest.mark.parametrize("kind", ["refund", "page_view"])
@pytest.mark.slow
def test_a_kind_that_doubles_fails_by_name(tree, workdir, cli, kind):
    doubled = draw(workdir / "next.csv", **{kind: 2})
    result = cli("check", tree, doubled)
    assert result.code == 1
    assert f"FAIL  {kind}: its share of the rows went from" in result.out
    assert cli("check", tree, doubled, "--max-growth", "300%").code == 0


def test_a_new_kind_is_named_with_the_segment_that_it_falls_into(shop, tree):
    shop.run(
        "INSERT INTO shop_events (event_id, event_type, country) "
        "SELECT -event_id, 'signup', country FROM shop_events LIMIT 100"
    )
    result = sqldecomp.check(tree, shop.source)
    finding = result.findings[0]
    assert failures(result) == {("new kind", "other", "event_type")}
    assert finding.message == "new kind signup (event_type = 'signup'), with 100 rows (2.0%)"


def test_a_constant_that_changes_fails(engine):
    rows = [(i, "ab"[i % 2], [None, i][i % 2], [i, None][i % 2], "EUR") for i in range(200)]
    engine.create("t", {"id": "INT", "kind": "TEXT", "x": "INT", "y": "INT", "unit": "TEXT"}, rows)
    tree = sqldecomp.split(engine.source, split_on="kind")
    engine.run("UPDATE t SET unit = 'USD' WHERE kind = 'b' AND id < 100")
    found = failures(sqldecomp.check(tree, engine.source))
    assert {f for f in found if f[0] == "constant"} == {("constant", "kind_b", "unit")}


def test_a_few_strays_are_a_note_and_many_a_failure(shop, tree):
    fill = "UPDATE shop_events SET rating = 5 WHERE event_id IN ({})"
    searches = "SELECT event_id FROM shop_events WHERE event_type = 'search' ORDER BY 1 LIMIT {}"
    shop.run(fill.format(searches.format(2)))
    result = sqldecomp.check(tree, shop.source)
    [note] = result.findings
    assert result.passed
    assert "2 values" in note.message
    assert "narrow view would hide" in note.message
    shop.run(fill.format(searches.format(60)))
    assert failures(sqldecomp.check(tree, shop.source)) == {("always null", "search", "rating")}


@pytest.mark.slow
def test_columns_that_vanish_or_change_type_are_named(shop, tree):
    shop.run(
        "ALTER TABLE shop_events DROP COLUMN device",
        "ALTER TABLE shop_events ALTER rating TYPE TEXT",
        "ALTER TABLE shop_events ALTER customer_id TYPE DOUBLE PRECISION",
        "ALTER TABLE shop_events ADD COLUMN extra INT",
    )
    result = sqldecomp.check(tree, shop.source)
    assert [(f.kind, f.column, f.failed) for f in result.findings] == [
        ("vanished column", "device", True),
        ("changed type", "customer_id", False),
        ("changed type", "rating", True),
        ("new column", "extra", False),
    ]
    assert sqldecomp.check(tree, shop.source, accept=True).passed
    assert sqldecomp.check(tree, shop.source).findings == []


def test_without_a_rules_column_nothing_is_accepted(shop, tree, cli):
    shop.run("ALTER TABLE shop_events DROP COLUMN event_type")
    before = tree.read_text()
    result = cli("check", tree, shop.source, "--accept")
    assert (result.code, tree.read_text()) == (1, before)
    assert "event_type has vanished" in result.out


def test_where_checks_only_those_rows(shop, tree, cli):
    where = "event_id % 7 = 0"
    result = cli("check", tree, shop.source, "--where", where, "--json").json()
    assert result["rows"] == shop.count("shop_events", where)
    assert cli("check", tree, shop.source, "--where", "event_type <> 'refund'").code == 1
    cli("check", tree, shop.source, "--where", "nope > 1").assert_error(2, "--where")


def test_accept_saves_the_figures_and_keeps_rules_and_names(tree, workdir, cli):
    tree.write_text(tree.read_text().replace('"name": "refund"', '"name": "Money back"'))
    before = sqldecomp.Tree.open(tree)
    changed = draw(workdir / "next.csv", 3000, refund=3, review=0)
    cli("check", tree, changed, "--accept").ok()
    after = sqldecomp.Tree.open(tree)
    assert [(n.name, n.where) for n in after.nodes] == [(n.name, n.where) for n in before.nodes]
    assert (after.rows, after.node("review").rows) == (3000, 0)
    assert cli("check", tree, changed, "--json").json()["findings"] == []
    assert "Money back" in cli("show", tree).ok().out
    cli("show", tree, "review").ok()


def test_views_are_checked_against_the_tree(shop, tree):
    def messages():
        result = sqldecomp.check(tree, shop.source, views=True)
        return sorted(f.message.split(";")[0] for f in result.findings if f.failed)

    assert "no views with the prefix" in messages()[0]
    sqldecomp.views(tree, shop.source, narrow=True)
    assert messages() == []
    shop.run(
        "DROP VIEW shop_events_review",
        "DROP VIEW shop_events_refund",
        "CREATE VIEW shop_events_refund AS SELECT * FROM shop_events_page_view LIMIT 324",
        "UPDATE shop_events SET rating = 1 WHERE event_id = 100003",
    )
    found = messages()
    assert "view shop_events_refund has 324 rows outside the rule" in found
    assert "view shop_events_review is missing" in found
    assert "view shop_events_search hides 1 value of rating" in found


def test_another_spelling_under_a_collation_is_no_new_value(duckdb):
    rows = [(i, "ab"[i % 2]) for i in range(100)]
    duckdb.create("t", {"id": "INT", "v": "TEXT COLLATE NOCASE"}, rows)
    tree = sqldecomp.split(duckdb.source, method="treegrow")
    duckdb.run("UPDATE t SET v = upper(v)")
    assert sqldecomp.check(tree, duckdb.source).findings == []


def test_doubling_is_a_growth_of_one_whatever_the_share():
    assert Shift(20, 1000, 40, 1020).growth == Shift(800, 1000, 1600, 1800).growth == 1
    assert not Shift(2, 100, 4, 102).is_sure(6)
    assert Shift(200, 10_000, 400, 10_200).is_sure(6)


@pytest.mark.parametrize("bound", ["-1", "25", "much", "nan"])
def test_a_bad_bound_is_refused(tree, cli, bound):
    cli("check", tree, SAMPLE, f"--max-growth={bound}").assert_error(2, "--max-growth")


def test_the_next_days_load_is_no_drift(engine):
    def day(number, start):
        return [(i, f"2025-01-{number:02}", "2025-02-01", i % 2) for i in range(start, start + 400)]

    columns = {"id": "INT", "day": "DATE", "loaded": "DATE", "kind": "INT"}
    engine.create("t", columns, [row for n in range(1, 11) for row in day(n, 400 * n)])
    tree = sqldecomp.split(engine.source, method="treegrow", split_on="kind")
    engine.insert("t", [(i, d, "2025-02-02", kind) for i, d, _, kind in day(11, 9000)])
    assert sqldecomp.check(tree, engine.source, where="day = '2025-01-11'").findings == []


def test_a_number_that_moves_fails(shop, tree):
    shop.run(
        "UPDATE shop_events SET amount = amount * 100 WHERE payment IS NULL AND event_id % 2 = 0"
    )
    assert failures(sqldecomp.check(tree, shop.source)) == {
        ("distribution", "add_to_cart", "amount")
    }


def test_a_missed_load_fails_the_check(tree, cli):
    result = cli("check", tree, SAMPLE, "--where", "event_id < 0")
    assert (result.code, "no rows" in result.out) == (1, True)


def test_a_change_of_case_or_a_broken_view_on_duckdb(duckdb, tree):
    sqldecomp.load(SAMPLE, duckdb.source)
    duckdb.run("ALTER TABLE shop_events RENAME event_type TO EVENT_TYPE")
    sqldecomp.views(tree, duckdb.source)
    duckdb.run(
        "CREATE TABLE gone (a INT)",
        "CREATE OR REPLACE VIEW shop_events_search AS FROM gone",
        "DROP TABLE gone",
    )
    assert failures(sqldecomp.check(tree, duckdb.source, views=True)) == {("view", "search", None)}


def test_a_load_of_one_kind_retires_no_other(duckdb):
    rows = [(n, "abc"[n % 3]) for n in range(300)]
    duckdb.create("t", {"n": "INT", "type": "TEXT"}, rows)
    tree = sqldecomp.split(duckdb.source, by="type")
    duckdb.insert("t", [(300 + n, "a") for n in range(100)])
    assert "retired" not in {f.kind for f in sqldecomp.check(tree, duckdb.source).findings}
    duckdb.insert("t", [(400 + n, "b") for n in range(100)])
    assert failures(sqldecomp.check(tree, duckdb.source)) == {("retired", "type_c", None)}


def test_an_id_that_rows_share_by_design_is_not_offered_as_a_key(duckdb):
    rows = [(f"b{n - n % 2 * (n < 20)}", "ab"[n % 2]) for n in range(300)]
    for name, offered in (("bundle_id", False), ("event_id", True)):
        duckdb.create(f"by_{name}", {name: "TEXT", "type": "TEXT"}, rows)
        notes = sqldecomp.split(duckdb.source, f"by_{name}", by="type").notes
        assert any("--unique-key" in note for note in notes) == offered
