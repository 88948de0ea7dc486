"""Arithmetic in doubles that gives the same bits on every engine, and in any row order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.privacy import is_sealed
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.render import withheld

_EXACT_BITS = 52
_CHAIN = 50
_ZERO = Fraction()


def real(value: float) -> Expr:
    """A literal beside a double. Without an exponent it is a decimal, and may convert inexactly."""
    text = repr(float(value) + 0.0)
    return build.number(text if "e" in text else f"{text.removesuffix('.0')}e0")


def double(value: float | None) -> Expr:
    """A literal that sets a type, as in a CASE: to PostgreSQL even 1e0 is a decimal."""
    return build.cast(exp.Null() if value is None else real(value), exp.DType.DOUBLE)


def place_on(column: Column, literal: Expr) -> Expr:
    """Keep a centre or a mean out of the log where it may be a withheld value."""
    return withheld(literal) if is_sealed(column) or not column.quotable else literal


def minus(left: Expr, right: Expr) -> Expr:
    return exp.Paren(this=exp.Sub(this=left, expression=right))


def times(left: Expr, right: Expr) -> Expr:
    return exp.Mul(this=left, expression=right)


def squared(value: Expr) -> Expr:
    return times(value, value.copy())


def sum_of_some(terms: Sequence[Expr | None]) -> Expr | None:
    """Add terms in an order that their places fix, so that None gives the same bits as a 0."""
    if len(terms) <= _CHAIN:
        given = [term for term in terms if term is not None]
        return build.total(given) if given else None
    halves = (sum_of_some(half) for half in (terms[: len(terms) // 2], terms[len(terms) // 2 :]))
    return sum_of_some([half and exp.Paren(this=half) for half in halves])


def least(values: Sequence[Expr]) -> Expr:
    return build.extreme("LEAST", values)


@dataclass(frozen=True)
class SteadySum:
    """A sum that does not depend on the order of its terms, as one of doubles does.

    Each term is rounded to a whole number of steps, so few that their sum is exact. A second
    limb, where it is asked for, sums in the same way what the first left over.
    """

    bound: float
    """No term is larger."""
    rows: int
    limbs: int = 1

    @property
    def _room(self) -> float:
        return 2.0 ** (_EXACT_BITS - self.rows.bit_length())

    @property
    def _steps(self) -> float:
        """Steps to a unit: a power of two, by which multiplying is exact."""
        return math.ldexp(self._room, -math.frexp(self.bound)[1])

    @property
    def resolution(self) -> float:
        return 1 / self._steps / self._room ** (self.limbs - 1)

    def aggregates(self, term: Expr, weight: Expr | None = None) -> list[Expr]:
        def rounded(value: Expr) -> Expr:
            return exp.Floor(this=exp.Add(this=value, expression=real(0.5)))

        steps = times(term, real(self._steps))
        limbs = [rounded(steps)]
        if self.limbs > 1:
            limbs.append(rounded(times(minus(steps.copy(), limbs[0].copy()), real(self._room))))
        return [exp.Sum(this=times(weight.copy(), limb) if weight else limb) for limb in limbs]

    def total(self, cells: Iterator[Any]) -> Fraction:
        """The sum, from the next cells of a result."""
        units = 0
        for _ in range(self.limbs):
            units = units * int(self._room) + int(next(cells) or 0)
        return units * self._unit if units else _ZERO

    @cached_property
    def _unit(self) -> Fraction:
        return 1 / Fraction(self._steps) / Fraction(self._room) ** (self.limbs - 1)
