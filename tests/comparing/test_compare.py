"""`compare` reports what the methods give by themselves."""

import json

import pytest
from sklearn.metrics import adjusted_rand_score

import sqldecomp
from tests.support.tables import create_pets, numbered


@pytest.mark.slow
def test_each_run_is_that_of_the_method_alone(pets):
    found = sqldecomp.compare(pets.source, segments=3, exclude=["id"])
    assert [run.method for run in found.runs] == ["treegrow", "homogeneity", "kinds", "baseline"]
    for run in found.runs:
        options = {"method": run.method, "exclude": ["id"]}
        if run.method == "baseline":
            alone = sqldecomp.cluster(pets.source, k=3, **options)
        else:
            alone = sqldecomp.split(pets.source, segments=3, min_size=run.min_size, **options)
        assert run.homogeneity == alone.homogeneity
        assert run.silhouette == getattr(alone, "silhouette", None)
        assert (run.segments, run.queries > 0) == (3, True)
    assert json.loads(json.dumps(found.to_dict())) == found.to_dict()


def test_hard_limits_give_the_published_table(public_data):
    found = sqldecomp.compare(public_data / "titanic.csv", methods="treegrow", min_size="10%,35%")
    assert [(run.segments, run.homogeneity.mean) for run in found.runs] == [
        (7, pytest.approx(0.4829358034199033)),
        (2, pytest.approx(0.4509621293240166)),
    ]


def test_structure_weights_show_how_segments_change(duckdb):
    # Values tell one story, and presence another.
    rows = [
        ("ab"[i % 2], "xy"[i % 2] if i % 7 else "z", *[i if i % 3 else None] * 2)
        for i in range(120)
    ]
    columns = {"id": "INTEGER", "a": "TEXT", "b": "TEXT", "c_id": "INTEGER", "d_id": "INTEGER"}
    duckdb.create("t", columns, numbered(rows))
    found = sqldecomp.compare(duckdb.source, structure_weights=[0, 1], exclude=["id"])
    before, after = found.structure_weights
    assert (found.runs, len(before.segments), len(after.segments)) == ([], 2, 4)
    labels = [
        [next(s.name for s in w.segments if i in members[s.name]) for i in range(120)]
        for w in (before, after)
        for members in [
            {s.name: duckdb.column(f"SELECT id FROM t WHERE {s.where}") for s in w.segments}
        ]
    ]
    assert after.agreement == pytest.approx(adjusted_rand_score(*labels))
    assert [sum(row) for row in after.overlaps] == [s.rows for s in after.segments]


def test_the_command(duckdb, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    create_pets(duckdb)
    command = "compare", duckdb.source, "--exclude", "id"
    out = (
        cli(*command, "--segments", "2,9", "--method", "kinds", "--structure-weights", "1,1")
        .ok()
        .out
    )
    assert " of 9" in out
    assert "as before" in out
    assert max(map(len, out.splitlines())) <= 80
    cli(*command, "--segments", "3", "--min-size", "5%,9%").assert_error(2, "--segments")
    cli(*command, "--method", "omega").assert_error(2, "no method")
    cli(*command, "--structure-weights", "1,x").assert_error(2, "--structure-weights")
