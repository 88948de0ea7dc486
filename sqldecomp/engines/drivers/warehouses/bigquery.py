"""What is particular to BigQuery: jobs, a session for the sample, and a catalog that is free."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from json import JSONDecodeError
from typing import Any

import sqlalchemy
from google.api_core import exceptions
from google.auth.exceptions import GoogleAuthError
from google.cloud import bigquery

from sqldecomp.engines.drivers.base import Result
from sqldecomp.engines.drivers.warehouses.base import WarehouseDriver
from sqldecomp.errors import DatabaseError, DeniedError, Error, PassingError, RejectedError

_PARALLEL_REQUESTS = 8
# https://docs.cloud.google.com/bigquery/docs/error-messages
_BY_REASON: dict[str, type[DatabaseError]] = {
    "accessDenied": DeniedError,
    "invalidQuery": RejectedError,
    "notFound": RejectedError,
    "backendError": PassingError,
    "internalError": PassingError,
    "jobBackendError": PassingError,
    "jobInternalError": PassingError,
    "jobRateLimitExceeded": PassingError,
    "rateLimitExceeded": PassingError,
}


class BigQueryDriver(WarehouseDriver):
    has_transactions = False
    failures = (exceptions.GoogleAPIError, GoogleAuthError, OSError)
    advice = "give credentials_path in the URL, or run: gcloud auth application-default login"

    @classmethod
    def engine_for(cls, url: str) -> sqlalchemy.Engine:
        try:
            return super().engine_for(url)
        except (GoogleAuthError, OSError, UnicodeDecodeError, JSONDecodeError):
            # The dialect reads the credentials at once, and its messages may quote them.
            raise DatabaseError(f"can't read the credentials for BigQuery; {cls.advice}") from None

    def connect(self) -> None:
        super().connect()
        # The DB-API cursor can neither cancel a job nor keep a session.
        self._client = self._raw._client
        self._project = getattr(self.engine.dialect, "project_id", None) or self._client.project
        self._dataset = getattr(self.engine.dialect, "dataset_id", None)
        self._job: Any = None
        self._wants_session = False
        self._session: str | None = None
        self._location: str | None = None

    def prepare_to_store(self) -> None:
        # Not sooner: a session stays in the location of its first query's tables.
        self._wants_session = True

    def _config(self) -> Any:
        config = bigquery.QueryJobConfig()
        if self._dataset:
            config.default_dataset = f"{self._project}.{self._dataset}"
        return config

    def bytes_read_by(self, sql: str) -> int:
        config = self._config()
        config.dry_run, config.use_query_cache = True, False
        with self._asking():
            return int(self._client.query(sql, config, job_retry=None).total_bytes_processed or 0)

    def column_names(self, name: str, schema: str, catalog: str | None) -> list[str]:
        with self._asking():
            table = self._client.get_table(bigquery.DatasetReference(catalog, schema).table(name))
        return [field.name for field in table.schema]

    def fetch(self, sql: str) -> Result:
        config = self._config()
        if self._session:
            config.connection_properties = [
                bigquery.ConnectionProperty("session_id", self._session)
            ]
        elif self._wants_session:
            config.create_session, self._wants_session = True, False
        job = self._job = self._client.query(sql, config, location=self._location, job_retry=None)
        rows = job.result()
        if config.create_session:
            self._session, self._location = job.session_info.session_id, job.location
        columns = [(f.name, "ARRAY" if f.mode == "REPEATED" else f.field_type) for f in rows.schema]
        return Result([tuple(row) for row in rows], columns)

    def position(self) -> tuple[Any, ...]:
        return self._project, self._dataset

    def relations(self, schema: str | None, catalog: str | None) -> list[tuple[Any, ...]]:
        def entry(table: Any) -> tuple[Any, ...]:
            is_view = table.table_type == "VIEW"
            # A listing has no descriptions.
            comment = self._client.get_table(table).description if is_view else None
            place = (table.project, table.dataset_id)
            sort = "view" if is_view else "table"
            return (*place, table.table_id, sort, comment, False, place == self.position())

        if schema is None:
            return []
        with self._asking(), ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
            try:
                tables = list(self._client.list_tables(bigquery.DatasetReference(catalog, schema)))
            except exceptions.NotFound:
                return []
            return list(pool.map(entry, tables))

    def schemas(self) -> list[str]:
        with self._asking():
            return [dataset.dataset_id for dataset in self._client.list_datasets(self._project)]

    def stop_statement(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def close(self) -> None:
        if self._session:
            with suppress(*self.failures):
                self.fetch("CALL BQ.ABORT_SESSION()")
        super().close()

    def statement_error(self, error: BaseException) -> Error:
        if isinstance(error, GoogleAuthError):
            return self.connection_error(error)
        first, *_ = getattr(error, "errors", None) or [{}]
        message = f"BigQuery: {self.safe(first.get('message') or str(error))}"
        unnamed = PassingError if isinstance(error, exceptions.ServerError) else DatabaseError
        return _BY_REASON.get(first.get("reason", ""), unnamed)(message)
