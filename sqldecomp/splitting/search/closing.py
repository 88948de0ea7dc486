"""Making each split say only what was seen. What no rule then takes is left to `other`."""

from collections.abc import Callable
from dataclasses import replace

from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.rules import narrowed
from sqldecomp.model.tree import Node, Tally
from sqldecomp.model.values import NUMBERS, Value

# A longer list of values is harder to read than NOT IN.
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
    # The floor bounds the values that are fetched. If none can be listed, none is needed.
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


def without_stray_nulls(
    root: Node, sample: SqlCounter, loss: float, least: float, *, or_fewer: bool
) -> Node:
    """Copy a `closed` tree without the NULLs of columns that have too few to make a segment.

    Otherwise two blank rows put "or NULL" into most rules. With `or_fewer`, a leaf that has its
    `least` rows only thanks to them goes too. Without it, the tree then stays as it is, as it does
    if more than the share `loss` of the rows would go.
    """
    nulls = {name: root.rows - tally.present for name, tally in root.tallies.items()}
    strays = {n for n, rows in nulls.items() if 0 < rows < min(QUOTE_MIN_ROWS, least)}
    if not (strays and loss):
        return root
    copy = root.copy()
    for node in copy.walk():
        if (condition := node.condition) and condition.column.name in strays:
            node.test = (condition.with_null(False),)
    copy.derive_rules()
    rows = dict(zip(copy.leaves(), sample.count(copy.leaves()), strict=True))
    if sum(count for count in rows.values() if count >= least) < (1 - loss) * root.rows:
        return root
    for branch in reversed([node for node in copy.walk() if node.children]):
        kept = [child for child in branch.children if rows.get(child, least) >= least]
        if len(kept) < len(branch.children):
            if not (or_fewer and kept and branch.parent):
                return root
            [heir] = kept
            branch.test, branch.order = narrowed(branch.test, *heir.test), heir.order
            branch.children = heir.children
            for child in branch.children:
                child.parent = branch
    copy.derive_rules()
    copy.number_splits()
    return copy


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
