"""Conditions on one column."""

from collections.abc import Hashable, Iterable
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
    folded: bool = False
    """It tests the column's text in lower case, and without the spaces around it."""

    @staticmethod
    def equal_to(column: Column, value: Value | None) -> "Condition":
        return Condition(column, only=() if value is None else (value,), null=value is None)

    @staticmethod
    def among(
        column: Column, values: Iterable[Value], *, null: bool = False, folded: bool = False
    ) -> "Condition":
        return Condition(column, only=tuple(values), null=null, folded=folded)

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
    def admits_no_value(self) -> bool:
        return self.only == ()

    @property
    def is_range(self) -> bool:
        return bool(self.above or self.at_most)

    @property
    def bounded(self) -> tuple[bool, bool]:
        """Whether it has a lower bound, and an upper one."""
        return bool(self.above), bool(self.at_most)

    def with_null(self, null: bool) -> "Condition":
        return replace(self, null=null)

    def cut_at(self, threshold: Value) -> "Condition":
        """The lower side of a split by a threshold, with the threshold moved."""
        return replace(self, at_most=threshold)

    def breaches(self) -> list["Condition"]:
        """The ways not to meet it."""
        if not self.is_range:
            return [self.complement()]
        outside = [Condition(self.column, at_most=self.above)] * bool(self.above)
        outside += [Condition(self.column, above=self.at_most)] * bool(self.at_most)
        outside += [Condition(self.column, only=self.without)] * bool(self.without)
        return [outside[0].with_null(not self.null), *outside[1:]]

    def complement(self) -> "Condition":
        """The other side of a split, which tests either values or one threshold."""
        other = Condition(self.column, null=not self.null, folded=self.folded)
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

    def as_stored(self) -> list["Condition"]:
        """Conditions on the stored values, one of which holds, where some stand for NULL."""
        nulls, column = self.column.nulls, replace(self.column, nulls=())
        bare = replace(self, column=column)
        if self.only is not None:
            return [replace(bare, only=self.only + nulls * self.null)]
        admitted = tuple(filter(self.admits, nulls))
        if not self.null:
            return [replace(bare, without=self.without + admitted)]
        missed = [value for value in nulls if value not in admitted]
        return [bare, Condition.among(column, missed)] if missed else [bare]

    def on(self, column: Column) -> "Condition":
        return replace(self, column=column)

    def tests_same_as(self, other: "Condition") -> bool:
        return (self.column.name, self.folded) == (other.column.name, other.folded)

    def meaning(self, *, thresholds: bool = True) -> Hashable:
        """Return what is equal in two trees' conditions if they take the same rows."""

        def texts(values: Iterable[Value]) -> frozenset[str]:
            return frozenset(value.text for value in values)

        bounds = tuple(b and (b.text if thresholds else True) for b in (self.above, self.at_most))
        values = (self.only is None, texts(self.mentioned), texts(self.column.nulls))
        return self.column.name, self.folded, self.null, values, bounds

    def implies(self, other: "Condition") -> bool:
        if not self.tests_same_as(other) or self.column.type is not other.column.type:
            return False
        return (self & other).meaning() == self.meaning()

    @property
    def bounds(self) -> tuple[Value | None, Value | None]:
        return self.above, self.at_most

    @property
    def thresholds(self) -> list[Value]:
        return [bound for bound in self.bounds if bound]

    def range_and_ends(self) -> list["Condition"]:
        """Return its range alone, then only the lower bound, then only the upper."""
        spans = ((self.above, self.at_most), (self.above, None), (None, self.at_most))
        return [Condition.between(self.column, *span) for span in spans]

    def with_threshold_moved(self, old: Value, new: Value) -> "Condition":
        above, at_most = (new if bound == old else bound for bound in (self.above, self.at_most))
        return replace(self, above=above, at_most=at_most)

    def excludes(self, other: "Condition") -> bool:
        """Whether no row can meet both."""
        if self.tests_same_as(other):
            return (self & other).never_holds
        folded, plain = (self, other) if self.folded else (other, self)
        if (
            self.column.name != other.column.name
            or plain.only is None
            or (self.null and other.null)
        ):
            return False
        # Outside ASCII, or under a collation, only the engine knows what a text folds to.
        texts = (value.text for value in plain.only + folded.mentioned)
        sure = not plain.column.loose and all(map(str.isascii, texts))
        return sure and not any(map(folded.admits, plain.only))

    @property
    def never_holds(self) -> bool:
        return not self.null and (self.only == () or self._has_empty_range)

    @property
    def _has_empty_range(self) -> bool:
        return bool(self.above and self.at_most and not self.at_most.exceeds(self.above))

    @property
    def always_holds(self) -> bool:
        return self.null and self.only is None and not (self.without or self.is_range)

    @property
    def admits_unseen(self) -> bool:
        """Whether it takes whatever values it does not name."""
        return self.only is None and not self.is_range and bool(self.without)

    def admits(self, value: Value) -> bool:
        if self.folded:
            value = replace(value, text=value.text.strip(" ").lower())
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
                return Condition(self.column, only=only, null=null, folded=self.folded)
        above, at_most = self.above, self.at_most
        if other.above and (above is None or other.above.exceeds(above)):
            above = other.above
        if other.at_most and (at_most is None or at_most.exceeds(other.at_most)):
            at_most = other.at_most
        span = replace(self, above=above, at_most=at_most, null=null)
        without = dict.fromkeys(self.without + other.without)
        return replace(span, without=tuple(filter(span._in_range, without)))

    def joined_with(self, other: "Condition") -> "Condition | None":
        """One condition for the rows of either, if there is such a one."""
        if not self.tests_same_as(other):
            return None
        null = self.null or other.null
        if self.only is not None and other.only is not None:
            return replace(self, only=tuple(dict.fromkeys(self.only + other.only)), null=null)
        for one, two in ((self, other), (other, self)):
            if one.only is not None and all(map(two._in_range, one.only)):
                without = tuple(value for value in two.without if value not in one.only)
                return replace(two, without=without, null=null)
            if one._has_empty_range:
                return two.with_null(null)
            if one.at_most and one.at_most == two.above and not two._has_empty_range:
                without = one.without + two.without
                return replace(one, at_most=two.at_most, without=without, null=null)
        return None
