"""The smallest segment, the largest tree, and the rarest value that may be quoted."""

import math
import re
from fractions import Fraction

from sqldecomp.errors import InputError

MAX_SEGMENTS = 1000
MAX_KINDS = 300
"""The most values of a tag, or kinds of shapes, that get a segment."""
MAX_KEYS = 5
"""The most levels of kinds within kinds. Each doubles the combinations that are counted."""
MAX_COLUMNS = 2000
"""The most columns in use. The search by values sets each against every other."""
MAX_WEIGHT = 1000
QUOTE_MIN_ROWS = 5
QUOTE_MIN_SHARE = Fraction(1, 200)


def key_floor(rows: int) -> int:
    """Say how many of a table's rows must have a key. A tiny table needs fewer."""
    return min(QUOTE_MIN_ROWS, 1 + rows // 10)


def quote_floor(rows: int) -> int:
    """How many of a table's rows must share a value before it is quoted outside a rule."""
    return max(QUOTE_MIN_ROWS, math.ceil(rows * QUOTE_MIN_SHARE))


def parse_size(size: float | str) -> int | Fraction:
    """A number of rows, or a share of the table."""
    text = str(size).strip()
    # 1.0 could be one row or all of them.
    rows = re.fullmatch(r"([0-9]{1,18})(\.0)?", text)
    if rows and int(rows[1]) > bool(rows[2]):
        return int(rows[1])
    share = re.fullmatch(r"0?\.[0-9]{1,30}|[1-9](\.[0-9]{1,18})?e-[0-9]{1,2}", text)
    if share and 0 < Fraction(text) < 1:
        return Fraction(text)
    percent = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]{0,18})?|\.[0-9]{1,18}) ?%", text)
    if percent and 0 < Fraction(percent[1]) <= 100:
        return Fraction(percent[1]) / 100
    raise InputError(
        f"bad --min-size {text!r}; give a share such as 5% or 0.05, or rows such as 200"
    )


def parse_bound(option: str, bound: float | str) -> float:
    """A share, written as 25% or as 0.25."""
    match = re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+) ?(%?)", str(bound).strip())
    share = float(match[1]) / (100 if match[2] else 1) if match else bound
    if isinstance(share, str) or not share >= 0 or (match and not match[2] and share > 1):
        raise InputError(f"bad {option} {bound!r}; give a share such as 25% or 0.25")
    return share


def min_rows(size: int | Fraction | None, default: Fraction, rows: int) -> int:
    """The hard limit on a segment's rows."""
    if size is None:
        return max(QUOTE_MIN_ROWS, math.floor(rows * default))
    return size if isinstance(size, int) else max(1, math.floor(rows * size))


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{columns:,} columns are past the limit of {MAX_COLUMNS:,}; "
            "choose some with --include or --exclude"
        )


def too_many_segments() -> InputError:
    return InputError(
        f"the tree would pass the limit of {MAX_SEGMENTS:,} segments; "
        "raise --min-size, or set --segments"
    )


def checked_weight(option: str, weight: float | str) -> float:
    try:
        number = float(weight)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number <= MAX_WEIGHT:
        raise InputError(f"bad {option} {weight!r}; give a number from 0 to {MAX_WEIGHT}")
    return number
