"""Days are counted, and windows cut, by a time in any form and on any engine."""

import json
from datetime import UTC, date, datetime, timedelta

import sqldecomp

TIMES = [datetime(2025, 3, 1) + timedelta(hours=hours) for hours in range(0, 96, 2)] * 3
FORMS = {
    "stamp": lambda time: time.isoformat(" "),
    "dated": lambda time: time.date().isoformat(),
    "epoch": lambda time: int(time.replace(tzinfo=UTC).timestamp()) * 1000,
    "compact": lambda time: f"{time:%Y%m%d}",
    "p": lambda time: json.dumps({"at": f"{time.isoformat()}Z", "n": [time.hour % 4]}),
}
HOME = ("duckdb", "postgres", "sqlite")
TYPES = {"stamp": "TIMESTAMP", "dated": "DATE", "epoch": "BIGINT", "compact": "TEXT", "p": "TEXT"}


def test_each_form_gives_the_same_days_and_window(any_engine):
    rows = [("ab"[n % 2], *(form(at) for form in FORMS.values())) for n, at in enumerate(TIMES)]
    any_engine.create("t", {"type": "TEXT", **TYPES}, rows)
    source = any_engine.source
    tree = sqldecomp.split(source, "t", by="type", time="p.at")
    assert tree.segments[0].days == {date(2025, 3, day): 18 for day in range(1, 5)}
    others = ("dated", "epoch", "compact", None) if any_engine.dialect in HOME else ()
    for time in ("stamp", *others):
        result = sqldecomp.check(tree, source, since="2025-03-02", until="2025-03-04", time=time)
        assert (result.today.rows, result.passed) == (72, True)
        assert result.today.root.days[date(2025, 3, 3)] == 36
