"""Finding the tag: the column whose values name the kinds."""

from collections.abc import Mapping, Sequence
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
from sqldecomp.splitting.kinds.information import DIGITS, Shapes
from sqldecomp.splitting.kinds.shares import EXPLAINS, HARDLY, USUALLY
from sqldecomp.splitting.search.crosstab import Floats, Ints
from sqldecomp.splitting.search.nats import code_length, surprise, x_log_x
from sqldecomp.splitting.search.scatter import DECIDED_COLUMNS
from sqldecomp.splitting.settings import SplitSettings

# These two bound what the statement fetches.
_MAX_VALUES = 2000
_MAX_CANDIDATES = 64
# Past a dozen values, and so many for each shape that they tell apart, the values are entities.
_FEW_VALUES, _VALUES_PER_SHAPE = 12, 4
# Under a name like `event_name`, all but this share of the rows may hold odd values, such as paths.
_NAMED_SHARE = 0.1
# A column that is named like a tag must explain less, since its kinds may have many optional slots.
_EXPLAINED_BY_NAMED = 0.25
# Any other needs this share of the values, and of the savings, that the kinds of shapes have.
# It must match those closely if it explains little, as an amount that follows one kind does.
_NEARS_SHAPES, _MATCHES_SHAPES = 0.7, 0.9
# A column that parts each kind further, as its prices do, explains as much. So detail has a price.
_ENTROPY_PRICE = 0.25
# Copies, such as a kind's name and its id, differ by no more than this share.
_TIED = 0.02
# A `type` that only tells pages from all other events gives way to a column that saves this more.
_FAR_BETTER = 1.5


@dataclass(frozen=True)
class _Evidence:
    """What a column's values tell of the slots. The amounts are nats for each row."""

    column: Column
    saved: float
    whole: float
    entropy: float
    values: int
    decides_several: bool
    decides_surely: bool
    """Beyond chance, some value has a slot that another lacks."""


def candidates(
    surveys: Mapping[Column, Survey], rows: int, settings: SplitSettings
) -> list[Column]:
    """List the columns that could be the tag, those that people can read first."""
    found = [
        column
        for column, survey in surveys.items()
        if settings.may_name(column)
        and settings.weights.get(column.name, 1) > 0
        and (column.role is Role.CATEGORY or _is_code(column, survey))
        and filled_rows(survey) >= USUALLY * rows
        and survey.distinct > 1
        and (survey.distinct <= _MAX_VALUES or is_named_for_kinds(column))
    ]
    return sorted(found, key=lambda c: (c.type is not Type.TEXT, not suggests_kinds(c)))


def filled_rows(survey: Survey) -> int:
    return survey.present - sum(rows for value, rows in survey.common.items() if is_blank(value))


def _is_code(column: Column, survey: Survey) -> bool:
    whole = column.type is Type.INTEGER or (column.type is Type.DECIMAL and bool(column.path))
    return column.role is Role.NUMBER and whole and survey.distinct <= MAX_KINDS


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

    def by_name(self, slots: Sequence[Slot]) -> tuple[Column | None, bool]:
        """Choose a column that is named like a tag, and tell whether the shapes could add nothing.

        Under the name of the row's own kind, one decided slot is enough.
        """
        if not any(map(suggests_kinds, self._columns)):
            return None, False
        found = self._weigh(self._columns, slots, np.ones(len(slots)))
        named = [e for e in found if suggests_kinds(e.column) and e.decides_surely]
        if tag := _best([e for e in named if declares_kinds(e.column)]):
            finer = (e for e in found if e.values > tag.values)
            return tag.column, all(e.saved <= _FAR_BETTER * tag.saved for e in finer)
        tag = _best([e for e in named if e.decides_several and e.saved >= EXPLAINS * e.whole])
        if tag and all(e.saved <= (1 + _TIED) * tag.saved for e in found):
            return tag.column, True
        return None, False

    def of_shapes(self, shapes: Shapes, labels: Ints, *, named_only: bool) -> Column | None:
        """Choose a column that explains the slots nearly as well as the kinds in `labels` do."""
        first, weights = shapes.twins
        columns = [column for column in self._columns if suggests_kinds(column) or not named_only]
        found = self._weigh(columns, [shapes.slots[slot] for slot in first], weights)
        (saved, _), kinds = shapes.saved_by(labels), int(labels.max()) + 1
        tag = _best([evidence for evidence in found if _is_enough(evidence, saved, kinds)])
        return tag.column if tag else None

    def _weigh(
        self, columns: Sequence[Column], slots: Sequence[Slot], weights: Floats
    ) -> list[_Evidence]:
        places, found = [self._places[slot] for slot in slots], []
        for column in columns:
            groups = self._groups[self._columns.index(column)]
            others = np.array([slot.column.group != column.group for slot in slots])
            found.append(_evidence(column, groups.rows, groups.filled[:, places], weights * others))
        return [evidence for evidence in found if evidence]


