"""An order of segments and columns in which the table's blocks show."""

import numpy as np
from numpy.typing import NDArray

from sqldecomp.model.tree import Tree

_HOMOGENEITY_WEIGHT = 0.2
"""Beside presence. It decides where few columns have NULLs."""


def block_order(tree: Tree) -> tuple[list[int], list[int]]:
    """The places of the tree's segments and of its columns, in the order to draw them."""
    counts = np.array(
        [
            [(t.present, t.agreeing) for t in (leaf.tallies[c.name] for c in tree.columns)]
            for leaf in tree.segments
        ]
    )
    shares = counts / np.array([max(leaf.rows, 1) for leaf in tree.segments])[:, None, None]
    presence, homogeneity = shares[..., 0], shares[..., 1]
    segments = _chain(np.hstack([presence, _HOMOGENEITY_WEIGHT * presence * homogeneity]))
    filled = presence[segments] > presence.max(axis=0) / 2
    columns = sorted(
        range(len(tree.columns)),
        key=lambda c: (
            _place(np.flatnonzero(filled[:, c]).tolist(), len(segments)),
            -homogeneity[:, c].mean(),
        ),
    )
    return segments, columns


def _chain(profiles: NDArray[np.float64]) -> list[int]:
    """From the first on, each is followed by the nearest that is left."""
    order, left = [0], list(range(1, len(profiles)))
    while left:
        distances = np.abs(profiles[left] - profiles[order[-1]]).sum(axis=1)
        order.append(left.pop(int(distances.argmin())))
    return order


def _place(filled: list[int], segments: int) -> tuple[float, list[int]]:
    """Columns that all segments fill come first. The others go down the diagonal."""
    if len(filled) == segments:
        return -1, filled
    return (sum(filled) / len(filled) if filled else segments), filled
