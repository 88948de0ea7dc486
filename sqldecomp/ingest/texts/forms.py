"""The forms that a text can have, and the value that it stands for, as SQL for DuckDB."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr


class Form(StrEnum):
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
    POWER_OR_CODE = auto()
    """12E4, which is a number only beside fractions."""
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
    WORDS = auto()
    """Any other text without digits."""
    RARE = auto()
    """Not yet tried against the rare forms."""
    TEXT = auto()


NOTHING = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N")
"""Markers that programs write for a missing value, in a column of any type."""
_MARKERS = r"(?i)#?n/?a|<NA>|null|nan|nat|none|unknown|\\N|[?.]|-*|#(DIV/0|VALUE|REF|NUM|NULL)!"
_MARKERS += r"|#NAME\?"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_AT = rf"( {_CLOCK}( ?[AaPp][Mm])?)?"
_YEAR_FIRST = r"\d{4}(-\d\d-\d\d|/\d\d?/\d\d?)"
_NUMBERED_DATE = rf"(\d\d?/\d\d?/\d\d|\d\d?[-./]\d\d?[-./]\d{{4}}){_AT}"
_TO_12 = r"(0?\d|1[0-2])"
_OVER_17_DIGITS = r"[-+]?[0.]*[1-9](\.?\d){16,}\.?[1-9]\d*([eE].*)?"
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_DAYS = {
    Form.DAY_FIRST: ("%d/%m/%y", "%d/%m/%Y"),
    Form.MONTH_FIRST: ("%m/%d/%y", "%m/%d/%Y"),
    Form.NAMED_MONTH: ("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
}
_SQL_TYPES = {Type.INTEGER: "BIGINT", Type.FLOAT64: "DOUBLE"}

# A text has the first form whose pattern it matches. Where a type or an order of dates stands
# beside the pattern, it must also be readable as that: 2023-02-30 is no date.
_Rule = tuple[Form, str, Type | Form | None]
_COMMON: list[_Rule] = [
    (Form.INTEGER, r"-?(0|[1-9]\d{0,14})|\+[1-9]\d{0,5}", None),
    (Form.POINT_OR_GROUP, r"[-+]?[1-9]\d?\d?\.\d\d\d", None),
    (
        Form.POINT,
        r"[-+]?(0|[1-9]\d*)?\.\d+([eE][-+]?\d+)?|-?(0|[1-9]\d{0,14})\.|\+0"
        r"|[-+]?(0|[1-9]\d{0,2})e\d+|[-+]?(0|[1-9]\d*)[eE][-+]\d+",
        Type.FLOAT64,
    ),
    (Form.DATE, _YEAR_FIRST, Type.DATE),
    (Form.TIMESTAMP, f"{_YEAR_FIRST}[T ]{_CLOCK}", Type.TIMESTAMP),
    (Form.TIMESTAMPTZ, rf"{_YEAR_FIRST}[T ]{_CLOCK}(Z| UTC| ?[-+][\d:]+)", Type.TIMESTAMPTZ),
    (Form.BOOLEAN, "true|false|True|False|TRUE|FALSE", None),
    (Form.YES_NO, "(?i:[tf]|yes|no)", None),
    (Form.INFINITY, "(?i:[-+]?inf(inity)?)", None),
    (Form.TOTAL, "(?i:(grand )?totals?:?|sum)", None),
    (Form.CODE, "[A-Z]{2,4}|[A-Za-z]{2}", None),
    (Form.WORDS, r"\D*", None),
]
_MAYBE_RARE: _Rule = (Form.RARE, r"[^A-Za-z].*|[A-Za-z]+ \d\d?, .*", None)
_RARE: list[_Rule] = [
    (Form.LONG_INTEGER, r"-?[1-9]\d{15,18}", Type.INTEGER),
    (Form.DIGITS, r"[-+]?\d+", None),
    (Form.POWER_OR_CODE, r"[-+]?(0|[1-9]\d{0,2})E\d+", Type.FLOAT64),
    (Form.COMMA_OR_GROUP, r"[-+]?[1-9]\d{0,2},\d{3}", None),
    (Form.COMMA, r"[-+]?(0|[1-9]\d{0,14}),\d+([eE][-+]?\d\d?)?", None),
    (Form.COMMA, r"[-+]?[1-9]\d{0,2}(\.\d{3}){1,4},\d+", None),
    (Form.GROUPED_POINT, r"[-+]?[1-9]\d{0,2}(,\d{3}){1,4}\.\d+", None),
    (Form.GROUPED_BY_COMMAS, r"[-+]?[1-9]\d{0,2}(,\d{3}){2,4}", None),
    (Form.GROUPED_BY_POINTS, r"[-+]?[1-9]\d{0,2}(\.\d{3}){2,4}", None),
    (Form.AMOUNT, r"\([\d.,]+\)|-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+( ?[-%$€£¥]| [A-Za-zµ°]{1,3})", None),
    (Form.AMOUNT, r"−.*|-?\d{1,3}([ '’\x{a0}\x{202f}]\d{3})+([.,]\d+)?", None),
    (Form.TIME, _CLOCK, Type.TIME),
    # No one writes the month first with points, so 01.02.2024 is not open to both orders.
    (Form.EITHER_FIRST, rf"{_TO_12}[-/]{_TO_12}(/\d\d|[-./]\d{{4}}){_AT}", Form.DAY_FIRST),
    (Form.DAY_FIRST, _NUMBERED_DATE, Form.DAY_FIRST),
    (Form.MONTH_FIRST, _NUMBERED_DATE, Form.MONTH_FIRST),
    (
        Form.NAMED_MONTH,
        rf"(\d\d?[- ][A-Za-z]{{3,9}}[- ]|[A-Za-z]{{3,9}} \d\d?, )\d{{4}}{_AT}",
        Form.NAMED_MONTH,
    ),
]


@dataclass
class FormCounts:
    """How many of one column's values have each form, and how many are each marker."""

    forms: Counter[Form] = field(default_factory=Counter)
    markers: Counter[str] = field(default_factory=Counter)
    padded: bool = False
    """Whether some have spaces around them, or accents as separate characters."""
    timed: bool = False
    """Whether some have a time of day."""
    rounded: bool = False
    """Whether some have more digits than a float keeps."""
    recurring: bool = False

    @property
    def most_strays(self) -> float:
        """Return how many other values a column of numbers or dates may hold by mistake."""
        return max(self.forms.total() / 10, self.forms.total() > 2)


