"""Rows as points: a coordinate for each axis, which no value can make fail."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.clustering.request import HUGE, TINY, Framework
from sqldecomp.clustering.space import ABSENT, Axis, Category, Number, Space
from sqldecomp.clustering.sql.numbers import double, place_on, real, sum_of_some
from sqldecomp.model.columns import Column
from sqldecomp.model.values import TIMES, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import is_null, is_present, joins_by_value, read, read_to_group
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.predicates import equals
from sqldecomp.sqlgen.relation import Relation, computed_once
from sqldecomp.sqlgen.values import as_binary_text, as_seconds

# MySQL joins at most 61 tables at once, and SQLite 64.
_JOINS_PER_SELECT = 30


@dataclass(frozen=True)
class Locator:
    """Writes the coordinates of a table's rows, or of a sample's."""

    space: Space
    table: Relation
    columns: Sequence[str]
    """The table's readable columns, which our working names must avoid."""

    @cached_property
    def prefix(self) -> str:
        prefix = ""
        while any(re.fullmatch(rf"{prefix}([vxd]\d+|nearest|base)", c, re.I) for c in self.columns):
            prefix += "w"
        return prefix

    @cached_property
    def names(self) -> list[str]:
        return [f"{self.prefix}x{index}" for index in range(len(self.space.axes))]

    def located(
        self, rows: Relation, kept: Sequence[str] = (), *, today: bool = False
    ) -> exp.Select:
        """Each row's `kept` columns, and its coordinates. With `today`, only for this run's."""
        if self.space.framework is Framework.BASELINE:
            return self._indexed(rows, kept)
        dialect, axes = rows.dialect, self.space.axes
        used = dict.fromkeys(column for axis in axes for column in (axis.column, axis.presence))
        names = {column: f"{self.prefix}v{index}" for index, column in enumerate(used)}
        # A path is costly to read, and a coordinate uses its value several times.
        staged = any(column.path for column in used)
        values = {c: ref(names[c]) if staged else read(c, dialect) for c in used}
        outputs: list[Expr] = build.columns(kept)
        for axis, name in zip(axes, self.names, strict=True):
            value, presence = values[axis.column], values[axis.presence]
            if isinstance(axis, Number):
                outputs.append(alias(_number(axis, value, presence, dialect, today), name))
            else:
                outputs.append(alias(_code(axis, value, presence, dialect), name))
        if not staged:
            return rows.select(outputs)
        reads = rows.select(
            [*build.columns(kept), *(alias(read(c, dialect), names[c]) for c in used)]
        )
        return build.select(outputs, computed_once(reads, "elements", dialect))

    def base(self, prefix: str = "") -> list[Expr]:
        """Build the output `base` from the coordinates, if the space has `skipped` axes."""
        space = self.space
        total = sum_of_some(
            [
                build.when(lacks(axis, ref(x)), build.number(0), double(axis.penalty))
                if place in space.skipped
                else None
                for place, (axis, x) in enumerate(zip(space.axes, self.names, strict=True))
            ]
        )
        return [alias(total, f"{prefix}base")] if total else []

    def distinct(self, rows: Relation, *, numbered: bool) -> exp.Select:
        """Each distinct point, its rows `n`, and an `id` that depends on the values alone."""
        outputs: list[Expr] = [
            *map(ref, self.names),
            *self.base(),
            alias(build.cast(build.count(), exp.DType.DOUBLE), "n"),
        ]
        if numbered:
            order = exp.Order(expressions=[build.ascending(ref(name)) for name in self.names])
            # Row numbers are unsigned on MySQL, and have 32 bits on Spark.
            place = build.cast(exp.Window(this=exp.RowNumber(), order=order), exp.DType.BIGINT)
            outputs.append(alias(place, "id"))
        source = build.subquery(self.located(rows), "located")
        return build.select(outputs, source, group=[*map(ref, self.names)])

    def _indexed(self, rows: Relation, kept: Sequence[str]) -> exp.Select:
        """Each value is replaced by its index in the whole table. Only NULL finds none."""
        dialect, axes = rows.dialect, self.space.axes
        held = [f"{self.prefix}v{index}" for index in range(len(axes))]
        reads = [alias(_key(a.column, dialect), name) for a, name in zip(axes, held, strict=True)]
        query = rows.select([*build.columns(kept), *reads])
        for batch in batched(range(len(axes)), _JOINS_PER_SELECT):
            outputs = [
                exp.Column(this=build.name(name), table=build.own("source")) for name in kept
            ]
            carried = [exp.column(n, "source") for i, n in enumerate(held) if i not in batch]
            query = build.select([*outputs, *carried], computed_once(query, "source", dialect))
            for index in batch:
                axis, lookup = axes[index], f"index{index}"
                assert isinstance(axis, Number)
                equal = exp.EQ if joins_by_value(axis.column, dialect) else exp.NullSafeEQ
                same = equal(
                    this=exp.column(held[index], "source"), expression=exp.column("v", lookup)
                )
                found = build.subquery(frequency_index(self.table, axis.column), lookup)
                query.append("joins", exp.Join(this=found, on=same, side="LEFT"))
                place = build.cast(exp.column("place", lookup), exp.DType.DOUBLE)
                held[index] = self.names[index]
                either = exp.Coalesce(this=place, expressions=[real(axis.fill)])
                query.append("expressions", alias(either, held[index]))
        return query


