"""`sqldecomp load`."""

from typing import Annotated

from typer import Argument, Option

from sqldecomp.cli import console, options
from sqldecomp.prose import plural
from sqldecomp.publish.text import printable
from sqldecomp.sources import load as loading


@options.with_keywords(options.FileGroup)
def load(
    file: Annotated[str, Argument(metavar="FILE", help="A data file, a folder or a glob.")],
    database: Annotated[
        str, Argument(metavar="DATABASE", help="A connection URL, a DuckDB file, or env:NAME.")
    ],
    table: Annotated[
        str | None, Option(metavar="NAME", help="The table to create. Default: the file's name.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace the table if it exists.")] = False,
    append: Annotated[bool, Option("--append", help="Add to the table if it exists.")] = False,
    include: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="XML, JSON: give this path a column, if it would get none."),
    ] = None,
    json: options.Json = False,
    log_sql: options.LogSql = None,
    *,
    keywords: options.Keywords,
) -> None:
    """Put a data file into a database.

    \b
    Examples:
      sqldecomp load events.csv shop.duckdb --table events
      sqldecomp load 'exports/*.parquet' env:DATABASE_URL --table raw.events
      sqldecomp load q2/ funds.duckdb --table holdings --record holding --append
    """
    with console.progress_bar() as progress:
        progress.start("Loading")
        loaded = loading.load(file, database, **keywords)
    if json:
        console.write_json({"table": loaded.table, "rows": loaded.rows})
    else:
        console.write(f"loaded {plural(loaded.rows, 'row')} into {printable(loaded.table)}\n")
    console.say_all(loaded.notes)
