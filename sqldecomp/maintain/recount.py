"""Counting a tree's rules, as saved or as changed, on today's data."""

from collections.abc import Sequence
from dataclasses import replace

from sqldecomp.counting import counts
from sqldecomp.counting.drawn import Drawn
from sqldecomp.counting.finishing import finish
from sqldecomp.counting.history.recording import count_by_day, record_history
from sqldecomp.counting.history.repeats import count_repeats
from sqldecomp.counting.keys.candidates import can_open
from sqldecomp.counting.keys.final import Asked, Documents, take_in_keys
from sqldecomp.counting.keys.strings import decoded_by, to_walk
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import Survey, confirmed
from sqldecomp.counting.surveyed import SurveyedTable, survey_drawn
from sqldecomp.documents.addresses import known_addresses
from sqldecomp.documents.columns import whole_document
from sqldecomp.documents.elements import Settled
from sqldecomp.errors import InputError, UnsteadyError
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.model.columns import Column, Reading, Role, as_list
from sqldecomp.model.limits import key_floor
from sqldecomp.model.privacy import may_be_edge
from sqldecomp.model.rules import all_conditions, all_written, columns_read
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import plural
from sqldecomp.publish.tree import UserTree


class BrokenRulesError(InputError):
    """The rules can't run on this table, or do not partition it."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}; name the table that the tree was made for, or run split again")
        self.cause = cause


def require_ruled_columns(opened: Reopened) -> None:
    saved, table, lost = opened.saved, opened.table, opened.lost
    needed = saved.columns if len(lost) == len(saved.columns) else saved.ruled_columns
    for column in needed:
        if column.name in lost:
            raise BrokenRulesError(f"the rules can't run, since {lost[column.name]}")
    for name in columns_read(tuple(clause for node in saved.nodes for clause in node.test)):
        if name not in table.names_for_sql:
            raise BrokenRulesError(f"the rules can't run, since column {name} has vanished")


class Resurvey:
    """Surveys a saved tree's columns, which keep their roles and bins, and any that are added."""

    def __init__(self, opened: Reopened) -> None:
        require_ruled_columns(opened)
        self._opened, saved, table = opened, opened.saved, opened.table
        self._before = {c.name: c for c in saved.columns if c.name not in opened.lost}
        today = {column.name: column for column in table.columns}
        self._kept = [
            c if c.path else today[c.base].with_nulls(null.text for null in c.nulls)
            for c in self._before.values()
        ]
        bases = (today[base] for base in saved.source.documents if base in today)
        dialect = opened.session.dialect
        self.documents = [whole_document(base) for base in bases if can_open(base, dialect)]
        roles = dict(saved.options.get("kinds", {}))
        if not saved.knows_its_keys:
            # A new key may have been excluded so that its values are never quoted.
            roles |= {f"{document.base}.*": Role.IDENTIFIER for document in self.documents}
        self.asked = Asked(
            table,
            saved.options.get("include", ()),
            [*saved.options.get("exclude", ()), *as_list(saved.source.row_weight)],
            roles,
            [*dict.fromkeys(null.text for column in saved.columns for null in column.nulls)],
        )

    def drawn(self, added: Sequence[Column] = ()) -> Drawn:
        opened, saved = self._opened, self._opened.saved
        exact = bool(saved.options.get("exact"))
        drawn = Drawn.of(
            opened.session, opened.table, [*self._kept, *added], exact, opened.progress
        )
        # The user's own SQL may read any column.
        written = any(any(all_written(node.test)) for node in saved.nodes)
        return drawn.copied() if added and self.documents and not written else drawn

    def key_floor(self, drawn: Drawn) -> int:
        """A window on a large table is no tiny table."""
        return key_floor(max(drawn.size.rows, self._opened.saved.rows))

    def surveyed(
        self, drawn: Drawn, keys: Sequence[Column] = (), documents: Documents | None = None
    ) -> SurveyedTable:
        before = self._before
        whole = [column for column in drawn.columns if column.reading is Reading.DOCUMENT]
        columns = [*(column for column in drawn.columns if column not in whole), *keys]
        given = (before.get(column.name, column) for column in columns)
        found = survey_drawn(drawn, columns, {c.name: c.role for c in given if c.role_given})
        found = found.with_tags(_tags(self._opened.saved))
        surveys = {
            _as_saved(c, before[c.name], survey) if c.name in before else c: survey
            for c, survey in found.surveys.items()
        }
        found.table.columns = found.sample.columns = list(surveys)
        if opened := whole or self.documents:
            settled = Settled(decoded=decoded_by(self._opened.saved.columns))
            documents = documents or Documents(settled, self.asked, only_saved=True)
            settled = documents.settled
            walked = to_walk(opened, settled.decoded, settled.rounded, settled.deep)
            found.table.open(walked, self.key_floor(drawn), self.asked.nulls)
            found.table.typed = known_addresses(self._opened.saved.nodes, self._before.values())
        return replace(found, surveys=surveys, documents=documents)


