"""What is particular to Databricks' connector: signing in, and a cursor that cancels."""

import re
import urllib.request
from typing import Any

import sqlalchemy
from databricks.sql import exc

from sqldecomp.engines.drivers.base import check_reachable
from sqldecomp.engines.drivers.server import unpooled
from sqldecomp.engines.drivers.warehouses.base import WarehouseDriver
from sqldecomp.errors import InputError, unknown

_HTTPS = 443
_READ_BY_DIALECT = ("http_path", "catalog", "schema")
# The dialect drops these, and takes them only as arguments:
# https://docs.databricks.com/aws/en/dev-tools/sqlalchemy
_SIGN_IN = (
    "auth_type",
    "oauth_client_id",
    "oauth_client_secret",
    "oauth_redirect_port",
    "azure_client_id",
    "azure_client_secret",
    "azure_tenant_id",
    "azure_workspace_resource_id",
)


def connect_args(url: sqlalchemy.URL) -> dict[str, Any]:
    """Make the connector's arguments of the URL's settings. None is dropped in silence."""
    given = {key: values[-1] for key, values in url.normalized_query.items()}
    for key in given.keys() - {*_READ_BY_DIALECT, *_SIGN_IN}:
        raise unknown("URL setting", key, [*_READ_BY_DIALECT, *_SIGN_IN])
    args: dict[str, Any] = {key: given[key] for key in _SIGN_IN if key in given}
    if "oauth_redirect_port" in args:
        args["oauth_redirect_port"] = int(args["oauth_redirect_port"])
    if secret := args.pop("oauth_client_secret", None):
        if "oauth_client_id" not in args:
            raise InputError("the URL has an oauth_client_secret; add its oauth_client_id")
        from databricks.sdk.core import Config, oauth_service_principal

        host = f"https://{url.host}:{url.port}" if url.port else f"https://{url.host}"
        client = {"client_id": args["oauth_client_id"], "client_secret": secret}
        args["credentials_provider"] = lambda: oauth_service_principal(
            Config(host=host, auth_type="oauth-m2m", **client)
        )
    return args | {"enable_telemetry": False, "_port": url.port or _HTTPS}


class DatabricksDriver(WarehouseDriver):
    has_transactions = False
    # A refused sign-in raises one of Python's own errors.
    failures = (exc.Error, OSError, RuntimeError, ValueError)
    advice = "check the host, http_path, and the token or the OAuth settings"

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        parsed = sqlalchemy.make_url(url)
        if not parsed.host or "http_path" not in parsed.query:
            raise InputError("the URL needs a host and http_path; see docs/engines.md")
        return unpooled(parsed, connect_args=connect_args(parsed))

    def connect(self) -> None:
        # The connector's 900 s of retries stay, since a warehouse may take minutes to start.
        host, port = self.engine.url.host or "", self.engine.url.port or _HTTPS
        proxied = "https" in urllib.request.getproxies() and not urllib.request.proxy_bypass(host)
        if host and not proxied:
            check_reachable(self.dialect.title, host, port, "check the host")
        super().connect()

    def stop_statement(self) -> None:
        if self._cursor is not None:
            self._cursor.cancel()

    def state_of(self, error: BaseException) -> str | None:
        found = re.search(r"SQLSTATE: (\w{5})", str(error))
        if found:
            return found[1]
        # An older runtime refuses a temporary table with no state.
        return "0A000" if re.search("not (allowed|supported)", str(error)) else None
