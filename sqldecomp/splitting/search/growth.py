"""From a search on the table or its sample to a tree that holds on the whole table."""

import heapq
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from sqldecomp.counting.counter import Counter
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.counting.survey.rounding import midway
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import QUOTE_MIN_ROWS, QUOTE_MIN_SHARE
from sqldecomp.model.privacy import may_quote
from sqldecomp.model.tree import Node, weighted_homogeneity
from sqldecomp.splitting.search.closing import closed, without_stray_nulls
from sqldecomp.splitting.search.crosstab import EVERY_ROW
from sqldecomp.splitting.search.encoding import Region
from sqldecomp.splitting.search.explore import Goal, SearchProblem, Subtree, explore, sides_of
from sqldecomp.splitting.search.homogeneity import homogeneity_problem
from sqldecomp.splitting.search.tabulator import SqlTabulator
from sqldecomp.splitting.settings import Grown, SplitSettings
from sqldecomp.splitting.treegrow import treegrow

# Chance does not move a count by so many deviations, so no pass is spent on confirming it.
_SURE = 12
# More values could not stand in one rule, and each is one more code to sum up.
_RARER_VALUES = 64
# A lead on the sample that the whole table will not reverse.
_CLEAR_LEAD = 0.01


@dataclass(frozen=True)
class Grower:
    """Turns a problem on the sample into a tree whose sizes hold on the table."""

    table: SqlCounter
    sample: SqlCounter
    min_size: int

    @property
    def sampled_size(self) -> float:
        return self.min_size * self.sample.rows / self.table.rows

    @property
    def size_with_room(self) -> int:
        """The rows of the sample that leave a segment large enough, within three deviations."""
        return math.ceil(self.sampled_size + 3 * math.sqrt(self.sampled_size))

    def search(
        self, problem: SearchProblem | None, segments: int, or_fewer: bool
    ) -> tuple[Node, list[Region]]:
        """Find a binary tree, and the regions of its leaves."""
        table, sample, size = self.table, self.sample, self.sampled_size
        if problem is None:
            return Node(), [EVERY_ROW]
        for least in (math.ceil(size), self.size_with_room):
            root, regions = as_nodes(explore(problem, Goal(least, segments, or_fewer)), sample)
            if sample is table or min(sample.count(root.leaves())) >= size + _SURE * size**0.5:
                break
            if not root.children or min(table.count(root.leaves())) >= self.min_size:
                break
        return root, regions

    def close(self, root: Node, loss: float) -> Node:
        """Close a binary tree. A node may lose this share of its rows, but not its minimum size."""

        def spare(node: Node) -> float:
            margin = min(leaf.rows for leaf in node.leaves()) - self.sampled_size
            return max(0, min(loss * node.rows, margin / 2))

        return closed(root, self.sample, spare)

    def count(self, root: Node) -> bool:
        """Add `other`, count the tree on the table, and tell whether no segment is too small."""
        if root.children and not root.rest_below:
            root.add_rest()
        self.table.progress.start("Counting the segments", len(self.table.columns))
        self.table.tally(root, list(root.walk()))
        return not root.children or min(n.rows for n in root.named_leaves()) >= self.min_size

    def settle(self, root: Node, loss: float, *, or_fewer: bool = False) -> Node:
        """Close and count a binary tree, less any split that leaves too few rows on the table."""
        settled = without_stray_nulls(
            self.close(root, loss), self.sample, loss, self.sampled_size, or_fewer=or_fewer
        )
        if self.count(settled):
            return settled
        nodes = list(root.walk())
        rows = dict(zip(nodes, self.table.count(nodes), strict=True))
        root = rebuilt(root, lambda node: _skipping_small(node, rows, self.min_size), {})
        self.count(settled := closed(root, self.table, lambda node: 0))
        return settled


def grow_homogeneous(
    table: SqlCounter, sample: SqlCounter, surveys: Mapping[Column, Survey], settings: SplitSettings
) -> Grown:
    grower = Grower(table, sample, settings.min_size)
    floor, tabulate = min(QUOTE_MIN_ROWS, settings.min_size), partial(SqlTabulator, sample)
    surveys = with_rarer_values(sample, surveys, settings, grower.sampled_size)
    problem = homogeneity_problem(surveys, sample.rows, floor, settings, tabulate)
    segments = settings.segments or settings.method.most_segments
    found, _ = grower.search(problem, segments, settings.segments is None)
    root = grower.settle(found, 0)
    if rival := _better_treegrow(table, sample, found, root, settings):
        grower.count(root := closed(rival, table, lambda node: 0))
    return Grown(root)


