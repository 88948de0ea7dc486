"""An Iceberg table's rows, through PyIceberg and without a catalog."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pyiceberg.expressions import AlwaysTrue
from pyiceberg.io.pyarrow import ArrowScan, PyArrowFileIO, schema_to_pyarrow
from pyiceberg.serializers import FromInputFile
from pyiceberg.table import DataScan

from sqldecomp.errors import InputError
from sqldecomp.ingest.lakes.tables import LakeTable, S3Access


class _Files(PyArrowFileIO):  # type: ignore[misc]
    """Finds a table's files in its folder, though its metadata says where they were written."""

    def __init__(self, table: LakeTable) -> None:
        super().__init__(_properties(table.s3) if table.s3 else {})
        self.root = self.written_to = table.root

    def new_input(self, location: str) -> Any:
        inside = self.inside(location)
        return super().new_input(location if inside == location else f"{self.root}/{inside}")

    def inside(self, location: str) -> str:
        return location.removeprefix(f"{self.written_to}/")

    def metadata(self, name: str) -> Any:
        return FromInputFile.table_metadata(super().new_input(f"{self.root}/metadata/{name}"))


def read(table: LakeTable) -> tuple[Any, Iterator[Any], str]:
    """Return the schema, the batches and a note. The metadata is read once, here."""
    files = _Files(table)
    name, metadata = _newest(table, files)
    location, snapshot = metadata.location.rstrip("/"), metadata.current_snapshot()
    if snapshot and snapshot.manifest_list.startswith(f"{location}/metadata/"):
        files.written_to = location
    tasks = [*DataScan(metadata, files).plan_files()]
    if tasks and table.chosen is not None:
        tasks = [task for task in tasks if files.inside(task.file.file_path) in table.chosen]
        if not tasks:
            raise table.none_current()
    schema = schema_to_pyarrow(metadata.schema(), include_field_ids=False)
    scan = ArrowScan(metadata, files, metadata.schema(), AlwaysTrue())
    # Given all files at once, it would read them all ahead, into memory.
    batches = (batch.cast(schema) for task in tasks for batch in scan.to_record_batches([task]))
    return schema, batches, f"Read the Iceberg table as of {name}."


def _newest(table: LakeTable, files: _Files) -> tuple[str, Any]:
    """Choose the metadata file of the highest number, unless only a catalog could choose."""
    numbers = {name: int(name.lstrip("v").split(".")[0].split("-")[0]) for name in table.versions}
    newest = max(numbers, key=numbers.__getitem__)
    metadata, uses = files.metadata(newest), Counter(numbers.values())
    # A commit that failed leaves a number twice, and so does a table that was made anew.
    twice = (name for name, number in numbers.items() if uses[number] > 1)
    if uses[numbers[newest]] > 1 or any(
        files.metadata(name).table_uuid != metadata.table_uuid for name in twice
    ):
        raise InputError(
            f"only its catalog knows the current version of {table}; give the path of the "
            ".metadata.json file that the catalog names"
        )
    return newest, metadata


def _properties(s3: S3Access) -> dict[str, str]:
    properties = {
        "s3.endpoint": s3.endpoint,
        "s3.region": s3.region,
        "s3.access-key-id": s3.key,
        "s3.secret-access-key": s3.secret,
        "s3.session-token": s3.token,
        "s3.anonymous": None if s3.key else "true",
    }
    return {name: value for name, value in properties.items() if value}
