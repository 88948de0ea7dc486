"""The records of a JSON or JSON Lines file, in one pass."""

import codecs
import json
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any

import msgspec

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import Document, Listener, Record
from sqldecomp.ingest.records.limits import Refusal
from sqldecomp.model.paths import OWN_NAME, OWN_VALUE

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_MAYBE_UNSTORABLE = re.compile(r"\\u(0000|[dD][89a-fA-F])|[\ud800-\udfff]|NaN|Infinity")
_STRING_OR_NAN = re.compile(r'"(?:[^"\\]|\\.)*"|NaN|-?Infinity')
_OBJECTS = re.compile(r"\[\s*\{")
_SPACE = " \t\r\n"
_NOT_SPACE = re.compile(f"[^{_SPACE}]")
# A value that ends or fails this near the end of the buffer may have been cut off by it.
_MARGIN = 32
# A number is never used as read here, and Python refuses a very long one.
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len)


def with_members(document: Document, members: Mapping[str, object]) -> Document:
    """Put these before a document's own."""
    if not isinstance(document, str):
        return {**members, **document}
    if not members:
        return document
    start, rest = msgspec.json.encode(members).decode(), document[1:].lstrip()
    return start if rest == "}" else f"{start[:-1]},{rest}"


def storable(text: str) -> str:
    """Replace what UTF-8 or PostgreSQL can't hold: half of a surrogate pair, and NUL."""
    return _UNSTORABLE.sub("\ufffd", text)


class JsonReader:
    def __init__(self, file: IO[bytes], listener: Listener) -> None:
        self._stream, self._listener = _Stream(file), listener
        self._depth = 0

    def records(self, *, lines: bool) -> Iterator[Record]:
        """Read a file of any number of values. The items of an array stand in its place.

        With `lines` each value is one item, even an array, unless that holds objects.
        """
        try:
            start = self._stream.peek()
            while start:
                if start == "{" and self._listener.is_record(""):
                    yield self._record("")
                elif lines and not self._stream.starts_with(_OBJECTS):
                    yield from self._item("", item=True)
                else:
                    yield from self._member("")
                start = self._stream.peek()
                lines = lines or start == "{"
        except Refusal as refusal:
            refusal.line = refusal.line or self._stream.line
            raise

    def _member(self, name: str) -> Iterator[Record]:
        """Read what stands at a key outside the records."""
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
        found: object = None
        if start == "{" and not (item and listener.samples_items):
            for _ in self._inside("{", "}"):
                if stream.peek() != '"':
                    raise _malformed("expecting a key in double quotes")
                key = stream.value()[0]
                stream.take(":")
                yield from self._member(key)
        else:
            value, text = stream.value()
            if isinstance(value, dict | list):
                # This child tells the outline that the items are objects, or that they are arrays.
                listener.enter("{" if start == "{" else "[", stream.offset)
                listener.leave(stream.offset, None)
            elif value is not None:
                found = msgspec.Raw(_for_any_engine(text))
        listener.leave(stream.offset, found)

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
        if whole.count("{") + whole.count("[") > limits.MAX_DEPTH:
            _check_depth(value)
        text = _for_any_engine(whole)
        if text is not whole:
            whole = storable(whole)
        if not isinstance(value, dict):
            value, text = {}, f'{{"{OWN_VALUE}":{text}}}'
        named = {OWN_NAME: storable(name)} if self._listener.keeps_names else {}
        return whole, with_members(text, named), value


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


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(limits.MAX_DEPTH + 1):
        if not (holders := [part for part in level if isinstance(part, dict | list)]):
            return
        level = [p for h in holders for p in (h.values() if isinstance(h, dict) else h)]
    raise limits.too_deep()


def _for_any_engine(text: str) -> str:
    """Make JSON's strings storable, and put NaN and Infinity in quotes, as PostgreSQL does."""

    def mended(found: re.Match[str]) -> str:
        if found[0][0] != '"':
            return f'"{found[0]}"'
        return json.dumps(storable(json.loads(found[0])), ensure_ascii=False)

    return _STRING_OR_NAN.sub(mended, text) if _MAYBE_UNSTORABLE.search(text) else text
