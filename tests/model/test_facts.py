"""What each segment says about itself, and its name."""

import re

import pytest

import sqldecomp
from tests.support import SAMPLE
from tests.support.checks import assert_facts_exact
from tests.support.tables import create_counted, named, split

COLUMNS = {"type": "TEXT", "amount": "INTEGER", "reason": "TEXT", "shop": "TEXT"}
ORDERS = {
    **{("purchase", amount, None, "main"): 2 for amount in range(10, 50)},
    **{("refund", -amount, "broken", "main"): 1 for amount in range(1, 31)},
    **{("refund", -amount, "late", "main"): 1 for amount in range(1, 31, 3)},
}


def names(engine, columns, counts, **options):
    create_counted(engine, columns, counts)
    tree = split(engine.source, **{"method": "kinds", **options})
    return {leaf.name: leaf.rows for leaf in named(tree)}


def test_facts_in_the_json_the_tree_and_show(engine, cli):
    create_counted(engine, COLUMNS, ORDERS)
    out = cli("split", engine.source, "--exclude", "id", "-o", "tree.json").ok().out
    assert_facts_exact(engine, "t", sqldecomp.Tree.open("tree.json"))
    purchase, refund = (
        cli("show", "tree.json", name, "--json").json()["facts"] for name in ("purchase", "refund")
    )
    assert purchase["constant"] == {"type": "purchase", "shop": "main"}
    assert (purchase["always_null"], refund["always_null"]) == (["reason"], [])
    assert {"where": '"amount" <= 0', "rows": 40, "other_rows": 0} in refund["traits"]
    text = cli("show", "tree.json", "purchase").ok().out
    assert re.search(r"constant +\"type\" = 'purchase'", text)
    assert re.search(r"always NULL +reason", text)
    assert '"amount" > 0 (100.0%, elsewhere 0.0%)' in text
    assert re.search(r"refund +reason", out)


def test_one_stray_row_ends_a_constant_or_a_null_column(duckdb):
    create_counted(duckdb, COLUMNS, ORDERS | {("purchase", 20, "gift", None): 1})
    data = split(duckdb.source, method="kinds", split_on="type", segments=2).to_dict()
    [facts] = [leaf["facts"] for leaf in data["segments"] if leaf["name"] == "purchase"]
    assert facts["constant"] == {"type": "purchase"}
    assert data["segments"][0]["columns"]["reason"]["present"] == 1


def test_the_samples_segments_are_named_for_its_event_types():
    expected = {"page_view", "search", "add_to_cart", "purchase", "refund", "review"}
    assert {leaf.name for leaf in named(sqldecomp.split(SAMPLE))} == expected


def test_a_value_that_says_little_is_named_with_its_column(duckdb):
    counts = {(1, 5): 30, (0, 6): 20}
    found = names(duckdb, {"HasPaid": "INTEGER", "n": "INTEGER"}, counts, segments=2)
    assert found == {"has_paid_1": 30, "has_paid_0": 20}


def test_presence_gives_a_name(duckdb):
    counts = {(i / 2,): 1 for i in range(30)} | {(None,): 20}
    found = names(duckdb, {"fee": "REAL"}, counts, method="treegrow")
    assert found == {"no_fee": 20, "has_fee": 30}


@pytest.mark.parametrize("nulls", [0, 40])
def test_a_name_is_true_of_the_nulls_in_its_segment(duckdb, nulls):
    counts = {(v, v > 10, v > 10): 5 for v in (1, 2, 3, 17, 18, 19)} | {(None, True, True): nulls}
    create_counted(duckdb, {"v": "INTEGER", "a": "BOOLEAN", "b": "BOOLEAN"}, counts)
    # Each flag is now wrong in a tenth of the rows, so no trait can lend its name.
    duckdb.run(
        "UPDATE t SET a = NOT a WHERE id % 10 = 0", "UPDATE t SET b = NOT b WHERE id % 10 = 1"
    )
    tree = split(duckdb.source, method="kinds", split_on="v", segments=2, structure_weight=0)
    assert tree.segments[1].name == ("mostly_no_v" if nulls else "high_v")


def test_titanic_has_few_segments_that_can_be_named(public_data):
    tree = sqldecomp.split(public_data / "titanic.csv")
    assert [(leaf.name, leaf.where) for leaf in tree.root.named_leaves()] == [
        ("low_fare", '"Fare" <= 9.7'),
        ("mid_fare", '"Fare" > 9.7 AND "Fare" <= 18'),
        ("high_fare_pclass_1", '"Fare" > 18 AND "Pclass" = 1'),
        ("high_fare_pclass_2_or_3", '"Fare" > 18 AND "Pclass" IN (2, 3)'),
    ]
    assert any("--segments N gives more" in note for note in tree.notes)
    # A trait's bound is a bin's edge, and would seem to contradict the rule's.
    traits = [t["where"] for node in tree.to_dict()["segments"] for t in node["facts"]["traits"]]
    assert not any(re.search('"Fare" [<>]', trait) for trait in traits)


def test_a_sparse_columns_ordinary_values_are_no_exceptions():
    page = sqldecomp.show(sqldecomp.split(SAMPLE, segments=1), "all")
    assert "Exceptions" in page
    assert '"rating" IN' not in page
