"""What the methods may ask of a table. The database answers, with aggregates only."""

from collections.abc import Sequence
from typing import Protocol

from sqldecomp.model.columns import Column
from sqldecomp.model.tree import Node
from sqldecomp.model.values import Value


class Counter(Protocol):
    """The table, or a sample of it."""

    @property
    def rows(self) -> int: ...

    @property
    def columns(self) -> Sequence[Column]: ...

    @property
    def floor(self) -> int:
        """Tallies name the values that at least this many of the rows share."""

    def with_values_of(self, rows: int) -> "Counter":
        """The same, less the columns known to have no value, NULL included, in that many rows."""

    def count(self, nodes: Sequence[Node]) -> list[int]:
        """The rows that meet each node's rule."""

    def tally(self, root: Node, nodes: Sequence[Node]) -> None:
        """Set `rows` and `tallies` on these nodes of the tree."""

    def most_frequent(self, node: Node, column: Column) -> Value:
        """The node's most frequent value other than NULL; the smallest, if several are."""

    def gaps(self, splits: Sequence[Node]) -> list[tuple[Value, Value] | None]:
        """For each split by a threshold, the nearest values on its two sides."""
