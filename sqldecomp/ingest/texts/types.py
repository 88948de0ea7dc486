"""The type that each column gets from the forms of all its values, and what that assumes."""

from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from enum import Enum

from sqlglot import exp

from sqldecomp.ingest.texts.forms import Form, FormCounts, local_date, matches_any, parsed, trimmed
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

WIDER = {Type.INTEGER: Type.FLOAT64, Type.DATE: Type.TIMESTAMP}
"""The changes of type after which every rule still means what it meant."""

_INTEGERS = {Form.INTEGER, Form.LONG_INTEGER}
_UNCLEAR = {Form.INTEGER, Form.POINT_OR_GROUP, Form.COMMA_OR_GROUP}
_GROUPING_COMMAS = {Form.COMMA_OR_GROUP, Form.GROUPED_BY_COMMAS, Form.GROUPED_POINT}
_WITH_MARK = {
    ".": _UNCLEAR | _GROUPING_COMMAS | {Form.POINT, Form.POWER_OR_CODE, Form.INFINITY},
    ",": _UNCLEAR | {Form.COMMA, Form.GROUPED_BY_POINTS},
}
_ORDERS = {"dmy": Form.DAY_FIRST, "mdy": Form.MONTH_FIRST}
_WITH_ORDER = {order: {Form.EITHER_FIRST, form} for order, form in _ORDERS.items()}
_MOMENTS = {Form.DATE, Form.TIMESTAMP, Form.TIMESTAMPTZ}
NUMERIC = _INTEGERS.union(*_WITH_MARK.values())
DATED = _MOMENTS.union({Form.NAMED_MONTH}, *_WITH_ORDER.values())
_WORDS = {Form.WORDS, Form.YES_NO, Form.CODE, Form.TOTAL}
_MOST_WORDS = 0.1
# The forms that a type reads with no assumption. The narrower type comes first.
_STANDARD = {
    Type.INTEGER: _INTEGERS,
    Type.BOOLEAN: {Form.BOOLEAN},
    Type.TIME: {Form.TIME},
    Type.DATE: {Form.DATE},
    Type.TIMESTAMP: {Form.DATE, Form.TIMESTAMP},
    Type.TIMESTAMPTZ: _MOMENTS,
    Type.FLOAT64: {Form.INTEGER, Form.POINT, Form.POINT_OR_GROUP, Form.POWER_OR_CODE},
}


class Remark(Enum):
    """What is said of a column. {} stands for all those of which it is said."""

    DECIMAL_COMMA = "Read the comma as a decimal mark in {}. --decimal changes that."
    DECIMAL_POINT = "Read the point as a decimal mark in {}. --decimal changes that."
    THOUSANDS = "Read 1,234 as 1234 in {}. --decimal changes that."
    POINT_THOUSANDS = "Read 1.234 as 1234 in {}. --decimal changes that."
    UNCLEAR_MARK = "Kept as text, since the comma may be a decimal mark: {}. Pass --decimal."
    ROUNDED = "Rounded to the 17 digits that a float keeps: {}."
    DAY_FIRST = "Read dates as day, month, year in {}."
    MONTH_FIRST = "Read dates as month, day, year in {}."
    UNCLEAR_ORDER = "Kept as text, since day or month may come first: {}. Pass --dates dmy or mdy."
    MIXED_ORDER = "Kept as text, since the dates have several forms: {}."
    UTC = "Read times without an offset as UTC in {}."
    CODES = "Kept as text, since a number would lose leading zeros or digits: {}."
    AMOUNTS = "Kept as text, since the numbers have units, symbols or unusual signs: {}."


_RESPELLED = {Remark.DECIMAL_COMMA, Remark.THOUSANDS, Remark.POINT_THOUSANDS}


