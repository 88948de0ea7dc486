"""Names for JSON keys as columns: snake_case, unique, in no need of quotes, and given once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqldecomp.model import names, paths
from sqldecomp.model.columns import Column, Form, Item, Output, Reading
from sqldecomp.model.outputs.keywords import KEYWORDS

POSITION = "position"
"""A child model's column for the item's place in its array."""
_PARENT = "parent"
_MAX_BYTES = 63
_ROOM_FOR_A_NUMBER = 5
_JSON_TYPES = {
    "string": (Form.TEXT, Form.DATE, Form.TIMESTAMP, Form.TIMESTAMPTZ),
    "number": (Form.INTEGER, Form.BIG_INTEGER, Form.DECIMAL, Form.LONG_DECIMAL, Form.NUMBER),
}


def with_lasting_outputs(
    saved: Sequence[Column], today: Sequence[Column], table_columns: Iterable[str]
) -> list[Column]:
    """Give today's columns the output names and types that were saved, and name the new ones.

    A key is known by its path and JSON type. The name of one that is gone is never given again.
    """
    before = {_identity(column): column.output for column in saved if column.output}
    taken = [*table_columns, *(output.name for output in before.values())]
    keys = {c.group for c in saved if c.output}
    outputs: dict[str, Output] = {}
    for column in sorted(today, key=lambda column: _precedence(paths.last_steps(column))):
        output = before.get(_identity(column))
        if output is None and column.output:
            steps = _steps(column)
            if column.group in keys:
                steps.append(json_type(column.output.form))
            output = Output(column.output.form, free_name(steps, column.base, taken))
            taken.append(output.name)
            keys.add(column.group)
        if output:
            items = _lasting_items(output, column.output.items if column.output else ())
            outputs[column.name] = replace(output, items=items)
    return [replace(column, output=outputs.get(column.name)) for column in today]


def parent_names(columns: Sequence[str], items: Sequence[Item]) -> list[str]:
    """Name a parent's columns inside its child model."""
    taken = [item.name for item in items]
    for column in columns:
        taken.append(free_name([_PARENT, column], "own", taken))
    return taken[len(items) :]


def json_type(form: Form) -> str:
    return next((name for name, forms in _JSON_TYPES.items() if form in forms), form.value)


def free_name(steps: Sequence[str], context: str, taken: Sequence[str]) -> str:
    """Join the keys. Where that is taken or is no bare name, start with what they lie in."""
    name = "_".join(map(_words, steps))
    if name in KEYWORDS or name[0].isdigit() or names.unused(name, taken) != name:
        name = f"{_words(context)}_{name}"
    if name in KEYWORDS or name[0].isdigit():
        name = f"key_{name}"
    if len(name) > _MAX_BYTES or names.unused(name, taken) != name:
        name = names.shortened(name, _MAX_BYTES - _ROOM_FOR_A_NUMBER)
    return names.unused(name, taken)


def _words(key: str) -> str:
    """Spell a key in ASCII, since Snowflake wants quotes around any other letter."""
    words = re.findall(r"[a-z0-9]+", names.snake_case(key))
    return "_".join(words) or f"key_{names.digest(ascii(key))}"


def _precedence(steps: Sequence[str]) -> tuple[int, bool]:
    """Let `user_id` have its own name, before `userId` and `user.id`."""
    return len(steps), any(_words(step) != step for step in steps)


def _identity(column: Column) -> tuple[object, ...]:
    return column.base.casefold(), column.path, column.pair_at, column.reading, column.type


def _steps(column: Column) -> list[str]:
    steps = paths.last_steps(column)
    # Only the field that most often holds a pair's value goes by the pair's key alone.
    if column.pair_at is not None and column.reading is not Reading.SIZE:
        inside = column.path[column.pair_at + 2 :]
        if inside and column.group.endswith(".".join([steps[-1], *inside])):
            steps += inside
    return steps


def _lasting_items(saved: Output, today: Sequence[Item]) -> tuple[Item, ...]:
    items = list(saved.items)
    known = {(item.path, json_type(item.form)) for item in items}
    new = [item for item in today if (item.path, json_type(item.form)) not in known]
    for item in sorted(new, key=lambda item: _precedence(item.path)):
        steps = list(item.path) or ["value"]
        if _words(steps[0]).partition("_")[0] == _PARENT:
            steps.insert(0, "item")
        if any(other.path == item.path for other in items):
            steps.append(json_type(item.form))
        taken = [POSITION, *(other.name for other in items)]
        items.append(replace(item, name=free_name(steps, "item", taken)))
    return tuple(items)
