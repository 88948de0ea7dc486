"""Finding the tag: the column whose values name the kinds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sqldecomp.counting.shapes import Fillings, count_by_values
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Kind
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.placeholders import is_blank
from sqldecomp.model.values import Type
from sqldecomp.splitting.kinds.column_names import suggests_kinds
from sqldecomp.splitting.kinds.information import DIGITS, Shapes, code_length, entropy
from sqldecomp.splitting.kinds.shape_groups import HARDLY, USUALLY
from sqldecomp.splitting.search.crosstab import Floats, Ints
from sqldecomp.splitting.settings import Settings

FEW_VALUES = 12
"""With more values than this, a column must show that they are kinds and not entities."""
_MAX_VALUES = 2000
_MAX_CANDIDATES = 64
_FILLED_SHARE = 0.8
_EXPLAINED_SHARE = 0.5
# A column that is named like a tag needs less, since its kinds may have many optional slots.
_EXPLAINED_BY_NAMED = 0.25
_MATCHES_SHAPES = 0.9
_NEARS_SHAPES = 0.7
_DECIDED_SLOTS = 2
_VALUES_PER_SHAPE = 4
_ENTROPY_PRICE = 0.25
_NEARLY_AS_GOOD = 0.85
_PRIOR_ROWS = 0.5


@dataclass(frozen=True)
class _Evidence:
    """What a column's values tell of the slots. The amounts are nats for each row."""

    column: Column
    saved: float
    whole: float
    entropy: float
    values: int


def candidates(surveys: Mapping[Column, Survey], rows: int, settings: Settings) -> list[Column]:
    """The columns that could be the tag, those that people can read first."""
    found = [
        column
        for column, survey in surveys.items()
        if settings.may_name(column)
        and settings.weights.get(column.name, 1) > 0
        and (column.kind is Kind.CATEGORY or (_is_code(column) and suggests_kinds(column)))
        and _filled(survey) >= _FILLED_SHARE * rows
        and 1 < survey.distinct <= _MAX_VALUES
    ]

    def hard_to_read(column: Column) -> tuple[bool, bool, bool]:
        survey = surveys[column]
        long = survey.characters > 40 * survey.present
        return column.type is not Type.TEXT, long, not suggests_kinds(column)

    return sorted(found, key=hard_to_read)


def _filled(survey: Survey) -> int:
    return survey.present - sum(rows for value, rows in survey.common.items() if is_blank(value))


def _is_code(column: Column) -> bool:
    return column.kind is Kind.NUMBER and column.type in (Type.INTEGER, Type.DECIMAL)


def tag_of_shapes(
    counter: SqlCounter, columns: Sequence[Column], shapes: Shapes, labels: Ints
) -> Column | None:
    """Choose the column whose values tell which slots a row fills, if one does.

    `labels` are the kinds of the shapes, which a tag must explain nearly as well.
    """
    likeliest = sorted(columns, key=lambda column: not suggests_kinds(column))[:_MAX_CANDIDATES]
    columns = [column for column in columns if column in likeliest]
    saved_by_shapes, _ = shapes.saved_by(labels)
    first, weights = shapes.twins
    counted = count_by_values(counter, [shapes.slots[slot] for slot in first], columns)
    found = []
    for column, groups in zip(columns, counted, strict=True):
        own = np.array([shapes.slots[slot].column.group == column.group for slot in first])
        evidence = _evidence(column, groups, weights * ~own)
        if evidence and _is_enough(evidence, saved_by_shapes, int(labels.max()) + 1):
            found.append(evidence)
    scores = [round(e.saved - _ENTROPY_PRICE * e.entropy, DIGITS) for e in found]
    bar = max(scores, default=0) - (1 - _NEARLY_AS_GOOD) * abs(max(scores, default=0))
    near = [(e.column, score) for e, score in zip(found, scores, strict=True) if score >= bar]
    named = [pair for pair in near if suggests_kinds(pair[0])] or near
    # Copies tie, or nearly, and the one that people can read comes first.
    best = max((score for _, score in named), default=0)
    return next((column for column, score in named if score >= best - 0.02 * abs(best)), None)


def _evidence(column: Column, groups: Fillings, weights: Floats) -> _Evidence | None:
    rows, filled, total = groups.rows[:, None], groups.filled, groups.rows.sum()
    large = groups.rows >= QUOTE_MIN_ROWS
    if large.sum() < 2 or 2 * groups.rows[large].sum() < total:
        return None
    shares = (filled / rows)[large]
    decided = (shares >= USUALLY).any(axis=0) & (shares <= HARDLY).any(axis=0)
    if decided @ weights**2 < _DECIDED_SLOTS - suggests_kinds(column) - 1e-9:
        return None
    different = len(np.unique(shares[:, decided] > 0.5, axis=0))
    if large.sum() > max(FEW_VALUES, _VALUES_PER_SHAPE * different) and not suggests_kinds(column):
        return None
    # Each row is coded by the others of its value, so that rare values save nothing by luck.
    usual = np.clip(filled.sum(axis=0) / total, 0.5 / total, 1 - 0.5 / total)
    within = sum(
        -count * np.log((np.maximum(count - 1, 0) + _PRIOR_ROWS * prior) / (rows - 1 + _PRIOR_ROWS))
        for count, prior in ((filled, usual), (rows - filled, 1 - usual))
    )
    whole = float(code_length(filled.sum(axis=0), total) @ weights)
    saved = whole - float(np.sum(within, axis=0) @ weights)
    return _Evidence(column, saved / total, whole / total, entropy(groups.rows) / total, len(rows))


def _is_enough(found: _Evidence, saved_by_shapes: float, kinds: int) -> bool:
    saved = found.saved
    if suggests_kinds(found.column) and saved >= _EXPLAINED_BY_NAMED * found.whole:
        return 2 * saved >= saved_by_shapes
    # A status may go with the largest kinds, and lump the others. An entity is far finer than they.
    if found.values < _NEARS_SHAPES * kinds or 2 * saved < found.entropy:
        return False
    needed = _NEARS_SHAPES if saved >= _EXPLAINED_SHARE * found.whole else _MATCHES_SHAPES
    return saved >= needed * saved_by_shapes and (kinds > 1 or needed == _NEARS_SHAPES)


def tag_of_values(
    columns: Sequence[Column],
    surveys: Mapping[Column, Survey],
    fixed: Mapping[Column, int],
    least: float,
) -> Column | None:
    """Choose the column whose values fix those of the most others, and of at least `least`."""

    def is_enough(column: Column) -> bool:
        count = fixed.get(column, 0)
        few = surveys[column].distinct <= FEW_VALUES
        if suggests_kinds(column):
            return count >= (_DECIDED_SLOTS if least else 1)
        return few and count >= max(least, _DECIDED_SLOTS)

    return max(
        filter(is_enough, columns), key=lambda c: (suggests_kinds(c), fixed[c]), default=None
    )
