"""Values: a logical type and one canonical text, the same on every engine."""

import math
import re
import struct
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum


class Type(StrEnum):
    BOOLEAN = "boolean"
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT32 = "float32"
    FLOAT64 = "float64"
    TEXT = "text"
    BYTES = "bytes"
    UUID = "uuid"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    TIMESTAMPTZ = "timestamptz"
    OTHER = "other"


FLOATS = frozenset({Type.FLOAT32, Type.FLOAT64})
NUMBERS = FLOATS | {Type.INTEGER, Type.DECIMAL}
INSTANTS = frozenset({Type.DATE, Type.TIMESTAMP, Type.TIMESTAMPTZ})
TIMES = INSTANTS | {Type.TIME}
ORDERED = NUMBERS | TIMES

SECONDS_PER_DAY = 86_400
EPOCH = (date(1970, 1, 1).toordinal() - 1) * SECONDS_PER_DAY
"""The start of 1970, as a magnitude."""
_DAYS_PER_400_YEARS = 146_097
_CLOCK = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d(?:\.\d+)?)"
_TIME = re.compile(_CLOCK)
INSTANT = re.compile(
    rf"(?P<year>[-+]?\d{{4,}})-(?P<month>\d\d)-(?P<day>\d\d)"
    rf"(?:[T ](?P<clock>{_CLOCK}))?(?:\+00:00)?"
)
_BEFORE_CHRIST = re.compile(r" \(?BC\)?")


@dataclass(frozen=True)
class Value:
    """A value other than NULL. An exotic one keeps its engine's text, and names the dialect."""

    type: Type
    text: str
    dialect: str | None = None

    def magnitude(self) -> Decimal:
        """A number or time on one ordered scale. Times are seconds since the year 1."""
        if self.type in NUMBERS or self.text.endswith("infinity"):
            return Decimal(self.text)
        match = (_TIME if self.type is Type.TIME else INSTANT).fullmatch(self.text)
        assert match, "canonical text always matches"
        seconds = Decimal(match["second"] or 0)
        seconds += 3600 * int(match["hour"] or 0) + 60 * int(match["minute"] or 0)
        if self.type is Type.TIME:
            return seconds
        # Python's calendar ends at 9999, and repeats every 400 years.
        cycles, year = divmod(int(match["year"]) - 1, 400)
        days = date(year + 1, int(match["month"]), int(match["day"])).toordinal() - 1
        return seconds + SECONDS_PER_DAY * (days + cycles * _DAYS_PER_400_YEARS)

    @property
    def is_nan(self) -> bool:
        return self.type in NUMBERS and self.text == "NaN"

    def exceeds(self, other: "Value") -> bool:
        """Order as the engines do, with NaN above everything."""
        mine, theirs = self.magnitude(), other.magnitude()
        return not theirs.is_nan() and (mine.is_nan() or mine > theirs)


def parse(type: Type, text: str, dialect: str | None = None) -> Value:
    """The value that an engine printed as `text`. Raises ValueError if it is no such value."""
    if type is Type.OTHER:
        return Value(type, text, dialect)
    try:
        return Value(type, _canonical(type, text))
    except ArithmeticError:
        raise ValueError(f"{text!r} is no {type}") from None


def _canonical(type: Type, text: str) -> str:
    if type is Type.TEXT:
        return text
    if type is Type.INTEGER:
        return str(int(text))
    if type is Type.DECIMAL:
        return plain(Decimal(text))
    if type in FLOATS:
        return _float_text(float(text), type)
    if type is Type.BYTES:
        return bytes.fromhex(text).hex()
    if type in INSTANTS:
        return _instant_text(text, type)
    if type is Type.BOOLEAN and text.lower() in ("true", "false"):
        return text.lower()
    if type is Type.UUID and re.fullmatch(r"[0-9a-fA-F-]{36}", text):
        return text.lower()
    if type is Type.TIME and _TIME.fullmatch(text):
        return _without_padding(text)
    raise ValueError(f"{text!r} is no {type}")


def plain(number: Decimal) -> str:
    """A number with no exponent and no trailing zeros, since 1.50 and 1.5 are one group."""
    text = f"{number:f}"
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def as_float32(number: float) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def _float_text(number: float, type: Type) -> str:
    """The shortest text that reads back as the same float."""
    if not math.isfinite(number):
        return str(Decimal(number).copy_abs() if math.isnan(number) else Decimal(number))
    if type is Type.FLOAT32:
        narrow = as_float32(number)
        shorter = (float(f"{narrow:.{digits}g}") for digits in range(1, 10))
        if math.isinf(narrow):
            raise ValueError(f"{number} is past the largest {type}")
        number = next(n for n in shorter if abs(n) < 3.4028236e38 and as_float32(n) == narrow)
    return repr(number + 0.0).removesuffix(".0")  # Adding zero turns -0.0 into 0.0.


def _instant_text(text: str, type: Type) -> str:
    """ISO 8601, where 1 BC is the year 0. Zoned times arrive in UTC, or as seconds since 1970."""
    if text in ("infinity", "-infinity"):
        return text
    if type is Type.TIMESTAMPTZ and re.fullmatch(r"-?\d+(\.\d+)?(E-\d+)?", text):
        text = _from_epoch(Decimal(text))
    bare = _BEFORE_CHRIST.sub("", text)
    match = INSTANT.fullmatch(bare)
    if not match:
        raise ValueError(f"{text!r} is no {type}")
    year = int(match["year"]) if bare == text else 1 - int(match["year"])
    day = f"{'-' * (year < 0)}{abs(year):04d}-{match['month']}-{match['day']}"
    if type is Type.DATE:
        return day
    clock = _without_padding(match["clock"] or "00:00:00")
    return f"{day}T{clock}{'+00:00' * (type is Type.TIMESTAMPTZ)}"


def _without_padding(clock: str) -> str:
    return clock.rstrip("0").rstrip(".") if "." in clock else clock


def _from_epoch(seconds: Decimal) -> str:
    whole = math.floor(seconds)
    days, rest = divmod(whole + EPOCH, SECONDS_PER_DAY)
    cycles, days = divmod(days, _DAYS_PER_400_YEARS)
    moment = datetime.min + timedelta(days, rest)
    fraction = plain(seconds - whole).removeprefix("0")
    return f"{moment.year + 400 * cycles:+05d}-{moment:%m-%d %H:%M:%S}{fraction}"
