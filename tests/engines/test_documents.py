"""Each type that holds documents is read as JSON, and each array as its items."""

import json
import random

import pytest

import sqldecomp
from sqldecomp.model.columns import Column
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.render import render
from tests.support import engine_cases
from tests.support.engines import PostgreSQL

SCALARS = ["0", "-1.5", "2E+3", "true", "null", '""', '"a"', '"]:,{"', r'"\\"', r'"\"\u00e9\n"']
PIECES = [*'[]{}:,"\\ \n\t\f\x01-+.e0٣\xa0', '"k":', ",1", "[]", "{}", r"\u12", "NaN", "nul", ""]


def document_sql(engine, engine_type):
    column = Column(
        name="v", type=Type.OTHER, engine_type=engine_type, base="v", presence="v", group="v"
    )
    dialect = get_dialect(engine.dialect)
    assert json_paths.type_family(column) in dialect.json_documents
    return render(json_paths.document(column, dialect), dialect)


def read_texts(postgres, texts):
    postgres.create("t", {"n": "INTEGER", "v": "TEXT"}, list(enumerate(texts)))
    return postgres.column(f"SELECT {document_sql(postgres, 'text')} FROM t ORDER BY n")


def tokens(rng, depth):
    if not depth or rng.random() < 0.25:
        return [rng.choice(SCALARS)]
    start, key, end = rng.choice([("[", [], "]"), ("{", ['"k"', ":"], "}")])
    parts = ([",", *key, *tokens(rng, depth - 1)] for _ in range(rng.randrange(4)))
    return [start, *[token for part in parts for token in part][1:], end]


def damaged(rng):
    parts = tokens(rng, rng.randrange(5))
    parts = [*rng.choice(["", " "]).join(parts)] if rng.random() < 0.3 else parts
    for _ in range(rng.randrange(3)):
        at = rng.randrange(len(parts) + 1)
        parts[at : at + rng.randrange(3)] = [rng.choice(PIECES)]
    return "".join(parts)


def test_a_text_is_read_just_where_the_cast_works(postgres):
    rng, count = random.Random(1), 4000
    postgres.create("t", {"v": "TEXT"}, [(damaged(rng),) for _ in range(count)])
    postgres.run(
        "CREATE FUNCTION tried(v TEXT) RETURNS JSONB LANGUAGE plpgsql AS "
        "'BEGIN RETURN v::JSONB; EXCEPTION WHEN data_exception THEN RETURN NULL; END'"
    )
    differs = f"tried(v) IS DISTINCT FROM {document_sql(postgres, 'text')}"
    assert postgres.column(f"SELECT v FROM t WHERE {differs}") == []
    assert count / 4 < postgres.count("t", "tried(v) IS NULL") < count * 3 / 4


def test_a_text_past_the_limits_is_null(postgres):
    deepest = '[{"a":' * 32 + "1" + "}]" * 32
    read = {
        deepest: json.loads(deepest),
        r'["a\u0000b\ud800", "\\u0000", "\uDC00\ud83d\ude00"]': ["ab", r"\u0000", "😀"],
        f'[{"9" * 254}, "{"9" * 300}", 1e-9999]': [10**254 - 1, "9" * 300, 0],
    }
    unread = ["", " ", "1,2", '{"a":[1},"b":2]', '[{"a":1,2}]', '[[],"a":1]', r'"\U0000"']
    unread += [f"[{deepest}]", "[" * 50_000 + "]" * 50_000, "1e999999", "0." + "1" * 20_000]
    assert read_texts(postgres, [*read, *unread]) == [*read.values(), *[None] * len(unread)]


def test_a_text_is_read_in_parallel_whatever_its_collation(postgres):
    postgres.run(
        "CREATE COLLATION loose (provider = icu, locale = 'und', deterministic = false)",
        "CREATE TABLE t AS SELECT '[1]'::VARCHAR COLLATE loose AS v FROM generate_series(1, 500)",
    )
    query = f"SELECT COUNT({document_sql(postgres, 'character varying')}) FROM t"
    with postgres.connected():
        postgres.run("SET parallel_setup_cost = 0", "SET min_parallel_table_scan_size = 0")
        assert "Partial Aggregate" in str(postgres.column(f"EXPLAIN {query}"))
        assert postgres.column(query) == [500]


