"""Reading CSV and TSV files, so that no row is dropped and no value changes unsaid."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import RejectedError
from sqldecomp.ingest.delimited import columns, notes, sheets
from sqldecomp.ingest.delimited.census import Census, is_blank, take_census
from sqldecomp.ingest.delimited.layout import layout_of
from sqldecomp.ingest.delimited.sheets import Sheet
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr


@contextmanager
def typed_rows(
    session: Session, paths: Sequence[Path], tabs: bool, given: ReadOptions, earlier: Earlier
) -> Iterator[tuple[Expr, Read]]:
    """A query for the files' rows, which holds until the block ends, and how they were read."""
    with (
        tempfile.TemporaryDirectory(prefix="sqldecomp-") as folder,
        # On a connection of its own, a refusal does not end the session's transaction.
        session.driver.second_connection() as driver,
    ):
        aside = Session(driver, session.log, session.timeout)
        aside.run_commands("connected")
        yield _Files(aside, Path(folder), given, earlier).read(paths, tabs)


class _Files:
    def __init__(self, session: Session, folder: Path, given: ReadOptions, earlier: Earlier):
        self._session, self._folder, self._given, self._earlier = session, folder, given, earlier
        self._nulls = given.over(earlier.options).null
        self._sheets: list[Sheet] = []
        self._notes: list[str] = []

    def read(self, paths: Sequence[Path], tabs: bool) -> tuple[Expr, Read]:
        found = [self._open(number, path, tabs, len(paths)) for number, path in enumerate(paths)]
        # Reversed, so that a name keeps the spelling of the first file that has it.
        spelled = {n.lower(): n for sheet in reversed(found) for n in sheet.names}
        names = [*dict.fromkeys(spelled[n.lower()] for sheet in found for n in sheet.names)]
        census, blank = self._count(found, names)
        # What a delimiter at the end of each line leaves is no column.
        for name in {n for s in found if s.layout.has_header for n in s.layout.unnamed}:
            if name in census and not (census[name].looks or census[name].markers):
                del census[name]

        plans, options = columns.plan(census, self._given, self._earlier, found[0].layout)
        if blank:
            self._notes.append(f"Skipped {plural(blank, 'row')} of nothing but delimiters.")
        self._explain(census, plans)
        values = [
            exp.Alias(this=columns.value(name, census[name], plan), alias=build.name(name))
            for name, plan in plans.items()
        ]
        where = exp.Not(this=exp.Paren(this=is_blank(names))) if blank else None
        rows = build.subquery(build.select(values, self._texts(), where=where), "typed")
        return rows, Read(options, list(dict.fromkeys(self._notes)))

    def _open(self, number: int, path: Path, tabs: bool, files: int) -> Sheet:
        label = f"{path.name}: " if files > 1 else ""
        text = path
        if path.suffix.lower() == ".zst":
            (folder := self._folder / str(number)).mkdir()
            text = sheets.unpack(self._session, path, folder / path.stem)
        layout, said = layout_of(text, self._given, self._earlier.options, tabs)
        self._notes += (label + note for note in said)
        return Sheet(text, layout, sheets.partition_of(path, layout))

    def _count(self, found: list[Sheet], names: list[str]) -> tuple[dict[str, Census], int]:
        def tidy(number: int) -> Sheet:
            return sheets.tidy(found[number], self._folder / f"{number}.csv")

        self._sheets = [sheet if sheet.is_plain else tidy(n) for n, sheet in enumerate(found)]
        try:
            return take_census(self._session, self._texts, names, self._nulls)
        except RejectedError:
            # Making the copy mends the line ends and the blank lines, or names the bad line.
            self._sheets = [tidy(n) if found[n].is_plain else s for n, s in enumerate(self._sheets)]
            return take_census(self._session, self._texts, names, self._nulls)

    def _explain(self, census: dict[str, Census], plans: dict[str, columns.Plan]) -> None:
        texts = {name.lower() for name, type in self._earlier.columns.items() if type is Type.TEXT}
        unexplained = {
            name: census[name]
            for name, plan in plans.items()
            if plan.type is Type.TEXT and not plan.remark and name.lower() not in texts
        }
        self._notes += [
            *notes.on_plans(plans),
            *(notes.on_markers(census, plans) if self._nulls is None else ()),
            *notes.on_totals(census),
            *notes.on_strays(self._session, self._texts, unexplained, self._nulls),
            *notes.on_spellings(self._session, self._texts, census, plans),
        ]

    def _texts(self) -> Expr:
        return sheets.texts(self._sheets)
