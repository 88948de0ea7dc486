"""What the user asks of a tree's views or dbt models."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypedDict

from sqldecomp import files
from sqldecomp.files import PathLike
from sqldecomp.model.columns import as_list
from sqldecomp.publish.settings.file import OPTIONS, Settings, checked, settings_of, texts
from sqldecomp.publish.settings.saving import with_options


class ModelOptions(TypedDict, total=False):
    """The keywords that `sql`, `views` and `dbt` share. None leaves one to the settings."""

    prefix: str | None
    narrow: bool | None
    children: bool | None
    shared_children: bool | None
    segments_only: bool | None
    unique_key: str | Sequence[str] | None
    loaded_at: str | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is the command-line option of the same name."""

    prefix: str | None = None
    narrow: bool = False
    children: bool = False
    shared_children: bool = False
    segments_only: bool = False
    unique_key: tuple[str, ...] = ()
    loaded_at: str | None = None
    document_type: str | None = None
    """`views` asks the database instead."""

    # Only `dbt` has the rest.
    source: str | None = None
    ref: str | None = None
    declare_source: bool = False
    source_schema: str | None = None
    dialect: str | None = None
    materialized: str | None = None
    """With None, dbt_project.yml decides."""
    lookback: str | None = None
    labels_only: bool = False
    column_tests: bool = False

    settings: Settings = field(default_factory=Settings)
    """The file, for what it says besides the options."""

    @property
    def has_children(self) -> bool:
        return self.children or self.shared_children

    @property
    def is_narrow(self) -> bool:
        return self.narrow or self.has_children


_TYPES = {
    option.name: (bool,) if option.type is bool else (str,)
    for option in fields(Options)
    if option.name != "settings"
} | {"unique_key": (list, str), "lookback": (str, int)}
_RIVALS = (
    ({"ref"}, {"source", "declare_source", "source_schema"}),
    ({"labels_only"}, {"narrow", "children", "shared_children"}),
)
"""An option on the command line ends those in the file that it can't be used with."""
_FOLLOWERS = {
    "narrow": ("children", "shared_children"),
    "children": ("shared_children",),
    "declare_source": ("source_schema",),
}
"""So does turning off one that these would need, or turn on again."""


@dataclass(frozen=True)
class Request:
    """The options of one command: the file's, under those that it was given."""

    options: Options
    text: str | None
    """For --save: the file with those options."""

    @staticmethod
    def of(
        tree: object, file: Settings | PathLike | None, save: bool = False, **given: Any
    ) -> "Request":
        """Take None for an option that was not given."""
        settings = settings_of(tree, file)
        with settings.blamed():
            saved = checked(settings.options, _TYPES, OPTIONS)
            texts(saved.get("unique_key", []), "unique_key")
        if keys := as_list(given.pop("unique_key", None)):
            given["unique_key"] = keys[0] if len(keys) == 1 else list(keys)
        given = {name: value for name, value in given.items() if value is not None}
        asked = {name for name, value in given.items() if value}
        ended = [
            n for a, b in _RIVALS for own, rival in ((a, b), (b, a)) if own & asked for n in rival
        ]
        ended += [n for name in given.keys() - asked for n in _FOLLOWERS.get(name, ())]
        changes = dict.fromkeys(sorted(saved.keys() & ended)) | given
        chosen = {name: value for name, value in (saved | changes).items() if value is not None}
        chosen["unique_key"] = tuple(as_list(chosen.get("unique_key")))
        if "lookback" in chosen:
            chosen["lookback"] = str(chosen["lookback"])
        text = with_options(settings, changes) if save else None
        return Request(Options(**chosen, settings=settings), text)

    def save(self) -> list[str]:
        """Write the file, once the command has worked."""
        path = self.options.settings.path
        if path is None or self.text is None:
            return []
        files.write_text(path, self.text)
        return [f"Saved the options to {path}."]
