"""The scatter search of `kinds`: splits on one column that tell much about the others."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Role
from sqldecomp.prose import listing
from sqldecomp.splitting.search.crosstab import (
    EVERY_ROW,
    GAIN_DIGITS,
    MAX_AXES,
    Crosstab,
    Floats,
    Ints,
    Tabulate,
    totals_of,
)
from sqldecomp.splitting.search.encoding import Axis, most_codes
from sqldecomp.splitting.search.explore import SearchProblem
from sqldecomp.splitting.search.nats import surprise
from sqldecomp.splitting.search.overlap import count_fixed, find_copies, presence_damping
from sqldecomp.splitting.search.scatter import ScatterJudge, SumLayout, Term, terms_of
from sqldecomp.splitting.settings import SplitSettings

# Each value that is scored costs a sum in every region, so these bound one column's and all.
_MAX_VALUES, _MAX_FEATURES = 16, 4000
# Enough cuts to tell which of very many numbers are related. Those that are get all of theirs.
_QUARTILES = 3
# So many terms tell a cut's worth as well as more would, and each is summed in every region.
_MAX_TERMS = 200
# A split must explain this much of one column, since among many rows any trifle beats chance.
_PRICE = 0.02


def kinds_problem(
    surveys: Mapping[Column, Survey],
    rows: int,
    floor: int,
    settings: SplitSettings,
    tabulate: Tabulate,
) -> SearchProblem | None:

    def axis_of(column: Column, rivals: int) -> Axis:
        survey = surveys[column]
        if by_presence_alone(column, settings):
            return Axis.by_presence(column, survey, rows)
        if survey.cuts:
            return Axis.by_range(column, survey, rows, most_codes(rivals, _QUARTILES)).with_gaps()
        return Axis.by_value(column, survey, rows, most_codes(rivals), floor)

    axes = [axis_of(column, len(surveys)) for column in surveys]
    axes = [axis for axis in axes if axis.varies]
    candidates = [axis for axis in axes if settings.may_split(axis.column)]
    if not candidates:
        return None
    most_values = min(_MAX_VALUES, _MAX_FEATURES // len(axes))
    layout = SumLayout([term for axis in axes for term in terms_of(axis, most_values)])
    tabulator = tabulate(axes, layout.features)
    [root] = tabulator.crosstabs([EVERY_ROW])

    copies = find_copies(layout, root)
    fixed = count_fixed(layout, root)
    groups = _groups(axes, copies)
    weights = _weights(layout, root, copies, groups, settings) / rows
    term_groups = np.array([groups[term.axis] for term in layout.terms])
    credits = {axis: weights * (term_groups != groups[axis]) for axis in candidates}
    if settings.segments and len(set(groups.values())) == 1:
        # With no other column to explain, every cut would tie. Its own scatter is the only guide.
        credits = dict.fromkeys(candidates, weights)
    # The price is in columns of the usual weight, which the user may have scaled.
    usual = max(settings.weights.get(axis.column.name, 1) for axis in axes)

    kept, rivals = list(range(len(layout.terms))), len(candidates)
    if rivals > MAX_AXES:
        # Among so many pairs some agree by luck. Scoring only those would prove any split.
        nats = surprise(1 if settings.segments else rivals * len(kept))
        sure = np.array([_beyond_chance(layout, root[a], nats) * credits[a] for a in candidates])
        candidates, kept = _shortlist(candidates, sure), _terms_to_score(sure)
    if len(candidates) < len(axes):
        wide, layout = layout, SumLayout([layout.terms[index] for index in kept])
        places = [0, *(wide.place[feature] for feature in layout.features)]
        root = {axis: root[axis][:, places] for axis in candidates}
        if most_codes(len(surveys)) < most_codes(len(candidates)):
            credits = {axis_of(axis.column, len(candidates)): credits[axis] for axis in candidates}
            candidates, root = list(credits), {}
        tabulator = tabulate(candidates, layout.features)
        root = root or tabulator.crosstabs([EVERY_ROW])[0]
    by_feature = {axis: credits[axis][kept].repeat(layout.sizes) for axis in candidates}
    worth = weights[kept].repeat(layout.sizes)
    return SearchProblem(
        tabulator,
        partial(ScatterJudge, layout, by_feature, worth, rivals),
        root,
        alternatives=2,
        levels=2,
        price=_PRICE * min(usual, 1),
        scatter=float(layout.scatter(totals_of(root)) @ worth),
        notes=_notes(copies),
        tightness=lambda sums: (
            sums[:, layout.sums] ** 2 / np.maximum(sums[:, layout.counts], 1) @ worth
        ),
        fixed=fixed,
    )


def by_presence_alone(column: Column, settings: SplitSettings) -> bool:
    return column.role not in (Role.CATEGORY, Role.NUMBER) or settings.is_entity(column)


def _groups(axes: Sequence[Axis], copies: Mapping[Axis, Axis]) -> dict[Axis, int]:
    """A number for each group of columns. A copy brings its group into its original's."""
    numbers = {axis.column.group: number for number, axis in enumerate(axes)}
    for copy, original in copies.items():
        old, new = numbers[copy.column.group], numbers[original.column.group]
        numbers = {group: new if number == old else number for group, number in numbers.items()}
    return {axis: numbers[axis.column.group] for axis in axes}


