"""Which columns can be grouped and compared, and which of them fold spellings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import read
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill


def groupable_columns(
    session: Session, relation: Relation, columns: Sequence[Column]
) -> tuple[list[Column], dict[str, str]]:
    """The columns that can be grouped, and the reason for each that can't."""
    groupable: dict[str, bool] = {}
    kept, set_aside = [], {}
    for column in columns:
        whole = column.nested and not column.path
        if whole and column.engine_type not in groupable:
            groupable[column.engine_type] = _can_group(session, relation, column)
        if not whole or groupable[column.engine_type]:
            kept.append(column)
        else:
            set_aside[column.name] = f"its type, {column.engine_type}, can't be grouped"
    return mark_loose(session, relation, kept), set_aside


def require_some(kept: Sequence[Column], set_aside: Mapping[str, str]) -> None:
    if not kept:
        raise InputError(
            f"no column can be read and grouped ({listing(set_aside)}); "
            "choose others, or cast to text in a --query"
        )


def _can_group(session: Session, relation: Relation, column: Column) -> bool:
    if not session.dialect.groups_exotic_types:
        return False
    # A type's name ends its field, where a field's own name is followed by a space.
    names = re.findall(r"\w+(?=[\[,)]|$)", column.engine_type.lower())
    if any(name in session.dialect.ungroupable_types for name in names):
        return False
    # This fails, without reading a row, if the type has no equality or no order.
    rows = build.subquery(relation.empty([alias(read(column, relation.dialect), "v")]), "probe")
    trial = build.select([build.count()], rows, group=[ref("v")], order=[build.ascending(ref("v"))])
    return session.attempt(trial) is not None


def mark_loose(session: Session, relation: Relation, columns: Sequence[Column]) -> list[Column]:
    """Find the collations that fold spellings. No catalog shows them for a view or a query."""
    texts = [c for c in columns if c.type is Type.TEXT and c.engine_type != "enum" and not c.path]
    probes = len(session.dialect.collation_probes)
    # Some engines name a collation in the type, unless it compares bytes.
    loose = {column for column in texts if " collate " in column.engine_type}
    # Each DISTINCT takes a hash table, and elsewhere each statement takes a while.
    together = 16 if session.dialect.cheap_scans else 100
    collations: dict[Column, str] = {}
    for batch in batched(texts if probes else [], together):
        [row] = session.fetch(_spellings(relation, batch))
        loose |= {column for column, n in zip(batch, row, strict=False) if n < probes}
        collations |= zip(batch, row[len(batch) :], strict=False)
    return [
        replace(c, loose=(c.nested and not c.path) or c in loose, collation=collations.get(c) or "")
        for c in columns
    ]


def _spellings(relation: Relation, columns: Sequence[Column]) -> Expr:
    """How many of the profile's probe strings each column tells apart, then each's collation."""
    names = [f"v{index}" for index in range(len(columns))]
    typed = relation.empty(
        [alias(read(c, relation.dialect), name) for c, name in zip(columns, names, strict=True)]
    )
    probes = [
        build.select([build.string(probe) for _ in columns])
        for probe in relation.dialect.collation_probes
    ]
    outputs: list[Expr] = [exp.Count(this=exp.Distinct(expressions=[ref(n)])) for n in names]
    if template := relation.dialect.catalog.get("collation"):
        outputs += [fill(template, relation.dialect, value=ref(name)) for name in names]
    return build.select(
        outputs,
        build.subquery(build.union_all([typed, *probes]), "probes"),
    )
