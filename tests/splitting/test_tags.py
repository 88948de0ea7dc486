"""A column that names the kind gives each of its values a segment."""

import random

import numpy as np
import pandas as pd
import pytest

import sqldecomp
from tests.support import SAMPLE, planted
from tests.support.checks import assert_counts_exact, assert_views_partition
from tests.support.planted import lettered
from tests.support.tables import create_counted, named, rows_by_name, sizes

COLUMNS = {"what": "TEXT", "a": "INTEGER", "b": "TEXT", "c": "INTEGER"}
EVENTS = {
    ("FSDJump", 1, None, None): 40,
    ("Docked", None, "x", None): 25,
    ("other", None, None, 3): 5,
    ("Rare", 2, "y", 4): 4,
    (None, None, None, None): 2,
}


def by_values(values, rows=6, **options):
    frame = pd.DataFrame({"t": np.repeat(values, rows)})
    return [leaf.name for leaf in named(sqldecomp.split(frame, by="t", **options))]


def test_the_sample_has_six_kinds_and_an_empty_rest():
    tree = sqldecomp.split(SAMPLE)
    *kinds, rest = tree.to_dict()["segments"]
    assert [kind["where"] for kind in kinds] == [f"\"event_type\" = '{k['name']}'" for k in kinds]
    assert (len(kinds), rest["name"], rest["rest"], rest["rows"]) == (6, "other", True, 0)
    assert repr(tree).startswith("shop_events: 5,000 rows of 6 kinds, told apart by event_type")


def test_small_new_and_missing_kinds_are_in_other(any_engine):
    create_counted(any_engine, COLUMNS, EVENTS)
    tree = sqldecomp.split(any_engine.source, "t")
    assert rows_by_name(tree) == {"fsd_jump": 40, "docked": 25, "what_other": 5, "other": 6}
    assert "Rare" not in tree.to_json()
    result = sqldecomp.views(tree, any_engine.source)
    assert_counts_exact(any_engine, "t", tree, result)
    any_engine.insert("t", [(900, "Undocked", 1, None, None), (901, None, None, "x", None)])
    assert_views_partition(any_engine, "t", tree, result)
    assert any_engine.count("t", tree.node("other").where) == 8


def test_spellings_share_a_segment(any_engine):
    spelled = {("docked ", None, "x", None): 7, (" DOCKED", None, "x", None): 1}
    create_counted(any_engine, COLUMNS, EVENTS | spelled)
    tree = sqldecomp.split(any_engine.source, "t")
    assert rows_by_name(tree) == {"fsd_jump": 40, "docked": 33, "what_other": 5, "other": 6}
    assert any("case or padding" in note for note in tree.notes)
    assert "DOCKED" not in tree.to_json()
    tree.save("tree.json")
    assert_counts_exact(any_engine, "t", tree, sqldecomp.views("tree.json", any_engine.source))


def test_a_value_that_the_sample_missed_gets_its_segment(duckdb):
    duckdb.run(
        "CREATE TABLE t AS SELECT CASE WHEN i < 40 THEN 'rare_' || i // 5 "
        "WHEN i % 2 = 0 THEN 'even' ELSE 'odd' END AS kind, "
        "CASE WHEN i % 2 = 0 THEN i % 7 END AS a, CASE WHEN i % 2 = 1 THEN i % 5 END AS b "
        "FROM range(400000) AS r(i)"
    )
    tree = sqldecomp.split(duckdb.source)
    assert tree.sample
    assert sizes(tree) == [5] * 8 + [199_980] * 2


@pytest.mark.parametrize("placeholders", [False, True])
@pytest.mark.slow
def test_a_long_tail(placeholders):
    frame, truth = planted.long_tail(0, 4000, 25, tag=True, placeholders=placeholders)
    tree = sqldecomp.split(frame)
    assert rows_by_name(tree) == {
        **{f"kind{kind}_done": rows for kind, rows in enumerate(np.bincount(truth))},
        "other": 0,
    }
    own = tree.to_dict()["segments"][0]["facts"]["own"]
    clean, _ = planted.long_tail(0, 4000, 25)
    assert set(own) == set(clean.columns[clean[truth == 0].notna().any()])


def test_values_past_the_limit_are_counted_in_other():
    frame = pd.DataFrame({"type": np.repeat([f"t{n}" for n in range(303)], [6] * 300 + [5] * 3)})
    tree = sqldecomp.split(frame, by="type")
    assert (len(named(tree)), tree.node("other").rows) == (300, 15)
    assert "over 300 values" in tree.notes[0]
    assert all(len(line) <= 80 for line in repr(tree).splitlines())


def test_the_tag_that_people_can_read_is_taken():
    frame, truth = planted.long_tail(1, 1500, 8, tag=True)
    frame.insert(0, "type_id", truth)
    assert sqldecomp.split(frame).kind_column == "event_type"
    assert sqldecomp.split(frame, exclude="event_type").node("type_0")


