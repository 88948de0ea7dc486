"""One thing that differs between a saved tree and today's data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    failed: bool
    segment: str | None = None
    column: str | None = None
