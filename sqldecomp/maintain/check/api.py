"""Checking a saved tree against today's data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Unpack

from sqldecomp.engines.describe import with_types_of
from sqldecomp.errors import InputError
from sqldecomp.files import PathLike
from sqldecomp.maintain.check import wording
from sqldecomp.maintain.check.causes import by_cause
from sqldecomp.maintain.check.comparison import compare
from sqldecomp.maintain.check.policy import Policy
from sqldecomp.maintain.check.result import Outcome
from sqldecomp.maintain.check.tracing import Tracer
from sqldecomp.maintain.check.views import view_findings
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.api import News
from sqldecomp.maintain.periods.window import Moment, Window
from sqldecomp.maintain.recount import finished
from sqldecomp.maintain.reopening import Reopened, reopen
from sqldecomp.model.history import ENOUGH_DAYS
from sqldecomp.model.tree import Tree
from sqldecomp.prose import moment, plural
from sqldecomp.publish.models.options import Options, Request
from sqldecomp.publish.models.plan import Plan
from sqldecomp.publish.tree import UserTree
from sqldecomp.sources.connections import no_database
from sqldecomp.sources.opening import RunOptions
from sqldecomp.sqlgen.spelling import respelled

_JUDGED_BY_HISTORY = ("share", "trait", "presence", "distribution", "homogeneity")


@dataclass(frozen=True, repr=False)
class Check(Outcome):
    """The result of `check`."""

    def to_markdown(self) -> str:
        return wording.as_markdown(self)

    def to_junit(self) -> str:
        return wording.as_junit(self)

    def __repr__(self) -> str:
        return wording.as_text(self)


def check(
    tree: UserTree | PathLike,
    source: object,
    table: str | None = None,
    *,
    where: str | None = None,
    since: Moment | None = None,
    until: Moment | None = None,
    last: str | timedelta | None = None,
    time: str | None = None,
    fail_on: str | Sequence[str] = (),
    max_growth: float | str | None = None,
    max_exceptions: float | str | None = None,
    max_change: float | str | None = None,
    views: bool = False,
    schema: str | None = None,
    prefix: str | None = None,
    unique_key: str | Sequence[str] | None = None,
    loaded_at: str | None = None,
    shared_children: bool | None = None,
    settings: PathLike | None = None,
    accept: bool = False,
    **options: Unpack[RunOptions],
) -> Check:
    """Prove that the segments still partition the table, and look for drift.

    With `accept`, `tree` must be a path, and today's figures are saved to it: those of
    the window, if one is given.
    """
    window = Window.of(where, since, until, last, time)
    if accept and isinstance(tree, UserTree):
        raise InputError("accept needs the tree's path; or save the result's `today` yourself")
    if not views and (schema or prefix):
        raise InputError("--schema and --prefix say where the views are; add --views")
    if not views and (unique_key or loaded_at or shared_children):
        raise InputError(
            "--unique-key, --loaded-at and --shared-children say how the views were made; "
            "add --views"
        )
    made = Request.of(
        tree,
        settings,
        prefix=prefix,
        unique_key=unique_key,
        loaded_at=loaded_at,
        shared_children=shared_children,
    ).options
    bounds = {"growth": max_growth, "exceptions": max_exceptions, "change": max_change}
    policy = Policy.of(made.settings, fail_on, **bounds)
    with reopen(tree, source, table, options, window) as opened:
        if views and opened.data.file_table:
            raise no_database()
        findings, news = compare(opened, policy.bounds)
        today = None
        if news:
            today = finished(opened, news.surveyed, replace(news.counted), swings=accept)
            findings += _of_views(opened, made, table, schema) if views else ()
        findings = by_cause([policy.applied(f, today or opened.saved) for f in findings])
        if news and today and findings:
            findings = _tracer(opened, news, today, made, table).traced(findings)

    if accept and today and not isinstance(tree, UserTree):
        today.save(tree)
    saved, accepted = opened.as_saved, accept and today is not None
    notes = [*opened.data.read.notes, *policy.notes(saved), *_why_notes(news, findings)]
    return Check(saved, today, findings, policy.bounds, accepted, notes, opened.window)


def _with_every_model(made: Options, tree: Tree) -> Options:
    return replace(made, children=not tree.estimated, segments_only=False, labels_only=False)


def _of_views(
    opened: Reopened, made: Options, table: str | None, schema: str | None
) -> Iterator[Finding]:
    """The views themselves show whether they were made with children, and with branches."""
    whole = opened.stored
    here = with_types_of(respelled(opened.as_saved, opened.spellings), whole)
    made = _with_every_model(made, here)
    plan = Plan.of(here, opened.session.dialect, made, table, whole.source.columns)
    return view_findings(opened.session, opened.catalog, plan, whole, schema)


def _tracer(
    opened: Reopened, news: News, today: UserTree, made: Options, table: str | None
) -> Tracer:
    # Which row of a key is kept changes no name, and its column may be what has vanished.
    made = replace(made, unique_key=(), loaded_at=None, shared_children=False)
    plan = Plan.of(today, opened.session.dialect, _with_every_model(made, today), table)
    calendar, span = news.surveyed.table.calendar, news.past.span
    start = moment(span.start) if span and opened.window else None
    clock = calendar.clock if calendar else None
    return Tracer(opened.session, opened.table.relation, opened.saved, plan, clock, start)


def _why_notes(news: News | None, findings: Sequence[Finding]) -> Iterator[str]:
    """Say why a share that has moved does not fail."""
    is_noted = any(f.kind in _JUDGED_BY_HISTORY and not (f.failed or f.ignored) for f in findings)
    if not (news and is_noted) or news.past.is_enough:
        return
    days = len(news.past.saved.root.days)
    reason = (
        f"the tree knows {plural(days, 'day')}, and needs {ENOUGH_DAYS} to tell ordinary swings"
    )
    if not days:
        reason = "the tree has no history by a time column, which update --time COL gives it"
    elif days > ENOUGH_DAYS:
        reason = "the tree's history is of whole days"
    yield f"Shares that moved are notes: {reason}. --max-growth and --max-change make them fail."
