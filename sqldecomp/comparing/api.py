"""The methods side by side, on the same columns and in one snapshot."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Unpack

from sqldecomp.clustering.clusterer import Clusterer
from sqldecomp.clustering.request import (
    DEFAULT_SIZES,
    MAX_CLUSTERS,
    ClusterRequest,
    Framework,
    Sizes,
    parse_sizes,
)
from sqldecomp.comparing.result import Comparison
from sqldecomp.comparing.runs import Run, Segment, Weighing, adjusted_rand
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.errors import InputError, unknown
from sqldecomp.model import limits
from sqldecomp.model.limits import checked_weight
from sqldecomp.model.tree import Node, Tree
from sqldecomp.sources.connections import files_of
from sqldecomp.sources.opening import TableOptions, open_surveyed, query_file
from sqldecomp.splitting.api import grow_tree
from sqldecomp.splitting.settings import Method, SplitRequest

METHODS = (Method.TREEGROW, Method.HOMOGENEITY, Method.KINDS, Framework.BASELINE)
_USUAL_SHARE = Fraction(5, 100)
_Cost = tuple[int, float]
"""Statements and seconds."""


def compare(
    source: object,
    table: str | None = None,
    *,
    methods: str | Sequence[str] = (),
    segments: Sizes | None = None,
    min_size: float | str | Sequence[float | str] | None = None,
    structure_weights: str | Sequence[float] = (),
    **options: Unpack[TableOptions],
) -> Comparison:
    """Run the methods over a range of sizes, or `kinds` over a range of structure weights.

    The arguments are the options of `sqldecomp compare`. Its lists may be sequences here.
    """
    chosen = _items(methods)
    for method in chosen:
        if method not in METHODS:
            raise unknown("method", method, METHODS)
    sizes = None if segments is None else parse_sizes("--segments", segments)
    floors = [limits.parse_size(size) for size in _items(min_size)]
    weights = [checked_weight("--structure-weights", w) for w in _items(structure_weights)]
    if sizes and len(floors) > 1:
        raise InputError("several values of --min-size set the segments; leave out --segments")

    with open_surveyed(source, table, options) as surveyed:
        baseline = ClusterRequest(framework=Framework.BASELINE, exact=options.get("exact", False))
        bench = _Bench(surveyed, [m for m in METHODS if m in chosen or not chosen], baseline)
        runs: list[Run] = []
        if len(floors) > 1:
            runs = [run for floor in floors for run in bench.at_limit(floor)]
        elif sizes or chosen or not weights:
            sizes = sizes or list(DEFAULT_SIZES)
            share = min(_USUAL_SHARE, Fraction(1, 2 * max(sizes)))
            rows = limits.min_rows(floors[0] if floors else None, share, surveyed.table.rows)
            runs = [bench.run(method, size, rows) for size in sizes for method in bench.methods]
        floor = floors[0] if len(floors) == 1 else None
        rows = limits.min_rows(floor, Method.KINDS.default_share, surveyed.table.rows)
        weighings = list(bench.weigh(weights, rows))
    notes = list(surveyed.notes)
    if surveyed.sampled:
        notes.append(f"Searched a sample of {surveyed.sample.rows:,} rows. All figures are exact.")
    if weighings and rows < limits.QUOTE_MIN_ROWS:
        notes.append("With this --min-size, rules may quote values that fewer than 5 rows share.")
    return Comparison(
        table=surveyed.described.source.table,
        rows=surveyed.table.rows,
        columns=surveyed.names,
        homogeneity=(runs[0] if runs else weighings[0]).homogeneity.root,
        runs=runs,
        structure_weights=weighings,
        set_aside=dict(surveyed.set_aside),
        notes=notes,
        source=surveyed.described.source,
        sources=files_of(source, query_file(options)),
    )


def _items(given: object) -> list[str]:
    """The items of a list, each of which may hold several with commas between."""
    parts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [item.strip() for part in parts if part is not None for item in str(part).split(",")]


@dataclass
class _Meter:
    """The statements and seconds since it was made."""

    surveyed: SurveyedTable

    def __post_init__(self) -> None:
        self._statements, self._time = self.surveyed.table.session.statements, time.perf_counter()

    def read(self) -> _Cost:
        statements = self.surveyed.table.session.statements - self._statements
        return statements, time.perf_counter() - self._time


@dataclass
class _Bench:
    surveyed: SurveyedTable
    methods: Sequence[str]
    baseline: ClusterRequest

    def at_limit(self, floor: int | Fraction) -> Iterator[Run]:
        """As in the first paper, treeGrow's hard limit decides how many segments there are."""
        rows = limits.min_rows(floor, _USUAL_SHARE, self.surveyed.table.rows)
        first = self.run(Method.TREEGROW, None, rows)
        if (size := first.segments) > MAX_CLUSTERS:
            raise InputError(f"treeGrow makes over {MAX_CLUSTERS} segments; raise --min-size")
        for method in self.methods:
            yield first if method == Method.TREEGROW else self.run(method, size, rows)

    def run(self, method: str, size: int | None, min_size: int) -> Run:
        if method == Framework.BASELINE and size:
            return self._cluster(size)
        meter = _Meter(self.surveyed)
        tree = self._grow(SplitRequest(method=method, min_size=min_size, segments=size))
        return _run(tree, size or len(tree.root.named_leaves()), min_size, None, meter.read())

    @cached_property
    def _indexed(self) -> tuple[Clusterer, _Cost]:
        meter = _Meter(self.surveyed)
        return Clusterer(self.surveyed, self.baseline), meter.read()

    def _cluster(self, k: int) -> Run:
        # The columns are indexed only once, but a run by itself would have to do that too.
        clusterer, (indexing_queries, indexing_seconds) = self._indexed
        meter = _Meter(self.surveyed)
        [fit] = clusterer.fits([k])
        tree = clusterer.tally(fit)
        queries, seconds = meter.read()
        cost = queries + indexing_queries, seconds + indexing_seconds
        return _run(tree, k, None, fit.silhouette, cost)

    def weigh(self, weights: Sequence[float], min_size: int) -> Iterator[Weighing]:
        before: list[Node] = []
        for weight in weights:
            meter = _Meter(self.surveyed)
            tree = self._grow(SplitRequest(min_size=min_size, structure_weight=weight))
            cost = meter.read()
            shown = [leaf for leaf in tree.segments if leaf.rows]
            overlaps = self._overlaps(shown, before) if before else None
            segments = [Segment(leaf.name, leaf.rows, leaf.where) for leaf in shown]
            agreement = adjusted_rand(overlaps) if overlaps else None
            yield Weighing(weight, segments, tree.homogeneity, overlaps, agreement, *cost)
            before = shown

    def _overlaps(self, now: Sequence[Node], before: Sequence[Node]) -> list[list[int]]:
        table = self.surveyed.table
        rules = [(*new.rule, *old.rule) for new in now for old in before]
        counts = iter(count_rules(table.session, table.relation, rules))
        return [[next(counts) for _ in before] for _ in now]

    def _grow(self, request: SplitRequest) -> Tree:
        """With fresh counters, so that no run is spared the statements of an earlier one."""
        surveyed, sample = self.surveyed, replace(self.surveyed.sample)
        table = replace(surveyed.table) if surveyed.sampled else sample
        settings = request.for_table([*surveyed.surveys], table.rows)
        return grow_tree(replace(surveyed, table=table, sample=sample), settings)


def _run(tree: Tree, size: int, min_size: int | None, silhouette: float | None, cost: _Cost) -> Run:
    rows = [leaf.rows for leaf in tree.root.named_leaves()]
    return Run(
        tree.method, size, min_size, len(rows), min(rows), tree.homogeneity, silhouette, *cost
    )
