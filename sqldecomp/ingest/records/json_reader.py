"""The records of a JSON or JSON Lines file, in one pass."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import Listener
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.ingest.records.packing import storable
from sqldecomp.ingest.records.shape import Batch, Node, Shape
from sqldecomp.model.paths import OWN_NAME

_MAYBE_UNSTORABLE = re.compile(r"\\u(0000|[dD][89a-fA-F])")
_OBJECTS = re.compile(r"\[\s*\{")
_SPACE = " \t\r\n"
_NOT_SPACE = re.compile(f"[^{_SPACE}]")
# A value that ends or fails this near the end of the buffer may have been cut off by it.
_MARGIN = 32
# Objects become tuples of pairs, so that a key that occurs twice is kept. Numbers become
# bytes, so that they keep their digits and stay apart from strings.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=str.encode,
    parse_float=str.encode,
    parse_constant=str.encode,
)


def read(file: IO[bytes], shape: Shape, listener: Listener) -> Iterator[Batch]:
    """Read a file of any number of values. The items of an array stand in its place."""
    return _Reader(file, shape, listener).records(lines=False)


def read_lines(file: IO[bytes], shape: Shape, listener: Listener) -> Iterator[Batch]:
    """Read a file in which each value is one item, even an array, unless that holds objects."""
    return _Reader(file, shape, listener).records(lines=True)


class _Reader:
    def __init__(self, file: IO[bytes], shape: Shape, listener: Listener) -> None:
        self._stream, self._shape, self._listener = _Stream(file), shape, listener
        self._depth = 0
        self._escaped = False

    def records(self, lines: bool) -> Iterator[Batch]:
        try:
            start = self._stream.peek()
            while start:
                if start == "{" and self._listener.is_record(""):
                    if self._record(""):
                        yield self._shape.take_batch()
                elif lines and not self._stream.starts_with(_OBJECTS):
                    yield from self._item("", item=True)
                else:
                    yield from self._member("")
                start = self._stream.peek()
                lines = lines or start == "{"
        except Refusal as refusal:
            refusal.line = refusal.line or self._stream.line
            raise

    def _member(self, name: str) -> Iterator[Batch]:
        """Read what stands at a key outside the records."""
        stream = self._stream
        if stream.peek() != "[":
            yield from self._item(name, item=False)
            return
        for _ in self._inside("[", "]"):
            yield from self._item(name, item=True)

    def _item(self, name: str, item: bool) -> Iterator[Batch]:
        stream, listener = self._stream, self._listener
        start = stream.peek()
        # A lone number under the records' key, as in {"totals": {"orders": 3}}, is no record.
        if (item or start == "{") and listener.is_record(name):
            if self._record(name):
                yield self._shape.take_batch()
            return
        if start == "[" and not listener.samples_items:
            yield from self._member(name)
            return
        listener.enter(name, stream.offset, item=item)
        text = value = None
        if start == "{" and not (item and listener.samples_items):
            for _ in self._inside("{", "}"):
                if stream.peek() != '"':
                    raise _malformed("expecting a key in double quotes")
                key = stream.value()[0]
                stream.take(":")
                yield from self._member(key)
        else:
            value = stream.value()[0]
            if isinstance(value, tuple | list):
                # This child tells the outline that the items are objects, or that they are arrays.
                listener.enter("{" if start == "{" else "[", stream.offset)
                listener.leave(stream.offset, None)
            elif value is not None:
                text = storable(value) if isinstance(value, str) else _unquoted(value)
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

    def _record(self, name: str) -> bool:
        """Read one into the batch, and tell whether that is full."""
        value, whole = self._stream.value()
        self._escaped = "\\u" in whole and bool(_MAYBE_UNSTORABLE.search(whole))
        shape = self._shape
        if self._listener.keeps_names:
            shape.child(shape.root, OWN_NAME).cells.add(shape.row, storable(name))
        self._flatten(value, shape.root, 0, item=False)
        return shape.end_record(whole)

    def _flatten(self, value: Any, node: Node, depth: int, item: bool) -> None:
        kind, row, cells = type(value), self._shape.row, node.cells
        if kind is tuple and depth < limits.MAX_DEPTH:
            node.cell_rows.append(row)
            node.cell_texts.append(None)
            children, plain = node.children, None if self._escaped else str
            for key, inner in value:
                try:
                    child = children[key]
                except KeyError:
                    child = self._shape.child(node, key)
                    inner = () if child.is_overflow else inner
                # Most values are these, and a call for each would double the time.
                if (kind := type(inner)) is plain:
                    child.cell_texts.append(inner)
                elif kind is bytes:
                    child.unquoted = True
                    child.cell_texts.append(inner.decode())
                elif kind is bool:
                    child.unquoted = True
                    child.cell_texts.append("true" if inner else "false")
                else:
                    self._flatten(inner, child, depth + 1, False)
                    continue
                child.cell_rows.append(row)
        elif kind is str:
            cells.add(row, storable(value) if self._escaped else value)
        elif kind is bool or kind is bytes:
            node.unquoted = True
            cells.add(row, _unquoted(value))
        elif value is None and item:
            cells.add(row, None)
        elif value is None:
            cells.mentions.append(row)
        elif depth >= limits.MAX_DEPTH:
            raise limits.too_deep()
        else:
            node.uneven = True
            cells.mentions.append(row)
            for inner in value:
                self._flatten(inner, node, depth + 1, True)
                if node.pair and node.pair.values and type(inner) is tuple:
                    unquoted = any(type(field) in (bytes, bool) for _, field in inner)
                    node.pair.enter(node, self._shape, unquoted)


class _Stream:
    """JSON text, a piece at a time. The standard decoder reads each whole value.

    ijson would lose a record's own text, and refuses the NaN that Python writes.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        # PowerShell and Notepad save UTF-16.
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(file.read(4)))()
        file.seek(0)
        self._buffer = ""
        self._at = self._offset = self._lines = 0

    @property
    def offset(self) -> int:
        return self._offset + self._at

    @property
    def line(self) -> int:
        return self._lines + self._buffer.count("\n", 0, self._at) + 1

    def peek(self) -> str:
        """Return the next character that is not space, or nothing at the end."""
        if (next_ := self._buffer[self._at : self._at + 1]) not in _SPACE:
            return next_
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._read_on():
                return ""
        self._at = found.start()
        return found[0]

    def starts_with(self, pattern: re.Pattern[str]) -> bool:
        self.peek()
        while len(self._buffer) - self._at < _MARGIN and self._read_on():
            pass
        return bool(pattern.match(self._buffer, self._at))

    def take(self, expected: str) -> str:
        """Consume the next character, which must be one of these."""
        found = self.peek()
        if not found or found not in expected:
            raise _malformed(f"expecting {' or '.join(map(repr, expected))}")
        self._at += 1
        return found

    def value(self) -> tuple[Any, str]:
        """Return the next value, and its text."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise limits.too_deep() from None
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._buffer) - _MARGIN or "Unterminated" in error.msg
                if cut and self._read_on():
                    continue
                # A line that stops short is noticed only at the start of the next.
                read = self._buffer[self._at : error.pos]
                self._at += len(read.rstrip() if error.colno == 1 else read)
                raise _malformed(re.sub(r"( starting)? at$", "", error.msg).lower()) from None
            if end - self._at > limits.MAX_RECORD:
                raise limits.too_large()
            if end < len(self._buffer) - _MARGIN or not self._read_on():
                text, self._at = self._buffer[self._at : end], end
                return value, text

    def _read_on(self) -> bool:
        pending = len(self._buffer) - self._at
        if pending > limits.MAX_RECORD:
            raise limits.too_large()
        # Doubling keeps the retries on a long value linear.
        data = self._file.read(max(limits.CHUNK, pending))
        try:
            more = self._decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            raise limits.undecodable(error, self._lines + self._buffer.count("\n")) from None
        if data:
            self._lines, self._offset = self.line - 1, self.offset
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(data)


def _malformed(cause: str) -> Refusal:
    return Refusal(f"malformed JSON ({cause}); mend that line")


def _unquoted(value: bytes | bool) -> str:
    return value.decode() if isinstance(value, bytes) else "true" if value else "false"
