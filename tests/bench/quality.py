"""How good the trees are, with default settings: `python -m tests.bench.quality [PART...]`.

Prints Markdown tables, and exits with 1 if a target is missed. The public data sets are read from
the folder in SQLDECOMP_TEST_DATA. docs/benchmarks.md explains the measures.
"""

import argparse
import os
import sys
from itertools import product
from pathlib import Path
from statistics import fmean

import duckdb
from sklearn.metrics import adjusted_mutual_info_score as ami

import sqldecomp
from tests.support import planted

# Weighted homogeneity of k-modes (best of ten starts), with as many clusters as treeGrow's leaves.
K_MODES = {
    "titanic": 0.5328,
    "mushroom": 0.8196,
    "soybean": 0.8385,
    "hypothyroid": 0.8044,
    "credit_g": 0.6343,
    "birds": 0.5219,
    "rodents": 0.4323,
}
# AMI of k-means (true k, ten starts) on one-hot and rank features.
K_MEANS = {
    "mushroom": 0.545,
    "soybean": 0.723,
    "anneal": 0.312,
    "splice": 0.589,
    "iris": 0.663,
    "wine": 0.911,
    "ecoli": 0.553,
    "segment": 0.594,
    "pendigits": 0.704,
    "penguins": 0.592,
}
# The column that names the kind, its copies, and the AMI to reach without them.
REAL_KINDS = {
    "fhir": ("resourceType", ["meta.profile"], 0.95),
    "statsbomb.json.gz": ("type.name", ["type.id"], 0.65),
    "osm.xml.gz": ("name()", [], 0.95),
    "loans.csv.gz": ("application_type", [], 0.95),
    "webhooks.jsonl.gz": ("event", [], None),
    "olive.csv": ("area", ["region"], None),
}
LONG_TAIL_COPIES = 167
PLANTED_SEEDS = 5
WIDE_NOISE_RUNS = 10
NOISE_RUNS = {50: 80, 200: 40, 2000: 24, 50_000: 8, 1_000_000: 4}


def header(*titles):
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells):
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def segments_of(tree):
    return len(tree.root.named_leaves())


def public_file(name):
    return str(Path(os.environ["SQLDECOMP_TEST_DATA"]).expanduser() / f"{name}.csv")


def homogeneity():
    titles = ("treeGrow", "`homogeneity`", "k-modes", "treeGrow, plain", "`homogeneity`, plain")
    header("table", "segments", "unsplit", *titles)
    gained, baseline, reachable, ahead = 0, 0, 0, True
    for name, mark in K_MODES.items():
        rival = sqldecomp.split(public_file(name), method="treegrow", min_size="5%")
        count = len(rival.segments)
        tree = sqldecomp.split(
            public_file(name), method="homogeneity", min_size="5%", segments=count
        )
        ours, theirs = tree.homogeneity, rival.homogeneity
        row(name, count, ours.root, theirs.weighted, ours.weighted, mark, theirs.mean, ours.mean)
        gained += ours.weighted - ours.root
        baseline += theirs.weighted - ours.root
        reachable += mark - ours.root
        ahead &= ours.weighted >= theirs.weighted and ours.mean >= theirs.mean
        ahead &= segments_of(tree) == count
    row("**lift**", "", 0.0, baseline / reachable, gained / reachable, 1.0, "", "")
    return {"never below treeGrow": ahead, "lift of 0.95": gained / reachable >= 0.95}


def classes():
    header(
        "table",
        "classes",
        "`kinds`, true k",
        "`kinds`, own k",
        "its segments",
        "told by",
        "k-means",
    )
    scores, sizes = [], []
    for name, mark in K_MEANS.items():
        with duckdb.connect() as connection:
            frame = connection.read_csv(public_file(name), header=True, sample_size=-1).df()
        [label] = [c for c in frame if c.lower() in ("class", "species")]
        truth = frame[label]
        frame = frame.drop(columns=[label, "Instance_name"], errors="ignore")
        told, own = (sqldecomp.split(frame, segments=k) for k in (truth.nunique(), None))
        scores.append([ami(truth, planted.labels_of(tree, frame)) for tree in (told, own)])
        sizes.append(segments_of(own))
        row(name, truth.nunique(), *scores[-1], sizes[-1], own.basis, mark)
    told, own = map(fmean, zip(*scores, strict=True))
    row("**mean**", "", told, own, f"{fmean(sizes):.1f}", "", fmean(K_MEANS.values()))
    return {
        "AMI of 0.58 with the true k": told >= 0.58,
        "AMI of 0.563 with its own": own >= 0.563,
        "at most 6 segments": fmean(sizes) <= 6,
    }


def kinds():
    header("kinds differ in", "also", "mean AMI", "least AMI", "segments", "2% kind found")
    extras = {
        "4 noise columns": {"noise": 4},
        "100 noise columns": {"noise": 100},
        "4 noise columns, 2 timestamps": {"noise": 4, "timestamps": True},
    }
    targets = {}
    for reading in planted.READINGS:
        for extra, options in extras.items():
            scores, sizes, found = [], [], 0
            for seed in range(PLANTED_SEEDS):
                frame, truth = planted.planted(seed, reading, **options)
                tree = sqldecomp.split(frame)
                labels = planted.labels_of(tree, frame)
                scores.append(ami(truth, labels))
                sizes.append(segments_of(tree))
                found += planted.has_own_segment(labels, truth == truth.max())
            span = "–".join(map(str, sorted({min(sizes), max(sizes)})))
            row(reading, extra, fmean(scores), min(scores), span, f"{found} of {len(scores)}")
            targets[f"AMI of 0.98: {reading}, {extra}"] = fmean(scores) >= 0.98
            targets[f"the 2% kind: {reading}, {extra}"] = found == len(scores)
    return targets


