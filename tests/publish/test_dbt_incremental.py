"""Incremental models under the real dbt: after any loads, they equal a full refresh."""

import json
import random
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import sqldecomp
from tests.support import engine_cases
from tests.support.dbt import build, find_dbt, make_project, text_of
from tests.support.engines import quote

START = datetime(2025, 3, 1)
KINDS = ("order", "visit")


class Feed:
    """A raw table, its seeded loads, and what its models must hold."""

    def __init__(self, engine, table, seed, unique_key=()):
        self.engine, self.table, self.unique_key = engine, table, unique_key
        self.random, self.rows, self.now = random.Random(seed), [], START
        document = {"postgres": "JSONB", "trino": "TEXT"}.get(engine.dialect, "JSON")
        engine.create(table, {"shop": "INTEGER", "loaded at": "TIMESTAMP", "doc": document})

    def event(self, id, kind, late=0, **more):
        document = {"type": kind, **more} | ({} if id is None else {"id": id})
        if kind == "order":
            skus = [{"sku": self.random.randint(1, 99)} for _ in range(self.random.randint(0, 3))]
            document |= {"total": self.random.randint(1, 99), "lines": skus}
        else:
            document[f"{kind}_page"] = self.random.choice(["home", "cart"])
        when = self.now - timedelta(minutes=late + self.random.randint(0, 20))
        return (id or 0) % 2, when, document

    def load(self, kinds=KINDS, **more):
        """Add new rows, late ones, some without a key, and every sort of repeat."""
        pick, old = self.random.choice, [d for *_, d in self.rows if "id" in d]
        self.now += timedelta(hours=pick([1, 3, 30]))
        ids = iter(range(len(self.rows) + 1, len(self.rows) + 100))
        rows = [self.event(next(ids), kind, **more) for kind in kinds for _ in range(12)]
        rows += [self.event(next(ids), pick(kinds), late=200), self.event(None, "order")]
        rows += rows[:2]
        for late in (0, 0, 0, 200) if old else ():
            order = pick([d for d in old if d["type"] == "order"])
            rows.append(self.event(order["id"], "visit", late))
            rows.append(self.event(pick(old)["id"], "order", late))
        # Two versions in the same instant, of which every build must keep the same.
        shop, when, document = self.event(next(ids), "order")
        rows += [(shop, when, document), (shop, when, self.event(document["id"], "visit")[2])]
        self.engine.insert(self.table, [(shop, when, json.dumps(d)) for shop, when, d in rows])
        self.rows += rows

    def write(self, update):
        tree = f"{self.table}.json"
        if update:
            sqldecomp.update(tree, self.engine.source)
        else:
            options = {"expand": "doc", "by": "doc.type", "min_size": 5}
            sqldecomp.split(self.engine.source, self.table, **options).save(tree)
        options = {"loaded_at": "loaded at", "unique_key": self.unique_key, "children": True}
        prefix = f"{self.table}__"
        self.changes = sqldecomp.dbt(
            tree, ".", prefix=prefix, materialized="incremental", **options
        )

    def last_rows(self):
        """Count each key's latest time, or without a key every row's."""
        latest, others = {}, []
        for _, when, document in self.rows:
            if self.unique_key and "id" in document:
                latest[document["id"]] = max(when, latest.get(document["id"], when))
            else:
                others.append(when)
        return Counter([*latest.values(), *others])


def contents(engine, schema, model):
    relation = quote(schema, model)
    with engine.connected():
        columns = ", ".join(map(quote, sorted(engine.columns(relation))))
        return columns, Counter(map(repr, engine.fetch(f"SELECT {columns} FROM {relation}")))


