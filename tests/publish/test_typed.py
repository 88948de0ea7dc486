"""Typed segments: each JSON key as a column that no later document breaks."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import sqldecomp
from tests.support.checks import typed_forms as forms
from tests.support.dbt import create_views
from tests.support.typed_events import TYPES, assert_models_read_as, create_events, events, records


def grown(engine, documents, type_=None, **options):
    """Split a table whose kind `a` has these documents, six times each."""
    texts = [d if isinstance(d, str) else json.dumps(d) for d in documents] * 6
    rows = [("a", text) for text in texts] + [("b", '{"z": 1}')] * 6
    create_events(engine, [(i, *row) for i, row in enumerate(rows)], type_=type_)
    tree = sqldecomp.split(engine.source, "events", expand="payload", by="event_type", **options)
    for leaf in tree.root.named_leaves():
        leaf.name = leaf.condition.listed[0].text
    tree.save("tree.json")
    return sqldecomp.Tree.open("tree.json")


@pytest.mark.slow
def test_views_and_children_hold_what_python_reads(engine):
    rows = events(types=TYPES[11::-1], largest=20)
    create_events(engine, rows)
    sqldecomp.split(engine.source, expand="payload").save("tree.json")
    made = sqldecomp.views("tree.json", engine.source, children=True).created
    with engine.connected():
        engine.run("SET TIME ZONE 'Asia/Tokyo'")
        seen = assert_models_read_as(engine, made, {id: json.loads(text) for id, _, text in rows})
        assert all(engine.count(view.name) == view.rows for view in made)
    assert sorted(seen) == [id for id, *_ in rows]
    assert any(view.array == "items" for view in made)
    assert engine.columns("events_other") == ["id", "event_type", "payload"]
    assert sqldecomp.check("tree.json", engine.source, views=True).passed


def test_a_key_gets_the_narrowest_type_that_holds_all_its_values(engine):
    pairs = {
        "integer": (1, 2**63 - 1),
        "big_integer": (1, 2**63),
        "decimal": (1, 0.25),
        "long_decimal": (1e-10, 0.5),
        "number": (1, 1e-30),
        "date": ("2024-02-29", "0001-01-01"),
        "timestamp": ("2024-01-01T10:00", "2024-01-01 10:00:01.5"),
        "timestamptz": ("2024-01-01T10:00:00Z", "2024-01-01 10:00:00-0800"),
        "text": ("2024-01-01T10:00:00Z", "2024-01-01T10:00:00"),
    }
    documents = [{f"v_{form}": pair[i] for form, pair in pairs.items()} for i in (0, 1)]
    documents[0] |= {"no_day": "2023-02-29", "zip": "02134", "void": None, "empty": {}}
    expected = {f"v_{form}": form for form in pairs}
    others = {"no_day": "text", "zip": "text", "payload_empty": "json", "z": "integer"}
    assert forms(grown(engine, documents)) == expected | others


def test_long_decimals_keep_every_digit(engine):
    texts = ["12345678901234567.89", "-0.123456789012345678", "1.5e-9", "3"]
    beside = r'"note": "a \\\" 1.5 \\", "list": [1e3, true]'
    tree = grown(engine, [f'{{{beside}, "in": {{"v": {text}}}}}' for text in texts])
    sqldecomp.views(tree, engine.source, narrow=True)
    found = engine.column("SELECT in_v FROM events_a WHERE id < 4 ORDER BY id")
    assert found == [*map(Decimal, texts)]


def test_awkward_keys_are_read_by_views_and_models(engine):
    keys = ["a.b", "it's", 'q"', "a/~b", "*", "0", "$[0]", "{{ x }}", "%s", "\\", "$.a", "a\nb"]
    tree = grown(engine, [{key: {key: [{key: n}]} for n, key in enumerate(keys)}])
    made = sqldecomp.views(tree, engine.source, children=True).created
    changes = sqldecomp.dbt(tree, ".", children=True, prefix="model")
    create_views(engine, changes)
    with engine.connected():
        for models in (made, changes.models):
            values = [engine.fetch(f"SELECT * FROM {m.name}")[0][-1] for m in models if m.array]
            assert sorted(values) == list(range(len(keys)))


LATER = [
    *('"n/a"', '""', "null", "true", "[1]", '[[], {"k": "x"}, null]', '{"a": 1}', "1.5", "1e400"),
    *("-1e-400", "9223372036854775808", '"2023-02-29"', '"0000-01-01"', '"2024-13-01T00:00:00Z"'),
    *('"2024-01-01T25:00:00"', '"2024-01-01T10:00:00+99:00"', '"infinity"', '"12"'),
    '"2024-01-01T10:00:00.' + "1" * 200 + 'Z"',
]


@pytest.mark.parametrize("stored", ["native", "text"])
@pytest.mark.slow
def test_no_later_document_breaks_a_typed_view(engine, cli, stored):
    first = {"i": 1, "d": 0.5, "b": True, "day": "2024-01-01", "list": [{"k": 1}], "s": "x"}
    first |= {"long": 0.1234567890123, "big": 10**20, "wide": 1e-30}
    first |= {"at_local": "2024-01-01T10:00:00", "at_utc": "2024-01-01T10:00:00+01:00"}
    as_text = {"postgres": "JSON", "duckdb": "TEXT"}[engine.dialect]
    grown(engine, [first], as_text if stored == "text" else None)
    engine.run(cli("sql", "tree.json", "--children").ok().out)
    later = ["{" + ", ".join(f'"{key}": {value}' for key in first) + "}" for value in LATER]
    later += ["[1]", "7", None, '{"i": 12.0}']
    engine.insert("events", [(100 + i, "a", text) for i, text in enumerate(later)])
    with engine.connected():
        names = "i, b, day, at_local, d"
        found = engine.fetch(f"SELECT {names}, at_utc, s, list FROM events_a ORDER BY id")
        assert engine.fetch("SELECT COUNT(payload_long), COUNT(big), COUNT(wide) FROM events_a")[
            0
        ] >= (6, 6, 6)
    moment = datetime(2024, 1, 1, 10)
    zoned = datetime(2024, 1, 1, 9, tzinfo=UTC)
    assert found[0][:6] == (1, True, date(2024, 1, 1), moment, Decimal("0.5"), zoned)
    assert {row[0] for row in found} - {0} == {1, 12, None}
    assert {row[2:4] for row in found[6:]} - {("0001-01-01 (BC)", None)} == {(None, None)}
    assert engine.fetch("SELECT k, COUNT(*) FROM events_a__list GROUP BY k ORDER BY k") == [
        (1, 6),
        (None, 4),
    ]


def test_names_are_unique_and_need_no_quotes(engine):
    keys = ["userId", "user_id", "id", "select", "2fa", "Größe", "名前", "", "so " * 30, "so " * 31]
    document = {key: place for place, key in enumerate(keys)} | {"user": {"id": 10}}
    tree = grown(engine, [document])
    sqldecomp.views(tree, engine.source, narrow=True)
    names = engine.columns("events_a")[2:-1]
    [row] = engine.fetch(f"SELECT DISTINCT {', '.join(names)} FROM events_a")
    named = [name for _, name in sorted(zip(row, names, strict=True))]
    assert named[:6] == [
        *("payload_user_id", "user_id", "payload_id", "payload_select", "payload_2fa", "grosse")
    ]
    assert sorted(row) == list(range(11))
    assert all(name.isascii() and len(name) <= 63 for name in names)


@pytest.mark.slow
def test_saved_names_and_types_outlast_new_keys(duckdb):
    grown(duckdb, [{"userId": 1, "gone": 1, "n": 1, "list": [{"aB": 1}]}])
    duckdb.run("DROP TABLE events")
    today = {"userId": 1.5, "user_id": 1, "Gone": 1, "n": "x", "list": [{"aB": 0.5, "a_b": 1}]}
    old = sqldecomp.Tree.open("tree.json")
    grown(duckdb, [today])
    typed = sqldecomp.update(old, duckdb.source).node("a").outputs
    assert {output.key[1]: (output.name, output.form) for output in typed if not output.stray} == {
        "userId": ("user_id", "decimal"),
        "gone": ("gone", "integer"),
        "n": ("n", "integer"),
        "user_id": ("payload_user_id", "integer"),
        "Gone": ("payload_gone", "integer"),
        "list": ("list", "array"),
    }
    assert [(output.name, output.form) for output in typed if output.stray] == [
        ("n_string", "text")
    ]
    assert [(item.key, item.name, item.form) for output in typed for item in output.items] == [
        (("aB",), "a_b", "decimal"),
        (("a_b",), "item_a_b", "integer"),
    ]


@pytest.mark.slow
def test_a_segment_keeps_its_columns_when_its_rows_go(duckdb):
    grown(duckdb, [{"x": 1}])
    before = sqldecomp.sql("tree.json", narrow=True)
    duckdb.run("DELETE FROM events WHERE event_type = 'a'")
    sqldecomp.check("tree.json", duckdb.source, accept=True)
    assert sqldecomp.sql("tree.json", narrow=True) == before


def test_pairs_maps_and_null_markers_are_typed_too(engine):
    def document(i):
        pairs = [{"key": "size", "value": {"int_value": i}}]
        return {"tags": pairs, "acl": {f"p{i}@example.com": 1}, "day": ["2024-01-01", "?"][i % 2]}

    tree = grown(engine, map(document, range(2)), null=["?"])
    sqldecomp.views(tree, engine.source, children=True)
    assert engine.columns("events_a")[2:-1] == ["acl", "day", "tags", "tags_size"]
    assert engine.fetch("SELECT tags_size, day IS NULL FROM events_a WHERE id < 2 ORDER BY id") == [
        (0, False),
        (1, True),
    ]
    assert "example.com" not in Path("tree.json").read_text()


def test_a_child_without_a_key_repeats_its_parent(engine):
    tree = grown(engine, [{"n": 7, "tags": ["x", "y"]}], exclude="id")
    sqldecomp.views(tree, engine.source, children=True)
    row = {"parent_id": 0, "parent_event_type": "a", "parent_n": 7, "position": 2, "value": "y"}
    assert row in records(engine, "events_a__tags")


def test_a_column_that_the_table_gains_gives_way_to_a_key(duckdb):
    tree = grown(duckdb, [{"size": 1}])
    duckdb.run("ALTER TABLE events ADD COLUMN Size TEXT")
    sqldecomp.views(tree, duckdb.source, narrow=True)
    assert duckdb.columns("events_a") == ["id", "event_type", "Size_2", "size", "payload"]


def test_check_sees_a_view_that_lacks_a_key(duckdb):
    tree = grown(duckdb, [{"x": 1, "y": 1}])
    tree.node("a").outputs = tree.node("a").outputs[:1]
    sqldecomp.views(tree, duckdb.source, narrow=True)
    [finding] = sqldecomp.check("tree.json", duckdb.source, views=True).findings
    assert "events_a has no column for y" in finding.message


def test_an_edited_output_name_is_used_or_refused(duckdb, cli):
    grown(duckdb, [{"x": 1, "y": 1}])
    saved = Path("tree.json").read_text()
    Path("tree.json").write_text(saved.replace('{"name": "x"', '{"name": "width"'))
    assert "AS width" in cli("sql", "tree.json", "--narrow").ok().out
    for name in ("a b", "select", "y"):
        Path("tree.json").write_text(saved.replace('{"name": "x"', f'{{"name": "{name}"'))
        cli("sql", "tree.json", "--narrow").assert_error(2, name)
