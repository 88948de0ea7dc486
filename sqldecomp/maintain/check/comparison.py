"""Setting a saved tree against the same tree counted today."""

from dataclasses import replace
from functools import partial

from sqldecomp.counting.collations import collation_changes
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.errors import NoRowsError
from sqldecomp.maintain.check.findings import DriftFinder
from sqldecomp.maintain.check.losses import repeats_findings, unread_findings
from sqldecomp.maintain.check.shares import share_findings
from sqldecomp.maintain.check.values import ValueFinder
from sqldecomp.maintain.drift import Bounds
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.api import News, find_news
from sqldecomp.maintain.periods.past import Past
from sqldecomp.maintain.periods.stated import Ends, stated_ends
from sqldecomp.maintain.periods.stretches import due
from sqldecomp.maintain.recount import BrokenRulesError
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.maintain.table_changes import table_changes
from sqldecomp.model.history import Clock, now
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.usersql import columns_in


def compare(opened: Reopened, bounds: Bounds) -> tuple[list[Finding], News | None]:
    """Give the findings, and today's figures if the rules could be run and still partition."""
    session, saved, table = opened.session, opened.saved, opened.table
    findings = list(table_changes(saved, table))
    try:
        news = find_news(opened, saved.root, bounds.exceptions)
    except NoRowsError:
        return [*findings, _no_rows(opened)], None
    except BrokenRulesError as error:
        return [*findings, Finding("partition", error.cause, True)], None

    compared = {column.name for column in saved.columns} - opened.lost.keys()
    today = news.counted
    tree = replace(today, columns=tuple(c for c in today.columns if c.name in compared))
    count = partial(count_rules, session, table.relation)
    chose = columns_in(saved.source.learn_where, saved, get_dialect(saved.source.dialect))
    sliced_by = chose | columns_in(opened.asked.where, saved, session.dialect)
    given = news.past, tree, bounds, count, session.dialect, sliced_by
    drift = DriftFinder(*given).findings([*ValueFinder(*given).findings()])
    # What was seen of the columns that chose the saved figures' rows says nothing of other rows.
    drift = [f for f in drift if f.column not in chose or f.kind == "always null"]
    explained = {finding.segment for finding in (*news.kinds, *news.retired)}
    explained |= {leaf.name for leaf in saved.segments if leaf.retired}
    findings += [
        *news.past.volume_findings(today.root.days),
        *news.findings,
        *repeats_findings(saved, today, table.relation),
        *(f for f in unread_findings(saved, today, table.relation) if f.segment not in explained),
        *share_findings(news.past, tree, bounds, explained),
        *_unexplained(drift, news),
    ]
    for name, message in collation_changes(session, saved, table):
        findings.append(Finding("collation", message, True, column=name))
    return findings, news


def _no_rows(opened: Reopened) -> Finding:
    """Fail, unless the saved days show that such a window is often empty."""
    saved, window = opened.saved, opened.asked
    since, until = _ends_of_where(opened) if window.where else (window.since, window.until)
    span = since and due(window, since, until or now())
    if span and Past(saved).is_often_empty(span):
        return Finding(
            "volume", "there are no rows to check, as on earlier such days", False, rows=0
        )
    return Finding("partition", "there are no rows to check", True, rows=0)


def _ends_of_where(opened: Reopened) -> Ends:
    """Give those of a condition that reads only the time column."""
    saved, where, dialect = opened.saved, opened.asked.where, opened.session.dialect
    for column in saved.columns:
        is_time = saved.history and saved.history.column == column.name
        if saved.history and is_time and columns_in(where, saved, dialect) == {column.name}:
            return stated_ends(where, Clock(column, saved.history.layout), saved, dialect)
    return None, None


def _unexplained(drift: list[Finding], news: News) -> list[Finding]:
    """Leave out what merely follows from a new kind, or from a key that has changed."""
    keys = {column.name: column.group for column in news.counted.columns}
    explained = {(f.segment, key) for f in news.keys for key in f.subjects if f.failed}
    noted = {(f.segment, key) for f in news.keys for key in f.subjects}
    noted |= {(leaf.name, key) for leaf in news.past.saved.segments for key in leaf.gone}
    # A key that a column reads hides nothing, and one that is gone has been judged by its swings.
    settled = ("always null", "presence", "constant")
    homes = {finding.segment for finding in news.kinds if finding.failed}
    tags = {(finding.segment, finding.column) for finding in news.kinds}
    return [
        f
        for f in drift
        for key in [(f.segment, keys.get(f.column or ""))]
        if key not in (explained if f.failed and f.kind not in settled else noted)
        if f.segment not in homes and (f.segment, f.column) not in tags
    ]
