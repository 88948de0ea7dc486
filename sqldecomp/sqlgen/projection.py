"""Reading many columns of a relation at once."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import read_to_group
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill


def project(
    relation: Relation, columns: Mapping[str, Column], extras: Sequence[exp.Alias] = ()
) -> exp.Select:
    """The extras and the row's weight, then each column's value under its given name."""
    dialect, extras = relation.dialect, [*extras, *relation.weight.outputs()]
    shared: dict[str, list[Column]] = {}
    for column in columns.values():
        if column.path and "nodes" in dialect.json:
            shared.setdefault(column.base, []).append(column)
    direct = {name: column for name, column in columns.items() if not (shared and column.path)}
    first: list[Expr] = [
        *extras,
        *(alias(read_to_group(c, dialect), name) for name, c in direct.items()),
    ]
    if not shared:
        return relation.select(first)

    # Where JSON is text, each path would parse the whole document again. Find all in one go.
    values: dict[Column, Expr] = {}
    for number, group in enumerate(shared.values()):
        outer = list(dict.fromkeys(map(json_paths.outer_path, group)))
        places = {path: place for place, path in enumerate(outer, start=1)}
        paths = [part for path in outer for part in json_paths.path_arguments(path, dialect)]
        document = json_paths.document(group[0], dialect)
        nodes = fill(dialect.json["nodes"], dialect, value=document, paths=paths)
        first.append(alias(nodes, f"nodes{number}"))
        for column in group:
            place = places[json_paths.outer_path(column)]
            node = build.call("LIST_EXTRACT", ref(f"nodes{number}"), build.number(place))
            values[column] = json_paths.read_from(column, node, (), dialect)
    outputs: list[Expr] = [ref(extra.alias) for extra in extras]
    outputs += [ref(n) if n in direct else alias(values[c], n) for n, c in columns.items()]
    return build.select(outputs, build.subquery(relation.select(first), "documents"))
