"""Typed columns and unread values, as a tree file has them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from msgspec import Struct, field, structs

from sqldecomp.model.outputs.keywords import KEYWORDS
from sqldecomp.model.outputs.typed import Cause, Form, Output, Pair, Route, Spelling, Turn, Unread


class _Turn(Struct, omit_defaults=True):
    """A step that is no key: to a pair, or else into a string."""

    field: str | None = None
    key: str | None = None
    decode: bool = False

    @staticmethod
    def of(step: Pair | Turn) -> "_Turn":
        return _Turn(*step) if isinstance(step, Pair) else _Turn(decode=True)

    def read(self) -> Pair | Turn:
        return Turn.DECODE if self.field is None else Pair(self.field, self.key or "")


_Route = tuple[str | _Turn, ...]
_SAVED_AS_IS = "name", "form", "spellings", "json_types", "stray", "single", "exact", "counted"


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
            path=output.key,
            routes=() if output.routes == (output.key,) else tuple(map(_saved, output.routes)),
            partly=bool(output.counted) and not output.as_counted,
            items=tuple(map(SavedOutput.of, output.items)),
            **{name: getattr(output, name) for name in _SAVED_AS_IS},
        )

    def read(self) -> Output:
        _check_names(item.name for item in self.items)
        return Output(
            key=self.path,
            routes=tuple(map(_route, self.routes)) or (self.path,),
            as_counted=bool(self.counted) and not self.partly,
            items=tuple(item.read() for item in self.items),
            **{name: getattr(self, name) for name in _SAVED_AS_IS},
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
        return structs.replace(SavedUnread(**vars(unread)), way=tuple(map(_saved, unread.way)))

    def read(self) -> Unread:
        return replace(Unread(**structs.asdict(self)), way=tuple(map(_route, self.way)))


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
    return tuple(step if isinstance(step, str) else _Turn.of(step) for step in route)


def _check_names(names: Iterable[str]) -> None:
    """They go into SQL without quotes."""
    seen: set[str] = set()
    for name in names:
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", name) or name in KEYWORDS:
            raise ValueError(f"the output name {name!r} is a keyword, or is not in snake_case")
        if name in seen:
            raise ValueError(f"two outputs are named {name!r}")
        seen.add(name)
