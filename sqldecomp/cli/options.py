"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option
from typer.models import OptionInfo

from sqldecomp.engines.logs import log_file
from sqldecomp.errors import InputError, unknown
from sqldecomp.overwriting import Sort, check_outputs
from sqldecomp.sources.connections import files_of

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
Weights = Annotated[
    list[str] | None,
    Option("--weight", metavar="COL=W", help="How much a column counts. Default: 1."),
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
Keywords = dict[str, Any]
"""A command's options, as its Python function takes them."""
_ASSIGNMENTS = {
    "kinds": ("--as", ""),
    "weights": ("--weight", ""),
    "omega": ("--omega", "*"),
    "delta": ("--delta", "*"),
    "structure_weight": ("--structure-weight", "*"),
}
"""The keywords that are mappings, each with its option and the columns of a bare value."""


@dataclass
class TableGroup:
    """The options of the commands that survey a table."""

    include: Include = None
    exclude: Exclude = None
    where: Where = None
    query: Query = None
    kinds: Kinds = None
    expand: Annotated[
        list[str] | None, Option(metavar="COL", help="Open only this column's documents.")
    ] = None
    no_expand: Annotated[
        bool, Option("--no-expand", help="Open no documents, and use each column whole.")
    ] = False
    exact: Exact = False
    log_sql: LogSql = None


@dataclass
class FileGroup:
    """The options of the commands that read data."""

    force: Force = False
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Whatever the name ends in: csv, tsv, excel, parquet, xml, json or jsonl.",
        ),
    ] = None
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="Workbook: the sheet to read. '*' reads all.")
    ] = None
    record: Annotated[
        str | None, Option(metavar="NAME", help="XML, JSON: the element or key that is a row.")
    ] = None
    carry: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="XML, JSON: copy this outer field to each row. Repeatable."),
    ] = None
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="CSV: what stands between fields: ';', tab.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="CSV: the encoding, such as cp1250.")
    ] = None
    null: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Take this value for NULL. Repeatable."),
    ] = None
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="CSV: whether the first line names the columns."),
    ] = None
    skip: Annotated[
        int | None, Option(metavar="LINES", help="CSV: leave out this many lines at the top.")
    ] = None
    decimal: Annotated[
        str | None,
        Option(metavar="CHAR", help="CSV, XML, JSON: the decimal mark, if 1,234 is unclear."),
    ] = None
    dates: Annotated[
        str | None,
        Option(metavar="ORDER", help="CSV, XML, JSON: dmy, mdy or ymd, if 01/02/24 is unclear."),
    ] = None
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Cancel any statement that runs longer.")
    ] = None
    memory_limit: MemoryLimit = None
    threads: Threads = None


def with_keywords(*groups: type, but: Collection[str] = ()) -> Callable[[Command], Command]:
    """Add these groups' options to a command's own, and hand it them all as its `keywords`.

    Those have neither --json nor the options in `but`, which the command deals with itself.
    """

    def decorate(command: Command) -> Command:
        own = {n: p for n, p in inspect.signature(command).parameters.items() if n != "keywords"}
        shared = (p for group in groups for p in inspect.signature(group).parameters.values())
        # A command may declare one of them in its own way.
        parameters = [*own.values(), *(p for p in shared if p.name not in own)]
        passed = [p.name for p in parameters if _is_option(p) and p.name not in ("json", *but)]

        @functools.wraps(command)
        def wrapper(**given: Any) -> None:
            for name, (option, bare) in _ASSIGNMENTS.items():
                if name in given:
                    given[name] = _assignments(given[name], option, bare)
            keywords = {name: given[name] for name in passed if given[name] is not None}
            command(**{name: given[name] for name in own}, keywords=keywords)

        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def _is_option(parameter: inspect.Parameter) -> bool:
    return any(isinstance(part, OptionInfo) for part in get_args(parameter.annotation))


def _assignments(given: Sequence[str] | None, option: str, bare: str) -> dict[str, str]:
    """Read COL=VALUE pairs. A value alone is allowed where `bare` names its columns."""
    pairs = [text.rpartition("=") for text in given or ()]
    for column, _, value in pairs:
        if not (column or bare):
            raise InputError(f"bad {option} {value!r}; write COL=VALUE")
    # What is said of all columns comes first, so that the rest can override it.
    return {column or bare: value for column, _, value in sorted(pairs, key=lambda p: bool(p[0]))}


def check_output(
    path: Path | None, sort: Sort, keywords: Mapping[str, Any], *inputs: object
) -> None:
    """Refuse a command's output and its log before the slow work, and not after it."""
    sources, log = files_of(*inputs, keywords.get("query")), keywords.get("log_sql")
    check_outputs((path, sort), (log, log_file), sources=sources, force=keywords["force"])


def check_format(format: str, known: Sequence[str], json: bool) -> None:
    if format not in known:
        raise unknown("format", format, known)
    if json and format != "text":
        raise InputError("--json and --format both choose the output; leave out one")
