"""The keys that came, went, were renamed or changed their type, segment by segment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from sqldecomp.counting.sql_counter import SqlCounter, count_rules
from sqldecomp.maintain.drift import Shift
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.typed import lies_in, typed_in
from sqldecomp.model.columns import Column, Reading
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.outputs.typed import Cause, Form
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import NUMBERS
from sqldecomp.prose import listing, percent, plural

_NAMED = 3
_RENAMED_SHARE = 0.5
"""What one key loses and another gains must be this near to equal."""
_USUAL = 0.5
"""A key of fewer of an array's items may stay away for a while, and no history tells how long."""


@dataclass(frozen=True)
class _KeyShift:
    """A key of one segment, with the rows or items that had it, and that have it."""

    name: str
    shift: Shift
    family: object
    """Equal for keys of one type in one array, of which one may be the other renamed."""
    columns: Sequence[Column] = ()
    """Those that count it. A key of an array's items has none."""
    is_unread: bool = False
    """It has values, and the saved tree has no column for them."""

    @property
    def unit(self) -> str:
        return "row" if self.columns else "item"

    @property
    def counts(self) -> str:
        shift = self.shift
        return f"{plural(shift.today, self.unit)} ({percent(shift.today, shift.today_of)})"

    def lies_in(self, outer: "_KeyShift") -> bool:
        if self.columns and outer.columns and self is not outer:
            return self.columns[0].lies_in(outer.columns[0])
        return lies_in(self.name, outer.name)


def segment_pairs(saved: Tree, today: Tree) -> list[tuple[Node, Node]]:
    """Pair each named segment with itself today, when the tree may have more."""
    nodes = {node.name: node for node in today.nodes}
    return [(old, nodes[old.name]) for old in saved.root.named_leaves()]


