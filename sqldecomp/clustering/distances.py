"""The second paper's two distances, between records held in Python."""

import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real

from sqldecomp.errors import InputError

Record = Mapping[str, object]
"""An element is absent if its key is missing, or its value is None."""


def omega_distance(a: Record, b: Record, omega: float | Mapping[str, float]) -> float:
    """Definition 1: the Euclidean distance, with an absent number at the coordinate ω.

    `omega` is one number, or one for each element. Other values than numbers are 1 apart if
    they differ, and absence is one more such value.
    """
    gaps = []
    for name, one, other in _differing(a, b):
        if one is None or other is None:
            value = _number(other if one is None else one)
            gaps.append(1.0 if value is None else value - _setting("omega", omega, name))
        else:
            gaps.append(_gap(one, other))
    return math.hypot(*gaps)


def delta_distance(a: Record, b: Record, delta: float | Mapping[str, float]) -> float:
    """Definition 2: the Euclidean distance, where a present element is δ from an absent one.

    `delta` is one number, or one for each element. Other values than numbers are 1 apart if
    they differ.
    """
    gaps = [
        _setting("delta", delta, name) if one is None or other is None else _gap(one, other)
        for name, one, other in _differing(a, b)
    ]
    return math.hypot(*gaps)


def _differing(a: Record, b: Record) -> list[tuple[str, object, object]]:
    return [
        (name, a.get(name), b.get(name)) for name in sorted({*a, *b}) if a.get(name) != b.get(name)
    ]


def _gap(one: object, other: object) -> float:
    first, second = _number(one), _number(other)
    return 1.0 if first is None or second is None else first - second


def _number(value: object) -> float | None:
    numeric = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    return float(value) if numeric else None  # type: ignore[arg-type]


def _setting(option: str, given: float | Mapping[str, float], name: str) -> float:
    if not isinstance(given, Mapping):
        return given
    if name not in given:
        raise InputError(f"only one record has {name!r}; give its {option}")
    return given[name]
