"""`--replace` and `--drop` touch only our own views, and do all of their work or none."""

import json
import re

import pytest
from duckdb import connect

import sqldecomp
from sqldecomp.publish.views.marker import query_checksum, query_checksums
from sqldecomp.sqlgen.dialect import get_dialect
from tests.support.checks import assert_counts_exact
from tests.support.engines import quote
from tests.support.tables import create_pets, split


@pytest.fixture
def tree(pets):
    tree = split(pets.source, min_size=5)
    tree.save("tree.json")
    return tree


def created(result):
    return {view.name for view in result.created}


def test_a_second_run_asks_for_replace(pets, tree, cli):
    first = sqldecomp.views(tree, pets.source)
    cli("views", "tree.json", pets.source).assert_error(2, "--replace")
    assert pets.views() == created(first)


def test_replace_clears_the_stale_views_of_an_earlier_tree(pets, tree):
    earlier = created(sqldecomp.views(tree, pets.source))
    smaller = split(pets.source, "pets", min_size=30)
    result = sqldecomp.views(smaller, pets.source, replace=True)
    stale = earlier - created(result)
    assert stale
    assert stale <= set(result.dropped)
    assert pets.views() == created(result)
    assert_counts_exact(pets, "pets", smaller, result)


def test_replace_follows_a_table_that_gained_a_column(pets, tree):
    sqldecomp.views(tree, pets.source)
    pets.run("ALTER TABLE pets ADD COLUMN age INTEGER")
    sqldecomp.views(tree, pets.source, replace=True)
    assert pets.columns("pets_segments")[-2:] == ["age", "segment"]


def test_drop_removes_the_views_of_an_earlier_tree_too(pets, tree):
    earlier = created(sqldecomp.views(tree, pets.source))
    result = sqldecomp.views(split(pets.source, "pets", min_size=30), pets.source, drop=True)
    assert (set(result.dropped), pets.views(), pets.tables()) == (earlier, set(), {"pets"})
    assert not sqldecomp.views(tree, pets.source, drop=True).dropped


@pytest.mark.parametrize("flag", ["--replace", "--drop"])
@pytest.mark.slow
def test_other_views_are_left_alone(pets, tree, cli, flag):
    pets.run("CREATE SCHEMA marts", "CREATE VIEW pets_by_hand AS SELECT * FROM pets")
    longer_prefix = created(sqldecomp.views(tree, pets.source, prefix="pets_2024"))
    other_schema = created(sqldecomp.views(tree, pets.source, schema="marts"))
    sqldecomp.views(tree, pets.source)
    cli("views", "tree.json", pets.source, flag).ok()
    assert pets.views() >= longer_prefix | {"pets_by_hand"}
    assert pets.views("marts") == other_schema


@pytest.mark.parametrize("kind", ["VIEW", "TABLE"])
@pytest.mark.slow
def test_anything_else_in_the_way_is_an_error(pets, tree, cli, kind):
    name = f"pets_{tree.segments[-1].name}"
    pets.run(f"CREATE {kind} {quote(name)} AS SELECT 42 AS answer")
    cli("views", "tree.json", pets.source).assert_error(2, name)
    cli("views", "tree.json", pets.source, "--replace").assert_error(2, name)
    cli("views", "tree.json", pets.source, "--drop")
    assert pets.views() | pets.tables() == {"pets", name}
    assert pets.column(f"SELECT * FROM {quote(name)}") == [42]


def test_a_name_in_the_way_may_differ_by_case(duckdb):
    create_pets(duckdb)
    duckdb.run('CREATE VIEW "PETS_Segments" AS SELECT 42 AS answer')
    with pytest.raises(sqldecomp.InputError, match=r"(?i)pets_segments"):
        sqldecomp.views(split(duckdb.source, "pets"), duckdb.source, replace=True)
    assert duckdb.views() == {"PETS_Segments"}


