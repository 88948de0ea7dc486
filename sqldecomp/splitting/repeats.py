"""Noticing a key whose rows were delivered more than once."""

import shlex

from sqlglot import exp

from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.outputs.expectations import is_named_like_a_key
from sqldecomp.model.tree import Tree
from sqldecomp.prose import plural
from sqldecomp.sqlgen.columns import read

_DISTINCT_SHARE = 0.8
"""With fewer values than this for each row, a column more likely refers to another table."""


def repeated_key_notes(tree: Tree, surveyed: SurveyedTable) -> list[str]:
    """Say so if the column that is most like a key has a few repeats."""
    if tree.estimated or tree.source.row_weight:
        return []
    seen = {column.name: survey for column, survey in surveyed.surveys.items()}
    keys = [
        column
        for column in tree.columns
        if column.role is Role.IDENTIFIER
        and is_named_like_a_key(column)
        and tree.root.tallies[column.name].present == tree.rows
        and column.name in seen
        and seen[column.name].distinct >= _DISTINCT_SHARE * seen[column.name].present
    ]
    if not keys or any(tree.root.tallies[column.name].top == 1 for column in keys):
        return []
    key = max(keys, key=lambda column: seen[column.name].distinct)
    # A sample shows few of the repeats.
    distinct = _count_values(surveyed, key) if surveyed.sampled else seen[key.name].distinct
    if not _DISTINCT_SHARE * tree.rows <= distinct < tree.rows:
        return []
    return [
        f"{key.name} looks like a key, but has {plural(tree.rows - distinct, 'repeat')}. "
        f"--unique-key {shlex.quote(key.group)} keeps one row for each, in dbt, views and sql."
    ]


def _count_values(surveyed: SurveyedTable, column: Column) -> int:
    rows = surveyed.table.origin or surveyed.table.relation
    values = exp.Count(this=exp.Distinct(expressions=[read(column, rows.dialect)]))
    [[count]] = surveyed.table.session.query(rows, rows.select([values]))
    return int(count)
