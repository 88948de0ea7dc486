"""Counting a saved tree today, and finding what is new."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.maintain.drift import Bounds
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.columns import survey_with_news
from sqldecomp.maintain.news.keys import KeyFinder, segment_pairs
from sqldecomp.maintain.news.kinds import NewKind, with_new_kinds
from sqldecomp.maintain.news.strings import rebound
from sqldecomp.maintain.periods.past import Past
from sqldecomp.maintain.periods.stretches import span_of
from sqldecomp.maintain.recount import counted
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.rules import plain_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import listing, percent, plural
from sqldecomp.publish.tree import UserTree


@dataclass(frozen=True)
class News:
    counted: UserTree
    """With today's columns and figures, and not yet `finished`."""
    surveyed: SurveyedTable
    past: Past
    kinds: list[Finding]
    retired: list[Finding]
    keys: list[Finding]
    strings: list[Finding]

    @property
    def findings(self) -> list[Finding]:
        return [*self.strings, *self.kinds, *self.retired, *self.keys]


def find_news(
    opened: Reopened, root: Node, exceptions: float = Bounds.exceptions, *, grow: bool = False
) -> News:
    """Count a root that has the saved tree's segments, and compare it with that tree.

    With `grow`, it first gets a segment for each new kind.
    """
    opened, surveyed, strings = survey_with_news(opened, change_rules=grow)
    saved = opened.saved
    if strings and surveyed.documents:
        root = rebound(root, saved.columns, surveyed.documents.settled.decoded)
    opened.progress.start("Looking for new kinds")
    found = with_new_kinds(saved, root, surveyed)
    today = counted(opened, surveyed, found.grown if grow else found.as_given)
    today.waiting = () if grow else tuple(kind.label for kind in found.kinds)
    calendar = surveyed.table.calendar
    span = span_of(opened.asked, saved, today, calendar, opened.session.dialect)
    past = Past.of(saved, span, calendar, bool(opened.window))
    keys = KeyFinder(saved, today, surveyed.table, exceptions).changes()
    findings = [_finding(kind, saved, today) for kind in found.kinds]
    return News(today, surveyed, past, findings, [*_retired(past, today)], keys, strings)


def _finding(kind: NewKind, saved: Tree, today: UserTree) -> Finding:
    message = (
        f"new kind {kind.node.name} ({kind.label}), with {plural(kind.rows, 'row')} "
        f"({percent(kind.rows, today.rows)})"
    )
    if within := [leaf.name for leaf in kind.node.named_leaves() if leaf is not kind.node]:
        message += f", in {listing(within)}"
    column = plain_conditions(kind.node.test)[0].column.name
    is_new = kind.label not in saved.waiting
    return Finding("new kind", message, is_new, kind.holder, column, kind.rows, marks=kind.mark)


def _retired(past: Past, today: UserTree) -> Iterator[Finding]:
    """Find the segments whose rows have stopped coming, and mark them."""
    saved = past.saved
    pairs = segment_pairs(saved, today)
    for old, new in pairs:
        silence = past.silence(old, new, today) if old.rows else None
        is_sure = bool(silence and silence.is_sure(len(pairs)))
        new.retired = is_sure or (old.retired and new.rows in (0, old.rows))
        # Without a history, an empty segment is worth a note once a few rows were due.
        is_due = old.rows * today.rows >= min(old.rows, QUOTE_MIN_ROWS) * saved.rows
        if not silence or not (is_sure or (is_due and not new.rows and not past.is_enough)):
            continue
        had = percent(old.rows, saved.rows)
        message = f"seems retired: it has no rows, and had {had}"
        if new.rows:
            message = f"seems retired: it has none of the last {silence.rows:,} rows, and had {had}"
        failed, during = is_sure and not old.retired, (silence.since, None)
        yield Finding("retired", message, failed, old.name, rows=0, marks=(), during=during)
