"""The space in which rows are points: an axis for each column, and centres on those axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from sqldecomp.clustering.request import Framework
from sqldecomp.model.columns import Column
from sqldecomp.model.values import Value

ABSENT = 0
_WORTH_SKIPPING = 16
_WIDEST_RATIO = 1e6
"""Adding a penalty and taking it off again drowns a term that is very much smaller."""


@dataclass(frozen=True, kw_only=True)
class Number:
    """A coordinate that is the column's value over `scale`, or its frequency index."""

    column: Column
    presence: Column
    low: float
    high: float
    """The range of today's coordinates."""
    scale: float = 1.0
    fill: float = 0.0
    """Stands in, in the column's units, where the element is there but holds no finite number."""
    omega: float | None = None
    delta: float | None = None
    optional: bool = False
    """Some of today's rows have no coordinate, which happens only under Definition 2."""
    sparse: bool = False
    """Most of them have none."""
    plain: bool = False
    """Until this run ends, each row that has the element holds a number that needs no guard."""
    absent: ClassVar[None] = None
    """The coordinate of a centre that lacks the column."""

    @property
    def penalty(self) -> float:
        """The squared distance between presence and absence."""
        return ((self.delta or 0.0) / self.scale) ** 2


@dataclass(frozen=True, kw_only=True)
class Category:
    """A code: ABSENT, one for each of `values`, `other`, and perhaps `empty`.

    Without values, the axis tells only presence.
    """

    column: Column
    presence: Column
    values: tuple[Value, ...]
    optional: bool
    mismatch: float = 1.0
    """The squared distance between two values."""
    delta: float | None = None
    """None in a vector space, where absence is one more value, and a centre holds shares."""
    sparse: bool = False
    """Most rows are ABSENT, and there is a δ."""
    absent: ClassVar[int] = ABSENT

    @property
    def other(self) -> int:
        return len(self.values) + 1

    @property
    def empty(self) -> int | None:
        """The code of an element that is there without a value, where the source tells."""
        return None if self.presence.name == self.column.name else self.other + 1

    @property
    def codes(self) -> range:
        return range((self.empty or self.other) + 1)

    @property
    def penalty(self) -> float:
        return self.mismatch if self.delta is None else self.delta**2

    def cost(self, one: int, other: int) -> float:
        if one == other:
            return 0.0
        return self.penalty if ABSENT in (one, other) else self.mismatch

    def costs_to_mean(self, shares: Sequence[float]) -> list[float]:
        """Each code's squared distance from a mean of one-hot vectors."""
        length = sum(share * share for share in shares)
        return [max(0.0, self.mismatch * (1 - 2 * share + length) / 2) for share in shares]

    def at(self, code: int) -> "Coordinate":
        """The coordinate of a centre that lies on this code."""
        return tuple(float(c == code) for c in self.codes) if self.delta is None else code


Axis = Number | Category
Coordinate = float | tuple[float, ...] | None
"""A number or None (absent), a category's code, or its shares."""


@dataclass(frozen=True)
class Centre:
    coordinates: tuple[Coordinate, ...]
    support: int | None = None
    """The fewest rows that any of its means was taken over. None if the user gave it."""


Centres = tuple[Centre, ...]


@dataclass(frozen=True)
class Space:
    framework: Framework
    axes: tuple[Axis, ...]
    scaled: bool

    @property
    def parameters(self) -> int:
        """How many numbers make one centre."""
        return sum(
            len(a.codes) if isinstance(a, Category) and a.delta is None else 1 for a in self.axes
        )

    @cached_property
    def skipped(self) -> frozenset[int]:
        """The places of the sparse axes that a distance visits only if its centre has them.

        A centre lacks most of these. So a point's `base` is its distance on them from a centre
        that lacks them all, and each centre adds only what it changes about that.
        """
        spans = (
            a.mismatch if isinstance(a, Category) else (a.high - a.low) ** 2 for a in self.axes
        )
        most = _WIDEST_RATIO * min(filter(None, spans), default=1.0)
        places = frozenset(p for p, a in enumerate(self.axes) if a.sparse and a.penalty <= most)
        return places if len(places) >= _WORTH_SKIPPING else frozenset()

    def lacked_by(self, centres: Sequence[Centre]) -> set[int]:
        """Find the places of the sparse axes that none of these centres has."""
        return {
            place
            for place, axis in enumerate(self.axes)
            if axis.sparse and all(c.coordinates[place] == axis.absent for c in centres)
        }

    def reach(self, centres: Sequence[Centre]) -> float:
        """A bound on the squared distance from any of today's rows to any of these centres."""
        bound = 0.0
        for index, axis in enumerate(self.axes):
            if isinstance(axis, Category):
                bound += max(axis.mismatch, axis.penalty)
                continue
            places = [c for centre in centres if isinstance(c := centre.coordinates[index], float)]
            width = max([axis.high, *places]) - min([axis.low, *places])
            bound += max(width**2, axis.penalty)
        return bound
