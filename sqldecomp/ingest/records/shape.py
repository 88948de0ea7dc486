"""The paths that records have, and what has been seen at each."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from sqldecomp.ingest.records import limits, pairs
from sqldecomp.ingest.records.packing import Packed, TextCounts, pack, tallied
from sqldecomp.model import paths
from sqldecomp.model.paths import Steps

BATCH = 8 << 20
"""Characters of records that are in memory together."""
EACH_RECORD = 500
"""What a record counts beside its own, since it gets a place in each column."""
_SUMS = ("rows", "occurrences")
_FLAGS = ("is_carried", "unquoted", "uneven", "several", "bare", "void")


class Cells(NamedTuple):
    """What some records have at one path."""

    rows: list[int]
    """For each occurrence, the record that it is in."""
    texts: list[str | None]
    """For each occurrence, its value, or None if it has none."""
    mentions: list[int]
    """Records that have the path even if it does not occur, as with JSON's null and []."""

    def add(self, row: int, text: str | None) -> None:
        self.rows.append(row)
        self.texts.append(text)


class Batch(NamedTuple):
    """Records that follow each other. They are kept by path, so that work is done in bulk."""

    first: int
    """The row of the first."""
    wholes: list[str]
    cells: dict[int, Cells]
    """By the path's number."""


class Known(NamedTuple):
    """All that a shape's reading of a record depends on, so that a worker can read alike."""

    named: Collection[str]
    paired: Collection[str]
    history: list[tuple[int, str, bool]]
    entered: list[int]
    """The lists of which a pair has been read."""
    pairs: list[list[int]]
    """The paths of each pair. Nothing else changes how the known paths are read."""


class Findings(NamedTuple):
    """What a worker's copy of a shape has read."""

    history_before: int
    pairs_before: list[list[int]]
    known: Known
    figures: list[tuple[int, ...]]
    """For each path."""
    records: int


