"""`edit` changes just what it is asked to, and the segments go on partitioning the table."""

import random
import signal
from contextlib import suppress
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp import InputError, Tree
from tests.support import ROOT
from tests.support.cli import finish, started, wait_until
from tests.support.dbt import build, find_dbt, make_project
from tests.support.tables import create_counted, rows_by_name

COLUMNS = {"type": "TEXT", "page": "TEXT", "amount": "INTEGER", "pay": "TEXT"}
COUNTS = {
    ("view", "home", None, None): 14,
    ("view", "cart", None, None): 10,
    ("buy", None, 3, "card"): 9,
    ("buy", None, 47, "cash"): 7,
    ("buy", None, 95, "card"): 6,
    ("buy", None, 47, "gift"): 2,
    ("refund", None, 47, None): 6,
    ("ping", None, None, None): 3,
}
BY_TYPE = {"buy": 24, "view": 24, "refund": 6, "other": 3}


@pytest.fixture
def shop(engine):
    return _with_tree(engine)


@pytest.fixture
def local(duckdb):
    return _with_tree(duckdb)


def _with_tree(engine):
    create_counted(engine, COLUMNS, COUNTS)
    sqldecomp.split(engine.source, by="type", exclude=["id"]).save("tree.json")
    return engine


def edited(engine, **edits):
    sqldecomp.edit("tree.json", engine.source, **edits)
    return Tree.open("tree.json")


def members(engine, tree, table="t"):
    """Each segment's ids, once it is seen that each row is in one, and in the branches above."""
    with engine.connected():
        ids = {
            node: sorted(id for (id,) in engine.fetch(f"SELECT id FROM {table} WHERE {node.where}"))
            for node in tree.nodes
        }
    for node in tree.nodes:
        assert ids[node] == sorted(id for leaf in node.leaves() for id in ids[leaf])
    return {leaf.name: ids[leaf] for leaf in tree.segments}


def test_rename_merge_and_drop(local, cli):
    edits = ["--rename", "view=browse", "--merge", "buy,refund=money"]
    out = cli("edit", "tree.json", local.source, *edits, "-o", "new.json").ok().out
    assert "renamed from view" in out and "merged into money" in out
    assert rows_by_name(Tree.open("tree.json")) == BY_TYPE
    assert Tree.open("new.json").node("money").where == """"type" IN ('buy', 'refund')"""
    cli("edit", "new.json", local.source, "--drop", "browse").ok()
    assert rows_by_name(Tree.open("new.json")) == {"money": 30, "other": 27}


def test_an_added_rule_takes_all_its_rows_and_null_keeps_the_rest(shop, cli):
    sql = "amount>40 /* big */ or page like 'c%'"
    tree = edited(shop, add={"big": sql})
    assert rows_by_name(tree) == {"buy": 9, "view": 14, "refund": 0, "big": 31, "other": 3}
    assert tree.node("big").where == "(amount>40 or page like 'c%')"
    assert tree.node("other").where.count("amount>40") == 1
    assert any("No rows are in refund" in note for note in tree.notes)
    members(shop, tree)
    cli("views", "tree.json", shop.source, "--narrow").ok()
    assert shop.fetch("SELECT COUNT(*) FROM t_big") == [(31,)]
    cli("check", "tree.json", shop.source, "--views").ok()
    assert "amount>40 or page like 'c%'" in cli("show", "tree.json").ok().out
    assert "amount > 40 OR page LIKE 'c%'" in sqldecomp.sql(tree, "sqlite")
    assert rows_by_name(edited(shop, drop="big"))["other"] == 34


def test_a_split_keeps_its_rows_and_a_merge_undoes_it(local):
    before = Tree.open("tree.json")
    tree = edited(local, split="buy", by="pay")
    parts = {leaf.name: leaf.rows for leaf in tree.node("buy").children}
    assert parts == {"buy_card": 15, "buy_cash": 7, "buy_other": 2}
    assert sqldecomp.diff(before, tree).segments[0].changes == ["split"]
    assert rows_by_name(edited(local, merge="buy")) == BY_TYPE
    tree = edited(local, split="other", by="type", min_size=2)
    assert (tree.node("ping").where, tree.node("other").rows) == (""""type" = 'ping'""", 0)


