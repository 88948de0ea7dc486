"""A table's rows with their leaves, before they are grouped."""

from collections.abc import Callable, Mapping, Sequence

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, value_at
from sqldecomp.counting.cells.leaves import Leaves
from sqldecomp.counting.cells.unpivot import unpivot
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation, computed_once


def labelled(
    relation: Relation,
    columns: Mapping[int, Column],
    leaves: Leaves,
    labels: Callable[[Leaves], Sequence[exp.Alias]],
    *,
    lists_once: bool = False,
) -> exp.Select:
    """Build each row as its labels, its weight and its values."""
    selected = {value_at(place).name: column for place, column in columns.items()}
    # Each rule would search the document again, or test a list again.
    if not any(column.path for column in leaves.ruled or ()):
        direct = labels(leaves)
        if not (lists_once and leaves.ruled and any(label.find(exp.In) for label in direct)):
            return project(relation, selected, direct)
    keyed, keys = leaves.by_keys(relation.dialect)
    rows = computed_once(project(relation, selected | keys), "keyed", relation.dialect)
    weight, outputs = relation.weight.carried.outputs(), labels(keyed)
    if lists_once:
        rows = _with_lists_tested(outputs, rows)
    return build.select([*outputs, *weight, *map(ref, selected)], rows)


def _with_lists_tested(labels: Sequence[Expr], rows: Expr) -> Expr:
    """Move each IN out of the labels, and into a column of the rows.

    There it is tested once for each entry of a column's dictionary. Inside a CASE it is tested for
    each row.
    """
    names: dict[Expr, str] = {}
    for test in [test for label in labels for test in label.find_all(exp.In)]:
        test.replace(ref(names.setdefault(test.copy(), f"listed{len(names)}")))
    tests = [alias(test, name) for test, name in names.items()]
    return build.subquery(build.select([exp.Star(), *tests], rows), "tested")


def spread(relation: Relation, channels: Sequence[Channel], leaves: Leaves) -> exp.Select:
    dialect = relation.dialect
    selected = {place: column for channel in channels for place, column in channel.columns.items()}
    rows = labelled(relation, selected, leaves, lambda leaves: [leaves.label(dialect)])
    return unpivot(rows, ["leaf", *relation.weight.names], channels, dialect)
