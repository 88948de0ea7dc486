"""Which of a table's columns hold documents, or may."""

import re
from collections.abc import Sequence

from sqldecomp.counting.survey.columns import Survey
from sqldecomp.engines.describe import Described
from sqldecomp.errors import InputError
from sqldecomp.model import paths
from sqldecomp.model.columns import Column, matching
from sqldecomp.model.values import Type
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.json_paths import type_family


def can_open(base: Column, dialect: Dialect) -> bool:
    # Where only values have types, any column may hold JSON.
    return dialect.dynamic_types or type_family(base) in dialect.json_documents


def is_declared(column: Column, dialect: Dialect) -> bool:
    """Tell a column whose type is that of documents, such as JSON, a struct or a list."""
    return column.type is Type.OTHER and type_family(column) in dialect.json_documents


def named(table: Described, patterns: Sequence[str]) -> list[Column]:
    """Find the columns that --expand names."""
    names = [column.name for column in table.columns]
    wanted = {name for pattern in patterns for name in matching(pattern, names)}
    bases = [column for column in table.columns if column.name in wanted]
    for base in bases:
        if not can_open(base, table.relation.dialect):
            raise InputError(
                f"--expand can't open {base.name}, whose type is {base.engine_type}; "
                "cast it to JSON in a --query"
            )
    return bases


def possible(table: Described) -> list[Column]:
    """List the columns that are opened unasked if they prove to hold documents."""
    dialect = table.relation.dialect
    if paths.bookkeeping(table.source.columns):
        # Without their documents, records have had their columns made already.
        return [column for column in table.columns if column.name == paths.DOCUMENT]
    return [
        column
        for column in table.columns
        if can_open(column, dialect) and column.name != table.source.row_weight
    ]


def looks_like_json(survey: Survey) -> bool:
    return 2 * survey.with_bracket > survey.present


def may_lie_in(pattern: str, base: str) -> bool:
    """Tell whether a name or a glob could match a key of this column."""
    start, *glob = re.split(r"[*?\[]", pattern.casefold(), maxsplit=1)
    own = base.casefold()
    if base == paths.DOCUMENT:
        return True
    return start.startswith((f"{own}.", f"{own}#")) or bool(glob and own.startswith(start))
