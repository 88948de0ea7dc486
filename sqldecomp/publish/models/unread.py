"""Finding the rows whose values no typed column reads, and saying how many those values are."""

from collections import Counter

from sqlglot import exp

from sqldecomp.documents.columns import whole_document
from sqldecomp.model import names
from sqldecomp.model.outputs.naming import KEY, POSITION
from sqldecomp.model.outputs.typed import SCALAR_TYPES, Cause, Form, Route, Unread
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import plural
from sqldecomp.publish.models.parsing import Parsed
from sqldecomp.publish.models.selects import ITEM, unnested
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render

_WHERE = {
    Cause.RARE_KEY: "under keys that too few rows share",
    Cause.DATA_KEY: "under keys that are ids or personal",
    Cause.TOO_MANY_PATHS: "past the limit of paths",
    Cause.NO_DOCUMENT: "in place of a document",
    Cause.LEFT_OUT: "in keys that were left out",
    Cause.IN_OTHER: "in the rows of other",
}
_STORED = "stored"


def summary(tree: Tree) -> list[str]:
    """Say how many of the documents' values no column reads, or that all arrive."""
    if tree.estimated or not any(node.outputs or node.unread for node in tree.nodes):
        return []
    found = [(leaf, unread) for leaf in tree.segments for unread in leaf.unread]
    if any(unread.values is None for _, unread in found):
        return ["This tree has not counted the values that no typed column reads; run update."]
    if not found:
        return ["Every value in the documents arrives in a typed column."]
    causes = Counter[Cause]()
    for _, unread in found:
        causes[unread.cause] += unread.values or 0
    parts = ", ".join(f"{count:,} {_WHERE[cause]}" for cause, count in causes.most_common())
    worst, _ = max(found, key=lambda both: both[1].values or 0)
    total = plural(causes.total(), "value")
    return [f"No typed column reads {total}: {parts}. show TREE {worst.name} finds their rows."]


def unread_values(tree: Tree, node: Node) -> list[dict[str, object]]:
    """Describe a segment's unread values, the most first, each with the query for its rows."""
    table = Relation.of(tree.source, get_dialect(tree.source.dialect))
    return [
        {
            "key": unread.key,
            "cause": unread.cause.value,
            "values": unread.values,
            "text": in_words(unread),
            "query": query and render(query, table.dialect, pretty=True),
        }
        for unread in sorted(node.unread, key=lambda unread: -(unread.values or 0))
        for query in [rows_with(tree, node, unread, table)]
    ]


def in_words(unread: Unread) -> str:
    if unread.values is None:
        return f"{unread.key}: perhaps some, which update will count or give a column"
    values = f"{plural(unread.values, 'value')} {_WHERE[unread.cause]}"
    return f"{unread.key}: {values}" if unread.key else values


def rows_with(tree: Tree, node: Node, unread: Unread, relation: Relation) -> exp.Select | None:
    """Build the query for each such value, with its key and its row's document."""
    dialect = relation.dialect
    if not unread.way:
        return relation.select([exp.Star()], node.rule) if node.rest else None
    base = str(unread.way[0][0])
    key = next(column for column in tree.columns if column.path and column.base == base)
    document = json_paths.counted_document(whole_document(key), dialect)
    if unread.cause is Cause.NO_DOCUMENT:
        parsed = Parsed({base: document}, [(unread.way[0], True)], tree.source.columns, dialect)
        json_type = json_paths.document_type(parsed.node(unread.way[0]), dialect)
        is_scalar = [
            build.not_null(parsed.node(unread.way[0])),
            build.among(json_type, SCALAR_TYPES),
        ]
        rows = relation.select([exp.Star()], node.rule)
        query = parsed.over(rows, build.columns(tree.source.columns), "source")
        return query.where(build.all_of(is_scalar), copy=False)

    def parts(
        rows: exp.Select, route: Route, start: dict[str, Expr], kept: Expr, form: Form
    ) -> exp.Select:
        parsed = Parsed(start, [(route, True)], rows.named_selects, dialect)
        outputs = [kept, build.alias(parsed.node(route), "all_entries")]
        place = POSITION if form is Form.ARRAY else KEY
        return unnested(parsed.over(rows, outputs, "source"), form, place, dialect)

    forms = [Form.ARRAY] * (len(unread.way) - 1) + [Form.ARRAY if unread.field else Form.JSON]
    rows = relation.select([build.column(base)], node.rule)
    stored = build.alias(build.column(base), _STORED)
    rows = parts(rows, unread.way[0], {base: document}, stored, forms[0])
    for route, form in zip(unread.way[1:], forms[1:], strict=True):
        rows = parts(rows, (ITEM, *route), {ITEM: build.ref(ITEM)}, build.ref(_STORED), form)
    name: Expr = build.column(dialect.stored(KEY))
    if unread.field:
        name = json_paths.text_at(build.ref(ITEM), [unread.field], dialect)
    is_named = build.among(name.copy(), unread.named) if unread.named else exp.false()
    wanted = [
        build.when(is_named, exp.false(), exp.true()),
        exp.NEQ(this=json_paths.type_of(build.ref(ITEM), dialect), expression=build.string("null")),
    ]
    outputs = [
        build.named(name, dialect.stored(names.unused(KEY, [base]))),
        build.alias(build.ref(ITEM), names.unused("unread_value", [base])),
        build.named(build.ref(_STORED), base),
    ]
    return build.select(outputs, build.subquery(rows, "entries"), where=build.all_of(wanted))
