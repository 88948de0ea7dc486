"""A change waits only briefly for a reader, and holds up nobody meanwhile."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.engines import locks
from tests.support.cli import wait_until
from tests.support.tables import create_pets, split

pytestmark = pytest.mark.slow


@pytest.fixture(params=["postgres", "mariadb"])
def server(request):
    engine = request.getfixturevalue(request.param)
    create_pets(engine)
    split(engine.source, min_size=30).save("tree.json")
    sqldecomp.views("tree.json", engine.source)
    return engine


def reading(engine, relation):
    connection = engine.connect()
    connection.execute("BEGIN")
    connection.execute(f"SELECT COUNT(*) FROM {relation}")
    return closing(connection)


def test_views_give_up_on_a_reader_that_stays(server, cli, monkeypatch):
    monkeypatch.setattr(locks, "_PAUSES", (0.1,))
    before = server.views()
    with reading(server, "pets_segments"):
        done = cli("views", "tree.json", server.source, "--replace")
    done.assert_error(3, "lock on pets_segments", "run again")
    assert server.views() == before
    cli("views", "tree.json", server.source, "--replace").ok()


def test_others_read_on_while_views_wait_for_a_reader(server):
    log = Path("log.sql")
    with ThreadPoolExecutor(1) as pool, reading(server, "pets_segments") as reader:
        work = pool.submit(sqldecomp.views, "tree.json", server.source, replace=True, log_sql=log)
        wait_until(lambda: log.exists() and re.search(r"REPLACE .*pets_segments", log.read_text()))
        time.sleep(0.2)
        assert server.count("pets_all") == server.count("pets_segments") == 100
        assert not work.done()
        reader.execute("COMMIT")
        assert work.result().created
    assert sqldecomp.views("tree.json", server.source, drop=True).dropped


def test_load_gives_up_and_keeps_the_table(postgres, cli, monkeypatch):
    monkeypatch.setattr(locks, "_PAUSES", (0.1,))
    create_pets(postgres)
    Path("pets.csv").write_text("id,species,colour,legs\n1,cat,black,4\n")
    with reading(postgres, "pets"):
        cli("load", "pets.csv", postgres.source, "--replace").assert_error(3, "lock on pets")
    assert postgres.count("pets") == 100
    cli("load", "pets.csv", postgres.source, "--replace").ok()
    assert postgres.count("pets") == 1
