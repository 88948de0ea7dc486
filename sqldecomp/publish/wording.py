"""A node's facts in words, for the terminal and for documents."""

from sqldecomp.model.columns import Column, Part
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of, filled, outermost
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
    has = [c for c in steady if c.is_flag and not any(other.lies_in(c) for other in steady)]
    empty = outermost(empty)
    padded = [c for c in facts.constant if not filled(node, c) and filled(tree.root, c)]
    constants = [
        condition_text(tree, Condition.equal_to(column, value)) if value else column.name
        for column, value in facts.constant.items()
        if column not in old and not column.is_helper and column not in padded
    ]
    about = "~" * tree.estimated
    traits = [
        f"{_trait_text(tree, trait.condition)} ({about}{percent(trait.rows, node.rows)}, "
        f"elsewhere {about}{percent(trait.other_rows, tree.rows - node.rows)})"
        for trait in facts.traits
        if trait.condition.column not in facts.constant
        # That a list always has one item, or five, is no news.
        and not (trait.condition.column.part is Part.COUNT and trait.condition.listed)
        and trait.condition.column not in padded
        and not (
            most and any(c.column == trait.condition.column for c in all_conditions(node.rule))
        )
    ]
    lists = {
        "has": has,
        "lacks": [column for column in empty if column.is_flag],
        "always NULL": [column for column in empty if not column.is_flag],
        "placeholder": padded,
    }
    lines = {"own columns": [] if most else [listing((c.group for c in facts.own), len(facts.own))]}
    lines |= {"constant": [listing(constants, most or len(constants))]}
    lines |= {heading: [_path_listing(names, most)] for heading, names in lists.items()}
    lines["typical"] = traits[:_LISTED_TRAITS] if most else traits
    qualifier = " in the sample" * tree.estimated
    return {heading + qualifier: text for heading, text in lines.items() if any(text)}


def _path_listing(columns: list[Column], most: int | None) -> str:
    """A cut name doesn't show what it lies in, so it is often no news, and a summary counts it."""
    if most:
        columns = sorted(columns, key=lambda column: column.flat.cut)
        most = min(most, max(sum(not column.flat.cut for column in columns), 1))
    return listing((c.group if c.is_flag else c.name for c in columns), most or len(columns))


def _trait_text(tree: Tree, condition: Condition) -> str:
    return as_label(condition) if condition.column.is_flag else condition_text(tree, condition)
