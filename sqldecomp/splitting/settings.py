"""What the user asks of a method."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction

from sqldecomp.errors import unknown
from sqldecomp.model.columns import Column
from sqldecomp.model.limits import MAX_SEGMENTS


class Method(StrEnum):
    KINDS = "kinds"
    HOMOGENEITY = "homogeneity"
    TREEGROW = "treegrow"

    @staticmethod
    def named(name: str) -> "Method":
        if name not in list(Method):
            raise unknown("method", name, Method)
        return Method(name)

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
    method: Method
    min_size: int
    segments: int | None = None
    split_on: frozenset[str] | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    structure_weights: Mapping[str, float] = field(default_factory=dict)

    def may_split(self, column: Column) -> bool:
        return self.split_on is None or column.name in self.split_on
