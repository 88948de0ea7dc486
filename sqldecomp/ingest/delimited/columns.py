"""The type that each column gets from the looks of all its values, and what that assumes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum

from sqlglot import exp

from sqldecomp.ingest.delimited.census import Census
from sqldecomp.ingest.delimited.layout import Layout
from sqldecomp.ingest.delimited.looks import NOTHING, Look, among, moment, trimmed
from sqldecomp.model.read_options import Earlier, ReadOptions
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_INTEGERS = {Look.INTEGER, Look.LONG_INTEGER}
_UNCLEAR = {Look.INTEGER, Look.POINT_OR_GROUP, Look.COMMA_OR_GROUP}
_GROUPING_COMMAS = {Look.COMMA_OR_GROUP, Look.GROUPED_BY_COMMAS, Look.GROUPED_POINT}
_WITH_MARK = {
    ".": _UNCLEAR | _GROUPING_COMMAS | {Look.POINT, Look.LONG_FRACTION, Look.INFINITY},
    ",": _UNCLEAR | {Look.COMMA, Look.GROUPED_BY_POINTS},
}
_ORDERS = {"dmy": Look.DAY_FIRST, "mdy": Look.MONTH_FIRST}
_WITH_ORDER = {order: {Look.EITHER_FIRST, look} for order, look in _ORDERS.items()}
NUMERIC = _INTEGERS.union(*_WITH_MARK.values())
MOMENTS = {Look.DATE, Look.TIMESTAMP, Look.TIMESTAMPTZ}
LOCAL_DATES = {Look.NAMED_MONTH}.union(*_WITH_ORDER.values())
_PLAIN = {
    Type.INTEGER: _INTEGERS,
    Type.BOOLEAN: {Look.BOOLEAN},
    Type.TIME: {Look.TIME},
    Type.DATE: {Look.DATE},
    Type.TIMESTAMP: {Look.DATE, Look.TIMESTAMP},
    Type.TIMESTAMPTZ: MOMENTS,
}
_SQL_TYPES = {Type.INTEGER: "BIGINT", Type.FLOAT64: "DOUBLE"}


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
class Plan:
    type: Type = Type.TEXT
    remark: Remark | None = None
    mark: str | None = None
    """The decimal mark, if the numbers must be spelled anew."""
    order: Look | None = None
    nulls: tuple[str, ...] = ()


def plan(
    columns: Mapping[str, Census], given: ReadOptions, earlier: Earlier, layout: Layout
) -> tuple[dict[str, Plan], ReadOptions]:
    """Each column's plan, and the options by which to read later files alike."""
    known = {name.lower(): type for name, type in earlier.columns.items()}
    free = [set(c.looks) for name, c in columns.items() if known.get(name.lower()) is not Type.TEXT]
    # 10.100.100.100 is no sign of decimal commas.
    marks = _shown([looks - {Look.GROUPED_BY_POINTS} for looks in free], _WITH_MARK)
    orders = _shown(free, _WITH_ORDER)
    saved = earlier.options
    mark = given.decimal or (marks[0] if len(marks) == 1 else saved.decimal)
    order = given.dates or (orders[0] if len(orders) == 1 else saved.dates)
    plans = {
        name: _typed(census, known.get(name.lower()), mark, order, layout.delimiter == ";")
        for name, census in columns.items()
    }
    typed = [columns[name] for name, p in plans.items() if p.type is not Type.TEXT]
    markers = {text for census in typed for text in census.markers if text in NOTHING}
    markers |= set(saved.markers or ())
    # A database's dump writes \N, perhaps only in columns of text.
    dumped = sum(census.markers["\\N"] for census in columns.values())
    if dumped > 1 or (dumped and not layout.quoted):
        markers.add("\\N")
    told = given.over(saved).null
    for name, census in columns.items():
        nulls = set(census.markers)
        if plans[name].type is Type.TEXT:
            nulls &= set(told) if told else markers - _may_be_values(census)
        plans[name] = replace(plans[name], nulls=tuple(sorted(nulls)))
    remarks = {p.remark for p in plans.values()}
    found = ReadOptions(
        decimal=mark if remarks & _RESPELLED else None,
        dates=order,
        markers=tuple(sorted(markers)) or None,
    )
    return plans, given.over(found.over(saved))


