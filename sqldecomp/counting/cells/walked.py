"""The cells of a scan that walks documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.counting.cells import documents
from sqldecomp.counting.cells.channels import Channel, loose, value_at
from sqldecomp.counting.cells.leaves import Leaves
from sqldecomp.counting.cells.rows import labelled, spread
from sqldecomp.counting.cells.scans import Scan
from sqldecomp.documents import arrays, native, structures
from sqldecomp.documents.walk import DEEPEST, MAX_DEPTH, Walk, goes_deep
from sqldecomp.model.columns import Column, Reading
from sqldecomp.model.tree import Node
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_binary_text


def walked(relation: Relation, scan: Scan, leaves: Leaves) -> Expr:
    """Walk the documents. The values of the other columns pass through as rows of their own."""
    dialect, direct = relation.dialect, scan.direct_channels
    carried = ["leaf", *(c.name for c in direct), *(c.spelling for c in loose(direct))]
    placed = dict(enumerate(scan.documents, start=len(scan.columns)))
    # Each is read by itself, which is cheap only if telling a row's leaf is.
    apart = leaves.ruled is not None and not any(column.path for column in leaves.ruled)
    natives = {p: t for p, d in placed.items() if apart and (t := native.native(d, dialect))}
    lone = [arrays.LONE_KEY] if any(type.is_flat_list for type in natives.values()) else []
    walk = Walk(dialect, ["col", *carried, *lone], documents.base_name(placed))

    others = {place: document for place, document in placed.items() if place not in natives}
    rows = _with_documents(relation, direct, others, leaves, lone)
    opened = scan.structures.opened(walk, rows) if scan.structures and others else None
    starts: list[Expr] = [opened or walk.started(rows)]
    # Each level takes time to plan, even if no row gets there.
    depths = (type.depth for type in natives.values() if not type.is_flat)
    most = DEEPEST if goes_deep(dialect) and any(d.deep for d in placed.values()) else MAX_DEPTH
    levels = most if others else min(most, max(depths, default=0))
    if natives and not opened:
        starts = [walk.grouped(starts[0])]
    for place in natives:
        document = placed[place]
        starts += native.started(walk, document, place, _as_stored(relation, document, leaves))

    grouped = bool(levels and (opened or natives))
    united = (
        walk.select({}, build.subquery(build.union_all(starts), "starts")) if natives else starts[0]
    )
    finished = walk.finished(united, levels, grouped=grouped)
    finished = documents.with_strings_replaced(walk, finished, placed)
    keys = [ref("col"), *(channel.partition_key(dialect) for channel in direct)]
    counted = documents.with_long_numbers(walk, arrays.cells(walk, finished, keys), placed)
    as_cells = documents.of_known_columns if scan.known is None else documents.of_all_keys
    return as_cells(counted, scan, carried)


def _with_documents(
    relation: Relation,
    direct: Sequence[Channel],
    placed: Mapping[int, Column],
    leaves: Leaves,
    empty: Sequence[str],
) -> Expr:
    """Build a row for each plain value, and for each document as its `node`.

    The `empty` columns are texts that only other rows of the walk fill.
    """
    dialect = relation.dialect
    outputs = [
        *map(ref, ["col", "leaf", *(channel.name for channel in direct)]),
        *(alias(as_binary_text(ref(c.name), c.like, dialect), c.spelling) for c in loose(direct)),
        *(alias(build.cast(exp.Null(), exp.DType.TEXT), name) for name in empty),
        ref("node") if placed else alias(build.cast(exp.Null(), exp.DType.JSON), "node"),
        _times(relation),
    ]
    channels = [*direct, Channel("node", placed)] if placed else direct
    return build.select(outputs, build.subquery(spread(relation, channels, leaves), "filled"))


def _as_stored(relation: Relation, document: Column, leaves: Leaves) -> Expr:
    """Build the rows that native.started takes."""
    stored = replace(document, path=(), reading=Reading.VALUE)
    routed = replace(leaves, prove=False)  # The rows of the plain values prove the counts.
    rows = labelled(relation, {0: stored}, routed, lambda own: [own.label(relation.dialect)])
    outputs = [ref("leaf"), _times(relation), alias(value_at(0), "stored")]
    return build.select(outputs, build.subquery(rows, "labelled"))


def _times(relation: Relation) -> Expr:
    return alias(build.big_integer(relation.weight.carried.value or number(1)), "times")


def common_structures(relation: Relation, whole: Sequence[Column], floor: int) -> Expr:
    """Build the statement of structures.commonest, for these documents."""
    placed, root = dict(enumerate(whole)), Node()
    rows = spread(relation, [Channel("node", placed)], Leaves.under(root, [root]))
    named = [alias(documents.base_name(placed), "member"), ref("node")]
    rows = build.select(named, build.subquery(rows, "filled"))
    return structures.commonest(rows, floor, relation.dialect)
