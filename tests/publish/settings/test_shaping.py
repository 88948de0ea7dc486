"""What the settings make of views and models."""

from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

import sqldecomp
from tests.publish.settings import shop
from tests.publish.settings.shop import ROWS, columns, settle
from tests.support.dbt import create_views, failures, make_project, snapshot

SETTINGS = """
dbt: {prefix: stg__, children: true, unique_key: id}
strip: [_event, payload_]
models:
  "*":
    columns:
      "debug_*": {drop: true}
      secret: {drop: true}
      id: {name: event_id}
  order_event:
    columns:
      amount: {drop: true}
      code: {type: integer, name: code_number}
      payload.stamp: {type: timestamp}
      payload_day: {type: date}
      gift: {type: boolean}
      price: {type: float}
      till: {type: integer}
      items: {drop: true}
      doc: {drop: true}
  order__items:
    columns: {sku: {type: integer, name: product}, note: {drop: true}}
  "*__tags": {drop: true}
  visit: {max_depth: 2}
"""


@pytest.mark.parametrize("how", ["views", "dbt"])
@pytest.mark.slow
def test_columns_are_renamed_retyped_and_dropped(engine, how):
    shop.create(engine)
    settle(SETTINGS)
    if how == "views":
        made = sqldecomp.views("tree.json", engine.source).created
        assert sqldecomp.check("tree.json", engine.source, views=True).findings == []
    else:
        make_project({"raw": ["events"]})
        changes = sqldecomp.dbt("tree.json", ".")
        create_views(engine, changes)
        assert failures(engine, changes) == {}
        made = changes.models
    endings = ["all", "order", "visit", "other", "order__items", "order__items__parts", "segments"]
    assert {model.name for model in made} == {f"stg__{ending}" for ending in endings}

    shared = {"loaded_at", "till", "event_id", "actor_age", "actor_email", "tags", "type"}
    own = {"amount_string", "code_number", "stamp", "day", "gift", "price"}
    assert columns(engine, "stg__order") == shared | own
    assert columns(engine, "stg__visit") == shared | {"page", "doc"}
    assert columns(engine, "stg__other") == {"loaded_at", "till", "event_id", "doc"}
    [(*read, stamp)] = engine.fetch(
        "SELECT code_number, day, gift, CAST(price AS DECIMAL(9, 2)), till,"
        " EXTRACT(EPOCH FROM stamp) FROM stg__order WHERE event_id = 'e10'"
    )
    assert read == [10, date(2025, 3, 1), True, Decimal("10.25"), 1]
    assert stamp == datetime(2025, 3, 1, 0, 0, 10, tzinfo=UTC).timestamp()
    assert engine.count("stg__order", "code_number + till + price >= 0") == ROWS
    # The strays are still only those that the dropped column would have left.
    assert engine.column("SELECT amount_string FROM stg__order WHERE amount_string > ''") == ["n/a"]
    assert columns(engine, "stg__order__items") == {
        "parent_event_id",
        "position",
        "product",
        "parts",
    }
    assert engine.count("stg__order__items", "parent_event_id = 'e' || product") == ROWS


@pytest.mark.parametrize("keeps_document", [True, False])
@pytest.mark.slow
def test_values_that_a_new_type_loses_are_counted_and_dropped_ones_are_not(duckdb, keeps_document):
    shop.create(duckdb)
    own = "payload_debug_host: {type: integer}, payload_amount_string: {drop: true}"
    settle(order(f"{own}, doc: {{drop: {not keeps_document}}}"))
    make_project({"raw": ["events"]})
    changes = sqldecomp.dbt("tree.json", ".", narrow=True)
    create_views(duckdb, changes)
    lost = [("payload_debug_host", problem, ROWS) for problem in ("newly NULL", "unread")]
    assert failures(duckdb, changes) == {"events_order_event__facts": lost}


