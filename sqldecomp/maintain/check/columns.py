"""What the comparisons of a saved tree's columns with today's have in common."""

from collections.abc import Callable, Collection, Sequence

from sqldecomp.documents import casts
from sqldecomp.maintain.drift import Bounds
from sqldecomp.maintain.periods.past import Past
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.history import tells_time, time_in
from sqldecomp.model.privacy import shown_in
from sqldecomp.model.rules import Rule
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import Value
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.render import render

CountRules = Callable[[Sequence[Rule]], list[int]]


class ColumnComparison:
    """`today` has the saved tree's shape, and those of its columns that can still be compared."""

    def __init__(
        self,
        past: Past,
        today: Tree,
        bounds: Bounds,
        count: CountRules,
        dialect: Dialect,
        sliced_by: Collection[str],
    ) -> None:
        saved = past.saved
        self._past, self._saved, self._today, self._bounds = past, saved, today, bounds
        self._count, self._dialect = count, dialect
        self._pairs = list(zip(saved.segments, today.segments, strict=True))
        self._filled = [
            (old, new) for old, new in self._pairs if old.rows and new.rows and not old.rest
        ]
        self._columns = {column.name: column for column in today.columns}
        # Time moves on by itself, and a slice by some column is bound to differ in that column.
        self._times = _times_of(today)
        unsteady = {*self._times, *sliced_by}
        self._steady = [column for column in today.columns if column.name not in unsteady]
        self._shown = shown_in(today)
        self._cells = len(self._pairs) * len(today.columns)

    def _sql(self, condition: Condition) -> str:
        return render(predicate(condition.by_name(), self._dialect), self._dialect)

    def _counted(self, rules: Sequence[Rule], known: Sequence[int | None]) -> list[int]:
        """Read the table again only for the rules whose rows are not known."""
        asked = iter(self._count([r for r, rows in zip(rules, known, strict=True) if rows is None]))
        return [next(asked) if rows is None else rows for rows in known]

    def _portable(self, column: Column, *values: Value) -> bool:
        """Tell that the column's saved values can be looked for today, and these be shown."""
        today = self._columns.get(column.name)
        if today is None or not all(self._shown(today, value) for value in values):
            return False
        return today.quotable and (
            self._saved.source.dialect == self._dialect.name or not column.nested
        )


def _times_of(tree: Tree) -> set[str]:
    """Name the columns of times, and the keys whose typed columns all are such."""
    typed = [output for leaf in tree.segments for output in leaf.outputs if output.counted]
    others = {output.counted for output in typed if output.form not in casts.INSTANTS}
    keys = {output.counted for output in typed} - others

    def holds_times(column: Column) -> bool:
        values = tree.root.tallies[column.name].values
        return bool(values) and column.role is not Role.NUMBER and all(map(time_in, values))

    return {
        c.name for c in tree.columns if c.name in keys or tells_time(c.name, [c]) or holds_times(c)
    } | {history.column for history in [tree.history] if history}
