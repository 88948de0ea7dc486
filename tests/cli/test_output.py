"""What the commands print, and what `--log-sql` records."""

import re
from pathlib import Path

import pytest

import sqldecomp
from tests.support import METHODS, SAMPLE
from tests.support.cli import TREEGROW, run_in_subprocess
from tests.support.tables import create_pets, split


def test_the_tree_shows_each_segments_rows_share_and_name(cli):
    out = cli("split", SAMPLE, *TREEGROW, "-o", "tree.json").ok().out
    tree = sqldecomp.Tree.open("tree.json")
    for node in tree.segments:
        (line,) = [line for line in out.splitlines() if line.split()[:1] == [f"{node.rows:,}"]]
        assert f"{node.rows / tree.rows:.1%}" in line
        assert f" {node.name} " in line
    assert "\x1b" not in out  # no colours in a pipe
    assert cli("show", "tree.json").ok().out.startswith(out)


def test_the_tree_shows_conditions(duckdb):
    create_pets(duckdb)
    assert re.search(r'legs"? = 4', sqldecomp.show(split(duckdb.source)))


def test_a_segments_page_has_its_rule_and_its_values(duckdb):
    create_pets(duckdb)
    tree = split(duckdb.source)
    page = sqldecomp.show(tree, tree.segments[0].name)
    assert tree.segments[0].where in page
    assert all(word in page for word in ("species", "colour", "legs", "cat", "black"))


def test_running_as_a_module():
    assert run_in_subprocess("split", SAMPLE, *TREEGROW, "--json").json()["rows"] == 5000


def test_the_log_holds_every_statement_of_views(pets):
    result = sqldecomp.views(split(pets.source), pets.source, log_sql="log.sql")
    log = Path("log.sql").read_text(encoding="utf-8")
    assert result.statements
    assert all(statement in log for statement in result.statements)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_what_is_fetched_does_not_grow_with_the_table(engine, method):
    """Replay the log: a table with ten times the rows and distinct values returns no more."""
    fetched = []
    for rows in (2000, 20_000):
        engine.run(
            "DROP TABLE IF EXISTS t",
            "CREATE TABLE t AS SELECT i AS serial, i % 2 AS kind, i % 4 AS flavour, "
            f"i * 0.5 AS amount, 'pair ' || (i - i % 2) AS pair "
            f"FROM generate_series(1, {rows}) AS numbers(i)",
        )
        sqldecomp.split(engine.source, "t", method=method, segments=3, log_sql=f"{rows}.sql")
        statements = Path(f"{rows}.sql").read_text().split(";\n")
        assert any("GROUP BY" in statement for statement in statements)
        fetched.append(0)
        with engine.connected():
            for statement in statements:
                if statement.startswith("CREATE TEMPORARY"):
                    engine.run(statement)
                elif statement.startswith("SELECT"):
                    fetched[-1] += len(engine.fetch(statement))
    assert fetched[1] <= 1.1 * fetched[0]
    assert fetched[0] < 1200
