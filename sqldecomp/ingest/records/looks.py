"""Which type a text has, and which type a path's texts have together."""

import math
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from enum import Enum, auto

from sqldecomp.model.values import NUMBERS, Type


class Word(Enum):
    """Text without digits, which may stand in the place of a number or a date."""

    PLACEHOLDER = auto()
    OTHER = auto()


Look = Type | Word

_PLACEHOLDERS = re.compile(r"-*|\?|n/?a|nan|none|null|unknown|-?inf(inity)?", re.IGNORECASE)
_MOST_WORDS = 0.1
# Leading zeros, a phone number's plus and an exponent such as 12345E10 mark an id.
_DATE = r"\d{4}-\d\d-\d\d"
_TIMESTAMP = _DATE + r"[T ]\d\d:\d\d(:\d\d(\.\d+)?)?"
PATTERNS = {
    Type.INTEGER: r"0|-?[1-9]\d{0,18}|\+[1-9]\d{0,5}",
    Type.FLOAT64: r"[-+]?(0|[1-9]\d*)?\.\d+([eE][-+]?\d+)?|[-+]0"
    r"|[-+]?(0|[1-9]\d{0,2})[eE]\d+|[-+]?(0|[1-9]\d*)[eE][-+]\d+",
    Type.BOOLEAN: "true|false|True|False|TRUE|FALSE",
    Type.DATE: _DATE,
    Type.TIMESTAMP: _TIMESTAMP,
    Type.TIMESTAMPTZ: _TIMESTAMP + r"(Z|[-+](0\d|1[0-4])(:?\d\d)?)",
}
_TYPED = re.compile("|".join(f"(?P<{type}>{text})" for type, text in PATTERNS.items()), re.ASCII)
_DIGIT = re.compile(r"\d")
_TYPES = {type.value: type for type in Type}

WIDER = {Type.INTEGER: Type.FLOAT64, Type.DATE: Type.TIMESTAMP}
"""The changes of type after which every rule still means what it meant."""


def look_of(text: str) -> Look:
    match = _TYPED.fullmatch(text)
    if match is None:
        if _DIGIT.search(text):
            return Type.TEXT
        return Word.PLACEHOLDER if _PLACEHOLDERS.fullmatch(text) else Word.OTHER
    type = _TYPES[match.lastgroup or ""]
    if type is Type.INTEGER:
        return type if len(text) < 19 or abs(int(text)) < 2**63 else Type.TEXT
    if type is Type.FLOAT64:
        return type if math.isfinite(float(text)) else Type.TEXT
    if type is not Type.BOOLEAN:
        try:
            datetime.fromisoformat(text)
        except ValueError:
            return Type.TEXT
    return type


def fits(look: Look, type: Type) -> bool:
    return type is Type.TEXT or look is type or (isinstance(look, Type) and WIDER.get(look) is type)


def settle(looks: Mapping[Look, int]) -> Type:
    """The narrowest type for a new column. A few words among numbers don't make them text."""
    typed = {look for look in looks if isinstance(look, Type)}
    if looks.get(Word.OTHER, 0) > _MOST_WORDS * sum(looks.values()):
        return Type.TEXT
    return next((t for t in typed if all(fits(other, t) for other in typed)), Type.TEXT)


def widen(known: Type, looks: Mapping[Look, int]) -> Type:
    """The type for a column that exists already. It never becomes text: rules would break."""
    if known in NUMBERS - {Type.INTEGER}:
        return Type.FLOAT64
    if known in WIDER and WIDER[known] in looks:
        return WIDER[known]
    return known if known.value in _TYPED.groupindex else Type.TEXT


def speller(type: Type) -> Callable[[str], str]:
    """What makes a value of the type a CSV field that every engine reads alike."""
    if type is Type.TEXT:
        return quoted
    if type is Type.FLOAT64:
        return lambda text: repr(float(text))
    if type in (Type.TIMESTAMP, Type.TIMESTAMPTZ):
        return lambda text: datetime.fromisoformat(text).isoformat()
    return str


def quoted(text: str) -> str:
    """Always in quotes, which keeps an empty text apart from NULL."""
    return '"' + text.replace('"', '""') + '"'
