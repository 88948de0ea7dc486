"""`sqldecomp dbt`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sqldecomp.cli import console, options
from sqldecomp.prose import plural
from sqldecomp.publish.dbt import api
from sqldecomp.publish.text import printable


@options.with_keywords()
def dbt(
    tree: options.TreeFile,
    directory: Annotated[
        Path,
        Argument(metavar="DIR", help="A folder among a project's models, or the project's own."),
    ],
    source: Annotated[
        str | None, Option(metavar="NAME.TABLE", help="The source that the root model reads.")
    ] = None,
    ref: Annotated[
        str | None, Option(metavar="MODEL", help="The model or seed that it reads instead.")
    ] = None,
    declare_source: Annotated[
        bool | None,
        Option(
            "--declare-source/--no-declare-source",
            help="Declare the source too, if the project doesn't.",
        ),
    ] = None,
    source_schema: Annotated[
        str | None, Option(metavar="NAME", help="The declared source's schema.")
    ] = None,
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="The project's engine. Default: the tree's.")
    ] = None,
    document_type: options.DocumentType = None,
    prefix: options.Prefix = None,
    materialized: Annotated[
        str | None,
        Option(
            metavar="HOW",
            help="view, table, incremental or ephemeral. Default: as dbt_project.yml says.",
        ),
    ] = None,
    labels_only: Annotated[
        bool | None,
        Option(
            "--labels-only/--no-labels-only", help="Write only the model that labels every row."
        ),
    ] = None,
    narrow: options.Narrow = None,
    children: options.Children = None,
    shared_children: options.SharedChildren = None,
    segments_only: options.SegmentsOnly = None,
    unique_key: options.UniqueKey = None,
    loaded_at: options.LoadedAt = None,
    lookback: Annotated[
        str | None, Option(metavar="TIME", help="How late a row may be, as in 3d. Default: 6h.")
    ] = None,
    column_tests: Annotated[
        bool | None,
        Option(
            "--column-tests/--no-column-tests",
            help="Write a dbt test for each column, not one for each model.",
        ),
    ] = None,
    save: options.Save = False,
    json: options.Json = False,
    *,
    keywords: options.Keywords,
) -> None:
    """Write a dbt model for each node, with descriptions and tests.

    \b
    Examples:
      sqldecomp dbt tree.json models/events --source shop.events
      sqldecomp dbt tree.json models/events --ref stg_events --labels-only
      sqldecomp dbt tree.json . --materialized incremental --loaded-at _loaded_at
    """
    changes = api.dbt(tree, directory, **keywords)
    paths = {"written": changes.written, "unchanged": changes.unchanged, "removed": changes.removed}
    shown = {what: [_near(path) for path in group] for what, group in paths.items()}
    if json:
        console.write_json(asdict(changes) | shown)
    else:
        lines = [f"wrote {path}" for path in shown["written"]]
        lines += [f"removed {path}" for path in shown["removed"]]
        summary = f"{plural(len(changes.models), 'model')} and {plural(len(changes.tests), 'test')}"
        if changes.unchanged:
            summary += f", {plural(len(changes.unchanged), 'file')} unchanged"
        console.write("".join(f"{printable(line)}\n" for line in [*lines, summary]))
    console.say_all(changes.notes)


def _near(path: Path) -> str:
    here = Path.cwd().resolve()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
