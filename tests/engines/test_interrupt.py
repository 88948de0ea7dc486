"""Ctrl-C, `kill` or a closed terminal cancels the running query and leaves nothing behind."""

import signal
import time
from pathlib import Path

import pytest

from tests.support.cli import TREEGROW, finish, started, wait_until
from tests.support.tables import split

pytestmark = pytest.mark.slow

ENDLESS = {
    "duckdb": "SELECT pets.* FROM pets, range(1000000000000) AS r(i) WHERE hash(i + id) % 9 = 0",
    "postgres": "SELECT * FROM pets WHERE (SELECT TRUE FROM pg_sleep(600))",
}
SLEEPING = "wait_event = 'PgSleep' AND datname = current_database()"


@pytest.fixture
def interrupt(pets, tmp_path, monkeypatch):
    """Run a command, press Ctrl-C once it is counting the view `endless`, and check the exit."""
    split(pets.source).save("tree.json")
    pets.run(f"CREATE VIEW endless AS {ENDLESS[pets.dialect]}")
    log = Path("log.sql")

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))

    def counting():
        if pets.dialect == "postgres":
            return pets.count("pg_stat_activity", SLEEPING)
        return log.exists() and "COUNT(" in log.read_text()

    def interrupt(*args, by=signal.SIGINT):
        with started(*args, "--log-sql", log) as process:
            wait_until(lambda: counting() or process.poll() is not None)
            time.sleep(0.1)  # a statement is logged just before it starts
            process.send_signal(by)
            done = finish(process)
        assert (done.code, done.out) == (130, ""), done.err
        assert "Traceback" not in done.err
        assert not list(scratch.iterdir())
        if pets.dialect == "postgres":
            wait_until(lambda: not counting())

    return interrupt


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_during_split(pets, interrupt, workdir, by):
    earlier = Path("tree.json").read_text()
    interrupt("split", pets.source, "endless", *TREEGROW, "-o", "tree.json", by=by)
    assert Path("tree.json").read_text() == earlier
    assert {file.name for file in workdir.iterdir()} == {"tree.json", "log.sql"}


def test_during_update(pets, interrupt, workdir):
    earlier = Path("tree.json").read_bytes()
    interrupt("update", "tree.json", pets.source, "endless")
    assert Path("tree.json").read_bytes() == earlier
    assert {file.name for file in workdir.iterdir()} == {"tree.json", "log.sql"}


def test_during_views(pets, interrupt):
    interrupt("views", "tree.json", pets.source, "--table", "endless")
    assert (pets.tables(), pets.views()) == ({"pets"}, {"endless"})


def test_a_killed_load_leaves_no_copy_of_the_data(postgres, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    postgres.run("CREATE TABLE t (n BIGINT CHECK (CAST(pg_sleep(600 * n) AS TEXT) = ''))")
    Path("t.csv").write_text("n\n1\n2\n")
    with started("load", "t.csv", postgres.source, "--append") as process:
        wait_until(lambda: postgres.count("pg_stat_activity", SLEEPING))
        assert list(scratch.iterdir())
        process.terminate()
        assert finish(process).code == 130
    assert not list(scratch.iterdir())
    wait_until(lambda: not postgres.count("pg_stat_activity", SLEEPING))
