"""Sparse columns that no leaf fills together, laid over each other and counted as one."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.counting.tally.cells import Scan, which_set
from sqldecomp.model.columns import Column
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, ref
from sqldecomp.sqlgen.columns import holds_enum
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation

_LEAST_COLUMNS = 16
_LEAST_LEAVES = 4
_COLUMNS_PER_SCAN = 400

Filled = Mapping[Column, Mapping[int, int]]
"""Each column's values other than NULL, counted by the number of the leaf that has some."""


def may_overlay(sparse: Iterable[Column], leaves: int, dialect: Dialect) -> list[Column]:
    """Choose the columns for which it pays to find out first which leaves fill them."""
    plain = [c for c in sparse if not (c.path or c.loose or c.type is Type.OTHER or holds_enum(c))]
    pays = dialect.overlays_columns and leaves >= _LEAST_LEAVES and len(plain) >= _LEAST_COLUMNS
    return plain if pays else []


def plan_overlays(filled: Filled, dialect: Dialect) -> list[Scan] | None:
    """Pack columns of one type into few overlays. Return None if that saves under a third."""
    by_type: dict[str, list[tuple[list[Column], set[int]]]] = {}
    for column in sorted(filter(filled.get, filled), key=lambda c: -len(filled[c])):
        overlays = by_type.setdefault(column.engine_type, [])
        free = next((o for o in overlays if o[1].isdisjoint(filled[column])), None)
        if free is None:
            overlays.append(free := ([], set()))
        free[0].append(column)
        free[1].update(filled[column])
    if 3 * sum(map(len, by_type.values())) > 2 * len(filled):
        return None

    scans = []
    for overlays in by_type.values():
        size = min(dialect.max_grouping_sets, max(1, _COLUMNS_PER_SCAN // _widest(overlays)))
        scans += [
            Scan(bundles, filled_in={c: filled[c].keys() for bundle in bundles for c in bundle})
            for bundles in batched([columns for columns, _ in overlays], size)
        ]
    return scans


def _widest(overlays: Sequence[tuple[Sequence[Column], Collection[int]]]) -> int:
    return max(len(columns) for columns, _ in overlays)


def overlaid_cells(relation: Relation, rows: Expr, scan: Scan) -> Expr:
    """Rows of (col, leaf, n, v0), for values other than NULL. The leaf tells the column."""
    names = iter(scan.names)
    overlays = [f"o{place}" for place in range(len(scan.bundles))]
    laid = [
        alias(_first_of([next(names) for _ in bundle]), overlay)
        for bundle, overlay in zip(scan.bundles, overlays, strict=True)
    ]
    weight = relation.weight.carried
    rows = build.select([ref("leaf"), *laid, *weight.outputs()], build.subquery(rows, "labelled"))
    which, group = which_set(["leaf"], [[overlay] for overlay in overlays])
    grouped = build.select(
        [
            alias(which, "bundle"),
            ref("leaf"),
            alias(weight.count(), "n"),
            alias(_first_of(overlays), "v0"),
        ],
        build.subquery(rows, "overlaid"),
        group=group,
    )
    placed = [(place, column) for place, bundle in enumerate(scan.bundles) for column in bundle]
    members = build.constants(
        ((i, place, leaf) for i, (place, c) in enumerate(placed) for leaf in scan.filled_in[c]),
        "members",
        ["col", "owner", "filler"],
    )
    same = [
        exp.EQ(this=ref(a), expression=ref(b)) for a, b in (("bundle", "owner"), ("leaf", "filler"))
    ]
    return build.select(
        [*map(ref, ["col", "leaf", "n", "v0"])],
        build.subquery(grouped, "bundles"),
        where=build.not_null(ref("v0")),
    ).join(members, on=build.all_of(same), copy=False)


def _first_of(names: Sequence[str]) -> Expr:
    first, *rest = map(ref, names)
    return exp.Coalesce(this=first, expressions=rest) if rest else first
