"""`update` keeps names and rules, and takes in the kinds that `check` names."""

import csv
import itertools
import json
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.model.tree import Basis
from tests.support import ROOT, SAMPLE
from tests.support.checks import assert_counts_exact

TAGGED = {"id": "INT", "type": "TEXT", "a": "INT", "b": "INT"}
TREE = Path("tree.json")


def tagged(**sizes):
    names = [name for name, rows in sizes.items() for _ in range(rows)]
    return [(n, name, n % 3 if n % 2 else None, n % 4) for n, name in enumerate(names)]


def sizes(tree):
    return {segment.name: segment.rows for segment in tree.segments}


def rules(tree):
    return {node.name: node.where for node in tree.nodes if not node.rest}


def new_kinds(result):
    return [f.message.split()[2] for f in result.findings if f.kind == "new kind" and f.failed]


def updated(source, table=None):
    """Update the tree file, and see that `check` foretold it and that all is settled after it."""
    old, named = sqldecomp.Tree.open(TREE), new_kinds(sqldecomp.check(TREE, source, table))
    new = sqldecomp.update(TREE, source, table)
    assert rules(old).items() <= rules(new).items()
    assert [name for name in rules(new) if name not in rules(old)] == named
    assert sqldecomp.check(TREE, source, table).findings == []
    settled = TREE.read_bytes()
    sqldecomp.update(TREE, source, table)
    assert TREE.read_bytes() == settled
    return new


@pytest.fixture
def events(duckdb):
    duckdb.create("t", TAGGED, tagged(view=30, order=20, refund=10, rare=3))
    sqldecomp.split(duckdb.source, by="type").save(TREE)
    return duckdb


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "homogeneity"},
        {"method": "treegrow"},
        {"exclude": ["event_type"], "kinds": {"rating": "category"}},
        {"segments": 1, "where": "amount > 10"},
    ],
    ids=str,
)
def test_unchanged_data_changes_no_byte(cli, options):
    Path("few.csv").write_text("".join(SAMPLE.read_text().splitlines(keepends=True)[:400]))
    sqldecomp.split("few.csv", **options).save(TREE)
    TREE.write_text(TREE.read_text().replace('"name": "all"', '"name": "everything"', 1))
    before = TREE.read_bytes()
    assert "Nothing has changed" in cli("update", TREE, "few.csv").ok().out
    assert TREE.read_bytes() == before


def test_new_and_grown_values_of_a_tag_get_segments(engine):
    engine.create("t", TAGGED, tagged(view=30, order=20, refund=10, rare=3))
    sqldecomp.split(engine.source, by="type").save(TREE)
    engine.run("DELETE FROM t WHERE type = 'refund'")
    engine.insert("t", [*tagged(signup=9, rare=4, tiny=2, Order=6, all=5), (0, None, 1, 1)])
    tree = updated(engine.source)
    assert sizes(tree) == {
        **{"view": 30, "order": 20, "refund": 0},
        **{"signup": 9, "rare": 7, "order_2": 6, "type_all": 5, "other": 3},
    }
    assert_counts_exact(engine, "t", tree)
    assert any(note.startswith("refund seems retired") for note in tree.notes)
    assert "tiny" not in TREE.read_text()


def test_names_keep_their_habit_whatever_prefix_a_new_value_has(duckdb):
    duckdb.create("t", TAGGED, tagged(**{"com.shop.View": 10, "com.shop.Order": 10}))
    sqldecomp.split(duckdb.source, by="type").save(TREE)
    duckdb.insert("t", tagged(**{"legacy.ping": 9}))
    assert list(sizes(updated(duckdb.source))) == ["order", "view", "legacy_ping", "other"]
    duckdb.insert("t", tagged(**{"com.shop.SignUp": 9}))
    assert sizes(updated(duckdb.source))["sign_up"] == 9


def test_a_value_in_several_spellings_is_one_kind(events):
    events.insert("t", tagged(signup=3, SignUp=3, VIEW=3, View=3))
    tree = updated(events.source)
    assert (tree.node("view").rows, tree.node("view_2").rows, tree.node("other").rows) == (30, 6, 3)
    assert len(tree.segments) == 6


