"""`check` tells a change of type from a column without values, and survives a renamed label."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

import sqldecomp
from tests.support.tables import split


def write(path, note, type_=None):
    kinds = ["a", "b"] * 20
    notes = pa.array([note if kind == "a" else None for kind in kinds], type_)
    parquet.write_table(pa.table({"id": range(40), "note": notes, "kind": kinds}), path)
    return path


@pytest.mark.parametrize("note", ["x", datetime.date(2024, 1, 2), Decimal("1.50"), True, [1]])
@pytest.mark.parametrize("empty", [pa.null(), pa.float64()])
@pytest.mark.slow
def test_a_column_without_values_has_not_changed_type(note, empty):
    tree = split(write("first.parquet", note), min_size=5)
    result = sqldecomp.check(tree, write("next.parquet", None, empty))
    kinds = {finding.kind for finding in result.findings}
    assert "retired" in kinds
    assert not kinds & {"changed type", "partition"}
    assert [c.type for c in result.today.columns] == [c.type for c in tree.columns]


def test_a_column_that_gets_its_first_values_is_judged_by_them():
    tree = split(write("first.parquet", None), min_size=5)
    result = sqldecomp.check(tree, write("next.parquet", "x"))
    assert {finding.kind for finding in result.findings if finding.failed} <= {
        "always null",
        "new value",
    }
    assert not result.passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("type_", "form"),
    [("mood", "{}"), ("checked", "{}"), ("mood[]", "{{{}}}"), ("pair", "({},1)"), ("text", "{}")],
)
def test_a_renamed_enum_label_is_drift(postgres, cli, type_, form):
    postgres.run(
        "CREATE TYPE mood AS ENUM ('sad', '0', 'glad')",
        "CREATE DOMAIN checked AS mood",
        "CREATE TYPE pair AS (m mood, n int)",
    )
    rows = [(i, form.format(label)) for i, label in enumerate(["sad", "0", "glad"] * 40)]
    postgres.create("t", {"id": "INTEGER", "m": type_}, rows)
    tree = split(postgres.source, "t", min_size=5, no_expand=True)
    tree.save("tree.json")
    assert len(tree.segments) == 3
    if type_ == "text":
        postgres.run("ALTER TABLE t ALTER m TYPE mood USING m::mood")
    sqldecomp.views(tree, postgres.source)
    postgres.run(*(f"ALTER TYPE mood RENAME VALUE '{v}' TO '{v}2'" for v in ("sad", "0", "glad")))
    done = cli("check", "tree.json", postgres.source, "--views", "--json")
    assert (done.code, '"partition": true' in done.out) == (1, True), done.err
    assert sqldecomp.views(tree, postgres.source, replace=True).created
    if type_ != "text":
        assert sum(postgres.count("t", leaf.where) for leaf in tree.segments) == 120
