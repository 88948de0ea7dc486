"""Keeping the blocks of tables that are done with from filling DuckDB's memory."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, TimedOutError
from sqldecomp.ingest.tables import lower_limit, setting

_MEGABYTES = 200
_MEGABYTES_PER_COLUMN = 2
"""A column has blocks open in the table and in the sample."""


class TooTightError(DatabaseError):
    """A draw failed in little memory, and may succeed in more."""


class SmallCache:
    """Draws samples under a low memory limit.

    DuckDB then reads each block into the place of an old one. Otherwise it takes new memory for
    each, which costs more than reading it.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._usual = session, setting(session, "memory_limit")

    def used_for(self, table: Described) -> Described:
        megabytes = _MEGABYTES + _MEGABYTES_PER_COLUMN * len(table.columns)
        limit = lower_limit(self._session, megabytes)
        return replace(table, while_drawing=partial(self._limited, limit)) if limit else table

    @contextmanager
    def _limited(self, limit: Mapping[str, str]) -> Iterator[None]:
        # After a failure, the session's own transaction would refuse to put the limit back.
        with self._session.driver.second_connection() as driver:
            aside = Session(driver, self._session.log)
            try:
                aside.apply(limit)
                yield
            except TimedOutError:
                raise
            except DatabaseError as error:
                raise TooTightError(str(error)) from None
            finally:
                aside.apply({"memory_limit": self._usual})
