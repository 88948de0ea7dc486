"""What documents cost: how often they are read, what --dry-run tells, and how long arrays count."""

import json
import re
import sqlite3
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
import sqlalchemy

import sqldecomp
from sqldecomp.counting import sampling
from sqldecomp.counting.keys import glance
from sqldecomp.splitting.forecast import forecast_text
from tests.engines.test_json_everywhere import NATIVE
from tests.support import engine_cases, slow_on

CASES = [
    *engine_cases(["duckdb", "postgres", "sqlite"], False, quick=["duckdb"]),
    *engine_cases(["duckdb", "postgres", "sqlite", "clickhouse", "spark"], True, quick=["duckdb"]),
    *(pytest.param(name, True, marks=slow_on(name)) for name in ("snowflake", "bigquery")),
]
"""The engines that keep a sample, and whether one is drawn."""
ROWS = 60
DEEPEST = "payload.a.b.c.d.e.f.g.h.n"


@pytest.fixture
def other(request):
    return request.getfixturevalue(request.param)


def create(engine, table="landed"):
    def document(i):
        deep = {"n": i % 2}
        for key in "hgfedcba":
            deep = {key: deep}
        own = [deep, {"params": [{"key": "page", "value": "home"}]}][i % 2]
        return json.dumps({"type": ("deep", "paired")[i % 2], **own})

    rows = [(i, document(i)) for i in range(ROWS)]
    engine.create(table, {"id": "INTEGER", "payload": "TEXT"}, rows)


def draw_half(monkeypatch):
    monkeypatch.setattr(sampling, "sample_size", lambda rows, _: 40 if rows > 50 else None)


def reads_of_documents():
    """List the logged statements that name the documents and their table, and read all rows."""
    lines = [s for s in Path("log.sql").read_text().lower().splitlines() if "first_rows" not in s]
    reading = (re.sub(r"select (?:(?!select ).)*?(where|and) false", "", line) for line in lines)
    return [s for s in reading if re.search(r'["`]payload["`].* from \S*["`]landed["`]', s)]


def assert_brackets(costs, paid):
    assert costs.statements[0] <= paid.statements <= costs.statements[1]
    assert costs.column_reads[0] <= paid.column_reads <= costs.column_reads[1]


@pytest.mark.parametrize(("other", "sampled"), CASES, indirect=["other"])
def test_text_is_read_three_times_however_deep_its_json_is(other, sampled, monkeypatch):
    create(other)
    if sampled:
        draw_half(monkeypatch)
    costs = sqldecomp.dry_run(other.source, "landed")
    tree = sqldecomp.split(other.source, "landed", log_sql="log.sql")
    assert tree.kind_column.lower() == "payload.type"
    assert (tree.sample is not None) == sampled
    present = {name.lower(): tally.present for name, tally in tree.root.tallies.items()}
    assert present[DEEPEST] == ROWS / 2
    # SQLite's glance spares a small table the survey of its text.
    assert len(reads_of_documents()) == 3 - (not sampled and other.dialect == "sqlite")
    assert costs.if_opened.document_reads == 3
    assert "payload" in [name.lower() for name in costs.looks_into]
    assert_brackets(costs.if_opened, tree.cost)
    assert bool(costs.bytes_per_read) == (other.dialect == "bigquery")


@pytest.mark.parametrize(
    ("other", "sampled"),
    [case for case in CASES if case.values[0] not in ("spark", "snowflake", "bigquery")],
    indirect=["other"],
)
def test_known_documents_are_read_two_or_three_times(other, sampled, monkeypatch):
    options = {}
    if other.dialect in ("sqlite", "clickhouse"):
        create(other)
        options = {"expand": "payload"}
    else:
        create(other, "texts")
        native = NATIVE.get(other.dialect, "CAST(payload AS JSON)")
        other.run(f"CREATE TABLE landed AS SELECT id, {native} AS payload FROM texts")
    if sampled:
        draw_half(monkeypatch)
    costs = sqldecomp.dry_run(other.source, "landed", **options)
    tree = sqldecomp.split(other.source, "landed", log_sql="log.sql", **options)
    assert len(reads_of_documents()) == 2 + sampled
    assert (costs.opens, costs.document_reads) == (("payload",), 3)
    assert_brackets(costs, tree.cost)


@pytest.mark.parametrize("documents", [range(20), range(20, ROWS)])
def test_the_first_rows_do_not_decide_what_is_opened(sqlite, documents, monkeypatch):
    monkeypatch.setattr(glance, "_ROWS", 10)
    texts = [json.dumps({"n": i % 2}) if i in documents else f"{i % 3}" for i in range(ROWS)]
    sqlite.create("t", {"payload": "TEXT"}, [(text,) for text in texts])
    tree = sqldecomp.split(sqlite.source, "t")
    assert tree.source.documents == (("payload",) if len(documents) > ROWS / 2 else ())
    monkeypatch.setattr(glance, "is_worth_a_glance", lambda _: False)
    unaided = sqldecomp.split(sqlite.source, "t")
    assert tree.to_dict() | {"cost": None} == unaided.to_dict() | {"cost": None}


