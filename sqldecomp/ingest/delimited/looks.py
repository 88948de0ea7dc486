"""What a field looks like, as SQL for DuckDB."""

from collections.abc import Iterator, Sequence
from enum import StrEnum, auto

from sqlglot import exp

from sqldecomp.ingest.records.looks import PATTERNS
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr


class Look(StrEnum):
    EMPTY = auto()
    INTEGER = auto()
    LONG_INTEGER = auto()
    """One that a float may round."""
    DIGITS = auto()
    """With leading zeros, or past 64 bits."""
    POINT = auto()
    COMMA = auto()
    POINT_OR_GROUP = auto()
    """1.234, which is 1234 beside decimal commas."""
    COMMA_OR_GROUP = auto()
    GROUPED_POINT = auto()
    """1,234.5"""
    GROUPED_BY_COMMAS = auto()
    GROUPED_BY_POINTS = auto()
    LONG_FRACTION = auto()
    INFINITY = auto()
    AMOUNT = auto()
    """A number with a unit, a currency or an accountant's sign."""
    BOOLEAN = auto()
    YES_NO = auto()
    DATE = auto()
    TIMESTAMP = auto()
    TIMESTAMPTZ = auto()
    TIME = auto()
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    EITHER_FIRST = auto()
    NAMED_MONTH = auto()
    CODE = auto()
    """Letters among which NA may be one more code."""
    TOTAL = auto()
    UNUSUAL = auto()
    """Not settled without a thorough look."""
    TEXT = auto()


