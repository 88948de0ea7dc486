"""The sample in examples/ and the script that makes it."""

import subprocess
import sys
from collections import Counter

import pytest

import sqldecomp
from examples.make_sample import SHARES, make_events
from tests.support import METHODS, ROOT, SAMPLE
from tests.support.checks import assert_counts_exact, outline


def test_the_csv_is_what_the_script_writes(workdir):
    subprocess.run([sys.executable, ROOT / "examples" / "make_sample.py", "new.csv"], check=True)
    fresh = (workdir / "new.csv").read_text(encoding="utf-8")
    assert fresh.splitlines() == SAMPLE.read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize(
    ("script", "names"),
    [
        ("make_events.py", ["events_january.csv", "events_february.csv", "landing.csv"]),
        ("make_tables.py", ["policies.csv", "customers.csv"]),
    ],
)
def test_the_guides_tables_are_what_their_scripts_write(workdir, script, names):
    subprocess.run([sys.executable, ROOT / "examples" / script, workdir], check=True)
    for name in names:
        assert (workdir / name).read_text() == (ROOT / "examples" / name).read_text()


def test_the_seed_decides_the_sample():
    assert make_events(50, seed=2) == make_events(50, seed=2) != make_events(50, seed=3)


def test_the_shares_of_the_kinds_can_be_changed():
    events = make_events(2000, seed=2, shares={**SHARES, "refund": 0.94, "search": 0})
    kinds = Counter(event["event_type"] for event in events)
    assert kinds["refund"] / 2000 == pytest.approx(0.94 / 1.69, abs=0.04)
    assert kinds["search"] == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_the_file_and_its_loaded_table_give_the_same_tree(engine, method):
    from_file = sqldecomp.split(str(SAMPLE), method=method)
    sqldecomp.load(SAMPLE, engine.source, "shop_events")
    tree = sqldecomp.split(engine.source, method=method)
    assert outline(tree) == outline(from_file)
    assert tree.rows == 5000
    assert len(tree.segments) > 3
    assert_counts_exact(engine, "shop_events", from_file, sqldecomp.views(tree, engine.source))
