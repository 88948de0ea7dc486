"""Clusters as plain data, and for the terminal."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from sqldecomp.clustering.request import Framework
from sqldecomp.clustering.result import ClusterOutcome
from sqldecomp.clustering.space import Axis, Number
from sqldecomp.prose import percent, plural
from sqldecomp.publish import terminal
from sqldecomp.publish.text import printable
from sqldecomp.publish.wording import fact_lines

_LISTED_FACTS = 6
_MOST_AXES = 24
_WIDEST_NAME, _WIDEST_CELL = 22, 16


def to_dict(found: ClusterOutcome) -> dict[str, Any]:
    tree = found.tree
    return {
        "table": tree.source.table,
        "method": found.space.framework.value,
        "scaled": found.space.scaled,
        "rows": found.rows,
        "k": found.k,
        "inertia": found.inertia,
        "silhouette": found.silhouette,
        "homogeneity": asdict(found.homogeneity),
        "clusters": [asdict(cluster) for cluster in found.clusters],
        "axes": [_axis(axis, found.space.framework) for axis in found.space.axes],
        "tried": [asdict(trial) for trial in found.tried],
        "sample": tree.sample and asdict(tree.sample),
        "set_aside": dict(tree.set_aside),
        "notes": list(tree.notes),
    }


def _axis(axis: Axis, framework: Framework) -> dict[str, Any]:
    data: dict[str, Any] = {"column": axis.column.name}
    if framework is Framework.BASELINE:
        return data | {"as": "frequency index"}
    if isinstance(axis, Number):
        data |= {"as": "number", "scale": axis.scale, "omega": axis.omega}
    else:
        data |= {
            "as": "category" if axis.values else "presence",
            "mismatch": math.sqrt(axis.mismatch),
        }
    return {
        key: value for key, value in (data | {"delta": axis.delta}).items() if value is not None
    }


def figures(headings: Sequence[str], rows: Iterable[Sequence[str]], texts: int = 0) -> Table:
    """A table whose first `texts` columns are text, and whose others are figures."""
    table = Table(box=None, pad_edge=False, header_style="dim")
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index < texts else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def score(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def view(found: ClusterOutcome, width: int = terminal.WIDTH) -> RenderableType:
    space, scores = found.space, found.homogeneity
    title = Text.assemble(
        (printable(found.tree.source.table), "bold"),
        f": {plural(found.rows, 'row')} in {plural(found.k, 'cluster')}",
        (f" ({space.framework}, {'scaled' if space.scaled else 'unscaled'})", "dim"),
    )
    sizes = figures(
        ["cluster", "rows", "share", "homog.", "silhouette"],
        (
            [
                str(c.label),
                f"{c.rows:,}",
                percent(c.rows, found.rows),
                score(c.homogeneity),
                score(c.silhouette),
            ]
            for c in found.clusters
        ),
    )
    silhouette = "" if found.silhouette is None else f", silhouette {found.silhouette:.3f}"
    summary = Text(
        f"Inertia {_amount(found.inertia)}{silhouette}.\n"
        f"Homogeneity {scores.root:.3f} unsplit, {scores.weighted:.3f} weighted by rows, "
        f"{scores.mean:.3f} plain mean."
    )
    # The baseline's centres are means of indexes, which tell a reader nothing.
    body = _facts(found) if space.framework is Framework.BASELINE else _centres(found, width)
    blocks = [sizes, *body, *_trials(found), summary]
    return Group(title, *(part for block in blocks for part in (Text(), block)))


def _centres(found: ClusterOutcome, width: int) -> Iterator[RenderableType]:
    """A line for each column on which centres differ, and as many clusters abreast as fit."""
    centres = {str(c.label): c.centre for c in found.clusters if c.centre}
    names = [axis.column.name for axis in found.space.axes]
    cells = {name: [_cell(centre[name]) for centre in centres.values()] for name in names}
    differing = [name for name in names if len(set(cells[name])) > 1 or len(centres) == 1]
    if not (shown := differing[:_MOST_AXES]):
        return
    margin = min(_WIDEST_NAME, max(map(len, ["centre", *shown])))
    labels, blocks, used = list(centres), list[list[int]](), width
    for j, label in enumerate(labels):
        need = 2 + min(_WIDEST_CELL, max(len(label), *(len(cells[name][j]) for name in shown)))
        if used + need > width:
            blocks.append([])
            used = margin
        blocks[-1].append(j)
        used += need
    for block in blocks:
        lines = ([name, *(cells[name][j] for j in block)] for name in shown)
        table = figures(["centre", *(labels[j] for j in block)], lines, texts=1)
        for column in table.columns:
            column.max_width = _WIDEST_CELL
        table.columns[0].max_width = _WIDEST_NAME
        yield table
    if len(names) > len(shown):
        yield Text(f"--json has the centres on all {len(names)} columns.", "dim")


def _cell(value: float | str | None) -> str:
    if value is None:
        return "·"
    return printable(value) or "''" if isinstance(value, str) else _amount(value)


def _facts(found: ClusterOutcome) -> Iterator[RenderableType]:
    parts: list[RenderableType] = []
    for cluster, leaf in zip(found.clusters, found.tree.segments, strict=True):
        if cluster.centre and (facts := fact_lines(found.tree, leaf, _LISTED_FACTS)):
            parts += [Text(f"cluster {cluster.label}", "bold cyan"), terminal.facts_grid(facts)]
    if parts:
        yield Group(*parts)


def _trials(found: ClusterOutcome) -> Iterator[RenderableType]:
    if len(found.tried) > 1:
        yield figures(
            ["k", "smallest", "inertia", "silhouette", ""],
            (
                [
                    str(t.k),
                    f"{t.smallest:,}",
                    _amount(t.inertia),
                    score(t.silhouette),
                    "chosen" * (t.k == found.chosen),
                ]
                for t in found.tried
            ),
        )
