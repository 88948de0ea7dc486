"""Making one finding of those that have one cause."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from sqldecomp.maintain.finding import Finding
from sqldecomp.prose import listing

_NAMED = 3
_OF_A_COLUMN = ("new value", "constant", "always null", "trait", "presence", "distribution")
_OF_ALL_COLUMNS = ("constant", "always null", "presence")
"""Those that one cause, such as an optional object, gives to many columns in the same rows."""
_OF_MANY_SEGMENTS = (
    *("new key", "vanished key", "renamed key", "changed type"),
    *_OF_A_COLUMN[1:],
)


def by_cause(findings: Sequence[Finding]) -> list[Finding]:
    """Keep one finding for a column, then join those of like columns, and of like segments."""
    own = _joined(findings, _column_of_a_segment, _gravest)
    return _joined(_joined(own, _rows_of_a_segment, _with_columns), _column, _with_segments)


def _joined(
    findings: Iterable[Finding],
    cause: Callable[[Finding], Hashable | None],
    join: Callable[[Finding, list[Finding]], Finding],
) -> list[Finding]:
    alike: dict[Hashable, list[Finding]] = {}
    for number, finding in enumerate(findings):
        alike.setdefault(cause(finding) or number, []).append(finding)
    return [join(first, others) if others else first for first, *others in alike.values()]


def _gravest(first: Finding, others: list[Finding]) -> Finding:
    return max(first, *others, key=lambda finding: finding.failed)


def _column_of_a_segment(f: Finding) -> Hashable | None:
    return (f.segment, f.column, f.ignored) if f.kind in _OF_A_COLUMN[1:] else None


def _rows_of_a_segment(f: Finding) -> Hashable | None:
    is_filled = tuple(getattr(mark, "null", None) for mark in f.marks or ())
    same = f.segment, f.rows, is_filled, f.failed, f.ignored
    return same if f.kind in _OF_ALL_COLUMNS and f.marks else None


def _column(f: Finding) -> Hashable | None:
    return (f.kind, f.column, f.failed, f.ignored) if f.kind in _OF_MANY_SEGMENTS else None


def _with_columns(first: Finding, others: list[Finding]) -> Finding:
    names = [name for other in others for name in other.subjects]
    message = f"{first.message}; likewise {listing(names, _NAMED)}"
    return replace(first, message=message, keys=(*first.keys, *names))


def _with_segments(first: Finding, others: list[Finding]) -> Finding:
    lead, *rest = every = sorted([first, *others], key=lambda finding: -(finding.rows or 0))
    return replace(
        lead,
        message=f"{lead.message}; also in {listing((str(f.segment) for f in rest), _NAMED)}",
        rows=sum(finding.rows or 0 for finding in every),
        segments=tuple(str(finding.segment) for finding in every),
        keys=tuple(dict.fromkeys(key for finding in every for key in finding.subjects)),
    )
