"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sqldecomp.engines.logs import log_file
from sqldecomp.errors import InputError, unknown
from sqldecomp.ingest.options import FileOptions
from sqldecomp.overwriting import Sort, check_outputs
from sqldecomp.sources.connections import files_of
from sqldecomp.sources.opening import TableOptions

Source = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="A connection URL, a database file, a data file, folder or glob, or env:NAME.",
    ),
]
Table = Annotated[
    str | None, Argument(metavar="TABLE", help="May be left out when there is only one.")
]
TreeFile = Annotated[str, Argument(metavar="TREE", help="A file saved by split -o.")]

Where = Annotated[str | None, Option(metavar="SQL", help="Use only the rows that meet this.")]
Window = Annotated[
    str | None,
    Option(metavar="SQL", help="Count these rows, not the saved window. Rules stay whole."),
]
Time = Annotated[
    str | None,
    Option(metavar="COL", help="The column that orders the rows. Default: the obvious one."),
]
Query = Annotated[
    Path | None, Option(metavar="FILE.sql", help="A SELECT that stands in for TABLE.")
]
Include = Annotated[
    list[str] | None, Option(metavar="COL", help="Use only these columns. Repeatable; globs work.")
]
Exclude = Annotated[
    list[str] | None, Option(metavar="COL", help="Leave these columns out. Repeatable; globs work.")
]
Kinds = Annotated[
    list[str] | None,
    Option("--as", metavar="COL=KIND", help="Treat as a category, number, time or identifier."),
]
Exact = Annotated[bool, Option("--exact", help="Use no sample, even as a guide.")]
MinSize = Annotated[str | None, Option(metavar="SIZE", help="The smallest segment: 5% or 200.")]
Segments = Annotated[int | None, Option(metavar="N", help="How many segments.")]
By = Annotated[
    list[str] | None,
    Option(metavar="COL", help="A segment for each value. Repeat it for kinds within kinds."),
]
SplitOn = Annotated[
    list[str] | None, Option(metavar="COL", help="Rules use only these; all are scored.")
]
Weight = Annotated[
    list[str] | None, Option(metavar="COL=W", help="How much a column counts. Default: 1.")
]
StructureWeight = Annotated[
    list[str] | None,
    Option(metavar="[COL=]W", help="How much presence counts beside values. Default: 1."),
]
OtherTable = Annotated[
    str | None, Option("--table", metavar="TABLE", help="Read this table, not the tree's own.")
]
Schema = Annotated[
    str | None, Option(metavar="NAME", help="Where the views go. Default: beside the table.")
]
Prefix = Annotated[
    str | None, Option(metavar="TEXT", help="Starts each name. Default: the table's name.")
]
OwnerRights = Annotated[
    bool,
    Option("--owner-rights", help="Make views even if they may pass a policy by."),
]
Narrow = Annotated[
    bool | None,
    Option(
        "--narrow/--no-narrow",
        help="A segment has only the columns that it fills, and its JSON keys, typed.",
    ),
]
RowWeight = Annotated[str | None, Option(metavar="COL", help="Each row stands for this many rows.")]
Children = Annotated[
    bool | None,
    Option(
        "--children/--no-children", help="As --narrow, and add a child for each JSON array's items."
    ),
]
SharedChildren = Annotated[
    bool | None,
    Option(
        "--shared-children/--no-shared-children",
        help="As --children, with one child for an array that several segments have.",
    ),
]
Save = Annotated[
    bool, Option("--save", help="Keep these options in the settings: tree.yml for tree.json.")
]
UniqueKey = Annotated[
    list[str] | None,
    Option(
        metavar="COL",
        help="Keep the last row for each value of this column or JSON key. Repeatable.",
    ),
]
LoadedAt = Annotated[
    str | None, Option(metavar="COL", help="The column that says when each row was loaded.")
]
DocumentType = Annotated[
    str | None,
    Option(metavar="TYPE", help="The documents' type on that engine: JSON, or a=JSON,b=STRING."),
]
SegmentsOnly = Annotated[
    bool | None, Option("--segments-only/--no-segments-only", help="Skip the branches.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
LogSql = Annotated[Path | None, Option(metavar="FILE", help="Write every statement to this file.")]
MemoryLimit = Annotated[
    str | None, Option(metavar="SIZE", help="DuckDB: spill to disk above this, such as 4GB.")
]
Threads = Annotated[int | None, Option(metavar="N", help="DuckDB: use this many.")]
Force = Annotated[
    bool, Option("--force", help="Write over a file that would be kept. Never over a source.")
]


Command = Callable[..., None]


def file_options(
    file_format: Annotated[
        str | None,
        Option(
            "--format",
            metavar="NAME",
            help="Whatever the name ends in: csv, tsv, excel, parquet, xml, json or jsonl.",
        ),
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="Workbook: the sheet to read. '*' reads all.")
    ] = None,
    record: Annotated[
        str | None, Option(metavar="NAME", help="XML, JSON: the element or key that is a row.")
    ] = None,
    carry: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="XML, JSON: copy this outer field to each row. Repeatable."),
    ] = None,
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="CSV: what stands between fields: ';', tab.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="CSV: the encoding, such as cp1250.")
    ] = None,
    null: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Take this value for NULL. Repeatable."),
    ] = None,
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="CSV: whether the first line names the columns."),
    ] = None,
    skip: Annotated[
        int | None, Option(metavar="LINES", help="CSV: leave out this many lines at the top.")
    ] = None,
    decimal: Annotated[
        str | None,
        Option(metavar="CHAR", help="CSV, XML, JSON: the decimal mark, if 1,234 is unclear."),
    ] = None,
    dates: Annotated[
        str | None,
        Option(metavar="ORDER", help="CSV, XML, JSON: dmy, mdy or ymd, if 01/02/24 is unclear."),
    ] = None,
) -> FileOptions:
    return FileOptions(
        format=file_format,
        sheet=sheet,
        record=record,
        carry=carry or (),
        delimiter=delimiter,
        encoding=encoding,
        null=null or (),
        header=header,
        skip=skip,
        decimal=decimal,
        dates=dates,
    )


