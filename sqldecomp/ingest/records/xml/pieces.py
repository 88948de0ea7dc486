"""Where a large XML file can be cut between records, so that its pieces can be read apart.

A cut is only a guess. It is right if the piece before it is well-formed, once that is closed.
"""

import re
from contextlib import suppress
from typing import IO, NamedTuple
from xml.parsers import expat

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import Listener
from sqldecomp.ingest.records.xml.names import have_own_labels
from sqldecomp.ingest.records.xml.reader import declarations

_INDENT = re.compile(rb"\n[ \t]+\Z")


class Frame(NamedTuple):
    """What stands around the records."""

    first: int
    """Where the first record starts."""
    between: re.Pattern[bytes]
    """It ends where a later one seems to start."""
    before: bytes
    after: bytes
    depth: int


class _Found(Exception):
    pass


def frame_of(file: IO[bytes], finder: Listener) -> Frame | None:
    """Return None unless a record means the same wherever in the file it stands."""
    head, parser = file.read(limits.CHUNK), expat.ParserCreate()
    around: list[tuple[str, bytes, int]] = []
    namespaces: set[str] = set()
    encodings: set[str] = set()

    def start(name: str, attributes: dict[str, str]) -> None:
        if finder.is_record(local := name.rpartition(":")[2]):
            raise _Found(name, parser.CurrentByteIndex)
        finder.enter(local, 0)
        declared = {k[6:]: v for k, v in attributes.items() if k.partition(":")[0] == "xmlns"}
        namespaces.update(declared.values())
        tag = f"<{name}{declarations(*declared.items())}>"
        around.append((name, tag.encode(), parser.CurrentByteIndex))

    def end(_: str) -> None:
        finder.leave(0, None)
        around.pop()

    if b"\0" in head or b"<!ENTITY" in head or b"<!ATTLIST" in head:
        return None
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.XmlDeclHandler = lambda _, encoding, __: encodings.add((encoding or "utf-8").lower())
    try:
        # A ValueError is about the encoding. What is wrong with the file is for its reader to say.
        with suppress(expat.ExpatError, ValueError, LookupError, limits.Refusal):
            parser.Parse(head)
        return None
    except _Found as found:
        name, first = found.args
    if not around or encodings - {"utf-8"} or not have_own_labels(namespaces):
        return None
    # Only the root is sure to be still open at a cut, and not another element of its name.
    if any(b" xmlns" in tag for _, tag, _ in around[1:]) or _declares_namespaces(file, first):
        return None
    indent = _INDENT.search(head, max(0, first - limits.MAX_DEPTH), first)
    # An indent also finds records of other names.
    between = (
        indent[0] + rb"(?=<\w)" if indent else b"(?=<" + re.escape(name.encode()) + rb"[\s/>])"
    )
    return Frame(
        first,
        re.compile(between),
        head[: around[0][2]] + b"".join(tag for _, tag, _ in around),
        "".join(f"</{name}>" for name, _, _ in reversed(around)).encode(),
        len(around),
    )


def _declares_namespaces(file: IO[bytes], start: int) -> bool:
    file.seek(start)
    tail = b""
    while block := file.read(limits.CHUNK):
        if b"xmlns" in tail + block:
            return True
        tail = block[-4:]
    return False
