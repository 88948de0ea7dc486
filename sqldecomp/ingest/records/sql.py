"""What the statements about records share. Only DuckDB runs them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError
from sqldecomp.ingest import tables
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.render import fill

_IN_STRING = r'[^"\\]|\\[^u]|\\u(?:[^0]|0[^0]|00[^0]|000[^0])'


def template(name: str, **holes: Expr | Sequence[Expr]) -> Expr:
    duckdb = get_dialect("duckdb")
    return fill(duckdb.records[name], duckdb, **holes)


def is_plain_json(text: Expr, depth: int) -> Expr:
    """Test parsed JSON for at most this depth, and for having no NUL, NaN or trailing comma."""
    opening = rf'(?:[,:\s]*(?:"(?:{_IN_STRING})*"|[-+.0-9eE]|true|false|null'
    pattern = rf"{opening}|[\[{{]" * depth + f"{opening}))*" + r"\s*[\]}]))*" * depth + r"\s*"
    return build.call("REGEXP_FULL_MATCH", text, build.string(pattern))


def replaced(text: Expr, pattern: str, by: str) -> Expr:
    return build.call("REGEXP_REPLACE", text, *map(build.string, (pattern, by, "g")))


@contextmanager
def kept(duckdb: Session, name: str, rows: Expr) -> Iterator[exp.Table]:
    """Hold a query's rows in a temporary table until the block ends."""
    tables.create_as(duckdb, table := build.table(f"sqldecomp_{name}", "main", "temp"), rows)
    try:
        yield table
    finally:
        with suppress(DatabaseError):
            duckdb.execute(build.drop(table, "TABLE"))
