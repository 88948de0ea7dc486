"""What the user asks of a method, and what the method gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction

from sqldecomp.errors import InputError, unknown
from sqldecomp.model.columns import Column, as_list, by_column, choose, matches, matching
from sqldecomp.model.limits import (
    MAX_KEYS,
    MAX_SEGMENTS,
    QUOTE_MIN_ROWS,
    checked_weight,
    min_rows,
    parse_size,
)
from sqldecomp.model.tree import Basis, Node
from sqldecomp.prose import listing
from sqldecomp.sources.opening import Counted
from sqldecomp.splitting.kinds.column_names import is_reference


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
class SplitSettings:
    """A request, in the rows and the column names of one table."""

    method: Method
    min_size: int
    kind_size: int = QUOTE_MIN_ROWS
    """The smallest segment for a tag's value or a shape, which need no share to be believed."""
    segments: int | None = None
    by: tuple[str, ...] = ()
    by_values: bool = True
    """If False, `kinds` leaves a table whole unless its rows differ in what they fill."""
    serials: frozenset[str] = frozenset()
    """The columns whose values were seen to be serial numbers."""
    vouched: frozenset[str] = frozenset()
    """Those that --split-on names are fit for rules, whatever their own names suggest."""
    split_on: frozenset[str] | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    structure_weights: Mapping[str, float] = field(default_factory=dict)

    def may_split(self, column: Column) -> bool:
        return self.split_on is None or column.name in self.split_on

    def is_entity(self, column: Column) -> bool:
        looks_so = is_reference(column) or column.name in self.serials
        return looks_so and not (column.role_given or column.name in self.vouched)

    def may_name(self, column: Column) -> bool:
        """Whether the column's values may stand in a rule of `kinds`."""
        return self.may_split(column) and not self.is_entity(column)


@dataclass(frozen=True, kw_only=True)
class SplitRequest:
    """The options of one run. Creating it refuses all that is wrong whatever the table."""

    method: str = "kinds"
    min_size: float | str | None = None
    segments: int | None = None
    by: str | Sequence[str] | None = None
    split_on: Sequence[str] = ()
    weights: Mapping[str, float | str] | None = None
    structure_weight: float | Mapping[str, float | str] | None = None
    estimate: bool = False
    exact: bool = False
    row_weight: str | None = None
    measure: Sequence[str] = ()
    learn_where: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        if self.method not in list(Method):
            raise unknown("method", self.method, Method)
        if self.segments is not None and not 1 <= self.segments <= MAX_SEGMENTS:
            raise InputError(f"--segments must be from 1 to {MAX_SEGMENTS:,}")
        if self.estimate and self.exact:
            raise InputError("--exact and --estimate exclude each other; choose one")
        if self.estimate and as_list(self.measure):
            raise InputError(
                "--measure adds up every row, and --estimate stops at the sample; "
                "leave out one, or read fewer rows with --learn-where"
            )
        if any(self._weights()) and self.method != Method.KINDS:
            raise InputError(f"weights steer only --method kinds; leave them out for {self.method}")
        keys = as_list(self.by)
        if keys and self.method != Method.KINDS:
            raise InputError(f"--by is for --method kinds; leave it out for {self.method}")
        if len(keys) > MAX_KEYS:
            raise InputError(f"--by can be given at most {MAX_KEYS} times")
        if len(keys) > 1 and self.segments:
            raise InputError("--segments and a second --by exclude each other; choose one")
        self.size()

    @property
    def counted(self) -> Counted:
        overall, structure = self._weights()
        named = [*as_list(self.by), *as_list(self.split_on), *as_list([*overall, *structure])]
        named += as_list(self.time)
        return Counted(self.row_weight, self.learn_where, as_list(self.measure), named)

    def size(self) -> int | Fraction | None:
        """The smallest segment that was asked for, in rows or as a share."""
        return None if self.min_size is None else parse_size(self.min_size)

    def keys_among(self, columns: Sequence[Column]) -> tuple[str, ...]:
        """Name the columns of --by."""
        by = tuple(_key_named(pattern, columns) for pattern in as_list(self.by))
        if twice := [name for name in by if by.count(name) > 1]:
            raise InputError(f"--by names {twice[0]} twice; keep one")
        return by

    def for_table(self, columns: Sequence[Column], rows: int) -> SplitSettings:
        """Match the options with a table's columns, and refuse those that match none."""
        method, (overall, structure) = Method(self.method), self._weights()
        names = [column.name for column in columns]
        return SplitSettings(
            method=method,
            min_size=min_rows(self.size(), method.default_share, rows),
            kind_size=min_rows(self.size(), Fraction(0), rows),
            segments=self.segments,
            by=self.keys_among(columns),
            vouched=frozenset().union(
                *(matching(pattern, names) for pattern in as_list(self.split_on))
            ),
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


def _key_named(pattern: str, columns: Sequence[Column]) -> str:
    """Find the column of --by. A key needs its document's name only where two have such a key."""
    names, found = [column.name for column in columns], []
    if not matches(pattern, names):
        for base in dict.fromkeys(column.base for column in columns if column.path):
            own = {c.name.removeprefix(f"{base}."): c.name for c in columns if c.base == base}
            if matches(pattern, [*own]):
                found += [own[key] for key in matching(pattern, [*own])]
    found = found or matching(pattern, names)
    if len(found) > 1:
        raise InputError(f"--by {pattern} matches {listing(found)}; name one column")
    return found[0]


@dataclass
class Grown:
    """A method's tree, with its counts on the whole table."""

    root: Node
    notes: list[str] = field(default_factory=list)
    basis: Basis | None = None
    kind_column: Column | None = None
