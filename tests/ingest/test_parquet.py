"""Parquet files that are valid, but unusual."""

from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqldecomp


def test_nan_inside_a_list_is_loaded(postgres):
    row = {"list": [1.0, float("nan"), -float("inf")], "struct": {"NaN": 'a " NaN \\u0000'}}
    pq.write_table(pa.Table.from_pylist([row]), "t.parquet")
    sqldecomp.load("t.parquet", postgres.source)
    assert postgres.fetch("SELECT * FROM t") == [([1.0, "NaN", "-Infinity"], row["struct"])]


@pytest.mark.parametrize("value", ["a\0b", ["a\0b"]])
def test_a_nul_is_named_by_its_column(postgres, cli, value):
    pq.write_table(pa.table({"fine": ["a"], "odd": [value]}), "t.parquet")
    cli("load", "t.parquet", postgres.source).assert_error(2, "column odd", "NUL")


def test_the_wrong_statistics_of_an_old_writer_are_not_trusted():
    values = [Decimal(n) for n in range(1, 25)] * 5
    table = pa.table({"value": pa.array(values, pa.decimal128(13, 2))})
    pq.write_table(table, "right.parquet")
    least, wrong = (100).to_bytes(6), (200).to_bytes(6)
    # Ordered as signed bytes, 2.00 comes first. The fields that mend this get unknown numbers.
    newer = b"\x28\x06" + (2400).to_bytes(6)
    data = Path("right.parquet").read_bytes()
    assert newer in data
    data = data.replace(newer, b"\xf8" + newer[1:]).replace(
        b"\x18\x06" + least, b"\x18\x06" + wrong
    )
    Path("old.parquet").write_bytes(data)
    assert sqldecomp.split("old.parquet", where="value < 2").rows == 5
    sizes = [
        [segment.rows for segment in sqldecomp.split(name, method="treegrow").segments]
        for name in ("old.parquet", "right.parquet")
    ]
    assert sizes[0] == sizes[1]


def test_one_files_floats_do_not_round_anothers_integers(duckdb):
    pq.write_table(pa.table({"N": [0.5]}), "a.parquet")
    pq.write_table(pa.table({"N": [2**53]}), "b.parquet")
    assert sqldecomp.load("*.parquet", duckdb.source, "t").rows == 2
    pq.write_table(pa.table({"N": [2**53 + 1]}), "b.parquet")
    with pytest.raises(sqldecomp.InputError, match=r"column n is BIGINT in b\.parquet"):
        sqldecomp.load("*.parquet", duckdb.source, "u")


def test_rounded_nanoseconds_are_named(postgres):
    times = {n: pa.array([at], pa.timestamp("ns")) for n, at in [("fine", 1500), ("whole", 2000)]}
    pq.write_table(pa.table(times), "t.parquet")
    [note] = sqldecomp.load("t.parquet", postgres.source).notes
    assert "microseconds in fine." in note
