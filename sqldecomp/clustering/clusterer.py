"""Clustering a table that is open and surveyed: search on the sample, count on the table."""

from collections.abc import Sequence
from dataclasses import replace

from sqldecomp.clustering import lloyd
from sqldecomp.clustering.centres import from_record
from sqldecomp.clustering.known_tallies import known_tallies
from sqldecomp.clustering.needed_values import without_needless_values
from sqldecomp.clustering.request import ClusterRequest
from sqldecomp.clustering.result import ClusterOutcome, Fit, best_fit, conclude
from sqldecomp.clustering.space import Category, Centres, Space
from sqldecomp.clustering.sql.coordinates import Locator, planned_apart
from sqldecomp.clustering.sql.distances import label_columns, labelled
from sqldecomp.clustering.sql.measuring import measure_space
from sqldecomp.clustering.sql.points import SqlPoints
from sqldecomp.counting.survey.columns import confirmed
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.engines.describe import Described
from sqldecomp.errors import InputError, unsteady
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.privacy import may_show, withhold_values
from sqldecomp.model.tree import Node, Sample, Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.sqlgen.relation import Relation


def readable_columns(described: Described) -> list[str]:
    bases = {column.base for column in described.columns}
    return [name for name in described.source.columns if name in bases]


class Clusterer:
    def __init__(
        self, surveyed: SurveyedTable, request: ClusterRequest, space: Space | None = None
    ) -> None:
        self._surveyed = surveyed
        self._request = request
        surveyed.table.progress.start("Measuring the columns")
        self.space = space or measure_space(surveyed, request)
        self.locator = Locator(
            self.space, surveyed.described.relation, readable_columns(surveyed.described)
        )
        self._check_width()
        self._sample = self._table = SqlPoints(surveyed.sample, self.locator, searched=True)
        if surveyed.sampled:
            self._table = SqlPoints(surveyed.table, self.locator, searched=False)
        self._raced = self._sample if request.exact or request.centres else self._sample.thinned()

    def _check_width(self) -> None:
        dialect, axes = self._surveyed.table.session.dialect, len(self.space.axes)
        # Labelling holds a row, its elements or coordinates, and two figures for each centre.
        staged = any(axis.column.path for axis in self.space.axes)
        room = dialect.max_select_list - len(self.locator.columns) - 2 * max(self._request.sizes)
        if axes > (most := max(0, room - 8 - bool(self.space.skipped)) // (1 + staged)):
            raise InputError(
                f"{dialect.title} can cluster this table by at most {most:,} columns, not "
                f"{axes:,}; choose some with --include, or narrow the table with --query"
            )

    def run(self) -> ClusterOutcome:
        fits = self.fits(self._request.sizes)
        last, fit = self, best_fit(fits)
        space, centres = without_needless_values(self.space, fit, self._request.centres)
        if space != self.space:
            last = Clusterer(self._surveyed, self._request, space)
            fit = last._fit(fit.k, [centres])
        return conclude(self._request, space, self.locator.columns, fits, fit, last.tally(fit))

    def fits(self, sizes: Sequence[int]) -> list[Fit]:
        request, progress = self._request, self._surveyed.table.progress
        if request.centres:
            seeds = [tuple(from_record(self.space, record) for record in request.centres)]
        else:
            progress.start("Choosing the first centres")
            seeds = lloyd.seed(self._raced, max(sizes), request.starts, request.seed)
        fits: list[Fit] = []
        for k in sizes:
            # Once every distinct point is a centre, a larger k changes nothing.
            if not fits or fits[-1].k < len(seeds[0]):
                progress.start(f"Moving {k} centres")
                fits.append(self._fit(k, [centres[:k] for centres in seeds]))
        return fits

    def _fit(self, k: int, seeds: Sequence[Centres]) -> Fit:
        iterations, by_size = self._request.iterations, not self._request.centres
        centres, converged = lloyd.race(self._raced, seeds, iterations), True
        if iterations and not self._surveyed.sampled:
            centres, converged = lloyd.converge(self._table, centres, iterations, by_size)
        elif iterations:
            centres = lloyd.settle(self._sample, centres, iterations)
            # A mean of the sample may be one row's value. This step takes all means anew.
            [sums] = self._table.assign([centres], lacked=self.space.lacked_by(centres))
            centres = lloyd.step(self.space, centres, sums, by_size=by_size)
        [sums] = self._table.assign([centres], final=True, lacked=self.space.lacked_by(centres))
        centres = tuple(centre for centre, found in zip(centres, sums, strict=True) if found.rows)
        sums = [found for found in sums if found.rows]
        silhouettes = self._table.silhouettes(centres, sums) if len(centres) > 1 else None
        return Fit(k, centres, sums, silhouettes, converged)

    def tally(self, fit: Fit) -> Tree:
        """Count the columns in each cluster, through the very query that labels the rows."""
        surveyed = self._surveyed
        name, _ = label_columns(self.locator.columns, surveyed.table.session.dialect)
        label = Column(
            name=name, type=Type.INTEGER, engine_type="", base=name, presence=name, group=name
        )
        root = rest = Node()
        for number in range(1, len(fit.centres)):
            _, rest = rest.split(Condition.equal_to(label, Value(Type.INTEGER, str(number))))
        dialect = surveyed.table.session.dialect
        rows = planned_apart(labelled(self.locator, fit.centres), "clustered", dialect)
        if self.space.skipped:
            # Each scan of the labelled rows would work out all of these axes again.
            dialect = replace(dialect, cheap_scans=False)
        relation = Relation(dialect, rows)
        known = dict(known_tallies(self.space, fit.sums, root, surveyed.table.floor))
        others = [column for column in surveyed.table.columns if column.name not in known]
        # One column at least is counted, to prove the clusters' sizes.
        counter = replace(surveyed.table, relation=relation, columns=others or [label])
        counter.progress.start("Counting the clusters", len(counter.columns))
        counter.tally(root, list(root.walk()))
        if [leaf.rows for leaf in root.leaves()] != [sums.rows for sums in fit.sums]:
            raise unsteady()
        for node in root.walk():
            tallies = {**node.tallies, **{name: own[node] for name, own in known.items()}}
            node.tallies = {column.name: tallies[column.name] for column in surveyed.surveys}
        sample = Sample(surveyed.sample.rows, surveyed.described.repeats_samples)
        tree = Tree(
            source=surveyed.described.source,
            method=self.space.framework.value,
            min_size=1,
            columns=tuple(confirmed(column, root) for column in surveyed.surveys),
            root=root,
            set_aside=surveyed.set_aside,
            notes=list(surveyed.notes),
            sample=sample if surveyed.sampled else None,
        )
        categories = (axis for axis in self.space.axes if isinstance(axis, Category))
        ruled = {(axis.column.name, value) for axis in categories for value in axis.values}
        withhold_values(tree, lambda c, value: (c.name, value) in ruled or may_show(c, value))
        return tree
