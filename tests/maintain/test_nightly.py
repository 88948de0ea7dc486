"""`check` is quiet on an ordinary night, and certain on a bad one."""

import json
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import duckdb as embedded
import pytest

import sqldecomp
from sqldecomp.model.history import now
from tests.support.histories import FAULTS, Day, history, write

LEARNED = 28


@pytest.fixture(scope="module")
def days():
    return history(3, LEARNED + 7, rows=400)


@pytest.fixture(scope="module")
def learned(days, tmp_path_factory):
    return sqldecomp.split(write(tmp_path_factory.mktemp("past") / "past.duckdb", days[:LEARNED]))


@pytest.fixture
def tree(learned):
    learned.save("tree.json")
    return "tree.json"


@pytest.fixture
def tuesday(days):
    return days[LEARNED + 1]


def failures(result):
    return [finding for finding in result.findings if finding.failed]


def checked(tree, day, **options):
    return sqldecomp.check(tree, write("today.duckdb", [day]), **day.window, **options)


def changed(day, kind, change):
    return Day(day.start, [change(row) if row["event_type"] == kind else row for row in day.rows])


def with_keys(**keys):
    return lambda row: row | {"payload": row["payload"] | keys}


def rows_of(finding):
    with embedded.connect("today.duckdb") as database:
        return len(database.sql(finding.query).fetchall())


def test_split_names_the_time_column_and_saves_each_segments_days(learned, tree, days):
    assert "The time column is created_at, of which check will know 28 days" in " ".join(
        learned.notes
    )
    opened = sqldecomp.Tree.open(tree)
    for kind in ("purchase", "search"):
        assert opened.node(kind).days == {d.start.date(): len(d.of(kind)) for d in days[:LEARNED]}
    assert opened.to_dict() == learned.to_dict()


def test_a_weekday_and_a_sunday_pass_with_their_counters_and_swings(tree, days):
    source = write("today.duckdb", days)
    for day in (days[LEARNED], days[-1]):
        result = sqldecomp.check(tree, source, **day.window)
        assert (result.today.rows, result.findings) == (len(day.rows), [])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_one_failure_with_the_query_for_its_rows(tree, tuesday, fault):
    plant, kind = FAULTS[fault]
    [finding] = failures(checked(tree, plant(tuesday)))
    assert finding.kind == kind
    assert finding.since.startswith(str(tuesday.start.date()))
    if "price" in fault:
        items = sum(len(row["payload"]["items"]) for row in tuesday.of("purchase"))
        assert (finding.rows, rows_of(finding)) == (items, items)
        assert finding.models == ("events_purchase__items",)
        assert "price" in finding.columns
    elif kind == "changed type":
        assert (rows_of(finding), finding.models) == (1, ("events_purchase",))
    elif kind != "retired":
        assert rows_of(finding) > 10


@pytest.mark.parametrize(
    ("plant", "kind"),
    [
        (lambda d: changed(d, "purchase", with_keys(amount=50_000)), "distribution"),
        (lambda d: changed(d, "page_view", lambda row: row | {"country": None}), "presence"),
        (
            lambda d: Day(
                d.start,
                [r for n, r in enumerate(d.rows) if n % 25 == 0 or r["event_type"] != "page_view"],
            ),
            "share",
        ),
    ],
)
@pytest.mark.slow
def test_a_change_beyond_the_ordinary_swings_fails(tree, tuesday, plant, kind):
    found = [finding.kind for finding in failures(checked(tree, plant(tuesday)))]
    assert [name for name in found if name != "volume"] == [kind]


@pytest.mark.parametrize("window", [{}, {"where": "created_at::DATE = '2025-02-04'"}])
@pytest.mark.slow
def test_a_bad_day_is_found_without_a_range_too(tree, days, tuesday, window):
    fallen = FAULTS["the day has 14 rows"][0](tuesday)
    source = write("today.duckdb", [*days[: LEARNED + 1], fallen, days[LEARNED + 2]])
    [finding] = failures(sqldecomp.check(tree, source, **window))
    assert finding.message.startswith("14 rows came on 2025-02-04, where about")


