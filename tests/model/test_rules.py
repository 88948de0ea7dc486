"""Rules read as a person would write them."""

from tests.support.tables import numbered, split


def rules(engine, columns, counts):
    rows = [row for row, count in counts.items() for _ in range(count)]
    engine.create("t", {"id": "INTEGER", **columns}, numbered(rows))
    return [leaf.where for leaf in split(engine.source, min_size=5).segments]


def test_conditions_are_plain_and_joined_by_and(engine):
    counts = {("male", None): 20, ("male", "B5"): 15, ("female", "C1"): 6}
    assert rules(engine, {"Sex": "TEXT", "Cabin": "TEXT"}, counts)[:2] == [
        """"Sex" = 'male' AND "Cabin" IS NULL""",
        """"Sex" = 'male' AND "Cabin" IS NOT NULL""",
    ]


def test_conditions_on_one_column_are_merged_and_implied_ones_dropped(engine):
    *firsts, rest = rules(engine, {"c": "TEXT"}, {("a",): 9, ("b",): 8, ("c",): 7, ("d",): 6})
    assert firsts == ["\"c\" = 'a'", "\"c\" = 'b'", "\"c\" = 'c'"]
    assert "NOT IN ('a', 'b', 'c')" in rest
    assert '"c" IS NULL' in rest


def test_a_rule_does_not_mention_nulls_that_went_elsewhere(engine):
    assert rules(engine, {"n": "INTEGER"}, {(None,): 9, (1,): 8, (2,): 7, (3,): 6}) == [
        '"n" IS NULL',
        '"n" = 1',
        '"n" = 2',
        '"n" NOT IN (1, 2)',
    ]


def test_a_scope_may_start_with_a_column_named_like_a_command(engine):
    engine.create("t", {"id": "INTEGER", "call": "TEXT"}, numbered([("in",), ("out",)] * 6))
    tree = split(engine.source, where="call = 'in' -- inbound only")
    assert (tree.rows, tree.root.where) == (6, "(call = 'in')")
