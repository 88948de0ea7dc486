"""The table in scope, and the types of its columns. Nothing here reads a row."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sqlglot import exp

from sqldecomp.batches import halves
from sqldecomp.engines.catalog import Catalog, Entry
from sqldecomp.engines.session import Session
from sqldecomp.engines.time_zones import pinned_to_zone
from sqldecomp.errors import DeniedError, InputError, RejectedError
from sqldecomp.files import PathLike, read_text
from sqldecomp.model import paths
from sqldecomp.model.columns import WITH_ENUM, Column, choose, matching
from sqldecomp.model.names import digest
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.tree import Source, Tree
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.columns import holds_enum
from sqldecomp.sqlgen.cost import mark_scan
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.json_paths import type_family
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill
from sqldecomp.sqlgen.spelling import respelled


@dataclass(frozen=True)
class Described:
    source: Source
    relation: Relation
    columns: tuple[Column, ...]
    entry: Entry | None
    """None for a query."""
    from_file: bool = False
    opened: Sequence[str] = ()
    """The table's columns whose keys stand in their place, if they have any."""
    flat: tuple[Column, ...] = ()
    """The flat columns of records, if it goes by their documents. The user's SQL may read them."""
    unread: Sequence[str] = ()
    """As in Read."""
    while_drawing: Callable[[], AbstractContextManager[None]] = nullcontext
    """What a sample is stored within."""

    @property
    def names_for_sql(self) -> list[str]:
        return [*self.source.columns, *(column.name for column in self.flat)]

    def of_records(self, *, by_documents: bool) -> "Described":
        """Keep either the flat columns of records or their documents, which say the same."""
        names = self.source.columns
        if paths.DOCUMENT not in paths.bookkeeping(names) or {*names} <= {*paths.BOOKKEEPING}:
            return self
        loaded = ReadOptions.from_comment(self.entry.comment if self.entry else None)
        flat = paths.flat_among(names, loaded.appended if loaded.record else names)
        hidden = flat if by_documents else {paths.DOCUMENT}
        return replace(
            self,
            source=replace(self.source, columns=tuple(n for n in names if n not in hidden)),
            columns=tuple(column for column in self.columns if column.name not in hidden),
            flat=tuple(column for column in self.columns if by_documents and column.name in flat),
        )

    @property
    def is_stored(self) -> bool:
        return self.relation.stored

    @property
    def is_steady(self) -> bool:
        """Whether every statement sees the same rows, whoever writes meanwhile."""
        versioned = self.relation.table.find(exp.HistoricalData, exp.Version) is not None
        return versioned or self.relation.dialect.snapshots

    @property
    def repeats_samples(self) -> bool:
        """A join or a GROUP BY may give its rows in any order, and a sample goes by order."""
        by_content = self.relation.dialect.row_hash is not None
        return by_content or self.is_stored or (self.from_file and self.entry is not None)


def open_table(
    session: Session,
    table: str | None,
    query: str | PathLike | None = None,
    where: str | None = None,
) -> Described:
    """The table or the query that the user names, with their condition."""
    dialect = session.dialect
    if where is not None:
        where = usersql.clean(where, dialect, "--where")
    if query is not None:
        if table is not None:
            raise InputError("--query stands in for the table; give one or the other")
        text = usersql.clean(
            query if isinstance(query, str) else read_text(query), dialect, "--query"
        )
        # The name becomes the views' prefix, which two queries must not share.
        name = f"query_{digest(text)}" if isinstance(query, str) else Path(query).stem
        return _pinned(
            session, describe(session, Source(dialect.name, name, query=text, where=where))
        )
    catalog = Catalog(session)
    entry = catalog.find(table)
    # A bare name carries over to other databases, whose default schema may be another.
    bare = catalog.lookup(entry.name) == entry and (table or "").count(".") <= entry.name.count(".")
    bare = bare and not dialect.views_need_schemas
    elsewhere = not bare and entry.catalog != catalog.database
    source = Source(
        dialect.name,
        entry.name,
        schema=None if bare else entry.schema,
        catalog=entry.catalog if elsewhere else None,
        where=where,
    )
    return _pinned(session, describe(session, source, catalog, entry), catalog)


