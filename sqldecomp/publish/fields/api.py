"""A tree's kinds as JSON Schema, or as a data dictionary."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal, overload

from sqldecomp import overwriting
from sqldecomp.errors import InputError, unknown
from sqldecomp.files import PathLike
from sqldecomp.model.columns import matching
from sqldecomp.prose import listing
from sqldecomp.publish.fields.dictionary import MARK, dictionary
from sqldecomp.publish.fields.json_schema import DIALECT, MADE_BY, json_schema
from sqldecomp.publish.fields.listing import Fields
from sqldecomp.publish.models.options import Request
from sqldecomp.publish.tree import UserTree, as_tree

_JSON_START = r"\s*".join(map(re.escape, ["{", '"$schema":', f'"{DIALECT}",', '"$comment":']))
_SORTS = {
    "json": overwriting.told_by("JSON Schema", rf'{_JSON_START}\s*"{re.escape(MADE_BY)}"'),
    "markdown": overwriting.told_by("data dictionary", re.escape(MARK)),
}


@overload
def schema(
    tree: UserTree | PathLike,
    column: str | None = None,
    *,
    format: Literal["json"] = "json",
    output: PathLike | None = None,
    settings: PathLike | None = None,
    force: bool = False,
) -> dict[str, Any]: ...


@overload
def schema(
    tree: UserTree | PathLike,
    column: str | None = None,
    *,
    format: str,
    output: PathLike | None = None,
    settings: PathLike | None = None,
    force: bool = False,
) -> Any: ...


def schema(
    tree: UserTree | PathLike,
    column: str | None = None,
    *,
    format: str = "json",
    output: PathLike | None = None,
    settings: PathLike | None = None,
    force: bool = False,
) -> dict[str, Any] | str:
    """JSON Schema for one column's documents, as a dict, with a case for each kind.

    The format "markdown" gives a data dictionary of any table, as text.
    """
    if format not in _SORTS:
        raise unknown("format", format, _SORTS)
    opened = as_tree(tree)
    made: dict[str, Any] | str
    if format == "json":
        made = json_schema(opened, _documents(opened, column))
    else:
        fields = Fields(opened, Request.of(tree, settings).options)
        made = dictionary(opened, fields, None if column is None else _documents(opened, column))
    if output:
        given = [Path(p).absolute() for p in (tree, settings) if isinstance(p, str | os.PathLike)]
        sources = opened.sources + overwriting.Sources(tuple(given))
        overwriting.write(output, as_text(made), _SORTS[format], sources, force)
    return made


def as_text(made: dict[str, Any] | str) -> str:
    return made if isinstance(made, str) else json.dumps(made, indent=2, ensure_ascii=False) + "\n"


def _documents(tree: UserTree, column: str | None) -> str:
    """Choose among the opened columns."""
    keyed = (key.base for key in tree.columns if key.path)
    opened = list(dict.fromkeys([*tree.source.documents, *keyed]))
    if not opened:
        raise InputError(
            "this tree has opened no column of documents; for its columns, use --format markdown "
            "without --column"
        )
    named = opened if column is None else matching(column, tree.source.columns)
    if len(chosen := [name for name in named if name in opened]) == 1:
        return chosen[0]
    cause = "several columns hold documents" if chosen else f"{column} holds no opened documents"
    raise InputError(f"{cause}; give --column one of {listing(opened)}")
