"""The queries of narrow segments and of their children, for views and dbt alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from sqlglot import exp

from sqldecomp.documents.columns import whole_document
from sqldecomp.model.outputs.layout import Child, Field, Layout
from sqldecomp.model.outputs.naming import KEY
from sqldecomp.model.outputs.typed import Form, Output
from sqldecomp.publish.models.values import TypedValues, exactly, marked_cast, needs_quoting
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect

Rows = Callable[[list[Expr]], exp.Select]
"""Selects these expressions from a node's rows, as they are stored."""
ITEM = "entry"
"""The column that holds each item of an array, or each value of a map."""
_PARTS = "all_entries"


def changes_columns(layout: Layout) -> bool:
    return bool(layout.left_out or layout.altered or layout.keys)


def segment_query(layout: Layout, rows: Rows, dialect: Dialect) -> exp.Select:
    if not changes_columns(layout):
        return rows([exp.Star()])
    return fields_query({field.name: field for field in layout.fields}, layout, rows, dialect)


def fields_query(
    fields: Mapping[str, Field], layout: Layout, rows: Rows, dialect: Dialect
) -> exp.Select:
    """Select some of a layout's fields, or others of its table's columns, under these names."""
    wanted = [field.output for field in fields.values() if field.output]
    values = row_values(layout, wanted, dialect)
    outputs = [_value(name, field, values, dialect) for name, field in fields.items()]
    if not wanted:
        return rows(outputs)
    bases = dict.fromkeys(field.base for field in fields.values())
    return values.parsed.over(rows(build.columns(bases)), outputs, "source")


def child_query(child: Child, rows: Rows, dialect: Dialect) -> exp.Select:
    """Build a row for each item of the array, or each key of the map."""
    entries, items = entries_query(child, rows, dialect), child.output.shown_items
    values = item_values(child.output, items, entries, dialect)
    outputs: list[Expr] = [*map(by_name, entries.expressions[:-1])]
    outputs += [build.alias(values.value(item), item.name) for item in items]
    return values.parsed.over(entries, outputs, "entries")


def entries_query(child: Child, rows: Rows, dialect: Dialect) -> exp.Select:
    """Build a child's rows with its parents' columns, its own position or key, and its ITEM."""
    first, *inner = child.chain
    if needs_quoting(child.output.items, dialect):
        first = replace(first, routes=tuple(map(exactly, first.routes)))
    fields = child.parent_fields | {_PARTS: Field(_PARTS, first.key[0], output=first)}
    parent = fields_query(fields, child.layout, rows, dialect)
    for holder, own, place in zip(child.chain, [*inner, None], child.places, strict=True):
        entries = unnested(parent, holder.form, place, dialect)
        if own:
            values = item_values(holder, [own], entries, dialect)
            outputs: list[Expr] = [*map(by_name, entries.expressions[:-1])]
            outputs.append(build.alias(values.value(own), _PARTS))
            parent = values.parsed.over(entries, outputs, "entries")
    return entries


def unnested(parent: exp.Select, form: Form, place: str, dialect: Dialect) -> exp.Select:
    """Make a row of each part of the rows' last column, with their others, its place and ITEM."""
    *carried, parts = map(by_name, parent.expressions)
    template: Literal["items", "members"] = "items" if form is Form.ARRAY else "members"
    query = json_paths.listed(template, build.subquery(parent, "parent"), parts.this, dialect)
    turn, item = query.expressions
    heading = build.name(dialect.stored(KEY)) if place == KEY else build.own(place)
    outputs = [
        *(
            exp.Alias(this=exp.Column(this=c.this, table=build.own("parent")), alias=c.this.copy())
            for c in carried
        ),
        exp.Alias(this=turn, alias=heading),
        build.alias(item, ITEM),
    ]
    query.set("expressions", outputs)
    return query


def row_values(layout: Layout, wanted: Sequence[Output], dialect: Dialect) -> TypedValues:
    """Prepare to read these typed columns from the rows of a layout's node."""
    documents = {
        base: json_paths.document(whole_document(column), dialect)
        for base, column in layout.documents.items()
    }
    taken = [
        *layout.left_out,
        *layout.altered,
        *(name for f in layout.fields for name in (f.name, f.base)),
    ]
    return TypedValues(layout.outputs, wanted, documents, taken, dialect, nulls=layout.nulls)


def item_values(
    holder: Output, wanted: Sequence[Output], entries: exp.Select, dialect: Dialect
) -> TypedValues:
    """Prepare to read these columns of an array's or a map's child from its entries."""
    taken = [*entries.named_selects, *(item.name for item in holder.items)]
    return TypedValues(holder.items, wanted, {ITEM: build.ref(ITEM)}, taken, dialect, start=(ITEM,))


def by_name(output: Expr) -> exp.Column:
    """Refer to an output of a SELECT, quoted as it was."""
    name = output.args["alias"] if isinstance(output, exp.Alias) else output.this
    return exp.Column(this=name.copy())


def _value(name: str, field: Field, values: TypedValues, dialect: Dialect) -> Expr:
    if field.output:
        return build.alias(values.value(field.output), name)
    stored: Expr = build.column(field.base)
    if field.read_as:
        stored = marked_cast(build.cast(stored, exp.DType.TEXT), *field.read_as, dialect)
    if name != field.name:
        return build.alias(stored, name)
    return stored if name == field.base and not field.read_as else build.named(stored, name)
