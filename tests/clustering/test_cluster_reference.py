"""Clusters against scikit-learn, and against all pairs of rows."""

import random
from collections import Counter

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

import sqldecomp
from tests.support import reference
from tests.support.tables import numbered

DOUBLE = "DOUBLE PRECISION"


def scattered(rows=150):
    rng = random.Random(4)
    return [
        (
            rng.gauss(3 * (i % 3), 2),
            rng.gauss(1e6, 50),
            rng.gauss(9, 1) if rng.random() < 0.6 else None,
        )
        for i in range(rows)
    ]


def kmeans(points, centres):
    return KMeans(len(centres), init=np.array(centres), n_init=1, tol=0).fit(points)


def assert_matches(found, points, fitted):
    assert [c.rows for c in found.clusters] == np.bincount(fitted.labels_).tolist()
    assert found.inertia == pytest.approx(fitted.inertia_, rel=1e-9)
    expected = silhouette_score(points - points.mean(axis=0), fitted.labels_, metric="sqeuclidean")
    assert found.silhouette == pytest.approx(expected, abs=1e-9)


def labels_of(engine, found):
    return engine.column(f"SELECT cluster - 1 FROM ({found.sql()}) AS labelled ORDER BY id")


@pytest.mark.parametrize("scale", [False, True])
def test_omega_matches_scikit_learn(engine, scale):
    rows = scattered()
    engine.create("t", {"id": "INTEGER", "a": DOUBLE, "b": DOUBLE, "c": DOUBLE}, numbered(rows))
    centres = [dict(zip("abc", row, strict=True)) for row in rows[:3]]
    options = {"omega": {"c": -20}, "centres": centres, "scale": scale, "exclude": ["id"]}
    found = sqldecomp.cluster(engine.source, method="omega", **options)
    values = np.array(rows, dtype=float)
    scales = np.nanstd(values, axis=0) if scale else 1
    points = np.nan_to_num(values, nan=-20) / scales
    fitted = kmeans(points, points[:3])
    assert labels_of(engine, found) == fitted.labels_.tolist()
    assert_matches(found, points, fitted)
    centres = np.array([list(cluster.centre.values()) for cluster in found.clusters])
    assert centres == pytest.approx(fitted.cluster_centers_ * scales, abs=1e-6)


def test_the_baseline_matches_scikit_learn(engine):
    rng = random.Random(1)
    pools = [["x", "y", None, "z", "w"], [7, 3, 5, None, 1, 9, 2], list("abcdefghijkl")]
    rows = [tuple(rng.choices(p, range(len(p), 0, -1))[0] for p in pools) for _ in range(200)]
    engine.create("t", {"id": "INTEGER", "a": "TEXT", "b": "INTEGER", "c": "TEXT"}, numbered(rows))
    indexes = []
    for values in zip(*rows, strict=True):
        counts = Counter(values)
        order = sorted(counts, key=lambda v: (-counts[v], v is not None, v))
        indexes.append([order.index(value) for value in values])
    points, starts = (
        np.array(indexes, float).T,
        [(0.13, 0.71, 1.37), (2.9, 4.3, 2.11), (1.7, 1.9, 8.3)],
    )
    centres = [dict(zip("abc", start, strict=True)) for start in starts]
    found = sqldecomp.cluster(engine.source, method="baseline", centres=centres, exclude=["id"])
    fitted = kmeans(points, starts)
    assert_matches(found, points, fitted)
    # Equal means and equal homogeneity need equal members, and a label that is not scored.
    means = np.array([list(cluster.centre.values()) for cluster in found.clusters])
    assert means == pytest.approx(fitted.cluster_centers_, abs=1e-8)
    members = [[r for r, j in zip(rows, fitted.labels_, strict=True) if j == i] for i in range(3)]
    expected = [float(reference.homogeneity(cluster)) for cluster in members]
    assert [cluster.homogeneity for cluster in found.clusters] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("method", "setting", "sparse"), [("delta", 2.5, 0), ("omega", -7, 0), ("delta", 2.5, 18)]
)
@pytest.mark.slow
def test_the_silhouette_from_sums_is_that_of_all_pairs(engine, method, setting, sparse):
    rng = random.Random(2)
    rows = [(a, c, rng.choice(["x", "y", "y", None])) for a, _, c in scattered(80)]
    columns = {"a": DOUBLE, "b": DOUBLE, "c": "TEXT"}
    for n in range(sparse):  # Of so many, a distance skips those that its centre lacks.
        columns[f"s{n}"] = DOUBLE if n % 2 else "TEXT"
        values = [rng.gauss(0, 1) if n % 2 else "xy"[i % 2] for i in range(80)]
        rows = [
            (*row, values[i] if i % 3 == n % 3 and (i + n) % 7 else None)
            for i, row in enumerate(rows)
        ]
    engine.create("t", {"id": "INTEGER", **columns}, numbered(rows))
    options = {"method": method, method: setting, "scale": False, "quote_small": True}
    found = sqldecomp.cluster(engine.source, k=3, starts=3, exclude=["id"], **options)
    assert bool(found.space.skipped) == bool(sparse)
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    distance = getattr(sqldecomp, f"{method}_distance")
    pairs = [[distance(one, other, setting) ** 2 for other in records] for one in records]
    labels = labels_of(engine, found)
    assert found.silhouette == pytest.approx(silhouette_score(pairs, labels, metric="precomputed"))
    if method == "delta":
        centres = [found.clusters[label].centre for label in labels]
        costs = [distance(r, c, setting) ** 2 for r, c in zip(records, centres, strict=True)]
        assert found.inertia == pytest.approx(sum(costs))
