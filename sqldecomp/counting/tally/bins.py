"""Telling each cell's bin in its column's histogram."""

from collections.abc import Sequence
from functools import partial

from sqldecomp.counting.cells.channels import Channel, by_place, is_filled
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, number, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill
from sqldecomp.sqlgen.values import literal

NULL_BIN = -1
_MANY_BINNED = 16
_LONGEST_EDGE = 38


def bin_of(channels: Sequence[Channel], dialect: Dialect) -> Expr:
    bins: dict[int, Expr] = {}
    by_lists = []
    for channel in channels:
        binned = {place: column for place, column in channel.columns.items() if column.edges}
        template = dialect.bins.get(channel.like.type)
        edges = (edge.text for column in binned.values() for edge in column.edges)
        if template and len(binned) >= _MANY_BINNED and max(map(len, edges)) <= _LONGEST_EDGE:
            lists = (
                binned[p].edges if p in binned else () for p in range(max(channel.columns) + 1)
            )
            text = ",".join(f"[{','.join(edge.text for edge in own)}]" for own in lists)
            bin = fill(template, dialect, value=ref(channel.name), edges=build.string(f"[{text}]"))
            by_lists.append((is_filled([channel]), bin))
            continue
        for place, column in binned.items():
            bounds = [literal(edge, column, dialect) for edge in column.edges]
            numbers = [*map(number, range(len(bounds) + 1))]
            bins[place] = build.staircase(partial(ref, channel.name), bounds, numbers)
    by_case = is_filled(channels), by_place(dict(sorted(bins.items())), 0)
    return build.case([*by_lists, by_case], number(NULL_BIN))
