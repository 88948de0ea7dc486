"""The data files that a path, a folder, an archive or a glob stands for."""

import difflib
import glob
import json
import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

from sqldecomp.errors import InputError
from sqldecomp.ingest.finding import names
from sqldecomp.ingest.finding.datafile import DataFile, opened, reading
from sqldecomp.ingest.finding.partitions import with_partitions
from sqldecomp.model.read_options import FORMATS, Earlier, ReadOptions
from sqldecomp.prose import listing

UNKNOWN_FORMAT = f"its name shows no format; pass --format with one of {listing(FORMATS)}"
_NO_JSON_LINES = (
    "a .log is read as JSON lines, and its first line is no JSON object; have the program log "
    "JSON, or pass --format if it is a table, such as --format csv"
)
# The formats of one family can share a table.
_FAMILIES = {"tsv": "csv", "excel": "csv", "jsonl": "json"}
# Such a table keeps the files of deleted rows, and only its log tells them from the others.
_TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


@dataclass(frozen=True)
class FoundFiles:
    """The files of one table."""

    source: object
    """The path or the URL, for messages."""
    files: Sequence[DataFile]
    notes: Sequence[str]

    @property
    def family(self) -> str:
        return _family(self.files[0])


def matches(pattern: Path) -> list[Path]:
    """List the file of that name, all files below that folder, or a glob's matches."""
    if os.path.isfile(pattern):
        return [pattern]
    if os.path.isdir(pattern):
        return sorted(_below(pattern), key=str)
    found = [*map(Path, sorted(glob.glob(str(pattern), recursive=True)))]
    files = [*filter(os.path.isfile, found)]
    if all(names.is_hidden(file.name) for file in files):
        # What Spark writes as events.parquet is a folder.
        files += (file for folder in filter(os.path.isdir, found) for file in matches(folder))
    return [*dict.fromkeys(files)]


def no_such_file(path: Path) -> InputError:
    if os.path.isdir(path):
        return InputError(f"the folder {path} holds no data file; check the path")
    beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
    nearest = difflib.get_close_matches(path.name, beside, n=1, cutoff=0.75)
    fix = f"did you mean {path.with_name(nearest[0])}?" if nearest else "check the path"
    return InputError(f"no file {path}; {fix}")


def find(source: Path, given: ReadOptions, earlier: Earlier) -> FoundFiles:
    """Choose the files to read and their formats, and name any that might be data and is not."""
    every = [file for path in matches(source) for file in _members(path)]
    visible, ignored = [], []
    for file in every:
        if hidden := _hidden_part(file, source):
            ignored += [hidden] if names.format_of(file.place) and hidden[0] == "_" else []
        else:
            visible.append(replace(file, format=_format(file, given, earlier.options)))
    if not visible:
        if ignored:
            raise InputError(
                f"{source} holds only {listing(dict.fromkeys(ignored), 4)}, and names that start "
                "with _ are ignored, as in Spark; name it in the path"
            )
        if os.path.isfile(source):
            raise InputError(f"the archive {source} holds no data file; check the path")
        raise no_such_file(source)
    visible = [file for file in visible if not names.is_about(file.place)] or visible
    # Spark and Hadoop write an empty file for a part that has no rows.
    filled = [file for file in visible if file.member or file.path.stat().st_size]
    if not filled:
        raise InputError(f"{visible[0]} is empty; there is nothing to read")
    files = _without_prose(_without_stray_logs([file for file in filled if file.format]), given)
    if not files:
        cause = _NO_JSON_LINES if names.is_log(filled[0].place) else UNKNOWN_FORMAT
        raise InputError(f"can't read {filled[0]}: {cause}")
    if len(families := {_family(file): file.name for file in files}) > 1:
        if any(names.is_iceberg_version(file.place) for file in files):
            raise _lake_table(source, "an Iceberg")
        raise InputError(
            f"{source} has files of several formats, such as {listing(families.values())}; "
            "narrow it with a glob to one"
        )
    taken, notes = set(files), []
    if left := [file.name for file in filled if file not in taken]:
        notes.append(
            f"Left out, as no known kind of data: {listing(left, 4)}. --format reads them."
        )
    if ignored := [name for name in dict.fromkeys(ignored) if name != "__MACOSX"]:
        notes.append(f"Ignored, as Spark does with names that start with _: {listing(ignored, 4)}.")
    return FoundFiles(source, with_partitions(files, earlier.columns), notes)


def _below(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise InputError(f"can't read {error.filename}: {error.strerror}; check its rights")

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        # A link may lead back to a folder that was read.
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders.sort()
        yield from filter(os.path.isfile, (Path(parent, name) for name in files))


def _members(path: Path) -> list[DataFile]:
    if not names.is_archive(path) or names.is_hidden(path.name):
        return [DataFile(path)]
    with reading(path), zipfile.ZipFile(path) as archive:
        inside = [entry.filename for entry in archive.infolist() if entry.file_size]
    if len(set(inside)) < len(inside):
        raise InputError(f"{path} holds several files of one name; unpack it, and rename them")
    return [DataFile(path, member=name) for name in sorted(inside)]


def _hidden_part(file: DataFile, source: Path) -> str | None:
    part = names.hidden_part(file.place, source)
    if part in _TABLE_LOGS:
        raise _lake_table(source, f"a {_TABLE_LOGS[part]}")
    return part


def _lake_table(source: Path, format: str) -> InputError:
    return InputError(
        f"{source} holds {format} table, whose files may have deleted rows; "
        "give the table's own folder, unpacked and without --format"
    )


def _format(file: DataFile, given: ReadOptions, saved: ReadOptions) -> str:
    # events.csv.zip may hold a file that is called "-".
    own = names.format_of(file.place) or (names.format_of(file.path) if file.member else None)
    if names.is_plain_text(file.place):
        own = saved.format or own
    format = given.format or own or saved.format
    return format or ("jsonl" if names.is_log(file.place) and _starts_object(file) else "")


def _starts_object(file: DataFile) -> bool:
    with opened(file) as stream:
        start = stream.read(1 << 12)
    return bool(re.match(r'\s*\{\s*["}]', start.decode(json.detect_encoding(start), "replace")))


def _without_stray_logs(files: list[DataFile]) -> list[DataFile]:
    """Beside CSV, Parquet or XML, take a JSON log for that of the program that wrote them."""
    others = [file for file in files if not (names.is_log(file.place) and file.format == "jsonl")]
    return others if any(_family(file) != "json" for file in others) else files


def _family(file: DataFile) -> str:
    return _FAMILIES.get(file.format, file.format)


def _without_prose(files: list[DataFile], given: ReadOptions) -> list[DataFile]:
    """Beside other data, take a .txt for a table only if it names one of their columns."""
    others = [file for file in files if not names.is_plain_text(file.place)]
    if given.format or len(others) in (0, len(files)):
        return files
    fields = {field for file in others if file.format in ("csv", "tsv") for field in _top(file)}
    return [file for file in files if not names.is_plain_text(file.place) or fields & _top(file)]


def _top(file: DataFile) -> set[bytes]:
    """Return the fields of the first lines, among which the header is."""
    with opened(file) as stream:
        top = b"\n".join(stream.read(1 << 16).replace(b"\0", b"").splitlines()[:5])
    return {
        field.strip(b'\xef\xbb\xbf\xff\xfe" ').lower() for field in re.split(b"[,;|\t\n]", top)
    } - {b""}
