"""Speed, as ratios of whole processes timed side by side: python -m tests.bench.speed [CASE…]"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.bench import speed_tables as tables
from tests.support.engines import PostgreSQL
from tests.support.postgres_server import find_binaries, running_server

TREEGROW = ("--method", "treegrow", "--min-size", "5%")
YARDSTICKS = Path(__file__).with_name("yardsticks.py")


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.1f} s"

    @property
    def tree(self):
        return json.loads(self.output)


# A child's peak memory starts at its parent's size, so the parent must be a small one.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call([sys.executable, *sys.argv[1:]])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / 1024, file=sys.stderr)
sys.exit(code)
"""


def once(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *arguments], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, megabytes = map(float, done.stderr.splitlines()[-1].split())
    return Run(seconds, megabytes, done.stdout)


class Bench:
    def __init__(self, folder, repeats, stack):
        self.folder, self.repeats, self.stack = folder, repeats, stack
        self.runs = {}

    def run(self, *arguments, repeats=None):
        if arguments not in self.runs:
            runs = (once(*arguments) for _ in range(repeats or self.repeats))
            self.runs[arguments] = min(runs, key=lambda run: run.seconds)
        return self.runs[arguments]

    def split(self, *arguments, **options):
        return self.run("-m", "sqldecomp", "split", *arguments, "--json", **options)

    def yardstick(self, job, source, table="t", repeats=None, **options):
        return self.run(YARDSTICKS, job, source, table, json.dumps(options), repeats=repeats)

    def flights(self, millions, extra=""):
        return tables.flights(self.folder, millions, extra)

    @cached_property
    def postgres(self):
        return PostgreSQL(self.stack.enter_context(running_server(find_binaries())), "postgres")

    def in_postgres(self, database, table, query="FROM t"):
        return tables.copy_to_postgres(database, self.postgres, table, query)

    def against_profile(self, name, source, table="t", *options, must=None, columns=None):
        profile = self.yardstick("profile", source, table, columns=columns)
        ours = self.split(source, table, *options)
        report(name, ours, profile, f"{ours.seconds / profile.seconds:.2f} × profile", must)


def report(name, ours, other, ratio, must=None):
    cost = ours.tree["cost"]
    cells = [name, ours, other, ratio, must or "", cost["statements"], cost["column_reads"]]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duckdb_100m(bench):
    source = bench.flights(100)
    bench.against_profile("default, DuckDB, 100M rows", source, must="2.5 ×")
    bench.against_profile("treegrow, DuckDB, 100M rows", source, "t", *TREEGROW, must="3 ×")
    large, small = bench.split(source, "t"), bench.split(bench.flights(10), "t")
    growth = f"{large.seconds / small.seconds:.1f} × the time"
    report("100M rows against 10M, DuckDB", large, small, growth, "11 ×")


def duckdb_10m(bench):
    source = bench.flights(10)
    ours, pandas = bench.split(source, "t"), bench.yardstick("kmeans", source, repeats=1)
    faster = f"{pandas.seconds / ours.seconds:.1f} × faster"
    report("default against pandas and k-means, 10M rows", ours, pandas, faster, "8 ×")
    ours = bench.split(source, "t", *TREEGROW)
    rules = [node["where"] for node in ours.tree["branches"] + ours.tree["segments"]]
    naive = bench.yardstick("profile", source, rules=rules)
    faster = f"{naive.seconds / ours.seconds:.1f} × faster"
    report("treegrow against a GROUP BY per node and column, 10M rows", ours, naive, faster, "3 ×")


def postgres(bench):
    large, small = (bench.in_postgres(bench.flights(m), f"f{m * 10:.0f}") for m in (5, 0.5))
    source = bench.postgres.source
    bench.against_profile("default, PostgreSQL, 5M rows", source, large, must="3 ×")
    large, small = bench.split(source, large), bench.split(source, small)
    growth = f"{large.seconds / small.seconds:.1f} × the time, "
    growth += f"{large.megabytes:.0f} MB against {small.megabytes:.0f} MB"
    report("5M rows against 0.5M, PostgreSQL", large, small, growth, "11 ×, 200 MB")


def width(bench):
    wide, narrow = (bench.split(tables.wide(bench.folder, n, 10**6, 5)) for n in (200, 20))
    growth = f"{wide.seconds / narrow.seconds:.1f} × the time"
    report("200 columns against 20, 1M rows", wide, narrow, growth, "15 ×")


def sparse(bench):
    source = tables.wide(bench.folder, 1000, 100_000, 1)
    bench.against_profile("1,000 sparse columns, DuckDB, 100,000 rows", source)
    table = bench.in_postgres(source, "sparse")
    bench.against_profile("the same on PostgreSQL", bench.postgres.source, table)


def long_tail(bench):
    source = tables.long_tail(bench.folder, 10**7)
    bench.against_profile("40 kinds in 150 sparse columns, DuckDB, 10M rows", source)


def titanic(bench):
    folder = os.environ.get("SQLDECOMP_TEST_DATA")
    if not folder:
        print("| titanic.csv: set SQLDECOMP_TEST_DATA |")
        return
    imports = bench.run("-c", "import duckdb, sqlglot, typer, rich", repeats=5)
    ours = bench.split(str(Path(folder, "titanic.csv")), repeats=5)
    share = f"{ours.seconds / (2 * imports.seconds + 0.5):.2f} × (2 × imports + 0.5 s)"
    report("titanic.csv against the imports", ours, imports, share, "1 ×")


def awkward(bench):
    bench.against_profile("an all-unique column, 10M rows", bench.flights(10, tables.UNIQUE_COLUMN))
    bench.against_profile("500 characters of text, 5M rows", bench.flights(5, tables.LONG_TEXT))


def memory(bench):
    source, limit = bench.flights(100), ("--memory-limit", "300MB", "--threads", "2")
    ours, free = bench.split(source, "t", *limit), bench.split(source, "t")
    size = Path(source).stat().st_size / 2**20
    ratio = f"{ours.seconds / free.seconds:.2f} × the time, {ours.megabytes:.0f} MB at the peak"
    report(f"a {size:,.0f} MB file with --memory-limit 300MB", ours, free, ratio)


def jsonb(bench):
    keys, server = 60, bench.postgres
    bench.in_postgres(tables.wide(bench.folder, keys, 300_000, 3), "flat")
    reader = server.new_role("reader")
    server.run(
        "CREATE TABLE events AS SELECT jsonb_strip_nulls(to_jsonb(flat)) AS payload FROM flat",
        "VACUUM ANALYZE events",
        f"GRANT SELECT ON events TO {reader.user}",
        f"ALTER ROLE {reader.user} SET default_transaction_read_only = on",
    )
    name = f"jsonb with {keys} keys, read-only role, 300,000 rows"
    columns = [f"payload -> 'c{number}'" for number in range(keys)]
    bench.against_profile(name, reader.source, "events", "--expand", "payload", columns=columns)


CASES = [
    titanic,
    duckdb_10m,
    duckdb_100m,
    postgres,
    width,
    sparse,
    long_tail,
    awkward,
    memory,
    jsonb,
]


def main():
    cases = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the DuckDB tables here")
    parser.add_argument("--repeats", type=int, default=2, help="the best of this many runs counts")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = given.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(folder, given.repeats, stack)
        print("| case | ours | yardstick | ratio | bar | statements | column reads |")
        print("|---" * 7 + "|")
        for name in given.cases or cases:
            cases[name](bench)


if __name__ == "__main__":
    main()
