"""The options of every command that surveys a table, and opening the table by them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from sqldecomp.counting.keys.final import Asked
from sqldecomp.counting.keys.opening import Opener
from sqldecomp.counting.keys.patterns import roles_for
from sqldecomp.counting.measures.columns import fit_to_measure, named_columns
from sqldecomp.counting.surveyed import SurveyedTable, survey_table
from sqldecomp.counting.weights import weight_column, weighted
from sqldecomp.engines.describe import (
    Described,
    in_window,
    matched,
    open_table,
    running_users_sql,
)
from sqldecomp.engines.session import Session
from sqldecomp.engines.versions import at_one_version
from sqldecomp.errors import InputError, UnknownNameError
from sqldecomp.files import PathLike
from sqldecomp.ingest.options import FileOptions, read_options, resources_of
from sqldecomp.model import paths
from sqldecomp.model.columns import as_list, label
from sqldecomp.model.read_options import Earlier, ReadOptions, Wanted
from sqldecomp.progress import Progress
from sqldecomp.sources.connections import Opened, open_log, open_to_read


class RunOptions(FileOptions, total=False):
    """Those of every command that counts a table's rows."""

    log_sql: PathLike | None
    progress: Progress | None


class TableOptions(RunOptions, total=False):
    """Each is the command-line option of the same name, unless it says otherwise."""

    include: Sequence[str]
    exclude: Sequence[str]
    where: str | None
    query: str | PathLike | None
    """SQL text, or a Path."""
    kinds: Mapping[str, str]
    """`--as`, such as {"zip": "category"}."""
    expand: Sequence[str]
    no_expand: bool
    exact: bool


@dataclass(frozen=True)
class Counted:
    """Which rows the figures count, how often, and what is added up beside them."""

    row_weight: str | None = None
    learn_where: str | None = None
    measure: Sequence[str] = ()
    named: Sequence[str] = ()
    """The columns that a method's own options name."""
    flat: bool = False
    """Records are taken by their flat columns, and not by their documents."""
    lists_paths: bool = False
    """Files of records get flat columns in any case, which tells the paths that are too rare."""


class _NotInDocuments(Exception):
    """An option names what the documents of records have no column for."""


EACH_ROW_ONCE = Counted()
_FOR_FLAT_COLUMNS = ("no_expand", "query", "decimal", "dates")


@contextmanager
def open_source(
    source: object,
    table: str | None,
    reading: ReadOptions,
    earlier: Earlier,
    options: RunOptions,
    beside: object,
) -> Iterator[Opened]:
    """Open the log, the source and one reading transaction. The log spares the file `beside`."""
    with (
        open_log(options.get("log_sql"), source, beside, force=options.get("force", False)) as log,
        open_to_read(source, table, reading, earlier, log, resources_of(options)) as found,
        found.session.transaction(),
    ):
        yield found


@contextmanager
def opened(
    source: object, table: str | None, options: TableOptions, counted: Counted = EACH_ROW_ONCE
) -> Iterator[tuple[Opened, Described]]:
    """Open the table as the catalog describes it, inside one reading transaction."""
    reading, query = read_options(options, TableOptions.__annotations__), options.get("query")
    include, flat = as_list(options.get("include")), _needs_flat_columns(options, counted)
    exclude = as_list(options.get("exclude"))
    wanted = Wanted(
        [*include, *as_list(counted.row_weight), *counted.measure] if include else [],
        exclude,
        all_used=not (include or exclude or query),
        flat=flat or counted.lists_paths or bool(options.get("where") or counted.learn_where),
    )
    reading = replace(reading, wanted=wanted)
    with open_source(source, table, reading, Earlier(), options, query_file(options)) as found:
        if found.file_table:
            table = found.file_table if query is None else None
        described = open_table(found.session, table, query, options.get("where"))
        described = for_a_new_run(described, flat=flat)
        if counted.row_weight is not None:
            weight = weight_column(described, label(counted.row_weight)).name
            described = replace(described, source=replace(described.source, row_weight=weight))
        yield found, found.with_reading(in_window(found.session, described, counted.learn_where))


