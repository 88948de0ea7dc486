"""Split a table that holds several kinds of rows into segments, inside your database."""

import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqldecomp.api import *  # noqa: F403


def __getattr__(name: str) -> object:
    # The API loads on first use, so that the program can catch Ctrl-C while it starts.
    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    if importlib.util.find_spec(f"sqldecomp.{name}"):
        return importlib.import_module(f"sqldecomp.{name}")
    api = importlib.import_module("sqldecomp.api")
    if name != "__all__" and name not in api.__all__:
        raise AttributeError(f"module 'sqldecomp' has no attribute {name!r}")
    return getattr(api, name)


def __dir__() -> list[str]:
    return list(importlib.import_module("sqldecomp.api").__all__)
