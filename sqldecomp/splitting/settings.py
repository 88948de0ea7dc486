"""What the user asks of a method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction

from sqldecomp.errors import InputError, unknown
from sqldecomp.model.columns import Column, as_list, by_column, choose
from sqldecomp.model.limits import MAX_SEGMENTS, checked_weight, min_rows, parse_size


class Method(StrEnum):
    KINDS = "kinds"
    HOMOGENEITY = "homogeneity"
    TREEGROW = "treegrow"

    @property
    def most_segments(self) -> int:
        """Unless the user asks for more."""
        return {"kinds": 32, "homogeneity": 8, "treegrow": MAX_SEGMENTS}[self]

    @property
    def default_share(self) -> Fraction:
        """The smallest segment, as a share of the table."""
        return Fraction({"kinds": 1, "homogeneity": 5, "treegrow": 12}[self], 100)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A request, in the rows and the column names of one table."""

    method: Method
    min_size: int
    segments: int | None = None
    split_on: frozenset[str] | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    structure_weights: Mapping[str, float] = field(default_factory=dict)

    def may_split(self, column: Column) -> bool:
        return self.split_on is None or column.name in self.split_on


@dataclass(frozen=True, kw_only=True)
class SplitRequest:
    """The options of one run. Creating it refuses all that is wrong whatever the table."""

    method: str = "kinds"
    min_size: float | str | None = None
    segments: int | None = None
    split_on: Sequence[str] = ()
    weights: Mapping[str, float | str] | None = None
    structure_weight: float | Mapping[str, float | str] | None = None
    estimate: bool = False
    exact: bool = False

    def __post_init__(self) -> None:
        if self.method not in list(Method):
            raise unknown("method", self.method, Method)
        if self.segments is not None and not 1 <= self.segments <= MAX_SEGMENTS:
            raise InputError(f"--segments must be from 1 to {MAX_SEGMENTS:,}")
        if self.estimate and self.exact:
            raise InputError("--exact and --estimate exclude each other; choose one")
        if any(self._weights()) and self.method != Method.KINDS:
            raise InputError(f"weights steer only --method kinds; leave them out for {self.method}")
        self.size()

    def size(self) -> int | Fraction | None:
        """The smallest segment that was asked for, in rows or as a share."""
        return None if self.min_size is None else parse_size(self.min_size)

    def for_table(self, names: Sequence[str], rows: int) -> Settings:
        """Match the options with a table's columns, and refuse those that match none."""
        method, (overall, structure) = Method(self.method), self._weights()
        return Settings(
            method=method,
            min_size=min_rows(self.size(), method.default_share, rows),
            segments=self.segments,
            split_on=frozenset(choose(names, as_list(self.split_on), ())),
            weights=by_column(overall, names),
            structure_weights=by_column(structure, names),
        )

    def _weights(self) -> tuple[dict[str, float], dict[str, float]]:
        structure = self.structure_weight
        if not isinstance(structure, Mapping):
            structure = {} if structure is None else {"*": structure}
        return (
            {name: checked_weight("--weight", w) for name, w in (self.weights or {}).items()},
            {name: checked_weight("--structure-weight", w) for name, w in structure.items()},
        )
