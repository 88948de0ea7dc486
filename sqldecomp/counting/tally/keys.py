"""The part of a tally that is about all keys of some documents, known or not."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from sqldecomp.counting.cells.scans import Scan
from sqldecomp.counting.tally.bins import NULL_BIN
from sqldecomp.counting.tally.sums import Sums
from sqldecomp.documents.addresses import (
    ADDRESS,
    ITEMS,
    MEMBERS,
    SCALARS,
    Address,
    address_of,
    path_sql,
    type_read_by,
)
from sqldecomp.documents.elements import ElementCounts, Seen
from sqldecomp.documents.looks import Look
from sqldecomp.documents.wrappers import VALUE_FIELDS
from sqldecomp.model.columns import Column
from sqldecomp.model.paths import WRAPPERS
from sqldecomp.model.values import Type, Value, parse
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref, refs, string

_KEYS_PER_OBJECT = 2000
_KEYS_PER_SEGMENT = 10_000
ENDING = (*ADDRESS, "node_type", "look", "instances", "rare_keys", "used_once")
"""What follows a tally's own columns in each row. One that pools rare keys has no `member`."""


def listed(tallied: exp.Select, scan: Scan, leaves: Sequence[int], floor: int) -> exp.Select:
    """Keep the rows of the keys that are known, or that `floor` rows share, up to a limit.

    The others never leave the database. Those directly inside a listed object or array are pooled.
    `leaves` are the nodes that no other is below.
    """
    names = tallied.named_selects
    rows = _with_parents(_with_common(tallied, leaves, floor))
    # An item or a wrapper is no data, and is listed with what holds it.
    words = [_any_item(), build.among(ref("member"), sorted(WRAPPERS))]
    words.append(build.among(exp.Lower(this=ref("member")), sorted(VALUE_FIELDS)))
    is_listed = build.any_of([build.equals(ref("is_common"), 1), *words])
    counts = {"all_rows": exp.Sum, "top_rows": exp.Max, "all_different": exp.Sum}
    own = [(f"t{n}", c.name) for n, c in enumerate(scan.channels) if c in scan.key_channels]
    hidden = {"member", "bin", *(name for both in own for name in both)}
    masked = {name: build.when(is_listed.copy(), ref(name)) for name in hidden}
    masked["pair_key"] = build.when(is_listed.copy(), ref("pair_key"), ref("holder_pair"))
    kept = build.any_of([build.equals(ref(flag), 1) for flag in ("is_common", "in_common")])
    shown = build.select(
        refs(names, masked),
        build.subquery(rows, "placed"),
        where=build.all_of([build.equals(ref("as_parent"), 0), kept]),
    )
    once = build.count(build.equals(ref("all_rows"), 1))
    figures: dict[str, Expr] = {
        n: add(this=ref(n)) for n, add in (counts | {"instances": exp.Sum}).items()
    }
    keys = [name for name in names if name not in figures]
    figures |= {"rare_keys": build.count(), "used_once": once}
    pooled = build.select(
        [*refs(keys), *(alias(figure, name) for name, figure in figures.items())],
        build.subquery(shown, "shown"),
        group=refs(keys),
    )
    first = names[: names.index(ADDRESS[0])]
    return build.select(refs([*first, *ENDING]), build.subquery(pooled, "summed"))


def _with_common(tallied: Expr, leaves: Sequence[int], floor: int) -> exp.Select:
    def in_leaf(name: str) -> Expr:
        among = exp.In(this=ref("node"), expressions=[*map(number, leaves)])
        return build.when(among, ref(name))

    def ranked(name: str, keys: Sequence[str], ties: Sequence[Expr]) -> Expr:
        order = [build.descending(ref("uses")), *map(build.ascending, ties)]
        return alias(_over(build.call("DENSE_RANK"), keys, order), name)

    # A key competes with those of its first segment, so that one kind's map crowds out no other's.
    uses = alias(_over(exp.Sum(this=in_leaf("all_rows")), ADDRESS), "uses")
    home = alias(_over(exp.Min(this=in_leaf("node")), ADDRESS), "home")
    # They are columns, since MariaDB misreads a window inside an AND.
    ranks = [
        ranked("in_object", ["home", "above"], refs(ADDRESS[1:])),
        ranked("in_segment", ["home"], [exp.Length(this=ref("above")), *refs(ADDRESS)]),
    ]
    common = [
        build.at_least(ref("uses"), floor),
        exp.LTE(this=ref("in_object"), expression=number(_KEYS_PER_OBJECT)),
        exp.LTE(this=ref("in_segment"), expression=number(_KEYS_PER_SEGMENT)),
    ]
    plain = build.is_null(ref("node_type"))
    wanted = [plain, build.equals(ref("known"), 1), exp.Paren(this=build.all_of(common))]
    flag = alias(build.when(build.any_of(wanted), number(1), number(0)), "is_common")
    rows = build.adding(ranks, build.adding([uses, home], tallied, "tallied"), "shared")
    return build.adding([flag], rows, "ranked")


