"""Snowflake on fakesnow and BigQuery on ZetaSQL, against the same table on DuckDB."""

import importlib.util
import json
import re
import signal
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.counting import sampling
from tests.conftest import required
from tests.engines.test_engines import create_shop
from tests.support import METHODS, slow_on
from tests.support.checks import outline
from tests.support.cli import finish, started, wait_until
from tests.support.dbt import rendered
from tests.support.tables import PET_COLUMNS, PETS, create_counted, numbered, sizes, split

pytestmark = slow_on("warehouses")


@pytest.fixture(params=["snowflake", "bigquery"])
def warehouse(request):
    return request.getfixturevalue(request.param)


def counts(engine, views):
    return [engine.count(view.name.lower()) for view in views]


def test_the_same_trees_as_on_duckdb(warehouse, duckdb):
    create_shop(warehouse, duckdb, rows=100)
    for method in METHODS:
        tree, at_home = (split(e.source, method=method, segments=3) for e in (warehouse, duckdb))
        assert outline(tree) == outline(at_home)
    created = sqldecomp.views(tree, warehouse.source).created
    assert counts(warehouse, created) == [*(node.rows for node in tree.nodes), 100]
    checked = sqldecomp.check(tree, duckdb.source, "t")
    assert (checked.passed, checked.findings) == (True, [])


def test_the_same_clusters_as_on_duckdb(warehouse, duckdb):
    create_shop(warehouse, duckdb, rows=40)
    options = {"k": 2, "starts": 2, "iterations": 1, "include": ["kind", "amount", "price"]}
    for method in ("baseline", "omega", "delta"):
        ours, theirs = (
            sqldecomp.cluster(e.source, "t", method=method, **options) for e in (warehouse, duckdb)
        )
        assert sizes(ours.tree) == sizes(theirs.tree)
        assert ours.to_dict()["inertia"] == pytest.approx(theirs.to_dict()["inertia"], rel=1e-9)
    ours.view(warehouse.source)
    found = warehouse.column("SELECT COUNT(*) FROM t_clusters GROUP BY cluster")
    assert sorted(found) == sizes(ours.tree)


def test_a_tree_from_duckdb_becomes_views_and_is_checked(warehouse, duckdb):
    for engine in (warehouse, duckdb):
        engine.create("pets", PET_COLUMNS, numbered(PETS))
    tree = split(duckdb.source, segments=3, where='"id" >= 0')
    tree.save("tree.json")
    result = sqldecomp.views(tree, warehouse.source, narrow=True, log_sql="sent.sql")
    assert result.notes == []
    assert counts(warehouse, result.created) == [view.rows for view in result.created]
    if warehouse.dialect == "snowflake":
        # The emulator would overlook the wrong case.
        assert not re.findall(r'"\w*[a-z]\w*"', Path("sent.sql").read_text())
    checked = sqldecomp.check("tree.json", warehouse.source, views=True, accept=True)
    assert checked.passed, checked
    assert {finding.kind for finding in checked.findings} <= {"changed type"}
    assert sqldecomp.sql("tree.json") == sqldecomp.sql(tree)

    smaller = split(duckdb.source, segments=2)
    with pytest.raises(sqldecomp.InputError, match="--replace"):
        sqldecomp.views(smaller, warehouse.source)
    result = sqldecomp.views(smaller, warehouse.source, replace=True)
    assert warehouse.views() == {view.name for view in result.created}
    sqldecomp.views(smaller, warehouse.source, drop=True)
    assert warehouse.views() == set()


def test_awkward_values(warehouse, duckdb):
    types = {"t": "TEXT", "ratio": "DOUBLE PRECISION", "yes": "BOOLEAN", "clock": "TIME"}
    types |= {"seen": "TIMESTAMP", "sent": "TIMESTAMPTZ"}
    day = "2024-10-27 02:30:00"
    rows = {
        ("it's 100% C:\\new %s", "NaN", "true", "01:02:03", day, f"{day}+02:00"): 11,
        ("it's 100% C:\\new %s", 0.1 + 0.2, "false", "01:02:03.5", f"{day}.25", None): 8,
        ("", "-inf", None, None, day, f"{day}+00:00"): 7,
        (None, None, "true", "23:00:00", None, f"{day}+00:00"): 6,
    }
    for engine in (warehouse, duckdb):
        create_counted(engine, types, rows)
    ours, theirs = (split(e.source, min_size=5) for e in (warehouse, duckdb))
    assert list(ours.root.tallies.values()) == list(theirs.root.tallies.values())
    assert sizes(ours) == sizes(theirs)
    for name in types:
        tree = split(duckdb.source, include=[name], min_size=5)
        assert sqldecomp.views(tree, warehouse.source, table="t", dry_run=True).notes == []


