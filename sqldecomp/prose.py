"""Numbers and lists as they stand in a sentence."""

from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(part: int, whole: int) -> str:
    """A share that never rounds to all or nothing unless it is."""
    share = 100 * part / whole if whole else 0.0
    if 0 < part < whole and not 0.05 < share < 99.95:
        return "<0.1%" if share < 1 else ">99.9%"
    # Rounded exactly, and ties to the even digit, a share and its rest add up to 100.
    return f"{round(1000 * Fraction(part) / Fraction(whole)) / 10 if whole else 0:.1f}%"


def moment(time: datetime) -> str:
    """Write a time to the minute, and a midnight as its day."""
    return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names joined for a message, cut short when they are many."""
    every = list(names)
    most += len(every) == most + 1  # "and 1 more" is no shorter than the name
    rest = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest
