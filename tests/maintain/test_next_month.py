"""Thirty types of JSON events go through a month of changes, with a real `dbt build`."""

import json
from pathlib import Path

import pytest
import yaml

import sqldecomp
from examples.make_events import FEBRUARY, JANUARY, make_month, spoil_an_amount
from tests.support.dbt import build, find_dbt, make_project

pytestmark = pytest.mark.slow

TAIL = {
    f"tail_{letter}": (1 + 12 // rank, lambda draw, key=f"{letter}Level": {key: draw.randint(1, 9)})
    for rank, letter in enumerate("abcdefghijklmnopqrstuvwxy", start=1)
}
SHARED = "_events__models.yml"
BY_HAND = """
select event_id, amount, coupon from {{ ref('events_purchase') }}
union all select event_id, amount, reason from {{ ref('events_refund') }}
union all select event_id, score, null from {{ ref('events_poll_answer') }}
"""


def rows_of(events):
    return [(e["event_id"], e["day"], e["event_type"], json.dumps(e["payload"])) for e in events]


def generated():
    """Give each file's bytes, and each model's part of the YAML that they share."""
    files = [*Path("models/events").rglob("*.*"), *Path("tests").rglob("*.*")]
    texts = {path.name: path.read_bytes() for path in files}
    return texts | {model["name"]: model for model in yaml.safe_load(texts[SHARED])["models"]}


def publish(engine):
    source = f"{engine.default_schema}.events"
    sqldecomp.dbt("tree.json", "models/events", narrow=True, source=source)
    return generated()


def assert_builds(program, engine):
    result = build(program, engine)
    assert result.code == 0, result.log
    return result


@pytest.mark.parametrize("window", [None, "day >= '2025-02-01'"])
@pytest.mark.exhaustive("postgres None")
def test_the_models_last_through_a_month_of_changes(engine, window):
    program = find_dbt()
    payload = "JSONB" if engine.dialect == "postgres" else "JSON"
    columns = {"event_id": "INTEGER", "day": "DATE", "event_type": "TEXT", "payload": payload}
    engine.create("events", columns, rows_of(make_month(1, JANUARY | TAIL, 2500)))
    make_project({engine.default_schema: ["events"]})
    Path("models/by_hand.sql").write_text(BY_HAND)
    old = sqldecomp.split(engine.source, "events", expand="payload")
    old.save("tree.json")
    assert len(old.segments) == 31
    january, saved = publish(engine), Path("tree.json").read_bytes()
    sqldecomp.update("tree.json", engine.source)
    assert (Path("tree.json").read_bytes(), publish(engine)) == (saved, january)

    events = make_month(2, FEBRUARY | TAIL, 2500)
    spoil_an_amount(events)
    engine.insert("events", rows_of(events))
    if not window:
        assert_builds(program, engine)
    result = sqldecomp.check("tree.json", engine.source, where=window)
    named = {(f.kind, f.segment) for f in result.findings}
    assert not result.passed
    assert named >= {
        ("renamed key", "purchase"),
        ("retired", "poll_answer"),
        ("changed type", "refund"),
    }
    assert all(f"new kind {name} " in repr(result) for name in ("signup", "gift_sent"))

    sqldecomp.update("tree.json", engine.source, where=window)
    february = publish(engine)
    assert january.keys() <= february.keys()
    differing = {name for name in february if february[name] != january.get(name)} - {SHARED}
    changed = ("purchase", "refund", "signup", "gift_sent", "other", "segments", "_partition")
    assert [name for name in differing if not any(word in name for word in changed)] == []
    assert sqldecomp.check("tree.json", engine.source, where=window).passed
    assert_builds(program, engine)
    kinds = "event_type IN ('purchase', 'refund', 'poll_answer')"
    assert engine.count("analytics.by_hand") == engine.count("events", kinds)
    renamed = engine.count("analytics.events_purchase", "coupon_code IS NOT NULL")
    assert renamed == sum(event["event_type"] == "purchase" for event in events)
