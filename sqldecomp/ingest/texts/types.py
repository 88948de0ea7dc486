"""The type that each column gets from the forms of all its values, and what that assumes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from enum import Enum

from sqlglot import exp

from sqldecomp.ingest.texts.forms import (
    DECIMAL_DIGITS,
    FormCounts,
    TextForm,
    local_date,
    matches_any,
    parsed,
    trimmed,
)
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

WIDER = {Type.INTEGER: Type.FLOAT64, Type.DATE: Type.TIMESTAMP}
"""The changes of type after which every rule still means what it meant."""

_INTEGERS = {TextForm.INTEGER, TextForm.LONG_INTEGER}
_UNCLEAR = {TextForm.INTEGER, TextForm.POINT_OR_GROUP, TextForm.COMMA_OR_GROUP}
_GROUPING_COMMAS = {TextForm.COMMA_OR_GROUP, TextForm.GROUPED_BY_COMMAS, TextForm.GROUPED_POINT}
_WITH_MARK = {
    ".": _UNCLEAR | _GROUPING_COMMAS | {TextForm.POINT, TextForm.POWER_OR_CODE, TextForm.INFINITY},
    ",": _UNCLEAR | {TextForm.COMMA, TextForm.GROUPED_BY_POINTS},
}
_ORDERS = {"dmy": TextForm.DAY_FIRST, "mdy": TextForm.MONTH_FIRST, "ymd": TextForm.YEAR_FIRST}
_WITH_ORDER = {
    "dmy": {
        TextForm.ANY_FIRST,
        TextForm.EITHER_FIRST,
        TextForm.YEAR_OR_DAY_FIRST,
        TextForm.DAY_FIRST,
    },
    "mdy": {TextForm.ANY_FIRST, TextForm.EITHER_FIRST, TextForm.MONTH_FIRST},
    "ymd": {TextForm.ANY_FIRST, TextForm.YEAR_OR_DAY_FIRST, TextForm.YEAR_FIRST},
}
_MOMENTS = {TextForm.DATE, TextForm.TIMESTAMP, TextForm.TIMESTAMPTZ}
NUMERIC = _INTEGERS.union(*_WITH_MARK.values())
DATED = _MOMENTS.union({TextForm.NAMED_MONTH}, *_WITH_ORDER.values())
LOCAL = _GROUPING_COMMAS.union({TextForm.COMMA, TextForm.GROUPED_BY_POINTS}, *_WITH_ORDER.values())
"""The forms that show, or depend on, where a file was written."""
_VERSION_NAME = re.compile(r"(?<![A-Za-z])(?i:version|ver|release)s?(?![a-z])|[a-z]Version")
_WORDS = {TextForm.WORDS, TextForm.YES_NO, TextForm.CODE, TextForm.TOTAL}
_MOST_WORDS = 0.1
# The forms that a type reads with no assumption. The narrower type comes first.
_STANDARD = {
    Type.INTEGER: _INTEGERS,
    Type.BOOLEAN: {TextForm.BOOLEAN},
    Type.TIME: {TextForm.TIME},
    Type.DATE: {TextForm.DATE},
    Type.TIMESTAMP: {TextForm.DATE, TextForm.TIMESTAMP},
    Type.TIMESTAMPTZ: _MOMENTS,
    Type.FLOAT64: {
        TextForm.INTEGER,
        TextForm.POINT,
        TextForm.POINT_OR_GROUP,
        TextForm.POWER_OR_CODE,
    },
}


class Remark(Enum):
    """What is said of a column. {} stands for all those of which it is said."""

    DECIMAL_COMMA = "Read the comma as a decimal mark in {}. --decimal changes that."
    DECIMAL_POINT = "Read the point as a decimal mark in {}. --decimal changes that."
    THOUSANDS = "Read 1,234 as 1234 in {}. --decimal changes that."
    POINT_THOUSANDS = "Read 1.234 as 1234 in {}. --decimal changes that."
    UNCLEAR_MARK = "Kept as text, since the comma may be a decimal mark: {}. Pass --decimal."
    ROUNDED = "Rounded to the 17 digits that a float keeps: {}."
    VERSIONS = (
        "Kept as text, since 1.10 may be another version than 1.1: {}. --decimal changes that."
    )
    MERGED = "Read the likes of 1.5 and 1.50 as one number in {}."
    YEAR_FIRST = "Read dates as year, month, day in {}."
    UNCLEAR_YEAR = "Kept as text, since year or day may come first: {}. Pass --dates ymd or dmy."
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
    order: TextForm | None = None
    forms: Set[TextForm] = frozenset()
    """The column's forms that have the type."""
    scale: int = 0
    """The digits after the point of a DECIMAL."""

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
        value = parsed(
            local_date(value, self.order) if self.order else value, self.type, self.scale
        )
        if self.remark is Remark.UTC:
            # A cast would read them in the zone of the user's connection.
            utc = build.call("TIMEZONE", build.string("UTC"), parsed(bare, Type.TIMESTAMP))
            value = build.when(matches_any(bare, {TextForm.TIMESTAMPTZ}), value, utc)
        if not self.misfits(counts):
            return value
        return build.when(matches_any(bare, self.forms) if self.forms else exp.false(), value)


