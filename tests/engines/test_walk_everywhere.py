"""Each engine's way of walking documents finds the same elements, however awkward they are."""

import json

import pytest

import sqldecomp
from sqldecomp.counting.cells import walked
from sqldecomp.documents.walk import goes_deep
from sqldecomp.sqlgen.dialect import get_dialect
from tests.engines.test_json_everywhere import OTHERS, create, differences, figures
from tests.support import EMULATED
from tests.support.engines import DuckDB


def awkward(i):
    deep = i % 2
    for level in range(12):
        deep = {"in": deep, "level": level}
    pairs = [{"key": key, "value": n} for n, key in enumerate("ab"[: i % 3] + "a" * (i % 21 == 2))]
    items = [None, 7, [1, [2]], {}, {"tags": ["x"], "n": i % 2}, {"n": 0.0001}][: i % 7]
    orders = [{"pairs": pairs, "grid": [[1, 2], [i % 2]]}, {"pairs": pairs[::-1], "grid": []}]
    empty = [{}, [], None, ""][i % 4]
    arrays = {"pairs": pairs, "items": items, "orders": orders}
    return {"deep": deep, **arrays, "empty": empty, "a/b": {"~0": i % 3}}


@pytest.mark.parametrize("other", OTHERS + EMULATED)
def test_awkward_documents_are_counted_as_on_duckdb(other, request, tmp_path, monkeypatch):
    if not goes_deep(get_dialect(request.getfixturevalue(other).dialect)):
        monkeypatch.setattr(walked, "DEEPEST", walked.MAX_DEPTH)
    texts = [json.dumps(awkward(i), indent=i % 2 or None) for i in range(42)]
    texts += ['\n {"empty": {"n": 1}}', "[1, {}]", "7", "null", "{", "", None] * 2
    trees = []
    for engine in (request.getfixturevalue(other), DuckDB(tmp_path / "home.duckdb")):
        create(engine, "texts", texts)
        trees.append(sqldecomp.split(engine.source, "texts", expand="payload", by="kind"))
    ours, theirs = trees
    assert theirs.root.tallies["payload.pairs.a"].present == 28
    assert differences(figures(ours), figures(theirs)) == []
    assert differences(schemas(ours), schemas(theirs)) == []


def schemas(tree):
    """Describe each node's typed columns and unread values, whatever the case of its names."""
    found = {(n.name, o.name): o for n in tree.nodes for o in n.outputs}
    found |= {n.name: n.unread for n in tree.nodes}
    return {key: repr(described).lower() for key, described in found.items()}
