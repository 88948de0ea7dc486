"""What is particular to Redshift through psycopg2."""

import psycopg2

from sqldecomp.engines.drivers.warehouses.base import WarehouseDriver


class RedshiftDriver(WarehouseDriver):
    failures = (psycopg2.Error,)
    advice = "check the host, the port, the user name and the password"

    def state_of(self, error: BaseException) -> str | None:
        return getattr(error, "pgcode", None)

    def safe(self, message: str) -> str:
        # What follows is a piece of the statement.
        return super().safe(message.split("\nLINE ")[0])
