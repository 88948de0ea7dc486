"""Where the table is in a file of text, and how its fields are set apart."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest.delimited import decoding, header
from sqldecomp.ingest.finding.datafile import DataFile, scratch_folder
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build

_DELIMITERS = ",;|\t"
_NO_DELIMITER = "\x1f"
_HEAD_LINES = 200
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_QUOTED = re.compile(r'[^"]*|\s*"([^"]|""|\\")*"\s*')
_ROW = re.compile(r'(?:[^"\n]+|"[^"]*"|")*+\n')
_ESCAPE = re.compile(r'\\([\\"])')


@dataclass(frozen=True)
class Syntax:
    encoding: str = decoding.UTF8
    delimiter: str = ","
    quoted: bool = True
    """False if a quote is a character like any other."""
    backslashes: bool = False
    """Whether a quote inside quotes has a backslash before it, instead of being doubled."""
    spaced: bool = False
    """Whether a space follows each delimiter."""
    skip: int = 0
    """The lines above the header."""
    has_header: bool = True
    names: tuple[str, ...] = ()
    unnamed: tuple[str, ...] = ()
    wrapped: bool = False
    """Whether the first row has a line end in quotes. DuckDB would take it for that of all rows."""

    @property
    def plain(self) -> bool:
        """Tell whether DuckDB's reader has options for all of it."""
        odd = self.skip or self.spaced or self.backslashes or self.wrapped
        return self.encoding == decoding.UTF8 and not odd

    def rows(self, lines: Iterable[str], strict: bool = True) -> Any:
        """Return a reader of the standard library, which tells the line that it is on."""
        if self.backslashes:
            lines = (_ESCAPE.sub(lambda m: m[1].replace('"', '""'), line) for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )


def syntax_of(
    session: Session, path: DataFile, given: ReadOptions, saved: ReadOptions
) -> tuple[Syntax, list[str]]:
    """Return the syntax, and what was assumed for it."""
    options, notes, tabs = given.over(saved), [], path.format == "tsv"
    # A workbook comes as a CSV file of ours, so nothing about its text is in doubt.
    ours = path.format == "excel"
    encoding = decoding.UTF8 if ours else decoding.detect(path)
    if (given.encoding and not ours) or (saved.encoding and encoding != decoding.UTF8):
        encoding = str(options.encoding)
    elif not encoding.lower().startswith("utf"):
        notes.append(f"Read as {encoding}, since it is not UTF-8. --encoding changes that.")
    with decoding.lines(path, encoding) as lines:
        above = options.skip or 0
        head = list(itertools.islice(lines, above, above + _HEAD_LINES))
    if not "".join(head).strip():
        raise InputError(f"{path} is empty; there is nothing to read")
    told = "," if ours else options.delimiter
    if declared := _SEP_LINE.fullmatch(head[0]):
        head[0], told = "\n", told or declared[1]
    if tabs and "\t" in "".join(head):
        told = told or "\t"
    delimiter, escape = (",", '"') if ours else _sniff(session, head, told)
    # A TSV of one column has no tab, and its values may hold anything.
    if tabs and delimiter not in head[0]:
        told = told or "\t"
    syntax = Syntax(encoding, told or delimiter, backslashes=escape == "\\")
    if not told:
        _refuse_rivals(path, head, syntax)
    if syntax.delimiter == "\t" and _has_bare_quotes(path, head, encoding):
        syntax = replace(syntax, quoted=False, backslashes=False)
        notes.append("Quotes are kept as part of the values, since they don't enclose fields.")
    if syntax.backslashes:
        notes.append('Read \\" as a quote, and \\\\ as a backslash.')

    numbered = [*_numbered(head, replace(syntax, spaced=syntax.delimiter != " "))]
    rows = [row for _, row in numbered]
    if not any(map(header.filled, rows)):
        raise InputError(f"{path} is empty; there is nothing to read")
    titles = options.header is None and options.skip is None
    top = header.find(rows, titles)
    if not (ours or tabs) and _is_one_column(
        path, [row for _, row in _numbered(head, syntax)], top, syntax.delimiter, options
    ):
        syntax = replace(syntax, delimiter=_NO_DELIMITER)
        notes.append("Read as one column, as the header has one name. --skip 1 makes that a title.")
        numbered = [*_numbered(head, syntax)]
        rows = [row for _, row in numbered]
        top = header.find(rows, titles=False)
    skip, has_header = numbered[top][0], options.header is not False
    if header.is_table(rows[:top]):
        raise InputError(
            f"can't read {path}: another table stands above that of line {skip + 1}; "
            f"save each in a file of its own, or pass --skip {skip} to read the lower one"
        )
    if any(map(header.filled, rows[:top])):
        notes.append(
            f"Skipped {plural(skip, 'line')} above the header, as a title. --header changes that."
        )
    if options.header is None and header.resembles_data(rows[top:]):
        notes.append("The header looks like a row of data. If it is one, pass --no-header.")
    elif options.header is None and header.resembles_title(rows[top:]):
        notes.append("The header names few of the columns. If it is a title, remove that line.")
    names, unnamed, renamed = header.names(rows[top] if has_header else [""] * len(rows[top]))
    spaced = _is_spaced(head[skip : skip + 20], syntax)
    syntax = replace(syntax, spaced=spaced, skip=above + skip, has_header=has_header, names=names)
    return replace(syntax, unnamed=unnamed, wrapped=head[0].count('"') % 2 == 1), [*notes, *renamed]


