"""Finding the time column, and the span of its values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.counting.history.days import Calendar
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column, Reading, Role, matching
from sqldecomp.model.history import DAY_WORDS, YEARS, Clock, time_in
from sqldecomp.model.names import name_words
from sqldecomp.model.values import INSTANTS, NUMBERS, Type, parse
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import holds_enum
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_text

_FILLED = 0.99
_STRAYS = 200
"""One row in so many, at each end, may be dated anyhow."""
_TRIES = 3
_TIME_WORDS = frozenset({"at", "on", "time", "timestamp", "tstamp", "ts", "datetime", "utc"})
_BY_PRECEDENCE = (
    frozenset({"event", "occurred", "created", "create", "creation", "logged", "log", "recorded"}),
    frozenset({"loaded", "load", "received", "ingested", "inserted", "extracted", "emitted"}),
)
_OF_SOMETHING_ELSE = "birth born dob due expires expiry until end first last previous next"


def obvious_calendar(
    session: Session, rows: Relation, size: int, surveys: Mapping[Column, Survey]
) -> Calendar | None:
    """Find the column that says when each row happened or came, where that is plain."""
    filled = [c for c, s in surveys.items() if s.present >= _FILLED * size and not s.personal]
    found = (calendar_of(session, rows, column) for column in likely_clocks(filled)[:_TRIES])
    return next(filter(None, found), None)


def likely_clocks(columns: Iterable[Column]) -> list[Column]:
    """Rank the columns that may say when a row happened or came. Of several others none is."""

    def precedence(column: Column) -> int:
        own = _words(column) - _TIME_WORDS - DAY_WORDS
        ranks = (n for n, words in enumerate(_BY_PRECEDENCE) if not own or own & words)
        return next(ranks, len(_BY_PRECEDENCE))

    def rank(column: Column) -> tuple[bool, int, int, bool]:
        has_only_days = column.type is Type.DATE or bool(_words(column) & DAY_WORDS)
        return bool(column.path), len(column.path), precedence(column), has_only_days

    times = [
        c
        for c in columns
        if _may_hold_times(c) and _words(c).isdisjoint(_OF_SOMETHING_ELSE.split())
    ]
    named = [column for column in times if precedence(column) < len(_BY_PRECEDENCE)]
    sure = [column for column in times if column.moves_on]
    return sorted(named, key=rank) or (sure if len(sure) == 1 else [])


def _words(column: Column) -> set[str]:
    return {*name_words(column.path[-1] if column.path else column.name)}


def _may_hold_times(column: Column) -> bool:
    """Tell a time by its type or its role, and a text or a number by its name."""
    if not _is_ordered(column) or (column.role_given and column.role is not Role.TIME):
        return False
    return column.moves_on or bool(_words(column) & (_TIME_WORDS | DAY_WORDS | {"created"}))


def _is_ordered(column: Column) -> bool:
    is_value = column.reading is Reading.VALUE and not holds_enum(column)
    return is_value and column.type in {*INSTANTS, *NUMBERS, Type.TEXT}


def named_calendar(
    name: str, columns: Sequence[Column], read: Callable[[Column], Calendar | None]
) -> Calendar:
    """Take the column of --time, or say why it won't do."""
    by_name = {column.name: column for column in columns}
    try:
        first, *others = matching(name, [*by_name])
    except InputError as error:
        raise InputError(f"--time needs a column that is in use: {error}") from None
    if others:
        raise InputError(f"--time {name} matches several columns; name one")
    if found := _is_ordered(by_name[first]) and read(by_name[first]):
        return found
    raise InputError(
        f"--time needs dates, timestamps, epochs, or texts such as 2025-01-31 and 20250131, and "
        f"{first} has none; name another column, or cast this one in a --query"
    )


def calendar_of(
    session: Session, rows: Relation, column: Column, most: int | None = None
) -> Calendar | None:
    """Read the ends of a column's values, or of its first `most`, and tell how they are written."""
    dialect, value = session.dialect, ref("v")
    values = build.select(
        [value], build.subquery(project(rows, {"v": column}), "source"), where=build.not_null(value)
    )
    in_order = exp.Order(expressions=[build.ascending(ref("v"))])
    places = [
        alias(exp.Window(this=exp.RowNumber(), order=in_order), "place"),
        alias(exp.Window(this=build.count()), "places"),
    ]
    timed = build.subquery(values.limit(most) if most else values, "timed")
    from_end = exp.Paren(this=exp.Sub(this=ref("places"), expression=ref("place")))

    def end(extreme: type[exp.Min | exp.Max], others: Expr) -> Expr:
        scaled = exp.Mul(this=others, expression=number(_STRAYS))
        inside = exp.GT(
            this=exp.Add(this=scaled, expression=number(_STRAYS)), expression=ref("places")
        )
        return as_text(extreme(this=build.when(inside, ref("v"))), column, dialect)

    from_start = exp.Paren(this=exp.Sub(this=ref("place"), expression=number(1)))
    ranked = build.subquery(build.select([ref("v"), *places], timed), "ranked")
    ends = build.select([end(exp.Min, from_start), end(exp.Max, from_end)], ranked)
    [texts] = session.query(rows, ends)
    low, high = (None if t is None else time_in(parse(column.type, str(t))) for t in texts)
    if not high or high[0].year not in YEARS:
        return None
    # Many rows may have 0 or '' for a time that is not known.
    start = low[0] if low and low[1] == high[1] else high[0].replace(year=YEARS[0], day=1)
    return Calendar(Clock(replace(column, edges=()), high[1]), start, high[0])
