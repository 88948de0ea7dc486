"""From a path or a URL to files on this machine, which last as long as the caller's stack."""

import os
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from sqldecomp.errors import Error, InputError, missing_extra
from sqldecomp.ingest.finding import listing, names
from sqldecomp.ingest.finding.datafile import DataFile, scratch_folder
from sqldecomp.ingest.finding.listing import FoundFiles
from sqldecomp.ingest.lakes import tables
from sqldecomp.ingest.lakes.copying import copy_rows
from sqldecomp.ingest.lakes.tables import LakeTable
from sqldecomp.ingest.remote.address import RemoteAddress
from sqldecomp.model.read_options import Earlier, ReadOptions

Located = Path | RemoteAddress


def table_name(source: Located) -> str:
    return names.table_name(source) if isinstance(source, Path) else names.stem_of(source.path)


def gather(source: Located, options: ReadOptions, earlier: Earlier, stack: ExitStack) -> FoundFiles:
    """Find the source's files. Remote ones and a lake table's rows are copied first."""
    may_be_table = options.format in (None, "parquet")
    if isinstance(source, Path):
        if may_be_table and (table := _local_table(source)):
            return _copied(table, source, stack.enter_context(scratch_folder()))
        return listing.find(source, options, earlier)
    if source.path.suffix.lower() in names.DATABASE_SUFFIXES and not options.format:
        raise InputError(f"{source} is a database file; download it, and give its path")
    folder = stack.enter_context(scratch_folder())
    copy = _from_s3(source, folder, may_be_table) if source.on_s3 else _from_web(source, folder)
    if isinstance(copy, LakeTable):
        return _copied(copy, source, folder)

    def shown(text: object) -> str:
        if source.on_s3:
            return str(text).replace(f"{folder}{os.sep}", "s3://")
        return str(text).replace(str(copy), str(source))

    @stack.push
    def name_the_original(_class: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, Error):
            error.args = (shown(error),)

    found = listing.find(copy, options, earlier)
    return FoundFiles(
        source, [replace(file, origin=shown(file)) for file in found.files], found.notes
    )


def _copied(table: LakeTable, source: Located, folder: Path) -> FoundFiles:
    copy = folder / "rows.parquet"
    note = copy_rows(table, copy)
    return FoundFiles(source, [DataFile(copy, "parquet", origin=str(source))], [note])


def _local_table(source: Path) -> LakeTable | None:
    def names_in(folder: str) -> list[str]:
        return os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []

    @cache
    def real(folder: Path) -> Path:
        return Path(os.path.realpath(folder))

    if os.path.isfile(source):
        return tables.table_of_version(real(source).as_posix())
    if table := tables.table_at(real(source).as_posix(), names_in):
        return table
    visible = (file for file in listing.matches(source) if not names.hidden_part(file, source))
    files = [(real(file.parent) / file.name).as_posix() for file in visible]
    return tables.table_around(files, names_in, source)


def _from_s3(source: RemoteAddress, folder: Path, may_be_table: bool) -> Path | LakeTable:
    try:
        from sqldecomp.ingest.remote.s3 import Bucket
    except ImportError:
        raise missing_extra("the library for S3", "s3") from None
    bucket = Bucket(source)
    if file := bucket.file():
        files, table = [file], tables.table_of_version(file)
    elif table := tables.table_at(source.url.rstrip("/"), bucket.names_in):
        files = []
    else:
        files, named = bucket.matches(), PurePosixPath(source.url)
        visible = [file for file in files if not names.hidden_part(PurePosixPath(file), named)]
        table = tables.table_around(visible, bucket.names_in, source)
    if table and may_be_table:
        return replace(table, s3=bucket.access())
    if not files:
        raise InputError(f"no file with data at {source}; check the path")
    bucket.download(files, folder)
    return folder / source.path


def _from_web(source: RemoteAddress, folder: Path) -> Path:
    from sqldecomp.ingest.remote import web  # Its library is slow to load.

    # Only the name is kept: a folder such as token=… would become a column.
    copy = folder / (source.path.name.strip(".")[-100:] or "data")
    web.download(source, copy)
    return copy