def value(name: str, census: Census, plan: Plan) -> Expr:
    """The column's values, from its text."""
    text: Expr = build.column(name)
    bare = trimmed(text.copy()) if census.padded else text.copy()
    text = text if plan.type is Type.TEXT else bare.copy()
    if plan.nulls:
        text = build.when(among(bare, plan.nulls), exp.Null(), text)
    if plan.type is Type.TEXT:
        return text
    if plan.mark:
        marks = (",.", ".") if plan.mark == "," else (",", "")
        text = build.call("TRANSLATE", text, *map(build.string, marks))
    if plan.order:
        text = moment(text, plan.order)
    kind = exp.DataType.build(_SQL_TYPES.get(plan.type, plan.type.value), dialect="duckdb")
    return exp.Cast(this=text, to=kind)


def _shown(columns: list[set[Look]], ways: Mapping[str, set[Look]]) -> list[str]:
    """The ways of writing that some column shows, since it fits no other."""
    fitting = ([way for way, looks in ways.items() if column <= looks] for column in columns)
    return sorted({ways[0] for ways in fitting if len(ways) == 1})


def _may_be_values(census: Census) -> set[str]:
    """NA is Namibia or North America, unless the column's other values show that it is not."""
    coded = census.looks[Look.CODE] or not census.looks
    return {"NA"} if coded else set()


def _typed(
    census: Census, known: Type | None, mark: str | None, order: str | None, semicolons: bool
) -> Plan:
    looks = set(census.looks)
    if known is Type.TEXT or looks == {Look.INFINITY}:
        return Plan()
    if not looks:
        return Plan(known) if known in _PLAIN or known is Type.FLOAT64 else Plan()
    if known is Type.BOOLEAN and looks <= {Look.BOOLEAN, Look.YES_NO}:
        return Plan(known)
    if known is Type.FLOAT64 and looks == {Look.INTEGER}:
        return Plan(known)
    if type := next((type for type, fitting in _PLAIN.items() if looks <= fitting), None):
        mixed = type is Type.TIMESTAMPTZ and len(looks) > 1
        return Plan(type, Remark.UTC if mixed else None)
    if looks <= NUMERIC | {Look.DIGITS}:
        if looks & {Look.DIGITS, Look.LONG_INTEGER}:
            return Plan(remark=Remark.CODES)
        return _numbers(looks, mark, semicolons, known in NUMBERS)
    if looks <= LOCAL_DATES | MOMENTS:
        return _dates(looks, order, Type.TIMESTAMP if census.timed else Type.DATE)
    return Plan(remark=Remark.AMOUNTS if looks <= NUMERIC | {Look.AMOUNT} else None)


def _numbers(looks: set[Look], mark: str | None, semicolons: bool, known: bool) -> Plan:
    marks = [mark for mark, fitting in _WITH_MARK.items() if looks <= fitting]
    commas = looks & _GROUPING_COMMAS
    if len(marks) == 2:
        if mark is None and commas and not semicolons:
            return Plan(remark=Remark.UNCLEAR_MARK)
        marks = [mark or ("," if commas else ".")]
    # Beside decimal points, 1,2 is more likely a list.
    elif marks == [","] and mark != "," and (mark or Look.COMMA not in looks) and not known:
        marks = []
    if marks == [","]:
        whole = looks <= {Look.INTEGER, Look.POINT_OR_GROUP, Look.GROUPED_BY_POINTS}
        if whole:
            return Plan(Type.INTEGER, Remark.POINT_THOUSANDS, ",")
        return Plan(Type.FLOAT64, Remark.DECIMAL_COMMA, ",")
    if not marks:
        return Plan(remark=Remark.UNCLEAR_MARK if Look.COMMA in looks else None)
    if commas:
        whole = looks <= {Look.INTEGER, Look.COMMA_OR_GROUP, Look.GROUPED_BY_COMMAS}
        return Plan(Type.INTEGER if whole else Type.FLOAT64, Remark.THOUSANDS, ".")
    if Look.LONG_FRACTION in looks:
        return Plan(Type.FLOAT64, Remark.ROUNDED)
    unclear = semicolons and mark is None and looks <= _UNCLEAR
    return Plan(Type.FLOAT64, Remark.DECIMAL_POINT if unclear else None)


def _dates(looks: set[Look], order: str | None, type: Type) -> Plan:
    if looks == {Look.NAMED_MONTH}:
        return Plan(type, order=Look.NAMED_MONTH)
    orders = [order for order, fitting in _WITH_ORDER.items() if looks <= fitting]
    if not orders:
        return Plan(remark=Remark.MIXED_ORDER)
    if (order := orders[0] if len(orders) == 1 else order) is None:
        return Plan(remark=Remark.UNCLEAR_ORDER)
    remark = Remark.DAY_FIRST if order == "dmy" else Remark.MONTH_FIRST
    return Plan(type, remark, order=_ORDERS[order])
