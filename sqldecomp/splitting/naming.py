"""Naming each node for its tag's value, its own columns or its rule. A name claims no more."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sqldecomp.model import paths
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import filled, own_columns
from sqldecomp.model.names import (
    LABELS_NAME,
    REST_NAME,
    ROOT_NAME,
    first_words,
    joined_name,
    slug,
    snake_case,
    unused,
)
from sqldecomp.model.phrases import column_name, is_label
from sqldecomp.model.rules import all_conditions, plain_conditions
from sqldecomp.model.tree import Basis, Node, Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.splitting.kinds.shares import USUALLY
from sqldecomp.splitting.kinds.value_names import value_names
from sqldecomp.splitting.rule_names import names_by_rule

# A name that we make up fits the terminal's column. One that the data gives may be longer.
_MAX_NAME, _MAX_TAG_NAME = 34, 48
# A long start says nothing if this share of the values have it.
_MOST_VALUES = 0.75
# Without one of these, a name would say the opposite.
_NEGATIONS = frozenset({"no", "non", "not", "un", "never", "without"})
_RESERVED = (ROOT_NAME, LABELS_NAME, REST_NAME)


def name_nodes(tree: Tree) -> None:
    """Give each node a name of its own. Kinds choose first, then segments, the largest first."""
    tree.root.name = ROOT_NAME
    taken = set(_RESERVED)
    by_kind = tree.basis in (Basis.COLUMN, Basis.SHAPES)
    kinds = [node for node in tree.root.children if by_kind and not node.rest]
    tags = _tag_names(kinds, {}) if tree.basis is Basis.COLUMN else {}
    for node in kinds:
        _give(node, _by_tag(node, tags) if tags else _by_shape(tree, node, kinds), taken)
    for kind in kinds:
        _name_within(kind, {}, taken)
    others = [node for node in tree.nodes[1:] if not _is_kind(node) and node not in kinds]
    for node in sorted(others, key=lambda node: (bool(node.children), -node.rows)):
        top = next((kind for kind in kinds if node in kind.walk()), tree.root)
        _give(node, names_by_rule(tree, node, top), taken)


def _is_kind(node: Node) -> bool:
    return node.rest or bool(node.parent and node.parent.basis is Basis.COLUMN)


def _give(node: Node, names: Iterable[str], taken: set[str]) -> None:
    options = list(names)
    node.name = next((name for name in options if name not in taken), "")
    node.name = node.name or unused(options[0], taken)
    taken.add(node.name)


def _name_within(kind: Node, spellings: Mapping[Node, Value], taken: set[str]) -> None:
    """Name the kinds within a kind, and all below them, with its name first."""
    if kind.basis is not Basis.COLUMN:
        return
    tags = _tag_names([child for child in kind.children if not child.rest], spellings)
    for child in kind.children:
        own = [REST_NAME] if child.rest else _by_tag(child, tags)
        _give(child, (f"{slug(kind.name)}_{name}" for name in own), taken)
    for child in kind.children:
        _name_within(child, spellings, taken)


def name_new_kinds(root: Node, nodes: Sequence[Node], spellings: Mapping[Node, Value]) -> None:
    """Name nodes that were added to a tree in the manner of its others, whose names stay.

    They need not be counted yet, since `spellings` has the usual form of each one's value.
    """
    taken = {*_RESERVED, *(form for node in root.walk() for form in (node.name, slug(node.name)))}
    for node in nodes:
        if not node.name:
            assert node.parent
            start = f"{slug(node.parent.name)}_" if node.parent.parent else ""
            own = _like_siblings(node, start, spellings) if node in spellings else _by_mark(node)
            node.name = unused(start + own, taken)
            taken.add(node.name)
        _name_within(node, spellings, taken)


def _by_mark(node: Node) -> str:
    """Name a kind for the columns that its rule says are filled."""
    conditions = plain_conditions(node.test)
    words = [column_name(c.column) for c in conditions if not (c.null or c.listed)]
    names = [f"has_{'_and_'.join(words[: count + 1])}" for count in range(len(words))]
    return _from_longest_fitting(names or ["mixed"])[0]


def _like_siblings(node: Node, start: str, spellings: Mapping[Node, Value]) -> str:
    """Name a tag's value with the start that most older ones have lost, or have been given."""
    assert node.parent
    mark = plain_conditions(node.test)[0]
    spelled = {
        kind: _usual_spelling(kind, condition, condition.listed[0], spellings)
        for kind in node.parent.walk()
        for condition in plain_conditions(kind.test)
        if condition.column.name == mark.column.name and len(condition.listed) == 1
    } | {node: spellings[node]}
    short = value_names(spelled.values())
    habits: Counter[tuple[str, str]] = Counter()
    for kind in (kind for kind in spelled if kind.name):
        own, whole = kind.name.removeprefix(start), short[spelled[kind]]
        if f"_{whole}".endswith(f"_{own}"):
            habits[whole.removesuffix(own), ""] += 1
        elif own in (f"{column_name(mark.column)}_{whole}", _with_tag(mark.column, whole)):
            habits["", own.removesuffix(whole)] += 1
    lost, given = max(habits, key=habits.__getitem__, default=("", ""))
    name = given + short[spelled[node]].removeprefix(lost)
    if not name[0].isalpha() or name in _RESERVED or not (habits or is_label(mark)):
        name = _with_tag(mark.column, name)
    return first_words(name, _MAX_TAG_NAME)


