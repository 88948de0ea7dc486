"""Telling a column's role from its counts. docs/methods.md states the same rules in words."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

from sqldecomp.counting.cells.leaves import Leaves
from sqldecomp.counting.cells.scans import Scan
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.bins import Cut, histogram_edges
from sqldecomp.counting.survey.values import MAX_LABEL_LENGTH, MAX_TYPES, values
from sqldecomp.documents import casts
from sqldecomp.documents.choosing import Meaning
from sqldecomp.errors import InputError, unsteady
from sqldecomp.model.columns import Column, Part, Role, by_column
from sqldecomp.model.limits import QUOTE_MIN_SHARE
from sqldecomp.model.names import name_words
from sqldecomp.model.paths import WRAPPERS, last_steps, plain_name
from sqldecomp.model.personal.columns import holds_personal_values
from sqldecomp.model.personal.forms import VERSIONED
from sqldecomp.model.personal.kind_names import (
    are_class_names,
    has_stray_paths,
    holds_kind_names,
    is_named_for_kinds,
)
from sqldecomp.model.privacy import may_be_edge, may_quote
from sqldecomp.model.tree import Node
from sqldecomp.model.values import NUMBERS, ORDERED, TIMES, Type, Value
from sqldecomp.sqlgen.build import Expr

MAX_CODES = 50
"""A column named like a key is still a category up to this many values."""
_ROWS_PER_EVENT_TYPE = 10
_NEARLY_ALL = 0.9
_KEY_WORDS = frozenset({"id", "uid", "uuid", "guid", "key", "pk", "fk", "sk", "code", "zip"})
_TYPE_WORDS = frozenset({"type", "kind", "category", "status", "reason"})
_HAPPENINGS = frozenset({"event", "action", "activity", "op", "operation", "error"})
_SERIAL = re.compile(r"[A-Z]{0,4}[ #/-]?\d[\d-]*")


@dataclass(frozen=True, kw_only=True)
class Survey:
    """One column's counts over the table, or over a sample of it."""

    present: int
    distinct: int
    common: Mapping[Value, int]
    """Values that at least 0.5% of the rows share, and at least two, in the column's order."""
    span: int = 0
    """For integers: how many lie from the least to the greatest."""
    characters: int = 0
    with_space: int = 0
    with_address: int = 0
    with_bracket: int = 0
    """Texts that start as a JSON object or array does."""
    cuts: tuple[Cut, ...] = ()
    personal: bool = False
    """By its name or its values, whatever role --as gave it."""
    names_kinds: Callable[[], bool] = field(default=lambda: False, compare=False)
    """Tells whether its values could name kinds, once the odd ones are left out. That is slow."""
    stray_paths: bool = False


def role_of(column: Column, survey: Survey) -> Role:
    """Tell the role from the counts and the name, before the values themselves are judged."""
    if column.type is Type.TEXT and survey.characters > MAX_LABEL_LENGTH * survey.present:
        return Role.FREE_TEXT
    if survey.distinct <= 1:
        return Role.CONSTANT
    if column.type in TIMES:
        return Role.TIME
    if column.type is Type.BOOLEAN:
        return Role.CATEGORY
    all_distinct = survey.distinct == survey.present
    if _may_be_code(column) and holds_types(column, survey):
        return Role.CATEGORY
    keyed = _is_keyed(column)
    if keyed and (all_distinct or survey.distinct > MAX_CODES):
        return Role.IDENTIFIER
    if column.type in NUMBERS:
        # Values drawn at random from the span would have repeated about n² / 2·span times.
        if all_distinct and survey.present**2 >= 10 * survey.span > 0:
            return Role.IDENTIFIER
        return Role.CATEGORY if keyed or survey.distinct == 2 else Role.NUMBER
    if not all_distinct and _repeats_enough(column, survey):
        return Role.CATEGORY
    return Role.FREE_TEXT if 2 * survey.with_space > survey.present else Role.IDENTIFIER


def _holds_epochs(column: Column, seen: Iterable[Value]) -> bool:
    """Tell numbers whose name and range both say that they count time since 1970."""
    wrappers = {WRAPPERS[step] for step in column.path[-2:] if step in WRAPPERS}
    if column.type not in NUMBERS or not Meaning.of(last_steps(column)[-1], wrappers).time:
        return False
    # 0 and -1 stand for never.
    sizes = [size for v in seen if not v.is_nan and (size := v.magnitude()) not in (0, -1)]
    return bool(sizes) and sum(map(casts.is_epoch, sizes)) >= _NEARLY_ALL * len(sizes)


