"""A rule on a text key is a plain comparison, wherever that takes the same rows."""

import json
from dataclasses import replace
from itertools import product

import pytest

import sqldecomp
from sqldecomp.model.conditions import Condition
from sqldecomp.model.values import Type, Value
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.render import render
from tests.documents.test_strings import engine, event, load

__all__ = ["engine"]
STRINGS = ["sale", "Sale ", "2fa", "1", "1.5", "true", "null", "{}", "[]", ""]
OTHERS = [1, 1.5, True, None, {}, [], ["sale"]]


@pytest.mark.parametrize("path", [("a",), ("a", "b"), ("a", "0")])
@pytest.mark.slow
def test_a_rule_takes_only_the_strings_that_it_lists(engine, path):
    values = [*STRINGS, *OTHERS]
    documents = values
    for key in reversed(path):
        documents = [{key: value} for value in documents]
    load(engine, [*map(json.dumps, documents), "{}", None])
    tree = sqldecomp.split(
        engine.source, "events", expand="payload", kinds={"payload.*": "category"}
    )
    column = next(c for c in tree.columns if c.path == path and c.type is Type.TEXT)
    column, dialect = replace(column, decodes=()), get_dialect(engine.dialect)
    lists = [*([text] for text in STRINGS), ["sale", "2fa"], ["sale", "1"]]
    with engine.connected():
        for listed, null, folded in product(lists, (False, True), (False, True)):
            texts = [text.strip().lower() if folded else text for text in listed]
            among = Condition.among(
                column, (Value(Type.TEXT, t) for t in texts), null=null, folded=folded
            )
            for condition in (among, among.complement()):
                where = render(predicate(condition, dialect), dialect)
                expected = [
                    n for n, text in enumerate(STRINGS) if condition.admits(Value(Type.TEXT, text))
                ]
                expected += range(len(STRINGS), len(values) + 2) if condition.null else ()
                assert engine.column(f"SELECT id FROM events WHERE {where} ORDER BY id") == expected


@pytest.mark.parametrize("key", ["payload ->> 'type'", "payload -> 'data' ->> 'type'"])
@pytest.mark.slow
def test_an_index_on_the_key_serves_its_rule_and_its_view(postgres, key):
    load(postgres, [{"data": event(i)} if "data" in key else event(i) for i in range(60)])
    postgres.run(f"CREATE INDEX by_type ON events (({key}))")
    tree = sqldecomp.split(postgres.source, "events")
    assert "CASE" not in tree.node("sale").where
    sqldecomp.views(tree, postgres.source, narrow=True)
    with postgres.connected():
        postgres.run("SET enable_seqscan = off")
        for rows in (f"events WHERE {tree.node('sale').where}", "events_sale"):
            assert "by_type" in "".join(postgres.column(f"EXPLAIN SELECT * FROM {rows}"))
