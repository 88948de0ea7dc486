"""Names for JSON keys as columns: snake_case, unique, in no need of quotes, and given once."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from anyascii import anyascii

from sqldecomp.model import names
from sqldecomp.model.outputs.keywords import KEYWORDS
from sqldecomp.model.outputs.typed import Form, Output
from sqldecomp.model.paths import DOCUMENT

POSITION, KEY = "position", "key"
"""A child's column for an item's place in its array, or for a value's key in its map."""
_PARENT = "parent"
_MAX_BYTES = 63
_ROOM_FOR_A_NUMBER = 5
_Key = tuple[str, ...]
_Speller = Callable[[_Key], tuple[Sequence[str], str]]
"""Gives the steps that name a key, and what they lie in."""


def with_names(
    models: Sequence[Sequence[Output]], columns: Collection[str], *, several_documents: bool
) -> list[tuple[Output, ...]]:
    """Name the new columns of all a tree's models. A key has one name in all of them."""

    def spelled(key: _Key) -> tuple[Sequence[str], str]:
        if key[0] == DOCUMENT and key[1:]:
            return key[1:], KEY
        return (key, "") if several_documents or len(key) == 1 else (key[1:], key[0])

    # A document's own child is named after it, and is no column.
    own = [
        [
            replace(o, name=o.name or _free_name(o.key, "all", ())) if o.is_document else o
            for o in outputs
        ]
        for outputs in models
    ]
    return _named(own, columns, spelled)


def _named(
    models: Sequence[Sequence[Output]], taken: Collection[str], spelled: _Speller
) -> list[tuple[Output, ...]]:
    known = _KeyNames(taken, (output for outputs in models for output in outputs), spelled)
    named = [known.given_to(outputs) for outputs in models]
    holders: dict[tuple[_Key, Form], list[tuple[list[Output], int]]] = {}
    for outputs in named:
        for index, output in enumerate(outputs):
            if output.items:
                holders.setdefault((output.key, output.form), []).append((outputs, index))
    for (_, form), found in holders.items():
        place = POSITION if form is Form.ARRAY else KEY
        children = _named([outputs[index].items for outputs, index in found], [place], _in_item)
        for (outputs, index), items in zip(found, children, strict=True):
            outputs[index] = replace(outputs[index], items=items)
    return [*map(tuple, named)]


def _in_item(key: _Key) -> tuple[Sequence[str], str]:
    """Spell an item's key, which must not pass for a parent's column."""
    steps = key or ("value",)
    return ("item", *steps) if _words(steps[0]).partition("_")[0] == _PARENT else steps, "item"


class _KeyNames:
    """One name for each key in all models, and one more for each further type in one."""

    def __init__(self, taken: Iterable[str], outputs: Iterable[Output], spelled: _Speller) -> None:
        self._taken = {name.casefold() for name in taken}
        self._bare: dict[_Key, str] = {}
        self._typed: dict[tuple[_Key, str], str] = {}
        new = {}
        for output in sorted(outputs, key=lambda output: len(output.name)):
            if not output.name:
                new[output.key] = spelled(output.key)
            elif self._bare.setdefault(output.key, output.name) != output.name:
                self._typed.setdefault((output.key, _ending(output.form)), output.name)
            self._taken.add(output.name)
        for key in sorted(
            new.keys() - self._bare.keys(), key=lambda k: (_precedence(new[k][0]), k)
        ):
            self._bare[key] = self._take(*new[key])

    def given_to(self, outputs: Sequence[Output]) -> list[Output]:
        used, named = {output.name for output in outputs}, []
        for output in outputs:
            named.append(replace(output, name=output.name or self._name(output, used)))
            used.add(named[-1].name)
        return named

    def _name(self, output: Output, used: Collection[str]) -> str:
        if (bare := self._bare[output.key]) not in used:
            return bare
        typed = output.key, _ending(output.form)
        if typed not in self._typed or self._typed[typed] in used:
            self._typed[typed] = self._take([bare, typed[1]], "")
        return self._typed[typed]

    def _take(self, steps: Sequence[str], context: str) -> str:
        self._taken.add(name := _free_name(steps, context, self._taken))
        return name


def _ending(form: Form) -> str:
    return form.json_type if form is Form.TEXT or form.json_type == "number" else form.value


def parent_names(columns: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Name its parents' columns inside a child that has these others."""
    found = [*taken]
    for column in columns:
        # No tree saves these names, so they are spelled as they always were.
        spelled = _latin_words(column) or _digested(column)
        found.append(_free_name([_PARENT, spelled], "own", found))
    return found[len(taken) :]


def _free_name(steps: Sequence[str], context: str, taken: Collection[str]) -> str:
    """Join the keys. Where that is taken or is no bare name, start with what they lie in."""
    name = "_".join(map(_words, steps))
    if name in KEYWORDS or name[0].isdigit() or name in taken:
        name = f"{_words(context)}_{name}" if context else name
    if name in KEYWORDS or name[0].isdigit():
        name = f"key_{name}"
    if len(name) <= _MAX_BYTES and name not in taken:
        return name
    return names.unused(names.shortened(name, _MAX_BYTES - _ROOM_FOR_A_NUMBER), taken)


def _words(key: str) -> str:
    """Spell a key in ASCII, since Snowflake wants quotes around any other letter."""

    def in_one_case(found: re.Match[str]) -> str:
        # One capital may become two letters, and ZhUK would pass for two words.
        word = found[0]
        return word.lower() if word.isupper() and not word.isascii() else word

    return _latin_words(anyascii(re.sub(r"[^\W_]+", in_one_case, key))) or _digested(key)


def _latin_words(text: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", names.snake_case(text)))


def _digested(key: str) -> str:
    return f"key_{names.digest(ascii(key))}"


def _precedence(steps: Sequence[str]) -> tuple[int, bool]:
    """Let `user_id` have its own name, before `userId` and `user.id`."""
    return len(steps), any(_words(step) != step for step in steps)
