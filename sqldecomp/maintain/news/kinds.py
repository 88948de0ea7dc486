"""Finding the kinds that have gathered in each `other`, and rules that take no other row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqldecomp.counting.labels import Labels
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.counting.tag_census import Label, Values, take_census
from sqldecomp.maintain.news.places import KindHome, conditions_on, count_unnamed
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import MAX_KINDS, MAX_SEGMENTS, quote_floor
from sqldecomp.model.phrases import clause_label
from sqldecomp.model.rules import Rule, all_conditions, narrowed, none_of, plain_conditions
from sqldecomp.model.tree import Basis, Node, Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.splitting.kinds.nesting import Nester
from sqldecomp.splitting.naming import name_new_kinds

_GROWTH = 1.25
"""Rows that `other` may have had all along are a new kind once their share has grown this much."""


@dataclass(frozen=True)
class NewKind:
    node: Node
    mark: Rule
    """What its rows have. Its test also keeps the rows of all earlier segments out."""
    rows: int
    holder: str
    """The name of the saved segment that has them."""

    @property
    def label(self) -> str:
        return _label(self.mark)


def _label(mark: Rule) -> str:
    return " and ".join(map(clause_label, mark))


@dataclass(frozen=True)
class Gathered:
    as_given: Node
    """The root without the new kinds, and with their values counted among the `unnamed`."""
    grown: Node
    kinds: list[NewKind]


def with_new_kinds(saved: Tree, root: Node, surveyed: SurveyedTable) -> Gathered:
    """Copy a root, and add the kinds that it lacks, less those that the saved tree left out.

    It needs no tally, and one read finds the values under all nodes.
    """
    root = root.copy()
    root.derive_rules()
    answers = count_unnamed(root, surveyed.table, saved.min_size)
    as_given, found = root.copy(), _Gatherer(saved, root, surveyed)
    for place, labels in answers:
        found.look(place, labels)
    name_new_kinds(root, found.to_name, found.spellings)
    root.number_splits()
    order = {node: number for number, node in enumerate(root.walk())}
    return Gathered(as_given, root, sorted(found.kinds, key=lambda kind: order[kind.node]))


def _values(node: Node, tag: Column, found: Values) -> Iterator[tuple[Rule, Label]]:
    """Yield a test for each of the tag's values that no rule below the node knows."""
    ruled = conditions_on(tag, node)
    known = {(condition.folded, value) for condition in ruled for value in condition.mentioned}
    all_folded = all(condition.folded for condition in ruled)
    for label in take_census(tag, found).labels[:MAX_KINDS]:
        folded = tag.type is Type.TEXT and (all_folded or label.spellings > 1)
        if known.isdisjoint([(False, label.value), (True, label.folded)]):
            value = label.folded if folded else label.value
            yield (Condition.among(tag, [value], folded=folded),), label


