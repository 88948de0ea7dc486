"""What the root model reads: a source's table, or another model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqldecomp.errors import InputError
from sqldecomp.model.tree import Source
from sqldecomp.prose import listing
from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.project import SourceTable

_DEFAULT_SOURCE = "raw"


@dataclass(frozen=True)
class Origin:
    name: str
    source: str | None = None
    """None for a model, a seed or a snapshot."""

    @property
    def call(self) -> str:
        if self.source is None:
            return jinja.call("ref", self.name)
        return jinja.call("source", self.source, self.name)

    def declaration(self, sources: Sequence[SourceTable]) -> SourceTable | None:
        return next((t for t in sources if (t.source, t.name) == (self.source, self.name)), None)


def given_origin(grown_on: Source, source: str | None, ref: str | None) -> Origin | None:
    if source is not None and ref is not None:
        raise InputError("--source and --ref exclude each other; choose one")
    if ref is not None:
        if not ref.strip():
            raise InputError("--ref is empty; name a model")
        return Origin(ref)
    if grown_on.query:
        raise InputError("this tree was grown on a query; name that query's model with --ref")
    if source is None:
        return None
    source_name, _, table = source.partition(".")
    if not source_name or not table:
        raise InputError(f"--source {source!r} is not NAME.TABLE; write it as in raw.events")
    return Origin(table, source_name)


def guessed_origin(
    grown_on: Source, sources: Sequence[SourceTable], referable: Sequence[Path]
) -> Origin:
    """Whatever in the project has the table's name, or else a source that is yet to be declared."""
    table = grown_on.table.casefold()
    alike = [t for t in sources if t.identifier.casefold() == table]
    same_schema = [t for t in alike if t.schema.casefold() == (grown_on.schema or "").casefold()]
    found = [Origin(t.name, t.source) for t in same_schema or alike]
    if not same_schema:
        found += [Origin(path.stem) for path in referable if path.stem.casefold() == table]
    if len(found) > 1:
        raise InputError(
            f"the table could be {listing(origin.call for origin in found)}; "
            "choose with --source or --ref"
        )
    return found[0] if found else Origin(grown_on.table, grown_on.schema or _DEFAULT_SOURCE)