@pytest.mark.parametrize("name", ["patient_id", "serial", "changeset", "device", "plan_id"])
@pytest.mark.slow
def test_an_entity_is_no_tag(name):
    frame, truth = planted.long_tail(2, 3000, 3)
    frame[name] = [f"e{kind}{row % 14}" for row, kind in enumerate(truth)]
    tree = sqldecomp.split(frame)
    assert (tree.basis, len(named(tree))) == ("shapes", 3)


@pytest.mark.slow
def test_a_column_whose_own_nulls_go_with_other_nulls_is_no_tag(public_data):
    for name in ("penguins", "rodents", "soybean", "mushroom"):
        tree = sqldecomp.split(public_data / f"{name}.csv", exclude=["class"] * (name == "soybean"))
        assert tree.kind_column not in ("sex", "roots", "spore-print-color")


@pytest.mark.parametrize("noise", [1, 8])
def test_kinds_of_one_shape_whose_tag_fixes_other_values(noise):
    rng = random.Random(0)
    plans = [("free", 0, None), ("team", 20, 5), ("enterprise", 99, 50)]
    frame = pd.DataFrame(rng.choices(plans, k=3000), columns=["tier", "price", "seats"])
    tree = sqldecomp.split(frame.join(planted.noise_table(0, 3000, noise)))
    assert rows_by_name(tree) == {**frame.tier.value_counts(), "other": 0}


def test_the_rows_own_type_beats_a_column_that_decides_more_of_the_envelope():
    rng = np.random.default_rng(0)
    events = pd.Series(rng.choice(["login", "logout", "click", "purchase"], 600))
    devices = pd.Series(rng.choice(["mobile", "desktop"], 600))
    frame = pd.DataFrame({"device_type": devices, "event_type": events})
    frame["os"], frame["browser"] = (events.str[:0].where(devices == d) + "x" for d in set(devices))
    frame["amount"] = pd.Series(rng.random(600)).where(events == "purchase")
    assert rows_by_name(sqldecomp.split(frame)) == {**events.value_counts(), "other": 0}
    unexplained = sqldecomp.split(frame.drop(columns=["amount", "device_type"]))
    assert any("--by event_type" in note for note in unexplained.notes)


def test_a_coarse_type_gives_way_to_a_finer_column_that_tells_far_more():
    frame = lettered({"u": 100, "ab": 100, "cd": 100, "ef": 100})
    frame["type"] = np.repeat(["page", "track"], [100, 300])
    frame["what"] = np.repeat(["view", "buy", "rate", "share"], 100)
    assert sqldecomp.split(frame).kind_column == "what"


@pytest.mark.parametrize(("name", "tag"), [("action", "action"), ("region", None)])
def test_a_name_like_a_tag_makes_up_for_many_optional_columns(name, tag):
    frame = lettered({"": 300, "p": 150, "pq": 150}, ["xy", "uv"])
    frame[name] = np.repeat(["first", "second"], 300)
    assert sqldecomp.split(frame).kind_column == tag


@pytest.mark.parametrize(
    ("kinds", "optional", "amounts"),
    [
        ({"": 360, "c": 100, "cr": 140}, [], [(30, 40, 50), (10, 20), (10, 20)]),
        ({"a": 510, "b": 90}, [], [range(1, 7), range(11, 17)]),
        ({"ab": 300, "cd": 260, "ef": 40}, ["xy", "uv"], [(10, 20), (30, 40), (30, 40)]),
    ],
    ids=["decides one column", "is far finer than the kinds", "follows only one kind"],
)
def test_an_amount_is_no_tag(kinds, optional, amounts):
    frame = lettered(kinds, optional)
    frame["amount"] = np.concatenate([*map(np.resize, amounts, kinds.values())])
    assert sqldecomp.split(frame).kind_column is None


def test_the_type_of_something_else_must_decide_more_than_one_column():
    frame = lettered({"a": 100, "as": 100}).assign(device_type=np.repeat(["desk", "phone"], 100))
    frame[["x", "y"]] = np.random.default_rng(0).normal(np.resize([0, 0, 9, 9], (200, 2)))
    assert sqldecomp.split(frame).kind_column is None


def test_an_amount_that_tells_a_little_more_does_not_beat_the_tag():
    frame = lettered({"ab": 285, "abxy": 15, "cd": 300})
    frame["amount"] = [*[10, 20, 30] * 95, *[500] * 15, *[1, 2, 3] * 100]
    frame["what"] = np.repeat(["sale", "fee"], 300)
    assert sqldecomp.split(frame).kind_column == "what"


def test_a_quantity_that_decides_which_amounts_are_0_is_no_tag():
    frame = pd.DataFrame({"quantity": np.resize([1, 2, 3, 4], 400)})
    for name in ("discount", "rebate", "points", "freight"):
        frame[name] = np.where(frame.quantity > 2, 1 + frame.index % 31, 0)
    assert sqldecomp.split(frame).kind_column is None


