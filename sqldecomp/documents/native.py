"""A short cut for structs and lists: group equal ones as they are stored, and make JSON of few."""

import functools
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sqlglot import exp

from sqldecomp.documents.addresses import Address
from sqldecomp.documents.arrays import LONE_KEY, REPEAT
from sqldecomp.documents.structures import as_json, pointer
from sqldecomp.documents.walk import MAX_DEPTH, Walk
from sqldecomp.documents.wrappers import KEY_FIELDS, VALUE_FIELDS
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill

_OPEN_ENDED = (exp.DType.MAP, exp.DType.JSON, exp.DType.VARIANT, exp.DType.UNION)
_Path = tuple[str, ...]


class Native(NamedTuple):
    """What a column's type says of all its documents. Of a list, it describes the items."""

    is_list: bool
    widths: Mapping[_Path, int]
    """Each path outside inner lists, with the number of its fields."""
    depth: int
    """The steps to its deepest value."""
    is_flat: bool
    """Its `widths` have all that it holds."""

    @property
    def is_flat_list(self) -> bool:
        return self.is_list and self.is_flat

    @property
    def values(self) -> int:
        return sum(not width for width in self.widths.values())

    def fields_among(self, names: Collection[str]) -> list[str]:
        return [path[0] for path in self.widths if len(path) == 1 and path[0].lower() in names]


@functools.cache
def native(document: Column, dialect: Dialect) -> Native | None:
    """Tell a struct or a list whose keys are all in its type, so that none can be data."""
    if "grouped_items" not in dialect.json or document.steps:
        return None
    type = exp.DataType.build(document.engine_type, dialect=dialect.syntax, udt=True)
    if any(part.is_type(*_OPEN_ENDED) for part in type.find_all(exp.DataType)):
        return None
    if not type.is_type(exp.DType.ARRAY, exp.DType.STRUCT):
        return None
    is_list = type.is_type(exp.DType.ARRAY)
    own = type.expressions[0] if is_list else type
    parts, depth = dict(_paths(own, ())), _depth(own)
    widths = {path: len(_fields(part)) for path, part in parts.items()}
    is_flat = depth < MAX_DEPTH and all(widths[p] or not _depth(t) for p, t in parts.items())
    return Native(is_list, widths, depth, is_flat)


def _fields(type: exp.DataType) -> dict[str, exp.DataType]:
    return {f.name: f.kind for f in type.expressions if isinstance(f, exp.ColumnDef) and f.kind}


def _paths(type: exp.DataType, path: _Path) -> Iterator[tuple[_Path, exp.DataType]]:
    yield path, type
    for name, inner in _fields(type).items():
        yield from _paths(inner, (*path, name))


def _depth(type: exp.DataType) -> int:
    parts = (p.kind if isinstance(p, exp.ColumnDef) else p for p in type.expressions)
    return max((1 + _depth(part) for part in parts if isinstance(part, exp.DataType)), default=0)


def started(walk: Walk, document: Column, place: int, rows: Expr) -> list[Expr]:
    """Begin a walk with rows that have their `leaf`, their `times`, and the column as `stored`.

    A flat type leaves nothing to open.
    """
    dialect, type = walk.dialect, native(document, walk.dialect)
    assert type
    whole = Address.of_document(document.base)

    def grouped(template: str, **holes: Expr) -> Expr:
        found = fill(dialect.json[template], dialect, rows=build.subquery(rows, "stored"), **holes)
        return build.subquery(found, "groups")

    def as_walked(source: Expr, **given: Expr) -> Expr:
        outputs: dict[str, Expr] = {name: exp.Null() for name in walk.carried}
        outputs |= {"col": build.number(place), "leaf": ref("leaf")}
        outputs["nest"] = build.string_or_null(None)
        outputs["node_type"] = fill(dialect.json["type"], dialect, node=ref("node"))
        return walk.select(outputs | given, source)

    def opened(groups: Expr, address: Address) -> Expr:
        if not type.is_flat:
            return as_walked(groups, **_placed_at(address))
        fields = build.subquery(_fields_of(groups, type, address, dialect), "fields")
        return as_walked(fields, array_id=exp.Null(), **{LONE_KEY: ref(LONE_KEY)})

    if not type.is_list:
        return [opened(grouped("grouped_structs"), whole)]
    key: Expr = build.cast(exp.Null(), exp.DType.TEXT)
    if keys := type.fields_among(KEY_FIELDS):
        key = exp.Dot(this=ref("item"), expression=build.name(keys[0]))
    return [
        as_walked(grouped("grouped_lengths"), node_type=build.string("array"), **_placed_at(whole)),
        opened(grouped("grouped_items", key=key, repeat=build.number(REPEAT)), whole.item()),
    ]


def _placed_at(address: Address) -> dict[str, Expr]:
    return {"above": build.string(address.above), "member": build.string(address.member)}


def _fields_of(groups: Expr, type: Native, address: Address, dialect: Dialect) -> Expr:
    """Take all elements from each `node` in one parse, and group the equal ones."""
    slots = [(*address.key(*path)[:2], width or None) for path, width in type.widths.items()]
    return fill(
        dialect.json["grouped_fields"],
        dialect,
        groups=groups,
        pair_key=_pair_key(type, dialect),
        nodes=fill(dialect.json["nodes_at"], dialect, paths=as_json([*map(pointer, type.widths)])),
        slots=as_json(slots),
    )


def _pair_key(type: Native, dialect: Dialect) -> Expr:
    """Build the key of the item in `node`, if it is a pair. Of several, the greatest counts."""
    is_valued = type.widths[()] == 1 or type.fields_among(VALUE_FIELDS)
    fields = type.fields_among(KEY_FIELDS) if type.is_list and is_valued else []
    keys = [json_paths.read_as("text", ref("node"), (field,), dialect) for field in fields]
    return build.call("GREATEST", *keys) if keys else build.cast(exp.Null(), exp.DType.TEXT)
