"""The methods side by side, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from rich.console import RenderableType

from sqldecomp.comparing import terminal
from sqldecomp.comparing.runs import Run, Weighing
from sqldecomp.model.tree import Source
from sqldecomp.overwriting import NO_SOURCES, Sources
from sqldecomp.prose import plural
from sqldecomp.publish.report.answer import header
from sqldecomp.publish.report.page import page
from sqldecomp.publish.terminal import as_text


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`."""

    table: str
    rows: int
    columns: Sequence[str]
    homogeneity: float
    """Of the unsplit table."""
    runs: Sequence[Run]
    structure_weights: Sequence[Weighing]
    set_aside: Mapping[str, str]
    notes: Sequence[str]
    source: Source
    sources: Sources = field(default=NO_SOURCES, compare=False)

    def to_dict(self) -> dict[str, Any]:
        data = asdict(replace(self, sources=NO_SOURCES))
        del data["source"], data["sources"]
        return data | {"where": self.source.where}

    def view(self) -> RenderableType:
        """Draw it for the terminal."""
        size = f"{plural(self.rows, 'row')}, {plural(len(self.columns), 'column')}"
        summary = f"{size}, homogeneity {self.homogeneity:.3f} unsplit"
        return terminal.view(self.source, summary, self.runs, self.structure_weights)

    def __repr__(self) -> str:
        return as_text(self.view())

    def page(self) -> str:
        """The plots, as the page that `report` writes."""
        data = self.to_dict() | {"set_aside": list(self.set_aside.items())}
        answer = (
            f"Ways to split the same {plural(self.rows, 'row')} and "
            f"{plural(len(self.columns), 'column')}, side by side."
        )
        return page(
            f"{self.table}: methods compared", header(self.source, answer), data, ["compare.js"]
        )
