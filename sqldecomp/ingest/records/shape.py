"""The paths that records have, and what has been seen at each."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from sqldecomp.ingest.records import limits, pairs
from sqldecomp.model import paths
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
        self.pair: pairs.Pair | None = None
        """Where its key and value are, for as long as it looks like one of a list of pairs."""
        self.entries: dict[str, Node] = {}
        """A path for each key of those pairs."""
        self.is_entry = self.is_carried = False
        self.overflow: Node | None = None
        """What stands for all its keys that came past the limit on paths."""
        self.is_overflow = False
        self.in_crowd = False
        """It, or a path around it, came after very many siblings."""
        self.rows = self.occurrences = self.first_row = self.longest = 0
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

    def ancestors(self) -> Iterator["Node"]:
        """Yield the paths around this one, the nearest first."""
        node = self
        while node.parent:
            node = node.parent
            yield node


class Shape:
    def __init__(self, named: Collection[str] = (), paired: Collection[str] = ()) -> None:
        """Take the stems that must get columns, and those of the lists that are read as pairs."""
        self.root = Node(0, None, ())
        self.nodes = [self.root]
        self.records = 0
        self._named, self._paired = named, paired
        self._in_crowds = 0

    def is_named(self, steps: Steps) -> bool:
        return is_among(steps, self._named)

    def add(self, parent: Node, step: str) -> Node:
        node = Node(len(self.nodes), parent, (*parent.steps, step))
        node.first_row = self.records
        self.nodes.append(node)
        return node

    def child(self, parent: Node, step: str) -> Node:
        if node := parent.children.get(step):
            return node
        node = self._admit(parent, parent.children, step)
        for owner in () if node.is_overflow else node.ancestors():
            if owner.parent:
                owner.pair = pairs.find(owner, is_among(owner.steps, self._paired))
            if not owner.parent or not pairs.names_value(owner.steps[-1]):
                break
        return node

    def entry(self, parent: Node, key: str) -> Node:
        node = parent.entries.get(key) or self._admit(parent, parent.entries, key)
        node.is_entry = True
        return node

    def _admit(self, parent: Node, siblings: dict[str, Node], step: str) -> Node:
        """Add a path. Ids as keys never end, so they must not use up memory or the others' room."""
        if parent.is_overflow:
            parent.overflow = parent.overflow or self.add(parent, "")
            parent.overflow.is_overflow, parent.overflow.overflow = True, parent.overflow
            return parent.overflow
        if len(parent.steps) >= limits.MAX_DEPTH:
            raise limits.too_deep()
        in_crowd = parent.in_crowd or len(siblings) >= limits.CROWD
        full = in_crowd and self._in_crowds >= limits.MAX_PATHS_IN_CROWDS
        full = full or len(self.nodes) >= limits.MAX_PATHS
        if full and not self.is_named((*parent.steps, step)):
            parent.overflow = parent.overflow or self.add(parent, "")
            parent.overflow.is_overflow = True
            return parent.overflow
        node = siblings[step] = self.add(parent, step)
        node.in_crowd = in_crowd
        self._in_crowds += in_crowd
        return node

    def learn(self, records: Sequence[Cells]) -> Iterator[tuple[int, str, int]]:
        """Take in a batch, and yield each distinct text between its path's number and its count."""
        nodes = self.nodes
        # An entry is expected once in a record, however long its list is.
        parents = [n.parent.number if n.parent and not n.is_entry else -1 for n in nodes]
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
        for number, rows in Counter(chain.from_iterable(records)).items():
            node, found = nodes[number], Counter(texts[number])
            node.rows += rows
            node.occurrences += len(texts[number])
            node.longest = max(node.longest, max(map(len, filter(None, found)), default=0))
            if not node.is_overflow:
                yield from ((number, text, n) for text, n in found.items() if text is not None)


def is_among(steps: Steps, stems: Collection[str]) -> bool:
    """Tell whether one of these stems is the path's, with or without a digest."""
    return bool(stems) and any(paths.stem(steps, marked=mark) in stems for mark in (False, True))