@dataclass
class _Gatherer:
    saved: Tree
    root: Node
    surveyed: SurveyedTable
    kinds: list[NewKind] = field(default_factory=list)
    to_name: list[Node] = field(default_factory=list)
    spellings: dict[Node, Value] = field(default_factory=dict)

    @property
    def _room(self) -> int:
        return MAX_SEGMENTS - len(self.root.named_leaves())

    def look(self, place: KindHome, labels: Labels) -> None:
        node, before = place.node, len(self.kinds)
        if not node.children:
            made = self._part(node, place, labels)
            for child in (child for child in node.children if not child.rest):
                self.kinds.append(NewKind(child, child.tests_above, made[child].rows, node.name))
            self.to_name += [node] if made else []
        for tag in place.tags:
            for mark, label in _values(node, tag, labels[(tag,), ()]):
                if kind := self._consider(place, mark, label.rows):
                    self.spellings[kind] = label.value
                    if left := node.unnamed:
                        node.unnamed = replace(left, large=left.large - 1)
                    self._part(kind, place, labels, (tag, label.folded))
        if place.by_shapes:
            # Only this search needs numpy, which is slow to load.
            from sqldecomp.maintain.news.shapes import shape_marks

            for mark in shape_marks(self.saved, self.surveyed, place):
                self._consider(place, mark)
        if len(self.kinds) > before:
            self.root.derive_rules()

    def _part(
        self, kind: Node, place: KindHome, labels: Labels, *above: tuple[Column, Value]
    ) -> dict[Node, Label]:
        if not place.keys:
            return {}
        nester = Nester(labels, self._room)
        nester.part(kind, place.keys, tuple(tag for tag, _ in above), [v for _, v in above])
        self.spellings |= {child: label.value for child, label in nester.made.items()}
        return nester.made

    def _consider(self, place: KindHome, mark: Rule, rows: int | None = None) -> Node | None:
        """Make a kind of the rows that have the mark, if they are enough and were not there."""
        if self._room < 1:
            return None
        node, holder = place.node, place.holder
        whole = (*mark, *node.tests_above)
        rivals = [rival for rival in self._rivals(place, mark) if not _exclusive(whole, rival)]
        test = self._apart(place, mark, rivals)
        if rows is None or test != mark:
            [rows] = self._count(place, [test])
        whole = (*node.tests_above, *mark)
        if rows < self.saved.min_size or not (
            _label(whole) in self.saved.waiting
            or self._left_no_kind(node)
            or self._is_new(holder, mark if holder.parent is node else whole, rows)
        ):
            return None
        kind = Node(node, test, test)
        if holder.rest:
            node.add_child(kind)
        else:
            holder.test = narrowed(holder.test, *none_of([test]))
            node.children = (*node.children[:-1], kind, holder)
        self.kinds.append(NewKind(kind, whole, rows, holder.name))
        self.to_name.append(kind)
        return kind

    def _rivals(self, place: KindHome, mark: Rule) -> Iterator[Rule]:
        """Yield the rules that may take the same rows as a new child of the node."""
        node, holder = place.node, place.holder
        yield from (child.rule for child in node.children if child is not holder)
        if holder.parent is not node:
            # `edit --merge` may have moved one of its values to a segment elsewhere.
            tags = {condition.column.name for condition in all_conditions(mark)}
            for leaf in self.root.named_leaves():
                tested = {condition.column.name for condition in all_conditions(leaf.rule)}
                if tags & tested and leaf not in node.leaves():
                    yield leaf.rule

    def _count(self, place: KindHome, rules: Sequence[Rule]) -> list[int]:
        rows = self.surveyed.table.within(place.rule, self.surveyed.table.rows)
        return count_rules(rows.session, rows.relation, rules)

    def _apart(self, place: KindHome, mark: Rule, rivals: Sequence[Rule]) -> Rule:
        """Narrow the mark until no row, today's or not, can meet it and a rival.

        To deny one of a rival's clauses is enough. Denying whole rules would double their length
        with each update, so that is kept for where every clause would cost rows.
        """
        clauses = list(dict.fromkeys(clause for rival in rivals for clause in rival))
        lost = dict(zip(clauses, self._count(place, [(*mark, c) for c in clauses]), strict=True))
        test = mark
        for rival in rivals:
            if not _exclusive(test, rival):
                free = [(clause,) for clause in rival if not lost[clause]]
                denied = min(free, key=lambda r: len([*all_conditions(r)]), default=rival)
                test = narrowed(test, *none_of([denied]))
        return test

    def _left_no_kind(self, node: Node) -> bool:
        """Tell that no kind was left out by choice: none was there, or none could be named."""
        before = next((old for old in self.saved.nodes if old.name == node.name), None)
        if before is None or before.basis is not Basis.COLUMN:
            return False
        withheld = any(c.name == before.kind_column and not c.quotable for c in self.saved.columns)
        return withheld or bool(before.unnamed and not before.unnamed.large)

    def _is_new(self, holder: Node, mark: Rule, rows: int) -> bool:
        saved = self.saved
        rest = next((node for node in saved.segments if node.name == holder.name), None)
        if rest is None:
            return True
        had, dropped = rest.rows, []
        for condition in plain_conditions(mark):
            if (tally := rest.tallies.get(condition.column.name)) is None:
                return True
            named = sum(rows for value, rows in tally.values.items() if condition.admits(value))
            unnamed = tally.present - sum(tally.values.values())
            if condition.admits_unseen and tally.filled is not None:
                named, unnamed = 0, tally.filled  # The mark leaves out withheld placeholders.
            if condition.listed:
                dropped.append(named >= saved.min_size)
                unnamed = min(unnamed, tally.top, quote_floor(saved.rows) - 1)
            had = min(had, named + unnamed)
        if dropped and all(dropped):
            return False  # `edit --drop` put it there.
        growth = max(1, self.surveyed.table.rows / saved.rows)
        return had < saved.min_size or rows > _GROWTH * had * growth


def _exclusive(one: Rule, other: Rule) -> bool:
    return any(a.excludes(b) for a in plain_conditions(one) for b in plain_conditions(other))
