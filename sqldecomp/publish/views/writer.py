"""Creating, replacing and dropping a tree's views."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from sqlglot import exp

from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.engines.catalog import Catalog, Entry
from sqldecomp.engines.describe import Described, reopen_table, with_types_of
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, InputError
from sqldecomp.model.tree import Tree
from sqldecomp.prose import listing
from sqldecomp.publish.models import unread
from sqldecomp.publish.models.names import ModelNames
from sqldecomp.publish.models.options import Options
from sqldecomp.publish.models.plan import Plan, refuse_long_view
from sqldecomp.publish.source_tables import TableName, tables_of
from sqldecomp.publish.views import ddl, policies
from sqldecomp.publish.views.counts import View, ViewCounter
from sqldecomp.publish.views.marker import Marker, name_checksum, query_checksum
from sqldecomp.publish.views.ownership import MarkedViews, marked_views, marker_for
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.json_paths import bound_late, settings_for
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.spelling import respelled, spellings_in

_FIRST_VERSION_WITH_INVOKER_VIEWS = 15


@dataclass
class ViewChanges:
    created: list[View] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class ViewWriter:
    """Changes the views of one prefix, inside the caller's transaction."""

    def __init__(
        self,
        session: Session,
        tree: Tree,
        table: str | None,
        prefix: str | None,
        dry_run: bool,
        owner_rights: bool,
    ) -> None:
        self._session = session
        self._dialect = session.dialect
        self._tree = tree
        self._dry_run = dry_run
        self._catalog = Catalog(session)
        self._prefix = ModelNames.of(tree, session.dialect, prefix, table).prefix
        self._folded = session.dialect.folded
        self._table = table
        self._owner_rights = owner_rights
        self._tables: list[Entry] = []
        self._late = False
        self._changes = ViewChanges()

    def drop(self, schema: str | None) -> ViewChanges:
        source, table = self._tree.source, self._table
        # The table may be gone already; it only says where the views are by default.
        entry = self._catalog.lookup(source.table, source.schema, source.catalog)
        if table is not None:
            entry = self._catalog.find(table)
        if source.query and table is None:
            entry = None
        schema = self._catalog.schema_for_views(schema or (None if entry else source.schema), entry)
        marker = marker_for(self._catalog, self._prefix, source, entry, schema)
        found = marked_views(self._catalog, schema, marker)
        found.refuse_edited()
        for view in found.ours:
            self._drop(view)
        if found.other_tables:
            self._changes.notes.append(f"{self._made_for_others(schema, found)}, and stay")
        elif not found.ours:
            self._changes.notes.append(
                f"{schema} holds no views of ours with the prefix {self._prefix}"
            )
        return self._changes

    def create(self, schema: str | None, replace: bool, options: Options) -> ViewChanges:
        base, schema, marker, ours = self._open(schema)
        spellings = spellings_in(base.source.columns, self._tree, self._dialect)
        self._tree = with_types_of(respelled(self._tree, spellings), base)
        viewed = self._as_viewed(base.relation)
        plan = Plan.of(self._tree, viewed.dialect, options, self._table, base.source.columns)
        queries = plan.flat_queries(viewed)
        self._check_way_is_clear(schema, list(queries), ours, replace)
        if base.entry in ours:
            raise InputError(f"{base.source.table} is one of these views; choose another --prefix")
        counter = ViewCounter(self._session, plan)
        self._changes.created = counter.views(schema, base)
        self._changes.notes += [*counter.notes, *plan.notes]
        if self._late:
            self._changes.notes += plan.unread_late(self._dialect)
        if plan.layouts:
            self._changes.notes += unread.summary(self._tree)
        return self._write(schema, queries, marker, ours)

    def create_one(
        self, schema: str | None, replace: bool, query: Callable[[Relation], Expr]
    ) -> ViewChanges:
        """A single view of all rows in scope, whose name is the prefix."""
        base, schema, marker, ours = self._open(schema)
        name = self._dialect.stored(self._prefix)
        self._check_way_is_clear(schema, [name], ours, replace)
        if any(self._folded(entry.name) != self._folded(name) for entry in ours):
            raise InputError(f"a tree's views have the prefix {name}; choose another --prefix")
        [rows] = count_rules(self._session, base.relation, [()])
        self._changes.created = [View(schema, name, None, rows)]
        return self._write(schema, {name: query(self._as_viewed(base.relation))}, marker, ours)

    def _as_viewed(self, relation: Relation) -> Relation:
        return replace(relation, dialect=bound_late(relation.dialect)) if self._late else relation

    def _open(self, schema: str | None) -> tuple[Described, str, Marker, list[Entry]]:
        """Find the table, the schema and marker for its views, and those that it has there."""
        base = reopen_table(self._session, self._catalog, self._tree.source, self._table)
        schema = self._catalog.schema_for_views(schema, base.entry)
        self._check_version()
        named = (self._catalog.lookup(*name) for name in tables_of(base.source))
        self._tables = [base.entry] if base.entry else [*filter(None, named)]
        self._late = self._binds_late(base)
        if not self._owner_rights:
            self._changes.notes += policies.refuse_to_pass_by(self._session, self._tables)
        marker = marker_for(self._catalog, self._prefix, base.source, base.entry, schema)
        found = marked_views(self._catalog, schema, marker)
        if found.other_tables:
            raise InputError(
                f"{self._made_for_others(schema, found)}; choose another --prefix or --schema, "
                "or --drop them with that table's tree"
            )
        found.refuse_edited()
        return base, schema, marker, found.ours

    def _binds_late(self, base: Described) -> bool:
        """Tell whether the views may read an external or shared table, which can't be bound."""
        if any(t.sort == "external" or t.catalog != self._catalog.database for t in self._tables):
            return True
        # A view may hide one. But a late view must name every schema, and a subquery may not.
        words = usersql.names_in(base.source.where, get_dialect(base.source.dialect))
        return base.entry is not None and base.entry.sort == "view" and "select" not in words

    def _made_for_others(self, schema: str, found: MarkedViews) -> str:
        tables = listing(found.other_tables)
        return f"the views in {schema} with the prefix {self._prefix} were made for {tables}"

    def _write(
        self, schema: str, queries: dict[str, Expr], marker: Marker, ours: list[Entry]
    ) -> ViewChanges:
        if self._dialect.max_view_characters:
            for name, query in queries.items():
                refuse_long_view(name, render(query.copy(), self._dialect), self._dialect)
        # The session sends these when they are needed.
        self._changes.statements += settings_for(queries.values(), self._dialect)
        # Some engines keep a name in lower case, however it was written.
        old = {self._folded(entry.name): entry for entry in ours}
        wanted = {self._folded(name) for name in queries}
        for name, stale in old.items():
            if name not in wanted:
                self._drop(stale)
        for name, query in queries.items():
            view = self._catalog.table(name, schema)
            stamped = ddl.stamp(marker, name, query, self._dialect)
            self._create(view, query.copy(), stamped, old.get(self._folded(name)))
        if not (self._dry_run or self._dialect.verbatim_views):
            self._add_checksums(schema, queries, marker)
        return self._changes

    def _add_checksums(self, schema: str, queries: dict[str, Expr], marker: Marker) -> None:
        """Mark each view again, now that the engine has put its SQL into its own words."""
        dialect = self._dialect
        stored = {self._folded(n): d for n, d in self._catalog.view_definitions(schema).items()}
        for name, query in queries.items():
            definition, _ = stored.get(self._folded(name), ("", False))
            if definition:
                checksum = query_checksum(definition, dialect)
                full = Marker(marker.start, marker.tables, name_checksum(name), checksum)
                view = self._catalog.table(name, schema)
                self._session.execute(ddl.create(view, query, dialect, full, replace=True)[-1])

    def _check_version(self) -> None:
        if self._dialect.invoker_views == "option":
            [[version]] = self._session.catalog("version")
            if version < _FIRST_VERSION_WITH_INVOKER_VIEWS:
                raise DatabaseError(
                    f"views on {self._dialect.title} {version} would bypass row-level "
                    f"security; upgrade to {_FIRST_VERSION_WITH_INVOKER_VIEWS}, or use the rules"
                )

    def _check_way_is_clear(
        self, schema: str, names: list[str], ours: list[Entry], replace: bool
    ) -> None:
        tables = [TableName(table.name, table.schema) for table in self._tables]
        ddl.refuse_wildcard_matches(names, schema, tables, self._dialect)
        wanted = [self._folded(name) for name in names]
        for entry in self._catalog.in_schema(schema):
            if entry not in ours and self._folded(entry.name) in wanted:
                raise InputError(
                    f"{schema}.{entry.name} is in the way, and sqldecomp did not make it for this "
                    "prefix; choose another --prefix or --schema"
                )
        # The labels come last. Without them, what is there is left from a run that failed.
        unfinished = not self._dialect.transactional_ddl and all(
            self._folded(entry.name) in wanted[:-1] for entry in ours
        )
        if ours and not replace and not unfinished:
            raise InputError(
                f"views with the prefix {self._prefix} exist already "
                f"({listing((entry.name for entry in ours), 2)}); "
                "pass --replace, or choose another --prefix"
            )

    def _create(self, view: exp.Table, query: Expr, marker: Marker, old: Entry | None) -> None:
        """Replace in place where that works, which keeps what depends on the view."""
        dialect = self._dialect
        grants = []
        if old and not (
            dialect.replaces_views
            and (dialect.replace_changes_columns or self._keeps_columns(view, query))
        ):
            if "grants" in dialect.catalog:
                grants = self._session.catalog("grants", **old.as_literals())
            self._run(build.drop(view))
            old = None
        for statement in ddl.create(
            view, query, dialect, marker, replace=bool(old), late=self._late
        ):
            self._run(statement)
        for role, right, with_option in grants:
            self._run(ddl.grant(view, role, right, with_option))

    def _keeps_columns(self, view: exp.Table, query: Expr) -> bool:
        old, new = (
            self._session.execute(Relation(self._dialect, rows).empty([exp.Star()])).columns
            for rows in (view, build.subquery(query.copy(), "replacement"))
        )
        return old == (new[: len(old)] if self._dialect.replace_adds_columns else new)

    def _drop(self, view: Entry) -> None:
        self._run(build.drop(self._catalog.table(view.name, view.schema)))
        self._changes.dropped.append(view.name)

    def _run(self, statement: Expr) -> None:
        self._changes.statements.append(render(statement.copy(), self._dialect))
        if not self._dry_run:
            self._session.execute(statement)
