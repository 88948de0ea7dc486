"""What a scan found, for programs and for the terminal."""

from dataclasses import asdict, dataclass, field
from typing import Any

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.text import Text

from sqldecomp.prose import plural
from sqldecomp.publish.overview import NAME_STYLE
from sqldecomp.publish.terminal import as_text
from sqldecomp.publish.text import printable

NOT_READ = "not read"
_ALIGNED_WIDTH = 40


@dataclass(frozen=True, kw_only=True)
class Scanned:
    """One table. docs/scan.md explains the fields."""

    table: str
    rows: int | None = None
    rows_estimated: bool = False
    kinds: int = 0
    mixed: bool = False
    stages: int = 0
    kind_column: str | None = None
    empty: float | None = None
    empty_in_segments: float | None = None
    skipped: str | None = None
    bytes: int | None = None
    next: str | None = None

    @property
    def rank(self) -> tuple[bool, bool, bool, float]:
        """Order the mixed tables by the empty cells that go, those with a kind column first."""
        spared = (self.empty or 0) - (self.empty_in_segments or 0) if self.mixed else 0
        return bool(self.skipped), not self.mixed, not (self.mixed and self.kind_column), -spared


@dataclass(repr=False)
class Ranking:
    """The result of `scan`."""

    tables: list[Scanned]
    """The most mixed first, and those that were skipped last."""
    bill: str
    """What it said that it would read."""
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return as_text(scan_view(self))


def scan_view(scan: Ranking) -> RenderableType:
    tables = scan.tables
    rows = [("table", "rows", "verdict", "told apart by", "empty cells"), *map(_cells, tables)]
    if not any(table.mixed or table.stages for table in tables):
        rows[0] = rows[0][:3]
    # The last cell of a line needs no padding, so a long reason does not widen its column.
    widths = [
        max(
            (w for row in rows if row[n + 1 :] and (w := cell_len(row[n])) <= _ALIGNED_WIDTH),
            default=0,
        )
        for n in range(5)
    ]
    lines = []
    for row, table in zip(rows, [None, *tables], strict=True):
        line = Text(no_wrap=True, overflow="ignore", style="" if table else "dim")
        for place, (cell, width) in enumerate(zip(row, widths, strict=False)):
            padding = " " * (width - cell_len(cell))
            style = NAME_STYLE if table and table.mixed and not place else None
            line.append(f"{padding}{cell}  " if place == 1 else f"{cell}{padding}  ", style)
        line.rstrip()
        lines.append(line)
    return Group(Text(_summary(scan), "bold"), Text(), *lines)


def _summary(scan: Ranking) -> str:
    read = [table for table in scan.tables if not table.skipped]
    mixed, skipped = sum(table.mixed for table in read), len(scan.tables) - len(read)
    if not read:
        return f"{plural(skipped, 'table')}, and none was read"
    found = f"{mixed:,} of {plural(len(read), 'table')} {'is' if mixed == 1 else 'are'} mixed"
    return f"{found}; {skipped:,} more skipped" if skipped else found


def _cells(table: Scanned) -> tuple[str, ...]:
    rows = "" if table.rows is None else f"{'~' * table.rows_estimated}{table.rows:,}"
    start = printable(table.table), rows
    if table.skipped == NOT_READ:
        return *start, NOT_READ if table.bytes is None else f"{NOT_READ}: {table.bytes:,} bytes"
    if table.skipped:
        return *start, f"skipped: {table.skipped}"
    by = printable(table.kind_column or "filled columns")
    if table.mixed:
        empty = f"{table.empty:.0%}, in segments {table.empty_in_segments:.0%}"
        return *start, plural(table.kinds, "kind"), by, empty
    return (*start, plural(table.stages, "stage"), by) if table.stages else (*start, "plain")
