"""Files that workers read ahead give what reading them in turn gives, and leave nothing behind."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

import sqldecomp
from tests.support.records import write


@pytest.fixture
def small_jobs(monkeypatch):
    monkeypatch.setattr("sqldecomp.ingest.workers.GROUP_BYTES", 1)
    monkeypatch.setattr("sqldecomp.ingest.records.files.PIECE", 600)


def loaded(source, threads, **options):
    with duckdb.connect(config={"threads": threads}) as connection:
        notes = sqldecomp.load(source, connection, "t", **options).notes
        return notes, *(connection.sql(query).fetchall() for query in ("DESCRIBE t", "FROM t"))


def events(count):
    for n in range(count):
        event = {"n": n, "tag": [{"name": f"k{n % 2}", "value": n}], f"new{'abcd'[n // 15]}": '"\1'}
        yield json.dumps(event | ({"n": [1.5, 2]} if n == 40 else {})) + "\n"


def test_pieces_of_json_lines_give_the_rows_of_the_whole(request):
    whole = loaded(file := write("t.jsonl", "".join(events(60))), 1)
    request.getfixturevalue("small_jobs")
    assert loaded(file, 3) == whole
    assert [row[-1] for row in whole[-1]] == [*range(1, 61)]
    assert '"\1' in whole[-1][0]


def test_a_bad_line_in_a_later_piece_is_named(small_jobs):
    lines = [*events(60)]
    lines[49] = '{"n": {"cut": 1}\n'
    with pytest.raises(sqldecomp.InputError, match="line 50: malformed JSON"):
        loaded(write("t.jsonl", "".join(lines)), 3)


def test_a_folder_gives_the_same_on_any_number_of_cores(small_jobs):
    for n in range(9):
        pairs = f'<t k="a" v="{n}"/><t k="b" v="x"/>' + "<other/>" * (n > 6)
        record = f"<r><n>{n}</n>{pairs}<{'abc'[n // 3]}>{n}</{'abc'[n // 3]}></r>"
        write(f"in/year={n % 2}/{n}.xml", f"<f><day>{n}</day>{record * 5}</f>")
    assert loaded("in", 3, carry=["day"]) == loaded("in", 1, carry=["day"])


@pytest.mark.skipif(sys.platform != "linux", reason="lists processes in /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_load_leaves_no_worker_and_no_file(tmp_path, stop):
    write("t.jsonl", '{"a":1}\n' * 2_000_000)
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "sqldecomp", "load", "t.jsonl", "t.duckdb", "--threads=2"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not [*scratch.glob("*/pieces.0")] and process.poll() is None:
            time.sleep(0.02)
        [worker] = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(stop)
    assert process.returncode == 130
    assert not Path("/proc", worker).exists()
    assert not [*scratch.iterdir()]
