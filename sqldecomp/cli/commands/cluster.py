"""`sqldecomp cluster`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sqldecomp import overwriting
from sqldecomp.cli import console, options
from sqldecomp.cli.commands.show import print_notes
from sqldecomp.clustering import api, terminal
from sqldecomp.clustering.request import DEFAULT_ITERATIONS, DEFAULT_STARTS
from sqldecomp.errors import InputError
from sqldecomp.prose import plural
from sqldecomp.sources.connections import Access, connect, files_of


@options.with_keywords(
    options.TableGroup,
    options.FileGroup,
    but=("no_scale", "sql", "view", "schema", "prefix", "replace", "owner_rights"),
)
def cluster(
    source: options.Source,
    table: options.Table = None,
    method: Annotated[str, Option(metavar="NAME", help="delta, omega or baseline.")] = "delta",
    k: Annotated[
        str | None,
        Option(
            "-k", metavar="N", help="How many clusters, or a range to choose from. Default: 2-8."
        ),
    ] = None,
    omega: Annotated[
        list[str] | None, Option(metavar="[COL=]X", help="omega: where an absent number lies.")
    ] = None,
    delta: Annotated[
        list[str] | None,
        Option(metavar="[COL=]X", help="delta: how far absent is from present, in COL's units."),
    ] = None,
    structure_weight: Annotated[
        list[str] | None,
        Option(metavar="[COL=]W", help="delta: how much presence counts. Default: 1."),
    ] = None,
    no_scale: Annotated[bool, Option("--no-scale", help="Keep the columns' own units.")] = False,
    centres: Annotated[
        Path | None, Option(metavar="FILE", help="Start from these centres, given in JSON.")
    ] = None,
    starts: Annotated[int, Option(metavar="N", help="How many starts compete.")] = DEFAULT_STARTS,
    iterations: Annotated[
        int, Option(metavar="N", help="How often centres may move.")
    ] = DEFAULT_ITERATIONS,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives other starts.")] = 0,
    quote_small: Annotated[
        bool, Option("--quote-small", help="Show centres of under 5 rows, in the SQL too.")
    ] = False,
    sql: Annotated[
        Path | None, Option(metavar="FILE", help="Save the query that labels rows here.")
    ] = None,
    view: Annotated[
        bool, Option("--view", help="Create that query as the view <prefix>_clusters.")
    ] = False,
    schema: options.Schema = None,
    prefix: options.Prefix = None,
    replace: Annotated[bool, Option("--replace", help="Replace that view.")] = False,
    owner_rights: options.OwnerRights = False,
    json: options.Json = False,
    *,
    keywords: options.Keywords,
) -> None:
    """Cluster rows around centres, by their structure and values.

    \b
    Examples:
      sqldecomp cluster events.csv
      sqldecomp cluster shop.duckdb events -k 4 --structure-weight 2 --view
      sqldecomp cluster trades.xml -k 2 --no-scale --delta Fee=700
    """
    options.check_output(sql, api.labelling_query, keywords, source, centres)
    if not view and (schema or prefix or replace):
        raise InputError("--schema, --prefix and --replace are about the view; add --view")
    if sql or view:
        api.check_can_label(method)
    if view:
        with connect(source, Access.INSPECT):
            pass  # A data file has no views, which is better said before a long run.
    with console.progress_bar() as keywords["progress"]:
        found = api.cluster(source, table, scale=not no_scale, **keywords)
    if sql:
        sources = files_of(source, keywords.get("query"), centres)
        overwriting.write(sql, f"{found.sql()};\n", api.labelling_query, sources, keywords["force"])
    created = []
    if view:
        changes = found.view(
            source,
            schema=schema,
            prefix=prefix,
            replace=replace,
            owner_rights=owner_rights,
            log_sql=keywords.get("log_sql"),
            force=keywords["force"],
        )
        console.say_all(changes.notes)
        created = changes.created
    if json:
        console.write_json(found.to_dict())
    else:
        console.show(terminal.view(found, console.results().width))
    print_notes(found.tree)
    console.say_all(f"Created {v.schema}.{v.name} ({plural(v.rows, 'row')})." for v in created)
