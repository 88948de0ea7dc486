"""The forms that a text can have, and the value that it stands for, as SQL for DuckDB."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr


class TextForm(StrEnum):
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
    YEAR_FIRST = auto()
    """99/01/31"""
    YEAR_OR_DAY_FIRST = auto()
    """24/01/31"""
    ANY_FIRST = auto()
    """12/01/31"""
    NAMED_MONTH = auto()
    CODE = auto()
    """Letters among which NA may be one more code."""
    TOTAL = auto()
    UNKNOWN = auto()
    """The word, which says more than an empty field, and so is no marker."""
    WORDS = auto()
    """Any other text without digits."""
    RARE = auto()
    """Not yet tried against the rare forms."""
    TEXT = auto()


_MARKERS = r"(?i)#?n/?a|<NA>|null|nan|nat|none|\\N|[?.]|-*|#(DIV/0|VALUE|REF|NUM|NULL)!"
_MARKERS += r"|#NAME\?"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_AT = rf"( {_CLOCK}( ?[AaPp][Mm])?)?"
_YEAR_FIRST = r"\d{4}(-\d\d-\d\d|/\d\d?/\d\d?)"
_NUMBERED_DATE = rf"(\d\d?/\d\d?/\d\d|\d\d?[-./]\d\d?[-./]\d{{4}}){_AT}"
_TO_12 = r"(0?\d|1[0-2])"
_MONTH_AND_DAY = rf"/(0[1-9]|1[0-2])/(0[1-9]|[12]\d|3[01]){_AT}"
_OFFSET = r"( ?Z| UTC| GMT| ?[-+](0\d|1[0-5])(:?[0-5]\d(:[0-5]\d)?)?)"
_VERSION = r"\d{1,4}\.(0|[1-9]\d?\d?)"
_TENTHS = r"(\d{1,3}|20\d\d)\.[1-9]0?"
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_DAYS = {
    TextForm.DAY_FIRST: ("%d/%m/%y", "%d/%m/%Y"),
    TextForm.MONTH_FIRST: ("%m/%d/%y", "%m/%d/%Y"),
    TextForm.YEAR_FIRST: ("%y/%m/%d",),
    TextForm.NAMED_MONTH: ("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
}
DECIMAL_DIGITS = 38
_SQL_TYPES = {Type.INTEGER: "BIGINT", Type.FLOAT64: "DOUBLE"}

# A text has the first form whose pattern it matches. Where a type or an order of dates stands
# beside the pattern, it must also be readable as that: 2023-02-30 is no date.
_Rule = tuple[TextForm, str, Type | TextForm | None]
_COMMON: list[_Rule] = [
    (TextForm.INTEGER, r"-?(0|[1-9]\d{0,14})|\+[1-9]\d{0,5}", None),
    (TextForm.POINT_OR_GROUP, r"[-+]?[1-9]\d?\d?\.\d\d\d", None),
    (
        TextForm.POINT,
        r"[-+]?(0|[1-9]\d*)?\.\d+([eE][-+]?\d+)?|-?(0|[1-9]\d{0,14})\.|\+0"
        r"|[-+]?(0|[1-9]\d*)[eE][-+]\d+",
        Type.FLOAT64,
    ),
    (TextForm.DATE, _YEAR_FIRST, Type.DATE),
    (TextForm.TIMESTAMP, f"{_YEAR_FIRST}[T ]{_CLOCK}", Type.TIMESTAMP),
    (TextForm.TIMESTAMPTZ, rf"{_YEAR_FIRST}[T ]{_CLOCK}{_OFFSET}", Type.TIMESTAMPTZ),
    (TextForm.BOOLEAN, "true|false|True|False|TRUE|FALSE", None),
    (TextForm.YES_NO, "(?i:[tf]|yes|no)", None),
    (TextForm.INFINITY, "(?i:[-+]?inf(inity)?)", None),
    (TextForm.TOTAL, "(?i:(grand )?totals?:?|sum)", None),
    (TextForm.UNKNOWN, "(?i:unknown)", None),
    (TextForm.CODE, "[A-Z]{2,4}|[A-Za-z]{2}", None),
    (TextForm.WORDS, r"\D*", None),
]
_MAYBE_RARE: _Rule = (TextForm.RARE, r"[^A-Za-z].*|[A-Za-z]+ \d\d?, .*", None)
_RARE: list[_Rule] = [
    (TextForm.LONG_INTEGER, r"-?[1-9]\d{15,18}", Type.INTEGER),
    (TextForm.DIGITS, r"[-+]?\d+", None),
    (TextForm.POWER_OR_CODE, r"[-+]?(0|[1-9]\d{0,2})[eE]\d+", Type.FLOAT64),
    (TextForm.COMMA_OR_GROUP, r"[-+]?[1-9]\d{0,2},\d{3}", None),
    (TextForm.COMMA, r"[-+]?(0|[1-9]\d{0,14}),\d+([eE][-+]?\d\d?)?", None),
    (TextForm.COMMA, r"[-+]?[1-9]\d{0,2}(\.\d{3}){1,4},\d+", None),
    (TextForm.GROUPED_POINT, r"[-+]?[1-9]\d{0,2}(,\d{3}){1,4}\.\d+", None),
    (TextForm.GROUPED_BY_COMMAS, r"[-+]?[1-9]\d{0,2}(,\d{3}){2,4}", None),
    (TextForm.GROUPED_BY_POINTS, r"[-+]?[1-9]\d{0,2}(\.\d{3}){2,4}", None),
    (
        TextForm.AMOUNT,
        r"\([\d.,]+\)|-?[$€£¥] ?-?[\d.,]+|-?[\d.,]+( ?[-%$€£¥]| [A-Za-zµ°]{1,3})",
        None,
    ),
    (TextForm.AMOUNT, r"−.*|-?\d{1,3}([ '’\x{a0}\x{202f}]\d{3})+([.,]\d+)?", None),
    (TextForm.TIME, _CLOCK, Type.TIME),
    (TextForm.ANY_FIRST, rf"(0[1-9]|1[0-2]){_MONTH_AND_DAY}", TextForm.YEAR_FIRST),
    (TextForm.YEAR_OR_DAY_FIRST, rf"(1[3-9]|2\d|3[01]){_MONTH_AND_DAY}", TextForm.YEAR_FIRST),
    (TextForm.YEAR_FIRST, rf"(00|3[2-9]|[4-9]\d){_MONTH_AND_DAY}", TextForm.YEAR_FIRST),
    # No one writes the month first with points, so 01.02.2024 is not open to both orders.
    (TextForm.EITHER_FIRST, rf"{_TO_12}[-/]{_TO_12}(/\d\d|[-./]\d{{4}}){_AT}", TextForm.DAY_FIRST),
    (TextForm.DAY_FIRST, _NUMBERED_DATE, TextForm.DAY_FIRST),
    (TextForm.MONTH_FIRST, _NUMBERED_DATE, TextForm.MONTH_FIRST),
    (
        TextForm.NAMED_MONTH,
        rf"(\d\d?[- ][A-Za-z]{{3,9}}[- ]|[A-Za-z]{{3,9}} \d\d?, )\d{{4}}{_AT}",
        TextForm.NAMED_MONTH,
    ),
]


@dataclass
class FormCounts:
    """How many of one column's values have each form, and how many are each marker."""

    forms: Counter[TextForm] = field(default_factory=Counter)
    markers: Counter[str] = field(default_factory=Counter)
    padded: bool = False
    """Whether some have spaces around them, or accents as separate characters."""
    timed: bool = False
    """Whether some have a time of day."""
    recurring: bool = False
    rounded: bool = False
    """Whether a float would change some."""
    scientific: bool = False
    """Whether any of those has an exponent, as a float has that was printed too long."""
    whole: int = 0
    scale: int = 0
    """The most digits that a number needs before its decimal mark, and after it."""
    tenths: set[str] = field(default_factory=set)
    """The values such as 1.1 and 1.10, which are one number and two versions."""
    measured: bool = False
    """Whether some can't be a version, as 1.05 and -1.5 can't."""
    unlisted: bool = False
    """Whether some with one comma are no rising list, as 0,5 and 12,5 are not."""
    ends: set[tuple[int, int]] = field(default_factory=set)
    """The first and last numbers of dates in which either may be the year."""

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
    """Count the forms in each column.

    `cells` gives a query for some columns' rows of (place, field, n). Planning the rare forms takes
    longer than reading a small file, so they are tried only on the columns that they could give
    a type.
    """
    found = _count(session, cells(places), nulls, [*_COMMON, _MAYBE_RARE])
    if unsettled := [
        place
        for place, c in found.items()
        if c.forms[TextForm.RARE]
        and c.forms[TextForm.TEXT] + c.forms[TextForm.WORDS] <= c.most_strays
    ]:
        found |= _count(session, cells(unsettled), nulls, _COMMON + _RARE)
    return {place: found[place] for place in places}


