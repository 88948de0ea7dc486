"""The statements of a search: feature sums by region, axis and code."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby

from sqlglot import exp

from sqldecomp.splitting.search.encoding import NULL_CODE, Axis, Feature, Region
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import is_null, read
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.packing import Lane
from sqldecomp.sqlgen.predicates import equals
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation, Weight, computed_once
from sqldecomp.sqlgen.render import fill
from sqldecomp.sqlgen.values import literal


def encoded(
    relation: Relation,
    names: Mapping[Axis, str],
    packs: Mapping[int, Sequence[tuple[Feature, Lane]]],
) -> exp.Select:
    """Each row as its codes on the named axes, and its packs `w0`, `w1`, …"""
    dialect = relation.dialect
    used = dict.fromkeys([*names, *(f.axis for lanes in packs.values() for f, _ in lanes)])
    inner = {axis: f"c{index}" for index, axis in enumerate(used)}
    if any(axis.column.path for axis in used):
        # Each comparison would read its path again.
        values = project(relation, {f"v{name}": axis.column for axis, name in inner.items()})
        codes = build.select(
            [alias(_code(a, partial(ref, f"v{n}"), dialect), n) for a, n in inner.items()]
            + relation.weight.carried.outputs(),
            computed_once(values, "paths", dialect),
        )
    else:
        codes = relation.select(
            [
                alias(_code(a, partial(read, a.column, dialect), dialect), n)
                for a, n in inner.items()
            ]
            + relation.weight.outputs()
        )
    outputs = [alias(ref(inner[axis]), name) for axis, name in names.items()]
    outputs += [alias(_pack(lanes, inner, dialect), f"w{pack}") for pack, lanes in packs.items()]
    outputs += relation.weight.carried.outputs()
    return build.select(outputs, computed_once(codes, "coded", dialect))


def _code(axis: Axis, value: Callable[[], Expr], dialect: Dialect) -> Expr:
    column = axis.column
    branches = [(is_null(value(), column), number(NULL_CODE))]
    for code, named in enumerate(axis.values, start=1):
        branches.append((equals(value(), named, column, dialect), number(code)))
    edges = [literal(edge, column, dialect) for edge in axis.edges]
    outputs = [number(code) for code in range(1 + len(axis.values), axis.size)]
    return build.case(branches, build.staircase(value, edges, outputs))


def _pack(
    lanes: Sequence[tuple[Feature, Lane]], names: Mapping[Axis, str], dialect: Dialect
) -> Expr:
    parts: list[Expr] = []
    for axis, same_axis in groupby(lanes, key=lambda lane: lane[0].axis):
        shifted = [[amount << lane.shift for amount in f.amounts] for f, lane in same_axis]
        amounts = [sum(column) for column in zip(*shifted, strict=True)]
        parts.append(build.cast(_lookup(amounts, names[axis], dialect), exp.DType.BIGINT))
    return build.total(parts)


def _lookup(amounts: Sequence[int], code: str, dialect: Dialect) -> Expr:
    steps = [c for c, amount in enumerate(amounts) if amounts[c + 1 : c + 2] != [amount]]
    if dialect.lookup and len(steps) > 2:
        listed = build.string(",".join(map(str, amounts)))
        return fill(dialect.lookup, dialect, numbers=listed, index=ref(code))
    return build.staircase(
        partial(ref, code), [*map(number, steps[:-1])], [number(amounts[step]) for step in steps]
    )


def crosstab(
    rows: Callable[[], Expr],
    names: Mapping[Axis, str],
    axes: Sequence[Axis],
    packs: Sequence[int],
    regions: Sequence[Region],
    weight: Weight,
) -> Expr:
    """Rows of (region, axis, code, count, each pack's sum), from the encoded `rows`.

    Each axis leaves out its commonest code, which follows from the totals. Those come as one
    more axis, with the code 0.
    """
    labelled = []
    for layer in _layers(regions):
        label = build.case((_within(regions[index], names), number(index)) for index in layer)
        labelled.append(build.select([exp.Star(), alias(label, "region")], rows()))
    codes: list[Expr] = [
        exp.Nullif(this=ref(names[axis]), expression=number(axis.commonest)) for axis in axes
    ]
    code = build.staircase(
        lambda: ref("axis"), [*map(number, range(len(axes)))], [*codes, number(0)]
    )
    every_axis = build.constants(([index] for index in range(len(axes) + 1)), "axes", ["axis"])
    spread = build.select(
        [
            ref("region"),
            ref("axis"),
            alias(code, "code"),
            *(ref(f"w{pack}") for pack in packs),
            *weight.outputs(),
        ],
        build.subquery(build.union_all(labelled), "labelled"),
        where=build.not_null(ref("region")),
    ).join(every_axis, join_type="cross", copy=False)
    keys = ("region", "axis", "code")
    sums = [build.cast(weight.sum(ref(f"w{pack}")), exp.DType.BIGINT) for pack in packs]
    return build.select(
        [*map(ref, keys), weight.count(), *sums],
        build.subquery(spread, "spread"),
        where=build.not_null(ref("code")),
        group=[*map(ref, keys)],
    )


def _layers(regions: Sequence[Region]) -> list[list[int]]:
    """Groups of regions that share no row, and so can share one scan."""
    held = [dict(region) for region in regions]

    def apart(one: int, other: int) -> bool:
        return any(codes.isdisjoint(held[other].get(a, codes)) for a, codes in held[one].items())

    layers: list[list[int]] = []
    for index in range(len(regions)):
        layer = next((found for found in layers if all(apart(index, i) for i in found)), None)
        if layer is None:
            layers.append([index])
        else:
            layer.append(index)
    return layers


def _within(region: Region, names: Mapping[Axis, str]) -> Expr:
    tests = []
    for axis, codes in sorted(region, key=lambda part: names[part[0]]):
        runs = [
            [code for _, code in run]
            for _, run in groupby(enumerate(sorted(codes)), key=lambda pair: pair[1] - pair[0])
        ]
        tests.append(build.any_of([build.between(ref(names[axis]), r[0], r[-1]) for r in runs]))
    return build.all_of(tests)
