"""Second thoughts on the kinds of shapes: which added slots are options, and which make kinds."""

from dataclasses import replace

import numpy as np

from sqldecomp.splitting.kinds.information import (
    DIGITS,
    Shapes,
    code_length,
    dependence,
    surprise,
)
from sqldecomp.splitting.kinds.shape_groups import (
    EXPECTED_TOGETHER,
    HARDLY,
    KIND_OF_ITS_OWN,
    USUALLY,
    renumbered,
)
from sqldecomp.splitting.search.crosstab import Ints

_TELLING_NATS = 0.05
_TWINS = 0.8


def reconsidered(shapes: Shapes, labels: Ints, min_rows: int) -> Ints:
    labels = _without_shared_options(shapes, labels)
    return _with_required_parts(shapes, _with_last_variants(shapes, labels, min_rows), min_rows)


def _without_shared_options(shapes: Shapes, labels: Ints) -> Ints:
    """Merge kinds that differ by the same added slots as two others do, such as audit columns."""
    groups = shapes.by_label(labels)
    fills = groups.filled >= USUALLY * groups.rows[:, None]
    pairs: dict[bytes, list[tuple[int, int]]] = {}
    for base, its in enumerate(fills):
        for fuller in np.flatnonzero((fills >= its).all(axis=1) & (fills > its).any(axis=1)):
            pairs.setdefault((fills[fuller] & ~its).tobytes(), []).append((base, int(fuller)))
    labels = labels.copy()
    for alike in pairs.values():
        for kept, merged in alike if len(alike) > 1 else ():
            labels[labels == merged] = kept
    return renumbered(labels)


def _with_last_variants(shapes: Shapes, labels: Ints, min_rows: int) -> Ints:
    """Part a bare kind by the slots that only it has, if other kinds each add a slot to it too.

    Among its own rows nothing depends on such a slot, so the first parting could not see it.
    """
    groups, labels = shapes.by_label(labels), labels.copy()
    fills = groups.filled >= USUALLY * groups.rows[:, None]
    for base, its in enumerate(fills):
        added = (fills & ~its) @ shapes.worth
        variants = (fills >= its).all(axis=1) & (added >= 1) & (added < KIND_OF_ITS_OWN)
        share = groups.rows[variants].sum() / (groups.rows[variants].sum() + groups.rows[base])
        own = groups.filled[base] * (groups.filled[base] == groups.filled.sum(axis=0)) * ~its
        enough = (own >= min_rows) & (own * share >= EXPECTED_TOGETHER) & (shapes.worth >= 1)
        for slot in sorted(np.flatnonzero(enough & (variants.sum() > 1)), key=lambda s: -own[s]):
            if (labels[shapes.flags[:, slot]] == base).all():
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
        # A slot that merely comes with it is the same optional part.
        told = (
            told * (told < _TWINS * code_length(groups.filled[kind, slots], rows)[:, None])
        ).max(axis=1)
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
