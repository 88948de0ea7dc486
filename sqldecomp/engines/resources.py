"""Limits that the user puts on a run."""

import math
import re
from dataclasses import dataclass

from sqldecomp.errors import InputError


@dataclass(frozen=True)
class Resources:
    timeout: float | None = None
    """Seconds for each statement."""
    memory_limit: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"bad --timeout {self.timeout:g}; give seconds above 0")
        if self.threads is not None and not 1 <= self.threads <= 4096:
            raise InputError(f"bad --threads {self.threads}; give 1 or more")
        size = r"(?i)\d+(\.\d+)? ?[KMGT]i?B"
        if self.memory_limit is not None and not re.fullmatch(size, str(self.memory_limit)):
            raise InputError(
                f"bad --memory-limit {self.memory_limit!r}; write it like 500MB or 4GB"
            )

    @property
    def settings(self) -> dict[str, str]:
        """Those that are settings of the embedded engine."""
        given = {"memory_limit": self.memory_limit, "threads": self.threads}
        return {name: str(value) for name, value in given.items() if value is not None}


NO_LIMITS = Resources()
