"""Files that workers read ahead give what reading them in turn gives, and leave nothing behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

import sqldecomp
from sqldecomp.ingest import workers
from tests.support.records import write


@pytest.fixture
def small_jobs(monkeypatch):
    monkeypatch.setattr("sqldecomp.ingest.workers.GROUP_BYTES", 1)
    monkeypatch.setattr("sqldecomp.ingest.records.files.PIECE", 600)


def loaded(source, threads, **options):
    with duckdb.connect(config={"threads": threads}) as connection:
        notes = sqldecomp.load(source, connection, "t", **options).notes
        return notes, *(connection.sql(query).fetchall() for query in ("DESCRIBE t", "FROM t"))


def calls(monkeypatch, owner, name):
    made, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: made.append(given) or original(*given))
    return made


def holdings(inside=lambda n: "", tag=lambda n: "h:r", between="\n  "):
    fields = '<h:n>{0}</h:n><note lang="é">a &amp; b</note>{1}'
    rows = (f"<{tag(n)}>{fields.format(n, inside(n))}</{tag(n)}>" for n in range(60))
    return between + between.join(rows)


def filing(rows, prolog='<?xml version="1.0" encoding="UTF-8"?>'):
    links = "<link/>" * 4
    return f'{prolog}<f xmlns="urn:a" xmlns:h="urn:held"><all>{links}{rows}\n</all><end/></f>'


CUT = {
    "indented": filing(holdings()),
    "on one line": filing(holdings(between="")),
    "a byte order mark": "\ufeff" + filing(holdings()),
    "an external DTD": filing(holdings(lambda n: "<u>&uuml;</u>"), '<!DOCTYPE f SYSTEM "f.dtd">'),
    "several names": filing(holdings(tag=lambda n: "rs"[n // 30])),
    "several lists": filing(holdings(between="") + "</all><all>" + holdings(between="")),
    "late paths": filing(holdings(lambda n: f"<{'abc'[n // 20]}>{n}</{'abc'[n // 20]}>")),
    "pairs": filing(holdings(lambda n: f'<t k="{"ab"[n // 30]}" v="{n}"/><t k="c" v="x"/>')),
}
WHOLE = {
    "a record in a comment": filing(holdings(lambda n: "<!--\n  <h:r>-->" * 9)),
    "a record in CDATA": filing(holdings(lambda n: "<c><![CDATA[\n  <h:r>]]></c>" * 9)),
    "records in records": filing(holdings(lambda n: "\n  <h:r>x</h:r>" * 9)),
    "lists of other names": filing(holdings() + "</all><more>" + holdings() + "</more><all>"),
    "a later namespace": filing(holdings() + '</all><all xmlns:h="urn:b">' + holdings()),
    "lists of which the first has a namespace": filing(
        f'</all><all xmlns="urn:b">{holdings()}</all><all>{holdings()}'
    ),
    "an entity": filing(holdings(lambda n: "<e>&e;</e>"), '<!DOCTYPE f [<!ENTITY e "x">]>'),
}


@pytest.mark.parametrize("case", [*CUT, *WHOLE])
@pytest.mark.slow
def test_pieces_of_xml_give_the_rows_and_notes_of_the_whole(request, monkeypatch, case):
    options = {"record": "r"} if "lists" in case else {}
    whole = loaded(file := write("t.xml", (CUT | WHOLE)[case]), 1, **options)
    request.getfixturevalue("small_jobs")
    reads = calls(monkeypatch, workers, "read_all")
    assert loaded(file, 2, **options) == whole
    assert (len(reads[-1][1]) > 3) == (case in CUT)


def test_a_fault_in_a_later_piece_of_xml_is_named(small_jobs):
    file = write("t.xml", filing(holdings(lambda n: "<open>" * (n == 48))))
    with pytest.raises(sqldecomp.InputError, match=r"line 50: malformed XML \(mismatched tag"):
        loaded(file, 2, record="r")


def test_a_folder_gives_the_same_on_any_number_of_cores(small_jobs):
    for n in range(9):
        pairs = f'<t k="a" v="{n}"/><t k="b" v="x"/>' + "<other/>" * (n > 6)
        record = f"<r><n>{n}</n>{pairs}<{'abc'[n // 3]}>{n}</{'abc'[n // 3]}></r>"
        write(f"in/year={n % 2}/{n}.xml", f"<f><day>{n}</day>{record * 5}</f>")
    assert loaded("in", 3, carry=["day"]) == loaded("in", 1, carry=["day"])


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="lists processes in /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_load_leaves_no_worker_and_no_file(tmp_path, stop):
    write("t.xml", f"<f>{'<r><a>1</a></r>' * 1_000_000}</f>")
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "sqldecomp", "load", "t.xml", "t.duckdb", "--threads=2"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not [*scratch.glob("*/records.1")] and process.poll() is None:
            time.sleep(0.02)
        started = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(stop)
    assert process.returncode == 130
    assert [Path("/proc", worker).exists() for worker in started] == [False, False]
    assert not [*scratch.iterdir()]
