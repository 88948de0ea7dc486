"""Typed dbt models: their YAML, their steadiness, and the real `dbt build`."""

import gzip
import json
from collections import Counter
from pathlib import Path

import pytest
import yaml

import sqldecomp
from sqldecomp.publish.dbt.api import DbtModel
from tests.support.dbt import build, create_views, failures, find_dbt, make_project, rendered
from tests.support.typed_events import TYPES, assert_models_read_as, create_events, events


@pytest.fixture(autouse=True)
def _project(workdir):
    make_project(models={"shop": {"+persist_docs": {"relation": True, "columns": True}}})


def described(model):
    (path,) = Path("models").rglob(f"_{model}.yml")
    [entry] = yaml.safe_load(path.read_text(encoding="utf-8"))["models"]
    return {column["name"]: column for column in entry["columns"]}


def checks_of(column):
    found = {name: body for test in column.get("data_tests", []) for name, body in test.items()}
    assert all(body["config"] == {"severity": "warn"} for body in found.values())
    return {name: body.get("arguments") for name, body in found.items()}


@pytest.mark.slow
def test_the_yaml_describes_and_tests_what_the_data_bears_out(duckdb):
    def sale(i):
        document = {"order_id": f"o{i}x", "user_id": i % 70, "currency": ["EUR", "USD"][i % 2]}
        document |= {"email": f"p{i % 3}@example.com", "brand": ["it's", "{{ x }}"][i % 2]}
        document |= {"channel": "fax" if i < 2 else "web"}
        return json.dumps(document | ({"tip": 0.5} if i % 5 < 2 else {}))

    visits = [(i, "visit", '{"page": "/"}') for i in range(120, 126)]
    create_events(duckdb, [(i, "sale", sale(i)) for i in range(120)] + visits)
    released = {f"*.{key}": "category" for key in ("currency", "brand", "channel")}
    tree = sqldecomp.split(duckdb.source, expand="payload", kinds=released)
    changes = sqldecomp.dbt(tree, ".", narrow=True, column_tests=True)
    columns = described("events_sale")
    assert {name: set(checks_of(column)) - {"not_null"} for name, column in columns.items()} == {
        **{name: set() for name in ("user_id", "email", "brand", "channel", "tip", "payload")},
        **{"id": {"unique"}, "order_id": {"unique"}},
        **{"event_type": {"accepted_values"}, "currency": {"accepted_values"}},
    }
    assert checks_of(columns["currency"]) == {
        "not_null": None,
        "accepted_values": {"values": ["EUR", "USD"]},
    }
    assert columns["tip"] == {
        "name": "tip",
        "data_type": "decimal(38, 9)",
        "description": "Decimal, from `payload.tip`. Filled in about 40% of the rows.",
    }
    assert rendered(columns["brand"]["description"]).endswith("Values: `it's`, `{{ x }}`.")
    assert checks_of(described("events_visit")["page"]) == {}
    written = "".join(path.read_text() for path in changes.written)
    assert "example.com" not in written
    assert "fax" not in written


@pytest.mark.slow
def test_more_rows_change_only_the_files_whose_claims_they_break(duckdb):
    types = TYPES[:10]
    create_events(duckdb, events(types=types, largest=60))
    sqldecomp.split(duckdb.source, expand="payload").save("tree.json")
    changes = sqldecomp.dbt("tree.json", ".", children=True, column_tests=True)
    create_views(duckdb, changes)
    assert failures(duckdb, changes) == {}
    duckdb.insert("events", events(seed=2, first_id=1000, types=types[::-1], largest=200))
    sqldecomp.check("tree.json", duckdb.source, accept=True)
    assert sqldecomp.dbt("tree.json", ".", children=True, column_tests=True).written == []
    duckdb.insert("events", [(5000, types[0], "{}")])
    sqldecomp.check("tree.json", duckdb.source, accept=True)
    [changed] = sqldecomp.dbt("tree.json", ".", children=True, column_tests=True).written
    assert changed.name == f"_events_{types[0]}.yml"
    assert "not_null" not in checks_of(described(changed.stem[1:])[f"{types[0]}_note"])


@pytest.mark.slow
def test_next_months_update_rewrites_only_the_changed_segments(engine):
    types, new = TYPES[:12], TYPES[12:14]
    create_events(engine, events(types=types, largest=150))
    sqldecomp.split(engine.source, expand="payload").save("tree.json")
    sqldecomp.dbt("tree.json", ".", children=True, column_tests=True)
    later = events(seed=2, first_id=1000, types=[*types[:0:-1], *new], largest=20)
    renamed = f"{types[1]}_note"
    engine.insert("events", [(i, kind, text.replace(renamed, "memo")) for i, kind, text in later])
    sqldecomp.update("tree.json", engine.source)
    changes = sqldecomp.dbt("tree.json", ".", children=True, column_tests=True)
    touched = {path.stem.lstrip("_")[len("events_") :].split("__")[0] for path in changes.written}
    assert touched == {types[1], *new, "other", "segments", "_models", "_partition"}
    assert changes.removed == []
    assert {renamed, "memo"} <= described(f"events_{types[1]}").keys()
    create_views(engine, changes)
    assert failures(engine, changes) == {}
    sqldecomp.update("tree.json", engine.source)
    assert sqldecomp.dbt("tree.json", ".", children=True, column_tests=True).written == []


