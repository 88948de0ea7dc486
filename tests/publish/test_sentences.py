"""Segments in plain words."""

import html
import json
from dataclasses import replace
from functools import reduce
from pathlib import Path

import pytest
import yaml

import sqldecomp
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.phrases import values_words
from sqldecomp.model.values import Type, Value
from sqldecomp.publish.sentences import description, full_name
from tests.support.tables import create_counted, split


def numbers(*texts, type=Type.INTEGER):
    return tuple(Value(type, str(text)) for text in texts)


def column(*edges, type=Type.INTEGER):
    names = dict.fromkeys(("name", "base", "presence", "group", "engine_type"), "x")
    return Column(**names, type=type, role=Role.NUMBER, edges=numbers(*edges, type=type))


AMOUNT, YEAR, RATE = column(5, 9000), column(1990, 2020), column(1, 9, type=Type.DECIMAL)


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (Condition.between(AMOUNT, *numbers(999, 2000)), "from 1,000 to 2,000"),
        (Condition.between(YEAR, *numbers(1999, 2000)), "2000"),
        (Condition.between(RATE, *numbers(1, 8.5, type=Type.DECIMAL)), "over 1 and up to 8.5"),
        (Condition.among(AMOUNT, numbers(10, 2, 3)), "set to 2, 3 or 10"),
        (Condition.among(AMOUNT, numbers(*range(9))), "set to one of 9 values from 0 to 8"),
        (Condition.present(AMOUNT, numbers(0)), "other than 0"),
    ],
)
def test_values_in_words(condition, words):
    assert values_words(condition) == words


def test_the_page_show_and_dbt_say_the_same_and_text_stays_text(duckdb, cli):
    grade = "*A* <b>{{ 1 }}"
    counts = {(grade, 7): 30, ("B", None): 20}
    create_counted(duckdb, {"loanGrade": "TEXT", "late_fee": "INTEGER"}, counts, "stg_loans")
    tree = sqldecomp.split(duckdb.source, by="loanGrade", exclude=["id"])
    leaf = tree.segments[0]
    sentence = f"Loans with loan grade “{grade}”. Only these have late fee."
    assert description(tree, leaf) == sentence
    assert description(tree, tree.node("other")) == "Loans that fit no other segment."
    assert html.escape(sentence) in sqldecomp.report(tree).html
    tree.save("tree.json")
    assert sentence in sqldecomp.show(tree)
    assert sentence in sqldecomp.show(tree, leaf.name)
    assert cli("show", "tree.json", leaf.name, "--json").json()["sentence"] == sentence
    sqldecomp.dbt(tree, "models", source="shop.stg_loans")
    [file] = Path("models").glob("*__models.yml")
    written = yaml.safe_load(file.read_text(encoding="utf-8"))["models"][1]["description"]
    assert "Loans with loan grade “\\*A\\* &lt;b>{{ '{' }}{ 1 }}”. Only these" in written


def test_null_is_named_only_where_rows_have_it(duckdb):
    create_counted(duckdb, {"k": "TEXT"}, {("a",): 50, ("b",): 12, (None,): 9}, "status")
    tree = split(duckdb.source, min_size=20)
    assert [description(tree, leaf) for leaf in tree.segments] == [
        "Rows with k “a”.",
        "Rows with k “b” (or missing).",
    ]


def test_a_number_stands_apart_from_its_name_and_one_value_is_no_range(duckdb):
    counts = {(1, 0): 40, (2, 1): 20, (3, 1): 20, (4, 1): 20}
    create_counted(duckdb, {"deck": "INTEGER", "survived": "INTEGER"}, counts)
    tree = sqldecomp.split(
        duckdb.source, segments=2, exclude=["id"], split_on=["deck"], kinds={"deck": "number"}
    )
    [leaf] = (leaf for leaf in tree.segments if leaf.rows == 40)
    assert leaf.condition.is_range
    assert description(tree, leaf) == "Rows with deck set to 1. All have survived set to 0."
    assert description(replace(tree, estimated=True), leaf).startswith("Rows with deck up to 1")


def test_a_filled_column_is_not_said_to_be_true(duckdb):
    counts = {("a", False): 20, ("b", True): 20} | {(k, None): 20 for k in "cde"}
    create_counted(duckdb, {"k": "TEXT", "active": "BOOLEAN"}, counts)
    tree = sqldecomp.split(duckdb.source, by="k", exclude=["id"])
    assert description(tree, tree.node("k_a")) == "Rows with k “a”. All have a value for active."


def test_whole_paths_outlast_loading_appending_and_saving(duckdb):
    steps = ["derivative", "swaption", "reference", "instrument", "forward", "floating", "rate"]
    for name in "ab":
        record = reduce(lambda inner, step: {step: inner}, reversed(steps), {name: 1})
        Path(f"{name}.jsonl").write_text(f"{json.dumps(record)}\n" * 10)
        sqldecomp.load(f"{name}.jsonl", duckdb.source, "t", append=name == "b")
    sqldecomp.split(duckdb.source).save("tree.json")
    tree = sqldecomp.Tree.open("tree.json")
    whole = {full_name(tree, column.name) for column in tree.columns}
    assert {".".join([*steps, name]) for name in "ab"} <= whole
