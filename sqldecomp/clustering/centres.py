"""Centres: the best one for a cluster's sums, and centres in the columns' own terms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqldecomp.clustering.distances import Record
from sqldecomp.clustering.request import Framework, checked_number
from sqldecomp.clustering.space import ABSENT, Axis, Category, Centre, Coordinate, Number, Space
from sqldecomp.errors import InputError
from sqldecomp.model.tree import Tally
from sqldecomp.model.values import NUMBERS, Type, parse

OTHER, EMPTY, PRESENT = "(other)", "(empty)", "(present)"
_ROUNDING = 1 + 1e-9
_SHOWN_DIGITS = 10


@dataclass(frozen=True)
class Moments:
    present: int
    mean: float
    scatter: float
    """The sum of squares about the mean. It is counted only where something needs it."""


@dataclass(frozen=True)
class ClusterSums:
    """What the database tells of one cluster."""

    rows: int = 0
    inertia: float = 0.0
    axes: Sequence[Moments | tuple[int, ...]] = ()
    """For a category, the rows of each code."""

    def counts(self, place: int) -> tuple[int, ...]:
        """Give the rows of each code on an axis. A number has two: ABSENT, and any value."""
        found = self.axes[place]
        return (self.rows - found.present, found.present) if isinstance(found, Moments) else found

    def filling(self, place: int) -> int:
        return self.rows - self.counts(place)[ABSENT]


def moved(space: Space, centre: Centre, sums: ClusterSums) -> Centre:
    """The centre that costs its rows the least. One without rows stays where it is."""
    if not sums.rows:
        return centre
    coordinates: list[Coordinate] = []
    support = sums.rows
    for axis, found in zip(space.axes, sums.axes, strict=True):
        if not isinstance(found, Moments):
            assert isinstance(axis, Category)
            coordinates.append(_best_code(axis, found))
        elif _stays_present(axis, found.present, sums.rows, found.scatter):
            coordinates.append(found.mean)
            support = min(support, found.present)
        else:
            coordinates.append(None)
    return Centre(tuple(coordinates), support)


def _stays_present(axis: Axis, present: int, rows: int, scatter: float) -> bool:
    if not (present and axis.optional):
        return present > 0
    return scatter + (rows - present) * axis.penalty <= present * axis.penalty * _ROUNDING


def _best_code(axis: Category, counts: tuple[int, ...]) -> Coordinate:
    rows = sum(counts)
    if axis.delta is None:
        return tuple(count / rows for count in counts)
    mode = max(axis.codes[1:], key=counts.__getitem__)
    present = rows - counts[ABSENT]
    scatter = axis.mismatch * (present - counts[mode])
    return mode if _stays_present(axis, present, rows, scatter) else ABSENT


def from_point(space: Space, point: Sequence[float | None]) -> Centre:
    coordinates = [
        axis.at(int(x or 0)) if isinstance(axis, Category) else None if x is None else float(x)
        for axis, x in zip(space.axes, point, strict=True)
    ]
    return Centre(tuple(coordinates), support=1)


def from_record(space: Space, record: Record) -> Centre:
    """A centre that the user gives in the columns' own units."""
    return Centre(tuple(_given(space, axis, record.get(axis.column.name)) for axis in space.axes))


def _given(space: Space, axis: Axis, value: object) -> Coordinate:
    name = axis.column.name
    if isinstance(axis, Category):
        return axis.at(_code(axis, value))
    if value is None and space.framework is Framework.BASELINE:
        raise InputError(f"a centre lacks {name}; give a frequency index for every column")
    if value is None:
        return None if axis.omega is None else axis.omega / axis.scale
    return checked_number(f"{name} of a centre:", value) / axis.scale


def _code(axis: Category, value: object) -> int:
    if value is None:
        return ABSENT
    if value == EMPTY and axis.empty:
        return axis.empty
    text, type = str(value), axis.column.type
    try:
        if type in NUMBERS or type is Type.BOOLEAN:
            text = parse(type, text).text
    except ValueError:
        return axis.other
    return next((code for code, v in enumerate(axis.values, 1) if v.text == text), axis.other)


def to_record(
    space: Space, centre: Centre, tallies: Mapping[str, Tally]
) -> dict[str, float | str | None]:
    """The centre in the columns' own units. `tallies` say which values may be quoted."""
    record: dict[str, float | str | None] = {}
    for axis, place in zip(space.axes, centre.coordinates, strict=True):
        name = axis.column.name
        if isinstance(axis, Number):
            record[name] = _in_units(axis, place) if isinstance(place, float) else None
        else:
            code = place.index(max(place)) if isinstance(place, tuple) else int(place or 0)
            record[name] = _value(axis, code, tallies[name])
    return record


def _in_units(axis: Number, place: float) -> float:
    """Without the digits that are only the rounding of the sums."""
    width = (axis.high - axis.low or abs(place) or 1.0) * axis.scale
    return round(place * axis.scale, _SHOWN_DIGITS - math.ceil(math.log10(width))) + 0.0


def _value(axis: Category, code: int, tally: Tally) -> str | None:
    if code == ABSENT:
        return None
    if code == axis.empty:
        return EMPTY
    if code < axis.other and axis.values[code - 1] in tally.values:
        return axis.values[code - 1].text
    return OTHER if axis.values else PRESENT
