"""Telling, from a counted tree's tallies alone, which of its kinds a second key would part."""

import re
import shlex
from collections.abc import Mapping, Sequence

from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model import paths
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.limits import MAX_KEYS, MAX_KINDS
from sqldecomp.model.names import name_words
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.tree import Basis, Node, Tree
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.splitting.kinds.column_names import suggests_kinds
from sqldecomp.splitting.kinds.shares import USUALLY

_WHAT_HAPPENED = re.compile("(event)?(action|subtype|verb|operation|op)")
# Smaller counts are often equal by chance.
_ROWS_PAST_CHANCE = 20

SecondKeys = Mapping[str, Sequence[Node]]
"""The kinds that each key would part."""


def second_keys(tree: Tree, surveys: Mapping[Column, Survey]) -> SecondKeys:
    """Choose at most one key for each kind. The tallies must still hold their values."""
    tag = next((column for column in tree.columns if column.name == tree.kind_column), None)
    if tree.basis is not Basis.COLUMN or tag is None or tree.root.then_by:
        return {}
    distinct = {column.name: survey.distinct for column, survey in surveys.items()}
    keys = [
        column
        for column in tree.columns
        if column is not tag and column.role is Role.CATEGORY and column.type is Type.TEXT
        # The `type` of an object further down is that object's, and not the row's.
        if _depth(column) <= _depth(tag) + 1 and 1 < distinct.get(column.name, 0) <= MAX_KINDS
        if _names_what_happened(column) or suggests_kinds(column)
    ]
    keys.sort(key=lambda key: (not _names_what_happened(key), _depth(key)))
    found: dict[str, list[Node]] = {key.name: [] for key in keys}
    for kind in (node for node in tree.root.children if not (node.rest or node.children)):
        parting = (key for key in keys if _has_two_values(tree, kind, key, distinct[key.name]))
        telling = (k for k in parting if _names_what_happened(k) or _decides_a_column(kind, k))
        if key := next(telling, None):
            found[key.name].append(kind)
    return dict([(name, kinds) for name, kinds in found.items() if kinds][: MAX_KEYS - 1])


def advice(tree: Tree, found: SecondKeys) -> list[str]:
    if not found:
        return []
    parts = (f"{key} would part {listing([k.name for k in kinds])}" for key, kinds in found.items())
    options = shlex.join(word for key in (tree.kind_column, *found) for word in ("--by", str(key)))
    return [f"Kinds within kinds: {'; '.join(parts)}. For that, split with {options}"]


def _depth(column: Column) -> int:
    return len(column.steps) or 1 + column.name.count(".")


def _names_what_happened(column: Column) -> bool:
    words = name_words(paths.last_steps(column)[-1])
    return bool(_WHAT_HAPPENED.fullmatch("".join(words)))


def _has_two_values(tree: Tree, kind: Node, key: Column, distinct: int) -> bool:
    tally = kind.tallies[key.name]
    if tally.present < USUALLY * kind.rows:
        return False
    odd = [rows for value, rows in tally.values.items() if not may_quote(key, value)]
    named = sorted((n for value, n in tally.values.items() if may_quote(key, value)), reverse=True)
    # A tally names only the values that are common in the whole table.
    unnamed = (tally.present - tally.top - sum(odd)) / (distinct - 1)
    return max(unnamed, *named[1:2], 0) >= tree.min_size


def _decides_a_column(kind: Node, key: Column) -> bool:
    """Tell whether a column is filled in just as many rows as have one value, or lack it.

    Among all of a wide table's columns some count agrees by chance, so only those of the key's own
    object are asked.
    """
    holder = key.name[: key.name.rfind(".") + 1]
    beside = (t for name, t in kind.tallies.items() if name.startswith(holder) and name != key.name)
    tally = kind.tallies[key.name]
    counts = {n for rows in (tally.top, *tally.values.values()) for n in (rows, kind.rows - rows)}
    telling = {n for n in counts if _ROWS_PAST_CHANCE <= n <= kind.rows - _ROWS_PAST_CHANCE}
    return any(other.present in telling for other in beside)
