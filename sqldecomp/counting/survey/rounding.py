"""The roundest threshold that falls between two values."""

import sys
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import ROUND_CEILING, Decimal, localcontext

from sqldecomp.model.values import NUMBERS, SECONDS_PER_DAY, Type, Value, parse, plain

_YEAR_ONE = datetime(1, 1, 1)
_LARGEST = {Type.FLOAT32: Decimal("3.4028235e38"), Type.FLOAT64: Decimal(sys.float_info.max)}
_FEW_DIGITS = 2
_CLOCK_STEPS = (SECONDS_PER_DAY, 43_200, 21_600, 3600, 1800, 900, 300, 60, 10, 1)


def roundest(low: Value, high: Value) -> Value:
    """The roundest t with low <= t < high, so that `<= t` keeps low and leaves out high."""
    start, end = low.magnitude(), high.magnitude()
    if not start.is_finite():
        return low
    if low.type in NUMBERS:
        candidates = _round_numbers(start, end, low.type)
    else:
        candidates = _round_times(start, low.type)
    # Parsing narrows a candidate to the column's type, which can move it onto `high`.
    return next((t for t in candidates if high.exceeds(t) and not low.exceeds(t)), low)


def midway(low: Value, high: Value) -> Value:
    """Find a round threshold in the middle third of a gap, or else the roundest in all of it.

    New values on either side then have room. A narrow gap is not worth more digits.
    """
    anywhere, start, end = roundest(low, high), low.magnitude(), high.magnitude()
    if low.type not in NUMBERS or not (start.is_finite() and end.is_finite()):
        return anywhere
    first, last = start + (end - start) / 3, end - (end - start) / 3
    most = max(_FEW_DIGITS, _digits(anywhere.magnitude()))
    if low.type is Type.INTEGER:
        first = first.to_integral_value(ROUND_CEILING)
    for found in _round_numbers(first, last, low.type):
        if first <= found.magnitude() <= last:
            fits = high.exceeds(found) and found.exceeds(low) and _digits(found.magnitude()) <= most
            return found if fits else anywhere
    return anywhere


def _digits(number: Decimal) -> int:
    return len("".join(map(str, number.as_tuple().digits)).strip("0"))


def _round_numbers(start: Decimal, end: Decimal, type: Type) -> Iterator[Value]:
    if start <= 0:
        yield parse(type, "0")
    reach = max(start.copy_abs(), end.copy_abs()) if end.is_finite() else start.copy_abs()
    digits = start.as_tuple()
    finest = min(int(digits.exponent), 0)
    # One power more than the reach has, so that 5 is tried between 3 and 8.
    for power in range(reach.adjusted() + 1, finest - 1, -1):
        for lead in (10, 5) if power > finest else (10,):
            with localcontext(prec=reach.adjusted() - finest + 6):
                step = Decimal(lead).scaleb(power - 1)
                number = (start / step).to_integral_value(ROUND_CEILING) * step
                text = plain(number)
            if type not in _LARGEST or number <= _LARGEST[type]:
                yield parse(type, text)


def _round_times(start: Decimal, type: Type) -> Iterator[Value]:
    if not 0 <= start < (date(9998, 1, 1).toordinal() * SECONDS_PER_DAY):
        return
    moment = _YEAR_ONE + timedelta(seconds=int(start.to_integral_value(ROUND_CEILING)))
    if type is not Type.TIME:
        for months in (12, 1):
            yield parse(type, str(_next_boundary(moment, months, type)))
    for step in _CLOCK_STEPS if type is not Type.DATE else ():
        seconds = int((start / step).to_integral_value(ROUND_CEILING)) * step
        moment = _YEAR_ONE + timedelta(seconds=seconds)
        yield parse(type, str(moment.time() if type is Type.TIME else moment))


def _next_boundary(moment: datetime, months: int, type: Type) -> datetime:
    """Where the year or month turns: its last day for a date, else its first instant."""
    index = (moment.year * 12 + moment.month - 1) // months * months
    begun = datetime(index // 12, index % 12 + 1, 1)
    if begun == moment and type is not Type.DATE:
        return begun
    index += months
    return datetime(index // 12, index % 12 + 1, 1) - timedelta(days=type is Type.DATE)
