"""From a search on the table or its sample to a tree that holds on the whole table."""

import heapq
import math
from collections.abc import Callable, Mapping
from dataclasses import replace

from sqldecomp.counting.counter import Counter
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.model.columns import Column, Kind
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.rounding import roundest
from sqldecomp.model.tree import Node, weighted_homogeneity
from sqldecomp.prose import listing
from sqldecomp.splitting.search.crosstab import Tabulate
from sqldecomp.splitting.search.explore import Goal, Problem, Subtree, explore
from sqldecomp.splitting.search.homogeneity import homogeneity_problem
from sqldecomp.splitting.search.kinds import by_presence_alone, kinds_problem
from sqldecomp.splitting.settings import Method, Settings
from sqldecomp.splitting.treegrow import treegrow

# When a segment proves too small, search again with this many deviations of room.
_SAMPLING_MARGINS = (0, 3)
_SURE = 12
# A lead on the sample that the whole table will not reverse.
_CLEAR_LEAD = 0.01


def grow(
    table: Counter,
    sample: Counter,
    surveys: Mapping[Column, Survey],
    settings: Settings,
    tabulate: Tabulate,
    searched: Callable[[], None],
) -> tuple[Node, list[str]]:
    """The tree of `kinds` or `homogeneity`, counted on the table, and what to say about it."""
    kinds = settings.method is Method.KINDS
    pose = kinds_problem if kinds else homogeneity_problem
    floor = min(QUOTE_MIN_ROWS, settings.min_size)
    problem = pose(surveys, sample.rows, floor, settings, tabulate)
    segments = settings.segments or settings.method.most_segments
    root = _search(table, sample, problem, settings, segments) if problem else Node()
    searched()
    table.tally(root, list(root.walk()))
    if root.children and min(leaf.rows for leaf in root.leaves()) < settings.min_size:
        rows = {node: node.rows for node in root.walk()}
        root = _rebuilt(root, lambda node: _skipping_small(node, rows, settings.min_size), {})
        table.tally(root, list(root.walk()))
    notes = list(problem.notes) if problem else []
    if not kinds:
        return _at_least_treegrow(table, sample, root, settings), notes

    # A constant, such as a #present flag, has nothing but its presence to use.
    varied = (c for c in surveys if c.kind is not Kind.CONSTANT)
    if ignored := [f"{c.name} ({c.kind})" for c in varied if by_presence_alone(c)]:
        notes.insert(0, f"Used by presence alone: {listing(ignored)}. --as changes that.")
    if settings.segments is None and len(root.leaves()) == segments:
        notes.append(f"Stopped at {segments} segments. --segments asks for more.")
    if settings.segments is None and not root.children and table.rows >= 2 * settings.min_size:
        notes.append(
            "No kinds found: no split on one column tells more about the others than chance "
            "would. --segments N splits the table anyway."
        )
    return root, notes


def _search(
    table: Counter, sample: Counter, problem: Problem, settings: Settings, segments: int
) -> Node:
    size = settings.min_size * sample.rows / table.rows
    for margin in _SAMPLING_MARGINS:
        goal = Goal(math.ceil(size + margin * math.sqrt(size)), segments, settings.segments is None)
        root = _rounded(_nodes(explore(problem, goal)), sample)
        # With this much room no pass is spent on it: the tally will confirm the sizes.
        if sample is table or min(sample.count(root.leaves())) >= size + _SURE * math.sqrt(size):
            return root
        rows = table.count(root.leaves()) if root.children else [settings.min_size]
        if min(rows) >= settings.min_size:
            break
    return root


def _nodes(subtree: Subtree | None) -> Node:
    """Turn a search's result into nodes, with its splits ordered by their gains, parents first."""
    root = Node()
    waiting = [(0.0, 0, root, subtree)] if subtree else []
    order = 0
    while waiting:
        _, _, node, subtree = heapq.heappop(waiting)
        node.order = order = order + 1
        children = node.split(subtree.split.axis.condition(subtree.split.codes))
        for side, (child, below) in enumerate(zip(children, subtree.sides, strict=True)):
            if below:
                heapq.heappush(waiting, (-below.split.gain, 2 * order + side, child, below))
    return root


def _rounded(root: Node, counter: Counter) -> Node:
    """Move each threshold to the roundest number that makes the same cut within its node."""
    splits = {
        node: left
        for node in root.walk()
        if node.children and (left := node.children[0].condition) and left.is_range
    }
    gaps = zip(splits, counter.gaps(list(splits)), strict=True)
    moved = {node: splits[node].cut_at(roundest(*gap)) for node, gap in gaps if gap}
    return _rebuilt(root, lambda node: node, moved)


def _skipping_small(node: Node, rows: Mapping[Node, int], min_size: int) -> Node:
    """The first node from here down whose split leaves enough rows on both sides."""
    while node.children and min(rows[child] for child in node.children) < min_size:
        node = max(node.children, key=rows.__getitem__)
    return node


def _rebuilt(root: Node, stand_in: Callable[[Node], Node], moved: Mapping[Node, Condition]) -> Node:
    """A copy in which each node takes its stand-in's split, with any condition that was moved."""
    copy = Node()
    waiting = [(copy, root)]
    while waiting:
        node, model = waiting.pop()
        model = stand_in(model)
        if model.children and (left := model.children[0].condition):
            node.order = model.order
            waiting += zip(node.split(moved.get(model, left)), model.children, strict=True)
    branches = sorted((n for n in copy.walk() if n.children), key=lambda node: node.order or 0)
    for order, node in enumerate(branches, start=1):
        node.order = order
    return copy


def _at_least_treegrow(table: Counter, sample: Counter, root: Node, settings: Settings) -> Node:
    """The search sees only frequent values, so treeGrow can still win. Then its tree is taken."""

    def merit(tree: Node, bonus: float = 0) -> tuple[int, float]:
        # A number of segments that the user asked for comes before homogeneity.
        return len(tree.leaves()) if settings.segments else 0, weighted_homogeneity(tree) + bonus

    capped = replace(settings, segments=settings.segments or settings.method.most_segments)
    if sample is not table:
        size = max(1, round(settings.min_size * sample.rows / table.rows))
        ours = _rebuilt(root, lambda node: node, {})
        sample.tally(ours, ours.leaves())
        if merit(ours) >= merit(treegrow(sample, replace(capped, min_size=size)), _CLEAR_LEAD):
            return root
    return max(root, treegrow(table, capped, sample), key=merit)
