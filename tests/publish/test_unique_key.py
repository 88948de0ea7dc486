"""`--unique-key` in views, and a table that requires a partition filter."""

import json
from pathlib import Path

import pytest

import sqldecomp
from tests.support import slow_on
from tests.support.dbt import create_views, failures, make_project, text_of
from tests.support.engines import quote


def deliveries(engine):
    """Orders 0 and 1 come again, one as a visit and one shorter. Two rows have no id."""

    def row(id, kind, day, lines=2):
        inside = {"lines": [{"sku": n} for n in range(lines)]} if kind == "order" else {"page": "/"}
        return f"2025-03-{day:02} 10:00:00", json.dumps({"id": id, "type": kind, **inside})

    rows = [row(0, "visit", 2), *(row(i, "order" if i < 20 else "visit", 1) for i in range(40))]
    rows += [row(1, "order", 3, lines=1), row(None, "visit", 1), row(None, "visit", 1)]
    document = {"postgres": "JSONB", "duckdb": "JSON"}.get(engine.dialect, "TEXT")
    engine.create("t", {"loaded_at": "TIMESTAMP", "doc": document}, rows)
    return sqldecomp.split(engine.source, "t", expand="doc", by="doc.type")


@pytest.mark.exhaustive("trino")
@pytest.mark.slow
def test_views_keep_the_last_row_of_each_key(any_engine):
    tree, key = deliveries(any_engine), {"unique_key": "doc.id", "loaded_at": "loaded_at"}
    made = sqldecomp.views(tree, any_engine.source, children=True, **key)
    expected = {"t_all": 42, "t_order": 19, "t_visit": 23, "t_other": 0, "t_segments": 42}
    [child] = [view.name for view in made.created if view.array]
    assert {view.name: view.rows for view in made.created} == expected | {child: 37}
    assert {name: any_engine.count(quote(name)) for name in expected} == expected
    assert any_engine.count("t_visit", "id = 0") == any_engine.count(child, "parent_id = 1") == 1
    assert any_engine.columns(child) == ["parent_id", "position", "sku"]
    assert sqldecomp.check(tree, any_engine.source, views=True, **key).findings == []


@pytest.mark.slow
def test_the_script_and_the_models_give_the_same_rows(duckdb, cli):
    deliveries(duckdb).save("tree.json")
    script = cli("sql", "tree.json", "--unique-key", "id", "--prefix", "v").ok().out
    assert "last row by loaded_at" in script
    duckdb.run(script)
    make_project({"main": ["t"]})
    changes = sqldecomp.dbt("tree.json", ".", unique_key="id")
    create_views(duckdb, changes)
    for name in ("all", "order", "visit", "segments"):
        rows = [sorted(map(repr, duckdb.fetch(f"SELECT * FROM {p}_{name}"))) for p in "vt"]
        assert rows[0] == rows[1] != []
    assert failures(duckdb, changes) == {"t_segments__facts": [("id", "newly NULL", 2)]}


@pytest.mark.parametrize(("values", "repeats"), [(97, 3), (100, 0), (50, 0)])
def test_split_notices_a_key_with_a_few_repeats(duckdb, values, repeats):
    rows = [(f"e{i % values:04}x", "ab"[i % 2]) for i in range(100)]
    duckdb.create("t", {"event_id": "TEXT", "kind": "TEXT"}, rows)
    notes = [note for note in sqldecomp.split(duckdb.source).notes if "--unique-key" in note]
    said = f"event_id looks like a key, but has {repeats} repeats. --unique-key event_id"
    assert [note[: len(said)] for note in notes] == ([said] if repeats else [])


@pytest.mark.parametrize("name", [pytest.param("bigquery", marks=slow_on("warehouses"))])
def test_a_table_that_requires_a_partition_filter(name, request):
    bigquery, window = request.getfixturevalue(name), "day >= '2025-03-02'"
    rows = [(i, "ab"[i % 2], f"2025-03-0{1 + i % 3}") for i in range(60)]
    bigquery.create("t", {"id": "INTEGER", "kind": "TEXT", "day": "DATE"}, rows)
    whole = sqldecomp.split(bigquery.source, "t", by="kind")
    bigquery.run("REQUIRE day IN t")
    with pytest.raises(sqldecomp.InputError, match="--learn-where"):
        sqldecomp.views(whole, bigquery.source)

    tree = sqldecomp.split(bigquery.source, "t", by="kind", learn_where=window)
    made = sqldecomp.views(tree, bigquery.source, narrow=True)
    assert [view.rows for view in made.created] == [40, 20, 20, 0, 40]
    assert "requires a partition filter" in made.notes[0]
    assert "2025" not in "".join(made.statements)
    assert bigquery.count("t_all") == 60
    with pytest.raises(sqldecomp.InputError, match="incremental"):
        sqldecomp.views(tree, bigquery.source, prefix="once", unique_key="id")


def test_tests_keep_to_the_window_where_a_table_may_require_it(duckdb):
    rows = [(i, "ab"[i % 2], f"2025-03-0{1 + i % 3}") for i in range(60)]
    duckdb.create("t", {"id": "INTEGER", "kind": "TEXT", "day": "DATE"}, rows)
    tree = sqldecomp.split(duckdb.source, by="kind", learn_where="day >= '2025-03-02'")
    make_project({"raw": ["t"]})
    changes = sqldecomp.dbt(tree, ".", dialect="bigquery", unique_key="id")
    assert all("day >= '2025-03-02'" in text_of(test) for test in changes.tests)
    assert not any("2025" in path.read_text() for path in Path("models").rglob("*.sql"))
    sqldecomp.dbt(tree, ".", dialect="bigquery", materialized="incremental", loaded_at="day")
    assert "day >= '0001-01-01' or day is null" in text_of("t_segments")