def test_an_escape_that_the_encoding_lacks_is_null(postgres):
    postgres.run("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    latin = PostgreSQL(postgres.server, "latin")
    assert read_texts(latin, [r'"\u4e2d"', r'"\u0041"']) == [None, "A"]
    postgres.run("DROP DATABASE latin WITH (FORCE)")


@pytest.mark.parametrize(
    ("name", "type_", "value"),
    [
        ("postgres", "TEXT", """'{{"type": "{}"}}'"""),
        ("postgres", "VARCHAR(30)", """'{{"type": "{}"}}'"""),
        ("postgres", '"Off path".hstore', "'type=>{}'"),
        ("postgres", "plain", r"""ROW('{}', '"\u0000"')"""),
        ("postgres", "moody", "ROW('{}', 'sad')"),
        ("duckdb", "VARIANT", "{{'type': '{}'}}"),
    ],
)
@pytest.mark.slow
def test_a_column_is_expanded(request, name, type_, value):
    engine = request.getfixturevalue(name)
    rows = ", ".join(f"(CAST({value.format(kind)} AS {type_}))" for kind in "ab" * 10)
    if name == "postgres":
        engine.run(
            'CREATE SCHEMA "Off path"; CREATE EXTENSION hstore SCHEMA "Off path"',
            "CREATE TYPE plain AS (type TEXT, more JSON); CREATE TYPE mood AS ENUM ('sad')",
            "CREATE TYPE moody AS (type TEXT, more mood)",
        )
    engine.run(f"CREATE VIEW t AS SELECT * FROM (VALUES {rows}) AS given(v)")
    tree = sqldecomp.split(engine.source, "t", expand=["v"], by="v.type")
    sqldecomp.views(tree, engine.source, narrow=True)
    assert engine.column("SELECT type FROM t_type_a") == ["a"] * 10


@pytest.mark.parametrize(
    ("name", "type_", "value", "expected"),
    [
        ("postgres", "text[]", "ARRAY['a', NULL]", ["a", None]),
        ("postgres", "integer[]", "ARRAY[[1], [2]]", [[1], [2]]),
        ("postgres", "jsonb[]", """ARRAY['{"a": 1}']""", [{"a": 1}]),
        ("postgres", "json[]", r"""ARRAY['"a\u0000"']""", ["a"]),
        ("duckdb", "VARCHAR[]", "['a', NULL]", ["a", None]),
        ("duckdb", "INTEGER[2]", "[1, 2]", [1, 2]),
        ("duckdb", "MAP(VARCHAR, INTEGER)[]", "[MAP {'a': 1}]", [{"a": 1}]),
        ("duckdb", "JSON[]", """['{"a": 1}']""", [{"a": 1}]),
    ],
)
def test_a_list_is_an_array(request, name, type_, value, expected):
    engine = request.getfixturevalue(name)
    rows = f"(SELECT CAST({value} AS {type_}) AS v) AS t"
    [text] = engine.column(f"SELECT CAST({document_sql(engine, type_)} AS TEXT) FROM {rows}")
    assert json.loads(text) == expected


def items_sql(engine):
    dialect = get_dialect(engine.dialect)
    rows = build.select([build.ref("v")], build.ref("t"))
    return render(
        json_paths.listed("items", build.subquery(rows, "parent"), build.own("v"), dialect), dialect
    )


@pytest.mark.parametrize("name", engine_cases(["sqlite", "mariadb", "mysql"], quick=["sqlite"]))
@pytest.mark.parametrize("others", [[], ['é,"', "null", {"a": [1.5]}, []]], ids=["flat", "mixed"])
def test_items_keep_their_values(request, name, others):
    engine, rng = request.getfixturevalue(name), random.Random(1)
    items = [19.99, 1.0, 1.0, 2**64 - 1, -(2**63), 1e300, 1e15, None, True, {}, *others]
    if name == "sqlite":
        items += [10**30 + 1, *(rng.random() * 10 ** rng.randint(-30, 30) for _ in range(300))]
    engine.create("t", {"v": "TEXT"}, [(json.dumps(items),), ("[ ]",), ('{"a":1}',), ("7",)])
    found = sorted(engine.fetch(items_sql(engine)))
    assert [(place, json.loads(text)) for place, text in found] == list(enumerate(items, 1))
    assert found[0] == (1, "19.99")


@pytest.mark.parametrize("items", [[10**30, 0.1 + 0.2], [{"a": 1}, "b", 19.99, 0.1 + 0.2, 7]])
def test_sqlite_looks_no_item_up_by_its_path(sqlite, items):
    """Each such lookup would read the whole array."""
    sqlite.create("t", {"v": "TEXT"}, [(json.dumps(items),)])
    with sqlite.connected() as connection:
        connection.create_function("->", 2, lambda array, path: '"looked up"')
        assert [json.loads(text) for _, text in sqlite.fetch(items_sql(sqlite))] == items
