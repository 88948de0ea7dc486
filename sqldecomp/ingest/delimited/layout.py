"""Where the table is in a file of text, and how its fields are set apart."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqldecomp.errors import InputError
from sqldecomp.ingest.delimited import decoding, header
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.prose import plural

# The first wins a tie: a comma is the likeliest to be part of a value.
_DELIMITERS = "\t;|,"
_HEAD_LINES = 200
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_QUOTED = re.compile(r'[^"]*|\s*"([^"]|""|\\")*"\s*')
_ESCAPED_QUOTE = re.compile(r'\\"[^\s,;|"]')
_ESCAPE = re.compile(r'\\([\\"])')


@dataclass(frozen=True)
class Layout:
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

    def rows(self, lines: Iterable[str], strict: bool = True) -> Any:
        """A reader of the standard library, which tells the line that it is on."""
        if self.backslashes:
            lines = (_ESCAPE.sub(lambda m: m[1].replace('"', '""'), line) for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=strict,
        )


def layout_of(
    path: Path, given: ReadOptions, saved: ReadOptions, tabs: bool
) -> tuple[Layout, list[str]]:
    """The layout, and what was assumed for it. `tabs` is what the file's name suggests."""
    options, notes = given.over(saved), []
    decoding.refuse_binary(path)
    encoding = given.encoding
    if not encoding and (piece := decoding.beyond_utf8(path)):
        encoding = saved.encoding or decoding.detect(piece)
        if not saved.encoding and not encoding.lower().startswith("utf"):
            notes.append(f"Read as {encoding}, since it is not UTF-8. --encoding changes that.")
    encoding = encoding or decoding.UTF8
    with decoding.lines(path, encoding) as lines:
        head = list(itertools.islice(lines, _HEAD_LINES))
    declared = _SEP_LINE.fullmatch(head[0]) if head else None
    if declared:
        head[0] = "\n"
    told = options.delimiter or (declared[1] if declared else None)
    delimiter, *rivals = [told] if told else _delimiters(head, tabs)
    if rivals:
        notes.append(
            f"Cut the lines at {delimiter!r}, though {rivals[0]!r} fits too. "
            "--delimiter changes that."
        )
    layout = _with_quoting(path, head, Layout(encoding, delimiter))
    if not layout.quoted:
        notes.append("Quotes are kept as part of the values, since they don't enclose fields.")
    if layout.backslashes:
        notes.append('Read \\" as a quote, and \\\\ as a backslash.')

    numbered = [*_numbered(head, replace(layout, spaced=delimiter != " "))]
    rows = [row for _, row in numbered]
    if not any(map(header.filled, rows)):
        raise InputError(f"{path} is empty; there is nothing to read")
    top = header.find(rows, titles=options.header is None)
    skip, has_header = numbered[top][0], options.header is not False
    if any(map(header.filled, rows[:top])):
        notes.append(
            f"Skipped {plural(skip, 'line')} above the header, as a title. --header changes that."
        )
    if options.header is None and header.looks_like_data(rows[top:]):
        notes.append("The header looks like a row of data. If it is one, pass --no-header.")
    elif options.header is None and header.looks_like_title(rows[top:]):
        notes.append("The header names few of the columns. If it is a title, remove that line.")
    names, unnamed, renamed = header.names(rows[top] if has_header else [""] * len(rows[top]))
    spaced = _is_spaced(head[skip : skip + 20], layout)
    layout = replace(layout, spaced=spaced, skip=skip, has_header=has_header, names=names)
    return replace(layout, unnamed=unnamed), [*notes, *renamed]


def _numbered(head: Sequence[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the number of lines above it. What is wrong in them is told later."""
    reader, above = layout.rows(head, strict=False), 0
    with suppress(csv.Error):
        for row in reader:
            yield above, row
            above = reader.line_num


def _delimiters(head: Sequence[str], tabs: bool) -> list[str]:
    """Those that cut the most lines into the same number of fields."""
    if tabs and any("\t" in line for line in head):
        return ["\t"]
    layouts = [Layout(delimiter=d, spaced=True) for d in _DELIMITERS]
    layouts.insert(0, Layout(delimiter="\t", quoted=False))
    scores = {layout: _agreeing_lines(head, layout) for layout in layouts}
    most = max(scores.values())
    best = [*dict.fromkeys(layout.delimiter for layout in layouts if scores[layout] == most)]
    if tabs and (not most or best[0] not in head[0]):
        return ["\t"]  # One column, whose values may hold anything.
    return best if most else [","]


def _agreeing_lines(head: Sequence[str], layout: Layout) -> int:
    """Lines, not rows: the lines inside a long quoted value would outvote its row."""
    numbered = [*_numbered(head, layout)]
    ends = [*(above for above, _ in numbered[1:]), len(head)]
    spans = [
        (len(row), end - above)
        for (above, row), end in zip(numbered, ends, strict=False)
        if "".join(row).strip()
    ]
    # The head may end inside a value, and that row then lacks its last fields.
    cut = spans.pop()[1] if len(head) == _HEAD_LINES and spans[1:] and spans[-1][1] > 1 else 0
    lines: Counter[int] = Counter()
    for width, span in spans:
        lines[width] += span
    return sum(count + cut for width, count in lines.most_common(1) if width > 1)


def _with_quoting(path: Path, head: Sequence[str], layout: Layout) -> Layout:
    if layout.delimiter == "\t" and _has_bare_quotes(path, head, layout.encoding):
        return replace(layout, quoted=False)
    if any(map(_ESCAPED_QUOTE.search, head)):
        try:
            list(layout.rows(head))
        except csv.Error as error:
            return replace(layout, backslashes="expected after" in str(error))
    return layout


def _has_bare_quotes(path: Path, head: Sequence[str], encoding: str) -> bool:
    """Whether each line of a TSV is a whole row, and some quote in it encloses no field.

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


def _is_spaced(head: Sequence[str], layout: Layout) -> bool:
    """Whether the header, or else the first rows, have a space after every delimiter."""
    rows = [row[1:] for _, row in _numbered(head, layout) if header.filled(row)]
    parts = ([field for row in part for field in row if field] for part in (rows[:1], rows[1:]))
    return any(fields and all(field[0] == " " for field in fields) for fields in parts)