@pytest.mark.parametrize("other", engine_cases(["mariadb", "mysql", "trino"]), indirect=True)
def test_text_is_read_five_times_where_nothing_keeps_the_sample(other, monkeypatch):
    create(other)
    draw_half(monkeypatch)
    tree = sqldecomp.split(other.source, "landed", log_sql="log.sql")
    assert (tree.kind_column, len(reads_of_documents())) == ("payload.type", 5)


def test_a_dry_run_allows_for_no_search_where_by_gives_the_kinds(duckdb):
    create(duckdb)
    options = {"by": "payload.type", "expand": "payload"}
    costs = sqldecomp.dry_run(duckdb.source, **options)
    assert_brackets(costs, sqldecomp.split(duckdb.source, **options).cost)
    assert costs.statements[1] < 100


def test_an_estimate_finds_the_keys_in_the_sample(duckdb, monkeypatch):
    create(duckdb)
    draw_half(monkeypatch)
    tree = sqldecomp.split(duckdb.source, estimate=True, log_sql="log.sql")
    assert (tree.estimated, tree.kind_column) == (True, "payload.type")
    assert {DEEPEST, "payload.params.page"} <= tree.root.tallies.keys()
    assert len(reads_of_documents()) == 1


def test_a_dry_run_says_what_it_opens_and_looks_into(duckdb):
    duckdb.run("CREATE TABLE t AS SELECT 1 AS id, 'x' AS note, {'n': 1} AS a, [1] AS b")
    text = forecast_text(sqldecomp.dry_run(duckdb.source, kinds={"a.n": "category"}))
    assert "\nopens         a, b\nlooks into    note, for JSON; " in text
    assert "\ndocuments     up to 3 reads, if " in text
    exact = sqldecomp.dry_run(duckdb.source, by="a.n", exact=True)
    assert "\ndocuments     may be read again by each statement" in forecast_text(exact)
    whole = sqldecomp.dry_run(duckdb.source, no_expand=True)
    assert (whole.opens, whole.looks_into, whole.if_opened) == ((), (), None)
    with pytest.raises(sqldecomp.InputError, match="nope"):
        sqldecomp.dry_run(duckdb.source, kinds={"nope": "category"})


@pytest.mark.slow
@pytest.mark.parametrize("method", ["kinds", "homogeneity", "treegrow"])
@pytest.mark.parametrize("exact", [False, True])
def test_a_dry_run_brackets_a_search_of_many_keys(duckdb, method, exact):
    keys = ", ".join(
        f"'k{n}': CASE WHEN i % 3 = {n % 3} THEN HASH(i, {n}) % 3 END" for n in range(150)
    )
    duckdb.run(f"CREATE TABLE t AS SELECT TO_JSON({{{keys}}}) AS doc FROM range(300) AS r(i)")
    options = {"method": method, "exact": exact, "min_size": "20%"}
    paid = sqldecomp.split(duckdb.source, **options).cost
    assert_brackets(sqldecomp.dry_run(duckdb.source, **options), paid)


def work_on_sqlite(engine, items):
    """Split rows with arrays of this length. Count SQLite's steps, and the JSON that it parses."""
    table, work, parser = f"t{items}", Counter(), sqlite3.connect(":memory:")
    lists = ([{"key": f"k{n % 3}", "value": i * items + n} for n in range(items)] for i in range(6))
    texts = (json.dumps({"items": own, "numbers": [*range(items)]}) for own in lists)
    engine.create(table, {"payload": "TEXT"}, [(text,) for text in texts])

    def parse(name, *arguments):
        work["parsed"] += len(str(arguments[0]))
        call = f"SELECT `{name}`({', '.join('?' * len(arguments))})"
        return parser.execute(call, arguments).fetchone()[0]

    class Counting(sqlite3.Connection):
        def set_progress_handler(self, *_):
            super().set_progress_handler(lambda: work.update(["steps"]), 1000)

    def connect():
        connection = sqlite3.connect(engine.source, factory=Counting, check_same_thread=False)
        connection.set_progress_handler()
        for name in ("json_type", "json_valid", "json_array_length", "json_extract", "->", "->>"):
            for arguments in (1, 2):
                connection.create_function(
                    name, arguments, partial(parse, name), deterministic=True
                )
        return connection

    source = sqlalchemy.create_engine("sqlite://", creator=connect)
    tree = sqldecomp.split(source, table, expand="payload")
    source.dispose()
    parser.close()
    assert tree.root.tallies["payload.numbers#count"].present == 6
    return work


def test_work_is_linear_in_an_arrays_length_on_sqlite(sqlite):
    short, long = work_on_sqlite(sqlite, 50), work_on_sqlite(sqlite, 200)
    for measure in ("steps", "parsed"):
        assert 2 * short[measure] < long[measure] < 5 * short[measure]
