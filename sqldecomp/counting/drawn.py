"""The rows that guide a run: a sample of the table, or all of a small one."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqldecomp.counting import sampling
from sqldecomp.counting.cells.scans import Estimates
from sqldecomp.counting.size import Size, size_of
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.groupable import groupable_columns, require_some
from sqldecomp.counting.weights import weighted
from sqldecomp.documents.native import native
from sqldecomp.documents.structures import Structures
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.errors import NoRowsError
from sqldecomp.model.columns import Column
from sqldecomp.model.privacy import with_origin
from sqldecomp.model.tree import Source
from sqldecomp.progress import Progress
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import Relation


@dataclass(frozen=True)
class Drawn:
    session: Session
    described: Described
    size: Size
    columns: Sequence[Column]
    """Those that can be grouped, and are among its rows."""
    set_aside: Mapping[str, str]
    exact: bool
    progress: Progress
    whole: Relation
    """All rows: the table, or a copy of it."""
    sample: Relation | None = None
    sample_rows: int = 0
    """Roughly."""
    structures: Structures | None = None
    """The usual ones of its documents."""

    @staticmethod
    def of(
        session: Session,
        table: Described,
        chosen: Sequence[Column],
        exact: bool,
        progress: Progress,
    ) -> "Drawn":
        table = weighted(session, table)
        source, relation = table.source, table.relation
        columns, set_aside = groupable_columns(session, relation, with_origin(chosen, source))
        require_some(columns, set_aside)
        started = time.monotonic()
        size = size_of(session, table, columns, exact)
        if size.rows == 0:
            raise NoRowsError(f"{source.table} has no rows: {_why_no_rows(source)}")
        for column in size.zero_dated:
            columns.remove(column)
            set_aside[column.name] = "it holds dates like 0000-00-00; make them NULL in a --query"
        require_some(columns, set_aside)
        if speed := session.dialect.cells_per_second:
            # A slow view shows in the time that its count took.
            cells = size.stored * len(columns)
            progress.expect(max(cells / speed, 3 * (time.monotonic() - started)))
        drawn = Drawn(session, table, size, columns, set_aside, exact, progress, relation)
        if not sampling.sample_size(min(size.rows, size.stored), len(columns)):
            return drawn
        # The fields of a struct will be columns too.
        types = (native(c, session.dialect) if c.path else None for c in columns)
        return drawn.for_width(sum(type.values if type else 1 for type in types))

    @property
    def relation(self) -> Relation:
        return self.sample or self.whole

    @property
    def rows(self) -> int:
        return self.sample_rows if self.sample else self.size.rows

    def counter(self, columns: Sequence[Column], floor: int) -> SqlCounter:
        session, stored = self.session, self.size.stored
        estimates = Estimates(structures=self.structures)
        return SqlCounter(
            session,
            self.relation,
            self.rows,
            columns,
            floor,
            self.progress,
            estimates,
            stored_rows=stored,
        )

    def for_width(self, columns: int) -> "Drawn":
        """Draw as few rows as a search of so many columns needs, from those that are at hand."""
        at_hand = min(self.rows, self.size.stored)
        if self.exact or not (wanted := sampling.sample_size(at_hand, columns)):
            return self
        self.progress.start("Drawing a sample")
        table, rows = self.described, self.size.rows
        again = self.relation is not table.relation and self.relation.draw is None
        if again:
            stored = replace(self.relation, stored=True)
            table, rows = replace(table, relation=stored, entry=None), self.rows
        sample = sampling.draw(
            self.session, table, self.columns, wanted, rows, self.size.most_copies, again=again
        )
        return replace(self, sample=sample, sample_rows=wanted)

    def copied(self) -> "Drawn":
        """Keep a copy of a table that is too small for a sample, so that it is read less often."""
        # A copy may lose a collation.
        faithful = not any(column.loose and not column.nested for column in self.columns)
        if self.sample or self.size.stored > 2 * sampling.SAMPLE_ROWS or not faithful:
            return self
        weight = self.described.source.row_weight
        names = dict.fromkeys([*(column.base for column in self.columns), *filter(None, [weight])])
        stored = self.session.store(self.whole.select(build.columns(names)))
        if stored is None:
            return self
        return replace(self, whole=Relation(self.whole.dialect, stored, weight=self.whole.weight))


def _why_no_rows(source: Source) -> str:
    given = {"--where": source.where, "--learn-where": source.learn_where}
    scope = " and ".join(option for option, sql in given.items() if sql)
    if source.row_weight:
        within = f" meets {scope} and" if scope else ""
        return f"no row{within} has a weight above 0; check {scope or '--row-weight'}"
    return f"no row meets {scope}; loosen it" if scope else "it is empty; load some rows"
