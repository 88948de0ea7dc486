"""`load --replace` exchanges the rows, and loses nothing else of the table."""

from decimal import Decimal

import pandas as pd
import pytest

import sqldecomp
from tests.support import needs_duckdb
from tests.support.records import load

FILES = {"new.csv": "id,who\n1,b\n2,c\n", "new.jsonl": '{"id":1,"who":"b"}\n{"id":2,"who":"c"}\n'}


def replace(engine, name="new.csv", text=None, table="t"):
    return load(engine, name, text or FILES[name], table, replace=True)


@pytest.mark.parametrize("name", FILES)
def test_keys_indexes_defaults_and_comments_stay(engine, name):
    engine.run(
        "CREATE TABLE t (id INT PRIMARY KEY, who TEXT CHECK (who <> 'x'), n INT DEFAULT 7)",
        "CREATE UNIQUE INDEX by_who ON t (who)",
        "COMMENT ON TABLE t IS 'mine'",
        "INSERT INTO t VALUES (1, 'a', 1), (9, 'z', 1)",
    )
    loaded = replace(engine, name)
    assert loaded.rows == 2
    assert "kept the table's comments, constraints, defaults, indexes" in " ".join(loaded.notes)
    for refused in ("id,who\n5,a\n5,b\n", "id,who\n5,x\n", "id,who\n5,a\n6,a\n", "id,who\nno,a\n"):
        with pytest.raises(sqldecomp.Error):
            replace(engine, text=refused)
    assert engine.fetch("SELECT id, who, n FROM t ORDER BY id") == [(1, "b", 7), (2, "c", 7)]
    comment = {
        "duckdb": "comment FROM duckdb_tables()",
        "postgres": "obj_description('t'::regclass)",
    }
    assert engine.column(f"SELECT {comment[engine.dialect]}") == ["mine"]


def test_columns_that_nothing_depends_on_follow_the_file(engine):
    engine.run(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, code TEXT, price DECIMAL(6, 2), gone INT)",
        "INSERT INTO t VALUES (1, 1, 'a', 1, 1)",
    )
    replace(engine, text="id,n,code,price,new\n1,many,5,1.25,y\n")
    assert engine.columns("t") == ["id", "n", "code", "price", "new"]
    assert engine.fetch("SELECT * FROM t") == [(1, "many", 5, Decimal("1.25"), "y")]


def test_a_plain_table_is_made_anew(engine):
    load(engine, "old.csv", "who;a\nx;1\n", delimiter=";")
    assert replace(engine).notes == []
    assert engine.columns("t") == ["id", "who"]


def test_rows_that_others_refer_to_stay(engine):
    cascade = "ON DELETE CASCADE" * (engine.dialect == "postgres")
    engine.run(
        "CREATE TABLE t (id INT PRIMARY KEY, who TEXT)",
        f"CREATE TABLE child (id INT REFERENCES t {cascade})",
        "INSERT INTO t VALUES (9, 'z')",
        "INSERT INTO child VALUES (9)",
    )
    with pytest.raises(sqldecomp.Error, match="foreign key"):
        replace(engine)
    assert engine.column("SELECT id FROM t") == engine.column("SELECT id FROM child") == [9]


def test_row_level_security_and_grants_stay(postgres):
    reader = postgres.new_role("reader")
    postgres.run(
        "CREATE TABLE t (id INT, who TEXT)",
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY only_b ON t USING (who = 'b')",
        f"GRANT SELECT ON t TO {reader.user}",
    )
    replace(postgres)
    assert reader.fetch("SELECT * FROM t") == [(1, "b")]


@pytest.mark.slow
def test_each_attachment_alone_keeps_the_table(postgres):
    role = postgres.new_role("other").user
    postgres.run("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'")
    attachments = [
        "ALTER TABLE {} ENABLE ROW LEVEL SECURITY",
        f"ALTER TABLE {{}} OWNER TO {role}",
        f"GRANT SELECT ON {{}} TO {role}",
        f"GRANT SELECT (who) ON {{}} TO {role}",
        "ALTER TABLE {} ALTER id SET NOT NULL",
        "ALTER TABLE {} SET UNLOGGED",
        "CREATE INDEX ON {} (lower(who))",
        "CREATE TRIGGER g BEFORE INSERT ON {} FOR EACH ROW EXECUTE FUNCTION f()",
        "COMMENT ON COLUMN {}.who IS 'a name'",
        "CREATE PUBLICATION p FOR TABLE {}",
        "CREATE VIEW v AS SELECT * FROM {}",
    ]
    for number, statement in enumerate(attachments):
        table = f"t{number}"
        postgres.run(f"CREATE TABLE {table} (id INT, who TEXT)", statement.format(table))
        oid = f"SELECT '{table}'::regclass::oid"
        before = postgres.column(oid)
        assert replace(postgres, table=table).rows == 2
        assert postgres.column(oid) == before, statement


def test_a_partition_stays_attached_and_its_parent_partitioned(postgres):
    postgres.run(
        "CREATE TABLE whole (id INT, who TEXT) PARTITION BY RANGE (id)",
        "CREATE TABLE t PARTITION OF whole FOR VALUES FROM (0) TO (5)",
        "CREATE TABLE rest PARTITION OF whole DEFAULT",
        "INSERT INTO whole VALUES (3, 'old'), (9, 'z')",
    )
    replace(postgres)
    assert postgres.column("SELECT id FROM whole ORDER BY id") == [1, 2, 9]
    replace(postgres, text="id,who\n4,d\n7,e\n", table="whole")
    assert (postgres.column("SELECT id FROM t"), postgres.count("rest")) == ([4], 1)


def test_tables_that_inherit_keep_their_rows(postgres):
    postgres.run("CREATE TABLE t (id INT)", "CREATE TABLE heir () INHERITS (t)")
    with pytest.raises(sqldecomp.InputError, match="inherit"):
        replace(postgres)


@needs_duckdb("2.0", "there are no triggers")
def test_a_trigger_on_duckdb_is_kept(duckdb):
    duckdb.run("CREATE TABLE t (n BIGINT)")
    duckdb.run("CREATE TABLE loads (n INT)")
    duckdb.run("CREATE TRIGGER g AFTER INSERT ON t FOR EACH STATEMENT INSERT INTO loads VALUES (1)")
    sqldecomp.load(pd.DataFrame({"n": [1, 2]}), duckdb.source, "t", replace=True)
    assert duckdb.fetch("SELECT * FROM loads") == [(1,)]
