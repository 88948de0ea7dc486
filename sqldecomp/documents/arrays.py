"""Counting what lies inside arrays, both by the table's rows and by its instances.

Each element there is counted as part of any item. If its item has a key and a value, it is also
counted, with its value, as part of that pair. Whether the array is a list of pairs is told later.
"""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from sqldecomp.documents.addresses import ADDRESS, ITEMS, MEMBERS, PAIR, joined
from sqldecomp.documents.looks import Look
from sqldecomp.documents.walk import PLACED, VALUES, Walk, only_where, summed
from sqldecomp.documents.wrappers import KEY_FIELDS, VALUE_FIELDS
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr, alias, number, ref, refs, string

CELL = (*ADDRESS, "node_type", "look", "width", *VALUES.values())
COUNTS = ("times", "instances")
REPEAT = 2**31 - 1
"""The place of an item that is known to repeat an earlier one's key."""
LONE_KEY = "lone_key"
"""A walk may carry this: the key of a pair that was grouped with its equals, apart from its list.
Such an item holds no array, and has no `array_id`, since it need not be set against others."""
_ANY_ITEM, _PAIR, _ROWS_OF_INNER_PAIR = range(3)
"""The roles in which an element is counted. A row can have a pair of an inner list many times."""


def cells(walk: Walk, rows: Expr, spread: Sequence[Expr]) -> exp.Select:
    """Turn a finished walk into rows of what it carries, CELL and COUNTS.

    `spread` are the carried columns in a form that a window can be partitioned by.
    """
    typed, inside = walk.typed(rows), build.at_least(ref("place"), 1)
    if not walk.groups_nodes:
        # Without keys of their own, all rows outside arrays would go to one worker.
        # Not every engine partitions by a float.
        number_text = build.cast(ref("number_value"), exp.DType.TEXT)
        keys = [*spread, *refs(["above", "member", "string_value"]), number_text]
        return _by_rows(walk, typed, [build.when(build.is_null(ref("place")), k) for k in keys])
    own = {"pair_key": build.cast(string(""), exp.DType.TEXT), "instances": ref("times")}
    outside = refs([*walk.carried, *CELL, *COUNTS], own)
    return only_where(inside, typed, "elements", partial(_inside, walk), outside)


def _inside(walk: Walk, rows: exp.Select) -> Expr:
    if LONE_KEY not in walk.carried:
        return _by_rows(walk, rows, [])
    keyed = [alias(ref(LONE_KEY), "item_key"), alias(number(1), "valued")]
    lone = build.adding(keyed, rows.where(build.is_null(ref("array_id"))), "lone_items")
    in_lists = _by_rows(walk, rows.where(build.not_null(ref("array_id"))), [])
    return build.union_all([in_lists, _counted(walk, _in_roles(walk, lone, None))])


def _by_rows(walk: Walk, rows: Expr, spread: Sequence[Expr]) -> exp.Select:
    return _counted(walk, _in_roles(walk, _with_item_keys(walk, rows, spread), spread))


def _counted(walk: Walk, ranked: Expr) -> exp.Select:
    is_first, inner = build.equals(ref("is_first"), 1), build.not_null(ref("nest"))
    repeats = build.all_of([_has_role(_PAIR), build.equals(ref("is_first"), 0)])
    for_rows = exp.Not(this=exp.Paren(this=build.all_of([_has_role(_PAIR), inner])))
    changed = {
        "look": build.when(repeats, number(Look.REPEATED.value), ref("look")),
        "times": build.when(build.all_of([is_first, for_rows]), ref("times"), number(0)),
        "instances": build.when(_has_role(_ROWS_OF_INNER_PAIR), number(0), ref("times")),
    }
    # Of a repeated pair, only the item itself is counted.
    is_pair = [build.equals(ref("valued"), 1), build.any_of([is_first.copy(), _lies(ITEMS)])]
    keys = [*walk.carried, *CELL]
    counting = build.select(
        refs([*keys, *COUNTS], changed),
        build.subquery(ranked, "ranked_items"),
        where=build.any_of([_has_role(_ANY_ITEM), exp.Paren(this=build.all_of(is_pair))]),
    )
    return summed(build.subquery(counting, "counting"), keys, COUNTS)