@dataclass(frozen=True)
class KeyFinder:
    saved: Tree
    today: Tree
    """With the saved tree's segments, and today's columns as well as its own."""
    counter: SqlCounter
    exceptions: float
    """The share of a segment from which a key may go without a failure."""

    def changes(self) -> list[Finding]:
        pairs = segment_pairs(self.saved, self.today)
        found = [f for old, new in pairs if new.rows for f in self._in(old, new)]
        # The rows of a branch's `other` have the branch's columns.
        for old in self.saved.nodes[1:]:
            new = self.today.node(old.name)
            if old.outputs and (rest := new.rest_below) and old.rest_below and rest.rows:
                below = {node.name for node in old.walk()}
                told = [key for f in found if f.segment in below for key in f.subjects]
                own = (f for f in self._in(old, new) if f.failed and f.column not in told)
                found += (f for f in own if f.kind in ("new key", "changed type"))
        return found

    def _in(self, old: Node, new: Node) -> Iterator[Finding]:
        retyped = [*self._retyped(old, new)]
        told = [finding.column or "" for finding in retyped]
        keys = [k for k in self._keys(old, new) if not any(lies_in(k.name, t) for t in told)]
        yield from self._moved(old, new, keys)
        yield from retyped

    @cached_property
    def _groups(self) -> dict[str, list[Column]]:
        from_records = self.saved.earlier.from_records
        found: dict[str, list[Column]] = {}
        for column in self.today.columns:
            if column.path or from_records:
                found.setdefault(column.group, []).append(column)
        return found

    def _keys(self, old: Node, new: Node) -> Iterator[_KeyShift]:
        had, typed = {own.key for own in typed_in(old.outputs)}, typed_in(new.outputs)
        # An older tree lacks some columns, which says nothing of today's data.
        is_whole = self.saved.knows_its_keys and all(u.values is not None for u in old.unread)
        gained = [own for own in typed if own.key not in had and is_whole]
        unread = {own.output.counted for own in gained}
        for group, columns in self._groups.items():
            shift = Shift(_rows(old, columns), old.rows or 1, _rows(new, columns), new.rows)
            is_unread = any(column.name in unread for column in columns)
            yield _KeyShift(group, shift, _family(columns[0]), columns, is_unread)
        inner = {own.key: own for own in reversed(typed) if own.within and own.output.key}
        for name, own in sorted(inner.items()) if is_whole else ():
            (before, of), (now, today_of) = own.counts(old), own.counts(new)
            if today_of:
                family = own.holder, own.output.form.json_type
                yield _KeyShift(
                    name, Shift(before, of or 1, now, today_of), family, (), name not in had
                )

    def _moved(self, old: Node, new: Node, keys: Sequence[_KeyShift]) -> Iterator[Finding]:
        def finding(
            kind: str, message: str, failed: bool, key: _KeyShift, about: list[_KeyShift]
        ) -> Finding:
            rows = key.shift.today or key.shift.today_of
            names = tuple(own.name for own in about)
            return Finding(kind, message, failed, old.name, key.name, rows, keys=names)

        came = [
            k for k in keys if k.is_unread or (k.shift.today and not k.shift.saved and old.rows)
        ]
        fell = [key for key in keys if key.shift.change < 0]
        added: list[list[_KeyShift]] = []
        stopped: list[_KeyShift] = []
        for inside in _outermost(came):
            key = inside[0]
            if former := self._former_name(new, key, fell):
                gone = [other for other in fell if other.lies_in(former)]
                fell = [other for other in fell if other not in gone]
                stopped += gone
                message = (
                    f"key {former.name} seems to be renamed: {key.counts} have {key.name} in its "
                    "place"
                )
                failed = self._loses(old, inside) or self._is_missed(old, former)
                yield finding("renamed key", message, failed, key, [*inside, *gone])
            else:
                added.append(inside)
        for outer, inside in _together(added):
            names = listing((key.name for key in outer), _NAMED)
            subject = f"keys {names} are" if outer[1:] else f"key {names} is"
            message = f"{subject} new here, in {outer[0].counts}"
            yield finding("new key", message, self._loses(old, inside), outer[0], inside)
        # In a table that has only grown, a key that stopped still has its old rows.
        has_grown = self._are_same_rows and all(
            k.shift.since_saved() is not k.shift for k in keys if k.columns
        )
        fell = [replace(key, shift=key.shift.since_saved()) for key in fell] if has_grown else fell
        # The items of one row come and go together.
        rows = new.rows - old.rows * has_grown
        went = [
            key
            for key in fell
            if not key.shift.today and key.name not in old.gone
            if -key.shift.change * min(rows, key.shift.today_of) >= QUOTE_MIN_ROWS
        ]
        for outer, inside in _together(_outermost(went)):
            key, names = outer[0], listing((key.name for key in outer), _NAMED)
            subject = (
                f"keys {names} are gone, and were" if outer[1:] else f"key {names} is gone, and was"
            )
            message = (
                f"{subject} in {percent(key.shift.saved, key.shift.saved_of)} of its {key.unit}s"
            )
            failed = self._is_missed(old, key)
            stopped += inside if failed else ()
            yield finding("vanished key", message, failed, key, inside)
        stopped += (k for k in keys if k.name in old.gone and k.shift.today in (0, k.shift.saved))
        counted = {key.name for key in keys if key.shift.today}
        new.gone = tuple(sorted({key.name for key in stopped} & counted))

    @property
    def _are_same_rows(self) -> bool:
        """Tell that no other window chose today's rows than the saved ones."""
        return self.saved.source.learn_where == self.today.source.learn_where

    def _loses(self, old: Node, keys: Sequence[_KeyShift]) -> bool:
        """Tell new keys that no column reads or, in a tree without typed ones, that are common."""
        if old.outputs and all(unread.values is not None for unread in old.unread):
            return any(key.is_unread for key in keys)
        known = self.saved.knows_its_keys or keys[0].columns[0].name in old.tallies
        return known and (keys[0].is_unread or self._matters(keys[0].shift))

    def _is_missed(self, old: Node, key: _KeyShift) -> bool:
        """Tell a key whose absence is no ordinary swing."""
        shift = key.shift
        if not key.columns:
            return shift.saved >= _USUAL * shift.saved_of and self._matters(shift)
        swings = [own.filled for c in key.columns if (own := self.saved.swing(old, c.name))]
        may_swing = bool(swings) and shift.saved < shift.saved_of
        return self._matters(shift) and (not may_swing or shift.exceeds(max(swings), self._cells))

    @property
    def _cells(self) -> int:
        return len(self.saved.segments) * len(self._groups)

    def _matters(self, shift: Shift) -> bool:
        return abs(shift.change) > self.exceptions and shift.is_sure(self._cells)

    def _former_name(
        self, node: Node, key: _KeyShift, fell: Sequence[_KeyShift]
    ) -> _KeyShift | None:
        """Find a key of the same type that lost the rows which this one has, and shares none."""
        if key.shift.today < QUOTE_MIN_ROWS or key.shift.saved:
            return None
        gained = key.shift.change
        rivals = [
            other
            for other in fell
            for lost in [-other.shift.change]
            if min(gained, lost) >= _RENAMED_SHARE * max(gained, lost)
            and other.family == key.family
            and other.shift.is_sure(1)
        ]
        if key.columns:
            rules = [
                (*node.rule, *(Condition.present(own.columns[0]) for own in (key, other)))
                for other in rivals
            ]
            both = count_rules(self.counter.session, self.counter.relation, rules)
            rivals = [other for other, rows in zip(rivals, both, strict=True) if not rows]
        return max(
            rivals, key=lambda k: SequenceMatcher(None, key.name, k.name).ratio(), default=None
        )

    def _retyped(self, old: Node, new: Node) -> Iterator[Finding]:
        """Report the values of known keys that no saved column reads, or only that of strays."""
        uncounted = {unread.key for unread in old.unread if unread.cause is Cause.TYPE}
        for key, had, form, values in new.misfits:
            retyped = f"was {listing(map(_worded, had))}, and is {_worded(form)}"
            change = "is written in a new way" if form in had else retyped
            message = f"key {key} {change} in {plural(values, 'value')}"
            failed = key not in uncounted or self._has_more_strays(old, new, key, values)
            yield Finding("changed type", message, failed, old.name, key, values)
        inner = {own.key: own for own in typed_in(new.outputs) if own.within}
        for key, values in new.strays.items():
            before = old.strays.get(key)
            if before is None or any(misfit.key == key for misfit in new.misfits):
                continue
            was, has = (
                max(1, inner[key].counts(n)[1] if key in inner else n.rows) for n in (old, new)
            )
            if self._has_risen(Shift(min(before, was), was, min(values, has), has)):
                message = (
                    f"key {key} has {plural(values, 'value')} ({percent(values, has)}) of another "
                    f"type than its column, and had {percent(before, was)}"
                )
                yield Finding("changed type", message, True, old.name, key, values)

    def _has_more_strays(self, old: Node, new: Node, key: str, values: int) -> bool:
        """Judge a key by the rows of its rarer JSON types, which an older tree did count."""
        counts = [
            old.tallies[c.name].present for c in self._groups.get(key, ()) if c.name in old.tallies
        ]
        strays = sum(sorted(counts)[:-1])
        shift = Shift(min(strays, old.rows), old.rows, min(values, new.rows), new.rows)
        return bool(strays) and self._has_risen(shift)

    def _has_risen(self, shift: Shift) -> bool:
        return shift.has_risen(grown=self._are_same_rows)


