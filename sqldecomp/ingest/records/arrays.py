"""Packed cells as Arrow arrays, which DuckDB reads without parsing or copying them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import nanoarrow as na
import numpy as np
from nanoarrow.c_array_stream import CArrayStream

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest.records.packing import Packed, TextCounts, pack
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

TEXT, TEXTS, INTEGER = map(na.c_schema, (na.string(), na.list_(na.string()), na.int64()))
_HELD = "sqldecomp_records"
_STATEMENT_BYTES = 32 << 20
Schema = Any


class Array(NamedTuple):
    arrow: Any
    size: int
    """In bytes."""


class Rows:
    """The columns of so many records, of which the first has this row."""

    def __init__(self, first: int, count: int) -> None:
        self._first, self._count = first, count
        self._nulls: dict[Schema, Array] = {}

    def column(self, schema: Schema, cells: Packed | None) -> Array:
        """Lay out a path's TEXT, its TEXTS, or as an INTEGER how often it occurs."""
        make = {TEXT: self._texts, TEXTS: self._lists, INTEGER: self._sizes}[schema]
        if cells:
            return make(cells)
        if schema not in self._nulls:
            self._nulls[schema] = make(pack([], [], []))
        return self._nulls[schema]

    def _texts(self, cells: Packed) -> Array:
        rows, (starts, data) = self._own(cells.valued), _unjoined(cells.texts)
        return _array(TEXT, self._count, [self._valid(rows), self._spread(starts, rows), data])

    def _lists(self, cells: Packed) -> Array:
        rows = self._own(cells.valued)
        starts = self._spread(np.arange(len(rows) + 1, dtype=np.int32), rows)
        return _array(TEXTS, self._count, [self._valid(rows), starts], [strings(cells.texts)])

    def _sizes(self, cells: Packed) -> Array:
        rows = self._own(cells.rows)
        counts = np.bincount(rows, minlength=self._count).astype(np.int64, copy=False)
        return _array(INTEGER, self._count, [self._valid(rows, self._own(cells.mentions)), counts])

    def _own(self, rows: Any) -> np.ndarray:
        return np.frombuffer(rows, np.int64) - self._first

    def _valid(self, *filled: np.ndarray) -> np.ndarray:
        flags = np.zeros(self._count, bool)
        for rows in filled:
            flags[rows] = True
        return np.packbits(flags, bitorder="little")

    def _spread(self, starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Turn where each value starts into where each row's values start."""
        ends = np.concatenate([[-1], rows, [self._count]])
        return starts.repeat(ends[1:] - ends[:-1])


def strings(texts: bytes) -> Array:
    starts, data = _unjoined(texts)
    return _array(TEXT, len(starts) - 1, [None, starts, data])


def integers(values: np.ndarray) -> Array:
    return _array(INTEGER, len(values), [None, values.astype(np.int64, copy=False)])


def schema_of(columns: Mapping[str, Schema]) -> Schema:
    return na.c_schema(na.struct(columns))


def table(schema: Schema, columns: Sequence[Array]) -> Array:
    return _array(schema, columns[0].arrow.length, [None], columns)


def tally_table(tallies: Mapping[int, TextCounts]) -> Array:
    """Make rows of (place, field, n), as `count_forms` takes them."""
    counts = [np.frombuffer(tally.counts, np.int64) for tally in tallies.values()]
    columns = [
        integers(np.repeat([*tallies], [*map(len, counts)])),
        strings(b"".join(tally.texts for tally in tallies.values())),
        integers(np.concatenate(counts)),
    ]
    return table(schema_of({"place": INTEGER, "field": TEXT, "n": INTEGER}), columns)


def for_statements(tables: Iterable[Array]) -> Iterator[list[Array]]:
    """Gather as many as one statement should read."""
    some, size = [], 0
    for each in tables:
        some.append(each)
        if (size := size + each.size) > _STATEMENT_BYTES:
            yield some
            some, size = [], 0
    if some:
        yield some


@contextmanager
def held(reader: Session, tables: Sequence[Array]) -> Iterator[Expr]:
    """Yield a table of all their rows, which can be read once."""
    stream = CArrayStream.from_c_arrays([each.arrow for each in tables], tables[0].arrow.schema)
    # For anything but the bare capsule, DuckDB 1.4 needs pyarrow, which is 40 times the size.
    with reader.driver.holding(_HELD, stream.__arrow_c_stream__()):
        yield build.table(_HELD)


def _unjoined(texts: bytes) -> tuple[np.ndarray, bytes]:
    """Return where each text starts and the last one ends, and the texts without their NULs."""
    if len(texts) >= 2**31:  # A batch of the records' own values is far smaller.
        raise InputError("a value is too long to repeat in every record; leave out its --carry")
    ends = np.flatnonzero(np.frombuffer(texts, np.uint8) == 0)
    starts = np.zeros(len(ends) + 1, np.int32)
    starts[1:] = ends - np.arange(len(ends))
    return starts, texts.replace(b"\0", b"")


def _array(
    schema: Schema, rows: int, buffers: Sequence[Any], children: Sequence[Array] = ()
) -> Array:
    arrow = na.c_array_from_buffers(schema, rows, buffers, children=[c.arrow for c in children])
    size = sum(memoryview(buffer).nbytes for buffer in buffers if buffer is not None)
    return Array(arrow, size + sum(child.size for child in children))
