"""A channel is one SQL column that carries the values of several columns of one type."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.model.columns import Column
from sqldecomp.model.values import FLOATS, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, number, ref
from sqldecomp.sqlgen.columns import holds_enum, is_present
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill
from sqldecomp.sqlgen.values import type_as_read


@dataclass(frozen=True)
class Channel:
    name: str
    columns: Mapping[int, Column]
    """By their place in the scan, which a cell has as `col`."""

    @property
    def like(self) -> Column:
        """A column that stands for them all."""
        return next(iter(self.columns.values()))

    @property
    def spelling(self) -> str:
        """Where equal values may be spelled differently: the name of the least spelling."""
        return f"{self.name}_text"

    def values(self, dialect: Dialect) -> dict[int, Expr]:
        """Read each column from the rows, in a form that the others can share."""
        like = self.like
        # Two collations in one expression are an error, even if neither folds anything.
        mixed = like.type is Type.TEXT and not (like.collation or like.path)
        if mixed and len(self.columns) > 1 and dialect.collation_probes:
            return {p: fill(dialect.binary_text, dialect, text=value_at(p)) for p in self.columns}
        return {place: value_at(place) for place in self.columns}

    def picked(self, dialect: Dialect) -> Expr:
        """Build the value of column `col`, which is NULL if that is in another channel."""
        return by_place(self.values(dialect))

    def partition_key(self, dialect: Dialect) -> Expr:
        """Build what stands for its value in a PARTITION BY."""
        template = dialect.float_partition if type_as_read(self.like, dialect) in FLOATS else None
        return fill(template, dialect, value=ref(self.name)) if template else ref(self.name)

    def none(self, dialect: Dialect) -> Expr:
        """Build a NULL of the channel's type."""
        return build.when(exp.false(), next(iter(self.values(dialect).values())))


def value_at(place: int) -> exp.Column:
    """A column's value in the rows that a scan reads."""
    return ref(f"c{place}")


def by_place(choices: Mapping[int, Expr], otherwise: int | None = None) -> Expr:
    """Build the choice that `col` names. Many are nested, so that a cell meets few tests."""
    flights = batched(list(choices), build.FAN_OUT)
    steps = [
        build.case(
            ((number(place), choices[place]) for place in flight),
            None if otherwise is None else number(otherwise),
            of=ref("col"),
        )
        for flight in flights or [[]]
    ]
    return build.staircase(lambda: ref("col"), [number(f[-1]) for f in flights[:-1]], steps)


def is_filled(channels: Sequence[Channel]) -> Expr:
    return build.any_of([is_present(ref(channel.name), channel.like) for channel in channels])


def channel_key(column: Column, dialect: Dialect) -> Hashable | None:
    """Return what is equal for columns that can share a channel. None needs a scan to itself."""
    if column.path:
        return column.type, column.reading
    if column.nested and dialect.unpivots == "arrays":
        return column.name
    if (column.loose and not column.collation) or column.engine_type in dialect.unshared_types:
        return None
    if holds_enum(column) or (column.type is Type.DECIMAL and dialect.hides_scale):
        return column.name
    return column.type, column.engine_type, column.collation


def channels_of(keys: Mapping[int, Hashable], columns: Sequence[Column]) -> list[Channel]:
    """Make a channel of the places that have one key."""
    alike: dict[Hashable, dict[int, Column]] = {}
    for place, key in keys.items():
        alike.setdefault(key, {})[place] = columns[place]
    return [Channel(f"v{min(found)}", found) for found in alike.values()]


def loose(channels: Sequence[Channel]) -> list[Channel]:
    return [channel for channel in channels if channel.like.loose]
