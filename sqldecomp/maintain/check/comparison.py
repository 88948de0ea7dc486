"""Setting a saved tree against the same tree counted today."""

from dataclasses import dataclass
from functools import partial

from sqldecomp.counting.collations import collation_changes
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.errors import NoRowsError
from sqldecomp.maintain.check.drift import Bounds
from sqldecomp.maintain.check.findings import DriftFinder
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.recount import BrokenRulesError, counted, finished, resurvey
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
        tree = counted(opened, resurvey(opened), saved.root)
    except NoRowsError:
        return Checked([*findings, Finding("partition", "there are no rows to check", True)])
    except BrokenRulesError as error:
        return Checked([*findings, Finding("partition", error.cause, True)])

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
    findings += [f for f in drift if f.column not in chose or f.kind == "always null"]
    for name, message in collation_changes(session, saved, table):
        findings.append(Finding("collation", message, True, column=name))
    return Checked(findings, finished(opened, tree))
