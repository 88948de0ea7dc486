"""Counting the members of all objects and arrays in one read, where the profile has a `walk`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlglot import exp

from sqldecomp.counting.expand.forms import json_type, with_forms
from sqldecomp.counting.expand.statements import ANY_FIELD, MAX_ROWS, Path, pooled_by_key
from sqldecomp.engines.session import Session
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.relation import Relation, computed_once
from sqldecomp.sqlgen.render import fill

_LEVELS = 8
_CARRIED = ("parent", "member", "place", "times")
_LOW, _BELOW_FLOOR = 1, 2
"""Doubts about a count: it may be too low, and it may wrongly be below the floor."""
Parent = tuple[Path, int | None]
"""A path, and where it enters an array, as `pair_at` says in a Column."""


@dataclass(frozen=True)
class Walk:
    rows: int
    """Of the table."""
    members: dict[Parent, list[Sequence[Any]] | None]
    """Rows as of the statement `members`, without their steps but the last. None where unsure."""
    whole: bool
    """No parent was left out for want of room."""

    def below(self, parent: Parent) -> list[Sequence[Any]] | None:
        """Return a parent's rows, or None if it takes a statement of its own to find them."""
        path, pair_at = parent
        reached = self.whole and len(path) - (pair_at is not None) < _LEVELS
        by_key = pair_at is not None and path[pair_at] != ANY_FIELD
        return None if by_key else self.members.get(parent, [] if reached else None)


class _Row(NamedTuple):
    counts: Sequence[Any]
    kind: str
    parent: str
    key: str | None
    doubt: int


def walk(session: Session, relation: Relation, base: Column, floor: int) -> Walk:
    with session.expecting_few_groups():
        found = session.query(relation, _statement(relation, base, floor))
    rows = [_Row(row[:-4], *row[-4:]) for row in found]
    by_parent: dict[str, list[_Row]] = {}
    for row in rows:
        by_parent.setdefault(row.parent, []).append(row)
    documents = sum(int(row.counts[0]) for row in by_parent.pop("", ()))
    # The shortest parents come first, so the limit can have cut only into the longest.
    whole = len(rows) < MAX_ROWS
    members: dict[Parent, list[Sequence[Any]] | None] = {
        _parsed(parent): [(*r.counts, r.kind, r.key) for r in own] if _are_sure(own) else None
        for parent, own in by_parent.items()
        if whole or len(parent) < len(rows[-1].parent)
    }
    return Walk(documents, members, whole)


def _are_sure(rows: Sequence[_Row]) -> bool:
    """Tell that true counts would name the same keys, and rank each key's types alike."""
    kinds: dict[str | None, set[str]] = {}
    for row in rows:
        kinds.setdefault(row.key, set()).add(json_type(row.kind))
    rivals = {key for key, own in kinds.items() if key is not None and len(own - {"null"}) > 1}
    return not any(row.doubt >= (_LOW if row.key in rivals else _BELOW_FLOOR) for row in rows)


def _parsed(parent: str) -> Parent:
    """Read steps such as `,"","items",null`. The first is the document, and null any item."""
    _, *steps = json.loads(f"[{parent[1:]}]")
    return tuple(step or "" for step in steps), steps.index(None) if None in steps else None


