"""Names of tables, columns and views that need quoting, collide or reach the length limit."""

import pytest

import sqldecomp
from tests.support import METHODS
from tests.support.checks import (
    assert_counts_exact,
    assert_equals_reference,
    assert_views_partition,
)
from tests.support.engines import quote
from tests.support.tables import PETS, create_pets, numbered, split, split_columns

COLUMNS = {
    "reserved": ["order", "user", "select"],
    "quotes": ['say "hi"', "it's", "`tick`"],
    "placeholders": ["100%s", ":name", "$1?"],
    "punctuation": ["a.b", " a\\b ", "[/b]\n-- */"],
    "mixed case and unicode": ["MixEd", "größe", "😀"],
    "63 bytes": ["x" * 62 + "a", "x" * 62 + "b", "é" * 31 + "c"],
    "likely aliases": ["leaf", "v0", "n"],
    "the table's own": ["t", "rowid", "1"],
}
TABLES = ["order", "My Pets", "100% :x's", "é" * 31 + "s"]


def check(engine, table, method, argument, **options):
    tree = split(engine.source, argument, method=method, min_size=5, **options)
    result = sqldecomp.views(tree, engine.source)
    names = [view.name for view in result.created]
    assert len({name.lower() for name in names}) == len(tree.nodes) + 1 > 2
    with engine.connected():
        assert engine.views() == set(names)  # so the engine cut none short
        assert_counts_exact(engine, table, tree, result)
        assert_views_partition(engine, table, tree, result)
    return tree


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", COLUMNS)
@pytest.mark.slow
def test_column_names(engine, case, method):
    # Each of the three columns alone tells one group from the rest, so each enters a rule.
    rows = [("x", None, 1)] * 20 + [("y", None, 1), ("x", "z", 1), ("x", None, 2)] * 6
    types = dict(zip(COLUMNS[case], ["TEXT", "TEXT", "INTEGER"], strict=True))
    engine.create("t", {"id": "INTEGER", **types}, numbered(rows))
    tree = check(engine, "t", method, "t", segments=4)
    assert split_columns(tree) == set(types)
    if method == "treegrow":
        assert_equals_reference(engine, "t", tree, rows, 5)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("table", TABLES)
def test_table_names(engine, table, method):
    create_pets(engine, table)
    assert check(engine, table, method, table).rows == len(PETS)


def test_a_quoted_table_name_may_hold_dots_and_quotes(engine):
    create_pets(engine, 'v1.2 "final"')
    assert check(engine, 'v1.2 "final"', "treegrow", quote('v1.2 "final"')).rows == len(PETS)


@pytest.mark.parametrize(
    "values",
    [
        ["Va", "va", "VA", "v-a"],
        ["+", "-", "*", ""],
        ["segments", "all", "root", "other"],
        ["long " * 20 + ending for ending in "abcd"],
    ],
    ids=["case", "no letters", "our own words", "long"],
)
def test_values_that_suggest_the_same_name_get_different_views(engine, values):
    engine.create("t", {"id": "INTEGER", "v": "TEXT"}, numbered([(v,) for v in values] * 6))
    assert len(check(engine, "t", "treegrow", "t", kinds={"v": "category"}).segments) == 4


def test_columns_that_differ_only_by_case(postgres):
    rows = [(1, 1)] * 20 + [(1, 2), (2, 1)] * 6
    postgres.create("t", {"id": "INTEGER", "v": "INTEGER", "V": "INTEGER"}, numbered(rows))
    assert_equals_reference(postgres, "t", check(postgres, "t", "treegrow", "t"), rows, 5)


def test_a_table_may_have_a_segment_column_of_its_own(engine):
    engine.create("t", {"id": "INTEGER", "segment": "TEXT"}, numbered([("a",), ("b",)] * 6))
    tree = split(engine.source)
    sqldecomp.views(tree, engine.source)
    *own, label = engine.columns("t_segments")
    assert own == ["id", "segment"]
    labels = engine.column(f"SELECT DISTINCT {quote(label)} FROM t_segments")
    assert set(labels) == {leaf.name for leaf in tree.segments}
