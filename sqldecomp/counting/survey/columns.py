"""Telling a column's kind from its counts. docs/methods.md states the same rules in words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sqldecomp.batches import batched
from sqldecomp.counting.sql_counter import SqlCounter, distinct_values
from sqldecomp.counting.survey import statements
from sqldecomp.counting.survey.bins import CUTS, Cut, histogram_edges
from sqldecomp.counting.tally.cells import NULL_BIN
from sqldecomp.errors import InputError, unsteady
from sqldecomp.model.columns import Column, Kind, by_column
from sqldecomp.model.names import name_words
from sqldecomp.model.paths import flagged, plain_name
from sqldecomp.model.personal.columns import holds_personal_values
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.tree import Node
from sqldecomp.model.values import NUMBERS, ORDERED, TIMES, Type, Value
from sqldecomp.progress import Progress
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.values import is_fetched_whole

MAX_CODES = 50
"""A column named like a key is still a category up to this many values."""
MAX_TYPES = 1200
"""Labels, and codes named like a type, are a category up to this many values, however spread."""
MAX_LABEL_LENGTH = 80
_ROWS_PER_EVENT_TYPE = 10
_MOST_JUDGED = 300
_SHAPES_PER_STATEMENT = 300
_CUTS_PER_STATEMENT = 12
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
    cuts: tuple[Cut, ...] = ()
    personal: bool = False
    """By its name or its values, whatever kind --as gave it."""


def kind_of(column: Column, survey: Survey) -> Kind:
    """Tell the kind from the counts and the name, before the values themselves are judged."""
    if column.type is Type.TEXT and survey.characters > MAX_LABEL_LENGTH * survey.present:
        return Kind.FREE_TEXT
    if survey.distinct <= 1:
        return Kind.CONSTANT
    if column.type in TIMES:
        return Kind.TIME
    if column.type is Type.BOOLEAN:
        return Kind.CATEGORY
    all_distinct = survey.distinct == survey.present
    # JSON has one type for all numbers.
    whole = column.type in (Type.INTEGER, Type.TEXT, Type.UUID) or bool(column.path)
    if whole and holds_types(column, survey):
        return Kind.CATEGORY
    last_word = name_words(plain_name(column))[-1:]
    keyed = bool(_KEY_WORDS & {*last_word}) and (whole or column.name.endswith("#mean"))
    if keyed and (all_distinct or survey.distinct > MAX_CODES):
        return Kind.IDENTIFIER
    if column.type in NUMBERS:
        # Values drawn at random from the span would have repeated about n² / 2·span times.
        if all_distinct and survey.present**2 >= 10 * survey.span > 0:
            return Kind.IDENTIFIER
        return Kind.CATEGORY if keyed or survey.distinct == 2 else Kind.NUMBER
    if not all_distinct and _repeats_enough(column, survey):
        return Kind.CATEGORY
    return Kind.FREE_TEXT if 2 * survey.with_space > survey.present else Kind.IDENTIFIER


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


def asked_kinds(columns: Sequence[Column], given: Mapping[str, str]) -> dict[str, Kind]:
    """The kinds that --as gives to these columns."""
    asked = by_column(given, [column.name for column in columns])
    return {c.name: _asked_kind(c, asked[c.name]) for c in columns if c.name in asked}


def _asked_kind(column: Column, asked: str) -> Kind:
    if asked not in (Kind.CATEGORY, Kind.NUMBER, Kind.IDENTIFIER):
        raise InputError(f"bad --as {column.name}={asked}; write identifier, category or number")
    if asked == Kind.NUMBER and column.type not in ORDERED:
        raise InputError(
            f"--as can't make a number of {column.name}, whose type is {column.engine_type}; "
            "cast it in a --query"
        )
    return Kind(asked)


def confirmed(column: Column, root: Node) -> Column:
    """The column, unless it was constant only in the sample."""
    tally = root.tallies[column.name]
    constant = tally.present in (0, 1, tally.top, *tally.values.values())
    # Too few rows to have their value named can't show that it is one; a flag's always is.
    if column.kind is not Kind.CONSTANT or constant or flagged(column):
        return column
    if holds_personal_values(column, tally.values, distinct=tally.present):
        return replace(column, kind=Kind.IDENTIFIER)
    return replace(column, kind=Kind.TIME if column.type in TIMES else Kind.CATEGORY)


def _repeats_enough(column: Column, survey: Survey) -> bool:
    if survey.distinct > max(survey.present / 2, 5):
        return False
    most = MAX_TYPES if column.type is Type.TEXT else MAX_CODES
    return survey.distinct <= most or 5 * sum(survey.common.values()) >= survey.present


def survey(counter: SqlCounter, forced: Mapping[str, Kind]) -> dict[Column, Survey]:
    """The counter's columns, now with their kinds and bins, and what was found of each."""
    root = Node()
    tallies = counter.tally_rows(root, [root])
    if any(sum(row.rows[0] for row in rows) != counter.rows for rows in tallies.values()):
        raise unsteady()
    shapes = _shapes(counter)
    surveys: dict[Column, Survey] = {}
    for column in counter.columns:
        rows = [row for row in tallies[column] if row.bin != NULL_BIN]
        found = Survey(
            present=sum(row.rows[0] for row in rows),
            distinct=distinct_values(rows),
            common={counter.value(column, r.text): r.rows[0] for r in rows if r.text is not None},
            cuts=(),
            personal=False,
            **shapes.get(column, {}),
        )
        kind = forced.get(column.name) or kind_of(column, found)
        surveys[replace(column, kind=kind, kind_given=column.name in forced)] = found

    cuts, repeated = _cuts(counter, surveys), _repeated_values(counter, surveys)
    return dict(
        _judged(column, replace(found, cuts=tuple(cuts.get(column, ()))), repeated.get(column, {}))
        for column, found in surveys.items()
    )


