"""Tallies that the clusters' sums already hold, so that the database need not count them again."""

from collections.abc import Iterator, Sequence

from sqldecomp.clustering.centres import ClusterSums
from sqldecomp.clustering.space import ABSENT, Category, Space
from sqldecomp.model.columns import Role
from sqldecomp.model.privacy import is_sealed
from sqldecomp.model.tree import Node, Tally


def known_tallies(
    space: Space, sums: Sequence[ClusterSums], root: Node, floor: int
) -> Iterator[tuple[str, dict[Node, Tally]]]:
    """Yield each column whose most frequent value is, in every node, NULL or one on its axis.

    The leaves under `root` are the clusters. Only values that `floor` rows share are named.
    """
    by_leaf = dict(zip(root.leaves(), sums, strict=True))
    below = {node: [by_leaf[leaf] for leaf in node.leaves()] for node in root.walk()}
    for place, axis in enumerate(space.axes):
        column = axis.column
        # Their other values tell whether one is constant after all, or has some to withhold.
        if column.role is Role.CONSTANT or (column.role is Role.CATEGORY and is_sealed(column)):
            continue
        counts = {
            node: [*map(sum, zip(*(own.counts(place) for own in clusters), strict=True))]
            for node, clusters in below.items()
        }
        if axis.presence.name != column.name or any(max(n[:-1]) < n[-1] for n in counts.values()):
            continue
        values = enumerate(axis.values if isinstance(axis, Category) else (), start=1)
        common = {code: value for code, value in values if counts[root][code] >= floor}
        tallies = {
            node: Tally(sum(n) - n[ABSENT], max(n), {v: n[c] for c, v in common.items() if n[c]})
            for node, n in counts.items()
        }
        yield column.name, tallies
