"""A table with --row-weight gives the tree of its unrolled rows."""

import json
import random
from collections import Counter

import pytest

import sqldecomp
from sqldecomp.counting import sampling
from sqldecomp.errors import InputError
from tests.support import METHODS, seeds
from tests.support.tables import random_table, rows_by_name

SHOP = {"kind": "TEXT", "page": "TEXT", "amount": "INTEGER", "coupon": "TEXT", "reason": "TEXT"}


def shop(seed):
    """Return three kinds of rows, each with a weight. A fourth kind weighs nothing."""
    rng = random.Random(seed)
    rows = [("view", page, None, None, None) for page in ("home", "cart", "help")]
    rows += [("sale", None, rng.randint(5, 90), rng.choice("ab"), None) for _ in range(14)]
    rows += [("refund", None, -rng.randint(5, 90), None, why) for why in ("late", "broken")]
    return [(*row, rng.choice([1, 3, 8, 30])) for row in rows] + [("ghost", "x", 1, "z", "y", 0)]


def create_both(engine, columns, rows):
    engine.create("packed", {**columns, "n": "BIGINT"}, rows)
    engine.create("unrolled", columns, [row[:-1] for row in rows for _ in range(row[-1])])


def assert_same_tree(engine, **options):
    trees = (
        sqldecomp.split(engine.source, "packed", row_weight="n", **options),
        sqldecomp.split(engine.source, "unrolled", **options),
    )
    packed, unrolled = ({**tree.to_dict(), "source": None, "cost": None} for tree in trees)
    assert packed == unrolled
    return trees[0]


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.exhaustive(
    "spark homogeneity", "trino homogeneity", "spark treegrow", "trino treegrow"
)
def test_every_engine_gives_the_tree_of_the_unrolled_rows(any_engine, method):
    create_both(any_engine, SHOP, shop(1))
    assert len(assert_same_tree(any_engine, method=method).segments) > 2


@pytest.mark.parametrize("seed", seeds(range(9), quick=3))
def test_random_weights_give_the_tree_of_the_unrolled_rows(duckdb, seed):
    columns, rows, _ = random_table(seed)
    rng = random.Random(seed)
    del columns["id"]
    create_both(duckdb, columns, [(*row, rng.choice([0, 1, 1, 2, 7, 20])) for row in rows])
    assert_same_tree(duckdb, method=METHODS[seed % 3], segments=4)


def test_shapes_subtypes_and_the_profile_count_by_weight(engine):
    create_both(engine, SHOP, shop(2))
    assert assert_same_tree(engine, exclude=["kind"]).basis == "shapes"
    assert assert_same_tree(engine, segments=4).basis == "column"
    packed = sqldecomp.profile(engine.source, "packed", row_weight="n").to_dict()
    assert packed["columns"] == sqldecomp.profile(engine.source, "unrolled").to_dict()["columns"]


