"""Values that no column reads, and rows that came twice, where they are more than usual."""

from collections.abc import Iterator

from sqlglot import exp

from sqldecomp.maintain.drift import Shift
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.columns import Column
from sqldecomp.model.history import midnight
from sqldecomp.model.outputs.typed import Cause, Unread
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import percent, plural
from sqldecomp.publish.models.unread import in_words, rows_with
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import alias, ref
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render

_WITHOUT_A_NAME = (Cause.RARE_KEY, Cause.DATA_KEY, Cause.TOO_MANY_PATHS)
_FAMILIES = (_WITHOUT_A_NAME, (Cause.NO_DOCUMENT,), (Cause.IN_OTHER,))
_TIMES_THE_MEAN, _TIMES_THE_WORST, _LEAST_RISE = 3, 1.5, 0.01
"""Repeats must pass the usual share, and that of a bad day, by these factors and this much."""


def unread_findings(saved: Tree, today: Tree, rows: Relation) -> Iterator[Finding]:
    """Report a sort of unread value that the table never had, or has far more often."""
    known = [unread for leaf in saved.segments for unread in leaf.unread]
    if saved.estimated or not saved.knows_its_keys or any(u.values is None for u in known):
        return
    if not any(node.outputs for node in saved.nodes):
        return
    grown = saved.source.learn_where == today.source.learn_where
    for causes in _FAMILIES:
        # Among a window's few rows, a key that is left out may be too rare to tell.
        usual = (*causes, Cause.LEFT_OUT) if causes is _WITHOUT_A_NAME else causes
        is_new = not any(unread.cause in usual for unread in known)
        for old in saved.segments:
            new = today.node(old.name)
            if not (found := [unread for unread in new.unread if unread.cause in causes]):
                continue
            before, now = _values(old, usual), _values(new, causes)
            # A row may have many values, which come and go together.
            shift = Shift(min(before, old.rows), old.rows, min(now, new.rows), new.rows)
            if is_new or (old.rows and not old.rest and shift.has_risen(grown=grown)):
                worst = max(found, key=lambda unread: unread.values or 0)
                yield _unread(today, new, worst, "none" if is_new else "far fewer", rows)


def _values(node: Node, causes: tuple[Cause, ...]) -> int:
    return sum(unread.values or 0 for unread in node.unread if unread.cause in causes)


def _unread(today: Tree, node: Node, unread: Unread, before: str, rows: Relation) -> Finding:
    query = rows_with(today, node, unread, rows)
    return Finding(
        "unread",
        f"{in_words(unread)}, which no typed column reads; it had {before}",
        True,
        node.name,
        unread.key or None,
        query=render(query, rows.dialect) if query else None,
    )


def repeats_findings(saved: Tree, today: Tree, rows: Relation) -> Iterator[Finding]:
    """Report far more repeats of the key than usual, on a new day or else among all new rows."""
    before, now = saved.repeats, today.repeats
    if not (before and now and now.rows and before.column == now.column):
        return
    usual = before.rows / saved.rows
    most = max(_TIMES_THE_MEAN * usual, _TIMES_THE_WORST * before.worst) + _LEAST_RISE

    def is_too_many(shift: Shift) -> bool:
        return shift.today > most * shift.today_of and shift.is_sure(1)

    totals, counted = today.root.days, saved.root.days
    days = {
        day: Shift(before.rows, saved.rows, min(repeats, totals[day]), totals[day])
        for day, repeats in sorted(today.repeats_by_day.items())
        if counted and day >= min(counted) and totals[day] > counted.get(day, 0)
    }
    days = {day: shift for day, shift in days.items() if is_too_many(shift)}
    whole = Shift(before.rows, saved.rows, now.rows, today.rows)
    if saved.source.learn_where == today.source.learn_where:
        whole = whole.since_saved()
    if days:
        repeats, of = sum(s.today for s in days.values()), sum(s.today_of for s in days.values())
    elif is_too_many(whole) and not _is_recorded(saved, today):
        repeats, of = whole.today, whole.today_of
    else:
        return
    [key] = (column for column in today.columns if column.name == now.column)
    yield Finding(
        "repeats",
        f"{key.name} repeats in {plural(repeats, 'row')} ({percent(repeats, of)}), and usually in "
        f"{percent(before.rows, saved.rows)}",
        True,
        column=key.name,
        rows=repeats,
        during=(midnight(min(days)) if days else None, None),
        query=render(_repeated(key, rows), rows.dialect),
    )


def _is_recorded(saved: Tree, today: Tree) -> bool:
    """Tell a window whose rows the saved days all have."""
    known = (min(rows, saved.root.days.get(day, 0)) for day, rows in today.root.days.items())
    return sum(known) == today.rows


def _repeated(key: Column, rows: Relation) -> exp.Select:
    return build.select(
        [ref("repeated"), alias(build.count(), "copies")],
        build.subquery(project(rows, {"repeated": key}), "source"),
        where=build.not_null(ref("repeated")),
        group=[ref("repeated")],
    ).having(build.at_least(build.count(), 2), copy=False)
