"""Values into SQL and out of it.

A value never passes through a Python object, which would round floats and times. The engine
prints it as text, and the literal is made from that text.
"""

import math
import re
from collections.abc import Callable
from decimal import Decimal

from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column
from sqldecomp.model.privacy import may_show
from sqldecomp.model.values import (
    EPOCH,
    INSTANT,
    NUMBERS,
    ORDERED,
    TIMES,
    Type,
    Value,
    as_float32,
    parse,
    plain,
)
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect, get_dialect
from sqldecomp.sqlgen.render import fill, withheld

# Up to this many digits, every engine reads a bare number as the float that it names.
_EXACT_DIGITS = {Type.FLOAT64: 15, Type.FLOAT32: 7}
# Of the gap between two doubles. Rounded twice, a number nearer the middle can reach the wrong one.
_SAFE_ERROR = Decimal("0.498")
_EPOCH_END = 2**31 - 1


def type_as_read(column: Column, dialect: Dialect) -> Type:
    """The column's type, but for a JSON number on an engine that reads those as doubles."""
    is_number = column.path and column.type is Type.DECIMAL
    return Type(dialect.json.get("numbers", column.type)) if is_number else column.type


def as_text(expression: Expr, column: Column, dialect: Dialect) -> Expr:
    """The text that model.values.parse reads."""
    if template := dialect.texts.get(type_as_read(column, dialect)):
        return fill(template, dialect, value=expression)
    return build.cast(expression, exp.DType.TEXT)


def is_fetched_whole(column: Column, dialect: Dialect) -> bool:
    """Whether `as_text` leaves the value a number, because the engine's text would round it."""
    return dialect.texts.get(type_as_read(column, dialect)) == ":value"


def as_binary_text(expression: Expr, column: Column, dialect: Dialect) -> Expr:
    """The text, compared byte by byte whatever the column's collation."""
    return fill(dialect.binary_text, dialect, text=as_text(expression, column, dialect))


def as_seconds(expression: Expr, column: Column, dialect: Dialect) -> Expr:
    of_day = dialect.time_seconds if column.type is Type.TIME else None
    return fill(of_day or dialect.seconds, dialect, value=expression)


def literal(value: Value, column: Column, dialect: Dialect, *, shown: bool = False) -> Expr:
    """The value as SQL, with a mark if it may not be shown in a log."""
    spelled = _literal(value, column, dialect)
    harmless = shown or value in column.edges or value in column.nulls or value.is_nan
    return spelled if harmless or may_show(column, value) else withheld(spelled)


def _literal(value: Value, column: Column, dialect: Dialect) -> Expr:
    if value.type is Type.BOOLEAN:
        return exp.Boolean(this=value.text == "true")
    if value.type is Type.OTHER:
        return _exotic(value, column, dialect)
    if value.type is Type.DECIMAL and type_as_read(column, dialect) is Type.FLOAT64:
        value = parse(Type.FLOAT64, value.text)
    if value.type in ORDERED and value.text in dialect.lacks:
        raise _refusal(column, dialect, f"it has no {value.text}")
    if value.type in NUMBERS and value.text in dialect.literals:
        return fill(dialect.literals[value.text], dialect)
    if value.type in NUMBERS and (bare := _bare_number(value, dialect)):
        return build.number(bare)
    text = _time_text(value, column, dialect) if value.type in TIMES else value.text
    if template := dialect.literals.get(value.type):
        if ":epoch" in template and not 0 < value.magnitude() - EPOCH < _EPOCH_END:
            template = dialect.literals["past_epoch"]
        forms: dict[str, Callable[[], Expr]] = {
            "text": lambda: build.string(text),
            "utc": lambda: build.string(text.removesuffix("+00:00")),
            "epoch": lambda: build.number(plain(value.magnitude() - EPOCH)),
            "places": lambda: build.number(_places(text)),
            "bytes": lambda: exp.HexString(this=text),
            "number": lambda: build.number(_with_exponent(value, dialect)),
        }
        return fill(template, dialect, **{k: f() for k, f in forms.items() if f":{k}" in template})
    # An untyped literal takes the column's type and collation; a cast would impose its own.
    return _string(text, column, dialect)