def choose_types(
    columns: Mapping[str, FormCounts],
    known: Mapping[str, Type],
    given: ReadOptions,
    saved: ReadOptions,
    *,
    sets_aside: bool = False,
    style: "Style | None" = None,
) -> tuple[dict[str, Conversion], ReadOptions]:
    """Return each column's conversion, and the options by which to read later files alike.

    `known` holds the types that a table or a tree has for the columns already. `sets_aside` says
    that a value of another type has a place to go, as `#text` is for records.
    """
    style = style or Style.shown(columns, known, given, saved, ",")
    convert = style.convert_most if sets_aside else style.convert_all
    chosen = {}
    for name, counts in columns.items():
        found = convert(counts, known.get(name))
        if found.type is Type.FLOAT64 and not found.mark:
            if name not in known and not given.decimal and _are_versions(name, counts):
                found = Conversion(remark=Remark.VERSIONS)
            elif not found.remark and any(text + "0" in counts.tenths for text in counts.tenths):
                found = replace(found, remark=Remark.MERGED)
        chosen[name] = found
    respelled = any(conversion.remark in _RESPELLED for conversion in chosen.values())
    shown = ReadOptions(decimal=style.mark if respelled else None, dates=style.order)
    return chosen, given.over(shown.over(saved))


def remarks(conversions: Iterable[tuple[str, Conversion]]) -> Iterator[str]:
    """Say what was assumed, and of which columns."""
    said = dict.fromkeys((name, found.remark) for name, found in conversions)
    for remark in Remark:
        if names := [name for name, own in said if own is remark]:
            yield remark.value.format(listing(names, 4))


def kept_type(known: Type) -> Type:
    """Return the type in which texts are read for a column that exists already."""
    if known in _STANDARD:
        return known
    return Type.FLOAT64 if known in NUMBERS else Type.TEXT


