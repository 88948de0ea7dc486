"""`sqldecomp split`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from sqldecomp.cli import console, options
from sqldecomp.cli.commands.show import print_notes, print_tree
from sqldecomp.ingest.options import read_options, resources_of
from sqldecomp.model.tree import Tree
from sqldecomp.publish.overview import tree_view
from sqldecomp.publish.terminal import command_line
from sqldecomp.publish.tree import untouched_tree_of
from sqldecomp.sources.connections import identify
from sqldecomp.splitting import api, forecast
from sqldecomp.splitting.api import SplitOptions


@options.with_keywords(options.TableGroup, options.FileGroup, but=("dry_run", "output"))
def split(
    context: Context,
    source: options.Source,
    table: options.Table = None,
    method: Annotated[
        str, Option(metavar="NAME", help="kinds, homogeneity or treegrow.")
    ] = "kinds",
    min_size: options.MinSize = None,
    segments: options.Segments = None,
    by: options.By = None,
    split_on: options.SplitOn = None,
    weights: options.Weights = None,
    structure_weight: options.StructureWeight = None,
    row_weight: options.RowWeight = None,
    measure: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Each segment's sum, share, mean and median. Repeatable."),
    ] = None,
    learn_where: Annotated[
        str | None, Option(metavar="SQL", help="Learn from these rows; the rules are for all.")
    ] = None,
    time: options.Time = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Stop at the sample, for a first look at a huge table.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Tell the cost from the catalog, and read no rows.")
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Save the tree here.")
    ] = None,
    json: options.Json = False,
    *,
    keywords: SplitOptions,
) -> None:
    """Split a table into segments, and print the tree.

    \b
    Examples:
      sqldecomp split events.csv
      sqldecomp split events.jsonl --by type --by payload.action
      sqldecomp split env:DATABASE_URL shop.events --min-size 5% -o tree.json
    """
    reading = read_options(keywords, SplitOptions.__annotations__)
    which = partial(identify, source, table, keywords.get("query"), reading, resources_of(keywords))
    options.check_output(output, untouched_tree_of(which), keywords, source)
    if dry_run:
        costs = forecast.dry_run(source, table, **keywords)
        if json:
            console.write_json(asdict(costs))
        else:
            console.write(forecast.forecast_text(costs))
        return
    advice = "" if estimate else "--estimate stops at the sample."
    with console.progress_bar(advice) as keywords["progress"]:
        tree = api.split(source, table, **keywords)
    if output:
        tree.save(output, force=keywords["force"])
    print_tree(tree, json, tree_view)
    print_notes(tree)
    console.say(forecast.cost_text(tree))
    if not json:
        if tree.second_keys:
            keys = tree.second_keys if by else (str(tree.kind_column), *tree.second_keys)
            finer = [*context.obj, *(word for key in keys for word in ("--by", key))]
            console.say(f"Finer: {command_line(finer)}", "none", wrap=False)
        console.say(next_command(context.obj, tree, output), "none", wrap=False)


def next_command(arguments: Sequence[str], tree: Tree, output: Path | None) -> str:
    if tree.estimated:
        parts = [part for part in arguments if part != "--estimate"]
    elif output is None:
        parts = [*arguments, "-o", _unused(Path("tree.json"))]
    else:
        parts = ["report", str(output), "-o", _unused(output.with_suffix(".html"))]
    return f"Next: {command_line(parts)}"


def _unused(path: Path) -> str:
    """A command that is pasted must not overwrite a file."""
    numbered, number = path, 1
    while numbered.exists():
        number += 1
        numbered = path.with_stem(f"{path.stem}_{number}")
    return str(numbered)
