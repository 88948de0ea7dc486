"""The constants, traits and distributions of each segment that no longer hold."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, product

from sqldecomp.maintain.check.columns import ColumnComparison
from sqldecomp.maintain.drift import Shift, homogeneity_error
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.columns import Role
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.rules import plain_conditions
from sqldecomp.model.tree import Node
from sqldecomp.prose import percent, plural


class DriftFinder(ColumnComparison):
    def findings(self, earlier: Sequence[Finding]) -> list[Finding]:
        """Add to the `earlier` findings. Homogeneity is told only of a segment that has none."""
        families = (self._facts, self._presence, self._numbers, self._labels)
        found = [*earlier, *(finding for family in families for finding in family())]
        told = {finding.segment for finding in found}
        return [*found, *(f for f in self._homogeneity() if f.segment not in told)]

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
                # A counter is constant in the figures of one day, as --accept may have saved them.
                swing = self._saved.swing(old, column.name)
                is_counter = swing and swing.is_counter and self._saved.source.learn_where
                if column.name in self._times or is_counter:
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
        """Report the edge of each histogram at which the share below has moved the most."""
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
        """Report each category's value whose share has moved the most, if its swings are known."""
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
        """Report a change in all columns together, where their own swings are unknown."""
        failed = "change" in self._bounds.given
        if not self._steady or (self._past.is_enough and not failed):
            return
        for old, new in self._filled:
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


def homogeneity_as_saved(old: Node, new: Node) -> float:
    """Give today's homogeneity without the new columns, so that it compares with the saved one."""
    agreeing = [tally.agreeing for name, tally in new.tallies.items() if name in old.tallies]
    return sum(agreeing) / (new.rows * len(agreeing)) if new.rows else 0.0


def went(shift: Shift) -> str:
    before, now = percent(shift.saved, shift.saved_of), percent(shift.today, shift.today_of)
    return f"went from {before} to {now}"
