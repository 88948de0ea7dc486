"""`sqldecomp update`."""

from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Option

from sqldecomp.cli import console, options
from sqldecomp.maintain.periods.window import Window
from sqldecomp.maintain.update.api import run_update
from sqldecomp.prose import plural
from sqldecomp.publish.text import printable


@options.with_keywords(options.FileGroup, but=("where", "time", "output"))
def update(
    tree: options.TreeFile,
    source: options.Source,
    table: options.Table = None,
    where: options.Window = None,
    time: options.Time = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Save the tree here, and not to TREE."),
    ] = None,
    json: options.Json = False,
    log_sql: options.LogSql = None,
    *,
    keywords: options.Keywords,
) -> None:
    """Take in new kinds, columns and keys. Every name and rule stays.

    \b
    Examples:
      sqldecomp update tree.json env:DATABASE_URL
      sqldecomp update tree.json shop.duckdb --where "day >= '2025-04-01'"
    """
    with console.progress_bar() as keywords["progress"]:
        done = run_update(tree, source, table, Window(where, time=time), output, **keywords)
    today = done.tree
    if json:
        console.write(today.to_json())
        console.say_all(done.changes)
    else:
        segments = plural(len(today.root.named_leaves()), "segment")
        size = f": {plural(today.rows, 'row')} in {segments}"
        console.show(Text.assemble((printable(today.source.table), "bold"), size))
        if window := today.source.learn_where:
            scope = f"Looked only at the rows where {window}. --where true looks at all."
            console.show(Text(printable(scope)))
        quiet = "Only figures have changed." if done.changed else "Nothing has changed."
        for line in done.changes or [quiet]:
            console.show(Text(printable(line)))
    console.say_all(done.notes)
    if output or done.changed:
        console.say(f"Saved to {output or tree}.")
