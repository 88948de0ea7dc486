"""What a value looks like. The database counts values by that, and it decides their column's type.

A number looks the same in quotes as without. The columns' own SQL tests the same patterns, so the
counts tell which values each column reads.
"""

from collections.abc import Iterable
from enum import IntEnum, auto

from sqlglot import exp

from sqldecomp.documents import casts
from sqldecomp.model.outputs.typed import Form, Spelling
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.json_paths import LIKE_JSON


class Look(IntEnum):
    EMPTY = 0
    """A null, or an object or array without parts."""
    FILLED = auto()
    REPEATED = auto()
    """A pair whose key an earlier one of its list has."""
    TEXT = auto()
    LIKE_JSON = auto()
    BLANK = auto()
    BOOLEAN = auto()
    INTEGER = auto()
    """Of up to 15 digits, which a double keeps."""
    LONG_INTEGER = auto()
    BIG_INTEGER = auto()
    POINT_ZERO = auto()
    DECIMAL = auto()
    FLOAT = auto()
    """A long decimal that a double keeps too."""
    LONG_DECIMAL = auto()
    DOUBLE = auto()
    HUGE = auto()
    """A number that no type keeps."""
    EPOCH_INTEGER = auto()
    """It could be a time, and is otherwise an INTEGER. So with the next three."""
    EPOCH_LONG_INTEGER = auto()
    EPOCH_DECIMAL = auto()
    EPOCH_FLOAT = auto()
    DATE = auto()
    TIMESTAMP = auto()
    TIMESTAMPTZ = auto()
    ZONE_APART = auto()
    MAIL = auto()
    HUGE_IN_QUOTES = auto()
    """A HUGE once more, from a document whose long numbers were put in quotes."""
    RFC_3339 = auto()
    """A TIMESTAMPTZ that is written as JSON Schema's `date-time` must be."""
    YEAR_0 = auto()
    """A DATE that JSON Schema's validators refuse."""


_DATES = frozenset({Look.DATE, Look.YEAR_0})
_SHORT = frozenset({Look.INTEGER, Look.EPOCH_INTEGER, Look.POINT_ZERO})
_WHOLE = _SHORT | {Look.LONG_INTEGER, Look.EPOCH_LONG_INTEGER}
_DECIMALS = frozenset({Look.DECIMAL, Look.EPOCH_DECIMAL})
_FLOATS = frozenset({Look.FLOAT, Look.EPOCH_FLOAT})
FRACTIONS = _DECIMALS | _FLOATS | {Look.POINT_ZERO, Look.LONG_DECIMAL}
NUMBERS = _WHOLE | FRACTIONS | {Look.BIG_INTEGER, Look.DOUBLE, Look.HUGE}
LONG_DOUBLES = (Look.FLOAT, Look.EPOCH_FLOAT, Look.DOUBLE)
ROUNDED_TO = (*LONG_DOUBLES, Look.DECIMAL, Look.EPOCH_DECIMAL, Look.POINT_ZERO)
"""What a parser may make of a very long decimal, the likeliest first."""
SPELLED = {
    Spelling.DATE: _DATES,
    Spelling.ZONE_APART: frozenset({Look.ZONE_APART}),
    Spelling.MAIL: frozenset({Look.MAIL}),
    Spelling.EPOCH: frozenset(look for look in Look if look.name.startswith("EPOCH")),
}
_DOUBLES = _SHORT | _DECIMALS | _FLOATS | {Look.DOUBLE}
_READ = {
    Form.TEXT: frozenset(Look),
    Form.BOOLEAN: frozenset({Look.BOOLEAN}),
    Form.INTEGER: _WHOLE,
    Form.BIG_INTEGER: _WHOLE | {Look.BIG_INTEGER},
    Form.DECIMAL: _WHOLE | _DECIMALS,
    Form.LONG_DECIMAL: _WHOLE | FRACTIONS,
    Form.NUMBER: _DOUBLES,
    Form.ROUNDED: _DOUBLES,
    Form.DATE: _DATES,
    Form.TIMESTAMP: frozenset({Look.TIMESTAMP}),
    Form.TIMESTAMPTZ: frozenset({Look.TIMESTAMPTZ, Look.RFC_3339}),
}

_FEW_CHARACTERS = 9
_DAY = (
    "(19|2[01])[0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])"
    "|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
)
_LEAP_YEAR = "(19|20)(0[48]|[2468][048]|[13579][26])|2000"
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]"
_OFFSET = "[+-](0[0-9]|1[0-4]):?[0-5][0-9]"
_MOMENT = f"({_DAY}|({_LEAP_YEAR})-02-29)[T ]{_CLOCK}([.][0-9]{{1,9}})?"
_MAIL_DAY = (
    f"((0?[1-9]|1[0-9]|2[0-8]) ({'|'.join(casts.MONTHS)})"
    "|(29|30) (Jan|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|31 (Jan|Mar|May|Jul|Aug|Oct|Dec))"
    f" (19|2[01])[0-9]{{2}}|29 Feb ({_LEAP_YEAR})"
)
_MAIL = f"[A-Z][a-z]{{2}}, ({_MAIL_DAY}) {_CLOCK} (GMT|UTC|{_OFFSET})"


