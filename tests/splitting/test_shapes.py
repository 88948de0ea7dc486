"""With no column to name them, kinds are found by the columns that they fill."""

import itertools
import json
from pathlib import Path

import duckdb as duckdb_module
import numpy as np
import pandas as pd
import pytest

import sqldecomp
from tests.support import SAMPLE, planted
from tests.support.checks import assert_counts_exact, assert_views_partition, outline
from tests.support.planted import for_duckdb, kinds_found, labels_of, lettered
from tests.support.tables import create_counted, create_from_frame, named, rows_by_name, sizes


@pytest.mark.parametrize(("seed", "placeholders"), [(0, False), (1, True)])
@pytest.mark.slow
def test_a_long_tail(seed, placeholders):
    frame, truth = planted.long_tail(seed, 8000, 16, placeholders=placeholders)
    tree = sqldecomp.split(frame)
    assert (kinds_found(labels_of(tree, frame), truth), len(named(tree))) == (16, 16)
    assert tree.node("other").rows < 0.005 * tree.rows


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_every_possible_shape_meets_exactly_one_rule(seed):
    frame, _ = planted.planted(seed, "presence", rows=1500)
    tree = sqldecomp.split(frame, segments=(None, None, 4, 8)[seed])
    tree.save("tree.json")
    usual = frame.apply(lambda column: column.dropna().iloc[0])
    shapes = np.array(list(itertools.product([False, True], repeat=frame.shape[1])))
    every = pd.DataFrame([usual] * len(shapes)).astype(frame.dtypes).where(shapes)
    assert sqldecomp.Tree.open("tree.json").to_json() == tree.to_json()
    met = " + ".join(f"COALESCE({leaf.where}, FALSE)::INT" for leaf in tree.segments)
    with duckdb_module.connect() as connection:
        connection.register("every", for_duckdb(every))
        assert connection.sql(f"SELECT DISTINCT {met} FROM every").fetchall() == [(1,)]


@pytest.mark.slow
def test_the_same_kinds_on_every_engine(any_engine):
    frame = lettered({"abc": 60, "cde": 40, "fg": 6, "ac": 2}, optional=["x"])
    create_from_frame(any_engine, frame)
    tree = sqldecomp.split(any_engine.source, "t", exclude="id")
    assert sizes(tree) == [6, 40, 62]
    assert outline(tree) == outline(sqldecomp.split(frame.iloc[::-1].reset_index(drop=True)))
    result = sqldecomp.views(tree, any_engine.source)
    assert_counts_exact(any_engine, "t", tree, result)
    any_engine.insert("t", [(900, *[None] * 8), (901, *[0.5] * 8)])
    assert_views_partition(any_engine, "t", tree, result)
    assert any_engine.count("t", tree.node("other").where) == 1


def test_a_kind_never_seen_goes_to_other():
    tree = sqldecomp.split(lettered({"sab": 300, "scd": 200, "tef": 100}))
    new = lettered({"s": 1, "st": 1, "t": 1}).reindex(columns=list("sabcdtef"))
    assert [tree.segments[label].name for label in labels_of(tree, new)][:2] == ["other"] * 2


@pytest.mark.parametrize("optional", [["x"], ["xy"], ["xy", "z"], ["xyz"]])
def test_optional_parts_make_no_kinds(optional):
    assert sizes(sqldecomp.split(lettered({"abc": 500, "cde": 300}, optional))) == [300, 500]


def test_parts_that_exclude_each_other_do():
    assert sizes(sqldecomp.split(lettered({"ab": 300, "ac": 200, "ad": 100, "a": 150}))) == [
        100,
        150,
        200,
        300,
    ]


def test_segments_merges_the_nearest_kinds():
    frame = lettered({"abcd": 300, "abce": 100, "wxyz": 200})
    assert sizes(sqldecomp.split(frame)) == [100, 200, 300]
    assert sizes(sqldecomp.split(frame, segments=2)) == [200, 400]


def test_names_come_from_own_columns():
    frame = lettered({"ab": 300, "cd": 200}).rename(columns={"a": "vaccineCode", "c": "ParentId"})
    assert rows_by_name(sqldecomp.split(frame)) == {
        "has_vaccine_code": 300,
        "has_d": 200,
        "other": 0,
    }


