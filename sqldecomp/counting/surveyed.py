"""Getting to know a table before any method runs: its size, a sample, and its columns' roles."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqldecomp.counting import sampling
from sqldecomp.counting.cells.scans import Estimates
from sqldecomp.counting.drawn import Drawn
from sqldecomp.counting.keys.final import Documents
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import Survey, as_tag, asked_roles, common_floor, survey
from sqldecomp.counting.weights import keys_of_stored_rows
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.model import limits
from sqldecomp.model.columns import Column, Role
from sqldecomp.progress import Progress


@dataclass(frozen=True)
class SurveyedTable:
    drawn: Drawn
    table: SqlCounter
    sample: SqlCounter
    """The table itself, where no sample was drawn."""
    surveys: Mapping[Column, Survey]
    """Of the sample."""
    notes: Sequence[str] = ()
    measured: tuple[Column, ...] = ()
    documents: Documents | None = None
    """If given, the table's counter finds all keys, and a tree can take those in."""

    @property
    def described(self) -> Described:
        return self.drawn.described

    @property
    def set_aside(self) -> Mapping[str, str]:
        return self.drawn.set_aside

    @property
    def sampled(self) -> bool:
        return self.sample is not self.table

    def confirm_rows(self) -> None:
        """Without a snapshot, see at the end that the table still has as many rows."""
        table = self.table
        # An estimate has read nothing of the table since it drew the sample.
        estimated = self.sampled and table.verified_at is None and self.sample.verified_at
        if not (
            self.described.is_steady or estimated or table.verified_at == table.session.statements
        ):
            table.confirm_rows()

    def with_tags(self, names: Collection[str]) -> "SurveyedTable":
        """Take these columns for tags, whatever they are called. The counters follow."""
        surveys = dict(as_tag(c, s) if c.name in names else (c, s) for c, s in self.surveys.items())
        self.table.columns = self.sample.columns = list(surveys)
        return replace(self, surveys=surveys)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.surveys]


def survey_table(
    session: Session,
    described: Described,
    chosen: Sequence[Column],
    *,
    roles: Mapping[str, str],
    exact: bool,
    progress: Progress,
) -> SurveyedTable:
    drawn = Drawn.of(session, described, chosen, exact, progress)
    return survey_drawn(drawn, drawn.columns, roles)


def survey_drawn(
    drawn: Drawn, columns: Sequence[Column], roles: Mapping[str, str]
) -> SurveyedTable:
    described, rows = drawn.described, drawn.size.rows
    drawn.progress.start("Surveying the columns", len(columns))
    first = drawn.counter(columns, 2)
    surveys, drawn_rows = survey(first, asked_roles(columns, roles), drawn=bool(drawn.sample))
    first.rows = drawn_rows
    keys = keys_of_stored_rows(first, surveys)
    surveys = {replace(c, role=Role.IDENTIFIER) if c in keys else c: s for c, s in surveys.items()}
    notes = [
        f"Took {key.name} for an identifier, since nearly each stored row has its own value. "
        f"--as {shlex.quote(f'{key.name}=category')} uses its values."
        for key in keys
    ]
    estimates = Estimates(
        distinct={column.name: found.distinct for column, found in surveys.items()},
        sparse={c.name for c, found in surveys.items() if 2 * found.present <= drawn_rows},
        structures=drawn.structures,
    )
    sample = replace(
        first,
        columns=list(surveys),
        floor=limits.quote_floor(drawn_rows),
        estimates=estimates,
        tops={
            c.name: max([drawn_rows - s.present, common_floor(drawn_rows), *s.common.values()])
            for c, s in surveys.items()
        },
    )
    table = sample
    if drawn.sample:
        table = replace(
            sample, relation=drawn.whole, rows=rows, floor=limits.quote_floor(rows), tops={}
        )
        table.may_have_changed = not described.is_steady
    table.origin = described.relation
    if drawn.relation.draw is not None and drawn.session.dialect.stores != "none":
        notes.append(
            "No temporary table could be made, so each statement of the search read the table "
            "again. Allowing one makes the run cheaper."
        )
    if rows > sampling.SAMPLE_ROWS:
        unique = {c.name for c, s in surveys.items() if 2 * s.distinct > drawn_rows}
        table.estimates = replace(estimates, mostly_unique=unique)
    return SurveyedTable(drawn, table, sample, surveys, notes)