@pytest.mark.slow
def test_with_few_days_a_swing_is_a_note_unless_its_bound_is_set(days, tuesday, cli):
    sqldecomp.split(write("past.duckdb", days[:3])).save("tree.json")
    dearer = changed(tuesday, "purchase", with_keys(amount=50_000))
    result = checked("tree.json", dearer)
    assert result.passed
    assert "the tree knows 3 days" in result.notes[-1]
    moved = {f.column for f in failures(checked("tree.json", dearer, max_change="20%"))}
    assert "payload.amount" in moved
    assert not moved & {"batch", "payload.seen", "payload.sent"}


@pytest.mark.slow
def test_one_stray_at_split_leaves_the_alarm_on(days, tuesday):
    first = FAULTS["one amount is unread"][0](days[0])
    tree = sqldecomp.split(write("past.duckdb", [first, *days[1:10]]))
    assert checked(tree, FAULTS["one amount is unread"][0](tuesday)).passed
    [finding] = failures(checked(tree, changed(tuesday, "purchase", with_keys(amount="n/a"))))
    assert (finding.kind, rows_of(finding)) == ("changed type", len(tuesday.of("purchase")))


@pytest.mark.slow
def test_a_loss_fails_until_update_gives_it_a_column_and_a_window_keeps_the_days(tree, tuesday):
    renamed = FAULTS["a price is renamed"][0](tuesday)
    assert not checked(tree, renamed).passed
    updated = sqldecomp.update(tree, "today.duckdb", where="created_at >= '2025-02-04'")
    assert len(updated.root.days) == LEARNED + 1
    assert checked(tree, renamed).passed
    assert not checked(tree, FAULTS["a kind stops"][0](Day(tuesday.start, renamed.rows))).passed


@pytest.mark.parametrize("fault", ["a price is renamed", "a kind stops"])
@pytest.mark.slow
def test_a_lasting_change_fails_only_until_update_has_seen_it(tree, days, fault):
    first, second = (FAULTS[fault][0](day) for day in days[LEARNED : LEARNED + 2])
    source = write("today.duckdb", [*days[:LEARNED], first])
    assert not sqldecomp.check(tree, source).passed
    sqldecomp.update(tree, source)
    assert checked(tree, second).passed


def test_a_first_value_under_a_rare_key_fails(tree, tuesday):
    rare = Day(tuesday.start, [with_keys(seldom=1)(tuesday.rows[0]), *tuesday.rows[1:]])
    result = checked(tree, rare)
    [finding] = failures(result)
    assert (finding.kind, rows_of(finding)) == ("unread", 1)
    assert "seldom" not in json.dumps(result.to_dict())


@pytest.fixture
def news(tuesday):
    """Give every row an object of many keys, and one purchase an amount that is text."""
    rows = [with_keys(org={f"k{n}": n for n in range(17)})(row) for row in tuesday.rows]
    write("today.duckdb", [FAULTS["one amount is unread"][0](Day(tuesday.start, rows))])
    return "today.duckdb", "--since", "2025-02-04"


@pytest.mark.slow
def test_one_cause_is_one_line_in_each_format(tree, news, cli):
    done = cli("check", tree, *news)
    lines = [line for line in done.out.splitlines() if "payload." in line]
    assert len(lines) == 2
    assert "update gives each new key and type a column" in done.err
    assert "key payload.org is new here" in lines[0]
    assert lines[1].endswith("model events_purchase; columns amount, amount_string]")
    assert cli("check", tree, *news, "--format", "markdown").out.count("\n- **Fail**") == 2
    done = cli("check", tree, *news, "--format", "junit")
    failed = ElementTree.fromstring(done.out).findall(".//failure")
    assert (done.code, [f.get("type") for f in failed]) == (1, ["new key", "changed type"])


@pytest.mark.parametrize(
    ("section", "failing"),
    [
        ("ignore: [{column: payload.org}, {segment: 'pur*', column: amount}]", []),
        ("ignore: [{finding: new_key, until: 2999-01-01}]", ["changed type"]),
        ("ignore: [{column: 'payload.*', until: 2020-01-01}]", ["new key", "changed type"]),
        ("fail_on: [new kind, changed type]", ["changed type"]),
    ],
)
@pytest.mark.slow
def test_the_settings_choose_what_fails(tree, news, section, failing):
    Path("tree.yml").write_text(f"check:\n  {section}\n")
    assert [finding.kind for finding in failures(sqldecomp.check(tree, news[0]))] == failing


