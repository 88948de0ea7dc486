"""The columns that `--measure` names, and whether they may be measured."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqldecomp.counting.drawn import Drawn
from sqldecomp.counting.keys import candidates
from sqldecomp.counting.keys.provisional import keys_in
from sqldecomp.documents.columns import whole_document
from sqldecomp.documents.elements import Settled
from sqldecomp.engines.describe import Described
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column, matches, matching
from sqldecomp.model.limits import key_floor
from sqldecomp.model.values import NUMBERS


def named_columns(drawn: Drawn, table: Described, patterns: Sequence[str]) -> list[Column]:
    """Find the numbers that the patterns name, also in documents that are not in use."""
    session, names = drawn.session, [column.name for column in table.columns]
    unopened = [
        name
        for name in names
        if any(p.startswith(f"{name}.") and not matches(p, names) for p in patterns)
    ]
    columns = {column.name: column for column in table.columns}
    if documents := [*map(whole_document, candidates.named(table, unopened))]:
        rows = replace(drawn, whole=table.relation, sample=None)
        keys = keys_in(rows, documents, key_floor(rows.rows), Settled()).columns
        columns |= {column.name: column for own in keys.values() for column in own}
    found: dict[str, Column] = {}
    for pattern in patterns:
        try:
            named = [columns[name] for name in matching(pattern, list(columns))]
        except InputError as error:
            raise InputError(f"--measure: {error}") from None
        named = [column for column in named if column.name != table.source.row_weight]
        if not named:
            raise InputError(
                f"--measure {pattern} is the --row-weight, whose sum is the rows; leave it out"
            )
        # An element that is more often text keeps its numbers under another name.
        named = [columns.get(f"{column.name}#number", column) for column in named]
        named = with_stored_types(session, table.relation, named)
        numbers = {column.name: column for column in named if column.type in NUMBERS}
        if not numbers:
            raise InputError(
                f"--measure {pattern} is {named[0].type.value}, and not a number; "
                "name another column, or cast it in a --query"
            )
        found |= numbers
    return list(found.values())


def fit_to_measure(surveyed: Iterable[Column]) -> tuple[Column, ...]:
    """Refuse identifiers, which personal columns are too. A measure needs no bins."""
    columns = tuple(replace(column, edges=()) for column in surveyed)
    for column in columns:
        if not column.quotable:
            raise InputError(
                f"--measure {column.name} seems to hold identifiers or personal values; "
                f"if they are amounts, add --as {shlex.quote(f'{column.name}=number')}"
            )
    return columns
