"""What the user asks of `edit`, in the forms that the command line and Python have."""

from collections.abc import Iterable, Mapping, Sequence

from sqldecomp.errors import InputError
from sqldecomp.model.columns import as_list

Pairs = Mapping[str, object] | Iterable[str] | str | None
"""A mapping, or texts of the form A=B."""
Merges = Mapping[str, Sequence[str]] | Iterable[Sequence[str] | str] | str | None
"""Groups of names, as lists or as texts of the form A,B=NAME; or a mapping from the new names."""


def pairs(option: str, form: str, given: Pairs) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return [(str(key), str(value)) for key, value in given.items()]
    found = []
    for text in as_list(given):
        key, sign, value = text.partition("=")
        if not (key.strip() and sign):
            raise InputError(f"bad {option} {text!r}; write {form}")
        found.append((key.strip(), value.strip()))
    return found


def merges(given: Merges) -> list[tuple[list[str], str | None]]:
    """List each group's names, with the name that it is to get."""
    if isinstance(given, Mapping):
        return [(as_list(group), str(name)) for name, group in given.items()]
    groups = [given] if isinstance(given, str) else list(given or ())
    if len(groups) > 1 and all(isinstance(g, str) and not {*g} & {*",="} for g in groups):
        return [(as_list(groups), None)]
    return [_merge(g) if isinstance(g, str) else (as_list(g), None) for g in groups]


def _merge(text: str) -> tuple[list[str], str | None]:
    names, sign, name = text.partition("=")
    return [part.strip() for part in names.split(",")], name.strip() if sign else None
