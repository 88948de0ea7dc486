"""Time and memory of reading XML and JSON: `python -m tests.bench.loading [CASE...]`.

Generates each case's files in a temporary folder, and times whole processes, one after another.
Prints a Markdown table, and exits with 1 if a case misses its target or memory passes 1 GB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import duckdb

from tests.bench import loading_files as files

MOST_MEMORY_MB = 1000
YARDSTICKS = Path(__file__).with_name("loading_yardsticks.py")


class Run(NamedTuple):
    seconds: float
    cpu: float
    """With that of the workers."""
    megabytes: float
    """The peak of the largest process."""


class Row(NamedTuple):
    work: str
    own: Run
    yardstick: str
    other: Run
    most: float | None = None

    @property
    def ratio(self):
        return self.own.seconds / self.other.seconds


def timed(*command):
    start = time.perf_counter()
    quiet = os.environ | {"RUNTIME__DLTHUB_TELEMETRY": "false"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(map(str, command))}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


def load(source, records, *options):
    database = source.with_name("own.duckdb")
    run = timed(sys.executable, "-m", "sqldecomp", "load", source, database, "--table=t", *options)
    with duckdb.connect(database) as connection:
        if connection.sql("SELECT COUNT(*) FROM t").fetchall() != [(records,)]:
            sys.exit("the load lost records")
    database.unlink()
    return run


def yardstick(job, source, python=sys.executable):
    return timed(python, YARDSTICKS, job, source, source.with_name(f"{job}_{source.stem}.duckdb"))


def json_lines(folder, options):
    file = folder / "events.jsonl"
    own = load(file, files.write(file, files.events(), 80 * options.scale))
    work = f"`load`, {80 * options.scale:g} MB of JSON Lines"
    yield Row(work, own, "`read_json`", yardstick("read_json", file), 2)
    yield Row(work, own, "`read_json`, each key typed", yardstick("read_json_typed", file))


def public(folder, options):
    if not (data := os.environ.get("SQLDECOMP_TEST_DATA")):
        return
    for name, lines in ("mixed", files.public_records), ("GitHub", files.github_events):
        file = folder / f"{name}.jsonl"
        own = load(file, files.write(file, lines(Path(data)), 80 * options.scale))
        work = f"`load`, {80 * options.scale:g} MB of {name} JSON Lines"
        yield Row(work, own, "`read_json`", yardstick("read_json", file), 2)


def split(folder, options):
    if not options.dlt:
        sys.exit("split needs a Python that has dlt[duckdb]; name it with --dlt")
    file, events = folder / "events.jsonl", round(60_000 * options.scale)
    file.write_text("".join(islice(files.events(), events)), encoding="utf-8")
    own = timed(sys.executable, "-m", "sqldecomp", "split", file)
    other = yardstick("dlt_tables", file, options.dlt)
    yield Row(f"`split`, {events:,} events in a file", own, "dlt", other, 1 / 3)


def xml(folder, options):
    file = folder / "holdings.xml"
    records = files.write(file, files.holdings(), 100 * options.scale)
    work, other = f"`load`, {100 * options.scale:g} MB of XML", yardstick("count_elements", file)
    yield Row(f"{work}, `--record`", load(file, records, "--record=holding"), "expat", other, 3)
    yield Row(work, load(file, records), "expat", other, 3)


def xml_folder(folder, options):
    source, holdings = folder / "filings", files.holdings()
    source.mkdir()
    names = range(round(100 * options.scale))
    records = sum(files.write(source / f"{name}.xml", holdings, 1) for name in names)
    work, own = f"`load`, {len(names)} XML files of 1 MB", load(source, records, "--record=holding")
    yield Row(work, own, "expat", yardstick("count_elements", source), 3)
    yield Row(work, own, "`--threads 1`", load(source, records, "--record=holding", "--threads=1"))


def growth(folder, options):
    for name, make in ("events.jsonl", files.events), ("holdings.xml", files.holdings):
        file, size = folder / name, 80 * options.scale
        small, large = (load(file, files.write(file, make(), size * n)) for n in (1, 10))
        yield Row(f"`load`, {10 * size:g} MB of {name}", large, "a tenth of it", small, 11)


CASES = {case.__name__: case for case in (json_lines, public, split, xml, xml_folder, growth)}


def rows_of(case, options):
    with tempfile.TemporaryDirectory() as folder:
        return [*CASES[case](Path(folder), options)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", metavar="CASE", nargs="*", help=f"of {', '.join(CASES)}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies each size")
    parser.add_argument("--dlt", metavar="PYTHON", help="of an environment with dlt[duckdb]")
    parser.add_argument("--repeats", type=int, default=3, help="the median ratio counts")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no case {min(unknown)}")
    print("| work | time | CPU | memory | yardstick | time | memory | ratio | range | target |")
    print("|---" * 10 + "|")
    missed = False
    for name in options.cases or CASES:
        for runs in zip(*(rows_of(name, options) for _ in range(options.repeats)), strict=True):
            ordered = sorted(runs, key=lambda row: row.ratio)
            work, own, against, other, most = row = ordered[len(ordered) // 2]
            missed |= row.ratio > (most or row.ratio) or own.megabytes > MOST_MEMORY_MB
            print(
                f"| {work} | {own.seconds:.1f} s | {own.cpu:.1f} s | {own.megabytes:.0f} MB "
                f"| {against} | {other.seconds:.1f} s | {other.megabytes:.0f} MB "
                f"| {row.ratio:.2f} × | {ordered[0].ratio:.2f} to {ordered[-1].ratio:.2f} "
                f"| {f'{most:.3g} ×' if most else ''} |",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