def _may_be_code(column: Column) -> bool:
    # JSON has one type for all numbers.
    return column.type in (Type.INTEGER, Type.TEXT, Type.UUID) or bool(column.path)


def _is_keyed(column: Column) -> bool:
    named = bool(_KEY_WORDS & {*name_words(plain_name(column))[-1:]})
    return named and (_may_be_code(column) or column.part is Part.MEAN)


def holds_types(column: Column, survey: Survey) -> bool:
    """Tell values that repeat under a name such as `event_code` or `PostTypeId`."""
    if 2 * survey.distinct > min(survey.present, 2 * MAX_TYPES):
        return False
    *_, before, last = "", "", *name_words(plain_name(column))
    if last in ("id", "key", "no", "num"):
        # An `event_id` mostly names one event, but in a Windows log its type.
        recurs = _ROWS_PER_EVENT_TYPE * survey.distinct <= survey.present
        return before in _TYPE_WORDS or (before in _HAPPENINGS and recurs)
    return (before if last in ("code", "name") else last) in _TYPE_WORDS | _HAPPENINGS


def asked_roles(columns: Sequence[Column], given: Mapping[str, str]) -> dict[str, Role]:
    """The roles that --as gives to these columns."""
    asked = by_column(given, [column.name for column in columns])
    return {c.name: _asked_role(c, asked[c.name]) for c in columns if c.name in asked}


def _asked_role(column: Column, asked: str) -> Role:
    if asked not in (Role.CATEGORY, Role.NUMBER, Role.TIME, Role.IDENTIFIER):
        raise InputError(
            f"bad --as {column.name}={asked}; write time, identifier, category or number"
        )
    if asked == Role.NUMBER and column.type not in ORDERED:
        raise InputError(
            f"--as can't make a number of {column.name}, whose type is {column.engine_type}; "
            "cast it in a --query"
        )
    return Role(asked)


def confirmed(column: Column, root: Node) -> Column:
    """The column, unless it was constant only in the sample."""
    tally = root.tallies[column.name]
    constant = tally.present in (0, 1, tally.top, *tally.values.values())
    # Too few rows to have their value named can't show that it is one; a flag's always is.
    if column.role is not Role.CONSTANT or constant or column.is_flag:
        return column
    if holds_personal_values(column, tally.values, distinct=tally.present):
        return replace(column, role=Role.IDENTIFIER)
    return replace(column, role=Role.TIME if column.type in TIMES else Role.CATEGORY)


def _repeats_enough(column: Column, survey: Survey) -> bool:
    if survey.distinct > max(survey.present / 2, 5):
        return False
    most = MAX_TYPES if column.type is Type.TEXT else MAX_CODES
    return survey.distinct <= most or 5 * sum(survey.common.values()) >= survey.present


