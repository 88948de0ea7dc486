"""Finding the elements of a JSON column on all its rows, one level at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqldecomp.counting.expand.forms import form_between, json_type
from sqldecomp.counting.expand.statements import ANY_FIELD, Path, members
from sqldecomp.counting.expand.walk import Parent, Walk
from sqldecomp.engines.session import Session
from sqldecomp.model.columns import Column, Form
from sqldecomp.model.maps import Unlisted, is_data_key, is_map
from sqldecomp.sqlgen.relation import Relation

MAX_PATHS = 1000
MAX_DEPTH = 8
_KEY_FIELD = re.compile(r"@?(k|key|name)", re.IGNORECASE)
VALUE_FIELD = re.compile(
    r"@?(v|val|value)|(string|int|integer|long|float|double|bool|boolean|number)_?value"
    r"|value_?(string|integer|decimal|boolean)",
    re.IGNORECASE,
)
"""What holds a pair's value, or wraps it to tell its type."""


@dataclass
class Element:
    """What the documents hold at one path."""

    path: Path
    pair_at: int | None = None
    """As in Column."""
    types: Counter[str] = field(default_factory=Counter)
    """The rows in which it has each JSON type."""
    ranks: dict[str, set[int]] = field(default_factory=dict)
    """The least and greatest rank of the forms of its strings, and of its numbers."""
    is_map: bool = False
    children: list["Element"] = field(default_factory=list)
    item: "Element | None" = None
    """All the items of an array, taken as one."""

    def form(self, kind: str) -> Form:
        """Choose the type that holds all its values of one JSON type."""
        ranks = self.ranks.get(kind)
        return form_between(min(ranks), max(ranks)) if ranks else Form(kind)

    @property
    def rows(self) -> int:
        return self.types.total()

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class _Members:
    types: dict[str, Counter[str]] = field(default_factory=dict)
    ranks: dict[str, dict[str, set[int]]] = field(default_factory=dict)
    unlisted: Unlisted = field(default_factory=Unlisted)

    def add(
        self,
        uses: int,
        keys: int,
        once: int,
        low: int | None,
        high: int,
        kind: str,
        key: str | None,
    ) -> None:
        """Take in a row of the statement `members`."""
        if key is None:
            rare = self.unlisted
            self.unlisted = Unlisted(rare.keys + keys, rare.uses + int(uses), rare.used_once + once)
            return
        kind = json_type(kind)
        self.types.setdefault(key, Counter())[kind] += int(uses)
        if low is not None:
            self.ranks.setdefault(key, {}).setdefault(kind, set()).update((int(low), int(high)))


