"""Reading the paths of a flat table from each document, with one parse of it and of each item.

A path outside arrays is one node. Any other is a list, with an entry for each time it occurs.
A path that always has the same JSON type is read as a field of a struct, which is far quicker.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from sqlglot import exp

from sqldecomp.documents.addresses import SCALARS
from sqldecomp.documents.structures import pointer
from sqldecomp.engines.session import Session
from sqldecomp.ingest.records import limits, sql
from sqldecomp.ingest.records.collection import Records
from sqldecomp.ingest.records.flat.schema import EACH_ITEM, FlatPath, PairKeys
from sqldecomp.model.paths import OWN_VALUE, Steps
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref, string

_ONE = "one"
"""What the templates call an entry of a list."""
_NO_KEY = "\x01"
"""What nothing has, and keeps a list of paths or a struct from being empty."""
_TYPE_BY_START = {'"': "string", "[": "array", "{": "object", "n": "null"}
_TYPE_BY_START |= dict.fromkeys("tf", "boolean")


class Sign(StrEnum):
    """What a record has at a path."""

    TEXT = "t"
    VOID = "v"
    """JSON's null or []."""
    BARE = "b"
    """It, but no value."""
    SEVERAL = "s"
    """Several values."""
    UNEVEN = "u"
    """It, but more or less often than its parent."""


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
        self.pointers.append("expressions", string(pointer(steps)))
        return number(len(self.pointers.expressions))


class Extraction:
    def __init__(self, kept: Sequence[FlatPath], from_json: bool) -> None:
        self._from_json, self._kept = from_json, kept
        self._levels: defaultdict[int, list[Expr]] = defaultdict(list)
        self._names = 0
        self._top = self._scope(0, 0, None)
        self._scopes: dict[FlatPath, _Scope] = {}
        self._items: dict[FlatPath, tuple[Expr, int]] = {}
        self._pairs: dict[FlatPath, tuple[Expr, int]] = {}
        self._layout: dict[str, Any] = {}
        layout = string("")
        whole = self._define(build.call("FROM_JSON", ref("node"), layout), 0)
        self._structs: dict[Steps, tuple[Expr, dict[str, Any]]] = {(): (whole, self._layout)}
        self._spellings = Counter((path.parent, path.steps[-1].lower()) for path in kept)
        self._sized = {path.parent for path in kept if path.is_size}
        self.taken: dict[FlatPath, Taken] = {}
        for path in kept:
            self.taken[path] = self._take_field(path) or self._take(path)
        for _, fields in self._structs.values():
            fields |= {} if fields else {_NO_KEY: "TEXT"}
        layout.set("this", json.dumps(self._layout))

    def rows(self, documents: Expr) -> Expr:
        """Add the columns that `taken` names to rows that have a `node`."""
        for level in sorted(self._levels):
            added = [column.copy() for column in self._levels[level]]
            documents = build.adding(added, documents, "level")
        return build.subquery(documents, "taken")

    def cells(self, documents: Expr) -> Expr:
        """Count what the records have at each path, as rows of (place, sign, field, n)."""
        cells: list[Expr] = [_cell(len(self.taken), Sign.BARE)]  # So that no row is without.
        for place, (path, taken) in enumerate(self.taken.items()):
            if path.only_type == "string" and not taken.listed:
                cells.append(exp.DPipe(this=_cell(place, Sign.TEXT), expression=taken.text.copy()))
            elif path.only_type != "object" or taken.listed:
                own = [*self._cells_of(path, place)]
                cells.append(sql.template("cells_if", size=taken.size, cells=own))
        return sql.template("cells", rows=self.rows(documents), cells=cells)

    def _cells_of(self, path: FlatPath, place: int) -> Iterator[Expr]:
        (text, size, listed), start = self.taken[path], _cell(place, Sign.TEXT)
        joined = sql.template("joined", list=text, start=start) if listed else text.copy()
        yield exp.DPipe(this=start, expression=joined)
        valued = build.call("LEN", text.copy())
        tests = {
            Sign.VOID: build.equals(size.copy(), 0),
            Sign.BARE: build.equals(valued, 0) if listed else build.is_null(text.copy()),
        }
        if listed:
            tests[Sign.SEVERAL] = build.at_least(valued.copy(), 2)
            usual = exp.In(this=size.copy(), expressions=[number(0), self._expected(path)])
            yield build.when(exp.Not(this=usual), _cell(place, Sign.UNEVEN))
        yield build.case((test, _cell(place, sign)) for sign, test in tests.items())

    def _expected(self, path: FlatPath) -> Expr:
        """Say how often it occurs if each parent has it once. A pair's key does once in all."""
        above = self.taken.get(path.parent or path)
        return above.size.copy() if above and above.listed and not path.is_entry else number(1)

    def _take_field(self, path: FlatPath) -> Taken | None:
        """Read a path from the struct, in which a null would look like no key at all."""
        key, above = path.steps[-1], self._structs.get(path.steps[:-1])
        # A struct's fields need names that differ in more than case.
        if not (above and key and self._spellings[path.parent, key.lower()] == 1):
            return None
        if path in self._sized or path.has_own_text or path.nesting > 1:
            return None
        value, fields = _field(above[0].copy(), key), above[1]
        size = build.when(build.not_null(value.copy()), number(1))
        if path.only_type == "object":
            self._structs[path.steps] = value, fields.setdefault(key, {})
            return Taken(exp.Null(), size, listed=False)
        if path.only_type == "string":
            fields[key] = "TEXT"
            return Taken(value, size, listed=False)
        if path.only_type != "array":
            return None
        plain = "object" not in path.types and bool(path.types & SCALARS.keys())
        fields[key] = ["TEXT" if plain else "JSON"]
        self._items[path] = value, 0
        texts = _filled(value if plain else self._texts(path, value))
        return Taken(self._define(texts, 1), build.call("LEN", value.copy()), listed=True)

    def _take(self, path: FlatPath) -> Taken:
        assert path.parent
        if path.is_size:
            return self._take_size(path.parent)
        if path.is_entry:
            pairs, level = self.pairs_of(path.parent)
            is_own = build.same(_field(ref(_ONE), "name"), string(path.steps[-1]))
            own = build.call("FLATTEN", _each(_those(pairs, is_own), _field(ref(_ONE), "nodes")))
            nodes = _each(own, _field(ref(_ONE), "node"))
        else:
            scope = self._scope_of(path.parent)
            place, level = scope.place(path.steps[scope.start :]), scope.level
            if scope is not self._top:
                nodes = _filled(_each(scope.column, _at(ref(_ONE), place)))
            elif path.nesting or path.has_own_text:
                nodes = _filled(exp.Array(expressions=[_at(scope.column, place)]))
            else:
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
        texts = self._define(_filled(self._texts(path, items)), level + 3)
        return Taken(texts, build.call("LEN", items.copy()), listed=True)

    def _texts(self, path: FlatPath, items: Expr) -> Expr:
        text = _text(ref(_ONE))
        if path.has_own_text:
            own = build.call("JSON_EXTRACT_STRING", ref(_ONE), string(f"/{OWN_VALUE}"))
            text = build.call("COALESCE", text, own)
        if path.pair_fields:  # Its texts are those of its keys.
            text = build.cast(exp.Null(), exp.DType.TEXT)
        return _each(items, text)

    def _take_size(self, holder: FlatPath) -> Taken:
        """Count a map's different keys."""
        items, level = self._items.get(holder) or (exp.Array(expressions=[ref("node")]), 0)
        keys: Expr = build.call("FLATTEN", _each(items, build.call("JSON_KEYS", ref(_ONE))))
        if holder.pair_fields:
            pairs, level = self.pairs_of(holder)
            keys = _each(pairs, _field(ref(_ONE), "name"))
        elif not self._from_json:
            keys = _those(keys, exp.NEQ(this=_first_code(ref(_ONE)), expression=number(ord("@"))))
        fields = [p.steps[-1] for p in self._kept if p.parent is holder and not holder.parent]
        keys = _those(keys, exp.Not(this=build.among(ref(_ONE), [OWN_VALUE, *fields])))
        size = build.cast(build.call("LIST_UNIQUE", keys), exp.DType.TEXT)
        occurs = build.at_least(self.taken[holder].size.copy(), 1) if holder.parent else exp.true()
        texts = self._define(build.when(occurs, exp.Array(expressions=[size])), level + 1)
        return Taken(texts, build.call("LEN", texts.copy()), listed=True)

    def pairs_of(self, holder: FlatPath) -> tuple[Expr, int]:
        """Give a list's pairs, each with its `name`, and the `way` and `node` of its values."""
        if holder not in self._pairs:
            scope = self._scope_of(holder)
            key, *values = (_in_pair(scope, way) for way in holder.pair_fields)
            nothing = build.cast(string("null"), exp.DType.JSON)
            none, *nodes = (
                _struct(way=number(way), node=node) for way, node in enumerate([nothing, *values])
            )
            held = _those(exp.Array(expressions=nodes), _holds_value(_field(ref(_ONE), "node")))
            valued = build.any_of([exp.false(), *map(_holds_value, values)])
            nodes_or_none = exp.Array(expressions=[none])
            pair = _struct(
                name=_text(key),
                nodes=build.when(valued, held, nodes_or_none) if values else nodes_or_none,
            )
            pairs = _each(scope.column, pair)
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
        node, first = ref(_ONE if items else "node"), build.strings([f"/{_NO_KEY}"])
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


