"""Opening a saved tree's source again, with the options that the tree has saved."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.weights import weighted
from sqldecomp.engines.catalog import Catalog
from sqldecomp.engines.describe import Described, reopen_table, with_types_of, within
from sqldecomp.engines.dynamic_types import typed_like
from sqldecomp.engines.logs import log_file
from sqldecomp.engines.session import Session
from sqldecomp.engines.versions import at_one_version
from sqldecomp.errors import InputError
from sqldecomp.files import PathLike
from sqldecomp.ingest.options import read_options
from sqldecomp.maintain.empty_columns import with_empty_columns_as_saved
from sqldecomp.maintain.periods.window import Window
from sqldecomp.maintain.table_changes import table_changes
from sqldecomp.model.tree import Tree
from sqldecomp.overwriting import Sources, check_outputs
from sqldecomp.progress import Progress
from sqldecomp.publish.tree import UserTree, as_tree, tree_sort
from sqldecomp.sources.connections import Opened, files_of
from sqldecomp.sources.opening import RunOptions, open_source
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.spelling import respelled, spellings_in


@dataclass(frozen=True)
class Reopened:
    data: Opened
    catalog: Catalog
    as_saved: UserTree
    """The tree as its file has it."""
    saved: Tree
    """The same, with rules that run here. Start from a copy of its root."""
    stored: Described
    """The tree's whole scope, under the names that this engine has for its columns."""
    spellings: Mapping[str, str]
    """Those names, where they are not the tree's."""
    table: Described
    """The rows to count, under the tree's names: its scope, or the window in it."""
    window: str | None
    """The condition that narrows `table`, if there is one."""
    asked: Window
    """That condition, as it was given."""
    progress: Progress
    sources: Sources

    @property
    def session(self) -> Session:
        return self.data.session

    @cached_property
    def lost(self) -> dict[str | None, str]:
        """Give the saved columns that can't be counted any more, each with the reason."""
        return {f.column: f.message for f in table_changes(self.saved, self.table) if f.failed}

    def whole(self) -> Described:
        """Describe the whole scope under the tree's names, whatever the window."""
        return _under_saved_names(self.stored, self.spellings) if self.window else self.table


@contextmanager
def reopen(
    tree: UserTree | PathLike,
    source: object,
    table: str | None,
    options: RunOptions,
    window: Window,
    *,
    keep_window: bool = False,
) -> Iterator[Reopened]:
    """Open the tree's table, or one that stands in for it, inside one reading transaction.

    With `keep_window`, the window that the tree has saved stands in where none is given.
    """
    saved, reading = as_tree(tree), read_options(options, RunOptions.__annotations__)
    where = window.where
    kept = saved.source.learn_where if keep_window and where is None else None
    if where and (where.strip().lower() == "true" or where == saved.source.where):
        window = replace(window, where=None)
    name = table or saved.source.table
    with open_source(source, name, reading, saved.earlier, options, tree) as data:
        session, catalog = data.session, Catalog(data.session)
        stored = data.with_reading(
            reopen_table(session, catalog, saved.source, data.file_table or table)
        )
        spellings = spellings_in(stored.source.columns, saved, session.dialect)
        where = window.where
        if window.has_range:
            where = window.sql(session, stored, with_types_of(respelled(saved, spellings), stored))
        part = _in_saved_window(session, stored, kept) if kept else within(session, stored, where)
        part = _under_saved_names(at_one_version(session, part), spellings)
        if data.file_table:
            part = with_empty_columns_as_saved(session, saved, part)
        here = with_types_of(saved, part)
        part = weighted(session, typed_like(session, here, part))
        yield Reopened(
            data,
            catalog,
            saved,
            here,
            stored,
            spellings,
            part,
            kept or where,
            replace(window, where=kept or window.where),
            options.get("progress") or Progress(),
            files_of(source),
        )


def checked_target(
    tree: UserTree | PathLike, source: object, output: PathLike | None, options: RunOptions
) -> PathLike | None:
    """Give the file that a changed tree goes to, and refuse it or the log before the slow work."""
    target = output or (None if isinstance(tree, UserTree) else tree)
    # TREE itself is judged when it is opened, which says what is wrong with it.
    outputs = (target, tree_sort if output else lambda _: None), (options.get("log_sql"), log_file)
    check_outputs(*outputs, sources=files_of(source), force=options.get("force", False))
    return target


def _in_saved_window(session: Session, table: Described, window: str) -> Described:
    written_in, dialect = get_dialect(table.source.dialect), session.dialect
    sql = render(usersql.embed(window, written_in, dialect, "the saved window"), dialect)
    part = within(session, table, sql)
    if count_rules(session, part.relation, [()]) == [0]:
        raise InputError(
            f"no row meets the tree's saved window, {window}; give another with --where, "
            "or --where true for all rows"
        )
    return part


def _under_saved_names(table: Described, spellings: Mapping[str, str]) -> Described:
    """Alias the columns that this engine keeps in another case than the tree does."""
    if not spellings:
        return table
    saved = {name: name for name in table.source.columns} | {v: k for k, v in spellings.items()}
    aliases = [build.named(build.column(c.name), saved[c.name]) for c in table.columns]
    rows = build.subquery(table.relation.select(aliases), "renamed")
    return Described(
        replace(table.source, columns=tuple(saved.values())),
        Relation(table.relation.dialect, rows),
        tuple(replace(c, name=saved[c.name], base=saved[c.name]) for c in table.columns),
        entry=None,
    )
