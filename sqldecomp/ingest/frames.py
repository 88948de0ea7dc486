"""Data frames and arrays as rows. DuckDB would type a column of objects by a sample of it."""

import datetime
import json
import numbers
import re
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import numpy as np
from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest.delimited import header
from sqldecomp.ingest.fitting import notes_on_nanoseconds
from sqldecomp.ingest.texts.forms import DECIMAL_DIGITS
from sqldecomp.model.columns import label
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_HELD = "sqldecomp_frame"
_SURROGATE = re.compile("[\ud800-\udfff]")
# A class comes before those that it derives from.
_FAMILIES: Sequence[tuple[Any, str]] = (
    (str, "TEXT"),
    (bool | np.bool_, "BOOLEAN"),
    (datetime.timedelta | np.timedelta64, "INTERVAL"),
    (numbers.Integral, "BIGINT"),
    (float | np.floating, "DOUBLE"),
    (Decimal, "DECIMAL"),
    (datetime.datetime | np.datetime64, "TIMESTAMP"),
    (datetime.date, "DATE"),
    (datetime.time, "TIME"),
    (uuid.UUID, "UUID"),
    (bytes | bytearray | memoryview, "BLOB"),
    (list | tuple | dict | set | frozenset | np.ndarray, "JSON"),
    (object, "TEXT"),
)
_NUMBERS = {"BIGINT", "DOUBLE", "DECIMAL"}


@contextmanager
def rows_of(session: Session, data: object) -> Iterator[tuple[Expr, list[str]]]:
    """Yield the rows, good until the block ends, and what was assumed about them."""
    columns = _columns(data)
    if not columns:
        with session.driver.holding(_HELD, data):
            yield build.table(_HELD), []
        return
    names, _, notes = header.names([_encodable(name) for name, _ in columns])
    held, values, mixed, cut = {}, [], [], []
    for place, (name, (_, column)) in enumerate(zip(names, columns, strict=True)):
        value: Expr = build.ref(key := f"c{place}")
        if column.dtype == object:
            column, type, is_mixed = _as_texts(column)
            value = _parsed(value, type)
            mixed += [name] if is_mixed else []
        elif column.dtype.name == "category":
            value = build.cast(value, exp.DType.TEXT)  # An ENUM would refuse later labels.
        elif _loses_nanoseconds(column):
            cut.append(name)
        held[key] = column
        values.append(build.named(value, name))
    if mixed:
        notes.append(f"Read as text, since no one type holds all values: {listing(mixed, 4)}.")
    notes += notes_on_nanoseconds(cut)
    frame = held if isinstance(data, np.ndarray) else _frame_of(held)
    with session.driver.holding(_HELD, frame):
        yield build.subquery(build.select(values, build.table(_HELD)), "t"), notes


def _frame_of(columns: dict[str, Any]) -> Any:
    frame = _pandas().DataFrame(columns, copy=False)
    # The first releases of DuckDB 1.4 know pandas 3's `str` only by its older name.
    texts = {key: "string" for key, dtype in frame.dtypes.items() if dtype.name == "str"}
    return frame.astype(texts) if texts else frame


def _loses_nanoseconds(column: Any) -> bool:
    """Tell whether it has any, in a duration or a zoned time. DuckDB keeps those of other times."""
    if column.dtype.kind == "m":
        return bool(column.dt.nanoseconds.any())
    return hasattr(column.dtype, "tz") and bool(column.dt.nanosecond.any())


def _encodable(text: str) -> str:
    """Replace half a surrogate pair, which UTF-8 can't hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _pandas() -> Any:
    """Return pandas if the caller uses it. We don't depend on it."""
    return sys.modules.get("pandas")


def _columns(data: Any) -> list[tuple[str, Any]]:
    """List the names and values of an array or a pandas table. Arrow and Polars have types."""
    if isinstance(data, np.ndarray):
        return [(name, _plain_array(values)) for name, values in _array_columns(data)]
    if not (pd := _pandas()) or not isinstance(data, pd.DataFrame | pd.Series):
        return []
    frame = data.to_frame() if isinstance(data, pd.Series) else data
    columns = [(label(name), values) for name, values in frame.items()]
    levels = [
        (label(name), pd.Series(level))
        for place, name in enumerate(frame.index.names)
        if name is not None
        for level in [frame.index.get_level_values(place)]
        # set_index(drop=False) leaves a copy among the columns.
        if not any(n == label(name) and level.equals(pd.Index(v)) for n, v in columns)
    ]
    return [(name, _plain_series(values)) for name, values in levels + columns]


def _array_columns(array: Any) -> list[tuple[str, Any]]:
    if array.dtype.names and array.ndim == 1:
        return [(name, array[name]) for name in array.dtype.names]
    if array.ndim not in (1, 2):
        raise InputError(f"the array has {array.ndim} dimensions; reshape it to rows and columns")
    table = array[:, None] if array.ndim == 1 else array
    return [(str(place), table[:, place]) for place in range(table.shape[1])]


