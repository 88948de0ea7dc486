"""`sqldecomp views`."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from sqldecomp.cli import console, options
from sqldecomp.prose import plural
from sqldecomp.publish.text import printable
from sqldecomp.publish.views import api


@options.with_keywords()
def views(
    tree: options.TreeFile,
    source: options.Source,
    table: options.OtherTable = None,
    schema: options.Schema = None,
    prefix: options.Prefix = None,
    narrow: options.Narrow = None,
    children: options.Children = None,
    shared_children: options.SharedChildren = None,
    segments_only: options.SegmentsOnly = None,
    unique_key: options.UniqueKey = None,
    loaded_at: options.LoadedAt = None,
    replace: Annotated[
        bool, Option("--replace", help="Replace this prefix's views, and drop its stale ones.")
    ] = False,
    drop: Annotated[bool, Option("--drop", help="Drop this prefix's views.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the statements, and change nothing.")
    ] = False,
    owner_rights: options.OwnerRights = False,
    save: options.Save = False,
    json: options.Json = False,
    log_sql: options.LogSql = None,
    force: options.Force = False,
    *,
    keywords: options.Keywords,
) -> None:
    """Create a view for each node, and one that labels every row.

    \b
    Examples:
      sqldecomp views tree.json shop.duckdb
      sqldecomp views tree.json env:DATABASE_URL --schema analysis --replace
    """
    with console.progress_bar() as progress:
        progress.start("Changing the views")
        changes = api.views(tree, source, **keywords)
    if json:
        console.write_json(asdict(changes))
    elif dry_run:
        console.write("".join(f"{statement};\n" for statement in changes.statements))
    else:
        lines = [f"dropped {name}" for name in changes.dropped]
        lines += [f"created {v.schema}.{v.name} ({plural(v.rows, 'row')})" for v in changes.created]
        console.write("".join(f"{printable(line)}\n" for line in lines))
    console.say_all(changes.notes)