def test_what_edit_dropped_stays_in_other(events):
    sqldecomp.edit(TREE, events.source, drop=["refund"])
    events.insert("t", tagged(view=30, order=20, refund=10, signup=5))
    assert sizes(updated(events.source)) == {"view": 60, "order": 40, "signup": 5, "other": 23}


@pytest.mark.slow
def test_a_kind_that_was_accepted_passes_and_is_still_named(events):
    events.insert("t", tagged(signup=20))
    assert not sqldecomp.check(TREE, events.source).passed
    assert sqldecomp.check(TREE, events.source, accept=True).passed
    assert sqldecomp.check(TREE, events.source).passed
    assert sqldecomp.update(TREE, events.source).node("signup").rows == 20
    assert sqldecomp.check(TREE, events.source).findings == []


@pytest.mark.parametrize("command", [["update"], ["check", "--accept"]])
def test_a_window_gives_the_baseline_and_no_rule(duckdb, cli, command):
    duckdb.create("t", TAGGED, tagged(view=100, order=100, refund=100))
    old = sqldecomp.split(duckdb.source, by="type", where="id >= 0")
    old.save(TREE)
    duckdb.insert("t", [(1000 + n, *rest) for n, *rest in tagged(view=50, order=50)])
    window = (TREE, duckdb.source, "--where", "id >= 1000")
    assert cli("check", *window).code == 1
    cli(*command, *window).ok()
    cli("check", *window).ok()
    new = sqldecomp.Tree.open(TREE)
    assert (rules(new), new.source.where, new.rows) == (rules(old), "id >= 0", 100)
    assert "id >= 1000" in cli("show", TREE).ok().out


@pytest.mark.slow
def test_new_shapes_get_rules_that_no_row_shares_with_an_old_one(engine):
    def rows(filled, count):
        return [(n, *(n % 7 if c in filled else None for c in "abcdefg")) for n in range(count)]

    columns = {"id": "INT"} | dict.fromkeys("abcdefg", "INT")
    engine.create("t", columns, rows("ab", 40) + rows("cd", 30))
    old = sqldecomp.split(engine.source)
    old.save(TREE)
    assert old.basis is Basis.SHAPES
    engine.insert("t", rows("ef", 12) + rows("g", 6) + rows("", 6))
    assert sorted(sizes(updated(engine.source)).values()) == [6, 6, 12, 30, 40]
    engine.run(
        "ALTER TABLE t ADD COLUMN h INT", "INSERT INTO t (id, h) SELECT id, 1 FROM t LIMIT 8"
    )
    tree = updated(engine.source)
    assert (tree.node("has_h").rows, tree.node("other").rows) == (8, 6)
    every_shape = [(0, *cells) for cells in itertools.product([1, None], repeat=8)]
    engine.create("u", columns | {"h": "INT"}, every_shape)
    met = " + ".join(f"CASE WHEN {leaf.where} THEN 1 ELSE 0 END" for leaf in tree.segments)
    assert engine.column(f"SELECT DISTINCT {met} FROM u") == [1]


@pytest.mark.parametrize("method", ["kinds", "homogeneity"])
def test_an_unseen_value_of_a_split_by_values_gets_a_segment(duckdb, method):
    def rows(colour, size, count):
        return [(colour, size + n % 5, size + n % 3) for n in range(count)]

    old = rows("pink", 0, 30) + rows("blue", 10, 30)
    duckdb.create("t", {"colour": "TEXT", "x": "INT", "y": "INT"}, old)
    options = {"weights": {"x": 2}} if method == "kinds" else {}
    sqldecomp.split(duckdb.source, method=method, split_on="colour", **options).save(TREE)
    duckdb.insert("t", rows("green", 20, 10) + rows(None, 0, 10))
    assert sizes(updated(duckdb.source)) == {"pink": 30, "blue": 30, "green": 10, "other": 10}


