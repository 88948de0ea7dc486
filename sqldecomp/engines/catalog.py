"""Finding tables and schemas by the names that users give."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError, unknown
from sqldecomp.model.names import MARKER
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.usersql import name_parts

_SYSTEM_SCHEMA = re.compile(r"pg_catalog|pg_(toast|temp).*|information_schema", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """A table or a view that the database has."""

    catalog: str | None
    schema: str
    name: str
    sort: str
    """Such as `table` or `view`."""
    comment: str | None
    temporary: bool
    visible: bool
    """Whether its bare name finds it."""

    @property
    def label(self) -> str:
        return self.name if self.visible else f"{self.schema}.{self.name}"

    def as_literals(self) -> dict[str, list[build.Expr]]:
        """The holes of a catalog query about this one table."""
        return {"schema": [build.string(self.schema)], "name": [build.string(self.name)]}


class Catalog:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.dialect = session.dialect
        asked = "position" in self.dialect.catalog
        position = session.catalog("position")[0] if asked else session.driver.position()
        self.database, self.schema = position
        self._listed: dict[tuple[str | None, str | None], list[Entry]] = {}
        self.entries = self._entries(self.schema, None)
        """All relations, or those of the current schema where listing all would be slow."""

    def _entries(self, schema: str | None, catalog: str | None) -> list[Entry]:
        """At least those of this schema, in the order in which a bare name is looked up."""
        query = self.dialect.catalog.get("relations")
        catalog = catalog or self.database
        key = (schema, catalog) if query is None or ":schema" in query else (None, None)
        if key not in self._listed:
            rows = (
                self._ask("relations", schema, catalog)
                if query
                else self._session.driver.relations(schema, catalog)
            )
            self._listed[key] = sorted(
                (self._entry(Entry(*row)) for row in rows),
                key=lambda e: (
                    not e.temporary,
                    e.catalog != self.database,
                    e.schema != self.schema,
                ),
            )
        return self._listed[key]

    def _ask(self, query: str, schema: str | None, catalog: str | None) -> list[tuple[Any, ...]]:
        dialect = self.dialect
        if catalog is None and ":database" in dialect.catalog[query]:
            return []

        def spellings(name: str | None) -> list[build.Expr]:
            """As it was given, and as the engine may keep it."""
            forms = (form(name or "") for form in (str, dialect.folded, dialect.stored))
            return [*map(build.string, dict.fromkeys(forms))]

        here = catalog == self.database
        return self._session.catalog(
            query,
            schema=spellings(schema),
            catalog=spellings(catalog),
            current=[build.string((self.schema or "") if here else "")],
            database=[build.name((catalog or "") if here else dialect.stored(catalog or ""))],
        )

    def _entry(self, entry: Entry) -> Entry:
        if self.dialect.view_marker != "definition":
            return entry
        return replace(entry, comment=_marker_in(entry.comment or ""))

    def find(self, text: str | None) -> Entry:
        """The table that the user means, or the only one there is."""
        if text is None:
            return self._only_table()
        if entry := self._named(text):
            return entry
        qualified, parts = "." in text, name_parts(text, self.dialect)
        _, schema, catalog, *_ = [*reversed(parts), None, None]
        near = self._entries(schema, catalog) if schema else self.entries
        known = [f"{e.schema}.{e.name}" if qualified else e.label for e in near]
        elsewhere = [e.label for e in self.entries if e.name.casefold() == text.casefold()]
        if elsewhere:
            raise InputError(f"no table {text!r}; did you mean {elsewhere[0]!r}?")
        raise unknown("table", text, known)

    def _named(self, text: str) -> Entry | None:
        whole = self.lookup(self.dialect.stored(text))
        return whole or self.lookup(*reversed(name_parts(text, self.dialect)))

    def lookup(
        self, name: str, schema: str | None = None, catalog: str | None = None
    ) -> Entry | None:
        """An exact match if there is one, or else a match in another case."""
        entries = self._entries(schema, catalog) if schema else self.entries
        for fold in (str, str.casefold):
            for entry in entries:
                if fold(entry.name) == fold(name) and self._is_in(entry, schema, catalog, fold):
                    return entry
        for entry in entries if self.dialect.wildcard_tables else ():
            if matches_wildcard(entry.name, name) and self._is_in(entry, schema, catalog, str):
                return replace(entry, name=name, sort="wildcard", comment=None)
        return None

    def _is_in(
        self, entry: Entry, schema: str | None, catalog: str | None, fold: Callable[[str], str]
    ) -> bool:
        if schema is None:
            return entry.visible
        owner = fold(entry.catalog or "")
        if fold(entry.schema) == fold(schema):
            return catalog is None or entry.catalog is None or owner == fold(catalog)
        # In `other.events`, `other` may be an attached database.
        return catalog is None and owner == fold(schema) and entry.schema == self.schema

    def _only_table(self) -> Entry:
        tables = [e for e in self.entries if not (e.comment or "").startswith(MARKER)]
        if len(tables) == 1:
            return tables[0]
        if not tables and self.schema is None:
            raise InputError("the URL names no database or schema; add one, or name the table")
        if not tables:
            raise InputError("the database has no tables; check the source, or load one")
        raise InputError(f"name a table; the database has {listing(e.label for e in tables)}")

    def find_schema(self, name: str | None) -> str:
        """The schema's name as the database spells it."""
        if name is None and self.schema is None:
            raise InputError("no schema is on the search path; name one")
        known, wanted = self.schemas(), name or self.schema
        for fold in (str, str.casefold):
            for schema in known:
                if fold(schema) == fold(wanted):
                    return schema
        raise unknown("schema", wanted, known)

    def schemas(self) -> list[str]:
        """List the current database's schemas, but not those of its catalog."""
        if "schemas" in self.dialect.catalog:
            rows = self._ask("schemas", None, self.database)
        else:
            rows = [(self.database, schema) for schema in self._session.driver.schemas()]
        own = (schema for catalog, schema in rows if catalog == self.database)
        return [schema for schema in own if not _SYSTEM_SCHEMA.fullmatch(schema)]

    def partitions(self) -> set[tuple[Any, ...]]:
        """Give the schema and name of each table whose rows belong to another too."""
        return set(self._session.catalog("partitions"))

    def name_of(self, entry: Entry) -> str:
        """Spell a table's name as briefly as lets `find` find it."""
        parts = [part for part in (entry.catalog, entry.schema, entry.name) if part]
        tails = [parts[start:] for start in reversed(range(len(parts)))]
        quoted = [
            render(build.table(*reversed(tail)), self.dialect)
            for tail in tails
            if not all(map(str.isidentifier, tail)) or self.dialect.upper_case_names
        ]
        spellings = [*map(".".join, tails), *quoted]
        return next((text for text in spellings if self._named(text) == entry), entry.label)

    def in_schema(self, schema: str) -> list[Entry]:
        near = self._entries(schema, None)
        return [e for e in near if (e.catalog, e.schema) == (self.database, schema)]

    def schema_for_views(self, wanted: str | None, base: Entry | None) -> str:
        if wanted is None and base is not None and base.catalog == self.database:
            return base.schema
        return self.find_schema(wanted)

    def view_definitions(self, schema: str) -> dict[str, tuple[str, bool]]:
        """Fetch each view's SQL, and whether it is newer than its comment, if the engine tells."""
        rows = self._session.catalog("views", schema=[build.string(schema)])
        return {name: (definition or "", bool(newer)) for name, definition, newer in rows}

    def table(self, name: str, schema: str, catalog: str | None = None) -> exp.Table:
        """A reference that names the database only where it must, so that a file can be renamed."""
        if not schema or not self.dialect.names_schemas:
            return build.table(name)
        catalog = catalog or self.database
        # To DuckDB, `shop.events` is ambiguous when the file and a schema are both called shop.
        databases = {(entry.catalog or "").lower() for entry in self.entries}
        needed = catalog != self.database or schema.lower() in databases | {str(catalog).lower()}
        return build.table(name, schema, catalog if needed else None)


def listed_rows(session: Session, entry: Entry) -> int | None:
    """Fetch the catalog's estimate of a table's rows, if it has one."""
    if entry.sort != "table":
        return None
    found = session.catalog("rows", **entry.as_literals())
    return next((int(count) for [count] in found if count is not None and count > 0), None)


def matches_wildcard(name: str, pattern: str) -> bool:
    return pattern.endswith("*") and name.startswith(pattern[:-1])


def _marker_in(definition: str) -> str | None:
    found = re.search(rf"'({MARKER} [0-9a-f]{{16}}[^']*)' <> ", definition)
    return found[1] if found else None
