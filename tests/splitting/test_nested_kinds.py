"""`split --by A --by B` gives kinds within kinds, and a plain `split` points to them."""

import json
from pathlib import Path

import pytest

import sqldecomp
from tests.support import dbt
from tests.support.checks import assert_counts_exact, assert_views_partition
from tests.support.hooks import BY, USUAL, add_hooks, create_hooks, sizes
from tests.support.tables import numbered

SIZES = {
    "push": 40,
    "pull_request": 35,
    "pull_request_opened": 20,
    "pull_request_closed": 12,
    "pull_request_other": 3,
    "star": 10,
    "other": 0,
}


@pytest.mark.slow
def test_a_second_key_parts_the_kinds_that_have_two_of_its_values(engine, cli):
    create_hooks(engine)
    cli("split", engine.source, "--by", BY[0], "--by", BY[1], "-o", "tree.json").ok()
    tree = sqldecomp.Tree.open("tree.json")
    assert list(sizes(tree).items()) == list(SIZES.items())
    assert_counts_exact(engine, "hooks", tree)
    data = json.loads(Path("tree.json").read_bytes())
    told = {r["name"]: (r["basis"], r["kind_column"]) for r in data["rules"] if "basis" in r}
    assert told == {"all": ("column", "doc.type"), "pull_request": ("column", "doc.payload.action")}
    assert (data["basis"], data["kind_column"]) == told["all"]

    add_hooks(engine, {("pull_request", "unseen"): 1, ("unseen", "opened"): 1})
    assert_views_partition(engine, "hooks", tree, sqldecomp.views(tree, engine.source, narrow=True))
    sqldecomp.views(tree, engine.source, children=True, replace=True)
    counts = [engine.count(f"hooks_{name}") for name in ("pull_request", "pull_request_other")]
    assert [*counts, engine.count("hooks_other")] == [36, 4, 1]
    assert engine.count("hooks_pull_request__payload_labels") == 72
    assert engine.count("hooks_pull_request", "payload_merged IS NOT NULL") == 12
    columns = engine.columns("hooks_pull_request")
    assert "ref" not in columns
    assert columns == engine.columns("hooks_pull_request_other")


def test_every_engine_finds_the_same_kinds_within_kinds(any_engine):
    rows = [("order", "Placed", 1)] * 6 + [("order", "placed ", 2)] * 5 + [("order", "paid", 1)] * 7
    rows += [("visit", None, 1)] * 6 + [("visit", None, 2)] * 5 + [(None, "paid", 1)] * 5
    columns = {"id": "INTEGER", "kind": "TEXT", "step": "TEXT", "tier": "INTEGER"}
    any_engine.create("t", columns, numbered(rows))
    tree = sqldecomp.split(any_engine.source, "t", by=["kind", "step", "tier"])
    assert {name.lower(): rows for name, rows in sizes(tree).items()} == {
        "order": 18,
        "order_placed": 11,
        "order_placed_tier_1": 6,
        "order_placed_tier_2": 5,
        "order_placed_other": 0,
        "order_paid": 7,
        "order_other": 0,
        "visit": 11,
        "visit_tier_1": 6,
        "visit_tier_2": 5,
        "visit_other": 0,
        "other": 5,
    }
    any_engine.insert("t", [(100 + n, "order", "Sent", 1) for n in range(5)])
    assert sizes(sqldecomp.update(tree, any_engine.source))["order_sent"] == 5


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--by", "type", "--by", "doc.type"], "twice"),
        (["--by", "type", "--by", "payload.acton"], "payload.action"),
        (["--by", "type", "--by", "ref"], "identifier"),
        (["--by", "type", "--by", "payload.action", "--segments", "3"], "exclude each other"),
    ],
)
@pytest.mark.slow
def test_bad_keys_are_refused(duckdb, cli, options, words):
    create_hooks(duckdb)
    cli("split", duckdb.source, *options).assert_error(2, words)


