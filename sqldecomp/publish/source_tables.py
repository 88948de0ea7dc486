"""Which table a view or a dbt file was made for, as its marker records it."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

import sqlglot
from sqlglot import exp

from sqldecomp.model.tree import Source
from sqldecomp.sqlgen.dialect import Dialect, get_dialect

TABLES_PATTERN = r"[\w%.~+-]+"


class TableName(NamedTuple):
    name: str
    schema: str | None = None
    catalog: str | None = None

    def __str__(self) -> str:
        return ".".join(filter(None, reversed(self)))


def tables_of(source: Source) -> list[TableName]:
    """List a tree's table, or those of its query, which may be edited and stay the same source."""
    if source.query is None:
        return [TableName(source.table, source.schema, source.catalog)]
    return tables_read_by(f"({source.query})", get_dialect(source.dialect))


def tables_read_by(sql: str, dialect: Dialect) -> list[TableName]:
    """List the tables that a query takes its rows from. SQL that can't be parsed gives none."""
    try:
        query = sqlglot.parse_one(sql, dialect=dialect.syntax)
    except sqlglot.errors.SqlglotError:
        return []
    if isinstance(query, exp.Create):
        query = query.expression
    inner = {cte.alias for cte in query.find_all(exp.CTE)}
    found = (
        TableName(table.name, table.db or None, table.catalog or None)
        for table in query.find_all(exp.Table)
        if table.name and (table.db or table.name not in inner)
        if not table.find_ancestor(exp.Where)
    )
    return list(dict.fromkeys(found))


def encode_tables(tables: Iterable[TableName]) -> str:
    """Write the names in characters that no engine respells and no template reads."""
    parts = (filter(None, reversed(table)) for table in tables)
    return "+".join(".".join(quote(p, safe="").replace(".", "%2E") for p in ps) for ps in parts)


def decode_tables(text: str | None) -> list[TableName]:
    tables = text.split("+") if text else []
    return [TableName(*map(unquote, table.split(".")[::-1][:3])) for table in tables]
