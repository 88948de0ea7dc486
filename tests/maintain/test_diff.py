"""`diff` names what changed between two trees, and the models that it touches."""

import json
from pathlib import Path

import pandas as pd

import sqldecomp

KINDS = {"view": ("page", 20), "buy": ("amount", 10), "search": ("terms", 8)}


def grown(kinds=KINDS, **options):
    rows = [
        {"type": kind, key: n % 2} for kind, (key, count) in kinds.items() for n in range(count)
    ]
    return sqldecomp.split(pd.DataFrame(rows), "events", by="type", **options)


def changes(found):
    return {change.name: change.changes for change in found}


def test_the_order_of_segments_and_values_is_no_change():
    found = sqldecomp.diff(grown(), grown(dict(reversed(KINDS.items()))))
    assert not found.changed
    assert repr(found) == "events: 38 rows in 3 segments. No changes."
    found = sqldecomp.diff(grown(), grown(KINDS | {"search": ("terms", 30)}))
    assert (changes(found.segments), found.models) == ({"search": ["rows"]}, [])


def test_kinds_and_columns_that_came_and_went(cli):
    grown().save("old.json")
    grown({"view": ("url", 20), "buy": ("amount", 12), "refund": ("amount", 6)}).save("new.json")
    found = cli("diff", "old.json", "new.json", "--json", "--prefix", "stg").json()
    assert {s["name"]: s["changes"] for s in found["segments"]} == {
        "view": ["columns"],
        "buy": ["rows"],
        "refund": ["added"],
        "other": ["rule"],
        "search": ["removed"],
    }
    view = found["segments"][0]
    assert (view["columns_added"], view["columns_removed"]) == (["url"], ["page"])
    columns = {c["name"]: c["change"] for c in found["columns"]}
    assert columns == {"url": "added", "page": "removed", "terms": "removed"}
    models = {m["name"]: m["changes"] for m in found["models"]}
    assert (models["stg_refund"], models["stg_search"]) == (["added"], ["removed"])
    assert """  + "type" = 'refund'""" in cli("diff", "old.json", "new.json").ok().out


def test_names_that_were_swapped_are_renames():
    old, new = grown(), grown()
    view, buy = new.node("view"), new.node("buy")
    view.name, buy.name = "buy", "view"
    found = sqldecomp.diff(old, new)
    assert [(c.old_name, c.name, c.changes) for c in found.segments] == [
        ("view", "buy", ["renamed"]),
        ("buy", "view", ["renamed"]),
    ]
    assert changes(found.models) == {
        "events_buy": ["renamed"],
        "events_view": ["renamed"],
        "events_segments": ["rule"],
    }


def test_another_scope_touches_every_model():
    found = sqldecomp.diff(grown(), grown(where="type <> 'x'"))
    assert [(c.what, c.old, c.new) for c in found.source] == [("where", None, "type <> 'x'")]
    assert [c.changes for c in found.models] == [["rule"]] * 6


def test_markdown_keeps_users_text_as_text(cli):
    grown().save("old.json")
    new = grown(KINDS | {"a\n```\n<b>": ("page", 6)})
    new.node("buy").name = "`@all` | <img>\n# x"
    new.save("new.json")
    lines = cli("diff", "old.json", "new.json", "--format", "markdown").ok().out.splitlines()
    assert "| `` `@all` \\| <img>\\n# x `` | 10 | 10 | renamed from `buy` |" in lines
    assert [line for line in lines if line.startswith("```")] == ["```diff", "```"]


def test_bad_input(cli):
    grown().save("old.json")
    Path("bad.json").write_text(json.dumps([1]))
    cli("diff", "old.json", "gone.json").assert_error(2, "gone.json")
    cli("diff", "bad.json", "old.json").assert_error(2, "bad.json", "no tree file")
    cli("diff", "old.json", "old.json", "--format", "md").assert_error(2, "markdown")
