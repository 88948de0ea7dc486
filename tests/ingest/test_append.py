"""Next quarter's files fit this quarter's table and tree, and no value changes on the way."""

import datetime
import json
from decimal import Decimal
from importlib.metadata import version

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqldecomp
from tests.support.records import contents, load, write


def xml(*records):
    return "<rows>" + "".join(f"<row>{record}</row>" for record in records) + "</rows>"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


# In each quarter, every path takes another form: single or repeated, empty, wider, or absent.
QUARTERS = {
    "xml": [
        xml("<n>1</n><i><p>2</p></i><d>2024-01-01</d><e/><gone>x</gone>", "<i/>", ""),
        xml("<n>1</n><n>4</n><i><p>1</p></i><i><p>3</p></i><e>5</e>", "<n/><new>y</new>"),
        xml("<n>0.5</n><i><p>1</p><p>2</p></i><d>2024-01-01T10:00:00</d><e/><e/>", "<n>N/A</n>"),
    ],
    "jsonl": [
        lines({"n": 1, "o": {"k": 1}, "z": None, "s": "a"}, {"n": None, "s": None}, {}),
        lines({"n": [1, 2], "o": "flat", "z": 3}, {"n": [], "s": {"k": 1}}),
        lines({"n": 2.5, "o": [{"k": 1}, {"k": [5, 6]}], "z": [1, 2], "s": ["b", "c"]}),
    ],
}


@pytest.mark.parametrize("format", QUARTERS)
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_appending_gives_what_one_load_of_all_gives(engine, format, order):
    record = {"record": "row"} if format == "xml" else {}
    for number in order:
        load(engine, f"in/{number}.{format}", QUARTERS[format][number], append=True, **record)
    sqldecomp.load("in", engine.source, "whole", **record)
    assert contents(engine) == contents(engine, "whole")


def test_a_column_of_numbers_never_becomes_text(engine):
    load(engine, "1.xml", xml("<zip>10115</zip><id>007</id>", ""))
    result = load(engine, "2.xml", xml("<zip>01067</zip><id>1.50</id>"), append=True)
    assert result.rows == 1
    assert "zip#text (1)" in " ".join(result.notes)
    assert contents(engine) == {
        "zip": [10115, None, None],
        "id": ["007", None, "1.50"],
        "zip#present": [True, None, True],
        "zip#text": [None, None, "01067"],
    }


def test_a_name_keeps_its_column_when_another_case_arrives(engine):
    load(engine, "1.jsonl", lines({"ID": 1}))
    load(engine, "2.jsonl", lines({"id": 2, "ID": 3}), append=True)
    load(engine, "3.jsonl", lines({"id": 4}), append=True)
    found = contents(engine)
    assert found.pop("ID") == [1, 3, None]
    assert list(found.values()) == [[None, 2, 4]]


def test_record_and_carry_are_remembered(engine, cli):
    text = "<r><q>{}</q><a><n>1</n></a><b><n>2</n></b><b><n>3</n></b></r>"
    load(engine, "1.xml", text.format(1), record="a", carry="q")
    arguments = "load", write("2.xml", text.format(2)), engine.source, "--table", "t", "--append"
    assert "already" not in cli(*arguments).ok().err
    assert contents(engine) == {"^q": [1, 2], "n": [1, 1]}
    assert "2.xml already" in cli(*arguments).ok().err
    assert sqldecomp.split(engine.source, "t").source.reading.record == "a"


def test_check_reads_a_new_file_as_the_tree_read_the_old(cli):
    kinds = ["<kind>bond</kind><c>1</c><c>2</c><id>007</id>", "<kind>cash</kind><id>8</id>"]
    write("1.xml", xml(*kinds * 50).replace("<rows>", '<rows by="me">'))
    options = "--record", "row", "--carry", "@by", "--split-on", "c#max", "--segments", "2"
    assert len(cli("split", "1.xml", *options, "-o", "tree.json", "--json").json()["segments"]) == 3
    assert cli("check", "tree.json", "1.xml", "--json").json()["findings"] == []

    for bond, rows in (("<c>2</c>", [0, 10, 10]), ("", [0, 0, 20])):
        write("2.xml", xml(*[f"<kind>bond</kind>{bond}<id>7</id>", kinds[1]] * 10))
        result = json.loads(cli("check", "tree.json", "2.xml", "--json").out)
        assert sorted(segment["rows"] for segment in result["segments"]) == rows
        assert not [f for f in result["findings"] if "column" in f["kind"] or "type" in f["kind"]]


