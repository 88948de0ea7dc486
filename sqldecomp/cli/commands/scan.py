"""`sqldecomp scan`."""

from typing import Annotated

from typer import Argument, Option

from sqldecomp.cli import console, options
from sqldecomp.scanning import api
from sqldecomp.scanning.looking import FAILED
from sqldecomp.scanning.result import Ranking, scan_view

_COMMANDS_SHOWN = 3


@options.with_keywords()
def scan(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A connection URL, a database file, a folder or glob of files, or env:NAME.",
        ),
    ],
    schema: Annotated[
        str | None,
        Argument(metavar="SCHEMA", help="A schema, or a glob such as 'raw_*' or 'shop.ev*'."),
    ] = None,
    include: Annotated[
        list[str] | None, Option(metavar="TABLE", help="Only these tables. Repeatable; globs work.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="TABLE", help="Not these tables. Repeatable; globs work.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the tables and the cost, and read no rows.")
    ] = False,
    json: options.Json = False,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="Skip a table once a statement runs longer.")
    ] = api.TIMEOUT,
    memory_limit: options.MemoryLimit = None,
    threads: options.Threads = None,
    log_sql: options.LogSql = None,
    force: options.Force = False,
    *,
    keywords: options.Keywords,
) -> None:
    """Tell which tables hold several kinds of rows, from a sample of each.

    \b
    Examples:
      sqldecomp scan app.duckdb
      sqldecomp scan env:DATABASE_URL raw --exclude '*_backup'
      sqldecomp scan exports/ --json
    """
    with console.progress_bar() as progress:
        found = api.scan(source, schema, progress=progress, **keywords)
    if json:
        console.write_json(found.to_dict())
    else:
        console.show(scan_view(found))
    console.say_all(found.notes)
    if not json:
        _say_what_next(found)


def _say_what_next(found: Ranking) -> None:
    commands = {
        "Next": [table.next for table in found.tables if table.mixed],
        "To see a failure": [table.next for table in found.tables if table.skipped == FAILED][:1],
    }
    for heading, lines in commands.items():
        for line in lines[:_COMMANDS_SHOWN]:
            console.say(f"{heading}: {line}", "none", wrap=False)