@dataclass(frozen=True)
class Style:
    """How a file writes numbers and dates, for the columns whose own values leave it open."""

    mark: str | None
    order: str | None
    semicolons: bool

    @staticmethod
    def shown(
        columns: Mapping[str, FormCounts],
        known: Mapping[str, Type],
        given: ReadOptions,
        saved: ReadOptions,
        delimiter: str,
    ) -> "Style":
        """Take what the options say, or else what the columns show, or else earlier files."""
        free = [
            (c.forms.keys() - {TextForm.UNKNOWN}, c)
            for name, c in columns.items()
            if known.get(name) is not Type.TEXT
        ]
        # 10.100.100.100 is no sign of decimal commas.
        mark = _shown(_fitting(f - {TextForm.GROUPED_BY_POINTS}, _WITH_MARK) for f, _ in free)
        pointed = any(
            f <= _WITH_MARK["."] and f & {TextForm.POINT, TextForm.POINT_OR_GROUP} for f, _ in free
        )
        commas = [counts for forms, counts in free if TextForm.COMMA in forms]
        # Decimal commas are rare between commas and in records, so there 1,2 beside 1.250 is a
        # list. Between semicolons they are usual. Elsewhere a value such as 0,5 must show them.
        lists = delimiter == "," or (delimiter != ";" and not any(c.unlisted for c in commas))
        if pointed and commas and lists:
            mark = saved.decimal or "."
        order = given.dates or _shown(_orders(*column) for column in free) or saved.dates
        return Style(given.decimal or mark or saved.decimal, order, delimiter == ";")

    def convert_all(self, counts: FormCounts, known: Type | None) -> Conversion:
        """Find the type that all the values have, markers apart."""
        return self._convert(set(counts.forms), counts, known)

    def convert_most(self, counts: FormCounts, known: Type | None) -> Conversion:
        """Leave out a few words, or all that lacks a known type, which rules may depend on."""
        forms = set(counts.forms) - {TextForm.INFINITY, TextForm.UNKNOWN}
        if known is Type.DECIMAL:
            found = self._convert(forms & NUMERIC, counts, known)
            fits = found.type is not Type.TEXT
            return found if fits else self._convert(forms & _STANDARD[Type.FLOAT64], counts, known)
        if known is None or (known := kept_type(known)) is Type.TEXT:
            words = sum(counts.forms[form] for form in _WORDS)
            few = words <= _MOST_WORDS * (counts.forms.total() + counts.markers.total())
            return self._convert(forms - _WORDS if few else forms, counts, known)
        family = NUMERIC if known in NUMBERS else DATED
        found = self._convert(forms & family, counts, known)
        if forms & family and found.type in (known, WIDER.get(known), Type.DECIMAL):
            return found
        return self._convert(forms & _STANDARD[known], counts, known)

    def _convert(self, forms: set[TextForm], counts: FormCounts, known: Type | None) -> Conversion:
        if known is Type.TEXT or forms == {TextForm.INFINITY}:
            found = Conversion()
        elif (
            (known is Type.DECIMAL and forms <= _INTEGERS)
            or (known in _STANDARD and not forms)
            or (known is Type.BOOLEAN and forms <= {TextForm.BOOLEAN, TextForm.YES_NO})
        ):
            found = Conversion(known)
        elif forms <= NUMERIC | {TextForm.DIGITS} and not forms <= _INTEGERS:
            found = _exact(self._numbers(forms, known), forms, counts, known)
        elif forms and (type := next((t for t, f in _STANDARD.items() if forms <= f), None)):
            unzoned = Type.TIMESTAMPTZ in (type, known) and forms & _STANDARD[Type.TIMESTAMP]
            found = Conversion(Type.TIMESTAMPTZ, Remark.UTC) if unzoned else Conversion(type)
        elif forms and forms <= DATED:
            found = self._dates(forms, counts)
        else:
            amounts = TextForm.AMOUNT in forms and forms <= NUMERIC | {TextForm.AMOUNT}
            found = Conversion(remark=Remark.AMOUNTS if amounts else None)
        if known and WIDER.get(found.type) is known and TextForm.LONG_INTEGER not in forms:
            found = replace(found, type=known)
        return replace(found, forms=frozenset(forms))

    def _numbers(self, forms: set[TextForm], type: Type | None) -> Conversion:
        known = type in NUMBERS
        coded = forms <= {TextForm.INTEGER, TextForm.POWER_OR_CODE} and not known
        if (
            coded
            or TextForm.DIGITS in forms
            or (TextForm.LONG_INTEGER in forms and type is not Type.DECIMAL)
        ):
            return Conversion(remark=Remark.CODES)
        mark, commas = self.mark, forms & _GROUPING_COMMAS
        marks = _fitting(forms - _INTEGERS, _WITH_MARK)
        if len(marks) == 2:
            if mark is None and commas and not self.semicolons:
                return Conversion(remark=Remark.UNCLEAR_MARK)
            marks = [mark or ("," if commas else ".")]
        # Beside decimal points, 1,2 is more likely a list.
        elif marks == [","] and mark != "," and (mark or TextForm.COMMA not in forms) and not known:
            marks = []
        if marks == [","]:
            if forms <= {TextForm.INTEGER, TextForm.POINT_OR_GROUP, TextForm.GROUPED_BY_POINTS}:
                return Conversion(Type.INTEGER, Remark.POINT_THOUSANDS, ",")
            return Conversion(Type.FLOAT64, Remark.DECIMAL_COMMA, ",")
        if not marks:
            return Conversion(remark=Remark.UNCLEAR_MARK if TextForm.COMMA in forms else None)
        if commas:
            whole = forms <= {TextForm.INTEGER, TextForm.COMMA_OR_GROUP, TextForm.GROUPED_BY_COMMAS}
            return Conversion(Type.INTEGER if whole else Type.FLOAT64, Remark.THOUSANDS, ".")
        unclear = self.semicolons and mark is None and forms <= _UNCLEAR
        return Conversion(Type.FLOAT64, Remark.DECIMAL_POINT if unclear else None)

    def _dates(self, forms: set[TextForm], counts: FormCounts) -> Conversion:
        type = Type.TIMESTAMP if counts.timed else Type.DATE
        if forms == {TextForm.NAMED_MONTH}:
            return Conversion(type, order=TextForm.NAMED_MONTH)
        orders = _fitting(forms, _WITH_ORDER)
        if not orders:
            return Conversion(remark=Remark.MIXED_ORDER)
        if self.order in orders:
            orders = [self.order]
        elif len(orders := _orders(forms, counts)) > 1:
            return Conversion(
                remark=Remark.UNCLEAR_ORDER if "mdy" in orders else Remark.UNCLEAR_YEAR
            )
        return Conversion(type, Remark[_ORDERS[orders[0]].name], order=_ORDERS[orders[0]])