def keys_of_pairs(reader: Session, records: Records, holder: FlatPath) -> PairKeys:
    """Count the keys of a list of pairs, by the very SQL that reads their values."""
    extraction = Extraction([holder, *holder.ancestors()][-2::-1], records.from_json)
    pairs, _ = extraction.pairs_of(holder)
    rows, most = extraction.rows(records.documents()), number(limits.MAX_PATHS)
    found: PairKeys = {}
    for key, count, values in reader.fetch(
        sql.template("pair_keys", pairs=pairs, rows=rows, most=most)
    ):
        starts = ((holder.pair_fields[way], sign) for way, signs in values for sign in signs)
        found[key] = count, [(way, _TYPE_BY_START.get(sign, "number")) for way, sign in starts]
    return found


def _in_pair(scope: _Scope, way: Steps) -> Expr:
    """Read a field of a pair. One that lies in the items of an array is an array."""
    end = way.index(EACH_ITEM) if EACH_ITEM in way else len(way)
    node = _at(ref(_ONE), scope.place(way[:end]))
    if end == len(way):
        return node
    inside = string(f"${EACH_ITEM}" + "".join(f'."{step}"' for step in way[end + 1 :]))
    return build.call("TO_JSON", build.call("JSON_EXTRACT", node, inside))


def _struct(**fields: Expr) -> Expr:
    named = (exp.PropertyEQ(this=build.own(n), expression=v.copy()) for n, v in fields.items())
    return exp.Struct(expressions=[*named])


def _cell(place: int, sign: Sign) -> Expr:
    return string(f"{place:04}{sign}")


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
