"""The verdict tells kinds from stages, optional columns and values, in `scan` and in `split`."""

import json
import random

import pytest

import sqldecomp
from tests.scanning import tables
from tests.scanning.tables import MIXED, PLAIN, STAGES


@pytest.mark.slow
def test_only_tables_of_kinds_are_mixed(duckdb):
    with duckdb.connected():
        tables.create(duckdb, *STAGES, *PLAIN, *MIXED)
    found = sqldecomp.scan(duckdb.source).tables
    assert {t.table for t in found if t.mixed} == {t.table for t in found[: len(MIXED)]} == {*MIXED}
    assert {t.table for t in found if t.stages} == {*STAGES}
    assert {t.kinds for t in found if not t.mixed} == {1}
    assert (found[0].table, found[0].kind_column) == ("dump", "model")
    assert found[0].kinds == duckdb.column("SELECT COUNT(DISTINCT model) FROM dump")[0]


@pytest.mark.parametrize(
    ("table", "headline", "verdict"),
    [
        ("orders", "in 6 stages, told apart by status", "Not mixed: one kind of row, which fills"),
        ("borrowers", "in 2 groups, told apart by application_type", "Not mixed: one kind of"),
        ("plans", "in 3 groups, told apart by type", "Not mixed: found no kinds"),
        ("ledger", "in 2 groups", "Not mixed: one kind of row, with some optional"),
        ("numbered", "of 16 kinds", "Mixed: "),
        # Each row fills one of the three references, so two of its six cells are empty.
        ("comments", "of 3 kinds", "Mixed: 33% of the table's cells are empty, and 0% of the"),
    ],
)
def test_split_says_what_its_segments_are(duckdb, table, headline, verdict):
    tables.create(duckdb, table, rows=300)
    tree = sqldecomp.split(duckdb.source, table)
    first, *_, last = repr(tree).splitlines()
    assert first.startswith(f"{table}: 300 rows {headline}")
    assert last.startswith(verdict)
    tree.save("tree.json")
    assert repr(sqldecomp.Tree.open("tree.json")) == repr(tree)


def test_a_split_by_another_column_does_not_call_the_table_plain(duckdb):
    tables.create(duckdb, "people", rows=300)
    duckdb.run("ALTER TABLE people ADD odd BOOLEAN", "UPDATE people SET odd = id % 2 = 1")
    text = repr(sqldecomp.split(duckdb.source, by="odd"))
    assert "in 2 groups, told apart by odd" in text
    assert "mixed" not in text.lower()


@pytest.mark.slow
def test_public_files(public_data):
    mixed = ["statsbomb", "osm"]
    plain = ["hypothyroid", "penguins", "soybean"]
    found = sqldecomp.scan(public_data, include=[*mixed, *plain]).tables
    assert [(t.table.partition(".")[0], t.mixed) for t in found] == [
        (name, name in mixed) for name in (*mixed, *plain)
    ]


def test_logins_that_come_in_teams_are_no_kinds_keys(duckdb):
    r = random.Random(0)
    teams = [["".join(r.sample("bdfgkpqvxz", 6)) for _ in range(5)] for _ in range(12)]
    chosen = ([lead, *r.sample(others, 2)] for lead, *others in r.choices(teams, k=600))
    rows = [(json.dumps({"reactions": dict.fromkeys(logins, "like")}),) for logins in chosen]
    duckdb.create("t", {"doc": "TEXT"}, rows)
    saved = json.dumps(sqldecomp.split(duckdb.source).to_dict())
    assert not any(login in saved for team in teams for login in team)
