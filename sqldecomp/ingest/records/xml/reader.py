"""The records of an XML file, in one pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any
from xml.sax.saxutils import escape, unescape

from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.finder import Listener, Record
from sqldecomp.ingest.records.xml.convention import Convention, Occurrences, Texts
from sqldecomp.ingest.records.xml.names import Namespaces, split
from sqldecomp.ingest.records.xml.parser import Parser
from sqldecomp.model.paths import OWN_NAME, OWN_VALUE, Steps

_RETURN = {"\r": "&#13;"}
_IN_QUOTES = _RETURN | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
_SPECIAL = re.compile('[&<>"\r\n\t]')
_SPACE = " \t\r\n"
_INDENT = " \t\n"
_ASIDE = re.compile(r"<!--.*?-->|<\?.*?\?>", re.DOTALL)
_TAG = re.compile(r"<(/?)(?:[^ :>]+:)?([^ >]+)[^>]*>")
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "sub", "sup", "inf", "italic", "bold"}
_MOST_TAGS = 20_000
"""Names that are ids never end, so later ones are not remembered."""
_BLOCKS = {"br", "p", "div", "li", "td", "tr"}


@dataclass(slots=True)
class _Tag:
    """An element at one path, as this file spells it. It spares all work on names but once."""

    name: str
    parent: "_Tag | None"
    steps: Steps
    step: str
    texts: Texts
    occurrences: Occurrences
    opening: str
    closing: str
    like_record: bool = False
    start: int = 0
    """Where its latest occurrence begins in the record's markup."""
    own: str = ""
    """The text so far of that occurrence."""
    members: dict[str, Any] | None = None
    """Its attributes and children so far."""
    children: dict[str, "_Tag"] = field(default_factory=dict)
    attributes: dict[str, tuple[str | None, Texts, str]] = field(default_factory=dict)