@pytest.mark.parametrize(
    ("section", "options", "cause"),
    [
        ("ignore: [{finding: shar}]", [], "share"),
        ("ignore: [{until: 2999-01-01}]", [], "must name"),
        ("ignore: [{segment: a, until: soon}]", [], "a day"),
        ("", ["--since", "yesterday"], "--since"),
        ("", ["--since", "2025-02-02", "--until", "2025-02-02"], "--until"),
        ("", ["--last", "soon"], "--last"),
        ("", ["--last", "1d", "--time", "country"], "--time"),
        ("", ["--format", "markdwon"], "markdown"),
        ("", ["--fail-on", "anything"], "finding"),
    ],
)
def test_a_mistake_is_refused(tree, tuesday, cli, section, options, cause):
    Path("tree.yml").write_text(f"check:\n  {section}\n")
    cli("check", tree, write("today.duckdb", [tuesday]), *options).assert_error(2, cause)


def test_last_counts_back_from_now_and_every_statement_has_the_range(tree, tuesday):
    by = now() - timedelta(days=1) - tuesday.start
    recent = [row | {"created_at": row["created_at"] + by} for row in tuesday.rows]
    source = write("today.duckdb", [tuesday, Day(now(), recent)])
    result = sqldecomp.check(tree, source, last="25h", log_sql="log.sql")
    assert result.today.rows == len(recent)
    reads = [s for s in Path("log.sql").read_text().split(";\n") if '"events"' in s]
    assert all('"created_at" >= \'' in s or "FALSE" in s for s in reads)
    assert not sqldecomp.check(tree, write("today.duckdb", [tuesday]), last="24h").passed


@pytest.mark.slow
def test_a_weekend_without_rows_is_no_missed_load_where_none_has_any(days):
    source = write("past.duckdb", [day for day in days[:LEARNED] if day.start.weekday() < 5])
    tree = sqldecomp.split(source)
    assert sqldecomp.check(tree, source, **days[-1].window).passed
    assert sqldecomp.check(tree, source, where="created_at::DATE = '2025-02-09'").passed
    assert not sqldecomp.check(tree, source, **days[LEARNED].window).passed


@pytest.mark.slow
def test_views_fail_once_update_has_widened_a_column(engine):
    def rows(price):
        return [("a", json.dumps({"n": price, "items": [{"price": price}]}))] * 6 + [
            ("b", "{}")
        ] * 6

    json_type = {"postgres": "JSONB", "sqlite": "TEXT"}.get(engine.dialect, "JSON")
    engine.create("t", {"type": "TEXT", "p": json_type}, rows(2))
    tree = sqldecomp.split(engine.source, by="type")
    sqldecomp.views(tree, engine.source, children=True)
    engine.insert("t", rows(2.5))
    tree = sqldecomp.update(tree, engine.source)
    stale = failures(sqldecomp.check(tree, engine.source, views=True))
    assert sorted(f.message.split()[1] for f in stale) == ["t_type_a", "t_type_a__items"]
    sqldecomp.views(tree, engine.source, children=True, replace=True)
    assert sqldecomp.check(tree, engine.source, views=True).passed


@pytest.mark.slow
def test_edit_leaves_a_column_out_and_gives_another_a_role(tree, days, tuesday, cli):
    source = write("past.duckdb", days[:5])
    changes = ("--exclude", "payload.items.price", "--exclude", "payload.coupon")
    cli("edit", tree, source, *changes, "--as", "country=identifier").ok()
    text = Path(tree).read_text()
    assert not any(word in text for word in ('"JP"', '"name": "price"', '"name": "coupon"'))
    assert checked(tree, FAULTS["a price turns to text"][0](tuesday)).passed
    sqldecomp.update(tree, source)
    assert Path(tree).read_text() == text
    cli("edit", tree, source, "--exclude", "event_type").assert_error(2, "rules test event_type")
    cli("edit", tree, source, "--exclude", "nope").assert_error(2, "nope")


def test_the_learning_window_is_no_expectation(days):
    tree = sqldecomp.split(write("past.duckdb", days[:3]), learn_where="batch = 1")
    assert "batch" not in sqldecomp.show(tree, "purchase").rpartition("SELECT")[2]
