"""Changing tables and views on a live server without holding up its other sessions.

A statement that waits for an exclusive lock makes every later reader wait behind it. So we wait
briefly, let go, pause and try again.
"""

import time
from collections.abc import Callable

from sqlglot import exp

from sqldecomp.engines.drivers.base import Result
from sqldecomp.errors import LockedError
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import command

_PAUSES = (0.5, 1.0, 1.5, 2.0)
_EXCLUSIVE = (exp.Alter, exp.Comment, exp.Drop, exp.Grant, exp.TruncateTable)


class LockRetries:
    """Runs the statements of one writing transaction.

    Where DDL is transactional, a lock lasts until the end. So a series of changes shares one
    savepoint, and is undone before a pause and repeated after it.
    """

    def __init__(self, dialect: Dialect, run: Callable[[Expr], Result]) -> None:
        self._dialect = dialect
        self._run = run
        self._series: list[Expr] = []

    def execute(self, statement: Expr) -> Result:
        changes = isinstance(statement, _EXCLUSIVE) or (
            isinstance(statement, exp.Create) and statement.kind == "VIEW"
        )
        if not (changes or (self._series and isinstance(statement, exp.Query))):
            self.end_series()
            return self._run(statement)
        # A failure ends the series too: the transaction then takes nothing but a rollback.
        earlier, self._series = self._series, []
        if not earlier:
            self._savepoint("SAVEPOINT")
            self._commands("wait_briefly")
        result = self._retrying(statement, earlier)
        self._series = [*earlier, statement] if changes else earlier
        return result

    def end_series(self) -> None:
        """Keep the changes so far, since what comes next can't be repeated."""
        if self._series:
            self._series = []
            self._commands("wait_as_usual")
            self._savepoint("RELEASE SAVEPOINT")

    def _retrying(self, statement: Expr, earlier: list[Expr]) -> Result:
        undone: list[Expr] = []
        pauses = iter(_PAUSES)
        while True:
            try:
                for change in undone:
                    self._run(change.copy())
                return self._run(statement.copy())
            except LockedError:
                if (pause := next(pauses, None)) is None:
                    raise _still_in_use(statement) from None
            self._savepoint("ROLLBACK TO SAVEPOINT")
            undone = earlier if self._dialect.savepoints else []
            time.sleep(pause)
            self._commands("wait_briefly")

    def _savepoint(self, verb: str) -> None:
        if self._dialect.savepoints:
            self._run(command(f"{verb} changes"))

    def _commands(self, name: str) -> None:
        for text in self._dialect.commands[name]:
            self._run(command(text))


def _still_in_use(statement: Expr) -> LockedError:
    table = statement.find(exp.Table)
    return LockedError(
        f"another session holds a lock on {table.name if table else 'the table'}, and waiting "
        "longer would hold up its readers; run again once that query or transaction has ended"
    )
