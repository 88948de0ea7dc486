"""The columns that the keys of a JSON column become."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sqldecomp.counting import sampling
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.engines.describe import Described, running_users_sql
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.model import limits
from sqldecomp.model.columns import Column, Reading, matching
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.json_paths import type_family
from sqldecomp.sqlgen.projection import members
from sqldecomp.sqlgen.relation import Relation

Path = tuple[str, ...]
_SCALARS = {"string": Type.TEXT, "number": Type.DECIMAL, "boolean": Type.BOOLEAN}


def path_columns(
    base: Column, path: Path, types: Mapping[str, int], floor: int
) -> Iterator[Column]:
    """One element's columns, given the rows in which it has each JSON type."""
    # A dot inside a key must not pass for a step of the path.
    keys = [key.replace("\\", "\\\\").replace(".", "\\.").replace("#", "\\#") for key in path]
    name = ".".join([base.name, *keys])
    scalars = sorted((t for t in _SCALARS if types.get(t, 0) >= floor), key=lambda t: -types[t])
    is_list = types.get("array", 0) >= floor
    first = scalars[0] if scalars else "array" if is_list else None
    # If the first column is ever NULL where the key exists, absence needs a column of its own.
    flagged = first is None or types[first] < sum(types.values())
    presence = f"{name}#present" if flagged else name if scalars else f"{name}#count"
    element = replace(base, path=path, presence=presence, group=name, loose=False, composite=False)
    for kind in scalars:
        yield replace(
            element, name=name if kind == first else f"{name}#{kind}", type=_SCALARS[kind]
        )
    if is_list:
        yield replace(element, name=f"{name}#count", type=Type.INTEGER, reading=Reading.COUNT)
    if flagged:
        yield replace(element, name=presence, type=Type.BOOLEAN, reading=Reading.PRESENCE)


MAX_PATHS = 1000
MAX_DEPTH = 8
_MAX_ROWS = 8 * (MAX_PATHS + 1)  # a path has a row for each of its types
_JSON_TYPES = ("json", "jsonb", "variant", "object")
_NUMBERS = ("bigint", "ubigint", "integer", "decimal", "double")
_TYPE_NAMES = {"varchar": "string"} | dict.fromkeys(_NUMBERS, "number")


def expand(session: Session, table: Described, patterns: Sequence[str], exact: bool) -> Described:
    """The table, with the paths inside these columns in their place."""
    names = [column.name for column in table.columns]
    wanted = {name for pattern in patterns for name in matching(pattern, names)}
    bases = [column for column in table.columns if column.name in wanted]
    if not bases:
        return table
    if not session.dialect.json:
        raise InputError(
            f"--expand is not available on {session.dialect.title}; select the keys in a --query"
        )
    for base in bases:
        if type_family(base) not in session.dialect.json_documents:
            raise InputError(
                f"--expand can't open {base.name}, whose type is {base.engine_type}; "
                "cast it to JSON in a --query"
            )
    relation = table.relation
    with running_users_sql(table.source):
        [rows] = count_rules(session, relation, [()])
    if not exact and (size := sampling.sample_size(rows, 1)):
        relation, rows = sampling.draw(session, table, bases, size, rows), size
    # Rarer keys are left alone: they may be data, such as the ids in a map.
    floor = max(
        math.ceil(rows * limits.QUOTE_MIN_SHARE), min(limits.QUOTE_MIN_ROWS, 1 + rows // 10)
    )

    columns: list[Column] = []
    for column in table.columns:
        if column not in bases or not rows:
            columns.append(column)
            continue
        found = sorted(_paths(session, relation, column, floor).items())
        inside = [c for path, types in found for c in path_columns(column, path, types, floor)]
        if not inside:
            raise InputError(
                f"{column.name} holds no JSON objects with common keys; check --expand"
            )
        columns += inside
    if twice := [name for name, n in Counter(column.name for column in columns).items() if n > 1]:
        raise InputError(f"{listing(twice)} names both a column and a path; rename it in a --query")
    return replace(table, columns=tuple(columns))


def _paths(
    session: Session, relation: Relation, base: Column, floor: int
) -> dict[Path, Counter[str]]:
    """The rows in which each common path has each JSON type."""
    paths: dict[Path, Counter[str]] = {}
    for depth in range(1, MAX_DEPTH + 1):
        rows = session.query(relation, members(relation, base, depth, floor, _MAX_ROWS))
        if len({*paths, *(tuple(row[2:]) for row in rows)}) > MAX_PATHS:
            raise InputError(
                f"{base.name} has over {MAX_PATHS:,} common paths; pick a part of it in a --query"
            )
        for count, kind, *path in rows:
            if not any("\0" in key for key in path):
                kind = _TYPE_NAMES.get(kind.lower(), kind.lower())
                paths.setdefault(tuple(path), Counter())[kind] += count
        if not any(kind.lower() == "object" and count >= floor for count, kind, *_ in rows):
            break
    return paths


def hints(columns: Sequence[Column], dialect: Dialect) -> list[str]:
    """Point to --expand where a JSON column is used whole."""
    return [
        f"{column.name} holds JSON. --expand {shlex.quote(column.name)} uses its keys as columns."
        for column in columns
        if not column.path and type_family(column) in dialect.json_documents.keys() & _JSON_TYPES
    ]
