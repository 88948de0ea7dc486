"""A closed pipe changes nothing, and a full disk is called that."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.cli import PATIENCE, TREEGROW, Result, command_after
from tests.support.tables import split

pytestmark = pytest.mark.slow


def run(*args, setup="", **streams):
    command = command_after(setup, *args)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    done = subprocess.run(command, text=True, timeout=PATIENCE, check=False, **streams)
    return Result(done.returncode, done.stdout or "", done.stderr or "")


@pytest.fixture(autouse=True)
def _files():
    Path("t.csv").write_text("id,kind\n" + "".join(f"{i},{'ab'[i % 2]}\n" for i in range(200)))
    Path("drifted.csv").write_text("id,kind\n" + "".join(f"{i},a\n" for i in range(200)))
    split("t.csv").save("tree.json")


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["check", "tree.json", "t.csv"], 0),
        (["check", "tree.json", "drifted.csv", "--json"], 1),
        (["check", "missing.json", "t.csv"], 2),
        (["--help"], 0),
    ],
)
def test_a_closed_pipe_keeps_the_verdict(closed_pipe, args, code):
    assert run(*args, stdout=closed_pipe, stderr=closed_pipe).code == code


def test_a_closed_pipe_loses_no_work(closed_pipe):
    args = ["split", "t.csv", *TREEGROW, "--log-sql", "/dev/stdout", "-o", "new.json"]
    assert "pipe" not in run(*args, stdout=closed_pipe).ok().err
    assert Path("new.json").exists()


def test_a_full_disk_under_the_output():
    with open("/dev/full", "w") as full:
        run("sql", "tree.json", stdout=full).assert_error(3, "disk is full")


@pytest.mark.parametrize("name", ["big.csv", "big.jsonl"])
def test_a_full_disk_is_not_blamed_on_the_file(duckdb, name):
    rows = "SELECT i, md5(CAST(i AS TEXT)) AS h FROM range(20000) AS r(i)"
    duckdb.run(f"COPY ({rows}) TO '{name}'")
    little_room = "from resource import *; setrlimit(RLIMIT_FSIZE, (100_000, 100_000))"
    done = run("load", name, duckdb.source, setup=little_room)
    done.assert_error(3, "disk is full")
    assert "can't read" not in done.err
    assert duckdb.tables() == set()