def test_numbers_and_times_are_binned_as_on_duckdb(warehouse, duckdb):
    types = {"id": "INTEGER", "x": "DOUBLE PRECISION", "clock": "TIME", "seen": "TIMESTAMP"}
    rows = [
        ("NaN" if i > 50 else i * i / 7, f"03:{i:02d}:00", f"2024-01-01 00:{i:02d}:00")
        for i in range(60)
    ]
    for engine in (warehouse, duckdb):
        engine.create("t", types, numbered(rows))
    ours, theirs = (sqldecomp.profile(e.source).tree for e in (warehouse, duckdb))
    assert [c.edges for c in ours.columns] == [c.edges for c in theirs.columns]
    assert list(ours.root.tallies.values()) == list(theirs.root.tallies.values())


def test_a_sample_is_stored_once_and_dropped(warehouse, monkeypatch):
    monkeypatch.setattr(sampling, "sample_size", lambda rows, columns: 50)
    rows = numbered((species, colour, legs and legs / 3) for species, colour, legs in PETS)
    warehouse.create("t", PET_COLUMNS | {"legs": "DOUBLE PRECISION"}, rows)
    for source in ({"table": "t"}, {"query": "SELECT * FROM t"}):
        tree = split(warehouse.source, segments=2, log_sql="sent.sql", **source)
        assert 20 < tree.sample.rows < 80
        assert sum(sizes(tree)) == 100
        sent = Path("sent.sql").read_text().splitlines()
        [draw] = [line for line in sent if re.search("SAMPLE|row_copy", line)]
        assert "SAMPLE" not in draw  # Neither has a seed for a sample of rows.
        assert draw.startswith("CREATE TEMPORARY TABLE")
    assert len(warehouse.tables()) == 1


def test_bad_input(warehouse):
    warehouse.create("pets", PET_COLUMNS, numbered(PETS))
    with pytest.raises(sqldecomp.InputError, match=r"(?i)did you mean 'pets'"):
        split(warehouse.source, "pest")
    with pytest.raises(sqldecomp.InputError, match="check the SQL of --where"):
        split(warehouse.source, "pets", where="wings > 1")


def test_sql_and_dbt_for_snowflake_find_upper_case_columns(snowflake, duckdb):
    for engine in (snowflake, duckdb):
        engine.create("pets", PET_COLUMNS, numbered(PETS))
    tree = split(duckdb.source, segments=3)
    snowflake.run(*sqldecomp.sql(tree, "snowflake", prefix="v").split(";\n")[:-1])
    found = snowflake.column("SELECT COUNT(*) FROM v_segments GROUP BY segment")
    assert sorted(found) == sizes(tree)

    changes = sqldecomp.dbt(tree, ".", dialect="snowflake", ref="pets")
    texts = {path.stem: rendered(path.read_text()) for path in changes.written}
    with snowflake.connected():
        for model in changes.models:
            snowflake.run(f"CREATE VIEW {model.name} AS {texts[model.name]}")
            assert snowflake.count(model.name) == model.rows
        assert not any(snowflake.fetch(texts[test]) for test in changes.tests)


