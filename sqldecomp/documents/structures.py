"""A short cut for documents whose structure is known: one parse takes all their values at once.

Real documents have few structures. Those of any other structure take the walk, and so do arrays.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from sqlglot import exp

from sqldecomp.documents.addresses import Address, escaped
from sqldecomp.documents.walk import MAX_DEPTH, Walk
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, number, ref, refs
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill, withheld

_MOST_STRUCTURES = 2000
_LONGEST_STRUCTURE = 50_000
_MOST_PATHS = 20_000
_MOST_BUNDLES = 200
_SPARE = 1.25
"""A document is searched for at most this many times the paths that it has."""
_NO_SUCH_PATH = "/\x01"
_Path = tuple[str, ...]


def commonest(documents: Expr, floor: int, dialect: Dialect) -> Expr:
    """Build rows of (id, member, structure), without those that have a key of under `floor` rows.

    The rows have each document as `node`, and its column's name as `member`.
    """
    return fill(
        dialect.json["common_structures"],
        dialect,
        documents=build.subquery(documents, "documents"),
        structure=fill(dialect.json["structure"], dialect, node=ref("node")),
        id=_id_of(ref("member"), ref("outline"), dialect),
        floor=number(floor),
        longest=number(_LONGEST_STRUCTURE),
        most=number(_MOST_STRUCTURES),
    )


def pointer(path: _Path) -> str:
    return "".join(f"/{escaped(key)}" for key in path)


def as_json(data: object) -> Expr:
    return build.string(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def _id_of(member: Expr, structure: Expr, dialect: Dialect) -> Expr:
    return fill(dialect.json["structure_id"], dialect, member=member, structure=structure)


class _Outline(NamedTuple):
    id: int
    base: str
    values: frozenset[_Path]
    objects: Mapping[_Path, int]
    """With their numbers of keys."""


@dataclass
class _Bundle:
    """Structures that are so alike that one list of paths serves them all."""

    base: str
    paths: set[_Path]
    fewest: int
    objects: set[_Path] = field(default_factory=set)
    outlines: list[_Outline] = field(default_factory=list)


@dataclass(frozen=True)
class Structures:
    found: Sequence[Sequence[Any]]
    """The rows of `commonest`."""
    fields: Collection[Address] | None = None
    """Once it is known which keys are no data: those. An object with any other is taken whole."""

    def opened(self, walk: Walk, documents: Expr) -> exp.Select | None:
        """Turn rows with a `node` into a walk's rows, in which equal values are grouped."""
        if not self._bundles:
            return None
        dialect, branches = walk.dialect, []
        placed = cache(lambda base, path: Address.of_document(base).key(*path)[:2])
        shapes: list[tuple[int, ...]] = []
        slots: list[tuple[object, ...]] = []
        for index, bundle in enumerate(self._bundles):
            base, first, paths = bundle.base, len(slots), sorted(bundle.paths)
            slots += [(first + n, *placed(base, path), None) for n, path in enumerate(paths, 1)]
            for outline in bundle.outlines:
                shapes.append((outline.id, index, first, own := -1 - len(shapes)))
                slots += [(own, *placed(base, p), n) for p, n in outline.objects.items()]
            # The first of a row's nodes is always NULL, and stands for all its objects.
            pointers = [_NO_SUCH_PATH, *map(pointer, paths)]
            nodes = fill(dialect.json["nodes_at"], dialect, paths=self._text(pointers))
            branches.append((number(index), nodes))
        structure = fill(dialect.json["structure"], dialect, node=ref("node"))
        rows = fill(
            dialect.json["by_structure"],
            dialect,
            documents=build.subquery(documents, "documents"),
            carried=refs(walk.carried),
            id=_id_of(walk.member.copy(), structure, dialect),
            nodes=build.case(branches, exp.Array(expressions=[ref("node")]), of=ref("bundle")),
            shapes=self._text(shapes),
            slots=self._text(slots),
        )
        return walk.started(rows, placed=True)

    def _text(self, data: object) -> Expr:
        return withheld(as_json(data)) if self.fields is None else as_json(data)

    @cached_property
    def _bundles(self) -> list[_Bundle]:
        bundles: list[_Bundle] = []
        room = _MOST_PATHS
        for outline in self._outlines():
            size = len(outline.values)
            fitting = (
                bundle
                for bundle in bundles
                if bundle.base == outline.base
                and len(bundle.paths | outline.values) <= _SPARE * min(bundle.fewest, size) + 4
                # What one takes whole, the other must not take apart.
                and bundle.paths.isdisjoint(outline.objects)
                and bundle.objects.isdisjoint(outline.values)
            )
            if (bundle := next(fitting, None)) is None:
                if len(bundles) == _MOST_BUNDLES or (room := room - size) < 0:
                    continue
                bundles.append(bundle := _Bundle(outline.base, set(), size))
            bundle.paths |= outline.values
            bundle.objects |= outline.objects.keys()
            bundle.fewest = min(bundle.fewest, size)
            bundle.outlines.append(outline)
        return bundles

    def _outlines(self) -> Iterator[_Outline]:
        may_name = cache(self._may_name)
        for id, base, text in self.found:
            values: list[_Path] = []
            objects: dict[_Path, int] = {}
            waiting: list[tuple[_Path, Any]] = [((), json.loads(text))]
            for path, part in waiting:
                keys = tuple(part) if isinstance(part, dict) and len(path) < MAX_DEPTH else ()
                if keys and may_name(base, path, keys):
                    objects[path] = len(keys)
                    waiting += [((*path, key), part[key]) for key in keys]
                else:
                    values.append(path)
            if objects:
                yield _Outline(id, base, frozenset(values), objects)

    def _may_name(self, base: str, path: _Path, keys: Sequence[str]) -> bool:
        holder = Address.of_document(base).key(*path)
        known = self.fields is None or all(holder.key(key) in self.fields for key in keys)
        return known and all(map(str.isprintable, keys))
