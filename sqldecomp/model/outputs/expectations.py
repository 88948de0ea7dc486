"""The columns that a segment fills, and what their tests may expect.

An expectation is set when the segment first fills the column, and changes only when the data
contradicts it. So a model keeps its columns, and its files stay the same while its rows grow.
"""

from dataclasses import replace
from functools import cached_property

from sqldecomp.model.columns import Column, Role
from sqldecomp.model.names import name_words
from sqldecomp.model.outputs.typed import Form, Output
from sqldecomp.model.placeholders import is_blank, placeholders_among
from sqldecomp.model.privacy import is_sealed
from sqldecomp.model.tree import Expectation, Node, Tally, Tree
from sqldecomp.model.values import Type, Value

_ROWS_FOR_NOT_NULL = 30
_ROWS_FOR_CONSTANT = 10
_POINTS_OF_A_CHANGE = 30
_ROWS_FOR_UNIQUE = 100
_ROWS_FOR_COMPLETE = 50
_ROWS_FOR_A_VALUE = 5
_MOST_VALUES = 12
_KEY_WORDS = frozenset({"id", "uid", "uuid", "guid", "key", "pk", "sk"})
_COLUMNS_OF_A_HABIT = 3
_STRAY_SHARE = 0.02


def only_placeholders(tally: Tally) -> tuple[Value, ...]:
    """List a tally's values if every one of them may be a placeholder."""
    found = placeholders_among(tally.values)
    return tuple(found) if sum(tally.values[value] for value in found) == tally.present else ()


def is_named_like_a_key(column: Column) -> bool:
    return not _KEY_WORDS.isdisjoint(name_words(column.name)[-1:])