def counted(opened: Reopened, surveyed: SurveyedTable, root: Node) -> UserTree:
    """Count a copy of the root. Until it is `finished`, it holds values that may not be quoted."""
    saved, counter = opened.saved, surveyed.table
    root = root.copy()
    root.derive_rules()
    count_by_day(surveyed, opened.asked.time, saved.history)
    opened.progress.start("Counting the segments", len(counter.columns))
    try:
        # A row that meets no rule, or several, is missing from the tally's sum.
        counter.tally(root, list(root.walk()))
        counter.verify(root, allow_empty=True)
    except UnsteadyError:
        _blame_rules(counter, root)
        raise
    surveyed.confirm_rows()
    # Rules and scope stay in the dialect that they were written in.
    reading = opened.stored.source.reading.over(saved.source.reading)
    tree = replace(
        opened.as_saved,
        source=replace(
            saved.source,
            columns=opened.table.source.columns,
            reading=reading,
            learn_where=opened.window,
        ),
        columns=tuple(confirmed(column, root) for column in counter.columns),
        root=root,
        set_aside={**saved.set_aside, **surveyed.set_aside},
        notes=[],
        sample=None,
        cost=None,
        checksum=None,
        estimated=False,
    )
    if surveyed.documents:
        take_in_keys(tree, counter, surveyed.documents, saved.columns)
    count_repeats(tree, surveyed)
    return tree


def _blame_rules(counter: SqlCounter, root: Node) -> None:
    """Tell whether counts that do not add up are the rules' fault, and not a load's."""
    rules = [leaf.rule for leaf in root.leaves()]
    for met, rows in sorted(counter.fetch(counts.memberships(counter.relation, rules))):
        if met != 1:
            raise BrokenRulesError(
                f"{plural(rows, 'row')} fall in {plural(met, 'segment')}, and not in one"
            )


def finished(
    opened: Reopened, surveyed: SurveyedTable, tree: UserTree, *, swings: bool = True
) -> UserTree:
    """Make a counted tree ready to be saved. Without `swings`, it keeps those that it had."""
    record_history(tree, surveyed, opened.saved, swings=swings)
    finish(tree, opened.session, opened.table, {n.rule: n.where for n in opened.saved.nodes})
    tree.sources = opened.sources
    return tree


def _tags(tree: Tree) -> set[str]:
    """Name the columns whose values the rules list, or will once there are enough."""
    tests = (node.test for node in tree.nodes if not node.rest)
    listed = {c.column.name for test in tests for c in all_conditions(test) if c.listed}
    return listed.union(*(node.then_by for node in tree.nodes))


def _as_saved(today: Column, saved: Column, survey: Survey) -> Column:
    """Today's column with the saved role and bins. A column that was constant had neither."""
    column = replace(today, presence=saved.presence, group=saved.group, role_given=saved.role_given)
    column = replace(column, stray_paths=today.stray_paths or saved.stray_paths)
    # An older tree may have quoted a personal column, or withheld a tag for a few odd values.
    judged = survey.personal or (today.role is Role.CATEGORY and survey.names_kinds())
    if saved.role is Role.CONSTANT or (judged and not saved.role_given):
        return column
    # An older tree took an epoch for a number.
    is_epoch = today.role is Role.TIME and saved.role is Role.NUMBER and not saved.role_given
    column = column if is_epoch else replace(column, role=saved.role)
    keeps_bins = today.type is saved.type and (saved.edges or not saved.role_given)
    edges = saved.edges if keeps_bins else today.edges
    return replace(column, edges=tuple(edge for edge in edges if may_be_edge(column, edge)))