def survey(
    counter: SqlCounter, forced: Mapping[str, Role], *, drawn: bool = False
) -> tuple[dict[Column, Survey], int]:
    """Return the columns with their roles and bins, what was found of each, and the rows.

    If the rows were `drawn`, the counter knows their number only roughly.
    """
    leaves = Leaves.under(root := Node(), [root])
    floor = common_floor(counter.rows // 2 if drawn else counter.rows)
    sizes = set() if drawn else {counter.rows}
    found: dict[Column, list[_Row]] = {column: [] for column in counter.columns}
    keys = {c: most for c in counter.columns if (most := _labels_of_key(c, forced)) is not None}
    tags = {c for c in counter.columns if _may_be_tag(c) and c.name not in forced}

    def statement(scan: Scan) -> Expr:
        return values(counter.relation, scan, leaves, floor, keys, tags)

    figures = _Row._fields.index("text")
    for scan, rows in counter.scanned(counter.planner(leaves).scans(counter.columns), statement):
        for place, *row in rows:
            own = figures + 2 * scan.channel_at[place]
            found.setdefault(scan.columns[place], []).append(
                _Row(*row[:figures], *row[own : own + 2])
            )
        sizes.add(sum(int(_Row(*row[1 : figures + 3]).n) for row in rows if row[0] == 0))
    if len(sizes) > 1:
        raise unsteady()
    size = sizes.pop()
    surveyed = (_surveyed(c, found[c], size, forced.get(c.name), counter) for c in counter.columns)
    return dict(surveyed), size


class _Row(NamedTuple):
    """A row of the statement `values`, with the texts of its own channel."""

    below: int | None
    cut: int
    n: int
    present: int
    distinct: int
    characters: float | None
    with_space: int
    with_address: int
    with_bracket: int
    span: float | None
    text: object
    next_text: object


def _may_be_tag(column: Column) -> bool:
    return column.type is Type.TEXT and is_named_for_kinds(column)


def as_tag(column: Column, found: Survey) -> tuple[Column, Survey]:
    """Judge a column that names kinds value by value, so that odd ones don't cost it the others."""
    if column.role_given or not found.names_kinds():
        return column, found
    column = replace(column, role=Role.CATEGORY, stray_paths=found.stray_paths)
    common = {value: rows for value, rows in found.common.items() if may_quote(column, value)}
    return column, replace(found, common=common, personal=False)


def _labels_of_key(column: Column, forced: Mapping[str, Role]) -> int | None:
    """For a column that is known as a key: up to how many values it may yet be a category.

    Past that, its rare values are of no use, and stay in the database.
    """
    if role := forced.get(column.name):
        return 0 if role in (Role.IDENTIFIER, Role.FREE_TEXT) else None
    if not _is_keyed(column):
        return None
    return (
        MAX_TYPES
        if holds_types(column, Survey(present=MAX_TYPES, distinct=1, common={}))
        else MAX_CODES
    )


def common_floor(rows: int) -> int:
    return max(2, math.ceil(rows * QUOTE_MIN_SHARE))


def _surveyed(
    column: Column, rows: Sequence[_Row], size: int, asked: Role | None, counter: SqlCounter
) -> tuple[Column, Survey]:
    floor, value = common_floor(size), partial(counter.value, column)
    shown = sorted((row for row in rows if row.below is not None), key=lambda row: row.below or 0)
    span = max((float(row.span) for row in rows if row.span is not None), default=-1)
    found = Survey(
        present=sum(int(row.present) for row in rows),
        distinct=sum(int(row.distinct) for row in rows),
        common={value(row.text): int(row.n) for row in shown if row.n >= floor},
        span=int(span + 1) if column.type is Type.INTEGER else 0,
        characters=sum(int(row.characters or 0) for row in rows),
        with_space=sum(int(row.with_space) for row in rows),
        with_address=sum(int(row.with_address) for row in rows),
        with_bracket=sum(int(row.with_bracket) for row in rows),
    )
    epochs = Role.TIME if _holds_epochs(column, (value(row.text) for row in shown)) else None
    role = asked or epochs or role_of(column, found)
    column = replace(column, role=role, role_given=asked is not None)
    if column.role in (Role.NUMBER, Role.TIME):
        cuts = (Cut(r.below or 0, value(r.text), value(r.next_text)) for r in shown if r.cut)
        found = replace(found, cuts=tuple(cuts))
    # Labels that are too rare to be common are judged too, since a kind's name may quote them.
    labels = {value(row.text): int(row.n) for row in shown if column.type is Type.TEXT}
    if column.type is Type.TEXT and (is_named_for_kinds(column) or not _is_keyed(column)):
        names = cache(partial(holds_kind_names, column, labels, found.present, found.distinct))
        found = replace(found, names_kinds=names, stray_paths=has_stray_paths(labels))
    if not asked and (_may_be_tag(column) or are_class_names(labels)) and found.names_kinds():
        return as_tag(column, found)
    return _judged(column, found, labels if column.role is Role.CATEGORY else {})


def _judged(column: Column, found: Survey, repeated: Mapping[Value, int]) -> tuple[Column, Survey]:
    """Make an identifier of a column whose values are personal or serial, and bin the others."""
    seen = {**{cut.low: 1 for cut in found.cuts}, **repeated, **found.common}
    versioned = 2 * sum(bool(VERSIONED.search(value.text)) for value in seen) > len(seen)
    personal = (2 * found.with_address > found.present and not versioned) or (
        found.present > 0 and holds_personal_values(column, seen, found.distinct)
    )
    withheld = personal or _are_serials(column, found, seen)
    if withheld and not column.role_given:
        column, found = replace(column, role=Role.IDENTIFIER), replace(found, cuts=())
    common = {v: n for v, n in found.common.items() if not column.quotable or may_quote(column, v)}
    edges = tuple(e for e in histogram_edges(found.cuts, found.present) if may_be_edge(column, e))
    return replace(column, edges=edges), replace(found, common=common, personal=personal)


def _are_serials(column: Column, found: Survey, seen: Mapping[Value, int]) -> bool:
    """Tell many evenly spread values such as T-1042, which repeat as labels do but are none."""
    skewed = max(seen.values(), default=0) * found.distinct >= 5 * found.present
    if column.type is not Type.TEXT or found.distinct <= MAX_CODES or skewed:
        return False
    serials = sum(bool(_SERIAL.fullmatch(value.text)) for value in seen)
    return 2 * serials > len(seen) and not holds_types(column, found)
