"""Sorting all of a tag's values into those that may get a segment, rare ones and odd ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from sqldecomp.model.columns import Column
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.tree import Unnamed
from sqldecomp.model.values import Type, Value

_UUID = "-".join("_" * digits for digits in (8, 4, 4, 4, 12))
_PATH = "/%"
PLAINLY_ODD = (_UUID, _PATH)
"""LIKE patterns, by which the database tells odd values among those that it keeps."""


@dataclass(frozen=True)
class Label:
    """One value of a column, or the texts that fold to one."""

    value: Value
    """The commonest of its spellings."""
    folded: Value
    rows: int
    spellings: int


@dataclass(frozen=True)
class Values:
    """A tag's values that have enough rows, the largest first, and how many it has in all."""

    labels: list[Label] = field(default_factory=list)
    distinct: int = 0
    rare: int = 0
    like: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For each LIKE pattern: how many of the rare values match it, and how many of the others."""


@dataclass(frozen=True)
class Census:
    labels: list[Label]
    """The values that have enough rows and may be quoted, the largest first."""
    others: Unnamed

    def unnamed(self, named: int) -> Unnamed:
        """Count the values that are left once so many labels have a segment."""
        return replace(self.others, large=self.others.large + len(self.labels) - named)


def take_census(tag: Column, found: Values, known: Iterable[Value] = ()) -> Census:
    """Judge each value. `known` are those that have a segment already, and so were not counted."""
    patterns = [*found.like] if tag.type is Type.TEXT and not tag.role_given else []
    labels = [label for label in found.labels if may_quote(tag, label.value)]
    if any(v.text.startswith("/") for v in (*known, *(label.value for label in labels))):
        patterns = [pattern for pattern in patterns if pattern != _PATH]
    rare, large = found.rare, found.distinct - found.rare - len(found.labels)
    for pattern in patterns:
        glob = pattern.replace("_", "?").replace("%", "*")
        judged = sum(fnmatchcase(label.value.text, glob) for label in found.labels)
        rare_like, large_like = found.like[pattern]
        rare, large = rare - rare_like, max(0, large - max(0, large_like - judged))
    return Census(labels, Unnamed(rare, large, found.distinct - len(labels) - rare - large))
