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
from tests.support.records import write


@pytest.fixture
def small_jobs(monkeypatch):
    monkeypatch.setattr("sqldecomp.ingest.workers.GROUP_BYTES", 1)


def loaded(source, threads, **options):
    with duckdb.connect(config={"threads": threads}) as connection:
        notes = sqldecomp.load(source, connection, "t", **options).notes
        return notes, *(connection.sql(query).fetchall() for query in ("DESCRIBE t", "FROM t"))


def test_a_fault_in_a_later_file_is_named(small_jobs):
    for n in range(4):
        write(f"in/{n}.xml", f"<f>\n<r>{'<open>' * (n == 2)}</r></f>")
    with pytest.raises(sqldecomp.InputError, match=r"2.xml, line 2: malformed XML \(mismatched"):
        loaded("in", 2, record="r")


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
    for n in range(3):
        write(f"in/{n}.xml", f"<f>{'<r><a>1</a></r>' * 300_000}</f>")
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "sqldecomp", "load", "in", "t.duckdb", "--threads=2"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not [*scratch.glob("*/records.1")] and process.poll() is None:
            time.sleep(0.02)
        started = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.send_signal(stop)
    assert process.returncode == 130
    assert [Path("/proc", worker).exists() for worker in started] == [False, False]
    assert not [*scratch.iterdir()]
