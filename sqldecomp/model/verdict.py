"""Whether a table is mixed: whether its rows are of kinds that fill different columns or keys.

Segments that differ in what they fill need not be kinds. An order fills more columns as it moves
on, and a customer may or may not have an address. Kinds have parts that exclude each other.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, permutations
from statistics import fmean

from sqldecomp.model import paths
from sqldecomp.model.columns import Column
from sqldecomp.model.facts import filled
from sqldecomp.model.names import name_words
from sqldecomp.model.personal.kind_names import is_named_for_kinds
from sqldecomp.model.placeholders import is_blank
from sqldecomp.model.tree import Basis, Node, Tree

_OFTEN = 0.3
"""A column tells groups apart only if one of them fills it in this share of its rows."""
_STRAY = 0.1
"""Up to this share of what would be usual, filled cells are strays."""
_BEYOND_CHANCE = 3
"""Empty cells prove nothing unless so many would usually be filled."""
_MANY_EMPTY = 0.2
"""The share of its cells that kinds must leave empty. A state for Americans and a province for
Canadians exclude each other too, and do not make two kinds of customers."""
_FEW_EMPTY = 0.1
"""The same where a column such as `type` vouches for the kinds."""
_MOST_ENDINGS = 3
"""A life cycle ends well, badly or not at all. More ways are a sign of kinds."""
_STAGE_WORDS = frozenset({"status", "state", "stage", "phase", "step", "outcome", "result"})
_PARTICIPLE = re.compile(r"[a-z]{3,}(ed|ing)", re.IGNORECASE)
_TIME_WORDS = frozenset({"at", "on", "date", "time", "timestamp", "ts"})


class Difference(StrEnum):
    """What a tree's segments are to each other."""

    KINDS = "kinds"
    STAGES = "stages"
    OPTIONS = "options"
    """Some have optional columns filled, and others don't."""
    VALUES = "values"


@dataclass(frozen=True)
class Verdict:
    difference: Difference
    groups: int
    """The kinds, stages or other groups that have a segment."""
    empty: float
    """The share of the table's cells that are empty, in the columns that any row fills."""
    empty_in_segments: float
    """The same, if each segment keeps only the columns that it fills in more than stray rows."""

    @property
    def mixed(self) -> bool:
        return self.difference is Difference.KINDS


@dataclass(frozen=True)
class _Part:
    """Columns that the same groups of rows lack."""

    columns: Sequence[Column]
    lacking: frozenset[Node]
    shares: dict[Node, float]
    """For each group: how much of it has the part."""

    @property
    def empty_cells(self) -> int:
        return len(self.columns) * sum(group.rows for group in self.lacking)

    @property
    def times(self) -> int:
        return sum(c.moves_on or _last_word(c) in _TIME_WORDS for c in self.columns)

    def follows(self, other: "_Part") -> bool:
        """Tell whether only rows that have the other part have this one."""
        return other.lacking < self.lacking


def verdict_of(tree: Tree) -> Verdict:
    """Judge a tree's first split by what its groups fill."""
    root, named = tree.root, [group for group in tree.root.children if not group.rest]
    # Of an element's columns, its fullest value counts, since a key that holds null is present too.
    used = [column for column in tree.columns if filled(root, column)]
    used.sort(key=lambda column: (not column.is_flag, filled(root, column)))
    by_element = {column.group: column for column in used}
    nodes = {*tree.segments, *root.children}
    counts = {column: _filled(root, nodes, column) for column in by_element.values()}
    difference = Difference.VALUES
    if tree.basis in (Basis.COLUMN, Basis.SHAPES):
        tag = next((column for column in tree.columns if column.name == tree.kind_column), None)
        # A tag's `other` is a heap of kinds, in which all parts may seem to meet.
        groups = [group for group in (named if tag else root.children) if group.rows]
        shares = {c: {g: own[g] / g.rows for g in groups} for c, own in counts.items()}
        # Hundreds of rare keys would make any difference look small.
        usual = {c: own for c, own in shares.items() if max(own.values(), default=0) >= _OFTEN}
        parts = _parts({c: own for c, own in usual.items() if not tag or c.group != tag.group})
        cells = len(usual) * sum(group.rows for group in groups)
        difference = _difference(list(parts), tag, cells)
    found = sum(len(g.condition.listed) if tree.kind_column and g.condition else 1 for g in named)
    return Verdict(difference, found, *_empty(tree, counts))


def _difference(parts: Sequence[_Part], tag: Column | None, cells: int) -> Difference:
    def share(some: Sequence[_Part]) -> float:
        return sum(part.empty_cells for part in some) / cells

    if not parts:
        return Difference.VALUES
    if tag and (is_named_for_kinds(tag) or tag.name == paths.OWN_NAME):
        rivals = _rivals(parts, tagged=True)
        overlapping = len(parts) > 1 and share(parts) >= _MANY_EMPTY
        if len(rivals) > 2 or share(rivals) >= _FEW_EMPTY or overlapping:
            return Difference.KINDS
        return Difference.OPTIONS
    if tag and _names_stages(tag, parts):
        return Difference.STAGES
    steps = _steps(parts)
    others = [part for part in parts if part not in steps]
    # Each option makes at least one more group, so more parts than groups are kinds' own mixes.
    own_mixes = len(others) > len(parts[0].shares)
    telling = others if own_mixes else _rivals(others, tagged=bool(tag))
    # Just two columns that take turns, as a debit and a credit do, are one fact in two places.
    if share(telling) >= _MANY_EMPTY and (tag or sum(len(p.columns) for p in telling) > 2):
        return Difference.KINDS
    return Difference.STAGES if 2 * len(steps) > len(parts) > 1 else Difference.OPTIONS


