"""Second thoughts on the kinds of shapes: which added slots are options, and which make kinds."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from sqldecomp.splitting.kinds.information import DIGITS, Shapes, dependence
from sqldecomp.splitting.kinds.shape_groups import EXPECTED_TOGETHER, KIND_OF_ITS_OWN, renumbered
from sqldecomp.splitting.kinds.shares import HARDLY, USUALLY
from sqldecomp.splitting.search.crosstab import Ints
from sqldecomp.splitting.search.nats import code_length, surprise

_TELLING_NATS = 0.05
"""What a slot must tell of another for each row, since among many rows any trifle beats chance."""
_TWINS = 0.8
"""A slot that tells this share of another merely comes with it, in one optional part."""
_BEYOND_STRAYS = 3
"""The rows without a slot must be so many times those that stray NULLs would give."""


def reconsidered(shapes: Shapes, labels: Ints, min_rows: int) -> Ints:
    labels = _without_shared_options(shapes, labels)
    return _with_required_parts(shapes, _with_last_variants(shapes, labels, min_rows), min_rows)


def _without_shared_options(shapes: Shapes, labels: Ints) -> Ints:
    """Merge two kinds that differ in just the way that two others do.

    Audit columns are added to any kind, and any kind's owner may have an id or else a name.
    """
    groups = shapes.by_label(labels)
    fills = groups.filled >= USUALLY * groups.rows[:, None]
    pairs: dict[bytes, list[tuple[int, int]]] = {}
    for one, other in permutations(range(len(fills)), 2):
        adds, lacks = fills[other] & ~fills[one], fills[one] & ~fills[other]
        if adds.any() and (not lacks.any() or (adds | lacks).sum() <= KIND_OF_ITS_OWN):
            pairs.setdefault(np.packbits([adds, lacks]).tobytes(), []).append((one, other))
    for alike in sorted(pairs.values(), key=lambda p: (fills[p[0][0]] ^ fills[p[0][1]]).sum()):
        one_way = (fills[alike[0][1]] >= fills[alike[0][0]]).all()
        widespread = 2 * groups.rows[np.unique(alike)].sum() > groups.rows.sum()
        if len(alike) > 1 and (one_way or widespread):
            merged = np.arange(len(fills))
            merged[[other for _, other in alike]] = [one for one, _ in alike]
            return _without_shared_options(shapes, renumbered(merged[labels]))
    return labels


def _with_last_variants(shapes: Shapes, labels: Ints, min_rows: int) -> Ints:
    """Part a kind by a slot that only it has, if without that it is a bare form of other kinds.

    Among its own rows nothing depends on such a slot, so the first parting could not see it.
    """
    groups, labels = shapes.by_label(labels), labels.copy()
    fills = groups.filled >= USUALLY * groups.rows[:, None]
    stray_share = np.median((1 - groups.filled / groups.rows[:, None])[fills]) if fills.any() else 0
    for base, rows in enumerate(groups.rows):
        own = groups.filled[base] * (groups.filled[base] == groups.filled.sum(axis=0))
        enough = (np.minimum(own, rows - own) >= min_rows) & (shapes.worth >= 1)
        enough &= rows - own > _BEYOND_STRAYS * stray_share * rows
        for slot in sorted(np.flatnonzero(enough), key=lambda slot: -own[slot]):
            bare = fills[base] & (np.arange(len(own)) != slot)
            variants = (fills >= bare).all(axis=1) & ((fills & ~fills[base]) @ shapes.worth >= 1)
            others = groups.rows[variants].sum()
            if own[slot] * others / (others + rows) >= EXPECTED_TOGETHER:
                labels[shapes.flags[:, slot]] = labels.max() + 1
    return renumbered(labels)


def _with_required_parts(shapes: Shapes, labels: Ints, min_rows: int) -> Ints:
    """Part a kind by a slot that is optional in no other kind, and tells of its other slots too.

    A payment is required in refunds and absent from visits, so it also tells purchases from carts.
    """
    groups, labels = shapes.by_label(labels), labels.copy()
    shares = groups.filled / groups.rows[:, None]
    optional = (shares > HARDLY) & (shares < 1 - HARDLY)
    elsewhere_required = (optional.sum(axis=0) == 1) & (shares >= 1 - HARDLY).any(axis=0)
    for kind, rows in enumerate(groups.rows):
        enough = np.minimum(groups.filled[kind], rows - groups.filled[kind]) >= min_rows
        slots = np.flatnonzero(optional[kind] & elsewhere_required & enough & (shapes.worth >= 1))
        if not len(slots):
            continue
        members = labels == kind
        told = dependence(shapes.rows[members], shapes.flags[members])[slots]
        told *= told < _TWINS * code_length(groups.filled[kind, slots], rows)[:, None]
        told = told.max(axis=1)
        if told.max() > max(_TELLING_NATS * rows, surprise(len(shapes.slots) ** 2)):
            labels[members & shapes.flags[:, slots[told.round(DIGITS).argmax()]]] = labels.max() + 1
    return labels


def without_strangers(shapes: Shapes, labels: Ints) -> Shapes:
    """Take out the rows of kinds too small to keep, which differ from the nearest both ways."""
    groups = shapes.by_label(labels)
    shares = (groups.filled / groups.rows[:, None])[labels]
    adds, lacks = shapes.flags & (shares <= HARDLY), ~shapes.flags & (shares >= USUALLY)
    strange = (adds @ shapes.worth >= 1) & (lacks @ shapes.worth >= 1)
    return replace(shapes, rows=shapes.rows * ~strange)


def only_lack_values(shapes: Shapes, labels: Ints) -> bool:
    """Whether most rows are complete, and the other groups differ only in what they are missing."""
    groups = shapes.by_label(labels)
    shares, largest = groups.filled / groups.rows[:, None], groups.rows.argmax()
    adds = (shares >= USUALLY) & (shares[largest] <= HARDLY)
    return bool(2 * groups.rows[largest] > groups.rows.sum() and not adds.any())