def looks_read(form: Form, spellings: Iterable[Spelling] = ()) -> frozenset[Look]:
    """List the looks that a column of this form reads unchanged, on every engine."""
    return _READ[form].union(*(SPELLED.get(spelling, ()) for spelling in spellings))


def look_of(json_type: Expr, text: Expr, width: Expr, dialect: Dialect) -> Expr:
    """Build an element's Look from its JSON type, and its text or its number of parts."""

    def matches(pattern: str) -> Expr:
        return casts.matches(text, pattern, dialect)

    def like(*patterns: str) -> Expr:
        tests = [exp.Like(this=text.copy(), expression=build.string(p)) for p in patterns]
        return build.any_of(tests)

    def reads_as(form: Form) -> Expr:
        return build.not_null(casts.cast(text, form, dialect))

    def has_type(name: str) -> Expr:
        return build.same(json_type.copy(), build.string(name))

    def first(*branches: tuple[Expr, Look | Expr], otherwise: Look | Expr) -> Expr:
        def built(look: Look | Expr) -> Expr:
            return build.number(look.value) if isinstance(look, Look) else look

        return build.case(((test, built(look)) for test, look in branches), built(otherwise))

    length = exp.Length(this=text.copy())
    is_short = exp.LTE(this=length, expression=build.number(_FEW_CHARACTERS))
    is_plain = exp.Not(this=like("%e%", "%E%", "NaN", "%Infinity"))
    short = first(
        (like("%.0"), Look.POINT_ZERO), (like("%.%"), Look.DECIMAL), otherwise=Look.INTEGER
    )
    whole = first(
        (matches("[1-3][0-9]{9}([0-9]{3})?"), Look.EPOCH_INTEGER),
        (matches("-?[0-9]{1,15}"), Look.INTEGER),
        (matches("[1-3][0-9]{15}"), Look.EPOCH_LONG_INTEGER),
        (matches("-?[0-9]{16,18}"), Look.LONG_INTEGER),
        (matches("-?[0-9]{20,}"), Look.BIG_INTEGER),
        # Some engines' integers have more than 64 bits.
        (casts.fits_64_bits(text), Look.LONG_INTEGER),
        otherwise=Look.BIG_INTEGER,
    )
    is_double = matches(casts.PATTERNS[Form.NUMBER])
    rounded = dialect.json.get("rounded_integer")
    number = first(
        *([(matches(rounded), Look.HUGE)] if rounded else []),
        (matches("-?[0-9]{1,38}"), whole),
        (matches("[1-3][0-9]{9}[.][0-9]{1,5}"), Look.EPOCH_DECIMAL),
        (matches("[1-3][0-9]{9}[.][0-9]{6,7}"), Look.EPOCH_FLOAT),
        (matches("-?[0-9]{1,15}[.]0"), Look.POINT_ZERO),
        (
            build.all_of([matches("-?[0-9]+[.][0-9]{1,9}"), matches("-?[0-9.]{1,16}")]),
            Look.DECIMAL,
        ),
        (
            matches(casts.PATTERNS[Form.LONG_DECIMAL]),
            first((is_double, Look.FLOAT), otherwise=Look.LONG_DECIMAL),
        ),
        (build.any_of([is_double.copy(), like("NaN", "%Infinity")]), Look.DOUBLE),
        otherwise=Look.HUGE,
    )
    is_strict = like("__________T%Z", "__________T%:%:%:__")
    instant = first(
        (
            matches(f"{_MOMENT}(Z|{_OFFSET})"),
            first((is_strict, Look.RFC_3339), otherwise=Look.TIMESTAMPTZ),
        ),
        (build.among(text.copy(), casts.BLANKS), Look.BLANK),
        (matches(f"{_MOMENT} (UTC|GMT|{_OFFSET})"), Look.ZONE_APART),
        (build.all_of([like("0000%"), reads_as(Form.DATE)]), Look.YEAR_0),
        *((reads_as(form), Look[form.name]) for form in casts.INSTANTS),
        otherwise=Look.TEXT,
    )
    # Nearly all values are told by the cheap tests, and so meet no pattern.
    start = exp.Substring(this=text.copy(), start=build.number(1), length=build.number(1))
    is_quoted_number = build.when(build.among(start, "-0123456789"), matches(casts.ANY_NUMBER))
    return first(
        (has_type("boolean"), Look.BOOLEAN),
        (build.at_least(width, 1), Look.FILLED),
        (build.is_null(text.copy()), Look.EMPTY),
        (like("____-__-__%"), instant),
        (
            build.any_of([has_type("number"), is_quoted_number]),
            first((build.all_of([is_short, is_plain]), short), otherwise=number),
        ),
        (build.equals(length.copy(), 0), Look.BLANK),
        (
            like("true", "false"),
            first((matches("(true|false)"), Look.BOOLEAN), otherwise=Look.TEXT),
        ),
        (like("___, %:%"), first((matches(_MAIL), Look.MAIL), otherwise=Look.TEXT)),
        (like(*LIKE_JSON), Look.LIKE_JSON),
        otherwise=Look.TEXT,
    )
