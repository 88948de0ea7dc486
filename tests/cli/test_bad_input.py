"""Bad input gets one line that names the cause, and the right exit code."""

import importlib.util
from pathlib import Path

import pytest

import sqldecomp
from tests.support import SAMPLE, needs_duckdb
from tests.support.cli import TREEGROW, run_in_subprocess
from tests.support.tables import PET_COLUMNS, create_pets, split


def test_an_unknown_table_suggests_the_nearest(pets, cli):
    cli("split", pets.source, "petz", *TREEGROW).assert_error(2, "petz", "pets")


def test_several_tables_and_none_chosen(pets, cli):
    create_pets(pets, "strays")
    cli("split", pets.source, *TREEGROW).assert_error(2, "pets", "strays")


def test_a_database_without_tables(engine, cli):
    cli("split", engine.source, *TREEGROW).assert_error(2, "table")


@pytest.mark.parametrize("option", ["--include", "--exclude"])
def test_an_unknown_column_suggests_the_nearest(pets, cli, option):
    cli("split", pets.source, *TREEGROW, option, "color").assert_error(2, "color", "colour")


def test_an_empty_table(engine, cli):
    engine.create("nothing_yet", PET_COLUMNS)
    cli("split", engine.source, *TREEGROW).assert_error(2, "nothing_yet")


@pytest.mark.parametrize(
    ("where", "word"),
    [("legs > 100", "--where"), ("legs >", "--where"), ("lgs = 4", "lgs"), ("1 = 1; SELECT 1", "")],
)
def test_a_bad_scope(pets, cli, where, word):
    cli("split", pets.source, *TREEGROW, "--where", where).assert_error(2, word)


@pytest.mark.parametrize("query", ["SELECT * FROM petz", "SELEC 1", ""])
def test_a_bad_query(pets, cli, query):
    Path("query.sql").write_text(query)
    cli("split", pets.source, *TREEGROW, "--query", "query.sql").assert_error(2)


@pytest.mark.parametrize(
    ("option", "value", "word"),
    [
        ("--min-size", "lots", "lots"),
        ("--min-size", "0", "size"),
        ("--min-size", "-3", "size"),
        ("--min-size", "1.0", "%"),
        ("--min-size", "150%", "150%"),
        ("--min-size", "nan%", "nan%"),
        ("--segments", "0", "segments"),
        ("--segments", "many", "--segments"),
        ("--method", "treegro", "treegrow"),
        ("--exclude", "*", "column"),
        ("--query", "missing.sql", "missing.sql"),
        ("--log-sql", "missing/log.sql", "missing"),
        ("-o", "missing/tree.json", "missing"),
        ("--min-sise", "5", "--min-size"),
    ],
)
def test_a_bad_option(cli, option, value, word):
    Path("data.csv").write_text("a,b\n1,2\n")
    cli("split", "data.csv", *TREEGROW, option, value).assert_error(2, word)


@pytest.mark.parametrize("source", ["typo.duckdb", "typo.db", "typo", "typo.csv", "typo*.parquet"])
def test_a_mistyped_path_creates_no_file(cli, workdir, source):
    cli("split", source, *TREEGROW).assert_error(2, source)
    assert list(workdir.iterdir()) == []


@pytest.mark.parametrize("source", ["typo.duckdb", "duckdb:///typo.duckdb"])
def test_views_on_a_mistyped_path_creates_no_file(duckdb, cli, source):
    create_pets(duckdb)
    split(duckdb.source).save("tree.json")
    cli("views", "tree.json", source).assert_error(2, "typo.duckdb")
    assert not Path("typo.duckdb").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [("empty.csv", ""), ("header.csv", "a,b\n"), ("bad.parquet", "a,b"), ("bad.duckdb", "a,b")],
)
def test_a_file_without_usable_rows(cli, name, content):
    Path(name).write_text(content)
    cli("split", name, *TREEGROW).assert_error(2, Path(name).stem)


