"""Conditions on one column, and rules that join them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqldecomp.model.columns import Column
from sqldecomp.model.values import Value


@dataclass(frozen=True)
class Condition:
    """A set of a column's values. NULL always has a stated side.

    With `only`, the set is those values. Otherwise it is every value above `above` and up to
    `at_most`, known today or not, less those in `without`.
    """

    column: Column
    only: tuple[Value, ...] | None = None
    without: tuple[Value, ...] = ()
    above: Value | None = None
    at_most: Value | None = None
    null: bool = False

    @staticmethod
    def equal_to(column: Column, value: Value | None) -> "Condition":
        return Condition(column, only=() if value is None else (value,), null=value is None)

    @staticmethod
    def among(column: Column, values: Iterable[Value], *, null: bool = False) -> "Condition":
        return Condition(column, only=tuple(values), null=null)

    @staticmethod
    def present(column: Column, but: Iterable[Value] = ()) -> "Condition":
        return Condition(column, without=tuple(but))

    @staticmethod
    def between(
        column: Column, above: Value | None, at_most: Value | None, *, null: bool = False
    ) -> "Condition":
        return Condition(column, above=above, at_most=at_most, null=null)

    @property
    def listed(self) -> tuple[Value, ...]:
        """The values that meet it, if it names them all."""
        return self.only or ()

    @property
    def mentioned(self) -> tuple[Value, ...]:
        """The values that it tests for, to let them in or to keep them out."""
        return self.only or self.without

    @property
    def is_range(self) -> bool:
        return bool(self.above or self.at_most)

    def with_null(self, null: bool) -> "Condition":
        return replace(self, null=null)

    def cut_at(self, threshold: Value) -> "Condition":
        """The lower side of a split by a threshold, with the threshold moved."""
        return replace(self, at_most=threshold)

    def breaches(self) -> list["Condition"]:
        """The ways not to meet it, which share no row."""
        if self.above and self.at_most:
            too_low = replace(self, at_most=None).complement()
            return [too_low, Condition(self.column, above=self.at_most)]
        return [self.complement()]

    def complement(self) -> "Condition":
        """The other side of a split, which tests either values or one threshold."""
        other = Condition(self.column, null=not self.null)
        if self.only is not None:
            return replace(other, without=self.only)
        if self.above is None and self.at_most is None:
            return replace(other, only=self.without)
        if self.without or (self.above and self.at_most):
            raise ValueError("a split tests either values or one threshold")
        return replace(other, above=self.at_most, at_most=self.above)

    def by_name(self) -> "Condition":
        """The condition for people to read: a JSON path's name stands for its expression."""
        return replace(self, column=replace(self.column, base=self.column.name, path=()))

    def admits(self, value: Value) -> bool:
        if self.only is not None:
            return value in self.only
        return self._in_range(value) and value not in self.without

    def _in_range(self, value: Value) -> bool:
        if self.above and not value.exceeds(self.above):
            return False
        return not (self.at_most and value.exceeds(self.at_most))

    def __and__(self, other: "Condition") -> "Condition":
        """Both conditions as one, without the parts that the rest implies."""
        null = self.null and other.null
        for listed, rest in ((self, other), (other, self)):
            if listed.only is not None:
                only = tuple(filter(rest.admits, listed.only))
                return Condition(self.column, only=only, null=null)
        above, at_most = self.above, self.at_most
        if other.above and (above is None or other.above.exceeds(above)):
            above = other.above
        if other.at_most and (at_most is None or at_most.exceeds(other.at_most)):
            at_most = other.at_most
        span = Condition(self.column, above=above, at_most=at_most, null=null)
        without = dict.fromkeys(self.without + other.without)
        return replace(span, without=tuple(filter(span._in_range, without)))


Rule = tuple[Condition, ...]
"""Conditions that all hold, at most one for each column."""


def narrowed(rule: Rule, condition: Condition) -> Rule:
    """The rule with one more condition, merged into any that it has on the same column."""
    name = condition.column.name
    if all(held.column.name != name for held in rule):
        return (*rule, condition)
    return tuple(held & condition if held.column.name == name else held for held in rule)