NOTHING = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N")
"""Markers that programs write for a missing value, in a column of any type."""
_MARKERS = (
    *NOTHING,
    *("na", "Null", "NAN", "None", "none", "NaT", "<NA>", "?", "-", "--", "."),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
_Branch = tuple[Expr, Look | Expr]
_LOCAL_NUMBERS = {
    r"[-+]?[1-9]\d{0,2},\d{3}": Look.COMMA_OR_GROUP,
    r"[-+]?(0|[1-9]\d{0,14}),\d+([eE][-+]?\d\d?)?|[-+]?[1-9]\d{0,2}(\.\d{3}){1,4},\d+": Look.COMMA,
    r"[-+]?[1-9]\d{0,2}(,\d{3}){1,4}\.\d+": Look.GROUPED_POINT,
    r"[-+]?[1-9]\d{0,2}(,\d{3}){2,4}": Look.GROUPED_BY_COMMAS,
    r"[-+]?[1-9]\d{0,2}(\.\d{3}){2,4}": Look.GROUPED_BY_POINTS,
    r"\([\d.,]+\)|-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+( ?[-%$€£¥]| [A-Za-zµ°]{1,3})|−.*": Look.AMOUNT,
    r"-?\d{1,3}([ '’\x{a0}\x{202f}]\d{3})+([.,]\d+)?": Look.AMOUNT,
}
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_AT = rf"( {_CLOCK}( ?[AaPp][Mm])?)?"
_NUMBERED_DATE = rf"(\d\d?/\d\d?/\d\d|\d\d?[-./]\d\d?[-./]\d{{4}}){_AT}"
_NAMED_DATE = rf"(\d\d?[- ][A-Za-z]{{3,9}}[- ]|[A-Za-z]{{3,9}} \d\d?, )\d{{4}}{_AT}"
_YEAR_FIRST = r"\d{4}(-\d\d-\d\d|/\d\d?/\d\d?)"
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_DAYS = {
    Look.DAY_FIRST: ("%d/%m/%y", "%d/%m/%Y"),
    Look.MONTH_FIRST: ("%m/%d/%y", "%m/%d/%Y"),
    Look.NAMED_MONTH: ("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
}


def trimmed(text: Expr) -> Expr:
    return build.call("TRIM", text)


def normal(text: Expr) -> Expr:
    return build.call("NFC_NORMALIZE", text)


def among(text: Expr, values: Sequence[str]) -> Expr:
    return exp.In(this=text.copy(), expressions=[build.string(value) for value in values])


def moment(text: Expr, order: Look) -> Expr:
    """The timestamp that a date in a local form stands for, or NULL."""
    if order is not Look.NAMED_MONTH:
        slashes = map(build.string, (r"^(\d+)[-.](\d+)[-.]", r"\1/\2/"))
        text = build.call("REGEXP_REPLACE", text, *slashes)
    formats = build.strings(day + time for time in _TIMES for day in _DAYS[order])
    return build.call("TRY_STRPTIME", text, formats)


def look(text: Expr, nulls: Sequence[str] | None, thorough: bool = True) -> Expr:
    """The look of a trimmed text, or = and the marker that it is.

    Planning all the tests takes longer than reading a small file, so the rare ones can wait.
    """
    words = _first(
        (_like(text, PATTERNS[Type.BOOLEAN]), Look.BOOLEAN),
        (_like(text, "(?i)[tf]|yes|no"), Look.YES_NO),
        (_like(text, "(?i)[-+]?inf(inity)?"), Look.INFINITY),
        (_like(text, "(?i)(grand )?totals?:?|sum"), Look.TOTAL),
        (_like(text, "[A-Z]{2,4}|[A-Za-z]{2}"), Look.CODE),
    )
    markers = ("", *(_MARKERS if nulls is None else nulls))
    zoned = rf"{_YEAR_FIRST}[T ]{_CLOCK}(Z| UTC| ?[-+][\d:]+)"
    short = exp.LT(this=build.call("STRLEN", text.copy()), expression=build.number(19))
    unusual = _like(text, r"[^A-Za-z].*|[A-Za-z]+ \d\d?, .*")
    return _first(
        (exp.Is(this=text.copy(), expression=exp.Null()), Look.EMPTY),
        (among(text, markers), build.call("CONCAT", build.string("="), text.copy())),
        (_like(text, r"0|-?[1-9]\d{0,14}"), Look.INTEGER),
        (_like(text, r"\D*"), words),
        (_like(text, r"[-+]?[1-9]\d?\d?\.\d\d\d"), Look.POINT_OR_GROUP),
        (_like(text, r"-?(0|[1-9]\d*)\.\d+", short), Look.POINT),
        (_like(text, _YEAR_FIRST, _casts(text, exp.DType.DATE)), Look.DATE),
        (
            _like(text, f"{_YEAR_FIRST}[T ]{_CLOCK}", _casts(text, exp.DType.TIMESTAMP)),
            Look.TIMESTAMP,
        ),
        (_like(text, zoned, _casts(text, exp.DType.TIMESTAMPTZ)), Look.TIMESTAMPTZ),
        (unusual, _first(*_numbers(text), *_times(text)) if thorough else Look.UNUSUAL),
    )


def _numbers(text: Expr) -> Iterator[_Branch]:
    double = exp.TryCast(this=text.copy(), to=exp.DataType(this=exp.DType.DOUBLE))
    long = _like(text, r"[-+]?[0.]*[1-9](\.?\d){16,}\.?[1-9]\d*([eE].*)?")
    point = PATTERNS[Type.FLOAT64] + r"|-?(0|[1-9]\d{0,14})\."
    yield _like(text, r"\+[1-9]\d{0,5}|-0"), Look.INTEGER
    yield _like(text, PATTERNS[Type.INTEGER], _casts(text, exp.DType.BIGINT)), Look.LONG_INTEGER
    yield _like(text, r"[-+]?\d+"), Look.DIGITS
    yield (
        _like(text, point, build.call("ISFINITE", double)),
        _first((long, Look.LONG_FRACTION), otherwise=Look.POINT),
    )
    for pattern, found in _LOCAL_NUMBERS.items():
        yield _like(text, pattern), found


def _times(text: Expr) -> Iterator[_Branch]:
    def reads(order: Look) -> Expr:
        return build.not_null(moment(text.copy(), order))

    # No one writes the month first with points.
    either = _like(text, r"(0?\d|1[0-2])[-/](0?\d|1[0-2])\D.*")
    order = _first(
        (reads(Look.DAY_FIRST), _first((either, Look.EITHER_FIRST), otherwise=Look.DAY_FIRST)),
        (reads(Look.MONTH_FIRST), Look.MONTH_FIRST),
    )
    yield _like(text, _CLOCK, _casts(text, exp.DType.TIME)), Look.TIME
    yield _like(text, _NUMBERED_DATE), order
    yield _like(text, _NAMED_DATE, reads(Look.NAMED_MONTH)), Look.NAMED_MONTH


def _like(text: Expr, pattern: str, also: Expr | None = None) -> Expr:
    match = build.call("REGEXP_FULL_MATCH", text.copy(), build.string(pattern))
    return match if also is None else build.when(match, also)


def _casts(text: Expr, to: exp.DType) -> Expr:
    return build.not_null(exp.TryCast(this=text.copy(), to=exp.DataType(this=to)))


def _first(*branches: _Branch, otherwise: Look = Look.TEXT) -> Expr:
    results = [(test, build.string(r) if isinstance(r, Look) else r) for test, r in branches]
    return build.case(results, build.string(otherwise))
