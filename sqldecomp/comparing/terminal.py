"""A comparison of the methods, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from sqldecomp.clustering.terminal import figures, score
from sqldecomp.comparing.runs import Run, Weighing
from sqldecomp.model.tree import Source
from sqldecomp.prose import plural
from sqldecomp.publish.text import printable


def view(
    source: Source, summary: str, runs: Sequence[Run], weighings: Sequence[Weighing]
) -> RenderableType:
    title = Text.assemble((printable(source.table), "bold"), f": {summary}")
    blocks = [*_runs(runs), *_weighings(weighings)]
    scope = [Text(f"where {printable(source.where)}", "dim")] if source.where else []
    return Group(title, *scope, *(part for block in blocks for part in (Text(), block)))


def _runs(runs: Sequence[Run]) -> Iterator[RenderableType]:
    if not runs:
        return
    lines = []
    for before, run in zip([None, *runs], runs, strict=False):
        if before and run.method == runs[0].method != before.method:
            lines.append([""])
        lines.append(
            [
                run.method,
                str(run.segments) if run.segments == run.size else f"{run.segments} of {run.size}",
                "" if run.min_size is None else f"{run.min_size:,}",
                score(run.homogeneity.weighted),
                score(run.homogeneity.mean),
                score(run.silhouette),
                f"{run.queries:,}",
                f"{run.seconds:.2f}",
            ]
        )
    headings = [
        "method",
        "segments",
        "min. size",
        "weighted",
        "mean",
        "silh.",
        "queries",
        "seconds",
    ]
    yield figures(headings, lines, texts=1)


def _weighings(weighings: Sequence[Weighing]) -> Iterator[RenderableType]:
    if not weighings:
        return
    yield figures(
        ["structure weight", "segments", "weighted", "mean", "agreement", "queries", "seconds"],
        (
            [
                f"{w.structure_weight:g}",
                str(len(w.segments)),
                score(w.homogeneity.weighted),
                score(w.homogeneity.mean),
                score(w.agreement),
                f"{w.queries:,}",
                f"{w.seconds:.2f}",
            ]
            for w in weighings
        ),
    )
    for before, weighing in zip([None, *weighings], weighings, strict=False):
        heading = Text(f"Structure weight {weighing.structure_weight:g}", "bold cyan")
        rules = {segment.where for segment in before.segments} if before else set()
        new = [segment for segment in weighing.segments if segment.where not in rules]
        if kept := len(weighing.segments) - len(new):
            heading.append(f": {plural(kept, 'segment')} as before", "not bold default")
        table = figures(
            ["rows", "segment", "rule"], ([f"{s.rows:,}", s.name, s.where] for s in new), 3
        )
        table.columns[0].justify, table.columns[0].no_wrap = "right", True
        table.columns[1].max_width = 24
        yield Group(heading, table) if new else heading