def _with_item_keys(walk: Walk, rows: Expr, spread: Sequence[Expr]) -> exp.Select:
    """Give each element its item's key, and say whether that item is `valued` as a pair is."""

    def is_field(names: frozenset[str]) -> Expr:
        named = build.among(exp.Lower(this=ref("member")), sorted(names))
        return build.all_of([_lies(ITEMS + MEMBERS), named])

    key = build.when(is_field(KEY_FIELDS), ref("string_value"))
    only_a_key = build.all_of([_lies(ITEMS), build.equals(ref("width"), 1)])
    valued = _flag(build.any_of([is_field(VALUE_FIELDS), exp.Paren(this=only_a_key)]))
    of_item = (
        alias(_over(exp.Max(this=value), [*refs(["place", "nest"]), *spread]), name)
        for name, value in (("item_key", key), ("valued", valued))
    )
    own = refs([*_kept(walk), "width", *VALUES.values()])
    return build.select([*own, *of_item], build.subquery(rows, "elements_of_items"))


def _in_roles(walk: Walk, items: Expr, spread: Sequence[Expr] | None) -> exp.Select:
    """Make a row of each element for each of its roles, and say whether it `is_first` there.

    Without a `spread` the items are lone ones, whose place alone tells that.
    """
    roles = [_ANY_ITEM, _PAIR, _ROWS_OF_INNER_PAIR] if "pair" in walk.dialect.json else [_ANY_ITEM]
    inner = build.not_null(ref("nest"))
    needs_key = build.any_of([_has_role(_ANY_ITEM), build.not_null(ref("item_key"))])
    needs_nest = build.any_of(
        [exp.LT(this=ref("role"), expression=number(_ROWS_OF_INNER_PAIR)), inner]
    )
    pair_key = build.when(_has_role(_ANY_ITEM), string(""), joined([string(PAIR), ref("item_key")]))
    is_first: list[Expr] = [exp.NEQ(this=_place(), expression=number(REPEAT))]
    if spread is not None:
        is_first.append(build.equals(_turn(pair_key.copy(), spread), 1))
    # Only what a rule can read keeps its value.
    outermost_pair = build.all_of([_has_role(_PAIR), build.is_null(ref("nest"))])
    has_value = build.any_of([exp.Paren(this=outermost_pair), build.is_null(ref("place"))])
    outputs = [
        *refs([*_kept(walk), "role", "valued"]),
        *(alias(build.when(has_value.copy(), ref(n)), n) for n in ("width", *VALUES.values())),
        alias(pair_key, "pair_key"),
        alias(_flag(build.all_of(is_first)), "is_first"),
    ]
    return build.select(
        outputs, build.subquery(items, "items"), where=build.all_of([needs_key, needs_nest])
    ).join(build.constants(([r] for r in roles), "roles", ["role"]), join_type="cross", copy=False)


def _turn(pair_key: Expr, spread: Sequence[Expr]) -> Expr:
    # A pair is the first item of its list that has its key. Any other element counts for its row
    # at its first place.
    in_list = exp.Coalesce(this=ref("nest"), expressions=[string("")])
    element = joined([ref("above"), ref("member"), ref("node_type")])
    rival = joined([build.when(_has_role(_PAIR), in_list, element), pair_key])
    # A rank, since MariaDB goes through a whole partition again for each row's MIN.
    turn = _over(build.call("DENSE_RANK"), [ref("role"), rival, *spread])
    order = [build.ascending(ref("place")), build.ascending(in_list.copy())]
    turn.set("order", exp.Order(expressions=order))
    return turn


def _kept(walk: Walk) -> list[str]:
    return [*walk.carried, *(name for name in PLACED if name != "width"), "look", "times"]


def _over(function: Expr, keys: Sequence[Expr]) -> Expr:
    return exp.Window(this=function, partition_by=[ref("array_id"), *(key.copy() for key in keys)])


def _place() -> Expr:
    return exp.Coalesce(this=ref("place"), expressions=[number(0)])


def _lies(ending: str) -> Expr:
    return exp.Like(this=ref("above"), expression=string(f"%{ending}"))


def _has_role(role: int) -> Expr:
    return build.equals(ref("role"), role)


def _flag(test: Expr) -> Expr:
    return build.when(test, number(1), number(0))
