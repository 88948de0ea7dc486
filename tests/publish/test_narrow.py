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
