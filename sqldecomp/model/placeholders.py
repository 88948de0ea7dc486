"""The values that systems write where they mean that there is none."""

from collections.abc import Iterable

from sqldecomp.model.values import INSTANTS, NUMBERS, Type, Value

_BLANKS = frozenset({"", "-", "--", "n/a", "#n/a", "null", "\\n"})
_FAR_DAYS = ("0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01", "9999-12-31")
_DOUBTFUL = frozenset({"0", "-1", "-99", "-999", "-9999", "?", "na", "none", "nil", "unknown"})
NOTHING = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N")
"""Markers that programs write for a missing value, in a column of any type."""


def is_blank(value: Value) -> bool:
    """Whether the value says nothing, in any column."""
    if value.type is Type.UUID:
        return not value.text.strip("0-")
    if value.type is Type.TEXT and value.text.strip().lower() in _BLANKS:
        return True
    return value.type in (*INSTANTS, Type.TEXT) and value.text.startswith(_FAR_DAYS)


def placeholders_among(values: Iterable[Value]) -> list[Value]:
    """Pick the blanks, and values like 0 of which only the rows around them can tell."""
    return [
        value
        for value in values
        if is_blank(value)
        or (value.type in (*NUMBERS, Type.TEXT) and value.text.strip().lower() in _DOUBTFUL)
    ]