@pytest.mark.parametrize("name", ["EVENTTYPE", "messagetype"])
def test_words_that_run_together_name_the_rows_kind_too(name):
    frame = lettered({"a": 50, "ab": 50}).assign(**{name: np.repeat(["view", "buy"], 50)})
    assert sqldecomp.split(frame.join(lettered({"": 100}, ["xy", "uv"]))).kind_column == name


def test_a_code_is_a_tag_whatever_its_name():
    frame, truth = planted.long_tail(3, 2000, 5)
    frame["c"] = truth * 100 + np.where(truth == 0, np.arange(2000) % 2, 0)
    assert len(named(sqldecomp.split(frame))) == 6


def test_serial_numbers_are_in_no_rule_whatever_their_name():
    rng = np.random.default_rng(0)
    owner = rng.integers(0, 6, 600)
    frame = pd.DataFrame({"sku": [f"P07{n}247" for n in owner], "a": owner % 2, "b": owner % 3})
    assert "P07" not in "".join(leaf.where for leaf in sqldecomp.split(frame).segments)


def test_fewer_segments_group_the_values_that_are_alike():
    tree = sqldecomp.split(SAMPLE, segments=4)
    assert len(named(tree)) == 4
    assert tree.node("other").rows == 0
    assert any({"add_to_cart", "purchase"} <= set(n.name.split("_or_")) for n in tree.segments)


def test_kinds_that_fill_the_same_columns_are_grouped_first():
    frame = lettered({"a": 100, "ab": 50})
    frame["type"] = np.repeat(["sale", "gift", "refund"], 50)
    frame["shop"] = np.repeat(["north", "south", "north"], 50)
    assert rows_by_name(sqldecomp.split(frame, by="type", segments=2))["refund"] == 50


def test_more_segments_find_subtypes_within_the_kinds(engine):
    counts = {("sale", n % 2 * 100 + n % 7, "ab"[n % 2], None): 6 for n in range(14)}
    create_counted(engine, COLUMNS, counts | {("visit", None, None, n): 20 for n in range(5)})
    tree = sqldecomp.split(engine.source, segments=3, exclude="id")
    assert [(node.name, node.rows) for node in tree.nodes[1:]] == [
        ("visit", 100),
        ("sale", 84),
        ("sale_b_a", 42),
        ("sale_b_b", 42),
        ("other", 0),
    ]
    result = sqldecomp.views(tree, engine.source)
    engine.insert("t", [(900, "sale", None, None, None), (901, "sale", 3, "c", 1)])
    assert_views_partition(engine, "t", tree, result)
    assert engine.count("t_sale") == 84  # A branch holds its segments, and nothing else.


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (
            ["subscription_cancellation_requested", "paid"],
            ["paid", "subscription_cancellation_requested"],
        ),
        (
            ["HKQuantityTypeIdentifierStepCount", "HKQuantityTypeIdentifierVO2Max"],
            ["step_count", "vo2_max"],
        ),
        (["order.created", "order.created.late"], ["created", "created_late"]),
        (["all", "segments", "some"], ["t_all", "t_segments", "some"]),
        (["A", "B"], ["t_a", "t_b"]),
        (["no", "yes"], ["t_no", "t_yes"]),
        (["2fa", "login"], ["t_2fa", "login"]),
        (["C", "C#", "C++", "Java"], ["c", "c_sharp", "c_plus_plus", "java"]),
        (["not_paid", "not_shipped"], ["not_paid", "not_shipped"]),
        (["A+", "A-", "AB+"], ["a_plus", "a_minus", "ab_plus"]),
        (["*", "+", "-"], ["asterisk", "plus", "minus"]),
        (
            [
                "HKCategorySleep",
                *(f"HKQuantityTypeIdentifier{name}" for name in ("Mass", "Speed", "Steps")),
            ],
            ["category_sleep", "mass", "speed", "steps"],
        ),
        (
            ["CustomerSubscriptionPaymentMethodVerificationAttemptFailed", "Login"],
            ["customer_method_verification_attempt_failed", "login"],
        ),
        ([1, 2], ["t_1", "t_2"]),
    ],
)
def test_names(values, names):
    assert by_values(values) == names


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--by", "event_id"], ["identifier", "--as"]),
        (["--by", "nope"], ["nope"]),
        (["--by", "c*"], ["one column"]),
        (["--by", "occurred_at"], ["no value", "5 rows"]),
        (["--by", "device", "--method", "treegrow"], ["kinds"]),
    ],
)
@pytest.mark.slow
def test_a_bad_by(cli, options, words):
    cli("split", SAMPLE, *options).assert_error(2, *words)


def test_min_size_is_the_only_floor():
    frame = pd.DataFrame({"v": ["usual"] * 3000 + ["common"] * 1000 + ["rare"] * 6})
    assert sizes(sqldecomp.split(frame, segments=3, min_size=5)) == [6, 1000, 3000]
    assert sizes(sqldecomp.split(frame, by="v", min_size=7)) == [1000, 3000]
