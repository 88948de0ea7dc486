"""One thing that differs between a saved tree and today's data."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from sqldecomp.model.rules import Rule

NAMES = (
    *("new kind", "retired", "volume", "repeats", "unread"),
    *("new key", "vanished key", "renamed key", "changed type", "JSON in strings"),
    *("new column", "vanished column", "collation", "partition", "view"),
    *("share", "new value", "constant", "always null"),
    *("trait", "presence", "distribution", "homogeneity"),
)


@dataclass(frozen=True)
class Finding:
    kind: str
    """One of NAMES."""
    message: str
    failed: bool
    segment: str | None = None
    column: str | None = None
    rows: int | None = None
    """How many it is about. Inside an array, these are items."""
    since: str | None = None
    segments: tuple[str, ...] = ()
    """All in which the same was found. `rows` is of them all, and the message of `segment`."""
    models: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """Those of the models."""
    query: str | None = None
    ignored: bool = False

    marks: Rule | None = field(default=None, repr=False, metadata={"inner": True})
    """What its rows meet within their segment, where conditions can say that."""
    during: tuple[datetime | None, datetime | None] = field(
        default=(None, None), repr=False, metadata={"inner": True}
    )
    """The time that its rows lie in, if it is not about all that were checked."""
    keys: tuple[str, ...] = field(default=(), repr=False, metadata={"inner": True})
    """All the keys and columns that it speaks for, if there are more than `column`."""

    @property
    def homes(self) -> tuple[str, ...]:
        """Name the segments that it is about."""
        return self.segments or tuple(filter(None, [self.segment]))

    @property
    def subjects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.column, *self.keys))))

    def to_dict(self) -> dict[str, Any]:
        shown = {f.name: getattr(self, f.name) for f in fields(self) if not f.metadata}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in shown.items()}
