"""Each kind has its own schema: its types, its maps and its limit on paths."""

import json
import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.counting import sampling
from tests.documents.test_keys import create


def split(engine, **options):
    return sqldecomp.split(engine.source, "events", **options)


def typed(tree, name):
    return {output.name: output.form for output in tree.node(name).outputs}


def kinds(rows=20, **makers):
    return [{"type": kind, **make(i)} for kind, make in makers.items() for i in range(rows)]


def values(engine, view, column):
    return [value for [value] in engine.fetch(f"SELECT {column} FROM {view} ORDER BY id")]


def test_a_key_has_a_type_for_each_kind_and_one_name(engine):
    documents = kinds(
        log=lambda i: {"seen": "boot", "level": i, "size": "large"},
        game=lambda i: {"seen": f"2024-03-01T10:00:{i:02}Z", "score": i, "size": i},
    )
    create(engine, documents)
    tree = split(engine)
    assert typed(tree, "log") == {
        "level": "integer",
        "seen": "text",
        "size": "text",
        "type": "text",
    }
    assert typed(tree, "game").items() >= {"seen": "timestamptz", "size": "integer"}.items()
    sqldecomp.views(tree, engine.source, narrow=True)
    assert values(engine, "events_game", "size") == list(range(20))
    if engine.dialect != "sqlite":
        assert values(engine, "events_game", "seen")[1] == datetime(
            2024, 3, 1, 10, 0, 1, tzinfo=UTC
        )


@pytest.mark.parametrize("fraction", [0.5, 1e-30])
def test_a_long_integer_is_not_rounded_for_another_kinds_fraction(engine, fraction):
    ref = 1234567890123456789
    documents = kinds(
        order=lambda i: {"ref": ref + i, "qty": i, "a": 1},
        rate=lambda i: {"ref": fraction, "qty": i + 0.5, "b": 1},
    )
    create(engine, documents)
    tree = split(engine)
    # A short integer shares the other kind's type, which changes none of its values.
    assert typed(tree, "order").items() >= {"ref": "integer", "qty": "decimal"}.items()
    sqldecomp.views(tree, engine.source, narrow=True)
    assert values(engine, "events_order", "ref") == [ref + i for i in range(20)]


@pytest.mark.parametrize("inside", [False, True])
def test_one_row_of_ids_takes_no_kinds_columns(engine, inside):
    def wrapped(kind, fields):
        return {"type": kind, **({"data": fields} if inside else fields)}

    documents = [wrapped("a", {"foo": i, "bar": 1}) for i in range(20)]
    documents += [wrapped("b", {"baz": i, "qux": 1}) for i in range(20)]
    documents.append(wrapped("a", {f"x{n}y": 1 for n in range(300)}))
    create(engine, documents)
    tree, start = split(engine), "data_" * inside
    assert typed(tree, "type_a").keys() == {"type", f"{start}foo", f"{start}bar"}
    assert typed(tree, "type_b").keys() == {"type", f"{start}baz", f"{start}qux"}


def test_an_object_is_a_map_in_one_kind_only(engine):
    documents = kinds(
        40,
        stock=lambda i: {"data": {f"{10000 + i + n}": n for n in range(6)}, "a": 1},
        login=lambda i: {"data": {"ok": True, "tries": i}, "b": 1},
    )
    create(engine, documents)
    tree = split(engine)
    assert typed(tree, "stock") == {"a": "integer", "data": "json", "type": "text"}
    assert typed(tree, "login").keys() == {"b", "data_ok", "data_tries", "type"}


@pytest.mark.parametrize("count", [1, 6])
def test_numbered_fields_are_ordinary_keys(engine, count):
    custom = {f"customfield_{10010 + n}": n for n in range(count)}
    create(
        engine,
        kinds(issue=lambda i: {"fields": {"status": "open", **custom}}, note=lambda i: {"t": i}),
    )
    wanted = {"type", "fields_status", *(f"fields_{key}" for key in custom)}
    assert typed(split(engine), "issue").keys() == wanted


