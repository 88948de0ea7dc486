"""`sqldecomp edit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sqldecomp.cli import console, options
from sqldecomp.cli.commands.show import print_notes
from sqldecomp.maintain.diff.api import diff
from sqldecomp.maintain.edit import api
from sqldecomp.publish.models.options import Request
from sqldecomp.publish.tree import UserTree


@options.with_keywords(options.FileGroup)
def edit(
    tree: options.TreeFile,
    source: options.Source,
    table: options.Table = None,
    drop: Annotated[
        list[str] | None, Option(metavar="SEGMENT", help="Send its rows to other.")
    ] = None,
    merge: Annotated[
        list[str] | None, Option(metavar="A,B[=NAME]", help="Make one segment of these.")
    ] = None,
    rename: Annotated[list[str] | None, Option(metavar="OLD=NEW", help="Change a name.")] = None,
    threshold: Annotated[
        list[str] | None,
        Option(metavar="COL=VALUE", help="Move the column's nearest threshold to this."),
    ] = None,
    add: Annotated[
        list[str] | None, Option(metavar="NAME=SQL", help="A segment of all rows that meet this.")
    ] = None,
    split: Annotated[
        list[str] | None,
        Option(metavar="SEGMENT", help="Grow segments below it, by the options that follow."),
    ] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="As for split. Default: the tree's.")
    ] = None,
    min_size: options.MinSize = None,
    segments: options.Segments = None,
    by: options.By = None,
    split_on: options.SplitOn = None,
    weights: options.Weights = None,
    structure_weight: options.StructureWeight = None,
    include: options.Include = None,
    exclude: options.Exclude = None,
    kinds: options.Kinds = None,
    exact: options.Exact = False,
    where: options.Window = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Save here, and not to TREE.")
    ] = None,
    json: options.Json = False,
    log_sql: options.LogSql = None,
    *,
    keywords: options.Keywords,
) -> None:
    """Change a tree's segments by hand, recount it, and print what changed.

    Each edit can be repeated. They are made in the order of this list.

    \b
    Examples:
      sqldecomp edit tree.json shop.duckdb --merge purchase,refund=money
      sqldecomp edit tree.json shop.duckdb --split purchase --by device
      sqldecomp edit tree.json shop.duckdb --add "large=amount > 100" -o new.json
    """
    before, settings = UserTree.open(tree), Request.of(tree, None).options.settings
    with console.progress_bar() as progress:
        edited = api.edit(tree, source, table, progress=progress, **keywords)
    if json:
        console.write(edited.to_json())
    else:
        console.write(f"{diff(before, edited, settings=settings)}\n")
    print_notes(edited)
    console.say(f"Each row is in exactly one segment. Saved to {output or tree}.")
