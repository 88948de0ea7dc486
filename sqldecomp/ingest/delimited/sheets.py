"""Files as DuckDB's reader takes them: as they are, or as a tidy copy."""

import csv
import glob
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.ingest.delimited import decoding
from sqldecomp.ingest.delimited.syntax import Syntax
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records.limits import MAX_RECORD, MAX_RECORD_MB
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

# No column has this name, since names lose the spaces around them.
SHEET = " sheet"


@dataclass(frozen=True)
class Sheet:
    path: DataFile
    syntax: Syntax

    @property
    def partition(self) -> tuple[tuple[str, str | None], ...]:
        """The folders' columns, but for those that the file has itself."""
        own = {name.lower() for name in self.syntax.names}
        return tuple(pair for pair in self.path.partition if pair[0].lower() not in own)

    @property
    def names(self) -> list[str]:
        return [*self.syntax.names, *dict(self.partition)]


def texts(sheets: Sequence[Sheet]) -> Expr:
    """Select the rows of plain sheets as text, matched by name, and each sheet's number."""
    queries: list[Expr] = []
    before = 0
    for (syntax, partition), group in itertools.groupby(sheets, lambda s: (s.syntax, s.partition)):
        # They are read by place, since a column called file_index would hide DuckDB's.
        values: list[Expr] = [
            build.named(build.column(str(p)), name) for p, name in enumerate(syntax.names)
        ]
        number = exp.Add(this=build.ref("file_index"), expression=build.number(before))
        values += [build.named(build.string_or_null(text), name) for name, text in partition]
        values.append(build.named(number, SHEET))
        queries.append(build.select(values, _reader(alike := [*group])))
        before += len(alike)
    return build.subquery(_union(queries), "texts")


def tidy(sheet: Sheet, copy: Path) -> Sheet:
    """Write a plain copy. A line that is no row of the table is an error."""
    syntax, width = sheet.syntax, len(sheet.syntax.names)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    with (
        decoding.lines(sheet.path, syntax.encoding) as lines,
        copy.open("w", encoding="utf-8", newline="") as output,
    ):
        write = csv.writer(output, quoting=csv.QUOTE_ALL).writerow
        write(range(width))
        reader, above = syntax.rows(itertools.islice(lines, syntax.skip, None)), 0
        try:
            for row in reader:
                if syntax.spaced:
                    row = [field.strip(" ") for field in row]
                if (above or not syntax.has_header) and (row := _fitted(row, width)):
                    write(row)
                above = reader.line_num
        except (csv.Error, _RaggedError) as error:
            line = syntax.skip + above + 1
            raise InputError(f"can't read {sheet.path}: line {line} {_cause(error)}") from None
    return Sheet(DataFile(copy, partition=sheet.partition), Syntax(names=syntax.names))


class _RaggedError(Exception):
    pass


def _fitted(row: list[str], width: int) -> list[str]:
    """Accept a row of another width if it is blank, or only ends in more delimiters."""
    if len(row) == width:
        return row
    if not "".join(row).strip():
        return [""] if width == 1 else []
    if len(row) > width and not "".join(row[width:]).strip():
        return row[:width]
    raise _RaggedError(f"has {plural(len(row), 'field')} where the header has {width}")


def _cause(error: Exception) -> str:
    # The line itself is left out: it is the user's data.
    if isinstance(error, _RaggedError):
        return f"{error}; mend that line, or pass --delimiter or --skip"
    if "limit" in str(error):
        return f"has a value over {MAX_RECORD_MB} MB, or a quote that is never closed; mend it"
    return "opens a quote that is not closed at the end of a field; close it, or double it"


def _union(queries: Sequence[Expr]) -> Expr:
    """Unite them in halves, since DuckDB limits a statement's depth."""
    if len(queries) == 1:
        return queries[0]
    halves = queries[: len(queries) // 2], queries[len(queries) // 2 :]
    left, right = (exp.Subquery(this=_union(half)) for half in halves)
    return exp.Union(this=left, expression=right, distinct=False, by_name=True)


def _reader(alike: Sequence[Sheet]) -> Expr:
    syntax = alike[0].syntax
    quote = '"' if syntax.quoted else ""
    places = (build.name(str(place)) for place in range(len(syntax.names)))
    types = [exp.PropertyEQ(this=place, expression=build.string("TEXT")) for place in places]
    options: dict[str, Expr] = {
        "header": exp.Boolean(this=syntax.has_header),
        "delim": build.string(syntax.delimiter),
        "quote": build.string(quote),
        "escape": build.string(quote),
        # Left to guess, the reader drops leading rows, and rows that look like comments.
        "auto_detect": exp.false(),
        "hive_partitioning": exp.false(),
        "max_line_size": build.number(MAX_RECORD),
        "buffer_size": build.number(MAX_RECORD),
        "columns": exp.Struct(expressions=types),
    }
    files = build.strings(glob.escape(str(sheet.path.path.absolute())) for sheet in alike)
    return build.table_function("READ_CSV", files, options)
