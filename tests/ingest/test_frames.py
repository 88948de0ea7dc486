"""pandas tables and NumPy arrays keep every value, and their names work in options."""

import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import sqldecomp

DAY, NOON = datetime.date(2024, 1, 31), datetime.datetime(2024, 1, 31, 12)


def test_a_late_object_of_another_type_is_kept(engine):
    # The usual value, the late one, and both as they arrive.
    cases = [
        (1, 2.75, 1.0, 2.75),
        (1, Decimal("99999999999999.99"), 1, Decimal("99999999999999.99")),
        (1, 2**70, 1, 2**70),
        (2**53 + 1, 0.5, 2**53 + 1, Decimal("0.5")),
        (1, "n/a", "1", "n/a"),
        (1, [1, 2], "1", "[1,2]"),
        (1, {"a": 1}, "1", '{"a":1}'),
        (1, True, "1", "true"),
        (None, b"\0", None, b"\0"),
        (np.nan, True, None, True),
        (DAY, NOON, NOON.replace(hour=0), NOON),
        (pd.NaT, pd.Timedelta("36h"), None, datetime.timedelta(hours=36)),
    ][: None if engine.dialect == "duckdb" else -1]
    frame = pd.DataFrame({"id": range(4500)})
    for place, (usual, late, *_) in enumerate(cases):
        frame[place] = pd.Series([usual] * 4001 + [late] + [usual] * 498, dtype=object)
    assert "Read as text" in sqldecomp.load(frame, engine.source, "t").notes[0]
    rows = engine.fetch("SELECT * FROM t WHERE id IN (0, 4001) ORDER BY id")
    assert rows == [(0, *(case[2] for case in cases)), (4001, *(case[3] for case in cases))]


def test_lists_and_dicts_are_json(duckdb):
    values = [[1], {"a": [2.75]}, np.array([3]), [pd.NA]]
    sqldecomp.load(pd.DataFrame({"v": values}), duckdb.source, "t")
    assert [*map(json.loads, duckdb.column("SELECT v FROM t"))] == [[1], {"a": [2.75]}, [3], [None]]


def test_the_types_of_pandas_itself(engine):
    frame = pd.DataFrame(
        {
            "bin": pd.cut([1, 9], [0, 5]),
            "month": pd.PeriodIndex(["2024-01", None], freq="M"),
            "sparse": pd.arrays.SparseArray([0, 3]),
            "level": pd.Categorical([2, None]),
            "word": pd.Categorical(["a", None]),
            "half": np.array([0.5, np.nan], "float16"),
            "complex": [1j, 2],
            "big": pd.array([2**53 + 1, None], "Int64"),
            "arrow": pd.array([2**53 + 1, None], "int64[pyarrow]"),
            "at": [NOON, None],
        }
    ).set_index(pd.Index([7, 8], name="id"))
    before = frame.copy()
    sqldecomp.load(frame, engine.source, "t")
    assert engine.fetch("SELECT * FROM t ORDER BY id") == [
        (7, "(0, 5]", "2024-01", 0, 2, "a", 0.5, "1j", 2**53 + 1, 2**53 + 1, NOON),
        (8, None, None, 3, None, None, None, "(2+0j)", None, None, None),
    ]
    pd.testing.assert_frame_equal(frame, before)
    later = pd.DataFrame({"word": pd.Categorical(["b"])})
    assert sqldecomp.load(later, engine.source, "t", append=True).rows == 1


def test_only_a_named_index_is_a_column(duckdb):
    frame = pd.DataFrame({"a": [1, 1], "b": [2, 3], "c": [4, 5]}, index=[9, 8])
    frames = [
        (frame, ["a", "b", "c"]),
        (frame.set_index("b", drop=False), ["a", "b", "c"]),
        (frame.groupby(["b", "a"]).agg({"c": ["min", "max"]}), ["b", "a", "c_min", "c_max"]),
        (frame.set_index("a")["c"], ["a", "c"]),
    ]
    for data, names in frames:
        sqldecomp.load(data, duckdb.source, "t", replace=True)
        assert duckdb.columns("t") == names


def test_an_array_has_a_row_for_each_row(duckdb):
    arrays = [
        (np.arange(1200).reshape(300, 4), [tuple(range(n, n + 4)) for n in range(0, 1200, 4)]),
        (np.array([0.5, np.nan]), [(0.5,), (None,)]),
        (np.array([(1, "a")], [("n", ">i4"), ("k", "U1")]), [(1, "a")]),
        (np.ma.array([[1, 2]], mask=[[0, 1]]), [(1, None)]),
        (np.array(["2024-01-31T12:00", "NaT"], "datetime64[s]"), [(NOON,), (None,)]),
    ]
    for array, rows in arrays:
        sqldecomp.load(array, duckdb.source, "t", replace=True)
        assert duckdb.fetch("SELECT * FROM t") == rows
    with pytest.raises(sqldecomp.InputError, match="3 dimensions"):
        sqldecomp.split(np.zeros((2, 2, 2)))


def test_options_take_a_frames_own_labels_and_shares():
    frame = pd.DataFrame(np.arange(600).reshape(200, 3) % [2, 5, 7])
    for exclude in (0, [0], frame.columns[:1], np.array([0]), {0}):
        tree = sqldecomp.split(frame, exclude=exclude)
        assert [column.name for column in tree.columns] == ["1", "2"]
    options = {"include": frame.columns, "weights": {0: 2}, "kinds": {1: "category"}}
    assert sqldecomp.split(frame, min_size=0.05, split_on=[1], **options).min_size == 10
    assert sqldecomp.split(frame, min_size=len(frame) / 10).min_size == 20


def test_half_a_surrogate_pair_is_replaced(duckdb):
    texts = pd.Series(["x\ud800", "é"], dtype=object)
    labels = pd.Categorical.from_codes([0, 1], pd.Index(texts, dtype=object))
    frame = pd.DataFrame({0: texts, 1: texts.astype("string[python]"), 2: labels})
    frame.columns = pd.Index(["a\ud800", "b", "c"], dtype=object)
    sqldecomp.load(frame, duckdb.source, "t")
    assert duckdb.fetch('SELECT "a\ufffd", b, c FROM t') == [("x\ufffd",) * 3, ("é",) * 3]


def test_lost_nanoseconds_are_named(duckdb):
    times = pd.to_datetime([1500, None], unit="ns")
    frame = pd.DataFrame({"a": times, "b": times.tz_localize("UTC"), "c": times - pd.Timestamp(0)})
    assert "microseconds in b, c." in sqldecomp.load(frame, duckdb.source, "t").notes[0]
