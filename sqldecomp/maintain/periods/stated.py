"""Reading, from a user's --where, the ends that it puts on the time column."""

import re
from collections.abc import Iterator
from datetime import datetime

from sqlglot import exp

from sqldecomp.model.history import DAY, Clock, given_time
from sqldecomp.model.tree import Tree
from sqldecomp.sqlgen import usersql
from sqldecomp.sqlgen.dialect import Dialect

Ends = tuple[datetime | None, datetime | None]
"""The first moment, and the first that is no longer included."""
_TO_DAYS = (exp.Date, exp.TsOrDsToDate, exp.DateTrunc, exp.TimestampTrunc)
_A_DAY = re.compile(r"\d{4}-?\d\d-?\d\d")


def stated_ends(where: str | None, clock: Clock, tree: Tree, dialect: Dialect) -> Ends:
    """Give the ends that plain comparisons state, as in `time >= '2025-01-31' AND …`."""
    condition = usersql.parsed(where, dialect) if where else None
    starts, ends = [], []
    for operator, subject, bound in _comparisons(condition) if condition else ():
        literal = bound.this if isinstance(bound, exp.Cast) else bound
        text = literal.name.rstrip("%") if isinstance(literal, exp.Literal) else ""
        read = usersql.columns_in(subject.sql(dialect.syntax), tree, dialect)
        if not (at := given_time(text)) or read != {clock.column.name}:
            continue
        # `time <= '2025-01-31'` has that day only if it compares days, and not timestamps.
        by_days = clock.has_only_days or operator is exp.EQ or _gives_days(subject)
        after = at + DAY if by_days and _A_DAY.fullmatch(text) else at
        if operator in (exp.GTE, exp.EQ, exp.GT):
            starts.append(after if operator is exp.GT else at)
        if operator in (exp.LTE, exp.EQ, exp.LT):
            ends.append(at if operator is exp.LT else after)
    return max(starts, default=None), min(ends, default=None)


def _comparisons(condition: exp.Expr) -> Iterator[tuple[type[exp.Expr], exp.Expr, exp.Expr]]:
    """Yield the operator and both sides of each comparison that every chosen row meets."""
    condition = condition.unnest()
    if isinstance(condition, exp.And):
        yield from _comparisons(condition.left)
        yield from _comparisons(condition.right)
    elif isinstance(condition, exp.Between):
        yield exp.GTE, condition.this, condition.args["low"]
        yield exp.LTE, condition.this, condition.args["high"]
    elif isinstance(condition, exp.Like) and not condition.args.get("negate"):
        yield exp.EQ, condition.left, condition.right
    elif isinstance(condition, exp.EQ | exp.GT | exp.GTE | exp.LT | exp.LTE):
        yield type(condition), condition.left, condition.right


def _gives_days(subject: exp.Expr) -> bool:
    is_cast = isinstance(subject, exp.Cast) and subject.to.is_type("date")
    return is_cast or isinstance(subject, _TO_DAYS)
