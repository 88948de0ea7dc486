"""Matching the options that name columns against a table and the keys of its documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqldecomp.counting.keys import candidates
from sqldecomp.counting.keys.final import Asked, check_apart, names_item
from sqldecomp.counting.keys.provisional import Provisional
from sqldecomp.engines.describe import Described, chosen_columns, matched
from sqldecomp.model.columns import Column, matches, matching
from sqldecomp.model.limits import check_width


def own_columns(asked: Asked, bases: Sequence[Column]) -> tuple[list[Column], dict[str, str]]:
    """Choose the table's columns to read, where a pattern may mean keys of the `bases`.

    Also give the reason for any that is unreadable.
    """

    def inside(pattern: str) -> list[str]:
        return [base.name for base in bases if candidates.may_lie_in(pattern, base.name)]

    def is_own(pattern: str) -> bool:
        return not inside(pattern) or bool(matched(asked.table, [pattern]))

    include = [*filter(is_own, asked.include), *(n for p in asked.include for n in inside(p))]
    columns, unreadable = chosen_columns(asked.table, include, [*filter(is_own, asked.exclude)])
    check_width(len(columns))
    return columns, unreadable


def with_keys(table: Described, found: Provisional | None, opened: Sequence[Column]) -> Described:
    """Put the keys of the `opened` documents in their places."""
    keys = {document.base: found.columns[document] for document in opened if found}
    plain = [column for column in table.columns if column.name not in keys]
    check_apart(plain, [column for own in keys.values() for column in own])
    columns = (c for column in table.columns for c in keys.get(column.name, [column]))
    return replace(table, columns=tuple(columns), opened=tuple(keys))


def all_match(asked: Asked, named: Sequence[str], found: Provisional) -> bool:
    """Tell whether each pattern has its column or key. A `named` key may lack its document."""
    table = with_keys(asked.table, found, [*found.columns])
    inside = {p for p in named for d in found.columns if matched(table, [f"{d.base}.{p}"])}
    return all(
        pattern in inside or matched(table, [pattern]) or _in_items(pattern, found)
        for pattern in (*asked.include, *asked.exclude, *asked.roles, *named)
    )


def used_columns(asked: Asked, table: Described, found: Provisional | None) -> list[Column]:
    """Apply --include and --exclude to a table with its keys. They and --as must now match."""

    def is_for_later(pattern: str) -> bool:
        cut = found and found.cut_short
        cut = cut and any(candidates.may_lie_in(pattern, base) for base in table.opened)
        return bool(cut or _in_items(pattern, found)) and not matched(table, [pattern])

    exclude = [pattern for pattern in asked.exclude if not is_for_later(pattern)]
    columns, _ = chosen_columns(table, asked.include, exclude)
    check_width(len(columns))
    for pattern in asked.roles:
        matching(pattern, [column.name for column in table.columns])
    return columns


def roles_for(columns: Sequence[Column], roles: Mapping[str, str]) -> dict[str, str]:
    """Keep the patterns of --as that match one of these columns."""
    names = [column.name for column in columns]
    return {pattern: role for pattern, role in roles.items() if matches(pattern, names)}


def _in_items(pattern: str, found: Provisional | None) -> bool:
    return bool(found and any(names_item(pattern, name) for name in found.item_names))
