"""What a split will cost, as far as the catalog can tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

from sqldecomp.counting.cells.scans import Planner
from sqldecomp.counting.keys import candidates, glance
from sqldecomp.counting.keys.patterns import roles_for
from sqldecomp.counting.sampling import counts_copies, sample_size
from sqldecomp.counting.survey.columns import asked_roles
from sqldecomp.engines.catalog import listed_rows
from sqldecomp.engines.describe import Described
from sqldecomp.model import limits
from sqldecomp.model.columns import Column, as_list
from sqldecomp.model.limits import MAX_SEGMENTS
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import ORDERED, Type
from sqldecomp.prose import listing, plural
from sqldecomp.sources.opening import Counted, opened, opener
from sqldecomp.splitting.api import SplitOptions, read_request
from sqldecomp.splitting.settings import Method, SplitRequest
from sqldecomp.sqlgen import build

_SET_UP = 10, 40
"""Statements that open the transaction, read the catalog and make temporary tables."""
_MEASURE_STATEMENTS = 10
"""Three for its figures, and a survey if its column is not in use."""
_HISTORY_STATEMENTS = 5
"""Those that find the time column, measure the swings and count a key's repeats."""
_SEARCH_ROUNDS = {Method.KINDS: 3, Method.HOMOGENEITY: 7, Method.TREEGROW: 1}
_KEY_STATEMENTS = 40
"""Those that find the keys of documents, and tell their maps."""
_KEY_PASSES = 60
"""Without a sample: those that survey and encode as many keys as a run may have."""


@dataclass(frozen=True)
class Forecast:
    rows: int | None
    """The catalog's estimate for the table, before any --where."""
    columns: int
    sampled: bool | None
    """None if that depends on rows which the catalog does not know."""
    statements: tuple[int, int]
    column_reads: tuple[int, int]
    """The least and the most. One GROUP BY for each column would cost `columns`."""
    column_reads_unstored: int
    """The most, for a role that can't create temporary tables."""
    bytes_per_read: int | None = None
    """Where bytes are billed: those of one read of the columns in use, within the scope."""
    opens: tuple[str, ...] = ()
    """The columns whose type, or --expand, says that they hold documents."""
    looks_into: tuple[str, ...] = ()
    """The columns that are opened if they hold JSON. The figures take it that none does."""
    if_opened: "Forecast | None" = None
    """The figures if they all do."""
    document_reads: int | None = None
    """The reads of each opened column, if a column or a key names the kinds. None unless the
    rows that are searched are kept in a temporary table."""


def forecast(
    columns: Sequence[Column],
    rows: int | None,
    sampled: bool | None,
    method: Method,
    most_segments: int,
    scans: int,
    estimate: bool,
    documents: int,
    searches: bool,
) -> Forecast:
    """`scans` is how many statements one pass over all the columns may take.

    So many of the columns hold `documents`, whose keys no catalog tells. A run `searches`
    unless --by alone gives its segments.
    """
    width = len(columns)
    searched = limits.MAX_COLUMNS if documents and searches else width
    depth = min(most_segments, MAX_SEGMENTS)
    ordered = sum(column.type in ORDERED for column in columns)
    # Each scan reads its own columns, at most twice, and those that the rules name.
    one_pass = 2 * width + (scans - 1) * min(width, depth - 1)
    survey = 3 * width + ordered
    # treeGrow, which `homogeneity` runs too, may have to count each level by itself.
    passes = {Method.KINDS: 2, Method.HOMOGENEITY: depth + 2, Method.TREEGROW: depth}[method]
    searching = _SEARCH_ROUNDS[method] * depth * math.ceil(searched / 100) ** 2 if searches else 0
    guessing = 0 if method is Method.KINDS else depth * depth * scans
    most = _SET_UP[1] + scans * (passes + 3) + searched + 2 * searching + guessing
    most += _HISTORY_STATEMENTS + (_KEY_STATEMENTS if documents else 0)

    on_sample = width + (0 if estimate else passes * one_pass + 2 * min(width, depth - 1))
    on_table = survey + 3 * width + passes * one_pass + documents * (_KEY_STATEMENTS + _KEY_PASSES)
    reads = {True: on_sample, False: on_table, None: max(on_sample, on_table)}[sampled]
    least = 0 if estimate and sampled is not False else width
    unstored = reads + survey + 2 * searching * width + guessing * width
    return Forecast(rows, width, sampled, (_SET_UP[0], most), (least, reads), unstored)


def dry_run(source: object, table: str | None = None, **options: Unpack[SplitOptions]) -> Forecast:
    """Tell the range of statements and column reads that `split` needs, from the catalog alone."""
    request, opening = read_request(options)
    with opened(source, table, opening, request.counted) as (data, described):
        session = data.session
        opens_them = opener(session, described, opening, request.counted)
        columns, bases, _ = opens_them.own_columns()
        method = _checked(request, options, columns, bases)
        entry = described.entry
        rows = listed_rows(session, entry) if entry and described.is_stored else None
        billed = None
        if session.dialect.bills_bytes:
            names = dict.fromkeys(
                [*(c.base for c in columns), *as_list(described.source.row_weight)]
            )
            once = described.relation.select(build.columns(names))
            billed = session.driver.bytes_read_by(session.record(once))

    def costs(documents: Sequence[str]) -> Forecast:
        exact = options.get("exact", False)
        found = _costs(described, request, method, columns, rows, len(documents), exact=exact)
        return replace(found, bytes_per_read=billed, opens=tuple(documents))

    sure = [base.name for base in bases if opens_them.is_sure_of(base)]
    unsure = [base.name for base in bases if opens_them.may_be_text(base)]
    if_opened = costs([*sure, *unsure]) if unsure else None
    read_first = glance.reads_all_text(described) and not glance.is_worth_a_glance(described)
    if if_opened and if_opened.document_reads and read_first:
        if_opened = replace(if_opened, document_reads=if_opened.document_reads + 1)
    return replace(costs(sure), looks_into=tuple(unsure), if_opened=if_opened)