def _statement(relation: Relation, base: Column, floor: int) -> Expr:
    """Build rows as of `members`, with the `parent` as one step, and the `doubt` about each.

    An array may have a key in many items, so its rows are taken to be the most that have it at
    one place. That is too low if some rows have it only elsewhere.
    """
    steps = ["parent", "member"]
    keys = [*steps, "kind"]
    by_place = build.select(
        [*map(ref, keys), alias(exp.Sum(this=ref("times")), "n"), *_ends("form", "form")],
        build.subquery(_ranked(relation, base), "ranked"),
        group=[*map(ref, [*keys, "place"])],
    )

    def overall(aggregate: type[exp.Sum | exp.Max]) -> Expr:
        own = aggregate(this=ref("n"))
        return exp.Window(this=exp.Sum(this=own), partition_by=[*map(ref, steps)])

    def straddles(least: Expr, most: Expr) -> Expr:
        below = exp.LT(this=least, expression=number(floor))
        return build.all_of([below, build.at_least(most, floor)])

    most, every = exp.Max(this=ref("n")), exp.Sum(this=ref("n"))
    floored = [straddles(most.copy(), every.copy()), straddles(overall(exp.Max), overall(exp.Sum))]
    doubts = [
        (build.any_of(floored), number(_BELOW_FLOOR)),
        (exp.LT(this=most, expression=every), number(_LOW)),
    ]
    counted = build.select(
        [
            *map(ref, keys),
            alias(exp.Max(this=ref("n")), "n"),
            *_ends("low", "high"),
            alias(overall(exp.Max), "total"),
            alias(build.case(doubts, number(0)), "doubt"),
        ],
        build.subquery(by_place, "by_place"),
        group=[*map(ref, keys)],
    )
    found = pooled_by_key(exp.Table(this=build.own("counted")), steps, floor, ["doubt"])
    # What lies below a rare key would give that key away.
    known = build.union_all([*_common_parents(relation, floor)])
    found.where(
        build.any_of(
            [
                build.same(ref("parent"), build.string("")),
                exp.In(this=ref("parent"), query=exp.Subquery(this=known)),
            ]
        ),
        copy=False,
    ).order_by(build.ascending(exp.Length(this=ref("parent"))), append=False, copy=False)
    name = exp.TableAlias(this=build.own("counted"))
    found.set("with_", exp.With(expressions=[exp.CTE(this=counted, alias=name, materialized=True)]))
    return found


def _common_parents(relation: Relation, floor: int) -> Iterator[Expr]:
    dialect = relation.dialect
    for ending in ("", ",null"):
        path = exp.DPipe(
            this=fill(dialect.json["walk_path"], dialect), expression=build.string(ending)
        )
        counted = exp.Table(this=build.own("counted"))
        yield build.select([path], counted, where=build.at_least(ref("total"), floor))


def _ends(low: str, high: str) -> list[Expr]:
    return [alias(exp.Min(this=ref(low)), "low"), alias(exp.Max(this=ref(high)), "high")]


def _ranked(relation: Relation, base: Column) -> Expr:
    """Build a row for each document, member and item, with its JSON type and its form."""
    dialect, weight = relation.dialect, relation.weight.value
    document = json_paths.document(base, dialect)
    roots = relation.select(
        [
            *(alias(build.cast(build.string(""), exp.DType.TEXT), n) for n in ("parent", "member")),
            alias(build.cast(exp.Null(), exp.DType.BIGINT), "place"),
            alias(fill(dialect.json.get("unpacked", ":value"), dialect, value=document), "node"),
            alias(weight.copy() if weight else number(1), "times"),
        ]
    )
    holes = {"path": fill(dialect.json["walk_path"], dialect)}
    if outermost := "walk_outermost" in dialect.json:
        roots = _outermost(computed_once(roots, "m", dialect), dialect)
    holes["roots"] = computed_once(roots, "m", dialect)
    levels = fill(dialect.json["walk_start"], dialect, **holes)
    for _ in range(_LEVELS):
        levels = fill(
            dialect.json["walk_level"], dialect, levels=build.subquery(levels, "w"), **holes
        )
    nodes = fill(dialect.json["walk"], dialect, levels=build.subquery(levels, "w"), **holes)
    assert isinstance(nodes, exp.Select)
    if not outermost:
        return with_forms(computed_once(nodes, "nodes", dialect), _CARRIED, dialect)
    ranked = with_forms(computed_once(nodes, "nodes", dialect), [*_CARRIED, "known"], dialect)
    form = exp.Coalesce(this=ref("known"), expressions=[ref("form")])
    outputs = [*map(ref, [*_CARRIED, "kind"]), alias(form, "form")]
    return build.select(outputs, build.subquery(ranked, "deeper"))


def _outermost(roots: Expr, dialect: Dialect) -> exp.Select:
    """Group the elements of the first levels, and keep as `node` only what is still to open.

    Scalars end up in a few rows that have their `kind`, and their form as `known`.
    """
    members = fill(dialect.json["walk_outermost"], dialect, roots=roots)
    assert isinstance(members, exp.Select)
    ranked = with_forms(
        computed_once(members, "outermost", dialect), [*_CARRIED, "unopened"], dialect
    )
    keys = ["parent", "member", "place", "kind"]
    return build.select(
        [
            *map(ref, keys),
            alias(ref("form"), "known"),
            alias(fill(dialect.json["document"], dialect, value=ref("unopened")), "node"),
            alias(exp.Sum(this=ref("times")), "times"),
        ],
        build.subquery(ranked, "ranked"),
        group=[*map(ref, [*keys, "form", "unopened"])],
    )
