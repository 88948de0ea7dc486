"""The one place that executes statements."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

from sqlglot import exp

from sqldecomp.engines.drivers.base import Driver, Result
from sqldecomp.engines.locks import LockRetries
from sqldecomp.errors import DatabaseError, DiskFullError, TimedOutError, TooLongError
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.cost import column_reads
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import command, fill, render

_CANCEL_EVERY = 0.5
_PARTS = 4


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
        self._stored: list[exp.Table] = []
        self._may_store = self.dialect.stores != "none"
        self._retries: LockRetries | None = None

    def record(self, statement: Expr) -> str:
        """Render and log a statement that the caller hands to the driver itself."""
        if self._retries:
            self._retries.end_series()
        return self._logged(statement)

    def _logged(self, statement: Expr) -> str:
        """Render a statement and log it, before it runs: the one that hangs is the one to see."""
        sql = render(statement, self.dialect)
        if (most := self.dialect.max_statement_bytes) and len(sql.encode()) > most:
            raise TooLongError(
                f"a statement would pass {self.dialect.title}'s limit of {most:,} bytes; "
                "choose fewer columns with --include, or fewer segments"
            )
        if self.log:
            print(f"{sql};", file=self.log, flush=True)
        return sql

    def execute(self, statement: Expr) -> Result:
        return self._retries.execute(statement) if self._retries else self._execute(statement)

    def _execute(self, statement: Expr) -> Result:
        reads = column_reads(statement)
        sql = self._logged(statement)
        self.statements += 1
        self.column_reads += reads
        # A ROLLBACK must not be cut short.
        if self.timeout is None or isinstance(statement, exp.Command):
            return self.driver.run(sql)
        return self._run_within(sql, self.timeout)

    def _run_within(self, sql: str, seconds: float) -> Result:
        done, late = threading.Event(), threading.Event()

        def watch() -> None:
            # A cancel is lost if it comes before the statement has begun, so it is repeated.
            while not done.wait(_CANCEL_EVERY if late.is_set() else seconds):
                late.set()
                self.driver.cancel()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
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
        name = f"sqldecomp_work_{len(self._stored)}"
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
            temporary = exp.Properties(expressions=[exp.TemporaryProperty()])
            create = exp.Create(
                this=table.copy(), kind="TABLE", expression=query, properties=temporary
            )
        self.run_commands("allow_temporary")
        self.driver.prepare_to_store()
        self._stored.append(table)
        self._may_store = self.attempt(create)
        if not self._may_store:
            self._stored.pop()  # What has that name is not ours to drop.
        self.run_commands("read_only")
        return table.copy() if self._may_store else None

    def catalog(self, query: str, **holes: list[Expr]) -> list[tuple[Any, ...]]:
        """Run one of the profile's catalog queries."""
        return self.fetch(fill(self.dialect.catalog[query], self.dialect, **holes))

    def attempt(self, statement: Expr) -> bool:
        """Run a statement that may fail, and keep the transaction going if it does."""
        saving = self.dialect.savepoints
        if saving:
            self.execute(command("SAVEPOINT attempt"))
        try:
            self.execute(statement)
            return True
        except TooLongError:
            return False
        except (DatabaseError, DiskFullError) as error:
            if isinstance(error, TimedOutError) or (self.dialect.transactional_ddl and not saving):
                raise
            if saving:
                self.execute(command("ROLLBACK TO SAVEPOINT attempt"))
            return False
        finally:
            if saving:
                with suppress(DatabaseError):
                    self.execute(command("RELEASE SAVEPOINT attempt"))

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        """One snapshot, if the engine has them. Only writing that ends well is committed."""
        if "begin_read" not in self.dialect.commands or self._in_callers_transaction():
            try:
                yield
            finally:
                kind = "VIEW" if self.dialect.stores == "cache" else "TABLE"
                for table in reversed(self._stored):
                    with suppress(DatabaseError):
                        self.execute(exp.Drop(tables=[table], kind=kind, exists=True))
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