def _exact(
    found: Conversion, forms: set[TextForm], counts: FormCounts, known: Type | None
) -> Conversion:
    """Make it a DECIMAL if a float would round some value, or if the column is one already."""
    if found.type is not Type.FLOAT64:
        return found
    # Integers, grouped or not, are not measured, and have up to 15 digits.
    whole = max(counts.whole - 1, 15 if forms - {TextForm.POINT, TextForm.POINT_OR_GROUP} else 0)
    fits = whole + counts.scale <= DECIMAL_DIGITS and TextForm.INFINITY not in forms
    if fits and (known is Type.DECIMAL or (counts.rounded and not counts.scientific)):
        return replace(found, type=Type.DECIMAL, scale=counts.scale)
    return replace(found, remark=found.remark or Remark.ROUNDED) if counts.rounded else found


def _are_versions(name: str, counts: FormCounts) -> bool:
    """Tell by the name, or by 1.10 beside 1.1 or 1.9, which no program prints for numbers."""
    padded = {text for text in counts.tenths if text.endswith("0")}
    if _VERSION_NAME.search(name):
        return bool(padded)
    # People type both 2.5 and 2.50 for a price.
    twins = any(text[:-1] in counts.tenths for text in padded if not text.endswith(".50"))
    tenth = any(text[:-2] + "9" in counts.tenths for text in padded if text.endswith(".10"))
    return (twins or tenth) and not counts.measured


def _orders(forms: set[TextForm], counts: FormCounts) -> list[str]:
    """List the orders that the dates fit. Days vary more than years, so 24 may be a day."""
    orders = _fitting(forms, _WITH_ORDER)
    if forms and "dmy" in orders and "ymd" in orders:
        firsts, lasts = zip(*counts.ends, strict=True)
        lead = (max(firsts) - min(firsts)) - (max(lasts) - min(lasts))
        # The last days of some months vary little, too.
        if lead >= (1 if max(lasts) < 28 else 10):
            orders.remove("ymd")
    return orders


def _fitting(forms: set[TextForm], ways: Mapping[str, set[TextForm]]) -> list[str]:
    return [way for way, fitting in ways.items() if forms <= fitting]


def _shown(columns: Iterable[list[str]]) -> str | None:
    """Return the way of writing that some columns fit alone, unless others show its rival."""
    shown = {ways[0] for ways in columns if len(ways) == 1}
    return shown.pop() if len(shown) == 1 else None
