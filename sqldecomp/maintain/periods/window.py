"""The rows that --since, --until, --last and --where choose."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial

from sqlglot import exp

from sqldecomp.counting.history.clock import calendar_of, likely_clocks, named_calendar
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model.history import DAY, NATIVE, Clock, given_time, midnight, now, parse_seconds
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import INSTANTS
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.columns import read
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.values import literal

Moment = str | date | datetime
_ROWS_THAT_SHOW_A_LAYOUT = 1000


@dataclass(frozen=True)
class Window:
    where: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    """It is not included."""
    time: str | None = None
    """The column of --time."""
    up_to_now: bool = False
    """Rows are due until this moment, though those with later times count too."""

    @staticmethod
    def of(
        where: str | None,
        since: Moment | None = None,
        until: Moment | None = None,
        last: str | timedelta | None = None,
        time: str | None = None,
    ) -> "Window":
        start, end = _moment("--since", since), _moment("--until", until)
        if last is not None:
            if start:
                raise InputError("--since and --last both say where the window starts; give one")
            length = last if isinstance(last, timedelta) else parse_seconds("--last", last)
            length = length if isinstance(length, timedelta) else timedelta(seconds=length)
            if not timedelta(0) < length < 100 * 365 * DAY:
                raise InputError("--last must be above 0 and under 100 years, as in 24h")
            start = (end or now()).replace(microsecond=0) - length
        if start and end and start >= end:
            raise InputError("--until is not included, and so must be later than --since")
        return Window(where, start, end, time, last is not None and not end)

    @property
    def has_range(self) -> bool:
        return bool(self.since or self.until)

    def ends_on(self, clock: Clock) -> tuple[datetime | None, datetime | None]:
        """Give its ends. On a column of days, it has each day that it touches."""
        since, until = self.since, self.until
        if not clock.has_only_days:
            return since, until
        last = until and midnight((until - timedelta(microseconds=1)).date())
        return since and midnight(since.date()), last and last + DAY

    def sql(self, session: Session, table: Described, tree: Tree) -> str:
        """Write it as a condition."""
        dialect, clock = session.dialect, _clock(session, table, tree, self.time)
        tests = in_range(clock, *self.ends_on(clock), dialect)
        if self.where:
            tests.append(exp.Paren(this=usersql.embed(self.where, dialect, dialect, "--where")))
        return render(build.all_of(tests), dialect)


def in_range(
    clock: Clock, since: datetime | None, until: datetime | None, dialect: Dialect
) -> list[Expr]:
    """Build the tests of a plain range on the stored column, which engines prune."""
    return [
        operator(
            this=read(clock.column, dialect),
            expression=literal(clock.value(end), clock.column, dialect, shown=True),
        )
        for operator, end in ((exp.GTE, since), (exp.LT, until))
        if end
    ]


def _moment(option: str, given: Moment | None) -> datetime | None:
    if given is None:
        return None
    text = given.isoformat() if isinstance(given, date) else str(given).strip()
    if found := given_time(text):
        return found
    raise InputError(
        f"bad {option} {text!r}; write a time as in 2025-01-31, 2025-01-31T06:00 or "
        "2025-01-31T06:00+01:00"
    )


def _clock(session: Session, table: Described, tree: Tree, time: str | None) -> Clock:
    """Find the tree's time column as this table has it. Only one that is new needs a look."""
    today = {column.name: column for column in table.columns}
    # Where only values have types, the catalog knows less than the tree.
    columns = [
        c if c.path or session.dialect.dynamic_types else today[c.base]
        for c in tree.columns
        if c.base in today
    ]
    saved = tree.history
    names = [time] if time else [saved.column] if saved else []
    names = names or [column.name for column in likely_clocks(tree.columns)[:1]]
    if not names:
        raise InputError("the tree has no time column; name one with --time, or use --where")
    types = {column.name: column.type for column in tree.columns}
    for column in (column for column in columns if column.name == names[0]):
        if column.type in INSTANTS:
            return Clock(column, NATIVE)
        if saved and saved.column == column.name and types[column.name] is column.type:
            return Clock(column, saved.layout)
    look = partial(calendar_of, session, table.relation, most=_ROWS_THAT_SHOW_A_LAYOUT)
    return named_calendar(names[0], columns, look).clock
