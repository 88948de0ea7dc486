"""`sqldecomp compare`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sqldecomp.cli import console, options
from sqldecomp.cli.commands.report import write_page
from sqldecomp.cli.commands.show import print_notes
from sqldecomp.comparing import api
from sqldecomp.publish.report.page import page_sort


@options.with_keywords(options.TableGroup, options.FileGroup, but=("output",))
def compare(
    source: options.Source,
    table: options.Table = None,
    methods: Annotated[
        list[str] | None,
        Option(
            "--method",
            metavar="NAME",
            help="Only these of treegrow, homogeneity, kinds and baseline.",
        ),
    ] = None,
    segments: Annotated[
        str | None, Option(metavar="RANGE", help="The sizes: 2-14 or 4,8. Default: 2-8.")
    ] = None,
    min_size: Annotated[
        str | None,
        Option(
            metavar="SIZES", help="The smallest segment. With several, treegrow sets the sizes."
        ),
    ] = None,
    structure_weights: Annotated[
        str | None, Option(metavar="W,W,…", help="Show how kinds changes with these weights.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Draw plots, as an HTML page.")
    ] = None,
    json: options.Json = False,
    *,
    keywords: options.Keywords,
) -> None:
    """Set the methods side by side, over a range of sizes.

    \b
    Examples:
      sqldecomp compare events.csv --segments 2-6 -o methods.html
      sqldecomp compare events.csv --min-size 5%,10%,20% --json
      sqldecomp compare events.csv --structure-weights 0,0.5,1,2,4
    """
    options.check_output(output, page_sort, keywords, source)
    with console.progress_bar() as keywords["progress"]:
        found = api.compare(source, table, **keywords)
    if json:
        console.write_json(found.to_dict())
    else:
        console.show(found.view())
    print_notes(found)
    if output:
        write_page(found, output, keywords["force"])