def resource_options(
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Cancel any statement that runs longer.")
    ] = None,
    memory_limit: MemoryLimit = None,
    threads: Threads = None,
) -> FileOptions:
    return FileOptions(timeout=timeout, memory_limit=memory_limit, threads=threads)


def writing_options(force: Force = False) -> FileOptions:
    return FileOptions(force=force)


def gathering(*groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command the options of these functions, and their results as its `shared`."""

    def decorate(command: Command) -> Command:
        # A command may declare one of them in its own way.
        taken = inspect.signature(command).parameters
        declared = {
            group: {n: p for n, p in inspect.signature(group).parameters.items() if n not in taken}
            for group in groups
        }

        @functools.wraps(command)
        def wrapper(**given: Any) -> None:
            shared: dict[str, object] = {}
            for group, names in declared.items():
                shared |= group(**{name: given.pop(name) for name in names})
            command(**given, shared=shared)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "shared"]
        parameters = [*own, *(p for group in declared.values() for p in group.values())]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


with_file_options = gathering(writing_options, file_options, resource_options)


def table_options(
    include: Include = None,
    exclude: Exclude = None,
    where: Where = None,
    query: Query = None,
    kinds: Kinds = None,
    expand: Annotated[
        list[str] | None, Option(metavar="COL", help="Open only this column's documents.")
    ] = None,
    no_expand: Annotated[
        bool, Option("--no-expand", help="Open no documents, and use each column whole.")
    ] = False,
    exact: Exact = False,
    log_sql: LogSql = None,
) -> TableOptions:
    return TableOptions(
        include=include or (),
        exclude=exclude or (),
        where=where,
        query=query,
        kinds=assignments("--as", kinds),
        expand=expand or (),
        no_expand=no_expand,
        exact=exact,
        log_sql=log_sql,
    )


with_table_options = gathering(table_options, writing_options, file_options, resource_options)


def check_output(path: Path | None, sort: Sort, shared: TableOptions, *inputs: object) -> None:
    """Refuse a command's output and its log before the slow work, and not after it."""
    sources = files_of(*inputs, shared["query"])
    check_outputs(
        (path, sort), (shared["log_sql"], log_file), sources=sources, force=shared["force"]
    )


def assignments(option: str, given: Sequence[str] | None, bare: str = "") -> dict[str, str]:
    """COL=VALUE pairs. A value alone is allowed where `bare` names its columns."""
    pairs = [text.rpartition("=") for text in given or ()]
    for column, _, value in pairs:
        if not (column or bare):
            raise InputError(f"bad {option} {value!r}; write COL=VALUE")
    # What is said of all columns comes first, so that the rest can override it.
    return {column or bare: value for column, _, value in sorted(pairs, key=lambda p: bool(p[0]))}


def check_format(format: str, known: Sequence[str], json: bool) -> None:
    if format not in known:
        raise unknown("format", format, known)
    if json and format != "text":
        raise InputError("--json and --format both choose the output; leave out one")
