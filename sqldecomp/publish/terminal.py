"""A tree, one of its nodes, or a profile, for the terminal."""

import io
from collections.abc import Iterator, Mapping

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import percent, plural
from sqldecomp.publish.exceptions import exceptions
from sqldecomp.publish.text import condition_text, printable
from sqldecomp.publish.wording import fact_lines

WIDTH = 80
_MIN_TEXT_WIDTH = 32
_TOP_VALUES = 3
_LISTED_FACTS = 6
_NAME_STYLE = "bold cyan"


def as_text(renderable: RenderableType, width: int = WIDTH) -> str:
    """Plain text, with no padding at the ends of its lines."""
    output = io.StringIO()
    Console(file=output, width=width, color_system=None, force_jupyter=False).print(
        renderable, crop=False
    )
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def tree_view(tree: Tree, width: int = WIDTH) -> RenderableType:
    scores, about = tree.homogeneity, "~" * tree.estimated
    title = Text.assemble(
        (printable(tree.source.table), "bold"),
        f": {plural(tree.rows, 'row')} in {plural(len(tree.segments), 'segment')}",
        (f" ({tree.method}, at least {about}{plural(tree.min_size, 'row')} each)", "dim"),
    )
    parts: list[RenderableType] = [title, Text(), *_tree_lines(tree, width), Text()]
    for leaf in tree.segments:
        if facts := fact_lines(tree, leaf, _LISTED_FACTS):
            parts += [Text(printable(leaf.name), _NAME_STYLE), facts_grid(facts)]
    summary = (
        f"Homogeneity {about}{scores.root:.3f} unsplit, {about}{scores.weighted:.3f} weighted by "
        f"rows, {about}{scores.mean:.3f} plain mean."
    )
    return Group(*parts, *([] if parts[-1] == Text() else [Text()]), Text(summary))


def _tree_lines(tree: Tree, width: int) -> Iterator[Text]:
    about = "~" * tree.estimated
    digits = max(len(f"{about}{tree.rows:,}"), len("rows"))
    yield Text(f"{'rows':>{digits}}  {'share':>{6 + len(about)}}  homog.", "dim")
    console = Console(width=width, file=io.StringIO())
    guides: dict[Node, str] = {}
    for node in tree.nodes:
        rows, share = f"{about}{node.rows:,}", about + percent(node.rows, tree.rows)
        score = f"{about}{node.homogeneity:.3f}"
        figures = f"{rows:>{digits}}  {share:>{6 + len(about)}}  {score:>6}  "
        first, guides[node] = _guides(node, guides)
        # A deep tree stops moving right, so that its conditions stay readable.
        room = max(3, width - len(figures) - _MIN_TEXT_WIDTH) // 3 * 3
        first, rest = first[-room:], guides[node][-room:] + ("│ " if node.children else "  ")
        space = max(width - len(figures + rest), 10)
        wrapped = [part for t in _node_text(tree, node, space) for part in t.wrap(console, space)]
        yield Text.assemble(figures, (first, "dim"), wrapped[0])
        yield from (Text.assemble(" " * len(figures), (rest, "dim"), part) for part in wrapped[1:])


def _guides(node: Node, guides: Mapping[Node, str]) -> tuple[str, str]:
    """The lines drawn before a node's first line of text, and before all that follows it."""
    if node.parent is None:
        return "", ""
    above = guides[node.parent]
    if node is node.parent.children[-1]:
        return above + "└─ ", above + "   "
    return above + "├─ ", above + "│  "


def _node_text(tree: Tree, node: Node, width: int) -> list[Text]:
    condition = condition_text(tree, node.condition) if node.condition else tree.source.where
    text = Text(printable(condition or "all rows"))
    if node.children:
        return [text]
    name = Text(f"→ {printable(node.name)}", _NAME_STYLE)
    if text.cell_len + name.cell_len + 2 > width:
        return [text, name]
    return [Text.assemble(text, "  ", name)]


def facts_grid(facts: Mapping[str, list[str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True, min_width=len("  always NULL"))
    grid.add_column(overflow="fold")
    for heading, lines in facts.items():
        grid.add_row(f"  {heading}", Text("\n".join(map(printable, lines))))
    return grid


def node_view(tree: Tree, node: Node) -> RenderableType:
    about = "~" * tree.estimated
    title = Text.assemble(
        (printable(node.name), _NAME_STYLE),
        f": {about}{plural(node.rows, 'row')}, {about}{percent(node.rows, tree.rows)} of ",
        f"{printable(tree.source.table)}, homogeneity {about}{node.homogeneity:.3f}",
    )
    facts = fact_lines(tree, node)
    if node.children:
        facts["branches"] = [", ".join(n.name for n in node.walk() if n.children)]
        facts["segments"] = [", ".join(leaf.name for leaf in node.leaves())]
    parts: list[RenderableType] = [title, Text(), _sql_line(f"WHERE {node.where}"), Text()]
    if facts:
        parts += [facts_grid(facts), Text()]
    return Group(*parts, _columns_table(tree, node, {}), *_exception_lines(tree, node))


def _exception_lines(tree: Tree, node: Node) -> Iterator[RenderableType]:
    found = exceptions(tree, node)
    if not found["expectations"]:
        return
    yield Text()
    yield Text("Exceptions: rows that break something that at least 98% obey.", "bold")
    for expected in found["expectations"]:
        if count := expected["exceptions"]:
            rows = f"{'~' * tree.estimated}{plural(count, 'row')}"
            yield Text(f"  {rows} without {printable(expected['where'])}")
    yield Text()
    yield from map(_sql_line, f"{found['query']};".split("\n"))


def _sql_line(sql: str) -> Text:
    """Never wrapped by us, since a break inside a literal would change what a copy means."""
    return Text(printable(sql), no_wrap=True, overflow="ignore")


def profile_view(tree: Tree, distinct: Mapping[str, int]) -> RenderableType:
    title = Text.assemble(
        (printable(tree.source.table), "bold"),
        f": {plural(tree.rows, 'row')}, {plural(len(tree.columns), 'column')}, ",
        f"homogeneity {tree.root.homogeneity:.3f}",
    )
    return Group(title, Text(), _columns_table(tree, tree.root, distinct))


def _columns_table(tree: Tree, node: Node, distinct: Mapping[str, int]) -> Table:
    about = "~" * tree.estimated
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("column", overflow="fold", max_width=22)
    table.add_column("kind", no_wrap=True)
    for figure in ("present", "distinct", "homog.") if distinct else ("present", "homog."):
        table.add_column(figure, justify="right", no_wrap=True)
    table.add_column("top values", overflow="fold")
    for column in tree.columns:
        tally = node.tallies[column.name]
        table.add_row(
            Text(printable(column.name)),
            column.kind.value,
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
