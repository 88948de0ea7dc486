"""One version of a lake table as a Parquet file, which no later write or vacuum can change."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from sqldecomp.errors import NO_ROOM, Error, InputError, missing_extra, redact
from sqldecomp.ingest.lakes.tables import LakeTable

_GROUP_BYTES = 32 << 20
_GROUP_ROWS = 1 << 18


def copy_rows(table: LakeTable, copy: Path) -> str:
    """Write the table's current rows, a batch at a time. Returns a note on the version."""
    extra = table.format.lower()
    try:
        reader = import_module(f"{__package__}.{extra}")
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError:
        raise missing_extra(f"the library for {table.format} tables", extra) from None
    try:
        schema, batches, note = reader.read(table)
        with pq.ParquetWriter(copy, schema, store_schema=False) as writer:
            for group in _grouped(batches):
                writer.write_table(pa.Table.from_batches(group, schema))
    except Error:
        raise
    except Exception as error:  # These libraries raise all sorts, and Exception itself.
        if getattr(error, "errno", None) in NO_ROOM:
            raise
        raise InputError(
            f"can't read {table}: {_cause(error, table)}; check its files, or read it through "
            "Spark or Trino"
        ) from None
    return str(note)


def _grouped(batches: Iterable[Any]) -> Iterator[list[Any]]:
    """Gather small batches. Each row group costs memory until the file ends, and time later."""
    group, size, rows = [], 0, 0
    for batch in batches:
        group.append(batch)
        size, rows = size + batch.get_total_buffer_size(), rows + batch.num_rows
        if size >= _GROUP_BYTES or rows >= _GROUP_ROWS:
            yield group
            group, size, rows = [], 0, 0
    if group:
        yield group


def _cause(error: Exception, table: LakeTable) -> str:
    keys = [table.s3.key, table.s3.secret, table.s3.token] if table.s3 else []
    # S3's answer follows as XML, and quotes the signed request.
    said = redact(str(error).partition("<?xml")[0].partition("<Error>")[0], filter(None, keys))
    return " ".join(said.split())[:400].rstrip(".: ") or type(error).__name__
