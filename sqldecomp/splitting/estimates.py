"""Scaling a sample's counts up to the table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from sqldecomp.model.tree import Node, Tally


def scale_up(root: Node, rows: int) -> None:
    """Turn the counts into estimates that still add up, within each node and across the tree.

    Only segments are scaled, and branches are summed. Rounded one by one, a value that lies in a
    single segment could come out as -1 rows elsewhere.
    """
    leaves = root.leaves()
    targets = dict(zip(leaves, _scaled((n.rows for n in leaves), rows / root.rows), strict=True))
    for node in reversed(list(root.walk())):
        target = sum(child.rows for child in node.children) or targets[node]
        tallies = {}
        for name, tally in node.tallies.items():
            parts = [child.tallies[name] for child in node.children]
            found = (
                _summed(tally, parts) if parts else _multiplied(tally, target / (node.rows or 1))
            )
            top = max([target - found.present, *found.values.values()])
            # The most frequent value may have no name. Seen once, it is no sign of repeats.
            if tally.top > max([node.rows - tally.present, *tally.values.values()]):
                unnamed = round(tally.top * target / node.rows) if tally.agreeing else 1
                top = max(top, min(unnamed, found.present))
            tallies[name] = replace(found, top=top)
        node.rows, node.tallies = target, tallies


def _scaled(counts: Iterable[int], factor: float) -> tuple[int, ...]:
    """Rounded so that their sum is the rounded sum."""
    totals = (round(total * factor) for total in accumulate(counts, initial=0))
    return tuple(high - low for low, high in pairwise(totals))


def _multiplied(tally: Tally, factor: float) -> Tally:
    return replace(
        tally,
        present=round(tally.present * factor),
        values=dict(zip(tally.values, _scaled(tally.values.values(), factor), strict=True)),
        histogram=_scaled(tally.histogram, factor),
    )


def _summed(tally: Tally, parts: Sequence[Tally]) -> Tally:
    return replace(
        tally,
        present=sum(part.present for part in parts),
        values={v: sum(part.values.get(v, 0) for part in parts) for v in tally.values},
        histogram=tuple(map(sum, zip(*(part.histogram for part in parts), strict=True))),
    )
