"""Personal values on many rows reach no output of any command."""

import json
import random
from pathlib import Path

import pytest

import sqldecomp
from tests.support import METHODS

# name: (type, one person's value, the value in row i of the others)
PLANTED = {
    "password": ("TEXT", "zorkpass", lambda i: "zorkpass"),
    "token": ("TEXT", "zorktoken", lambda i: "zorkother"),
    "lastName": ("TEXT", "Zorkson", lambda i: f"Zork{i % 9}"),
    "subject.display": ("TEXT", "Zorka Quux", lambda i: None),
    "phone_number": ("BIGINT", 7315550132, lambda i: 7315550200 + i),
    "a": ("TEXT", "zork@example.com", lambda i: ["web", "shop"][i % 2]),
    "b": ("TEXT", "Patient/7315550c-8f5e-4c0a-9d51-6f1e2a7c9b10", lambda i: None),
    "c": ("BIGINT", 4731555000000007, lambda i: 4731555000000100 + 7 * i),
    "d": ("TEXT", "Maria Zork", lambda i: f"{['Ravi', 'Wei', 'Olga'][i % 3]} Zork{i % 20}"),
}
TRACES = ("zork", "731555", "7.31555", "731,555", "315,55")


def create(engine):
    columns = {"product_type": "TEXT", "city": "TEXT"} | {n: p[0] for n, p in PLANTED.items()}
    rows = [
        (
            ["book", "film", "game"][i % 3],
            ["Charlotte", "Lyon"][i % 3 > 0],
            *(own if i % 3 == 0 else other(i) for _, own, other in PLANTED.values()),
        )
        for i in range(120)
    ]
    engine.create("t", columns, rows)


def traces(*texts):
    return [trace for trace in TRACES for text in texts if trace in text.lower()]


@pytest.mark.slow
def test_no_output_of_any_command_holds_one(duckdb, cli, workdir):
    create(duckdb)
    source, runs = duckdb.source, []
    for method in METHODS:
        runs.append(cli("split", source, "t", "--method", method, "-o", f"{method}.json"))
        assert "Quoted values of" in runs[-1].err
        runs += [cli("show", f"{method}.json"), cli("sql", f"{method}.json")]
    Path("project").mkdir()
    Path("project/dbt_project.yml").write_text("name: shop\nversion: '1'\n")
    tree = "treegrow.json"
    runs += [
        cli("show", tree, leaf["name"]) for leaf in json.loads(Path(tree).read_text())["segments"]
    ]
    runs += [
        cli("profile", source, "t", "--json"),
        cli("compare", source, "t", "--json"),
        cli("cluster", source, "t", "-k", "2", "--json"),
        cli("cluster", source, "t", "-k", "2", "--json", "--method", "baseline"),
        cli("show", tree, "--format", "mermaid"),
        cli("report", tree, "-o", "report.html"),
        cli("dbt", tree, "project"),
        cli("views", tree, source, "--json"),
    ]
    assert [run.err for run in runs if run.code] == []
    duckdb.run("UPDATE t SET token = 'zorknew', a = 'zork@example.org'")
    runs += [cli("check", tree, source), cli("check", tree, source, "--accept")]
    files = [f for f in workdir.rglob("*") if f.suffix in (".json", ".html", ".sql", ".yml")]
    assert traces(*(run.out + run.err for run in runs), *(f.read_text() for f in files)) == []
    assert "Charlotte" in Path(tree).read_text()


def test_each_engine_withholds_the_same_columns(engine):
    create(engine)
    tree = sqldecomp.profile(engine.source).tree
    assert [c.name for c in tree.columns if c.role == "identifier"] == list(PLANTED)
    assert tree.notes[-1].startswith("Quoted values of product_type, city.")


@pytest.mark.parametrize("method", METHODS)
def test_it_splits_by_its_presence(duckdb, method):
    create(duckdb)
    tree = sqldecomp.split(duckdb.source, method=method, split_on=["b", "lastName"], segments=3)
    assert sorted(leaf.rows for leaf in tree.segments if not leaf.rest) == [40, 80]
    assert traces(json.dumps(tree.to_dict())) == []


def test_the_users_choice_survives_accept_and_an_old_guess_does_not(duckdb, cli):
    create(duckdb)
    choices = ["--as", "a=category", "--as", "city=identifier", "--as", "token=category"]
    cli("split", duckdb.source, "--split-on", "product_type", *choices, "-o", "t.json").ok()
    saved = json.loads(Path("t.json").read_text())
    # The first release took `token` for a category by itself.
    del next(column for column in saved["columns"] if column["name"] == "token")["kind_given"]
    Path("t.json").write_text(json.dumps(saved))
    duckdb.run("UPDATE t SET token = 'zorknew'")
    done = cli("check", "t.json", duckdb.source, "--accept")
    written = done.out + done.err + Path("t.json").read_text()
    assert "zork@example.com" in written
    assert not [text for text in ("Lyon", "zorknew", "zorktoken") if text in written]