@dataclass(frozen=True)
class Conversion:
    """How one column's texts become values."""

    type: Type = Type.TEXT
    remark: Remark | None = None
    mark: str | None = None
    """The decimal mark, if the numbers must be spelled anew."""
    order: Form | None = None
    forms: Set[Form] = frozenset()
    """The column's forms that have the type."""

    def misfits(self, counts: FormCounts) -> int:
        """Count the values that lack the type, markers included."""
        others = sum(n for form, n in counts.forms.items() if form not in self.forms)
        return 0 if self.type is Type.TEXT else others + counts.markers.total()

    def value(self, text: Expr, counts: FormCounts) -> Expr:
        """Convert a text of the column. One that lacks the type gives NULL."""
        if self.type is Type.TEXT:
            return text
        value = bare = trimmed(text) if counts.padded else text
        if self.mark:
            marks = (",.", ".") if self.mark == "," else (",", "")
            value = build.call("TRANSLATE", bare.copy(), *map(build.string, marks))
        value = parsed(local_date(value, self.order) if self.order else value, self.type)
        if self.remark is Remark.UTC:
            # A cast would read them in the zone of the user's connection.
            utc = build.call("TIMEZONE", build.string("UTC"), parsed(bare, Type.TIMESTAMP))
            value = build.when(matches_any(bare, {Form.TIMESTAMPTZ}), value, utc)
        if not self.misfits(counts):
            return value
        return build.when(matches_any(bare, self.forms) if self.forms else exp.false(), value)


def choose_types(
    columns: Mapping[str, FormCounts],
    known: Mapping[str, Type],
    given: ReadOptions,
    saved: ReadOptions,
    *,
    delimiter: str = ",",
    sets_aside: bool = False,
) -> tuple[dict[str, Conversion], ReadOptions]:
    """Return each column's conversion, and the options by which to read later files alike.

    `known` holds the types that a table or a tree has for the columns already. `sets_aside` says
    that a value of another type has a place to go, as `#text` is for records.
    """
    free = [set(c.forms) for name, c in columns.items() if known.get(name) is not Type.TEXT]
    # 10.100.100.100 is no sign of decimal commas.
    mark = given.decimal or _shown([f - {Form.GROUPED_BY_POINTS} for f in free], _WITH_MARK)
    order = given.dates or _shown(free, _WITH_ORDER) or saved.dates
    pointed = any(f <= _WITH_MARK["."] and f & {Form.POINT, Form.POINT_OR_GROUP} for f in free)
    # Decimal commas are rare between commas and in records, so there 1,2 beside 1.250 is a list.
    if pointed and delimiter == "," and any(Form.COMMA in forms for forms in free):
        mark = given.decimal or saved.decimal or "."
    style = _Style(mark or saved.decimal, order, delimiter == ";")
    convert = style.convert_most if sets_aside else style.convert_all
    chosen = {name: convert(counts, known.get(name)) for name, counts in columns.items()}
    respelled = any(conversion.remark in _RESPELLED for conversion in chosen.values())
    shown = ReadOptions(decimal=style.mark if respelled else None, dates=order)
    return chosen, given.over(shown.over(saved))


def remarks(conversions: Mapping[str, Conversion]) -> Iterator[str]:
    """Say what was assumed, and of which columns."""
    for remark in Remark:
        if names := [name for name, found in conversions.items() if found.remark is remark]:
            yield remark.value.format(listing(names, 4))


def kept_type(known: Type) -> Type:
    """Return the type in which texts are read for a column that exists already."""
    if known in _STANDARD:
        return known
    return Type.FLOAT64 if known in NUMBERS else Type.TEXT


def _shown(columns: Collection[set[Form]], ways: Mapping[str, set[Form]]) -> str | None:
    """Return the way of writing that some columns fit alone, unless others show its rival."""
    fitting = ([way for way, forms in ways.items() if column <= forms] for column in columns)
    shown = {ways[0] for ways in fitting if len(ways) == 1}
    return shown.pop() if len(shown) == 1 else None


