"""More segments than there are kinds: the best splits by values, within the kinds."""

import heapq
from dataclasses import replace
from functools import partial

from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import survey
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.tree import Basis, Node
from sqldecomp.splitting.search.explore import Goal, Subtree, explore
from sqldecomp.splitting.search.growth import Grower, as_nodes
from sqldecomp.splitting.search.kinds import kinds_problem
from sqldecomp.splitting.search.tabulator import SqlTabulator
from sqldecomp.splitting.settings import SplitSettings

LOSS = 0.02
"""The share of a node's rows that may go to `other` because their values are too rare to list."""
_SEARCHED_KINDS = 16
"""Each costs a survey and a search of its own, so only the largest are searched."""


def add_subtypes(
    root: Node, grower: Grower, settings: SplitSettings, more: int, tag: str | None
) -> None:
    """Split the root's kinds into `more` further segments, where that explains the most."""
    sample = grower.sample
    size = grower.min_size if sample is grower.table else grower.size_with_room
    rows = dict(zip(root.children, sample.count(root.children), strict=True))
    large = sorted((kind for kind in rows if rows[kind] >= 2 * size), key=lambda kind: -rows[kind])
    counters = {kind: sample.within(kind.rule, rows[kind]) for kind in large[:_SEARCHED_KINDS]}
    found = {kind: _search(own, settings, tag, size, more) for kind, own in counters.items()}
    # A gain is per row of its kind, and the best splits of all kinds compete.
    waiting = [
        (-top.split.gain * rows[kind], n, top, kind)
        for n, (kind, top) in enumerate(found.items())
        if top
    ]
    heapq.heapify(waiting)
    taken: list[Subtree] = []
    arrivals = len(found)
    while waiting and len(taken) < more:
        *_, subtree, kind = heapq.heappop(waiting)
        taken.append(subtree)
        for side in filter(None, subtree.sides):
            arrivals += 1
            heapq.heappush(waiting, (-side.split.gain * rows[kind], arrivals, side, kind))
    for subtree in taken:
        subtree.sides = [side if side in taken else None for side in subtree.sides]
    for kind, top in found.items():
        if top in taken:
            inner = Grower(counters[kind], counters[kind], size)
            kind.children = inner.close(as_nodes(top, counters[kind])[0], LOSS).children
            kind.basis = Basis.VALUES
            for child in kind.children:
                child.parent = kind
    for order, node in enumerate((node for node in root.walk() if node.children), start=1):
        node.order = order
    root.derive_rules()


def _search(
    counter: SqlCounter, settings: SplitSettings, tag: str | None, size: int, more: int
) -> Subtree | None:
    columns = [replace(column, edges=()) for column in counter.columns if column.name != tag]
    if not columns:
        return None
    roles = {c.name: c.role for c in columns if c.role_given or not c.quotable}
    surveys, _ = survey(replace(counter, columns=columns), roles)
    quoted = min(QUOTE_MIN_ROWS, settings.kind_size)
    problem = kinds_problem(surveys, counter.rows, quoted, settings, partial(SqlTabulator, counter))
    size = max(size, int(settings.method.default_share * counter.rows))
    return explore(problem, Goal(size, more + 1, False)) if problem else None
