"""The columns that the keys of a JSON column become."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqldecomp.counting.expand.elements import MAX_PATHS, VALUE_FIELD, Element, Explorer
from sqldecomp.counting.expand.statements import Path
from sqldecomp.counting.expand.walk import walk
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.engines.describe import Described, running_users_sql
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model import limits
from sqldecomp.model.columns import Column, Form, Item, Output, Reading, matching
from sqldecomp.model.outputs.naming import with_lasting_outputs
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.json_paths import can_read, type_family
from sqldecomp.sqlgen.relation import Relation

SCALARS = {"string": Type.TEXT, "number": Type.DECIMAL, "boolean": Type.BOOLEAN}
_JSON_TYPES = ("json", "jsonb", "variant", "object", "super")


def expand(
    session: Session, table: Described, patterns: Sequence[str]
) -> tuple[Described, list[str]]:
    """Put the paths inside these columns in their place, and say what was left out."""
    names = [column.name for column in table.columns]
    wanted = {name for pattern in patterns for name in matching(pattern, names)}
    bases = [column for column in table.columns if column.name in wanted]
    if not bases:
        return table, []
    _check_can_open(bases, session.dialect)
    columns: list[Column] = []
    notes, rows = [], None
    for column in table.columns:
        if column not in bases:
            columns.append(column)
            continue
        with running_users_sql(table.source):
            inside, cut_short, rows = columns_inside(session, table.relation, column)
        if not rows:
            return replace(table, rows=0), []
        if not inside:
            raise InputError(
                f"{column.name} holds no JSON objects with common keys; check --expand"
            )
        if cut_short:
            notes.append(
                f"{column.name} has over {MAX_PATHS:,} paths. Kept the {MAX_PATHS:,} nearest its "
                "top; to use others, pick a part of it in a --query."
            )
        if unread := [c.name for c in inside if not can_read(c, session.dialect)]:
            notes.append(
                f"{session.dialect.title} can't read {listing(unread)}, which stay in the JSON."
            )
        columns += [c for c in inside if c.name not in unread]
    if twice := [name for name, n in Counter(column.name for column in columns).items() if n > 1]:
        raise InputError(f"{listing(twice)} names both a column and a path; rename it in a --query")
    return replace(table, columns=tuple(with_lasting_outputs((), columns, names)), rows=rows), notes


class Inside(NamedTuple):
    columns: list[Column]
    cut_short: bool
    """There were more paths than the limit."""
    rows: int


def columns_inside(
    session: Session, relation: Relation, base: Column, rows_before: int = 0
) -> Inside:
    """Make columns of a JSON column's keys.

    A key needs fewer rows in a tiny table, unless that is a window on one of `rows_before`.
    """

    def floor_of(rows: int) -> int:
        return min(limits.QUOTE_MIN_ROWS, 1 + max(rows, rows_before) // 10)

    if "walk" in session.dialect.json:
        walked = walk(session, relation, base, limits.QUOTE_MIN_ROWS)
        if (floor := floor_of(rows := walked.rows)) < limits.QUOTE_MIN_ROWS:
            walked = walk(session, relation, base, floor)
    else:
        walked, [rows] = None, count_rules(session, relation, [()])
    explorer = Explorer(session, relation, base, floor := floor_of(rows), walked)
    return Inside([*_columns_below(base, explorer.explore(rows), floor)], explorer.cut_short, rows)


def can_open(base: Column, dialect: Dialect) -> bool:
    # Where only values have types, any column may hold JSON.
    return dialect.dynamic_types or type_family(base) in dialect.json_documents


def _check_can_open(bases: Sequence[Column], dialect: Dialect) -> None:
    for base in bases:
        if not can_open(base, dialect):
            raise InputError(
                f"--expand can't open {base.name}, whose type is {base.engine_type}; "
                "cast it to JSON in a --query"
            )


def _columns_below(base: Column, parent: Element, floor: int) -> Iterator[Column]:
    if parent.is_map:
        name = _name(base, parent.path)
        size = name + ("#size" if parent.types["array"] >= floor else "#count")
        yield replace(
            _reading(base, parent, name),
            name=size,
            path=(*parent.path, "*"),
            presence=f"{name}#present" if parent.path else size,
            type=Type.INTEGER,
            reading=Reading.SIZE,
            output=Output(Form.JSON) if parent.path else None,
        )
    for child in parent.children:
        if child.pair_at is None:
            yield from _own_columns(base, child, _name(base, child.path), floor)
            yield from _columns_below(base, child, floor)
        else:
            yield from _pair_columns(base, child, child.pair_at, floor)


def _pair_columns(base: Column, pair: Element, at: int, floor: int) -> Iterator[Column]:
    """Name a pair's commonest value after its key alone, without the fields that wrap it."""
    name = _name(base, (*pair.path[:at], pair.path[-1]))
    valued = [
        element
        for child in pair.children
        if VALUE_FIELD.fullmatch(child.path[-1])
        for element in child.walk()
        if any(element.types[kind] >= floor for kind in (*SCALARS, "array"))
    ]
    if not valued:
        yield from _own_columns(base, pair, name, floor)
        return
    bare = [e for e in valued if all(map(VALUE_FIELD.fullmatch, e.path[at + 2 :]))]
    commonest = max(bare, key=lambda e: e.rows - e.types["null"], default=None)
    for element in valued:
        steps = () if element is commonest else element.path[at + 2 :]
        # The fields of a struct that do not hold the value are null, which tells nothing.
        filled = replace(element, types=element.types - Counter(null=element.types["null"]))
        yield from _own_columns(base, filled, ".".join([name, *map(_escaped, steps)]), floor)