def _checked(
    request: SplitRequest, options: SplitOptions, columns: Sequence[Column], bases: Sequence[Column]
) -> Method:
    """Refuse the names that can be neither a column nor a key, and return the method."""
    roles = options.get("kinds") or {}

    def may_be_key(pattern: str) -> bool:
        return any(candidates.may_lie_in(pattern, base.name) for base in bases)

    own = {p: role for p, role in roles.items() if not may_be_key(p)} | roles_for(columns, roles)
    asked_roles(columns, own)
    keys = [replace(bases[0], name=name) for name in request.counted.named if may_be_key(name)]
    # --by may name a key without its document, so any name could be one.
    known = replace(request, by=None) if bases else request
    return known.for_table([*columns, *keys], 1).method


def _costs(
    table: Described,
    request: SplitRequest,
    method: Method,
    columns: Sequence[Column],
    rows: int | None,
    documents: int,
    *,
    exact: bool,
) -> Forecast:
    dialect = table.relation.dialect
    sampled: bool | None = None
    if exact:
        sampled = False
    elif rows is not None and not table.relation.scope:
        # The more keys the documents have, the fewer rows make a sample worth while.
        widths = len(columns), limits.MAX_COLUMNS if documents else len(columns)
        narrow, wide = (sample_size(rows, width) is not None for width in widths)
        sampled = narrow if narrow == wide else None
    counted = None if request.row_weight else rows
    size = request.size() or method.default_share
    fitting = (
        (counted or limits.MAX_SEGMENTS * size) // size if isinstance(size, int) else 1 // size
    )
    most = max(1, min(int(fitting), request.segments or method.most_segments))
    # Besides the shared scans, a column may need its own.
    shared = Planner(dialect, rows or 0, most).scans(columns)
    scans = min(len(columns), len(shared) + sum(c.type is not Type.BOOLEAN for c in columns))
    searches = not request.by or request.segments is not None
    costs = forecast(
        columns, rows, sampled, method, most, scans, request.estimate, documents, searches
    )
    if counts_copies(table) and not exact:
        least, most_reads = costs.column_reads
        costs = replace(costs, column_reads=(least, most_reads + len(columns)))
    if documents and method is Method.KINDS and dialect.stores != "none" and not exact:
        costs = replace(costs, document_reads=1 if request.estimate and sampled else 3)
    return _with_extras(costs, request.counted, ruled=min(len(columns), most - 1))


def _with_extras(costs: Forecast, counted: Counted, ruled: int) -> Forecast:
    """Add the measures, and the column that a weight or a window adds to each statement."""
    statements = costs.statements[1] + _MEASURE_STATEMENTS * len(counted.measure)
    riders = (counted.row_weight is not None) + (counted.learn_where is not None)
    reads = len(counted.measure) * (_MEASURE_STATEMENTS + 2 * ruled) + riders * statements
    return replace(
        costs,
        statements=(costs.statements[0], statements),
        column_reads=(costs.column_reads[0], costs.column_reads[1] + reads),
        column_reads_unstored=costs.column_reads_unstored + reads,
    )


def cost_text(tree: Tree) -> str:
    assert tree.cost
    statements, reads = tree.cost.statements, tree.cost.column_reads
    return (
        f"Cost: {plural(statements, 'statement')}, {plural(reads, 'column read')} "
        f"(one GROUP BY per column is {len(tree.columns):,})."
    )


def forecast_text(costs: Forecast) -> str:
    sample = {True: "yes", False: "no", None: "if there are rows enough"}[costs.sampled]
    lines = {
        "rows": "not in the catalog" if costs.rows is None else f"about {costs.rows:,}",
        "columns": f"{costs.columns:,}",
        "opens": listing(costs.opens, 12) if costs.opens else "",
        "looks into": _looking_text(costs),
        "documents": _documents_text(costs.if_opened or costs),
        "sample": sample,
        "statements": "{:,} to {:,}".format(*costs.statements),
        "column reads": "{:,} to {:,}".format(*costs.column_reads),
        "": f"up to {costs.column_reads_unstored:,} without temporary tables",
    }
    if costs.bytes_per_read is not None:
        del lines[""]  # Such a run stops instead.
        lines["bytes"] = (
            f"{costs.bytes_per_read:,} for one read of these columns; with a sample, a run makes "
            "two or three, or one with --estimate"
        )
    return "".join(f"{heading:<14}{text}\n" for heading, text in lines.items() if text)


def _looking_text(costs: Forecast) -> str:
    if costs.if_opened is None:
        return ""
    least, most = costs.if_opened.column_reads
    return (
        f"{listing(costs.looks_into, 12)}, for JSON; with that, {least:,} to {most:,} column reads"
    )


def _documents_text(costs: Forecast) -> str:
    if not costs.opens:
        return ""
    if costs.document_reads is None:
        return "may be read again by each statement"
    return f"up to {plural(costs.document_reads, 'read')}, if a column or a key names the kinds"
