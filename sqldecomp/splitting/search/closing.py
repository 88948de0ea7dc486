"""Making each split say only what was seen. What no rule then takes is left to `other`."""

from collections.abc import Callable
from dataclasses import replace

from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.tree import Node

_MAX_LISTED = 12


def closed(root: Node, sample: SqlCounter, spare: Callable[[Node], float]) -> Node:
    """Copy a binary tree, without the NULLs and values that its nodes do not have.

    `spare` says how many rows of values too rare to name a node may lose. Past that, or past a
    dozen values, its condition stays open.
    """
    root = root.copy()
    sides = {node: node.condition for node in root.walk() if node.condition}
    columns = list(dict.fromkeys(condition.column for condition in sides.values()))
    if not columns:
        return root
    plain = [replace(column, edges=()) for column in columns]
    listable = any(condition.admits_unseen for condition in sides.values())
    floor = max(QUOTE_MIN_ROWS, sample.rows // 5000) if listable else sample.rows + 1
    replace(sample, columns=plain, floor=floor).tally(root, list(sides))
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
        node.test = (condition.with_null(nulls),)
    root.derive_rules()
    return root
