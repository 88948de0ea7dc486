"""What a session needs from a database driver."""

import socket
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqldecomp.errors import DatabaseError, InputError, missing_extra
from sqldecomp.sqlgen.dialect import Dialect

_CONNECT_TIMEOUT = 15


@dataclass(frozen=True)
class Result:
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    columns: list[tuple[str, Any]] = field(default_factory=list)
    """Each column's name, and the driver's code for its type."""


class Driver(ABC):
    """One connection. It starts no transaction by itself, and raises only our errors."""

    dialect: Dialect
    lent = False
    """Whether the connection is the caller's, who may be in the middle of a transaction."""
    takes_limits = False
    """Whether the engine runs in this process for us alone, so that we may limit its memory."""
    owns_cache = False
    """Whether it caches a file's blocks in this process's memory, and for no other connection."""
    caches_writes = False
    """Whether it keeps in this process's memory what it has written to its file."""

    @abstractmethod
    def run(self, sql: str) -> Result:
        """Run the text as it stands: `%s` and `:name` are not parameters."""

    def relations(self, schema: str | None, catalog: str | None) -> list[tuple[Any, ...]]:
        """For an engine whose catalog has no SQL: the rows of a profile's `relations`."""
        raise NotImplementedError

    def position(self) -> tuple[Any, ...]:
        """The same for the current catalog and schema."""
        raise NotImplementedError

    def schemas(self) -> list[str]:
        """The same for the current catalog's schemas."""
        raise NotImplementedError

    def column_names(self, name: str, schema: str, catalog: str | None) -> list[str]:
        """List a table's columns without the right to read them, if the engine's API can."""
        return []

    def bytes_read_by(self, sql: str) -> int:
        """For an engine that bills bytes: ask what a query would read, without running it."""
        raise NotImplementedError

    def copy_in(self, sql: str, file: Path) -> None:
        """For a server that `load` writes to: feed a file to COPY … FROM STDIN."""
        raise NotImplementedError

    def holding(self, name: str, frame: object) -> AbstractContextManager[None]:
        """For an engine that reads files: make a data frame a table until the block ends."""
        raise NotImplementedError

    def second_connection(self) -> AbstractContextManager["Driver"]:
        """For the same engine: connect again, outside this connection's transaction."""
        raise NotImplementedError

    def prepare_to_store(self) -> None:  # noqa: B027
        """The next statement creates a temporary table."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop the running statement. Called from another thread."""

    @abstractmethod
    def close(self) -> None: ...


def missing_driver(dialect: Dialect) -> InputError:
    return missing_extra(f"the driver for {dialect.title}", str(dialect.extra))


def check_reachable(title: str, host: str, port: int, advice: str) -> None:
    """Fail at once where nothing listens, for a client that would retry for many minutes."""
    try:
        socket.create_connection((host.strip("[]"), port), _CONNECT_TIMEOUT).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise DatabaseError(
            f"can't connect to {title} at {host}:{port}: {cause}; {advice}"
        ) from None
