"""A node's fields as a person means them: a tree of keys, without the wrappers of their values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqldecomp.documents.addresses import (
    MEMBERS,
    Address,
    Each,
    address_at,
    address_of,
    along,
    route_of,
)
from sqldecomp.documents.columns import path_name
from sqldecomp.documents.held import NARROWER, child_starts, each_in
from sqldecomp.model.columns import Column
from sqldecomp.model.outputs.typed import SCALAR_TYPES, Form, Output, Pair, Route
from sqldecomp.model.paths import WRAPPERS
from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.fields.columns import Models, Shaped, Trail
from sqldecomp.publish.fields.counts import FieldCounts
from sqldecomp.publish.models.options import Options
from sqldecomp.publish.sentences import full_name

_VALUES = (*SCALAR_TYPES, "array", "object")
_HOLDS = {Form.ARRAY: ("array",), Form.JSON: ("object",)}


@dataclass(frozen=True)
class ListedField:
    name: str
    """The end of its path, after that of the field that holds it."""
    path: str
    """As in doc.lines[].sku, where [] stands for each item, and * for each key of a map."""
    types: tuple[str, ...]
    columns: tuple[Shaped, ...]
    filled: int | None
    """How often it has a value. An older or estimated tree has not counted that inside arrays."""
    of: int
    """The rows, or inside an array its items, that could have one."""
    in_items: bool = False
    counted: str | None = None
    """The tree's column that counts its values."""
    members: tuple["ListedField", ...] = ()


def walk(fields: Iterable[ListedField]) -> Iterator[ListedField]:
    for one in fields:
        yield one
        yield from walk(one.members)


def folded(fields: Iterable[ListedField]) -> Iterator[ListedField]:
    """Join each object that has a single key with that key."""
    for one in fields:
        members = tuple(folded(one.members))
        if len(members) == 1 and one.types == ("object",) and not one.columns:
            yield replace(members[0], name=f"{one.name}.{members[0].name}")
        else:
            yield replace(one, members=members)


@dataclass
class _Key:
    """A field while its places are gathered."""

    trail: Trail
    items: list[Address] = field(default_factory=list)
    """Where the items start that it lies in."""
    places: dict[Address, set[str]] = field(default_factory=dict)
    """Each with the JSON types that are its values there."""
    forms: list[Form] = field(default_factory=list)
    counted: str | None = None
    members: dict[str | Each, "_Key"] = field(default_factory=dict)
    has_pairs: bool = False

    def lies_at(self, address: Address, types: Iterable[str]) -> None:
        self.places.setdefault(address, set()).update(types)

    def worded(self, types: Iterable[str], *, has_objects: bool) -> tuple[str, ...]:
        """Complete the types of its columns, and tell maps and pairs from objects and arrays."""
        words = [*types]
        if has_objects and not {Form.ARRAY, Form.JSON} & {*self.forms}:
            words.append("object")
        special = {"array": "list of pairs"} if self.has_pairs else {}
        if Each.ENTRY in self.members:
            special |= dict.fromkeys([Form.JSON.words, "object"], "map")
        unseen = "object" if self.members else "null"
        return tuple(dict.fromkeys(special.get(word, word) for word in words)) or (unseen,)

    def add(self, output: Output, start: Address | None) -> None:
        """Take in a typed column of the row or item that this stands for."""
        for route in output.routes:
            key, address = self._reach(output.key, route, start)
            key.lies_at(
                address, _VALUES if output.single else _HOLDS.get(output.form, SCALAR_TYPES)
            )
            key.forms += [] if output.form in key.forms else [output.form]
            key.counted = key.counted or output.counted
            if output.items:
                each = key.members.setdefault(each_in(output), _Key((*key.trail, ())))
                each._fill(output, address)

    def _fill(self, holder: Output, address: Address) -> None:
        for part in child_starts(holder, address):
            if part not in self.items:
                self.items.append(part)
            for item in holder.items:
                self.add(item, part)

    def add_counted(self, column: Column) -> None:
        route = route_of(column)
        steps = [step.key if isinstance(step, Pair) else str(step) for step in route]
        key, address = self._reach(steps, route, None)
        key.lies_at(address, _VALUES)
        key.counted = key.counted or column.name

    def _reach(
        self, steps: Sequence[str], route: Route, at: Address | None
    ) -> tuple["_Key", Address]:
        """Follow a route, whose steps are those of the key, and wrappers between them."""
        key, left = self, list(steps)
        for holder, move, _ in along(route, at):
            is_pair = isinstance(move, Pair)
            if left and left[0] == (move.key if isinstance(move, Pair) else move):
                if holder:
                    key.lies_at(holder, ["array" if is_pair else "object"])
                    key.has_pairs |= is_pair
                step = left.pop(0)
                trail = (*key.trail[:-1], (*key.trail[-1], step))
                key = key.members.setdefault(step, _Key(trail, self.items))
        return key, address_at(route, at)


