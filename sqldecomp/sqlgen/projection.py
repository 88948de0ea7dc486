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
    """The extras, then each column's value under its given name."""
    dialect = relation.dialect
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
        paths = [part for c in group for part in json_paths.path_arguments(c.path, dialect)]
        document = json_paths.document(group[0], dialect)
        nodes = fill(dialect.json["nodes"], dialect, value=document, paths=paths)
        first.append(alias(nodes, f"nodes{number}"))
        for place, column in enumerate(group, start=1):
            node = build.call("LIST_EXTRACT", ref(f"nodes{number}"), build.number(place))
            root = json_paths.path_arguments((), dialect)
            text = fill(dialect.json["text_at"], dialect, value=node, path=root)
            values[column] = json_paths.read_node(column, node, text, dialect)
    outputs: list[Expr] = [ref(extra.alias) for extra in extras]
    outputs += [ref(n) if n in direct else alias(values[c], n) for n, c in columns.items()]
    return build.select(outputs, build.subquery(relation.select(first), "documents"))


def members(relation: Relation, column: Column, depth: int, floor: int, most: int) -> Expr:
    """Rows of (count, JSON type, each key) for the paths of this depth that `floor` rows have."""
    dialect = relation.dialect
    documents = relation.select([alias(json_paths.document(column, dialect), "value")])
    query = build.select([], build.subquery(documents, "m0"))

    def field(name: str, level: int) -> Expr:
        return exp.Column(this=build.own(name), table=build.own(f"m{level}"))

    for level in range(1, depth + 1):
        each = fill(dialect.json["members"], dialect, node=field("value", level - 1))
        named = exp.TableAlias(this=build.own(f"m{level}"))
        joined = exp.Lateral if dialect.json.get("members_join") == "lateral" else exp.Table
        query.append("joins", exp.Join(this=joined(this=each, alias=named)))

    kind = fill(dialect.json["type"], dialect, node=field("value", depth))
    keys = [alias(field("key", level), f"k{level}") for level in range(1, depth + 1)]
    query.set("expressions", [alias(kind, "kind"), *keys])
    names = ["kind", *(key.alias for key in keys)]
    rows = exp.Window(this=exp.Sum(this=build.count()), partition_by=[*map(ref, names[1:])])
    counted = build.select(
        [alias(build.count(), "n"), *map(ref, names), alias(rows, "total")],
        build.subquery(query, "members"),
        group=[*map(ref, names)],
    )
    return build.select(
        [*map(ref, ["n", *names])],
        build.subquery(counted, "counted"),
        where=build.at_least(ref("total"), floor),
    ).limit(most, copy=False)
