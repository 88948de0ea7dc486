"""Files, database objects and Python objects all give the same tree."""

import csv
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy

import sqldecomp
from tests.support.checks import assert_counts_exact, assert_figures_match
from tests.support.tables import PET_COLUMNS, PETS, create_pets, numbered, split

ROWS = numbered(PETS)
RECORDS = [dict(zip(PET_COLUMNS, row, strict=True)) for row in ROWS]


def write(path, rows):
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist([RECORDS[row[0]] for row in rows]), path)
        return
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",")
        writer.writerows([PET_COLUMNS, *rows])


@pytest.mark.parametrize("name", ["pets.csv", "pets.tsv", "pets.parquet", "it's 100% [1].csv"])
def test_a_data_file(workdir, name):
    write(workdir / name, ROWS)
    assert_figures_match(split(workdir / name), PETS)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_glob(suffix):
    write(Path(f"pets-1.{suffix}"), ROWS[::2])
    write(Path(f"pets-2.{suffix}"), ROWS[1::2])
    assert_figures_match(split(f"pets-*.{suffix}"), PETS)


def test_a_view(pets):
    pets.run("CREATE VIEW walkers AS SELECT * FROM pets WHERE legs = 4")
    assert_figures_match(split(pets.source, "walkers"), [pet for pet in PETS if pet[2] == 4])


def test_materialized_views_and_partitioned_tables(postgres):
    create_pets(postgres)
    postgres.run(
        "CREATE MATERIALIZED VIEW kept AS SELECT * FROM pets",
        "CREATE TABLE parted (LIKE pets) PARTITION BY LIST (legs)",
        "CREATE TABLE parted_4 PARTITION OF parted FOR VALUES IN (4)",
        "CREATE TABLE parted_rest PARTITION OF parted DEFAULT",
        "INSERT INTO parted SELECT * FROM pets",
    )
    for table in ("kept", "parted"):
        assert_figures_match(split(postgres.source, table), PETS)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg"])
def test_other_spellings_of_a_url(postgres, scheme):
    create_pets(postgres)
    assert_figures_match(split(postgres.source.replace("postgresql", scheme, 1)), PETS)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"include": ["species", "legs"], "exclude": []}, [0, 2]),
        ({"exclude": ["id", "col*"]}, [0, 2]),
        ({"include": ["*s", "colour"], "exclude": ["leg?"]}, [0, 1]),
    ],
)
def test_include_and_exclude(pets, options, kept):
    rows = [tuple(pet[i] for i in kept) for pet in PETS]
    assert_figures_match(split(pets.source, **options), rows)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_a_data_frame(make):
    assert_figures_match(split(make(RECORDS)), PETS)


def test_a_duckdb_connection_stays_open_and_unchanged(duckdb):
    create_pets(duckdb)
    with duckdb.connected() as connection:
        duckdb.run("SET TimeZone = 'Asia/Tokyo'", "CREATE TEMP TABLE copy AS SELECT * FROM pets")
        tree = split(connection, "pets")
        assert_figures_match(tree, PETS)
        assert_figures_match(split(connection, "copy"), PETS)
        assert_counts_exact(duckdb, "pets", tree, sqldecomp.views(tree, connection))
        assert duckdb.column("SELECT current_setting('TimeZone')") == ["Asia/Tokyo"]


def test_a_callers_open_transaction_is_left_open(duckdb):
    create_pets(duckdb)
    with duckdb.connected() as connection:
        duckdb.run("BEGIN", "DELETE FROM pets WHERE legs = 2")
        assert split(connection, "pets").rows == duckdb.count("pets") == 84
        duckdb.run("ROLLBACK")
        assert duckdb.count("pets") == 100


def test_a_sqlalchemy_engine_gets_its_connection_back_unchanged(postgres):
    create_pets(postgres)
    url = postgres.source.replace("postgresql", "postgresql+psycopg", 1)
    pool = sqlalchemy.create_engine(url, pool_size=1, max_overflow=0)

    def settings():
        with pool.connect() as connection:
            return connection.exec_driver_sql("SHOW ALL").all()

    try:
        before = settings()
        tree = split(pool, "pets")
        assert_figures_match(tree, PETS)
        assert_counts_exact(postgres, "pets", tree, sqldecomp.views(tree, pool))
        assert settings() == before
    finally:
        pool.dispose()


def test_an_object_that_is_no_source():
    with pytest.raises(sqldecomp.InputError, match="list"):
        split(RECORDS)