def real():
    header("file", "kind column", "kinds", "with it", "segments", "without it", "segments")
    targets = {}
    for file, (column, copies, bar) in REAL_KINDS.items():
        with duckdb.connect() as connection:
            sqldecomp.load(Path(os.environ["SQLDECOMP_TEST_DATA"], file), connection, "t")
            trees = [sqldecomp.split(connection, "t", exclude=e) for e in ([], [column, *copies])]
            frame = connection.table("t").df()
        told, untold = (ami(frame[column], planted.labels_of(tree, frame)) for tree in trees)
        sizes = [segments_of(tree) for tree in trees]
        row(file, f"`{column}`", frame[column].nunique(), told, sizes[0], untold, sizes[1])
        targets[f"{file}: its kind column is found"] = trees[0].kind_column == column
        if bar:
            targets[f"{file}: 0.98 with it, {bar} without"] = told >= 0.98 and untold >= bar
    return targets


def long_tail():
    header("rows", "kind column", "absence", "kinds found", "segments", "AMI")
    targets = {}
    for copies, tag, placeholders in product((1, LONG_TAIL_COPIES), (True, False), (False, True)):
        frame, truth = planted.long_tail(copies, tag=tag, placeholders=placeholders)
        with duckdb.connect() as connection:
            connection.from_df(frame).create("once")
            connection.execute(f"CREATE TABLE t AS SELECT once.* FROM once, range({copies})")
            tree = sqldecomp.split(connection, "t")
        labels = planted.labels_of(tree, frame)
        found, segments = planted.kinds_found(labels, truth), segments_of(tree)
        case = f"{tree.rows:,}", "yes" if tag else "no", "placeholders" if placeholders else "NULL"
        row(*case, f"{found} of 40", segments, ami(truth, labels))
        targets[f"the long tail: {case}"] = found >= (40 if tag else 38) and segments <= 44
    return targets


def noise():
    header("rows", "runs", "noise: one segment", "with a duplicate", "two kinds: two segments")
    targets = {}
    for rows, runs in NOISE_RUNS.items():

        def runs_with(count, frames):
            return sum(segments_of(sqldecomp.split(frame)) == count for frame in frames)

        seeds = range(rows, rows + runs)
        alone = runs_with(1, (planted.noise_table(seed, rows) for seed in seeds))
        doubled = runs_with(1, (planted.noise_table(seed, rows, duplicate=True) for seed in seeds))
        two = runs_with(2, (planted.two_kinds(seed, rows)[0] for seed in seeds))
        row(f"{rows:,}", runs, alone, doubled, two)
        targets[f"95% right on {rows:,} rows"] = min(alone, doubled, two) >= 0.95 * runs
    wide = [planted.noise_table(seed, 200, 100) for seed in range(WIDE_NOISE_RUNS)]
    alone = sum(segments_of(sqldecomp.split(frame)) == 1 for frame in wide)
    row("200, in 100 columns", len(wide), alone, "", "")
    targets["95% right on 100 columns"] = alone >= 0.95 * len(wide)
    return targets


def sample():
    header("method", "measure", "`--exact`", "sample", "ratio")
    frame, truth = planted.planted(0, rows=1_000_000, noise=4)
    order = truth.argsort(kind="stable")
    frame, truth = frame.iloc[order], truth[order]
    targets = {}
    with duckdb.connect() as connection:
        connection.from_df(frame).create("t")
        for method in ("kinds", "homogeneity"):
            trees = [
                sqldecomp.split(connection, "t", method=method, exact=e) for e in (True, False)
            ]
            measures = {"weighted homogeneity": [tree.homogeneity.weighted for tree in trees]}
            if method == "kinds":
                measures["AMI"] = [ami(truth, planted.labels_of(tree, frame)) for tree in trees]
            for measure, (exact, sampled) in measures.items():
                row(f"`{method}`", measure, exact, sampled, sampled / exact)
                targets[f"sample within 1%: {method}, {measure}"] = sampled >= 0.99 * exact
    return targets


def main():
    public = (real, homogeneity, classes)
    parts = {part.__name__: part for part in (*public, long_tail, kinds, noise, sample)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    asked = parser.parse_args().parts or list(parts)
    if unknown := set(asked) - set(parts):
        parser.error(f"no part is named {', '.join(sorted(unknown))}")
    targets = {}
    for name in asked:
        print(f"\n### {name}\n")
        if parts[name] in public and not os.environ.get("SQLDECOMP_TEST_DATA"):
            print("Skipped: set SQLDECOMP_TEST_DATA to the folder of public data sets.")
        else:
            targets |= parts[name]()
    missed = [target for target, met in targets.items() if not met]
    print(f"\n{len(targets) - len(missed)} of {len(targets)} targets met.")
    for target in missed:
        print(f"Missed: {target}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