@pytest.mark.slow
@pytest.mark.parametrize("name", engine_cases(["duckdb", "postgres", "trino"]))
@pytest.mark.exhaustive("trino")
def test_loads_and_updates_leave_every_model_equal_to_a_full_refresh(name, request):
    engine = request.getfixturevalue(name)
    engine, program = engine.in_lake() if name == "trino" else engine, find_dbt()
    keys = {"by_id": ("doc.id",), "by_two": ("shop", "id"), "keyless": ()}
    if name == "trino":  # Each of its statements takes as long as a whole build elsewhere.
        keys = {"by_id": keys["by_id"]}
    feeds = [Feed(engine, table, seed, key) for seed, (table, key) in enumerate(keys.items())]
    make_project({engine.default_schema: list(keys)})
    built = f"{engine.default_schema}_built"

    def assert_equal_to_a_full_refresh(schema):
        assert build(program, engine, command="run", schema=schema).troubles() == {}
        for feed in feeds:
            for model in feed.changes.models:
                assert contents(engine, built, model.name) == contents(engine, schema, model.name)
            base = quote(built, f"{feed.table}__segments")
            times = engine.column(f'SELECT "loaded at" FROM {base}')
            assert Counter(time.replace(tzinfo=None) for time in times) == feed.last_rows()

    def run(command="run"):
        result = build(program, engine, command=command, schema=built)
        assert result.code == 0, result.log
        assert "deprecat" not in result.log.lower()
        return result

    for feed in feeds:
        feed.load()
        feed.write(update=False)
    run()
    for feed in feeds:
        feed.load()
        feed.load((*KINDS, "refund"), coupon=7)
    run()
    if name != "trino":
        assert_equal_to_a_full_refresh(f"{built}_1")
    assert engine.count(quote(built, "by_id__other")) >= 12
    before_the_update = len(feeds[0].rows)

    for feed in feeds:
        feed.load()
        feed.write(update=True)
    run()
    for feed in feeds:
        feed.load((*KINDS, "refund"))
    # The rows without a key are all that the tests object to.
    assert run("build").troubles() == {f"{t}__segments__facts": "warn" for t in keys if keys[t]}
    assert_equal_to_a_full_refresh(f"{built}_2")
    assert engine.count(quote(built, "by_id__other")) == 0
    for model, column in (("refund", "refund_page"), ("order", "coupon")):
        # These are of the rows that came before the update.
        where = f"{column} IS NOT NULL AND id <= {before_the_update}"
        assert engine.count(quote(built, f"by_id__{model}"), where) > 5
    lines, orders = quote(built, "by_id__order__doc_lines"), quote(built, "by_id__order")
    assert engine.count(lines, f"parent_id NOT IN (SELECT id FROM {orders} WHERE id > 0)") == 0


@pytest.mark.slow
def test_a_build_reads_only_new_rows_and_keeps_those_that_the_source_let_go(duckdb):
    columns = {"id": "INTEGER", "kind": "TEXT", "n": "INTEGER", "batch": "INTEGER", "day": "DATE"}

    def rows(batch, kinds="ab"):
        day = f"2025-03-{batch:02}"
        return [(100 * batch + i, kinds[i % 2], 1, batch, day) for i in range(40)]

    def write():
        for column in ("batch", "day"):
            options = {"materialized": "incremental", "loaded_at": column, "narrow": True}
            sqldecomp.dbt("tree.json", ".", prefix=column, **options)

    duckdb.create("t", columns, [*rows(1), *rows(5), *rows(10)])
    make_project({"main": ["t"]})
    sqldecomp.split(duckdb.source, by="kind").save("tree.json")
    write()
    duckdb.run("UPDATE t SET n = NULL WHERE id = 500")
    build(find_dbt(), duckdb).assert_green()  # The tests skip old rows too.
    duckdb.run("UPDATE t SET n = 2 WHERE batch = 5", "DELETE FROM t WHERE batch = 1")
    late = [(1, "a", None, 10, "2025-03-10"), (2, "a", 1, 8, "2025-03-08")]
    duckdb.insert("t", [*rows(11, "ac"), *late])
    result = build(
        find_dbt(), duckdb, "--store-failures", "--vars", "sqldecomp_test_all_rows: true"
    )
    for prefix in ("batch", "day"):
        found = {
            name: duckdb.fetch(f"SELECT * FROM analytics_dbt_test__audit.{prefix}_{name}__facts")
            for name in ("segments", "kind_a")
        }
        assert found["segments"] == [(prefix, "later than the look-back", 1)]
        assert ("n", "newly NULL", 2) in found["kind_a"]
    assert set(result.troubles().values()) == {"warn"}
    for prefix in ("batch", "day"):
        base = f"analytics.{prefix}_segments"
        assert (duckdb.count(base), duckdb.count(base, "n = 2")) == (161, 0)

    sqldecomp.update("tree.json", duckdb.source)
    write()
    assert build(find_dbt(), duckdb, command="run").troubles() == {}
    for prefix in ("batch", "day"):
        found = [duckdb.count(f"analytics.{prefix}_kind_{name}") for name in "abc"]
        assert (found, duckdb.count(f"analytics.{prefix}_other")) == ([82, 60, 20], 0)