def _parts(shares: Mapping[Column, Mapping[Node, float]]) -> Iterator[_Part]:
    alike: dict[frozenset[Node], list[Column]] = {}
    for column, own in shares.items():
        usual = max(own.values())
        lacking = frozenset(g for g, share in own.items() if share <= _STRAY * usual and not g.rest)
        if usual * sum(group.rows for group in lacking) >= _BEYOND_CHANCE:
            alike.setdefault(lacking, []).append(column)
    for lacking, columns in alike.items():
        # One number that is 0 in some groups is a value that they predict, like a free plan's fee.
        if len(columns) > 1 or not _has_only_zeros(lacking, *columns):
            means = {g: fmean(shares[c][g] for c in columns) for g in shares[columns[0]]}
            yield _Part(columns, lacking, means)


def _filled(root: Node, nodes: Iterable[Node], column: Column) -> dict[Node, int]:
    """Count each node's rows that fill a column, bearing in mind that a flag's 0 is a value."""
    whole = root.tallies[column.name]
    is_flag = len(whole.values) == 2 and sum(whole.values.values()) == whole.present
    if is_flag and not any(map(is_blank, whole.values)):
        return {node: node.tallies[column.name].present for node in nodes}
    return {node: filled(node, column) for node in nodes}


def _has_only_zeros(groups: frozenset[Node], column: Column) -> bool:
    counts = (count for group in groups for count in group.tallies[column.name].values.items())
    zeros = sum(rows for value, rows in counts if not is_blank(value))
    return 2 * zeros > sum(group.rows for group in groups)


def _rivals(parts: Sequence[_Part], *, tagged: bool) -> list[_Part]:
    """Keep the parts that exclude another. Two optional ones would meet in some rows."""
    have = [{g: share for g, share in part.shares.items() if share} for part in parts]
    totals = [sum(share * g.rows for g, share in own.items()) for own in have]
    rows = sum(group.rows for group in parts[0].shares) if parts else 0
    found: set[int] = set()
    met, expected = [0.0] * len(parts), [0.0] * len(parts)
    for one, other in combinations(range(len(parts)), 2):
        if {one, other} <= found:
            continue
        both = sum(share * have[other].get(g, 0) * g.rows for g, share in have[one].items())
        by_chance = totals[one] * totals[other] / rows
        if tagged or by_chance >= _BEYOND_CHANCE:
            found |= {one, other} if both <= _STRAY * by_chance else set()
            continue
        for place in (one, other):
            met[place] += both
            expected[place] += by_chance
    # Two of many small kinds would seldom meet anyway, but each would meet some of the others.
    found.update(
        place
        for place, chance in enumerate(expected)
        if chance >= _BEYOND_CHANCE and met[place] <= _STRAY * chance
    )
    return [parts[place] for place in sorted(found)]


def _names_stages(tag: Column, parts: Sequence[_Part]) -> bool:
    """Believe a column such as `status`, unless each of its many values has other columns.

    Any other column needs values such as `shipped` or `pending`, and parts that build up.
    """
    if _last_word(tag) not in _STAGE_WORDS:
        values = [v.text for g in parts[0].shares if g.condition for v in g.condition.listed]
        states = sum(bool(_PARTICIPLE.fullmatch(value)) for value in values)
        return 2 * states > len(values) and _build_up(parts)
    return (
        len(parts) < _MOST_ENDINGS
        or 2 * sum(bool(part.times) for part in parts) >= len(parts)
        or _start_bare(parts)
        or _build_up(parts)
    )


def _steps(parts: Sequence[_Part]) -> list[_Part]:
    """Find the parts that record when something happened to a row, such as its shipping."""
    stamped = [part for part in parts if part.times]
    times, columns = sum(p.times for p in stamped), sum(len(p.columns) for p in stamped)
    endings = [part for part in stamped if not any(other.follows(part) for other in stamped)]
    # A step adds its time and a few details. A kind that has a date has much else besides.
    if _build_up(stamped) or _start_bare(parts):
        return stamped if 4 * times >= columns and len(endings) <= _MOST_ENDINGS else []
    # All rows have ended, well or badly.
    return stamped if 2 * times >= columns and len(stamped) == len(parts) == 2 else []


def _build_up(parts: Sequence[_Part]) -> bool:
    return any(one.follows(other) for one, other in permutations(parts, 2))


def _start_bare(parts: Sequence[_Part]) -> bool:
    """Tell whether some rows have none of the parts, as a new order has none."""
    return bool(frozenset.intersection(*(part.lacking for part in parts)))


def _empty(tree: Tree, columns: Mapping[Column, Mapping[Node, int]]) -> tuple[float, float]:
    """Measure the share of empty cells in the table, and in the columns that segments use."""
    segments = [leaf for leaf in tree.segments if leaf.rows]
    full = kept = kept_full = 0
    for own in columns.values():
        counts = [(own[leaf], leaf.rows) for leaf in segments]
        usual = max((count / rows for count, rows in counts), default=0)
        used = [(count, rows) for count, rows in counts if count > _STRAY * usual * rows]
        full += sum(count for count, _ in counts)
        kept_full += sum(count for count, _ in used)
        kept += sum(rows for _, rows in used)
    return (1 - full / (tree.rows * len(columns)), 1 - kept_full / kept) if kept else (1.0, 1.0)


def _last_word(column: Column) -> str:
    """Give the word that a name ends in, which is `status` for `status_id` too."""
    words = name_words(" ".join(paths.last_steps(column)[-2:]))
    return next((word for word in reversed(words) if word not in ("id", "code", "name")), "")
