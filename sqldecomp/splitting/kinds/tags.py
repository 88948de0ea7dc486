"""Finding the tag: the column whose values name the kinds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sqldecomp.counting.shapes import Fillings, Slot, count_by_values
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.limits import MAX_KINDS, QUOTE_MIN_ROWS
from sqldecomp.model.personal.kind_names import is_named_for_kinds
from sqldecomp.model.placeholders import is_blank
from sqldecomp.model.values import Type
from sqldecomp.splitting.kinds.column_names import declares_kinds, suggests_kinds
from sqldecomp.splitting.kinds.information import DIGITS, Shapes, code_length, entropy, surprise
from sqldecomp.splitting.kinds.shape_groups import HARDLY, USUALLY
from sqldecomp.splitting.search.crosstab import Floats, Ints
from sqldecomp.splitting.settings import SplitSettings

FEW_VALUES = 12
"""With more values than this, a column must show that they are kinds and not entities."""
_MAX_VALUES = 2000
_MAX_CANDIDATES = 64
FILLED_SHARE = 0.8
_NAMED_SHARE = 0.1
_EXPLAINED_SHARE = 0.5
# A column that is named like a tag needs less, since its kinds may have many optional slots.
_EXPLAINED_BY_NAMED = 0.25
_MATCHES_SHAPES = 0.9
_NEARS_SHAPES = 0.7
_DECIDED_SLOTS = 2
_MANY_SLOTS = 4
_VALUES_PER_SHAPE = 4
_ENTROPY_PRICE = 0.25
_NEARLY_AS_GOOD = 0.15
_TIED = 0.02
_PRIOR_ROWS = 0.5
_FAR_BETTER = 1.5


@dataclass(frozen=True)
class _Evidence:
    """What a column's values tell of the slots. The amounts are nats for each row."""

    column: Column
    saved: float
    whole: float
    entropy: float
    values: int
    decided: int
    """The slots that some value has and another lacks."""
    decides_surely: bool
    """One of those is decided beyond chance."""


def candidates(
    surveys: Mapping[Column, Survey], rows: int, settings: SplitSettings
) -> list[Column]:
    """The columns that could be the tag, those that people can read first."""
    found = [
        column
        for column, survey in surveys.items()
        if settings.may_name(column)
        and settings.weights.get(column.name, 1) > 0
        and (column.role is Role.CATEGORY or _is_code(column, survey))
        and filled_rows(survey) >= FILLED_SHARE * rows
        and survey.distinct > 1
        and (survey.distinct <= _MAX_VALUES or is_named_for_kinds(column))
    ]

    def hard_to_read(column: Column) -> tuple[bool, bool, bool]:
        survey = surveys[column]
        long = survey.characters > 40 * survey.present
        return column.type is not Type.TEXT, long, not suggests_kinds(column)

    return sorted(found, key=hard_to_read)


def filled_rows(survey: Survey) -> int:
    return survey.present - sum(rows for value, rows in survey.common.items() if is_blank(value))


def _is_code(column: Column, survey: Survey) -> bool:
    whole = column.type is Type.INTEGER or (column.type is Type.DECIMAL and bool(column.path))
    few = survey.distinct <= MAX_KINDS or suggests_kinds(column)
    return column.role is Role.NUMBER and whole and few


class TagFinder:
    """What the candidates' values tell of the slots. One statement counts it for them all."""

    def __init__(
        self, counter: SqlCounter, columns: Sequence[Column], slots: Sequence[Slot]
    ) -> None:
        likeliest = sorted(columns, key=lambda c: (not declares_kinds(c), not suggests_kinds(c)))
        self._columns = [column for column in columns if column in likeliest[:_MAX_CANDIDATES]]
        self._counter = counter
        self._places = {slot: place for place, slot in enumerate(dict.fromkeys(slots))}

    @cached_property
    def _groups(self) -> list[Fillings]:
        return count_by_values(self._counter, list(self._places), self._columns, _MAX_VALUES)

    def declared(self, slots: Sequence[Slot]) -> Column | None:
        """Choose among the columns named like the row's kind. One decided slot is enough."""
        found = self._weigh(declares_kinds, slots, np.ones(len(slots)))
        return _best([evidence for evidence in found if evidence.decides_surely])

    def beyond_doubt(self, slots: Sequence[Slot], declared: Column | None) -> Column | None:
        """Choose a column that is named like a tag, if a look at the shapes would add nothing.

        That is so if it is `declared` or explains most slots, and no finer column does better.
        """
        if not any(map(suggests_kinds, self._columns)) and not declared:
            return None
        found = self._weigh(lambda _: True, slots, np.ones(len(slots)))
        explaining = [
            e
            for e in found
            if suggests_kinds(e.column) and e.decided >= _MANY_SLOTS and e.decides_surely
            if e.saved >= _EXPLAINED_SHARE * e.whole
        ]
        if not (tag := declared or _best(explaining)):
            return None
        own = next(evidence for evidence in found if evidence.column == tag)
        better = [evidence for evidence in found if evidence.saved > (1 + _TIED) * own.saved]
        return None if any(not declared or e.values > own.values for e in better) else tag

    def of_shapes(
        self,
        allowed: Callable[[Column], bool],
        shapes: Shapes,
        labels: Ints,
        declared: Column | None,
    ) -> Column | None:
        """Choose the column whose values tell which slots a row fills, if one does.

        `labels` are the kinds of the shapes, which a tag must explain nearly as well. A `declared`
        tag gives way only to a finer one that explains far more.
        """
        first, weights = shapes.twins
        weighed = self._weigh(allowed, [shapes.slots[slot] for slot in first], weights)
        (saved_by_shapes, _), kinds = shapes.saved_by(labels), int(labels.max()) + 1
        found = [evidence for evidence in weighed if _is_enough(evidence, saved_by_shapes, kinds)]
        if declared:
            own = next((evidence for evidence in weighed if evidence.column == declared), None)
            found = [
                e
                for e in found
                if own and e.values > own.values and e.saved > _FAR_BETTER * own.saved
            ]
        return _best(found) or declared

    def _weigh(
        self, allowed: Callable[[Column], bool], slots: Sequence[Slot], weights: Floats
    ) -> list[_Evidence]:
        places, found = [self._places[slot] for slot in slots], []
        for index, column in enumerate(self._columns):
            if allowed(column):
                groups = self._groups[index]
                others = np.array([slot.column.group != column.group for slot in slots])
                chosen = Fillings(groups.rows, groups.filled[:, places])
                found.append(_evidence(column, chosen, weights * others))
        return [evidence for evidence in found if evidence]