def _own_columns(base: Column, element: Element, name: str, floor: int) -> Iterator[Column]:
    """Make a column for each JSON type that the element often has."""
    types = element.types
    scalars = sorted((t for t in SCALARS if types[t] >= floor), key=lambda t: -types[t])
    is_list = types["array"] >= floor
    first = scalars[0] if scalars else "array" if is_list else None
    # If the first column is ever NULL where the key exists, absence needs a column of its own.
    flagged = first is None or types[first] < element.rows
    presence = f"{name}#present" if flagged else name if scalars else f"{name}#count"
    forms = [element.form(kind) for kind in (*SCALARS, "array") if types[kind]]
    forms += [Form.JSON] * bool(types["object"])
    column = replace(_reading(base, element, name), presence=presence, forms=tuple(forms))
    for kind in scalars:
        own = name if kind == first else f"{name}#{kind}"
        yield replace(column, name=own, type=SCALARS[kind], output=Output(element.form(kind)))
    if is_list:
        array = Output(Form.ARRAY, items=tuple(_items(element, floor)))
        yield replace(
            column, name=f"{name}#count", type=Type.INTEGER, reading=Reading.COUNT, output=array
        )
    if flagged:
        whole = Output(Form.JSON) if not (first or element.is_map) and _is_opaque(element) else None
        yield replace(
            column, name=presence, type=Type.BOOLEAN, reading=Reading.PRESENCE, output=whole
        )


def _is_opaque(element: Element) -> bool:
    """Tell an element that has values, but no keys that would show them."""
    return not element.children and element.types["null"] < element.rows


def _items(array: Element, floor: int) -> Iterator[Item]:
    for element in array.item.walk() if array.item else ():
        path, types = element.path[len(array.path) + 2 :], element.types
        kinds = sorted(
            (t for t in (*SCALARS, "array") if types[t] >= floor), key=lambda t: -types[t]
        )
        yield from (Item(path, element.form(kind)) for kind in kinds)
        if not kinds and _is_opaque(element):
            yield Item(path, Form.JSON)


def _reading(base: Column, element: Element, group: str) -> Column:
    return replace(
        base, path=element.path, pair_at=element.pair_at, group=group, loose=False, composite=False
    )


def _name(base: Column, path: Path) -> str:
    return ".".join([base.name, *map(_escaped, path)])


def _escaped(key: str) -> str:
    """Keep a dot inside a key from passing for a step of the path."""
    return key.replace("\\", "\\\\").replace(".", "\\.").replace("#", "\\#")


def hints(columns: Sequence[Column], dialect: Dialect) -> list[str]:
    """Point to --expand where a JSON column is used whole."""
    return [
        f"{column.name} holds JSON. --expand {shlex.quote(column.name)} uses its keys as columns."
        for column in columns
        if not column.path and type_family(column) in dialect.json_documents.keys() & _JSON_TYPES
    ]
