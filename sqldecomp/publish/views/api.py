"""A tree as views: their DDL, and creating them."""

from typing import Unpack

from sqldecomp.errors import InputError, refuse_unknown_options
from sqldecomp.files import PathLike
from sqldecomp.publish.models.options import ModelOptions, Request
from sqldecomp.publish.models.plan import Plan, refuse_long_view
from sqldecomp.publish.source_tables import TableName, tables_of
from sqldecomp.publish.text import printable
from sqldecomp.publish.tree import UserTree, as_tree
from sqldecomp.publish.views import ddl, policies
from sqldecomp.publish.views.marker import SEARCH_PATH, Marker
from sqldecomp.publish.views.writer import ViewChanges, ViewWriter
from sqldecomp.sources.connections import Access, connect, open_log
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.json_paths import bound_late, settings_for
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.spelling import carried, with_document_types
from sqldecomp.sqlgen.usersql import name_parts


def sql(
    tree: UserTree | PathLike,
    dialect: str | None = None,
    *,
    document_type: str | None = None,
    table: str | None = None,
    schema: str | None = None,
    settings: PathLike | None = None,
    save: bool = False,
    **given: Unpack[ModelOptions],
) -> str:
    """The DDL of a tree's views, for its own dialect or another. It needs no connection."""
    refuse_unknown_options(given, ModelOptions.__annotations__)
    request = Request.of(tree, settings, save, document_type=document_type, **given)
    tree, options = as_tree(tree), request.options
    target = get_dialect(dialect or tree.source.dialect)
    tree = with_document_types(carried(tree, target), options.document_type, target)
    source = tree.source
    base = None if table is None else build.table(*reversed(name_parts(table, target)))
    own_schema = source.schema if base is None else base.db
    schema = target.stored(schema) if schema else own_schema
    if target.views_need_schemas and not (own_schema or (source.query and schema and not base)):
        raise InputError(
            f"a view on {target.title} must name its table's dataset; add --table DATASET.TABLE"
        )
    tables = tables_of(source)
    if base is not None:
        tables = [TableName(base.name, base.db or None, base.catalog or None)]
    blocks = [f"-- {line}\n" for line in policies.warning(target)]
    late = any(table.catalog for table in tables)
    relation = Relation.of(source, bound_late(target) if late else target, base)
    plan = Plan.of(tree, relation.dialect, options, table)
    marker = Marker.for_prefix(plan.names.prefix, _seen_from(schema, tables), target)
    queries = plan.flat_queries(relation)
    blocks += [
        f"-- {printable(note)}\n" for note in (*plan.deliveries.notes, *plan.check_settings())
    ]
    ddl.refuse_wildcard_matches(queries, schema, tables, target)
    blocks += [f"{setting};\n" for setting in settings_for(queries.values(), target)]
    if late and target.binds_views_late:
        blocks += [f"-- {note}\n" for note in plan.unread_late(target)]
    for name, query in queries.items():
        view = build.table(name, schema)
        statements = ddl.create(
            view, query, target, ddl.stamp(marker, name, query, target), late=late
        )
        blocks.append("".join(f"{render(s, target, pretty=True)};\n" for s in statements))
        refuse_long_view(name, blocks[-1], target)
    request.save()
    return "\n".join(blocks)


def _seen_from(schema: str | None, tables: list[TableName]) -> tuple[TableName, ...]:
    """Name the tables as a marker in that schema does, with no catalog to ask."""
    return tuple(
        TableName(table.name)
        if table.schema == (schema or None) and not table.catalog
        else table._replace(schema=table.schema or SEARCH_PATH)
        for table in tables
    )


def views(
    tree: UserTree | PathLike,
    source: object,
    *,
    table: str | None = None,
    schema: str | None = None,
    settings: PathLike | None = None,
    save: bool = False,
    replace: bool = False,
    drop: bool = False,
    dry_run: bool = False,
    owner_rights: bool = False,
    log_sql: PathLike | None = None,
    force: bool = False,
    **given: Unpack[ModelOptions],
) -> ViewChanges:
    """Create a view for each node and one that labels every row, or replace or drop them."""
    if replace and drop:
        raise InputError("--replace and --drop exclude each other; choose one")
    refuse_unknown_options(given, ModelOptions.__annotations__)
    request = Request.of(tree, settings, save, **given)
    opened, options = as_tree(tree), request.options
    with (
        open_log(log_sql, source, tree, force=force) as log,
        connect(source, Access.INSPECT if dry_run else Access.WRITE, log) as session,
        session.transaction(write=not dry_run),
    ):
        writer = ViewWriter(session, opened, table, options.prefix, dry_run, owner_rights)
        changes = writer.drop(schema) if drop else writer.create(schema, replace, options)
    changes.notes += [] if dry_run else request.save()
    return changes
