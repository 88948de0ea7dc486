"""What a key's name and its wrappers tell of it."""

import json
import random

import sqldecomp
from sqldecomp.model.outputs.typed import Form
from tests.documents.test_strings import append, engine, event, load, publish, sizes, total

__all__ = ["engine"]


def test_keys_in_other_scripts_are_spelled_in_latin_letters(engine):
    keys = {
        "скидка_usd": "skidka_usd",
        "金額": "jin_e",
        "суммаЗаказа": "summa_zakaza",
        "ЖУК_id": "zhuk_id",
        "größe": "grosse",
        "price_€": "price_eur",
    }
    load(engine, [event(i) | {key: n for n, key in enumerate(keys)} for i in range(40)])
    publish(engine, sqldecomp.split(engine.source, "events"))
    assert [total(engine, "sale", name) for name in keys.values()] == [0, 20, 40, 60, 80, 100]


def dynamodb_item(i):
    """Kinds that differ in one key alone, as only a column named for kinds may."""
    kind = ["order", "refund", "review"][i % 3]
    item = {"type": {"S": kind}, "user_id": {"S": f"u{i % 60}"}, "name": {"S": "Anna Smith"}}
    return {"Item": item | ({"stars": {"N": str(i % 5)}} if kind == "review" else {})}


def test_the_kind_column_of_a_dynamodb_export_is_found(engine):
    load(engine, map(dynamodb_item, range(150)))
    tree = sqldecomp.split(engine.source, "events")
    assert tree.kind_column == "payload.Item.type.S"
    assert sizes(tree) == {"order": 50, "refund": 50, "review": 50, "other": 0}
    kinds = {column.name: column.role for column in tree.columns}
    assert kinds["payload.Item.user_id.S"] == kinds["payload.Item.name.S"] == "identifier"


def test_so_it_is_in_a_file(workdir):
    (workdir / "t.jsonl").write_text("\n".join(json.dumps(dynamodb_item(i)) for i in range(150)))
    assert sizes(sqldecomp.split("t.jsonl")).keys() == {"order", "refund", "review", "other"}


def test_a_mongodb_export_names_its_segments_without_the_wrapper(engine):
    documents = [
        {"_id": {"$oid": f"{i:024x}"}, "type": {"$numberInt": str(1 + i % 2)}}
        | ({"paid": {"$numberDouble": f"{i}.5"}} if i % 2 else {})
        for i in range(100)
    ]
    load(engine, documents)
    assert sizes(sqldecomp.split(engine.source, "events")) == {
        "type_1": 50,
        "type_2": 50,
        "other": 0,
    }


START = 1_709_251_200
DAY = 86_400


def readings(start, rows=300):
    rng = random.Random(start)
    for i in range(rows):
        at = start + rng.randrange(30 * DAY)
        yield ["a", "b"][i % 2], at, at * 1000 * (i % 3 > 0), start, START + i % 50 * DAY, at


def test_an_epoch_in_a_column_is_a_time_to_the_search_and_to_check(engine):
    numbers = ["created_at", "deletedAt", "loaded_at", "bytes", "stamp"]
    engine.create("t", {"type": "TEXT"} | dict.fromkeys(numbers, "BIGINT"), [*readings(START)])
    unasked = sqldecomp.split(engine.source, "t", by="type")
    assert [c.role for c in unasked.columns[1:]] == ["time", "time", "time", "number", "number"]
    told = sqldecomp.split(engine.source, "t", by="type", kinds={"stamp": "time"})
    engine.insert("t", [*readings(START + 30 * DAY, 900)])
    assert unasked.node("type_a").swings["stamp"].is_counter
    assert sqldecomp.check(unasked, engine.source).findings == []
    assert sqldecomp.check(told, engine.source).findings == []


def test_no_rule_cuts_at_an_epoch(duckdb):
    rows = [(at, "old" if at < START + 15 * DAY else "new") for _, at, *_ in readings(START)]
    duckdb.create("t", {"ts": "BIGINT", "era": "TEXT"}, rows)
    assert "ts" not in {column.name for column in sqldecomp.split(duckdb.source).ruled_columns}


def test_a_key_that_is_typed_as_a_time_is_one_to_check(engine):
    def documents(start, rows):
        for i, (_, at, *_) in enumerate(readings(start, rows)):
            yield event(i % 2) | {"ts": at, "sent_at": str(start), "stamp": at}

    load(engine, documents(START, 200))
    tree = sqldecomp.split(engine.source, "events", kinds={"payload.stamp": "time"})
    forms = {output.name: output.form for output in tree.node("sale").outputs}
    assert forms["ts"] is forms["sent_at"] is forms["stamp"] is Form.TIMESTAMPTZ
    append(engine, documents(START + 30 * DAY, 600), 200)
    assert sqldecomp.check(tree, engine.source).findings == []