def _best(found: Sequence[_Evidence]) -> _Evidence | None:
    """Choose what saves most. Of near ties take one that is named like a tag, or else the first."""
    scores = [round(e.saved - _ENTROPY_PRICE * e.entropy, DIGITS) for e in found]
    top = max(scores, default=0)
    near = [e for e, score in zip(found, scores, strict=True) if top - score <= _TIED * abs(top)]
    return max(near, key=lambda evidence: suggests_kinds(evidence.column), default=None)


def _evidence(column: Column, sizes: Floats, filled: Floats, weights: Floats) -> _Evidence | None:
    rows, total, large = sizes[:, None], sizes.sum(), sizes >= QUOTE_MIN_ROWS
    # Entities, such as the issuers of bonds, trail off into many values of a row or two.
    named_share = _NAMED_SHARE if is_named_for_kinds(column) else USUALLY
    if sizes[large].sum() < named_share * total:
        return None
    shares = (filled / rows)[large]
    decided = (shares >= USUALLY).any(axis=0) & (shares <= HARDLY).any(axis=0) & (weights > 0)
    if not decided.any():
        return None
    different = len(np.unique(shares[:, decided].round(), axis=0))
    few = large.sum() <= max(_FEW_VALUES, _VALUES_PER_SHAPE * different)
    several = round(float(decided @ weights**2), DIGITS) >= DECIDED_COLUMNS
    if not (suggests_kinds(column) or (few and several)):
        return None
    # Each row is coded by the others of its value, and by half a row of the whole table, so that
    # rare values save nothing by luck.
    usual = np.clip(filled.sum(axis=0), 0.5, total - 0.5) / total
    within = sum(
        -count * np.log((np.maximum(count - 1, 0) + prior / 2) / (rows - 0.5))
        for count, prior in ((filled, usual), (rows - filled, 1 - usual))
    )
    whole = code_length(filled.sum(axis=0), total)
    saved = whole - np.sum(within, axis=0)
    return _Evidence(
        column,
        saved=float(saved @ weights / total),
        whole=float(whole @ weights / total),
        entropy=float(x_log_x(total) - x_log_x(sizes).sum()) / total,
        values=len(rows),
        decides_several=several,
        decides_surely=bool((saved[decided] > surprise(len(weights))).any()),
    )


def _is_enough(found: _Evidence, saved_by_shapes: float, kinds: int) -> bool:
    saved = found.saved
    if suggests_kinds(found.column) and saved >= _EXPLAINED_BY_NAMED * found.whole:
        return saved >= EXPLAINS * saved_by_shapes
    # A status may go with the largest kinds, and lump the others. An amount is far finer than they.
    if found.values < _NEARS_SHAPES * kinds or saved < EXPLAINS * found.entropy:
        return False
    if saved >= EXPLAINS * found.whole:
        return saved >= _NEARS_SHAPES * saved_by_shapes
    return kinds > 1 and saved >= _MATCHES_SHAPES * saved_by_shapes


def tag_of_values(
    columns: Sequence[Column],
    surveys: Mapping[Column, Survey],
    fixed: Mapping[Column, int],
    least: float,
) -> Column | None:
    """Choose the column whose values fix those of the most others, and of at least `least`."""

    def is_enough(column: Column) -> bool:
        count = fixed.get(column, 0)
        if suggests_kinds(column):
            return count >= (DECIDED_COLUMNS if least and not declares_kinds(column) else 1)
        # Any entity fixes its own attributes, so only a few values can be kinds.
        few = surveys[column].distinct <= 2 * _FEW_VALUES
        return few and count >= max(least, DECIDED_COLUMNS)

    return max(
        filter(is_enough, columns),
        key=lambda c: (declares_kinds(c), suggests_kinds(c), fixed[c]),
        default=None,
    )