@dataclass(frozen=True)
class _Style:
    """How the files write numbers and dates, for the columns whose own values leave it open."""

    mark: str | None
    order: str | None
    semicolons: bool

    def convert_all(self, counts: FormCounts, known: Type | None) -> Conversion:
        """Find the type that all the values have, markers apart."""
        return self._convert(set(counts.forms), counts, known)

    def convert_most(self, counts: FormCounts, known: Type | None) -> Conversion:
        """Leave out a few words, or all that lacks a known type, which rules may depend on."""
        forms = set(counts.forms) - {Form.INFINITY}
        if known is None or (known := kept_type(known)) is Type.TEXT:
            words = sum(counts.forms[form] for form in _WORDS)
            few = words <= _MOST_WORDS * (counts.forms.total() + counts.markers.total())
            return self._convert(forms - _WORDS if few else forms, counts, known)
        family = NUMERIC if known in NUMBERS else DATED
        found = self._convert(forms & family, counts, known)
        if forms & family and found.type in (known, WIDER.get(known)):
            return found
        return self._convert(forms & _STANDARD[known], counts, known)

    def _convert(self, forms: set[Form], counts: FormCounts, known: Type | None) -> Conversion:
        if known is Type.TEXT or forms == {Form.INFINITY}:
            found = Conversion()
        elif (known in _STANDARD and not forms) or (
            known is Type.BOOLEAN and forms <= {Form.BOOLEAN, Form.YES_NO}
        ):
            found = Conversion(known)
        elif forms <= NUMERIC | {Form.DIGITS} and not forms <= _INTEGERS:
            found = self._numbers(forms, counts.rounded, known in NUMBERS)
        elif forms and (type := next((t for t, f in _STANDARD.items() if forms <= f), None)):
            unzoned = Type.TIMESTAMPTZ in (type, known) and forms & _STANDARD[Type.TIMESTAMP]
            found = Conversion(Type.TIMESTAMPTZ, Remark.UTC) if unzoned else Conversion(type)
        elif forms and forms <= DATED:
            found = self._dates(forms, Type.TIMESTAMP if counts.timed else Type.DATE)
        else:
            amounts = Form.AMOUNT in forms and forms <= NUMERIC | {Form.AMOUNT}
            found = Conversion(remark=Remark.AMOUNTS if amounts else None)
        if known and WIDER.get(found.type) is known and Form.LONG_INTEGER not in forms:
            found = replace(found, type=known)
        return replace(found, forms=forms)

    def _numbers(self, forms: set[Form], rounded: bool, known: bool) -> Conversion:
        coded = forms <= {Form.INTEGER, Form.POWER_OR_CODE} and not known
        if coded or forms & {Form.DIGITS, Form.LONG_INTEGER}:
            return Conversion(remark=Remark.CODES)
        mark, commas = self.mark, forms & _GROUPING_COMMAS
        marks = [mark for mark, fitting in _WITH_MARK.items() if forms <= fitting]
        if len(marks) == 2:
            if mark is None and commas and not self.semicolons:
                return Conversion(remark=Remark.UNCLEAR_MARK)
            marks = [mark or ("," if commas else ".")]
        # Beside decimal points, 1,2 is more likely a list.
        elif marks == [","] and mark != "," and (mark or Form.COMMA not in forms) and not known:
            marks = []
        if marks == [","]:
            if forms <= {Form.INTEGER, Form.POINT_OR_GROUP, Form.GROUPED_BY_POINTS}:
                return Conversion(Type.INTEGER, Remark.POINT_THOUSANDS, ",")
            return Conversion(Type.FLOAT64, Remark.DECIMAL_COMMA, ",")
        if not marks:
            return Conversion(remark=Remark.UNCLEAR_MARK if Form.COMMA in forms else None)
        if commas:
            whole = forms <= {Form.INTEGER, Form.COMMA_OR_GROUP, Form.GROUPED_BY_COMMAS}
            return Conversion(Type.INTEGER if whole else Type.FLOAT64, Remark.THOUSANDS, ".")
        if rounded:
            return Conversion(Type.FLOAT64, Remark.ROUNDED)
        unclear = self.semicolons and mark is None and forms <= _UNCLEAR
        return Conversion(Type.FLOAT64, Remark.DECIMAL_POINT if unclear else None)

    def _dates(self, forms: set[Form], type: Type) -> Conversion:
        if forms == {Form.NAMED_MONTH}:
            return Conversion(type, order=Form.NAMED_MONTH)
        orders = [order for order, fitting in _WITH_ORDER.items() if forms <= fitting]
        if not orders:
            return Conversion(remark=Remark.MIXED_ORDER)
        if (order := orders[0] if len(orders) == 1 else self.order) is None:
            return Conversion(remark=Remark.UNCLEAR_ORDER)
        remark = Remark.DAY_FIRST if order == "dmy" else Remark.MONTH_FIRST
        return Conversion(type, remark, order=_ORDERS[order])
