"""JSON inside a string is opened, and a text that is no JSON is counted."""

import json

import pytest

import sqldecomp
from sqldecomp.model.outputs.typed import Cause
from sqldecomp.publish.models.unread import unread_values
from tests.documents.test_keys import create
from tests.support import engine_cases
from tests.support.checks import assert_counts_exact


# test_every_value.py takes such strings through the other engines.
@pytest.fixture(params=engine_cases(["duckdb", "postgres", "sqlite"], quick=["duckdb"]))
def engine(request):
    return request.getfixturevalue(request.param)


def event(i):
    if i % 2:
        return {"type": "view", "page": "home", "seconds": i}
    return {"type": "sale", "amount": i, "items": [{"qty": 1}, {"qty": 2}]}


def quoted(document):
    return json.dumps(json.dumps(document))


def load(engine, documents, type_=None):
    create(
        engine,
        documents,
        type_ or {"duckdb": "JSON", "postgres": "JSONB"}.get(engine.dialect, "TEXT"),
    )


def append(engine, documents, start):
    texts = (d if isinstance(d, str) else json.dumps(d) for d in documents)
    engine.insert("events", list(enumerate(texts, start)))


def sizes(tree):
    return {leaf.name: leaf.rows for leaf in tree.segments}


def unread(tree):
    return {(n.name, u.key, u.cause): u.values for n in tree.segments for u in n.unread}


def publish(engine, tree):
    tree.save("tree.json")
    made = sqldecomp.views("tree.json", engine.source, children=True, replace=True)
    assert_counts_exact(engine, "events", tree)
    return made


def total(engine, view, column):
    return engine.column(f"SELECT SUM({column}) FROM events_{view}")[0]


@pytest.mark.parametrize(("plain", "type_"), [(0, None), (1, "TEXT"), (4, None)])
@pytest.mark.slow
def test_whole_payloads_in_strings_get_their_kinds(engine, plain, type_):
    load(engine, [event(i) if i % 5 < plain else quoted(event(i)) for i in range(100)], type_)
    tree = sqldecomp.split(engine.source, "events")
    assert sizes(tree) == {"sale": 50, "view": 50, "other": 0}
    assert unread(tree) == {}
    publish(engine, tree)
    assert (total(engine, "sale", "amount"), total(engine, "sale__items", "qty")) == (2450, 150)
    assert sqldecomp.check("tree.json", engine.source).findings == []


def envelope(i):
    inner = event(i) | {"meta": json.dumps({"retries": i % 3})}
    body = "{broken" if i >= 100 else inner if i % 5 == 0 else json.dumps(inner)
    return {"a/b": {"payload": body}, "note": "[deleted]"}


@pytest.mark.parametrize("many_rows", [1, 2000])
@pytest.mark.slow
def test_the_kind_column_may_lie_in_a_key_with_strings_within(engine, many_rows, monkeypatch):
    monkeypatch.setattr("sqldecomp.counting.keys.provisional.MANY_ROWS", many_rows)
    load(engine, map(envelope, range(103)))
    tree = sqldecomp.split(engine.source, "events")
    assert sizes(tree) == {"sale": 50, "view": 50, "other": 3}
    assert tree.kind_column == "payload.a/b.payload.type"
    decodes = {column.name: column.decodes for column in tree.columns}
    assert (decodes["payload.note"], decodes["payload.a/b.payload.meta.retries"]) == ((), (2, 3))
    assert tree.root.tallies["payload.a/b.payload#present"].present == 103
    publish(engine, tree)
    assert total(engine, "sale", "a_b_payload_amount") == 2450
    assert total(engine, "view", "a_b_payload_meta_retries") == 49
    edited = sqldecomp.edit("tree.json", engine.source, merge=[["sale", "view"]])
    assert edited.root.tallies["payload.a/b.payload.amount"].present == 50


@pytest.mark.parametrize("ratio", [1, 0.1 + 0.2], ids=["short", "counted_again"])
def test_strings_that_are_no_json_stay_text_beside_those_that_are(engine, ratio):
    extras = [json.dumps({"n": 1}), "plain", "{not json}", {"n": 0}]
    sales = [event(0) | {"extra": extras[i % 4], "ratio": ratio} for i in range(40)]
    load(engine, sales + [event(1)] * 20)
    publish(engine, sqldecomp.split(engine.source, "events", by="payload.type"))
    texts = engine.column("SELECT extra FROM events_sale WHERE extra IS NOT NULL")
    assert sorted(texts) == ["plain"] * 10 + ["{not json}"] * 10
    assert total(engine, "sale", "extra_n") == 10


def test_a_string_in_a_struct_is_opened(duckdb):
    duckdb.run(
        "CREATE TABLE events AS SELECT i AS id, {'body': '{\"n\": ' || i || '}', 'v': 1} AS s, "
        "['sale', 'view'][1 + i % 2] AS type FROM range(40) r(i)"
    )
    publish(duckdb, sqldecomp.split(duckdb.source, by="type"))
    assert total(duckdb, "sale", "body_n") == 380