class Expectations:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._segments = [leaf for leaf in tree.root.named_leaves() if leaf.rows]

    def of(self, node: Node) -> dict[str, Expectation]:
        """Give one for each column that the node fills today, or once did.

        A branch of an older file has none until it is counted anew, and so keeps its model.
        """
        return {} if node.children and not node.expected else self.settled(node)

    def settled(self, node: Node) -> dict[str, Expectation]:
        if (node.children and not node.parent) or node.rest or self._tree.estimated:
            return {}
        typed = {output.counted: output for output in node.outputs}
        found, whole = {}, not self._tree.source.learn_where
        for column in self._tree.columns:
            saved = node.expected.get(column.name)
            # A document that has a key means it, whatever its value.
            output = typed.get(column.name)
            fills = bool(output) if column.path else self._fills(node, column)
            if saved and not (saved.windowed and whole and fills):
                found[column.name] = self._revised(saved, node, column, output)
            elif fills:
                found[column.name] = self._first(node, column, output)
        keys = [c for c in self._tree.columns if c.name in found and found[c.name].unique]
        keys = [c for c in keys if self._is_unique_everywhere(node, c, typed.get(c.name))]
        if keys and not node.expected:
            key = min(keys, key=lambda c: self._precedence_as_key(c, typed.get(c.name))).name
            found[key] = replace(found[key], key=True)
        return found

    def _fills(self, node: Node, column: Column) -> bool:
        tally = node.tallies[column.name]
        if any(column.name in child.expected for child in node.children):
            return True
        if not tally.present:
            return False
        values = only_placeholders(tally)
        if not values or column.name == self._tree.kind_column:
            return True
        return not (all(map(is_blank, values)) or column in self._padded)

    @cached_property
    def _padded(self) -> list[Column]:
        """Find the columns in which a value such as 0 stands for none.

        One kind's price of 0 is a price. It takes several columns that hardly use NULL, and that
        hold nothing else in at least half of the segments, but do in some. The verdict
        lasts, though new or edited segments tip that balance.
        """
        found, lasting = [], []
        for column in self._tree.columns:
            present = self._tree.root.tallies[column.name].present
            empty = sum(bool(only_placeholders(n.tallies[column.name])) for n in self._segments)
            dense = not column.path and present >= (1 - _STRAY_SHARE) * self._tree.rows
            if dense and empty < len(self._segments) <= 2 * empty:
                found.append(column)
            if dense and empty < len(self._segments) and self._was_padded(column):
                lasting.append(column)
        return lasting + (found if len(found) >= _COLUMNS_OF_A_HABIT else [])

    def _was_padded(self, column: Column) -> bool:
        """Tell whether a segment was saved without the column, though it holds such as 0 there."""
        lacking = [n for n in self._segments if n.expected and column.name not in n.expected]
        values = (v for node in lacking for v in only_placeholders(node.tallies[column.name]))
        return not all(map(is_blank, values))

    def _first(self, node: Node, column: Column, output: Output | None) -> Expectation:
        tally, everywhere = node.tallies[column.name], self._tree.root.tallies[column.name]
        full = tally.present == node.rows
        sure = node.rows >= _ROWS_FOR_NOT_NULL or everywhere.present == self._tree.rows
        usual = _usual(node, column, output)
        if self._tree.source.learn_where:
            # The tests run on rows that were never counted.
            return Expectation(usual=usual, windowed=True)
        return Expectation(
            not_null=full and sure,
            filled=_filled(tally, node),
            constant=full and tally.top == node.rows >= _ROWS_FOR_CONSTANT,
            unique=full and self._is_key(node, column),
            usual=usual,
            complete=_covers(usual, tally) and tally.present >= _ROWS_FOR_COMPLETE,
        )

    def _is_key(self, node: Node, column: Column) -> bool:
        """Tell a key from an id that has not happened to repeat among a few rows."""
        if column.role is not Role.IDENTIFIER or node.tallies[column.name].top > 1:
            return False
        named = is_named_like_a_key(column)
        if self._tree.root.tallies[column.name].top == 1:
            return named or self._tree.rows >= _ROWS_FOR_UNIQUE
        tallies = [(leaf, leaf.tallies[column.name]) for leaf in self._segments]
        repeats = any(t.top > 1 for leaf, t in tallies if t.present == leaf.rows)
        return named and node.rows >= _ROWS_FOR_UNIQUE and not repeats

    def _is_unique_everywhere(self, node: Node, column: Column, output: Output | None) -> bool:
        """Tell a segment's key that no row of another segment could be taken for."""
        everywhere = self._tree.root.tallies[column.name]
        alone = everywhere.present == node.tallies[column.name].present
        return (everywhere.top == 1 or alone) and (output is None or output.as_counted)

    def _precedence_as_key(self, column: Column, output: Output | None) -> tuple[bool, bool, bool]:
        """Prefer one that all segments can have."""
        partial = self._tree.root.tallies[column.name].present < self._tree.rows
        return partial, (output or column).name.lower() != "id", bool(column.path)

    def _revised(
        self, saved: Expectation, node: Node, column: Column, output: Output | None
    ) -> Expectation:
        tally = node.tallies[column.name]
        nulls = node.rows - tally.present
        usual = saved.usual if column.quotable and column.type is Type.TEXT else ()
        complete = saved.complete and bool(usual)
        # A value that has become rare in the table is no longer counted, and proves nothing.
        counted = all(value in self._tree.root.tallies[column.name].values for value in usual)
        if complete and not _covers(usual, tally) and (counted or tally.values.keys() - {*usual}):
            usual = tuple(
                sorted({*usual, *_usual(node, column, output)}, key=lambda value: value.text)
            )
            complete = _covers(usual, tally) and len(usual) <= _MOST_VALUES
        filled = _filled(tally, node)
        before = 100 if saved.not_null else saved.filled
        moved = before and filled and (saved.not_null or abs(filled - before) > _POINTS_OF_A_CHANGE)
        return replace(
            saved,
            filled=filled if moved else saved.filled,
            constant=saved.constant and not nulls and tally.top == node.rows,
            not_null=saved.not_null and not nulls,
            unique=saved.unique and tally.top <= max(1, nulls),
            usual=usual,
            complete=complete,
        )


def _filled(tally: Tally, node: Node) -> int | None:
    if tally.present == node.rows or node.rows < _ROWS_FOR_NOT_NULL:
        return None
    return min(90, max(10, 10 * round(10 * tally.present / node.rows)))


def _usual(node: Node, column: Column, output: Output | None) -> tuple[Value, ...]:
    tally = node.tallies[column.name]
    is_text = column.type is Type.TEXT and (not output or output.form is Form.TEXT)
    if not is_text or column.role not in (Role.CATEGORY, Role.CONSTANT):
        return ()
    common = [value for value, rows in tally.values.items() if rows >= _ROWS_FOR_A_VALUE]
    common.sort(key=lambda value: (-tally.values[value], value.text))
    usual = tuple(sorted(common[:_MOST_VALUES], key=lambda value: value.text))
    # The few that are not withheld need not be the usual ones.
    return () if is_sealed(column) and not _covers(usual, tally) else usual


def _covers(values: tuple[Value, ...], tally: Tally) -> bool:
    return sum(tally.values.get(value, 0) for value in values) == tally.present


def settle_expectations(tree: Tree) -> None:
    """Keep today's expectations in the nodes, as saving and opening the tree would."""
    expectations = Expectations(tree)
    for node in reversed(tree.nodes):
        node.expected = expectations.settled(node)
