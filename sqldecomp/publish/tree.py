"""Trees as users hold them: saved, opened and shown."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from sqldecomp import files, overwriting
from sqldecomp.errors import InputError, unknown
from sqldecomp.files import PathLike
from sqldecomp.model import tree_file
from sqldecomp.model.facts import facts_of
from sqldecomp.model.paths import bookkeeping
from sqldecomp.model.tree import Node, Source, Tree
from sqldecomp.model.tree_file import read, write
from sqldecomp.publish import mermaid, notebook, overview, terminal
from sqldecomp.publish.text import condition_sql
from sqldecomp.sqlgen.dialect import get_dialect

_FORMATS = ("text", "mermaid")
_WORTH_PARSING = 1 << 24


class UserTree(Tree):
    """The result of `split`: nodes with their rules and exact counts."""

    sources = overwriting.NO_SOURCES
    """The files that this process counted it on. They are not saved."""
    second_keys: tuple[str, ...] = ()
    """Those that `split` saw to part some of its kinds. Only its note on them is saved."""

    def __init__(self, *parts: Any, **named: Any) -> None:
        super().__init__(*parts, **named)
        self.root.describe = self._facts

    def _facts(self, node: Node) -> dict[str, Any]:
        facts = facts_of(self, node)
        empty = [column.name for column in facts.always_null]
        return write.facts_to_dict(facts, partial(condition_sql, self)) | {"always_null": empty}

    @classmethod
    def open(cls, path: PathLike) -> "UserTree":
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
                f"{path} is damaged or no tree file: {error}; restore it, or run split again"
            ) from None

    def to_dict(self) -> dict[str, Any]:
        return write.to_dict(self, partial(condition_sql, self))

    def to_json(self) -> str:
        return write.to_text(self.to_dict()) + "\n"

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the tree file, whole or not at all. `force` is as for the command that made it."""
        sort = tree_sort if self.revised else untouched_tree_of(lambda: self.source)
        overwriting.write(path, self.to_json(), sort, self.sources, force)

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


def tree_sort(path: Path) -> str | None:
    """Object to a file unless it is a tree."""
    return None if _tree_in(path) else overwriting.foreign("tree file")


def untouched_tree_of(table: Callable[[], Source]) -> overwriting.Sort:
    """Make the sort of file that a new split may replace. `table` is called only if need be."""

    def objection(path: Path) -> str | None:
        if not (old := _tree_in(path)):
            return overwriting.foreign("tree file")
        if not _same_table(old.source, table()):
            name = ".".join(filter(None, (old.source.schema, old.source.table)))
            return (
                f"is the tree of another table, {name}; write to another file, run update if "
                "this table stands in for that one"
            )
        if old.revised:
            return (
                "was edited or updated, and a new split would discard that; run update, which "
                "keeps its names and rules"
            )
        return None

    return objection


def _tree_in(path: Path) -> UserTree | None:
    # The reader would take a data file of any size into memory.
    if path.stat().st_size > _WORTH_PARSING and '"format"' not in overwriting.start_of(path):
        return None
    try:
        return UserTree.open(path)
    except InputError:
        return None


def _same_table(old: Source, new: Source) -> bool:
    """Compare the names, and the columns if they are known: many a file is called export.csv."""

    def name(source: Source) -> list[str]:
        default = get_dialect(source.dialect).default_schema
        parts = (source.catalog, source.schema != default and source.schema, source.table)
        return [(part or "").casefold() for part in parts]

    before, now = (
        {column.casefold() for column in {*source.columns} - {*bookkeeping(source.columns)}}
        for source in (old, new)
    )
    return name(old) == name(new) and 2 * len(before & now) >= min(len(before), len(now))


def as_tree(tree: UserTree | PathLike) -> UserTree:
    return tree if isinstance(tree, UserTree) else UserTree.open(tree)


def show(tree: UserTree | PathLike, segment: str | None = None, *, format: str = "text") -> str:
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
