"""Shapes, and the nats that it takes to write down which slots their rows fill."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sqldecomp.counting.shapes import Fillings, Slot
from sqldecomp.splitting.search.crosstab import Floats, Ints
from sqldecomp.splitting.search.nats import code_length, x_log_x

Flags = NDArray[np.bool_]
DIGITS = 6
"""Scores are rounded to this, so that ties fall the same way on every machine."""


@dataclass(frozen=True)
class Shapes:
    slots: Sequence[Slot]
    flags: Flags
    """For each shape, the slots that it fills."""
    rows: Floats
    worth: Floats
    """How much each slot counts. One that rests on a doubtful placeholder counts half."""

    def by_label(self, labels: Ints) -> Fillings:
        """Add the shapes up into groups, which the labels number from 0."""
        members = (labels == np.arange(labels.max() + 1)[:, None]) * self.rows
        return Fillings(members.sum(axis=1), members @ self.flags)

    @cached_property
    def twins(self) -> tuple[Ints, Floats]:
        """One slot of each set that is always filled together, and the set's weight: √m for m."""
        _, first, sets = np.unique(self.flags, axis=1, return_index=True, return_inverse=True)
        return first, np.sqrt(np.bincount(sets.ravel(), self.worth))

    def saved_by(self, labels: Ints) -> tuple[float, float]:
        """The nats for each row that knowing its group saves, and those that it takes without."""
        (first, weights), groups = self.twins, self.by_label(labels)
        rows, filled = groups.rows.sum(), groups.filled[:, first]
        whole = float(code_length(filled.sum(axis=0), rows) @ weights)
        within = float(code_length(filled, groups.rows[:, None]).sum(axis=0) @ weights)
        return (whole - within) / rows, whole / rows


def dependence(rows: Floats, flags: Flags) -> Floats:
    """For each two slots, the nats that knowing the first saves on the second."""
    total = rows.sum()
    # Single precision is twice as fast, and exact for so many rows.
    counts = rows.astype(np.float32) if total < 2**24 else rows
    both = ((flags.T * counts) @ flags).astype(np.float64)
    filled = both.diagonal()
    alone = code_length(filled, total)
    # Most pairs are never filled together, and need one logarithm only.
    own = x_log_x(filled)
    saved: Floats = x_log_x(total - filled[:, None] - filled + both)
    saved += (own + alone)[:, None]
    saved += own + alone - x_log_x(total)
    one, other = np.nonzero(both)
    shared = both[one, other]
    parts = x_log_x(shared) + x_log_x(filled[one] - shared) + x_log_x(filled[other] - shared)
    saved[one, other] += parts - own[one] - own[other]
    np.fill_diagonal(saved, 0)
    return saved
