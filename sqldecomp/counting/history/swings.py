"""Measuring, on the sample, how far each segment's columns stray from day to day.

A swing is the standard deviation of a day's share, beyond what chance gives, as an angle: the
arcsine of the share's root. On that scale it is the same for a rare thing as for a common one.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from sqlglot import exp

from sqldecomp.counting.history.days import Calendar
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.history import Swing
from sqldecomp.model.privacy import may_show
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import Value
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import is_present
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.predicates import equals
from sqldecomp.sqlgen.projection import project_placed
from sqldecomp.sqlgen.relation import computed_once
from sqldecomp.sqlgen.values import literal

_SEGMENTS = 32
_COLUMNS = 48
"""The largest segments and their fullest columns are measured. Of others a sample shows little."""
_LEAST_ROWS = 60
_DOUBT = 2
"""An estimate is raised by so many of its standard errors."""
_MOST_DOUBT = 0.25
"""Of the variance within a day. With more, too few rows share their days to tell anything."""
_SWINGS_IN_A_WEEK = 2.5
"""No weekday's usual share lies further than so many swings from that of all days."""


@dataclass(frozen=True)
class _Probe:
    """A segment's column: whether it is filled and, of its values, the share that meets a test."""

    leaf: Node
    column: Column
    test: Callable[[Expr], Expr] | None


def measure_swings(tree: Tree, sample: SqlCounter, calendar: Calendar, enough: bool) -> None:
    """Set the segments' `swings`. With too few days to be `enough`, only counters show."""
    dialect, scale = sample.session.dialect, sample.rows / tree.rows
    large = (leaf for leaf in tree.root.named_leaves() if leaf.rows * scale >= _LEAST_ROWS)
    leaves = sorted(large, key=lambda leaf: -leaf.rows)[:_SEGMENTS]
    columns = [c for c in tree.columns if not c.moves_on and c.name != calendar.clock.column.name]
    probes = [p for leaf in leaves for p in _probes(leaf, columns, dialect)]
    filled = Counter[Column]()
    for probe in probes:
        filled[probe.column] += probe.leaf.tallies[probe.column.name].present
    places = {column: n for n, (column, _) in enumerate(filled.most_common(_COLUMNS))}
    probes = [probe for probe in probes if probe.column in places]
    if not probes:
        return
    days: dict[Node, dict[int, Sequence[int]]] = {leaf: {} for leaf in leaves}
    statement = _statement(sample, calendar, leaves, probes, [*places])
    for place, day, *counts in sample.fetch(statement):
        days[leaves[place]][int(day)] = [*map(int, counts)]
    found: dict[Node, dict[str, Swing]] = {leaf: {} for leaf in leaves}
    for probe in probes:
        at, own = 1 + 2 * places[probe.column], sorted(days[probe.leaf].items())
        of_presence = _swing({day: (n[at], n[0]) for day, n in own})
        of_values = _swing({day: (n[at + 1], n[at]) for day, n in own}) if probe.test else None
        if of_presence is not None and (enough or Swing(of_presence, of_values).is_counter):
            found[probe.leaf][probe.column.name] = Swing(of_presence, of_values)
    for leaf, swings in found.items():
        leaf.swings = {**leaf.swings, **swings}


def _probes(leaf: Node, columns: Sequence[Column], dialect: Dialect) -> Iterator[_Probe]:
    """Yield those of the columns in which `check` could find a share that has moved."""

    def up_to(edge: Value, column: Column) -> Callable[[Expr], Expr]:
        return lambda value: exp.LTE(this=value, expression=literal(edge, column, dialect))

    def equal(to: Value, column: Column) -> Callable[[Expr], Expr]:
        return lambda value: equals(value, to, column, dialect)

    for column in columns:
        tally, test = leaf.tallies[column.name], None
        if tally.present and column.edges:
            below = dict(zip(column.edges, accumulate(tally.histogram), strict=False))
            test = up_to(min(below, key=lambda edge: abs(2 * below[edge] - tally.present)), column)
        elif tally.values and column.role is Role.CATEGORY and not column.nested:
            top = max(tally.values, key=tally.values.__getitem__)
            varies = tally.values[top] < tally.present
            test = equal(top, column) if varies and may_show(column, top) else None
        if test or 0 < tally.present < leaf.rows:
            yield _Probe(leaf, column, test)


def _statement(
    sample: SqlCounter,
    calendar: Calendar,
    leaves: Sequence[Node],
    probes: Sequence[_Probe],
    columns: Sequence[Column],
) -> Expr:
    """Build rows of (leaf, day, rows), and for each column its values and those that pass."""
    relation, dialect = sample.relation, sample.session.dialect
    count, time = relation.weight.carried.count, calendar.clock.column
    read = {f"v{n}": column for n, column in enumerate(columns)}
    placed = project_placed(relation, [leaf.rule for leaf in leaves], {"moment": time, **read})
    day = alias(calendar.day_number(ref("moment"), dialect), "day_number")
    dated = build.select([exp.Star(), day], computed_once(placed, "placed", dialect))
    outputs = [ref("place"), ref("day_number"), count()]
    for name, column in read.items():
        tests = [
            build.all_of([build.equals(ref("place"), leaves.index(p.leaf)), p.test(ref(name))])
            for p in probes
            if p.test and p.column == column
        ]
        outputs += [count(is_present(ref(name), column)), count(build.any_of(tests))]
    keys = ("place", "day_number")
    known = build.all_of([build.not_null(ref(key)) for key in keys])
    return build.select(
        outputs, build.subquery(dated, "dated"), where=known, group=build.refs(keys)
    )


def _swing(by_day: Mapping[int, tuple[int, int]]) -> float | None:
    """Estimate it from each day's hits and rows, by how far Pearson's χ² exceeds its mean."""
    days = [(hits, rows) for hits, rows in by_day.values() if rows]
    all_hits, all_rows = sum(hits for hits, _ in days), sum(rows for _, rows in days)
    freedom = len(days) - 1
    room = all_rows - sum(rows * rows for _, rows in days) / (all_rows or 1) - freedom
    doubt = _DOUBT * math.sqrt(2 * max(0, freedom))
    if freedom < 1 or doubt > _MOST_DOUBT * room:
        return None
    share = all_hits / all_rows
    if share in (0, 1):
        return 0.0
    squares = sum((hits - rows * share) ** 2 / rows for hits, rows in days) / (share * (1 - share))
    swing = math.sqrt(min(1, (max(0, squares - freedom) + doubt) / room)) / 2
    return round(max(swing, _widest_weekday(by_day, share) / _SWINGS_IN_A_WEEK), 3)


def _widest_weekday(by_day: Mapping[int, tuple[int, int]], share: float) -> float:
    """Give the angle by which some weekday surely differs. A quiet one weighs little in χ²."""
    hits, rows = Counter[int](), Counter[int]()
    for day, (own_hits, own_rows) in by_day.items():
        hits[day % 7] += own_hits
        rows[day % 7] += own_rows
    usual = math.asin(math.sqrt(share))
    return max(
        abs(math.asin(math.sqrt(hits[weekday] / of)) - usual) - _DOUBT / (2 * math.sqrt(of))
        for weekday, of in (+rows).items()
    )
