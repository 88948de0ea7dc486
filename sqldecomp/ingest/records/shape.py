"""The paths that records have, and what has been seen at each."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sqldecomp.ingest.records import limits
from sqldecomp.model.paths import Steps

Cells = dict[int, list[str | None]]
"""One record: for each path's number, a value for each occurrence, or None if it has none."""
Record = tuple[str, Cells]
"""A record's whole text, and its cells."""


class Node:
    """One path."""

    def __init__(self, number: int, parent: "Node | None", steps: Steps) -> None:
        self.number, self.parent, self.steps = number, parent, steps
        self.children: dict[str, Node] = {}
        self.unquoted = False
        """JSON had a number or a boolean here, and not only strings."""
        self.uneven = False
        """It is a JSON array, or occurs more or less often than its parent in some record."""
        self.several = False
        """Some record has several values here."""
        self.bare = False
        """Some record has it, but with no value."""
        self.void = False
        """Some record has JSON's null or [] here."""

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def ancestors(self) -> Iterator["Node"]:
        """Yield the paths around this one, the nearest first."""
        node = self
        while node.parent:
            node = node.parent
            yield node


class Shape:
    def __init__(self) -> None:
        self.root = Node(0, None, ())
        self.nodes = [self.root]

    def child(self, parent: Node, step: str) -> Node:
        if node := parent.children.get(step):
            return node
        if len(parent.steps) >= limits.MAX_DEPTH:
            raise limits.too_deep()
        if len(self.nodes) > limits.MAX_COLUMNS:
            widest = max(self.nodes, key=lambda node: len(node.children))
            raise limits.too_many_paths(".".join(widest.steps))
        node = parent.children[step] = Node(len(self.nodes), parent, (*parent.steps, step))
        self.nodes.append(node)
        return node

    def learn(self, records: Iterable[Cells]) -> Iterator[tuple[int, str, int]]:
        """Take in a batch, and yield each distinct text between its path's number and its count."""
        nodes = self.nodes
        parents = [node.parent.number if node.parent else -1 for node in nodes]
        texts: list[list[str | None]] = [[] for _ in nodes]
        once = [None]
        for cells in records:
            for number, values in cells.items():
                texts[number] += values
                size = len(values)
                if size == 0:
                    nodes[number].void = True
                    continue
                if size != len(cells.get(parents[number], once)):
                    nodes[number].uneven = True
                filled = size - values.count(None)
                if filled == 0:
                    nodes[number].bare = True
                elif filled > 1:
                    nodes[number].several = True
        for number, found in enumerate(texts):
            yield from ((number, text, n) for text, n in Counter(found).items() if text is not None)
