"""Documents are opened unasked, whatever type holds them."""

import json
import random

import pytest

import sqldecomp
from sqldecomp.counting.cells import walked
from tests.documents.test_keys import create
from tests.documents.test_schemas import kinds, typed
from tests.support.checks import assert_counts_exact
from tests.support.dbt import create_views

EVENTS = kinds(sale=lambda i: {"amount": i}, view=lambda i: {"page": f"/{i % 2}"})


def test_text_that_holds_json_is_opened_and_a_broken_document_stops_nothing(engine):
    create(engine, [*EVENTS, '{"type": "sale", "amou', "", None, "not json"], "TEXT")
    tree = sqldecomp.split(engine.source)
    assert [(leaf.name, leaf.rows) for leaf in tree.segments] == [
        *(("sale", 20), ("view", 20), ("other", 4))
    ]
    assert "Opened the documents in payload" in tree.notes[0]
    assert_counts_exact(engine, "events", tree, sqldecomp.views(tree, engine.source, narrow=True))


@pytest.mark.parametrize("text", ["[deleted]", "{name} says hi", "[1] A footnote"])
@pytest.mark.slow
def test_text_that_only_starts_as_json_does_stays_whole(engine, text):
    create(engine, [text] * 20 + ["plain"] * 5, "TEXT")
    tree = sqldecomp.split(engine.source)
    assert [column.name for column in tree.columns] == ["id", "payload"]
    assert tree.source.documents == ()


def test_json_scalars_and_a_column_that_an_option_names_stay_whole(duckdb):
    create(duckdb, ['"a"', '"b"'] * 10)
    assert [column.name for column in sqldecomp.split(duckdb.source).columns] == ["id", "payload"]
    create(duckdb, ['{"a": 1}', '{"a": 2}'] * 10, "TEXT", "texts")
    tree = sqldecomp.split(duckdb.source, "texts", kinds={"payload": "category"})
    assert [column.name for column in tree.columns] == ["id", "payload"]


def test_an_excluded_document_is_not_read(duckdb, workdir):
    create(duckdb, EVENTS)
    sqldecomp.split(duckdb.source, exclude="payload", log_sql="log.sql")
    assert "payload" not in (workdir / "log.sql").read_text()


SHOP = """
CREATE TABLE t AS SELECT i AS id, ['buy', 'view'][1 + i % 2] AS event_name,
  {'name': 'ads', 'medium': 'cpc'} AS traffic_source,
  CASE WHEN i % 2 = 0 THEN {'total': i + 0.5} END AS ecommerce,
  CASE WHEN i % 2 = 0 THEN [{'sku': 'a', 'qty': 1}, {'sku': 'b', 'qty': i}] ELSE [] END AS items,
  [{'key': 'page', 'value': {'string_value': 'x', 'int_value': NULL}},
   {'key': ['page', 'depth'][1 + i % 3 % 2], 'value': {'string_value': NULL, 'int_value': i % 5}},
   NULL] AS params,
  ['x', NULL] AS labels, CAST(NULL AS STRUCT(later INT)) AS app
FROM range(200) r(i)
"""


@pytest.mark.slow
def test_several_columns_keep_their_context_and_an_array_gets_a_child(duckdb):
    duckdb.run(SHOP)
    tree = sqldecomp.split(duckdb.source)
    sqldecomp.views(tree, duckdb.source, children=True)
    assert duckdb.columns("t_buy") == [
        *("id", "event_name", "app", "traffic_source_medium", "traffic_source_name"),
        *("ecommerce_total", "params_depth"),
        *("traffic_source", "ecommerce", "items", "params", "labels"),
    ]
    items = "SELECT parent_id, position, qty, sku FROM {} WHERE parent_id = 4 ORDER BY 2"
    assert duckdb.fetch(items.format("t_buy__items")) == [(4, 1, 1, "a"), (4, 2, 4, "b")]
    assert duckdb.fetch("SELECT COUNT(*), COUNT(value) FROM t_view__labels") == [(200, 100)]
    # An array that is always empty in a kind has no child there.
    assert not any(o.items for o in tree.node("view").outputs if o.key == ("items",))

    create_views(duckdb, sqldecomp.dbt(tree, "models", children=True, prefix="m"))
    assert duckdb.fetch(items.format("m_buy__items")) == [(4, 1, 1, "a"), (4, 2, 4, "b")]