def with_rarer_values(
    sample: SqlCounter, surveys: Mapping[Column, Survey], settings: SplitSettings, size: float
) -> Mapping[Column, Survey]:
    """Add the categories' values that the survey pooled, where they are enough for a segment."""
    floor = max(math.ceil(size), 2)
    if floor >= sample.rows * QUOTE_MIN_SHARE:
        return surveys
    wider = dict(surveys)
    for column, survey in surveys.items():
        pooled = survey.present - sum(survey.common.values())
        if column.role is Role.CATEGORY and settings.may_split(column) and pooled >= floor:
            labels = sample.commonest(column, floor, _RARER_VALUES)
            rarer = {value: rows for value, rows in labels.items() if may_quote(column, value)}
            wider[column] = replace(survey, common={**survey.common, **rarer})
    return wider


def as_nodes(subtree: Subtree | None, sample: Counter) -> tuple[Node, list[Region]]:
    """Turn a search's result into nodes, with its splits ordered by their gains, parents first."""
    root = Node()
    regions = {root: EVERY_ROW}
    waiting = [(0.0, 0, root, subtree)] if subtree else []
    order = 0
    while waiting:
        _, _, node, subtree = heapq.heappop(waiting)
        node.order = order = order + 1
        split = subtree.split
        children = node.split(split.axis.condition(split.codes))
        regions |= zip(children, sides_of(regions[node], split), strict=True)
        for side, (child, below) in enumerate(zip(children, subtree.sides, strict=True)):
            if below:
                heapq.heappush(waiting, (-below.split.gain, 2 * order + side, child, below))
    return _rounded(root, sample), [regions[leaf] for leaf in root.leaves()]


def _rounded(root: Node, counter: Counter) -> Node:
    """Move each threshold to a round number that makes the same cut within its node."""
    splits = {
        node: left
        for node in root.walk()
        if node.children and (left := node.children[0].condition) and left.is_range
    }
    gaps = zip(splits, counter.gaps(list(splits)), strict=True)
    moved = {node: splits[node].cut_at(midway(*gap)) for node, gap in gaps if gap}
    return rebuilt(root, lambda node: node, moved)


def _skipping_small(node: Node, rows: Mapping[Node, int], min_size: int) -> Node:
    """The first node from here down whose split leaves enough rows on both sides."""
    while node.children and min(rows[child] for child in node.children) < min_size:
        node = max(node.children, key=rows.__getitem__)
    return node


def rebuilt(root: Node, stand_in: Callable[[Node], Node], moved: Mapping[Node, Condition]) -> Node:
    """A copy in which each node takes its stand-in's split, with any condition that was moved."""
    copy = Node()
    waiting = [(copy, root)]
    while waiting:
        node, model = waiting.pop()
        model = stand_in(model)
        if model.children and (left := model.children[0].condition):
            node.order = model.order
            waiting += zip(node.split(moved.get(model, left)), model.children, strict=True)
    copy.number_splits()
    return copy


def _better_treegrow(
    table: Counter, sample: Counter, found: Node, counted: Node, settings: SplitSettings
) -> Node | None:
    """The search sees only frequent values, so treeGrow can still win. Then return its tree."""

    def merit(tree: Node, bonus: float = 0) -> tuple[int, float]:
        # A number of segments that the user asked for comes before homogeneity.
        segments = len(tree.named_leaves()) if settings.segments else 0
        return segments, weighted_homogeneity(tree) + bonus

    capped = replace(settings, segments=settings.segments or settings.method.most_segments)
    if sample is not table:
        size = max(1, round(settings.min_size * sample.rows / table.rows))
        sample.tally(found, found.leaves())
        if merit(found) >= merit(treegrow(sample, replace(capped, min_size=size)), _CLEAR_LEAD):
            return None
    rival = treegrow(table, capped, sample)
    return rival if merit(rival) > merit(counted) else None
