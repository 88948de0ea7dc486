"""From a URL or a SQLAlchemy Engine to a driver. Imported late: SQLAlchemy is slow to load."""

import importlib
import re
from collections.abc import Sequence
from urllib.parse import unquote

import sqlalchemy

from sqldecomp.engines.drivers.base import missing_driver
from sqldecomp.engines.drivers.server import SECRET_SETTING, ServerDriver
from sqldecomp.errors import InputError
from sqldecomp.prose import listing
from sqldecomp.sqlgen.dialect import Dialect, dialects


def open_url(url: str) -> ServerDriver:
    scheme, _, rest = url.partition("://")
    backend, _, driver_name = scheme.lower().partition("+")
    dialect = _dialect_for(backend)
    secrets = _secrets(rest)
    try:
        engine = _driver_for(dialect).engine_for(url)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        if dialect.extra and not driver_name:
            raise missing_driver(dialect) from None
        if isinstance(error, ImportError):
            raise InputError(
                f"the {scheme} driver is missing; run: pip install {error.name or driver_name}"
            ) from None
        raise InputError(f"no driver for {scheme} is installed; write {backend}://") from None
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise InputError(
            f"the URL is malformed; write {scheme}://user:password@host:port/database"
        ) from None
    return open_engine(engine, secrets)


def open_engine(engine: sqlalchemy.Engine, secrets: Sequence[str] = ()) -> ServerDriver:
    dialect = _dialect_for(engine.dialect.name)
    if engine.dialect.is_async:
        raise InputError(f"{engine.driver} is an async driver; use a plain one")
    return _driver_for(dialect)(engine, dialect, secrets)


def _driver_for(dialect: Dialect) -> type[ServerDriver]:
    module, _, name = dialect.driver.rpartition(".")
    driver: type[ServerDriver] = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return driver


def _dialect_for(backend: str) -> Dialect:
    known = {scheme: d for d in dialects().values() for scheme in d.url_schemes}
    if backend not in known:
        raise InputError(
            f"there is no driver for {backend}://; use {listing([*known, 'sc'], len(known) + 1)}, "
            "a database file, or data files, which may be at s3:// or https://"
        )
    return known[backend]


def _secrets(rest: str) -> list[str]:
    """The secrets in what follows a URL's scheme, both as written and decoded."""
    authority, *tail = re.split(r"(?=[/?])", rest, maxsplit=1)
    # An "@" further on, other than in a setting's value, means that the password ran past its
    # place. Part of it would be taken for the host, looked up, and quoted in the error.
    stray = "@" in re.sub(r"[?&]\w+=[^&]*", "", "".join(tail))
    if stray or authority.count("@") > 1:
        raise InputError(
            "the URL's user or password holds @, / or ?; write them as %40, %2F and %3F"
        )
    found = re.findall(rf"[?&]{SECRET_SETTING}=([^&]*)", rest)
    found.append(authority.rpartition("@")[0].partition(":")[2])
    return [*found, *map(unquote, found)]
