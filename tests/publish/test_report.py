"""What the HTML pages hold. test_report_browser.py uses them."""

import json
import re
import shlex
from pathlib import Path

import pytest

import sqldecomp
from tests.support import METHODS
from tests.support.tables import create_counted, create_pets, numbered, split


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.html)[1])


@pytest.fixture
def tree(duckdb):
    create_pets(duckdb)
    made = split(duckdb.source, min_size=8, where="id < 90 OR legs IS NULL")
    made.save("tree.json")
    return made


def test_the_command_needs_only_the_tree_file(tree, duckdb, cli):
    Path(duckdb.source).unlink()
    assert "pets.html" in cli("report", "tree.json", "-o", "pets.html").ok().err
    page = Path("pets.html").read_text(encoding="utf-8")
    assert page == sqldecomp.report(tree).html
    assert "default-src 'none'" in page
    assert "unsafe-" not in page
    assert re.findall(r"https?://[^\"]*", page) == ["http://www.w3.org/2000/svg"]


def test_bad_use(tree, duckdb, cli):
    cli("report", "tree.json").assert_error(2, "--output")
    cli("report", "tree.json", "-o", "tree.json").assert_error(2, "another file")
    cli("report", "tree.json", "-o", "no/page.html").assert_error(2, "no folder")
    cli("report", "gone.json", "-o", "page.html").assert_error(2, "gone.json")
    cli("compare", duckdb.source, "-o", duckdb.source).assert_error(2, "another file")
    assert [path.name for path in Path().iterdir()] == ["tree.json"]


@pytest.mark.slow
def test_each_query_gives_its_nodes_rows(tree, duckdb):
    for node in data_of(sqldecomp.report(tree))["nodes"]:
        assert len(duckdb.fetch(node["query"]["exact"])) == node["rows"]
        assert len(duckdb.fetch(f"FROM pets WHERE {' AND '.join(node['rule'])}")) == node["rows"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_the_curve_runs_from_the_table_to_the_tree(tree, duckdb, method):
    grown = split(duckdb.source, method=method, min_size=8)
    growth = data_of(sqldecomp.report(grown))["growth"]
    assert growth[-1]["segments"] == sum(leaf.rows > 0 for leaf in grown.segments) > 2
    assert growth[0]["weighted"] == grown.homogeneity.root
    if method == "treegrow":
        smaller = split(duckdb.source, min_size=8, segments=3)
        assert growth[2]["mean"] == pytest.approx(smaller.homogeneity.mean)
    assert growth[-1]["weighted"] == pytest.approx(grown.homogeneity.weighted)
    assert growth[-1]["mean"] == pytest.approx(grown.homogeneity.mean)


def test_shuffled_columns_are_drawn_as_blocks(duckdb):
    owners = "cabacb"
    columns = {"kind": "TEXT"} | {f"{owner}{n}": "INTEGER" for n, owner in enumerate(owners)}
    counts = {(k, *(1 if k == owner else None for owner in owners)): 20 for k in "abc"}
    create_counted(duckdb, columns, counts)
    data = data_of(sqldecomp.report(split(duckdb.source)))
    picture = [
        "".join(".#"[data["nodes"][n]["tallies"][c][0] > 0] for c in data["blocks"]["columns"])
        for n in data["blocks"]["segments"]
    ]
    assert picture == ["###....", "#..##..", "#....##"]


def test_withheld_values_stay_out(duckdb):
    rows = [
        ("ab"[i % 2], f"person{i % 40}@example.org", "seldom" if i < 3 else "xy"[i % 2])
        for i in range(400)
    ]
    duckdb.create(
        "t", {"id": "INTEGER", "k": "TEXT", "user_id": "TEXT", "c": "TEXT"}, numbered(rows)
    )
    tree = split(duckdb.source, method="kinds")
    shown = sqldecomp.report(tree).html, tree._repr_html_(), sqldecomp.show(tree, format="mermaid")
    assert "“x”" in str(data_of(sqldecomp.report(tree)))
    assert not re.search("person|seldom", "".join([tree.to_json(), *shown]))


def test_a_bin_that_one_value_fills_takes_its_name(duckdb):
    counts = {(n,): 60 if n < 2 else 2 for n in range(40)}
    create_counted(duckdb, {"n": "INTEGER"}, counts)
    [column] = data_of(sqldecomp.report(split(duckdb.source)))["columns"]
    assert column["labels"][:2] == ["0", "1"]
    assert column["labels"][-1] == f"over {column['edges'][-1]}"


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        (
            "t.xml",
            "<r><day>3</day>" + "<a><b><n>1</n></b><b><n>2</n></b></a>" * 5 + "</r>",
            {"record": "b", "carry": ["day"]},
        ),
        (
            "t.csv",
            "Title\n" + "1,5;-9;a\n2;3;b\n" * 5,
            {"skip": 1, "header": False, "null": ["-9"]},
        ),
    ],
)
def test_a_files_load_command_makes_the_table_that_was_split(cli, name, text, options):
    Path(name).write_text(text)
    tree = sqldecomp.split(name, **options)
    _, *arguments = shlex.split(data_of(sqldecomp.report(tree))["load"].replace("FILE", name))
    cli(*arguments).ok()
    assert (
        sqldecomp.check(tree, "data.duckdb").today.to_dict()["segments"]
        == (tree.to_dict()["segments"])
    )