def _plain_array(values: Any) -> Any:
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data.astype(object)).ravel()
    values = np.asarray(values)
    values = values.ravel() if values.size == len(values) else _objects([*values])
    if values.dtype.kind in "biuf":
        half = values.dtype.kind == "f" and values.itemsize == 2
        return values.astype(np.float32 if half else values.dtype.newbyteorder("="))
    return _objects([*values]) if values.dtype.kind in "mM" else values.astype(object)


def _plain_series(values: Any) -> Any:
    """Return the values in a type that DuckDB reads whole, or else as objects."""
    pd, values = _pandas(), values.reset_index(drop=True)
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if isinstance(values.dtype, pd.CategoricalDtype):
        labels = values.cat.categories
        plain = labels.inferred_type == "string" and not any(map(_SURROGATE.search, labels))
        return values if plain else values.astype(object)
    if isinstance(values.dtype, np.dtype):
        return values if values.dtype.kind in "mM" else _plain_array(values.to_numpy())
    # One column of Arrow would send the whole frame through Arrow, which has rules of its own.
    masked = values.dtype.kind in "biuf" and not isinstance(values.dtype, pd.ArrowDtype)
    # Arrow's strings are valid UTF-8, and Python's may not be.
    strings = isinstance(values.dtype, pd.StringDtype) and values.dtype.storage != "python"
    known = masked or strings or isinstance(values.dtype, pd.DatetimeTZDtype)
    return values if known else values.astype(object)


def _objects(values: Sequence[object]) -> Any:
    return np.fromiter(values, object, len(values))


def _as_texts(column: Any) -> tuple[Any, str, bool]:
    """Return a column of objects as texts, the type that holds all, and whether they are mixed."""
    pd = _pandas()
    missing = pd.isna(column) if pd else (value is None or value != value for value in column)
    values = [None if gone else value for value, gone in zip(column, missing, strict=True)]
    classes = {*map(type, values)} - {type(None)}
    family = {c: next(name for base, name in _FAMILIES if issubclass(c, base)) for c in classes}
    found = _common_type({*family.values()}, [value for value in values if value is not None])
    if classes - {str}:
        values = [None if v is None else _text(v, family[type(v)], found) for v in values]
    return _objects([text and _encodable(text) for text in values]), found or "TEXT", found is None


def _common_type(families: set[str], values: Sequence[Any]) -> str | None:
    if families and families <= _NUMBERS:
        return _number_type(families, values)
    if families <= {"DATE", "TIMESTAMP", "TIME"}:
        zoned = {getattr(value, "tzinfo", None) is not None for value in values}
        if True in zoned:
            return "TIMESTAMPTZ" if families == {"TIMESTAMP"} and len(zoned) == 1 else None
    if families == {"DATE", "TIMESTAMP"}:
        return "TIMESTAMP"
    return None if len(families) > 1 else next(iter(families), "TEXT")


def _number_type(families: set[str], values: Sequence[Any]) -> str | None:
    whole = [int(value) for value in values if isinstance(value, numbers.Integral)]
    largest = max(map(abs, whole), default=0)
    if families == {"BIGINT"} and largest < 2**63:
        return "BIGINT"
    if "DOUBLE" in families and "DECIMAL" not in families and largest <= 2**53:
        return "DOUBLE"
    exact = [Decimal(str(value)) for value in values]
    if not all(number.is_finite() for number in exact):
        return "DOUBLE" if all(Decimal(str(float(n))) == n for n in exact) else None
    scale = max(0, *(-int(number.as_tuple().exponent) for number in exact))
    digits = max(1, *(number.adjusted() + 1 for number in exact)) + scale
    # Later rows may have larger values, and 18 digits take no more room than 10.
    return f"DECIMAL({max(digits, 18)}, {scale})" if digits <= DECIMAL_DIGITS else None


def _text(value: Any, family: str, type: str | None) -> str:
    if family == "JSON":
        return json.dumps(_json_value(value), ensure_ascii=False, separators=(",", ":"))
    if family == "BLOB":
        return bytes(value).hex()
    if family == "INTERVAL" and type:
        return f"{np.timedelta64(value, 'us').astype(int)} microseconds"
    return str(value).lower() if family == "BOOLEAN" else str(value)


def _json_value(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [*map(_json_value, value)]
    if value is None or isinstance(value, str | int | float):
        return value
    return None if (pd := _pandas()) and pd.isna(value) else str(value)


def _parsed(text: Expr, type: str) -> Expr:
    text = build.cast(text, exp.DType.TEXT)
    if type == "BLOB":
        return build.call("UNHEX", text)
    return exp.Cast(this=text, to=exp.DataType.build(type, dialect="duckdb"))
