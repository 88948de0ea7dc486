"""The records of an XML file, in one pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.sax.saxutils import unescape

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import Listener
from sqldecomp.ingest.records.shape import Cells, Node, Record, Shape
from sqldecomp.ingest.records.xml_names import Namespaces, split
from sqldecomp.ingest.records.xml_parser import Parser
from sqldecomp.model.paths import OWN_NAME

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_QUOTED_ESCAPES = _ESCAPES | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_SPECIAL = re.compile('[&<>"\r\n\t]')
_SPACE = " \t\r\n"
_ASIDE = re.compile(r"<!--.*?-->|<\?.*?\?>", re.DOTALL)
_TAG = re.compile(r"<(/?)(?:[^ :>]+:)?([^ >]+)[^>]*>")
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "sub", "sup", "inf", "italic", "bold"}
_BLOCKS = {"br", "p", "div", "li", "td", "tr"}


@dataclass(slots=True)
class _Tag:
    """An element at one path, as this file spells it. It spares all work on names but once."""

    name: str
    node: Node
    number: int
    opening: str
    closing: str
    like_record: bool = False
    start: int = 0
    """Where its latest occurrence begins in the record's markup."""
    children: dict[str, "_Tag"] = field(default_factory=dict)
    attributes: dict[str, tuple[int | None, str]] = field(default_factory=dict)


def read(file: IO[bytes], shape: Shape, listener: Listener) -> Iterator[Record]:
    return _Reader(file, shape, listener).records()