def form_of(
    text: Expr, nulls: Sequence[str] | None, rules: Sequence[_Rule] = (*_COMMON, *_RARE)
) -> Expr:
    """Return a trimmed text's form, or = and the marker that it is."""
    marked = _matches(text, _MARKERS) if nulls is None else build.among(text.copy(), ["", *nulls])
    branches: list[tuple[Expr, Expr]] = [(marked, _call("CONCAT", "=", text))]
    for form, pattern, readable in rules:
        test = _matches(text, pattern)
        if isinstance(readable, TextForm):
            test = build.when(test, build.not_null(local_date(text, readable)))
        elif readable is Type.FLOAT64:
            test = build.when(test, _call("ISFINITE", parsed(text, readable)))
        elif readable:
            test = build.when(test, build.not_null(parsed(text, readable)))
        branches.append((test, build.string(form)))
    return build.case(branches, build.string(TextForm.TEXT))


def matches_any(text: Expr, forms: Collection[TextForm]) -> Expr:
    """Test the patterns of these forms. Whether the text is readable is left to the cast."""
    return _matches(text, "|".join(p for form, p, _ in _COMMON + _RARE if form in forms))


def parsed(text: Expr, type: Type, scale: int = 0) -> Expr:
    """Read a text in its standard spelling as the type, or as NULL."""
    to = exp.DataType.build(_SQL_TYPES.get(type, type.value), dialect="duckdb")
    value = exp.TryCast(this=text.copy(), to=decimal_type(scale) if type is Type.DECIMAL else to)
    if type is not Type.TIMESTAMPTZ:
        return value
    # DuckDB takes no space before an offset, as in 19:05:29 -0400.
    joined = _call("REGEXP_REPLACE", text, r" ([-+][\d:]+|Z)$", r"\1")
    # Before 2.0, it takes an offset only after seconds.
    joined = _call("REGEXP_REPLACE", joined, r"([T ]\d\d?:\d\d)([-+Z ])", r"\1:00\2")
    return build.call("COALESCE", value, exp.TryCast(this=joined, to=to.copy()))


