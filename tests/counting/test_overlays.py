"""Sparse columns counted over each other give the figures of plain counts."""

import random
from collections import Counter
from pathlib import Path

import duckdb
import pytest

import sqldecomp

KINDS, COLUMNS = 8, 30
VALUES = [
    "(hash(i, {n}) % 40)::INT",
    "'v' || hash(i, {n}) % 4",
    "((hash(i, {n}) % 300) / 7)::DECIMAL(9, 2)",
    "((hash(i, {n}) % 300) / 7)::DECIMAL(9, 3)",
    "CASE hash(i, {n}) % 9 WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN -0.0::DOUBLE ELSE i % 3 END",
]


def sparse_table(seed):
    """Each column is filled in one or two kinds and has stray NULLs. The last is never filled."""
    rng = random.Random(seed)
    columns = []
    for n in range(COLUMNS):
        kinds = ", ".join(map(str, rng.sample(range(KINDS), rng.randint(1, 2))))
        filled = f"i % {KINDS} IN ({kinds}) AND hash(i, {n}, 1) % 20 > 0"
        columns.append(f"CASE WHEN {filled} THEN {VALUES[n % 5].format(n=n)} END AS c{n}")
    connection = duckdb.connect()
    connection.execute(
        f"CREATE TABLE t AS SELECT 'kind' || i % {KINDS} AS type, 1 + i % 3 AS times, "
        f"{', '.join(columns)}, NULL::INT AS unused FROM range(900) r(i)"
    )
    return connection


@pytest.mark.parametrize(("seed", "weight"), [(0, None), (1, "times")])
def test_each_node_has_the_counts_of_its_own_rows(seed, weight):
    connection = sparse_table(seed)
    tree = sqldecomp.split(connection, "t", by="type", row_weight=weight, log_sql="log.sql")
    assert "overlaid" in Path("log.sql").read_text()
    assert len(tree.segments) == KINDS + 1

    for node in tree.nodes:
        rows = connection.sql(
            f"SELECT {weight or 1}, COLUMNS('^c|unused')::TEXT FROM t WHERE {node.where}"
        )
        names, fetched = [*(f"c{n}" for n in range(COLUMNS)), "unused"], rows.fetchall()
        for place, name in enumerate(names, start=1):
            counts = Counter()
            for row in fetched:
                counts["0.0" if row[place] == "-0.0" else row[place]] += row[0]
            tally = node.tallies[name]
            assert tally.present == counts.total() - counts[None]
            assert tally.top == max(counts.values(), default=0)
            assert sum(tally.histogram) in (0, tally.present)
            for value, count in tally.values.items():
                same = (t for t in counts if t and (t == value.text or _equal(t, value.text)))
                assert count == sum(counts[text] for text in same)


def _equal(one, other):
    return one[0] != "v" and str(float(one)) == str(float(other))
