"""A short cut for structs and lists: group equal ones as they are stored, and make JSON of few."""

import functools
from typing import NamedTuple

from sqlglot import exp

from sqldecomp.documents.addresses import Address
from sqldecomp.documents.arrays import LONE_KEY, REPEAT
from sqldecomp.documents.walk import Walk, no_nest
from sqldecomp.documents.wrappers import KEY_FIELDS, VALUE_FIELDS
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill

_OPEN_ENDED = (exp.DType.MAP, exp.DType.JSON, exp.DType.VARIANT, exp.DType.UNION)


class Native(NamedTuple):
    """What a column's type says of all its documents."""

    is_list: bool
    depth: int
    """The steps from a struct, or from a list's item, to its deepest value."""
    width: int
    """Its values, where those of a list's items count once."""
    is_flat_list: bool = False
    """It is a list that holds no other."""
    fields: tuple[str, ...] = ()
    """Those of a list's items."""

    @property
    def key_fields(self) -> list[str]:
        return [field for field in self.fields if field.lower() in KEY_FIELDS]

    @property
    def is_valued(self) -> bool:
        """Tell whether an item with a key is a pair."""
        return len(self.fields) == 1 or any(f.lower() in VALUE_FIELDS for f in self.fields)


@functools.cache
def native(document: Column, dialect: Dialect) -> Native | None:
    """Tell a struct or a list whose keys are all in its type, so that none can be data."""
    if "grouped_items" not in dialect.json or document.steps:
        return None
    type = exp.DataType.build(document.engine_type, dialect=dialect.syntax, udt=True)
    if any(part.is_type(*_OPEN_ENDED) for part in type.find_all(exp.DataType)):
        return None
    if type.is_type(exp.DType.STRUCT):
        return Native(False, _depth(type), _width(type))
    if not type.is_type(exp.DType.ARRAY):
        return None
    item = type.expressions[0]
    is_flat = not any(part.is_type(exp.DType.ARRAY) for part in item.find_all(exp.DataType))
    fields = tuple(field.name for field in item.expressions if isinstance(field, exp.ColumnDef))
    return Native(True, _depth(item), _width(item), is_flat, fields)


def _parts(type: exp.DataType) -> list[exp.DataType]:
    parts = (p.kind if isinstance(p, exp.ColumnDef) else p for p in type.expressions)
    return [part for part in parts if isinstance(part, exp.DataType)]


def _depth(type: exp.DataType) -> int:
    return max((1 + _depth(part) for part in _parts(type)), default=0)


def _width(type: exp.DataType) -> int:
    return sum(map(_width, _parts(type))) or 1


def started(walk: Walk, document: Column, place: int, rows: Expr) -> list[Expr]:
    """Begin a walk with rows that have their `leaf`, their `times`, and the column as `stored`."""
    dialect, type = walk.dialect, native(document, walk.dialect)
    assert type
    known: dict[str, Expr] = {"col": build.number(place), "leaf": ref("leaf")}
    carried = {name: known.get(name, exp.Null()) for name in walk.carried}
    whole = Address.of_document(document.base)

    def grouped(template: str, address: Address, given: dict[str, Expr], **holes: Expr) -> Expr:
        found = fill(dialect.json[template], dialect, rows=build.subquery(rows, "stored"), **holes)
        named: dict[str, Expr] = {
            "above": build.string(address.above),
            "member": build.string(address.member),
            "nest": no_nest(),
        }
        kind = fill(dialect.json["type"], dialect, node=ref("node"))
        named["kind"] = build.when(build.is_null(ref("width")), kind, build.string("array"))
        own = {name: value.copy() for name, value in carried.items()}
        return walk.select(own | named | given, build.subquery(found, "groups"))

    if not type.is_list:
        return [grouped("grouped_structs", whole, {})]
    key: Expr = build.cast(exp.Null(), exp.DType.TEXT)
    if type.key_fields:
        key = exp.Dot(this=ref("item"), expression=build.name(type.key_fields[0]))
    lone = {"array_id": exp.Null(), LONE_KEY: _pair_key(type, dialect)} if type.is_flat_list else {}
    return [
        grouped("grouped_lengths", whole, {}),
        grouped("grouped_items", whole.item(), lone, key=key, repeat=build.number(REPEAT)),
    ]


def _pair_key(type: Native, dialect: Dialect) -> Expr:
    """Build the key of the item in `node`, if it is a pair. Of several, the walk takes the last."""
    fields = type.key_fields if type.is_valued else []
    keys = [json_paths.read_as("text", ref("node"), (field,), dialect) for field in fields]
    return build.call("GREATEST", *keys) if keys else exp.Null()