def test_a_variant_is_expanded(snowflake, duckdb):
    def document(i):
        if i % 3:
            return {"kind": "sale", "card": {"a.b": "visa"}, "sum": i / 7, "items": [1] * (i % 2)}
        return {"kind": "view", "bot": i % 2 == 0, "sum": "n/a", "card": None} if i % 9 else [1]

    rows = numbered([json.dumps(document(i))] for i in range(90))
    duckdb.create("t", {"id": "INTEGER", "payload": "JSON"}, rows)
    snowflake.create("raw", {"id": "INTEGER", "payload": "TEXT"}, rows)
    snowflake.run("CREATE TABLE t AS SELECT id, PARSE_JSON(payload) AS payload FROM raw")
    options = {"expand": ["payload"], "method": "kinds", "segments": 3}
    ours, theirs = (split(e.source, "t", **options) for e in (snowflake, duckdb))
    assert [c.name.lower() for c in ours.columns] == [c.name for c in theirs.columns]
    assert list(ours.root.tallies.values()) == list(theirs.root.tallies.values())
    assert sizes(ours) == sizes(theirs)
    for tree, engine in ((theirs, snowflake), (ours, duckdb)):
        assert sqldecomp.views(tree, engine.source).notes == []
    # The emulator's FLATTEN has no INDEX, so children can't be tried here.
    for engine in (snowflake, duckdb):
        made = sqldecomp.views(theirs, engine.source, narrow=True, prefix="typed").created
    sales = [view.name for view in made if "sum" in duckdb.columns(view.name)]
    query = f"SELECT id, kind, card_a_b, ROUND(sum * 7) FROM {sales[0]} ORDER BY id"
    assert snowflake.fetch(query) == duckdb.fetch(query) != []


def test_a_key_pair_signs_in(snowflake, cli):
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric import rsa

    key, locked = rsa.generate_private_key(65537, 2048), pem.BestAvailableEncryption(b"sesame")
    Path("key.p8").write_bytes(key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, locked))
    snowflake.create("pets", PET_COLUMNS, numbered(PETS))
    server = snowflake.server
    url = server.url(snowflake.database, "tester", "&private_key_file=key.p8&private_key_file_pwd=")
    assert cli("profile", f"{url}sesame", "public.pets", "--include", "legs").ok()
    login = server.last_login()
    assert login["AUTHENTICATOR"] == "SNOWFLAKE_JWT"
    assert login["TOKEN"].count(".") == 2

    refused = cli("profile", f"{url}barley")
    refused.assert_error(3, "can't connect to Snowflake", "key")
    assert "barley" not in refused.err
    cli("profile", url.replace("key.p8", "lost.p8")).assert_error(2, "private_key_file")


def test_single_sign_on_reaches_the_connector(snowflake):
    from sqldecomp.engines.drivers.warehouses.snowflake import SnowflakeDriver

    url = snowflake.server.url("shop", "me%40example.com", "&authenticator=externalbrowser")
    engine = SnowflakeDriver.engine_for(url)  # It does not connect.
    _, given = engine.dialect.create_connect_args(engine.url)
    assert (given["user"], given["authenticator"]) == ("me@example.com", "externalbrowser")


def test_the_redshift_driver_cancels_and_reports_errors(postgres, cli):
    """PostgreSQL speaks Redshift's protocol, though not all of its SQL."""
    required(importlib.util.find_spec("sqlalchemy_redshift"), "pip install '.[redshift]'")
    url = postgres.source.replace("postgresql:", "redshift:") + "?sslmode=disable"
    endless = "SELECT 1 AS x FROM pg_sleep(600)"
    Path("slow.sql").write_text(endless)

    def running():
        return postgres.count("pg_stat_activity", "wait_event = 'PgSleep'")

    # With --exact, the first read is a plain count.
    command = ["split", url, "--query", "slow.sql", "--exact"]
    with started(*command) as process:
        wait_until(running)
        process.send_signal(signal.SIGINT)
        assert finish(process).code == 130
    assert not running()
    cli(*command, "--timeout", "0.5").assert_error(3, "--timeout")
    cli("split", url, "--query", "slow.sql", "--where", "y").assert_error(2, "--where", '"y"')
    refused = cli("split", url.replace(postgres.server.password, "sesame"))
    refused.assert_error(3, "can't connect to Redshift", "password")
    assert "sesame" not in refused.err


def test_weights_and_measures_as_on_duckdb(warehouse, duckdb, monkeypatch):
    create_shop(warehouse, duckdb, rows=60)
    options = {"method": "kinds", "row_weight": "id", "exclude": [], "measure": ["amount", "price"]}
    tree, at_home = (split(e.source, segments=4, **options) for e in (warehouse, duckdb))
    assert outline(tree) == outline(at_home)
    ours, theirs = ([list(n.measures.values()) for n in t.nodes] for t in (tree, at_home))
    assert ours == theirs
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 25)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 25)
    sampled = split(warehouse.source, row_weight="id", include=["kind"], exclude=[])
    assert (sampled.rows, sampled.sample.rows) == (tree.rows, pytest.approx(25, abs=12))
