"""Where in a tree the rows of a new kind may gather."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqldecomp.counting.labels import Labels, Path, labels_within
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.tag_census import take_census
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.rules import Rule, all_conditions, narrowed, none_of
from sqldecomp.model.tree import Basis, Node
from sqldecomp.model.values import INSTANTS
from sqldecomp.splitting.kinds.nesting import paths_from, paths_of


@dataclass(frozen=True)
class KindHome:
    node: Node
    """A new kind becomes its child."""
    holder: Node
    """The segment that has such a kind's rows until then."""
    rule: Rule
    """The node's rows in that segment."""
    tags: Sequence[Column]
    """The columns in which an unseen value makes a kind."""
    keys: Sequence[Column]
    """Those that part a new kind further or, if the node is a segment, would part that."""

    @property
    def paths(self) -> list[Path]:
        if not self.node.children:
            return paths_of(self.keys)
        return [path for tag in self.tags for path in paths_from(tag, self.keys)]

    @property
    def by_shapes(self) -> bool:
        node = self.node
        if not node.parent:
            return bool(node.children) and node.basis is not Basis.COLUMN
        return node.basis is Basis.SHAPES


def count_unnamed(root: Node, table: SqlCounter, floor: int) -> list[tuple[KindHome, Labels]]:
    """Find the values in all places, in one read, and set the nodes' `unnamed` from them."""
    places = list(_places_in(root, table.columns))
    answers = labels_within(table, [(place.rule, place.paths) for place in places], floor)
    found = list(zip(places, answers, strict=True))
    for node in root.walk():
        node.unnamed = None
    for place, labels in found:
        if place.node.basis is Basis.COLUMN and place.tags:
            [tag] = place.tags
            known = [value for c in conditions_on(tag, place.node) for value in c.mentioned]
            place.node.unnamed = take_census(tag, labels[(tag,), ()], known).unnamed(0)
    return found


def _places_in(root: Node, columns: Sequence[Column]) -> Iterator[KindHome]:
    """Yield each node's before that of its parent."""
    by_name = {column.name: column for column in columns}
    for node in reversed(list(root.walk())):
        keys = [by_name[name] for name in node.then_by if name in by_name]
        if not node.children:
            if keys:
                yield KindHome(node, node, node.rule, (), keys)
        elif (node.basis or node is root) and (holder := _holder(node)):
            tags = _tags(node, columns)
            rule = narrowed(holder.rule, *node.tests_above, *_unknown(node, tags))
            yield KindHome(node, holder, rule, tags, keys)


def _unknown(node: Node, tags: Sequence[Column]) -> Rule:
    """Keep out the rows of known kinds that fit none of their parts, which are in `other` too."""
    kinds = (child for child in node.children if not child.rest)
    whole = all(kind.condition and (kind.rest_below or not kind.children) for kind in kinds)
    ruled = [c for tag in tags for c in conditions_on(tag, node) if not c.admits_unseen]
    if whole or not ruled or node.basis is not Basis.COLUMN:
        return ()
    return none_of((condition,) for condition in dict.fromkeys(ruled))


def _holder(node: Node) -> Node | None:
    """Find the nearest `other`. In format 2, a branch's was a segment like any."""
    last = node.children[-1]
    unseen = last.condition and last.condition.admits_unseen and not last.children
    if last.rest or (node.basis is Basis.COLUMN and unseen):
        return last
    return node.parent and _holder(node.parent)


def _tags(node: Node, columns: Sequence[Column]) -> list[Column]:
    if node.basis is Basis.COLUMN:
        return [column for column in columns if column.name == node.kind_column]
    listed = {condition.column.name for condition in conditions_below(node) if condition.listed}
    return [
        column
        for column in columns
        if column.name in listed and node.basis is not Basis.SHAPES
        if column.role in (Role.CATEGORY, Role.CONSTANT) and column.type not in INSTANTS
    ]


def conditions_on(tag: Column, top: Node) -> list[Condition]:
    return [condition for condition in conditions_below(top) if condition.column.name == tag.name]


def conditions_below(top: Node) -> Iterator[Condition]:
    nodes = (node for node in top.walk() if node is not top and not node.rest)
    return (condition for node in nodes for condition in all_conditions(node.test))
