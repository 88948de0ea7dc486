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
from sqldecomp.model.tree import Node
from sqldecomp.model.values import NUMBERS, ORDERED, TIMES, Type, Value
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.values import is_fetched_whole

MAX_CODES = 50
"""A column named like a key is still a category up to this many values."""
MAX_LABEL_LENGTH = 80
_SHAPES_PER_STATEMENT = 300
_CUTS_PER_STATEMENT = 12
_KEY_WORDS = frozenset({"id", "uid", "uuid", "guid", "key", "pk", "fk", "sk", "code", "zip"})
# The least of a record's phone numbers is a phone number too.
_SAME_VALUES = re.compile(r"(~[0-9a-f]{6})?(#(text|string|number|min|mean|max))?$")
_PERSONAL_WORDS = frozenset(
    {"email", "phone", "ssn", "iban", "password", "token", "secret", "username", "surname"}
)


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


def kind_of(column: Column, survey: Survey) -> Kind:
    words = name_words(_SAME_VALUES.sub("", column.name))
    last_word = words[-1] if words else ""
    if column.type is Type.TEXT and survey.characters > MAX_LABEL_LENGTH * survey.present:
        return Kind.FREE_TEXT
    if 2 * survey.with_address > survey.present:
        return Kind.IDENTIFIER
    if last_word in _PERSONAL_WORDS and column.type is not Type.BOOLEAN and survey.distinct > 2:
        return Kind.IDENTIFIER
    if survey.distinct <= 1:
        return Kind.CONSTANT
    if column.type in TIMES:
        return Kind.TIME
    all_distinct = survey.distinct == survey.present
    whole = column.type in (Type.INTEGER, Type.TEXT, Type.UUID) or column.name.endswith("#mean")
    keyed = last_word in _KEY_WORDS and whole
    if keyed and (all_distinct or survey.distinct > MAX_CODES):
        return Kind.IDENTIFIER
    if column.type in NUMBERS:
        # Values drawn at random from the span would have repeated about n² / 2·span times.
        if all_distinct and survey.present**2 >= 10 * survey.span > 0:
            return Kind.IDENTIFIER
        return Kind.CATEGORY if keyed or survey.distinct == 2 else Kind.NUMBER
    if not all_distinct and _repeats_enough(survey):
        return Kind.CATEGORY
    if column.type is Type.BOOLEAN:
        return Kind.CATEGORY
    return Kind.FREE_TEXT if 2 * survey.with_space > survey.present else Kind.IDENTIFIER


def asked_kinds(columns: Sequence[Column], given: Mapping[str, str]) -> dict[str, Kind]:
    """The kinds that --as gives to these columns."""
    asked = by_column(given, [column.name for column in columns])
    return {c.name: _asked_kind(c, asked[c.name]) for c in columns if c.name in asked}


def _asked_kind(column: Column, asked: str) -> Kind:
    if asked not in (Kind.CATEGORY, Kind.NUMBER):
        raise InputError(f"bad --as {column.name}={asked}; write category or number")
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
    if column.kind is not Kind.CONSTANT or constant:
        return column
    return replace(column, kind=Kind.TIME if column.type in TIMES else Kind.CATEGORY)


def _repeats_enough(survey: Survey) -> bool:
    if survey.distinct > max(survey.present / 2, 5):
        return False
    return survey.distinct <= MAX_CODES or 5 * sum(survey.common.values()) >= survey.present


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
            **shapes.get(column, {}),
        )
        surveys[replace(column, kind=forced.get(column.name) or kind_of(column, found))] = found

    cuts = _cuts(counter, surveys)
    return {
        replace(column, edges=histogram_edges(cuts.get(column, ()), found.present)): replace(
            found, cuts=tuple(cuts.get(column, ()))
        )
        for column, found in surveys.items()
    }


def _shapes(counter: SqlCounter) -> dict[Column, dict[str, int]]:
    wanted = [
        (column, measure, aggregate)
        for column in counter.columns
        for measure, aggregate in statements.shape(column, counter.session.dialect).items()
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
