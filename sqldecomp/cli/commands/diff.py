"""`sqldecomp diff`."""

from typing import Annotated

from typer import Argument, Option

from sqldecomp.cli import console, options
from sqldecomp.maintain.diff import api


def diff(
    old: Annotated[str, Argument(metavar="OLD", help="The earlier tree file.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later tree file.")],
    format: Annotated[
        str, Option(metavar="NAME", help="text, or markdown for a pull request.")
    ] = "text",
    prefix: options.Prefix = None,
    children: Annotated[
        bool | None, Option("--children/--no-children", help="List the models of JSON arrays too.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Print what changed between two trees, and which models it touches.

    \b
    Examples:
      sqldecomp diff tree.json edited.json
      sqldecomp diff <(git show main:tree.json) tree.json --format markdown
    """
    options.check_format(format, ("text", "markdown"), json)
    found = api.diff(old, new, prefix=prefix, children=children)
    if json:
        console.write_json(found.to_dict())
    else:
        console.write(f"{found.to_markdown() if format == 'markdown' else found}\n")
