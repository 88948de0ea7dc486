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
from sqldecomp.splitting.kinds.information import DIGITS, Shapes, code_length, surprise
from sqldecomp.splitting.kinds.shape_groups import HARDLY, USUALLY
from sqldecomp.splitting.search.crosstab import Floats, Ints
from sqldecomp.splitting.settings import SplitSettings

FEW_VALUES = 12
"""With more values than this, a column must show that they are kinds and not entities."""
_MAX_VALUES = 2000
_MAX_CANDIDATES = 64
FILLED_SHARE = 0.8
"""A tag is filled in this share of the rows, and as many have a value that is not rare."""
# Under a name like `event_name`, most rows may hold something else, such as paths.
_NAMED_SHARE = 0.1
_EXPLAINED_SHARE = 0.5
# A tag must save this share of what the kinds of shapes do, and have nearly as many values.
_NEARS_SHAPES = 0.7
# With more values than this for each shape that they tell apart, they are entities.
_VALUES_PER_SHAPE = 4
# Copies, such as a kind's name and its id, differ by no more than this share.
_TIED = 0.02
_PRIOR_ROWS = 0.5


@dataclass(frozen=True)
class _Evidence:
    """What a column's values tell of the slots. The amounts are nats for each row."""

    column: Column
    saved: float
    whole: float
    values: int
    decides_surely: bool
    """Beyond chance, some value has a slot that another lacks."""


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

    def beyond_doubt(self, slots: Sequence[Slot]) -> Column | None:
        """Choose a column that is named like a tag, if a look at the shapes would add nothing.

        That is so if it explains most slots, and no other column does better.
        """
        if not any(map(suggests_kinds, self._columns)):
            return None
        found = self._weigh(lambda _: True, slots, np.ones(len(slots)))
        best = max((evidence.saved for evidence in found), default=0)
        return _best(
            [
                e
                for e in found
                if suggests_kinds(e.column) and e.decides_surely
                if e.saved >= _EXPLAINED_SHARE * e.whole and (1 + _TIED) * e.saved >= best
            ]
        )

    def of_shapes(
        self, allowed: Callable[[Column], bool], shapes: Shapes, labels: Ints
    ) -> Column | None:
        """Choose the column whose values tell which slots a row fills, if one does.

        `labels` are the kinds of the shapes, which a tag must explain nearly as well.
        """
        first, weights = shapes.twins
        weighed = self._weigh(allowed, [shapes.slots[slot] for slot in first], weights)
        (saved_by_shapes, _), kinds = shapes.saved_by(labels), int(labels.max()) + 1
        return _best([e for e in weighed if _is_enough(e, saved_by_shapes, kinds)])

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
    """Choose the column that saves most. Of near ties, take one named like a tag, or the first."""
    top = max((round(evidence.saved, DIGITS) for evidence in found), default=0)
    near = [e.column for e in found if top - round(e.saved, DIGITS) <= _TIED * abs(top)]
    return next(filter(suggests_kinds, near), near[0]) if near else None


def _evidence(column: Column, groups: Fillings, weights: Floats) -> _Evidence | None:
    rows, filled, total = groups.rows[:, None], groups.filled, groups.rows.sum()
    large = groups.rows >= QUOTE_MIN_ROWS
    # Entities, such as the issuers of bonds, trail off into many values of a row or two.
    named_share = _NAMED_SHARE if is_named_for_kinds(column) else FILLED_SHARE
    if large.sum() < 2 or groups.rows[large].sum() < named_share * total:
        return None
    shares = (filled / rows)[large]
    decided = (shares >= USUALLY).any(axis=0) & (shares <= HARDLY).any(axis=0)
    decided &= weights > 0
    if not decided.any():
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
    whole = code_length(filled.sum(axis=0), total)
    saved = whole - np.sum(within, axis=0)
    return _Evidence(
        column,
        saved=float(saved @ weights / total),
        whole=float(whole @ weights / total),
        values=len(rows),
        decides_surely=bool((saved[decided] > surprise(len(weights))).any()),
    )


def _is_enough(found: _Evidence, saved_by_shapes: float, kinds: int) -> bool:
    # A status may go with the largest kinds, and lump the others.
    if found.values < _NEARS_SHAPES * kinds or found.saved < _NEARS_SHAPES * saved_by_shapes:
        return False
    return kinds > 1 or found.saved >= _EXPLAINED_SHARE * found.whole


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
            return count >= 1
        return few and count >= max(least, 2)

    return max(
        filter(is_enough, columns),
        key=lambda c: (declares_kinds(c), suggests_kinds(c), fixed[c]),
        default=None,
    )
