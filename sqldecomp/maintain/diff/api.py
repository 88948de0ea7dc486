"""Comparing two saved trees. It needs no database."""

from dataclasses import asdict, dataclass
from typing import Any

from sqldecomp.files import PathLike
from sqldecomp.maintain.diff import changes, pairing, wording
from sqldecomp.maintain.diff.changes import Changes
from sqldecomp.publish.models.options import Request
from sqldecomp.publish.settings.file import Settings, settings_of
from sqldecomp.publish.tree import UserTree, as_tree


@dataclass(frozen=True, repr=False)
class Diff(Changes):
    """What changed from one tree to another."""

    def to_dict(self) -> dict[str, Any]:
        parts = ("source", "segments", "columns", "models")
        return {"changed": self.changed, "old_rows": self.old.rows, "rows": self.new.rows} | {
            part: [asdict(change) for change in getattr(self, part)] for part in parts
        }

    def to_markdown(self) -> str:
        return wording.as_markdown(self)

    def __repr__(self) -> str:
        return wording.as_text(self)


def diff(
    old: UserTree | PathLike,
    new: UserTree | PathLike,
    *,
    prefix: str | None = None,
    children: bool | None = None,
    settings: Settings | PathLike | None = None,
) -> Diff:
    """List the segments, rules, columns and sizes that changed, and the models affected.

    The models are named by the settings beside `new`, or else by those beside `old`.
    """
    found = settings_of(new, settings)
    found = found if found.exists else settings_of(old)
    options = Request.of(new, found, prefix=prefix, children=children).options
    old, new = as_tree(old), as_tree(new)
    paired = pairing.pairs(old, new)
    plans = changes.dbt_plan(old, options), changes.dbt_plan(new, options)
    models = list(changes.model_changes(plans, paired))
    if children or (options.has_children and not (old.estimated or new.estimated)):
        models += changes.child_changes(plans, paired, options)
    return Diff(
        old=old,
        new=new,
        source=changes.source_changes(old, new),
        segments=list(changes.segment_changes(old, new, paired)),
        columns=list(changes.column_changes(old, new)),
        models=models,
    )
