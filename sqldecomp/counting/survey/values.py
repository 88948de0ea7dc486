"""The statement that tells what a scan's columns hold, and where their values part."""

from collections.abc import Collection, Mapping, Sequence

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, by_place, is_filled, loose
from sqldecomp.counting.cells.leaves import Leaves
from sqldecomp.counting.cells.scans import Scan
from sqldecomp.counting.cells.statement import cells
from sqldecomp.counting.survey.bins import CUTS
from sqldecomp.model.columns import Column
from sqldecomp.model.values import ORDERED, TIMES, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import rising
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_binary_text, as_seconds, as_text

MAX_TYPES = 1200
"""Labels, and codes named like a type, are a category up to this many values, however spread."""
MAX_LABEL_LENGTH = 80
_MOST_REPEATED = 300
_MOST_PADDING = 8
SUMS = ("n", "present", "different", "characters", "with_space", "with_address", "with_bracket")
"""The rows with and without the NULLs, the number of values, and four measures of texts."""


def values(
    relation: Relation,
    scan: Scan,
    leaves: Leaves,
    floor: int,
    keys: Mapping[Column, int],
    tags: Collection[Column],
) -> Expr:
    """Build rows of (col, below, cut, SUMS, span, each channel's text and next text).

    A row stands for one value, with the rows at or `below` it, or else for all the others. A value
    has a row if `floor` rows share it, if it is a label that repeats, or if a `cut` follows it.
    The `keys` get no cuts, and are taken for labels only up to so many values. The `tags` are
    taken for labels however many and long their values are.
    """
    dialect, channels = relation.dialect, scan.channels
    counted = _by_value(cells(relation, scan, leaves), channels)
    limits = {p: number(keys[column]) for p, column in enumerate(scan.columns) if column in keys}
    measured = _measured(counted, channels, dialect)
    places = [place for place, column in enumerate(scan.columns) if column in tags]
    ranked = _ranked(_with_neighbours(measured, channels, limits, places, dialect))
    texts = [
        name for channel in channels for name in (f"{channel.name}_own", f"{channel.name}_next")
    ]
    repeats = [build.at_least(ref("named"), 2), build.equals(ref("repeats"), 1)]
    repeats.append(exp.LTE(this=ref("place"), expression=number(_MOST_REPEATED)))
    cut = build.all_of([build.at_least(ref("part"), 0), build.equals(ref("place"), 1)])
    shown = build.any_of([build.at_least(ref("named"), floor), build.all_of(repeats), cut.copy()])
    marked = build.select(
        [
            *map(ref, ["col", *SUMS, "span", *texts]),
            alias(build.when(shown, ref("below")), "shown"),
            alias(build.when(cut, number(1), number(0)), "cut"),
        ],
        build.subquery(ranked, "ranked"),
    )
    figures = [
        exp.Max(this=ref("cut")),
        *(exp.Sum(this=ref(name)) for name in SUMS),
        exp.Max(this=ref("span")),
        *(exp.Max(this=build.when(build.not_null(ref("shown")), ref(t))) for t in texts),
    ]
    return build.grouped(["col", "shown"], figures, build.subquery(marked, "marked"))


def _by_value(counted: Expr, channels: Sequence[Channel]) -> Expr:
    keys = ["col", *(channel.name for channel in channels)]
    spellings = [alias(exp.Min(this=ref(c.spelling)), c.spelling) for c in loose(channels)]
    rows = build.big_integer(exp.Sum(this=ref("n")))
    return build.grouped(keys, [alias(rows, "n"), *spellings], build.subquery(counted, "cells"))


def _measured(counted: Expr, channels: Sequence[Channel], dialect: Dialect) -> Expr:
    """Add the SUMS, and pool the labels that occur once, which need no sorting."""

    def if_filled(then: Expr) -> Expr:
        return build.when(is_filled(channels), then, number(0))

    def text() -> Expr:
        texts = [channel for channel in channels if channel.like.type is Type.TEXT]
        return _first([as_binary_text(ref(c.name), c.like, dialect) for c in texts], exp.DType.TEXT)

    def like(pattern: str) -> Expr:
        return exp.Like(this=text(), expression=build.string(pattern))

    def kept(channel: Channel, name: str) -> Expr:
        if channel.like.type in ORDERED:
            return ref(name)
        return alias(build.when(build.at_least(ref("n"), 2), ref(name)), name)

    # Times a huge weight, a length could overflow an integer.
    length = build.cast(exp.Length(this=text()), exp.DType.DOUBLE)
    address = build.all_of([like("%_@_%._%"), exp.Not(this=exp.Paren(this=like("% %")))])
    amounts = [ref("n"), if_filled(ref("n")), if_filled(number(1))]
    amounts.append(exp.Mul(this=length, expression=ref("n")))
    start = exp.Substring(this=text(), start=number(1), length=number(_MOST_PADDING))
    signs = (exp.Like(this=start.copy(), expression=build.string(f"%{sign}%")) for sign in "{[")
    tests = like("%_ _%"), address, build.any_of([*signs])
    amounts += [build.when(test, ref("n"), number(0)) for test in tests]
    pooled = build.select(
        [
            ref("col"),
            *(alias(amount, name) for amount, name in zip(amounts, SUMS, strict=True)),
            *(kept(channel, channel.name) for channel in channels),
            *(kept(channel, channel.spelling) for channel in loose(channels)),
        ],
        build.subquery(counted, "by_value"),
    )
    keys = ["col", *(channel.name for channel in channels)]
    positions = [_position(c, dialect) for c in channels if c.like.type in ORDERED]
    texts = [
        exp.Min(this=ref(c.spelling)) if c.like.loose else as_text(ref(c.name), c.like, dialect)
        for c in channels
    ]
    figures = [
        *(alias(exp.Sum(this=ref(name)), name) for name in SUMS),
        alias(build.when(is_filled(channels), exp.Sum(this=ref("n")), number(0)), "named"),
        alias(_first(positions, exp.DType.DOUBLE), "x"),
        *(alias(text, f"{c.name}_own") for c, text in zip(channels, texts, strict=True)),
    ]
    return build.grouped(keys, figures, build.subquery(pooled, "pooled"))


