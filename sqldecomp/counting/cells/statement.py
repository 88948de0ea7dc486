"""The first stage of a survey or a tally, and the only one that reads the table."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.counting.cells.channels import Channel, loose, value_at
from sqldecomp.counting.cells.leaves import Leaves, PackedLeaves
from sqldecomp.counting.cells.rows import labelled, spread
from sqldecomp.counting.cells.scans import Scan, Way
from sqldecomp.counting.cells.unpivot import unpivot
from sqldecomp.counting.cells.walked import walked
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.columns import is_present, read_to_group
from sqldecomp.sqlgen.projection import project
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.values import as_binary_text


def cells(relation: Relation, scan: Scan, leaves: Leaves) -> Expr:
    """Build rows of (`col`, `leaf`, `n`, each channel, each loose channel's spelling).

    A value's rows in a leaf may come in several cells. The NULLs of the first column are there,
    and those of the others may be. A scan for all keys adds what documents.of_all_keys says.
    """
    if scan.documents:
        return walked(relation, scan, leaves)
    ways = {Way.GROUPED: _grouped, Way.UNPIVOTED: _unpivoted, Way.FILTERED: _filtered}
    return ways[scan.way](relation, scan, leaves)


def _spellings(channels: Sequence[Channel], relation: Relation) -> list[Expr]:
    """Which spelling stands for a group is up to the engine, unless we choose."""
    return [
        alias(exp.Min(this=as_binary_text(ref(c.name), c.like, relation.dialect)), c.spelling)
        for c in loose(channels)
    ]


def _unpivoted(relation: Relation, scan: Scan, leaves: Leaves) -> Expr:
    keys = ["col", "leaf", *(channel.name for channel in scan.channels)]
    weight = relation.weight.carried
    return build.select(
        [*map(ref, keys), alias(weight.count(), "n"), *_spellings(scan.channels, relation)],
        build.subquery(spread(relation, scan.channels, leaves), "filled"),
        group=[*map(ref, keys)],
    )


def _filtered(relation: Relation, scan: Scan, leaves: Leaves) -> Expr:
    """Group each column by the keys, and test the rules on the groups and not on the rows."""
    dialect, [channel] = relation.dialect, scan.channels
    keyed, keys = leaves.by_keys(dialect)
    values = channel.values(dialect)

    def groups(place: int, column: Column) -> Expr:
        rows = project(relation, {**keys, value_at(place).name: column})
        if place:
            rows = rows.where(is_present(read_to_group(column, dialect), column), copy=False)
        outputs = [alias(number(place), "col"), alias(values[place], channel.name)]
        return build.select(
            [*outputs, alias(relation.weight.carried.count(), "n"), *map(ref, keys)],
            build.subquery(rows, "filled"),
            group=[*map(ref, keys), value_at(place)],
        )

    united = build.union_all([groups(*placed) for placed in channel.columns.items()])
    outputs = [keyed.label(dialect), *map(ref, ["col", "n", channel.name])]
    return build.select(outputs, build.subquery(united, "by_keys"))


def _grouped(relation: Relation, scan: Scan, leaves: Leaves) -> Expr:
    dialect, weight = relation.dialect, relation.weight.carried
    selected = [value_at(place).name for place in range(len(scan.columns))]
    lanes = PackedLeaves(leaves, scan.lanes) if scan.lanes else None
    rows = labelled(
        relation,
        dict(enumerate(scan.columns)),
        leaves,
        lambda own: PackedLeaves(own, scan.lanes).votes(dialect) if lanes else [own.label(dialect)],
        lists_once=bool(lanes),
    )
    if dialect.guesses_groups and len(scan.bundles) > 1 and leaves.root.children and not lanes:
        rows = _with_listed_leaves(rows, [*selected, *weight.names], leaves)
    counts = [alias(weight.count(), "n")] * (not (lanes and lanes.whole))
    counts += [alias(exp.Sum(this=ref(pack)), pack) for pack in lanes.packs] if lanes else []
    keys = [] if lanes else ["leaf"]
    if len(selected) == 1:
        [channel] = scan.channels
        rows = unpivot(rows, [*(lanes.packs if lanes else keys), *weight.names], [channel], dialect)
        keys.append(channel.name)
        groups = build.select(
            [alias(number(0), "col"), *map(ref, keys), *counts, *_spellings([channel], relation)],
            build.subquery(rows, "filled"),
            group=[*map(ref, keys)],
        )
    else:
        groups = _by_sets(rows, scan, keys, counts)
    return lanes.unpacked(groups, ["col", *(c.name for c in scan.channels)]) if lanes else groups


def _by_sets(
    rows: Expr, scan: Scan, keys: Sequence[str], counts: Sequence[exp.Alias]
) -> exp.Select:
    """Group by the keys with each bundle, and make a row of each group for each of its columns."""
    owners = [index for index, bundle in enumerate(scan.bundles) for _ in bundle]
    sets = [[p for p, own in enumerate(owners) if own == n] for n in range(len(scan.bundles))]
    grouped = [[*map(ref, keys), *map(value_at, places)] for places in sets]
    which: Expr = number(0)
    group: list[Expr] = [*grouped[0]]
    if len(sets) > 1:
        which = build.case(
            (build.equals(exp.Grouping(expressions=[value_at(places[0])]), 0), number(index))
            for index, places in enumerate(sets)
        )
        group = [exp.GroupingSets(expressions=[exp.Tuple(expressions=own) for own in grouped])]
    groups = build.select(
        [alias(which, "bundle"), *map(ref, keys), *counts, *map(value_at, range(len(owners)))],
        build.subquery(rows, "labelled"),
        group=group,
    )
    values = [alias(channel.picked(scan.dialect), channel.name) for channel in scan.channels]
    return build.select(
        [*map(ref, ["col", *keys, *(count.alias for count in counts)]), *values],
        build.subquery(groups, "bundles"),
    ).join(
        build.constants(enumerate(owners), "places", ["col", "holder"]),
        on=build.same(ref("bundle"), ref("holder")),
        copy=False,
    )


def _with_listed_leaves(rows: Expr, carried: Sequence[str], leaves: Leaves) -> exp.Select:
    """The same rows, each with its leaf taken from a list. Those in no leaf get 0."""
    listed = build.constants(([n] for n in (0, *leaves.numbers.values())), "leaves", ["listed"])
    leaf = exp.Coalesce(this=ref("leaf"), expressions=[number(0)])
    return build.select(
        [alias(ref("listed"), "leaf"), *map(ref, carried)], build.subquery(rows, "routed")
    ).join(listed, on=build.same(leaf, ref("listed")), copy=False)