@pytest.mark.parametrize("flag", ["--replace", "--drop"])
@pytest.mark.slow
def test_a_dry_run_drops_nothing(pets, tree, cli, flag):
    before = created(sqldecomp.views(tree, pets.source))
    split(pets.source, "pets", min_size=30).save("tree.json")
    assert "DROP VIEW" in cli("views", "tree.json", pets.source, flag, "--dry-run").ok().out
    assert pets.views() == before


def test_views_made_by_the_printed_script_are_ours(pets, tree):
    pets.run(sqldecomp.sql(tree))
    assert sqldecomp.views(tree, pets.source, drop=True).dropped
    assert pets.views() == set()


def test_a_failure_halfway_keeps_the_earlier_views(pets, tree):
    earlier = sqldecomp.views(tree, pets.source)
    # The columns are all there, but the first rule on `legs` compares a date with a number.
    pets.run("CREATE TABLE odd AS SELECT id, species, colour, DATE '2024-01-01' AS legs FROM pets")
    with pytest.raises(sqldecomp.Error):
        sqldecomp.views(tree, pets.source, table="odd", prefix="pets", replace=True)
    assert pets.views() == created(earlier)
    assert_counts_exact(pets, "pets", tree, earlier)


def test_drop_does_not_take_dependent_views_with_it(postgres):
    create_pets(postgres)
    tree = split(postgres.source)
    ours = created(sqldecomp.views(tree, postgres.source))
    postgres.run("CREATE VIEW report AS SELECT segment FROM pets_segments")
    with pytest.raises(sqldecomp.Error, match="pets_segments"):
        sqldecomp.views(tree, postgres.source, drop=True)
    assert postgres.views() == ours | {"report"}


def test_replacing_the_same_tree_keeps_grants_and_dependent_views(postgres):
    create_pets(postgres)
    tree = split(postgres.source)
    sqldecomp.views(tree, postgres.source)
    role = postgres.new_role("analyst")
    postgres.run(
        "CREATE VIEW report AS SELECT segment FROM pets_segments",
        f"GRANT SELECT ON pets, pets_segments TO {role.user}",
    )
    sqldecomp.views(tree, postgres.source, replace=True)
    assert role.count("pets_segments") == postgres.count("report") == tree.rows


def test_a_view_that_must_be_recreated_keeps_its_grants(postgres):
    create_pets(postgres)
    tree = split(postgres.source)
    sqldecomp.views(tree, postgres.source)
    reader = postgres.new_role("reader")
    postgres.run(
        f"GRANT SELECT ON pets, pets_segments TO {reader.user}", "ALTER TABLE pets ADD age INTEGER"
    )
    planned = sqldecomp.views(tree, postgres.source, replace=True, dry_run=True)
    done = sqldecomp.views(tree, postgres.source, replace=True)
    assert planned.statements == done.statements
    assert reader.count("pets_segments", "age IS NULL") == tree.rows


@pytest.mark.parametrize("tables", [("订单", "客户"), ("$$", "%%")])
@pytest.mark.slow
def test_tables_with_no_ascii_letters_get_their_own_prefixes(engine, tables):
    made = []
    for table in tables:
        create_pets(engine, table)
        result = sqldecomp.views(split(engine.source, table), engine.source, replace=True)
        made += created(result)
    assert sorted(made) == sorted(engine.views())


def test_two_queries_get_their_own_prefixes(pets):
    for legs in (2, 4):
        tree = split(pets.source, query=f"SELECT * FROM pets WHERE legs = {legs}")
        assert not sqldecomp.views(tree, pets.source).dropped
    assert len([name for name in pets.views() if name.endswith("_segments")]) == 2


@pytest.fixture
def regions(engine):
    """Trees of `eu.events` and `us.events`."""
    create_pets(engine)
    for schema in ("eu", "us"):
        engine.run(f"CREATE SCHEMA {schema}", f"CREATE TABLE {schema}.events AS SELECT * FROM pets")
    return [split(engine.source, f"{schema}.events", min_size=30) for schema in ("eu", "us")]