def _weights(
    layout: SumLayout,
    root: Crosstab,
    copies: Mapping[Axis, Axis],
    groups: Mapping[Axis, int],
    settings: SplitSettings,
) -> Floats:
    """What each term counts for. A group's presence counts once, and so do its values."""
    counted = [term for term in layout.terms if term.structural or term.axis not in copies]
    sharing = Counter((groups[term.axis], term.structural) for term in counted)
    presences = {groups[term.axis]: term for term in reversed(counted) if term.structural}
    damping = dict(
        zip(presences, presence_damping(layout, root, [*presences.values()]), strict=True)
    )

    def weight(term: Term) -> float:
        name, group = term.axis.column.name, groups[term.axis]
        worth = term.scale * settings.weights.get(name, 1) / sharing[group, term.structural]
        if term.structural:
            worth *= settings.structure_weights.get(name, 1) * damping[group]
        return worth

    weights = {term: weight(term) for term in counted}
    return np.array([weights.get(term, 0.0) for term in layout.terms])


def _beyond_chance(layout: SumLayout, table: Ints, nats: float) -> Floats:
    """Find each term's scatter between an axis's codes, less the most that chance gives."""
    between, scatter, chance = layout.explained(table)
    degrees = max(int(np.count_nonzero(table[:, 0])) - 1, 1)
    margin = 1 + 2 * (np.sqrt(degrees * nats) + nats) / degrees
    sure: Floats = np.maximum(between - scatter * chance * margin, 0)
    return sure


def _shortlist(axes: Sequence[Axis], explainable: Floats) -> list[Axis]:
    """Choose axes that between them explain the most, lest many alike crowd out a few others."""
    covered = np.zeros(explainable.shape[1])
    chosen: list[int] = []
    # This small part ranks the axes once nothing new is left to cover.
    alone = 0.01 * explainable.sum(axis=1)
    for _ in range(MAX_AXES):
        worth = np.maximum(explainable, covered).sum(axis=1) - covered.sum() + alone
        worth[chosen] = -1
        chosen.append(int(worth.round(GAIN_DIGITS).argmax()))
        covered = np.maximum(covered, explainable[chosen[-1]])
    return [axes[index] for index in sorted(chosen)]


def _terms_to_score(explainable: Floats) -> list[int]:
    """List the terms that some axis explains best. If those are few, add the first others."""
    best = explainable.max(axis=0).round(GAIN_DIGITS)
    count = np.clip(np.count_nonzero(best), MAX_AXES, _MAX_TERMS)
    return sorted(np.argsort(-best, kind="stable")[:count].tolist())


def _notes(copies: Mapping[Axis, Axis]) -> list[str]:
    pairs = [f"{copy.column.name} repeats {of.column.name}" for copy, of in copies.items()]
    return [f"Counted once: {listing(pairs)}."] if pairs else []
