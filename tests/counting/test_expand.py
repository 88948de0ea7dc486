"""`--expand`: the keys of a JSON column as columns, in place."""

import json
import random

import pytest

import sqldecomp
from tests.support import METHODS
from tests.support.checks import assert_counts_exact, assert_views_partition, outline


def payloads(count=300):
    rng = random.Random(1)
    for i in range(count):
        if i % 3 == 0:
            card = {"brand": rng.choice(["visa", "amex"])}
            yield {"amount": rng.randint(500, 9000) / 100, "card": card, "items": [1] * (1 + i % 4)}
        elif i % 3 == 1:
            yield {"amount": -rng.randint(5, 90), "reason": rng.choice(["late", "broken", None])}
        else:
            yield {"page": rng.choice(["/", "/a"]), "bot": rng.random() < 0.3, f"user{i}": 1}


def create(engine, documents, type_=None, table="events"):
    type_ = type_ or {"postgres": "JSONB"}.get(engine.dialect, "JSON")
    rows = [(i, d if isinstance(d, str | None) else json.dumps(d)) for i, d in enumerate(documents)]
    engine.create(table, {"id": "INTEGER", "payload": type_}, rows)


def split(engine, **options):
    return sqldecomp.split(engine.source, "events", expand="payload", exclude="id", **options)


def test_keys_become_typed_columns_and_rare_keys_do_not(engine):
    create(engine, payloads())
    found = sqldecomp.profile(engine.source, expand="payload").to_dict()["columns"]
    assert [(c["name"], c["type"], c["present"]) for c in found] == [
        ("id", "integer", 300),
        ("payload.amount", "decimal", 200),
        ("payload.bot", "boolean", 100),
        ("payload.card#present", "boolean", 100),
        ("payload.card.brand", "text", 100),
        ("payload.items#count", "integer", 100),
        ("payload.page", "text", 100),
        ("payload.reason", "text", sum(p.get("reason") is not None for p in payloads())),
        ("payload.reason#present", "boolean", 100),
    ]


@pytest.mark.parametrize("method", METHODS)
def test_both_engines_give_the_same_tree(duckdb, postgres, method):
    for engine in (duckdb, postgres):
        create(engine, payloads())
    ours, theirs = (split(engine, method=method) for engine in (duckdb, postgres))
    assert outline(ours) == outline(theirs)
    assert_counts_exact(postgres, "events", theirs, sqldecomp.views(ours, postgres.source))
    assert_counts_exact(duckdb, "events", ours, sqldecomp.views(theirs, duckdb.source))
    assert method != "kinds" or [leaf.rows for leaf in ours.segments] == [100, 100, 100]


ODD = [
    '{"amount": "n/a"}',
    '{"amount": null, "card": 7, "items": {"a": 1}, "bot": "yes", "page": 1}',
    '{"amount": 1e400, "card": [1], "items": null}',
    '{"amount": [1, 2], "reason": {"a": 1}}',
    "[1, 2]",
    '"text"',
    "null",
    None,
]


@pytest.mark.parametrize("method", METHODS)
def test_no_later_document_breaks_a_view(engine, method):
    create(engine, payloads())
    tree = split(engine, method=method, split_on=["*amount", "*count", "*bot"])
    result = sqldecomp.views(tree, engine.source)
    engine.insert("events", [(1000 + i, document) for i, document in enumerate(ODD)])
    assert_views_partition(engine, "events", tree, result)
    assert sqldecomp.check(tree, engine.source).today.rows == 300 + len(ODD)


def test_postgres_json_that_no_function_can_read_breaks_nothing(postgres):
    emoji = [{"page": "😀\\u0000"} if "page" in p else p for p in payloads()]
    create(postgres, [*emoji, r'{"page": "a\u0000"}', r'{"page": "\ud800x"}'], "JSON")
    tree = split(postgres, split_on="*page", method="treegrow")
    assert_counts_exact(postgres, "events", tree)
    assert [value.text for value in tree.root.tallies["payload.page"].values] == ["😀\\u0000"]


def test_duckdb_opens_text_with_broken_json_and_structs(duckdb):
    create(duckdb, [*payloads(), "{oops"], "TEXT")
    assert_counts_exact(duckdb, "events", split(duckdb))
    duckdb.run("CREATE TABLE s AS SELECT {'a': i % 2, 'b': {'c': 'x'}} AS p FROM range(40) r(i)")
    tree = sqldecomp.split(duckdb.source, "s", expand="p", method="treegrow")
    assert [column.name for column in tree.columns] == ["p.a", "p.b#present", "p.b.c"]
    assert_counts_exact(duckdb, "s", tree)


@pytest.mark.parametrize(
    "key", ["a.b", "it's", 'q"', "a/~b", "*", "", "0", "$[0]", "{{ x }}", "%s", "\\"]
)
def test_awkward_keys(engine, key):
    create(engine, [{key: {key: "xy"[i % 2]}, "a": {"b": 1}} for i in range(20)])
    tree = split(engine, method="treegrow")
    assert [leaf.rows for leaf in tree.segments] == [10, 10]
    assert_counts_exact(engine, "events", tree, sqldecomp.views(tree, engine.source))


def test_null_and_absent_stay_apart_and_so_do_types(engine):
    create(engine, [[{"v": None}, {}, {"v": 1}, {"v": "1"}][i % 4] for i in range(40)])
    tree = split(engine, method="treegrow")
    assert [c.name for c in tree.columns] == ["payload.v", "payload.v#number", "payload.v#present"]
    assert [leaf.rows for leaf in tree.segments] == [10] * 4


def test_a_json_column_prints_the_option(engine, cli):
    create(engine, payloads(30), "JSON")
    assert "--expand payload" in cli("split", engine.source).ok().err
    assert "holds JSON" not in cli("split", engine.source, "--expand", "payload").ok().err
    cli("split", engine.source, "--expand", "id").assert_error(2, "--expand", "id")
    cli("split", engine.source, "--expand", "paylod").assert_error(2, "payload")
