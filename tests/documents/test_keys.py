"""The keys of a JSON column as columns, in place."""

import json
import random

import pytest

import sqldecomp
from tests.support import METHODS
from tests.support.checks import assert_counts_exact, assert_views_partition, outline
from tests.support.tables import named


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


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_both_engines_give_the_same_tree(duckdb, postgres, method):
    for engine in (duckdb, postgres):
        create(engine, payloads())
    ours, theirs = (split(engine, method=method) for engine in (duckdb, postgres))
    assert outline(ours) == outline(theirs)
    assert_counts_exact(postgres, "events", theirs, sqldecomp.views(ours, postgres.source))
    assert_counts_exact(duckdb, "events", ours, sqldecomp.views(theirs, duckdb.source))
    assert method != "kinds" or [leaf.rows for leaf in named(ours)] == [100, 100, 100]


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


@pytest.mark.slow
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
    tree = split(postgres, split_on="*page", method="treegrow", kinds={"*page": "category"})
    assert_counts_exact(postgres, "events", tree)
    assert [value.text for value in tree.root.tallies["payload.page"].values] == ["😀\\u0000"]


@pytest.mark.slow
def test_duckdb_opens_text_with_broken_json_and_structs(duckdb):
    create(duckdb, [*payloads(), "{oops"], "TEXT")
    assert_counts_exact(duckdb, "events", split(duckdb))
    duckdb.run("CREATE TABLE s AS SELECT {'a': i % 2, 'b': {'c': 'x'}} AS p FROM range(40) r(i)")
    tree = sqldecomp.split(duckdb.source, "s", expand="p", method="treegrow")
    assert [column.name for column in tree.columns] == ["p.a", "p.b#present", "p.b.c"]
    assert_counts_exact(duckdb, "s", tree)


@pytest.mark.slow
@pytest.mark.parametrize(
    "key", ["a.b", "it's", 'q"', "a/~b", "*", "", "0", "$[0]", "{{ x }}", "%s", "\\"]
)
def test_awkward_keys(engine, key):
    create(engine, [{key: {key: "xy"[i % 2]}, "a": {"b": 1}} for i in range(20)])
    tree = split(engine, method="treegrow")
    assert [leaf.rows for leaf in named(tree)] == [10, 10]
    assert_counts_exact(engine, "events", tree, sqldecomp.views(tree, engine.source))


def test_null_and_absent_stay_apart_and_so_do_types(engine):
    create(engine, [[{"v": None}, {}, {"v": 1}, {"v": "1"}][i % 4] for i in range(40)])
    tree = split(engine, method="treegrow")
    assert [c.name for c in tree.columns] == ["payload.v", "payload.v#number", "payload.v#present"]
    assert [leaf.rows for leaf in named(tree)] == [10] * 4


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_each_level_is_typed_alike_whichever_row_comes_first(duckdb, postgres, order):
    def document(number):
        found = {}
        for key in "ihgfedcba":
            found = {"n": number, "list": [{"n": number}], key: found}
        return found

    found = []
    for engine in (duckdb, postgres):
        odd = ['[{"x": 1}]', "7", "null", None, "{}"] * 5
        create(engine, ([document(1)] * 6 + [document(1.0)] * 6 + odd)[::order])
        tree = split(engine, segments=1)
        found.append(
            ([(c.name, c.type) for c in tree.columns], tree.root.unread, tree.root.outputs)
        )
    assert found[0] == found[1]
    assert [o.form for o in tree.root.outputs if o.key[-1] == "n"] == ["decimal"] * 9


def test_a_json_column_is_opened_unasked(engine, cli):
    create(engine, payloads(30), "JSON")
    assert "Opened the documents in payload" in cli("split", engine.source).ok().err
    whole = cli("split", engine.source, "--no-expand", "--json").json()
    assert not any(column["path"] for column in whole["columns"])
    cli("split", engine.source, "--expand", "payload", "--no-expand").assert_error(2, "choose one")
    cli("split", engine.source, "--expand", "id").assert_error(2, "--expand", "id")
    cli("split", engine.source, "--expand", "paylod").assert_error(2, "payload")


def present(engine, table="events", **options):
    found = sqldecomp.profile(engine.source, table, expand="payload", exclude="id", **options)
    return {column["name"]: column["present"] for column in found.to_dict()["columns"]}


