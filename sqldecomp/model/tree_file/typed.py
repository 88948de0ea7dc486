"""Typed columns and unread values, as a tree file has them."""

import re
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct, field

from sqldecomp.model.outputs.keywords import KEYWORDS
from sqldecomp.model.outputs.typed import Cause, Form, Output, Pair, Route, Spelling, Turn, Unread


class _Turn(Struct, omit_defaults=True):
    """A step that is no key: to a pair, or else into a string."""

    field: str | None = None
    key: str | None = None
    decode: bool = False

    def read(self) -> Pair | Turn:
        return Turn.DECODE if self.field is None else Pair(self.field, self.key or "")


_Route = tuple[str | _Turn, ...]


class SavedOutput(Struct, omit_defaults=True):
    name: str
    form: Form
    path: tuple[str, ...]
    routes: tuple[_Route, ...] = ()
    spellings: tuple[Spelling, ...] = ()
    json_types: tuple[str, ...] = ()
    stray: bool = False
    single: bool = False
    exact: bool = False
    counted: str | None = field(name="from", default=None)
    partly: bool = False
    items: tuple["SavedOutput", ...] = ()

    @staticmethod
    def of(output: Output) -> "SavedOutput":
        return SavedOutput(
            name=output.name,
            form=output.form,
            path=output.key,
            routes=() if output.routes == (output.key,) else tuple(map(_saved, output.routes)),
            spellings=output.spellings,
            json_types=output.json_types,
            stray=output.stray,
            single=output.single,
            exact=output.exact,
            counted=output.counted,
            partly=bool(output.counted) and not output.as_counted,
            items=tuple(map(SavedOutput.of, output.items)),
        )

    def read(self) -> Output:
        _check_names(item.name for item in self.items)
        return Output(
            name=self.name,
            form=self.form,
            key=self.path,
            routes=tuple(map(_route, self.routes)) or (self.path,),
            spellings=self.spellings,
            json_types=self.json_types,
            stray=self.stray,
            single=self.single,
            exact=self.exact,
            counted=self.counted,
            as_counted=bool(self.counted) and not self.partly,
            items=tuple(item.read() for item in self.items),
        )


class SavedUnread(Struct, omit_defaults=True):
    key: str
    cause: Cause
    values: int | None
    way: tuple[_Route, ...] = ()
    named: tuple[str, ...] = ()
    field: str | None = None

    @staticmethod
    def of(unread: Unread) -> "SavedUnread":
        return SavedUnread(
            unread.key,
            unread.cause,
            unread.values,
            tuple(map(_saved, unread.way)),
            unread.named,
            unread.field,
        )

    def read(self) -> Unread:
        way = tuple(map(_route, self.way))
        return Unread(self.key, self.cause, self.values, way, self.named, self.field)


def read_outputs(saved: Sequence[SavedOutput], documents: Collection[str]) -> tuple[Output, ...]:
    outputs = tuple(output.read() for output in saved)
    for output in outputs:
        if not all(own and own[0] in documents for own in (output.key, *output.routes)):
            raise ValueError(f"the typed column {output.name!r} comes from no JSON key of the tree")
    _check_names(output.name for output in outputs if not output.is_document)
    return outputs


def _route(steps: _Route) -> Route:
    return tuple(step if isinstance(step, str) else step.read() for step in steps)


def _saved(route: Route) -> _Route:
    return tuple(
        step
        if isinstance(step, str)
        else _Turn(*step)
        if isinstance(step, Pair)
        else _Turn(decode=True)
        for step in route
    )


def _check_names(names: Iterable[str]) -> None:
    """They go into SQL without quotes."""
    seen: set[str] = set()
    for name in names:
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", name) or name in KEYWORDS:
            raise ValueError(f"the output name {name!r} is a keyword, or is not in snake_case")
        if name in seen:
            raise ValueError(f"two outputs are named {name!r}")
        seen.add(name)
