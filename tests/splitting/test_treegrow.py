"""treeGrow in SQL equals treeGrow in plain Python."""

import random

import pytest

from tests.support import seeds
from tests.support.checks import assert_equals_reference, leaf_ids, outline
from tests.support.tables import PETS, numbered, random_table, split


@pytest.mark.parametrize("seed", seeds(range(20), quick=6))
def test_random_tables(engine, seed):
    columns, rows, min_size = random_table(seed)
    engine.create("t", columns, random.Random(seed).sample(numbered(rows), len(rows)))
    tree = split(engine.source, "t", min_size=min_size)
    assert_equals_reference(engine, "t", tree, rows, min_size)


@pytest.mark.parametrize("seed", range(20, 24))
@pytest.mark.slow
def test_neither_engine_nor_row_order_matters(duckdb, postgres, seed):
    columns, rows, min_size = random_table(seed)
    duckdb.create("t", columns, numbered(rows))
    postgres.create("t", columns, numbered(rows)[::-1])
    here, there = (split(db.source, "t", min_size=min_size) for db in (duckdb, postgres))
    assert outline(here) == outline(there)
    assert leaf_ids(duckdb, "t", here) == leaf_ids(postgres, "t", there)


def test_equally_frequent_values_go_null_first_then_smallest(engine):
    engine.create("t", {"id": "INTEGER", "n": "INTEGER"}, numbered([(10,), (9,), (None,)] * 5))
    tree = split(engine.source, "t")
    assert [ids[0] for ids in leaf_ids(engine, "t", tree)] == [2, 1, 0]


def test_equally_homogeneous_columns_go_in_table_order(engine):
    rows = [(z, a) for z in (0, 1) for a in (0, 1)] * 5
    engine.create("t", {"id": "INTEGER", "z": "INTEGER", "a": "INTEGER"}, numbered(rows))
    tree = split(engine.source, "t", min_size=10, include=["a", "z"])
    assert tree.segments[0].where == '"z" = 0'


@pytest.mark.parametrize(
    ("min_size", "sizes"),
    [(29, [71, 29]), (30, [100]), ("29.9%", [71, 29]), ("30%", [100]), (1000, [100])],
)
def test_the_hard_limit_is_rounded_down_and_may_be_met_exactly(engine, min_size, sizes):
    engine.create("t", {"id": "INTEGER", "n": "INTEGER"}, numbered([(0,)] * 71 + [(1,)] * 29))
    assert [leaf.rows for leaf in split(engine.source, min_size=min_size).segments] == sizes


def test_a_share_is_not_bent_by_floating_point(duckdb):
    # 100 * 0.29 is 28.999999999999996, whose floor would let the 28 rows through.
    duckdb.create("t", {"id": "INTEGER", "n": "INTEGER"}, numbered([(0,)] * 72 + [(1,)] * 28))
    assert len(split(duckdb.source, min_size="29%").segments) == 1


def test_the_default_limit_is_twelve_percent(pets):
    assert_equals_reference(pets, "pets", split(pets.source), PETS, "12%")


@pytest.mark.parametrize(
    ("rows", "homogeneity"),
    [([(1,)], 0), ([(1,), (2,), (3,)], 0), ([(None,)] * 20, 1), ([(1,)] * 8 + [(2,)] * 2, 0.8)],
    ids=["one row", "all different", "all null", "under five rows"],
)
def test_tables_that_stay_whole(engine, rows, homogeneity):
    engine.create("t", {"id": "INTEGER", "n": "INTEGER"}, numbered(rows))
    tree = split(engine.source)
    assert tree.homogeneity.root == pytest.approx(homogeneity)
    assert_equals_reference(engine, "t", tree, rows)


def test_more_columns_than_one_grouping_call_takes(engine):
    rng = random.Random(0)
    rows = [(*rng.choices(range(30), k=69), i % 2) for i in range(30)]
    engine.create("t", {"id": "INTEGER"} | {f"c{i}": "INTEGER" for i in range(70)}, numbered(rows))
    assert_equals_reference(engine, "t", split(engine.source, min_size=10), rows, 10)
