"""Making each split say only what was seen. What no rule then takes is left to `other`."""

from collections.abc import Callable
from dataclasses import replace

from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.tree import Node, Tally
from sqldecomp.model.values import NUMBERS, Value

_MAX_LISTED = 12
# So few whole numbers in a row are classes or grades. More are a count, which may grow tomorrow.
_FEW_NUMBERS = 5


def closed(root: Node, sample: SqlCounter, spare: Callable[[Node], float]) -> Node:
    """Copy a binary tree, without the NULLs and values that its nodes do not have.

    `spare` says how many rows of values too rare to name a node may lose. Past that, or past a
    dozen values, its condition stays open. A threshold on a few whole numbers becomes their list.
    """
    root = root.copy()
    sides = {node: node.condition for node in root.walk() if node.condition}
    columns = list(dict.fromkeys(condition.column for condition in sides.values()))
    if not columns:
        return root
    plain = [replace(column, edges=()) for column in columns]
    coarse = {c.column for c in sides.values() if c.is_range and _may_have_few_numbers(c.column)}
    listable = coarse or any(condition.admits_unseen for condition in sides.values())
    floor = max(QUOTE_MIN_ROWS, sample.rows // 5000) if listable else sample.rows + 1
    replace(sample, columns=plain, floor=floor).tally(root, [root, *sides])
    graded = {c for c in coarse if _has_few_whole_numbers(c, root.tallies[c.name])}
    for node, condition in sides.items():
        tally = node.tallies[condition.column.name]
        named = {
            value: rows
            for value, rows in tally.values.items()
            if may_quote(condition.column, value)
        }
        unnamed = tally.present - sum(named.values())
        nulls = tally.present < node.rows
        nameable = condition.column.quotable and len(named) <= _MAX_LISTED
        if condition.admits_unseen and nameable and unnamed <= spare(node):
            ranked = sorted(named, key=lambda value: -named[value])
            condition = Condition.among(condition.column, ranked)
        elif condition.is_range and condition.column in graded:
            condition = Condition.among(condition.column, sorted(named, key=Value.magnitude))
        node.test = (condition.with_null(nulls),)
    root.derive_rules()
    return root


def _may_have_few_numbers(column: Column) -> bool:
    """Tell, without a count, the columns worth one. `--as COL=number` asks for thresholds."""
    return column.type in NUMBERS and not column.role_given and len(column.edges) < _FEW_NUMBERS


def _has_few_whole_numbers(column: Column, tally: Tally) -> bool:
    """Tell whether the column holds just a few consecutive whole numbers, none of them rare."""
    whole = {
        int(value.text): rows
        for value, rows in tally.values.items()
        if value.text.removeprefix("-").isdigit() and may_quote(column, value)
    }
    few = 0 < len(whole) <= _FEW_NUMBERS and max(whole) - min(whole) < len(whole)
    return few and sum(whole.values()) == tally.present
