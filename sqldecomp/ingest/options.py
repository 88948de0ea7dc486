"""The options of every command that reads data, from a file or a database."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypedDict

from sqldecomp.engines.resources import Resources
from sqldecomp.errors import InputError, refuse_unknown_options
from sqldecomp.model.read_options import ReadOptions


class FileOptions(TypedDict, total=False):
    """Each is the command-line option of the same name."""

    format: str | None
    sheet: str | None
    record: str | None
    carry: Sequence[str]
    delimiter: str | None
    encoding: str | None
    null: Sequence[str]
    header: bool | None
    """False is `--no-header`."""
    skip: int | None
    decimal: str | None
    dates: str | None
    timeout: float | None
    memory_limit: str | None
    threads: int | None
    force: bool


def resources_of(options: FileOptions) -> Resources:
    return Resources(options.get("timeout"), options.get("memory_limit"), options.get("threads"))


def read_options(
    options: Mapping[str, object], known: Collection[str] = FileOptions.__annotations__
) -> ReadOptions:
    """Take those of a command's options that are about its file. All must be among `known`."""
    refuse_unknown_options(options, known)
    try:
        return ReadOptions.from_dict(options)
    except ValueError as error:
        raise InputError(str(error)) from None
