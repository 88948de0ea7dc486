"""Ctrl-C cancels the running query and leaves nothing behind."""

import signal
import time
from pathlib import Path

import pytest

from tests.support.cli import TREEGROW, finish, started, wait_until
from tests.support.tables import split

ENDLESS = {
    "duckdb": "SELECT pets.* FROM pets, range(1000000000000) AS r(i) WHERE hash(i + id) % 9 = 0",
    "postgres": "SELECT * FROM pets WHERE (SELECT TRUE FROM pg_sleep(600))",
}
SLEEPING = "wait_event = 'PgSleep' AND datname = current_database()"


@pytest.fixture
def interrupt(pets):
    """Run a command, press Ctrl-C once it is counting the view `endless`, and check the exit."""
    split(pets.source).save("tree.json")
    pets.run(f"CREATE VIEW endless AS {ENDLESS[pets.dialect]}")
    log = Path("log.sql")

    def counting():
        if pets.dialect == "postgres":
            return pets.count("pg_stat_activity", SLEEPING)
        return log.exists() and "COUNT(" in log.read_text()

    def interrupt(*args):
        with started(*args, "--log-sql", log) as process:
            wait_until(lambda: counting() or process.poll() is not None)
            time.sleep(0.1)  # a statement is logged just before it starts
            process.send_signal(signal.SIGINT)
            done = finish(process)
        assert (done.code, done.out) == (130, ""), done.err
        assert "Traceback" not in done.err
        if pets.dialect == "postgres":
            wait_until(lambda: not counting())

    return interrupt


def test_during_split(pets, interrupt, workdir):
    earlier = Path("tree.json").read_text()
    interrupt("split", pets.source, "endless", *TREEGROW, "-o", "tree.json")
    assert Path("tree.json").read_text() == earlier
    assert {file.name for file in workdir.iterdir()} == {"tree.json", "log.sql"}


def test_during_views(pets, interrupt):
    interrupt("views", "tree.json", pets.source, "--table", "endless")
    assert (pets.tables(), pets.views()) == ({"pets"}, {"endless"})
