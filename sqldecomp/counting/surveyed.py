"""Getting to know a table before any method runs: its size, a sample, and its columns' kinds."""

import math
import shlex
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqldecomp.counting import sampling
from sqldecomp.counting.sql_counter import SqlCounter, count_rules
from sqldecomp.counting.survey.columns import Survey, asked_kinds, survey
from sqldecomp.counting.survey.groupable import groupable_columns
from sqldecomp.counting.weights import count_stored, keys_of_stored_rows, weighted
from sqldecomp.engines.describe import Described, running_users_sql
from sqldecomp.engines.session import Session
from sqldecomp.errors import NoRowsError, unsteady
from sqldecomp.model import limits
from sqldecomp.model.columns import Column, Kind
from sqldecomp.model.tree import Source
from sqldecomp.progress import Progress


@dataclass(frozen=True)
class SurveyedTable:
    described: Described
    table: SqlCounter
    sample: SqlCounter
    """The table itself, where no sample was drawn."""
    surveys: Mapping[Column, Survey]
    """Of the sample."""
    set_aside: Mapping[str, str]
    notes: Sequence[str] = ()
    measured: tuple[Column, ...] = ()

    @property
    def sampled(self) -> bool:
        return self.sample is not self.table

    def confirm_rows(self) -> None:
        """Without a snapshot, see at the end that the table still has as many rows."""
        table = self.table
        if table.session.dialect.snapshots:
            return
        if count_rules(table.session, table.relation, [()]) != [table.rows]:
            raise unsteady()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.surveys]


def survey_table(
    session: Session,
    described: Described,
    chosen: Sequence[Column],
    *,
    kinds: Mapping[str, str],
    exact: bool,
    progress: Progress,
) -> SurveyedTable:
    described = weighted(session, described)
    columns, set_aside = groupable_columns(session, described.relation, chosen)
    forced = asked_kinds(columns, kinds)
    source, relation = described.source, described.relation
    started = time.monotonic()
    with running_users_sql(source):
        [rows] = count_rules(session, relation, [()])
    if rows == 0:
        raise NoRowsError(f"{source.table} has no rows: {_why_no_rows(source)}")
    stored = count_stored(session, relation) if relation.weight else rows

    if speed := session.dialect.cells_per_second:
        # A slow view shows in the time that its count took.
        progress.expect(max(stored * len(columns) / speed, 3 * (time.monotonic() - started)))

    drawn, drawn_rows = relation, rows
    if not exact and (size := sampling.sample_size(stored, len(columns))):
        progress.start("Drawing a sample")
        drawn = sampling.draw(session, described, columns, size, rows)
        [drawn_rows] = count_rules(session, drawn, [()])

    progress.start("Surveying the columns", len(columns))
    floor = max(2, math.ceil(drawn_rows * limits.QUOTE_MIN_SHARE))
    first = SqlCounter(session, drawn, drawn_rows, columns, floor, progress, stored_rows=stored)
    surveys = survey(first, forced)
    keys = keys_of_stored_rows(first, surveys)
    surveys = {replace(c, kind=Kind.IDENTIFIER) if c in keys else c: s for c, s in surveys.items()}
    notes = [
        f"Took {key.name} for an identifier, since nearly each stored row has its own value. "
        f"--as {shlex.quote(f'{key.name}=category')} uses its values."
        for key in keys
    ]
    sample = replace(
        first,
        columns=list(surveys),
        floor=limits.quote_floor(drawn_rows),
        distinct={column.name: found.distinct for column, found in surveys.items()},
        sparse={c.name for c, found in surveys.items() if 2 * found.present <= drawn_rows},
        tops={
            c.name: max([drawn_rows - s.present, floor, *s.common.values()])
            for c, s in surveys.items()
        },
    )
    table = sample
    if drawn is not relation:
        table = replace(
            sample, relation=relation, rows=rows, floor=limits.quote_floor(rows), tops={}
        )
    if rows > sampling.SAMPLE_ROWS and not relation.weight:
        table.mostly_unique = [c.name for c, s in surveys.items() if 2 * s.distinct > drawn_rows]
    return SurveyedTable(described, table, sample, surveys, set_aside, notes)


def _why_no_rows(source: Source) -> str:
    given = {"--where": source.where, "--learn-where": source.learn_where}
    scope = " and ".join(option for option, sql in given.items() if sql)
    if source.row_weight:
        within = f" meets {scope} and" if scope else ""
        return f"no row{within} has a weight above 0; check {scope or '--row-weight'}"
    return f"no row meets {scope}; loosen it" if scope else "it is empty; load some rows"