def _judged(column: Column, found: Survey, repeated: Mapping[Value, int]) -> tuple[Column, Survey]:
    """Make an identifier of a column whose values are personal or serial, and bin the others."""
    seen = {**{cut.low: 1 for cut in found.cuts}, **repeated, **found.common}
    personal = 2 * found.with_address > found.present or (
        found.present > 0 and holds_personal_values(column, seen, found.distinct)
    )
    withheld = personal or _are_serials(column, found, seen)
    if withheld and not column.kind_given:
        column, found = replace(column, kind=Kind.IDENTIFIER), replace(found, cuts=())
    common = {v: n for v, n in found.common.items() if not column.quotable or may_quote(column, v)}
    edges = histogram_edges(found.cuts, found.present)
    return replace(column, edges=edges), replace(found, common=common, personal=personal)


def _are_serials(column: Column, found: Survey, seen: Mapping[Value, int]) -> bool:
    """Tell many evenly spread values such as T-1042, which repeat as labels do but are none."""
    skewed = max(seen.values(), default=0) * found.distinct >= 5 * found.present
    if column.type is not Type.TEXT or found.distinct <= MAX_CODES or skewed:
        return False
    serials = sum(bool(_SERIAL.fullmatch(value.text)) for value in seen)
    return 2 * serials > len(seen) and not holds_types(column, found)


def _repeated_values(
    counter: SqlCounter, surveys: Mapping[Column, Survey]
) -> dict[Column, dict[Value, int]]:
    """Fetch the labels that are too rare to be common, since a kind's name may yet quote them."""
    columns = [
        column
        for column, found in surveys.items()
        if column.type is Type.TEXT
        and column.kind is Kind.CATEGORY
        and len(found.common) < found.distinct <= MAX_TYPES
    ]
    if counter.floor <= 2:
        return {}
    # A tally serves many columns in one scan, but can't stop after so many values.
    repeated = {
        column: {label.value: label.rows for label in counter.commonest(column, 2, _MOST_JUDGED)}
        for column in columns
        if surveys[column].distinct > _MOST_JUDGED
    }
    if few := [column for column in columns if column not in repeated]:
        root, distinct = Node(), {column.name: surveys[column].distinct for column in few}
        quiet = replace(counter, columns=few, floor=2, distinct=distinct, progress=Progress())
        quiet.tally(root, [root])
        repeated |= {column: dict(root.tallies[column.name].values) for column in few}
    return repeated


def _shapes(counter: SqlCounter) -> dict[Column, dict[str, int]]:
    wanted = [
        (column, measure, aggregate)
        for column in counter.columns
        for measure, aggregate in statements.shape(column, counter.relation).items()
    ]
    shapes: dict[Column, dict[str, int]] = {}
    for batch in batched(wanted, _SHAPES_PER_STATEMENT):
        [row] = counter.fetch(counter.relation.select([item[2] for item in batch]))
        for (column, measure, _), amount in zip(batch, row, strict=True):
            shapes.setdefault(column, {})[measure] = int(amount or 0)
    return shapes


def _cuts(counter: SqlCounter, surveys: dict[Column, Survey]) -> dict[Column, list[Cut]]:
    ordered = [c for c in surveys if c.kind in (Kind.NUMBER, Kind.TIME) and surveys[c].distinct > 1]
    cuts: dict[Column, list[Cut]] = {column: [] for column in ordered}
    # The parts of a UNION must agree on their types.
    alike: dict[str | None, list[Column]] = {}
    for column in ordered:
        whole = is_fetched_whole(column, counter.session.dialect)
        alike.setdefault(column.engine_type if whole else None, []).append(column)
    for batch in (b for columns in alike.values() for b in batched(columns, _CUTS_PER_STATEMENT)):
        queries = [
            statements.cuts(counter.relation, column, index, surveys[column].present, CUTS)
            for index, column in enumerate(batch)
        ]
        for index, below, low, high in sorted(counter.fetch(build.union_all(queries))):
            column = batch[index]
            cuts[column].append(Cut(below, counter.value(column, low), counter.value(column, high)))
    return cuts
