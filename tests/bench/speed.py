"""Speed, as ratios of whole processes timed side by side: python -m tests.bench.speed [CASE…]"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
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
    cpu: float
    """Seconds too, without those of a server."""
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
used = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu = used.ru_utime + used.ru_stime
print(time.perf_counter() - start, cpu, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(code)
"""


def once(*arguments):
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *arguments], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return Run(*map(float, done.stderr.splitlines()[-1].split()), done.stdout)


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

    def against_profile(self, name, source, table="t", *options, must=None):
        profile = self.yardstick("profile", source, table)
        ours = self.split(source, table, *options)
        report(name, ours, profile, f"{ours.seconds / profile.seconds:.2f} × profile", must)

    def growth(self, name, large, small):
        large, small = self.split(*large), self.split(*small)
        report(name, large, small, f"{large.seconds / small.seconds:.1f} × the time", "11 ×")


def report(name, ours, other, ratio, must=None):
    cost = ours.tree["cost"] if ours.output.startswith("{") else defaultdict(str)
    cells = [name, ours, other, ratio, must or "", cost["statements"], cost["column_reads"]]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duckdb_100m(bench):
    source = bench.flights(100)
    bench.against_profile("default, DuckDB, 100M rows", source, must="2.5 ×")
    bench.against_profile("treegrow, DuckDB, 100M rows", source, "t", *TREEGROW, must="3 ×")
    bench.growth("100M rows against 10M, DuckDB", (source, "t"), (bench.flights(10), "t"))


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


# Each round connects anew, so DuckDB has cached nothing of the tables, as if they were others.
SCANS = "import sqldecomp, sys\nfor _ in range(10): sqldecomp.scan(*sys.argv[1:])"


def _scans(bench, engine, large, small):
    large, small = (bench.run("-c", SCANS, *source, repeats=1) for source in (large, small))
    ratio = f"{large.seconds / small.seconds:.2f} × the time"
    if engine == "DuckDB":
        ratio = f"{large.cpu / small.cpu:.2f} × in CPU time, {large.cpu:.1f} s to {small.cpu:.1f} s"
    name = f"scan of {10 * tables.SCANNED} tables, 10M rows against 1M, {engine}"
    report(name, large, small, ratio, "1 ×")


def scan(bench):
    _scans(bench, "DuckDB", *([tables.to_scan(bench.folder, millions)] for millions in (10, 1)))


def scan_postgres(bench):
    sources = []
    for millions in (10, 1):
        schema = f"scan{millions}"
        first = bench.in_postgres(tables.to_scan(bench.folder, millions), schema, "FROM t0")
        # A parent reads its child's blocks, so the rows need be stored only once.
        parents = [f"{schema}.t{number}" for number in range(tables.SCANNED)]
        bench.postgres.run(
            f"CREATE SCHEMA {schema}",
            *(f"CREATE TABLE {t} (LIKE {first}); ALTER TABLE {first} INHERIT {t}" for t in parents),
        )
        sources.append((bench.postgres.source, schema))
    _scans(bench, "PostgreSQL", *sources)


def many_kinds(bench):
    source = tables.many_kinds(bench.folder, 20_000)
    name = "100 kinds in 1,000 sparse columns, no kind column, 20,000 rows"
    bench.against_profile(name, source, must="8 ×")
    narrow = tables.many_kinds(bench.folder, 20_000, 100, 10)
    bench.growth("the same against a tenth of the columns and kinds", (source, "t"), (narrow, "t"))


def long_tail(bench):
    source = tables.long_tail(bench.folder, 10**7)
    name = "40 kinds in 150 sparse columns, with a kind column, 10M rows"
    bench.against_profile(name, source, must="1.5 ×")
    small = tables.long_tail(bench.folder, 10**6)
    bench.growth("the same against 1M rows", (source, "t"), (small, "t"))
    wide = tables.long_tail(bench.folder, 10**6, 1500)
    bench.growth("1,500 such columns against 150, 1M rows", (wide, "t"), (small, "t"))


def events(bench):
    source = tables.events(bench.folder, 600_000)
    ours, walk = bench.split(source, "t"), bench.yardstick("json_tree", source)
    ratio = f"{ours.seconds / walk.seconds:.2f} × `json_tree`"
    report("600,000 events of 157 types", ours, walk, ratio, "3 ×")
    small = tables.events(bench.folder, 60_000)
    bench.growth("the same against 60,000", (source, "t"), (small, "t"))


