"""One node of a tree, or a profile, for the terminal."""

import io
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sqldecomp.errors import redact
from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import percent, plural
from sqldecomp.publish.exceptions import exceptions
from sqldecomp.publish.figures import counted_rows, measure_lines
from sqldecomp.publish.models.unread import unread_values
from sqldecomp.publish.overview import NAME_STYLE, tree_view
from sqldecomp.publish.sentences import description
from sqldecomp.publish.text import printable
from sqldecomp.publish.wording import fact_lines

WIDTH = 80
_TOP_VALUES = 3


def as_text(renderable: RenderableType, width: int = WIDTH) -> str:
    """Plain text, with no padding at the ends of its lines."""
    output = io.StringIO()
    Console(file=output, width=width, color_system=None, force_jupyter=False).print(
        renderable, crop=False
    )
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def command_line(arguments: Sequence[str]) -> str:
    """Spell one of our commands for the shell, without its secrets."""
    # Only a URL holds a secret. Masking a --where such as order_key=5 would break the command.
    shown = [redact(part) if re.match(r"[\w+]+://", part) else part for part in arguments]
    return shlex.join(["sqldecomp", *shown])


def facts_grid(facts: Mapping[str, list[str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True, min_width=len("  always NULL"))
    grid.add_column(overflow="fold")
    for heading, lines in facts.items():
        grid.add_row(f"  {heading}", Text("\n".join(map(printable, lines))))
    return grid


def described_view(tree: Tree, width: int) -> RenderableType:
    """Show the tree at a glance, and then each segment in words."""
    parts: list[RenderableType] = [tree_view(tree, width), Text()]
    for leaf in tree.segments:
        sentence = Text(printable(description(tree, leaf)), overflow="fold")
        parts += [Text(printable(leaf.name), NAME_STYLE), Padding.indent(sentence, 2)]
    return Group(*parts)


def node_view(tree: Tree, node: Node) -> RenderableType:
    about = "~" * tree.estimated
    title = Text.assemble(
        (printable(node.name), NAME_STYLE),
        f": {about}{plural(node.rows, 'row')}, {about}{percent(node.rows, tree.rows)} of ",
        "the filtered rows of " * bool(tree.source.where or tree.source.learn_where),
        f"{printable(tree.source.table)}, homogeneity {about}{node.homogeneity:.3f}",
    )
    facts = fact_lines(tree, node)
    if node.measures:
        facts = {"measures": measure_lines(node)} | facts
    if node.children:
        facts["branches"] = [", ".join(n.name for n in node.walk() if n.children)]
        facts["segments"] = [", ".join(leaf.name for leaf in node.leaves())]
    parts: list[RenderableType] = [
        title,
        Text(printable(description(tree, node))),
        *_counted(tree),
        Text(),
        _sql_line(f"WHERE {node.where}"),
        Text(),
    ]
    if facts:
        parts += [facts_grid(facts), Text()]
    parts += [_columns_table(tree, node, {}), *_exception_lines(tree, node)]
    return Group(*parts, *_unread_lines(tree, node))


def _counted(tree: Tree) -> list[Text]:
    return [Text(printable(line), "dim") for line in counted_rows(tree.source)]


def _exception_lines(tree: Tree, node: Node) -> Iterator[RenderableType]:
    found = exceptions(tree, node)
    if not found["expectations"]:
        return
    yield Text()
    yield Text("Exceptions: rows that break something that at least 98% obey.", "bold")
    for expected in found["expectations"]:
        if expected["exceptions"]:
            yield Text(f"  {printable(expected['text'])}")
    yield Text()
    yield from map(_sql_line, f"{found['query']};".split("\n"))


def _unread_lines(tree: Tree, node: Node) -> Iterator[RenderableType]:
    for place, unread in enumerate(unread_values(tree, node)):
        if not place:
            yield from (Text(), Text("Values that no typed column reads.", "bold"))
        yield Text(f"  {printable(str(unread['text']))}")
        if unread["query"]:
            yield from (Text(), *map(_sql_line, f"{unread['query']};".split("\n")), Text())


def _sql_line(sql: str) -> Text:
    """Never wrapped by us, since a break inside a literal would change what a copy means."""
    return Text(printable(sql), no_wrap=True, overflow="ignore")


def profile_view(tree: Tree, distinct: Mapping[str, int]) -> RenderableType:
    title = Text.assemble(
        (printable(tree.source.table), "bold"),
        f": {plural(tree.rows, 'row')}, {plural(len(tree.columns), 'column')}, ",
        f"homogeneity {tree.root.homogeneity:.3f}",
    )
    return Group(title, *_counted(tree), Text(), _columns_table(tree, tree.root, distinct))


def _columns_table(tree: Tree, node: Node, distinct: Mapping[str, int]) -> Table:
    about = "~" * tree.estimated
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("column", overflow="fold", max_width=34)
    table.add_column("kind", no_wrap=True)
    for figure in ("present", "distinct", "homog.") if distinct else ("present", "homog."):
        table.add_column(figure, justify="right", no_wrap=True)
    table.add_column("top values", overflow="fold")
    for column in tree.columns:
        tally = node.tallies[column.name]
        if not (tally.present or distinct):
            continue
        table.add_row(
            Text(printable(column.name)),
            column.role.value,
            about + percent(tally.present, node.rows),
            *([f"{distinct[column.name]:,}"] if distinct else []),
            f"{about}{tally.agreeing / max(node.rows, 1):.3f}",
            Text(_top_values(node, column, about)),
        )
    return table


def _top_values(node: Node, column: Column, about: str) -> str:
    values = list(node.tallies[column.name].values.items())[:_TOP_VALUES]
    return ", ".join(
        f"{printable(value.text) or repr('')} ({about}{percent(rows, node.rows)})"
        for value, rows in values
    )
