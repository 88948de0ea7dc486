"""Files as DuckDB's reader takes them: as they are, or as a tidy copy."""

import csv
import glob
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest import tables
from sqldecomp.ingest.delimited import decoding
from sqldecomp.ingest.delimited.layout import Layout
from sqldecomp.ingest.records.limits import MAX_RECORD, MAX_RECORD_MB
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_USUAL_LINE = 2_000_000
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Sheet:
    path: Path
    layout: Layout
    partition: tuple[tuple[str, str], ...] = ()
    """The columns that folders such as year=2024 stand for."""
    longest_line: int = _USUAL_LINE

    @property
    def names(self) -> list[str]:
        return [*self.layout.names, *dict(self.partition)]

    @property
    def is_plain(self) -> bool:
        """Whether DuckDB can be asked to read it as it is."""
        layout = self.layout
        untidy = layout.skip or layout.spaced or layout.backslashes
        return layout.encoding == decoding.UTF8 and not untidy


def partition_of(path: Path, layout: Layout) -> tuple[tuple[str, str], ...]:
    own = {name.lower() for name in layout.names}
    found = (re.fullmatch(r"(\w+)=(.+)", folder) for folder in path.absolute().parent.parts)
    return tuple({m[1]: unquote(m[2]) for m in found if m and m[1].lower() not in own}.items())


def texts(sheets: Sequence[Sheet]) -> Expr:
    """The rows of plain sheets, with all columns as text and matched by name."""
    queries: list[Expr] = [
        build.select([exp.Star(), *itertools.starmap(_constant, partition)], _reader([*alike]))
        for (_, partition), alike in itertools.groupby(sheets, lambda s: (s.layout, s.partition))
    ]
    return build.subquery(_union(queries), "texts")


def tidy(sheet: Sheet, copy: Path) -> Sheet:
    """A plain copy, with one kind of line end. A line that is no row of the table is an error."""
    layout, width, longest = sheet.layout, len(sheet.layout.names), 0
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    with (
        copy.open("w", encoding="utf-8", newline="") as output,
        decoding.lines(sheet.path, layout.encoding) as lines,
    ):
        writer = csv.writer(output, quoting=csv.QUOTE_ALL)
        writer.writerow(range(width))
        reader, above = layout.rows(itertools.islice(lines, layout.skip, None)), 0
        try:
            for row in reader:
                if layout.spaced:
                    row = [field.strip(" ") for field in row]
                if above or not layout.has_header:
                    row = row if len(row) == width else _fitted(row, width)
                    longest = max(longest, writer.writerow(row) if row else 0)
                above = reader.line_num
        except (csv.Error, _RaggedError) as error:
            line = layout.skip + above + 1
            raise InputError(f"can't read {sheet.path}: line {line} {_cause(error)}") from None
    plain = Layout(names=layout.names, unnamed=layout.unnamed)
    return Sheet(copy, plain, sheet.partition, max(_USUAL_LINE, 4 * longest))


def unpack(session: Session, path: Path, copy: Path) -> Path:
    """A Zstandard file's text. Only DuckDB has the codec, so it copies the lines."""
    verbatim: dict[str, Expr] = {
        "delim": build.string("\x1f"),
        "quote": build.string(""),
        "header": exp.false(),
    }
    lines = _read_csv([path], ["line"], verbatim)
    options = tables.copy_options(**{name: value.copy() for name, value in verbatim.items()})
    query, files = exp.Subquery(this=build.select([exp.Star()], lines)), [build.string(str(copy))]
    session.execute(exp.Copy(this=query, kind=False, files=files, params=options))
    return copy


class _RaggedError(Exception):
    pass


def _fitted(row: list[str], width: int) -> list[str]:
    """A row of another width is harmless if it is blank, or only ends in more delimiters."""
    if not "".join(row).strip():
        return [""] if width == 1 else []
    if len(row) > width and not "".join(row[width:]).strip():
        return row[:width]
    raise _RaggedError(f"has {plural(len(row), 'field')} where the header has {width}")


def _cause(error: Exception) -> str:
    # The line itself is left out: it is the user's data.
    if isinstance(error, _RaggedError):
        return f"{error}; mend that line, or pass --delimiter"
    if "limit" in str(error):
        return f"has a value over {MAX_RECORD_MB} MB, or a quote that is never closed; mend it"
    return "opens a quote that is not closed at the end of a field; close it, or double it"


def _union(queries: Sequence[Expr]) -> Expr:
    """In halves, since DuckDB limits a statement's depth."""
    if len(queries) == 1:
        return queries[0]
    halves = queries[: len(queries) // 2], queries[len(queries) // 2 :]
    left, right = (exp.Subquery(this=_union(half)) for half in halves)
    return exp.Union(this=left, expression=right, distinct=False, by_name=True)


def _constant(name: str, text: str) -> Expr:
    null = build.cast(exp.Null(), exp.DType.TEXT)
    return exp.Alias(
        this=null if text == _NULL_PARTITION else build.string(text), alias=build.name(name)
    )


def _reader(alike: Sequence[Sheet]) -> Expr:
    layout = alike[0].layout
    quote = '"' if layout.quoted else ""
    options: dict[str, Expr] = {
        "header": exp.Boolean(this=layout.has_header),
        "delim": build.string(layout.delimiter),
        "quote": build.string(quote),
        "escape": build.string(quote),
    }
    if (longest := max(sheet.longest_line for sheet in alike)) > _USUAL_LINE:
        options["max_line_size"] = build.number(longest)
    return _read_csv([sheet.path for sheet in alike], layout.names, options)


def _read_csv(paths: Sequence[Path], names: Sequence[str], options: dict[str, Expr]) -> Expr:
    # Left to guess, the reader drops leading rows, and rows that look like comments.
    fixed = {
        "auto_detect": exp.false(),
        "hive_partitioning": exp.false(),
        "columns": tables.text_columns(names),
    }
    files = build.strings(glob.escape(str(path.absolute())) for path in paths)
    return build.table_function("READ_CSV", files, options | fixed)