def real_documents(bench):
    """About 1 GB of real JSON, and a million real rows of structs and lists."""
    if not (data := os.environ.get("SQLDECOMP_TEST_DATA")):
        print("| real documents: set SQLDECOMP_TEST_DATA |")
        return
    github = tables.github(bench.folder, data, 28)
    for name, source, job, must in (
        ("423,612 GitHub events", github, "structures", "5 ×"),
        ("992,979 GA4 events", tables.ga4(bench.folder, data, 41), "fields", "3 ×"),
    ):
        ours, other = bench.split(source, "t"), bench.yardstick(job, source)
        report(name, ours, other, f"{ours.seconds / other.seconds:.2f} × {job}", must)


def real_jsonb(bench):
    if not (data := os.environ.get("SQLDECOMP_TEST_DATA")):
        print("| real jsonb: set SQLDECOMP_TEST_DATA |")
        return
    # jsonb can't hold a NUL.
    query = r"SELECT * REPLACE (CAST(REPLACE(payload, '\u0000', '') AS JSON) AS payload) FROM t"
    table = bench.in_postgres(tables.github(bench.folder, data, 28), "github", query)
    source = bench.postgres.source
    ours, other = bench.split(source, table), bench.yardstick("outer_keys", source, table)
    ratio = f"{ours.seconds / other.seconds:.2f} × `jsonb_each`"
    report("423,612 GitHub events, PostgreSQL", ours, other, ratio, "2.5 ×")


def upkeep(bench):
    """Time `check` and `update` against `split` on the same table."""
    sparse = tables.long_tail(bench.folder, 10**7), "t"
    expanded = tables.events(bench.folder, 600_000), "t"
    for name, arguments in ("sparse columns", sparse), ("events", expanded):
        split, file = bench.split(*arguments), bench.folder / "tree.json"
        file.write_text(split.output, encoding="utf-8")
        for command in "check", "update":
            ours = once("-m", "sqldecomp", command, file, arguments[0])
            report(
                f"`{command}`, the {name}",
                ours,
                split,
                f"{ours.seconds / split.seconds:.2f} × split",
            )


def cluster(bench):
    for name, source in (
        ("flights", bench.flights(1)),
        ("sparse columns", tables.long_tail(bench.folder, 10**6)),
    ):
        ours, split = (
            once("-m", "sqldecomp", "cluster", source, "-k", "8"),
            bench.split(source, "t"),
        )
        ratio = (
            f"{ours.cpu / split.cpu:.1f} × split in CPU time, {ours.cpu:.1f} s to {split.cpu:.1f} s"
        )
        report(f"`cluster -k 8`, the {name}, 1M rows", ours, split, ratio, "6 ×")


def wide_file(bench):
    for name, value in ("digits", "{} % 10"), ("fractions", "{} % 10000 / 100"):
        ours = bench.split(tables.noise_csv(bench.folder, name, value), repeats=1)
        peak = f"{ours.megabytes:.0f} MB at the peak"
        report(f"1,000 rows of 1,500 columns of {name}", ours, "", peak, "1,000 MB")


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
    server = bench.postgres
    bench.in_postgres(tables.events(bench.folder, 10**6), "events")
    reader = server.new_role("reader")
    server.run(
        f"GRANT SELECT ON events TO {reader.user}",
        f"ALTER ROLE {reader.user} SET default_transaction_read_only = on",
    )
    each = bench.yardstick("jsonb_each", reader.source, "events", repeats=1)
    ours = bench.split(reader.source, "events", repeats=1)
    ratio = f"{ours.seconds / each.seconds:.2f} × `jsonb_each`"
    report("1M events, PostgreSQL, no temporary table", ours, each, ratio, "4 ×")


CASES = [
    long_tail,
    many_kinds,
    real_documents,
    real_jsonb,
    events,
    jsonb,
    upkeep,
    cluster,
    wide_file,
    titanic,
    scan,
    scan_postgres,
    duckdb_10m,
    duckdb_100m,
    postgres,
    awkward,
    memory,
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
