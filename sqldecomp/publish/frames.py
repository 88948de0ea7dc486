"""Trees and data frames: each row's segment, and the segments as rows."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from sqlglot import exp

from sqldecomp.engines.describe import columns_of
from sqldecomp.engines.resources import NO_LIMITS
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, InputError
from sqldecomp.model import paths
from sqldecomp.model.columns import WHOLE, Column, Part, Reading
from sqldecomp.model.facts import own_columns
from sqldecomp.model.names import unused
from sqldecomp.model.read_options import NO_OPTIONS, Earlier
from sqldecomp.model.rules import columns_read
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import FLOATS, NUMBERS, Type
from sqldecomp.prose import listing
from sqldecomp.sources.connections import open_to_read
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.predicates import route
from sqldecomp.sqlgen.relation import Relation

_LABEL = "segment"
_TABLE = "frame"


def segments_frame(tree: Tree) -> Any:
    try:
        pandas = import_module("pandas")
    except ImportError:
        raise InputError("to_frame needs pandas; pip install pandas") from None
    return pandas.DataFrame(
        {
            "name": leaf.name,
            "rows": leaf.rows,
            "share": leaf.rows / tree.rows,
            "homogeneity": leaf.homogeneity,
            "own": [column.name for column in own_columns(tree, leaf)],
            "where": leaf.where,
            "parent": leaf.parent and leaf.parent.name,
            "rest": leaf.rest,
        }
        for leaf in tree.segments
    )


def labels(tree: Tree, frame: Any) -> Any:
    """Return the labels as a column of the frame's own library."""
    pandas, polars, arrow = map(sys.modules.get, ("pandas", "polars", "pyarrow"))
    if pandas and isinstance(frame, pandas.DataFrame | pandas.Series):
        return pandas.Series(_names(tree, frame), index=frame.index, name=_LABEL, dtype=object)
    if polars and isinstance(frame, polars.DataFrame | polars.LazyFrame):
        return polars.Series(_LABEL, _names(tree, frame.lazy().collect()), dtype=polars.String)
    if arrow and isinstance(frame, arrow.Table):
        return arrow.array(_names(tree, frame), arrow.string())
    raise InputError(
        f"label takes a pandas, Polars or Arrow table, not {type(frame).__name__}; "
        "views labels the rows of a database"
    )


def _names(tree: Tree, frame: Any) -> list[str | None]:
    with open_to_read(frame, _TABLE, NO_OPTIONS, Earlier(), None, NO_LIMITS) as opened:
        statement = _labelling(opened.session, tree)
        try:
            found = opened.session.fetch(statement)
        except DatabaseError as error:
            raise InputError(
                f"the rules can't run on this frame ({error}); "
                "give it the columns and types of the tree's table"
            ) from None
    names = [leaf.name for leaf in tree.segments]
    return [None if number is None else names[number] for (number,) in found]


def _labelling(session: Session, tree: Tree) -> Expr:
    """Build the query for each row's segment, by its number and in the frame's order."""
    dialect = session.dialect
    frame = Relation(dialect, build.table(_TABLE))
    given = {dialect.folded(column.name): column for column in columns_of(session, frame)}
    needed = columns_read(tuple(clause for node in tree.nodes for clause in node.test))
    keys: dict[str, Column | Expr | None] = {}
    if paths.DOCUMENT not in given:
        keys = {
            c.name: _key(c, given, session) for c in tree.ruled_columns if c.base == paths.DOCUMENT
        }
    missing = [n for n in needed if dialect.folded(n) not in given and n != paths.DOCUMENT]
    if missing := missing + [name for name, found in keys.items() if found is None]:
        raise InputError(f"the frame has no {listing(missing)}, which the rules test; add that")

    values = {key: build.named(build.column(c.name), c.name) for key, c in given.items()}
    columns = {}
    for saved in tree.ruled_columns:
        if isinstance(found := keys.get(saved.name), Column):
            columns[saved.name] = found
            continue
        if found is not None:
            own = unused("sqldecomp_key", values)
            values[own] = build.named(found, own)
            columns[saved.name] = Column(
                name=own, base=own, presence=own, group=own, type=saved.type, engine_type=""
            )
            continue
        now = given[key := dialect.folded(saved.base)]
        if saved.path:
            columns[saved.name] = replace(saved, engine_type=now.engine_type)
        else:
            columns[saved.name] = replace(saved, composite=False)
            values[key] = build.named(_as_saved(now, saved, session), now.name)
    root = tree.root.copy()
    root.rebind(columns)

    # A subquery in the user's SQL becomes a join, which keeps no order.
    place = unused("sqldecomp_place", given)
    numbered = [*values.values(), build.alias(exp.Window(this=exp.RowNumber()), place)]
    alias = exp.TableAlias(this=build.name(tree.source.table))
    rows = Relation.of(tree.source, dialect, exp.Subquery(this=frame.select(numbered), alias=alias))
    numbers: dict[Any, Expr] = {leaf: build.number(n) for n, leaf in enumerate(root.leaves())}
    label = build.when(rows.where(), route(root, numbers, dialect))
    return build.select([label], rows.table, order=[build.ascending(build.ref(place))])


def _key(saved: Column, given: Mapping[str, Column], session: Session) -> Column | Expr | None:
    """Read a key of records from a frame that has their flat columns, or their nested values."""

    def column(steps: paths.Steps, ending: str = "") -> Column | None:
        names = (session.dialect.folded(stem + ending) for stem in paths.stems(steps))
        return next((given[name] for name in names if name in given), None)

    steps, at = saved.steps, saved.pair_at
    flat = steps if at is None else (*steps[:at], steps[at + 1])
    flat = flat[:-1] if flat[1:] and flat[-1] == paths.OWN_VALUE else flat
    if saved.reading is Reading.PRESENCE:
        inside = [
            c for c in given.values() if c is column(flat) or c.flat.steps[: len(flat)] == flat
        ]
        if own := [*filter(None, [column(flat, Part.PRESENT)])] or inside:
            filled = build.any_of([build.not_null(build.column(c.name)) for c in own])
            return build.when(filled, exp.true())
    ending = {Reading.VALUE: "", Reading.SIZE: f".{paths.SIZE}"}.get(saved.reading, Part.COUNT)
    if saved.reading is not Reading.PRESENCE and (now := column(flat, ending)) and not now.nested:
        return _as_saved(now, saved, session)
    for end in range(len(steps) if at is None else at, 0, -1):
        if now := column(steps[:end]):
            whole = end == len(saved.path) and saved.reading is Reading.COUNT
            if not (saved.path[end:] or whole):
                return _as_saved(now, saved, session)
            return replace(
                saved,
                base=now.name,
                engine_type=now.engine_type,
                path=saved.path[end:] or WHOLE,
                reading=Reading.LENGTH if whole else saved.reading,
                pair_at=None if at is None else at - end,
                decodes=tuple(n - end for n in saved.decodes if n >= end),
            )
    return None


def _as_saved(now: Column, saved: Column, session: Session) -> Expr:
    """Give a column the tree's type: pandas holds dates as text, and an empty column as floats."""
    value, types = build.column(now.name), session.dialect.column_types
    numbers = {now.type, saved.type} <= NUMBERS and saved.type is not Type.FLOAT32
    if now.type is saved.type or numbers or saved.type not in types:
        return value
    cast = exp.Cast(this=value, to=exp.DataType.build(types[saved.type], session.dialect.name))
    if now.type in FLOATS and saved.type is Type.TEXT:
        # One missing value makes floats of codes such as 10115.
        return build.call("REGEXP_REPLACE", cast, build.string(r"\.0$"), build.string(""))
    return cast
