"""Segments in plain words, the same in the report, in dbt's descriptions and in `show`."""

import re
from collections.abc import Mapping, Sequence

from sqldecomp.model.columns import Column, Part, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import Facts, facts_of
from sqldecomp.model.names import name_words
from sqldecomp.model.phrases import VALUES_IN_A_SENTENCE, series, values_words
from sqldecomp.model.rules import AnyOf, Clause, Rule, Written, all_conditions
from sqldecomp.model.tree import Node, Tree

_LISTED_COLUMNS = 3
_LISTED_TRAITS = 2
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_PLURAL = re.compile(r"[a-z]{3,}(?<![sui])(?<!ic)s")
_PARTS = {
    Part.COUNT: "number of ",
    Part.MIN: "lowest ",
    Part.MEAN: "average ",
    Part.MAX: "highest ",
}


def description(tree: Tree, node: Node) -> str:
    """Say which rows a node takes, and then what else sets them apart."""
    rule = _own_rule(node)
    facts = facts_of(tree, node)
    ruled = {condition.column.group for condition in all_conditions(rule)}
    # What a sample lacks, the table may have.
    seen = rule if tree.estimated else tuple(_as_seen(clause, node) for clause in rule)
    more = _own_columns(tree, node, facts, ruled) or _habits(tree, node, facts, ruled)
    if more and tree.estimated:
        more = f"In the sample, {more[0].lower()}{more[1:]}"
    return f"{_which_rows(tree, node, seen)} {more}".rstrip()


def definition(tree: Tree, node: Node) -> str:
    """Say which rows a node takes, in words that no new count can change."""
    return _which_rows(tree, node, _own_rule(node))


def _own_rule(node: Node) -> Rule:
    """Gather the tests above a node. A branch's whole rule also spells out all its segments."""
    return node.parent.tests_above if node.rest and node.parent else node.tests_above


def _which_rows(tree: Tree, node: Node, rule: Rule) -> str:
    noun = _noun(tree)
    if node.rest:
        within = f" with {_rule_words(tree, rule)}" if rule else ""
        return f"{noun.capitalize()}{within} that fit no other segment."
    if not rule:
        return f"All {noun}{' that pass the filter' * bool(tree.source.where)}."
    return f"{noun.capitalize()} with {_rule_words(tree, rule)}."


def _noun(tree: Tree) -> str:
    """Call the rows of `shop_events` events. A name that is no plural tells nothing."""
    last = "".join(name_words(tree.source.table)[-1:])
    return last if _PLURAL.fullmatch(last) and not tree.source.query else "rows"


def _as_seen(clause: Clause, node: Node) -> Clause:
    """Leave out what none of the node's rows have, and name few values rather than many others."""
    if not isinstance(clause, Condition) or not node.rows:
        return clause
    tally = node.tallies[clause.column.name]
    held = [value for value, rows in tally.values.items() if rows]
    few = max(len(clause.mentioned) - len(clause.listed), int(clause.is_range))
    if 0 < len(held) <= few and sum(tally.values.values()) == tally.present:
        clause = Condition.among(clause.column, held)
    return clause.with_null(tally.present < node.rows)


def _own_columns(tree: Tree, node: Node, facts: Facts, ruled: set[str]) -> str:
    own = [column for column in facts.own if column.group not in ruled]
    sole = [column for column in own if only_in(tree, node, column)]
    usual = [column for column in own if 2 * node.tallies[column.name].present > node.rows]
    # Who has the number of an array's items has the array.
    names = series((_column_words(tree, c, {}) for c in sole or usual), "and", _LISTED_COLUMNS)
    always = all(node.tallies[column.name].present == node.rows for column in usual)
    if sole:
        return f"Only these have {names}."
    # "All have active" would seem to give the value.
    return names and f"{'All' if always else 'Most'} have a value for {names}."


def _habits(tree: Tree, node: Node, facts: Facts, ruled: set[str]) -> str:
    traits = [
        trait
        for trait in facts.traits
        if trait.condition.column.group not in ruled
        and 2 * trait.rows > node.rows
        and trait.condition.column.role is not Role.CONSTANT
    ][:_LISTED_TRAITS]
    words = [condition_words(tree, trait.condition) for trait in traits]
    amounts = ["all" if trait.rows == node.rows else "most" for trait in traits]
    if set(amounts) == {"all"}:
        return f"All have {_all_of(words)}."
    # Each trait was counted by itself, so each gets its own "most".
    text = ", and ".join(map("{} have {}".format, amounts, words))
    return text and f"{text[0].upper()}{text[1:]}."


def only_in(tree: Tree, node: Node, column: Column) -> bool:
    """Tell whether the node fills the column, and there are other rows, of which none does."""
    here, everywhere = (part.tallies[column.name].present for part in (node, tree.root))
    return 0 < here == everywhere and node.rows < tree.rows


def _rule_words(tree: Tree, rule: Rule) -> str:
    return _all_of([_clause_words(tree, clause) for clause in rule])


def _all_of(parts: Sequence[str]) -> str:
    if any(re.search(" or | and |, ", part) for part in parts[:-1]):
        return f"{'; '.join(parts[:-1])}; and {parts[-1]}"
    return series(parts, "and")


def _clause_words(tree: Tree, clause: Clause) -> str:
    if isinstance(clause, Condition):
        return condition_words(tree, clause)
    if isinstance(clause, Written):
        return " ".join(clause.sql.split())
    options = [
        f"({_rule_words(tree, rule)})" if rule[1:] else _rule_words(tree, rule)
        for rule in clause.rules
    ]
    if isinstance(clause, AnyOf):
        return f"either {' or '.join(options)}" if options else "nothing"
    return f"neither {' nor '.join(options)}" if options[1:] else f"anything but {''.join(options)}"


def condition_words(tree: Tree, condition: Condition) -> str:
    """Put a condition into words that can follow "with" or "have"."""
    name = _column_words(tree, condition.column)
    if condition.column.is_flag:
        return f"no {name}" if condition.null else name
    if condition.admits_no_value:
        return f"no {name}"
    if values := values_words(condition):
        return f"{name} {values}{' (or missing)' * condition.null}"
    return f"any {name} or none" if condition.null else f"a value for {name}"


def full_name(tree: Tree, name: str) -> str:
    """Put back the middle of a path that was too long for a column's name."""
    cut = (tree.source.reading.paths or {}).items()
    return next((path + name[len(stem) :] for stem, path in cut if name.startswith(stem)), name)


def _column_words(tree: Tree, column: Column, parts: Mapping[Part, str] = _PARTS) -> str:
    """Read `interest_rate` as two words. A path stays as it is, so that it can be found."""
    part = column.part if column.group != column.name else Part.VALUE
    name = full_name(tree, column.group if part in _PARTS or column.is_flag else column.name)
    if _PLAIN_NAME.fullmatch(name):
        name = " ".join(name_words(name))
    return parts.get(part, "") + name


def told_apart_by(tree: Tree) -> str:
    """Name the columns that the rules test, those that decide about most rows first."""
    rows = dict.fromkeys(tree.ruled_columns, 0)
    for leaf in tree.root.named_leaves():
        for column in {condition.column for condition in all_conditions(_own_rule(leaf))}:
            rows[column] += leaf.rows
    ranked = sorted(rows, key=lambda column: -rows[column])
    return series(
        dict.fromkeys(_column_words(tree, c) for c in ranked), "and", VALUES_IN_A_SENTENCE
    )
