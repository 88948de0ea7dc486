"""`sqldecomp profile`."""

from sqldecomp.cli import console, options
from sqldecomp.cli.commands.show import print_notes
from sqldecomp.publish import terminal
from sqldecomp.splitting import profile as profiling


@options.with_keywords(options.TableGroup, options.FileGroup)
def profile(
    source: options.Source,
    table: options.Table = None,
    row_weight: options.RowWeight = None,
    json: options.Json = False,
    *,
    keywords: options.Keywords,
) -> None:
    """Print each column's kind, presence, top values and homogeneity.

    \b
    Examples:
      sqldecomp profile events.csv
      sqldecomp profile env:DATABASE_URL shop.events --as zip=category
    """
    with console.progress_bar() as keywords["progress"]:
        found = profiling.profile(source, table, **keywords)
    if json:
        console.write_json(found.to_dict())
    else:
        console.show(terminal.profile_view(found.tree, found.distinct))
    print_notes(found.tree)
