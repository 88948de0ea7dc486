"""What changes when records are many: they go in several parts, and not all are outlined."""

import json
import subprocess
import sys

import duckdb
import pytest

import sqldecomp
from tests.support.records import write


def lines(name, records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def test_parts_give_the_types_and_values_of_the_whole(monkeypatch):
    def record(n):
        late = {"late": [n, n + 0.5], "tags": ["é", "😀"][: n % 3]} if n > 40 else {}
        return {"n": "soon" if n % 25 == 0 else n, "text": [None, "", "ü"][n % 3]} | late

    def loaded():
        with duckdb.connect() as connection:
            notes = sqldecomp.load(file, connection, "t").notes
            return notes, *(connection.sql(query).fetchall() for query in ("DESCRIBE t", "FROM t"))

    file = lines("t.jsonl", map(record, range(60)))
    whole = loaded()
    monkeypatch.setattr("sqldecomp.ingest.records.shape._BATCH", 4000)
    monkeypatch.setattr("sqldecomp.ingest.records.arrays._STATEMENT_BYTES", 1000)
    assert loaded() == whole
    assert any("n#text (3)" in note for note in whole[0])


def test_a_sparse_column_widens_and_fills_up():
    rare = {"n": 1, "day": "2024-01-01"}
    first = lines("a.jsonl", (rare if n < 50 else {"kind": "x"} for n in range(11_000)))
    sqldecomp.load(first, "t.duckdb", "t")
    later = lines("b.jsonl", ({"n": n + 0.5, "day": "2024-01-01 10:00:00"} for n in range(100)))
    sqldecomp.load(later, "t.duckdb", "t", append=True)
    with duckdb.connect("t.duckdb") as connection:
        found = connection.sql("SELECT SUM(n), SUM(HOUR(day)), COUNT(day) FROM t").fetchall()
    assert found == [(5050, 1000, 150)]


def test_records_load_without_pyarrow():
    lines("t.jsonl", [{"n": 1}, {"n": 2}])
    code = "import sys, sqldecomp; sys.modules['pyarrow'] = None; "
    code += "print(sqldecomp.load('t.jsonl', 't.duckdb').rows)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "2\n"


def test_a_long_list_of_xml_is_measured_and_counted_to_its_end():
    short, long = "<a><x/><x/><a/></a>" * 3000, "<b><y/></b>" * 3000
    with pytest.raises(sqldecomp.InputError, match=r"not evident.*a \(6,000\).*b \(3,000\)"):
        sqldecomp.load(write("t.xml", f"<f><p>{short}</p><q><r>{long}</r></q></f>"), "t.duckdb")
    few = "<b><y/></b>" * 500
    file = write("u.xml", f"<f><p>{short}</p><q><r>{few}</r></q></f>")
    assert sqldecomp.load(file, "t.duckdb").rows == 3000
