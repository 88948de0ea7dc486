"""Comparing a saved tree with the same tree counted today."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import accumulate, product

from sqldecomp.documents import casts
from sqldecomp.maintain.drift import Bounds, Shift, homogeneity_error
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.limits import quote_floor
from sqldecomp.model.privacy import shown_in
from sqldecomp.model.rules import Rule, plain_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.prose import listing, percent, plural

CountRules = Callable[[Sequence[Rule]], list[int]]


class DriftFinder:
    """`today` has the saved tree's shape, and those of its columns that can still be compared."""

    def __init__(
        self,
        saved: Tree,
        today: Tree,
        bounds: Bounds,
        count: CountRules,
        sql: Callable[[Condition], str],
        sliced_by: Collection[str],
        same_engine: bool,
    ) -> None:
        self._saved, self._today, self._bounds = saved, today, bounds
        self._count, self._sql, self._same_engine = count, sql, same_engine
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

    def findings(self) -> list[Finding]:
        families = (
            self._shares,
            self._new_values,
            self._facts,
            self._presence,
            self._numbers,
            self._homogeneity,
        )
        return [finding for family in families for finding in family()]

    def _shares(self) -> Iterator[Finding]:
        for old, new in self._pairs:
            shift = Shift(old.rows, self._saved.rows, new.rows, self._today.rows)
            if shift.growth > self._bounds.growth and shift.is_sure(len(self._pairs)):
                yield Finding("share", f"its share of the rows {_went(shift)}", True, old.name)

    def _new_values(self) -> Iterator[Finding]:
        """Values that are common today and were not, which fall silently into some segment."""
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
            failed = self._has_grown(at_most, rows)
            if rows and (failed or at_most == 0):
                homes = {new.name: new.tallies[name].values.get(value, 0) for _, new in self._pairs}
                ranked = sorted(filter(homes.get, homes), key=lambda home: -homes[home])
                message = (
                    f"{self._sql(rule[1])} was {'rare or unseen' if at_most else 'never seen'}, "
                    f"and now has {plural(rows, 'row')} ({percent(rows, today.rows)}), "
                    f"in {listing(ranked, 3)}"
                )
                yield Finding("new value", message, failed, ranked[0], name)

    def _more_values(self, column: Column, counts: Mapping[Value, int]) -> Iterator[Finding]:
        """Withheld values can't be matched with the saved ones, but there may be more of them."""
        # Whichever are new, they have at least the rows of the rarest.
        had = len(self._saved.root.tallies[column.name].withheld)
        new = sorted(counts.values(), reverse=True)[had:]
        rows, at_most = sum(new), self._rare_rows(column.name, len(new))
        failed = bool(new) and self._has_grown(at_most, rows)
        if new and (failed or at_most == 0):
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
            yield Finding("new value", message, failed, next(homes, None), column.name)

    def _rare_rows(self, name: str, values: int) -> int:
        """Give the most rows that so many values can have had, and been too rare to count."""
        before = self._saved.root.tallies[name]
        uncounted = before.present - sum(before.values.values()) - sum(before.withheld)
        return min(uncounted, values * (quote_floor(self._saved.rows) - 1))

    def _has_grown(self, before: int, now: int) -> bool:
        shift = Shift(before, self._saved.rows, now, self._today.rows)
        grown = shift.change > 0 and shift.growth > self._bounds.growth
        return grown and shift.is_sure(len(self._today.columns))

    def _facts(self) -> Iterator[Finding]:
        claims: list[tuple[Node, Node, Condition, int]] = []
        for old, new in self._filled:
            facts = facts_of(self._saved, old)
            for column in facts.always_null:
                if column.name in self._columns and (rows := new.tallies[column.name].present):
                    message = (
                        f"{column.name} was always NULL, and now has {plural(rows, 'value')} "
                        f"({percent(rows, new.rows)}), which a narrow view would hide"
                    )
                    failed = self._too_many(old, new, rows)
                    yield Finding("always null", message, failed, old.name, column.name)
            for column, value in facts.lasting.items():
                if column.name in self._times:
                    continue
                if value is not None and self._portable(column, value):
                    claims.append((old, new, Condition.equal_to(column, value), old.rows))
                elif column.name in self._columns:
                    tally = new.tallies[column.name]
                    kept = min(tally.top, tally.present)
                    yield from self._constant(old, new, column, f"{column.name} was constant", kept)
            # Traits of presence and of range are compared for every column anyway.
            claims += [
                (old, new, trait.condition, trait.rows)
                for trait in facts.traits
                if trait.condition.column not in facts.constant
                and trait.condition.listed
                and trait.condition.column.name not in self._times
                and self._portable(trait.condition.column, *trait.condition.listed)
            ]
        counts = self._counted(
            [(*new.rule, condition) for _, new, condition, _ in claims],
            [self._tallied(new, condition) for _, new, condition, _ in claims],
        )
        for (old, new, condition, held), rows in zip(claims, counts, strict=True):
            column, shift = condition.column, Shift(held, old.rows, rows, new.rows)
            if held == old.rows and condition.listed:
                yield from self._constant(old, new, column, f"{self._sql(condition)} held", rows)
            elif -shift.change > self._bounds.change and shift.is_sure(self._cells):
                message = f"the share with {self._sql(condition)} {_went(shift)}"
                yield Finding("trait", message, True, old.name, column.name)

    def _counted(self, rules: Sequence[Rule], known: Sequence[int | None]) -> list[int]:
        """Read the table again only for the rules whose rows are not known."""
        asked = iter(self._count([r for r, rows in zip(rules, known, strict=True) if rows is None]))
        return [next(asked) if rows is None else rows for rows in known]

    def _tallied(self, node: Node, condition: Condition) -> int | None:
        """Give the node's rows that have the listed values, if its rule or today's tally tells."""
        if any(held.implies(condition) for held in plain_conditions(node.rule)):
            return node.rows
        name = condition.column.name
        common = self._today.root.tallies[name].values
        if self._columns[name].loose or not all(value in common for value in condition.listed):
            return None
        return sum(node.tallies[name].values.get(value, 0) for value in condition.listed)

    def _constant(
        self, old: Node, new: Node, column: Column, claim: str, kept: int
    ) -> Iterator[Finding]:
        if broken := new.rows - kept:
            message = (
                f"{claim} in every row, and now fails in {broken:,} ({percent(broken, new.rows)})"
            )
            yield Finding(
                "constant", message, self._too_many(old, new, broken), old.name, column.name
            )

    def _too_many(self, old: Node, new: Node, exceptions: int) -> bool:
        shift = Shift(0, old.rows, exceptions, new.rows)
        return shift.change > self._bounds.exceptions and shift.is_sure(self._cells)

    def _presence(self) -> Iterator[Finding]:
        for old, new in self._filled:
            for name in self._columns:
                shift = Shift(
                    old.tallies[name].present, old.rows, new.tallies[name].present, new.rows
                )
                moved = shift.saved and abs(shift.change) > self._bounds.change
                if moved and shift.is_sure(self._cells):
                    message = f"the share with {name} filled {_went(shift)}"
                    yield Finding("presence", message, True, old.name, name)

    def _numbers(self) -> Iterator[Finding]:
        """The edge of each histogram at which the share below has moved the most."""
        saved = {column.name: column.edges for column in self._saved.columns}
        binned = [c for c in self._steady if c.edges and c.edges == saved[c.name]]
        for (old, new), column in product(self._filled, binned):
            before, now = old.tallies[column.name], new.tallies[column.name]
            if not (before.present and now.present):
                continue
            shifts = {
                edge: Shift(was, before.present, rows, now.present)
                for edge, was, rows in zip(
                    column.edges,
                    accumulate(before.histogram),
                    accumulate(now.histogram),
                    strict=False,
                )
            }
            edge, shift = max(shifts.items(), key=lambda item: abs(item[1].change))
            if abs(shift.change) > self._bounds.change and shift.is_sure(self._cells * len(shifts)):
                below = self._sql(Condition.between(column, None, edge))
                message = f"the share of its values with {below} {_went(shift)}"
                yield Finding("distribution", message, True, old.name, column.name)

    def _homogeneity(self) -> Iterator[Finding]:
        for old, new in self._filled if self._steady else ():
            before, now = (
                sum(node.tallies[c.name].agreeing for c in self._steady)
                / node.rows
                / len(self._steady)
                for node in (old, new)
            )
            error = homogeneity_error(old.rows, new.rows, len(self._pairs))
            if abs(now - before) > max(self._bounds.change, error):
                message = (
                    f"the homogeneity of its steady columns went from {before:.3f} to {now:.3f}"
                )
                yield Finding("homogeneity", message, True, old.name)

    def _portable(self, column: Column, *values: Value) -> bool:
        """Whether the column's saved values can be looked for today, and these be shown."""
        today = self._columns.get(column.name)
        if today is None or not all(self._shown(today, value) for value in values):
            return False
        return today.quotable and (self._same_engine or not column.nested)


def _times_of(tree: Tree) -> set[str]:
    """Name the columns of times, and the keys whose typed columns all are such."""
    typed = [output for leaf in tree.segments for output in leaf.outputs if output.counted]
    others = {output.counted for output in typed if output.form not in casts.INSTANTS}
    keys = {output.counted for output in typed} - others
    return {column.name for column in tree.columns if column.moves_on or column.name in keys}


def homogeneity_as_saved(old: Node, new: Node) -> float:
    """Give today's homogeneity without the new columns, so that it compares with the saved one."""
    agreeing = [tally.agreeing for name, tally in new.tallies.items() if name in old.tallies]
    return sum(agreeing) / (new.rows * len(agreeing)) if new.rows else 0.0


def _went(shift: Shift) -> str:
    before, now = percent(shift.saved, shift.saved_of), percent(shift.today, shift.today_of)
    return f"went from {before} to {now}"