def test_a_map_gives_its_size_and_never_its_keys(engine):
    def document(i):
        seen = {"zork": 1, f"x{chr(200 + i)}": 1}
        acl = {"zork@example.com": {"role": "owner"}} if i % 2 else {}
        return {"acl": acl, "seen": seen, "n": {"a": 1, "b": 2, "c": 3, "u12345": 4}}

    create(engine, map(document, range(40)))
    tree = split(engine, method="treegrow")
    assert [c.name.removeprefix("payload.") for c in tree.columns] == [
        *("acl#present", "acl#count", "n#present", "n.a", "n.b", "n.c"),
        *("seen#present", "seen#count"),
    ]
    assert [leaf.rows for leaf in named(tree)] == [20, 20]
    engine.insert("events", [(100 + i, d) for i, d in enumerate([*ODD, '{"acl": [1]}'])])
    assert_views_partition(engine, "events", tree, sqldecomp.views(tree, engine.source))


def test_the_column_itself_can_be_a_map(engine):
    create(engine, [{f"p{n}@example.com": 1 for n in range(1 + i % 2)} for i in range(20)])
    tree = split(engine, method="treegrow")
    assert [column.name for column in tree.columns] == ["payload#count"]
    assert_counts_exact(engine, "events", tree)


def test_the_keys_of_a_small_kind_are_found_on_all_rows(duckdb):
    document = (
        """CASE WHEN i < 5 THEN '{"five": 1}' WHEN i < 9 THEN '{"four": 1}' ELSE '{"a": 1}' END"""
    )
    duckdb.run(
        f"CREATE TABLE events AS SELECT i AS id, {document} AS payload FROM range(9000) r(i)"
    )
    assert present(duckdb) == {"payload.a": 8991, "payload.five": 5}


def test_past_the_limit_the_top_paths_are_kept(duckdb, monkeypatch):
    monkeypatch.setattr("sqldecomp.documents.elements.MAX_PATHS", 4)
    create(duckdb, [{"big": dict.fromkeys("abcd", 1)}] * 20 + [{"small": {"z": 1}}] * 5)
    tree = split(duckdb, segments=1)
    assert [c.name for c in tree.columns if "#" not in c.name] == [
        "payload.big.a",
        "payload.small.z",
    ]
    assert "pick a part of them" in tree.notes[0]


def parameters(i):
    page = {"key": "page", "value": {"string_value": "ab"[i % 4 // 2], "int_value": None}}
    price = {"key": 'it\'s "$x"\\', "value": {"string_value": None, "int_value": i % 3}}
    return [page] if i % 2 else [price, page]


ODD_PAIRS = [
    '[{"key": "page"}, 7, null, [1], {"value": 1}]',
    '[{"key": {"a": 1}, "value": 2}, {"key": "page", "value": {"string_value": 3}}]',
    '[{"key": "page", "value": [1]}, {"key": "page", "value": {"string_value": "a"}}]',
    '{"key": "page"}',
    "[]",
]


def test_pairs_become_columns_that_no_later_document_breaks(engine):
    repeated = [{"key": "secret", "value": {"string_value": "x"}}] * 9
    create(engine, [*map(parameters, range(48)), repeated])
    assert present(engine) == {
        'payload.it\'s "$x"\\\\': 24,
        "payload.page": 48,
        "payload#count": 49,
    }
    tree = split(engine, method="treegrow")
    assert len(named(tree)) > 2
    assert_counts_exact(engine, "events", tree)
    engine.insert("events", [(100 + i, d) for i, d in enumerate(ODD + ODD_PAIRS)])
    assert_views_partition(engine, "events", tree, sqldecomp.views(tree, engine.source))


@pytest.mark.parametrize(("key", "value"), [("k", "v"), ("name", "value")])
@pytest.mark.slow
def test_pairs_inside_a_document(engine, key, value):
    def document(i):
        tags = [{key: "lanes", value: 2}] if i % 2 else [{key: "shop", value: "bakery"}]
        return {"tags": tags, "items": [{key: "pen", "price": 1}]}

    create(engine, map(document, range(20)))
    counts = {"payload.items#count": 20, "payload.tags#count": 20}
    assert present(engine) == counts | {"payload.tags.lanes": 10, "payload.tags.shop": 10}
    assert_counts_exact(engine, "events", split(engine))


def test_pairs_in_a_list_of_structs(duckdb):
    pair = "{'key': ['page', 'term'][1 + i % 2], 'value': {'string_value': 'x', 'int_value': NULL}}"
    duckdb.run(f"CREATE TABLE events AS SELECT i AS id, [{pair}] AS payload FROM range(20) r(i)")
    assert present(duckdb) == {"payload.page": 10, "payload.term": 10}
    assert_counts_exact(duckdb, "events", split(duckdb, method="treegrow"))