class Node:
    """One path."""

    def __init__(self, number: int, parent: "Node | None", steps: Steps) -> None:
        self.number, self.parent, self.steps = number, parent, steps
        self.children: dict[str, Node] = {}
        self.cells = Cells([], [], [])
        """Those of the batch that is being read."""
        self.cell_rows, self.cell_texts, _ = self.cells
        """The same lists, one step nearer for the readers' inner loops."""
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
        self.row = 0
        """That of the record that is being read, and so the number of those before it."""
        self._wholes: list[str] = []
        self._size = 0
        self._named, self._paired = named, paired
        self._in_crowds = 0
        self.history: list[tuple[int, str, bool]] = []
        """How each path came: its parent's number, its step, and whether as an entry."""

    @staticmethod
    def knowing(known: Known) -> "Shape":
        """Make one that has the same paths as another, and no records."""
        shape = Shape(known.named, known.paired)
        shape.absorb(Findings(0, [], known, [], 0))
        return shape

    def known(self) -> Known:
        entered = [node.number for node in self.nodes if node.pair and node.pair.row is not None]
        return Known(self._named, self._paired, self.history[:], entered, self._pairs())

    def _pairs(self) -> list[list[int]]:
        found = (node.pair for node in self.nodes if node.pair)
        return [[node.number for node in (pair.key, *pair.values)] for pair in found]

    def findings(self, since: Known) -> Findings:
        figures = [*map(attrgetter("first_row", "longest", *_SUMS, *_FLAGS), self.nodes)]
        return Findings(len(since.history), since.pairs, self.known(), figures, self.row)

    def can_absorb(self, later: Findings) -> bool:
        """Tell whether this one would have read those records as the copy did."""
        if self._pairs() != later.pairs_before:
            return False
        new = len(later.known.history) - later.history_before
        if not new or len(self.history) == later.history_before:
            return True
        # Both have found paths. Together those might make another pair, or pass a limit.
        return (
            later.known.pairs == later.pairs_before
            and len(self.nodes) + new < limits.MAX_PATHS
            and self._in_crowds + new < limits.MAX_PATHS_IN_CROWDS
        )

    def absorb(self, later: Findings) -> dict[int, int]:
        """Add what a copy has read. Return the own number of each path that has another there."""
        old, nodes = len(self.nodes), self.nodes[: later.history_before + 1]
        for parent, step, is_entry in later.known.history[later.history_before :]:
            nodes.append((self.entry if is_entry else self.child)(nodes[parent], step))
        for node, (first_row, longest, *figures) in zip(nodes, later.figures, strict=False):
            node.first_row += first_row if node.number >= old else 0
            node.longest = max(node.longest, longest)
            for name, figure in zip(_SUMS + _FLAGS, figures, strict=True):
                own = getattr(node, name)
                setattr(node, name, own + figure if name in _SUMS else own or figure)
        for number in later.known.entered:
            if pair := nodes[number].pair:
                pair.row = -1
        self.row += later.records
        return {n: node.number for n, node in enumerate(nodes) if node.number != n}

    def is_named(self, steps: Steps) -> bool:
        return is_among(steps, self._named)

    def add(self, parent: Node, step: str) -> Node:
        node = Node(len(self.nodes), parent, (*parent.steps, step))
        node.first_row = self.row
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
        before = len(self.nodes)
        node = self._make_room(parent, siblings, step)
        if len(self.nodes) > before:
            self.history.append((parent.number, step, siblings is parent.entries))
        return node

    def _make_room(self, parent: Node, siblings: dict[str, Node], step: str) -> Node:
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

    def end_record(self, whole: str) -> bool:
        """Take the text of the record whose cells were added. Tell whether the batch is full."""
        self._wholes.append(whole)
        self.row += 1
        self._size += len(whole) + EACH_RECORD
        return self._size > BATCH

    @property
    def has_batch(self) -> bool:
        return bool(self._wholes)

    def take_batch(self) -> Batch:
        """Hand over the records since the last batch."""
        batch = Batch(self.row - len(self._wholes), self._wholes, {})
        self._wholes, self._size = [], 0
        for node in self.nodes:
            rows, texts, mentions = node.cells
            if rows or mentions:
                batch.cells[node.number] = Cells(rows[:], texts[:], mentions[:])
                # Readers hold on to these very lists.
                del rows[:], texts[:], mentions[:]
        return batch

    def learn(self, found: Mapping[int, Cells]) -> Iterator[tuple[int, Packed, TextCounts | None]]:
        """Take in a batch's cells. Yield each path's number, its cells, and any texts to type."""
        filled: dict[int, int] = {}

        @cache
        def sizes(number: int) -> Counter[int]:
            return Counter(found[number].rows)

        for number, (rows, texts, mentions) in found.items():
            node = self.nodes[number]
            # An entry is expected once in a record, however long its list is.
            above = node.parent.number if node.parent and not node.is_entry else -1
            if above in found and rows == found[above].rows:
                filled[number] = filled[above]
            else:
                filled[number] = len(set(rows))
                # Below a parent that is there once in each record, only repeats can be uneven.
                if above not in found or filled[above] == len(found[above].rows):
                    node.uneven |= filled[number] < len(rows)
                elif not node.uneven:
                    node.uneven = not sizes(number).items() <= sizes(above).items()
            voids = len(set(mentions).difference(rows)) if mentions else 0
            node.rows += filled[number] + voids
            node.occurrences += len(rows)
            node.void |= voids > 0
            packed = pack(rows, texts, mentions)
            values = packed.valued
            valued = filled[number] if len(values) == len(rows) else len(set(values))
            node.bare |= valued < filled[number]
            node.several |= valued < len(values)
            tally, longest = tallied(texts, packed)
            node.longest = max(node.longest, longest)
            yield number, packed, tally if values and not node.is_overflow else None


def is_among(steps: Steps, stems: Collection[str]) -> bool:
    """Tell whether one of these stems is the path's, with or without a digest."""
    return bool(stems) and any(paths.stem(steps, marked=mark) in stems for mark in (False, True))
