"""The same texts get the same type and values in CSV, XML and JSON."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

import sqldecomp
from tests.support.records import load, write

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
CENTS = [Decimal("90071992547409.93"), Decimal("99999999999999.99")]
CASES = {
    "slashes": (["2024/01/31", "2024-02-01"], [date(2024, 1, 31), date(2024, 2, 1)]),
    "day first": (["31/01/2024", "01/02/2024"], [date(2024, 1, 31), date(2024, 2, 1)]),
    "either first": (["01/02/2024", "03/04/2024"], ["01/02/2024", "03/04/2024"]),
    "markers": ([1, 2, "#N/A", "NaN"], [1, 2, None, None]),
    "times": (["14:30", "08:00:05"], [time(14, 30), time(8, 0, 5)]),
    "offsets": (["2024-01-31 08:00:00 -0400", "2024-01-31T12:00Z", "2024-01-31 12:00"], [NOON] * 3),
    "codes": (["12E4", "7"], ["12E4", "7"]),
    "powers": (["12E4", "0.5", 1], [120000.0, 0.5, 1.0]),
    "decimal commas": (["1,5", 2], [1.5, 2.0]),
    "small codes": (["12e4", "7"], ["12e4", "7"]),
    "versions": (["1.1", "1.10", "2.0"], ["1.1", "1.10", "2.0"]),
    "cents": (["90071992547409.93", "99999999999999.99", 1], [*CENTS, Decimal(1)]),
    "year or day": (["24/01/31", "24/02/15"], ["24/01/31", "24/02/15"]),
    "past a float": ([2**53 + 1, 0.5], [str(2**53 + 1), "0.5"]),
}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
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


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.slow
def test_later_decimals_stay_exact_or_are_refused(engine, format):
    def add(table, *texts, **options):
        text = text_of(format, x=[1, *texts])
        sqldecomp.load(write(f"t.{format}", text), engine.source, table, **options)

    add("t", str(CENTS[0]))
    add("t", str(CENTS[1]), "0.1", "2.5e-1", append=True)
    add("t", append=True)
    assert sorted(values(engine)) == [Decimal("0.1"), Decimal("0.25"), 1, 1, 1, *CENTS]
    add("floats", "0.5")
    with pytest.raises(sqldecomp.InputError, match="would change"):
        add("floats", str(CENTS[1]), append=True)


def test_a_decimal_of_records_gets_more_places(engine):
    load(engine, "1.jsonl", '{"n": 1, "x": 90071992547409.93}')
    load(engine, "2.jsonl", '{"n": 2, "x": 1.239}', append=True)
    assert values(engine) == [CENTS[0], Decimal("1.239")]


def test_unknown_is_kept(duckdb):
    load(duckdb, "t.csv", text_of("csv", x=[1, "unknown"]))
    assert values(duckdb) == ["1", "unknown"]
    load(duckdb, "t.xml", text_of("xml", x=[1, "unknown"]), replace=True)
    assert (values(duckdb), values(duckdb, "x#text")) == ([1, None], [None, "unknown"])


def test_each_way_to_write_an_offset(duckdb):
    ends = [" 08:00:00 -0400", "T08:00-04", " 08:00:00.0 -04:00", "T17:30:00+0530", " 12:00 GMT"]
    load(duckdb, "t.csv", text_of("csv", x=[f"2024-01-31{end}" for end in (*ends, " 12:00 Z")]))
    assert values(duckdb) == [NOON] * 6


def test_a_file_of_exact_decimals_is_split_and_checked(cli):
    rows = ["a,90071992547409.93,", "a,99999999999999.99,", "b,,x"] * 10
    file = write("t.csv", "\n".join(["kind,x,y", *rows]))
    assert len(cli("split", file, "-o", "tree.json", "--json").json()["segments"]) > 1
    assert cli("check", "tree.json", file, "--json").json()["findings"] == []