class XmlReader:
    """Sets of handlers take turns: one inside a record, one outside, and one that skims."""

    def __init__(self, file: IO[bytes], listener: Listener, convention: Convention) -> None:
        self._listener, self._convention = listener, convention
        self._tags = 0
        self._parser = Parser(file)
        self._namespaces = Namespaces()
        self._texts: list[str] = []
        self._in_scope: list[tuple[str | None, str | None]] = []
        self._fresh = 0
        """How many of those the next start tag declares."""
        self._roots: dict[str, _Tag] = {}
        self._root: _Tag | None = None
        """That of the record that is being read."""
        self._tag = self._new_tag("", (), None)
        """The innermost open element of that record."""
        self._markup: list[str] = []
        self._full: list[Record] = []
        self._began = 0
        expat = self._expat = self._parser.expat
        expat.CharacterDataHandler = self._texts.append if listener.hears_texts else None
        expat.StartNamespaceDeclHandler = self._declare
        expat.EndNamespaceDeclHandler = lambda prefix: self._in_scope.pop()
        expat.CommentHandler = lambda text: self._aside(f"<!--{text}-->")
        expat.ProcessingInstructionHandler = lambda name, text: self._aside(f"<?{name} {text}?>")
        expat.StartElementHandler, expat.EndElementHandler = self._enter, self._leave

    def records(self) -> Iterator[Record]:
        for _ in self._parser.feed():
            yield from self._full
            self._full.clear()
            size = self._expat.CurrentByteIndex - self._began if self._root else 0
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
        if listener.skims(local):
            self._skim(name, attributes)
            return
        listener.enter(local, offset)
        for attribute, value in attributes.items():
            listener.enter(f"@{split(attribute)[1]}", offset)
            listener.leave(offset, value or None)

    def _skim(self, element: str, first_attributes: dict[str, str]) -> None:
        """Sum up the element that has just started, and those of its name that follow it."""
        expat, children, keys = self._expat, set[str](), set(first_attributes)
        depth, count, size = 1, 1, -expat.CurrentByteIndex

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal depth, count, size
            if depth == 1:
                children.add(name)
            elif not depth:
                if name != element:
                    stop()
                    self._enter(name, attributes)
                    return
                count, size = count + 1, size - expat.CurrentByteIndex
                keys.update(attributes)
            depth += 1

        def end(name: str) -> None:
            nonlocal depth, size
            depth -= 1
            if not depth:
                size += expat.CurrentByteIndex
            elif depth < 0:
                stop()
                self._leave(name)

        def stop() -> None:
            expat.StartElementHandler, expat.EndElementHandler = self._enter, self._leave
            fields = {split(name)[1] for name in children} | {f"@{split(key)[1]}" for key in keys}
            self._listener.skimmed(split(element)[1], count, size, fields)

        expat.StartElementHandler, expat.EndElementHandler = start, end

    def _leave(self, name: str) -> None:
        text = "".join(self._texts).strip(_SPACE)
        self._texts.clear()
        self._listener.leave(self._expat.CurrentByteIndex, text or None)

    def _begin_record(self, name: str, attributes: dict[str, str]) -> None:
        if name not in self._roots:
            self._roots[name] = self._new_tag(name, (), None)
        self._began = self._expat.CurrentByteIndex
        # The kept text declares all that is in scope, so that it is XML by itself.
        self._fresh = len(self._in_scope)
        self._expat.StartElementHandler, self._expat.EndElementHandler = self._start, self._end
        self._root = self._tag = self._roots[name]
        self._markup.append(self._start_tag(self._root, attributes))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parent, markup = self._tag, self._markup
        if texts := self._texts:
            # An indent, which is most of the text before a tag, needs no more than this.
            if len(texts) == 1 and not parent.own and not texts[0].strip(_INDENT):
                markup.append(texts.pop())
            else:
                self._take_text()
        tag = self._tag = parent.children.get(name) or self._new_child(parent, name)
        if tag.like_record:
            self._listener.nested += 1
        tag.start = len(markup)
        markup.append(
            self._start_tag(tag, attributes) if attributes or self._fresh else tag.opening
        )

    def _new_child(self, parent: _Tag, name: str) -> _Tag:
        if len(parent.steps) >= limits.MAX_DEPTH:
            raise limits.too_deep()
        step = self._namespaces.element(name, parent.name)
        tag = self._new_tag(name, (*parent.steps, step), parent)
        if self._tags < _MOST_TAGS:
            parent.children[name] = tag
        tag.like_record = self._root is not None and name == self._root.name
        return tag

    def _new_tag(self, name: str, steps: Steps, parent: _Tag | None) -> _Tag:
        self._tags += 1
        written, convention = split(name)[2], self._convention
        texts, elements = convention.texts_at(steps), convention.elements_at(steps)
        if self._tags >= _MOST_TAGS:
            texts.number = elements.ends = None
        step = steps[-1] if steps else ""
        return _Tag(name, parent, steps, step, texts, elements, f"<{written}>", f"</{written}>")

    def _start_tag(self, tag: _Tag, attributes: dict[str, str]) -> str:
        """Take in the attributes, and return the markup."""
        markup = tag.opening[:-1]
        members = tag.members = {}
        if self._fresh:
            markup += declarations(*self._in_scope[-self._fresh :])
            self._fresh = 0
        for name, value in attributes.items():
            if name not in tag.attributes:
                step = self._namespaces.attribute(name)
                texts = self._convention.texts_at((*tag.steps, step or ""))
                tag.attributes[name] = step, texts, split(name)[2]
            step, texts, written = tag.attributes[name]
            markup += f' {written}="{_quote(value)}"'
            if step:
                members[step] = texts.typed(text) if (text := value.strip(_SPACE)) else None
        return markup + ">"

    def _end(self, name: str) -> None:
        tag, markup = self._tag, self._markup
        if self._texts:
            self._take_text()
        markup.append(tag.closing)
        text, members = tag.own.strip(_SPACE), tag.members
        tag.own, tag.members = "", None
        if text and members and tag.children:
            text = _running_text("".join(markup[tag.start :])) or text
        value: Any = (tag.texts.typed(text) if tag.texts.number else text) if text else None
        if members and text:
            members[OWN_VALUE] = value
        if (parent := tag.parent) is None:
            self._end_record(members or ({OWN_VALUE: value} if text else {}))
            return
        self._tag, siblings, step = parent, parent.members, tag.step
        if siblings is None:
            siblings = parent.members = {}
        if step in siblings:
            siblings[step] = tag.occurrences.further(siblings[step], members or value)
        else:
            siblings[step] = tag.occurrences.first(members) if members else value

    def _end_record(self, members: dict[str, object]) -> None:
        whole = "".join(self._markup)
        if len(whole) > limits.MAX_RECORD:
            raise limits.too_large()
        if self._listener.keeps_names:
            members = {OWN_NAME: split(self._tag.name)[1], **members}
        self._full.append((whole, members, members))
        self._markup.clear()
        self._root = None
        self._expat.StartElementHandler, self._expat.EndElementHandler = self._enter, self._leave

    def _take_text(self) -> None:
        text, tag = "".join(self._texts), self._tag
        self._texts.clear()
        if not text.isspace():
            tag.own += text
        elif tag.own and tag.own[-1] != " ":
            tag.own += " "
        if "&" in text or "<" in text or ">" in text or "\r" in text:
            text = escape(text, _RETURN)
        self._markup.append(text)

    def _aside(self, markup: str) -> None:
        if self._root:
            self._take_text()
            self._markup.append(markup)


@lru_cache
def declarations(*in_scope: tuple[str | None, str | None]) -> str:
    return "".join(
        f' xmlns{":" + prefix if prefix else ""}="{_quote(namespace or "")}"'
        for prefix, namespace in dict(in_scope).items()
    )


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
    return escape(value, _IN_QUOTES) if _SPECIAL.search(value) else value
