"""Reading the paths of a flat table from each document, with one parse of it and of each item.

A path outside arrays is one node. Any other is a list, with an entry for each time it occurs.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from sqldecomp.documents.addresses import escaped
from sqldecomp.ingest.records import sql
from sqldecomp.ingest.records.flat.schema import FlatPath
from sqldecomp.model.paths import OWN_VALUE, Steps
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref, string

_ONE = "one"
"""What the templates call an entry of a list."""


class Taken(NamedTuple):
    """What a row has at a path. Both are NULL where it lacks the path."""

    text: Expr
    """Its value, or the list of them."""
    size: Expr
    """How often it occurs."""
    listed: bool


@dataclass
class _Scope:
    """The document, or the items of a list, from which one parse takes several nodes."""

    start: int
    """The steps that lead to it."""
    column: Expr
    level: int
    pointers: exp.Array

    def place(self, steps: Steps) -> Expr:
        self.pointers.append("expressions", string("".join(f"/{escaped(s)}" for s in steps)))
        return number(len(self.pointers.expressions))


class Extraction:
    def __init__(self, root: FlatPath, kept: Sequence[FlatPath], from_json: bool) -> None:
        self._from_json, self._root, self._kept = from_json, root, kept
        self._levels: defaultdict[int, list[Expr]] = defaultdict(list)
        self._names = 0
        self._top = self._scope(0, 0, None)
        self._scopes: dict[FlatPath, _Scope] = {}
        self._items: dict[FlatPath, tuple[Expr, int]] = {}
        self._pairs: dict[FlatPath, tuple[Expr, int]] = {}
        self._singles: dict[int, FlatPath] = {}
        self.taken: dict[FlatPath, Taken] = {}
        for path in kept:
            self.taken[path] = self._take(path)

    def rows(self, documents: Expr) -> Expr:
        """Add the columns that `taken` names to rows that have a `node`."""
        for level in sorted(self._levels):
            added = [column.copy() for column in self._levels[level]]
            documents = build.select([exp.Star(), *added], build.subquery(documents, "level"))
        return build.subquery(documents, "taken")

    def cells(self, documents: Expr) -> Expr:
        """Count each path's texts, as rows of (place, field, n) and what those records have there.

        That is its `size`, how many of those are `valued`, and whether that is `uneven`.
        """
        places = {path: place for place, path in enumerate(self._kept)}
        slots = range(1, len(self._top.pointers.expressions) + 1)
        listed = {path: own for path, own in self.taken.items() if own.listed}
        lists: dict[str, Sequence[Expr]] = {
            "singles": [number(places.get(self._singles.get(n, self._root), -1)) for n in slots],
            "listed": [number(-1), *(number(places[path]) for path in listed)],
            "texts": [
                exp.Null(),
                *(sql.template("joined", list=own.text) for own in listed.values()),
            ],
            "sizes": [exp.Null(), *(own.size for own in listed.values())],
            "expected": [number(1), *map(self._expected, listed)],
        }
        holes = {n: exp.Array(expressions=[e.copy() for e in own]) for n, own in lists.items()}
        node = ref("node")
        return sql.template(
            "cells",
            rows=self.rows(documents),
            nodes=self._top.column,
            text=_text(node),
            size=self._size(node),
            **holes,
        )

    def _expected(self, path: FlatPath) -> Expr:
        """Say how often it occurs if each parent has it once. A pair's key does once in all."""
        above = self.taken.get(path.parent or path)
        return above.size if above and above.listed and not path.is_entry else number(1)

    def _take(self, path: FlatPath) -> Taken:
        assert path.parent
        if path.is_size:
            return self._take_size(path.parent)
        if path.is_entry:
            pairs, level = self._pairs_of(path.parent)
            is_own = build.same(_field(ref(_ONE), "name"), string(path.steps[-1]))
            nodes = _each(_those(pairs, is_own), _field(ref(_ONE), "node"))
        else:
            scope = self._scope_of(path.parent)
            place, level = scope.place(path.steps[scope.start :]), scope.level
            if scope is not self._top:
                nodes = _filled(_each(scope.column, _at(ref(_ONE), place)))
            elif path.nesting or path.has_own_text:
                nodes = _filled(exp.Array(expressions=[_at(scope.column, place)]))
            else:
                self._singles[int(place.name)] = path
                node = self._define(_at(scope.column, place), level + 1)
                self._items[path] = exp.Array(expressions=[node.copy()]), level + 1
                return Taken(self._define(_text(node), level + 2), self._size(node), listed=False)
        items = self._define(nodes, level + 1)
        present = build.at_least(build.call("LEN", items.copy()), 1)
        if self._from_json:  # A null is no occurrence, unless it is an item.
            items = _those(items, exp.NEQ(this=_first_code(ref(_ONE)), expression=number(ord("n"))))
        for _ in range(path.nesting):
            items = build.call("FLATTEN", _each(items, sql.template("items", node=ref(_ONE))))
        items = self._define(build.when(present, items), level + 2)
        self._items[path] = items, level + 2
        text = _text(ref(_ONE))
        if path.has_own_text:
            own = build.call("JSON_EXTRACT_STRING", ref(_ONE), string(f"/{OWN_VALUE}"))
            text = build.call("COALESCE", text, own)
        if path.pair_fields:  # Its texts are those of its keys.
            text = build.cast(exp.Null(), exp.DType.TEXT)
        texts = self._define(_filled(_each(items, text)), level + 3)
        return Taken(texts, build.call("LEN", items.copy()), listed=True)

    def _take_size(self, holder: FlatPath) -> Taken:
        """Count a map's different keys."""
        items, level = self._items.get(holder) or (exp.Array(expressions=[ref("node")]), 0)
        keys: Expr = build.call("FLATTEN", _each(items, build.call("JSON_KEYS", ref(_ONE))))
        if holder.pair_fields:
            pairs, level = self._pairs_of(holder)
            keys = _each(pairs, _field(ref(_ONE), "name"))
        elif not self._from_json:
            keys = _those(keys, exp.NEQ(this=_first_code(ref(_ONE)), expression=number(ord("@"))))
        fields = [p.steps[-1] for p in self._kept if p.parent is holder is self._root]
        keys = _those(keys, exp.Not(this=build.among(ref(_ONE), [OWN_VALUE, *fields])))
        size = build.cast(build.call("LIST_UNIQUE", keys), exp.DType.TEXT)
        occurs = build.at_least(self.taken[holder].size.copy(), 1) if holder.parent else exp.true()
        texts = self._define(build.when(occurs, exp.Array(expressions=[size])), level + 1)
        return Taken(texts, build.call("LEN", texts.copy()), listed=True)

    def _pairs_of(self, holder: FlatPath) -> tuple[Expr, int]:
        if holder not in self._pairs:
            scope = self._scope_of(holder)
            key, *values = (_at(ref(_ONE), scope.place(way)) for way in holder.pair_fields)
            valued = (build.when(_holds_value(node), node) for node in values)
            nothing = build.cast(string("null"), exp.DType.JSON)
            fields = {"name": _text(key), "node": build.call("COALESCE", *valued, nothing)}
            pair = [exp.PropertyEQ(this=build.own(n), expression=v) for n, v in fields.items()]
            pairs = _each(scope.column, exp.Struct(expressions=pair))
            self._pairs[holder] = self._define(pairs, scope.level + 1), scope.level + 1
        return self._pairs[holder]

    def _scope_of(self, holder: FlatPath) -> _Scope:
        """Find the nearest list around a path's members."""
        while holder.parent and not holder.nesting:
            holder = holder.parent
        if holder.parent and holder not in self._scopes:
            items, level = self._items[holder]
            self._scopes[holder] = self._scope(len(holder.steps), level + 1, items)
        return self._scopes.get(holder, self._top)

    def _scope(self, start: int, level: int, items: Expr | None) -> _Scope:
        # A first path that nothing has keeps the list from being empty.
        node, first = ref(_ONE if items else "node"), build.strings(["/\x01"])
        value: Expr = build.call("JSON_EXTRACT", node, first)
        value = _each(items, value) if items else value
        [pointers] = value.find_all(exp.Array)
        return _Scope(start, self._define(value, level), level, pointers)

    def _define(self, value: Expr, level: int) -> Expr:
        self._names += 1
        self._levels[level].append(alias(value, name := f"c{self._names}"))
        return ref(name)

    def _size(self, node: Expr) -> Expr:
        """Count a single node. An empty XML element occurs, and JSON's null does not."""
        never = number(ord("n") if self._from_json else 0)
        return build.cast(exp.NEQ(this=_first_code(node), expression=never), exp.DType.BIGINT)


def _text(node: Expr) -> Expr:
    return sql.template("text", node=node)


def _first_code(text: Expr) -> Expr:
    return build.call("ASCII", text.copy())


def _holds_value(node: Expr) -> Expr:
    others = exp.In(this=_first_code(node), expressions=[number(ord(sign)) for sign in "n{"])
    return exp.Not(this=others)


def _at(entries: Expr, place: Expr) -> Expr:
    return build.call("LIST_EXTRACT", entries.copy(), place.copy())


def _field(struct: Expr, name: str) -> Expr:
    return build.call("STRUCT_EXTRACT", struct, string(name))


def _each(entries: Expr, value: Expr) -> Expr:
    return sql.template("each", list=entries, value=value)


def _those(entries: Expr, test: Expr) -> Expr:
    return sql.template("those", list=entries, test=test)


def _filled(entries: Expr) -> Expr:
    return _those(entries, build.not_null(ref(_ONE)))
