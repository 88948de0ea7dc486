"""Narrow views, and the query for a segment's exceptions."""

import pytest

import sqldecomp
from tests.support.checks import assert_counts_exact

COLUMNS = {"id": "INT", "kind": "TEXT", "price": "INT", "page": "TEXT", "unit": "TEXT"}


@pytest.fixture
def events(engine):
    sales = [[i, "sale", 10 + i % 90, None, "EUR"] for i in range(300)]
    visits = [[i, "visit", None, f"page{i % 3}", None] for i in range(300, 600)]
    sales[7][4], sales[8][2], visits[9][3] = "eur", None, "pgae1"
    engine.create("events", COLUMNS, sales + visits)
    sqldecomp.split(engine.source, split_on="kind").save("tree.json")
    return engine


def test_a_narrow_segment_leaves_out_its_empty_columns(events):
    result = sqldecomp.views("tree.json", events.source, narrow=True)
    assert events.columns("events_sale") == ["id", "kind", "price", "unit"]
    assert events.columns("events_visit") == ["id", "kind", "page"]
    assert events.columns("events_all") == list(COLUMNS)
    assert_counts_exact(events, "events", sqldecomp.Tree.open("tree.json"), result)
    sqldecomp.views("tree.json", events.source, replace=True)
    assert events.columns("events_visit") == list(COLUMNS)


def test_printed_narrow_views_run(events, cli):
    events.run(cli("sql", "tree.json", "--narrow").ok().out)
    assert events.columns("events_visit") == ["id", "kind", "page"]


def test_narrow_refuses_to_hide_todays_values(events, cli):
    events.run("UPDATE events SET price = 1 WHERE id = 400")
    cli("views", "tree.json", events.source, "--narrow").assert_error(2, "hide", "price", "visit")
    assert events.views() == set()


@pytest.mark.parametrize(("segment", "ids"), [("sale", [7, 8]), ("visit", [309])])
def test_the_exceptions_query_finds_the_planted_errors(events, cli, segment, ids):
    found = cli("show", "tree.json", segment, "--json").json()["exceptions"]
    assert sorted(row[0] for row in events.fetch(found["query"])) == ids
    assert sum(expected["exceptions"] for expected in found["expectations"]) == len(ids)
    printed = cli("show", "tree.json", segment).ok().out
    assert sorted(row[0] for row in events.fetch(printed[printed.index("SELECT") :])) == ids


def create_padded(engine):
    """Each entity fills two columns, and has a placeholder in those of the others."""
    columns = {"id": "INT", "entity": "TEXT", "email": "TEXT", "age": "INT", "born": "DATE"}
    columns |= {"weight": "INT", "town": "TEXT", "floors": "INT", "fee": "INT"}
    rows = []
    for i in range(0, 90, 3):
        rows += [
            (i, "person", f"p{i}@example.com", 20 + i, "1900-01-01", 0, "N/A", -1, 0),
            (i + 1, "animal", "", 0, f"2020-01-{1 + i // 3:02}", 1 + i, "N/A", -1, 5 + i),
            (i + 2, "house", "", 0, "1900-01-01", 0, "ab"[i % 2], 1 + i % 7, 9 + i),
        ]
    engine.create("things", columns, rows)


def test_columns_of_placeholders_are_left_out_and_guarded(engine, cli):
    create_padded(engine)
    engine.run("UPDATE things SET town = 'Bonn' WHERE id = 1")
    sqldecomp.split(engine.source, by="entity").save("tree.json")
    sqldecomp.views("tree.json", engine.source, narrow=True)
    assert engine.columns("things_person") == ["id", "entity", "email", "age", "fee"]
    assert engine.columns("things_animal") == ["id", "entity", "born", "weight", "town", "fee"]
    assert sqldecomp.check("tree.json", engine.source, views=True).passed
    engine.run("UPDATE things SET weight = 70 WHERE id = 0")
    findings = sqldecomp.check("tree.json", engine.source, views=True).findings
    assert any("hides 1 value of weight" in finding.message for finding in findings)
    refused = cli("views", "tree.json", engine.source, "--narrow", "--replace")
    refused.assert_error(2, "hide", "weight", "person")


def test_one_kinds_zero_is_a_value(duckdb):
    rows = [("free", 0, 0), ("paid", 9, 5)] * 10
    duckdb.create("plans", {"plan": "TEXT", "price": "INT", "seats": "INT"}, rows)
    sqldecomp.views(sqldecomp.split(duckdb.source, by="plan"), duckdb.source, narrow=True)
    assert duckdb.columns("plans_free") == ["plan", "price", "seats"]


def test_segments_only_skips_the_branches(duckdb):
    duckdb.create("t", {"v": "INT"}, [(v,) for v in range(4)] * 5)
    tree = sqldecomp.split(duckdb.source, method="treegrow")
    sqldecomp.views(tree, duckdb.source, segments_only=True)
    assert len(duckdb.views()) == len(tree.segments) + 2 < len(tree.nodes)
    assert sqldecomp.check(tree, duckdb.source, views=True).passed
