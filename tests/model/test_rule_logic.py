"""Simplifying a rule never changes the rows that it selects."""

import itertools
import random
from dataclasses import replace

import duckdb
import pytest

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.rules import any_of, narrowed, none_of
from sqldecomp.model.values import Type, Value
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.predicates import meets
from sqldecomp.sqlgen.render import render

VALUES = [Value(Type.INTEGER, str(n)) for n in range(4)]
ROWS = list(itertools.product([None, *range(5)], repeat=2))
A, B = (
    Column(name=n, type=Type.INTEGER, engine_type="INT", base=n, presence=n, group=n) for n in "ab"
)
B = replace(B, nulls=(Value(Type.INTEGER, "4"),))


def condition(rng):
    column, values = rng.choice([A, B]), rng.sample(VALUES, rng.randint(0, 2))
    low, high = sorted(rng.sample(range(4), 2))
    return rng.choice(
        [
            Condition.among(column, values),
            Condition.present(column, but=values),
            Condition.between(column, VALUES[low], None),
            Condition.between(column, None, VALUES[high]),
            Condition.between(column, VALUES[low], VALUES[high]),
        ]
    ).with_null(rng.random() < 0.4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_and_or_and_not(seed):
    rng, dialect = random.Random(seed), get_dialect("duckdb")
    connection = duckdb.connect()
    connection.execute("CREATE TABLE t (a INT, b INT)")
    connection.executemany("INSERT INTO t VALUES (?, ?)", ROWS)

    def selected(rule):
        where = render(meets(rule, dialect), dialect)
        return set(connection.execute(f"SELECT a, b FROM t WHERE {where}").fetchall())

    def expected(c):
        place = "ab".index(c.column.name)
        nulls = (None, 4) if c.column.nulls else (None,)
        return {
            row
            for row in ROWS
            if (c.null if row[place] in nulls else c.admits(Value(Type.INTEGER, str(row[place]))))
        }

    for _ in range(120):
        chains = [
            [condition(rng) for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 4))
        ]
        rules = [narrowed((), *chain) for chain in chains]
        either = set().union(*(set.intersection(*map(expected, chain)) for chain in chains))
        assert selected(any_of(rules)) == either
        assert selected(none_of(rules)) == set(ROWS) - either
