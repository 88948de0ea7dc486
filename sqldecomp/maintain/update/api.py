"""Taking new kinds, columns and keys into a saved tree."""

from dataclasses import dataclass
from typing import Any, Unpack

from sqldecomp import overwriting
from sqldecomp.counting.history.recording import history_notes
from sqldecomp.files import PathLike
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.api import find_news
from sqldecomp.maintain.periods.window import Window
from sqldecomp.maintain.recount import finished, require_ruled_columns
from sqldecomp.maintain.reopening import checked_target, reopen
from sqldecomp.maintain.table_changes import table_changes
from sqldecomp.maintain.update.closing import lacks_other, with_other
from sqldecomp.maintain.update.columns import column_changes, parted_keys
from sqldecomp.publish.models.unread import summary
from sqldecomp.publish.tree import UserTree, tree_sort
from sqldecomp.sources.opening import RunOptions

_OF_THE_RUN = ("notes", "sample", "cost", "checksum")


@dataclass(frozen=True)
class Updated:
    tree: UserTree
    changed: bool
    changes: list[str]
    notes: list[str]
    """What else the run has to say."""


def update(
    tree: UserTree | PathLike,
    source: object,
    table: str | None = None,
    *,
    where: str | None = None,
    time: str | None = None,
    output: PathLike | None = None,
    **options: Unpack[RunOptions],
) -> UserTree:
    """Keep every name and rule, take in new kinds, columns and keys, and refresh the figures.

    The result is saved to `output`, or else to `tree` if that is a path. Its `notes` say what
    changed. If nothing did, it is the saved tree.
    """
    return run_update(tree, source, table, Window(where, time=time), output, **options).tree


def run_update(
    tree: UserTree | PathLike,
    source: object,
    table: str | None,
    window: Window,
    output: PathLike | None,
    **options: Unpack[RunOptions],
) -> Updated:
    target, force = checked_target(tree, source, output, options), options.get("force", False)
    with reopen(tree, source, table, options, window, keep_window=True) as opened:
        saved = opened.saved
        # This comes first, so that a table without the rules' columns is refused in plain words.
        require_ruled_columns(opened)
        root, changes = with_other(opened) if lacks_other(saved) else (saved.root, [])
        news = find_news(opened, root, grow=True)
        today = finished(opened, news.surveyed, news.counted)
    findings = [*news.findings, *table_changes(saved, opened.table)]
    changes += [*map(_sentence, findings), *column_changes(saved, today)]
    notes = [*opened.data.read.notes, *parted_keys(today)]
    notes += history_notes(today) if today.history != saved.history else ()
    changed = _content(today) != _content(opened.as_saved)
    if changed:
        notes += today.notes
        today.notes[:0] = changes
    else:
        today, changes = opened.as_saved, []
    notes += summary(today)
    if target and (changed or output):
        # Even a copy of a tree that split made is update's, and replaces any tree.
        overwriting.write(target, today.to_json(), tree_sort, opened.sources, force)
    return Updated(today, changed, changes, notes)


def _content(tree: UserTree) -> dict[str, Any]:
    return {key: value for key, value in tree.to_dict().items() if key not in _OF_THE_RUN}


def _sentence(finding: Finding) -> str:
    if finding.kind == "retired":
        return f"{finding.segment} {finding.message}. It keeps its rule and its model."
    if finding.segment and finding.kind != "new kind":
        return f"In {finding.segment}, {finding.message}."
    return f"{finding.message[0].upper()}{finding.message[1:]}."