def _best(found: Sequence[_Evidence]) -> Column | None:
    def near_the_top(some: Sequence[_Evidence], share: float) -> list[_Evidence]:
        scores = [round(e.saved - _ENTROPY_PRICE * e.entropy, DIGITS) for e in some]
        top = max(scores, default=0)
        return [e for e, score in zip(some, scores, strict=True) if top - score <= share * abs(top)]

    near = near_the_top(found, _NEARLY_AS_GOOD)
    named = [evidence for evidence in near if suggests_kinds(evidence.column)] or near
    # Copies tie, or nearly, and the one that people can read comes first.
    return next((evidence.column for evidence in near_the_top(named, _TIED)), None)


def _evidence(column: Column, groups: Fillings, weights: Floats) -> _Evidence | None:
    rows, filled, total = groups.rows[:, None], groups.filled, groups.rows.sum()
    large = groups.rows >= QUOTE_MIN_ROWS
    # Entities, such as the issuers of bonds, trail off into many values of a row or two.
    named_share = 0.5 if suggests_kinds(column) else FILLED_SHARE
    if is_named_for_kinds(column):
        named_share = _NAMED_SHARE
    if large.sum() < 2 or groups.rows[large].sum() < named_share * total:
        return None
    shares = (filled / rows)[large]
    decided = (shares >= USUALLY).any(axis=0) & (shares <= HARDLY).any(axis=0)
    decided &= weights > 0
    if not decided.any() or (
        decided @ weights**2 < _DECIDED_SLOTS - 1e-9 and not suggests_kinds(column)
    ):
        return None
    different = len(np.unique(shares[:, decided] > 0.5, axis=0))
    if large.sum() > max(FEW_VALUES, _VALUES_PER_SHAPE * different) and not suggests_kinds(column):
        return None
    once = groups.rows == 1
    if is_named_for_kinds(column) and 2 * once.sum() > total:
        # Where most rows hold something else than a kind, such as a path, they are one group.
        rows, filled = (np.vstack([part[~once], part[once].sum(axis=0)]) for part in (rows, filled))
    # Each row is coded by the others of its value, so that rare values save nothing by luck.
    usual = np.clip(filled.sum(axis=0) / total, 0.5 / total, 1 - 0.5 / total)
    within = sum(
        -count * np.log((np.maximum(count - 1, 0) + _PRIOR_ROWS * prior) / (rows - 1 + _PRIOR_ROWS))
        for count, prior in ((filled, usual), (rows - filled, 1 - usual))
    )
    whole = code_length(filled.sum(axis=0), total)
    saved = whole - np.sum(within, axis=0)
    return _Evidence(
        column,
        saved=float(saved @ weights / total),
        whole=float(whole @ weights / total),
        entropy=entropy(rows[:, 0]) / total,
        values=len(rows),
        decided=int(decided.sum()),
        decides_surely=bool((saved[decided] > surprise(len(weights))).any()),
    )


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
        few = surveys[column].distinct <= 2 * FEW_VALUES
        if suggests_kinds(column):
            return count >= (_DECIDED_SLOTS if least and not declares_kinds(column) else 1)
        return few and count >= max(least, _DECIDED_SLOTS)

    return max(
        filter(is_enough, columns),
        key=lambda c: (declares_kinds(c), suggests_kinds(c), fixed[c]),
        default=None,
    )
