"""Today's columns and JSON keys, set against those of a saved tree."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqldecomp.counting.expand.columns import can_open, columns_inside
from sqldecomp.counting.expand.forms import form_holding
from sqldecomp.engines.describe import Described, chosen_columns
from sqldecomp.engines.dynamic_types import with_stored_types
from sqldecomp.errors import InputError
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.maintain.table_changes import table_changes
from sqldecomp.model.columns import Column, Form, Kind, Reading
from sqldecomp.model.names import unused
from sqldecomp.model.outputs.naming import json_type, with_lasting_outputs
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import ORDERED
from sqldecomp.sqlgen.json_paths import can_read

Key = tuple[str, tuple[str, ...]]


def key_of(column: Column) -> Key:
    """Identify a column's element. Its name won't do, since that follows the commonest type."""
    return column.base, column.path[:-1] if column.reading is Reading.SIZE else column.path


def knows_its_keys(tree: Tree) -> bool:
    """Tell whether a key that the tree lacks is new. Format 1 did not save --exclude."""
    return all(c.forms is not None for c in tree.columns if c.path and c.reading != Reading.SIZE)


@dataclass(frozen=True)
class TodaysColumns:
    saved: Tree
    added: Sequence[Column]
    """Those that the tree lacks, or has with a type that they no longer have."""
    keys: Sequence[Column]
    """All that the JSON keys would become in a new tree."""

    @property
    def forms(self) -> dict[Key, tuple[Form, ...]]:
        return {key_of(column): column.forms for column in self.keys if column.forms}

    def with_outputs(self, columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
        """Name the new keys. Old ones keep their names, and a number's type can only widen."""
        twins = {_identity(column): column for column in self.keys}
        forms, added = self.forms, {column.name for column in self.added}
        known = knows_its_keys(self.saved)

        def today(column: Column) -> Column:
            if column.name in added or not column.path:
                return column
            if (twin := twins.get(_identity(column))) and (column.output or not known):
                column = replace(column, output=twin.output)
            if column.reading is Reading.SIZE:
                return column
            had = column.forms or ()
            new = [form for form in forms.get(key_of(column), ()) if not is_held(form, had)]
            return replace(column, forms=(*had, *new))

        named = with_lasting_outputs(self.saved.columns, [*map(today, columns)], names)
        return [_with_wider_items(_widened(c), twins.get(_identity(c))) for c in named]


def is_held(form: Form, forms: Sequence[Form]) -> bool:
    """Tell whether a column of one of the forms reads every value of this one."""
    alike = (other for other in forms if json_type(other) == json_type(form))
    return any(other is form or form_holding(other, form) is other for other in alike)


def _widened(column: Column) -> Column:
    output = column.output
    if not output or json_type(output.form) != "number":
        return column
    for form in column.forms or ():
        if json_type(form) == "number":
            output = replace(output, form=form_holding(output.form, form))
    return replace(column, output=output)


def _with_wider_items(column: Column, today: Column | None) -> Column:
    if not (column.output and today and today.output):
        return column
    numbers = {i.path: i.form for i in today.output.items if json_type(i.form) == "number"}
    items = tuple(
        replace(item, form=form_holding(item.form, numbers[item.path]))
        if json_type(item.form) == "number" and item.path in numbers
        else item
        for item in column.output.items
    )
    return replace(column, output=replace(column.output, items=items))


def todays_columns(opened: Reopened) -> TodaysColumns:
    """Find the columns and keys that `split` would use today, given the saved options."""
    saved, table = opened.saved, opened.table
    bases = {column.base for column in saved.columns if column.path}
    plain = [column for column in table.columns if column.name not in bases]
    keys = list(_keys(opened, [column for column in table.columns if column.name in bases]))
    table = replace(table, columns=(*plain, *keys))
    wanted = _matched(table, saved.options.get("include") or ["*"])
    wanted -= _matched(table, saved.options.get("exclude") or ()) | saved.set_aside.keys()

    retyped = {f.column for f in table_changes(saved, opened.table) if f.failed}
    fresh = [
        column
        for column in plain
        if column.name in retyped or (column.name in wanted - {*saved.source.columns})
    ]
    added = with_stored_types(opened.session, table.relation, fresh)
    added += _new_keys(saved, [column for column in keys if column.name in wanted])
    kinds = {
        name: Kind(kind)
        for pattern, kind in saved.options.get("kinds", {}).items()
        for name in _matched(table, [pattern])
    }
    return TodaysColumns(saved, [_as_asked(column, saved, kinds) for column in added], keys)


def _keys(opened: Reopened, bases: Sequence[Column]) -> Iterator[Column]:
    session, relation = opened.session, opened.table.relation
    bases = [base for base in bases if can_open(base, session.dialect)]
    if not bases:
        return
    opened.progress.start("Finding the keys")
    for base in bases:
        inside = columns_inside(session, relation, base, opened.saved.rows).columns
        yield from (column for column in inside if can_read(column, session.dialect))


def _new_keys(saved: Tree, keys: Sequence[Column]) -> Iterator[Column]:
    siblings = {key_of(column): column for column in saved.columns if column.path}
    held = {_identity(column) for column in saved.columns}
    # A few rows may make a map look like an object, whose keys would then be data, or the reverse.
    maps = [key_of(column) for column in saved.columns if column.reading is Reading.SIZE]
    objects = {(base, path[:end]) for base, path in siblings for end in range(len(path))}
    taken = [column.name for column in saved.columns]
    for column in keys:
        base, path = key = key_of(column)
        in_map = any(base == b and path[: len(p)] == p != path for b, p in maps)
        whole = (
            column.output and column.output.form is Form.JSON
        ) or column.reading is Reading.SIZE
        if _identity(column) in held or in_map or (whole and (key in objects or key in maps)):
            continue
        if sibling := siblings.get(key):
            if not column.output:
                continue
            column = replace(column, group=sibling.group, presence=sibling.presence)
        if column.name in taken:
            kind = json_type(column.output.form) if column.output else column.reading
            column = replace(column, name=unused(f"{column.group}#{kind}", taken))
        taken.append(column.name)
        yield column


def _identity(column: Column) -> tuple[object, ...]:
    return key_of(column), column.reading, column.type


def _matched(table: Described, patterns: Sequence[str]) -> set[str]:
    """Match as --include does, except that a pattern's columns may be gone."""
    names: set[str] = set()
    for pattern in patterns:
        with suppress(InputError):
            names |= {column.name for column in chosen_columns(table, [pattern], ())[0]}
    return names


def _as_asked(column: Column, saved: Tree, kinds: Mapping[str, Kind]) -> Column:
    """Apply the saved --null and --as to a new column."""
    column = column.with_nulls(null.text for old in saved.columns for null in old.nulls)
    kind = kinds.get(column.name)
    if column.path and not knows_its_keys(saved):
        kind = Kind.IDENTIFIER  # It may have been excluded so that its values are never quoted.
    if kind is None or (kind is Kind.NUMBER and column.type not in ORDERED):
        return column
    return replace(column, kind=kind, kind_given=True)
