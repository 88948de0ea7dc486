"""What nearly all of a node's rows obey. The few that don't are the likely data errors."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from sqlglot import exp

from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import Trait, facts_of
from sqldecomp.model.history import tells_time
from sqldecomp.model.phrases import values_words
from sqldecomp.model.rules import plain_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import plural
from sqldecomp.publish.sentences import full_name
from sqldecomp.publish.text import condition_sql
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.usersql import columns_in

USUAL = Fraction(98, 100)
_MOST_VALUES = 20


@dataclass(frozen=True)
class Habit:
    condition: Condition
    exceptions: int
    """The node's rows that did not meet it."""


def expectations_of(tree: Tree, node: Node) -> list[Habit]:
    """At most one for each column, those with exceptions first. The rule's own are left out."""
    if node.rest or not node.rows:
        return []
    traits = {trait.condition.column: trait for trait in facts_of(tree, node).traits}
    ruled = {
        condition.column: condition
        for condition in plain_conditions(node.rule)
        if not condition.folded
    }
    # What was seen of the columns that chose the counted rows says nothing of other rows.
    chose = columns_in(tree.source.learn_where, tree, get_dialect(tree.source.dialect))
    found = []
    for column in (column for column in tree.columns if column.name not in chose):
        expected = _expectation(node, column, traits.get(column))
        rule = ruled.get(column)
        if expected and not (rule and rule & expected.condition == rule):
            found.append(expected)
    return sorted(found, key=lambda expected: not expected.exceptions)


def _expectation(node: Node, column: Column, trait: Trait | None) -> Habit | None:
    tally = node.tallies[column.name]
    counts = [*tally.values.items(), (None, node.rows - tally.present)]
    usual = {value: rows for value, rows in counts if rows > (1 - USUAL) * node.rows}
    listed = Condition.among(column, filter(None, usual), null=None in usual)
    # In a sparse column, NULLs alone would make its ordinary values look rare.
    named = sum(rows for value, rows in usual.items() if value)
    telling = len(usual) <= _MOST_VALUES and (not named or named >= USUAL * tally.present)
    options = [(listed, sum(usual.values()))] if telling else []
    if trait:
        options.append((trait.condition, trait.rows))
    is_counter = column.name in node.swings and node.swings[column.name].is_counter
    if (is_counter or tells_time(column.name, [column])) and tally.present:
        options = []  # Tomorrow's dates are no errors.
    options.append((Condition.present(column), tally.present))
    met = ((condition, rows) for condition, rows in options if rows >= USUAL * node.rows)
    return next((Habit(condition, node.rows - rows) for condition, rows in met), None)


def _in_words(tree: Tree, node: Node, expected: Habit) -> str:
    """Say what the rows that break an expectation are like."""
    condition, count = expected.condition, expected.exceptions
    column = condition.column
    name = full_name(tree, column.group if column.is_flag else column.name)
    rows = "~" * tree.estimated + plural(count, "row")
    lack, have = ("lacks", "has") if count == 1 else ("lack", "have")
    missing = 0 if condition.null else node.rows - node.tallies[column.name].present
    if condition.admits_no_value:
        return f"{rows} {have} a value for {name}, which the others lack"
    if missing == count:
        return f"{rows} {lack} {name}"
    odd = " or ".join(values_words(breach) for breach in condition.breaches())
    return f"{rows} {f'{lack} {name}, or {have} it' if missing else f'{have} {name}'} {odd}"


def exceptions(tree: Tree, node: Node) -> dict[str, Any]:
    """What the node's rows are expected to meet, and the query for those that don't."""
    expected = expectations_of(tree, node)
    dialect = get_dialect(tree.source.dialect)
    breaches = [predicate(breach, dialect) for e in expected for breach in e.condition.breaches()]
    query = Relation.of(tree.source, dialect).select([exp.Star()], node.rule)
    query = query.where(build.any_of(breaches), copy=False)
    return {
        "expectations": [
            {
                "where": condition_sql(tree, e.condition),
                "exceptions": e.exceptions,
                "text": _in_words(tree, node, e),
            }
            for e in expected
        ],
        "query": render(query, dialect, pretty=True),
    }