def _pinned(session: Session, table: Described, catalog: Catalog | None = None) -> Described:
    """Describe the table again if its scope would mean other rows in another time zone."""
    source = table.source
    if "instant" not in session.dialect.catalog:
        return table
    with running_users_sql(source):
        query, where = (
            sql and pinned_to_zone(session, sql, [*own, *_columns_filtered_in(session, sql)])
            for sql, own in ((source.query, ()), (source.where, table.columns))
        )
    if (query, where) == (source.query, source.where):
        return table
    return describe(session, replace(source, query=query, where=where), catalog, table.entry)


def _columns_filtered_in(session: Session, sql: str) -> Iterator[Column]:
    """List the columns of the tables that the user's SQL names, if it has conditions on them."""
    tree = usersql.parsed(sql, session.dialect)
    if tree is None or not tree.find(exp.Where, exp.Join):
        return
    catalog = Catalog(session)
    names = ((t.name, t.db or None, t.catalog or None) for t in tree.find_all(exp.Table))
    for entry in filter(None, dict.fromkeys(catalog.lookup(*name) for name in names)):
        rows = Relation(session.dialect, catalog.table(entry.name, entry.schema, entry.catalog))
        rights = _column_rights(session, entry)
        if session.attempt(rows.empty([build.count()])):
            yield from columns_of(session, rows, [name for name in rights if rights[name]])


def reopen_table(
    session: Session, catalog: Catalog, source: Source, table: str | None
) -> Described:
    """A saved tree's source in this database, or the table that stands in for it."""
    source = replace(source, learn_where=None)  # It tells only of the saved figures.
    found = describe(session, source, catalog, _entry_of(catalog, source, table))
    found = found.of_records(by_documents=paths.DOCUMENT in source.columns)
    # Where the engine ignores case, a column that changed its case is still the tree's.
    spelled = {catalog.dialect.folded(name): name for name in source.columns}
    names = {name: spelled.get(catalog.dialect.folded(name), name) for name in found.source.columns}
    columns = (replace(c, name=names[c.name], base=names[c.base]) for c in found.columns)
    renamed = replace(found.source, columns=tuple(names.values()))
    return replace(found, source=renamed, columns=tuple(columns))


def with_types_of(tree: Tree, table: Described) -> Tree:
    """Copy the tree with rules that suit today's enums and JSON, whatever it was grown on."""
    today, dialect = {column.name: column for column in table.columns}, table.relation.dialect

    def suited(column: Column) -> Column:
        if (now := today.get(column.base)) is None:
            return column
        if column.path:
            opens = type_family(now) in dialect.json_documents
            return replace(column, engine_type=now.engine_type) if opens else column
        alike = (
            column.type is now.type is Type.TEXT
            or column.engine_type + WITH_ENUM == now.engine_type
        )
        if dialect.strict_enums and holds_enum(now) and alike:
            return replace(column, engine_type=now.engine_type, composite=False)
        return column

    if (columns := tuple(map(suited, tree.columns))) == tree.columns:
        return tree
    tree = respelled(tree, {})
    tree.revise_columns(columns)
    return tree


def _entry_of(catalog: Catalog, source: Source, table: str | None) -> Entry | None:
    if table is not None:
        return catalog.find(table)
    if source.query is not None:
        return None
    entry = catalog.lookup(source.table, source.schema, source.catalog)
    if entry is None:
        name = ".".join(filter(None, [source.schema, source.table]))
        raise InputError(
            f"the tree's table {name!r} is not in this database; name one of "
            f"{listing(entry.label for entry in catalog.entries) or 'its tables'} with --table"
        )
    return entry


def describe(
    session: Session, source: Source, catalog: Catalog | None = None, entry: Entry | None = None
) -> Described:
    table = catalog.table(entry.name, entry.schema, entry.catalog) if catalog and entry else None
    relation = Relation.of(source, session.dialect, table)
    relation = replace(relation, stored=entry is not None and _is_stored(session, entry))
    with running_users_sql(source):
        readable, columns = _readable_columns(session, relation, entry)
    names = list(readable) or [column.name for column in columns]
    scoped = usersql.names_in(source.where, get_dialect(source.dialect))
    mark_scan(relation.table, frozenset(name for name in names if name.casefold() in scoped))
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"--query has several columns named {listing(twice)}; rename them with AS")
    return Described(
        replace(source, columns=tuple(names)), relation, paths.with_groups(columns), entry
    )