def test_a_key_of_two_documents_needs_the_name_of_one(duckdb, cli):
    create_hooks(duckdb)
    duckdb.run("CREATE TABLE twice AS SELECT doc, doc AS copy FROM hooks")
    cli("split", duckdb.source, "twice", "--by", "type").assert_error(2, "doc.type", "copy.type")


@pytest.mark.slow
def test_a_plain_split_names_the_kinds_that_a_second_key_would_part(duckdb, cli):
    create_hooks(duckdb)
    run = cli("split", duckdb.source, "-o", "tree.json").ok()
    assert "doc.payload.action would part pull_request." in " ".join(run.err.split())
    assert "opened" not in run.out + run.err.replace("Opened", "") + Path("tree.json").read_text()
    [command] = (line for line in run.err.splitlines() if line.startswith("Finer: "))
    assert "Finer" not in cli(*command.split()[2:]).ok().err
    assert sizes(sqldecomp.Tree.open("tree.json")) == SIZES


def test_odd_values_neither_hide_a_second_key_nor_make_one(duckdb):
    odd = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"
    create_hooks(duckdb, USUAL | {("pull_request", odd): 6, ("star", odd): 8})
    assert any("would part pull_request." in note for note in sqldecomp.split(duckdb.source).notes)


@pytest.mark.slow
def test_a_key_with_one_value_in_each_kind_is_not_named(duckdb):
    create_hooks(duckdb, {("pull_request", "opened"): 30, ("star", "created"): 30, ("a", None): 30})
    assert not any("--by" in note for note in sqldecomp.split(duckdb.source).notes)
    notes = sqldecomp.split(duckdb.source, by=BY).notes
    assert any(note.startswith("doc.payload.action parts no kind") for note in notes)


@pytest.mark.slow
@pytest.mark.parametrize("materialized", ["view", "table"])
def test_dbt_builds_a_typed_branch_with_its_segments_on_it(engine, materialized):
    program = dbt.find_dbt()
    create_hooks(engine)
    tree = sqldecomp.split(engine.source, by=BY)
    dbt.make_project()
    sqldecomp.dbt(tree, "models/hooks", children=True, materialized=materialized)
    add_hooks(engine, {("pull_request", "unseen"): 1})
    build = dbt.build(program, engine)
    build.assert_green()
    for name in ("opened", "closed", "other"):
        above = build.node(f"hooks_pull_request_{name}")["depends_on"]["nodes"]
        assert above == ["model.shop.hooks_pull_request"]
    child = build.node("hooks_pull_request__payload_labels")
    assert child["depends_on"]["nodes"] == ["model.shop.hooks_all"]
    assert engine.count("analytics.hooks_pull_request", "payload_number IS NOT NULL") == 36
    assert engine.count("analytics.hooks_pull_request__payload_labels") == 72


@pytest.mark.slow
def test_a_value_that_a_branch_or_its_segment_leaves_out_fails_a_dbt_test(duckdb):
    create_hooks(duckdb)
    tree = sqldecomp.split(duckdb.source, by=BY)
    dbt.make_project({"raw": ["hooks"]})
    changes = sqldecomp.dbt(tree, "models/hooks", children=True)
    dbt.create_views(duckdb, changes)
    assert dbt.failures(duckdb, changes) == {}
    duckdb.run("UPDATE hooks SET ref = 'a', merger = 1 WHERE id = 40")
    assert dbt.failures(duckdb, changes).keys() == {
        "hooks_pull_request__facts",
        "hooks_pull_request_opened__facts",
    }


@pytest.mark.parametrize(("holder", "named"), [("device", True), ("geo", False)])
def test_a_key_is_named_only_if_it_decides_a_column_of_its_own_object(duckdb, holder, named):
    def document(n):
        parts = {"device": {"category": "phone" if n < 40 else "desk"}, "geo": {"zone": 1}}
        parts[holder] |= {"size": n} if n < 40 else {}
        return json.dumps({"type": "view" if n < 100 else "sale", **parts})

    duckdb.create("t", {"doc": "JSON"}, [(document(n),) for n in range(120)])
    notes = sqldecomp.split(duckdb.source, by="type").notes
    assert any("doc.device.category would part view" in note for note in notes) == named
