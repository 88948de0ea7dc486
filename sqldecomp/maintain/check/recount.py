"""Counting a saved tree on today's data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from sqldecomp.counting import counts
from sqldecomp.counting.collations import collation_changes
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.survey.columns import confirmed
from sqldecomp.counting.surveyed import survey_table
from sqldecomp.engines.describe import Described
from sqldecomp.engines.dynamic_types import typed_like
from sqldecomp.engines.session import Session
from sqldecomp.errors import NoRowsError
from sqldecomp.maintain.check.drift import Bounds
from sqldecomp.maintain.check.findings import DriftFinder, Finding
from sqldecomp.model.columns import Column, Kind
from sqldecomp.model.conditions import Condition
from sqldecomp.model.privacy import withhold_values
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import INSTANTS, NUMBERS, Type
from sqldecomp.progress import Progress
from sqldecomp.prose import plural
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.usersql import names_in

_STAND_INS = {Type.BOOLEAN: Type.INTEGER, Type.UUID: Type.TEXT, Type.TIME: Type.TEXT}
"""What holds a type's values on an engine that lacks it."""


@dataclass
class Checked:
    findings: list[Finding]
    today: Tree | None = None
    """The tree with today's figures, if its rules could be run and still partition the rows."""


def check(
    session: Session, saved: Tree, table: Described, bounds: Bounds, progress: Progress
) -> Checked:
    table = typed_like(session, saved, table)
    findings = list(_column_findings(saved, table))
    lost = {finding.column for finding in findings if finding.failed}
    ruled = {column.name for column in saved.ruled_columns}
    if lost & ruled or lost >= {column.name for column in saved.columns}:
        return Checked([*findings, Finding("partition", "the rules can't be checked", True)])

    today = {column.name: column for column in table.columns}
    kept = [
        c if c.path else today[c.base].with_nulls(null.text for null in c.nulls)
        for c in saved.columns
        if c.name not in lost
    ]
    try:
        found = survey_table(session, table, kept, kinds={}, exact=False, progress=progress)
    except NoRowsError:
        return Checked([*findings, Finding("partition", "there are no rows to check", True)])
    progress.start("Proving the partition")
    rules = [leaf.rule for leaf in saved.segments]
    for met, rows in sorted(session.fetch(counts.memberships(table.relation, rules))):
        if met != 1:
            message = f"{plural(rows, 'row')} fall in {plural(met, 'segment')}, and not in one"
            findings.append(Finding("partition", message, True))
    if any(finding.kind == "partition" for finding in findings):
        return Checked(findings)

    before = {column.name: column for column in saved.columns}
    kinds = [_as_saved(c, before[c.name], survey.personal) for c, survey in found.surveys.items()]
    counter = replace(found.table, columns=kinds)
    root = saved.root.copy()
    progress.start("Counting the segments", len(counter.columns))
    counter.tally(root, list(root.walk()))
    counter.verify(root, allow_empty=True)
    source = replace(table.source, dialect=session.dialect.name)
    columns = tuple(confirmed(column, root) for column in counter.columns)
    tree = Tree(source, saved.method, saved.min_size, columns, root, saved.set_aside)
    tree.basis, tree.kind_column, tree.options = saved.basis, saved.kind_column, saved.options

    count = partial(count_rules, session, table.relation)
    dialect = session.dialect
    named = (
        names_in(table.source.where, dialect) if table.source.where != saved.source.where else set()
    )
    sliced_by = [column.name for column in columns if column.base.casefold() in named]

    def sql(condition: Condition) -> str:
        return render(predicate(condition.by_name(), dialect), dialect)

    findings += DriftFinder(saved, tree, bounds, count, sql, sliced_by).findings()
    for name, message in collation_changes(session, saved, table):
        findings.append(Finding("collation", message, True, column=name))
    found.confirm_rows()
    withhold_values(tree)
    return Checked(findings, tree)


def _column_findings(saved: Tree, table: Described) -> Iterator[Finding]:
    today = {column.name: column for column in table.columns}
    for column in saved.columns:
        now = today.get(column.base)
        if now is None:
            message = f"column {column.name} has vanished"
            yield Finding("vanished column", message, True, column=column.name)
        elif not column.path and (now.type, now.nested and now.engine_type) != (
            column.type,
            column.nested and column.engine_type,
        ):
            message = (
                f"column {column.name} changed type: {column.engine_type} to {now.engine_type}"
            )
            failed = not _comparable(column, now, saved.source.dialect, table.relation.dialect)
            # A column that held no value had no type to speak of, and no rule can name a value.
            failed = failed and saved.root.tallies[column.name].present > 0
            yield Finding("changed type", message, failed, column=column.name)
    used = {column.base for column in saved.columns}
    for name in saved.source.columns:
        if name not in used and name not in table.source.columns:
            yield Finding("vanished column", f"column {name} has vanished", False, column=name)
    for name in table.source.columns:
        if name not in saved.source.columns:
            yield Finding("new column", f"column {name} is new", False, column=name)


def _comparable(old: Column, new: Column, origin: str, dialect: Dialect) -> bool:
    """Whether the saved values and thresholds still mean the same."""
    types = {old.type, new.type}
    if old.type not in dialect.types.values() and new.type is _STAND_INS.get(old.type):
        return True
    # Each engine has its own names for exotic types.
    return (
        types <= NUMBERS or types <= INSTANTS or (types == {Type.OTHER} and origin != dialect.name)
    )


def _as_saved(today: Column, saved: Column, personal: bool) -> Column:
    """Today's column with the saved kind and bins. A column that was constant had neither."""
    column = replace(today, presence=saved.presence, group=saved.group, kind_given=saved.kind_given)
    # An older tree may have quoted a column that we now know to withhold.
    if saved.kind is Kind.CONSTANT or (personal and not saved.kind_given):
        return column
    return replace(
        column, kind=saved.kind, edges=saved.edges if today.type is saved.type else today.edges
    )
