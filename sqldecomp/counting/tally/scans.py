"""Which columns share a scan, and which a GROUP BY."""

import math
from collections.abc import Collection, Mapping, Sequence

from sqldecomp.counting.tally.cells import Scan
from sqldecomp.model.columns import Column
from sqldecomp.model.values import Type
from sqldecomp.sqlgen.columns import joins_by_value
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.packing import assign_lanes

_COLUMNS_PER_SCAN = 48
_MAX_BUNDLE_GROUPS = 20_000
_MAX_PACKS = 6
_SMALL_TABLE = 200_000


def plan_scans(
    columns: Sequence[Column],
    dialect: Dialect,
    rows: int,
    leaves: int,
    distinct: Mapping[str, int],
    mostly_unique: Collection[str],
    weighted: bool = False,
) -> list[Scan]:
    lanes = assign_lanes([rows] * leaves, wide_sums=True)
    if (
        weighted  # A pack's top lane has room only for a row that adds 0 or 1.
        or not (dialect.wide_sums and leaves > 1 and rows > _SMALL_TABLE)
        or lanes[-1].pack >= _MAX_PACKS
    ):
        lanes = []
    if lanes:
        # Text is quickest as the only key, and a bundle's groups no longer count the leaves.
        distinct = {c.name: distinct.get(c.name, rows) for c in columns if c.type is not Type.TEXT}
        leaves = 1
    alone = {
        c for c in columns if c.loose or (c.name in mostly_unique and joins_by_value(c, dialect))
    }
    shared: list[list[Sequence[Column]]] = []
    for bundle in _bundles([c for c in columns if c not in alone], rows, leaves, distinct):
        last = shared[-1] if shared else None
        full = last is None or len(last) == dialect.max_grouping_sets
        if last is None or full or sum(map(len, [*last, bundle])) > _COLUMNS_PER_SCAN:
            shared.append([bundle])
        else:
            last.append(bundle)
    single = (Scan([[c]], mostly_unique=not c.loose) for c in columns if c in alone)
    return [*(Scan(bundles, lanes=lanes) for bundles in shared), *single]


def _bundles(
    columns: Sequence[Column], rows: int, leaves: int, distinct: Mapping[str, int]
) -> list[list[Column]]:
    """Columns with few values share a GROUP BY, while its groups stay far below the rows."""

    def groups(column: Column) -> int:
        return distinct.get(column.name, rows) + 1

    room = min(_MAX_BUNDLE_GROUPS, rows // 50) // leaves
    bundles: list[list[Column]] = []
    for column in sorted(columns, key=groups):
        if bundles and math.prod(map(groups, [*bundles[-1], column])) <= room:
            bundles[-1].append(column)
        else:
            bundles.append([column])
    return bundles