def test_the_limit_on_paths_is_for_each_kind(duckdb, monkeypatch):
    monkeypatch.setattr("sqldecomp.documents.elements.MAX_PATHS", 30)
    makers = {k: lambda _, k=k: {f"{k}_f{n}": n for n in range(25)} for k in ("ab", "cd", "ef")}
    create(duckdb, kinds(**makers))
    tree = split(duckdb)
    assert [len(leaf.outputs) for leaf in tree.root.named_leaves()] == [26] * 3
    assert not any("paths" in note for note in tree.notes)


def test_a_kind_that_the_sample_lacks_has_all_its_keys(duckdb, monkeypatch):
    monkeypatch.setattr(sampling, "sample_size", lambda rows, _: 200 if rows > 400 else None)
    rare = {"type": "rare", "deep": {"er": {"day": "2024-01-01"}}, "list": [{"n": 1}], "secret": 1}
    common = kinds(2000, sale=lambda i: {"amount": i}, view=lambda _: {"page": "/"})
    create(duckdb, common + [rare] * 5)
    for options in ({}, {"exclude": "payload.secret"}):
        tree = split(duckdb, **options)
        found = {"deep_er_day": "date", "list": "array", "type": "text"}
        assert typed(tree, "rare") == found | ({} if options else {"secret": "integer"})
    assert split(duckdb, estimate=True).estimated


HANDLES = ["jdoe", "mkarr", "zqt", "bwyn", "lvov", "tpak", "ohm", "rxs"]
NAMES = ["Amara Okonjo", "Tuan Vo", "Ilse Brandt", "Kwabena Osei"]


def people(i, rng):
    return {
        "type": ["post", "bill"][i % 2],
        **({"body": i} if i % 2 == 0 else {"total": i}),
        "reactions": {h: rng.choice(["like", "wow"]) for h in rng.sample(HANDLES, 1 + i % 3 // 2)},
        "seats": {HANDLES[i % 8]: {"row": i, "paid": True}},
        "splits": [{"name": name, "value": 3} for name in rng.sample(NAMES, 2)],
        "shares": [{"name": rng.choice(HANDLES), "value": 1}],
    }


def assert_nobody_is_named(*texts):
    text = "".join(texts).lower()
    assert [n for n in (*HANDLES[:2], "okonjo", "brandt") if n in text] == []


def test_people_as_keys_make_maps(engine):
    rng = random.Random(0)
    create(engine, (people(i, rng) for i in range(200)))
    tree = split(engine, log_sql="log.sql")
    assert typed(tree, "post").keys() == {"body", "reactions", "seats", "shares", "splits", "type"}
    assert_nobody_is_named(tree.to_json(), sqldecomp.sql(tree, children=True))
    assert_nobody_is_named(Path("log.sql").read_text())


def test_people_as_keys_make_maps_in_a_file():
    rng = random.Random(0)
    Path("posts.jsonl").write_text("".join(json.dumps(people(i, rng)) + "\n" for i in range(200)))
    assert_nobody_is_named(sqldecomp.split("posts.jsonl").to_json())


def test_a_column_of_people_is_a_map(engine):
    create(engine, [{HANDLES[i % 8]: "like"} for i in range(200)])
    assert_nobody_is_named(split(engine).to_json())


def test_alike_keys_that_come_in_sets_are_kinds(engine):
    create(engine, [{f"{'abcde'[i % 5]}{n}": i for n in range(3)} for i in range(200)])
    assert [len(leaf.outputs) for leaf in split(engine).root.named_leaves()] == [3] * 5


@pytest.mark.parametrize(
    "pattern", ["payload.commits.author.email", "*.email", "payload.commits.author"]
)
@pytest.mark.slow
def test_a_key_of_an_arrays_items_can_be_left_out(duckdb, pattern):
    def pushes(**more):
        commit = {"sha": "a", "author": {"email": "x@example.com"}, **more}
        return kinds(push=lambda _: {"commits": [commit]}, star=lambda i: {"n": i})

    def items(tree):
        return [item.name for output in tree.node("push").outputs for item in output.items]

    create(duckdb, pushes())
    tree = split(duckdb, exclude=pattern)
    assert items(tree) == ["sha"]
    duckdb.insert("events", [(100 + i, json.dumps(d)) for i, d in enumerate(pushes(size=1))])
    assert items(sqldecomp.update(tree, duckdb.source)) == ["sha", "size"]
    with pytest.raises(sqldecomp.InputError, match="no column"):
        split(duckdb, exclude="payload.commits.emial")
