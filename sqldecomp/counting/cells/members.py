"""Counting JSON keys by listing each object's members, in place of a search for each key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, is_filled
from sqldecomp.model.columns import Column, Reading
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import without_nulls
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill

# Such a key would also find an item, where the parent is an array in some rows.
_LIKE_AN_INDEX = re.compile(r"\s*[-+]?\d*")
KEYS = ("member", "node")


def is_member(column: Column, dialect: Dialect) -> bool:
    """Tell whether the column is counted among its object's members."""
    if not column.path or column.pair_at is not None or "scalar" not in dialect.json:
        return False
    scalar = column.reading in (Reading.VALUE, Reading.PRESENCE)
    return scalar and not _LIKE_AN_INDEX.fullmatch(column.path[-1])


@dataclass(frozen=True)
class Members:
    channels: Sequence[Channel]
    first_free: int
    """The objects get the places from here on, after those of the scan's columns."""
    dialect: Dialect

    @cached_property
    def objects(self) -> Channel:
        """The objects that hold the keys, as one more channel to unpivot."""
        found = dict.fromkeys(_object_of(c) for own in self.channels for c in own.columns.values())
        return Channel("holders", dict(enumerate(found, start=self.first_free)))

    def listed(self, unpivoted: exp.Select, carried: Sequence[str]) -> exp.Select:
        """Put a row for each member, with its KEYS, in place of each object's row."""
        dialect = self.dialect
        objects = build.select(
            [*map(ref, carried), alias(ref(self.objects.name), "node")],
            build.subquery(unpivoted, "unpivoted"),
        )
        rows = json_paths.with_parts("members", objects, carried, "member", dialect)
        scalar = alias(fill(dialect.json["scalar"], dialect, node=ref("node")), "node")
        return build.select(
            [*map(ref, [*carried, "member"]), scalar], build.subquery(rows, "listed")
        )

    def as_cells(
        self, groups: Expr, carried: Sequence[str], direct: Sequence[Channel]
    ) -> exp.Select:
        """Turn the members' groups into cells, one for each column that reads the member."""
        dialect, owners = self.dialect, {c: p for p, c in self.objects.columns.items()}
        readers = [
            (owners[_object_of(column)], column.path[-1], place, index)
            for index, channel in enumerate(self.channels)
            for place, column in channel.columns.items()
        ]
        values = [
            alias(build.when(build.equals(ref("reader"), index), _read(c.like, dialect)), c.name)
            for index, c in enumerate(self.channels)
        ]
        col = exp.Coalesce(this=ref("place"), expressions=[ref("col")])
        same = [build.same(ref("col"), ref("holder")), build.same(ref("member"), ref("wanted"))]
        cells = build.select(
            [alias(col, "col"), *map(ref, carried), *values], build.subquery(groups, "members")
        ).join(
            build.constants(readers, "readers", ["holder", "wanted", "place", "reader"]),
            on=build.all_of(same),
            join_type="left",
            copy=False,
        )
        first = build.same(ref("col"), number(0))
        kept = build.any_of([is_filled([*direct, *self.channels]), first])
        return build.select([exp.Star()], build.subquery(cells, "typed"), where=kept)


def _object_of(column: Column) -> Column:
    path = (*column.path[:-1], "*")
    name = repr((column.base, path))
    return Column(
        name=name,
        type=Type.OTHER,
        engine_type=column.engine_type,
        base=column.base,
        path=path,
        reading=Reading.OBJECT,
        presence=name,
        group=name,
    )


def _read(column: Column, dialect: Dialect) -> Expr:
    value = json_paths.read_from(column, ref("node"), (), dialect)
    return without_nulls(value, column, dialect)
