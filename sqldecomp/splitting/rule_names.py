"""Naming a segment that values tell apart, in a few words that are true of its rule."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.names import snake_case
from sqldecomp.model.phrases import as_name, column_name, is_label
from sqldecomp.model.rules import Clause, narrowed, plain_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import NUMBERS

# Two conditions share a name only if it stays short enough to say.
_MOST_WORDS = 4
# Values are low or high only if their mean rank is this far from the middle. `age > 10` holds
# nine in ten passengers, so it is no high age.
_OFF_MIDDLE = 0.1


def names_by_rule(tree: Tree, node: Node, top: Node) -> Iterator[str]:
    """Yield the best name for a node within `top`, then others in case that one is taken."""
    path: list[Clause] = []
    above = node
    while above is not top and above.parent:
        path, above = [*above.test, *path], above.parent
    conditions = plain_conditions(narrowed((), *path))
    if len(plain_conditions(node.test)) < len(node.test):
        yield from _joined_names(tree, node, conditions)
        return
    start = "" if top is tree.root else f"{top.name}_"
    telling, vague = _most_telling(node, top, conditions)

    def name(chosen: Sequence[Condition], exact: bool = False) -> str:
        return _joined([_words(c, node, top, exact=exact) for c in conditions if c in chosen])

    own, *others = telling
    pairs = sorted((name([own, other]) for other in others), key=_length)
    most = _MOST_WORDS + 1 if vague else _MOST_WORDS
    yield from (start + pair for pair in pairs if _length(pair) <= most)
    if vague and others and _length(name(others[:1])) < _length(name([own])):
        # `body_mass_g_over_3740` is long, and says little where most other rows are heavier.
        yield start + name(others[:1])
    for count in range(len(telling)):
        yield from (start + name(telling[: count + 1], exact) for exact in (False, True))


def _length(name: str) -> int:
    return sum(word != "or" for word in name.split("_"))


def _most_telling(
    node: Node, top: Node, conditions: Sequence[Condition]
) -> tuple[list[Condition], bool]:
    """List the node's own test, then the conditions that keep out most other segments' rows.

    Say too whether its own test is vague: other segments that may meet it have more rows.
    """
    rivals = [leaf for leaf in top.named_leaves() if leaf not in node.leaves()]
    kept_out = {
        c: {rival for rival in rivals if any(map(c.excludes, plain_conditions(rival.rule)))}
        for c in conditions
    }
    own = plain_conditions(node.test)[-1]
    chosen = [c for c in conditions if c.tests_same_as(own)]
    vague = sum(rival.rows for rival in rivals if rival not in kept_out[chosen[0]]) > node.rows
    while True:
        left = set(rivals).difference(*(kept_out[c] for c in chosen))
        gains = {c: sum(rival.rows for rival in kept_out[c] & left) for c in conditions}
        if not any(gains.values()):
            return chosen, vague
        chosen.append(max(gains, key=gains.__getitem__))


def _joined(parts: Sequence[str]) -> str:
    """Join the parts. One `mostly` covers all after it, so the sure ones come first."""
    hedged = [part.removeprefix("mostly_") for part in parts if part.startswith("mostly_")]
    sure = [part for part in parts if not part.startswith("mostly_")]
    return "_".join([*sure, "mostly", *hedged] if hedged else sure)


def _words(condition: Condition, node: Node, top: Node, *, exact: bool) -> str:
    """Name a condition. One that lists many values, or takes NULL too, gets a shorter truth."""
    column, tally = condition.column, node.tallies[condition.column.name]
    with_null = condition.null and bool(condition.listed or condition.is_range)
    too_long = with_null or len(condition.listed) > 2
    if condition.listed and (too_long or is_label(condition)):
        left_out = [v for v in top.tallies[column.name].values if not condition.admits(v)]
        tested = (c for n in top.walk() for c in plain_conditions(n.test) if c.column == column)
        # A name may quote only what some rule does.
        if (
            condition.listed[1:]
            and len(left_out) == 1
            and any(left_out[0] in c.listed for c in tested)
        ):
            rival = Condition.among(column, left_out)
            if is_label(rival):
                return f"not_{as_name(rival)}"
            return as_name(Condition.present(column, but=left_out))
        usual = [v for v in condition.listed if 2 * tally.values.get(v, 0) > node.rows]
        if usual and too_long:
            return f"mostly_{as_name(Condition.among(column, usual))}"
    name = (not exact and _level(condition, node, top)) or as_name(condition)
    if not with_null:
        return name
    return (
        f"mostly_{name}" if 2 * tally.present >= node.rows else f"mostly_no_{column_name(column)}"
    )


def _level(condition: Condition, node: Node, top: Node) -> str | None:
    """Call a range low, mid or high, if both its bounds and the node's values bear that out."""
    column = condition.column
    own, every = node.tallies[column.name].histogram, top.tallies[column.name].histogram
    if not (condition.is_range and column.type in NUMBERS and any(own)):
        return None
    middles = (end - rows / 2 for end, rows in zip(accumulate(every), every, strict=True))
    rank = sum(rows * middle for rows, middle in zip(own, middles, strict=True))
    offset = rank / sum(own) / sum(every) - 0.5
    from_below, from_above = condition.bounded
    if from_below and from_above:
        level, holds = "mid", abs(offset) <= 2 * _OFF_MIDDLE
    elif from_below:
        level, holds = "high", offset >= _OFF_MIDDLE
    else:
        level, holds = "low", offset <= -_OFF_MIDDLE
    # Without a number there is no need for a unit, as in `body_mass_g`.
    name = column_name(column)
    bare = re.sub(r"(?<=_)([^_]+)_[a-z]{1,2}$", r"\1", name)
    if bare != name and sum(bare in snake_case(other) for other in top.tallies) == 1:
        name = bare
    return f"{level}_{name}" if holds else None


def _joined_names(tree: Tree, node: Node, shared: Sequence[Condition]) -> Iterator[str]:
    """Name a segment of several leaves. They share few conditions, so its traits must tell."""
    words = [_words(condition, node, tree.root, exact=False) for condition in shared[:1]]
    traits = (trait.condition for trait in facts_of(tree, node).traits)
    usual = [
        f"mostly_{_words(trait, node, tree.root, exact=False)}"
        for trait in traits
        if not any(map(trait.tests_same_as, shared))
    ]
    for count in range(1, len(usual) + 1):
        yield _joined([*words, *usual[:count]])
    yield "_".join([*words, "mixed"])
