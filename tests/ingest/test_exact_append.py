"""`load --append` changes no value, whatever the file and however narrow the column."""

import datetime
import json
import uuid
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqldecomp
from tests.support.records import load, write

LATE = datetime.datetime(2024, 1, 31, 23, 59, 59, 700_000)
NOON = datetime.datetime(2024, 1, 31, 12)
HUGE = Decimal("99999999999999.99")
# A type, a value that it holds, and one that it would change.
CASES = [
    ("NUMERIC(10, 2)", Decimal("1.23"), 1.239),
    ("NUMERIC(16, 2)", HUGE, Decimal("0.001")),
    ("TIMESTAMP(0)", NOON, LATE),
    ("DOUBLE PRECISION", 0.1, HUGE),
    ("REAL", 0.5, 16777217),
]
POSTGRES_CASES = [
    ("TIME(0)", NOON.time(), LATE.time()),
    ("cents", Decimal("1.23"), 1.239),
    ("NUMERIC(50, 2)", HUGE, 1.239),
    ("NUMERIC(5)", 12, 1.5),
    ("VARCHAR(2)", "ab", "ab  "),
]


def source(format, name, value):
    if format == "frame":
        return pd.DataFrame({name: [value]})
    if format == "parquet":
        pq.write_table(pa.table({name: [value]}), "new.parquet")
        return "new.parquet"
    number = isinstance(value, int | float | Decimal)
    texts = {
        "csv": f"{name}\n{value}\n",
        "jsonl": f'{{"{name}": {value if number else json.dumps(str(value))}}}',
    }
    return write(f"new.{format}", texts[format])


@pytest.mark.parametrize("format", ["csv", "parquet", "frame", "jsonl"])
@pytest.mark.slow
def test_a_value_arrives_as_it_is_or_not_at_all(engine, format):
    cases = CASES
    if engine.dialect == "postgres":
        engine.run("CREATE DOMAIN cents AS NUMERIC(10, 2)")
        cases = CASES + POSTGRES_CASES
    columns = {f"c{place}": type for place, (type, *_) in enumerate(cases)}
    records = {"#record": "TEXT", "#file": "TEXT", "#position": "BIGINT"}
    engine.create("t", columns | (records if format == "jsonl" else {}))
    for name, (type, held, changed) in zip(columns, cases, strict=True):
        sqldecomp.load(source(format, name, held), engine.source, "t", append=True)
        expected = {held}
        try:
            sqldecomp.load(source(format, name, changed), engine.source, "t", append=True)
        except sqldecomp.InputError as error:
            assert f"column {name} " in str(error)
        else:
            # Records may give a DECIMAL more places, or keep the value beside its column.
            assert format == "jsonl", type
            if f"{name}#text" in engine.columns("t"):
                assert engine.count("t", f"\"{name}#text\" = '{changed}'") == 1, type
            else:
                expected.add(Decimal(str(changed)))
        assert {*engine.column(f"SELECT {name} FROM t")} - {None} == expected, type


def test_a_small_integer_widens_to_an_integer(engine):
    engine.create("t", {"n": "SMALLINT"}, [(1,)])
    sqldecomp.load(pa.table({"n": [2**53 + 1]}), engine.source, "t", append=True)
    assert engine.column("SELECT n FROM t ORDER BY n") == [1, 2**53 + 1]


@pytest.mark.parametrize("type", [pa.null(), pa.float64(), pa.string()])
def test_a_column_of_nulls_fits_any_before_or_after_it(engine, type):
    filled = {"day": NOON.date(), "word": "x", "bytes": b"x", "list": [1]}
    nulls = pa.table({"id": [0], **{name: pa.nulls(1, type) for name in filled}})
    pq.write_table(nulls, "nulls.parquet")
    pq.write_table(pa.Table.from_pylist([{"id": 1, **filled}]), "filled.parquet")
    orders = {"a": ("filled", "nulls"), "b": ("nulls", "filled")}
    if type == pa.string() or (type == pa.null() and engine.dialect == "postgres"):
        del orders["b"]  # A text column stays text.
    for table, names in orders.items():
        for name in names:
            sqldecomp.load(f"{name}.parquet", engine.source, table, append=True)
        rows = engine.fetch(f"SELECT * FROM {table} ORDER BY id")
        assert rows == [(0, None, None, None, None), (1, *filled.values())]


def test_an_appended_document_keeps_all_its_digits(engine):
    number = "0.12345678901234567890123456"
    load(engine, "first.jsonl", '{"n": 1}')
    load(engine, "later.jsonl", f'{{"long": {number}, "word": "NaN"}}', append=True)
    [document] = engine.column('SELECT CAST("#document" AS TEXT) FROM t WHERE n IS NULL')
    assert json.loads(document, parse_float=str) == {"long": number, "word": "NaN"}


def test_records_fill_a_column_that_was_altered_to_uuid(engine):
    ids = [uuid.UUID(int=n) for n in (1, 2)]
    load(engine, "first.jsonl", f'{{"id": "{ids[0]}"}}')
    engine.run("ALTER TABLE t ALTER id TYPE UUID USING CAST(id AS UUID)")
    load(engine, "later.jsonl", f'{{"id": "{ids[1]}"}}', append=True)
    assert engine.column("SELECT id FROM t ORDER BY id") == ids
