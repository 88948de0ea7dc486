"""A scope that was written in one time zone selects the same rows in any other."""

import datetime
from contextlib import contextmanager

import pytest
import sqlalchemy

import sqldecomp
from tests.support import engine_cases
from tests.support.tables import split

START = datetime.datetime(2024, 1, 1)
EVERYWHERE = [
    "seen < '2024-01-02'",
    "'2024-01-02 03:00' <= t.seen /* kept as it is: */ AND kind <> '2024-01-02'",
    "seen BETWEEN '2024-01-01 12:00' AND '2024-01-02'",
    "seen IN ('2024-01-01 10:00', '2024-01-02 11:00') OR id < 4",
    "seen >= DATE '2024-01-02'",
    "seen < TIMESTAMP '2024-01-01 12:00:00' + INTERVAL '1' DAY",
    "seen + INTERVAL '1' HOUR < CAST('2024-01-02' AS DATE)",
    "COALESCE(seen, '2024-01-02') >= '2024-01-02'",
    "CAST(seen AS DATE) = '2024-01-02'",
    "DATE(seen) = '2024-01-02'",
    "EXTRACT(HOUR FROM seen) < 7 AND seen IS NOT NULL",
    "seen < due",
]
STANDARD = [
    "seen::date = '2024-01-02'::date",
    "seen < TIMESTAMPTZ '2024-01-02'",
    "seen < make_date(2024, 1, 2)",
    "date_trunc('day', seen) = '2024-01-02'",
    "date_part('day', seen) = 2",
    "id IN (SELECT id FROM t AS u WHERE u.seen < '2024-01-02')",
]
OWN = {
    "duckdb": [*STANDARD, "strftime(seen, '%d') = '02'", "hour(seen) < 7"],
    "postgres": [*STANDARD, "to_char(seen, 'DD') = '02'"],
    "mariadb": ["DAY(seen) = 2", "DATE_FORMAT(seen, '%d') = '02'", "seen LIKE '2024-01-02%'"],
}


@pytest.fixture(params=list(OWN))
def database(request):
    engine = request.getfixturevalue(request.param)
    zoned = "TIMESTAMP(6) NULL" if engine.dialect == "mariadb" else "TIMESTAMPTZ"
    times = (START + datetime.timedelta(hours=i) for i in range(48))
    rows = [(i, "ab"[i % 2], time, "2024-01-02") for i, time in enumerate(times)]
    with zone(engine, "UTC"):
        engine.create("t", {"id": "INTEGER", "kind": "TEXT", "seen": zoned, "due": "DATE"}, rows)
    return engine


@contextmanager
def zone(engine, name):
    """Set the zone of the tests' connection, and give a source that is in it too."""
    with engine.connected() as connection:
        if engine.dialect == "mariadb":
            setting = f"SET time_zone = '{'+00:00' if name == 'UTC' else '+09:00'}'"
            engine.run(setting)
            url = engine.source.replace("mysql:", "mysql+pymysql:")
            yield sqlalchemy.create_engine(url, connect_args={"init_command": setting})
        else:
            engine.run(f"SET TimeZone = '{name}'")
            url = f"{engine.source}?options=-cTimeZone%3D{name}"
            yield connection if engine.dialect == "duckdb" else url


def ids(engine, where):
    return engine.column(f"SELECT id FROM t WHERE {where} ORDER BY id")


@pytest.mark.slow
def test_a_saved_scope_keeps_its_rows(database):
    for where in EVERYWHERE + OWN[database.dialect]:
        with zone(database, "Asia/Tokyo") as tokyo:
            meant = ids(database, where)
            tree = split(tokyo, "t", where=where, include="kind", segments=1)
        with zone(database, "UTC"):
            assert ids(database, where) != meant
            assert (tree.rows, ids(database, tree.root.where)) == (len(meant), meant), where


@pytest.mark.slow
@pytest.mark.parametrize(
    "scope",
    [
        {"table": "t", "where": "seen < '2024-01-02'"},
        {"query": "SELECT id, kind FROM t WHERE seen < '2024-01-02'"},
    ],
)
def test_views_and_check_get_the_same_rows(database, scope):
    with zone(database, "Asia/Tokyo") as tokyo:
        tree = split(tokyo, min_size=5, **scope)
        sqldecomp.views(tree, tokyo, prefix="v")
    with zone(database, "UTC") as london:
        assert database.count("v_all") == tree.rows == 15
        assert sqldecomp.check(tree, london, views=True, prefix="v").findings == []
        assert sqldecomp.views(tree, london, prefix="v", replace=True).created[0].rows == 15


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_what_needs_no_zone_stays_as_written(database):
    for where in [
        "seen < '2024-01-02 00:00+09' and due = '2024-01-02'",
        "extract(epoch from seen) > 1704070000",
        "(seen AT TIME ZONE 'UTC')::date = '2024-01-02'",
        "seen < now() - interval '1000 seconds'",
        "date_trunc('day', seen) < date_trunc('day', now())",
    ]:
        with zone(database, "Asia/Tokyo") as tokyo:
            assert split(tokyo, "t", where=where, include="kind", segments=1).source.where == where


@pytest.mark.parametrize("any_engine", engine_cases(["trino", "spark", "mysql"]), indirect=True)
def test_a_constant_becomes_an_instant_on_other_engines(any_engine):
    zoned = "TIMESTAMP(6) NULL" if any_engine.dialect == "mysql" else "TIMESTAMPTZ"
    rows = [(i, f"2024-01-0{1 + i % 2 * 4} 00:00:00+00:00") for i in range(10)]
    any_engine.create("t", {"id": "INTEGER", "seen": zoned}, rows)
    tree = split(any_engine.source, "t", where="seen < DATE '2024-01-03'", segments=1)
    assert "DATE" not in tree.source.where
    assert any_engine.count("t", tree.root.where) == tree.rows == 5
