"""The statement that counts the keys below some paths of a JSON column."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.counting.expand.forms import with_forms
from sqldecomp.model.columns import Column
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr, alias, number, ref
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill

Path = tuple[str, ...]
ANY_FIELD = ""
"""In place of a pair's key field: take all items of the list as one, under the key ''."""
_ROW_NUMBER = "ROW_NUMBER() OVER ()"
_KEYS_PER_OBJECT = 2000
MAX_ROWS = 50_000


def members(
    relation: Relation, base: Column, parents: Sequence[Path], pair_at: int | None, floor: int
) -> Expr:
    """Build rows of (uses, keys, keys used once, least and greatest form, JSON type, each step).

    The parents have one length, and one key field at `pair_at`. Keys in fewer than `floor` rows
    are pooled under a last step of NULL, so that they never leave the database.
    """
    steps = [f"k{index}" for index in range(len(parents[0]) + 1)]
    # One row's list can repeat a key.
    weight = relation.weight.carried
    rows, found = weight.count(), _unnested(relation, base, parents, pair_at)
    if pair_at is not None and weight:
        order = exp.Order(expressions=[build.ascending(ref("place"))])
        alike = _refs(["place", "kind", *steps])
        turn = exp.Window(this=exp.RowNumber(), partition_by=alike, order=order)
        found = build.select([exp.Star(), alias(turn, "turn")], build.subquery(found, "repeated"))
        rows = weight.count(build.equals(ref("turn"), 1))
    elif pair_at is not None:
        rows = exp.Count(this=exp.Distinct(expressions=[ref("place")]))
    counted = build.select(
        [
            alias(rows, "n"),
            alias(exp.Min(this=ref("form")), "low"),
            alias(exp.Max(this=ref("form")), "high"),
            *map(ref, ["kind", *steps]),
            alias(exp.Window(this=exp.Sum(this=rows.copy()), partition_by=_refs(steps)), "total"),
        ],
        build.subquery(found, "members"),
        group=_refs(["kind", *steps]),
    )
    return pooled_by_key(build.subquery(counted, "counted"), steps, floor)


def pooled_by_key(
    counted: Expr, steps: Sequence[str], floor: int, flags: Sequence[str] = ()
) -> exp.Select:
    """Pool the rare keys of rows that have a JSON type's `n`, and their key's `total`."""
    *above, key = steps
    order = exp.Order(expressions=[build.descending(ref("total")), build.ascending(ref(key))])
    rank = exp.Window(this=build.call("DENSE_RANK"), partition_by=_refs(above), order=order)
    named = build.all_of(
        [
            build.at_least(ref("total"), floor),
            exp.LTE(this=rank, expression=number(_KEYS_PER_OBJECT)),
        ]
    )
    pooled = build.select(
        [
            *_refs(["n", "total", "low", "high", "kind", *above, *flags]),
            alias(build.when(named, ref(key)), "listed"),
        ],
        counted,
    )
    groups = ["kind", *above, "listed"]
    uses, once = exp.Sum(this=ref("n")), build.count(build.equals(ref("total"), 1))
    return build.select(
        [
            uses,
            build.count(),
            once,
            exp.Min(this=ref("low")),
            exp.Max(this=ref("high")),
            *_refs(groups),
            *(exp.Max(this=ref(flag)) for flag in flags),
        ],
        build.subquery(pooled, "pooled"),
        group=_refs(groups),
        order=[build.descending(uses.copy())],
    ).limit(MAX_ROWS, copy=False)


def _unnested(
    relation: Relation, base: Column, parents: Sequence[Path], pair_at: int | None
) -> exp.Select:
    """Build one row for each member, with its JSON type and its steps k0, k1, …"""
    dialect, depth = relation.dialect, len(parents[0])
    outputs = [alias(json_paths.document(base, dialect), "node"), *relation.weight.outputs()]
    if pair_at is not None:
        outputs.append(alias(fill(dialect.json.get("row_id", _ROW_NUMBER), dialect), "place"))
    rows, carried = relation.select(outputs), [output.alias for output in outputs[1:]]
    for index, step in enumerate(f"k{index}" for index in range(depth + 1)):
        if index == pair_at:
            rows = json_paths.with_parts("items", rows, carried, "turn", dialect)
            key: Expr = build.string(parents[0][index])
        elif index - 1 != pair_at:
            rows = json_paths.with_parts("members", rows, carried, "member", dialect)
            key = ref("member")
        elif (key_field := parents[0][index - 1]) == ANY_FIELD:
            key = build.string("")
        else:
            key = json_paths.text_of_field(ref("node"), key_field, dialect)
        wanted = build.not_null(key.copy()) if isinstance(key, exp.Column) else None
        if index < depth and not isinstance(key, exp.Literal):
            keys = sorted({parent[index] for parent in parents})
            wanted = exp.In(this=key.copy(), expressions=[*map(build.string, keys)])
        rows = build.select(
            [*_refs([*carried, "node"]), alias(key, step)],
            build.subquery(rows, "parts"),
            where=wanted,
        )
        carried.append(step)
    kind = fill(dialect.json["type"], dialect, node=ref("node"))
    typed = build.select(
        [*_refs([*carried, "node"]), alias(kind, "kind")], build.subquery(rows, "parts")
    )
    return with_forms(build.subquery(typed, "typed"), carried, dialect)


def _refs(names: Sequence[str]) -> list[Expr]:
    return [*map(ref, names)]
