"""Naming each node for what sets it apart, or else for its rule."""

from fractions import Fraction

from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import Facts, Trait, facts_of
from sqldecomp.model.names import LABELS_NAME, ROOT_NAME, unused
from sqldecomp.model.phrases import as_name, is_label
from sqldecomp.model.tree import Node, Tree

_MAX_NAME = 40
_NAMING_SHARE = Fraction(95, 100)
_OWNING_SHARE = Fraction(4, 5)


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
    lead = min(traits, key=lambda t: (not _owns(t), not is_label(t.condition)), default=None)
    if lead is None or not (_owns(lead) or is_label(lead.condition)):
        endings = [_joined(rule[start:]) for start in range(max(0, len(rule) - 3), len(rule))]
        return [name for name in endings if len(name) <= _MAX_NAME] or endings[-1:]
    others = [c for c in rule if c.column != lead.condition.column]
    # A trait's bounds are the histogram's. Where the rule has its own, a name must not differ.
    ranges = (c for c in rule if c not in others and c.is_range)
    first = lead.condition if lead.condition.listed else next(ranges, lead.condition)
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
        return condition.with_null(False)
    return condition


def _joined(conditions: list[Condition]) -> str:
    return "_".join(dict.fromkeys(map(as_name, conditions)))


def _owns(trait: Trait) -> bool:
    """Whether most rows with the trait are this node's."""
    return trait.rows >= _OWNING_SHARE * (trait.rows + trait.other_rows)