@pytest.mark.parametrize("made_by", ["views", "sql", "the first release"])
@pytest.mark.slow
def test_the_views_of_a_table_of_the_same_name_stay(engine, regions, made_by):
    eu, us = regions
    here = {"schema": engine.default_schema}
    if made_by == "views":
        sqldecomp.views(eu, engine.source, **here)
    else:
        script = sqldecomp.sql(eu, **here)
        engine.run(script if made_by == "sql" else re.sub(", for [^']*", "", script))
    made = engine.views()
    with pytest.raises(sqldecomp.InputError, match=r"made for eu\.events"):
        sqldecomp.views(us, engine.source, replace=True, **here)
    assert not sqldecomp.views(us, engine.source, drop=True, **here).dropped
    assert set(sqldecomp.views(eu, engine.source, drop=True, **here).dropped) == made != set()


@pytest.mark.slow
def test_a_cluster_view_belongs_to_its_table(engine, regions):
    eu, us = (sqldecomp.cluster(engine.source, f"{s}.events", k=2, starts=1) for s in ("eu", "us"))
    eu.view(engine.source, schema="eu")
    with pytest.raises(sqldecomp.InputError, match=r"made for eu\.events"):
        us.view(engine.source, schema="eu", replace=True)
    assert eu.view(engine.source, replace=True).created


@pytest.fixture(params=["duckdb", "postgres", "sqlite", "mariadb"])
def database(request):
    engine = request.getfixturevalue(request.param)
    create_pets(engine)
    return engine


def redefine(engine, name, edit):
    """Change a view as a database tool does, from its stored SQL and with its comment."""
    if engine.dialect == "sqlite":
        [text] = engine.column(f"SELECT sql FROM sqlite_master WHERE name = '{name}'")
        return engine.run(f"DROP VIEW {name}", edit(text))
    where = f"FROM information_schema.views WHERE table_schema = '{engine.default_schema}'"
    [text] = engine.column(f"SELECT view_definition {where} AND table_name = '{name}'")
    text = f"CREATE OR REPLACE VIEW {name} AS {edit(re.sub(r'^CREATE VIEW .*? AS', '', text))}"
    if engine.dialect == "mariadb":
        return engine.run(text)
    ask = {
        "duckdb": f"SELECT comment FROM duckdb_views() WHERE view_name = '{name}'",
        "postgres": f"SELECT obj_description('{name}'::regclass)",
    }
    [comment] = engine.column(ask[engine.dialect])
    return engine.run(text, f"COMMENT ON VIEW {name} IS '{comment}'")


@pytest.mark.slow
def test_an_edited_view_is_neither_replaced_nor_dropped(database):
    tree = split(database.source, min_size=30)
    made = created(sqldecomp.views(tree, database.source))
    assert created(sqldecomp.views(tree, database.source, replace=True)) == made
    redefine(database, "pets_all", lambda text: f"{text.rstrip('; ')} LIMIT 7")
    for action in ("replace", "drop"):
        with pytest.raises(sqldecomp.InputError, match="pets_all was edited"):
            sqldecomp.views(tree, database.source, **{action: True})
    assert (database.count("pets_all"), database.views()) == (7, made)
    database.run("DROP VIEW pets_all")
    assert created(sqldecomp.views(tree, database.source, replace=True)) == made


@pytest.mark.parametrize(
    ("text", "edited"),
    [("a CROSS JOIN b", "a, b"), ("CAST(1.5 AS DOUBLE)", "1.5"), ("1.50", "1.5")],
)
def test_an_edit_inside_a_text_is_seen(duckdb, text, edited):
    duckdb.create("t", {"kind": "TEXT", "n": "INTEGER"}, [(text, 1), ("b", None)] * 10)
    tree = sqldecomp.split(duckdb.source, "t", by="kind")
    sqldecomp.views(tree, duckdb.source)
    redefine(duckdb, "t_other", lambda query: query.replace(text, edited))
    with pytest.raises(sqldecomp.InputError, match="t_other was edited"):
        sqldecomp.views(tree, duckdb.source, replace=True)