def test_views_follow_an_append(engine):
    load(engine, "1.xml", xml(*["<n>1</n><k>a</k>", "<k>b</k>"] * 10))
    tree = sqldecomp.split(engine.source, "t")
    sqldecomp.views(tree, engine.source)
    load(engine, "2.xml", xml("<n>1</n><n>2</n><new>x</new>", "<n>soon</n>"), append=True)
    if engine.dialect == "duckdb" and version("duckdb").startswith("1.4."):
        # It refuses a view whose table has other columns than it had.
        sqldecomp.views(tree, engine.source, replace=True)
    assert engine.count("t_segments") == 22


def test_a_view_that_blocks_widening_is_named_as_the_cause(postgres, cli):
    load(postgres, "1.jsonl", lines({"n": 1}))
    postgres.run("CREATE VIEW v AS SELECT n FROM t")
    done = cli(
        "load", write("2.jsonl", lines({"n": 1.5})), postgres.source, "--table=t", "--append"
    )
    done.assert_error(3, "widen", "views --drop")
    assert contents(postgres) == {"n": [1]}


def test_widening_never_rounds(engine):
    load(engine, "1.jsonl", lines({"n": 2**53 + 1}))
    with pytest.raises(sqldecomp.InputError, match="round"):
        load(engine, "2.jsonl", lines({"n": 0.5}), append=True)
    assert contents(engine) == {"n": [2**53 + 1]}


def test_csv_columns_are_matched_by_name(engine):
    load(engine, "1.csv", "id,code,n,whole,day,old\n1,A,2,3,2024-01-01,x\n", append=True)
    text = "new,day,whole,n,CODE,id\ny,,4.0,2.5,1.50,2\n"
    assert load(engine, "2.csv", text, append=True).notes == [
        "Added new.",
        "Widened n.",
        "The new rows lack old.",
    ]
    assert engine.fetch("SELECT * FROM t ORDER BY id") == [
        (1, "A", 2, 3, datetime.date(2024, 1, 1), "x", None),
        (2, "1.50", 2.5, 4, None, None, "y"),
    ]


def test_parquet_and_frames_are_appended(engine):
    first = {"id": [1], "exact": [Decimal("1.25")], "bytes": [b"\0"], "list": [[1]]}
    pq.write_table(pa.table(first), "1.parquet")
    for source in ("1.parquet", "1.parquet", pa.table(first | {"id": [2]})):
        assert sqldecomp.load(source, engine.source, "t", append=True).rows == 1
    expected = [(n, Decimal("1.25"), b"\0", [1]) for n in (1, 1, 2)]
    assert engine.fetch("SELECT * FROM t ORDER BY id") == expected


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("2.csv", "n,new\nmany,1\n", ["column n", "--replace"]),
        ("2.csv", "5\n6\n", ["none of the table's columns"]),
        ("2.jsonl", '{"n": 2}', ["not loaded from XML or JSON"]),
    ],
)
def test_rows_that_do_not_fit_leave_the_table_as_it_was(engine, cli, name, text, words):
    load(engine, "1.csv", "n\n1\n")
    done = cli("load", write(name, text), engine.source, "--table", "t", "--append")
    done.assert_error(2, *words)
    assert engine.fetch("SELECT * FROM t") == [(1,)]


def test_a_decimal_column_does_not_round_new_values(duckdb):
    duckdb.create("t", {"n": "DECIMAL(6, 2)"})
    load(duckdb, "1.csv", "n\n1.25\n", append=True)
    with pytest.raises(sqldecomp.InputError, match="column n"):
        load(duckdb, "2.csv", "n\n1.255\n", append=True)
    assert duckdb.column("SELECT n FROM t") == [Decimal("1.25")]
