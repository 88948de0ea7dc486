"""A whole tree file: what people decide at the top, and the figures below."""

from dataclasses import replace
from datetime import date
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, field

from sqldecomp.model.columns import Column
from sqldecomp.model.history import Repeats
from sqldecomp.model.paths import read_name
from sqldecomp.model.tree import Cost, Sample
from sqldecomp.model.tree_file import Json
from sqldecomp.model.tree_file.figures import SavedFigures
from sqldecomp.model.tree_file.rules import SavedRule
from sqldecomp.model.values import parse

AS_THE_TREE_HAS_THEM = (
    *("method", "options", "min_size", "set_aside", "estimated", "sample", "cost", "checksum"),
    *("notes", "waiting", "repeats"),
)
_SAVED_AS = {"role": "kind", "role_given": "kind_given"}
_NOT_SAVED = ("collation", "in_document", "deep", "flat")
_ONLY_IF_SET = ("stray_paths", "decodes", "quotes_numbers")


class SavedTime(Struct):
    column: str
    layout: str


class SavedTree(Struct, kw_only=True, omit_defaults=True):
    """Its `basis`, `kind_column`, `rows` and `homogeneity` are for other programs to read."""

    format: int
    method: str
    options: Json
    min_size: int
    source: Json
    basis: Any
    kind_column: Any
    time: SavedTime | None = None
    rules: list[SavedRule]
    set_aside: dict[str, str]
    # From here on, each count may change any line.
    rows: Any = None
    homogeneity: Any = None
    estimated: bool
    sample: Sample | None
    cost: Cost | None
    checksum: str | None
    notes: list[str]
    waiting: tuple[str, ...] = ()
    first_day: date | None = None
    sliced: bool = False
    repeats: Repeats | None = None
    segments: list[SavedFigures]
    branches: list[SavedFigures]
    columns: Annotated[list[Json], Meta(min_length=1)]
    measured: list[Json] = field(default_factory=list)


def saved_column(column: Column) -> Json:
    texts = {name: [value.text for value in getattr(column, name)] for name in ("nulls", "edges")}
    return {
        _SAVED_AS.get(name, name): value
        for name, value in (vars(column) | texts).items()
        if name not in _NOT_SAVED and (value or name not in _ONLY_IF_SET)
    }


def read_column(data: Json) -> Column:
    renamed = {name: data[saved] for name, saved in _SAVED_AS.items() if saved in data}
    column = convert(data | renamed | {"edges": (), "nulls": ()}, Column)
    edges, nulls = (
        tuple(parse(column.type, text) for text in convert(data.get(key, []), list[str]))
        for key in ("edges", "nulls")
    )
    flat = column.flat if column.path else read_name(column.name)
    return replace(column, edges=edges, nulls=nulls, flat=flat)