def _with_neighbours(
    measured: Expr,
    channels: Sequence[Channel],
    limits: Mapping[int, Expr],
    tags: Sequence[int],
    dialect: Dialect,
) -> Expr:
    """Set each value beside the next, and beside the sums of its column."""

    def running(function: Expr) -> Expr:
        keys = [key for c in channels for key in rising(c.name, c.like, dialect)]
        order = exp.Order(expressions=keys)
        return exp.Window(this=function, partition_by=[ref("col")], order=order)

    def overall(name: str, aggregate: type[exp.Sum | exp.Min | exp.Max] = exp.Sum) -> Expr:
        window = exp.Window(this=aggregate(this=ref(name)), partition_by=[ref("col")])
        if dialect.rescans_partitions and aggregate is not exp.Sum:
            sort = build.ascending if aggregate is exp.Min else build.descending
            window.set("this", exp.FirstValue(this=ref(name)))
            window.set("order", exp.Order(expressions=[sort(ref(name))]))
        return window

    def following(channel: Channel) -> Expr:
        if channel.like.type in ORDERED:
            return running(exp.Lead(this=ref(f"{channel.name}_own")))
        return number(0)

    ordered = is_filled([channel for channel in channels if channel.like.type in ORDERED])
    room = exp.Mul(this=overall("present"), expression=build.double(MAX_LABEL_LENGTH))
    labels: list[Expr] = [
        exp.LTE(this=overall("different"), expression=by_place(limits, MAX_TYPES)),
        exp.Not(this=exp.Paren(this=ordered.copy())),
        exp.LTE(this=overall("characters"), expression=room),
    ]
    if tags:
        is_tag = exp.In(this=ref("col"), expressions=[*map(number, tags)])
        labels = [build.any_of([build.all_of(labels), is_tag])]
    if limits:
        is_key = exp.In(this=ref("col"), expressions=[*map(number, limits)])
        ordered = build.all_of([ordered, exp.Not(this=exp.Paren(this=is_key))])
    span = exp.Sub(this=overall("x", exp.Max), expression=overall("x", exp.Min))
    return build.select(
        [
            alias(span, "span"),
            *map(ref, ["col", *SUMS, "named", "x", *(f"{c.name}_own" for c in channels)]),
            *(alias(following(channel), f"{channel.name}_next") for channel in channels),
            *(alias(running(exp.Lead(this=ref(name))), f"next_{name}") for name in ("named", "x")),
            alias(build.big_integer(running(exp.Sum(this=ref("named")))), "below"),
            alias(build.big_integer(overall("present")), "total"),
            alias(build.when(ordered, number(1), number(0)), "in_order"),
            alias(build.when(build.all_of(labels), number(1), number(0)), "repeats"),
        ],
        build.subquery(measured, "measured"),
    )


def _ranked(neighbours: Expr) -> Expr:
    """Give each value its `place`: among the labels by rows, or else within its `part`.

    The parts are equal shares of the rows, and each gets one cut. That lies beside a frequent
    value if there is one, or else in the widest gap, where kinds part.
    """

    def scaled(amount: Expr) -> Expr:
        return exp.Paren(this=exp.Mul(this=exp.Paren(this=amount), expression=number(CUTS)))

    def part() -> Expr:
        # Engines disagree on integer division, but not on the remainder.
        rest = exp.Mod(this=scaled(ref("below")), expression=ref("total"))
        has_next = [build.equals(ref("in_order"), 1), build.at_least(ref("next_named"), 1)]
        share = exp.Sub(this=scaled(ref("below")), expression=rest)
        return build.when(build.all_of(has_next), share, number(-1))

    larger = build.extreme("GREATEST", [ref("named"), ref("next_named")])
    frequent = exp.GT(
        this=scaled(exp.Sub(this=larger, expression=number(1))), expression=ref("total")
    )
    merit = build.case(
        [(build.equals(ref("in_order"), 0), ref("named")), (frequent, number(1))], number(0)
    )
    gap = exp.Sub(this=ref("next_x"), expression=ref("x"))
    order = [build.descending(merit), build.descending(gap), build.ascending(ref("below"))]
    place = exp.Window(
        this=exp.RowNumber(), partition_by=[ref("col"), part()], order=exp.Order(expressions=order)
    )
    return build.select(
        [exp.Star(), alias(part(), "part"), alias(place, "place")],
        build.subquery(neighbours, "neighbours"),
    )


def _first(choices: Sequence[Expr], type: exp.DType) -> Expr:
    """Build the one of the channels' expressions that is not NULL."""
    if len(choices) > 1:
        return exp.Coalesce(this=choices[0], expressions=list(choices[1:]))
    return exp.Paren(this=choices[0]) if choices else build.cast(exp.Null(), type)


def _position(channel: Channel, dialect: Dialect) -> Expr:
    """The value as a double, or NULL where converting or subtracting it could fail."""
    column = channel.like

    def value() -> Expr:
        own = ref(channel.name)
        return as_seconds(own, column, dialect) if column.type in TIMES else own

    in_range = build.between(value(), -1e300, 1e300)
    branches: list[tuple[Expr, Expr]] = [(in_range, build.cast(value(), exp.DType.DOUBLE))]
    if column.type is Type.DECIMAL:
        branches.insert(0, (build.between(value(), -1e-300, 1e-300), number(0)))
    return build.case(branches)
