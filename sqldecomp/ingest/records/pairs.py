"""Lists of key and value pairs, such as <tag k="highway" v="path"/>. Each key becomes a path."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqldecomp.ingest.records.shape import Node, Shape

_KEY = re.compile(r"@?(k|name|(\w*_|tag|parameter|attribute|property)?key)", re.IGNORECASE)
_TYPES = "string|str|text|int|integer|long|float|double|decimal|number|bool|boolean|date|array"
_VALUE = re.compile(
    rf"@?(v|val|({_TYPES}|tag|parameter|attribute|property)?_?values?|value_?({_TYPES}))",
    re.IGNORECASE,
)
# Protocol buffers and BigQuery put large integers in quotes.
_UNQUOTED = re.compile("int|long|float|double|decimal|number|bool", re.IGNORECASE)
_ABOUT_THE_VALUE = re.compile(r"@?(xsi:)?(data_?)?type|set_timestamp_micros", re.IGNORECASE)


@dataclass
class Pair:
    key: "Node"
    values: "list[Node]"
    """The paths that may hold the value. An XML element's own text is one."""
    row: int | None = None
    """That of the latest pair."""
    _taken: dict[int, int] = field(default_factory=dict)

    def enter(self, node: "Node", shape: "Shape", unquoted: bool | None) -> None:
        """Put the pair that has just been read under its key. XML has None for `unquoted`."""
        row = shape.row
        if self.row != row:
            # A pair that is new in the middle of a record has only its last values as its own.
            late = self.row is None and node.cells.rows[-2:] == [row, row]
            own = {n.number: n.cells.rows for n in (self.key, *self.values) if late}
            self._taken = {n: len(rows) - 1 if row in rows[-1:] else -1 for n, rows in own.items()}
            self.row = row
        keys = self._fresh(self.key, row)
        texts: list[str | None] = []
        typed = False
        for value in self.values:
            if fresh := self._fresh(value, row):
                texts += fresh
                typed = typed or (unquoted is False and bool(_UNQUOTED.search(value.steps[-1])))
        if keys:
            entry = shape.entry(node, keys[0])
            entry.unquoted = entry.unquoted or typed or bool(unquoted)
            if entry.is_overflow or (not texts and unquoted is None):
                texts = [None]
            if not texts:
                entry.cells.mentions.append(row)
            for text in texts:
                entry.cells.add(row, text)

    def _fresh(self, node: "Node", row: int) -> list[str]:
        rows, texts, _ = node.cells
        if not rows or rows[-1] != row:
            return []
        start = self._taken[node.number] if node.number in self._taken else bisect_left(rows, row)
        self._taken[node.number] = len(rows)
        return [text for text in texts[start:] if text is not None]


def names_value(step: str) -> bool:
    return bool(_VALUE.fullmatch(step))


def find(node: "Node", whatever_else: bool) -> Pair | None:
    """Return the pair that a path's fields make up, unless it has other fields too."""
    if not whatever_else and not _has_only_values(node, keys=1):
        return None
    key = next((child for step, child in node.children.items() if _KEY.fullmatch(step)), None)
    if key is None:
        return None
    values = [*_values(node), *([node] if key.steps[-1].startswith("@") else [])]
    if node.pair:
        node.pair.values = values
    return node.pair or Pair(key, values)


def _values(node: "Node") -> Iterator["Node"]:
    for step, child in node.children.items():
        if names_value(step):
            yield child
            yield from _values(child)


def _has_only_values(node: "Node", keys: int = 0) -> bool:
    for step, child in node.children.items():
        if keys and _KEY.fullmatch(step) and not child.children:
            keys -= 1
        elif not (
            _has_only_values(child) if names_value(step) else _ABOUT_THE_VALUE.fullmatch(step)
        ):
            return False
    return True
