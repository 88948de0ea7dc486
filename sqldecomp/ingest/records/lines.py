"""Rows that are mostly empty as CSV, at a cost that follows the fields that are filled."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from sqldecomp.ingest import tables
from sqldecomp.ingest.records.spool import QUOTE, doubled
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr


class Filled(NamedTuple):
    """One column's texts, and the row of each. Its other rows are NULL."""

    place: int
    rows: Sequence[int]
    texts: Sequence[str]


def as_csv(columns: Sequence[Filled], width: int) -> tuple[str, int]:
    """Write the rows in order, and bound a line's length. Each fills the first and last column."""
    texts: list[str] = []
    rows: list[int] = []
    longest = 0
    for column in columns:
        texts += (written := doubled(column.texts))
        rows += column.rows
        longest += max(map(len, written), default=0)
    places = np.repeat([c.place for c in columns], [len(c.rows) for c in columns])
    key = np.array(rows, np.int64) * width + places
    order = key.argsort(kind="stable")
    steps = np.diff(places[order], append=0).clip(0)
    pieces = np.empty(2 * len(texts) + 1, object)
    pieces[1::2], pieces[2::2] = np.array(texts, object)[order], _between(width)[steps]
    pieces[0], pieces[-1] = QUOTE, QUOTE + "\n"
    return "".join(pieces.tolist()), longest + 3 * width


@lru_cache(1)
def _between(width: int) -> np.ndarray:
    """List what stands between two texts that are so many columns apart. 0 starts a line."""
    gaps = ["\n", *("," * step for step in range(1, width))]
    return np.array([QUOTE + gap + QUOTE for gap in gaps], object)


def table_of(file: Path, names: Sequence[str], longest: int) -> Expr:
    """Read a CSV file of ours: no header, and only an unquoted empty field is NULL."""
    # The longest line is given in characters, and each takes up to four bytes.
    size = max(4 * longest, 1 << 21)
    options = {
        "auto_detect": exp.false(),
        "header": exp.false(),
        "columns": tables.text_columns(names),
        "quote": build.call("CHR", build.number(ord(QUOTE))),
        "escape": build.call("CHR", build.number(ord(QUOTE))),
        "new_line": build.string("\\n"),
        "allow_quoted_nulls": exp.false(),
        "max_line_size": build.number(size),
        "buffer_size": build.number(2 * size),
    }
    return build.table_function("READ_CSV", build.string(str(file)), options)
