"""The one place that executes statements."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TextIO, TypeVar

from sqlglot import exp

from sqldecomp.engines.drivers.base import Driver, Result
from sqldecomp.engines.locks import LockRetries
from sqldecomp.errors import (
    DatabaseError,
    DeniedError,
    DiskFullError,
    Error,
    PassingError,
    RejectedError,
    TimedOutError,
    TooLongError,
)
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.cost import column_reads
from sqldecomp.sqlgen.json_paths import settings_for
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import command, fill, masked, render

_CANCEL_EVERY = 0.5
_PARTS = 4
_PAUSES = (1.0, 4.0)
_REFUSALS = (DeniedError, RejectedError, TooLongError, DiskFullError)
_T = TypeVar("_T")


def _despite_passing_faults(action: Callable[[], _T]) -> _T:
    for pause in _PAUSES:
        with suppress(PassingError):
            return action()
        time.sleep(pause)
    return action()


class Session:
    def __init__(
        self, driver: Driver, log: TextIO | None = None, timeout: float | None = None
    ) -> None:
        self.driver = driver
        self.dialect = driver.dialect
        self.log = log
        self.timeout = timeout
        self.statements = 0
        self.column_reads = 0.0
        self.refusal_to_store: Error | None = None
        """What the engine answered, if it was asked for a temporary table and made none."""
        self._stored: list[exp.Table] = []
        self._settings: set[str] = set()
        """The commands that statements have needed in this transaction."""
        self._tries_to_store = 0
        self._may_store = self.dialect.stores != "none"
        self._retries: LockRetries | None = None
        self._writing = False
        """Views hold only rules, and their statements are logged as they are."""

    def record(self, statement: Expr) -> str:
        """Render and log a statement that the caller hands to the driver itself."""
        if self._retries:
            self._retries.end_series()
        return self._logged(statement)

    def _logged(self, statement: Expr) -> str:
        """Render a statement and log it, before it runs: the one that hangs is the one to see."""
        for_log = masked(statement) if self.log and not self._writing else None
        sql = render(statement, self.dialect)
        if (most := self.dialect.max_statement_bytes) and len(sql.encode()) > most:
            raise TooLongError(
                f"a statement would pass {self.dialect.title}'s limit of {most:,} bytes; "
                "choose fewer columns with --include, or fewer segments"
            )
        if self.log:
            logged = render(for_log, self.dialect) if for_log else sql
            print(f"{logged};", file=self.log, flush=True)
        return sql

    def execute(self, statement: Expr) -> Result:
        return self._retries.execute(statement) if self._retries else self._execute(statement)

    def _execute(self, statement: Expr) -> Result:
        for setting in settings_for([statement], self.dialect):
            if setting not in self._settings:
                self._execute(command(setting))
                self._settings.add(setting)
        reads = column_reads(statement)
        sql = self._logged(statement)
        self.statements += 1
        self.column_reads += reads
        # A ROLLBACK must not be cut short.
        if isinstance(statement, exp.Command):
            return self.driver.run(sql)
        # Within a transaction, the first failure has ended it.
        if isinstance(statement, exp.Query) and "begin_read" not in self.dialect.commands:
            return _despite_passing_faults(lambda: self._run_within(sql, self.timeout))
        return self._run_within(sql, self.timeout)

    def _run_within(self, sql: str, seconds: float | None) -> Result:
        if seconds is None:
            return self.driver.run(sql)
        done, late = threading.Event(), threading.Event()

        def watch() -> None:
            # A cancel is lost if it comes before the statement has begun, so it is repeated.
            while not done.wait(_CANCEL_EVERY if late.is_set() else seconds):
                late.set()
                self.driver.cancel()

        watcher = threading.Thread(target=watch, daemon=True)
        try:
            watcher.start()
            return self.driver.run(sql)
        except DatabaseError:
            if late.is_set():
                raise TimedOutError(
                    f"a statement ran past --timeout {seconds:g} and was cancelled; "
                    "raise it, narrow the work with --where or --include, or try --estimate"
                ) from None
            raise
        finally:
            done.set()
            if watcher.is_alive():
                watcher.join()

    def fetch(self, statement: Expr) -> list[tuple[Any, ...]]:
        return self.execute(statement).rows

    def query(self, relation: Relation, statement: Expr) -> list[tuple[Any, ...]]:
        """Fetch a statement about a relation, which may be a sample that must be drawn again."""
        if relation.seeded:
            self.run_commands("seed")
        rows = self.fetch(relation.complete(statement))
        if relation.seeded:
            self.run_commands("unseed")
        return rows

    def store(self, query: Expr) -> exp.Table | None:
        """Keep a query's rows until the transaction ends, if temporary tables are allowed."""
        if self._may_store and "may_store" in self.dialect.catalog:
            [[self._may_store]] = self.catalog("may_store")
        if not self._may_store:
            return None
        if self.dialect.transactional_ddl and not self.dialect.savepoints:
            return self._store(query)
        return _despite_passing_faults(lambda: self._store(query.copy()))

    def _store(self, query: Expr) -> exp.Table | None:
        # A try whose answer was lost may have made its table.
        name = f"sqldecomp_work_{self._tries_to_store}"
        self._tries_to_store += 1
        create: Expr
        if self.dialect.stores == "cache":
            # The session may be the caller's, and shared with other runs.
            table = build.table(f"{name}_{id(self):x}")
            # Otherwise each statement on a few rows would run a task for each part of the table.
            few_parts = exp.Hint(expressions=[build.call("REPARTITION", build.number(_PARTS))])
            rows = build.select([exp.Star()], build.subquery(query, "cached"))
            rows.set("hint", few_parts)
            create = exp.Cache(this=table.copy(), expression=rows)
        else:
            table = build.table(name)
            # As a property, sqlglot would make a temporary view of it for Databricks.
            create = exp.Create(this=table.copy(), kind="TEMPORARY TABLE", expression=query)
        self.run_commands("allow_temporary")
        self.driver.prepare_to_store()
        self._stored.append(table)
        answer = self._answer(create)
        self.run_commands("read_only")
        if isinstance(answer, Result):
            return table.copy()
        self._stored.pop()  # What has that name is not ours to drop.
        if not isinstance(answer, _REFUSALS):
            raise answer
        self._may_store, self.refusal_to_store = False, answer
        return None

    def catalog(self, query: str, **holes: list[Expr]) -> list[tuple[Any, ...]]:
        """Run one of the profile's catalog queries. One that it lacks gives no rows."""
        template = self.dialect.catalog.get(query)
        return self.fetch(fill(template, self.dialect, **holes)) if template else []

    def attempt(self, statement: Expr) -> Result | None:
        """Run a statement that the engine may refuse, and return None if it does."""
        answer = self._answer(statement)
        if isinstance(answer, PassingError):
            raise answer
        return answer if isinstance(answer, Result) else None

    def _answer(self, statement: Expr) -> Result | Error:
        """Return a statement's result or its error, and keep the transaction going."""
        saving = self.dialect.savepoints
        if saving:
            self.execute(command("SAVEPOINT attempt"))
        try:
            return self.execute(statement)
        except TooLongError as error:
            return error
        except (DatabaseError, DiskFullError) as error:
            if isinstance(error, TimedOutError) or (self.dialect.transactional_ddl and not saving):
                raise
            if saving:
                with suppress(DatabaseError):  # A lost connection's own error is the one to show.
                    self.execute(command("ROLLBACK TO SAVEPOINT attempt"))
            return error
        finally:
            if saving:
                with suppress(DatabaseError):
                    self.execute(command("RELEASE SAVEPOINT attempt"))

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        """One snapshot, if the engine has them. Only writing that ends well is committed."""
        self._writing = write
        # What an earlier transaction stored is gone, and a refusal may have been its table's fault.
        self._stored, self._may_store = [], self.dialect.stores != "none"
        if "begin_read" not in self.dialect.commands or self._in_callers_transaction():
            try:
                yield
            finally:
                kind = self.dialect.drops_stored_as
                for table in reversed(self._stored):
                    with suppress(DatabaseError):
                        self.execute(exp.Drop(tables=[table], kind=kind))
            return
        committed = False
        try:
            self.run_commands("begin_write" if write else "begin_read")
            self.run_commands("settings")
            if not write:
                self.run_commands("read_only")
            elif "wait_briefly" in self.dialect.commands:
                self._retries = LockRetries(self.dialect, self._execute)
            yield
            if write:
                self.execute(command("COMMIT"))
                committed = True
        finally:
            self._retries = None
            self._settings.clear()
            # A lost connection has rolled back already, and its own error is the one to show.
            if not committed:
                with suppress(DatabaseError):
                    self.execute(command("ROLLBACK"))

    def _in_callers_transaction(self) -> bool:
        # A second BEGIN would abort it, so look without trying one.
        return self.driver.lent and self.catalog("transaction") == self.catalog("transaction")

    @contextmanager
    def expecting_few_groups(self) -> Iterator[None]:
        """Keep the planner from sorting rows to group them, where it would guess many groups."""
        self.run_commands("few_groups")
        yield
        self.run_commands("any_groups")

    def run_commands(self, name: str) -> None:
        for text in self.dialect.commands.get(name, ()):
            self.execute(command(text))

    def apply(self, settings: Mapping[str, str]) -> None:
        for name, value in settings.items():
            change = build.same(build.ref(name), build.string(value))
            self.execute(exp.Set(expressions=[exp.SetItem(this=change)]))
