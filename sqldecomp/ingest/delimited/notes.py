"""What was assumed about the columns. Notes go into tree files, so they quote no data."""

from collections.abc import Callable, Iterator, Mapping

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.ingest.delimited.census import Census
from sqldecomp.ingest.delimited.columns import LOCAL_DATES, MOMENTS, NUMERIC, Plan, Remark
from sqldecomp.ingest.delimited.looks import NOTHING, Look, among, look, normal, trimmed
from sqldecomp.model.values import Type
from sqldecomp.prose import listing, plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_NAMED = 4
# No column has this name, since names lose the spaces around them.
_ROW = " row"
_FAMILIES = {"number": NUMERIC, "date": MOMENTS | LOCAL_DATES}


def on_plans(plans: Mapping[str, Plan]) -> Iterator[str]:
    for remark in Remark:
        if names := [name for name, plan in plans.items() if plan.remark is remark]:
            yield remark.value.format(listing(names, _NAMED))


def on_markers(columns: Mapping[str, Census], plans: Mapping[str, Plan]) -> Iterator[str]:
    for marker in sorted({marker for census in columns.values() for marker in census.markers}):
        holding = [name for name, census in columns.items() if marker and marker in census.markers]
        if nulled := [name for name in holding if marker in plans[name].nulls]:
            yield f"Read {marker} as NULL in {listing(nulled, _NAMED)}. --null changes that."
        if marker in NOTHING and (kept := [name for name in holding if name not in nulled]):
            yield f"Kept {marker} as a value in {listing(kept, _NAMED)}. --null changes that."


def on_totals(columns: Mapping[str, Census]) -> Iterator[str]:
    name, census = next(iter(columns.items()))
    if census.looks[Look.TOTAL] == 1 and len(columns) > 1:
        yield f"One row is called a total in {name}, and counts as data. Remove it if it is none."


def on_strays(
    session: Session,
    rows: Callable[[], Expr],
    columns: Mapping[str, Census],
    nulls: tuple[str, ...] | None,
) -> Iterator[str]:
    """Of columns that became text for a few values, where the first of those is."""
    found, firsts = [], []
    for name, census in columns.items():
        for noun, family in _FAMILIES.items():
            strays = sum(count for kind, count in census.looks.items() if kind not in family)
            if 0 < strays <= census.most_strays:
                found.append((name, strays, noun))
                fine = [Look.EMPTY, *sorted(family), *(f"={text}" for text in census.markers)]
                if len(found) <= _NAMED:
                    fits = among(look(trimmed(build.column(name)), nulls), fine)
                    firsts.append(build.when(fits, exp.Null(), build.column(_ROW)))
    if not found:
        return
    number = exp.Alias(this=exp.Window(this=exp.RowNumber(), over="OVER"), alias=build.name(_ROW))
    numbered = build.subquery(build.select([number, exp.Star()], rows()), "numbered")
    [places] = session.fetch(build.select([build.call("MIN", f) for f in firsts], numbered))
    for (name, strays, noun), place in zip(found, places, strict=False):
        yield (
            f"Kept {name} as text, for {plural(strays, 'other value')} among its {noun}s, "
            f"first in row {place:,} below the header. If it means NULL, pass it to --null."
        )
    if others := [name for name, _, _ in found[_NAMED:]]:
        yield f"The same holds for {listing(others, _NAMED)}."


def on_spellings(
    session: Session,
    rows: Callable[[], Expr],
    columns: Mapping[str, Census],
    plans: Mapping[str, Plan],
) -> Iterator[str]:
    """Of values that look the same, and are not."""
    padded = [
        name
        for name, c in columns.items()
        if c.padded and c.recurring and plans[name].type is Type.TEXT
    ]
    if not padded:
        return

    def distinct(value: Expr) -> Expr:
        return exp.Count(this=exp.Distinct(expressions=[value]))

    tests = [
        exp.GT(this=distinct(text.copy()), expression=distinct(normal(trimmed(text))))
        for text in map(build.column, padded)
    ]
    [twins] = session.fetch(build.select(tests, rows()))
    if names := [name for name, has_twins in zip(padded, twins, strict=True) if has_twins]:
        yield (
            "Some values differ only by the spaces around them or by how an accent is stored, "
            f"and stay apart: {listing(names, _NAMED)}."
        )