def test_json_keys_are_found_by_weight(engine):
    pairs = [{"key": "size", "value": 1}, {"key": "size", "value": 2}]
    documents = [({"page": "home"}, 30), ({"amount": 5, "tags": pairs}, 20), ({"rare": 1}, 2)]
    type = "JSONB" if engine.dialect == "postgres" else "JSON"
    create_both(engine, {"payload": type}, [(json.dumps(doc), n) for doc, n in documents])
    tree = assert_same_tree(engine, expand=["payload"])
    assert tree.root.tallies["payload.tags.size"].present == 20


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.exhaustive(
    "spark homogeneity", "trino homogeneity", "spark treegrow", "trino treegrow"
)
def test_huge_weights_overflow_nothing(any_engine, method):
    rows = shop(3)
    factor = 10**15 // sum(row[-1] for row in rows)
    for table, scale in (("large", 10**4), ("huge", factor)):
        any_engine.create(table, {**SHOP, "n": "BIGINT"}, [(*r[:-1], r[-1] * scale) for r in rows])
    options = {"method": method, "row_weight": "n", "segments": 4, "measure": "amount"}
    large, huge = (sqldecomp.split(any_engine.source, t, **options) for t in ("large", "huge"))
    assert [(n.where, n.rows // 10**4 * factor) for n in large.nodes] == [
        (n.where, n.rows) for n in huge.nodes
    ]
    if total := huge.root.measures["amount"].sum:
        assert total == factor * sum((row[2] or 0) * row[-1] for row in rows)


def test_a_sample_is_drawn_by_weight(any_engine, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 200)
    rows = [("view", f"p{i % 3}", None, None, None, 2) for i in range(500)]
    rows.append(("sale", None, 5, "a", None, 3000))
    any_engine.create("t", {**SHOP, "n": "INTEGER"}, rows)
    exact, rough = (
        sqldecomp.split(any_engine.source, "t", row_weight="n", estimate=e) for e in (False, True)
    )
    assert 170 < exact.sample.rows < 230
    assert rough.sample == exact.sample
    assert rows_by_name(exact) == {"sale": 3000, "view": 1000, "other": 0}
    assert rough.node("sale").rows == pytest.approx(3000, rel=0.15)


def test_bad_weights_are_refused_with_the_cause(any_engine):
    columns = {"kind": "TEXT", "gap": "INTEGER", "minus": "INTEGER", "half": "DOUBLE PRECISION"}
    columns |= {"vast": "DOUBLE PRECISION", "many": "BIGINT", "zero": "INTEGER"}
    rows = [("a", None, -1, 0.5, 1e30, 10**15, 0), ("b", 1, 1, 2.0, 1.0, 10**15, 0)]
    any_engine.create("t", columns, rows)
    causes = {"gap": "NULL in 1 row;", "minus": "negative in 1 row;", "half": "no whole number"}
    causes |= {"vast": "over 1,000,", "many": "adds up to more", "kind": "not a number"}
    for name, cause in (causes | {"zero": "weight above 0", "nope": "nope"}).items():
        with pytest.raises(InputError, match=cause):
            sqldecomp.split(any_engine.source, "t", row_weight=name)
    assert (
        sqldecomp.profile(any_engine.source, "t", row_weight="half", where="gap = 1").tree.rows == 2
    )


def test_a_value_that_only_its_weight_repeats_is_not_quoted(duckdb):
    rows = [(f"zq{chr(97 + i)}x", "ab"[i % 2], 1000) for i in range(20)]
    duckdb.create("t", {"handle": "TEXT", "plan": "TEXT", "n": "INTEGER"}, rows)
    for method in METHODS:
        assert "zq" not in sqldecomp.split(duckdb.source, row_weight="n", method=method).to_json()
    vouched = sqldecomp.split(duckdb.source, row_weight="n", kinds={"handle": "category"})
    assert "zq" in vouched.to_json()


def test_check_and_views_take_the_weight_from_the_tree(engine, cli):
    rows = [*shop(4), ("view", "home", 7, None, None, 0)]
    engine.create("t", {**SHOP, "n": "INTEGER"}, rows)
    out = cli("split", engine.source, "t", "--row-weight", "n", "-o", "tree.json").ok().out
    assert "Each stored row counts as often as n says." in out
    made = sqldecomp.views("tree.json", engine.source, narrow=True)
    sales = Counter({view.node: view.rows for view in made.created})["sale"]
    assert (sales, made.notes) == (sum(row[-1] for row in rows if row[0] == "sale"), [])
    assert sqldecomp.check("tree.json", engine.source, views=True).findings == []

    engine.run("UPDATE t SET n = 50 * n WHERE kind = 'sale'")
    grown = sqldecomp.check("tree.json", engine.source)
    assert (grown.passed, grown.today.node("sale").rows) == (False, 50 * sales)
    engine.run("UPDATE t SET n = -1 WHERE kind = 'ghost'")
    with pytest.raises(InputError, match="negative"):
        sqldecomp.check("tree.json", engine.source)


def test_update_names_a_new_kind_by_its_weight_and_recounts_the_measures(duckdb):
    duckdb.create("t", {**SHOP, "n": "INTEGER"}, shop(4))
    tree = sqldecomp.split(duckdb.source, "t", row_weight="n", measure="amount")
    assert sqldecomp.update(tree, duckdb.source).to_json() == tree.to_json()
    duckdb.insert("t", [("gift", None, 10, None, None, 40)] * 5)
    updated = sqldecomp.update(tree, duckdb.source)
    gift = updated.node("gift")
    assert (gift.rows, gift.measures["amount"].sum) == (200, 2000)
    assert [column.name for column in updated.columns] == list(SHOP)
