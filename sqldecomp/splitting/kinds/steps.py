"""The three ways in which `kinds` looks at a table, in their order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sqldecomp.counting.labels import labels_within
from sqldecomp.counting.shapes import Slot
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import Survey
from sqldecomp.counting.tag_census import take_census
from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.limits import MAX_KINDS, QUOTE_MIN_ROWS
from sqldecomp.model.rules import Rule, any_of
from sqldecomp.model.tree import Basis, Node
from sqldecomp.prose import listing, plural
from sqldecomp.splitting.kinds import tags, values
from sqldecomp.splitting.kinds.column_names import are_serials, is_reference
from sqldecomp.splitting.kinds.information import Shapes
from sqldecomp.splitting.kinds.nesting import nest, paths_from
from sqldecomp.splitting.kinds.optional_parts import (
    only_lack_values,
    reconsidered,
    without_strangers,
)
from sqldecomp.splitting.kinds.passed_over import passed_over
from sqldecomp.splitting.kinds.shape_groups import group_shapes, merged_down
from sqldecomp.splitting.kinds.shape_rules import shape_rules
from sqldecomp.splitting.kinds.shares import EXPLAINS
from sqldecomp.splitting.kinds.slots import find_slots, is_doubtful, shapes_of
from sqldecomp.splitting.kinds.subtypes import LOSS, add_subtypes
from sqldecomp.splitting.kinds.tag_values import grouped_tests, odd_values, tag_tests
from sqldecomp.splitting.search.crosstab import Ints
from sqldecomp.splitting.search.explore import Goal, SearchProblem, explore
from sqldecomp.splitting.search.growth import Grower, with_rarer_values
from sqldecomp.splitting.search.kinds import by_presence_alone, kinds_problem
from sqldecomp.splitting.search.tabulator import SqlTabulator
from sqldecomp.splitting.settings import Grown, SplitSettings

# In a wide table, some two columns follow nearly any category. A tag fixes this share of all.
_FIXED_SHARE = 1 / 3


def grow_kinds(
    table: SqlCounter, sample: SqlCounter, surveys: Mapping[Column, Survey], settings: SplitSettings
) -> Grown:
    serials = frozenset(c.name for c, survey in surveys.items() if are_serials(c, survey.common))
    steps = _Steps(table, sample, surveys, replace(settings, serials=serials))
    if settings.by:
        named = {column.name: column for column in surveys}
        return steps.by_named_column(*(named[name] for name in settings.by))
    grown = steps.by_presence() or steps.by_values()
    grown.notes[:0] = passed_over(
        surveys, sample.rows, table.rows, steps.settings, grown.kind_column
    )
    return grown


@dataclass(frozen=True)
class _Steps:
    table: SqlCounter
    sample: SqlCounter
    surveys: Mapping[Column, Survey]
    settings: SplitSettings

    @cached_property
    def _kinds(self) -> Grower:
        return Grower(self.table, self.sample, self.settings.kind_size)

    @cached_property
    def _candidates(self) -> list[Column]:
        return tags.candidates(self.surveys, self.sample.rows, self.settings)

    def by_named_column(self, column: Column, *further: Column) -> Grown:
        for key in (column, *further):
            if not key.quotable:
                what = "free text" if key.role is Role.FREE_TEXT else "an identifier"
                raise InputError(
                    f"--by {key.name} would quote {what}, whose values stand for people or things "
                    f"and not for kinds; name another column, or add --as {key.name}=category"
                )
        if grown := self._by_tag(column, further, least=1):
            return grown
        raise InputError(
            f"no value of {column.name} that may be quoted has "
            f"{plural(self.settings.kind_size, 'row')}; "
            "name another column in --by, or lower --min-size"
        )

    def by_presence(self) -> Grown | None:
        """Look for a tag that tells which columns a row fills, or else for kinds of shapes."""
        if not (tries := self._slots()):
            return None
        finder = tags.TagFinder(self.sample, self._candidates, [s for own in tries for s in own])
        named, settled = finder.by_name(tries[0])
        if named and settled and (grown := self._by_tag(named)):
            return grown
        tag, shapes, labels = named, None, None
        # A kind under --min-size must be found too, or its rows would join the nearest one.
        floor = max(2, min(QUOTE_MIN_ROWS, math.ceil(self._kinds.sampled_size)))
        for shapes in filter(None, (shapes_of(self.sample, slots) for slots in tries)):
            labels = reconsidered(shapes, group_shapes(shapes, floor), floor)
            saved, whole = shapes.saved_by(labels)
            # Values like 0 stand for absence only if the kinds that they give are clear.
            guessed = any(map(is_doubtful, shapes.slots)) and saved < EXPLAINS * whole
            tag = finder.of_shapes(shapes, labels, named_only=guessed) or named
            if guessed or only_lack_values(shapes, labels):
                labels = None
            if tag or not guessed:
                break
        if tag and (grown := self._by_tag(tag)):
            return grown
        return self._by_shapes(shapes, labels) if shapes and labels is not None else None

    def _slots(self) -> list[tuple[Slot, ...]]:
        """Find the slots with values like 0 taken for absence, if there are any, then without."""
        settings = self.settings
        favoured = any(weight > 1 for weight in settings.weights.values())
        favoured |= any(0 < weight < 1 for weight in settings.structure_weights.values())
        if settings.segments == 1 or favoured:
            return []  # Weights that favour values ask for the search in which they count.
        counted = {
            column: survey
            for column, survey in self.surveys.items()
            if settings.weights.get(column.name, 1)
            and settings.structure_weights.get(column.name, 1)
        }
        tries = (tuple(find_slots(counted, self.sample.rows, doubtful=d)) for d in (True, False))
        return [slots for slots in dict.fromkeys(tries) if slots]

    def _by_tag(self, tag: Column, further: Sequence[Column] = (), least: int = 2) -> Grown | None:
        paths = paths_from(tag, further)
        [labels] = labels_within(self.table, [((), paths)], self.settings.kind_size)
        census = take_census(tag, labels[(tag,), ()])
        tests, notes = tag_tests(tag, census)
        if len(tests) < least:
            return None
        unnamed = census.unnamed(len(tests))
        if further:
            root = Node(then_by=tuple(key.name for key in further))
            notes += nest(root.branch(tests), tag, further, labels)
            root.number_splits()
            self._kinds.count(root)
        else:
            if (wanted := self.settings.segments) and wanted < len(tests):
                tests = grouped_tests(self.sample, tests, wanted)
            root = self._counted(tests, tag.name)
        root.kind_column, root.unnamed = tag.name, unnamed
        return Grown(root, [*notes, *odd_values(root)], Basis.COLUMN, tag)

    def _by_shapes(self, shapes: Shapes, labels: Ints) -> Grown | None:
        allowed = [n for n, slot in enumerate(shapes.slots) if self.settings.may_split(slot.column)]
        if not labels.any() or not allowed:
            return None
        known = without_strangers(shapes, labels)
        labels = merged_down(shapes, labels, min(self.settings.segments or MAX_KINDS, MAX_KINDS))
        columns = [slot.column for slot in shapes.slots]
        ranked = sorted(
            allowed, key=lambda n: (is_reference(columns[n]), columns[n].name.count("."))
        )
        found = sorted(shape_rules(known, labels, ranked), key=lambda pair: -pair[1])
        rules = [rule for rule, rows in found if rows >= self._kinds.sampled_size]
        if len(rules) < 2:
            return None
        root = self._counted(rules, None)
        root.children = tuple(sorted(root.children, key=lambda kind: (kind.rest, -kind.rows)))
        root.derive_rules()
        return Grown(root, [], Basis.SHAPES)

    def _counted(self, tests: Sequence[Rule], tag: str | None) -> Node:
        """Make a segment of each test, with subtypes if more are wanted, and count them."""
        root = Node(order=1)
        root.branch(tests)
        if (more := (self.settings.segments or 0) - len(tests)) > 0:
            add_subtypes(root, self._kinds, self.settings, more, tag)
        # What the sample promised may be too small on the table, and is then left to `other`.
        while not self._kinds.count(root):
            small = min(root.named_leaves(), key=lambda leaf: leaf.rows)
            assert small.parent
            if small.parent is root:
                root.children = tuple(child for child in root.children if child is not small)
            else:
                small.parent.unsplit()
            root.derive_rules()
        return root

    def by_values(self) -> Grown:
        """Look for a tag that fixes other columns' values, or else search for splits."""
        settings, sample = self.settings, self.sample
        grower = Grower(self.table, sample, settings.min_size)
        if not settings.by_values:
            return Grown(grower.settle(Node(), LOSS))
        surveys = with_rarer_values(sample, self.surveys, settings, grower.sampled_size)
        floor, tabulate = min(QUOTE_MIN_ROWS, settings.min_size), partial(SqlTabulator, sample)
        problem = kinds_problem(surveys, sample.rows, floor, settings, tabulate)
        varied = [c for c in surveys if not by_presence_alone(c, settings)]
        if grown := self._by_fixing_tag(problem, max(1, _FIXED_SHARE * (len(varied) - 1))):
            return grown
        notes = [*self._ignored(), *(problem.notes if problem else ())]
        if settings.segments:
            root = self._of_size(grower, problem, settings.segments)
            return Grown(root, notes, Basis.VALUES)
        found, _ = grower.search(problem, settings.method.most_segments, or_fewer=True)
        if not found.children and (grown := self._by_fixing_tag(problem, 0)):
            return grown
        root = grower.settle(found, LOSS, or_fewer=True)
        if values.is_gradient(found, surveys):
            notes.append(
                "These numbers rise and fall together, with no gap between: a gradient, not kinds. "
                "The segments are slices of it, and --segments N gives more."
            )
        elif root.children:
            notes.append("Further segments would add little. --segments N gives more.")
        if not root.children and self.table.rows >= 2 * settings.min_size:
            notes.append(
                "No kinds found: no split on one column tells more about the others than chance "
                "would. --segments N splits the table anyway."
            )
        return Grown(root, notes, Basis.VALUES)

    def _by_fixing_tag(self, problem: SearchProblem | None, least: float) -> Grown | None:
        if problem is None or self.settings.segments == 1:
            return None
        tag = tags.tag_of_values(self._candidates, self.surveys, problem.fixed, least)
        return self._by_tag(tag) if tag else None

    def _of_size(self, grower: Grower, problem: SearchProblem | None, segments: int) -> Node:
        """Find so many segments, each of a few leaves where that fits the rows much better."""
        plain, plain_regions = grower.search(problem, segments, or_fewer=False)
        fits = 1 < len(plain_regions) == segments <= self.settings.method.most_segments
        # On noise, more leaves always fit a little better.
        if problem and fits and explore(problem, Goal(1, 2, or_fewer=True)):
            fine, regions = grower.search(
                replace(problem, levels=0), values.LEAVES_PER_SEGMENT * segments, or_fewer=False
            )
            labels = (
                values.join_leaves(problem, regions, plain_regions)
                if len(regions) > segments
                else None
            )
            if labels and grower.count(root := _joined(grower, fine, labels)):
                return root
        return grower.settle(plain, LOSS)

    def _ignored(self) -> list[str]:
        # A constant, such as a #present flag, has nothing but its presence to use.
        ignored = [
            f"{c.name} ({Role.IDENTIFIER if self.settings.is_entity(c) else c.role})"
            for c in self.surveys
            if c.role is not Role.CONSTANT and by_presence_alone(c, self.settings)
        ]
        note = f"Used by presence alone: {listing(ignored)}. --as changes that."
        return [note] if ignored else []


def _joined(grower: Grower, fine: Node, labels: Sequence[int]) -> Node:
    """Make a segment of the leaves that have one label, without the splits that part only them."""
    label_of = dict(zip(fine.leaves(), labels, strict=True))
    for node in reversed(list(fine.walk())):
        below = {label_of.get(child) for child in node.children}
        if len(below) == 1 and (label := below.pop()) is not None:
            node.children, label_of[node] = (), label
    rules: dict[int, list[Rule]] = {}
    for leaf, closed in zip(fine.leaves(), grower.close(fine, LOSS).leaves(), strict=True):
        rules.setdefault(label_of[leaf], []).append(closed.rule)
    root = Node(order=1)
    root.branch(map(any_of, rules.values()))
    return root
