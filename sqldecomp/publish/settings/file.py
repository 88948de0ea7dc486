"""Finding and reading the settings. Only the tree can tell whether their names are right."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from sqldecomp import files
from sqldecomp.errors import InputError, unknown
from sqldecomp.files import PathLike

Entry = Mapping[str, Any]
"""What is said of a model or of a column, by the keys below."""
Types = Mapping[str, tuple[type, ...]]

OPTIONS = "dbt"
_SECTIONS: Types = {
    OPTIONS: (dict,),
    "strip": (list, dict, str),
    "max_depth": (int,),
    "models": (dict,),
    "check": (dict,),
}
_ANNOTATIONS: Types = {
    "description": (str,),
    "config": (dict,),
    "meta": (dict,),
    "tags": (list, str),
    "data_tests": (list,),
    "constraints": (list,),
}
_MODEL: Types = {**_ANNOTATIONS, "columns": (dict,), "max_depth": (int,), "drop": (bool,)}
_COLUMN: Types = {
    **_ANNOTATIONS,
    "name": (str,),
    "type": (str,),
    "drop": (bool,),
    "data_type": (str,),
    "policy_tags": (list,),
}
_STRIP: Types = {"models": (list, str), "columns": (list, str)}
_TYPE_WORDS = {
    dict: "keys with values",
    list: "a list",
    str: "a text",
    int: "a whole number",
    bool: "true or false",
    date: "a day, as in 2025-01-31",
}


@dataclass(frozen=True)
class Settings:
    path: Path | None = None
    options: Entry = field(default_factory=dict)
    model_words: Sequence[str] = ()
    """To strip from the segments' names."""
    column_words: Sequence[str] = ()
    max_depth: int | None = None
    models: Mapping[str, Entry] = field(default_factory=dict)
    """By name or glob."""
    check: Entry = field(default_factory=dict)

    @property
    def exists(self) -> bool:
        return self.path is not None and self.path.exists()

    def error(self, problem: InputError | str) -> InputError:
        return InputError(f"{self.path}: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put the file's name before any complaint about what it says."""
        try:
            yield
        except InputError as error:
            raise self.error(error) from None


def settings_of(tree: object, given: Settings | PathLike | None = None) -> Settings:
    """Read the file that is given, or else the one beside a tree's file, if there is one."""
    if isinstance(given, Settings):
        return given
    path = None if given is None else Path(given)
    if path is None and isinstance(tree, str | os.PathLike) and Path(tree).name:
        path = None if Path(tree).suffix == ".yml" else Path(tree).with_suffix(".yml")
    if path is None or not (given or path.exists()):
        return Settings(path)
    text = files.read_text(path)
    with Settings(path).blamed():
        return _settings(path, parsed(text))


class _Loader(yaml.SafeLoader):
    """Takes each key for a text, as `on` and `404` are meant, and refuses one that is repeated."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise InputError(f"line {key.start_mark.line + 1} repeats {key.value!r}")
                seen.add(key.value)
                key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def parsed(text: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 1} is" if mark else "this is"
        # To YAML, a star begins an alias.
        hint = "; put a glob in quotes" if "alias" in str(error) else ""
        raise InputError(f"{where} not valid YAML{hint}") from None


def _settings(path: Path, content: object) -> Settings:
    sections = checked(content, _SECTIONS, "the file")
    strip = sections.get("strip", [])
    if not isinstance(strip, dict):
        strip = dict.fromkeys(_STRIP, strip)
    words = {what: texts(some, "strip") for what, some in checked(strip, _STRIP, "strip").items()}
    models = {}
    for name, said in sections.get("models", {}).items():
        model = _entry(said, _MODEL, f"the model {name!r}")
        columns = model.get("columns", {}).items()
        model["columns"] = {c: _entry(own, _COLUMN, f"the column {c!r}") for c, own in columns}
        models[name] = model
    depths = (entry.get("max_depth", 1) for entry in (sections, *models.values()))
    if min(depths) < 1:
        raise InputError("max_depth must be 1 or more")
    return Settings(
        path,
        sections.get(OPTIONS, {}),
        words.get("models", ()),
        words.get("columns", ()),
        sections.get("max_depth"),
        models,
        sections.get("check", {}),
    )


def _entry(content: object, types: Types, what: str) -> dict[str, Any]:
    """Check what is said of a model or a column. dbt wants `meta` and `tags` in its `config`."""
    entry = checked(content, types, what)
    moved: Entry = {key: entry.pop(key) for key in ("meta", "tags") if key in entry}
    configs = (_with_tag_list(config, what) for config in (entry.pop("config", {}), moved))
    return entry | {"config": config} if (config := merged(*configs)) else entry


def _with_tag_list(config: Entry, what: str) -> Entry:
    if "tags" not in config:
        return config
    return {**config, "tags": texts(config["tags"], f"tags of {what}")}


def checked(content: object, types: Types, what: str) -> dict[str, Any]:
    """Refuse an unknown key, or a value of the wrong type. A key without a value is left out."""
    if not isinstance(content, dict | None):
        raise InputError(f"{what} must hold {_TYPE_WORDS[dict]}")
    for key, value in (content or {}).items():
        if key not in types:
            raise InputError(f"{what} has {unknown('key', str(key), types)}")
        if value is not None and type(value) not in types[key]:
            raise InputError(f"{key} of {what} must be {_TYPE_WORDS[types[key][0]]}")
    return {key: value for key, value in (content or {}).items() if value is not None}


def texts(value: object, what: str) -> list[str]:
    listed: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in listed):
        raise InputError(f"{what} must be a list of texts")
    return listed


def merged(*entries: Entry) -> dict[str, Any]:
    """Join entries, of which the later wins. Lists add up, as dbt's tags and tests do."""
    whole: dict[str, Any] = {}
    for key, value in (pair for entry in entries for pair in entry.items()):
        before = whole.get(key)
        if isinstance(before, dict) and isinstance(value, dict):
            value = merged(before, value)
        elif isinstance(before, list) and isinstance(value, list):
            value = [*before, *(item for item in value if item not in before)]
        whole[key] = value
    return whole
