"""Thresholds and value sets: which are chosen, and on which side each row falls."""

import random
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.counting.survey.rounding import midway, roundest
from sqldecomp.model.values import Type, parse
from tests.support.checks import assert_counts_exact, assert_facts_exact, assert_views_partition
from tests.support.tables import create_counted, named, split

SEARCHES = ["kinds", "homogeneity"]
FLOAT = "DOUBLE PRECISION"
# type, the values on the low side, those on the high side, the threshold
THRESHOLDS = {
    "integer": ("INTEGER", [1, 2, 17], [43, 50, 60], "30"),
    "a row on it": (FLOAT, [7.25, 25.9292, 26], [26.25, 30, 512.3], "26"),
    "no room": (FLOAT, [0.1, 0.2, 0.3], [0.1 + 0.2, 0.4, 0.5], "0.3"),
    "float4": ("REAL", [0.01, 0.05, 0.1], [0.11, 0.2, 0.3], "0.1"),
    "decimal": ("DECIMAL(38, 10)", [1, 2, "9" * 27 + ".1"], ["9" * 27 + ".1000000001"], None),
    "widest integers": ("BIGINT", [-(2**63), 0, 2**53], [2**53 + 1, 2**63 - 1], str(2**53)),
    "NaN is highest": (FLOAT, ["-Infinity", -2.5, -1], [1.5, "Infinity", "NaN"], "0"),
    "only NaN is higher": (FLOAT, [1, 1e308, "Infinity"], ["NaN"], "Infinity"),
    "date": ("DATE", ["-infinity", "2023-12-20"], ["2024-01-09", "infinity"], "2023-12-31"),
    "time": ("TIME", ["08:00:00", "11:41:07"], ["12:00:01", "24:00:00"], "12:00:00"),
    "zoned timestamp": (
        "TIMESTAMPTZ",
        ["2024-02-03 04:05:06+00", "2024-03-01 01:00:00+01"],
        ["2024-03-01 00:00:00.000001+00", "2025-01-01 00:00:00+00"],
        "2024-03-01T00:00:00+00:00",
    ),
}


@pytest.mark.parametrize(
    ("type_", "low", "high", "expected"),
    [
        (Type.INTEGER, "13", "18", "15"),
        (Type.INTEGER, "3", "8", "5"),
        (Type.INTEGER, "-7", "-3", "-5"),
        (Type.INTEGER, "-70", "3", "0"),
        (Type.INTEGER, "-3", "0", "-3"),
        (Type.INTEGER, "99", "100", "99"),
        (Type.INTEGER, "870", "1200", "1000"),
        (Type.FLOAT64, "0.31", "0.8", "0.5"),
        (Type.FLOAT64, "25.9292", "26.25", "26"),
        (Type.FLOAT64, "1.7e308", "Infinity", "1.7e+308"),
        (Type.FLOAT32, "3.3e38", "NaN", "3.3e+38"),
        (Type.FLOAT32, "0.099", "0.1", "0.099"),
        (Type.DECIMAL, "10.4625", "10.5", "10.47"),
        (Type.DATE, "2024-02-10", "2024-03-05", "2024-02-29"),
        (Type.TIME, "23:59:59.5", "24:00:00", "23:59:59.5"),
        (Type.TIMESTAMP, "2024-02-03 04:05:06", "2024-02-03 05:30:00", "2024-02-03T05:00:00"),
    ],
)
def test_the_roundest_threshold(type_, low, high, expected):
    assert roundest(parse(type_, low), parse(type_, high)).text == expected


@pytest.mark.parametrize("type_", [Type.FLOAT32, Type.FLOAT64, Type.DECIMAL])
def test_rounding_never_moves_a_value_across(type_):
    rng = random.Random(0)
    for _ in range(300):
        start = rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20)
        end = start + abs(start) * 10 ** rng.uniform(-6, 2)
        low, high = parse(type_, repr(start)), parse(type_, repr(end))
        for threshold in (roundest(low, high), midway(low, high)):
            assert low.magnitude() <= threshold.magnitude() < high.magnitude()


def test_a_cut_lies_in_the_middle_of_a_wide_gap():
    customers = Path(__file__).parents[2] / "examples" / "customers.csv"
    tree = sqldecomp.split(customers, exclude=["revenue"])
    assert (tree.node("high_basket").where, tree.node("high_basket").rows) == ('"basket" > 150', 69)