def test_new_columns_obey_the_saved_options(duckdb):
    duckdb.create("t", TAGGED, tagged(view=30, order=20))
    options = {"exclude": ["b*"], "kinds": {"a*": "identifier"}, "null": ["-1"]}
    sqldecomp.split(duckdb.source, by="type", **options).save(TREE)
    duckdb.run(
        "ALTER TABLE t DROP COLUMN a",
        "ALTER TABLE t ALTER id TYPE TEXT",
        *(f"ALTER TABLE t ADD COLUMN {name} TEXT DEFAULT '{name}!'" for name in ("a2", "b2")),
        "ALTER TABLE t ADD COLUMN c INT DEFAULT -1",
    )
    tree = updated(duckdb.source)
    present = {name: tally.present for name, tally in tree.root.tallies.items()}
    assert present == {"type": 50, "id": 50, "a2": 50, "c": 0}
    assert "2!" not in TREE.read_text()


def test_weights_and_measures_are_counted_again(duckdb):
    columns = {"type": "TEXT", "n": "INT", "amount": "INT"}
    duckdb.create("t", columns, [(t, 10, k) for t in ("view", "order") for k in range(6)])
    sqldecomp.split(duckdb.source, by="type", row_weight="n", measure=["amount"]).save(TREE)
    duckdb.insert("t", [("signup", 2, k) for k in range(6)])
    signup = updated(duckdb.source).node("signup")
    assert (signup.rows, signup.measures["amount"].sum) == (12, 30)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_tree_of_a_file_takes_in_the_next_file(suffix):
    def write(name, **counts):
        records = [
            {"type": kind, kind: n % 3} for kind, rows in counts.items() for n in range(rows)
        ]
        with Path(f"{name}.{suffix}").open("w") as file:
            if suffix == "jsonl":
                file.writelines(json.dumps(record) + "\n" for record in records)
            else:
                writer = csv.DictWriter(file, ["type", *counts], delimiter=";")
                writer.writeheader()
                writer.writerows(records)
        return f"{name}.{suffix}"

    sqldecomp.split(write("january", view=20, order=10, poll=10)).save(TREE)
    tree = updated(write("february", view=20, order=10, signup=8))
    assert sizes(tree) == {"view": 20, "order": 10, "poll": 0, "signup": 8, "other": 0}
    assert (tree.source.table, tree.node("signup").facts["own"]) == ("january", ["signup"])


def test_a_closed_tree_of_format_1_keeps_todays_rows_and_names_later_kinds(duckdb):
    stored = ROOT / "tests" / "released" / "format_1"
    duckdb.run((stored / "tables.sql").read_text())
    add = "INSERT INTO events (id, kind) SELECT id, '{}' FROM events LIMIT 9"
    duckdb.run(add.format("early"), "DELETE FROM events WHERE kind = 'order'")
    tree = sqldecomp.update(stored / "trees" / "kinds.json", duckdb.source, output=TREE)
    assert tree.node("order").where == """"kind" IN ('early', 'order')"""
    assert any("order has taken in kind 'early'" in note for note in tree.notes)
    duckdb.run(add.format("late"))
    assert updated(duckdb.source).node("late").rows == 9


def test_bad_input_gets_one_line_and_leaves_the_file(events, cli):
    events.run("CREATE TABLE bare AS SELECT id FROM t", "CREATE TABLE empty AS FROM t LIMIT 0")
    before, source = TREE.read_bytes(), events.source
    cli("update", TREE, source, "bare").assert_error(2, "column type has vanished", "split again")
    cli("update", TREE, source, "empty").assert_error(2, "no rows")
    cli("update", TREE, source, "nope").assert_error(2, "nope")
    cli("update", TREE, source, "--where", "id < 0").assert_error(2, "--where")
    cli("update", TREE, source, "--where", "id <").assert_error(2, "--where")
    cli("update", TREE, source, "-o", source).assert_error(2, "already in use")
    cli("update", TREE, source, "-o", "no/tree.json").assert_error(2, "no folder")
    cli("update", "none.json", source).assert_error(2, "none.json")
    assert TREE.read_bytes() == before


@pytest.mark.parametrize("name", ["postgres", "sqlite"])
def test_a_tree_is_updated_on_another_engine(events, request, name):
    there = request.getfixturevalue(name)
    there.create("t", TAGGED | {"c": "INT"}, [(*row, 1) for row in tagged(view=30, signup=8)])
    tree = updated(there.source)
    assert (tree.source.dialect, tree.node("signup").where) == ("duckdb", """"type" = 'signup'""")
    assert tree.root.tallies["c"].present == 38
