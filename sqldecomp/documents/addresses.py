"""Where an element lies in its document, written alike in SQL and in Python."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import reduce
from typing import NamedTuple

from sqlglot import exp

from sqldecomp.model.columns import Column, Reading
from sqldecomp.model.outputs.typed import Form, Output, Pair, Route, Step, Turn
from sqldecomp.model.tree import Node
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

MEMBERS, ITEMS = "/", "/~"
"""What follows an object's path for its members, and an array's for its items."""
PAIR = "="
"""Starts a pair's key, so that the key '' is not taken for none."""
ADDRESS = ("above", "member", "pair_key")
"""The fields of an Address, as columns."""
SCALARS = {"string": Type.TEXT, "number": Type.DECIMAL, "boolean": Type.BOOLEAN}
_ESCAPES = (("~", "~0"), ("/", "~1"))


class Each(Enum):
    ITEM = "[]"
    ENTRY = ".*"
    """Each key of a map that the tree does not name."""


Move = str | Pair | Each


class Address(NamedTuple):
    above: str
    """The path of what holds it, as a JSON Pointer that starts with the column's name."""
    member: str
    """Its key. An item has '', and a whole document its column's name."""
    pair: str = ""
    """PAIR and the key, if it is counted as part of a pair and not of any item."""

    @staticmethod
    def of_document(base: str) -> "Address":
        return Address("", base)

    @property
    def path(self) -> str:
        return self.above + escaped(self.member)

    @property
    def steps(self) -> tuple[str, ...]:
        """Its column's name and its keys, if it lies in no array."""
        return (*map(_unescaped, self.above.split(MEMBERS)[:-1]), self.member)

    @property
    def is_readable(self) -> bool:
        """Tell whether a row has it once at most: outside arrays, or in a pair of an outermost."""
        return self.above.split(MEMBERS).count(ITEMS.removeprefix(MEMBERS)) == bool(self.pair)

    def key(self, *keys: str) -> "Address":
        """Follow these keys, each inside the last."""
        address = self
        for key in keys:
            address = Address(address.path + MEMBERS, key, self.pair)
        return address

    def item(self, pair: str | None = None) -> "Address":
        """Go to all of an array's items at once, or to its pair with this key."""
        return Address(self.path + ITEMS, "", "" if pair is None else PAIR + pair)


def escaped(key: str) -> str:
    for sign, escape in _ESCAPES:
        key = key.replace(sign, escape)
    return key


def _unescaped(key: str) -> str:
    for sign, escape in reversed(_ESCAPES):
        key = key.replace(escape, sign)
    return key


def path_sql(above: Expr, member: Expr, ending: Expr) -> Expr:
    """Build what Address.path gives, and an ending."""
    for sign, escape in _ESCAPES:
        member = build.call("REPLACE", member, build.string(sign), build.string(escape))
    return joined([above, member, ending])


def joined(texts: Sequence[Expr]) -> Expr:
    first, *others = texts
    for text in others:
        first = exp.DPipe(this=first, expression=text)
    return first


def moved(address: Address, move: Move | Turn) -> Address:
    """Make one move. What a string holds has that string's address."""
    if isinstance(move, Turn):
        return address
    if move is Each.ENTRY:
        return Address(f"{address.path}{MEMBERS}~*", "", address.pair)
    if move is Each.ITEM:
        return address.item()
    return address.item(move.key) if isinstance(move, Pair) else address.key(move)


def along(route: Route, start: Address | None) -> Iterator[tuple[Address | None, Step, Address]]:
    """Yield each step of a route from an item or else from its row, between its two addresses."""
    for step in route:
        end = moved(start, step) if start else Address.of_document(str(step))
        yield start, step, end
        start = end


def address_at(route: Route, start: Address | None = None) -> Address:
    """Follow a route from an item, or else from its row."""
    if start:
        return reduce(moved, route, start)
    return reduce(moved, route[1:], Address.of_document(str(route[0])))


def route_of(column: Column) -> Route:
    steps, at = column.steps, column.pair_at
    if at is None:
        return column.base, *steps
    return column.base, *steps[:at], Pair(*steps[at : at + 2]), *steps[at + 2 :]


def address_of(column: Column) -> Address:
    """Give the address of the element that a column reads."""
    return address_at(route_of(column))


def _passed(route: Route, start: Address | None = None) -> Iterator[Address]:
    """Yield each element on a route, and the key's field of each pair."""
    for _, step, address in along(route, start):
        yield address
        if isinstance(step, Pair):
            yield address.key(step.field)


def _addresses_read(outputs: Iterable[Output], item: Address | None = None) -> Iterator[Address]:
    for output in outputs:
        for route in output.routes:
            yield from _passed(route, item)
            if output.items and output.form is Form.ARRAY:
                yield from _addresses_read(output.items, address_at(route, item).item())


def known_addresses(nodes: Iterable[Node], columns: Iterable[Column]) -> list[Address]:
    """List what typed columns read or pass through, and what tells the columns' pairs."""
    found = {address for node in nodes for address in _addresses_read(node.outputs)}
    for column in columns:
        if (at := column.pair_at) is not None:
            found.update(_passed(route_of(column)[: at + 2]))
    return sorted(found)


def type_read_by(column: Column) -> str | None:
    """Name the JSON type that a column reads. One that tells of presence reads them all."""
    if column.reading is Reading.VALUE:
        return next(json_type for json_type, type in SCALARS.items() if type is column.type)
    json_types = {Reading.COUNT: "array", Reading.LENGTH: "array", Reading.SIZE: "object"}
    return json_types.get(column.reading)
