"""The options of every command that surveys a table, and opening the table by them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqldecomp.counting.expand.columns import expand, hints
from sqldecomp.counting.surveyed import SurveyedTable, survey_table
from sqldecomp.engines.describe import Described, chosen_columns, open_table, running_users_sql
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.files import PathLike
from sqldecomp.ingest.options import FileOptions, read_options, resources_of
from sqldecomp.ingest.sources import Opened, open_log, open_to_read
from sqldecomp.model.columns import as_list
from sqldecomp.model.read_options import Earlier, Wanted
from sqldecomp.progress import Progress


class TableOptions(FileOptions, total=False):
    """Each is the command-line option of the same name, unless it says otherwise."""

    include: Sequence[str]
    exclude: Sequence[str]
    where: str | None
    query: str | PathLike | None
    """SQL text, or a Path."""
    kinds: Mapping[str, str]
    """`--as`, such as {"zip": "category"}."""
    expand: Sequence[str]
    exact: bool
    log_sql: PathLike | None
    progress: Progress


@contextmanager
def opened(
    source: object, table: str | None, options: TableOptions
) -> Iterator[tuple[Opened, Described]]:
    """Open the table as the catalog describes it, inside one reading transaction."""
    reading, query = read_options(options, TableOptions.__annotations__), options.get("query")
    wanted = Wanted(as_list(options.get("include")), as_list(options.get("exclude")))
    reading = replace(reading, wanted=wanted)
    with (
        open_log(options.get("log_sql"), source, _query_file(options)) as log,
        open_to_read(source, table, reading, Earlier(), log, resources_of(options)) as found,
        found.session.transaction(),
    ):
        if found.file_table:
            table = found.file_table if query is None else None
        described = open_table(found.session, table, query, options.get("where"))
        yield found, found.with_reading(described)


@contextmanager
def open_surveyed(
    source: object, table: str | None, options: TableOptions
) -> Iterator[SurveyedTable]:
    """The table, open and surveyed."""
    progress = options.get("progress") or Progress()
    progress.start("Opening the table")
    with opened(source, table, options) as (data, described):
        session = data.session
        kinds, exact = options.get("kinds") or {}, options.get("exact", False)
        described, left_out = expand(session, described, as_list(options.get("expand")))
        include, exclude = as_list(options.get("include")), as_list(options.get("exclude"))
        columns, unreadable = chosen_columns(described, include, exclude)
        with running_users_sql(described.source):
            columns = with_stored_types(session, described.relation, columns)
        if not data.read.options.null:  # The reader of text files has done it already.
            columns = [column.with_nulls(as_list(options.get("null"))) for column in columns]
        found = survey_table(
            session, described, columns, kinds=kinds, exact=exact, progress=progress
        )
        notes = [*data.read.notes, *left_out, *hints(columns, session.dialect)]
        yield replace(found, set_aside={**unreadable, **found.set_aside}, notes=notes)
        found.confirm_rows()


def _query_file(options: TableOptions) -> PathLike | None:
    query = options.get("query")
    return None if isinstance(query, str) else query
