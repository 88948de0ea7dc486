"""Counting what the values of each column look like, over the whole file."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.ingest.delimited.looks import Look, look, normal, trimmed
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr


@dataclass
class Census:
    """One column's values."""

    looks: Counter[Look] = field(default_factory=Counter)
    markers: Counter[str] = field(default_factory=Counter)
    padded: bool = False
    """Whether some have spaces around them, or accents as separate characters."""
    timed: bool = False
    """Whether some have a time of day."""
    recurring: bool = False

    @property
    def most_strays(self) -> float:
        """With up to so many other values, it was still meant to hold numbers or dates."""
        return max(self.looks.total() / 10, self.looks.total() > 2)


def take_census(
    session: Session, rows: Callable[[], Expr], names: Sequence[str], nulls: Sequence[str] | None
) -> tuple[dict[str, Census], int]:
    """Each column's census, and the number of blank rows."""
    columns, blank = _count(session, rows(), names, nulls, thorough=False)
    unsettled = [
        name
        for name, census in columns.items()
        if census.looks[Look.UNUSUAL] and census.looks[Look.TEXT] <= census.most_strays
    ]
    if unsettled:
        columns |= _count(session, rows(), unsettled, nulls, thorough=True)[0]
    return columns, blank


def _count(
    session: Session, rows: Expr, names: Sequence[str], nulls: Sequence[str] | None, thorough: bool
) -> tuple[dict[str, Census], int]:
    fields = [build.column(name) for name in names]
    blank = build.when(is_blank(names), build.string("blank"))
    listed = exp.Array(expressions=[*fields, blank])
    places = build.call("RANGE", build.number(len(names) + 1))
    place, text = build.ref("place"), build.ref("field")
    cells = [build.alias(build.call("UNNEST", places), "place")]
    cells.append(build.alias(build.call("UNNEST", listed), "field"))
    # Most values recur, and counting them costs less than matching them.
    distinct = build.select(
        [place.copy(), text.copy(), build.alias(build.count(), "n")],
        build.subquery(build.select(cells, rows), "cells"),
        group=[place.copy(), text.copy()],
    )
    distinct.select(build.alias(trimmed(text.copy()), "bare"), copy=False)
    bare = build.ref("bare")
    query = build.select(
        [
            place,
            look(bare, nulls, thorough),
            build.call("SUM", build.ref("n")),
            build.call("MAX", build.ref("n")),
            build.call("BOOL_OR", exp.NEQ(this=text, expression=normal(bare.copy()))),
            build.call("BOOL_OR", build.call("CONTAINS", bare.copy(), build.string(":"))),
        ],
        build.subquery(distinct, "fields"),
        group=[build.number(1), build.number(2)],
    )
    columns = [Census() for _ in range(len(names) + 1)]
    for number, found, count, most, padded, timed in session.fetch(query):
        census = columns[number]
        census.padded |= bool(padded)
        census.timed |= bool(timed)
        census.recurring |= most > 1 and found != Look.EMPTY
        if found.startswith("="):
            census.markers[found[1:]] = count
        elif found != Look.EMPTY:
            census.looks[Look(found)] = count
    blanks = columns.pop()
    return dict(zip(names, columns, strict=True)), blanks.looks.total() + blanks.markers.total()


def is_blank(names: Sequence[str]) -> Expr:
    """In a file of one column, a blank line is that column's NULL."""
    if len(names) == 1:
        return exp.false()
    return exp.Is(this=build.call("COALESCE", *map(build.column, names)), expression=exp.Null())
