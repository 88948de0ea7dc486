"""What the models and their tests mean: Jinja renders them, and the engines run them."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import sqldecomp
from sqldecomp.model.columns import Reading
from sqldecomp.model.values import Type
from sqldecomp.publish.dbt import jinja
from sqldecomp.sqlgen.dialect import dialects
from tests.support.dbt import (
    AWKWARD_VALUES,
    create_awkward,
    create_views,
    failures,
    make_project,
    rendered,
    tamper,
    text_of,
)
from tests.support.engines import quote
from tests.support.tables import create_pets, numbered, split


@pytest.fixture(autouse=True)
def _project(workdir):
    make_project()


def two_kinds(engine, rows=10, **options):
    columns = {"id": "INTEGER", "kind": "TEXT", "unit": "TEXT", "note": "TEXT"}
    engine.create("t", columns, numbered([("a", "kg", None), ("b", "m", "x")] * rows))
    tree = split(engine.source, "t", **options)
    tree.segments[0].name, tree.segments[1].name = "a", "b"
    return tree


def assert_builds(engine, tree, changes):
    with engine.connected():
        create_views(engine, changes)
        found = {model.node: engine.count(quote(model.name)) for model in changes.models}
        assert failures(engine, changes) == {}
    assert found == {node.name: node.rows for node in tree.nodes} | {None: tree.rows}


def descriptions():
    texts = (path.read_text(encoding="utf-8") for path in Path("models").rglob("*.yml"))
    models = [model for text in texts for model in yaml.safe_load(text)["models"]]
    return {model["name"]: rendered(model["description"]) for model in models}


@pytest.mark.parametrize("text", [*AWKWARD_VALUES, "{{{{%{#", "}} %} #}", "{% raw %}", "{\x85{"])
def test_escaped_text_renders_as_itself(text):
    assert rendered(jinja.escape(text)) == text


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.slow
def test_awkward_values_stay_text(engine, narrow):
    create_awkward(engine, "T {{ x }}")
    tree = split(engine.source, min_size=5, where="\"order\" <> '{% A\n  B'")
    assert len(tree.segments) == len(AWKWARD_VALUES)
    assert_builds(engine, tree, sqldecomp.dbt(tree, ".", narrow=narrow))
    quoted = "'{% A" if narrow else "\"{{ Kind }}: 'a'\" = '{% endraw %}'"
    assert quoted in "".join(descriptions().values())


def test_a_model_reads_as_a_dbt_user_would_write_it(duckdb):
    sqldecomp.dbt(two_kinds(duckdb), ".", narrow=True, dialect="duckdb")
    assert text_of("t_a").splitlines()[1:] == [
        "select",
        "    id,",
        "    kind,",
        "    unit",
        "from {{ ref('t_all') }}",
        "where kind = 'a'",
    ]
    described = descriptions()["t_a"]
    for part in ("\"kind\" = 'a'", "left out:    note"):
        assert part in described
    sqldecomp.dbt(split(duckdb.source), ".")
    for part in ("10 rows (50.0%)", "\"unit\" = 'kg'"):
        assert part in "".join(descriptions().values())


def test_only_an_engine_with_invoker_views_gets_the_hook(duckdb):
    tree = two_kinds(duckdb)
    changes = sqldecomp.dbt(tree, ".", dialect="postgres")
    assert all("t__use_readers_rights()" in text_of(model.name) for model in changes.models)
    assert "security_invoker = true" in text_of("t__macros")
    sqldecomp.dbt(tree, ".", dialect="duckdb")
    assert "hook" not in text_of("t_all")
    sqldecomp.dbt(tree, ".")
    assert "type == 'postgres' and model.config.materialized == 'view'" in text_of("t__macros")


@pytest.mark.parametrize(
    ("model", "old", "new", "blamed"),
    [
        ("t_a", "= 'a'", "= 'a' and id > 0", {"a"}),
        ("t_a", "= 'a'", "= 'a' or id = 1", {"a"}),
        ("t_a", "= 'a'", "= 'b'", {"a"}),  # as many rows as before
        ("t_segments", "= 'a'", "= 'b'", {"a", "b"}),
    ],
)
@pytest.mark.slow
def test_the_partition_test_names_the_segment_with_the_wrong_rows(duckdb, model, old, new, blamed):
    changes = sqldecomp.dbt(two_kinds(duckdb), ".", materialized="table")
    tamper(model, old, new)
    create_views(duckdb, changes)
    assert {row[0] for row in failures(duckdb, changes)["t__partition"]} == blamed


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"t_a__facts": ["note", "unit"]}),
        ({"narrow": True}, {"t_a__facts": ["unit"], "t_a__dropped": ["note"]}),
        ({"labels_only": True}, {"t_segments__facts": ["note", "unit"]}),
    ],
)
@pytest.mark.slow
def test_a_broken_fact_is_returned_with_its_column(engine, options, expected):
    changes = sqldecomp.dbt(two_kinds(engine), ".", column_tests=True, **options)
    create_views(engine, changes)
    engine.insert("t", [(20, "a", None, None), (21, "a", "kg", "new")])
    found = failures(engine, changes)
    assert {name: sorted(row[-1] for row in rows) for name, rows in found.items()} == expected
    for name in expected:
        assert ("severity='error'" in text_of(name)) == name.endswith("__dropped")


@pytest.mark.parametrize(
    ("options", "test", "problems"),
    [
        ({}, "t_a__facts", {("note", "newly filled")}),
        ({"labels_only": True}, "t_segments__facts", {("note", "newly filled")}),
        (
            {"narrow": True},
            "t_a__facts",
            {("unit", "newly NULL"), ("id", "repeated key"), ("note", "left out")},
        ),
    ],
)
@pytest.mark.exhaustive("spark options0", "trino options0")
@pytest.mark.slow
def test_one_test_for_a_model_returns_each_column_and_problem(any_engine, options, test, problems):
    changes = sqldecomp.dbt(
        two_kinds(any_engine, rows=100, exclude=[], kinds={"id": "identifier"}, split_on="kind"),
        ".",
        **options,
    )
    assert len(changes.tests) <= len(changes.models) + 1
    assert not any("data_tests" in path.read_text() for path in changes.written)
    create_views(any_engine, changes)
    assert failures(any_engine, changes) == {}
    any_engine.insert("t", [(0, "a", None, None), (201, "a", "kg", "new")])
    [(name, rows)] = failures(any_engine, changes).items()
    expected = {(*found, 1) for found in {*problems, ("unit", "no longer constant")}}
    assert (name, set(map(tuple, rows))) == (test, expected)


def test_the_partition_test_of_views_reads_the_table_once(duckdb):
    changes = sqldecomp.dbt(two_kinds(duckdb), ".")
    tamper("t_segments", "= 'a'", "= 'b'")
    create_views(duckdb, changes)
    assert len(re.findall(r"\b(ref|source)\(", text_of("t__partition"))) == 1
    assert {row[0] for row in failures(duckdb, changes)["t__partition"]} == {"a", "b"}


def test_a_constant_that_may_not_be_quoted_is_tested_without_its_value(engine):
    tree = two_kinds(engine)
    for node in tree.nodes:
        node.tallies = {**node.tallies, "unit": replace(node.tallies["unit"], values={})}
    changes = sqldecomp.dbt(tree, ".", column_tests=True)
    assert not any("kg" in path.read_text().partition("\n")[2] for path in changes.written)
    assert_builds(engine, tree, changes)
    engine.insert("t", [(20, "a", "lb", None)])
    assert list(failures(engine, changes)) == ["t_a__facts"]


def test_columns_may_be_paths_inside_json(engine):
    tree = two_kinds(engine)
    kind = "JSON" if engine.dialect == "duckdb" else "JSONB"
    docs = [{"kind": "a", "unit": "kg"}, {"kind": "b", "unit": "m", "note": "x"}] * 10
    engine.create(
        "docs", {"id": "INTEGER", "Doc": kind}, numbered([(json.dumps(d),) for d in docs])
    )
    tree.source = replace(tree.source, table="docs", columns=("id", "Doc"))
    inside = {"base": "Doc", "reading": Reading.VALUE, "type": Type.TEXT}
    tree.revise_columns(replace(column, path=(column.name,), **inside) for column in tree.columns)
    changes = sqldecomp.dbt(tree, ".", narrow=True)
    assert_builds(engine, tree, changes)
    engine.insert("docs", [(20, json.dumps({"kind": "a", "unit": "kg", "note": "new"}))])
    assert failures(engine, changes) == {"docs_a__facts": [("note", "newly filled", 1)]}


def test_an_estimated_tree_has_no_tests_of_facts_and_no_narrow_models(duckdb):
    tree = two_kinds(duckdb)
    tree.estimated = True
    assert sqldecomp.dbt(tree, ".").tests == ["t__partition"]
    assert "~10 rows" in descriptions()["t_a"]
    with pytest.raises(sqldecomp.InputError, match="--estimate"):
        sqldecomp.dbt(tree, ".", narrow=True)


def test_a_tree_of_one_narrow_segment_still_labels_whole_rows(duckdb):
    duckdb.create("t", {"id": "INTEGER", "a": "TEXT", "b": "TEXT"}, numbered([("x", None)] * 9))
    tree = split(duckdb.source)
    assert_builds(duckdb, tree, sqldecomp.dbt(tree, ".", narrow=True))
    assert duckdb.columns("t_all") == ["id", "a"]
    assert duckdb.columns("t_segments") == ["id", "a", "b", "segment"]


def test_the_scope_may_name_its_table(pets):
    tree = split(pets.source, where="pets.legs > 0")
    pets.run("ALTER TABLE pets RENAME TO stg_pets")
    assert_builds(pets, tree, sqldecomp.dbt(tree, ".", ref="stg_pets"))


def test_models_past_the_limit_on_nested_views_read_the_origin(duckdb, monkeypatch):
    duckdb.create("t", {"id": "INTEGER", "v": "INTEGER"}, numbered([(v,) for v in range(8)] * 5))
    tree = split(duckdb.source, min_size=5, where="id >= 0")
    monkeypatch.setitem(dialects(), "duckdb", replace(dialects()["duckdb"], max_nested_views=8))
    changes = sqldecomp.dbt(tree, ".")
    depths = {}
    for model in changes.models:
        parent = re.search(r"ref\('(\w+)'\)", text_of(model.name))
        depths[model.name] = depths[parent[1]] + 1 if parent else 1
    assert max(depths.values()) == 3
    assert_builds(duckdb, tree, changes)


def test_names_leave_room_for_dbts_suffixes(duckdb):
    create_pets(duckdb, "2024 pets")
    tree = split(duckdb.source)
    for number, leaf in enumerate(tree.segments):
        leaf.name = f"{'ж' * 60}.{number}"
    changes = sqldecomp.dbt(tree, ".")
    names = [f"{model.name}__dbt_backup" for model in changes.models] + changes.tests
    assert len(set(names)) == len(names)
    assert all(name.isidentifier() and len(name.encode()) <= 63 for name in names)
