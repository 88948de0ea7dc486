"""What was assumed about the columns. Notes go into tree files, so they quote no data."""

from collections.abc import Callable, Iterator, Mapping

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.ingest.texts.forms import FormCounts, TextForm, form_of, trimmed
from sqldecomp.ingest.texts.types import DATED, NUMERIC
from sqldecomp.model.placeholders import NOTHING
from sqldecomp.prose import listing, plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_NAMED = 4
# No column has this name, since names lose the spaces around them.
_ROW = " row"
_FAMILIES = {"number": NUMERIC, "date": DATED}


def on_markers(columns: Mapping[str, FormCounts], nulls: Mapping[str, set[str]]) -> Iterator[str]:
    for marker in sorted({marker for counts in columns.values() for marker in counts.markers}):
        holding = [name for name, counts in columns.items() if marker and marker in counts.markers]
        if nulled := [name for name in holding if marker in nulls[name]]:
            yield f"Read {marker} as NULL in {listing(nulled, _NAMED)}. --null changes that."
        if marker in NOTHING and (kept := [name for name in holding if name not in nulled]):
            yield f"Kept {marker} as a value in {listing(kept, _NAMED)}. --null changes that."


def on_totals(columns: Mapping[str, FormCounts]) -> Iterator[str]:
    name, counts = next(iter(columns.items()))
    if counts.forms[TextForm.TOTAL] == 1 and len(columns) > 1:
        yield f"One row is called a total in {name}, and counts as data. Remove it if it is none."


def on_strays(
    session: Session,
    rows: Callable[[], Expr],
    columns: Mapping[str, FormCounts],
    nulls: tuple[str, ...] | None,
) -> Iterator[str]:
    """Name the row of the first value that kept a column from being numbers or dates."""
    found, firsts = [], []
    for name, counts in columns.items():
        for noun, family in _FAMILIES.items():
            strays = sum(count for own, count in counts.forms.items() if own not in family)
            if 0 < strays <= counts.most_strays:
                found.append((name, strays, noun))
                fine = [*sorted(family), *(f"={text}" for text in counts.markers)]
                if len(found) <= _NAMED:
                    text = build.call("COALESCE", trimmed(build.column(name)), build.string(""))
                    fits = build.among(form_of(text, nulls), ["=", *fine])
                    firsts.append(build.when(fits, exp.Null(), build.column(_ROW)))
    if not found:
        return
    number = build.named(exp.Window(this=exp.RowNumber(), over="OVER"), _ROW)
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
    columns: Mapping[str, FormCounts],
) -> Iterator[str]:
    """Name the columns with values that print the same, and differ."""
    padded = [name for name, counts in columns.items() if counts.padded and counts.recurring]
    if not padded:
        return

    def differs(text: Expr) -> Expr:
        spellings = text, build.call("NFC_NORMALIZE", trimmed(text))
        stored, printed = (exp.Count(this=exp.Distinct(expressions=[own])) for own in spellings)
        return exp.GT(this=stored, expression=printed)

    tests = [differs(build.column(name)) for name in padded]
    [twins] = session.fetch(build.select(tests, rows()))
    if names := [name for name, has_twins in zip(padded, twins, strict=True) if has_twins]:
        yield (
            "Some values differ only by the spaces around them or by how an accent is stored, "
            f"and stay apart: {listing(names, _NAMED)}."
        )
