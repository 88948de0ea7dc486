"""Policies that a view would pass by, on engines whose views read with their owner's rights."""

from collections.abc import Iterator, Sequence

from sqldecomp.engines.catalog import Entry
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill, render


def warning(dialect: Dialect) -> list[str]:
    """Say what can't be checked without a connection."""
    text = (
        f"On {dialect.title} a view reads with its owner's rights, and may pass by a policy or a "
        "column grant of the table. sqldecomp views --dry-run looks for those."
    )
    return [text] if dialect.policies else []


def questions(table: Entry, dialect: Dialect) -> dict[str, Expr]:
    """Build a query for each sort of protection. It returns a row for each that the table has."""
    whole = render(build.table(table.name, table.schema, table.catalog), dialect)
    holes: dict[str, list[Expr]] = table.as_literals() | {
        "database": [build.name(table.catalog or "")],
        "table": [build.string(whole)],
        "kind": [build.string("VIEW" if table.sort == "view" else "TABLE")],
    }
    return {what: fill(query, dialect, **holes) for what, query in dialect.policies.items()}


def refuse_to_pass_by(session: Session, tables: Sequence[Entry]) -> list[str]:
    """Raise if the views might show a reader more than a table does. Note what can't be told."""
    notes = []
    for table in tables:
        found = dict(_protections(session, table))
        if known := [what for what, certain in found.items() if certain]:
            raise InputError(
                f"{table.label} has {listing(known)}, which a view may pass by, since it reads "
                "with its owner's rights; use the rules instead, or pass --owner-rights and grant "
                "the views only to those who may see all that you see"
            )
        if found:
            notes.append(
                f"{session.dialect.title} would not list the policies of {table.label}; the views "
                "read with their owner's rights, so grant them with care"
            )
    return notes


def _protections(session: Session, table: Entry) -> Iterator[tuple[str, bool]]:
    """Yield each sort that the table has or may have, and whether the engine answered."""
    for what, query in questions(table, session.dialect).items():
        if (found := session.attempt(query)) is None:
            yield what, False
        elif not all(_judges_the_reader(session, policy) for [policy] in found.rows):
            yield what, True


def _judges_the_reader(session: Session, policy: str | None) -> bool:
    dialect = session.dialect
    if policy is None:
        return False
    query = fill(dialect.catalog["judges_reader"], dialect, policy=build.string(policy))
    found = session.attempt(query)
    return bool(found and found.rows[0][0])
