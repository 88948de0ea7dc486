"""A workbook's sheets as CSV files, so that headers, titles and types follow one set of rules."""

import csv
import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from sqldecomp.errors import InputError, unknown
from sqldecomp.ingest.finding.datafile import DataFile, opened
from sqldecomp.model.columns import fits
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.prose import listing

_MIDNIGHT = datetime.time()


def as_csv(file: DataFile, options: ReadOptions, folder: Path) -> list[DataFile]:
    """Write the wanted sheets into the folder. A glob's sheets get their name as a column."""
    wanted = options.sheet
    try:
        with opened(file) as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = _chosen(book.sheet_names, wanted)
            copies = {name: folder / f"{place}.csv" for place, name in enumerate(names)}
            sheets = {n: book.get_sheet_by_name(n, load_merged_cells=False) for n in names}
    except PasswordError:
        raise InputError(f"can't read {file}: it has a password; save it without one") from None
    except CalamineError:
        raise InputError(f"can't read {file}: it is no whole workbook; check the file") from None
    filled = {name: sheet for name, sheet in sheets.items() if _is_filled(sheet)}
    if not filled:
        empty = f"the sheet {wanted!r} of {file}" if wanted else file
        raise InputError(f"{empty} is empty; there is nothing to read")
    if wanted is None and len(filled) > 1:
        raise InputError(
            f"{file} has several filled sheets ({listing(filled)}); choose one with --sheet, "
            "or read all with --sheet '*'"
        )
    written = []
    for name, sheet in filled.items():
        with copies[name].open("w", encoding="utf-8", newline="") as output:
            csv.writer(output).writerows(_rows(sheet, options.decimal == ","))
        stacked = wanted is not None and wanted.casefold() != name.casefold()
        partition = (*file.partition, ("sheet", name)) if stacked else file.partition
        origin = f"{file}[{name}]" if stacked else str(file)
        written.append(DataFile(copies[name], file.format, partition=partition, origin=origin))
    return written


def _chosen(names: Sequence[str], wanted: str | None) -> Sequence[str]:
    if wanted is None:
        return names
    found = [name for name in names if fits(name, wanted)]
    if not found:
        raise unknown("sheet", wanted, names)
    return found


def _is_filled(sheet: CalamineSheet) -> bool:
    return sheet.start is not None and any(c != "" for row in sheet.iter_rows() for c in row)


def _rows(sheet: CalamineSheet, commas: bool) -> Iterator[list[str]]:
    # The reader gives midnight as a date, and a column must not change its form there.
    timed = {
        place
        for row in sheet.iter_rows()
        for place, cell in enumerate(row)
        if isinstance(cell, datetime.datetime)
    }
    for row in sheet.iter_rows():
        yield [_text(cell, place in timed, commas) for place, cell in enumerate(row)]


def _text(cell: object, timed: bool, commas: bool) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return str(int(cell))  # A workbook holds every number as a float.
    if isinstance(cell, float) and commas and str(cell)[-4:-3] == ".":
        return f"{cell}0"  # Where texts have decimal commas, 1.234 would be read as 1234.
    if timed and type(cell) is datetime.date:
        return str(datetime.datetime.combine(cell, _MIDNIGHT))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        sign = "-" * (cell.days < 0)
        clock = f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        return clock.removesuffix(".000")
    return str(cell)