def within(session: Session, table: Described, where: str | None) -> Described:
    """The table with its scope narrowed further, by SQL in the session's own dialect."""
    if where is None:
        return table
    extra = exp.Paren(this=usersql.embed(where, session.dialect, session.dialect, "--where"))
    source = replace(table.source, where=where)
    relation = replace(table.relation, scope=(*table.relation.scope, extra))
    with running_users_sql(source):
        session.execute(relation.empty([build.count()]))
    return replace(table, source=source, relation=relation)


def in_window(session: Session, table: Described, learn_where: str | None) -> Described:
    """Narrow the rows that are counted, and leave the scope of the rules as it is."""
    if learn_where is None:
        return table
    dialect = session.dialect
    sql = usersql.clean(learn_where, dialect, "--learn-where")
    with running_users_sql(replace(table.source, query=None, where=None, learn_where=sql)):
        if "instant" in dialect.catalog:
            columns = [*table.columns, *table.flat, *_columns_filtered_in(session, sql)]
            sql = pinned_to_zone(session, sql, columns)
        window = exp.Paren(this=usersql.embed(sql, dialect, dialect, "--learn-where"))
        relation = table.relation.narrowed(window)
        session.execute(relation.empty([build.count()]))
    scoped = usersql.names_in(table.source.where, dialect) | usersql.names_in(sql, dialect)
    read = frozenset(name for name in table.source.columns if name.casefold() in scoped)
    relation = replace(relation, table=mark_scan(relation.table.copy(), read))
    return replace(table, source=replace(table.source, learn_where=sql), relation=relation)


@contextmanager
def running_users_sql(source: Source) -> Iterator[None]:
    """Where our own part of a statement is trivial, a rejection is the user's to mend."""
    try:
        yield
    except RejectedError as error:
        parts = {
            "--query": source.query,
            "--where": source.where,
            "--learn-where": source.learn_where,
        }
        given = [option for option, sql in parts.items() if sql]
        if not given:
            raise
        raise InputError(f"check the SQL of {' and '.join(given)}: {error}") from None


def _is_stored(session: Session, entry: Entry) -> bool:
    """Tell whether all rows are in the engine's own storage."""
    return entry.sort == "table" and not session.catalog("foreign_parts", **entry.as_literals())


def _readable_columns(
    session: Session, relation: Relation, entry: Entry | None
) -> tuple[dict[str, bool], tuple[Column, ...]]:
    """Find the role's rights, if it may read only some columns, and describe those columns."""
    rights = _column_rights(session, entry)
    try:
        return rights, columns_of(session, relation, [name for name in rights if rights[name]])
    except DeniedError:
        # No catalog says whom a policy tag admits, so the engine is asked by trial.
        names = (
            session.driver.column_names(entry.name, entry.schema, entry.catalog) if entry else []
        )
        if not (names and session.attempt(relation.empty([build.count()]))):
            raise
        if not (allowed := _allowed(session, relation, names)):
            raise
        return {name: name in allowed for name in names}, columns_of(session, relation, allowed)


def _allowed(session: Session, relation: Relation, names: Sequence[str]) -> list[str]:
    if session.attempt(relation.empty(build.columns(names))):
        return list(names)
    return [name for half in halves(names) for name in _allowed(session, relation, half)]


def _column_rights(session: Session, entry: Entry | None) -> dict[str, bool]:
    """Whether the role may read each column, if it may read only some."""
    rights = dict(session.catalog("column_rights", **entry.as_literals())) if entry else {}
    return rights if len(set(rights.values())) > 1 else {}


