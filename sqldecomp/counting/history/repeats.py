"""Noticing a key whose rows were delivered more than once."""

import shlex
from collections.abc import Iterator
from datetime import date

from sqlglot import exp

from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.history import Repeats
from sqldecomp.model.names import name_words
from sqldecomp.model.outputs.expectations import is_named_like_a_key
from sqldecomp.model.tree import Tree
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.projection import project

_FILLED = 0.99
_DISTINCT_SHARE = 0.8
"""With fewer values than this for each row, a column more likely refers to another table."""
_OF_SEVERAL_ROWS = frozenset({"batch", "bundle", "session", "trace"})
"""Rows that share such an id belong together, and to keep one of them would lose the others."""


def count_repeats(tree: Tree, surveyed: SurveyedTable) -> None:
    """Set the `repeats` of the tree's key or else of the column that is most like one."""
    if tree.estimated or tree.source.row_weight:
        return
    seen = {column.name: survey for column, survey in surveyed.surveys.items()}
    tallies, saved = tree.root.tallies, tree.repeats and tree.repeats.column
    keys = [column for column in tree.columns if column.name == saved and saved in seen] or [
        column
        for column in tree.columns
        if column.role is Role.IDENTIFIER
        and is_named_like_a_key(column)
        and _OF_SEVERAL_ROWS.isdisjoint(name_words(column.name)[-3:])
        and tallies[column.name].present >= _FILLED * tree.rows
        and column.name in seen
        and seen[column.name].distinct >= _DISTINCT_SHARE * seen[column.name].present
    ]
    tree.repeats = None
    if not keys:
        return
    key = max(keys, key=lambda c: (tallies[c.name].top == 1, seen[c.name].distinct, not c.path))
    # A sample shows few of the repeats.
    found = _repeats_by_day(surveyed, key) if tallies[key.name].top > 1 else {}
    rows, totals = sum(found.values()), tree.root.days
    if key.name == saved or rows <= (1 - _DISTINCT_SHARE) * tree.rows:
        tree.repeats_by_day = {day: n for day, n in found.items() if day and totals.get(day)}
        shares = sorted(min(1, n / totals[day]) for day, n in tree.repeats_by_day.items())
        tree.repeats = Repeats(key.name, rows, round(shares[-2], 4) if shares[1:] else 0.0)


def repeats_notes(tree: Tree) -> Iterator[str]:
    for key in tree.columns:
        if tree.repeats and tree.repeats.rows and key.name == tree.repeats.column:
            yield (
                f"{key.name} looks like a key, but has {plural(tree.repeats.rows, 'repeat')}. "
                f"--unique-key {shlex.quote(key.group)} keeps one row for each, in dbt, views "
                "and sql."
            )


def _repeats_by_day(surveyed: SurveyedTable, key: Column) -> dict[date | None, int]:
    """Count each value's rows but one, on the day of its last."""
    table, calendar = surveyed.table, surveyed.table.calendar
    rows = table.origin or table.relation
    read = {"v": key} | ({"moment": calendar.clock.column} if calendar else {})
    day: Expr = build.number(0)
    if calendar:
        day = exp.Max(this=calendar.day_number(ref("moment"), rows.dialect))
    values = build.select(
        [alias(day, "day_number"), alias(build.count(), "n")],
        build.subquery(project(rows, read), "source"),
        where=build.not_null(ref("v")),
        group=[ref("v")],
    )
    query = build.select(
        [ref("day_number"), exp.Sub(this=exp.Sum(this=ref("n")), expression=build.count())],
        build.subquery(values, "counted"),
        where=build.at_least(ref("n"), 2),
        group=[ref("day_number")],
    )
    return {
        calendar.days[int(day)] if calendar and day is not None else None: int(repeats)
        for day, repeats in table.session.query(rows, query)
    }
