"""`check`, `update` and `edit` on kinds within kinds, and how often they read the table."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.model.tree import Unnamed
from tests.released.contents import JSON_TYPES
from tests.released.test_format_2 import STORED, events
from tests.support.checks import assert_counts_exact
from tests.support.hooks import BY, USUAL, add_hooks, create_hooks, reads_of, sizes

TREE = Path("tree.json")
ODD = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"


def new_kinds(engine, **options):
    findings = sqldecomp.check(TREE, engine.source, **options).findings
    return [
        (f.message.split()[2], f.segment) for f in findings if f.kind == "new kind" and f.failed
    ]


def updated(engine, table="hooks"):
    sqldecomp.update(TREE, engine.source)
    tree = sqldecomp.Tree.open(TREE)
    assert_counts_exact(engine, table, tree)
    assert sqldecomp.check(TREE, engine.source).passed
    return tree


def above_rows():
    return TREE.read_text(encoding="utf-8").partition('\n "rows":')[0].splitlines()


@pytest.fixture
def hooks(duckdb):
    create_hooks(duckdb)
    sqldecomp.split(duckdb.source, by=BY).save(TREE)
    return duckdb


@pytest.mark.slow
def test_new_kinds_are_found_under_every_node(engine):
    create_hooks(engine)
    sqldecomp.split(engine.source, by=BY).save(TREE)
    news = {("pull_request", "reopened"): 6, ("star", "deleted"): 5, ("fork", "made"): 5}
    add_hooks(engine, news | {("issue", "opened"): 7, ("issue", "edited"): 5, ("issue", None): 1})
    assert new_kinds(engine) == [
        ("pull_request_reopened", "pull_request_other"),
        ("star_created", "star"),
        ("star_deleted", "star"),
        ("issue", "other"),
        ("fork", "other"),
    ]
    assert sizes(tree := updated(engine)) == {
        "push": 40,
        "pull_request": 41,
        "pull_request_opened": 20,
        "pull_request_closed": 12,
        "pull_request_reopened": 6,
        "pull_request_other": 3,
        "star": 15,
        "star_created": 10,
        "star_deleted": 5,
        "star_other": 0,
        "issue": 13,
        "issue_opened": 7,
        "issue_edited": 5,
        "issue_other": 1,
        "fork": 5,
        "other": 0,
    }
    assert "payload_issue_size" in [output.name for output in tree.node("issue").outputs]


def unnamed():
    return {node.name: node.unnamed for node in sqldecomp.Tree.open(TREE).nodes if node.unnamed}


@pytest.mark.slow
def test_odd_values_go_to_the_other_of_their_own_node(engine, cli):
    odd = {("pull_request", ODD): 50, ("pull_request", "/zork/1"): 1, ("star", ODD): 6}
    create_hooks(engine, USUAL | odd | {(ODD, "opened"): 7, (ODD, "closed"): 5})
    runs = [cli("split", engine.source, "--by", BY[0], "--by", BY[1], "-o", TREE).ok()]
    assert "Odd values of doc.payload.action" in runs[0].err
    expected = {"pull_request_other": 54, "star": 16, "other": 12}
    assert expected.items() <= sizes(sqldecomp.Tree.open(TREE)).items()
    counted = {"all": Unnamed(odd=1), "pull_request": Unnamed(rare=1, odd=2)}
    assert unnamed() == counted
    assert "Nothing has changed" in cli("update", TREE, engine.source).ok().out

    news = {("pull_request", "reopened"): 6, ("star", "deleted"): 5, ("pull_request", "/zork/2"): 9}
    add_hooks(engine, news)
    runs.append(cli("check", TREE, engine.source, "--log-sql", "check.sql"))
    found = [name for name, _ in new_kinds(engine)]
    assert found == ["pull_request_reopened", "star_created", "star_deleted"]
    runs.append(cli("check", TREE, engine.source, "--accept").ok())
    assert unnamed()["pull_request"] == Unnamed(rare=1, large=1, odd=3)
    runs.append(cli("update", TREE, engine.source, "--log-sql", "update.sql").ok())
    expected = {"pull_request_reopened": 6, "pull_request_other": 63, "star_other": 6}
    assert expected.items() <= sizes(updated(engine)).items()
    assert unnamed() == counted | {"pull_request": Unnamed(rare=1, odd=3), "star": Unnamed(odd=1)}
    runs.append(cli("edit", TREE, engine.source, "--drop", "pull_request_closed").ok())
    assert unnamed()["pull_request"] == Unnamed(rare=1, large=1, odd=3)
    written = [run.out + run.err for run in runs]
    written += [Path(file).read_text() for file in (TREE, "check.sql", "update.sql")]
    assert not [text for text in written if ODD[:8] in text or "zork" in text]


@pytest.mark.parametrize("by_edit", [False, True])
def test_a_second_key_of_any_name_is_judged_value_by_value(duckdb, by_edit):
    rows = [("order", "placed")] * 60 + [("order", "paid")] * 60 + [("order", ODD)] * 10
    duckdb.create("t", {"kind": "TEXT", "what": "TEXT"}, rows + [("visit", "start")] * 9)
    sqldecomp.split(duckdb.source, by="kind" if by_edit else ["kind", "what"]).save(TREE)
    if by_edit:
        sqldecomp.edit(TREE, duckdb.source, split="order", by="what")
    duckdb.insert("t", [("order", "sent")] * 5)
    assert {"order_sent": 5, "order_other": 10}.items() <= sizes(updated(duckdb, "t")).items()
    assert ODD[:8] not in TREE.read_text()


def test_a_known_kind_in_other_is_not_counted_as_one_more(duckdb):
    rows = [("order", "placed")] * 8 + [("order", "paid")] * 6 + [("order", None), ("poll", None)]
    duckdb.create("steps", {"kind": "TEXT", "step": "TEXT"}, rows + [("visit", "start")] * 7)
    shutil.copy(STORED / "split_by_step.json", TREE)
    assert updated(duckdb, "steps").root.unnamed == Unnamed(rare=1)


@pytest.mark.slow
def test_an_accepted_kind_waits_for_update(hooks):
    add_hooks(hooks, {("pull_request", "reopened"): 6})
    assert sqldecomp.check(TREE, hooks.source, accept=True).passed
    assert new_kinds(hooks) == []
    assert sizes(updated(hooks))["pull_request_reopened"] == 6


@pytest.mark.slow
def test_a_branch_that_edit_made_takes_new_kinds(duckdb):
    create_hooks(duckdb)
    sqldecomp.split(duckdb.source, by="type").save(TREE)
    sqldecomp.edit(TREE, duckdb.source, split="pull_request", by=["payload.action"])
    add_hooks(duckdb, {("pull_request", "reopened"): 6, ("star", "deleted"): 5})
    assert new_kinds(duckdb) == [("pull_request_reopened", "pull_request_other")]
    assert updated(duckdb).node("pull_request_reopened").parent.name == "pull_request"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"drop": "pull_request_closed"}, {"pull_request": 35, "pull_request_other": 15}),
        ({"drop": ["pull_request_closed", "pull_request_opened"]}, {"pull_request": 35}),
        ({"drop": "pull_request_other"}, {"pull_request": 32, "other": 3}),
        ({"merge": "pull_request_other,star=a"}, {"a": 13, "pull_request": 32}),
        ({"merge": "pull_request"}, {"pull_request": 35}),
        ({"merge": "pull_request_opened,pull_request_closed=a"}, {"a": 32, "pull_request": 35}),
        ({"merge": "pull_request_opened,star=a"}, {"a": 30, "pull_request_other": 3}),
        ({"merge": "pull_request,star=a"}, {"a": 45, "other": 0}),
        ({"add": "a=id >= 72"}, {"a": 13, "pull_request_other": 0}),
        (
            {"split": "pull_request_other", "by": "payload.action", "min_size": 2},
            {"pull_request_locked": 2, "pull_request_other": 1},
        ),
    ],
)
@pytest.mark.slow
def test_an_edit_keeps_the_partition_and_update_leaves_it(hooks, edit, expected):
    edited = sizes(sqldecomp.edit(TREE, hooks.source, **edit))
    assert expected.items() <= edited.items()
    assert sizes(updated(hooks)) == edited


def test_an_other_is_not_merged_with_its_own_siblings(hooks, cli):
    run = cli("edit", TREE, hooks.source, "--merge", "pull_request_other,pull_request_closed")
    run.assert_error(2, "--drop sends a segment there")


def test_the_branches_of_a_released_tree_take_new_kinds(duckdb):
    """Release 0.2.0 made it of these rows: `split --by kind`, then `edit --split` by `step`.

    The strays of `order` go to `other`, and those of `visit` to a segment like any.
    """
    rows = [("order", "placed")] * 8 + [("order", "paid")] * 6
    rows += [("visit", "start")] * 7 + [("visit", "end")] * 5 + [("visit", "idle")] * 2
    duckdb.create("steps", {"kind": "TEXT", "step": "TEXT"}, rows)
    shutil.copy(STORED / "split_by_step.json", TREE)
    before = sizes(sqldecomp.Tree.open(TREE))
    duckdb.insert("steps", [("order", "sent"), ("visit", "scroll")] * 5)
    assert new_kinds(duckdb) == [("order_sent", "other"), ("visit_scroll", "visit_other")]
    news = {"order": 19, "order_sent": 5, "visit": 19, "visit_scroll": 5}
    assert sizes(updated(duckdb, "steps")) == before | news


def test_a_released_branch_gets_typed_columns_only_from_update(duckdb):
    duckdb.create("events", {"id": "INTEGER", "payload": "JSON"}, events())
    sqldecomp.Tree.open(STORED / "trees" / "edited_split.json").save(TREE)
    before = sqldecomp.views(TREE, duckdb.source, children=True)
    assert duckdb.columns("events_order") == ["id", "payload"]
    sqldecomp.update(TREE, duckdb.source)
    after = sqldecomp.views(TREE, duckdb.source, children=True, replace=True)
    assert "total" in duckdb.columns("events_order")
    gained = {view.name for view in after.created} - {view.name for view in before.created}
    assert {name for name in gained if not name.endswith("__marks")} == {"events_order__items"}


@pytest.mark.parametrize("command", [sqldecomp.update, sqldecomp.check])
@pytest.mark.slow
def test_new_kinds_cost_no_further_read(duckdb, command, monkeypatch):
    """The sample, the kinds' values and the tally."""
    monkeypatch.setattr("sqldecomp.counting.sampling.sample_size", lambda rows, _: rows // 2)
    create_hooks(duckdb)
    sqldecomp.split(duckdb.source, by=BY, log_sql="split.sql").save(TREE)
    assert len(reads_of("hooks", "split.sql")) == 3
    add_hooks(duckdb, {("pull_request", "reopened"): 6, ("fork", "a"): 5, ("fork", "b"): 5})
    command(TREE, duckdb.source, log_sql="again.sql")
    assert len(reads_of("hooks", "again.sql")) == 3


def test_more_rows_of_the_same_change_nothing_to_review(hooks):
    before = above_rows()
    add_hooks(hooks, {("pull_request", "opened"): 9, ("push", None): 30})
    assert updated(hooks).rows == 124
    assert above_rows() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("by", "news"), [(None, ["public_event"]), (BY, ["issues_event_reopened", "public_event"])]
)
@pytest.mark.parametrize("engine", ["duckdb"], indirect=True)
@pytest.mark.exhaustive("postgres", "None")
def test_the_next_hour_of_github_only_adds_to_what_is_reviewed(engine, public_data, by, news):
    def land(hour):
        with gzip.open(public_data / "github" / f"hour{hour}.jsonl.gz", "rt") as lines:
            engine.insert("events", [(line.replace("\\u0000", ""),) for line in lines])

    def reviewed():
        rules = json.loads(TREE.read_bytes())["rules"]
        typed = {(r["name"], c["name"], c["form"]) for r in rules for c in r.get("typed", ())}
        return typed | {(r["name"], r["where"]) for r in rules if not r.get("rest")}

    engine.create("events", {"doc": JSON_TYPES[engine.dialect]})
    land(0)
    sqldecomp.split(engine.source, by=by).save(TREE)
    lines = above_rows()
    sqldecomp.update(TREE, engine.source)
    assert above_rows() == lines
    before = reviewed()
    land(1)
    assert [name for name, _ in new_kinds(engine)] == news
    tree = sqldecomp.update(TREE, engine.source)
    assert_counts_exact(engine, "events", tree)
    assert before < reviewed()
    shutil.copy(TREE, "first.json")
    sqldecomp.update(TREE, engine.source)
    assert TREE.read_bytes() == Path("first.json").read_bytes()
