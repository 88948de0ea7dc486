"""Saying why a column that looks like the tag was not taken for it."""

import shlex
from collections.abc import Mapping

from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.personal.kind_names import is_named_for_kinds
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.prose import percent, plural
from sqldecomp.splitting.kinds.column_names import declares_kinds, is_reference
from sqldecomp.splitting.kinds.shares import USUALLY
from sqldecomp.splitting.kinds.tags import filled_rows
from sqldecomp.splitting.settings import SplitSettings

# More would bury the tree.
_MOST_NOTES = 3


def passed_over(
    surveys: Mapping[Column, Survey],
    rows: int,
    table_rows: int,
    settings: SplitSettings,
    tag: Column | None,
) -> list[str]:
    """Write a line for each likely tag other than the one that was taken. `rows` were surveyed."""
    if settings.segments == 1 or (tag and declares_kinds(tag)):
        return []

    def is_likely(column: Column, survey: Survey) -> bool:
        if declares_kinds(column):
            return column.role is Role.CATEGORY or not is_reference(column)
        if tag or filled_rows(survey) < USUALLY * rows:
            return False
        return is_named_for_kinds(column) or (not column.quotable and survey.names_kinds())

    def reason(column: Column, survey: Survey) -> str:
        by = f"--by {shlex.quote(column.name)} would give a segment for each of its"
        release = f"--as {shlex.quote(f'{column.name}=category')} overrules that"
        if not column.quotable and survey.names_kinds():
            what = "look personal" if survey.personal else "look like ids or free text"
            return f"some of its values {what}. {by} others"
        if survey.personal and not column.quotable:
            return f"its name or its values look personal. {release}"
        if not column.quotable:
            what = "free text" if column.role is Role.FREE_TEXT else "ids"
            return f"its values look like {what}. {release}"
        large = [n for n in survey.common.values() if n * table_rows >= settings.kind_size * rows]
        if len(large) < min(2, len(survey.common)):
            size = plural(settings.kind_size, "row")
            return f"too few of its values have {size}. See --min-size"
        if (filled := filled_rows(survey)) < USUALLY * rows:
            return f"only {percent(filled, rows)} of the rows fill it. {by} values"
        if settings.is_entity(column):
            return f"it seems to hold ids. {by} values"
        than = f"less than {tag.name}" if tag else "too little"
        return f"it tells {than} about the other columns. {by} values"

    likely = [
        column
        for column, survey in surveys.items()
        if column != tag and column.type in (Type.TEXT, *NUMBERS) and survey.distinct > 1
        if settings.may_split(column) and settings.weights.get(column.name, 1)
        if (column.quotable or not column.role_given) and is_likely(column, survey)
    ]
    likely.sort(key=lambda column: not declares_kinds(column))
    return [f"Passed over {c.name}: {reason(c, surveys[c])}." for c in likely[:_MOST_NOTES]]