def columns_of(
    session: Session, relation: Relation, names: Sequence[str] = ()
) -> tuple[Column, ...]:
    wanted = build.columns(names)
    found = session.execute(relation.empty(wanted or [exp.Star()])).columns
    if not found:
        raise InputError("the table has no columns; check its name")
    if "type_of" in session.dialect.catalog:
        names = [name for name, _ in found]
        found = list(zip(names, _ask_each(session, relation, "type_of", names), strict=True))
    # Most drivers name a type. Some give a code that the catalog explains.
    spelled: dict[object, tuple[str, str | None]] = {code: (str(code), None) for _, code in found}
    if "types" in session.dialect.catalog:
        rows = session.catalog("types", codes=[build.number(int(str(code))) for code in spelled])
        spelled = {code: (text, family) for code, text, family in rows}
    binary = _binary(session, relation, [name for name, code in found if code == "text"])
    columns = []
    for name, code in found:
        text, family = ("binary", None) if name in binary else spelled[code]
        if family == "enum" or text.startswith("ENUM("):
            text = "enum"  # Its labels are values, which may be too rare to quote.
        elif family == "holds enum":
            text += WITH_ENUM
        type = Type(session.dialect.types.get(family or _family(text), Type.OTHER))
        columns.append(
            Column(
                name=name,
                type=type,
                engine_type=re.sub(r"ENUM\(('(''|[^'])*'(, )?)*\)", "enum", text),
                base=name,
                flat=paths.read_name(name),
                presence=name,
                group=name,
                loose=type is Type.OTHER,
                composite=family == "composite",
            )
        )
    return tuple(columns)


def _binary(session: Session, relation: Relation, names: Sequence[str]) -> set[str]:
    """Those of the columns that hold bytes, where the driver calls them all text."""
    if not names or "is_binary" not in session.dialect.catalog:
        return set()
    found = _ask_each(session, relation, "is_binary", names)
    return {name for name, binary in zip(names, found, strict=True) if binary}


def _ask_each(
    session: Session, relation: Relation, aggregate: str, names: Sequence[str]
) -> tuple[object, ...]:
    dialect = session.dialect
    columns = (build.column(name) for name in names)
    asked = [fill(dialect.catalog[aggregate], dialect, value=column) for column in columns]
    return session.fetch(relation.empty(asked))[0]


def _family(engine_type: str) -> str:
    """`DECIMAL(18,3)` is a decimal, but `DECIMAL(18,3)[]` is not."""
    return re.sub(r"\([\d, ]*\)|^(string) collate \w+$", r"\1", engine_type).lower()


def chosen_columns(
    table: Described, include: Sequence[str], exclude: Sequence[str]
) -> tuple[list[Column], dict[str, str]]:
    """The columns that --include and --exclude leave, and the reason for any that is unreadable."""
    readable = {column.name: column for column in table.columns}
    bases = {*table.opened, *(column.base for column in table.columns)}
    every = [*readable, *(name for name in table.source.columns if name not in bases)]
    unscored = {*paths.bookkeeping(table.source.columns)} - {paths.DOCUMENT}
    every = [name for name in every if name not in unscored]
    if not every:
        raise InputError("the records hold no values; check the file, and --record")

    def with_paths(patterns: Sequence[str]) -> list[str]:
        return [name for pattern in patterns for name in _inside(table, pattern) or [pattern]]

    # A document without keys has no column that its name could stand for.
    keyless = {*table.opened} - {column.base for column in table.columns}
    idle = keyless | {pattern for pattern in table.unread if not matched(table, [pattern])}
    exclude = [pattern for pattern in exclude if pattern not in idle]
    include = [pattern for pattern in include if pattern not in keyless] or include
    names = choose(every, with_paths(include), with_paths(exclude))
    unreadable = {name: "this role may not read it" for name in names if name not in readable}
    return [readable[name] for name in names if name in readable], unreadable


def _inside(table: Described, name: str) -> list[str]:
    """List what a name stands for: all the paths in a document or an object, or a group."""
    return [
        column.name
        for column in table.columns
        if column.group == name
        or (column.path and (column.base == name or column.group.startswith(f"{name}.")))
        if column.name not in paths.BOOKKEEPING
    ]


def matched(table: Described, patterns: Sequence[str], *, inside: bool = True) -> set[str]:
    """Match as --include does, except that a pattern may match nothing."""
    names, found = [column.name for column in table.columns], set[str]()
    for pattern in patterns:
        with suppress(InputError):
            found.update((inside and _inside(table, pattern)) or matching(pattern, names))
    return found
