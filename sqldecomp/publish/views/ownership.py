"""Telling which views are ours to change: of this prefix, for this table, and unedited."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqldecomp.engines.catalog import Catalog, Entry
from sqldecomp.errors import InputError
from sqldecomp.model.tree import Source
from sqldecomp.prose import listing
from sqldecomp.publish.source_tables import TableName, tables_of, tables_read_by
from sqldecomp.publish.views.marker import SEARCH_PATH, Marker, name_checksum, query_checksums


@dataclass(frozen=True)
class MarkedViews:
    ours: list[Entry]
    edited: list[Entry]
    """Those of ours that have been changed since."""
    other_tables: list[str]
    """The tables that the rest of this prefix's views were made for."""

    def refuse_edited(self) -> None:
        if self.edited:
            raise InputError(
                f"{listing(f'{view.schema}.{view.name}' for view in self.edited)} was edited or "
                "renamed since sqldecomp made it; drop it, or to keep it, give it another name "
                "and remove the words 'Made by sqldecomp' from it"
            )


def marker_for(
    catalog: Catalog, prefix: str, source: Source, base: Entry | None, schema: str
) -> Marker:
    """Make a marker that names the tables as seen from the views, so a database can be renamed."""
    tables = [TableName(base.name, base.schema, base.catalog)] if base else tables_of(source)
    located = tuple(_located(catalog, table, schema) for table in tables)
    return Marker.for_prefix(prefix, located, catalog.dialect)


def marked_views(catalog: Catalog, schema: str, marker: Marker) -> MarkedViews:
    """Sort the schema's views that have the marker's prefix."""
    views = sorted((e for e in catalog.in_schema(schema) if e.sort == "view"), key=lambda e: e.name)
    marked = {view: found for view in views if (found := marker.found_in(view.comment))}
    definitions = catalog.view_definitions(schema) if marked else {}
    ours, edited, others = [], [], set()
    for view, found in marked.items():
        definition, redefined = definitions.get(view.name, ("", False))
        if found.name_checksum:
            tables = [_located(catalog, t, schema) if t.schema else t for t in found.tables]
        else:  # The first release's marker names no table.
            read = tables_read_by(definition, catalog.dialect) if definition else []
            tables = [_as_read(catalog, table, schema) for table in read]
        if tables and marker.tables and not _overlap(catalog, tables, marker.tables):
            others.add(str(tables[0]._replace(schema=tables[0].schema or schema)))
            continue
        ours.append(view)
        renamed = found.name_checksum not in ("", name_checksum(view.name))
        checksums = query_checksums(definition, catalog.dialect)
        changed = found.query_checksum and found.query_checksum not in checksums
        if renamed or redefined or (definition and changed):
            edited.append(view)
    return MarkedViews(ours, edited, sorted(others))


def _located(catalog: Catalog, table: TableName, schema: str) -> TableName:
    if table.schema in (None, SEARCH_PATH):
        table = TableName(table.name)
    if entry := catalog.lookup(*table):
        table = TableName(entry.name, entry.schema, entry.catalog)
    if table.catalog not in (None, catalog.database):
        return table
    return TableName(table.name, None if table.schema == schema else table.schema)


def _as_read(catalog: Catalog, table: TableName, schema: str) -> TableName:
    """Locate a table that a definition names, where a bare name may be the view's neighbour."""
    if table.schema is None and catalog.lookup(table.name, schema):
        return table
    return _located(catalog, table, schema)


def _overlap(catalog: Catalog, some: Sequence[TableName], others: Sequence[TableName]) -> bool:
    def folded(table: TableName) -> str:
        return catalog.dialect.folded(str(table))

    return not set(map(folded, some)).isdisjoint(map(folded, others))
