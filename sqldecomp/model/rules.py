"""Rules: conditions joined by AND, OR and NOT."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from sqldecomp.model.conditions import Condition


@dataclass(frozen=True)
class AnyOf:
    """At least one of the rules holds. With no rules, that is never so."""

    rules: tuple["Rule", ...]


@dataclass(frozen=True)
class NoneOf:
    rules: tuple["Rule", ...]


Clause = Condition | AnyOf | NoneOf
Rule = tuple[Clause, ...]
"""Clauses that all hold."""


def narrowed(rule: Rule, *clauses: Clause) -> Rule:
    """Add clauses to a rule. A condition is merged into any that it has on the same column."""
    merged = list(rule)
    for clause in clauses:
        for place, held in enumerate(merged):
            match held, clause:
                case Condition() as old, Condition() as new if old.tests_same_as(new):
                    merged[place] = old & new
                    break
        else:
            merged += [] if clause in merged else [clause]
    return tuple(merged)


def any_of(rules: Iterable[Rule]) -> Rule:
    """Build the rule for the rows of any of these, with what they share written once."""
    options = _joined([option for rule in rules for option in _options(rule)])
    if len(options) < 2:
        return options[0] if options else (AnyOf(()),)
    if shared := tuple(c for c in options[0] if all(c in option for option in options)):
        rests = (tuple(c for c in option if c not in shared) for option in options)
        return narrowed(shared, *any_of(rests))
    return (AnyOf(tuple(options)),)


def none_of(rules: Iterable[Rule]) -> Rule:
    """Build the rule for the rows of none of these, from plain conditions where that is short."""
    clauses = any_of(rules)
    if len(conditions := plain_conditions(clauses)) == len(clauses):
        return any_of((breach,) for condition in conditions for breach in condition.breaches())
    return (NoneOf(tuple(_options(clauses))),)


def _options(rule: Rule) -> list[Rule]:
    return list(rule[0].rules) if len(rule) == 1 and isinstance(rule[0], AnyOf) else [rule]


def _joined(options: list[Rule]) -> list[Rule]:
    """Make one of any two rules that differ only in their conditions on one column."""
    done: list[Rule] = []
    for option in options:
        while found := next(((o, j) for o in done if (j := _join(o, option)) is not None), None):
            done.remove(found[0])
            option = found[1]
        done.append(option)
    return done


def _join(one: Rule, other: Rule) -> Rule | None:
    mine, theirs = [c for c in one if c not in other], [c for c in other if c not in one]
    if not mine or not theirs:
        return other if mine else one
    match mine, theirs:
        case [Condition() as first], [Condition() as second] if both := first.joined_with(second):
            joined = (both if clause is first else clause for clause in one)
            return tuple(c for c in joined if c is not both or not both.always_holds)
    return None


def plain_conditions(rule: Rule) -> list[Condition]:
    """The conditions that every row of the rule meets."""
    return [clause for clause in rule if isinstance(clause, Condition)]


def all_conditions(rule: Rule) -> Iterator[Condition]:
    for clause in rule:
        if isinstance(clause, Condition):
            yield clause
        else:
            for inner in clause.rules:
                yield from all_conditions(inner)


def rewritten(rule: Rule, change: Callable[[Condition], Condition]) -> Rule:
    return tuple(
        change(clause)
        if isinstance(clause, Condition)
        else type(clause)(tuple(rewritten(inner, change) for inner in clause.rules))
        for clause in rule
    )


def readable_from(rule: Rule, has: Callable[[str], bool]) -> Rule:
    """Keep the clauses that a relation can test, given which of the table's columns it has."""
    return tuple(c for c in rule if all(has(inner.column.base) for inner in all_conditions((c,))))
