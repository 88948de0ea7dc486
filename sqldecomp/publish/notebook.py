"""A tree for a notebook's cell.

With no script, style sheet or id, it can't touch other outputs, and it survives in a notebook that
is not trusted.
"""

from html import escape

from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.figures import counted_rows
from sqldecomp.publish.labels import size_label, split_label
from sqldecomp.publish.overview import headline
from sqldecomp.publish.text import printable

_MAX_INDENT = 12
_BAR_PIXELS = 120


def tree_html(tree: Tree) -> str:
    about, scores = "~" * tree.estimated, tree.homogeneity
    depths: dict[Node | None, int] = {None: -1}
    for node in tree.nodes:
        depths[node] = depths[node.parent] + 1
    headings = "".join(_cell(text, tag="th") for text in ("split", "segment", "", "size", "homog."))
    # The classes keep MathJax from reading a formula between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{_text(tree.source.table)}</b>: {_text(headline(tree))}. "
        f"Homogeneity {about}{scores.root:.3f} unsplit, "
        f"{about}{scores.weighted:.3f} weighted by rows.</p>"
        f"{''.join(f'<p>{_text(line)}</p>' for line in counted_rows(tree.source))}"
        f"<table><thead><tr>{headings}</tr></thead><tbody>"
        f"{''.join(_row(tree, node, depths[node]) for node in tree.nodes)}</tbody></table></div>"
    )


def _row(tree: Tree, node: Node, depth: int) -> str:
    bar = (
        f'<div style="width:{max(1, _BAR_PIXELS * node.rows // tree.rows)}px;height:10px;'
        f'background-color:{"#9aa3b2" if node.children else "#4a7be0"}"></div>'
    )
    cells = (
        _cell(_text(split_label(tree, node)), f"padding-left:{min(depth, _MAX_INDENT) + 0.5}em"),
        _cell("" if node.children else f"<b>{_text(node.name)}</b>"),
        _cell(bar),
        _cell(escape(size_label(tree, node)), "white-space:nowrap"),
        _cell(f"{'~' * tree.estimated}{node.homogeneity:.3f}"),
    )
    return f"<tr>{''.join(cells)}</tr>"


def _cell(html: str, style: str = "", tag: str = "td") -> str:
    return f'<{tag} style="text-align:left;{style}">{html}</{tag}>'


def _text(text: str) -> str:
    return f"<bdi>{escape(printable(text))}</bdi>"
