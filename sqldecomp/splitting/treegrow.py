"""treeGrow, by Papakyriakou and Tsiamis: split off the most frequent value, again and again."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqldecomp.counting.counter import Counter
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import MAX_SEGMENTS, too_many_segments
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.tree import Node
from sqldecomp.splitting.settings import SplitSettings

_MIN_ROWS_TO_GUESS = 30


def treegrow(table: Counter, settings: SplitSettings, sample: Counter | None = None) -> Node:
    """The paper's tree for the table. A sample only saves passes, by guessing several levels."""
    root = Node()
    guess: Callable[[Sequence[Node]], None] | None = None
    if sample is not None and sample is not table:
        scaled = replace(settings, min_size=round(settings.min_size * sample.rows / table.rows))
        if scaled.min_size >= _MIN_ROWS_TO_GUESS:
            # Only a value that reaches the minimum size in the whole sample can be split on.
            guide = sample.with_values_of(scaled.min_size)

            def guess(tops: Sequence[Node]) -> None:
                _grow(guide, scaled, root, tops, None)

    _grow(table, settings, root, [root], guess)
    return root


def _grow(
    counter: Counter,
    settings: SplitSettings,
    root: Node,
    tops: Sequence[Node],
    guess: Callable[[Sequence[Node]], None] | None,
) -> None:
    """Count the nodes that are new, and hold the tree to those counts, until none is new."""
    decisions: dict[Node, Condition | None] = {}
    fresh = tops
    while fresh:
        if guess:
            guess(fresh)
        counted = [node for top in fresh for node in top.walk()]
        counter.tally(root, counted)
        decisions |= {node: _best_split(counter, node, settings) for node in counted}
        fresh = _follow(tops, decisions, settings.segments)


def _follow(
    tops: Sequence[Node], decisions: dict[Node, Condition | None], segments: int | None
) -> list[Node]:
    """Apply the decisions in the paper's queue order, and return the nodes that lack one."""
    queue, fresh, splits = deque(tops), [], 0
    while queue:
        node = queue.popleft()
        if node not in decisions:
            fresh.append(node)
        elif (condition := decisions[node]) is None or splits + 1 == segments:
            node.children, node.order = (), None
        else:
            if not node.children or node.children[0].condition != condition:
                node.split(condition)
            splits += 1
            node.order = splits
            queue += node.children
    if splits >= MAX_SEGMENTS:
        raise too_many_segments()
    return fresh


def _best_split(counter: Counter, node: Node, settings: SplitSettings) -> Condition | None:
    candidates = [
        (column, rows)
        for column in filter(settings.may_split, counter.columns)
        if settings.min_size
        <= (rows := _rows_to_split_off(node, column))
        <= node.rows - settings.min_size
    ]
    # The sort keeps equals in table order.
    for column, _ in sorted(candidates, key=lambda item: -item[1]):
        condition = _most_frequent(counter, node, column)
        if all(may_quote(column, value) for value in condition.listed):
            break
    else:
        return None
    # The parent's split on this value took no rows away, and would be made for ever.
    if node.parent and node.parent.children[0].condition == condition:
        raise InputError(
            f"no rule can select a value of {column.name!r}, which may be text that is not "
            "valid UTF-8; mend it, or --exclude that column"
        )
    return condition


def _rows_to_split_off(node: Node, column: Column) -> int:
    """Count the rows of the most frequent value, or of NULL where no value may be quoted."""
    tally = node.tallies[column.name]
    return tally.top if column.quotable else node.rows - tally.present


def _most_frequent(counter: Counter, node: Node, column: Column) -> Condition:
    """Between equally frequent values take NULL, then the smallest."""
    tally = node.tallies[column.name]
    if node.rows - tally.present == tally.top or not column.quotable:
        return Condition.equal_to(column, None)
    # A tally names only common values, so a rare one might tie with them unseen.
    rare_rows = tally.present - sum(tally.values.values())
    if tally.top > min(rare_rows, counter.floor - 1):
        return Condition.equal_to(column, max(tally.values, key=tally.values.__getitem__))
    return Condition.equal_to(column, counter.most_frequent(node, column))
