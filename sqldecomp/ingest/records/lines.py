"""Rows that are mostly empty as CSV, at a cost that follows the fields that are filled."""

from collections.abc import Iterable, Sequence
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


def as_csv(columns: Iterable[Filled], width: int) -> tuple[str, int]:
    """Write the rows in order, and bound a line's length. Each fills the first and last column."""
    texts: list[str] = []
    keys, longest = [], 0
    for column in columns:
        texts += (written := doubled(column.texts))
        longest += max(map(len, written), default=0)
        keys.append(np.array(column.rows, np.int64) * width + column.place)
    key = np.concatenate(keys)
    order = key.argsort(kind="stable")
    # Between two texts stand their quotes, and a comma for each step or else the line's end.
    steps = np.diff(key[order] % width, append=0).clip(0)
    gaps = ["\n", *("," * step for step in range(1, width))]
    between = np.array([QUOTE + gap + QUOTE for gap in gaps], object)
    pieces = np.empty(2 * len(texts) + 1, object)
    pieces[1::2], pieces[2::2] = np.array(texts, object)[order], between[steps]
    pieces[0], pieces[-1] = QUOTE, QUOTE + "\n"
    return "".join(pieces.tolist()), longest + 3 * width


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
