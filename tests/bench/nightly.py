"""Replay histories a day at a time, and count the nights on which `check` fails.

SQLDECOMP_TEST_DATA=path/to/data python -m tests.bench.nightly [PART ...]
"""

import argparse
import os
import random
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import duckdb

import sqldecomp
from tests.support.histories import FAULTS, history, write

LEARNED, CHECKED = 56, 28
NEWS = ("new kind", "new key")


def failures(tree, source, verbose, **window):
    found = [f for f in sqldecomp.check(tree, source, **window).findings if f.failed]
    for finding in found if verbose else ():
        print(f"    {window['since']}  {finding.kind}: {finding.segment}: {finding.message}")
    return {finding.kind for finding in found}


def replay(name, tree, source, starts, length, most, verbose):
    nights = [failures(tree, source, verbose, since=s, until=s + length) for s in starts]
    news = sum(bool(kinds) and kinds <= {*NEWS} for kinds in nights)
    others = sum(bool(kinds - {*NEWS}) for kinds in nights)
    print(
        f"{name}: of {len(nights)}, {news} fail only for a new key or kind, and {others} otherwise"
    )
    return others <= most


def ga4(folder, options):
    source, data = str(folder / "ga4.duckdb"), Path(os.environ["SQLDECOMP_TEST_DATA"])
    with duckdb.connect(source) as database:
        database.read_parquet(str(data / "ga4.parquet")).create("events")
    tree = sqldecomp.split(source, learn_where="event_date < '20210101'")
    starts = [datetime(2021, 1, day) for day in range(1, 32)]
    return replay("GA4's January", tree, source, starts, timedelta(days=1), 2, options.verbose)


def github(folder, options):
    source, data = str(folder / "github.duckdb"), Path(os.environ["SQLDECOMP_TEST_DATA"])
    with duckdb.connect(source) as database:
        database.execute(
            "CREATE TABLE events AS SELECT json ->> 'id' AS id, "
            "(json ->> 'created_at')::TIMESTAMP AS created_at, json AS doc "
            "FROM read_ndjson_objects(?)",
            [str(data / "github" / "*")],
        )
    tree = sqldecomp.split(source, learn_where="created_at < '2015-01-01 01:00:00'")
    starts = [datetime(2015, 1, 1, 1, minute) for minute in range(0, 60, 10)]
    length = timedelta(minutes=10)
    return replay("GitHub's second hour", tree, source, starts, length, 0, options.verbose)


def generated(folder, options):
    alarms, caught, source = 0, Counter(), folder / "generated.duckdb"
    seeds = range(options.seed, options.seed + options.histories)
    for seed in seeds:
        days = history(seed, LEARNED + CHECKED, rows=2000)
        tree = sqldecomp.split(write(source, days[:LEARNED]))
        write(source, days[LEARNED:])
        for day in days[LEARNED:]:
            alarms += bool(failures(tree, str(source), options.verbose, **day.window))
        for name, (plant, finding) in FAULTS.items():
            day = plant(random.Random(f"{seed} {name}").choice(days[LEARNED:]))
            caught[name] += finding in failures(tree, write(source, [day]), False, **day.window)
    print(f"generated: {alarms} of {len(seeds) * CHECKED} ordinary days fail")
    for name, runs in caught.items():
        print(f"  {name}: fails in {runs} of {len(seeds)} runs")
    return alarms <= 0.02 * len(seeds) * CHECKED and set(caught.values()) == {len(seeds)}


def cost(folder, options):
    """Time one day's check of a table with 30 days, and of one with 300."""
    seconds = []
    for days in (30, 300):
        source = write(folder / f"days_{days}.duckdb", history(0, 1, rows=20_000))
        with duckdb.connect(source) as database:
            database.execute(
                "CREATE OR REPLACE TABLE events AS SELECT events.* REPLACE ("
                "created_at - to_days(n::INT) AS created_at, event_id || '-' || n AS event_id) "
                "FROM events, range(?) AS r(n) ORDER BY created_at",
                [days],
            )
        tree = sqldecomp.split(source, learn_where="created_at >= '2024-12-20'")
        times = []
        for _ in range(5):
            started = time.perf_counter()
            sqldecomp.check(tree, source, since="2025-01-06", until="2025-01-07")
            times.append(time.perf_counter() - started)
        seconds.append(min(times))
    print(f"one day of 30 takes {seconds[0]:.2f} s, and one of 300 takes {seconds[1]:.2f} s")
    return seconds[1] <= 1.5 * seconds[0]


def main():
    parts = {part.__name__: part for part in (ga4, github, generated, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--histories", type=int, default=8)
    parser.add_argument("--seed", type=int, default=20, help="of the first history")
    parser.add_argument("--verbose", action="store_true", help="print each failure")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        met = [parts[name](Path(folder), options) for name in options.parts or parts]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
