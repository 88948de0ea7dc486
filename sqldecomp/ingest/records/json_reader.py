"""The records of a JSON or JSON Lines file, in one pass."""

import re
from collections.abc import Iterator
from typing import IO, Any

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import Listener
from sqldecomp.ingest.records.json_stream import Stream, malformed
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.shape import Cells, Node, Record, Shape
from sqldecomp.model.paths import OWN_NAME

# JSON can escape these, but UTF-8 has no half of a pair, and PostgreSQL no NUL.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_OBJECTS = re.compile(r"\[\s*\{")


def read(file: IO[bytes], shape: Shape, listener: Listener) -> Iterator[Record]:
    """A file of any number of values. The items of an array stand in its place."""
    return _Reader(file, shape, listener).records(lines=False)


def read_lines(file: IO[bytes], shape: Shape, listener: Listener) -> Iterator[Record]:
    """A file in which each value is one item, even an array, unless that holds objects."""
    return _Reader(file, shape, listener).records(lines=True)


class _Reader:
    def __init__(self, file: IO[bytes], shape: Shape, listener: Listener) -> None:
        self._stream, self._shape, self._listener = Stream(file), shape, listener
        self._depth = 0
        self._escaped = False

    def records(self, lines: bool) -> Iterator[Record]:
        try:
            while self._stream.peek():
                if lines and not self._stream.starts_with(_OBJECTS):
                    yield from self._item("", item=True)
                else:
                    yield from self._member("")
                lines = lines or self._stream.peek() == "{"
        except Refusal as refusal:
            refusal.line = refusal.line or self._stream.line
            raise

    def _member(self, name: str) -> Iterator[Record]:
        """What stands at a key outside the records."""
        stream = self._stream
        if stream.peek() != "[":
            yield from self._item(name, item=False)
            return
        for _ in self._inside("[", "]"):
            yield from self._item(name, item=True)

    def _item(self, name: str, item: bool) -> Iterator[Record]:
        stream, listener = self._stream, self._listener
        start = stream.peek()
        # A lone number under the records' key, as in {"totals": {"orders": 3}}, is no record.
        if (item or start == "{") and listener.is_record(name):
            yield self._record(name)
            return
        if start == "[" and not listener.samples_items:
            yield from self._member(name)
            return
        listener.enter(name, stream.offset, item=item)
        text = value = None
        if start == "{" and not (item and listener.samples_items):
            for _ in self._inside("{", "}"):
                if stream.peek() != '"':
                    raise malformed("expecting a key in double quotes")
                key = stream.value()[0]
                stream.take(":")
                yield from self._member(key)
        else:
            value = stream.value()[0]
            if isinstance(value, tuple | list):
                # A nameless child tells the outline that these items have a structure.
                listener.enter("", stream.offset)
                listener.leave(stream.offset, None)
            elif value is not None:
                text = _storable(value) if isinstance(value, str) else _unquoted(value)
        listener.leave(stream.offset, text, unquoted=isinstance(value, bytes | bool))

    def _inside(self, opening: str, closing: str) -> Iterator[None]:
        """Stop before each of the things between two brackets."""
        stream = self._stream
        stream.take(opening)
        self._depth += 1
        if self._depth > limits.MAX_DEPTH:
            raise limits.too_deep()
        if stream.peek() == closing:
            stream.take(closing)
        else:
            yield
            while stream.take("," + closing) == ",":
                yield
        self._depth -= 1

    def _record(self, name: str) -> Record:
        value, whole = self._stream.value()
        self._escaped = "\\u" in whole
        cells: Cells = {}
        root = self._shape.root
        if self._listener.keeps_names:
            cells[self._shape.child(root, OWN_NAME).number] = [_storable(name)]
        self._flatten(value, root, cells, 0, item=False)
        return whole, cells

    def _flatten(self, value: Any, node: Node, cells: Cells, depth: int, item: bool) -> None:
        values = cells.setdefault(node.number, [])
        kind = type(value)
        if kind is str:
            values.append(_storable(value) if self._escaped else value)
        elif value is None:
            if item:
                values.append(None)
        elif kind is not tuple and kind is not list:
            node.unquoted = True
            values.append(_unquoted(value))
        elif depth >= limits.MAX_DEPTH:
            raise limits.too_deep()
        elif kind is list:
            node.uneven = True
            for inner in value:
                self._flatten(inner, node, cells, depth + 1, True)
        else:
            values.append(None)
            children = node.children
            for key, inner in value:
                child = children.get(key) or self._shape.child(node, key)
                self._flatten(inner, child, cells, depth + 1, False)


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _unquoted(value: bytes | bool) -> str:
    return value.decode() if isinstance(value, bytes) else str(value).lower()
