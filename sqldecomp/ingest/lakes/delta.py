"""A Delta table's rows, through delta-rs."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from deltalake import DeltaTable
from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.ingest.lakes.tables import LakeTable, S3Access
from sqldecomp.sqlgen import build


def read(table: LakeTable) -> tuple[Any, Iterator[Any], str]:
    """Return the schema, the batches and a note. The log is read once, here."""
    delta = DeltaTable(table.root, storage_options=_options(table.s3) if table.s3 else None)
    rows = pa.RecordBatchReader.from_stream(delta.scan(predicate=_partitions(delta, table)))
    return rows.schema, iter(rows), f"Read version {delta.version()} of the Delta table."


def _partitions(delta: DeltaTable, table: LakeTable) -> str | None:
    """Return a condition for the rows of the chosen files. A scan can't be told which files."""
    if table.chosen is None:
        return None
    files = pa.table(delta.get_add_actions())
    reached = [unquote(path) in table.chosen for path in files["path"].to_pylist()]
    if all(reached):
        return None
    if not any(reached):
        raise table.none_current()
    columns = delta.metadata().partition_columns
    values = files["partition"].to_pylist() if columns else [{}] * len(reached)
    keys = [(*value.values(),) for value in values]
    wanted = {key for key, chosen in zip(keys, reached, strict=True) if chosen}
    if any(key in wanted and not chosen for key, chosen in zip(keys, reached, strict=True)):
        raise InputError(
            f"the path reaches only some files of a partition of {table}; give whole partitions, "
            "or the table's folder and a --where"
        )
    each = [exp.and_(*map(_equals, columns, key)) for key in wanted]
    return exp.or_(*each).sql()


def _equals(column: str, value: object) -> build.Expr:
    if value is None:
        return exp.Is(this=build.column(column), expression=exp.Null())
    number = isinstance(value, int)
    literal = exp.convert(value) if number else build.string(str(value))
    return exp.EQ(this=build.column(column), expression=literal)


def _options(s3: S3Access) -> dict[str, str]:
    options = {
        "AWS_ENDPOINT_URL": s3.endpoint,
        "AWS_ALLOW_HTTP": "true",  # Only the user's own endpoint can be one without TLS.
        "AWS_REGION": s3.region,
        "AWS_ACCESS_KEY_ID": s3.key,
        "AWS_SECRET_ACCESS_KEY": s3.secret,
        "AWS_SESSION_TOKEN": s3.token,
        "AWS_SKIP_SIGNATURE": None if s3.key else "true",
    }
    return {name: value for name, value in options.items() if value}
