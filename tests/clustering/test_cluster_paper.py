"""The second paper's examples, unscaled, and the public distances."""

import pytest

import sqldecomp

COLUMNS = {"id": "TEXT", "price": "DOUBLE PRECISION", "size": "INTEGER", "fee": "INTEGER"}
TRADES = {
    "A": (102.5, 200, 190),
    "B": (99, 2000, None),
    "C": (102, 250, None),
    "D": (15, 1000, 10),
    "E": (16, 1200, 20),
    "F": (15.5, 1100, None),
    "G": (15, 100, 10),
    "H": (15, 100, None),
    "I": (20, 500, None),
}
RAW = {"exclude": ["id"], "scale": False, "quote_small": True}


def trade(id):
    return dict(zip(["price", "size", "fee"], TRADES[id], strict=True))


def create(engine, ids):
    engine.create("trades", COLUMNS, [(id, *TRADES[id]) for id in ids])


def labelled(engine, found, column):
    return dict(engine.fetch(f"SELECT id, {column} FROM ({found.sql()}) AS labelled"))


@pytest.mark.parametrize(
    ("ids", "origin", "method", "setting", "expected"),
    [
        ("DEF", "D", "omega", -1, {"E": 200.252, "F": 100.604}),
        ("GHI", "H", "omega", -1000, {"G": 1010, "I": 400.031}),
        ("DEF", "D", "delta", 500, {"E": 200.252, "F": 509.902}),
        ("DEF", "D", "delta", 300, {"E": 200.252, "F": 316.228}),  # D is nearer E
        ("GHI", "H", "delta", 300, {"G": 300, "I": 400.031}),  # H is nearer G
    ],
)
def test_distances_in_sql_and_in_python(engine, ids, origin, method, setting, expected):
    create(engine, ids)
    options = {"method": method, method: {"fee": setting}, "centres": [trade(origin)], **RAW}
    found = sqldecomp.cluster(engine.source, iterations=0, **options)
    distances = labelled(engine, found, "cluster_distance")
    assert distances == pytest.approx({origin: 0, **expected}, abs=5e-4)
    assert found.inertia == pytest.approx(sum(d**2 for d in distances.values()), rel=1e-12)
    function = getattr(sqldecomp, f"{method}_distance")
    in_python = {id: function(trade(origin), trade(id), {"fee": setting}) for id in ids}
    assert in_python == pytest.approx(distances, rel=1e-12)


@pytest.mark.parametrize(("size", "partner", "fee"), [(250, "A", 190), (1000, "B", None)])
def test_example_1(engine, size, partner, fee):
    create(engine, "ABC")
    engine.run(f"UPDATE trades SET size = {size} WHERE id = 'C'")
    found = sqldecomp.cluster(engine.source, k=2, starts=10, delta={"fee": 700}, **RAW)
    assert {id for id, label in labelled(engine, found, "cluster").items() if label == 1} == {
        "C",
        partner,
    }
    # With A, a fee of 190 and no fee cost the same, and the mean wins.
    assert found.clusters[0].centre["fee"] == fee


def test_omega_lies_outside_the_range(duckdb, cli):
    create(duckdb, "DEF")
    command = "cluster", duckdb.source, "--method", "omega", "-k", "2"
    cli(*command, "--omega", "fee=15").assert_error(2, "inside the range", "such as 9")
    assert {a["column"]: a["omega"] for a in cli(*command, "--json").json()["axes"]}["fee"] == 9


def test_categories_and_missing_keys_in_the_public_distances():
    a, b = {"side": "buy", "open": True, "fee": 3}, {"side": "sell", "open": True, "note": "x"}
    assert sqldecomp.delta_distance(a, b, 2) == pytest.approx(3)
    assert sqldecomp.omega_distance(a, b, -2) == pytest.approx(27**0.5)
    with pytest.raises(sqldecomp.InputError, match="'note'"):
        sqldecomp.delta_distance(a, b, {"fee": 1})
