"""What a check found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqldecomp.maintain.check.findings import homogeneity_as_saved
from sqldecomp.maintain.drift import Bounds
from sqldecomp.maintain.finding import Finding
from sqldecomp.publish.tree import UserTree

_PERMANENT = ("partition", "view")
"""The findings that new figures do not mend."""


@dataclass(frozen=True, repr=False)
class Outcome:
    saved: UserTree
    today: UserTree | None
    """The same rules and names with today's figures. None if the rules could not be run."""
    findings: list[Finding]
    bounds: Bounds
    accepted: bool = False
    notes: Sequence[str] = ()
    window: str | None = None
    """The condition that chose the rows."""

    @property
    def failures(self) -> list[Finding]:
        standing = (f for f in self.findings if not self.accepted or f.kind in _PERMANENT)
        return [finding for finding in standing if finding.failed]

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        pairs = zip(self.saved.segments, self.today.segments, strict=True) if self.today else ()
        rows = self.today.rows if self.today else None
        return {
            "passed": self.passed,
            "accepted": self.accepted,
            "partition": self.today is not None,
            "window": self.window,
            "rows": rows,
            "saved_rows": self.saved.rows,
            "bounds": {name: bound for name, bound in vars(self.bounds).items() if name != "given"},
            "segments": [
                {
                    "name": old.name,
                    "rows": new.rows,
                    "saved_rows": old.rows,
                    "share": new.rows / (rows or 1),
                    "saved_share": old.rows / self.saved.rows,
                    "homogeneity": homogeneity_as_saved(old, new),
                    "saved_homogeneity": old.homogeneity,
                }
                for old, new in pairs
            ],
            "findings": [finding.to_dict() for finding in self.findings],
        }
