"""treeGrow on the Titanic table, against the figures that its authors published."""

import csv

import pytest

import sqldecomp
from tests.support import reference
from tests.support.checks import assert_counts_exact
from tests.support.cli import TREEGROW

UNSPLIT = 0.4172278338945006
PUBLISHED = {
    "5%": (11, 0.4944834589535741),
    "10%": (7, 0.4829358034199033),
    "15%": (4, 0.4495918995094998),
    "20%": (3, 0.4279128105942194),
    "25%": (3, 0.4499209238245543),
    "30%": (2, 0.4209153280174818),
    "35%": (2, 0.4509621293240166),
}


@pytest.fixture
def titanic(public_data):
    return public_data / "titanic.csv"


@pytest.mark.parametrize("min_size", PUBLISHED)
def test_published_table(engine, titanic, min_size):
    sqldecomp.load(titanic, engine.source, "titanic")
    tree = sqldecomp.split(engine.source, "titanic", method="treegrow", min_size=min_size)
    leaves, mean = PUBLISHED[min_size]
    assert (tree.rows, len(tree.segments)) == (891, leaves)
    assert tree.homogeneity.mean == pytest.approx(mean, abs=1e-12)
    assert tree.homogeneity.root == pytest.approx(UNSPLIT, abs=1e-12)
    assert_counts_exact(engine, "titanic", tree)


def test_straight_from_the_file(cli, titanic):
    tree = cli("split", titanic, *TREEGROW, "--min-size", "5%", "--json").json()
    assert len(tree["segments"]) == 11
    assert tree["homogeneity"]["mean"] == pytest.approx(PUBLISHED["5%"][1], abs=1e-12)
    assert tree["homogeneity"]["weighted"] == pytest.approx(0.5152, abs=5e-5)


def test_the_reference_gives_the_published_table_too(titanic):
    with titanic.open(newline="", encoding="utf-8") as file:
        rows = [tuple(cell or None for cell in row) for row in csv.reader(file)][1:]
    for min_size, (count, mean) in PUBLISHED.items():
        scores = [leaf.homogeneity for leaf in reference.treegrow(rows, min_size)]
        assert len(scores) == count
        assert float(sum(scores) / count) == pytest.approx(mean, abs=1e-12)
