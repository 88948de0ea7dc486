"""JSON Schema for one column's documents. It asserts only what the counts prove of all of them."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import quote

from sqldecomp.documents.addresses import Address, Each, escaped
from sqldecomp.documents.held import NARROWER
from sqldecomp.model.columns import Column, Reading
from sqldecomp.model.conditions import Condition
from sqldecomp.model.outputs.typed import Pair, all_outputs
from sqldecomp.model.phrases import series
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import NUMBERS, Type, Value
from sqldecomp.publish.fields.counts import FieldCounts, Found

Json = dict[str, Any]
DIALECT = "https://json-schema.org/draft/2020-12/schema"
MADE_BY = "Made by sqldecomp."
_FORMATS = ("date", "date-time")
_BARRED_PER_RIVAL = 2
"""One would do, were it not the very key that a faulty document lacks."""


def json_schema(tree: Tree, column: str) -> Json:
    cases = _Cases(tree, column)
    whole = cases.of(tree.root, None, closed=False)
    top = {"$schema": DIALECT, "$comment": MADE_BY, "title": f"{tree.source.table}.{column}"}
    if remarks := _caveats(tree):
        top["description"] = whole["description"] = " ".join(remarks)
    return top | whole | {"$defs": cases.definitions}


def _caveats(tree: Tree) -> list[str]:
    """Say where the schema covers less, or asserts less, than one would think."""
    said = []
    if tree.source.where or tree.source.learn_where:
        said.append("The schema is of the rows that pass the tree's filter.")
    if tree.estimated:
        said.append(
            "A sample proves nothing of the other rows, so the schema only describes. "
            "For types and required keys, split without --estimate."
        )
    elif not any(leaf.held for leaf in tree.segments):
        said.append(
            "This tree has not counted every type in its documents, so the schema leaves some "
            "open. Run update for all."
        )
    return said


class _Cases:
    def __init__(self, tree: Tree, column: str) -> None:
        self._tree, self._column, self._counts = tree, column, FieldCounts(tree)
        self._document = Address.of_document(column)
        self._required_in = cache(lambda leaf: list(self._required_below(leaf, self._document)))
        self._rivals = list(filter(self._has_documents, tree.segments))
        self.definitions: Json = {}

    def of(self, node: Node, rest: Node | None, *, closed: bool) -> Json:
        """Describe a node's documents, and those of its test that the `rest` above it takes.

        A `closed` schema is one of an `anyOf`, where passing all unknown kinds would pass anything.
        """
        if not node.children:
            if node.name not in self.definitions:
                self.definitions[node.name] = {"title": node.name} | self._segment(node, closed)
            return {"$ref": f"#/$defs/{quote(escaped(node.name), safe='', errors='replace')}"}
        rest = node.rest_below or rest
        kinds = [child for child in node.children if not child.rest]
        tags = {kind: tag for kind in kinds if (tag := self._tag(node, kind))}
        closed |= any(self._has_documents(kind) for kind in kinds if kind not in tags)
        cases = {kind: self.of(kind, rest, closed=closed) for kind in kinds}
        others = [
            cases[kind]
            for kind in kinds
            if self._has_documents(kind) and not (kind in tags and _is_plain(tags[kind]))
        ]
        if closed and rest and self._has_documents(rest):
            others.append(self.of(rest, None, closed=True))
        if not tags:
            return {"anyOf": others} if others else {"not": {}} if closed else {}
        key = next(iter(tags.values())).column
        values = {kind: _spellings(kind, tag) for kind, tag in tags.items()}
        parts: list[Json] = [
            {"if": _tagged(key, values[kind]), "then": cases[kind]} for kind in tags
        ]
        if closed:
            known = _tagged(key, [value for own in values.values() for value in own])
            parts.append({"anyOf": [known, *others]})
        way = {self._document.key(*key.path[:n]) for n in range(len(key.path) + 1)}
        segments = list(dict.fromkeys([*node.leaves(), *filter(None, [rest])]))
        return self._place(segments, self._document, only=way) | {"allOf": parts}

    def _tag(self, branch: Node, kind: Node) -> Condition | None:
        """Give a kind's test, if that lists values of its branch's tag inside these documents."""
        if not (test := kind.condition) or not test.listed:
            return None
        key = test.column
        is_here = key.base == self._column and key.path and key.pair_at is None
        is_tag = key.name == branch.kind_column and key.reading is Reading.VALUE
        return test if is_here and is_tag else None

    def _has_documents(self, node: Node) -> bool:
        return self._tree.estimated or self._counts.at(node.leaves(), self._document).most != 0

    def _segment(self, leaf: Node, closed: bool) -> Json:
        barred = self._barred(leaf) if closed and self._counts.are_held else ()
        steps = (s for _, o in all_outputs(leaf.outputs) for route in o.routes for s in route)
        pairs = {step for step in steps if isinstance(step, Pair)}
        return self._place([leaf], self._document, barred=barred, pairs=pairs)

    def _place(
        self,
        segments: Sequence[Node],
        address: Address,
        *,
        only: Collection[Address] | None = None,
        barred: Collection[Address] = (),
        pairs: Collection[Pair] = (),
    ) -> Json:
        """Describe what lies at an address, with `only` these places inside it, or else all."""
        found = self._counts.at(segments, address)
        keys: dict[str, Json | bool] = {}
        each: dict[Each, Json] = {}
        required, cases = [], []
        for move, inner in self._counts.moves(address).items():
            own = self._counts.at(segments, inner)
            if inner in barred:
                keys[str(move)] = False
            if not own.least or (only is not None and inner not in only):
                continue
            part = self._place(segments, inner, only=only, barred=barred, pairs=pairs)
            if isinstance(move, Each):
                each[move] = part
            elif isinstance(move, str):
                keys[move] = part
                required += [move] if self._is_required(own, found) else []
            elif move in pairs and self._counts.are_held and not own.repeated:
                cases.append({"if": _holding([move.field], {"const": move.key}), "then": part})
        parts = {
            "properties": dict(sorted(keys.items())),
            "required": sorted(required),
            "additionalProperties": each.get(Each.ENTRY),
            "items": each.get(Each.ITEM, {}) | ({"allOf": cases} if cases else {}),
        }
        return self._typed(found, address) | {word: part for word, part in parts.items() if part}

    def _typed(self, found: Found, address: Address) -> Json:
        words = [word for word, _ in found.types.most_common()]
        types = {"string" if word in _FORMATS else word: None for word in words}
        if not types:
            return {}
        if self._tree.estimated or not found.is_exact:
            return {"description": f"Seen as {series(types, 'or')}."}
        more = {}
        if self._counts.is_decoded(address):
            types["string"], more = None, {"contentMediaType": "application/json"}
        elif len(strings := [w for w in words if NARROWER.get(w, w) == "string"]) == 1:
            more = {"format": strings[0]} if strings[0] in _FORMATS else {}
        if "number" in types:
            types.pop("integer", None)
        first, *others = sorted(types, key=lambda word: (word == "null", word))
        return {"type": [first, *others] if others else first, **more}

    def _is_required(self, key: Found, holder: Found) -> bool:
        return not self._tree.estimated and 0 < key.least == holder.objects

    def _required_below(self, leaf: Node, holder: Address) -> Iterator[tuple[Address, Address]]:
        """Yield each key that all of a segment's documents have, after the object that holds it."""
        found = self._counts.at([leaf], holder)
        for move, inner in self._counts.moves(holder).items():
            if isinstance(move, str) and self._is_required(self._counts.at([leaf], inner), found):
                yield holder, inner
                yield from self._required_below(leaf, inner)

    def _barred(self, leaf: Node) -> set[Address]:
        """Choose keys that a kind never has, lest its case pass another kind's faulty documents."""
        barred: set[Address] = set()
        for rival in self._rivals:
            foreign = (
                key
                for holder, key in self._required_in(rival)
                if not self._counts.at([leaf], key).least
                and self._counts.at([leaf], holder).objects
            )
            barred.update(islice(foreign, _BARRED_PER_RIVAL))
        return barred


def _is_plain(tag: Condition) -> bool:
    """Tell a test that takes no document but those that spell out one of its values."""
    return not (tag.null or tag.folded or tag.column.loose or tag.column.decodes)


def _spellings(kind: Node, tag: Condition) -> list[object]:
    counted = kind.tallies[tag.column.name].values.items()
    seen = (value for value, rows in counted if rows and tag.admits(value))
    return [*map(_as_json, dict.fromkeys([*tag.listed, *seen]))]


def _as_json(value: Value) -> object:
    if value.type in NUMBERS:
        number = Decimal(value.text)
        return int(number) if number.is_finite() and number == int(number) else float(number)
    return value.text == "true" if value.type is Type.BOOLEAN else value.text


def _tagged(key: Column, values: Sequence[object]) -> Json:
    return _holding(key.path, {"enum": list(values)} if values[1:] else {"const": values[0]})


def _holding(path: Sequence[str], schema: Json) -> Json:
    """Build the test that a value lies at this path. Without `type`, any non-object would pass."""
    for key in reversed(path):
        schema = {"type": "object", "properties": {key: schema}, "required": [key]}
    return schema
