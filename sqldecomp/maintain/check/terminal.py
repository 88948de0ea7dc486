"""The result of a check, for the terminal."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from sqldecomp.maintain.check.findings import homogeneity_as_saved
from sqldecomp.maintain.drift import Bounds
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.tree import Tree
from sqldecomp.prose import percent, plural
from sqldecomp.publish.text import printable


def view(
    saved: Tree, today: Tree | None, findings: Sequence[Finding], bounds: Bounds
) -> RenderableType:
    parts: list[RenderableType] = []
    # A new kind's line says all that its value's does.
    kinds = {(f.segment, f.column) for f in findings if f.kind == "new kind" and f.failed}
    findings = [f for f in findings if f.kind != "new value" or (f.segment, f.column) not in kinds]
    if today:
        proof = Text.assemble(
            (printable(saved.source.table), "bold"),
            f": each of {plural(today.rows, 'row')} is in exactly one of ",
            plural(len(saved.segments), "segment"),
        )
        parts.append(proof)
        if window := saved.source.learn_where:
            parts.append(
                Text(f"The saved figures are of the rows where {printable(window)}.", "dim")
            )
        parts += [Text(), _segments(saved, today), Text()]
    if findings:
        parts += [_findings(findings), Text()]
    failures = sum(finding.failed for finding in findings)
    verdict = (
        (f"{plural(failures, 'failure')}.", "bold red") if failures else ("No drift.", "green")
    )
    limits = (
        f" Bounds: growth {100 * bounds.growth:g}%, exceptions {100 * bounds.exceptions:g}%, "
        f"change {100 * bounds.change:g}%."
    )
    return Group(*parts, Text.assemble(verdict, (limits, "dim")))


def _segments(saved: Tree, today: Tree) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("segment", overflow="fold")
    for heading in ("rows", "share", "was", "homog.", "was"):
        table.add_column(heading, justify="right", no_wrap=True)
    about = "~" * saved.estimated
    for old, new in zip(saved.segments, today.segments, strict=True):
        table.add_row(
            Text(printable(old.name)),
            f"{new.rows:,}",
            percent(new.rows, today.rows),
            about + percent(old.rows, saved.rows),
            f"{homogeneity_as_saved(old, new):.3f}",
            f"{about}{old.homogeneity:.3f}",
        )
    return table


def _findings(findings: Sequence[Finding]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for finding in sorted(findings, key=lambda finding: not finding.failed):
        subject = f"{finding.segment}: " if finding.segment else ""
        label = Text("FAIL", "bold red") if finding.failed else Text("note", "dim")
        grid.add_row(label, Text(printable(subject + finding.message)))
    return grid