@pytest.mark.parametrize(
    ("made", "reopened"),
    [
        (("TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "VARCHAR"), "TIMESTAMP_US TIMESTAMPTZ VARCHAR"),
        (("TIMESTAMP", "timestamptz", "text"), "TIMESTAMP_US TIMESTAMPTZ VARCHAR"),
    ],
    ids=["by DuckDB 1", "by DuckDB 2 in a file of DuckDB 1"],
)
def test_a_respelled_type_is_no_edit(made, reopened):
    query = "SELECT CAST(a AS {}), CAST(b AS {}), CAST(c AS {}) FROM t WHERE d = ' AS TEXT)'"
    dialect, now = get_dialect("duckdb"), query.format(*reopened.split())
    stored = query_checksum(query.format(*made), dialect)
    assert stored in query_checksums(now, dialect)
    for old, new in [("TIMESTAMP_US", "TIMESTAMPTZ"), ("' AS TEXT)'", "' AS VARCHAR)'")]:
        assert stored not in query_checksums(now.replace(old, new), dialect)


def test_an_edit_of_the_printed_views_is_seen(postgres, sqlite):
    for engine in (postgres, sqlite):
        create_pets(engine)
        tree = split(engine.source, min_size=30)
        engine.run(*filter(str.strip, sqldecomp.sql(tree).split(";\n")))
        assert sqldecomp.views(tree, engine.source, drop=True, dry_run=True).dropped
        if engine is postgres:
            engine.run("CREATE OR REPLACE VIEW pets_all AS SELECT * FROM pets WHERE id < 7")
        else:
            redefine(engine, "pets_all", lambda text: f"{text} AND id < 7")
        with pytest.raises(sqldecomp.InputError, match="pets_all was edited"):
            sqldecomp.views(tree, engine.source, replace=True)


def test_a_renamed_view_is_not_dropped_as_stale(pets, tree):
    sqldecomp.views(tree, pets.source)
    pets.run("ALTER VIEW pets_all RENAME TO mine")
    with pytest.raises(sqldecomp.InputError, match="mine was edited or renamed"):
        sqldecomp.views(tree, pets.source, replace=True)


@pytest.mark.slow
def test_changing_the_table_is_no_edit_of_its_views(database):
    sqldecomp.views(split(database.source, min_size=15), database.source)
    database.run(*(f"ALTER TABLE pets RENAME COLUMN {c} TO new_{c}" for c in ("legs", "species")))
    sqldecomp.views(split(database.source, "pets", min_size=15), database.source, replace=True)
    assert "new_legs" in database.columns("pets_all")


def test_views_in_a_file_of_duckdb_1_do_not_look_edited_when_it_is_reopened(cli):
    pairs = [{"key": "page", "value": {"string_value": "a"}}]
    sale = {"type": "sale", "at": "2024-01-01T00:00:00Z", "day": "2024-01-01", "items": [{"n": 1}]}
    payloads = [json.dumps(sale), json.dumps({"type": "view", "params": pairs})]
    with connect("old.duckdb", config={"storage_compatibility_version": "v1.0.0"}) as db:
        db.execute("CREATE TABLE t (x DOUBLE, y DOUBLE, payload JSON)")
        rows = [(i % 7 * 1e-8, i % 2 * 40 - i % 5, payloads[i % 2]) for i in range(60)]
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    tree = sqldecomp.split("old.duckdb", "t", expand="payload")
    first = sqldecomp.views(tree, "old.duckdb", children=True)
    again = sqldecomp.views(tree, "old.duckdb", children=True, replace=True)
    assert created(again) == created(first)
    for flags in ([], ["--replace"]):
        cli("cluster", "old.duckdb", "t", "-k", "2", "--exclude", "payload", "--view", *flags).ok()
