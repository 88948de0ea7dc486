"""Giving a counted tree its history, joined with that of the tree which it replaces."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

from sqldecomp.counting.history.clock import calendar_of, named_calendar, obvious_calendar
from sqldecomp.counting.history.days import Calendar
from sqldecomp.counting.history.swings import measure_swings
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.documents.columns import identity
from sqldecomp.model.history import DAY, ENOUGH_DAYS, MAX_DAYS, History, now, tells_time
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.tree import Tree
from sqldecomp.prose import plural
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.usersql import columns_in


def count_by_day(surveyed: SurveyedTable, time: str | None, saved: History | None = None) -> None:
    """Have the table's tallies count days: by `time`, by the saved column, or by an obvious one."""
    sample = surveyed.sample
    read = partial(calendar_of, sample.session, sample.relation)
    kept = [column for column in sample.columns if saved and column.name == saved.column]
    if time is not None:
        calendar: Calendar | None = named_calendar(time, sample.columns, read)
    elif kept:
        calendar = read(kept[0])
    else:
        calendar = obvious_calendar(sample.session, sample.relation, sample.rows, surveyed.surveys)
    surveyed.table.calendar = calendar


def history_of(tree: Tree, calendar: Calendar) -> History:
    """Name the time column as the counted tree does."""
    time = calendar.clock.column
    if time.path:
        time = next((c for c in tree.columns if c.path and identity(c) == identity(time)), time)
    window = columns_in(tree.source.learn_where, tree, get_dialect(tree.source.dialect))
    sliced = any(name != time.name and not tells_time(name, tree.columns) for name in window)
    return History(time.name, calendar.clock.layout, sliced)


def record_history(
    tree: Tree, surveyed: SurveyedTable, saved: Tree | None = None, *, swings: bool = True
) -> None:
    """Keep the nodes' latest days and, with `swings`, measure those. No value is withheld yet."""
    calendar, before = surveyed.table.calendar, saved.history if saved else None
    counted = _counted_days(tree, calendar) if calendar else []
    history = history_of(tree, calendar) if calendar else before
    if history and all(column.name != history.column for column in tree.columns):
        history = None
    elif history and before and _is_slice_of(history, before):
        history, counted = before, []
    tree.history = history
    continued = saved if saved and saved.root.days and history and history == before else None
    has_news = _join_days(tree, counted, continued)
    if swings and calendar and has_news and len(counted) > 1:
        measure_swings(tree, surveyed.sample, calendar, len(counted) >= ENOUGH_DAYS)


def _is_slice_of(history: History, before: History) -> bool:
    """Tell a count of a part of each day, which must not replace that of whole days."""
    return history.column == before.column and history.sliced and not before.sliced


def _join_days(tree: Tree, counted: Sequence[date], saved: Tree | None) -> bool:
    """Put the counted days over the saved ones, and tell whether any day or segment is new."""
    earlier = saved.root.days if saved else {}
    by_rule = {node.rule: node.days for node in saved.nodes} if saved else {}
    # A window may have only a part of its first and last days.
    is_window = bool(tree.source.learn_where)
    taken = {d for d in counted if not is_window or tree.root.days[d] >= earlier.get(d, 0)}
    last = max([*earlier, *taken], default=date.min)
    kept = sorted(day for day in {*earlier, *taken} if last - day < MAX_DAYS * DAY)
    for node in tree.nodes:
        old, is_branch = by_rule.get(node.rule, {}), node.parent and node.children
        known = ((day, (node.days if day in taken else old).get(day)) for day in kept)
        node.days = {} if is_branch else {day: rows for day, rows in known if rows is not None}
    return tree.root.days != earlier or any(leaf.rule not in by_rule for leaf in tree.segments)


def _counted_days(tree: Tree, calendar: Calendar) -> list[date]:
    """List the days from the first with several rows to the last, if they have several each."""
    rows, latest = tree.root.days, max(calendar.end, now()).date()
    filled = [day for day in rows if rows[day] and day <= latest]
    first = min((day for day in filled if rows[day] >= QUOTE_MIN_ROWS), default=date.max)
    days = [day for day in rows if filled and first <= day <= filled[-1]]
    return days if sum(rows[day] for day in days) >= QUOTE_MIN_ROWS * len(days) else []


def history_notes(tree: Tree) -> Iterator[str]:
    if tree.history and tree.root.days:
        yield (
            f"The time column is {tree.history.column}, of which check will know "
            f"{plural(len(tree.root.days), 'day')}. --time names another."
        )
