"""`sqldecomp check`."""

from difflib import get_close_matches
from typing import Annotated

from typer import Exit, Option

from sqldecomp.cli import console, options
from sqldecomp.errors import InputError
from sqldecomp.maintain.check import api, wording

_OUTPUTS = ("text", "markdown", "junit")


@options.with_keywords(options.FileGroup, but=("format",))
def check(
    tree: options.TreeFile,
    source: options.Source,
    table: options.Table = None,
    where: options.Where = None,
    since: Annotated[
        str | None, Option(metavar="TIME", help="Check the rows from this time on, in UTC.")
    ] = None,
    until: Annotated[
        str | None, Option(metavar="TIME", help="Check the rows before this time.")
    ] = None,
    last: Annotated[
        str | None, Option(metavar="LENGTH", help="Check the rows of the last 24h, 7d and so on.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COL", help="The column of those times. Default: the tree's.")
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        Option(metavar="FINDING", help="Only these findings fail, as in new-kind. Repeatable."),
    ] = None,
    max_growth: Annotated[
        str | None,
        Option(metavar="SHARE", help="Fail if a segment grows or shrinks so far against the rest."),
    ] = None,
    max_exceptions: Annotated[
        str | None,
        Option(metavar="SHARE", help="How much of one may break a constant or NULL column: 2%."),
    ] = None,
    max_change: Annotated[
        str | None,
        Option(metavar="SHARE", help="Fail if a trait, a presence or a distribution moves so far."),
    ] = None,
    views: Annotated[bool, Option("--views", help="Check the created views too.")] = False,
    schema: options.Schema = None,
    prefix: options.Prefix = None,
    unique_key: options.UniqueKey = None,
    loaded_at: options.LoadedAt = None,
    shared_children: options.SharedChildren = None,
    accept: Annotated[
        bool, Option("--accept", help="Save today's figures to TREE. Rules and names stay.")
    ] = False,
    format: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Print markdown or junit. Or read a file as csv, jsonl and so on. Repeatable.",
        ),
    ] = None,
    json: options.Json = False,
    log_sql: options.LogSql = None,
    *,
    keywords: options.Keywords,
) -> None:
    """Prove the partition on today's data, and report drift. Exits with 1 on a failure.

    \b
    Examples:
      sqldecomp check tree.json env:DATABASE_URL --last 24h
      sqldecomp check tree.json env:DATABASE_URL --views --format junit
      sqldecomp check tree.json shop.duckdb --where "day = '2025-04-01'" --json
    """
    output = "text"
    for name in format or ():
        if name in _OUTPUTS:
            output = name
        elif close := get_close_matches(name, _OUTPUTS, cutoff=0.75):
            raise InputError(f"bad --format {name!r}; did you mean {close[0]}?")
        else:
            keywords["format"] = name
    options.check_format(output, _OUTPUTS, json)
    with console.progress_bar() as progress:
        result = api.check(tree, source, table, progress=progress, **keywords)
    if json:
        console.write_json(result.to_dict())
    elif output == "markdown":
        console.write(f"{result.to_markdown()}\n")
    elif output == "junit":
        console.write(f"{result.to_junit()}\n")
    elif console.results().is_terminal:
        console.show(wording.view(result))
    else:
        print(result, flush=True)
    console.say_all(result.notes)
    if accept and not (result.passed and result.today is None):
        saved = f"Saved today's figures to {tree}."
        console.say(saved if result.accepted else "Nothing was saved; run split again.")
    if advice := wording.advice(result):
        console.say(advice)
    if not result.passed:
        raise Exit(1)
