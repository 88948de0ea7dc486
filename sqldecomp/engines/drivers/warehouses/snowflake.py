"""What is particular to Snowflake's connector: signing in, type codes, and ending a query."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import sqlalchemy
from snowflake.connector import errors
from snowflake.connector.constants import FIELD_ID_TO_NAME

from sqldecomp.engines.drivers.server import unpooled
from sqldecomp.engines.drivers.warehouses.base import WarehouseDriver
from sqldecomp.errors import InputError
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.render import render

_KEY_FILE = "private_key_file"


class SnowflakeDriver(WarehouseDriver):
    # A key that can't be read raises one of Python's own errors.
    failures = (errors.Error, OSError, TypeError, ValueError)
    advice = "check the account, the user, and the password, key or authenticator"

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        # Otherwise each sign-in asks the clouds' metadata services where it runs, for telemetry.
        os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
        parsed, key_pair = sqlalchemy.make_url(url), {}
        # The dialect takes a key's path only as an argument:
        # https://docs.snowflake.com/developer-guide/sqlalchemy/sqlalchemy-auth
        if paths := parsed.normalized_query.get(_KEY_FILE):
            path = Path(paths[-1]).expanduser()
            if not os.path.isfile(path):
                raise InputError(f"the URL's {_KEY_FILE} is no file; check the path")
            key_pair = {_KEY_FILE: str(path), "authenticator": "SNOWFLAKE_JWT"}
        return unpooled(parsed.difference_update_query([_KEY_FILE]), connect_args=key_pair)

    def connect(self) -> None:
        # Signing in through a browser prints instructions, which are no part of our output.
        with redirect_stdout(sys.stderr):
            super().connect()

    def type_of(self, description: Sequence[Any]) -> str:
        name: str = FIELD_ID_TO_NAME.get(description[1], "unknown").lower()
        precision, scale = description[4:6]
        if name != "fixed":
            return name
        return f"number({precision},{scale})" if scale else "integer"

    def stop_statement(self) -> None:
        # A cursor learns its query's id only when the query ends.
        every = build.call("SYSTEM$CANCEL_ALL_QUERIES", build.number(int(self._raw.session_id)))
        with self._raw.cursor() as cursor:
            cursor.execute(render(build.select([every]), self.dialect))