@pytest.mark.slow
def test_every_engine_reads_retyped_values(any_engine):
    shop.create(any_engine)
    settle(
        """
models:
  order_event:
    columns:
      payload_code: {type: integer}
      payload_day: {type: date}
      payload_gift: {type: boolean}
      payload_stamp: {type: timestamp}
      payload_price: {type: float}
      till: {type: decimal}
"""
    )
    sqldecomp.views("tree.json", any_engine.source, narrow=True)
    counts = ", ".join(f"COUNT(payload_{key})" for key in ("day", "gift", "stamp", "price"))
    [found] = any_engine.fetch(
        f"SELECT SUM(payload_code), COUNT(till), {counts} FROM events_order_event"
    )
    assert [*found] == [ROWS * (ROWS - 1), *[ROWS] * 5]


@pytest.mark.slow
def test_a_word_stays_in_a_name_that_would_be_anothers(duckdb):
    shop.create(duckdb)
    settle("strip: {columns: [actor_, _email, payload_, _host, _amount]}")
    sqldecomp.views("tree.json", duckdb.source, narrow=True)
    assert {"age", "email", "debug", "amount"} <= columns(duckdb, "events_order_event")
    settle("strip: [_age, _email]")
    sqldecomp.views("tree.json", duckdb.source, narrow=True, replace=True)
    assert {"actor_age", "actor_email"} <= columns(duckdb, "events_order_event")


@pytest.mark.slow
def test_annotations_reach_the_yaml(duckdb):
    shop.create(duckdb)
    settle(
        """
dbt: {children: true, column_tests: true, materialized: view}
models:
  order_event:
    description: "Paid {{ 1 }}. {{ doc('orders') }}"
    config: {materialized: table, tags: finance}
    columns:
      payload_price: {description: Net., meta: {owner: cfo}, tags: [a], data_tests: [not_null]}
      actor_age: {meta: {contains_pii: false}}
  "order_*": {config: {tags: [shop], materialized: ephemeral}}
  order_event__payload_items: {columns: {position: {description: From one.}}}
  segments: {columns: {till: {description: Where.}}}
"""
    )
    make_project({"raw": ["events"]})
    sqldecomp.dbt("tree.json", ".")
    files = (yaml.safe_load(path.read_bytes()) for path in Path("models/events").glob("*.yml"))
    models = {model["name"]: model for file in files for model in file["models"]}

    def column(model, name):
        return next(c for c in models[f"events_{model}"]["columns"] if c["name"] == name)

    order = models["events_order_event"]
    assert order["description"] == "Paid {{ '{' }}{ 1 }}. {{ doc('orders') }}"
    assert order["config"] == {"tags": ["shop", "finance"], "materialized": "table"}
    assert "materialized=" not in Path("models/events/events_order_event.sql").read_text()
    assert column("order_event", "payload_price") == {
        "name": "payload_price",
        "data_type": "decimal(38, 9)",
        "description": "Net.",
        "config": {"meta": {"owner": "cfo"}, "tags": ["a"]},
        "data_tests": ["not_null"],
    }
    assert column("order_event__payload_items", "position")["description"] == "From one."
    assert column("segments", "till")["description"] == "Where."
    personal = {
        c["name"]
        for c in order["columns"]
        if c.get("config", {}).get("meta", {}).get("contains_pii")
    }
    assert personal == {"actor_email", "secret", "doc"}


@pytest.mark.slow
def test_the_unique_key_is_renamed_by_its_path(duckdb):
    shop.create(duckdb)
    settle("models: {'*': {columns: {doc.id: {name: event_id}}}}")
    sqldecomp.views("tree.json", duckdb.source, children=True, unique_key="doc.id")
    for view in ("events_order_event", "events_other"):
        assert columns(duckdb, view) & {"id", "event_id"} == {"event_id"}
    assert "parent_event_id" in columns(duckdb, "events_order_event__tags")


def order(text):
    return f"models: {{order_event: {{columns: {{{text}}}}}}}"


