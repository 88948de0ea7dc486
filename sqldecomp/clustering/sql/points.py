"""The database's answers to what k-means asks."""

import copy
import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.clustering.centres import ClusterSums, from_point
from sqldecomp.clustering.space import Centre, Centres
from sqldecomp.clustering.sql.coordinates import Locator, planned_apart, thinned
from sqldecomp.clustering.sql.sums import PRIME, Summer, SumSheet
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.errors import unsteady
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.relation import computed_once

RACED_POINTS = 5000
_SPARE_COLUMNS = 16


class SqlPoints:
    """A lloyd.Points over a table, or over a sample of it.

    Points that are searched are read many times. So equal ones are merged, and all are kept in
    a temporary table where that is allowed.
    """

    def __init__(self, counter: SqlCounter, locator: Locator, *, searched: bool) -> None:
        self.space = locator.space
        self._counter = counter
        self._locator = locator
        self._searched = searched
        self._dialect = counter.session.dialect
        self._summer = Summer(self.space, locator.names, counter.rows, self._dialect, searched)
        self._stride = 1
        self._stored = None
        if searched and counter.relation.draw is None:
            self._stored = counter.session.store(locator.distinct(counter.relation, numbered=True))

    def thinned(self) -> "SqlPoints":
        """Few enough of these points for many starts to run on, chosen by their values alone."""
        if self._counter.rows < 2 * RACED_POINTS:
            return self
        [[points]] = self._counter.fetch(build.select([build.count()], self._points()))
        if points < 2 * RACED_POINTS:
            return self
        few = copy.copy(self)
        few._stride = points // RACED_POINTS
        if self._stored:
            kept = thinned(self._points(), self._summer.carried, few._stride)
            if stored := self._counter.session.store(kept):
                few._stored, few._stride = stored, 1
        [[rows]] = self._counter.fetch(build.select([exp.Sum(this=ref("n"))], few._points()))
        few._summer = replace(self._summer, rows=int(rows))
        return few

    def draw(self, starts: Sequence[Centres], chance: random.Random) -> list[Centre | None]:
        # Drawn ahead, so that how the starts are batched, which varies by engine, changes nothing.
        salts = [[1 + int(chance.random() * (PRIME - 1)) for _ in range(4)] for _ in starts]
        ids: list[int | None] = []
        for batch in self._batches(starts):
            mine = salts[len(ids) : len(ids) + len(batch)]
            statement = self._summer.draw(self._points(numbered=True), batch, mine)
            drawn = {run: int(key) % PRIME for run, key in self._counter.fetch(statement) if key}
            ids += [drawn.get(run) for run in range(len(batch))]
        wanted = [build.number(id) for id in sorted(set(filter(None, ids)))]
        if not wanted:
            return [None] * len(starts)
        outputs = [*map(ref, ["id", *self._locator.names])]
        among = exp.In(this=ref("id"), expressions=wanted)
        found = self._counter.fetch(build.select(outputs, self._points(numbered=True), where=among))
        centres = {id: from_point(self.space, point) for id, *point in found}
        return [centres.get(id) for id in ids]

    def assign(
        self, starts: Sequence[Centres], *, final: bool = False, lacked: Collection[int] = ()
    ) -> list[list[ClusterSums]]:
        reach = self.space.reach([centre for centres in starts for centre in centres])
        sheet = SumSheet(self._summer, reach, final, lacked)
        found = [sums for batch in self._batches(starts) for sums in self._sums(batch, sheet)]
        if any(sum(cluster.rows for cluster in sums) != self._summer.rows for sums in found):
            raise unsteady()
        self._counter.progress.advance()
        return found

    def silhouettes(self, centres: Centres, sums: Sequence[ClusterSums]) -> list[float]:
        statement, total = self._summer.silhouettes(self._points(), centres, sums)
        found = {
            label: total.total(iter(cells)) for label, *cells in self._counter.fetch(statement)
        }
        if len(found) != len(sums):
            raise unsteady()
        return [float(found[label] / cluster.rows) for label, cluster in enumerate(sums, start=1)]

    def _sums(self, starts: Sequence[Centres], sheet: SumSheet) -> list[list[ClusterSums]]:
        cells: dict[tuple[int, int], list[Any]] = {}
        keys = ["run", "label"]
        for part in batched(sheet.aggregates(), self._dialect.max_select_list - _SPARE_COLUMNS):
            assigned = self._summer.assigned(self._points(), starts)
            statement = build.select([*map(ref, keys), *part], assigned, group=[*map(ref, keys)])
            for run, label, *row in self._counter.fetch(statement):
                cells.setdefault((run, label - 1), []).extend(row)
        return [
            [
                sheet.read(iter(cells[run, j])) if (run, j) in cells else ClusterSums()
                for j in range(len(centres))
            ]
            for run, centres in enumerate(starts)
        ]

    def _batches(self, starts: Sequence[Centres]) -> list[Sequence[Centres]]:
        """All starts at once, unless their centres are more numbers than a row can hold."""
        width = 2 * self.space.parameters * len(starts[0]) + _SPARE_COLUMNS
        return batched(starts, len(starts) if width <= self._dialect.max_select_list else 1)

    def _points(self, *, numbered: bool = False) -> Expr:
        if self._stride == 1:
            return self._all_points(numbered)
        few = thinned(self._all_points(numbered=True), self._summer.carried, self._stride)
        return planned_apart(few, "few", self._dialect)

    def _all_points(self, numbered: bool) -> Expr:
        if self._stored:
            return self._stored.copy()
        relation = self._counter.relation
        if self._searched:
            return build.subquery(self._locator.distinct(relation, numbered=numbered), "points")
        each = self._locator.located(relation, today=True).select(
            alias(build.number(1), "n"), copy=False
        )
        points = planned_apart(each, "points", self._dialect)
        if base := self._locator.base():
            return computed_once(build.select([exp.Star(), *base], points), "based", self._dialect)
        return points