@pytest.mark.slow
def test_a_value_that_its_column_cannot_read_is_returned(any_engine):
    def sale(qty, price, lines=None):
        return json.dumps({"qty": qty, "lines": lines or [{"price": price, "sku": "a"}]})

    rows = [(i, "sale", sale(i, 1.5)) for i in range(8)]
    rows += [(i, "visit", '{"page": "/"}') for i in range(8, 16)]
    create_events(
        any_engine, rows, type_=None if any_engine.dialect in ("duckdb", "postgres") else "TEXT"
    )
    tree = sqldecomp.split(any_engine.source, "events", expand="payload", by="event_type")
    changes = sqldecomp.dbt(tree, ".", children=True)
    create_views(any_engine, changes)
    assert failures(any_engine, changes) == {}
    odd = [sale("many", "free"), sale("", 2), sale(1, 2, lines="none")]
    any_engine.insert("events", [(20 + i, "sale", text) for i, text in enumerate(odd)])
    [child] = [model for model in changes.models if model.array]
    found = {name: set(map(tuple, rows)) for name, rows in failures(any_engine, changes).items()}
    assert found == {
        "events_sale__facts": {("qty", "unread", 1), (child.array, "unread", 1)},
        f"{child.name}__facts": {("price", "unread", 1)},
    }


@pytest.mark.slow
def test_an_object_in_place_of_a_number_is_not_unread_if_its_keys_have_columns(engine):
    def insert(*prices):
        documents = [{"type": "sale", "price": p, "lines": [{"price": p}]} for p in prices]
        for document, price in zip(documents, prices, strict=True):
            document["extras"] = {"note": 1} if isinstance(price, dict) else []  # As PHP writes.
        engine.insert("t", [(json.dumps(document),) for document in documents])

    engine.create("t", {"doc": "JSON"})
    insert(*range(20), *({"net": n} for n in range(20)))
    tree = sqldecomp.split(engine.source, "t", by="doc.type")
    changes = sqldecomp.dbt(tree, ".", children=True)
    create_views(engine, changes)
    assert failures(engine, changes) == {}
    insert("free")
    found = [tuple(row) for rows in failures(engine, changes).values() for row in rows]
    assert [row[1:] for row in found if row[0].endswith("price")] == [("unread", 1)] * 2


def test_without_branches_each_segment_reads_the_root(duckdb):
    duckdb.create("t", {"v": "INT"}, [(v,) for v in range(4)] * 5)
    tree = sqldecomp.split(duckdb.source, method="treegrow")
    changes = sqldecomp.dbt(tree, ".", segments_only=True)
    create_views(duckdb, changes)
    assert [duckdb.count(model.name) for model in changes.models] == [20, 5, 5, 5, 5, 20]
    assert failures(duckdb, changes) == {}


def two_commands(engine, cli, *options):
    source = engine.source
    if engine.dialect == "postgres":
        reader = engine.new_role("reader")
        engine.run(
            f"GRANT SELECT ON events TO {reader.user}",
            f"REVOKE TEMPORARY ON DATABASE {engine.database} FROM PUBLIC",
            f"ALTER ROLE {reader.user} SET default_transaction_read_only = on",
        )
        source = reader.source
    cli("split", source, "events", "--expand", "payload", "-o", "tree.json").ok()
    made = cli("dbt", "tree.json", "models/events", *options, "--json").json()
    build(find_dbt(), engine).assert_green()
    return [DbtModel(**model) for model in made["models"]]


@pytest.mark.slow
def test_thirty_event_types_become_thirty_typed_models(engine, cli):
    rows = events()
    create_events(engine, rows)
    models = two_commands(engine, cli, "--narrow")
    assert {model.node for model in models} == {*TYPES, "all", "other", None}
    documents = {id: json.loads(text) for id, _, text in rows}
    assert sorted(assert_models_read_as(engine, models, documents, "analytics")) == [*documents]


@pytest.mark.slow
def test_statsbomb_as_one_json_column(engine, cli, public_data):
    documents = json.loads(gzip.decompress((public_data / "statsbomb.json.gz").read_bytes()))
    type_ = {"postgres": "JSONB"}.get(engine.dialect, "JSON")
    engine.create("events", {"payload": type_}, [(json.dumps(d),) for d in documents])
    models = two_commands(engine, cli, "--children")
    kinds = Counter(document["type"]["name"] for document in documents)
    named = {model.node for model in models} - {"all", "other", None}
    assert len(named) == sum(rows >= 5 for rows in kinds.values())

    uses = Counter(path for document in documents for path in paths_in(document))
    common = {d["id"]: without_rare_keys(d, uses) for d in documents}
    for document in common.values():
        del document["id"]
    seen = assert_models_read_as(engine, models, common, "analytics", own=("id",))
    assert len(set(seen)) == sum(rows for rows in kinds.values() if rows >= 5)


def paths_in(value, steps=()):
    if isinstance(value, list):
        return {path for item in value for path in paths_in(item, steps)}
    inside = value.items() if isinstance(value, dict) else ()
    return {steps}.union(*(paths_in(item, (*steps, key)) for key, item in inside))


def without_rare_keys(value, uses, steps=()):
    """A key that fewer than 5 rows have is never named, and stays in the raw payload."""
    if not isinstance(value, dict):
        return value
    kept = (key for key in value if uses[(*steps, key)] >= 5)
    return {key: without_rare_keys(value[key], uses, (*steps, key)) for key in kept}
