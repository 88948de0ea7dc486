"""`sqldecomp show`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from rich.console import RenderableType
from typer import Argument, Option

from sqldecomp.cli import console, options
from sqldecomp.errors import InputError
from sqldecomp.model.privacy import QUOTED, quoted_note
from sqldecomp.model.tree import Tree
from sqldecomp.publish import terminal
from sqldecomp.publish import tree as trees
from sqldecomp.publish.exceptions import exceptions
from sqldecomp.publish.models import unread
from sqldecomp.publish.sentences import description
from sqldecomp.publish.tree import UserTree

if TYPE_CHECKING:
    from sqldecomp.comparing.result import Comparison


def show(
    tree: options.TreeFile,
    segment: Annotated[str | None, Argument(metavar="SEGMENT", help="A node's name.")] = None,
    format: Annotated[
        str, Option(metavar="NAME", help="text, or mermaid for a flowchart.")
    ] = "text",
    json: options.Json = False,
) -> None:
    """Print a saved tree, or all that is known of one segment.

    \b
    Examples:
      sqldecomp show tree.json
      sqldecomp show tree.json refunds
      sqldecomp show tree.json --format mermaid
    """
    if format != "text":
        if json:
            raise InputError("--json and --format both choose the output; leave out one")
        console.write(trees.show(tree, segment, format=format) + "\n")
        return
    opened = UserTree.open(tree)
    if segment is None:
        print_tree(opened, json, terminal.described_view)
        # The saved note names only the first of many columns.
        others = [note for note in opened.notes if not note.startswith(QUOTED)]
        opened.notes = [*others, *quoted_note(opened)]
        print_notes(opened)
        return
    node = opened.node(segment)
    if json:
        data = opened.to_dict()
        entry = next(n for n in data["segments"] + data["branches"] if n["name"] == segment)
        entry |= {"sentence": description(opened, node), "facts": node.facts}
        entry["unread"] = unread.unread_values(opened, node)
        console.write_json(entry | {"exceptions": exceptions(opened, node)})
    else:
        console.show(terminal.node_view(opened, node))


def print_tree(tree: UserTree, json: bool, view: Callable[[UserTree, int], RenderableType]) -> None:
    if json:
        console.write(tree.to_json())
    else:
        console.show(view(tree, console.results().width))


def print_notes(tree: "Tree | Comparison") -> None:
    console.say_all(f"Set aside {name}: {reason}." for name, reason in tree.set_aside.items())
    console.say_all(tree.notes)
    if isinstance(tree, Tree):
        console.say_all(unread.summary(tree))
