"""Real files give their known kinds, with the column that names them and without it."""

import duckdb as duckdb_module
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami

import sqldecomp
from tests.bench.quality import REAL_KINDS
from tests.support.planted import labels_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("file", REAL_KINDS)
def test_each_kind_of_five_rows_has_its_segment(public_data, file):
    column, copies, bar = REAL_KINDS[file]
    with duckdb_module.connect() as connection:
        sqldecomp.load(public_data / file, connection, "t")
        frame = connection.table("t").df()
        tree = sqldecomp.split(connection, "t")
        sizes = frame[column].value_counts()
        assert tree.kind_column == column
        assert [leaf.rows for leaf in tree.segments] == [*sizes[sizes >= 5], sum(sizes[sizes < 5])]
        assert all(len(line) <= 80 for line in repr(tree).splitlines())
        if bar:
            blind = sqldecomp.split(connection, "t", exclude=[column, *copies])
            assert ami(frame[column], labels_of(blind, frame)) >= bar