def lacks(axis: Axis, coordinate: Expr) -> Expr:
    if isinstance(axis, Number):
        return build.is_null(coordinate)
    return build.equals(coordinate, ABSENT)


def thinned(points: Expr, xs: Sequence[str], stride: int) -> exp.Select:
    """One in `stride` of the numbered points, each standing for that many rows.

    A point of n rows is n times as likely to stay, so that no frequent one is lost.
    """
    place = exp.Mod(this=ref("id"), expression=build.number(stride))
    weight = build.extreme("GREATEST", [ref("n"), real(stride)])
    outputs = [*map(ref, [*xs, "id"]), alias(weight, "weight")]
    kept = build.select(outputs, points, where=exp.LT(this=place, expression=ref("n")))
    renamed = [*map(ref, [*xs, "id"]), alias(ref("weight"), "n")]
    return build.select(renamed, build.subquery(kept, "kept"))


def planned_apart(query: exp.Select, name: str, dialect: Dialect) -> Expr:
    """A subquery that is computed once, and whose joins are planned by themselves."""
    # An OFFSET also keeps all the work to one thread.
    if dialect.offset_shields_joins and query.find(exp.Join):
        return build.subquery(query.offset(0, copy=False), name)
    return computed_once(query, name, dialect)


def frequency_index(table: Relation, column: Column) -> exp.Select:
    """Each value `v` and its `place`, from 0 for the most frequent. Ties: NULL, then the least."""
    values = table.select([alias(_key(column, table.dialect), "v")])
    order = [build.descending(build.count()), exp.Ordered(this=ref("v"), nulls_first=True)]
    rank = exp.Window(this=exp.RowNumber(), order=exp.Order(expressions=order))
    place = alias(exp.Sub(this=rank, expression=build.number(1)), "place")
    return build.select([ref("v"), place], build.subquery(values, "indexed"), group=[ref("v")])


def _key(column: Column, dialect: Dialect) -> Expr:
    value = read_to_group(column, dialect)
    # A list that holds a NULL may not equal itself in a join, but its text does.
    return as_binary_text(value, column, dialect) if column.nested else value


def finite_number(value: Expr, column: Column, dialect: Dialect) -> list[tuple[Expr, Expr]]:
    """The branches of a CASE that reads a double. NaN, infinity and NULL meet none of them."""
    if column.type is Type.INTEGER:
        return [(build.not_null(value.copy()), build.cast(value.copy(), exp.DType.DOUBLE))]
    if column.type in TIMES:
        value = as_seconds(value, column, dialect)
    return [
        (build.between(value.copy(), -TINY, TINY), build.number(0)),
        (build.between(value.copy(), -HUGE, HUGE), build.cast(value.copy(), exp.DType.DOUBLE)),
    ]


def _number(axis: Number, value: Expr, presence: Expr, dialect: Dialect, today: bool) -> Expr:
    def scaled(number: Expr) -> Expr:
        if axis.scale == 1:
            return number
        return exp.Div(this=number, expression=real(axis.scale), typed=True)

    always_plain = axis.column.type is Type.INTEGER and axis.presence == axis.column
    if axis.omega is None and (always_plain or (today and axis.plain)):
        return scaled(build.cast(value.copy(), exp.DType.DOUBLE))
    branches = finite_number(value, axis.column, dialect)
    present = is_present(presence.copy(), axis.presence)
    fill = place_on(axis.column, real(axis.fill))
    if len(branches) > 1 or axis.presence != axis.column:
        if axis.sparse:  # An empty cell then meets one test, and not all.
            return build.when(present, scaled(build.case(branches, fill)))
        branches.append((present, fill))
    return scaled(build.case(branches, None if axis.omega is None else real(axis.omega)))


def _code(axis: Category, value: Expr, presence: Expr, dialect: Dialect) -> Expr:
    column = axis.column
    branches = [(is_null(presence.copy(), axis.presence), build.number(ABSENT))]
    if axis.empty:
        branches.append((is_null(value.copy(), column), build.number(axis.empty)))
    for code, known in enumerate(axis.values, start=1):
        branches.append((equals(value.copy(), known, column, dialect), build.number(code)))
    return build.case(branches, build.number(axis.other))
