"""New rows for a table that has more than rows: keys, grants, policies, a parent."""

from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.engines.catalog import Entry
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest import appending, datafiles, fitting
from sqldecomp.ingest.staging import staged
from sqldecomp.model.read_options import NO_OPTIONS, Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import listing


@dataclass(frozen=True)
class Attachments:
    """What would be lost with a table if it were dropped."""

    sorts: frozenset[str]
    columns: frozenset[str]
    """Those that something depends on."""


def has_own_comment(entry: Entry) -> bool:
    return bool(entry.comment) and ReadOptions.from_comment(entry.comment) == NO_OPTIONS


def attachments_of(session: Session, entry: Entry) -> Attachments:
    found = session.catalog("attachments", **entry.as_literals())
    sorts = {sort for _, sort in found} | ({"comments"} if has_own_comment(entry) else set())
    if "children" in sorts:
        raise InputError(
            f"other tables inherit from {entry.label}, and would lose their rows too; "
            "choose another --table"
        )
    return Attachments(frozenset(sorts), frozenset(column for column, _ in found if column))


def refill(
    session: Session, data: object, target: exp.Table, options: ReadOptions, kept: Attachments
) -> Read:
    """Exchange the rows, and change only the columns that nothing depends on."""
    old = fitting.declared_columns(session, target)
    free = {column.name for column in old} - kept.columns
    # Loose text is what an earlier file made of the column, and binds no later one.
    types = {c.name: c.type for c in old if c.name not in free or c.type is not Type.TEXT}
    earlier = Earlier() if datafiles.holds_records(data) else Earlier(columns=types)
    with staged(session, data, options, earlier) as new:
        if kept.columns:
            appending.require_shared_column(new, old)
        notes = appending.add_rows(new, target, old, free)
    said = f"Replaced the rows, and kept the table's {listing(sorted(kept.sorts), 12)}."
    return Read(new.read.options, [*new.read.notes, said, *notes])
