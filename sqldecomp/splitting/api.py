"""The main job."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Unpack, cast

from sqldecomp.counting.finishing import finish
from sqldecomp.counting.history.recording import count_by_day, history_notes, record_history
from sqldecomp.counting.history.repeats import count_repeats, repeats_notes
from sqldecomp.counting.keys.final import take_in_keys
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.survey.columns import confirmed
from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.errors import unknown
from sqldecomp.model import limits
from sqldecomp.model.columns import as_list
from sqldecomp.model.tree import Basis, Cost, Sample
from sqldecomp.publish.tree import UserTree
from sqldecomp.sources.connections import files_of
from sqldecomp.sources.opening import TableOptions, open_surveyed, query_file
from sqldecomp.splitting.estimates import scale_up
from sqldecomp.splitting.naming import name_nodes
from sqldecomp.splitting.second_keys import advice, second_keys
from sqldecomp.splitting.settings import Grown, Method, SplitRequest, SplitSettings
from sqldecomp.splitting.treegrow import treegrow


class SplitOptions(TableOptions, total=False):
    """Each is the option of `sqldecomp split`; those that take COL=W there take a mapping here."""

    method: str
    min_size: float | str | None
    segments: int | None
    by: str | Sequence[str] | None
    split_on: Sequence[str]
    weights: Mapping[str, float | str] | None
    """`--weight`."""
    structure_weight: float | Mapping[str, float | str] | None
    estimate: bool
    row_weight: str | None
    measure: Sequence[str]
    learn_where: str | None
    time: str | None


def read_request(options: SplitOptions) -> tuple[SplitRequest, TableOptions]:
    """Part what is asked of the method from what opens the table."""
    given: dict[str, Any] = dict(options)
    for name in given.keys() - SplitOptions.__annotations__.keys():
        raise unknown("option", name, SplitOptions.__annotations__)
    asked = {f.name: given[f.name] for f in fields(SplitRequest) if f.name in given}
    rest = {name: value for name, value in given.items() if name in TableOptions.__annotations__}
    return SplitRequest(**asked), cast(TableOptions, rest)


def split(source: object, table: str | None = None, **options: Unpack[SplitOptions]) -> UserTree:
    """Split a table into homogeneous segments, counting inside its database.

    `source` is a URL, `env:NAME`, a DuckDB file, a data file or glob, a SQLAlchemy Engine, a
    DuckDB connection, or a pandas, Polars or Arrow table.
    """
    request, opening = read_request(options)
    with open_surveyed(source, table, opening, request.counted) as surveyed:
        settings = request.for_table([*surveyed.surveys], surveyed.table.rows)
        if not (request.estimate and surveyed.sampled):
            count_by_day(surveyed, request.time)
        tree = grow_tree(surveyed, settings, estimate=request.estimate)
    tree.options = _saved_options(options)
    session = surveyed.table.session
    tree.cost = Cost(session.statements, math.ceil(session.column_reads))
    tree.checksum = tree.editable_digest
    tree.sources = files_of(source, query_file(opening))
    return tree


def _saved_options(options: SplitOptions) -> dict[str, Any]:
    """Those that steer the search. The scope and the reading of files are saved with the source."""
    given: dict[str, Any] = dict(options)
    lists = {
        name: list(as_list(given.get(name)))
        for name in ("split_on", "include", "exclude", "expand", "measure")
    }
    others = (
        "by",
        "segments",
        "min_size",
        "kinds",
        "weights",
        "structure_weight",
        "no_expand",
        "exact",
        "estimate",
    )
    saved = {name: given.get(name) for name in others} | lists
    keys = as_list(given.get("by"))
    saved["by"] = keys[0] if len(keys) == 1 else keys
    if isinstance(given.get("structure_weight"), int | float):
        saved["structure_weight"] = {"*": given["structure_weight"]}
    return dict(
        json.loads(json.dumps({name: value for name, value in saved.items() if value}, default=str))
    )


def grow_tree(
    surveyed: SurveyedTable, settings: SplitSettings, *, estimate: bool = False
) -> UserTree:
    """Run a method on a table that is open and surveyed."""
    surveyed = surveyed.with_tags(settings.by)
    estimated = estimate and surveyed.sampled
    table, asked = surveyed.table, settings
    if estimated:
        sizes = (
            max(limits.QUOTE_MIN_ROWS, round(size * surveyed.sample.rows / table.rows))
            for size in (settings.min_size, settings.kind_size)
        )
        table, asked = (
            surveyed.sample,
            replace(settings, min_size=next(sizes), kind_size=next(sizes)),
        )
        table.open(surveyed.table.documents, surveyed.table.key_floor, surveyed.table.nulls)
    grown = _run_method(surveyed, table, asked)
    root, by_values = grown.root, grown.basis in (None, Basis.VALUES)
    root.basis = grown.basis if root.children else None
    root.kind_column = grown.kind_column.name if grown.kind_column else None
    table.verify(root)

    described = surveyed.described
    tree = UserTree(
        source=described.source,
        method=settings.method.value,
        min_size=settings.min_size if by_values else settings.kind_size,
        columns=tuple(surveyed.surveys),
        root=root,
        set_aside=surveyed.set_aside,
        sample=Sample(surveyed.sample.rows, described.repeats_samples)
        if surveyed.sampled
        else None,
        estimated=estimated,
        measured=surveyed.measured,
    )
    tree.revise_columns([confirmed(column, root) for column in tree.columns])
    of_keys = take_in_keys(tree, table, surveyed.documents) if surveyed.documents else []
    if estimated:
        scale_up(root, surveyed.table.rows)
    tree.notes = [*surveyed.notes, *of_keys, *grown.notes, *_notes(tree, settings)]
    count_repeats(tree, surveyed)
    record_history(tree, surveyed)
    tree.notes += [*repeats_notes(tree), *history_notes(tree)]
    finer = {} if settings.segments else second_keys(tree, surveyed.surveys)
    finish(tree, table.session, described)
    name_nodes(tree)
    tree.notes += advice(tree, finer)
    tree.second_keys = tuple(finer)
    return tree


def _run_method(surveyed: SurveyedTable, table: SqlCounter, settings: SplitSettings) -> Grown:
    progress = table.progress
    if settings.method is Method.TREEGROW:
        most_values = max(
            table.estimates.distinct[c.name] for c in table.columns if settings.may_split(c)
        )
        if settings.min_size == 1 and not settings.segments and most_values > limits.MAX_SEGMENTS:
            raise limits.too_many_segments()
        progress.start("Growing the tree")
        return Grown(treegrow(table, settings, surveyed.sample))
    # Only the searches need numpy, which is slow to load.
    from sqldecomp.splitting.kinds.steps import grow_kinds
    from sqldecomp.splitting.search.growth import grow_homogeneous

    progress.start("Searching")
    grow = grow_kinds if settings.method is Method.KINDS else grow_homogeneous
    return grow(table, surveyed.sample, surveyed.surveys, settings)


def _notes(tree: UserTree, settings: SplitSettings) -> list[str]:
    notes = []
    found, size = len(tree.root.named_leaves()), tree.min_size
    if tree.rows < 2 * size and not tree.root.children:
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
