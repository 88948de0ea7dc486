"""Reading one version of a table that is being loaded, where the engine has time travel."""

from dataclasses import replace

from sqlglot import exp

from sqldecomp.engines.catalog import Entry
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill


def at_one_version(session: Session, table: Described) -> Described:
    """Tie the table to its version of now, if it has versions that the role may read.

    The result is for counting. Rules, views and models are made of the live table.
    """
    relation = table.relation
    if session.dialect.time_travel == "none" or not (table.entry and table.is_stored):
        return table
    found = session.attempt(version_query(relation, table.entry))
    if not (found and found.rows):
        return table
    relation = replace(
        relation, table=as_of(relation.table, int(found.rows[0][0]), session.dialect)
    )
    # An external table has no versions, and a row access policy may forbid reading them.
    if not session.attempt(relation.empty([build.count()])):
        return table
    return replace(table, relation=relation)


def version_query(relation: Relation, entry: Entry) -> Expr:
    """Build the statement whose first cell is the table's version of now."""
    dialect = relation.dialect
    if dialect.time_travel == "history":
        history = exp.Describe(this=relation.table.copy(), style="HISTORY")
        return exp.Limit(this=history, expression=build.number(1))
    database = build.name(entry.catalog or "")
    return fill(dialect.catalog["clock"], dialect, database=database, **entry.as_literals())


def as_of(table: Expr, version: int, dialect: Dialect) -> Expr:
    assert dialect.as_of
    pattern = fill(dialect.as_of, dialect, version=build.number(version)).args["from_"].this
    versioned = table.copy()
    for clause in ("when", "version"):
        versioned.set(clause, pattern.args.get(clause))
    return versioned
