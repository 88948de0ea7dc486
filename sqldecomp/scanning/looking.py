"""A look at one table: `split --estimate` on a bounded part of it, as far as the verdict needs."""

from collections.abc import Callable
from dataclasses import replace

from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.errors import (
    DatabaseError,
    DeniedError,
    InputError,
    LockedError,
    NoRowsError,
    TimedOutError,
)
from sqldecomp.model.columns import Reading
from sqldecomp.model.limits import MAX_COLUMNS
from sqldecomp.model.tree import Unnamed
from sqldecomp.model.verdict import Difference, verdict_of
from sqldecomp.scanning.bounded import bounded
from sqldecomp.scanning.result import Scanned
from sqldecomp.sources.opening import EACH_ROW_ONCE, opener
from sqldecomp.splitting.api import grow_tree
from sqldecomp.splitting.settings import SplitRequest

FAILED = "reading it failed, and split says why"


def judged(session: Session, table: Described, listed: Scanned) -> Scanned:
    """Add the verdict to what the catalog has told of a table."""
    if len(table.columns) > MAX_COLUMNS:
        return replace(listed, skipped=f"over {MAX_COLUMNS:,} columns")
    part = bounded(session, table, listed.rows)
    surveyed, _ = opener(session, part.table, {}, EACH_ROW_ONCE).surveyed()
    settings = SplitRequest().for_table([*surveyed.surveys], surveyed.table.rows)
    # The search by values is the costly one. Only a map's keys could still prove to be kinds' own.
    by_values = any(column.reading is Reading.SIZE for column in surveyed.surveys)
    tree = grow_tree(surveyed, replace(settings, by_values=by_values), estimate=True)
    verdict, unnamed = verdict_of(tree), tree.root.unnamed or Unnamed()
    staged = verdict.difference is Difference.STAGES
    return replace(
        listed,
        rows=part.rows or tree.rows,
        rows_estimated=part.rows is not None,
        kinds=verdict.groups + unnamed.rare + unnamed.large if verdict.mixed else 1,
        mixed=verdict.mixed,
        stages=verdict.groups if staged else 0,
        kind_column=tree.kind_column if verdict.mixed or staged else None,
        empty=round(verdict.empty, 3),
        empty_in_segments=round(verdict.empty_in_segments, 3),
    )


def unless_it_fails(look: Callable[[], Scanned], listed: Scanned) -> Scanned:
    """Turn a failure into a reason in our own words, since the engine's may quote a value."""
    try:
        return look()
    except NoRowsError:
        return replace(listed, rows=0, rows_estimated=False, skipped="empty")
    except DeniedError:
        return replace(listed, skipped="denied")
    except (TimedOutError, LockedError):
        return replace(listed, skipped="slow")
    except (DatabaseError, InputError, OSError):
        return replace(listed, skipped=FAILED)
