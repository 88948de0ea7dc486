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


@dataclass(frozen=True)
class Written:
    """The user's own SQL. A row for which it is NULL does not meet it."""

    sql: str
    dialect: str
    columns: tuple[str, ...]
    """The table's columns that it names."""

    @property
    def negated(self) -> NoneOf:
        return NoneOf(((self,),))


Clause = Condition | Written | AnyOf | NoneOf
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
    options = _joined(_absorbed([option for rule in rules for option in _options(rule)]))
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


def _absorbed(options: list[Rule]) -> list[Rule]:
    """Write "A and not W, or W" as "A or W", so that `other` names each written rule once."""
    taken = {o[0].negated for o in options if len(o) == 1 and isinstance(o[0], Written)}
    if not taken:
        return options
    shorter = [tuple(c for c in option if c not in taken) for option in options]
    if shorter == options:
        return options
    return _absorbed([option for rule in shorter for option in _options(rule)])


def _joined(options: list[Rule]) -> list[Rule]:
    """Make one of any two rules that differ only in their conditions on one column."""
    done: dict[Rule, frozenset[Clause]] = {}

    def joined_to_one(option: Rule) -> tuple[Rule, Rule] | None:
        clauses = frozenset(option)
        for earlier, held in done.items():
            # Most rules differ in many clauses, which their sets tell quickly.
            near = len(held ^ clauses) == 2 or held <= clauses or held >= clauses
            if near and (both := _join(earlier, option)) is not None:
                return earlier, both
        return None

    for option in options:
        while found := joined_to_one(option):
            del done[found[0]]
            option = found[1]
        done[option] = frozenset(option)
    return list(done)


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


def _innermost(rule: Rule) -> Iterator[Condition | Written]:
    for clause in rule:
        if isinstance(clause, Condition | Written):
            yield clause
        else:
            for inner in clause.rules:
                yield from _innermost(inner)


def all_conditions(rule: Rule) -> Iterator[Condition]:
    return (clause for clause in _innermost(rule) if isinstance(clause, Condition))


def all_written(rule: Rule) -> Iterator[Written]:
    return (clause for clause in _innermost(rule) if isinstance(clause, Written))


def columns_read(rule: Rule) -> list[str]:
    """List the table's columns that a rule can't be tested without."""
    bases = [condition.column.base for condition in all_conditions(rule)]
    return list(dict.fromkeys([*bases, *(name for w in all_written(rule) for name in w.columns)]))


def rewritten(
    rule: Rule,
    change: Callable[[Condition], Condition],
    change_written: Callable[[Written], Written] = lambda written: written,
) -> Rule:
    def changed(clause: Clause) -> Clause:
        if isinstance(clause, Condition):
            return change(clause)
        if isinstance(clause, Written):
            return change_written(clause)
        return type(clause)(tuple(tuple(map(changed, inner)) for inner in clause.rules))

    return tuple(map(changed, rule))


def readable_from(rule: Rule, has: Callable[[str], bool]) -> Rule:
    """Keep the clauses that a relation can test, given which of the table's columns it has."""
    return tuple(clause for clause in rule if all(map(has, columns_read((clause,)))))
