"""Seeded tables with known kinds, or with none, as pandas frames."""

import numpy as np
import pandas as pd

SHARES = (0.45, 0.25, 0.15, 0.08, 0.05, 0.02)
SPARSE_COLUMNS = 14
STRAY_NULLS = 0.03
READINGS = {
    "presence": "kinds differ only in which columns are filled",
    "both": "kinds differ in which columns are filled, and in the values",
    "own columns": "each kind fills two columns of its own, and shares two with others",
}


def planted(seed, reading="both", *, rows=6000, noise=0, timestamps=False):
    """Return a frame and each row's kind, which no column names. Kind 5 is the rarest."""
    rng = np.random.default_rng(seed)
    kinds = rng.permutation(np.searchsorted(np.cumsum(SHARES), (np.arange(rows) + 0.5) / rows))
    columns = {}
    for index, filled in enumerate(_filled(rng, reading).T):
        values = _values(rng, index, kinds if reading != "presence" else np.zeros_like(kinds))
        columns[f"c{index}"] = values.where(filled[kinds] & (rng.random(rows) >= STRAY_NULLS))
    frame = pd.concat([pd.DataFrame(columns), noise_table(seed + 1000, rows, noise)], axis=1)
    if timestamps:
        seconds = rng.integers(0, 365 * 86_400, rows)
        frame["created_at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s")
        frame["loaded_at"] = frame.created_at + pd.to_timedelta(rng.integers(0, 3600, rows), "s")
    return frame, kinds


def _filled(rng, reading):
    """For each kind, which columns it fills. Any two kinds differ in at least three."""
    count = len(SHARES)
    if reading == "own columns":
        shared = [np.arange(count) % 2 == 0, np.arange(count) < count // 2]
        return np.column_stack([np.eye(count, dtype=bool).repeat(2, axis=1), *shared])
    while True:
        filled = rng.random((count, SPARSE_COLUMNS)) < 0.4
        apart = (filled[:, None] != filled).sum(axis=2)[np.triu_indices(count, 1)]
        if apart.min() >= 3 and filled.any(axis=0).all():
            return filled


def _values(rng, index, kinds):
    """Numbers around each kind's own mean, or labels with each kind's own frequencies."""
    if index % 2:
        return pd.Series(rng.normal(rng.uniform(20, 80, len(SHARES))[kinds], 10).round(2))
    odds = rng.dirichlet(np.ones(4), len(SHARES)).cumsum(axis=1)[kinds]
    return _labels((rng.random((len(kinds), 1)) > odds[:, :-1]).sum(axis=1))


def _labels(codes):
    return pd.Series(np.array([f"v{n}" for n in range(codes.max() + 1)], dtype=object)[codes])


def noise_table(seed, rows, columns=8, *, duplicate=False):
    """Independent columns of several sorts. With `duplicate`, the seed picks one to repeat."""
    rng = np.random.default_rng(seed)
    sorts = [
        lambda: _labels(rng.integers(0, rng.integers(3, 9), rows)),
        lambda: pd.Series(rng.normal(50, 10, rows).round(2)),
        lambda: pd.Series(rng.random(rows) < 0.5),
        lambda: _labels(rng.integers(0, 4, rows)).where(rng.random(rows) < 0.7),
        lambda: pd.Series(rng.poisson(3, rows)),
        lambda: pd.Series(rng.exponential(100, rows).round(2)).where(rng.random(rows) < 0.4),
        lambda: _labels(np.minimum(rng.geometric(0.3, rows), 20)),
        lambda: pd.Series(rng.random(rows) < 0.05),
    ]
    frame = pd.DataFrame({f"n{i}": sorts[i % len(sorts)]() for i in range(columns)})
    if duplicate:
        frame["again"] = frame[f"n{seed % columns}"]
    return frame


def two_kinds(seed, rows=2000, share=0.5, noise=4):
    """Three columns are filled in one kind and NULL in the other. Nothing else differs."""
    rng = np.random.default_rng(seed)
    filled = rng.random(rows) < share
    frame = noise_table(seed + 1000, rows, noise)
    for index in range(3):
        frame[f"c{index}"] = _values(rng, index, np.zeros(rows, dtype=int)).where(filled)
    return frame, filled


def lettered(kinds, optional=(), seed=0):
    """Rows of {the letters of the columns that a kind fills: its rows}, with optional groups."""
    rng = np.random.default_rng(seed)
    rows = []
    for letters, count in kinds.items():
        for _ in range(count):
            added = "".join(group for group in optional if rng.random() < 0.4)
            rows.append({letter: rng.random() for letter in letters + added})
    return pd.DataFrame(rows)


def for_duckdb(frame):
    """The frame as DuckDB 1.4.0 takes it, which is older than pandas 3's `str`."""
    return frame.astype({name: "string" for name, type in frame.dtypes.items() if type == "str"})


def labels_of(tree, frame):
    """Each row's segment, by the tree's own rules."""
    import duckdb

    cases = " ".join(f"WHEN {leaf.where} THEN {i}" for i, leaf in enumerate(tree.segments))
    with duckdb.connect() as connection:
        connection.register("frame", for_duckdb(frame))
        return connection.sql(f"SELECT CASE {cases} END AS s FROM frame").fetchnumpy()["s"]


def has_own_segment(labels, members, share=0.8):
    """Whether one segment holds this share of these rows, and is as much theirs."""
    inside = labels == np.bincount(labels[members]).argmax()
    return bool((inside & members).sum() >= share * max(members.sum(), inside.sum()))


def long_tail(seed, rows=60_000, kinds=40, *, tag=False, placeholders=False):
    """Kinds with shares of rank^-1.3. Each fills 4 to 8 of 60 columns, with 2% stray NULLs."""
    rng = np.random.default_rng(seed)
    shares = np.arange(1, kinds + 1) ** -1.3
    truth = rng.choice(kinds, rows, p=shares / shares.sum())
    fills = np.array([rng.permutation(60) < rng.integers(4, 9) for _ in range(kinds)])
    columns = {"event_type": np.array([f"Kind{n}Done" for n in range(kinds)])[truth]} if tag else {}
    for index in range(60):
        days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), "D")
        values, filler = [
            (pd.Series(rng.exponential(50, rows).round(2)), 0),
            (_labels(rng.integers(0, 5, rows)), ("", "N/A")[index % 8 > 3]),
            (pd.Series(rng.integers(1, 30, rows), dtype="Int64"), (-1, 0)[index % 8 > 3]),
            (pd.Series(days), pd.Timestamp("1900-01-01")),
        ][index % 4]
        filled = fills[truth, index] & (rng.random(rows) >= 0.02)
        columns[f"c{index}"] = (
            values.where(filled, filler) if placeholders else values.where(filled)
        )
    return pd.DataFrame(columns), truth


def kinds_found(labels, truth):
    """Count the kinds of which one segment holds 90% of the rows, and is 90% theirs."""
    return sum(has_own_segment(labels, truth == kind, 0.9) for kind in np.unique(truth))