def test_a_threshold_moves_on_both_sides_and_in_the_names(local):
    before = edited(local, split="buy", split_on="amount", segments=2)
    [old] = {t.text for leaf in before.node("buy").children for t in leaf.condition.thresholds}
    before = edited(local, rename={"buy_low_amount": f"buy_amount_to_{old}"})
    tree = edited(local, threshold={"amount": 50})
    parts = {leaf.name: leaf.rows for leaf in tree.node("buy").children}
    assert parts == {"buy_amount_to_50": 18, "buy_high_amount": 6}
    renames = {c.name: c.old_name for c in sqldecomp.diff(before, tree).segments}
    assert renames["buy_amount_to_50"] == f"buy_amount_to_{old}"


def test_a_binary_tree_gets_an_other_only_when_it_needs_one(local):
    grown = sqldecomp.split(local.source, method="treegrow", exclude=["id"], min_size=6)
    grown.save("tree.json")
    twins = next(n.children for n in grown.nodes if len(n.leaves()) == 2)
    tree = edited(local, merge=[node.name for node in twins])
    assert len(tree.segments) == len(grown.segments) - 1
    gone = tree.segments[0]
    assert edited(local, drop=gone.name).node("other").rows == gone.rows


def test_bad_input_leaves_the_file(local, cli):
    text = Path("tree.json").read_bytes()
    local.run("CREATE TABLE bare AS SELECT id, page FROM t")
    for arguments, words in {
        "": "nothing to edit",
        "--drop|bye": "did you mean 'buy'",
        "--drop|other": "can't be dropped",
        "--drop|buy|--drop|view|--drop|refund": "no segment",
        "--drop|buy|--split|buy": "name it once",
        "--merge|buy": "two segments",
        "--merge|buy,other": "--drop",
        "--rename|buy": "OLD=NEW",
        "--rename|buy=View!": "taken",
        "--rename|buy=segments": "taken",
        "--add|x=amount >": "check the rule of --add x",
        "--add|x=amout > 1": "amout",
        "--add|x=amount > 999": "selects no row",
        "--add|x=sum(amount) > 1": "check the rule",
        "--add|x=page::int > 1": "check the rule",
        "--add|x=t.amount > 1": "without t",
        "--add|x=true) or (true": "parentheses",
        "--add|amount>=5": "NAME=SQL",
        "--add|buy=amount > 1": "taken",
        "--split|all": "split already",
        "--split|refund": "found no split",
        "--split|buy|--by|colour": "colour",
        "--rename|buy=b|--by|pay": "--split",
        "--threshold|amount=5": "no threshold",
        "bare|--drop|buy": "column type has vanished",
    }.items():
        given = filter(None, arguments.split("|"))
        cli("edit", "tree.json", local.source, *given).assert_error(2, words)
    assert Path("tree.json").read_bytes() == text


def test_a_vanished_column_of_an_added_rule_is_named(local, cli):
    edited(local, add={"early": "id < 9"})
    local.run("ALTER TABLE t DROP COLUMN id")
    cli("edit", "tree.json", local.source, "--drop", "buy").assert_error(2, "id has vanished")
    assert not sqldecomp.check("tree.json", local.source).passed


def test_an_interrupted_run_leaves_the_file(local):
    text, slow = (
        Path("tree.json").read_bytes(),
        "x=id < (SELECT SUM(n) FROM range(99e10::int8) r(n))",
    )
    with started("edit", "tree.json", local.source, "--add", slow, "--log-sql", "log") as process:
        wait_until(lambda: Path("log").exists() and "CASE WHEN (id" in Path("log").read_text())
        process.send_signal(signal.SIGINT)
        assert finish(process).code == 130
    assert Path("tree.json").read_bytes() == text


@pytest.mark.parametrize("name", ["awkward", "awkward_ranges", "expand", "query", "xml"])
def test_a_tree_of_format_1(duckdb, name):
    stored = ROOT / "tests" / "released" / "format_1"
    duckdb.run(*((stored / f).read_text(encoding="utf-8") for f in ("tables.sql", "loaded.sql")))
    old = Tree.open(stored / "trees" / f"{name}.json")
    first, *middle, last = old.segments
    sqldecomp.edit(old, duckdb.source, merge={"ends": [first.name, last.name]}).save("tree.json")
    kept = {leaf.name: leaf.rows for leaf in middle} | {"ends": first.rows + last.rows}
    assert {k: n for k, n in rows_by_name(Tree.open("tree.json")).items() if n} == kept