def for_a_new_run(table: Described, *, flat: bool = False) -> Described:
    """Take records by their documents, unless a view or a query may have changed their columns."""
    is_loaded = table.entry is not None and table.entry.sort == "table"
    return table.of_records(by_documents=is_loaded and not flat)


def _needs_flat_columns(options: TableOptions, counted: Counted) -> bool:
    """Tell whether the run speaks of what only the flat table of records has."""
    named = [*counted.named, *counted.measure, *as_list(options.get("include"))]
    named += as_list(options.get("kinds"))
    given = [counted.flat, counted.row_weight, *map(options.get, _FOR_FLAT_COLUMNS)]
    return any(given) or any(name.endswith(paths.ONLY_FLAT) for name in named)


def opener(session: Session, table: Described, options: TableOptions, counted: Counted) -> Opener:
    expand = as_list(options.get("expand"))
    if expand and options.get("no_expand"):
        raise InputError("--expand and --no-expand exclude each other; choose one")
    asked = Asked(
        table,
        as_list(options.get("include")),
        as_list(options.get("exclude")) + as_list(table.source.row_weight),
        {label(pattern): role for pattern, role in (options.get("kinds") or {}).items()},
        # The reader of text files has dealt with them already.
        () if table.source.reading.null else as_list(options.get("null")),
    )
    return Opener(
        session,
        asked,
        expand if expand or options.get("no_expand") else None,
        [*counted.named, *counted.measure],
        options.get("exact", False),
        options.get("progress") or Progress(),
    )


@contextmanager
def open_surveyed(
    source: object, table: str | None, options: TableOptions, counted: Counted = EACH_ROW_ONCE
) -> Iterator[SurveyedTable]:
    """Open and survey the table. Records go by their flat columns if an option names one."""
    excludes = as_list(options.get("exclude"))
    ways = [counted, replace(counted, lists_paths=True)] if excludes else [counted]
    with ExitStack() as stack:
        for way in ways:
            with suppress(_NotInDocuments):
                found = stack.enter_context(_surveyed(source, table, options, way))
                break
        else:
            flat = replace(counted, flat=True)
            found = stack.enter_context(_surveyed(source, table, options, flat))
            note = "An option names a flat column, so there are no typed columns and no children."
            found = replace(found, notes=[*found.notes, note])
        yield found


@contextmanager
def _surveyed(
    source: object, table: str | None, options: TableOptions, counted: Counted
) -> Iterator[SurveyedTable]:
    (options.get("progress") or Progress()).start("Opening the table")
    with opened(source, table, options, counted) as (data, described):
        session = data.session
        described = weighted(session, at_one_version(session, described))
        opening = opener(session, described, options, counted)
        by_documents = paths.DOCUMENT in paths.bookkeeping(described.source.columns)
        may_go_flat = by_documents and not counted.flat
        try:
            found, keyed = opening.surveyed()
            with running_users_sql(described.source):
                measured = named_columns(found.drawn, keyed, counted.measure)
        except UnknownNameError as error:
            raise _NotInDocuments if may_go_flat else error from None
        if may_go_flat and not all(matched(keyed, [name]) for name in counted.named):
            raise _NotInDocuments
        judged = {column.name: column for column in found.surveys}
        if unused := [c.with_nulls(opening.asked.nulls) for c in measured if c.name not in judged]:
            roles = roles_for(unused, opening.asked.roles)
            others = survey_table(
                session,
                described,
                unused,
                roles=roles,
                exact=opening.exact,
                progress=opening.progress,
            )
            judged |= {column.name: column for column in others.surveys}
        yield replace(
            found,
            notes=[*data.read.notes, *found.notes],
            measured=fit_to_measure(judged[column.name] for column in measured),
        )
        found.confirm_rows()


def query_file(options: TableOptions) -> PathLike | None:
    query = options.get("query")
    return None if isinstance(query, str) else query