@pytest.mark.slow
def test_a_table_that_is_emptied_for_each_load_loses_no_rows(duckdb):
    def rows(hour):
        return [(START + timedelta(hours=hour), "ab"[i % 2]) for i in range(20)]

    duckdb.create("t", {"loaded_at": "TIMESTAMP", "kind": "TEXT"}, rows(0))
    make_project({"main": ["t"]})
    tree = sqldecomp.split(duckdb.source, by="kind")
    sqldecomp.dbt(tree, ".", materialized="incremental", loaded_at="loaded_at")
    build(find_dbt(), duckdb).assert_green()
    duckdb.run("DELETE FROM t")
    duckdb.insert("t", rows(1))
    build(find_dbt(), duckdb).assert_green()
    assert [duckdb.count(f"analytics.t_{name}") for name in ("segments", "kind_a")] == [40, 20]


@pytest.fixture
def tree(duckdb):
    make_project({"main": ["t"]})
    feed = Feed(duckdb, "t", seed=1)
    feed.load()
    sqldecomp.split(duckdb.source, by="doc.type").save("tree.json")
    return "tree.json"


@pytest.mark.parametrize(
    ("dialect", "settings"),
    [
        ("postgres", ["'delete+insert'", """{'columns': ['"loaded at"']}""", "secured_rows()"]),
        ("snowflake", ["'merge'", "unique_key=['ID']", """['to_date("loaded at")', 'SEGMENT']"""]),
        ("bigquery", ["'merge'", "'data_type': 'datetime'", "cluster_by=['segment', "]),
        ("databricks", ["'merge'", "liquid_clustered_by=['segment', '`loaded at`']"]),
    ],
)
@pytest.mark.slow
def test_each_adapter_gets_its_strategy_and_its_clusters(tree, dialect, settings):
    options = {"loaded_at": "loaded at", "unique_key": "id", "dialect": dialect, "children": True}
    changes = sqldecomp.dbt(tree, ".", materialized="incremental", **options)
    assert [setting for setting in settings if setting not in text_of("t_segments")] == []
    assert [m.name for m in changes.models if "source(" in text_of(m.name)] == ["t_segments"]
    # The labels' rules share one read of the kind's key.
    assert "type" not in text_of("t_segments").lower().rpartition("\nselect")[2].replace(
        "_type", ""
    )
    assert "'merge'" not in text_of("t_order__doc_lines")


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--materialized incremental", "--loaded-at"),
        ("--lookback 3d", "--loaded-at"),
        ("--loaded-at shoop", "'shop'"),
        ("--loaded-at doc.total", "JSON key"),
        ("--loaded-at doc", "a time"),
        ("--loaded-at shop --lookback 3d", "units"),
        ("--unique-key doc.idd", "'doc.id'"),
        ("--unique-key doc", "doc.id"),
    ],
)
@pytest.mark.slow
def test_bad_options(cli, tree, options, word):
    cli("dbt", tree, ".", *options.split()).assert_error(2, word)
    assert not Path("models/t").exists()


def test_a_lookback_needs_its_unit(tree):
    with pytest.raises(sqldecomp.InputError, match="6h"):
        sqldecomp.dbt(tree, ".", loaded_at="loaded at", lookback="3")
    sqldecomp.dbt(tree, ".", loaded_at="loaded at", lookback="3 days", materialized="incremental")
    assert "interval '3' day" in text_of("t__macros").lower()