def _rows(node: Node, columns: Sequence[Column]) -> int:
    """Count the rows that have a key, in whatever type."""
    columns = [column for column in columns if column.name in node.tallies]
    present = [node.tallies[column.name].present for column in columns]
    # In a database, each of a key's JSON types has a column of its own.
    by_type = all(c.path and c.reading is not Reading.PRESENCE for c in columns)
    return sum(present) if by_type else max(present)


def _outermost(keys: Sequence[_KeyShift]) -> list[list[_KeyShift]]:
    """Let an object stand for itself and the keys inside it, which follow it."""
    inside = [[outer, *(k for k in keys if k is not outer and k.lies_in(outer))] for outer in keys]
    covered = {key.name for found in inside for key in found[1:]}
    return [found for found in inside if found[0].name not in covered]


def _together(
    outermost: Sequence[list[_KeyShift]],
) -> Iterator[tuple[list[_KeyShift], list[_KeyShift]]]:
    """Join one object's keys, with all inside them, if many came or went in equally many rows."""
    alike: dict[tuple[str, Shift], list[list[_KeyShift]]] = {}
    for inside in outermost:
        alike.setdefault((inside[0].name.rpartition(".")[0], inside[0].shift), []).append(inside)
    for found in alike.values():
        for part in [found] if len(found) > _NAMED else ([own] for own in found):
            yield [own[0] for own in part], [key for own in part for key in own]


def _family(column: Column) -> object:
    return NUMBERS if column.type in NUMBERS and column.reading is Reading.VALUE else column.type


def _worded(form: Form) -> str:
    names = {Form.JSON: "an object", Form.ARRAY: "an array", Form.INTEGER: "an integer"}
    return names.get(form) or ("text" if form is Form.TEXT else f"a {form.words}")
