"""Which tables a scan looks at."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path

from sqldecomp.engines.catalog import Catalog, Entry
from sqldecomp.errors import InputError, unknown
from sqldecomp.ingest.finding import listing, names
from sqldecomp.model.columns import fits
from sqldecomp.model.names import MARKER
from sqldecomp.prose import plural

_SHARD = re.compile(r"(.*_)\d{8}")
_PIECE = re.compile(r"part-\d.*|.+=.*|_delta_log|\.hoodie")
"""What the folder of a single table holds."""


@dataclass(frozen=True)
class WantedTables:
    """The globs of --include and --exclude."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def admits(self, *spellings: str) -> bool:
        def met(patterns: Sequence[str]) -> bool:
            return any(fits(name, pattern) for name in spellings for pattern in patterns)

        return (met(self.include) or not self.include) and not met(self.exclude)


def tables_in(
    catalog: Catalog, place: str | None, wanted: WantedTables
) -> tuple[list[Entry], list[str]]:
    """Choose a database's tables and views. Also give notes on those that would flood the list."""
    found = [e for e in _at(catalog, place) if wanted.admits(e.name, f"{e.schema}.{e.name}")]
    found.sort(key=lambda entry: (not entry.visible, entry.schema, entry.name))
    if len(found) == 1:
        return found, []
    partitions, newest = catalog.partitions(), {_family(entry): entry for entry in found}
    tests: dict[tuple[str, str], Callable[[Entry], bool]] = {
        ("view", "that sqldecomp made"): lambda e: (e.comment or "").startswith(MARKER),
        ("partition", "of other tables"): lambda e: (e.schema, e.name) in partitions,
        ("older shard", "of daily tables"): lambda e: (
            catalog.dialect.wildcard_tables and newest[_family(e)] is not e
        ),
    }
    notes = []
    for (noun, which), is_such in tests.items():
        kept = [entry for entry in found if not is_such(entry)]
        if kept and len(kept) < len(found):
            notes.append(f"Left out {plural(len(found) - len(kept), noun)} {which}.")
            found = kept
    return found, notes


def _family(entry: Entry) -> tuple[str, str]:
    shard = _SHARD.fullmatch(entry.name)
    return entry.schema, f"{shard[1]}*" if shard else entry.name


def _at(catalog: Catalog, place: str | None) -> list[Entry]:
    """List what SCHEMA stands for: schemas, or else tables with or without their schema."""
    if place is None:
        if catalog.schema is None and not catalog.entries:
            raise InputError("the URL names no database or schema; add one, or name the schema")
        return catalog.entries
    schemas = catalog.schemas()

    def within(pattern: str) -> list[Entry]:
        own = [pattern] if pattern in schemas else [s for s in schemas if fits(s, pattern)]
        return [entry for schema in own for entry in catalog.in_schema(schema)]

    schema, dot, table = place.partition(".")
    found = within(place) or [e for e in within(schema) if dot and fits(e.name, table)]
    found = found or [entry for entry in catalog.entries if fits(entry.name, place)]
    if found or any(fits(schema, place) for schema in schemas):
        return found
    raise unknown("schema or table", place, [*schemas, *(e.label for e in catalog.entries)])


def files_in(path: Path) -> list[Path] | None:
    """List a folder's tables or a glob's: each a data file or a folder. None for a database."""
    if os.path.isdir(path):
        inside = sorted(path.iterdir())
        pieces = (_PIECE.fullmatch(part.name) for part in inside)
        if any(pieces) or any(map(names.is_iceberg_version, path.glob("metadata/*"))):
            return [path]
    elif os.path.isfile(path):
        return [path] if _is_data(path) else None
    elif not (inside := [*map(Path, sorted(glob(str(path), recursive=True)))]):
        raise listing.no_such_file(path)
    visible = (part for part in inside if not names.is_hidden(part.name))
    return list(filter(_may_hold_data, visible))


def _may_hold_data(path: Path) -> bool:
    try:
        return any(map(_is_data, listing.matches(path)))
    except InputError:  # A folder that can't be read is listed as skipped.
        return True


def _is_data(file: Path) -> bool:
    return bool(names.format_of(file) or names.is_archive(file)) and not names.is_about(file)