def _tag_names(kinds: Sequence[Node], spellings: Mapping[Node, Value]) -> dict[Value, str]:
    """Each of the tag's values in snake_case, without the words that all of them start with."""
    spelled = {}
    for kind in kinds:
        assert kind.condition
        column = kind.condition.column
        for value in kind.condition.listed:
            spelled[value] = _usual_spelling(kind, kind.condition, value, spellings)
    short = value_names(spelled.values())
    trimmed = _without_shared_start([short[value] for value in spelled.values()])
    names = dict(zip(spelled, trimmed, strict=True))
    speaking = column.type is Type.TEXT and any(len(name) > 2 for name in names.values())
    speaking &= not set(names.values()) <= {"yes", "no", "true", "false", "unknown"}
    return {
        value: name
        if speaking and name[0].isalpha() and name not in _RESERVED
        else _with_tag(column, name)
        for value, name in names.items()
    }


def _with_tag(tag: Column, name: str) -> str:
    """Say what a value is of. A number needs only the noun: `System.EventID` gives `event_4624`."""
    nouns = [re.sub(r"(^|_)(id|code)$", "", snake_case(step)) for step in paths.last_steps(tag)]
    noun = next(filter(None, reversed(nouns)), "") if name[0].isdigit() else ""
    return f"{first_words(noun, _MAX_NAME) or column_name(tag)}_{name}"


def _without_shared_start(names: list[str]) -> list[str]:
    """Drop the words that all names start with, and a long start that most of them share."""
    words = [name.split("_") for name in names]

    def without(start: Sequence[str]) -> list[list[str]]:
        rests = [w[len(start) :] if w[: len(start)] == list(start) else w for w in words]
        readable = all(rest and rest[0][0].isalpha() for rest in rests)
        apart = len(set(map(tuple, rests))) == len(set(names))
        return rests if readable and apart and _NEGATIONS.isdisjoint(start) else words

    for least_share, least_words in ((1, 1), (_MOST_VALUES, 3)):
        starts = Counter(tuple(w[:count]) for w in words for count in range(least_words, len(w)))
        shared = [start for start, n in starts.items() if n >= max(2, least_share * len(words))]
        options = (without(start) for start in sorted(shared, key=len, reverse=True))
        words = next((option for option in options if option is not words), words)
    return ["_".join(rest) for rest in words]


def _usual_spelling(
    kind: Node, condition: Condition, value: Value, known: Mapping[Node, Value]
) -> Value:
    """A folded value has lost the capitals that part its words."""
    if kind in known:
        return known[kind]
    counted = kind.tallies[condition.column.name].values
    same = Condition.among(condition.column, [value], folded=condition.folded)
    return max(filter(same.admits, counted), key=counted.__getitem__, default=value)


def _by_tag(node: Node, names: dict[Value, str]) -> Iterator[str]:
    assert node.condition
    first, *others = (names[value] for value in node.condition.listed)
    if not others:
        # The end of a long value is what tells it from its like, so words go from its middle.
        words = first.split("_")
        while len("_".join(words)) > _MAX_TAG_NAME and len(words) > 3:
            del words[1]
        yield "_".join(words)
    yield joined_name([first, *others])


def _by_shape(tree: Tree, node: Node, kinds: Sequence[Node]) -> Iterator[str]:
    """Name a kind for the fewest filled or empty columns of its rule that tell it from others."""
    own = own_columns(tree, node)
    sure = {condition.column for condition in plain_conditions(node.test)}
    ruled = dict.fromkeys(condition.column for condition in all_conditions(node.test))
    fills = [c for c in dict.fromkeys([*own, *ruled]) if c in ruled and _fills(node, c)]
    fills.sort(key=lambda column: column not in sure)
    lacks = [column for column in ruled if column in sure and not filled(node, column)]
    rivals = [kind for kind in kinds if kind is not node]
    words: list[str] = []
    while True:
        told = {c: [r for r in rivals if _fills(r, c) != (c in fills)] for c in (*fills, *lacks)}
        # What a kind has says more than what it lacks.
        true = [c for c in fills if c in sure or not words or not words[0].startswith("has_")]
        telling = [c for c in true if told[c]] or [c for c in lacks if told[c]]
        if not telling:
            break
        best = max(telling, key=lambda column: sum(rival.rows for rival in told[column]))
        # A rule that forgives a stray NULL does not promise that a row has the column.
        start = "no_" if best in lacks else "and_" if words else "has_" * (best in sure)
        words.append(start + column_name(best))
        rivals = [rival for rival in rivals if rival not in told[best]]
    names = ["_".join(words[:count]) for count in range(1, len(words) + 1)]
    yield from _from_longest_fitting(names or ["mixed"])
    # Two paths may end alike, and are then told apart by the step before.
    yield from (snake_case(" ".join(paths.last_steps(column)[-2:])) for column in fills)


def _from_longest_fitting(names: Sequence[str]) -> Sequence[str]:
    """Start at the longest name that is short enough. Longer ones serve in case it is taken."""
    fitting = sum(len(name) <= _MAX_NAME for name in names)
    return names[max(fitting, 1) - 1 :]


def _fills(node: Node, column: Column) -> bool:
    return filled(node, column) >= USUALLY * node.rows
