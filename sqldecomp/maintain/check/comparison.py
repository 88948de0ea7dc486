"""Setting a saved tree against the same tree counted today."""

from dataclasses import dataclass, replace
from functools import partial

from sqldecomp.counting.collations import collation_changes
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.errors import NoRowsError
from sqldecomp.maintain.check.findings import DriftFinder
from sqldecomp.maintain.drift import Bounds
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.api import News, find_news
from sqldecomp.maintain.recount import BrokenRulesError, finished
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.maintain.table_changes import table_changes
from sqldecomp.model.conditions import Condition
from sqldecomp.publish.tree import Tree
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.usersql import names_in


@dataclass
class Checked:
    findings: list[Finding]
    today: Tree | None = None
    """The tree with today's figures, if its rules could be run and still partition the rows."""


def check(opened: Reopened, bounds: Bounds) -> Checked:
    session, saved, table = opened.session, opened.saved, opened.table
    findings = list(table_changes(saved, table))
    try:
        news = find_news(opened, saved.root, bounds.exceptions)
    except NoRowsError:
        return Checked([*findings, Finding("partition", "there are no rows to check", True)])
    except BrokenRulesError as error:
        return Checked([*findings, Finding("partition", error.cause, True)])

    lost = {finding.column for finding in findings if finding.failed}
    compared = {column.name for column in saved.columns} - lost
    tree = replace(
        news.counted, columns=tuple(c for c in news.counted.columns if c.name in compared)
    )
    count = partial(count_rules, session, table.relation)
    dialect = session.dialect
    named = (
        names_in(table.source.where, dialect) if table.source.where != saved.source.where else set()
    )
    window = names_in(saved.source.learn_where, get_dialect(saved.source.dialect))
    chose = [column.name for column in tree.columns if column.base.casefold() in window]
    sliced_by = [column.name for column in tree.columns if column.base.casefold() in named | window]

    def sql(condition: Condition) -> str:
        return render(predicate(condition.by_name(), dialect), dialect)

    same_engine = saved.source.dialect == dialect.name
    drift = DriftFinder(saved, tree, bounds, count, sql, sliced_by, same_engine).findings()
    # What was seen of the columns that chose the saved figures' rows says nothing of other rows.
    drift = [f for f in drift if f.column not in chose or f.kind == "always null"]
    findings += [*news.findings, *_unexplained(drift, news)]
    for name, message in collation_changes(session, saved, table):
        findings.append(Finding("collation", message, True, column=name))
    return Checked(findings, finished(opened, replace(news.counted)))


def _unexplained(drift: list[Finding], news: News) -> list[Finding]:
    """Leave out what merely follows from a new kind, or from a key that has changed."""
    keys = {column.name: column.group for column in news.counted.columns}
    explained = {(c.finding.segment, key) for c in news.keys for key in c.keys if c.finding.failed}
    noted = {(c.finding.segment, key) for c in news.keys for key in c.keys}
    homes = {finding.segment for finding in news.kinds if finding.failed}
    tags = {finding.column for finding in news.kinds}
    return [
        f
        for f in drift
        if (f.segment, keys.get(f.column or "")) not in (explained if f.failed else noted)
        if f.segment not in homes or (f.failed and f.column in tags)
    ]
