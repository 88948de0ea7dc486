"""Statements that find out how a column's values compare."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import read
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill


def groupable(relation: Relation, column: Column) -> Expr:
    """Fails, without reading a row, if the column's type has no equality or no order."""
    rows = build.subquery(relation.empty([alias(read(column, relation.dialect), "v")]), "probe")
    return build.select([build.count()], rows, group=[ref("v")], order=[build.ascending(ref("v"))])


def spellings(relation: Relation, columns: Sequence[Column]) -> Expr:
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
