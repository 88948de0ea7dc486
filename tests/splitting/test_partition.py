"""Every row is in exactly one leaf, today and after the data changes."""

import random

import pytest

import sqldecomp
from tests.support import METHODS, seeds
from tests.support.checks import assert_counts_exact, assert_views_partition
from tests.support.tables import POOLS, named, numbered, random_table, split

pytestmark = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize("seed", seeds(range(100, 108), quick=2))
@pytest.mark.slow
def test_leaf_views_partition_random_tables(engine, method, seed):
    columns, rows, min_size = random_table(seed)
    engine.create("t", columns, numbered(rows))
    tree = split(engine.source, "t", method=method, min_size=min_size)
    result = sqldecomp.views(tree, engine.source)
    assert_counts_exact(engine, "t", tree, result)
    assert_views_partition(engine, "t", tree, result)

    rng = random.Random(seed)
    pools = [[*POOLS[type_], None] for type_ in list(columns.values())[1:]]
    engine.insert("t", [(1000 + i, *map(rng.choice, pools)) for i in range(200)])
    assert_views_partition(engine, "t", tree, result)


@pytest.mark.slow
def test_nulls_have_a_side_though_the_table_had_none(engine, method):
    rows = [("a", 1), ("b", 2), ("c", 3)] * 20
    engine.create("t", {"id": "INTEGER", "s": "TEXT", "n": "INTEGER"}, numbered(rows))
    tree = split(engine.source, "t", method=method, segments=3)
    result = sqldecomp.views(tree, engine.source)
    assert len(named(tree)) == 3
    engine.insert("t", [(100, None, None), (101, "new", -5), (102, "a", None), (103, None, 1)])
    assert_views_partition(engine, "t", tree, result)


@pytest.mark.slow
def test_a_scope_is_part_of_every_rule_and_view(pets, method):
    # The OR must not escape its brackets, nor the comment swallow what follows it.
    scope = "legs = 4 OR colour LIKE 'gr%'"
    tree = split(pets.source, "pets", method=method, where=f"{scope} -- on land")
    result = sqldecomp.views(tree, pets.source)
    assert tree.rows == pets.count("pets", scope) == 79
    assert len(named(tree)) > 1
    assert_counts_exact(pets, "pets", tree, result)
    assert_views_partition(pets, "pets", tree, result, scope)


def test_children_add_up_and_keep_the_minimum_size(pets, method):
    tree = split(pets.source, "pets", method=method, min_size=9)
    branches = [node for node in tree.nodes if node.children]
    assert branches
    for node in branches:
        assert sum(child.rows for child in node.children) == node.rows
        assert all(child.parent is node for child in node.children)
    assert min(leaf.rows for leaf in named(tree)) >= 9


@pytest.mark.slow
@pytest.mark.parametrize("segments", [1, 2, 3])
def test_a_tree_cut_to_size_is_still_a_partition(pets, method, segments):
    tree = split(pets.source, "pets", method=method, min_size=5, segments=segments)
    result = sqldecomp.views(tree, pets.source)
    assert len(named(tree)) == segments
    assert_counts_exact(pets, "pets", tree, result)
    assert_views_partition(pets, "pets", tree, result)
