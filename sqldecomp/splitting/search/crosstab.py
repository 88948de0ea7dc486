"""What a search may ask of a table: feature sums, grouped by the codes of each axis."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sqldecomp.splitting.search.encoding import Axis, Feature, Region

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Crosstab = Mapping[Axis, Ints]
"""For each axis, a row for each code: the count of rows, then the sum of each feature."""

EVERY_ROW: Region = frozenset()
GAIN_DIGITS = 9
"""Gains are rounded to this, so that ties fall the same way on every machine."""
MAX_AXES = 48
"""Below the root, a search follows only this many. All pairs would cost too much."""


class Tabulator(Protocol):
    def crosstabs(self, regions: Sequence[Region]) -> list[Crosstab]: ...

    def totals(self, regions: Sequence[Region]) -> list[Floats]: ...


Tabulate = Callable[[Sequence[Axis], Sequence[Feature]], Tabulator]


def totals_of(crosstab: Crosstab) -> Floats:
    totals: Floats = next(iter(crosstab.values())).sum(axis=0, dtype=np.float64)
    return totals
