"""The slots of a table: the columns that some rows fill and others leave empty."""

from collections.abc import Mapping, Sequence

import numpy as np

from sqldecomp.counting.shapes import Fillings, Slot, count_shapes
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Reading
from sqldecomp.model.placeholders import is_blank, placeholders_among
from sqldecomp.model.values import Value
from sqldecomp.splitting.kinds.information import Shapes, dependence
from sqldecomp.splitting.kinds.shares import HARDLY
from sqldecomp.splitting.search.nats import surprise

# Each slot is set against every other, in every group of shapes.
_MAX_SLOTS = 1200
# An element that this share of the rows have is an envelope, in which the kinds differ.
_ENVELOPE_SHARE = 2 / 3
# A value such as 0 may be a placeholder if it has this share of the rows.
_FILLER_SHARE = 1 / 3


def find_slots(surveys: Mapping[Column, Survey], rows: int, *, doubtful: bool) -> list[Slot]:
    return telling_slots(every_slot(surveys, rows, doubtful=doubtful), rows)


def every_slot(surveys: Mapping[Column, Survey], rows: int, *, doubtful: bool) -> dict[Slot, int]:
    """Take one slot for each element, with the rows that fill it.

    With `doubtful`, values like 0 may stand for absence.
    """
    # A key that every row has, as a struct's field is, is told by its value and not by its flag.
    names = {column.name for column, survey in surveys.items() if survey.present < rows}
    filled: dict[Slot, int] = {}
    groups = set()
    for column, survey in surveys.items():
        if column.group in groups or (column.presence != column.name and column.presence in names):
            continue
        groups.add(column.group)
        slot = Slot(column, _placeholders(survey, rows, doubtful))
        filled[slot] = survey.present - sum(survey.common[value] for value in slot.placeholders)
    return filled


def telling_slots(filled: Mapping[Slot, int], rows: int) -> list[Slot]:
    filled = {slot: count for slot, count in filled.items() if 1 < count < rows}
    # A name that was cut is too deep to tell what it lies in.
    whole = {slot: count for slot, count in filled.items() if not slot.column.flat.cut}
    # What lies inside an optional element tells its variants apart, and not the table's kinds.
    slots = _outermost(whole, _ENVELOPE_SHARE * rows)
    kept = set(sorted(slots, key=lambda slot: -filled[slot])[:_MAX_SLOTS])
    return [slot for slot in slots if slot in kept]


def is_doubtful(slot: Slot) -> bool:
    return not all(map(is_blank, slot.placeholders))


def _placeholders(survey: Survey, rows: int, doubtful: bool) -> tuple[Value, ...]:
    # A flag's 0 is a value, and so is any 0 where the system writes NULL for absence.
    doubtful &= survey.distinct > 2 and survey.present > (1 - HARDLY) * rows
    likely, enough = placeholders_among(survey.common), _FILLER_SHARE * rows
    return tuple(v for v in likely if is_blank(v) or (doubtful and survey.common[v] > enough))


def _outermost(filled: Mapping[Slot, int], envelope: float) -> list[Slot]:
    """Leave out what lies in an element, unless that is an envelope or a choice among its parts."""
    # The length of a list of pairs tells its presence, as a flag does.
    elements = [s for s in filled if s.column.is_flag or s.column.reading is Reading.COUNT]
    parts: dict[tuple[str, ...], list[int]] = {}
    for slot in elements:
        parts.setdefault(slot.column.way[:-1], []).append(filled[slot])
    closed = {
        slot
        for slot in elements
        for own in [parts.get(slot.column.way, ())]
        if filled[slot] < envelope and not (len(own) > 1 and sum(own) == filled[slot])
    }
    return [
        slot
        for slot in filled
        if not any(
            (outer in closed or filled[outer] == filled[slot]) and slot.column.lies_in(outer.column)
            for outer in elements
        )
    ]


def shapes_of(counter: SqlCounter, slots: Sequence[Slot]) -> Shapes | None:
    """Count the shapes, over the slots that tell something about another. None if none does."""
    if len(slots) < 2:
        return None
    found = count_shapes(counter, slots)
    flags = found.filled > 0
    telling = dependence(found.rows, flags).max(axis=1) > surprise(len(slots) ** 2)
    if not telling.any():
        return None
    slots = [slot for slot, tells in zip(slots, telling, strict=True) if tells]
    if found.rows.sum() < counter.rows and not telling.all():
        found = count_shapes(counter, slots)  # Without the noise, more shapes fit the limit.
    else:
        found = Fillings(found.rows, found.filled[:, telling])
    flags, place = np.unique(found.filled > 0, axis=0, return_inverse=True)
    worth = np.array([0.5 if is_doubtful(slot) else 1.0 for slot in slots])
    return Shapes(slots, flags, np.bincount(place.ravel(), found.rows).astype(float), worth)
