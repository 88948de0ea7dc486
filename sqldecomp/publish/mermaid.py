"""A tree as a Mermaid flowchart, for pull requests and wikis."""

import re

from sqldecomp.errors import InputError
from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.labels import size_label, split_label
from sqldecomp.publish.text import printable

# Mermaid's defaults, which a diagram can't raise.
_MAX_EDGES = 500
_MAX_CHARACTERS = 50_000
# Within quotes Mermaid still reads HTML, Markdown, formulas, icons and "direction TB", so all but
# the plainest characters become entity codes. Inside a word or a number, some are harmless.
_NOT_PLAIN = re.compile(
    r"[^\w ,'=≠≤·.%]|(?<!\d)%|(?<![^\W_])_|_(?![^\W_])|(?<!\d)\.|\.(?!\d)|(?<=direction) |(?<!\S) "
)


def flowchart(tree: Tree, top: Node) -> str:
    """The node and all below it."""
    ids = {node: f"n{number}" for number, node in enumerate(top.walk())}
    lines = ["flowchart LR"]
    for node, id in ids.items():
        name = tree.source.table if node is tree.root else node.name
        parts = [] if node.children and node is not top else [f"<b>{_text(name)}</b>"]
        if node is tree.root and tree.source.where:
            parts.append(_text(tree.source.where))
        label = "<br>".join([*parts, _text(size_label(tree, node))])
        box = f'{id}["{label}"]' if node.children else f'{id}(["{label}"])'
        if node.parent in ids:
            box = f'{ids[node.parent]} -->|"{_text(split_label(tree, node))}"| {box}'
        lines.append(f"  {box}")
    text = "\n".join(lines)
    if len(ids) - 1 > _MAX_EDGES or len(text) > _MAX_CHARACTERS:
        raise InputError(
            f"{len(top.leaves()):,} segments are more than Mermaid draws; "
            "name a branch after TREE, or use report"
        )
    return text


def _text(text: str) -> str:
    return _NOT_PLAIN.sub(lambda found: f"#{ord(found[0])};", printable(text))
