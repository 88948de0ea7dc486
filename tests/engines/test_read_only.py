"""`split` needs only SELECT, changes nothing, and reads one snapshot."""

import threading
from pathlib import Path

import sqldecomp
from tests.support.checks import assert_equals_reference, assert_figures_match
from tests.support.cli import TREEGROW
from tests.support.tables import PETS, create_pets, split

HOMES = {"cat": "basket", "dog": "basket", "bird": "cage"}
JOIN = """-- pets that have a home
SELECT p.id, p.colour, h.home
FROM pets AS p JOIN homes AS h USING (species);
"""


def reader(postgres):
    role = postgres.new_role("reader")
    postgres.run(
        f"REVOKE CREATE, TEMPORARY ON DATABASE {postgres.database} FROM PUBLIC",
        "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
        f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role.user}",
        f"ALTER ROLE {role.user} SET default_transaction_read_only = on",
    )
    return role


def test_a_role_with_only_select_can_split(postgres):
    create_pets(postgres)
    assert_equals_reference(postgres, "pets", split(reader(postgres).source, "pets"), PETS)


def test_a_role_with_only_select_can_split_a_join(postgres, cli):
    create_pets(postgres)
    postgres.create("homes", {"species": "TEXT", "home": "TEXT"}, list(HOMES.items()))
    Path("join.sql").write_text(JOIN)
    options = ["--query", "join.sql", "--exclude", "id", "-o", "tree.json"]
    cli("split", reader(postgres).source, *TREEGROW, *options).ok()
    joined = [(colour, HOMES[species]) for species, colour, _ in PETS if species in HOMES]
    assert_figures_match(sqldecomp.Tree.open("tree.json"), joined)


def test_a_role_with_only_select_gets_one_line_from_views(postgres, cli):
    create_pets(postgres)
    split(postgres.source).save("tree.json")
    cli("views", "tree.json", reader(postgres).source).assert_error(3)
    assert postgres.views() == set()


def test_a_duckdb_file_is_left_as_it_was(duckdb):
    create_pets(duckdb)
    file = Path(duckdb.source)
    before = file.read_bytes(), set(file.parent.rglob("*"))
    split(duckdb.source)
    assert (file.read_bytes(), set(file.parent.rglob("*"))) == before


def test_a_query_that_writes_is_refused(pets, cli):
    for statement in ("DELETE FROM pets RETURNING *", "SELECT * FROM pets; DELETE FROM pets"):
        Path("query.sql").write_text(statement)
        cli("split", pets.source, *TREEGROW, "--query", "query.sql").assert_error(2)
    assert pets.count("pets") == len(PETS)


def test_counts_add_up_while_the_table_is_being_written(postgres):
    create_pets(postgres)
    # Each statement on this view lasts long enough for the writer to get a row in.
    postgres.run("CREATE VIEW slow AS SELECT * FROM pets WHERE (SELECT TRUE FROM pg_sleep(0.01))")
    rows, done = list(PETS), threading.Event()

    def write():
        with postgres.connected():
            while not done.wait(0.002):
                row = PETS[len(rows) * 37 % len(PETS)]
                postgres.insert("pets", [(len(rows), *row)])
                rows.append(row)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        tree = split(postgres.source, "slow")
    finally:
        done.set()
        writer.join()
    assert len(PETS) <= tree.rows < len(rows)
    assert_figures_match(tree, rows[: tree.rows])


def test_columns_that_the_role_may_not_read_are_set_aside(postgres):
    create_pets(postgres)
    reader = postgres.new_role("narrow")
    postgres.run(f"GRANT SELECT (species, legs) ON pets TO {reader.user}")
    tree = split(reader.source)
    assert [column.name for column in tree.columns] == ["species", "legs"]
    assert tree.set_aside == {"colour": "this role may not read it"}
