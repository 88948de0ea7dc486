"""`sqldecomp sql`."""

from typing import Annotated

from typer import Option

from sqldecomp.cli import console, options
from sqldecomp.publish.views import api


@options.with_keywords()
def sql(
    tree: options.TreeFile,
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="The engine to write for. Default: the tree's.")
    ] = None,
    document_type: options.DocumentType = None,
    table: options.OtherTable = None,
    schema: options.Schema = None,
    prefix: options.Prefix = None,
    narrow: options.Narrow = None,
    children: options.Children = None,
    shared_children: options.SharedChildren = None,
    segments_only: options.SegmentsOnly = None,
    unique_key: options.UniqueKey = None,
    loaded_at: options.LoadedAt = None,
    save: options.Save = False,
    *,
    keywords: options.Keywords,
) -> None:
    """Print the DDL of a tree's views, with no connection.

    \b
    Example:
      sqldecomp sql tree.json --dialect postgres > views.sql
    """
    console.write(api.sql(tree, **keywords))
