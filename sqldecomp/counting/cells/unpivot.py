"""Making a row of each filled column of each row, in the way that the engine does best."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, is_filled, value_at
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import is_present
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
    first = build.equals(ref("col"), 0)
    if dialect.unpivots == "clause":
        outputs[0] = alias(build.cast(ref("label"), exp.DType.INT), "col")
        first = build.same(ref("label"), build.string("0"))
        source = _with_clause(rows, carried, channels, dialect)
    elif dialect.unpivots == "arrays":
        source = _unnested(rows, carried, channels, dialect)
    elif dialect.unpivots == "structs":
        spread = build.select(
            [*map(ref, carried), _inlined(channels, dialect)], build.subquery(rows, "labelled")
        )
        return build.select(outputs, build.subquery(spread, "spread"))
    elif dialect.unpivots == "array_join":
        spread = build.select([own.copy() for own in outputs], build.subquery(rows, "labelled"))
        spread.append("joins", _array_join(channels, dialect))
        source = build.subquery(spread, "spread")
    else:
        places = sorted([place] for channel in channels for place in channel.columns)
        picked = [alias(channel.picked(dialect), channel.name) for channel in channels]
        spread = build.select(
            [*map(ref, ["col", *carried]), *picked], computed_once(rows, "labelled", dialect)
        ).join(build.constants(places, "places", ["col"]), join_type="cross", copy=False)
        source = build.subquery(spread, "spread")
    return build.select(outputs, source, where=build.any_of([is_filled(channels), first]))


def _unnested(
    rows: exp.Select, carried: Sequence[str], channels: Sequence[Channel], dialect: Dialect
) -> Expr:
    """Unnest an array for each channel, side by side. Each starts where the last one ends."""
    places: list[int] = []
    unnested: list[Expr] = []
    picked: list[Expr] = []
    for channel in sorted(channels, key=lambda channel: len(channel.columns)):
        if len(channel.columns) == 1:
            # It may be an array itself, which another would take apart.
            unnested += map(value_at, channel.columns)
            picked.append(alias(channel.picked(dialect), channel.name))
        else:
            values: Expr = exp.Array(expressions=list(channel.values(dialect).values()))
            size = exp.Array(expressions=[number(len(places))])
            values = build.call(
                "ARRAY_CAT", build.call("ARRAY_FILL", channel.none(dialect), size), values
            )
            unnested.append(alias(build.call("UNNEST", values), channel.name))
            picked.append(ref(channel.name))
        places += channel.columns
    col = alias(build.call("UNNEST", exp.Array(expressions=[*map(number, places)])), "col")
    spread = build.select(
        [*map(ref, carried), col, *unnested], computed_once(rows, "labelled", dialect)
    )
    cells = build.select([*map(ref, [*carried, "col"]), *picked], build.subquery(spread, "spread"))
    return build.subquery(cells, "picked")


def _inlined(channels: Sequence[Channel], dialect: Dialect) -> Expr:
    """List a struct for each filled column, and make rows of those alone."""
    cells, nones = [], [channel.none(dialect) for channel in channels]
    for own in channels:
        for place, value in own.values(dialect).items():
            fields: list[Expr] = [build.string("col"), number(place)]
            for other, none in zip(channels, nones, strict=True):
                fields += [build.string(other.name), value if other is own else none.copy()]
            cell = build.call("NAMED_STRUCT", *fields)
            cells.append(build.when(is_present(value_at(place), own.like), cell) if place else cell)
    filled = exp.Lambda(this=build.not_null(ref("cell")), expressions=[build.own("cell")])
    return build.call("INLINE", build.call("FILTER", exp.Array(expressions=cells), filled))


def _array_join(channels: Sequence[Channel], dialect: Dialect) -> exp.Join:
    """Join an array for each channel, side by side. Each has NULL at the places of the others."""
    places = [place for channel in channels for place in channel.columns]
    arrays = []
    for channel in channels:
        own = channel.values(dialect)
        values = [own[place] if place in own else exp.Null() for place in places]
        arrays.append(alias(exp.Array(expressions=values), channel.name))
    col = alias(exp.Array(expressions=[*map(number, places)]), "col")
    return exp.Join(this=col, expressions=arrays, kind="ARRAY")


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
