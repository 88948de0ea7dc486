"""Trees as users hold them: saved, opened and shown."""

import json
from functools import partial
from typing import Any

from sqldecomp import files
from sqldecomp.errors import InputError, unknown
from sqldecomp.files import PathLike
from sqldecomp.model import tree as core
from sqldecomp.model import tree_file
from sqldecomp.model.facts import facts_of
from sqldecomp.model.tree_file import read, write
from sqldecomp.publish import mermaid, notebook, overview, terminal
from sqldecomp.publish.text import condition_sql

_FORMATS = ("text", "mermaid")


class Tree(core.Tree):
    """The result of `split`: nodes with their rules and exact counts."""

    def __init__(self, *parts: Any, **named: Any) -> None:
        super().__init__(*parts, **named)
        self.root.describe = self._facts

    def _facts(self, node: core.Node) -> dict[str, Any]:
        facts = facts_of(self, node)
        empty = [column.name for column in facts.always_null]
        return write.facts_to_dict(facts, partial(condition_sql, self)) | {"always_null": empty}

    @classmethod
    def open(cls, path: PathLike) -> "Tree":
        """Read a tree file."""
        try:
            data = json.loads(files.read_text(path))
            format = data.get("format") if isinstance(data, dict) else None
            if not isinstance(format, int) or format < 1:
                raise ValueError("it has no format number")
            if format > tree_file.FORMAT:
                raise InputError(
                    f"{path} has the newer format {format}, and this version reads up to "
                    f"{tree_file.FORMAT}; upgrade sqldecomp"
                )
            return cls(**vars(read.from_dict(data)))
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path} is damaged or no tree file: {error}; restore it, or run split -o again"
            ) from None

    def to_dict(self) -> dict[str, Any]:
        return write.to_dict(self, partial(condition_sql, self))

    def to_json(self) -> str:
        return write.to_text(self.to_dict()) + "\n"

    def save(self, path: PathLike) -> None:
        """Write the tree file, whole or not at all."""
        files.write_text(path, self.to_json())

    def label(self, frame: Any) -> Any:
        """Return the segment of each row of a pandas, Polars or Arrow table, in its order.

        A row outside the tree's --where gets no label.
        """
        from sqldecomp.publish import frames  # It loads DuckDB, which `show` does without.

        return frames.labels(self, frame)

    def to_frame(self) -> Any:
        """Return a pandas frame with a row for each segment."""
        from sqldecomp.publish import frames

        return frames.segments_frame(self)

    def __repr__(self) -> str:
        return terminal.as_text(overview.tree_view(self, terminal.WIDTH))

    def _repr_html_(self) -> str:
        return notebook.tree_html(self)


def as_tree(tree: Tree | PathLike) -> Tree:
    return tree if isinstance(tree, Tree) else Tree.open(tree)


def show(tree: Tree | PathLike, segment: str | None = None, *, format: str = "text") -> str:
    """A tree as text, or all that is known of one of its nodes.

    The format "mermaid" gives a flowchart of the tree, or of the part below that node.
    """
    if format not in _FORMATS:
        raise unknown("format", format, _FORMATS)
    tree = as_tree(tree)
    if format == "mermaid":
        return mermaid.flowchart(tree, tree.root if segment is None else tree.node(segment))
    if segment is None:
        return terminal.as_text(terminal.described_view(tree, terminal.WIDTH))
    return terminal.as_text(terminal.node_view(tree, tree.node(segment)))
