"""The values of a category that are common today, and were unseen or rare."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from sqldecomp.maintain.check.columns import ColumnComparison
from sqldecomp.maintain.drift import Shift
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.limits import quote_floor
from sqldecomp.model.values import Type, Value
from sqldecomp.prose import listing, percent, plural


class ValueFinder(ColumnComparison):
    def findings(self) -> Iterator[Finding]:
        """Report them, since they fall silently into some segment."""
        saved, today = self._saved, self._today
        suspects = []
        for column in self._steady:
            before = saved.root.tallies[column.name]
            if column.role in (Role.CATEGORY, Role.CONSTANT) and self._portable(column):
                unknown = Condition.present(column, but=before.values)
                counts = today.root.tallies[column.name].values
                fresh = [value for value in counts if value not in before.values]
                suspects += [(unknown, value) for value in fresh if self._shown(column, value)]
                withheld = {v: counts[v] for v in fresh if not self._shown(column, v)}
                yield from self._more_values(column, withheld)
        # Only the database knows whether 'A' is the old 'a', or 1.0 the old 1.
        rules = [
            (unknown, Condition.equal_to(unknown.column, value)) for unknown, value in suspects
        ]
        known = [
            today.root.tallies[c.name].values[value]
            if c.type is Type.TEXT and not c.loose
            else None
            for unknown, value in suspects
            for c in [unknown.column]
        ]
        found = self._counted(rules, known)
        for (unknown, value), rule, rows in zip(suspects, rules, found, strict=True):
            name = unknown.column.name
            at_most = max([self._rare_rows(name, 1), *saved.root.tallies[name].withheld])
            failed = self._is_too_common(name, at_most, rows)
            if rows and failed is not None and not self._came_with_their_kinds(name, [value]):
                homes = {new.name: new.tallies[name].values.get(value, 0) for _, new in self._pairs}
                ranked = sorted(filter(homes.get, homes), key=lambda home: -homes[home])
                message = (
                    f"{self._sql(rule[1])} was {'rare or unseen' if at_most else 'never seen'}, "
                    f"and now has {plural(rows, 'row')} ({percent(rows, today.rows)}), "
                    f"in {listing(ranked, 3)}"
                )
                finding = Finding(
                    "new value", message, failed, ranked[0], name, rows, marks=rule[1:]
                )
                yield replace(finding, segments=tuple(ranked))

    def _more_values(self, column: Column, counts: Mapping[Value, int]) -> Iterator[Finding]:
        """Withheld values can't be matched with the saved ones, but there may be more of them."""
        # Whichever are new, they have at least the rows of the rarest.
        had = len(self._saved.root.tallies[column.name].withheld)
        new = sorted(counts.values(), reverse=True)[had:]
        rows, at_most = sum(new), self._rare_rows(column.name, len(new))
        failed = self._is_too_common(column.name, at_most, rows) if new else None
        if failed is not None and not self._came_with_their_kinds(column.name, counts):
            message = (
                f"{column.name} has {plural(len(new), 'withheld value')} more than it had, in at "
                f"least {plural(rows, 'row')} ({percent(rows, self._today.rows)})"
            )
            # They may merely have come with a new kind.
            homes = (
                leaf.name
                for leaf in self._today.segments
                for strays in [leaf.tallies[column.name].values]
                if leaf.rest or leaf.then_by
                if sum(strays.get(value) == n for value, n in counts.items()) >= len(new)
            )
            yield Finding("new value", message, failed, next(homes, None), column.name, rows)

    def _came_with_their_kinds(self, name: str, values: Collection[Value]) -> bool:
        """Tell values that lie only in named segments of which the saved window had no rows."""
        homes = [old for old, new in self._pairs if any(map(new.tallies[name].values.get, values))]
        return bool(homes) and not any(old.rows or old.rest for old in homes)

    def _rare_rows(self, name: str, values: int) -> int:
        """Give the most rows that so many values can have had, and been too rare to count."""
        before = self._saved.root.tallies[name]
        uncounted = before.present - sum(before.values.values()) - sum(before.withheld)
        return min(uncounted, values * (quote_floor(self._saved.rows) - 1))

    def _is_too_common(self, name: str, at_most: int, rows: int) -> bool | None:
        """Judge values that had `at_most` so many rows. None means that they are no news."""
        shift = Shift(at_most, self._saved.rows, rows, self._today.rows)
        grown = shift.change > 0 and shift.growth > self._bounds.growth
        grown = grown and shift.is_sure(len(self._today.columns))
        known = self._saved.swing(None, name)
        swing = known.values if known else None
        if (known and known.is_counter) or (at_most and not grown):
            return None
        if "growth" in self._bounds.given:
            return grown
        is_unusual = not swing or shift.exceeds(swing, len(self._today.columns))
        if not at_most:
            return grown and is_unusual
        # Of a column's many rare values, some have their day.
        if not (is_unusual and shift.change > self._bounds.change):
            return None
        return bool(swing) and self._past.is_enough
