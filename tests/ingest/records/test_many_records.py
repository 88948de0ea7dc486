"""What changes when records are many: they go in several parts, or several files in one."""

import json
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import sqldecomp
from tests.support.records import write


def lines(name, records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def test_small_files_go_to_duckdb_together():
    for n in range(300):
        write(
            f"in/k={n % 3}/{n:03}.json", json.dumps([{"n": n, "tags": [n] * (n % 3)}, {"x": None}])
        )
    sqldecomp.load("in", "t.duckdb", "t")
    with duckdb.connect("t.duckdb") as connection:
        rows = connection.sql('SELECT k, n, "tags#count", "#file", "#position" FROM t').fetchall()
    numbers = sorted(range(300), key=lambda n: n % 3)
    assert rows[::2] == [(n % 3, n, n % 3, f"in/k={n % 3}/{n:03}.json", 1) for n in numbers]
    assert {(row[1], row[2], row[4]) for row in rows[1::2]} == {(None, None, 2)}


@pytest.mark.slow
def test_a_thousand_small_files_fit_into_the_memory_for_writing():
    record = {f"{a}_{b}": 1 for a in "abcdefghijkl" for b in "mnopqrstuvwx"}
    for n in range(1000):
        write(f"in/{n}.json", json.dumps(record))
    assert sqldecomp.load("in", "t.duckdb", threads=2).rows == 1000


def test_writing_never_raises_the_users_memory_limit():
    file = lines("t.jsonl", [{"n": 1}, {"n": 2}])
    assert sqldecomp.load(file, "t.duckdb", memory_limit="100MB", log_sql="log.sql").rows == 2
    assert re.findall("memory_limit = '(.*)'", Path("log.sql").read_text()) == ["100MB"]


def test_a_folders_value_may_hold_a_nul():
    lines("in/k=a%00b/t.jsonl", [{"n": 1}, {"n": 2}])
    with duckdb.connect() as connection:
        sqldecomp.load("in", connection, "t")
        assert connection.sql("SELECT k FROM t").fetchall() == [("a\ufffdb",)] * 2


def test_an_error_while_writing_is_the_one_that_is_told():
    with duckdb.connect() as connection:
        sqldecomp.load(lines("a.jsonl", [{"n": 1}]), connection, "t")
        connection.execute("CREATE UNIQUE INDEX once ON t (n)")
        with pytest.raises(sqldecomp.DatabaseError, match=r"(?i)duplicate key"):
            sqldecomp.load(lines("b.jsonl", [{"n": 2}, {"n": 1}]), connection, "t", append=True)
        assert connection.sql("SELECT n FROM t").fetchall() == [(1,)]
        assert connection.sql("SHOW TABLES").fetchall() == [("t",)]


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


@pytest.mark.parametrize(
    ("early", "last", "rows"),
    [("<a><x/></a>", "<b><y/><z/><w/></b>", 1151), ('<a id="1"/>', '<link h="1"/>' * 2, 1150)],
)
def test_the_late_children_of_a_list_tell_which_siblings_are_records(early, last, rows):
    file = write("t.xml", f"<f>{early * 1100}{'<a><y/><z/><w/></a>' * 50}{last}</f>")
    assert sqldecomp.load(file, "t.duckdb").rows == rows


def test_values_that_hardly_repeat_are_typed_and_counted_as_others_are():
    file = lines(
        "t.jsonl", ({"n": {300: None, 400: "soon", 401: "soon"}.get(n, n)} for n in range(500))
    )
    with duckdb.connect() as connection:
        notes = sqldecomp.load(file, connection, "t").notes
        found = connection.sql('SELECT MAX(n), COUNT(n), COUNT("n#text") FROM t').fetchall()
    assert found == [(499, 497, 2)]
    assert any("n#text (2)" in note for note in notes)
