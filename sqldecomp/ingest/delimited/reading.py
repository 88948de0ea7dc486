"""Reading CSV and TSV files, so that no row is dropped and no value changes unsaid."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import RejectedError
from sqldecomp.ingest.delimited import notes, sheets, styles
from sqldecomp.ingest.delimited.sheets import Sheet
from sqldecomp.ingest.delimited.syntax import syntax_of
from sqldecomp.ingest.finding.datafile import DataFile, scratch_folder, unpacked
from sqldecomp.ingest.texts.forms import FormCounts, TextForm, count_forms, trimmed
from sqldecomp.ingest.texts.types import remarks
from sqldecomp.model.limits import check_width
from sqldecomp.model.placeholders import NOTHING
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr


@contextmanager
def typed_rows(
    session: Session, paths: Sequence[DataFile], given: ReadOptions, earlier: Earlier
) -> Iterator[tuple[Expr, Read]]:
    """Yield a query for the files' rows, good until the block ends, and how they were read."""
    with (
        scratch_folder() as scratch,
        # On a connection of its own, a refusal does not end the session's transaction.
        session.driver.second_connection() as driver,
    ):
        aside = Session(driver, session.log, session.timeout)
        aside.run_commands("connected")
        found: list[Sheet] = []
        said: list[str] = []
        copies = (scratch / f"{number}.csv" for number in itertools.count())
        for path in paths:
            # DuckDB unpacks .gz as it reads.
            text = path if path.path.suffix == ".gz" else unpacked(path, next(copies))
            syntax, assumed = syntax_of(aside, text, given, earlier.options)
            said += (f"{path.name}: {note}" if paths[1:] else note for note in assumed)
            found.append(Sheet(text, syntax))
            if given.wanted.all_used:
                check_width(len(found[-1].names))
        plain = [s if s.syntax.plain else sheets.tidy(s, next(copies)) for s in found]
        try:
            rows, read = _typed(aside, found, plain, given, earlier)
        except RejectedError:
            # Copying mends mixed line ends, and names a bad line without quoting the user's data.
            plain = [sheets.tidy(s, next(copies)) if s in found else s for s in plain]
            rows, read = _typed(aside, found, plain, given, earlier)
        yield rows, Read(read.options, [*dict.fromkeys([*said, *read.notes])])


def _typed(
    session: Session, found: list[Sheet], plain: list[Sheet], given: ReadOptions, earlier: Earlier
) -> tuple[Expr, Read]:
    # Reversed, so that a name keeps the spelling of the first file that has it.
    spelled = {n.lower(): n for sheet in reversed(found) for n in sheet.names}
    names = [*dict.fromkeys(spelled[n.lower()] for sheet in found for n in sheet.names)]
    rows, told = partial(sheets.texts, plain), given.over(earlier.options).null
    # In a file of one column, a blank line is that column's NULL.
    filled = build.not_null(build.call("COALESCE", *build.columns(names))) if names[1:] else None
    # Blank rows are counted as one more column, to spare a pass.
    fields = [
        *build.columns(names),
        build.when(filled or exp.true(), exp.Null(), build.string("x")),
    ]
    *counted, blanks = count_forms(
        session, lambda places: _cells(rows(), fields, places), range(len(fields)), told
    ).values()
    # What a delimiter at the end of each line leaves is no column.
    unnamed = {n for sheet in found if sheet.syntax.has_header for n in sheet.syntax.unnamed}
    columns = {
        n: c
        for n, c in zip(names, counted, strict=True)
        if n not in unnamed or c.forms or c.markers
    }
    known = {spelled.get(name.lower(), name): type for name, type in earlier.columns.items()}

    def count_each(some: Sequence[str]) -> list[dict[str, FormCounts]]:
        def cells(places: Sequence[int]) -> Expr:
            wanted = sorted({place % len(some) for place in places})
            return _cells(rows(), build.columns(some), wanted, stride=len(some))

        each = iter(count_forms(session, cells, range(len(found) * len(some)), told).values())
        return [{name: next(each) for name in some} for _ in found]

    delimiters = [sheet.syntax.delimiter for sheet in found]
    ways, options = styles.choose(columns, count_each, delimiters, known, given, earlier.options)
    conversions = {name: next(iter(some)) for name, some in ways.items()}
    texts = {name: c for name, c in columns.items() if conversions[name].type is Type.TEXT}
    markers = _file_markers(columns, texts, found[0].syntax.quoted) | set(options.markers or ())
    nulls = {name: set(counts.markers) for name, counts in columns.items()}
    values = {}
    for name, counts in columns.items():
        values[name] = _value(build.column(name), counts, ways[name])
        if name in texts:
            # NA is Namibia or North America, unless the column's other values show that it is not.
            coded = counts.forms[TextForm.CODE] or not counts.forms
            nulls[name] &= set(told) if told else markers - ({"NA"} if coded else set())
        # A typed column drops its markers by their form, which -99 shares with other numbers.
        if nulls[name] and (told or name in texts):
            marked = build.among(trimmed(build.column(name)), sorted(nulls[name]))
            values[name] = build.when(marked, exp.Null(), values[name])
    unexplained = {
        n: c
        for n, c in texts.items()
        if not conversions[n].remark and known.get(n) is not Type.TEXT
    }
    blank = blanks.forms.total() + blanks.markers.total()
    said = [
        *([f"Skipped {plural(blank, 'row')} of nothing but delimiters."] if blank else ()),
        *remarks((name, conversion) for name, some in ways.items() for conversion in some),
        *(notes.on_markers(columns, nulls) if told is None else ()),
        *notes.on_totals(columns),
        *notes.on_strays(session, rows, unexplained, told),
        *notes.on_spellings(session, rows, texts),
    ]
    named = [build.named(value, name) for name, value in values.items()]
    query = build.select(named, rows(), where=filled.copy() if filled and blank else None)
    options = replace(options, markers=tuple(sorted(markers)) or None)
    return build.subquery(query, "typed"), Read(options, said)


def _value(text: Expr, counts: FormCounts, ways: styles.Ways) -> Expr:
    *others, usual = sorted(ways, key=lambda conversion: len(ways[conversion]))
    branches = [
        (build.column(sheets.SHEET).isin(*ways[other]), other.value(text.copy(), counts))
        for other in others
    ]
    return build.case(branches, usual.value(text, counts)) if others else usual.value(text, counts)


def _cells(rows: Expr, fields: Sequence[Expr], places: Sequence[int], stride: int = 0) -> Expr:
    """Count each distinct text of these fields: most recur, and that costs less than matching.

    With a `stride`, each sheet has that many places of its own.
    """
    offset = exp.Mul(this=build.column(sheets.SHEET), expression=build.number(stride))
    numbers = (offset.copy() + place if stride else build.number(place) for place in places)
    lists = {"place": numbers, "field": (fields[p].copy() for p in places)}
    cells = [
        build.alias(build.call("UNNEST", exp.Array(expressions=[*items])), name)
        for name, items in lists.items()
    ]
    unnested = build.subquery(build.select(cells, rows), "unnested")
    return build.grouped([*lists], [build.alias(build.count(), "n")], unnested)


def _file_markers(
    columns: Mapping[str, FormCounts], texts: Mapping[str, FormCounts], quoted: bool
) -> set[str]:
    """Return what the files write for a missing number or date. It means NULL in text too."""
    markers = {m for n, c in columns.items() if n not in texts for m in c.markers if m in NOTHING}
    # A database's dump writes \N, perhaps only in columns of text.
    dumped = sum(counts.markers["\\N"] for counts in columns.values())
    return markers | {"\\N"} if dumped > 1 or (dumped and not quoted) else markers