class Fields:
    """Lists the fields of any node of one tree."""

    def __init__(self, tree: Tree, options: Options) -> None:
        self._tree, self._counts = tree, FieldCounts(tree)
        self.models = Models(tree, options)
        self._keys = [(c, address_of(c)) for c in tree.columns if c.path]

    def of(self, node: Node, only: str | None = None) -> list[ListedField]:
        """List those that some of its rows have, in all of the table's columns or in `only` one."""
        shaped, documents = self.models.columns(node), self._gathered(node).members
        plain = {column.base: column for column in self._tree.columns if not column.path}
        found: list[ListedField] = []
        for name in self._tree.source.columns if only is None else [only]:
            if name in documents:
                for whole in self._listed(node, shaped, name, name, documents[name]):
                    # A column that is no part of its keys' names is no field either.
                    is_named = all(one.path.startswith(name) for one in whole.members)
                    found += [whole] if is_named else whole.members
            elif (column := plain.get(name)) and (filled := node.tallies[column.name].present):
                own, path = tuple(shaped.get(((name,),), ())), full_name(self._tree, name)
                types = _words(own) or (column.engine_type.lower() or column.type.value,)
                found.append(
                    ListedField(path, path, types, own, filled, node.rows, counted=column.name)
                )
        return found

    def _gathered(self, node: Node) -> _Key:
        """Gather the keys of its typed columns, and then those that have none here."""
        top, segments = _Key(((),)), node.leaves()
        # `other` has no typed columns, but its rows may have the keys of its neighbours.
        owner = node.parent if node.rest and node.parent and self._counts.are_held else node
        outputs = dict.fromkeys(output for leaf in owner.leaves() for output in leaf.outputs)
        for output in outputs:
            top.add(output, None)
        read = {end for o in outputs for route in o.routes for _, _, end in along(route, None)}
        for column, address in self._keys:
            wraps = outputs and (column.pair_at is not None or address.member in WRAPPERS)
            if address not in read and not wraps and self._counts.at(segments, address).least:
                top.add_counted(column)
        return top

    def _listed(
        self, node: Node, shaped: dict[Trail, list[Shaped]], name: str, path: str, key: _Key
    ) -> Iterator[ListedField]:
        segments = node.leaves()
        places = [(self._counts.at(segments, at), types) for at, types in key.places.items()]
        is_known = self._counts.are_held or not key.items
        if is_known and places and not any(found.least for found, _ in places):
            return
        members: list[ListedField] = []
        for step, member in sorted(key.members.items(), key=lambda both: str(both[0])):
            if isinstance(step, str):
                own = path_name("", (step,)).removeprefix(".")
                members += self._listed(node, shaped, own, path_name(path, (step,)), member)
            else:
                # An item that is only an object is no field, but its keys are the array's.
                own = step.value.lstrip(".")
                for item in self._listed(node, shaped, own, path + step.value, member):
                    members += [replace(item, members=())] if member.forms else []
                    members += item.members
        of = self._items(segments, key.items) if key.items else node.rows
        filled = sum(found.of(*types) for found, types in places)
        columns = tuple(shaped.get(key.trail, ())) if key.forms else ()
        seen = [word for found, types in places for word in found.types if _is_among(word, types)]
        # The rows of `other` need not fit their neighbours' types.
        types = _words(columns) or (seen if node.rest else [*map(_word, key.forms)] or seen)
        yield ListedField(
            name,
            path,
            key.worded(types, has_objects="object" in seen),
            columns,
            min(filled, of) if is_known else None,
            of,
            bool(key.items),
            key.counted,
            tuple(members),
        )

    def _items(self, segments: Sequence[Node], starts: Sequence[Address]) -> int:
        """Count the rows of a child. Where one value stands for an array, an array is no item."""
        return sum(
            found.of(*SCALAR_TYPES, "object") if start.above.endswith(MEMBERS) else found.least
            for start in starts
            for found in [self._counts.at(segments, start)]
        )


def _is_among(word: str, json_types: Iterable[str]) -> bool:
    return NARROWER.get(word, word) in json_types


def _word(form: Form) -> str:
    return form.value if form in (Form.TIMESTAMPTZ, Form.ARRAY) else form.words


def _words(columns: Iterable[Shaped]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_word(column.form) for column in columns if column.form))
