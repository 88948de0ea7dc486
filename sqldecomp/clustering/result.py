"""Clusters, as counted on the whole table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqldecomp.clustering.centres import ClusterSums, to_record
from sqldecomp.clustering.request import ClusterRequest, Framework
from sqldecomp.clustering.space import Centres, Number, Space
from sqldecomp.model.columns import Role
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.tree import Homogeneity, Tree
from sqldecomp.prose import listing, plural


@dataclass(frozen=True)
class Fit:
    """The outcome for one k, without the clusters that ended empty."""

    k: int
    centres: Centres
    sums: Sequence[ClusterSums]
    silhouettes: Sequence[float] | None
    """Each cluster's mean. A single cluster has none."""
    converged: bool

    @property
    def inertia(self) -> float:
        return math.fsum(sums.inertia for sums in self.sums)

    @property
    def silhouette(self) -> float | None:
        if self.silhouettes is None:
            return None
        rows = [sums.rows for sums in self.sums]
        return math.fsum(n * s for n, s in zip(rows, self.silhouettes, strict=True)) / sum(rows)

    @property
    def small(self) -> list[bool]:
        """Whether each centre stands for too few rows to be quoted."""
        return [
            min(sums.rows, centre.support or sums.rows) < QUOTE_MIN_ROWS
            for centre, sums in zip(self.centres, self.sums, strict=True)
        ]


def best_fit(fits: Sequence[Fit]) -> Fit:
    """The highest silhouette, and the least k on a tie.

    One far row in a cluster of its own scores near 1, so such fits come last.
    """
    return max(fits, key=lambda f: (f.silhouette is not None, not any(f.small), f.silhouette or 0))


@dataclass(frozen=True)
class Trial:
    k: int
    clusters: int
    smallest: int
    inertia: float
    silhouette: float | None

    @staticmethod
    def of(fit: Fit) -> "Trial":
        smallest = min(sums.rows for sums in fit.sums)
        return Trial(fit.k, len(fit.centres), smallest, fit.inertia, fit.silhouette)


@dataclass(frozen=True)
class Cluster:
    label: int
    rows: int
    homogeneity: float
    inertia: float
    silhouette: float | None
    centre: Mapping[str, float | str | None] | None
    """In the columns' own units, with None for absent. None itself if it is withheld."""


@dataclass(frozen=True, repr=False, eq=False)
class ClusterOutcome:
    space: Space
    columns: Sequence[str]
    """The table's readable columns, which labelled rows keep."""
    clusters: Sequence[Cluster]
    inertia: float
    silhouette: float | None
    tried: Sequence[Trial]
    chosen: int
    """The k that was taken. Fewer clusters may have come of it."""
    tree: Tree
    """The clusters as the segments of a tree on their label, for its tallies and notes."""
    centres: Centres | None
    """What rows are labelled by. None for the baseline, and while any centre is withheld."""

    @property
    def k(self) -> int:
        return len(self.clusters)

    @property
    def rows(self) -> int:
        return self.tree.rows

    @property
    def homogeneity(self) -> Homogeneity:
        return self.tree.homogeneity


def conclude(
    request: ClusterRequest,
    space: Space,
    columns: Sequence[str],
    fits: Sequence[Fit],
    fit: Fit,
    tree: Tree,
) -> ClusterOutcome:
    """The chosen fit, whose clusters `tree` has counted, less what may not be quoted."""
    withheld = [small and not request.quote_small for small in fit.small]
    clusters = [
        Cluster(
            label=j + 1,
            rows=leaf.rows,
            homogeneity=leaf.homogeneity,
            inertia=fit.sums[j].inertia,
            silhouette=fit.silhouettes[j] if fit.silhouettes else None,
            centre=None if withheld[j] else to_record(space, fit.centres[j], tree.root.tallies),
        )
        for j, leaf in enumerate(tree.segments)
    ]
    tree.notes += _notes(request, space, fit, tree)
    labels = space.framework is not Framework.BASELINE and not any(withheld)
    return ClusterOutcome(
        space=space,
        columns=columns,
        clusters=clusters,
        inertia=fit.inertia,
        silhouette=fit.silhouette,
        tried=[Trial.of(fit if other.k == fit.k else other) for other in fits],
        chosen=fit.k,
        tree=tree,
        centres=fit.centres if labels else None,
    )


def _notes(request: ClusterRequest, space: Space, fit: Fit, tree: Tree) -> Iterator[str]:
    valued = {a.column.name for a in space.axes if isinstance(a, Number) or a.values}
    varied = [c for c in tree.columns if c.name not in valued and c.role is not Role.CONSTANT]
    if ignored := [f"{column.name} ({column.role})" for column in varied]:
        yield f"Used by presence alone: {listing(ignored)}. --as changes that."
    if len(fit.centres) < fit.k:
        found = len(fit.centres)
        yield f"Only {found} of {fit.k} clusters: no row is nearest to another centre."
    if not fit.converged:
        yield "The centres were still moving. --iterations allows more steps."
    if any(fit.small) and not request.quote_small:
        also = "" if space.framework is Framework.BASELINE else ", and the SQL that labels rows"
        yield (
            f"Withheld {plural(sum(fit.small), 'centre')} of fewer than {QUOTE_MIN_ROWS} "
            f"rows{also}. --quote-small shows them."
        )
    if tree.sample:
        yield f"Searched a sample of {tree.sample.rows:,} rows. All figures are exact."
    if tree.sample and not tree.sample.repeatable:
        yield "A view or query may give another sample next time. --exact avoids that."