def _places(text: str) -> int:
    """Count the digits after the point of a decimal, or of a time's seconds."""
    fraction = re.search(r"\.(\d+)", text)
    return len(fraction[1]) if fraction else 0


def _bare_number(value: Value, dialect: Dialect) -> str | None:
    number = value.magnitude()
    if not number.is_finite() or (value.type is Type.DECIMAL and not dialect.exact_fractions):
        return None
    text = plain(number)
    if sum(map(str.isdigit, text)) > _EXACT_DIGITS.get(value.type, dialect.exact_digits):
        return None
    # No float32 equals a bare 0.1, which is read as a double.
    if value.type is Type.FLOAT32 and Decimal(as_float32(float(text))) != number:
        return None
    if dialect.rounds_floats_twice and "." in text:
        nearest = float(text)
        if abs(number - Decimal(nearest)) > _SAFE_ERROR * Decimal(math.ulp(nearest)):
            return None
    needs_point = dialect.points_long_numbers and "." not in text and abs(number) >= 2**63
    return f"{text}." if needs_point else text


def _with_exponent(value: Value, dialect: Dialect) -> str:
    """A literal that is a double. A float32 is given as the double that it widens to."""
    number = float(value.text)
    if value.type is Type.FLOAT32:
        number = as_float32(number)
    if dialect.rounds_floats_twice:
        return f"{number:.17e}"
    return f"{Decimal(repr(number)).normalize():e}"


def _time_text(value: Value, column: Column, dialect: Dialect) -> str:
    if _places(value.text) > dialect.time_digits:
        raise _refusal(column, dialect, f"it keeps only {dialect.time_digits} digits of a second")
    text = value.text.replace("T", " ")
    instant = INSTANT.fullmatch(text)
    if instant and dialect.years:
        first, last = dialect.years
        if not first <= int(instant["year"]) <= last:
            raise _refusal(column, dialect, f"its years run from {first} to {last}")
    if instant and int(instant["year"]) < 1 and dialect.years_before_one == "suffix":
        return f"{1 - int(instant['year']):04d}{text[instant.end('year') :]} BC"
    return text


def _exotic(value: Value, column: Column, dialect: Dialect) -> Expr:
    if value.dialect != dialect.name:
        origin = get_dialect(value.dialect or "").title
        raise _refusal(column, dialect, f"its type, {column.engine_type}, belongs to {origin}")
    if dialect.dynamic_types:
        return _quoted_by_engine(value.text, column, dialect)
    text = _string(value.text, column, dialect)
    if not column.composite:
        return text
    # The catalog's own spelling, since a round trip through sqlglot can change a type.
    spelled = usersql.clean(column.engine_type, dialect, "a column's type")
    return exp.Cast(this=text, to=exp.DataType(this=exp.DType.USERDEFINED, kind=spelled))


def _quoted_by_engine(text: str, column: Column, dialect: Dialect) -> Expr:
    """A value of a column with several types, whose text is the engine's own literal for it."""
    if text.startswith("'"):
        return _string(text[1:-1].replace("''", "'"), column, dialect)
    if digits := re.fullmatch("X'([0-9A-F]*)'", text):
        return exp.HexString(this=digits[1])
    if re.fullmatch(r"-?\d+", text):
        return build.number(text)
    return _literal(parse(Type.FLOAT64, text), column, dialect)


def _string(text: str, column: Column, dialect: Dialect) -> Expr:
    if "\0" not in text or dialect.nul_in_text == "escape":
        return build.string(text)
    if dialect.nul_in_text == "none":
        raise _refusal(column, dialect, "its text can't hold a NUL character")
    first, *others = text.split("\0")
    joined: Expr = build.string(first)
    for piece in others:
        joined = exp.DPipe(this=joined, expression=exp.Chr(expressions=[build.number(0)]))
        joined = exp.DPipe(this=joined, expression=build.string(piece))
    return exp.Paren(this=joined)


def _refusal(column: Column, dialect: Dialect, reason: str) -> InputError:
    return InputError(
        f"the condition on {column.name!r} can't be carried to {dialect.title}: {reason}; "
        "split again with that column in --exclude"
    )
