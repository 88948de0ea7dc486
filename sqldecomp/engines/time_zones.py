"""Tying the user's conditions to this session's time zone, so that every reader gets their rows.

`at < '2024-01-02'` gets the instant that it means here, and `DATE(at)` this zone's clock. The
rest of the text stays as it was written.
"""

import re
from collections.abc import Iterator, Sequence

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.model.columns import Column
from sqldecomp.model.values import INSTANTS, Type, parse
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.render import fill, render
from sqldecomp.sqlgen.values import as_text, literal

_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ, exp.NullSafeNEQ)
_CHOICES = (exp.Coalesce, exp.Greatest, exp.Least, exp.Nullif)
_DATE = re.compile(r"\d{4}|\d+[-/.]\d+[-/.]\d+")
_OFFSET = re.compile(r"(?i):\d\d(\.\d+)? ?([+-]\d[\d:]*|Z|UTC)$")
_ZONE_FORMAT = re.compile(r"%[zZ]|TZ|OF")
_NOW = re.compile(r"(?i)\b(current_|local|utc_|now\b|today\b|tomorrow\b|yesterday\b|curdate)")
_READS_THE_CLOCK = re.compile(
    r"(?i)(extract|date_?part|date_?trunc|date|time|to_char|strftime|date_format|last_day|year"
    r"|yearweek|quarter|month|monthname|week|weekday|weekofyear|day|dayname|dayof\w+|iso\w+|hour"
    r"|minute)\("
)
_ABSOLUTE = re.compile(r"(?i)\b(epoch|timezone)")


def pinned_to_zone(session: Session, sql: str, columns: Sequence[Column]) -> str:
    """Rewrite the parts of a condition, or of a query's conditions, that depend on the zone."""
    types: dict[str, set[Type]] = {}
    for column in columns:
        types.setdefault(column.name.casefold(), set()).add(column.type)
    tree = usersql.parsed(sql, session.dialect)
    if tree is None or "instant" not in session.dialect.catalog:
        return sql
    pinner = _Pinner(session, types)
    changes = [
        change
        for column in tree.find_all(exp.Column)
        if pinner.is_zoned(column)
        and (not column.parent_select or column.find_ancestor(exp.Where, exp.Join))
        for change in pinner.changes(column)
    ]
    return usersql.with_parts_replaced(sql, changes, session.dialect)


class _Pinner:
    def __init__(self, session: Session, types: dict[str, set[Type]]) -> None:
        self._session = session
        self._dialect = session.dialect
        self._types = types

    def is_zoned(self, column: exp.Column) -> bool:
        return self._types.get(column.name.casefold()) == {Type.TIMESTAMPTZ}

    def changes(self, column: exp.Column) -> Iterator[tuple[Expr, Expr]]:
        """Follow a zoned column up to what is done with it."""
        value: Expr = column
        constants: list[Expr] = []
        while (parent := value.parent) and _stays_zoned(parent):
            if isinstance(parent, _CHOICES):
                constants += parent.iter_expressions()
            value = parent
        if isinstance(parent, (*_COMPARISONS, exp.Between, exp.In)):
            others = [side for side in parent.iter_expressions() if side is not value]
            if any(map(self._is_local_column, others)):
                yield from self._on_this_clock(value)
                return
            constants += others
        elif parent and self._reads_the_clock(value):
            yield from self._on_this_clock(value)
            return
        for constant in filter(self._is_local_constant, constants):
            yield from self._as_instant(constant)

    def _is_local_column(self, node: Expr) -> bool:
        types = [self._types.get(c.name.casefold(), set()) for c in node.find_all(exp.Column)]
        times = set().union(*types) & INSTANTS
        may_gain_a_zone = node.find(exp.Func, exp.AtTimeZone)
        return bool(times) and Type.TIMESTAMPTZ not in times and not may_gain_a_zone

    def _is_local_constant(self, node: Expr) -> bool:
        texts = [part.name for part in node.find_all(exp.Literal)]
        if node.find(exp.Column, exp.Query) or _NOW.search(self._text(node)):
            return False
        return any(map(_DATE.search, texts)) and not any(map(_OFFSET.search, texts))

    def _reads_the_clock(self, value: Expr) -> bool:
        """Tell whether the value is taken apart, or made a date or a text."""
        user = value.parent
        assert user
        test = user.find_ancestor(exp.Predicate) or user
        texts = [part.name for part in test.find_all(exp.Literal)]
        if any(_OFFSET.search(text) or _ZONE_FORMAT.search(text) for text in texts):
            return False  # It needs the offset, which the clock does not show.
        if isinstance(user, exp.Cast):
            return not user.to.is_type(
                exp.DType.TIMESTAMPTZ, exp.DType.TIMESTAMPLTZ, exp.DType.TIMETZ
            )
        # sqlglot may put a conversion between a function and its argument.
        if isinstance(user, exp.Date | exp.TsOrDsToDate | exp.TsOrDsToTimestamp | exp.Like):
            return True
        text = self._text(user)
        if not isinstance(user, exp.Func) or not _READS_THE_CLOCK.match(text):
            return False
        if isinstance(user, exp.DateTrunc | exp.TimestampTrunc):
            # Its result loses the zone too, so whatever it is compared with must have none.
            zoned = (c for c in test.find_all(exp.Column) if self.is_zoned(c))
            return not (
                user.args.get("zone")
                or _NOW.search(self._text(test))
                or any(
                    not isinstance(c.parent, type(user)) and c.parent is not value for c in zoned
                )
            )
        return not _ABSOLUTE.search(text.replace(self._text(value), ""))

    def _as_instant(self, constant: Expr) -> Iterator[tuple[Expr, Expr]]:
        dialect, zoned = self._dialect, Type.TIMESTAMPTZ
        column = Column(name="", type=zoned, engine_type="", base="", presence="", group="")
        instant = fill(dialect.catalog["instant"], dialect, value=constant)
        [[text]] = self._session.fetch(build.select([as_text(instant, column, dialect)]))
        # Outside the years that its columns can hold, an engine may answer NULL or 0.
        if text and text.strip("0."):
            yield constant, literal(parse(zoned, text), column, dialect)

    def _on_this_clock(self, value: Expr) -> Iterator[tuple[Expr, Expr]]:
        if template := self._dialect.catalog.get("local_time"):
            [[zone]] = self._session.catalog("time_zone")
            yield value, fill(template, self._dialect, value=value, zone=build.string(zone))

    def _text(self, node: Expr) -> str:
        return render(node.copy(), self._dialect)


def _stays_zoned(node: Expr) -> bool:
    if isinstance(node, exp.Add | exp.Sub):
        return any(isinstance(side, exp.Interval) for side in node.iter_expressions())
    return isinstance(node, (exp.Paren, *_CHOICES))