def test_an_unset_environment_variable(cli, monkeypatch):
    monkeypatch.delenv("SHOP_URL", raising=False)
    cli("split", "env:SHOP_URL", *TREEGROW).assert_error(2, "SHOP_URL")


def test_a_wrong_password(postgres, cli):
    source = postgres.server.url(postgres.database, password="not-this-one")
    cli("split", source, "pets", *TREEGROW).assert_error(3, "password")


def test_a_server_that_is_down(cli, closed_port):
    source = f"postgresql://app@127.0.0.1:{closed_port}/shop"
    cli("split", source, "pets", *TREEGROW).assert_error(3, str(closed_port))
    with pytest.raises(sqldecomp.DatabaseError):
        split(source, "pets")


@pytest.mark.skipif(importlib.util.find_spec("pg8000") is not None, reason="pg8000 is installed")
def test_a_missing_driver(cli, closed_port):
    source = f"postgresql+pg8000://app@127.0.0.1:{closed_port}/shop"
    cli("split", source, "pets", *TREEGROW).assert_error(2, "pg8000", "install")


@pytest.mark.slow
def test_a_locked_duckdb_file(duckdb):
    create_pets(duckdb)
    with duckdb.connected():  # the lock holds only against other processes
        done = run_in_subprocess("split", duckdb.source, *TREEGROW)
    done.assert_error(3, "lock")


def test_options_that_need_a_tree(duckdb, cli):
    create_pets(duckdb)
    split(duckdb.source).save("tree.json")
    cli("sql", "tree.json", "--dialect", "postgress").assert_error(2, "postgress")
    cli("show", "tree.json", "unicorns").assert_error(2, "unicorns")
    cli("views", "tree.json", duckdb.source, "--replace", "--drop").assert_error(2, "--drop")
    cli("views", "tree.json", SAMPLE).assert_error(2, "load")


def test_errors_share_one_base_class():
    assert issubclass(sqldecomp.InputError, sqldecomp.Error)
    assert issubclass(sqldecomp.DatabaseError, sqldecomp.Error)


@pytest.mark.parametrize(("line", "ragged"), [(2, "1,2,3,4"), (2, "1,2"), (22, "1,2")])
def test_a_ragged_row_is_named_by_its_line(cli, workdir, line, ragged):
    lines = ["a,b,c", *(f"{i},2,x" for i in range(20))]
    lines.insert(line - 1, ragged)
    (workdir / "ragged.csv").write_text("\n".join(lines) + "\n")
    cli("split", "ragged.csv").assert_error(2, f"line {line} has", "header has 3")


def test_a_where_that_fails_on_the_data_is_bad_input(pets, cli):
    cli("split", pets.source, "--where", "CAST(species AS INT) > 0").assert_error(2, "--where")


def test_a_full_disk_is_one_line(pets, cli):
    cli("split", pets.source, "--log-sql", "/dev/full").assert_error(3, "space")


def test_none_is_no_source():
    with pytest.raises(sqldecomp.InputError, match="NoneType"):
        sqldecomp.split(None)


@needs_duckdb("2.0", "a new file takes no VARIANT")
@pytest.mark.slow
def test_a_field_named_like_an_ungroupable_type_is_usable(duckdb):
    duckdb.run(
        "CREATE TABLE t AS SELECT {'variant': i % 2} AS s, i::VARIANT AS v FROM range(20) r(i)"
    )
    assert list(sqldecomp.split(duckdb.source).set_aside) == ["v"]


@pytest.mark.parametrize(
    "options",
    [
        ["--segments", "0"],
        ["--split-on", "nope"],
        ["--weight", "nope=2"],
        ["--weight", "kind=-1"],
        ["--as", "nope=number"],
        ["--exact", "--estimate"],
        ["--method", "treegrow", "--structure-weight", "2"],
    ],
)
@pytest.mark.slow
def test_a_dry_run_refuses_what_the_run_would(cli, options):
    real, dry = (cli("split", SAMPLE, *options, *more) for more in ([], ["--dry-run"]))
    dry.assert_error(2)
    assert dry.err == real.err
