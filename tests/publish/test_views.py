"""What `views` and `sql` create."""

import re

import pytest

import sqldecomp
from tests.support.checks import assert_counts_exact, assert_views_partition
from tests.support.engines import quote
from tests.support.tables import PET_COLUMNS, create_pets, split


def names(tree, prefix="pets"):
    return {f"{prefix}_{node.name}" for node in tree.nodes} | {f"{prefix}_segments"}


def test_a_view_for_every_node_and_one_with_labels(pets):
    tree = split(pets.source)
    result = sqldecomp.views(tree, pets.source)
    assert pets.views() == {view.name for view in result.created} == names(tree)
    assert not result.dropped
    assert pets.columns(f"pets_{tree.segments[0].name}") == list(PET_COLUMNS)
    assert pets.columns("pets_segments") == [*PET_COLUMNS, "segment"]


def test_names_need_no_quotes_and_are_the_same_from_run_to_run(pets):
    first = names(split(pets.source, min_size=5))
    assert first == names(split(pets.source, min_size=5))
    assert all(re.fullmatch(r"[a-z0-9_]{1,63}", name) for name in first)
    assert any("cat" in name for name in first)


def test_each_view_stands_on_the_table_alone(pets):
    tree = split(pets.source)
    sqldecomp.views(tree, pets.source)
    pets.run(*(f"DROP VIEW {quote('pets_' + node.name)}" for node in tree.nodes if node.children))
    for leaf in tree.segments:
        assert pets.count(quote(f"pets_{leaf.name}")) == leaf.rows


def test_schema_and_prefix(pets, cli):
    pets.run('CREATE SCHEMA "My Marts"')
    tree = split(pets.source)
    tree.save("tree.json")
    cli("views", "tree.json", pets.source, "--schema", "My Marts", "--prefix", "zoo").ok()
    assert (pets.views("My Marts"), pets.views()) == (names(tree, "zoo"), set())
    assert pets.count('"My Marts".zoo_segments') == tree.rows


def test_a_table_in_another_schema(pets):
    pets.run("CREATE SCHEMA raw", "CREATE TABLE raw.pets AS SELECT * FROM pets WHERE legs = 4")
    tree = split(pets.source, "raw.pets")
    result = sqldecomp.views(tree, pets.source)
    counted = {v.node: pets.count(quote(v.schema, v.name)) for v in result.created}
    assert counted[None] == counted[tree.root.name] == tree.rows == 63


def test_a_tree_may_be_applied_to_another_table(pets):
    tree = split(pets.source)
    pets.run("CREATE TABLE recent AS SELECT * FROM pets WHERE id % 3 = 0")
    result = sqldecomp.views(tree, pets.source, table="recent")
    assert_views_partition(pets, "recent", tree, result)
    assert all(view.rows == pets.count(quote(view.name)) for view in result.created)


def test_views_of_a_query(pets):
    query = "SELECT id, species, legs > 2 AS walks FROM pets WHERE colour LIKE '%' -- no NULLs"
    tree = split(pets.source, query=query)
    result = sqldecomp.views(tree, pets.source, prefix="q")
    assert pets.columns("q_segments") == ["id", "species", "walks", "segment"]
    assert_views_partition(pets, "pets", tree, result, "colour IS NOT NULL")


def test_dry_run_prints_the_statements_and_runs_none(pets, cli):
    tree = split(pets.source)
    tree.save("tree.json")
    script = cli("views", "tree.json", pets.source, "--dry-run").ok().out
    assert pets.views() == set()
    pets.run(script)
    assert pets.views() == names(tree)


def test_the_command_reports_each_view(pets, cli):
    tree = split(pets.source)
    tree.save("tree.json")
    printed = cli("views", "tree.json", pets.source).ok().out
    reported = str(cli("views", "tree.json", pets.source, "--replace", "--json").json())
    assert all(name in printed and name in reported for name in names(tree))


def test_sql_prints_a_script_that_makes_the_same_views(pets, cli):
    tree = split(pets.source, min_size=5)
    tree.save("tree.json")
    script = cli("sql", "tree.json", "--dialect", pets.dialect).ok().out
    assert script.strip() == sqldecomp.sql(tree).strip()
    pets.run(script)
    assert pets.views() == names(tree)
    for node in tree.nodes:
        assert pets.count(quote(f"pets_{node.name}")) == node.rows


def test_sql_translates_the_scope(duckdb, postgres):
    create_pets(duckdb)
    create_pets(postgres)
    tree = split(duckdb.source, where="ifnull(legs, 0) <> 2")
    postgres.run(sqldecomp.sql(tree, "postgres", table="pets"))
    assert postgres.count("pets_segments") == tree.rows == 84


def test_views_do_not_bypass_row_level_security(postgres):
    create_pets(postgres)
    tree = split(postgres.source)
    result = sqldecomp.views(tree, postgres.source)
    role = postgres.new_role("tenant")
    postgres.run(
        "ALTER TABLE pets ENABLE ROW LEVEL SECURITY",
        f"CREATE POLICY even ON pets TO {role.user} USING (id % 2 = 0)",
        f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role.user}",
    )
    assert_counts_exact(postgres, "pets", tree, result)
    assert role.count("pets_segments") == 50
    assert {role.count(quote(view.name), "id % 2 = 1") for view in result.created} == {0}


@pytest.mark.parametrize(
    ("change", "word"),
    [("ALTER TABLE pets DROP COLUMN legs", "legs"), ("ALTER TABLE pets RENAME TO pet", "pets")],
)
def test_a_table_that_no_longer_fits_the_tree(pets, cli, change, word):
    split(pets.source).save("tree.json")
    pets.run(change)
    cli("views", "tree.json", pets.source).assert_error(2, word)
    assert pets.views() == set()
