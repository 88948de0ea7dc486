"""The SQL that users get, kept as files in dialects/golden/ so that changes to it are seen.

After a deliberate change: SQLDECOMP_UPDATE_GOLDEN=1 pytest tests/sqlgen/test_golden.py
"""

import os

import pytest

import sqldecomp
from sqldecomp.sqlgen.dialect import dialects
from tests.support import ROOT, SAMPLE
from tests.support.engines import DuckDB, Sql
from tests.support.tables import create_counted, numbered, split

_AWKWARD = {
    "order": ("TEXT", "it's 100% C:\\new ${x}"),
    "Ratio": ("REAL", "0.1"),
    "score": ("DOUBLE", "0.30000000000000004"),
    "seen at": ("TIMESTAMPTZ", "2024-10-27 02:30:00+02"),
    "day": ("DATE", "2024-02-29"),
    "digest": ("BLOB", Sql("unhex('00ff')")),
}


def assert_golden(name, script):
    file = ROOT / "dialects" / "golden" / name
    if os.environ.get("SQLDECOMP_UPDATE_GOLDEN"):
        file.write_text(script, encoding="utf-8")
    assert script == file.read_text(encoding="utf-8")


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
@pytest.mark.slow
def test_the_sample(dialect):
    tree = sqldecomp.split(SAMPLE, method="treegrow", min_size="20%")
    assert_golden(f"shop_events.{dialect}.sql", sqldecomp.sql(tree, dialect))


@pytest.fixture(scope="module")
def awkward_tree(tmp_path_factory):
    # Each column is NULL in five rows of its own, so each one enters a rule.
    usual = [value for _, value in _AWKWARD.values()]
    rows = [usual] * 30 + [[*usual[:i], None, *usual[i + 1 :]] for i in range(len(usual))] * 5
    types = {name: type_ for name, (type_, _) in _AWKWARD.items()}
    engine = DuckDB(tmp_path_factory.mktemp("golden") / "t.duckdb")
    engine.create("t", {"id": "INTEGER", **types}, numbered(rows))
    return split(engine.source, min_size=5, where='"id" >= 0')


@pytest.mark.parametrize("dialect", dialects())
def test_a_literal_of_each_awkward_type(awkward_tree, dialect):
    script = sqldecomp.sql(awkward_tree, dialect, table="raw.t", schema="marts", prefix="odd")
    # These two hold every condition, and the complement of each.
    deepest = max(script.split("\n\n")[:-1], key=lambda view: view.count(" = "))
    labels = script.split("\n\n")[-1]
    assert_golden(f"literals.{dialect}.sql", f"{deepest}\n\n{labels}")


def one_value(engine, type_, value):
    create_counted(engine, {"c": type_}, {(value,): 20, (None,): 10})
    return split(engine.source, min_size=5)


@pytest.mark.parametrize(
    ("dialect", "type_", "value", "expected"),
    [
        ("duckdb", "DOUBLE", "NaN", "\"c\" = CAST('NaN' AS DOUBLE)"),
        ("postgres", "DOUBLE", "NaN", "\"c\" = CAST('NaN' AS DOUBLE PRECISION)"),
        ("snowflake", "DOUBLE", "NaN", "\"C\" = CAST('NaN' AS DOUBLE)"),
        ("snowflake", "DOUBLE", "-inf", "\"C\" = CAST('-inf' AS DOUBLE)"),
        ("bigquery", "DOUBLE", "NaN", "IS_NAN(`c`)"),
        ("bigquery", "DECIMAL(20, 2)", "123456789012345678.25", "345678.25' AS BIGNUMERIC)"),
    ],
)
def test_special_numbers(duckdb, dialect, type_, value, expected):
    assert expected in sqldecomp.sql(one_value(duckdb, type_, value), dialect, table="raw.t")


@pytest.mark.parametrize(
    ("dialects", "type_", "value", "reason"),
    [
        ("mysql mariadb sqlite", "DOUBLE", "NaN", "no NaN"),
        ("snowflake bigquery databricks redshift spark trino", "DATE", "infinity", "no infinity"),
        ("snowflake bigquery mysql", "DATE", "12000-01-01", "years run"),
        ("bigquery databricks redshift", "TIMESTAMP_NS", "2024-01-01 00:00:00.123456789", "digits"),
        ("redshift postgres", "TEXT", Sql("chr(0)"), "NUL"),
        ("snowflake bigquery databricks redshift", "INTERVAL", "1 day", "belongs to DuckDB"),
    ],
)
def test_a_condition_that_cannot_be_carried_is_named(duckdb, dialects, type_, value, reason):
    tree = one_value(duckdb, type_, value)
    for dialect in dialects.split():
        with pytest.raises(sqldecomp.InputError, match=f"(?i)the condition on 'c' .*{reason}"):
            sqldecomp.sql(tree, dialect, table="raw.t")
