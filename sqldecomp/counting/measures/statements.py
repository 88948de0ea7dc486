"""The statements that add a number up in each leaf, and find its middle in each node."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Node
from sqldecomp.model.values import FLOATS, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.predicates import route
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation, computed_once
from sqldecomp.sqlgen.render import fill
from sqldecomp.sqlgen.values import as_text

_DIGITS, _BITS = 15, 50
"""A double holds any whole number of this many digits, which take this many bits."""


@dataclass(frozen=True)
class Steps:
    """Numbers as whole steps of 10 ** -digits, which are summed in parts of a few bits.

    A sum of doubles would differ with the order of the rows, and one of integers may overflow.
    """

    digits: int
    bits: int

    @staticmethod
    def fitting(column: Column, largest: float, rows: int) -> "Steps | None":
        """Choose the steps. Decimals and huge integers need none: their own sum is exact."""
        bits = 62 - rows.bit_length()
        # Most engines read a JSON number as a double.
        if column.type in FLOATS or column.path:
            return Steps(min(_DIGITS - 1 - Decimal(largest).adjusted(), 300), bits)
        return Steps(0, bits) if column.type is Type.INTEGER and largest < 10**_DIGITS else None

    @property
    def shifts(self) -> range:
        return range(0, _BITS, self.bits)

    def parts(self) -> list[Expr]:
        """Build the parts of the value `v`, lowest first. The last one has the sign."""

        def above(shift: int) -> Expr:
            value = build.cast(ref("v"), exp.DType.DOUBLE)
            steps = exp.Add(this=_times(value, 10.0**self.digits), expression=build.double(0.5))
            return exp.Floor(this=_times(exp.Paren(this=steps), 2.0**-shift))

        *lower, top = self.shifts
        parts: list[Expr] = [
            exp.Sub(this=above(shift), expression=_times(above(shift + self.bits), 2.0**self.bits))
            for shift in lower
        ]
        return [build.cast(part, exp.DType.BIGINT) for part in (*parts, above(top))]

    def total(self, sums: Sequence[int]) -> Fraction:
        steps = sum(int(part) << shift for part, shift in zip(sums, self.shifts, strict=True))
        return steps / Fraction(10) ** self.digits


def _times(value: Expr, factor: float) -> Expr:
    return exp.Mul(this=value, expression=build.double(factor))


def _numbers(
    relation: Relation, root: Node, column: Column, outputs: Sequence[Expr], group: Sequence[str]
) -> Expr:
    """Select from the rows with a finite value, as `leaf` and `v`."""
    places: dict[Node, Expr] = {leaf: number(place) for place, leaf in enumerate(root.leaves())}
    labels = [alias(route(root, places, relation.dialect), "leaf")] if group else []
    rows = computed_once(project(relation, {"v": column}, labels), "labelled", relation.dialect)
    whole = column.type is Type.INTEGER
    finite = build.not_null(ref("v")) if whole else build.between(ref("v"), -1e300, 1e300)
    return build.select(outputs, rows, where=finite, group=[*map(ref, group)])


def extent(relation: Relation, root: Node, column: Column) -> Expr:
    """Build one row with the number of values, the least and the greatest."""
    ends = (build.cast(end(this=ref("v")), exp.DType.DOUBLE) for end in (exp.Min, exp.Max))
    return _numbers(relation, root, column, [relation.weight.carried.count(), *ends], [])


def sums(relation: Relation, root: Node, column: Column, steps: Steps | None) -> Expr:
    """Build rows of (leaf, values, stored values, the sum or its parts)."""
    weight = relation.weight.carried
    if steps:
        totals = [*map(weight.sum, steps.parts())]
    else:
        value: Expr = ref("v")
        if template := relation.dialect.widest_decimal:
            value = fill(template, relation.dialect, value=value)
        elif column.type is Type.INTEGER:
            value = exp.Cast(this=value, to=exp.DataType.build("DECIMAL(38, 0)"))
        totals = [as_text(weight.sum(value), replace(column, type=Type.DECIMAL), relation.dialect)]
    outputs = [ref("leaf"), weight.count(), build.count(), *totals]
    return _numbers(relation, root, column, outputs, ["leaf"])


def middles(relation: Relation, root: Node, column: Column, nodes: Sequence[Sequence[int]]) -> Expr:
    """Build rows of (node, stored rows, the value before, the value, the value after).

    Each of `nodes` is (node, first leaf, last leaf, values), and gets a row for its middle value,
    or two if the middle falls between values.
    """
    counts = [alias(relation.weight.carried.count(), "n"), alias(build.count(), "copies")]
    cells = _numbers(relation, root, column, [ref("leaf"), ref("v"), *counts], ["leaf", "v"])
    inside = exp.Between(this=ref("leaf"), low=ref("first_leaf"), high=ref("last_leaf"))
    spans = build.constants(nodes, "spans", ["node", "first_leaf", "last_leaf", "total"])
    keys = ["node", "total", "v"]
    totals = [alias(exp.Sum(this=ref(name)), name) for name in ("n", "copies")]
    by_value = build.grouped(keys, totals, build.subquery(cells, "cells"))
    by_value.join(spans, join_type="cross", copy=False).where(inside, copy=False)

    def running(function: Expr, name: str) -> Expr:
        order = exp.Order(expressions=[build.ascending(ref("v"))])
        return alias(exp.Window(this=function, partition_by=[ref("node")], order=order), name)

    ordered = build.select(
        [
            *map(ref, [*keys, "n", "copies"]),
            running(exp.Sum(this=ref("n")), "below"),
            running(exp.Lag(this=ref("v")), "last_v"),
            running(exp.Lead(this=ref("v")), "next_v"),
        ],
        build.subquery(by_value, "by_value"),
    )

    def twice(rows: Expr) -> Expr:
        return exp.Mul(this=exp.Paren(this=rows), expression=number(2))

    before = exp.Sub(this=ref("below"), expression=ref("n"))
    texts = (as_text(ref(name), column, relation.dialect) for name in ("last_v", "v", "next_v"))
    return build.select(
        [ref("node"), ref("copies"), *(alias(text, f"t{n}") for n, text in enumerate(texts))],
        build.subquery(ordered, "ordered"),
        where=exp.Between(this=ref("total"), low=twice(before), high=twice(ref("below"))),
        order=[build.ascending(ref("node")), build.ascending(ref("below"))],
    )
