"""The same texts get the same type and values in CSV, XML and JSON."""

import json
from datetime import UTC, date, datetime, time

import pytest

from tests.support.records import load

FORMATS = ["csv", "xml", "jsonl"]


def text_of(format, **columns):
    """Write a file of these columns, after a column n that numbers the rows."""
    rows = [
        {"n": n} | dict(zip(columns, row, strict=True))
        for n, row in enumerate(zip(*columns.values(), strict=True))
    ]
    if format == "csv":
        lines = [rows[0], *(row.values() for row in rows)]
        return "".join(",".join(f'"{field}"' for field in line) + "\n" for line in lines)
    if format == "xml":
        inner = ("".join(f"<{name}>{v}</{name}>" for name, v in row.items()) for row in rows)
        return "<rows>" + "".join(f"<row>{fields}</row>" for fields in inner) + "</rows>"
    return "".join(json.dumps(row) + "\n" for row in rows)


def values(engine, column="x"):
    return engine.column(f'SELECT "{column}" FROM t ORDER BY n')


NOON = datetime(2024, 1, 31, 12, tzinfo=UTC)
CASES = {
    "slashes": (["2024/01/31", "2024-02-01"], [date(2024, 1, 31), date(2024, 2, 1)]),
    "day first": (["31/01/2024", "01/02/2024"], [date(2024, 1, 31), date(2024, 2, 1)]),
    "either first": (["01/02/2024", "03/04/2024"], ["01/02/2024", "03/04/2024"]),
    "markers": ([1, 2, "#N/A", "unknown", "NaN"], [1, 2, None, None, None]),
    "times": (["14:30", "08:00:05"], [time(14, 30), time(8, 0, 5)]),
    "offsets": (["2024-01-31 08:00:00 -0400", "2024-01-31T12:00Z", "2024-01-31 12:00"], [NOON] * 3),
    "codes": (["12E4", "7"], ["12E4", "7"]),
    "powers": (["12E4", "0.5", 1], [120000.0, 0.5, 1.0]),
    "decimal commas": (["1,5", 2], [1.5, 2.0]),
    "past a float": ([2**53 + 1, 0.5], [str(2**53 + 1), "0.5"]),
}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("case", CASES)
def test_each_format_gives_the_same_values(engine, format, case):
    texts, expected = CASES[case]
    load(engine, f"t.{format}", text_of(format, x=texts))
    assert [(type(v), v) for v in values(engine)] == [(type(v), v) for v in expected]


@pytest.mark.parametrize("format", ["csv", "xml"])
def test_a_list_does_not_make_its_neighbours_points_thousands(duckdb, format):
    load(duckdb, f"t.{format}", text_of(format, x=["1.250", "3.500"], ids=["1,2", "3"]))
    assert (values(duckdb), values(duckdb, "ids")) == ([1.25, 3.5], ["1,2", "3"])


def test_a_plain_json_number_has_one_meaning(duckdb):
    load(duckdb, "t.jsonl", '{"n": 1, "x": 1.250, "y": 12E4}', decimal=",")
    assert (values(duckdb), values(duckdb, "y")) == ([1.25], [120000.0])


@pytest.mark.parametrize("format", FORMATS)
def test_later_files_keep_the_types_and_the_order_of_dates(engine, format):
    first = {"x": ["01/02/2024"], "code": ["A1"], "at": ["2024-01-31T12:00Z"]}
    load(engine, f"1.{format}", text_of(format, **first), dates="mdy")
    later = {"x": ["01/02/2024"], "code": ["2024/01/31"], "at": ["2024-01-31 12:00"]}
    load(engine, f"2.{format}", text_of(format, **later), append=True)
    assert values(engine) == [date(2024, 1, 2)] * 2
    assert sorted(values(engine, "code")) == ["2024/01/31", "A1"]
    assert values(engine, "at") == [NOON] * 2
