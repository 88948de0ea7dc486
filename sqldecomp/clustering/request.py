"""What the user asks of `cluster`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from sqldecomp.clustering.distances import Record
from sqldecomp.errors import InputError, unknown
from sqldecomp.model.columns import as_list, by_column

MAX_CLUSTERS = 100
MAX_STARTS = 100
DEFAULT_SIZES = range(2, 9)
DEFAULT_STARTS = 10
DEFAULT_ITERATIONS = 300
# Between these, no square of a scaled difference overflows or underflows, which can be an error.
TINY, HUGE = 1e-50, 1e50

Sizes = int | str | Iterable[int]


class Framework(StrEnum):
    DELTA = "delta"
    OMEGA = "omega"
    BASELINE = "baseline"


@dataclass(frozen=True, kw_only=True)
class ClusterRequest:
    framework: Framework
    sizes: Sequence[int] = DEFAULT_SIZES
    scale: bool = True
    omega: Mapping[str, float] = field(default_factory=dict)
    delta: Mapping[str, float] = field(default_factory=dict)
    structure_weights: Mapping[str, float] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    named: frozenset[str] = frozenset()
    """The columns that were given an ω or a δ by their own name."""
    centres: Sequence[Record] = ()
    starts: int = DEFAULT_STARTS
    iterations: int = DEFAULT_ITERATIONS
    seed: int = 0
    exact: bool = False
    quote_small: bool = False

    def __post_init__(self) -> None:
        for option, given, owner in (
            ("--omega", self.omega, Framework.OMEGA),
            ("--delta", self.delta, Framework.DELTA),
            ("--structure-weight", self.structure_weights, Framework.DELTA),
        ):
            if given and self.framework is not owner:
                raise InputError(f"{option} steers only --method {owner}; choose that, or drop it")
        if not 1 <= self.starts <= MAX_STARTS:
            raise InputError(f"--starts must be from 1 to {MAX_STARTS}")
        if self.iterations < 0:
            raise InputError("--iterations must be 0 or more")
        if not all(isinstance(centre, Mapping) for centre in self.centres):
            raise InputError("a centre must map columns to values, such as {'price': 15}")
        if self.centres and list(self.sizes) != [len(self.centres)]:
            raise InputError(f"-k differs from the {len(self.centres)} given centres; drop -k")

    def for_columns(self, names: Sequence[str]) -> "ClusterRequest":
        """With the table's columns in place of the patterns that match them."""
        for name in (name for centre in self.centres for name in centre):
            if name not in names:
                raise unknown("column", name, names)
        return replace(
            self,
            omega=by_column(self.omega, names),
            delta=by_column(self.delta, names),
            structure_weights=by_column(self.structure_weights, names),
            roles=by_column(self.roles, names),
            named=frozenset(name for name in names if name in as_list([*self.omega, *self.delta])),
        )


def per_column(
    option: str, given: float | Mapping[str, object] | None, least: float = 0.0
) -> dict[str, float]:
    """A number for each pattern. One that stands alone is for all columns."""
    if not isinstance(given, Mapping):
        given = {} if given is None else {"*": given}
    return {pattern: checked_number(option, value, least) for pattern, value in given.items()}


def parse_sizes(option: str, given: Sizes) -> list[int]:
    """Numbers of clusters or segments, from 4, "2-8", "2,4,8" or range(2, 9)."""
    parts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    sizes: set[int] = set()
    for part in ",".join(map(str, parts)).split(","):
        match = re.fullmatch(r"([0-9]{1,4})(?:(?:-|\.\.)([0-9]{1,4}))?", part.strip())
        run = range(int(match[1]), int(match[2] or match[1]) + 1) if match else ()
        sizes.update(run or [0])
    if not sizes or not 1 <= min(sizes) <= max(sizes) <= MAX_CLUSTERS:
        raise InputError(
            f"bad {option} {given!r}; give 4, 2-8 or 2,4,8, with numbers from 1 to {MAX_CLUSTERS}"
        )
    return sorted(sizes)


def checked_number(what: str, given: object, least: float = -HUGE) -> float:
    try:
        number = float(str(given))
    except ValueError:
        number = math.nan
    if not least <= number <= HUGE:
        raise InputError(f"bad {what} {given!r}; give a number from {least:g} to {HUGE:g}")
    return number if abs(number) > TINY else 0.0
