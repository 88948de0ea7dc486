"""Running expat over a file, in its declared encoding, without reading any other file."""

import codecs
import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from html.entities import name2codepoint
from typing import IO
from xml.parsers import expat

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.limits import Refusal

SEPARATOR = "\x01"
"""Between a name's namespace, local part and prefix. XML does not allow it anywhere."""

_NATIVE = ("UTF-8", "UTF-16", "UTF-16LE", "UTF-16BE")
_BUILT_IN = {"amp", "lt", "gt", "quot", "apos"}
_ATTRIBUTE = re.compile(rb"""\s[\w:.-]+\s*=\s*("[^"<&]*&[^"<]*"|'[^'<&]*&[^'<]*')""")
_REFERENCE = re.compile(rb"&([A-Za-z_][\w.-]*);")
_OVERLAP = 4096


class Parser:
    """The caller sets the handlers for content on `expat`, and then runs `feed`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._head = file.read(limits.CHUNK)
        self._decoder = _decoder(self._head)
        self._entities = set(_BUILT_IN)
        self._lacks_dtd = False
        self.expat = parser = expat.ParserCreate("utf-8" if self._decoder else None, SEPARATOR)
        parser.namespace_prefixes = parser.buffer_text = True
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.ExternalEntityRefHandler = self._external
        parser.XmlDeclHandler = self._encoded
        parser.EntityDeclHandler = self._declared
        parser.SkippedEntityHandler = self._skipped

    def feed(self) -> Iterator[None]:
        """Parse the file, and pause after each chunk."""
        chunk, tail, fed, lines = self._head, b"", 0, 0
        try:
            while True:
                data = self._decoder.decode(chunk, not chunk).encode() if self._decoder else chunk
                self.expat.Parse(data, not chunk)
                fed += len(data)
                lines += data.count(b"\n") if self._decoder else 0
                if self._lacks_dtd:
                    self._check_attributes(tail + data)
                if chunk and fed - self.expat.CurrentByteIndex > limits.MAX_RECORD:
                    raise limits.too_large()
                yield
                if not chunk:
                    return
                chunk, tail = self._file.read(limits.CHUNK), data[-_OVERLAP:]
        except UnicodeDecodeError as error:
            raise limits.undecodable(error, lines) from None
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            refusal = Refusal(f"malformed XML ({cause}); mend that line")
            if "amplification" in cause:
                refusal = Refusal("its entities expand over 100-fold; write them out")
            elif "invalid token" in cause:
                refusal = Refusal("malformed XML; look for a bare & or <, or a wrong encoding")
            elif "junk after" in cause:
                refusal = Refusal("it goes on after its root element; put one element around all")
            refusal.line = error.lineno
            raise refusal from None
        except Refusal as refusal:
            refusal.line = refusal.line or self.expat.CurrentLineNumber
            raise

    def _encoded(self, version: str, encoding: str | None, standalone: int) -> None:
        if encoding and not self._decoder and encoding.upper() not in _NATIVE:
            raise Refusal(f"it declares {encoding}, but is written otherwise; save it as UTF-8")

    def _external(self, context: str | None, _: object, system: str | None, __: object) -> int:
        if context is not None:
            raise Refusal("it uses an external entity, which is never read; write its text out")
        # What a DTD most often declares is HTML's names for characters, so those stand in for it.
        self._lacks_dtd = True
        self.expat.ExternalEntityParserCreate(None).Parse(_html_entities(), True)
        return 1

    def _declared(self, name: str, *_: object) -> None:
        if expat.version_info < (2, 4):
            raise Refusal("this Python's expat can't limit entities; upgrade it to 2.4 or later")
        self._entities.add(name)
        # expat recurses for an entity inside an entity, and a long chain overflows its stack.
        if len(self._entities) > limits.MAX_ENTITIES:
            raise Refusal(f"it declares over {limits.MAX_ENTITIES:,} entities; write them out")

    def _skipped(self, name: str, is_parameter: bool) -> None:
        if not is_parameter:
            raise _undeclared(name)

    def _check_attributes(self, data: bytes) -> None:
        """Refuse an unknown entity in an attribute, which expat drops without a report."""
        for attribute in _ATTRIBUTE.finditer(data) if _REFERENCE.search(data) else ():
            for name in _REFERENCE.findall(attribute[1]):
                if name.decode() not in self._entities:
                    refusal = _undeclared(name.decode())
                    after = data.count(b"\n", attribute.start(1))
                    refusal.line = max(1, self.expat.CurrentLineNumber - after)
                    raise refusal


def _undeclared(name: str) -> Refusal:
    return Refusal(f"&{name}; is not declared, and no DTD is read; declare it in the file itself")


@functools.cache
def _html_entities() -> str:
    named = name2codepoint.items()
    return "".join(f'<!ENTITY {n} "&#{code};">' for n, code in named if n not in _BUILT_IN)


def _decoder(head: bytes) -> codecs.IncrementalDecoder | None:
    """Find Python's codec for the declared encoding. expat has no multibyte one but UTF."""
    declared: list[str | None] = []
    probe = expat.ParserCreate("utf-8")
    probe.XmlDeclHandler = lambda version, encoding, standalone: declared.append(encoding)
    with suppress(expat.ExpatError):
        probe.Parse(head[: head.find(b">") + 1])
    if not declared or not declared[0] or declared[0].upper() in _NATIVE:
        return None
    try:
        "".encode(declared[0])
        return codecs.getincrementaldecoder(declared[0])()
    except LookupError:
        raise Refusal(f"it declares the unknown encoding {declared[0]}; save it as UTF-8") from None
