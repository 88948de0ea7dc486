"""Naming each node for what sets it apart, or else for its rule."""

from dataclasses import replace
from fractions import Fraction

from sqldecomp.counting.survey.columns import name_words
from sqldecomp.model import paths
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import Facts, Trait, facts_of
from sqldecomp.model.names import LABELS_NAME, ROOT_NAME, slug, unused
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import NUMBERS, TIMES, Type, Value

_MAX_NAME = 40
_MAX_PART = 20
_MAX_PATH = 24
_NAMING_SHARE = Fraction(95, 100)
_OWNING_SHARE = Fraction(4, 5)
_VAGUE_WORDS = frozenset({"all", "false", "none", "null", "other", "true", "unknown", "yes"})


def name_nodes(tree: Tree) -> None:
    """Give each node a name of its own. Segments choose first, the largest first."""
    tree.root.name = ROOT_NAME
    taken = {ROOT_NAME, LABELS_NAME}
    for node in sorted(tree.nodes[1:], key=lambda node: (bool(node.children), -node.rows)):
        options = _names(tree, node)
        node.name = next((name for name in options if name not in taken), "")
        node.name = node.name or unused(options[0], taken)
        taken.add(node.name)


def _names(tree: Tree, node: Node) -> list[str]:
    """Names to try in turn, each of which is true of nearly all the node's rows."""
    facts = facts_of(tree, node)
    rule = [_as_found(condition, node, facts) for condition in node.rule]
    traits = [trait for trait in facts.traits if trait.share >= _NAMING_SHARE]
    lead = min(traits, key=lambda t: (not _owns(t), not _is_label(t.condition)), default=None)
    if lead is None or not (_owns(lead) or _is_label(lead.condition)):
        endings = [_joined(rule[start:]) for start in range(max(0, len(rule) - 3), len(rule))]
        return [name for name in endings if len(name) <= _MAX_NAME] or endings[-1:]
    others = [c for c in rule if c.column != lead.condition.column]
    # A trait's bounds are the histogram's. Where the rule has its own, a name must not differ.
    ranges = (c for c in rule if c not in others and (c.above or c.at_most))
    first = lead.condition if lead.condition.only is not None else next(ranges, lead.condition)
    # A label that other segments share needs more words, to tell this one apart.
    fewest = 0 if _owns(lead) else min(1, len(others))
    names = [
        _joined([first, *others[len(others) - count :]])
        for count in range(fewest, min(len(others), 2) + 1)
    ]
    return [names[0], *(name for name in names[1:] if len(name) <= _MAX_NAME)]


def _as_found(condition: Condition, node: Node, facts: Facts) -> Condition:
    """The condition as the node's rows meet it: `survived_1` says more than `survived_not_0`."""
    column = condition.column
    if column in facts.always_null or facts.constant.get(column):
        return Condition.equal_to(column, facts.constant.get(column))
    if node.tallies[column.name].present >= _NAMING_SHARE * node.rows:
        return replace(condition, null=False)
    return condition


def _joined(conditions: list[Condition]) -> str:
    return "_".join(dict.fromkeys(map(_describe, conditions)))


def _owns(trait: Trait) -> bool:
    """Whether most rows with the trait are this node's."""
    return trait.rows >= _OWNING_SHARE * (trait.rows + trait.other_rows)


def _is_label(condition: Condition) -> bool:
    """Whether the condition names words that speak for themselves, such as 'refund'."""
    return bool(condition.only) and all(
        value.type is Type.TEXT
        and len(word := _word(value)) > 3
        and word[0].isalpha()
        and word not in _VAGUE_WORDS
        and slug(value.text)
        for value in condition.only or ()
    )


def _describe(condition: Condition) -> str:
    column = _column_words(condition.column)
    if paths.flagged(condition.column):
        return f"no_{column}" if condition.null else f"has_{column}"
    if condition.only == ():
        return f"no_{column}"
    if condition.null and (condition.only or condition.above or condition.at_most):
        return f"{_describe(replace(condition, null=False))}_or_null"
    if condition.only:
        words = [_word(value) for value in condition.only]
        listed = "_or_".join(words) if len(words) <= 2 else f"{words[0]}_etc"
        return listed if _is_label(condition) else f"{column}_{listed}"
    if condition.above and condition.at_most:
        return f"{column}_{_word(condition.above)}_to_{_word(condition.at_most)}"
    if condition.above:
        return f"{column}_over_{_word(condition.above)}"
    if condition.at_most:
        return f"{column}_to_{_word(condition.at_most)}"
    if len(condition.without) == 1:
        return f"{column}_not_{_word(condition.without[0])}"
    return f"{column}_other" if condition.without else f"has_{column}"


def _column_words(column: Column) -> str:
    """The end of a path says most about it, so its last steps are taken, as many as fit."""
    steps = [words for step in paths.last_steps(column) if (words := _spaced(step))]
    ends = ("_".join(steps[start:]) for start in range(len(steps) - 1))
    end = next((end for end in ends if len(end) <= _MAX_PATH), None)
    end = end or _part(steps[-1] if steps else _spaced(column.base)) or "column"
    part = paths.Part.VALUE if paths.flagged(column) else paths.parts_of(column.name)[1]
    return end + part.replace("#", "_")


def _spaced(name: str) -> str:
    return slug(" ".join(name_words(name)))


def _word(value: Value) -> str:
    text = value.text
    if value.type in NUMBERS and text.startswith("-"):
        text = f"minus {text}"
    if value.type in TIMES:
        text = text.removesuffix("+00:00").removesuffix("T00:00:00")
    return _part(text) or ("blank" if value.type is Type.TEXT and not text.strip() else "value")


def _part(text: str) -> str:
    return slug(text)[:_MAX_PART].rstrip("_")
