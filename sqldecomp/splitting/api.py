"""The main job."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

from sqldecomp.counting.opening import TableOptions, as_list, studied
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.study import Study
from sqldecomp.counting.survey.columns import confirmed
from sqldecomp.errors import InputError
from sqldecomp.model import limits
from sqldecomp.model.columns import by_column, choose
from sqldecomp.model.limits import checked_weight
from sqldecomp.model.privacy import withhold_values
from sqldecomp.model.tree import Cost, Node, Sample
from sqldecomp.publish.tree import Tree
from sqldecomp.splitting.estimates import scale_up
from sqldecomp.splitting.naming import name_nodes
from sqldecomp.splitting.settings import Method, Settings
from sqldecomp.splitting.treegrow import treegrow
from sqldecomp.sqlgen.render import render


def split(
    source: object,
    table: str | None = None,
    *,
    method: str = "kinds",
    min_size: int | str | None = None,
    segments: int | None = None,
    split_on: Sequence[str] = (),
    weights: Mapping[str, float] | None = None,
    structure_weight: float | Mapping[str, float] | None = None,
    estimate: bool = False,
    **options: Unpack[TableOptions],
) -> Tree:
    """Split a table into homogeneous segments, counting inside its database.

    `source` is a URL, `env:NAME`, a DuckDB file, a data file or glob, a SQLAlchemy Engine, a
    DuckDB connection, or a pandas, Polars or Arrow table. The other arguments are the options of
    `sqldecomp split`; those that take COL=W there take a mapping here.
    """
    chosen = Method.named(method)
    if segments is not None and not 1 <= segments <= limits.MAX_SEGMENTS:
        raise InputError(f"--segments must be from 1 to {limits.MAX_SEGMENTS:,}")
    if estimate and options.get("exact"):
        raise InputError("--exact and --estimate exclude each other; choose one")
    if not isinstance(structure_weight, Mapping):
        structure_weight = {} if structure_weight is None else {"*": structure_weight}
    structure = {c: checked_weight("--structure-weight", w) for c, w in structure_weight.items()}
    overall = {c: checked_weight("--weight", w) for c, w in (weights or {}).items()}
    if (structure or overall) and method != Method.KINDS:
        raise InputError(f"weights steer only --method kinds; leave them out for {method}")
    size = None if min_size is None else limits.parse_size(min_size)

    with studied(source, table, options) as study:
        settings = Settings(
            method=chosen,
            min_size=limits.min_rows(size, chosen.default_share, study.table.rows),
            segments=segments,
            split_on=frozenset(choose(study.names, as_list(split_on), ())),
            weights=by_column(overall, study.names),
            structure_weights=by_column(structure, study.names),
        )
        tree = grow_tree(study, settings, estimate=estimate)
    session = study.table.session
    tree.cost = Cost(session.statements, math.ceil(session.column_reads))
    return tree


def grow_tree(study: Study, settings: Settings, *, estimate: bool = False) -> Tree:
    """Run a method on a table that is open and surveyed."""
    estimated = estimate and study.sampled
    table, asked = study.table, settings
    if estimated:
        scaled = round(settings.min_size * study.sample.rows / table.rows)
        table, asked = study.sample, replace(settings, min_size=max(limits.QUOTE_MIN_ROWS, scaled))
    root, notes = _run_method(study, table, asked)
    table.verify(root)
    if estimated:
        scale_up(root, study.table.rows)

    described = study.described
    tree = Tree(
        source=described.source,
        method=settings.method.value,
        min_size=settings.min_size,
        columns=tuple(study.surveys),
        root=root,
        set_aside=study.set_aside,
        sample=Sample(study.sample.rows, described.repeats_samples) if study.sampled else None,
        estimated=estimated,
    )
    tree.revise_columns([confirmed(column, root) for column in tree.columns])
    tree.notes = [*study.notes, *notes, *_notes(tree, settings)]
    withhold_values(tree)
    name_nodes(tree)
    for node in tree.nodes:
        node.where = render(described.relation.where(node.rule), described.relation.dialect)
    return tree


def _run_method(study: Study, table: SqlCounter, settings: Settings) -> tuple[Node, list[str]]:
    progress = table.progress
    if settings.method is Method.TREEGROW:
        most_values = max(table.distinct[c.name] for c in table.columns if settings.may_split(c))
        if settings.min_size == 1 and not settings.segments and most_values > limits.MAX_SEGMENTS:
            raise limits.too_many_segments()
        progress.start("Growing the tree")
        return treegrow(table, settings, study.sample), []

    # Only the searches need numpy, which is slow to load.
    from sqldecomp.splitting.search.growth import grow
    from sqldecomp.splitting.search.tabulator import SqlTabulator

    progress.start("Searching")
    searched = partial(progress.start, "Counting the segments", len(table.columns))
    tabulate = partial(SqlTabulator, study.sample)
    return grow(table, study.sample, study.surveys, settings, tabulate, searched)


def _notes(tree: Tree, settings: Settings) -> list[str]:
    notes = []
    found, size = len(tree.segments), settings.min_size
    if tree.rows < 2 * size:
        notes.append(f"Not split: two segments of {size:,} rows don't fit. Lower --min-size.")
    elif settings.segments and found < settings.segments:
        reason = f"no further split leaves {size:,} rows on each side"
        if found == tree.rows // size:
            reason = f"no more of {size:,} rows fit"
        notes.append(f"Only {found} of {settings.segments} segments: {reason}. See --min-size.")
    if size < limits.QUOTE_MIN_ROWS and found > 1:
        notes.append("With this --min-size, rules may quote values that fewer than 5 rows share.")
    if tree.estimated and tree.sample:
        notes.append(f"Every figure is an estimate, from a sample of {tree.sample.rows:,} rows.")
    elif tree.sample and settings.method is not Method.TREEGROW:
        notes.append(f"Searched a sample of {tree.sample.rows:,} rows. All figures are exact.")
    steered = tree.estimated or settings.method is not Method.TREEGROW
    if tree.sample and not tree.sample.repeatable and steered:
        notes.append(
            "A view or query may give its rows in another order next time, and so another "
            "sample and tree. --exact avoids that."
        )
    return notes
