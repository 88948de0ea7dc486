"""`sqldecomp schema`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sqldecomp.cli import console, options
from sqldecomp.publish.fields import api


def schema(
    tree: options.TreeFile,
    column: Annotated[
        str | None, Option(metavar="COL", help="The column of documents, if there are several.")
    ] = None,
    format: Annotated[
        str, Option(metavar="NAME", help="json, or markdown for a data dictionary.")
    ] = "json",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write it here.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Print what each kind holds, as JSON Schema or as a data dictionary.

    \b
    Examples:
      sqldecomp schema tree.json -o events.schema.json
      sqldecomp schema tree.json --format markdown -o events.md
    """
    made = api.schema(tree, column, format=format, output=output, force=force)
    if output:
        console.say(f"Wrote {output}.")
    else:
        console.write(api.as_text(made))
    if isinstance(made, dict) and "description" in made:
        console.say(made["description"])