def count_forms(
    session: Session,
    cells: Callable[[Sequence[int]], Expr],
    places: Sequence[int],
    nulls: Sequence[str] | None = None,
) -> dict[int, FormCounts]:
    """Count the forms in each column. `cells` gives some columns' rows of (place, field, n).

    Planning the rare forms takes longer than reading a small file, so they are tried only on the
    columns that they could give a type.
    """
    found = _count(session, cells(places), nulls, [*_COMMON, _MAYBE_RARE])
    if unsettled := [
        place
        for place, c in found.items()
        if c.forms[Form.RARE] and c.forms[Form.TEXT] + c.forms[Form.WORDS] <= c.most_strays
    ]:
        found |= _count(session, cells(unsettled), nulls, _COMMON + _RARE)
    return {place: found[place] for place in places}


def form_of(
    text: Expr, nulls: Sequence[str] | None, rules: Sequence[_Rule] = (*_COMMON, *_RARE)
) -> Expr:
    """Return a trimmed text's form, or = and the marker that it is."""
    marked = _matches(text, _MARKERS) if nulls is None else among(text, ["", *nulls])
    branches: list[tuple[Expr, Expr]] = [(marked, _call("CONCAT", "=", text))]
    for form, pattern, readable in rules:
        test = _matches(text, pattern)
        if isinstance(readable, Form):
            test = build.when(test, build.not_null(local_date(text, readable)))
        elif readable is Type.FLOAT64:
            test = build.when(test, _call("ISFINITE", parsed(text, readable)))
        elif readable:
            test = build.when(test, build.not_null(parsed(text, readable)))
        branches.append((test, build.string(form)))
    return build.case(branches, build.string(Form.TEXT))