@pytest.mark.parametrize(("rows", "types"), [(273, 60), (3000, 1000)])
def test_evenly_spread_types_are_a_category_but_names_and_serials_are_not(duckdb, rows, types):
    first = random.Random(0).choices(["Ravi", "Olga", "Tekla", "Ngozi"], k=types)
    labels = {
        "what": "'did_' || k",
        "event_type_id": "k",
        "type_code": "'E' || k",
        "PostTypeId": "k + 7",
        "ticket": "'T-' || k",
        "order_id": "k",
        "rep": f"{first}[k + 1] || ' Quux' || k",
    }
    outputs = ", ".join(f'{sql} AS "{name}"' for name, sql in labels.items())
    duckdb.run(
        f"CREATE TABLE t AS SELECT {outputs} FROM (SELECT i % {types} k FROM range({rows}) r(i))"
    )
    columns = sqldecomp.profile(duckdb.source).tree.columns
    assert [c.role for c in columns] == ["category"] * 4 + ["identifier"] * 3


@pytest.mark.slow
def test_public_records_hold_no_person(public_data):
    tree = sqldecomp.profile(public_data / "fhir").tree
    quoted = {column.name for column in tree.columns if column.quotable}
    assert "resourceType" in quoted
    assert not {"subject.display", "subject.reference", "name.family", "telecom.value"} & quoted


def test_ordinary_columns_that_resemble_personal_ones_stay_usable(duckdb):
    columns = {
        "EventID": "4600 + i % 80",
        "town": "['Sofia', 'Nelson', 'Jackson'][i % 3 + 1]",
        "contact": "['cellular', 'telephone'][i % 2 + 1]",
        "market_cap": "3000000001 + i * i * 77777",
        "password": "'admin'",
        "event_id": "i // 3",
    }
    outputs = ", ".join(f'{sql} AS "{name}"' for name, sql in columns.items())
    duckdb.run(f"CREATE TABLE t AS SELECT {outputs} FROM range(800) r(i)")
    kinds = [column.role for column in sqldecomp.profile(duckdb.source).tree.columns]
    assert kinds == ["category"] * 3 + ["number", "identifier", "identifier"]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["kinds", "homogeneity", "treegrow"])
def test_one_odd_label_is_withheld_and_not_its_column(duckdb, cli, method):
    duckdb.run(
        "CREATE TABLE t AS SELECT CASE WHEN i % 12 < 5 THEN 'zork@example.com' "
        "ELSE 'did_' || i % 12 END AS event_type, "
        "CASE WHEN i % 12 < 5 THEN i % 7 END AS a, "
        "CASE WHEN i % 12 = 6 THEN i % 5 END AS b FROM range(600) r(i)"
    )
    runs = [cli("split", duckdb.source, "--method", method, "-o", "t.json").ok()]
    assert "did_6" in Path("t.json").read_text()
    runs += [cli("profile", duckdb.source).ok(), cli("cluster", duckdb.source, "-k", "3", "--json")]
    duckdb.run("UPDATE t SET event_type = 'zork2@example.com' WHERE event_type = 'did_7'")
    runs += [cli("check", "t.json", duckdb.source, "--json")]
    assert [run.code for run in runs[:3]] == [0, 0, 0]
    assert "zork" not in "".join(r.out + r.err for r in runs) + Path("t.json").read_text()


def test_a_few_hundred_rare_labels_are_enough_to_judge_a_column(duckdb):
    duckdb.run("CREATE TABLE t AS SELECT 'Olga Quux' || i % 1000 AS who FROM range(3000) r(i)")
    [column] = sqldecomp.profile(duckdb.source, log_sql="log.sql").tree.columns
    assert column.role == "identifier"
    statements = Path("log.sql").read_text().split(";\n")
    assert max(len(duckdb.fetch(s)) for s in statements if s.startswith("SELECT")) == 300 + 1


def test_the_note_names_a_column_whose_values_are_only_expected(duckdb, cli):
    rows = [(i, "ab"[i % 2], "WELCOME" if i < 200 and i % 2 else None) for i in range(400)]
    duckdb.create("t", {"n": "INTEGER", "type": "TEXT", "coupon": "TEXT"}, rows)
    cli("split", duckdb.source, "t", "--by", "type", "-o", "tree.json").ok()
    run = cli("update", "tree.json", duckdb.source, "--where", "n >= 200", "-o", "next.json").ok()
    assert "WELCOME" in Path("next.json").read_text()
    assert "Quoted values of type, coupon." in run.err + run.out