@pytest.mark.parametrize("rare", [0, 2])
def test_a_few_whole_numbers_are_listed_unless_one_is_rare(duckdb, rare):
    counts = {(1, "a"): 30, (2, "b"): 20, (3, "b"): 20, (4, "b"): rare}
    create_counted(duckdb, {"v": FLOAT, "side": "TEXT"}, counts)
    tree = split(duckdb.source, method="kinds", split_on="v", segments=2)
    assert [len(leaf.condition.listed) for leaf in named(tree)] == ([0, 0] if rare else [1, 2])
    duckdb.insert("t", [(1000, 1.5, "a"), (1001, None, "a")])
    rows = [duckdb.count("t", leaf.where) for leaf in tree.segments]
    assert sum(rows) == tree.rows + 2
    assert rare or (rows, tree.segments[0].name) == ([30, 40, 2], "v_1")


@pytest.mark.slow
@pytest.mark.parametrize("case", THRESHOLDS)
def test_a_threshold_cuts_alike_in_counts_file_and_views(engine, case):
    type_, low, high, threshold = THRESHOLDS[case]
    counts = {(v, "low"): 10 for v in low} | {(v, "high"): 11 for v in high} | {(None, "high"): 7}
    create_counted(engine, {"v": type_, "side": "TEXT"}, counts)
    options = {"kinds": {"v": "number"}, "split_on": "v", "segments": 2}
    split(engine.source, method="kinds", **options).save("tree.json")
    tree = sqldecomp.Tree.open("tree.json")
    left, right = named(tree)
    assert (left.rows, right.rows) == (10 * len(low), 11 * len(high) + 7)
    assert left.condition.at_most.text == (threshold or low[-1])
    result = sqldecomp.views(tree, engine.source)
    with engine.connected():
        assert_counts_exact(engine, "t", tree, result)
        assert_views_partition(engine, "t", tree, result)
        assert_facts_exact(engine, "t", tree)


@pytest.mark.parametrize("method", SEARCHES)
def test_null_goes_to_the_side_that_it_resembles(duckdb, method):
    counts = {(v, "low"): 10 for v in (1, 2, 3, None)} | {(v, "high"): 10 for v in (7, 8, 9)}
    create_counted(duckdb, {"v": "INTEGER", "side": "TEXT"}, counts)
    tree = split(duckdb.source, method=method, split_on="v", segments=2, kinds={"v": "number"})
    sides = {leaf.rows: duckdb.count("t", f"side = 'low' AND {leaf.where}") for leaf in named(tree)}
    assert sides == {40: 40, 30: 0}


def test_a_threshold_is_rounded_within_its_own_node(duckdb):
    """The values 96 and 104 lie in the gap, but only among other rows."""
    counts = {("a", v / 2, "low", None): 1 for v in range(90, 130)}
    counts |= {("a", v / 2, "high", None): 1 for v in range(270, 310)}
    counts |= {("b", v, None, "set"): 20 for v in (40, 96, 104, 160)}
    create_counted(duckdb, {"g": "TEXT", "v": FLOAT, "side": "TEXT", "extra": "TEXT"}, counts)
    tree = split(duckdb.source, method="kinds", split_on=["g", "v"], segments=3)
    [low] = [leaf for leaf in named(tree) if leaf.condition.at_most]
    assert (low.rows, low.condition.at_most.text) == (40, "100")


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize("values", [5, 20], ids=["every set is tried", "too many to try"])
@pytest.mark.slow
def test_a_set_gathers_values_that_behave_alike(engine, method, values):
    inside = {f"v{i:02d}" for i in range(values) if i % 3 == 1}
    counts = {(f"v{i:02d}", f"v{i:02d}" in inside): 10 + i for i in range(values)}
    create_counted(engine, {"v": "TEXT", "flag": "BOOLEAN"}, counts)
    tree = split(engine.source, method=method, split_on="v", segments=2)
    left, right = named(tree)
    assert {value.text for value in left.condition.only} == inside
    engine.insert("t", [(1000, "unseen", True), (1001, None, True)])
    # A side with too many values to list stays open, and the NULL goes to `other` either way.
    unseen = int(values - len(inside) > 12)
    assert engine.count("t", right.where) == right.rows + unseen
    assert engine.count("t", tree.node("other").where) == 2 - unseen


@pytest.mark.parametrize("method", SEARCHES)
def test_a_set_names_no_rare_value(duckdb, method):
    counts = {("a", True): 30, ("b", False): 30, ("c", False): 30, ("rare", True): 4}
    create_counted(duckdb, {"v": "TEXT", "flag": "BOOLEAN"}, counts)
    tree = split(duckdb.source, method=method, split_on="v", segments=2)
    assert "rare" not in tree.to_json()
