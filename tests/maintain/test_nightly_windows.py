"""However a night's rows are chosen, `check` knows which time they stand for."""

import random
from datetime import UTC, datetime, timedelta

import pytest

import sqldecomp
from sqldecomp.maintain.periods import stretches, window
from sqldecomp.maintain.periods.stated import stated_ends
from sqldecomp.model.history import Clock
from sqldecomp.sqlgen.dialect import get_dialect
from tests.support.engines import DuckDB

MONDAY, DAY, HOUR = datetime(2026, 3, 2), timedelta(days=1), timedelta(hours=1)
LEARNED = 21
TONIGHT = MONDAY + LEARNED * DAY
COLUMNS = {"type": "TEXT", "created_at": "TIMESTAMP", "loaded_at": "TIMESTAMP", "local_day": "DATE"}
COLUMNS |= {"batch": "INTEGER", "hour": "INTEGER", "city": "TEXT", "code": "TEXT"}


def day(number):
    """Make a day's rows. Nights are empty, weekends are quiet, and promotions are on Fridays."""
    start, chance = MONDAY + number * DAY, random.Random(number)
    size = 30 if start.weekday() > 4 else 400
    kinds = ["ride", "ride", "pay", "promo" if start.weekday() == 4 else "pay"]
    return [
        (kind, at, at, (at + 9 * HOUR).date(), number, at.hour, chance.choice("ab"), code)
        for n in range(size)
        for at, kind in [(start + 6 * HOUR + n * 18 * HOUR / size, kinds[n % 4])]
        for code in [f"p{n % 3}" if kind == "promo" else None]
    ]


def table(path, rows):
    path.unlink(missing_ok=True)
    engine = DuckDB(path)
    engine.create("t", COLUMNS, rows)
    return engine.source


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    rows = [row for number in range(LEARNED) for row in day(number)]
    return table(tmp_path_factory.mktemp("past") / "past.duckdb", rows)


@pytest.fixture(scope="module")
def tree(past):
    return sqldecomp.split(past, by="type")


@pytest.fixture
def failures(tree, workdir):
    def checked(rows, of=tree, **options):
        return sqldecomp.check(of, table(workdir / "today.duckdb", rows), **options).failures

    return checked


def set_clock(monkeypatch, time):
    for module in (stretches, window):
        monkeypatch.setattr(module, "now", lambda: time)


@pytest.mark.parametrize(
    ("where", "since", "until"),
    [
        ("created_at >= '2026-03-02' AND (created_at < TIMESTAMP '2026-03-03 06:00')", 0, 30),
        ("created_at::DATE = DATE '2026-03-02' AND city = 'a'", 0, 24),
        ("date(created_at) BETWEEN '2026-03-02' AND '2026-03-03'", 0, 48),
        ("created_at > '2026-03-02' AND created_at <= '2026-03-03'", 0, 24),
        ("created_at::DATE > '2026-03-02'", 24, None),
        ("created_at::TEXT LIKE '2026-03-02%'", 0, 24),
        (f"epoch(created_at) > {MONDAY.replace(tzinfo=UTC).timestamp():.0f}", 0, None),
        ("created_at >= '2026-03-02T02:00+01:00'", 1, None),
        ("created_at::TEXT NOT LIKE '2026-03-02%'", None, None),
        ("created_at >= '2026-03-02' OR city = 'a'", None, None),
        ("loaded_at >= '2026-03-02' AND created_at > now() - INTERVAL 1 DAY", None, None),
    ],
)
def test_a_condition_states_its_ends(tree, where, since, until):
    [time] = (column for column in tree.columns if column.name == "created_at")
    ends = stated_ends(where, Clock(time, "native"), tree, get_dialect("duckdb"))
    assert ends == tuple(None if end is None else MONDAY + end * HOUR for end in (since, until))


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("created_at >= '2026-03-23' AND created_at < '2026-03-24'", slice(14)),
        ("batch = 21", slice(None, None, 59)),
    ],
)
def test_a_day_of_few_rows_fails_under_a_condition(failures, where, kept):
    [finding] = failures(day(LEARNED)[kept], where=where)
    assert (finding.kind, finding.rows) == ("volume", len(day(LEARNED)[kept]))


