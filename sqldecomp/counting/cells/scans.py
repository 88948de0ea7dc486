"""Which columns share a scan, and in which way it groups them."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

from sqldecomp.batches import batched, halves
from sqldecomp.counting.cells.channels import Channel, channel_key, channels_of
from sqldecomp.counting.keys.strings import decoded_by, to_walk
from sqldecomp.documents.addresses import Address
from sqldecomp.documents.columns import whole_document
from sqldecomp.documents.structures import Structures
from sqldecomp.documents.walk import MAX_DEPTH
from sqldecomp.model.columns import EVERY_ROW, WHOLE, Column, Reading
from sqldecomp.model.values import Type
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.packing import Lane, assign_lanes

SMALL_TABLE = 200_000
_GROUPED_COLUMNS = 48
_FILTERED_COLUMNS = 200
_UNPIVOTED_COLUMNS = 500
_MAX_CHANNELS = 24
_MAX_BUNDLE_GROUPS = 20_000
_MAX_PACKS = 6
_COSTLY_PACKS = 3
"""With so many, the sums of one more GROUP BY cost more than a text among several keys."""
_MAX_KEY_GROUPS = 2000
_LEAST_SPARSE = 16
_LEAST_KEYS = 8
"""Fewer JSON keys than this are each looked up, and their documents are not walked."""


class Way(Enum):
    GROUPED = auto()
    """A grouping set for each bundle of columns. It suits a few well-filled ones."""
    UNPIVOTED = auto()
    """Each row becomes a row for each column that it fills, and one GROUP BY follows."""
    FILTERED = auto()
    """Each column is read by itself, and only where it is filled."""


@dataclass(frozen=True)
class Scan:
    """The columns of one statement. The first keeps its NULLs, and so counts all rows."""

    dialect: Dialect
    way: Way
    bundles: Sequence[Sequence[Column]]
    """When GROUPED, the columns of a bundle share one GROUP BY."""
    documents: Sequence[Column] = ()
    """When UNPIVOTED: those that are walked."""
    keys: Sequence[Column] = ()
    """The columns that are found in them."""
    known: Sequence[Column] | None = None
    """If given, all keys are counted, and those of these columns however rare they are. The first
    of `keys` then stand for any key of their types, and the others give theirs its bins."""
    typed: Sequence[Address] = ()
    """Further keys that are counted however rare they are, since typed columns read them."""
    with_values: bool = True
    """If False, only the keys, their types and their sizes are counted."""
    structures: Structures | None = None
    lanes: Sequence[Lane] = ()
    """When GROUPED: one for each leaf, where they are counted as PackedLeaves."""

    @cached_property
    def direct(self) -> list[Column]:
        return [column for bundle in self.bundles for column in bundle]

    @cached_property
    def columns(self) -> list[Column]:
        return [*self.direct, *self.keys]

    @cached_property
    def direct_channels(self) -> list[Channel]:
        keys = {place: channel_key(c, self.dialect) for place, c in enumerate(self.direct)}
        return channels_of(keys, self.columns)

    @cached_property
    def key_channels(self) -> list[Channel]:
        placed = enumerate(self.keys, start=len(self.direct))
        alike = {p: (c.type, c.reading is Reading.PRESENCE) for p, c in placed}
        return channels_of(alike, self.columns)

    @cached_property
    def channels(self) -> list[Channel]:
        return [*self.direct_channels, *self.key_channels]

    @cached_property
    def channel_at(self) -> dict[int, int]:
        """For each place, the index of its channel."""
        return {p: index for index, channel in enumerate(self.channels) for p in channel.columns}

    @property
    def has_totals(self) -> bool:
        """Whether each cell comes with the `total` of its value in all leaves."""
        return bool(self.lanes) and len(self.columns) == 1

    def halves(self) -> list["Scan"]:
        """Cut a scan whose statement is too long in two. One of a single column has no halves."""
        if self.documents and self.direct != [EVERY_ROW]:
            return [
                Scan(self.dialect, self.way, self.bundles),
                replace(self, bundles=[[EVERY_ROW]]),
            ]
        if self.known is not None:
            binned = [column for column in self.known if column.edges]
            shorter = replace(self, known=binned, typed=())
            return [shorter] if shorter != self else []
        if self.documents:
            return [replace(self, keys=half) for half in halves(self.keys)]
        parts = halves(self.columns)
        if self.way is Way.UNPIVOTED:
            return [replace(self, bundles=[half]) for half in parts]
        return [replace(self, bundles=[[column] for column in half]) for half in parts]

    def for_all_keys(
        self, nulls: Sequence[str], typed: Sequence[Address], with_values: bool
    ) -> "Scan":
        """Make a walk count the keys that no column has yet, too, with these values as NULL."""
        nulls = [*nulls, *(null.text for column in self.keys for null in column.nulls)]

        def any_key(type: Type) -> Column:
            reading = Reading.COUNT if type is Type.INTEGER else Reading.VALUE
            column = replace(EVERY_ROW, name=type, type=type, path=WHOLE, reading=reading)
            return column.with_nulls(nulls)

        stand_ins = map(any_key, (Type.TEXT, Type.DECIMAL, Type.BOOLEAN, Type.INTEGER))
        binned = [column for column in self.keys if column.edges]
        keys = [*stand_ins, *binned]
        return replace(self, keys=keys, known=self.keys, typed=typed, with_values=with_values)


@dataclass(frozen=True)
class Estimates:
    """What a survey tells of the columns, by their names. A plan is right whatever they say."""

    distinct: Mapping[str, int] = field(default_factory=dict)
    mostly_unique: Collection[str] = ()
    sparse: Collection[str] = ()
    structures: Structures | None = None


@dataclass(frozen=True)
class Planner:
    dialect: Dialect
    rows: int
    leaves: int = 1
    estimates: Estimates = Estimates()
    weighted: bool = False
    keys: Sequence[Column] | None = None
    """The columns that tell a row's leaf, if the rows are a stored table's and these suffice."""
    rules_read_documents: bool = False

    def scans(self, columns: Sequence[Column], documents: Sequence[Column] = ()) -> list[Scan]:
        """Plan for the columns. The `documents` are walked, however few of them lie there."""
        keys = [column for column in columns if column.path]
        if not documents and len(keys) < _LEAST_KEYS:
            return self._without_walk(columns)
        dialect, plain = self.dialect, [column for column in columns if not column.path]
        bases = {c.base: whole_document(c) for c in (*keys, *documents)}
        rounded = {document.base for document in documents if document.quotes_numbers}
        deep = {c.base for c in (*keys, *documents) if c.deep or len(c.steps) > MAX_DEPTH}
        walked = to_walk([*bases.values()], decoded_by([*keys, *documents]), rounded, deep)
        # Any other scan would read the documents again, to tell each row's leaf.
        shared = [column for column in plain if channel_key(column, dialect) is not None]
        rides = shared and (self.rules_read_documents or not dialect.cheap_scans)
        riders = unpivoted_scans(shared, dialect)[0].direct if rides else [EVERY_ROW]
        walk = Scan(dialect, Way.UNPIVOTED, [riders], walked, keys)
        walk = replace(walk, structures=self.estimates.structures)
        return [walk, *self._without_walk([column for column in plain if column not in riders])]

    def _without_walk(self, columns: Sequence[Column]) -> list[Scan]:
        dialect = self.dialect
        alone = {c for c in columns if channel_key(c, dialect) is None}
        shared = [column for column in columns if column not in alone]
        plan = self._many_scans if dialect.cheap_scans else self._few_scans
        return [*plan(shared), *(self._alone(c) for c in columns if c in alone)]

    def _alone(self, column: Column) -> Scan:
        return Scan(self.dialect, Way.GROUPED, [[column]])

    def _few_scans(self, columns: Sequence[Column]) -> list[Scan]:
        grouped, loose = self._grouped(columns), any(column.loose for column in columns)
        if len(grouped) < 2 and not loose:
            return grouped
        return unpivoted_scans(columns, self.dialect)

    def _many_scans(self, columns: Sequence[Column]) -> list[Scan]:
        """Count each sort of column in the way that suits it."""
        estimates = self.estimates
        scans = []
        small = self.rows <= SMALL_TABLE or not estimates.distinct
        if small and len(self._grouped(columns)) > 1:
            return self._sparse(columns, Way.UNPIVOTED)
        sparse = [c for c in columns if c.name in estimates.sparse and not c.path and not small]
        if len(sparse) >= _LEAST_SPARSE:
            keyed = self._has_few_keys
            # The keys join them, so that no rule at all is tested row by row.
            sparse += [c for c in columns if keyed and c in (self.keys or ()) and c not in sparse]
            scans += self._sparse(sparse, Way.FILTERED if keyed else Way.UNPIVOTED)
            columns = [column for column in columns if column not in sparse]
        # In a shared scan, each of its many groups would have room for all the other columns.
        unique = [column for column in columns if column.name in estimates.mostly_unique]
        grouped = self._grouped([column for column in columns if column not in unique])
        return [*grouped, *scans, *(scan for column in unique for scan in self._grouped([column]))]

    @property
    def _has_few_keys(self) -> bool:
        if self.keys is None or any(key.loose or key.path for key in self.keys):
            return False
        groups = (self.estimates.distinct.get(key.name, self.rows) for key in self.keys)
        return math.prod(groups) <= _MAX_KEY_GROUPS

    def _sparse(self, columns: Sequence[Column], way: Way) -> list[Scan]:
        """Give each type a scan, since a cell costs more for each further channel."""
        most = _FILTERED_COLUMNS if way is Way.FILTERED else _UNPIVOTED_COLUMNS
        return [
            Scan(self.dialect, way, [batch])
            for alike in _by_channel(columns, self.dialect)
            for batch in batched(alike, most)
        ]

    def _grouped(self, columns: Sequence[Column]) -> list[Scan]:
        dialect, rows, leaves, distinct = (
            self.dialect,
            self.rows,
            self.leaves,
            self.estimates.distinct,
        )
        lanes = assign_lanes([rows] * leaves, wide_sums=True)
        if (
            self.weighted  # A pack's top lane has room only for a row that adds 0 or 1.
            or not (dialect.wide_sums and leaves > 1 and rows > SMALL_TABLE)
            or lanes[-1].pack >= _MAX_PACKS
        ):
            lanes = []
        if lanes:
            leaves = 1  # A bundle's groups no longer count them.
        if lanes and lanes[-1].pack < _COSTLY_PACKS - 1:
            # Text is quickest as the only key.
            distinct = {
                c.name: distinct.get(c.name, rows) for c in columns if c.type is not Type.TEXT
            }
        shared: list[list[Sequence[Column]]] = []
        for bundle in _bundles(columns, rows, leaves, distinct):
            last = shared[-1] if shared else None
            full = last is None or len(last) == dialect.max_grouping_sets
            if last is None or full or sum(map(len, [*last, bundle])) > _GROUPED_COLUMNS:
                shared.append([bundle])
            else:
                last.append(bundle)
        return [Scan(dialect, Way.GROUPED, bundles, lanes=lanes) for bundles in shared]


def unpivoted_scans(columns: Sequence[Column], dialect: Dialect) -> list[Scan]:
    """Put columns that can share a scan into as few as the engine's limits allow."""
    return [
        Scan(dialect, Way.UNPIVOTED, [batch])
        for some in batched(_by_channel(columns, dialect), _MAX_CHANNELS)
        for batch in batched([c for alike in some for c in alike], _most_columns(dialect))
    ]


def _most_columns(dialect: Dialect) -> int:
    """Leave room in the select list for the documents, and the keys of the rules."""
    return dialect.max_select_list * 2 // 3


def _by_channel(columns: Sequence[Column], dialect: Dialect) -> list[list[Column]]:
    alike: dict[Hashable, list[Column]] = {}
    for column in columns:
        alike.setdefault(channel_key(column, dialect), []).append(column)
    return list(alike.values())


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
