"""A tree labels a data frame by its very rules, and is one itself."""

import json

import pandas as pd
import polars as pl
import pytest

import sqldecomp
from tests.support.tables import create_counted

PAYLOADS = [{"kind": "view", "url": "a"}] * 8 + [{"kind": "buy", "amount": 3}] * 6


@pytest.fixture
def frame():
    return pd.DataFrame({"type": ["view"] * 8 + ["buy"] * 6, "n": [None] * 8 + [3] * 6})


def test_labels_follow_the_index_and_the_scope(frame):
    tree = sqldecomp.split(frame, by="type", where="n IS NULL OR n IN (SELECT 3)")
    later = pd.DataFrame({"n": [3, 4, None, 3], "type": ["buy", "buy", "view", None]})
    later.index = [7, 7, 2, 0]
    expected = ["buy", None, "view", "other"]
    labels = tree.label(later)
    assert (labels.tolist(), labels.index.tolist()) == (expected, [7, 7, 2, 0])
    assert tree.label(later.set_index("type")).tolist() == expected
    assert tree.label(pl.from_pandas(later)).to_list() == expected
    assert tree.label(later[:0]).tolist() == []
    assert tree.label(later.assign(type=float("nan"))).tolist() == ["other", None, "other", "other"]
    with pytest.raises(sqldecomp.InputError, match="the frame has no type"):
        tree.label(later[["n"]])
    with pytest.raises(sqldecomp.InputError, match="pandas, Polars or Arrow"):
        tree.label("events.csv")


@pytest.mark.slow
def test_payloads_may_be_text_dicts_or_structs(engine):
    type_ = {"duckdb": "JSON", "postgres": "JSONB"}[engine.dialect]
    create_counted(engine, {"p": type_}, {(json.dumps(p),): PAYLOADS.count(p) for p in PAYLOADS})
    tree = sqldecomp.split(engine.source, expand=["p"], by="p.kind", exclude=["id"])
    tree = sqldecomp.edit(tree, engine.source, add={"first": "id = 0 AND (p ->> 'url') = 'a'"})
    payloads = [*PAYLOADS, {"kind": "new"}, None]
    expected = ["first", *(p["kind"] for p in PAYLOADS[1:]), "other", "other"]
    ids = range(len(payloads))
    for column in (payloads, [p and json.dumps(p) for p in payloads]):
        assert tree.label(pd.DataFrame({"id": ids, "p": column})).tolist() == expected
    structs = pl.from_dicts([{"id": n, "p": p} for n, p in enumerate(payloads)])
    assert tree.label(structs).to_list() == expected


def test_codes_that_pandas_read_as_floats_are_the_trees_texts():
    tree = sqldecomp.split(pd.DataFrame({"area": ["10", "20"] * 6}), by="area")
    labels = tree.label(pd.DataFrame({"area": [20, None, 10]}))
    assert labels.tolist() == ["area_20", "other", "area_10"]


def test_segments_as_a_frame_and_their_facts(frame):
    tree = sqldecomp.split(frame, by="type")
    for table in (tree.to_frame(), pd.DataFrame(tree.segments)):
        assert table[["name", "rows"]].values.tolist() == [["view", 8], ["buy", 6], ["other", 0]]
    tree.save("tree.json")
    for same in (tree, sqldecomp.Tree.open("tree.json")):
        facts = same.node("buy").facts
        assert (facts["own"], facts["constant"]) == (["n"], {"type": "buy", "n": "3"})
        assert same.node("view").facts["always_null"] == ["n"]
