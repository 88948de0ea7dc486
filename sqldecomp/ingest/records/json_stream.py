"""JSON text that is read a piece at a time. The standard decoder reads each whole value."""

import codecs
import json
import re
from typing import IO, Any

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.limits import Refusal

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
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


class Stream:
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
        """The next character that is not space, or nothing at the end."""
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
        """The next character, which must be one of these."""
        found = self.peek()
        if not found or found not in expected:
            raise malformed(f"expecting {' or '.join(map(repr, expected))}")
        self._at += 1
        return found

    def value(self) -> tuple[Any, str]:
        """The next value, and its text."""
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
                raise malformed(re.sub(r"( starting)? at$", "", error.msg).lower()) from None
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


def malformed(cause: str) -> Refusal:
    return Refusal(f"malformed JSON ({cause}); mend that line")