@pytest.mark.exhaustive("spark", "trino")
def test_null_names_the_placeholders_of_a_database(any_engine):
    columns = {"a": "TEXT", "b": "INTEGER", "c": "TEXT", "d": "INTEGER"}
    counts = {("x", 1, "void", 99): 30, ("void", 99, "y", 2): 20, ("x", 1, None, None): 10}
    create_counted(any_engine, columns, counts)
    tree = sqldecomp.split(any_engine.source, "t", null=["void", "99"], exclude="id")
    assert rows_by_name(tree) == {"has_a": 40, "has_c": 20, "other": 0}
    tree.save("tree.json")
    result = sqldecomp.views("tree.json", any_engine.source, narrow=True)
    assert_counts_exact(any_engine, "t", tree, result)
    assert any_engine.columns("t_has_a") == ["id", "a", "b"]
    assert sqldecomp.check("tree.json", any_engine.source, views=True).findings == []


def test_a_zero_among_real_amounts_stays_a_value():
    frame = pd.DataFrame(
        {
            "type": ["sale"] * 100 + ["visit"] * 100,
            "amount": [n % 10 for n in range(100)] + [0] * 100,
            "page": ["N/A"] * 100 + list("ab") * 50,
        }
    )
    segments = sqldecomp.split(frame).to_dict()["segments"]
    assert [segment["facts"]["own"] for segment in segments] == [["amount"], ["page"], []]
    assert segments[0]["columns"]["amount"]["present"] == 100


def test_null_names_the_placeholders_of_a_frame_or_parquet_file():
    frame = lettered({"ab": 30, "cd": 20}).fillna(7.0)
    frame.to_parquet("t.parquet")
    for source in (frame, "t.parquet"):
        tree = sqldecomp.split(source, null="7")
        assert rows_by_name(tree) == {"has_a": 30, "has_c": 20, "other": 0}


@pytest.mark.slow
def test_a_column_that_other_kinds_require_is_no_option():
    tree = sqldecomp.split(SAMPLE, exclude="event_type")
    assert sizes(tree) == pytest.approx([324, 393, 699, 724, 993, 1867], abs=3)


def test_either_of_two_columns_in_every_kind_is_an_option():
    frame = lettered({"abcu": 570, "abcn": 30, "pu": 850, "pn": 50})
    assert sizes(sqldecomp.split(frame)) == [600, 900]


def test_a_kind_with_nothing_of_its_own_is_not_taken_for_strays():
    tree = sqldecomp.split(lettered({"eabc": 380, "ep": 560, "e": 50, "exy": 6}))
    assert rows_by_name(tree) == {
        "has_p": 560,
        "has_a": 380,
        "no_p_no_a_no_x": 50,
        "has_x": 6,
        "other": 0,
    }


def test_kinds_under_the_minimum_size_go_to_other():
    tree = sqldecomp.split(lettered({"abc": 300, "def": 200, "abxy": 40}), min_size=100)
    assert [leaf.rows for leaf in tree.segments] == [300, 200, 40]
    assert tree.segments[-1].rest


def test_amounts_that_are_0_together_make_no_kind():
    frame = lettered({"ab": 300, "cd": 200})
    for name in ("discount", "rebate", "points"):
        frame[name] = np.where(frame.index < 120, 1 + frame.index % 30, 0)
    assert sizes(sqldecomp.split(frame)) == [200, 300]


def test_variants_under_a_path_too_long_to_name_make_no_kinds(duckdb):
    def claim(keys):
        variant = {"responsible_party_contact_details": dict.fromkeys(keys, 1)}
        return {"claim": {"adjudication_of_the_first_insurer": variant}}

    records = [{"room": 1, "bed": 1}] * 120 + [claim("ab"), claim("cd")] * 40
    Path("t.jsonl").write_text("\n".join(json.dumps({"body": r}) for r in records))
    sqldecomp.load("t.jsonl", duckdb.source, "t")
    assert sizes(sqldecomp.split(duckdb.source, "t", no_expand=True)) == [80, 120]