class _Reader:
    """Two sets of handlers take turns: one inside a record, and one outside."""

    def __init__(self, file: IO[bytes], shape: Shape, listener: Listener) -> None:
        self._shape, self._listener = shape, listener
        self._parser = Parser(file)
        self._namespaces = Namespaces()
        self._texts: list[str] = []
        self._in_scope: list[tuple[str | None, str | None]] = []
        self._fresh = 0
        """How many of those the next start tag declares."""
        self._roots: dict[str, _Tag] = {}
        self._open: list[_Tag] = []
        self._own: list[str] = []
        """The text so far of each open element in the record."""
        self._markup: list[str] = []
        self._cells: Cells = {}
        self._done: list[Record] = []
        self._began = 0
        expat = self._expat = self._parser.expat
        expat.CharacterDataHandler = self._texts.append
        expat.StartNamespaceDeclHandler = self._declare
        expat.EndNamespaceDeclHandler = lambda prefix: self._in_scope.pop()
        expat.CommentHandler = lambda text: self._aside(f"<!--{text}-->")
        expat.ProcessingInstructionHandler = lambda name, text: self._aside(f"<?{name} {text}?>")
        expat.StartElementHandler, expat.EndElementHandler = self._enter, self._leave

    def records(self) -> Iterator[Record]:
        for _ in self._parser.feed():
            yield from self._done
            self._done.clear()
            size = self._expat.CurrentByteIndex - self._began if self._open else 0
            if max(size, sum(map(len, self._texts))) > limits.MAX_RECORD:
                refusal = limits.too_large()
                refusal.line = self._expat.CurrentLineNumber
                raise refusal

    def _declare(self, prefix: str | None, namespace: str | None) -> None:
        self._in_scope.append((prefix, namespace))
        self._fresh += 1
        if prefix and namespace:
            self._namespaces.declare(namespace)

    def _enter(self, name: str, attributes: dict[str, str]) -> None:
        self._texts.clear()
        listener, local, offset = self._listener, split(name)[1], self._expat.CurrentByteIndex
        if listener.is_record(local):
            self._begin_record(name, attributes)
            return
        self._fresh = 0
        listener.enter(local, offset)
        for attribute, value in attributes.items():
            listener.enter(f"@{split(attribute)[1]}", offset)
            listener.leave(offset, value or None)

    def _leave(self, name: str) -> None:
        text = "".join(self._texts).strip(_SPACE)
        self._texts.clear()
        self._listener.leave(self._expat.CurrentByteIndex, text or None)

    def _begin_record(self, name: str, attributes: dict[str, str]) -> None:
        root = self._shape.root
        if name not in self._roots:
            self._roots[name] = _tag(name, root)
        self._began, self._cells = self._expat.CurrentByteIndex, {}
        if self._listener.keeps_names:
            self._cells[self._shape.child(root, OWN_NAME).number] = [split(name)[1]]
        # The kept text declares all that is in scope, so that it is XML by itself.
        self._fresh = len(self._in_scope)
        self._expat.StartElementHandler, self._expat.EndElementHandler = self._start, self._end
        self._open_tag(self._roots[name], attributes)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._texts:
            self._take_text()
        parent = self._open[-1]
        tag = parent.children.get(name)
        if tag is None:
            node = self._shape.child(parent.node, self._namespaces.element(name, parent.name))
            tag = _tag(name, node)
            if not node.is_overflow:
                parent.children[name] = tag
            elif len(self._open) > limits.MAX_DEPTH:
                raise limits.too_deep()
            tag.like_record = name == self._open[0].name
        if tag.like_record:
            self._listener.nested += 1
        self._open_tag(tag, attributes)

    def _open_tag(self, tag: _Tag, attributes: dict[str, str]) -> None:
        self._open.append(tag)
        self._own.append("")
        tag.start = len(self._markup)
        if not attributes and not self._fresh:
            self._markup.append(tag.opening)
            return
        markup = [tag.opening[:-1]]
        if self._fresh:
            for prefix, namespace in dict(self._in_scope[-self._fresh :]).items():
                markup.append(f' xmlns{":" + prefix if prefix else ""}="{_quote(namespace or "")}"')
            self._fresh = 0
        for name, value in attributes.items():
            if name not in tag.attributes:
                step = self._namespaces.attribute(name)
                found = self._shape.child(tag.node, step).number if step else None
                tag.attributes[name] = found, split(name)[2]
            number, written = tag.attributes[name]
            markup.append(f' {written}="{_quote(value)}"')
            if number is not None:
                self._cells.setdefault(number, []).append(value.strip(_SPACE) or None)
        self._markup += markup
        self._markup.append(">")

    def _end(self, name: str) -> None:
        if self._texts:
            self._take_text()
        tag = self._open.pop()
        self._markup.append(tag.closing)
        text = self._own.pop().strip(_SPACE)
        if text and tag.children:
            text = _running_text("".join(self._markup[tag.start :])) or text
        self._cells.setdefault(tag.number, []).append(text or None)
        if (pair := tag.node.pair) and pair.values:
            pair.enter(tag.node, self._shape, self._cells, None)
        if not self._open:
            whole = "".join(self._markup)
            if len(whole) > limits.MAX_RECORD:
                raise limits.too_large()
            self._done.append((whole, self._cells))
            self._markup.clear()
            expat = self._expat
            expat.StartElementHandler, expat.EndElementHandler = self._enter, self._leave

    def _take_text(self) -> None:
        text = "".join(self._texts)
        self._texts.clear()
        own = self._own
        if not text.isspace():
            own[-1] += text
        elif own[-1] and own[-1][-1] != " ":
            own[-1] += " "
        special = "&" in text or "<" in text or ">" in text or "\r" in text
        self._markup.append(text.translate(_ESCAPES) if special else text)

    def _aside(self, markup: str) -> None:
        if self._open:
            self._take_text()
            self._markup.append(markup)


def _tag(name: str, node: Node) -> _Tag:
    written = split(name)[2]
    return _Tag(name, node, node.number, f"<{written}>", f"</{written}>")


def _running_text(markup: str) -> str | None:
    """Return an element's text with its children's, if those are part of it: H<sub>2</sub>O.

    They are not in <price>12<unit>USD</unit></price>, where the own text is in one piece.
    """
    pieces = _TAG.split(_ASIDE.sub("", markup))[1:-3]
    text = gap = ""
    depth = own = 0
    inline = empty = False
    for closing, name, piece in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        depth += -1 if closing else 1
        inline = inline or (depth == 2 and not closing and name in _INLINE)
        if name in _BLOCKS or (closing and empty):
            gap = " "
        elif text[-1:].isdigit() and piece[:1].isdigit():
            # Digits that meet would make a number that the file doesn't have.
            gap = gap or ("^" if name == "sup" and not closing else " ")
        empty = not closing and not piece
        own += depth == 1 and bool(piece.strip(_SPACE))
        if piece:
            piece = piece if piece.strip(_SPACE) else " "
            text += piece if text[-1:].isspace() or piece[0].isspace() else gap + piece
            gap = ""
    return unescape(text, {"&#13;": "\r"}).strip(_SPACE) if inline or own > 1 else None


def _quote(value: str) -> str:
    return value.translate(_QUOTED_ESCAPES) if _SPECIAL.search(value) else value
