"""The segments that grew or shrank against the others."""

from collections.abc import Collection, Iterator

from sqldecomp.maintain.check.findings import went
from sqldecomp.maintain.drift import Bounds, Shift
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.periods.past import Past
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import percent


def share_findings(
    past: Past, today: Tree, bounds: Bounds, explained: Collection[str | None]
) -> Iterator[Finding]:
    """Report the most surprising segment, and then judge the others without it.

    Otherwise one kind that doubles would make all others shrink.
    """
    saved = past.saved
    pool = {
        old: new
        for old, new in zip(saved.segments, today.segments, strict=True)
        if old.name not in explained
    }
    while found := _most_surprising(past, pool, bounds):
        old, usual, failed = found
        new = pool.pop(old)
        shift = Shift(old.rows, saved.rows, new.rows, today.rows)
        message = f"its share of the rows {went(shift)}"
        if usual is not None:
            expected = usual * (new.rows + sum(other.rows for other in pool.values()))
            message += f", and is {percent(round(expected), today.rows)} on such days"
        yield Finding("share", message, failed, old.name, rows=new.rows, marks=())


def _most_surprising(
    past: Past, pool: dict[Node, Node], bounds: Bounds
) -> tuple[Node, float | None, bool] | None:
    """Find a segment, with the share that its history expects and whether it fails."""
    before, now = sum(old.rows for old in pool), sum(new.rows for new in pool.values())
    if not (before and now):
        return None
    shifts = {old: Shift(old.rows, before, new.rows, now) for old, new in pool.items()}
    moved = [
        old
        for old, shift in shifts.items()
        if shift.growth > bounds.growth and shift.is_sure(len(pool))
        if shift.change > 0 or not old.rest
    ]
    moved.sort(key=lambda old: (-round(shifts[old].surprise, 6), shifts[old].change < 0))
    days = next(iter(pool.values())).days
    by_day = {day: sum(new.days[day] for new in pool.values()) for day in days}
    for old in moved:
        if "growth" in bounds.given:
            return old, None, True
        judged = past.usual_share(old, [*pool], pool[old].rows, by_day, now)
        if judged is None:
            return old, None, False
        usual, is_ordinary = judged
        if not is_ordinary:
            return old, usual, True
    return None