@pytest.mark.slow
def test_an_edited_tree_builds_in_dbt(shop):
    edited(shop, split="buy", by="pay")
    add = {"big": "amount > 90 OR page = '{{ x }}'"}
    tree = edited(shop, drop="buy_other", merge={"mixed": ["buy_cash", "refund"]}, add=add)
    make_project({shop.default_schema: ["t"]})
    changes = sqldecomp.dbt(tree, "models/t", source=f"{shop.default_schema}.t", narrow=True)
    build(find_dbt(), shop).assert_green()
    found = {m.node: shop.count(f"analytics.{m.name}") for m in changes.models if m.node}
    assert found == {
        "all": 57,
        "buy": 9,
        "buy_card": 9,
        "mixed": 13,
        "view": 24,
        "big": 6,
        "other": 5,
    }


def test_update_after_an_edit_takes_in_new_kinds_and_no_dropped_one(local):
    local.run("INSERT INTO t SELECT 100 + n, 'gift', NULL, 10 * n, NULL FROM range(12) r(n)")
    edited(local, drop="refund", add={"big": "amount > 90"})
    tree = sqldecomp.update("tree.json", local.source)
    assert rows_by_name(tree) == {"buy": 18, "view": 24, "big": 8, "gift": 10, "other": 9}
    members(local, tree)
    assert sqldecomp.check("tree.json", local.source).passed


def test_weights_measures_and_a_window_are_counted(duckdb):
    rows = [(n, *row, count) for n, (row, count) in enumerate(COUNTS.items())]
    duckdb.create("t", {"id": "INTEGER", **COLUMNS, "n": "INTEGER"}, rows * 5)
    options = {"row_weight": "n", "measure": ["amount"], "kinds": {"pay": "category"}}
    sqldecomp.split(duckdb.source, by="type", exclude=["id"], **options).save("tree.json")
    tree = edited(duckdb, add={"big": "amount > 90"}, split="buy", by="pay", where="id > 0")
    parts = {"buy_card": 45, "buy_cash": 35, "buy_gift": 10, "big": 30}
    assert rows_by_name(tree) == parts | {
        "buy_other": 0,
        "view": 50,
        "refund": 30,
        "ping": 15,
        "other": 0,
    }
    assert tree.node("big").where == "(amount > 90)"
    assert tree.node("big").measures["amount"].sum == 30 * 95


RULES = ["amount > 40", "page = 'home' OR pay = 'card'", "id % 3 = 0", "pay IS NULL", "type < 'r'"]


def random_edit(rng, tree, step):
    names = [node.name for node in tree.nodes[1:] if not node.rest] or ["all"]
    leaf = rng.choice([leaf.name for leaf in tree.segments if leaf.rows])
    return rng.choice(
        [
            {"rename": {rng.choice(names): f"r{step}"}},
            {"merge": [rng.choices(names, k=3)]},
            {"drop": rng.choice(names)},
            {"add": {f"a{step}": rng.choice(RULES)}},
            {"split": leaf, "by": rng.choice(["pay", "page", "type"]), "min_size": 2},
            {"split": leaf, "segments": 2, "min_size": 2},
            {"threshold": {"amount": rng.randrange(100)}},
        ]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_random_edits_keep_the_partition_on_any_rows(engine, seed):
    rng = random.Random(seed)
    create_counted(engine, COLUMNS, COUNTS)
    pools = [[*{row[n] for row in COUNTS} - {None}] for n in range(4)]
    pools = [[*sorted(p), None, new] for p, new in zip(pools, ["x", "y", 20, "z"], strict=True)]
    later = {tuple(map(rng.choice, pools)): 1 for _ in range(150)}
    create_counted(engine, COLUMNS, later, "later")
    options = [{}, {"method": "treegrow"}, {"split_on": ["amount", "page"], "segments": 4}]
    tree = sqldecomp.split(engine.source, "t", exclude=["id"], min_size=5, **options[seed % 3])
    tree.save("tree.json")
    done = 0
    while done < 7:
        before, edit = members(engine, tree), random_edit(rng, tree, done)
        with suppress(InputError):
            tree, done = edited(engine, **edit), done + 1
        after = members(engine, tree)
        assert {name: len(ids) for name, ids in after.items()} == rows_by_name(tree)
        if not {"add", "threshold"} & edit.keys():
            for ids in before.values():
                pieces = [new for new in after.values() if {*new} & {*ids}]
                assert len(pieces) <= 1 or ("split" in edit and ids == before[edit["split"]])
        members(engine, tree, "later")
    sqldecomp.views(tree, engine.source)
    assert sqldecomp.check(tree, engine.source, views=True).passed
    sqldecomp.dbt(tree, "models", narrow=True)
    assert sqldecomp.report(tree).html and sqldecomp.show(tree, format="mermaid")
    assert all(sqldecomp.show(tree, node.name) for node in tree.nodes)