def decimal_type(scale: int) -> exp.DataType:
    sizes = [exp.DataTypeParam(this=build.number(size)) for size in (DECIMAL_DIGITS, scale)]
    return exp.DataType(this=exp.DType.DECIMAL, expressions=sizes)


def local_date(text: Expr, order: TextForm) -> Expr:
    """Read a date that does not start with its year as a timestamp, or as NULL."""
    if order is not TextForm.NAMED_MONTH:
        text = _call("REGEXP_REPLACE", text, r"^(\d+)[-.](\d+)[-.]", r"\1/\2/")
    return _call("TRY_STRPTIME", text, build.strings(d + t for t in _TIMES for d in _DAYS[order]))


def trimmed(text: Expr) -> Expr:
    return _call("TRIM", text)


def _count(
    session: Session, cells: Expr, nulls: Sequence[str] | None, rules: Sequence[_Rule]
) -> dict[int, FormCounts]:
    text, bare, form = map(build.ref, ("field", "bare", "form"))
    rows: Expr = build.select(
        [exp.Star()], build.subquery(cells, "cells"), where=build.not_null(text.copy())
    )
    for step in ({"bare": trimmed(text)}, {"form": form_of(bare, nulls, rules)}, *_number_parts()):
        rows = build.adding(
            [build.alias(value, name) for name, value in step.items()], rows, "fields"
        )

    def of(forms: Sequence[TextForm], value: Expr) -> Expr:
        return build.when(build.among(form.copy(), forms), value)

    def distinct(value: Expr) -> Expr:
        # LIST(DISTINCT) would have all the rows grouped once more.
        return build.call("MAP_KEYS", build.call("HISTOGRAM", value))

    short = exp.LTE(this=_call("STRLEN", bare), expression=build.number(8))
    version = build.when(short, _matches(bare, _VERSION), exp.false())
    tenth = build.when(short.copy(), build.when(_matches(bare, _TENTHS), bare.copy()))
    left, right = (
        parsed(_call("SPLIT_PART", bare, ",", build.number(n)), Type.INTEGER) for n in (1, 2)
    )
    listed = build.all_of(
        [_matches(bare, r"[1-9]\d*,[1-9]\d*"), exp.LT(this=left, expression=right)]
    )
    ends = _call("REGEXP_REPLACE", bare, r"/\d\d/(\d\d).*", r"\1")
    flags = {
        "padded": exp.NEQ(this=text, expression=_call("NFC_NORMALIZE", bare)),
        "timed": _call("CONTAINS", bare, ":"),
        "recurring": build.at_least(build.ref("n"), 2),
        "rounded": build.ref("rounded"),
        "scientific": build.when(build.not_null(build.ref("power")), build.ref("rounded")),
        "measured": of([TextForm.POINT, TextForm.POINT_OR_GROUP], exp.Not(this=version)),
        "unlisted": of([TextForm.COMMA], exp.Not(this=exp.Paren(this=listed))),
    }
    figures = [
        build.ref("place"),
        form.copy(),
        build.call("SUM", build.ref("n")),
        build.call("MAX", build.ref("whole")),
        build.call("MAX", build.ref("scale")),
        distinct(of([TextForm.POINT], tenth)),
        distinct(of([TextForm.ANY_FIRST, TextForm.YEAR_OR_DAY_FIRST], ends)),
        *(build.call("BOOL_OR", test) for test in flags.values()),
    ]
    groups = [build.number(1), build.number(2)]
    query = build.select(figures, build.subquery(rows, "fields"), group=groups)
    columns: dict[int, FormCounts] = defaultdict(FormCounts)
    for place, found, count, whole, scale, tenths, pairs, *raised in session.fetch(query):
        column = columns[place]
        vars(column).update((flag, True) for flag in itertools.compress(flags, raised))
        column.whole, column.scale = max(column.whole, whole or 0), max(column.scale, scale or 0)
        column.tenths.update(tenths or ())
        column.ends.update(divmod(int(pair), 100) for pair in pairs or ())
        if found.startswith("="):
            column.markers[found[1:]] += count
        else:
            column.forms[TextForm(found)] += count
    return columns


