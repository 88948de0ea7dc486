"""A glance at a table's first rows, which tells JSON in text before any statement reads it all."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.counting.sampling import counts_copies
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import alias, ref
from sqldecomp.sqlgen.cost import mark_scan
from sqldecomp.sqlgen.json_paths import LIKE_JSON

_ROWS = 1000
_COLUMNS_PER_STATEMENT = 500


def reads_all_text(table: Described) -> bool:
    """Tell whether text is read once more than documents, before the sample shows what it holds.

    That is to find its type, to look for equal rows, or because nothing keeps the sample.
    """
    dialect = table.relation.dialect
    return dialect.dynamic_types or counts_copies(table) or dialect.stores == "none"


def is_worth_a_glance(table: Described) -> bool:
    # A view may have to be worked through for its first row, and a LIMIT lowers no bill.
    return reads_all_text(table) and table.is_stored and not table.relation.dialect.bills_bytes


def likely_documents(session: Session, table: Described, texts: Sequence[Column]) -> list[str]:
    """Name the columns in which most of the first rows look like JSON. That is only a guess."""
    likely = []
    for batch in batched(texts, _COLUMNS_PER_STATEMENT) if is_worth_a_glance(table) else ():
        names = [f"v{place}" for place in range(len(batch))]
        values = (build.cast(build.column(column.base), exp.DType.TEXT) for column in batch)
        unread = mark_scan(table.relation.table.copy(), frozenset(), share=0)
        first = replace(table.relation, table=unread).select([*map(alias, values, names)])
        counts = [build.count(), *(build.count(_is_like_json(name)) for name in names)]
        statement = build.select(counts, build.subquery(first.limit(_ROWS), "first_rows"))
        [[rows, *found]] = session.fetch(statement)
        likely += [c.name for c, n in zip(batch, found, strict=True) if 2 * int(n) > int(rows)]
    return likely


def _is_like_json(name: str) -> build.Expr:
    return build.any_of([exp.Like(this=ref(name), expression=build.string(p)) for p in LIKE_JSON])
