"""Comparing a saved tree with the same tree counted today."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, product

from sqldecomp.documents import casts
from sqldecomp.maintain.drift import Bounds, Shift, homogeneity_error
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.periods.past import Past
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.history import tells_time, time_in
from sqldecomp.model.limits import quote_floor
from sqldecomp.model.privacy import shown_in
from sqldecomp.model.rules import Rule, plain_conditions
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.prose import listing, percent, plural
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.render import render

CountRules = Callable[[Sequence[Rule]], list[int]]


class DriftFinder:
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

    def findings(self) -> list[Finding]:
        families = (self._new_values, self._facts, self._presence, self._numbers, self._labels)
        found = [finding for family in families for finding in family()]
        told = {finding.segment for finding in found}
        return [*found, *(f for f in self._homogeneity() if f.segment not in told)]

    def _sql(self, condition: Condition) -> str:
        return render(predicate(condition.by_name(), self._dialect), self._dialect)

    def _moved(
        self, kind: str, old: Node, what: str, shift: Shift, condition: Condition, among: int = 1
    ) -> Iterator[Finding]:
        """Report the share that meets a condition, if it has moved and that is no ordinary swing.

        It is the one that moved most `among` some. Where the swings are unknown, it is a note.
        """
        name, comparisons = condition.column.name, self._cells * among
        if abs(shift.change) <= self._bounds.change or not shift.is_sure(comparisons):
            return
        known = self._saved.swing(old, name)
        if known and known.is_counter and kind != "presence":
            return
        if "change" in self._bounds.given:
            failed: bool | None = True
        elif kind == "presence":
            failed = self._past.is_odd_presence(old, name, shift, comparisons)
        elif known and known.values is not None and self._past.is_enough:
            # A trait's share is of all rows, and so moves with the column's presence too.
            swing = max(known.values, known.filled if kind == "trait" else 0)
            failed = shift.exceeds(swing, comparisons) or None
        else:
            failed = False
        if failed is None:
            return
        rose = shift.change > 0
        marks = condition if rose else condition.complement()
        marks = marks.with_null(False) if kind == "distribution" else marks
        rows = shift.today if rose else shift.today_of - shift.today
        yield Finding(kind, f"{what} {went(shift)}", failed, old.name, name, rows, marks=(marks,))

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
            failed = self._is_too_common(name, at_most, rows)
            if rows and failed is not None:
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
        if failed is not None:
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
                    filled = (Condition.present(column),)
                    yield Finding(
                        "always null", message, failed, old.name, column.name, rows, marks=filled
                    )
            for column, value in facts.lasting.items():
                if column.name in self._times:
                    continue
                if value is not None and self._portable(column, value):
                    claims.append((old, new, Condition.equal_to(column, value), old.rows))
                elif column.name in self._columns:
                    tally = new.tallies[column.name]
                    kept = min(tally.top, tally.present)
                    yield from self._constant(old, new, Condition(column), kept)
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
            shift = Shift(held, old.rows, rows, new.rows)
            if held == old.rows and condition.listed:
                yield from self._constant(old, new, condition, rows)
            elif shift.change < 0:
                what = f"the share with {self._sql(condition)}"
                yield from self._moved("trait", old, what, shift, condition)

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

    def _constant(self, old: Node, new: Node, held: Condition, kept: int) -> Iterator[Finding]:
        """Report the rows that break a constant. A withheld one is `held` as mere presence."""
        if broken := new.rows - kept:
            name = held.column.name
            claim = f"{self._sql(held)} held" if held.listed else f"{name} was constant"
            message = (
                f"{claim} in every row, and now fails in {broken:,} ({percent(broken, new.rows)})"
            )
            failed, marks = self._too_many(old, new, broken), (held.complement(),)
            marks_rows = held.listed or new.tallies[name].present == kept
            yield Finding(
                "constant",
                message,
                failed,
                old.name,
                name,
                broken,
                marks=marks if marks_rows else None,
            )

    def _too_many(self, old: Node, new: Node, exceptions: int) -> bool:
        shift = Shift(0, old.rows, exceptions, new.rows)
        return shift.change > self._bounds.exceptions and shift.is_sure(self._cells)

    def _presence(self) -> Iterator[Finding]:
        for (old, new), (name, column) in product(self._filled, self._columns.items()):
            shift = Shift(old.tallies[name].present, old.rows, new.tallies[name].present, new.rows)
            if shift.saved:
                what = f"the share with {name} filled"
                yield from self._moved("presence", old, what, shift, Condition.present(column))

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
            if abs(shift.change) > self._bounds.change:
                below = Condition.between(column, None, edge)
                what = f"the share of its values with {self._sql(below)}"
                yield from self._moved("distribution", old, what, shift, below, len(shifts))

    def _labels(self) -> Iterator[Finding]:
        """The value of each category whose share has moved the most, where its swings are known."""
        labelled = [c for c in self._steady if c.role is Role.CATEGORY and not c.loose]
        for (old, new), column in product(self._filled, labelled if self._past.is_enough else ()):
            before, now = old.tallies[column.name], new.tallies[column.name]
            shifts = {
                value: Shift(rows, before.present, now.values.get(value, 0), now.present)
                for value, rows in before.values.items()
                if now.present and column.name in old.swings and self._portable(column, value)
            }
            if shifts:
                value, shift = max(shifts.items(), key=lambda item: abs(item[1].change))
                equal = Condition.equal_to(column, value)
                what = f"the share of its values with {self._sql(equal)}"
                yield from self._moved("distribution", old, what, shift, equal, len(shifts))

    def _homogeneity(self) -> Iterator[Finding]:
        """It sums up all columns, and so stands in where their own swings are unknown."""
        failed = "change" in self._bounds.given
        for old, new in (
            self._filled if self._steady and (failed or not self._past.is_enough) else ()
        ):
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
                yield Finding("homogeneity", message, failed, old.name, rows=new.rows)

    def _portable(self, column: Column, *values: Value) -> bool:
        """Whether the column's saved values can be looked for today, and these be shown."""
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


def homogeneity_as_saved(old: Node, new: Node) -> float:
    """Give today's homogeneity without the new columns, so that it compares with the saved one."""
    agreeing = [tally.agreeing for name, tally in new.tallies.items() if name in old.tallies]
    return sum(agreeing) / (new.rows * len(agreeing)) if new.rows else 0.0


def went(shift: Shift) -> str:
    before, now = percent(shift.saved, shift.saved_of), percent(shift.today, shift.today_of)
    return f"went from {before} to {now}"