def _number_parts() -> list[dict[str, Expr]]:
    """Return the steps to a number's `whole`, `scale` and `rounded`. Each uses those before it."""
    bare, form, number, power, mantissa, point, scale = map(
        build.ref, ("bare", "form", "number", "power", "mantissa", "point", "scale")
    )
    # An INTEGER has at most 15 digits, and is too common to be measured.
    standard = [
        TextForm.LONG_INTEGER,
        TextForm.POINT,
        TextForm.POINT_OR_GROUP,
        TextForm.POWER_OR_CODE,
    ]
    grouped = [TextForm.GROUPED_POINT, TextForm.GROUPED_BY_COMMAS]
    commas = [TextForm.COMMA, TextForm.COMMA_OR_GROUP, TextForm.GROUPED_BY_POINTS]
    spellings = [
        (build.among(form.copy(), standard), bare),
        (build.among(form.copy(), grouped), _call("REPLACE", bare, ",", "")),
        (build.among(form.copy(), commas), _call("TRANSLATE", bare, ",.", ".")),
    ]
    raised = build.any_of([_call("CONTAINS", number, letter) for letter in "eE"])
    exponent = parsed(_call("REGEXP_REPLACE", number, ".*[eE]", ""), Type.INTEGER)
    shift = _call("COALESCE", power, build.number(0))

    def digits(text: Expr) -> Expr:
        return _call("TRIM", _call("REGEXP_REPLACE", text, r"[eE].*|\D", "", "g"), "0")

    double = parsed(number, Type.FLOAT64)
    shortest = build.cast(double, exp.DType.TEXT)
    # 0.10000000000000001 is how some programs print a float, and not a number beyond one.
    printed = _call("PRINTF", _call("CONCAT", "%.", scale, "f"), double)
    same = [
        (exp.LT(this=_call("STRLEN", mantissa), expression=build.number(17)), exp.false()),
        (exp.EQ(this=shortest.copy(), expression=number.copy()), exp.false()),
        (exp.EQ(this=digits(shortest), expression=digits(number)), exp.false()),
        (
            build.between(scale.copy(), 10, 99),
            exp.NEQ(this=digits(printed), expression=digits(number)),
        ),
    ]
    fraction = exp.Sub(this=_call("STRLEN", mantissa), expression=point.copy())
    return [
        {"number": build.case(spellings)},
        {
            "power": build.when(raised, exponent),
            "mantissa": build.when(
                raised.copy(), _call("REGEXP_REPLACE", number, "[eE].*", ""), number.copy()
            ),
        },
        {
            "point": _call(
                "INSTR", exp.DPipe(this=mantissa.copy(), expression=build.string(".")), "."
            )
        },
        {
            "whole": exp.Add(this=point.copy(), expression=shift.copy()),
            "scale": exp.Sub(this=fraction, expression=shift),
        },
        {"rounded": build.when(build.not_null(number.copy()), build.case(same, exp.true()))},
    ]


def _matches(text: Expr, pattern: str) -> Expr:
    return _call("REGEXP_FULL_MATCH", text, pattern)


def _call(function: str, *arguments: Expr | str) -> Expr:
    copies = (build.string(a) if isinstance(a, str) else a.copy() for a in arguments)
    return build.call(function, *copies)
