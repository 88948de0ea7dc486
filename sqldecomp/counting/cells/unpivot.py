"""Making a row of each filled column of each row, in the way that the engine does best."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, is_filled, value_at
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import computed_once


def unpivot(
    rows: exp.Select, carried: Sequence[str], channels: Sequence[Channel], dialect: Dialect
) -> exp.Select:
    """Build rows of (`col`, what is carried, each channel), from rows with a value at each place.

    Only the first column is kept where it is NULL.
    """
    outputs: list[Expr] = [*map(ref, ["col", *carried, *(channel.name for channel in channels)])]
    if len(channels) == len(channels[0].columns) == 1:
        own = [alias(number(0), "col"), *map(ref, carried), alias(value_at(0), channels[0].name)]
        return build.select(own, build.subquery(rows, "labelled"))
    if dialect.unpivots == "arrays":
        lists = build.union_all([_listed(own, channels, dialect) for own in channels])
        each = exp.Lateral(this=exp.Subquery(this=lists), alias=exp.TableAlias(this=build.own("z")))
        source = computed_once(rows, "labelled", dialect)
        return build.select(outputs, source).join(each, join_type="cross", copy=False)
    if dialect.unpivots == "clause":
        outputs[0] = alias(build.cast(ref("label"), exp.DType.INT), "col")
        first = build.same(ref("label"), build.string("0"))
        source = _with_clause(rows, carried, channels, dialect)
    else:
        first = build.equals(ref("col"), 0)
        places = sorted([place] for channel in channels for place in channel.columns)
        picked = [alias(channel.picked(dialect), channel.name) for channel in channels]
        spread = build.select(
            [*map(ref, ["col", *carried]), *picked], computed_once(rows, "labelled", dialect)
        ).join(build.constants(places, "places", ["col"]), join_type="cross", copy=False)
        source = build.subquery(spread, "spread")
    return build.select(outputs, source, where=build.any_of([is_filled(channels), first]))


def _listed(own: Channel, channels: Sequence[Channel], dialect: Dialect) -> Expr:
    """Build the cells of one channel in one row, from an array of its columns."""
    values = own.values(dialect)
    items = exp.Unnest(
        expressions=[
            exp.Array(expressions=list(values.values())),
            exp.Array(expressions=[*map(number, values)]),
        ],
        alias=exp.TableAlias(this=build.own("items"), columns=[*map(build.own, [own.name, "col"])]),
    )
    outputs = [ref(c.name) if c is own else alias(c.none(dialect), c.name) for c in channels]
    kept = [is_filled([own]), *[build.equals(ref("col"), 0)] * (0 in values)]
    return build.select([ref("col"), *outputs], items, where=build.any_of(kept))


def _with_clause(
    rows: Expr, carried: Sequence[str], channels: Sequence[Channel], dialect: Dialect
) -> Expr:
    """Build the UNPIVOT, which gives each cell its place as a `label`."""

    def listed(parts: Sequence[Expr]) -> Expr:
        return exp.Tuple(expressions=list(parts)) if len(parts) > 1 else parts[0]

    shared: list[Expr] = [*map(ref, carried)]
    cells: list[Expr] = []
    for own in channels:
        if len(channels) > 1:
            shared.append(alias(own.none(dialect), f"no_{own.name}"))
        for place, value in own.values(dialect).items():
            shared.append(alias(value, f"s{place}"))
            parts = [ref(f"s{place}" if other is own else f"no_{other.name}") for other in channels]
            cells.append(exp.PivotAlias(this=listed(parts), alias=build.name(str(place))))
    clause = exp.Pivot(
        expressions=[listed([build.own(channel.name) for channel in channels])],
        fields=[exp.In(this=build.own("label"), expressions=cells)],
        unpivot=True,
        include_nulls=True,
    )
    return exp.Subquery(
        this=build.select(shared, build.subquery(rows, "labelled")), pivots=[clause]
    )