def matches_any(text: Expr, forms: Collection[Form]) -> Expr:
    """Test the patterns of these forms. Whether the text is readable is left to the cast."""
    return _matches(text, "|".join(p for form, p, _ in _COMMON + _RARE if form in forms))


def parsed(text: Expr, type: Type) -> Expr:
    """Read a text in its standard spelling as the type, or as NULL."""
    to = exp.DataType.build(_SQL_TYPES.get(type, type.value), dialect="duckdb")
    value = exp.TryCast(this=text.copy(), to=to)
    if type is not Type.TIMESTAMPTZ:
        return value
    # DuckDB takes no space before an offset, as in 19:05:29 -0400.
    joined = _call("REGEXP_REPLACE", text, r" ([-+][\d:]+)$", r"\1")
    return build.call("COALESCE", value, exp.TryCast(this=joined, to=to.copy()))


def local_date(text: Expr, order: Form) -> Expr:
    """Read a date that does not start with its year as a timestamp, or as NULL."""
    if order is not Form.NAMED_MONTH:
        text = _call("REGEXP_REPLACE", text, r"^(\d+)[-.](\d+)[-.]", r"\1/\2/")
    return _call("TRY_STRPTIME", text, build.strings(d + t for t in _TIMES for d in _DAYS[order]))


def trimmed(text: Expr) -> Expr:
    return _call("TRIM", text)


def normalised(text: Expr) -> Expr:
    return _call("NFC_NORMALIZE", trimmed(text))


def among(text: Expr, values: Sequence[str]) -> Expr:
    return exp.In(this=text.copy(), expressions=[build.string(value) for value in values])


def _count(
    session: Session, cells: Expr, nulls: Sequence[str] | None, rules: Sequence[_Rule]
) -> dict[int, FormCounts]:
    text, bare = build.ref("field"), build.ref("bare")
    rows = build.select(
        [exp.Star(), build.alias(trimmed(text), "bare")],
        build.subquery(cells, "cells"),
        where=build.not_null(text.copy()),
    )
    long = build.at_least(_call("STRLEN", bare), 19)
    figures = [
        build.ref("place"),
        form_of(bare, nulls, rules),
        build.call("SUM", build.ref("n")),
        build.call("MAX", build.ref("n")),
        build.call("BOOL_OR", exp.NEQ(this=text, expression=_call("NFC_NORMALIZE", bare))),
        build.call("BOOL_OR", _call("CONTAINS", bare, ":")),
        build.call("BOOL_OR", build.when(long, _matches(bare, _OVER_17_DIGITS))),
    ]
    groups = [build.number(1), build.number(2)]
    query = build.select(figures, build.subquery(rows, "fields"), group=groups)
    columns: dict[int, FormCounts] = defaultdict(FormCounts)
    for place, form, count, most, padded, timed, rounded in session.fetch(query):
        column = columns[place]
        column.padded |= bool(padded)
        column.timed |= bool(timed)
        column.rounded |= bool(rounded)
        column.recurring |= most > 1
        if form.startswith("="):
            column.markers[form[1:]] = count
        else:
            column.forms[Form(form)] = count
    return columns


def _matches(text: Expr, pattern: str) -> Expr:
    return _call("REGEXP_FULL_MATCH", text, pattern)


def _call(function: str, *arguments: Expr | str) -> Expr:
    copies = (build.string(a) if isinstance(a, str) else a.copy() for a in arguments)
    return build.call(function, *copies)
