"""Connecting to a database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, TextIO, cast

import duckdb

from sqldecomp.engines.drivers.base import Driver, missing_driver
from sqldecomp.engines.drivers.duck import DuckDBDriver
from sqldecomp.engines.resources import NO_LIMITS, Resources
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.sqlgen.dialect import get_dialect


@contextmanager
def session_on(
    driver: Driver, log: TextIO | None = None, resources: Resources = NO_LIMITS
) -> Iterator[Session]:
    """Set a connection up for a run, and close it afterwards."""
    with closing(driver):
        session = Session(driver, log, resources.timeout)
        if not driver.lent:
            session.run_commands("connected")
        if resources.settings and not driver.takes_limits:
            option = next(iter(resources.settings)).replace("_", "-")
            raise InputError(f"--{option} is for DuckDB files and data files; leave it out")
        session.apply(resources.settings)
        yield session


def driver_for(source: object) -> Driver | None:
    """Connect to a URL or through a caller's object. Return None for what is no database."""
    if isinstance(source, duckdb.DuckDBPyConnection):
        return DuckDBDriver(source)
    if type(source).__module__.startswith("pyspark.") or (
        isinstance(source, str) and source.startswith("sc://")
    ):
        return _open_spark(source)
    if isinstance(source, str) or type(source).__module__.startswith("sqlalchemy."):
        import sqlalchemy

        from sqldecomp.engines.drivers import urls

        if isinstance(source, sqlalchemy.URL):
            source = source.render_as_string(hide_password=False)
        if isinstance(source, str):
            return urls.open_url(source)
        if not isinstance(source, sqlalchemy.Engine):
            raise InputError(f"a {type(source).__name__} is no source; pass its Engine")
        return urls.open_engine(source)
    return None


def _open_spark(source: object) -> Driver:
    try:
        from sqldecomp.engines.drivers import spark

        if isinstance(source, str):
            return spark.OwnSparkDriver(source)
    except ImportError:
        raise missing_driver(get_dialect("spark")) from None
    if type(source).__name__ != "SparkSession":
        raise InputError("pass the SparkSession, and the name of a table or a temporary view")
    return spark.SparkDriver(cast(Any, source))