REFUSED = {
    "models: {ordr_event: {}}": "no segment or child 'ordr_event'; did you mean 'order_event'?",
    order(
        "payload_prize: {}"
    ): "order_event has no column 'payload_prize'; did you mean 'payload_price'?",
    order("id: {descripton: x}"): "has no key 'descripton'; did you mean 'description'?",
    order("id: {type: intger}"): "no type 'intger'; did you mean 'integer'?",
    order("tags: {type: text}"): "tags holds no single values",
    order("payload_price: {name: type}"): "would have two columns 'type'",
    order("payload_price: {name: a b}"): "can't be named 'a b'",
    order("payload_price: {drop: 1}"): "drop of the column 'payload_price' must be true or false",
    order("'*': {drop: true}"): "order_event would have no columns",
    order("id: {drop: true}") + "\ndbt: {unique_key: id}": "must stay as it is; remove its drop",
    order("doc.id: {type: date}") + "\ndbt: {unique_key: id}": "remove its type",
    "models: {all: {columns: {till: {name: x}}}}": "can only be described and tested",
    "models: {order_event: {drop: true}}": "use edit --drop",
    "dbt: {prefx: a}": "dbt has no key 'prefx'; did you mean 'prefix'?",
    "model: {}": "no key 'model'; did you mean 'models'?",
    "models: {a: {}, a: {}}": "line 1 repeats 'a'",
    "models:\n  *: {}": "line 2 is not valid YAML; put a glob in quotes",
    "max_depth: 0": "max_depth must be 1 or more",
    "- a": "the file must hold keys with values",
}


@pytest.mark.slow
def test_a_mistake_gets_one_line_and_nothing_is_written(duckdb):
    shop.create(duckdb)
    make_project({"raw": ["events"]})
    for text, message in REFUSED.items():
        settle(text)
        before = snapshot()
        with pytest.raises(sqldecomp.InputError) as refusal:
            sqldecomp.dbt("tree.json", ".", children=True, save=True)
        assert str(refusal.value).startswith("tree.yml: ")
        assert message in str(refusal.value)
        assert "\n" not in str(refusal.value)
        assert snapshot() == before
    settle("models: {ordr_event: {}}")
    for run in (sqldecomp.sql, lambda tree: sqldecomp.views(tree, duckdb.source)):
        with pytest.raises(sqldecomp.InputError, match="did you mean 'order_event'"):
            run("tree.json")
    assert not duckdb.views()


@pytest.mark.slow
def test_a_glob_that_matches_nothing_is_only_noted(duckdb):
    shop.create(duckdb)
    settle(order("'trace_*': {drop: true}"))
    notes = sqldecomp.views("tree.json", duckdb.source, narrow=True).notes
    assert "tree.yml: no column of order_event matches 'trace_*'." in notes


@pytest.mark.slow
def test_diff_and_edit_print_the_projects_names(duckdb, cli):
    shop.create(duckdb)
    settle("dbt: {prefix: stg__, children: true}\nstrip: [_event, payload_]")
    edited = cli(
        "edit", "tree.json", duckdb.source, "--rename", "order_event=sale_event", "-o", "b.json"
    )
    for result in (edited, cli("diff", "tree.json", "b.json")):
        assert "stg__sale__items" in result.out
        assert "events_" not in result.out


@pytest.mark.parametrize("how", ["views", "dbt"])
@pytest.mark.slow
def test_an_array_that_segments_share_gets_one_child(duckdb, cli, how):
    shop.create(duckdb)
    settle("models: {all__tags: {columns: {tag: {name: label}}}}")
    if how == "views":
        assert cli("views", "tree.json", duckdb.source, "--shared-children", "--save").code == 0
        assert "events_all__tags" in cli("sql", "tree.json").out
        assert cli("check", "tree.json", duckdb.source, "--views").code == 0
    else:
        make_project({"raw": ["events"]})
        create_views(duckdb, sqldecomp.dbt("tree.json", ".", shared_children=True))
    children = {name for name in duckdb.views() if "__" in name}
    items = "events_order_event__payload_items"
    assert children == {"events_all__tags", items, f"{items}__parts"}
    assert duckdb.count("events_all__tags", "label = 'b'") == 2 * ROWS
    joined = "events_all__tags JOIN events_visit_event ON parent_id = id"
    assert duckdb.count(joined) == 2 * ROWS
