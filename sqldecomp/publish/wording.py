"""A node's facts in words, for the terminal and for documents."""

from sqldecomp.model import paths
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of, filled
from sqldecomp.model.phrases import as_label
from sqldecomp.model.rules import all_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import listing, percent
from sqldecomp.publish.text import condition_text

_LISTED_TRAITS = 2


def fact_lines(tree: Tree, node: Node, most: int | None = None) -> dict[str, list[str]]:
    """Headings and their lines. With `most`, lists are cut, and say only what is news."""
    facts = facts_of(tree, node)
    old = set()
    if most and node.parent:
        everywhere = facts_of(tree, tree.root)
        old = {*everywhere.constant, *everywhere.always_null}
    steady = [column for column in facts.constant if column not in old]
    empty = [column for column in facts.always_null if column not in old]
    # An element is there if something in it is, and nothing is in one that is not.
    has = [
        path
        for flag in steady
        if (path := paths.flagged(flag))
        and not any(other is not flag and paths.lies_in(other, path) for other in steady)
    ]
    lacked = {flag: path for flag in empty if (path := paths.flagged(flag))}
    empty = [column for column in empty if not _inside_another(column, lacked)]
    padded = [c for c in facts.constant if not filled(node, c) and filled(tree.root, c)]
    constants = [
        condition_text(tree, Condition.equal_to(column, value)) if value else column.name
        for column, value in facts.constant.items()
        if column not in old
        and not paths.flagged(column)
        and not _is_count(column)
        and column not in padded
    ]
    about = "~" * tree.estimated
    traits = [
        f"{_trait_text(tree, trait.condition)} ({about}{percent(trait.rows, node.rows)}, "
        f"elsewhere {about}{percent(trait.other_rows, tree.rows - node.rows)})"
        for trait in facts.traits
        if trait.condition.column not in facts.constant
        and not (_is_count(trait.condition.column) and trait.condition.listed)
        and trait.condition.column not in padded
        and not (
            most and any(c.column == trait.condition.column for c in all_conditions(node.rule))
        )
    ]
    lists = {
        "has": has,
        "lacks": [lacked[column] for column in empty if column in lacked],
        "always NULL": [column.name for column in empty if column not in lacked],
        "placeholder": [column.name for column in padded],
    }
    own = [paths.flagged(column) or column.name for column in facts.own]
    lines = {"own columns": [_path_listing(own, most)] if own and not most else []}
    lines |= {"constant": [listing(constants, most or len(constants))]}
    lines |= {heading: [_path_listing(names, most)] for heading, names in lists.items()}
    lines["typical"] = traits[:_LISTED_TRAITS] if most else traits
    qualifier = " in the sample" * tree.estimated
    return {heading + qualifier: text for heading, text in lines.items() if any(text)}


def _is_count(column: Column) -> bool:
    """That a list always has one item, or five, is no news."""
    return paths.parts_of(column.name)[1] is paths.Part.COUNT


def _path_listing(names: list[str], most: int | None) -> str:
    """A cut name doesn't show what it lies in, so it is often no news, and a summary counts it."""
    if not most:
        return listing(names, len(names))
    whole = sum(not paths.is_cut(name) for name in names)
    return listing(sorted(names, key=paths.is_cut), min(most, max(whole, 1)))


def _inside_another(column: Column, elements: dict[Column, str]) -> bool:
    return any(flag is not column and paths.lies_in(column, p) for flag, p in elements.items())


def _trait_text(tree: Tree, condition: Condition) -> str:
    return (
        as_label(condition) if paths.flagged(condition.column) else condition_text(tree, condition)
    )
