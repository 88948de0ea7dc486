"""What every search must do: sizes, allowed columns, and one tree for one table."""

import itertools

import numpy as np
import pandas as pd
import pytest

import sqldecomp
from tests.support import METHODS, planted, reference, seeds
from tests.support.checks import assert_counts_exact, assert_facts_exact
from tests.support.tables import (
    create_counted,
    create_from_frame,
    create_pets,
    named,
    numbered,
    random_table,
    sizes,
    split,
    split_columns,
)

SEARCHES = ["kinds", "homogeneity"]
slow = pytest.mark.slow


def portable(tree):
    """The tree file's nodes, without their SQL."""
    data = tree.to_dict()
    nodes = data["segments"] + data["branches"]
    return [{key: node[key] for key in node if key not in ("where", "facts")} for node in nodes]


@pytest.mark.parametrize("method", ["kinds", pytest.param("homogeneity", marks=slow), "treegrow"])
@pytest.mark.slow
def test_the_same_tree_on_both_engines_and_in_any_row_order(duckdb, postgres, method):
    frame, _ = planted.planted(3, rows=400, noise=3, timestamps=True)
    frame = frame.iloc[:, 8:]
    create_from_frame(duckdb, frame)
    create_from_frame(postgres, frame.sample(frac=1, random_state=0))
    trees = [split(engine.source, method=method, segments=5) for engine in (duckdb, postgres)]
    assert len(named(trees[0])) > 3
    assert portable(trees[0]) == portable(trees[1])
    assert_facts_exact(duckdb, "t", trees[0])
    assert_facts_exact(postgres, "t", trees[1])


@pytest.mark.slow
@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize("seed", range(200, 204))
def test_ties_break_alike_everywhere(duckdb, postgres, method, seed):
    columns, rows, _ = random_table(seed)
    duckdb.create("t", columns, numbered(rows))
    postgres.create("t", columns, numbered(rows)[::-1])
    trees = [split(e.source, method=method, segments=4, min_size=2) for e in (duckdb, postgres)]
    assert portable(trees[0]) == portable(trees[1])


@pytest.mark.parametrize("method", SEARCHES)
def test_as_many_segments_as_asked_even_on_noise(method):
    tree = sqldecomp.split(planted.noise_table(0, 300, 4), method=method, segments=7)
    assert len(named(tree)) == 7
    assert not any("segments" in note for note in tree.notes)
    assert sorted(node.order for node in tree.nodes if node.children) == [1, 2, 3, 4, 5, 6]
    assert all(node.order > node.parent.order for node in tree.nodes[1:] if node.children)


@pytest.mark.parametrize("method", SEARCHES)
def test_segments_are_packed_when_they_only_just_fit(method):
    frame = pd.DataFrame({"x": [i / 2 for i in range(60)], "y": [i < 23 for i in range(60)]})
    assert sizes(sqldecomp.split(frame, method=method, segments=4, min_size=15)) == [15] * 4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("min_size", "found", "reason"),
    [
        (5, 3, "Only 3 of 9 segments: no further split leaves 5 rows on each side"),
        (30, 3, "Only 3 of 9 segments: no more of 30 rows fit"),
        (46, 1, "Not split: two segments of 46 rows don't fit"),
    ],
)
def test_fewer_segments_come_with_the_reason(duckdb, method, min_size, found, reason):
    create_counted(duckdb, {"v": "TEXT"}, {("a",): 30, ("b",): 30, ("c",): 30})
    tree = split(duckdb.source, method=method, segments=9, min_size=min_size)
    assert len(named(tree)) == found
    assert any(reason in note for note in tree.notes)


@pytest.mark.parametrize("method", METHODS)
def test_rules_use_only_the_allowed_columns_while_all_are_scored(duckdb, method):
    create_pets(duckdb)
    tree = split(duckdb.source, method=method, split_on=["col*"])
    assert split_columns(tree) == {"colour"}
    assert tree.homogeneity.root == pytest.approx((0.36 + 0.30 + 0.63) / 3)


def test_homogeneity_defaults_to_at_most_eight_segments_of_five_percent():
    tree = sqldecomp.split(planted.noise_table(0, 400, 4), method="homogeneity")
    assert (len(named(tree)), tree.min_size) == (8, 20)
    assert min(sizes(tree)) >= 20


def test_homogeneity_makes_no_split_that_gains_nothing(duckdb):
    create_counted(duckdb, {"a": "TEXT", "b": "TEXT"}, {("x", "y"): 50, ("z", None): 30})
    tree = split(duckdb.source, method="homogeneity")
    assert (sizes(tree), tree.homogeneity.weighted) == ([30, 50], 1)


@pytest.mark.parametrize("seed", seeds(range(300, 306), quick=2))
def test_homogeneity_is_never_below_treegrow(duckdb, seed):
    columns, rows, min_size = random_table(seed)
    duckdb.create("t", columns, numbered(rows))
    rival = split(duckdb.source, min_size=min_size)
    count = len(named(rival))
    tree = split(duckdb.source, method="homogeneity", min_size=rival.min_size, segments=count)
    assert len(named(tree)) == count
    assert min(sizes(tree)) >= rival.min_size
    assert tree.homogeneity.weighted >= rival.homogeneity.weighted


def test_homogeneity_finds_the_best_tree_of_a_small_table():
    frame = planted.planted(0, "presence", rows=200)[0].iloc[:, :6].notna()
    rows = list(frame.itertuples(index=False, name=None))

    def best(rows, leaves):
        if leaves == 1:
            return reference.homogeneity(rows) * len(rows)
        scores = [-1000]
        for column, left in itertools.product(range(6), range(1, leaves)):
            sides = [[row for row in rows if row[column] == flag] for flag in (True, False)]
            if min(map(len, sides)) >= 10:
                scores.append(best(sides[0], left) + best(sides[1], leaves - left))
        return max(scores)

    tree = sqldecomp.split(frame, method="homogeneity", segments=4)
    assert tree.homogeneity.weighted == pytest.approx(float(best(rows, 4)) / len(rows))


@pytest.mark.parametrize("method", ["kinds", pytest.param("homogeneity", marks=slow)])
@pytest.mark.parametrize("width", [60, pytest.param(700, marks=slow)])
def test_the_last_columns_of_a_wide_table_are_found(engine, method, width):
    flags = np.random.default_rng(0).random((200, width)) < 0.5
    frame = pd.DataFrame(flags).add_prefix("n")
    for index in range(8):
        frame[f"c{index}"] = pd.Series(["set"] * 80)
    create_from_frame(engine, frame)
    tree = split(engine.source, method=method, segments=2 if method == "homogeneity" else None)
    assert_counts_exact(engine, "t", tree)
    if method == "kinds" or width < 100:  # among 700 columns, chance agrees more than 8 do
        assert sizes(tree) == [80, 120]
