"""What release 0.1.0 stored still opens whole, selects the same rows, and is known as ours.

format_1/ was written by commit 4757f8c from tables.sql, holdings.xml and prices.csv. Never
regenerate it: users have such files.
"""

import json
import shutil
from pathlib import Path

import pytest

import sqldecomp
from tests.support.engines import quote

STORED = Path(__file__).with_name("format_1")
SELECTED = json.loads((STORED / "selected.json").read_text(encoding="utf-8"))
KINDS = STORED / "trees" / "kinds.json"


def script(name):
    return (STORED / name).read_text(encoding="utf-8")


def stored_tree(name):
    return STORED / "trees" / f"{name}.json"


@pytest.fixture
def database(duckdb):
    duckdb.run(script("tables.sql"), script("loaded.sql"))
    return duckdb


@pytest.mark.parametrize("name", SELECTED)
def test_a_tree_opens_whole_and_survives_saving(name):
    stored = json.loads(stored_tree(name).read_text(encoding="utf-8"))
    sqldecomp.Tree.open(stored_tree(name)).save("again.json")
    for tree in map(sqldecomp.Tree.open, (stored_tree(name), "again.json")):
        data = tree.to_dict()
        for key in ("method", "min_size", "rows", "homogeneity", "cost", "notes", "set_aside"):
            assert data[key] == stored[key]
        assert stored["source"].items() <= data["source"].items()
        for old, new in zip(stored["columns"], data["columns"], strict=True):
            assert old.items() <= new.items()
        assert [node.name for node in tree.segments] == [s["name"] for s in stored["segments"]]
        for entry in stored["segments"] + stored["branches"]:
            node = tree.node(entry["name"])
            assert (node.rows, node.where) == (entry["rows"], entry["where"])
            assert (node.homogeneity, node.order) == (entry["homogeneity"], entry["order"])
            for column, counts in entry["columns"].items():
                tally = node.tallies[column]
                assert (tally.present, tally.top) == (counts["present"], counts["top"])
                assert {v.text: n for v, n in tally.values.items()} == counts.get("values", {})
                assert list(tally.histogram) == counts.get("histogram", [])


@pytest.mark.parametrize("name", SELECTED)
def test_a_tree_selects_the_same_rows(database, name):
    key = quote("#position" if name == "xml" else "id")
    views = sqldecomp.views(stored_tree(name), database.source).created
    selected = {
        view.node: database.column(f"SELECT {key} FROM {quote(view.name)} ORDER BY 1")
        for view in views
        if view.node
    }
    assert selected == SELECTED[name]
    assert sqldecomp.check(stored_tree(name), database.source, views=True).passed


@pytest.mark.parametrize("name", SELECTED)
def test_a_tree_is_shown_and_reported(name):
    shown, page = sqldecomp.show(stored_tree(name)), sqldecomp.report(stored_tree(name)).html
    for segment in sqldecomp.Tree.open(stored_tree(name)).segments:
        assert segment.name in shown
        assert segment.name in page


@pytest.mark.parametrize("name", SELECTED)
@pytest.mark.slow
def test_update_adds_other_and_moves_no_row(database, name):
    tree = sqldecomp.update(stored_tree(name), database.source, output="new.json")
    key = quote("#position" if name == "xml" else "id")
    selected = {
        view.node: database.column(f"SELECT {key} FROM {quote(view.name)} ORDER BY 1")
        for view in sqldecomp.views(tree, database.source).created
        if view.node
    }
    closed = tree.method != "treegrow"
    assert selected == SELECTED[name] | ({"other": []} if closed else {})
    assert any("This tree had no other" in note for note in tree.notes) == closed
    assert sqldecomp.check("new.json", database.source).findings == []
    before = Path("new.json").read_bytes()
    sqldecomp.update("new.json", database.source)
    assert Path("new.json").read_bytes() == before


def test_a_tree_of_a_file_checks_that_file():
    assert sqldecomp.check(stored_tree("xml"), STORED / "holdings.xml").findings == []


def test_a_loaded_table_still_says_how_to_read_the_next_file(database):
    Path("next.csv").write_text("id;day;price;note\n4;03.02.2024;1,234;NA\n")
    sqldecomp.load("next.csv", database.source, "prices", append=True)
    last = database.fetch("SELECT CAST(day AS TEXT), price FROM prices WHERE id = 4")
    assert last == [("2024-02-03", 1.234)]

    before = database.columns("holdings")
    sqldecomp.load(STORED / "holdings.xml", database.source, "holdings", append=True)
    assert database.columns("holdings") == before
    twice = 'SELECT COUNT(*) FROM (SELECT DISTINCT * EXCLUDE ("#file") FROM holdings)'
    assert (database.count("holdings"), database.column(twice)) == (60, [30])


@pytest.mark.parametrize("name", ["duckdb", "postgres", "sqlite"])
@pytest.mark.parametrize("action", ["replace", "drop"])
def test_views_are_still_ours(request, name, action):
    engine = request.getfixturevalue(name)
    statements = script("tables.sql").split('CREATE TABLE "Odd')[0] + script(f"views.{name}.sql")
    engine.run(*filter(str.strip, statements.split(";\n")))
    made = engine.views()
    sqldecomp.views(KINDS, engine.source, **{action: True})
    assert len(made) == 6
    assert engine.views() == (made if action == "replace" else set())


def test_dbt_files_are_still_ours():
    project = Path(shutil.copytree(STORED / "dbt", "project")).resolve()
    before = set(project.rglob("*.*")) - {project / "dbt_project.yml"}
    changes = sqldecomp.dbt(KINDS, project, declare_source=True, labels_only=True)
    assert before <= {*changes.written, *changes.unchanged, *changes.removed}
    assert project / "models" / "events" / "events_visit.sql" in changes.removed