def test_the_query_of_a_fall_or_a_stop_has_only_those_days(failures, workdir):
    rides = [row for row in day(LEARNED + 2) if row[0] == "ride"]
    found = failures([*day(LEARNED), *day(LEARNED + 1)[:14], *rides, *rides])
    assert [finding.kind for finding in found] == ["volume", "retired"]
    assert [len(DuckDB(workdir / "today.duckdb").fetch(f.query)) for f in found] == [14, 0]
    assert "t_ride" in found[0].models


def test_late_rows_and_other_zones_are_no_fall(failures):
    late = [(kind, at - 3 * DAY, *rest) for kind, at, *rest in day(LEARNED + 3)[::40]]
    assert not failures([*late, *day(LEARNED + 3)], where="loaded_at >= '2026-03-26'")
    assert not failures([*late, *day(LEARNED + 3)])
    assert not failures([*day(LEARNED), *day(LEARNED + 1)], where="local_day = '2026-03-24'")
    assert not failures([*day(LEARNED), *day(LEARNED + 1)], where="hour = 9")


def test_the_last_24_hours_of_a_monday_morning_are_like_a_sunday(failures, monkeypatch):
    set_clock(monkeypatch, TONIGHT + 6 * HOUR)
    assert not failures(day(LEARNED - 1), last="24h")


def test_on_a_column_of_days_yesterday_is_judged_and_today_is_not(past, failures, monkeypatch):
    tree = sqldecomp.split(past, by="type", time="local_day")
    set_clock(monkeypatch, TONIGHT + 2 * DAY + 20 * HOUR)
    rows = [row for number in range(3) for row in day(LEARNED + number)]
    yesterday, today = ([r for r in rows if r[3] == (TONIGHT + n * DAY).date()] for n in (1, 2))
    assert not failures(yesterday, tree, last="24h")
    assert [f.kind for f in failures([*yesterday[:14], *today], tree, last="24h")] == ["volume"]


def test_a_tree_of_a_slice_still_knows_a_fall(past, failures):
    tree = sqldecomp.split(past, by="type", learn_where="city = 'a'")
    assert not failures(day(LEARNED) * 3, tree)
    assert [f.kind for f in failures(day(LEARNED)[::80], tree)] == ["volume"]


def test_an_accepted_day_makes_no_counter_constant_and_no_absent_kind_new(tree, failures):
    tree.save("tree.json")
    failures(day(LEARNED), "tree.json", since=TONIGHT, accept=True)
    assert not failures(day(LEARNED + 4), "tree.json", since=TONIGHT + 4 * DAY)


def test_a_quiet_weekend_may_have_values_of_its_own(duckdb):
    duckdb.run(
        "CREATE TABLE t AS SELECT 'ride' AS type, DATE '2026-03-02' + d::INT AS day, "
        "CASE WHEN n % 10 < (CASE WHEN d % 7 > 4 THEN 9 ELSE 4 END) THEN 'a' ELSE 'b' END AS city "
        "FROM range(28) AS days(d), range(4000) AS numbers(n) WHERE d % 7 < 5 OR n < 200"
    )
    duckdb.run("INSERT INTO t SELECT 'pay', day, NULL FROM t WHERE city = 'a'")
    tree = sqldecomp.split(duckdb.source, by="type", learn_where="day < '2026-03-23'")
    assert sqldecomp.check(tree, duckdb.source, since="2026-03-29").passed


def test_a_kind_that_comes_in_bursts_may_pause(duckdb):
    duckdb.run(
        "CREATE TABLE t AS SELECT DATE '2026-03-02' + d::INT AS day, "
        "CASE WHEN n < 100 AND d NOT IN (3, 11, 28) THEN 'promo' "
        "WHEN n < 200 AND d < 28 THEN 'pay' ELSE 'ride' END AS type "
        "FROM range(29) AS days(d), range(500) AS numbers(n)"
    )
    tree = sqldecomp.split(duckdb.source, by="type", learn_where="day < '2026-03-30'")
    found = sqldecomp.check(tree, duckdb.source, since="2026-03-30").failures
    assert [f.segment for f in found if f.kind == "retired"] == ["pay"]