@pytest.mark.slow
def test_a_document_without_keys_so_far_gets_them_from_update(duckdb):
    duckdb.run(SHOP)
    tree = sqldecomp.split(duckdb.source)
    duckdb.run(
        "UPDATE t SET app = {'later': 1}",
        "ALTER TABLE t ADD COLUMN extra JSON DEFAULT '{\"n\": 1}'",
    )
    assert typed(sqldecomp.update(tree, duckdb.source), "buy").keys() >= {"app_later", "extra_n"}


LISTS = """
CREATE TABLE t AS SELECT ['buy', 'view'][1 + i % 2] AS event_name,
  [{'key': 'a', 'value': i % 3}, {'key': NULL, 'value': 1}, {'key': NULL, 'value': 2}] AS keyless,
  [{'k': 'a', 'name': ['b', NULL][1 + i % 2], 'v': i % 3}] AS two_keys,
  [{'name': 'a'}, {'name': ['a', 'b', 'c'][1 + i % 3]}] AS only_keys,
  [{'name': 'a', 'qty': i % 3}] AS no_value, [{'key': i % 2, 'value': 'x'}] AS numbered,
  [{'key': 'a', 'value': [{'key': 'b', 'value': i % 3}]}, {'key': 'c', 'value': []}] AS nested,
  {'a/b': {'~': i % 2, '0': 'x', '*': 1.5, 'In': CASE WHEN i % 3 = 0 THEN {'it''s': i % 4} END}}
    AS odd,
  {'n': 1, 'own': [i % 3]} AS holder,
  [{'key': 'k' || n % (69 + i % 2), 'value': n} FOR n IN range(70)] AS long
FROM range(60) r(i)
"""


@pytest.mark.parametrize("table", [SHOP, LISTS], ids=["shop", "lists"])
@pytest.mark.slow
def test_structs_and_lists_count_as_their_json_does(duckdb, monkeypatch, table):
    duckdb.run(table)
    stored = sqldecomp.split(duckdb.source)
    monkeypatch.setattr(walked.native, "native", lambda *_: None)
    as_json = sqldecomp.split(duckdb.source)
    assert stored.to_dict() | {"cost": None} == as_json.to_dict() | {"cost": None}
    assert_counts_exact(duckdb, "t", stored)


def test_postgres_opens_hstore_and_arrays(postgres):
    postgres.run(
        "CREATE EXTENSION IF NOT EXISTS hstore",
        "CREATE TABLE t AS SELECT i AS id, ARRAY[i, 1] AS sizes, CAST(CASE WHEN i % 2 = 0 THEN "
        "'type=>road,lanes=>two' ELSE 'type=>shop,brand=>x' END AS HSTORE) AS tags "
        "FROM generate_series(1, 40) AS i",
    )
    tree = sqldecomp.split(postgres.source, "t")
    assert typed(tree, "road") == {"sizes": "array", "tags_lanes": "text", "tags_type": "text"}
    sqldecomp.views(tree, postgres.source, children=True)
    assert postgres.fetch("SELECT SUM(value) FROM t_road__sizes") == [(440,)]


def random_element(rng, depth):
    roll = rng.random()
    if depth and roll < 0.35:
        return {
            key: random_element(rng, depth - 1)
            for key in rng.sample(["a", "b/", "~"], rng.randint(0, 3))
        }
    if depth and roll < 0.45:
        return [random_element(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if roll < 0.55:
        return [{"key": rng.choice("pq"), "value": rng.choice([1, "x", None])} for _ in range(2)]
    return rng.choice([None, True, 1, 2.5, "x", "y"])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_random_documents_give_one_tree_on_every_engine(
    duckdb, postgres, sqlite, seed, monkeypatch
):
    monkeypatch.setattr("sqldecomp.counting.keys.provisional.MANY_ROWS", 1)
    rng = random.Random(seed)
    documents = [
        json.dumps({"type": f"kind_{i % 3}", f"own_{i % 3}": 1, "x": random_element(rng, 3)})
        for i in range(300)
    ]
    found = []
    for engine in (duckdb, postgres, sqlite):
        create(engine, documents, "TEXT" if engine is sqlite else None)
        tree = sqldecomp.split(engine.source, "events")
        found.append([(node.name, node.tallies, node.outputs, node.unread) for node in tree.nodes])
    assert found[0] == found[1] == found[2]
    assert_counts_exact(sqlite, "events", tree)