def test_documents_without_such_strings_are_not_decoded(duckdb, workdir):
    load(duckdb, map(event, range(40)))
    sqldecomp.split(duckdb.source, log_sql="log.sql")
    assert "with_strings" not in (workdir / "log.sql").read_text()
    assert "decoded" not in (workdir / "log.sql").read_text()


@pytest.mark.slow
def test_update_opens_payloads_that_come_in_strings(engine):
    load(engine, map(event, range(60)))
    tree = sqldecomp.split(engine.source, "events")
    append(engine, [quoted(event(i)) for i in range(60, 100)], 60)
    checked = sqldecomp.check(tree, engine.source)
    assert not checked.passed
    assert "JSON in strings" in {finding.kind for finding in checked.findings}
    tree = sqldecomp.update(tree, engine.source)
    assert sizes(tree) == {"sale": 50, "view": 50, "other": 0}
    assert "The JSON inside the strings of payload is now read." in tree.notes
    publish(engine, tree)
    assert (total(engine, "sale", "amount"), total(engine, "sale__items", "qty")) == (2450, 150)
    assert sqldecomp.check(tree, engine.source).findings == []


@pytest.mark.slow
def test_update_opens_keys_and_a_column_that_held_their_text_keeps_it(engine):
    load(engine, [event(i) | {"data": {"n": 1}, "note": "none"} for i in range(60)])
    tree = sqldecomp.split(engine.source, "events")
    later = {"data": json.dumps({"n": 2}), "note": json.dumps({"stars": 3})}
    append(engine, [event(i) | later for i in range(60, 100)], 60)
    tree = sqldecomp.update(tree, engine.source)
    assert unread(tree) == {}
    publish(engine, tree)
    assert (total(engine, "sale", "data_n"), total(engine, "sale", "note_stars")) == (70, 60)
    assert set(engine.column("SELECT note FROM events_sale")) == {"none", later["note"]}
    assert sqldecomp.check(tree, engine.source).findings == []
    again = sqldecomp.update(tree, engine.source)
    assert again.node("sale").outputs == tree.node("sale").outputs


def test_update_leaves_strings_that_a_rule_takes_for_text(duckdb):
    load(duckdb, map(event, range(60)))
    tree = sqldecomp.split(duckdb.source)
    append(duckdb, [{"type": json.dumps({"n": i})} for i in range(20)], 60)
    updated = sqldecomp.update(tree, duckdb.source)
    assert [leaf.where for leaf in updated.segments] == [leaf.where for leaf in tree.segments]


@pytest.mark.parametrize("by", ["kind", "payload.type"])
def test_a_text_that_is_no_json_is_counted_as_unread(engine, by):
    texts = [*(json.dumps(event(i)) for i in range(40)), '{"type": "sale", "amou', "no", "7"]
    rows = [(i, ["sale", "view"][i % 2], t) for i, t in enumerate([*texts, "", None, "null"])]
    engine.create("events", {"id": "INTEGER", "kind": "TEXT", "payload": "TEXT"}, rows)
    counts = {"sale": 2, "view": 1} if by == "kind" else {"other": 3}
    tree = sqldecomp.split(engine.source, "events", by=by)
    assert unread(tree) == {(name, "payload", Cause.NO_DOCUMENT): n for name, n in counts.items()}
    queries = [u["query"] for leaf in tree.segments for u in unread_values(tree, leaf)]
    assert sorted(row[0] for query in queries for row in engine.fetch(query)) == [40, 41, 42]


LONG = "0.1234567890123456789012{:02}"


@pytest.mark.parametrize("many_rows", [1, 2000])
def test_a_decimal_that_no_type_keeps_is_not_rounded(engine, many_rows, monkeypatch):
    monkeypatch.setattr("sqldecomp.counting.keys.provisional.MANY_ROWS", many_rows)

    def document(i):
        long = LONG.format(i + 1)
        some, inner = long if i == 0 else 1 / 3, json.dumps(f'{{"rate": {long}}}')
        numbers = f'"rate": {long}, "mixed": {some}, "items": [{{"net": {long}}}], "body": {inner}'
        return f'{{"type": "sale", {numbers}}}'

    load(engine, [*map(document, range(20)), *[event(1)] * 20], "TEXT")
    tree = sqldecomp.split(engine.source, "events")
    assert unread(tree) == {}
    assert tree.node("sale").tallies["payload.rate"].present == 20
    publish(engine, tree)
    expected = [LONG.format(i + 1) for i in range(20)]
    for column, view in (("rate", "sale"), ("body_rate", "sale"), ("net", "sale__items")):
        assert sorted(engine.column(f"SELECT {column} FROM events_{view}")) == expected
    # An engine whose numbers have any length keeps it in the key's first column.
    mixed = ", ".join(o.name for o in tree.node("sale").outputs if o.key[-1] == "mixed")
    [first] = engine.fetch(f"SELECT {mixed} FROM events_sale WHERE id = 0")
    assert [str(value) for value in first if value is not None] == expected[:1]
