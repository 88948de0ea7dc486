"""Moving a threshold, in all the rules that have it."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sqldecomp.errors import InputError, unknown
from sqldecomp.maintain.edit.draft import Draft
from sqldecomp.model.conditions import Condition
from sqldecomp.model.phrases import as_name, value_label
from sqldecomp.model.rules import all_conditions, rewritten
from sqldecomp.model.values import Type, Value, parse
from sqldecomp.prose import listing


def move_threshold(draft: Draft, column: str, asked: str) -> None:
    """Move the column's threshold that is nearest to NEW, or the one named in OLD..NEW."""
    nodes = [node for node in draft.root.walk() if not node.rest]
    every = [condition for node in nodes for condition in all_conditions(node.test)]
    cut = {condition.column.name for condition in every if condition.thresholds}
    if column not in cut:
        raise unknown("threshold on", column, cut)
    conditions = [condition for condition in every if condition.column.name == column]
    thresholds = sorted({t for c in conditions for t in c.thresholds}, key=_place)
    named, _, wanted = asked.rpartition("..")
    new = _value(column, thresholds[0].type, wanted)
    old = _value(column, new.type, named) if named else _nearest(column, thresholds, new)
    if old not in thresholds:
        raise unknown(f"threshold on {column} at", named, map(value_label, thresholds))

    # Rules were simplified by the order of these values, and hold only while it stays.
    low, high = sorted(map(_place, (old, new)))
    passed = [t for t in thresholds if low < _place(t) < high]
    passed += [v for c in conditions for v in c.mentioned if low < _place(v) <= high]
    if passed:
        raise InputError(
            f"the threshold {value_label(old)} on {column} can't pass {value_label(passed[0])}, "
            "which another rule tests; choose a value short of that"
        )

    def moved(condition: Condition) -> Condition:
        same = condition.column.name == column
        return condition.with_threshold_moved(old, new) if same else condition

    for node in nodes:
        name = node.name
        for condition in all_conditions(node.rule):
            name = _requoted(name, condition, moved(condition))
        if name != node.name:
            node.name = draft.unused_name(name)
    for node in nodes:
        node.test = rewritten(node.test, moved)
    draft.root.derive_rules()
    draft.notes.append(f"Moved {column}'s threshold from {value_label(old)} to {value_label(new)}.")


def _place(value: Value) -> Decimal:
    return Decimal("Infinity") if value.is_nan else value.magnitude()


def _value(column: str, type: Type, text: str) -> Value:
    try:
        value = parse(type, text.strip())
        if value.magnitude().is_finite():
            return value
    except ValueError:
        pass
    raise InputError(f"{text!r} can't be a threshold on {column}; write a value of the type {type}")


def _nearest(column: str, thresholds: Sequence[Value], new: Value) -> Value:
    distances = {value: abs(_place(value) - _place(new)) for value in thresholds}
    first, *tied = (value for value in thresholds if distances[value] == min(distances.values()))
    if tied:
        raise InputError(
            f"the thresholds {listing(map(value_label, [first, *tied]))} are equally near; "
            f"name one, as in --threshold {column}={value_label(first)}..{value_label(new)}"
        )
    return first


def _requoted(name: str, old: Condition, new: Condition) -> str:
    """Put the new threshold into a name that quotes the old one, so that the name stays true."""
    if old == new:
        return name
    for was, now in zip(_phrases(old), _phrases(new), strict=True):
        name = re.sub(rf"(?<![^_]){re.escape(was)}(?![^_]|_\d)", now, name)
    return name


def _phrases(condition: Condition) -> list[str]:
    """List how names put a range, and each of its ends."""
    return [as_name(span) for span in condition.range_and_ends()]
