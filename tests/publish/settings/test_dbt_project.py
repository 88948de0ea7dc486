"""Whole projects under the real dbt and sqlfluff."""

import gzip
import json
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import sqldecomp
from tests.publish.settings import shop
from tests.publish.settings.shop import ROWS, settle
from tests.support import engine_cases
from tests.support.dbt import build, find_dbt, lint, make_project

pytestmark = pytest.mark.slow

CONTRACTS = """
dbt: {children: true, unique_key: id, loaded_at: loaded_at}
strip: [payload_]
models:
  "*":
    config: {contract: {enforced: true}}
    columns: {id: {name: event_id}}
  order_event:
    columns:
      code: {type: integer, data_tests: [unique]}
      stamp: {type: timestamp}
      day: {type: date}
      gift: {type: boolean}
      price: {type: float}
      till: {type: decimal}
  visit_event: {config: {materialized: table}}
"""


@pytest.mark.parametrize("materialized", [None, "incremental"])
@pytest.mark.parametrize("name", engine_cases(["duckdb", "postgres"]))
@pytest.mark.exhaustive("duckdb incremental", "postgres None")
def test_models_keep_their_contracts_and_pass_sqlfluff(name, materialized, request):
    engine, program = request.getfixturevalue(name), find_dbt()
    shop.create(engine)
    settle(CONTRACTS)
    make_project({engine.default_schema: ["events"]})
    changes = sqldecomp.dbt("tree.json", ".", materialized=materialized)
    for _ in range(2 if materialized else 1):
        built = build(program, engine)
        built.assert_green()
    assert all(built.node(model.name)["contract"]["enforced"] for model in changes.models)
    assert built.node("events_visit_event")["config"]["materialized"] == "table"
    assert engine.count("analytics.events_order_event", "code >= 0") == ROWS
    assert lint(program, engine) == []


@pytest.mark.parametrize("name", engine_cases(["duckdb", "postgres"]))
def test_a_contract_stops_a_table_from_rounding_a_widened_column(name, request):
    engine, program = request.getfixturevalue(name), find_dbt()
    shop.create(engine)
    settle(CONTRACTS)
    make_project({engine.default_schema: ["events"]})
    sqldecomp.dbt("tree.json", ".", materialized="incremental")
    assert build(program, engine, command="run").troubles() == {}
    order = {"id": "new", "type": "OrderEvent", "actor": {"age": 1.5}}
    engine.insert("events", [(shop.START + timedelta(days=1), "00", "s", json.dumps(order))])
    sqldecomp.update("tree.json", engine.source)
    sqldecomp.dbt("tree.json", ".", materialized="incremental")
    built = build(program, engine, command="run")
    assert built.troubles() == {"events_order_event": "error"}
    assert "actor_age; run dbt build --full-refresh --select events_order_event" in built.log
    assert engine.count("analytics.events_order_event") == ROWS


def test_plain_models_pass_sqlfluff(engine):
    shop.create(engine)
    make_project({engine.default_schema: ["events"]})
    sqldecomp.dbt("tree.json", ".", prefix="stg_a_rather_long_name__", column_tests=True)
    build(find_dbt(), engine).assert_green()
    assert lint(find_dbt(), engine) == []


OWN = """\
# Reviewed by the data team.
strip: [_event]
models:
  pull_request:
    description: One change to a pull request.
    columns:
      payload_action:
        name: action
        description: What happened.
        data_tests: [{accepted_values: {arguments: {values: [opened, closed, reopened]}}}]
"""
MART = """
select
    (select count(*) from {{ ref('stg_github__all') }}) as events,
    (
        select count(*) from {{ ref('stg_github__push__payload_commits') }} as commits
        inner join {{ ref('stg_github__push') }} as pushes on commits.parent_id = pushes.id
    ) as commits,
    count(*) filter (where action = 'opened') as opened,
    count(*) filter (where action = 'closed' and payload_pull_request_merged) as merged
from {{ ref('stg_github__pull_request') }}
"""


@pytest.mark.exhaustive
def test_github_becomes_a_staging_layer_in_two_commands(duckdb, public_data, cli):
    program, hours = find_dbt(), []
    duckdb.create("events", {"_loaded_at": "TIMESTAMP", "doc": "JSON"})

    def land(hour):
        """Load an hour, and once more every fiftieth event so far."""
        text = gzip.decompress((public_data / "github" / f"hour{hour}.jsonl.gz").read_bytes())
        hours.extend(own := text.splitlines())
        for minutes, lines in enumerate([own, hours[::50]]):
            Path("load.jsonl").write_bytes(b"\n".join(lines))
            when = datetime(2015, 1, 1) + timedelta(hours=12 * hour, minutes=minutes)
            duckdb.run(
                f"INSERT INTO events SELECT '{when}', * FROM read_ndjson_objects('load.jsonl')"
            )

    def written():
        folders = (Path(name) for name in ("models/github", "tests", "macros"))
        return [path for folder in folders for path in folder.rglob("*.*")]

    land(0)
    make_project()
    settle(OWN)
    options = ["--prefix", "stg_github__", "--children", "--materialized", "incremental"]
    options += ["--loaded-at", "_loaded_at", "--unique-key", "id", "--save"]
    assert cli("split", duckdb.source, "events", "-o", "tree.json").code == 0
    assert cli("dbt", "tree.json", "models/github", *options).code == 0
    assert sum(len(path.read_bytes().splitlines()) for path in written()) <= 6900
    build(program, duckdb).assert_green()
    assert sum("as actor_login" in path.read_text() for path in written()) == 1

    land(1)
    assert cli("update", "tree.json", duckdb.source).code == 0
    assert cli("dbt", "tree.json", "models/github").code == 0
    assert sum(len(path.read_bytes().splitlines()) for path in written()) <= 6900
    assert lint(program, duckdb) == []
    Path("models/mart.sql").write_text(MART)
    built = build(program, duckdb)
    built.assert_green()
    assert len({json.loads(line)["id"] for line in hours}) == 15_129
    assert duckdb.fetch("SELECT * FROM analytics.mart") == [(15_129, 15_484, 342, 215)]
    model = built.node("stg_github__pull_request")
    assert model["description"] == "One change to a pull request."
    assert model["columns"]["action"]["description"] == "What happened."
    assert model["columns"]["actor_login"]["meta"] == {"contains_pii": True}
    assert any(name.startswith("accepted_values_stg_github__pull") for name in built.statuses)
    assert Path("tree.yml").read_text().startswith(OWN)