def _with_parents(rows: Expr) -> exp.Select:
    """Say of each row whether it lies directly `in_common` objects or arrays.

    Each of those gets a second row `as_parent` among its parts, since a join would count again.
    """
    is_parent = build.equals(ref("as_parent"), 1)
    is_array = build.same(ref("node_type"), string("array"))
    ending = build.when(is_array, string(ITEMS), string(MEMBERS))
    holder = build.when(is_parent, path_sql(ref("above"), ref("member"), ending), ref("above"))
    of_list = build.when(is_parent.copy(), is_array.copy(), _is_item())
    pair = build.when(of_list, string(""), ref("pair_key"))
    holds = [build.equals(ref("is_common"), 1), build.among(ref("node_type"), ["object", "array"])]
    twice = (
        build.adding([alias(holder, "holder"), alias(pair, "holder_pair")], rows, "flagged")
        .join(build.constants([[0], [1]], "sides", ["as_parent"]), join_type="cross", copy=False)
        .where(build.any_of([build.equals(ref("as_parent"), 0), build.all_of(holds)]), copy=False)
    )
    found = _over(exp.Max(this=ref("as_parent")), ["holder", "holder_pair"])
    return build.adding([alias(found, "in_common")], twice, "twice")


def _is_item() -> Expr:
    return exp.Like(this=ref("above"), expression=string(f"%{ITEMS}"))


def _any_item() -> Expr:
    return exp.Paren(this=build.all_of([_is_item(), build.same(ref("pair_key"), string(""))]))


def _over(function: Expr, keys: Sequence[str], order: Sequence[Expr] = ()) -> Expr:
    ordered = exp.Order(expressions=list(order)) if order else None
    return exp.Window(this=function, partition_by=refs(keys), order=ordered)


@dataclass
class KeySums:
    """One node's counts of all keys."""

    seen: Seen = field(default_factory=Seen)
    sums: dict[tuple[Address, str], Sums] = field(default_factory=dict)
    """For each address and JSON type: those of its values, or of its sizes."""

    def of(self, columns: Iterable[Column]) -> dict[str, Sums]:
        """Give the sums of the JSON keys among the columns that have values here."""
        return {c.name: sums for c in columns if c.path and (sums := self._of(c))}

    def _of(self, column: Column) -> Sums | None:
        address = address_of(column)
        if json_type := type_read_by(column):
            return self.sums.get((address, json_type))
        rows = self.seen.counts[address].rows if address in self.seen.counts else 0
        return Sums([rows], rows, 1, {parse(Type.BOOLEAN, "true"): rows}) if rows else None


def add_up_keys(
    rows: Iterable[Sequence[Any]], scan: Scan, nodes: int, value: Callable[[Column, object], Value]
) -> list[KeySums]:
    found = [KeySums() for _ in range(nodes)]
    # The keys' channels come last, and so win.
    channels = {channel.like.type: index for index, channel in enumerate(scan.channels)}
    long = Counter[tuple[int, Address]]()
    has_nulls = scan.with_values and any(column.nulls for column in scan.keys)
    for place, node, bin, count, top, distinct, *rest in rows:
        above, member, pair, json_type, look, instances, keys, once = rest[-len(ENDING) :]
        own, look = found[node], Look(int(look))
        if look is Look.HUGE_IN_QUOTES:
            long[node, Address(above, member, pair)] += int(instances)
            continue
        if member is None:
            rare = own.seen.rare.setdefault((above, pair), ElementCounts())
            rare.add(json_type, look, int(count), int(instances))
            rare.keys += int(keys)
            rare.used_once += int(once)
            continue
        address = Address(above, member, pair)
        if (counts := own.seen.counts.get(address)) is None:
            counts = own.seen.counts[address] = ElementCounts()
        # A value that --null names has no bin, and nor has one that no rule can read.
        if bin == NULL_BIN and has_nulls and json_type in SCALARS and address.is_readable:
            look = Look.BLANK
        counts.add(json_type, look, int(count), int(instances))
        if bin == NULL_BIN or look is Look.REPEATED:
            continue
        if (sums := own.sums.get((address, json_type))) is None:
            sums = own.sums[address, json_type] = Sums([0] * (len(scan.columns[place].edges) + 1))
        index = channels[SCALARS.get(json_type, Type.INTEGER)]
        common = None if rest[index] is None else value(scan.channels[index].like, rest[index])
        sums.add(bin, int(count), int(top), int(distinct), common)
        if common and json_type == "object":
            counts.sizes[int(common.text)] = int(count)
    for (node, address), instances in long.items():
        if counts := found[node].seen.counts.get(address):
            counts.correct_rounded(instances)
    return found