def _numbered(head: Sequence[str], syntax: Syntax) -> Iterator[tuple[int, list[str]]]:
    """Yield each row, after the number of lines above it. Faults are reported later."""
    reader, above = syntax.rows(head, strict=False), 0
    with suppress(csv.Error):
        for row in reader:
            yield above, row
            above = reader.line_num


def _sniff(session: Session, head: Sequence[str], told: str | None) -> tuple[str, str]:
    """Ask DuckDB for the delimiter, and for the character that escapes a quote."""
    rows = _ROW.findall("".join(line.rstrip("\r\n") + "\n" for line in head))
    # The sniffer measures all rows by the first, so it must not see a title.
    counts = [[re.sub('"[^"]*"', "", row).count(d) for d in _DELIMITERS] for row in rows[:30]]
    alike = (any(0 < a == b for a, b in zip(*p, strict=True)) for p in itertools.pairwise(counts))
    sample = "".join(rows[next(itertools.compress(itertools.count(), alike), 0) :])
    with scratch_folder() as folder:
        (file := folder / "head.csv").write_bytes(sample.encode())
        options: dict[str, build.Expr] = {
            "all_varchar": exp.true(),
            "ignore_errors": exp.true(),
            "comment": build.string(""),
            "max_line_size": build.number(max(file.stat().st_size + 1, 1 << 16)),
        }
        options |= {"delim": build.string(told)} if told else {}
        sniffed = build.table_function("SNIFF_CSV", build.string(str(file)), options)
        [(delimiter, escape)] = session.fetch(
            build.select(build.columns(["Delimiter", "Escape"]), sniffed)
        )
    # For a file of one column, it names any delimiter that the file lacks.
    return delimiter if delimiter in sample else ",", escape


def _refuse_rivals(path: DataFile, head: Sequence[str], syntax: Syntax) -> None:
    """Stop if another delimiter cuts all rows alike too. Commas in fewer places are values'."""

    def width(delimiter: str) -> int:
        rows = _numbered(head, replace(syntax, delimiter=delimiter))
        widths = {len(row) for _, row in rows if row}
        return widths.pop() if len(widths) == 1 else 0

    for rival in _DELIMITERS.replace(syntax.delimiter, ""):
        if rival in head[0] and width(rival) >= max(2, (rival == ",") * width(syntax.delimiter)):
            raise InputError(
                f"can't read {path}: both {syntax.delimiter!r} and {rival!r} cut its lines "
                "evenly; pass --delimiter"
            )


def _is_one_column(
    path: DataFile, rows: Sequence[header.Row], top: int, delimiter: str, options: ReadOptions
) -> bool:
    """Tell whether a lone name heads values that hold the delimiter. It could be a title."""
    first = next(place for place, row in enumerate(rows) if header.filled(row))
    below = [row for row in rows[first + 1 :] if header.filled(row)]
    if len(rows[first]) > 1 or all(len(row) == 1 for row in below):
        return False
    if options.header is not None or options.skip is not None:
        return options.header is not False
    if not all(map(header.filled, rows[first:top])) or rows[first][0].startswith("# "):
        return False
    table = [row for row in rows[top:] if header.filled(row)]
    if top > first and header.has_figures_below(table):
        return False
    # As in Smith, John: prose has a space after its commas and semicolons.
    if delimiter in ",;" and all(field[:1] in " " for row in below for field in row[1:]):
        return not (top > first and header.stands_out(table) and table[0][0].islower())
    if top == first or header.stands_out(table):
        return False
    raise InputError(
        f"can't read {path}: its first line may be a title, or the header of its only column; "
        f"pass --skip {top} for a title, or else --header"
    )


def _has_bare_quotes(path: DataFile, head: Sequence[str], encoding: str) -> bool:
    """Tell whether each line of a TSV is a whole row, and some quote in it encloses no field.

    Read as quoting, two such quotes would make one value of all the rows between them.
    """
    counts = Counter(line.count("\t") for line in head if "\t" in line).most_common(1)
    if not counts:
        return False
    [(tabs, _)], bare = counts, False
    with decoding.lines(path, encoding) as lines:
        for line in itertools.dropwhile(lambda line: line.count("\t") != tabs, lines):
            if line.count("\t") != tabs and line.strip():
                return False
            if not bare and '"' in line:
                bare = not all(map(_QUOTED.fullmatch, line.split("\t")))
    return bare


def _is_spaced(head: Sequence[str], syntax: Syntax) -> bool:
    """Tell whether the header, or else the first rows, have a space after every delimiter."""
    rows = [row[1:] for _, row in _numbered(head, syntax) if header.filled(row)]
    parts = ([field for row in part for field in row if field] for part in (rows[:1], rows[1:]))
    return any(fields and all(field[0] == " " for field in fields) for fields in parts)