@dataclass
class Explorer:
    """The search of one column. It finds the keys that `floor` rows have."""

    session: Session
    relation: Relation
    base: Column
    floor: int
    walk: Walk | None = None
    """What is known already, and needs no statement."""
    paths: int = 0
    cut_short: bool = False
    _counted: dict[Parent, _Members] = field(default_factory=dict)

    def explore(self, rows: int) -> Element:
        root = Element((), types=Counter(object=rows))
        level = [root]
        for _ in range(MAX_DEPTH):
            self._open_objects([e for e in level if e.types["object"] >= self.floor])
            lists = [e for e in level if e.types["array"] >= self.floor or e is root]
            if "pair" in self.session.dialect.json:
                self._open_pairs([e for e in lists if e.pair_at is None and not e.children])
            level = self._within_limit(level)
            if self.cut_short:
                break
        self._open_items(root)
        return root

    def _open_items(self, root: Element) -> None:
        """Find the keys of the arrays' items, for child models. A list of pairs is open already."""
        lists = [e for e in root.walk() if e.types["array"] >= self.floor and e.pair_at is None]
        lists = [e for e in lists if all(child.pair_at is None for child in e.children)]
        found = self._members([((*e.path, ANY_FIELD), len(e.path)) for e in lists])
        for element, inside in zip(lists, found, strict=True):
            if types := inside.types.get(""):
                path = (*element.path, ANY_FIELD, "")
                element.item = Element(path, len(element.path), types, inside.ranks.get("", {}))
        level = [element.item for element in lists if element.item]
        for _ in range(MAX_DEPTH):
            if self.cut_short:
                break
            self._open_objects([e for e in level if e.types["object"] >= self.floor])
            level = self._within_limit(level)

    def _open_objects(self, objects: Sequence[Element]) -> None:
        found = self._members([(e.path, e.pair_at) for e in objects])
        for element, inside in zip(objects, found, strict=True):
            self._adopt(element, element.path, element.pair_at, inside, element.types["object"])

    def _open_pairs(self, lists: Sequence[Element]) -> None:
        """Open the lists whose items have a key, a value and at most a type beside them."""
        fields = self._members([((*e.path, ANY_FIELD, ""), len(e.path)) for e in lists])
        keyed = [
            (element, (*element.path, key_field))
            for element, inside in zip(lists, fields, strict=True)
            if (key_field := _key_field(inside))
        ]
        found = self._members([(path, len(element.path)) for element, path in keyed])
        for (element, path), inside in zip(keyed, found, strict=True):
            self._adopt(element, path, len(element.path), inside, element.rows)

    def _adopt(
        self, parent: Element, path: Path, pair_at: int | None, inside: _Members, objects: int
    ) -> None:
        """Give the parent its members as children, unless they are the data of a map."""
        keys = {key: types.total() for key, types in inside.types.items()}
        name = parent.path[-1] if parent.path else self.base.name
        only_rare_keys = not keys and inside.unlisted.keys > 0
        if only_rare_keys or is_map(keys, objects, name, inside.unlisted):
            # A list's length is its size already.
            parent.is_map = path == parent.path
            return
        parent.children = [
            Element((*path, key), pair_at, types, inside.ranks.get(key, {}))
            for key, types in sorted(inside.types.items())
            if "\0" not in key and not is_data_key(key)
        ]

    def _members(self, parents: Sequence[Parent]) -> list[_Members]:
        """Count the members of each parent. Parents that are reached alike share a statement."""
        alike: dict[tuple[int, int | None, str], list[Path]] = {}
        for parent in [p for p in dict.fromkeys(parents) if p not in self._counted]:
            path, pair_at = parent
            inside = self._counted[parent] = _Members()
            if self.walk and (rows := self.walk.below(parent)) is not None:
                for row in rows:
                    inside.add(*row)
            else:
                key_field = "" if pair_at is None else path[pair_at]
                alike.setdefault((len(path), pair_at, key_field), []).append(path)
        for (_, pair_at, _), paths in alike.items():
            statement = members(self.relation, self.base, paths, pair_at, self.floor)
            for uses, keys, once, low, high, kind, *above, key in self.session.query(
                self.relation, statement
            ):
                if tuple(above) in paths:
                    self._counted[tuple(above), pair_at].add(uses, keys, once, low, high, kind, key)
        return [self._counted[parent] for parent in parents]

    def _within_limit(self, parents: Sequence[Element]) -> list[Element]:
        """Keep as many of the children as fit, first those that tell most about a row's shape.

        Siblings in equally many rows mostly come together, so each such group gets its turn.
        """
        turns: Counter[tuple[Path, int]] = Counter()
        ranked = []
        for parent in parents:
            for child in parent.children:
                turns[parent.path, child.rows] += 1
                ranked.append((turns[parent.path, child.rows], -child.rows, child.path, child))
        kept = [child for *_, child in sorted(ranked, key=lambda entry: entry[:3])]
        room = MAX_PATHS - self.paths
        self.cut_short, kept = len(kept) > room, kept[:room]
        self.paths += len(kept)
        staying = set(map(id, kept))
        for parent in parents:
            parent.children = [child for child in parent.children if id(child) in staying]
        return kept


def _key_field(inside: _Members) -> str | None:
    others = [name for name in inside.types if not VALUE_FIELD.fullmatch(name)]
    keys = [name for name in others if name.lower() != "type"]
    if len(keys) == 1 and len(others) < len(inside.types) and _KEY_FIELD.fullmatch(keys[0]):
        return keys[0] if inside.types[keys[0]]["string"] else None
    return None
