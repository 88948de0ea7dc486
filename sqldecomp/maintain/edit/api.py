"""Changing a saved tree by hand, and counting it again."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from sqldecomp.counting.surveyed import SurveyedTable
from sqldecomp.errors import InputError
from sqldecomp.files import PathLike
from sqldecomp.maintain.edit import request
from sqldecomp.maintain.edit.columns import with_columns_changed
from sqldecomp.maintain.edit.draft import Draft
from sqldecomp.maintain.edit.growing import Growth, graft, grow
from sqldecomp.maintain.edit.own_rules import own_rule
from sqldecomp.maintain.edit.thresholds import move_threshold
from sqldecomp.maintain.news.kinds import with_new_kinds
from sqldecomp.maintain.news.places import count_unnamed
from sqldecomp.maintain.periods.window import Window
from sqldecomp.maintain.recount import Resurvey, counted, finished
from sqldecomp.maintain.reopening import Reopened, checked_target, reopen
from sqldecomp.model import limits
from sqldecomp.model.columns import as_list
from sqldecomp.prose import listing
from sqldecomp.publish.tree import UserTree, as_tree
from sqldecomp.sources.opening import RunOptions
from sqldecomp.splitting.settings import Method, SplitRequest


def edit(
    tree: UserTree | PathLike,
    source: object,
    table: str | None = None,
    *,
    drop: Sequence[str] = (),
    merge: request.Merges = None,
    rename: request.Pairs = None,
    threshold: request.Pairs = None,
    add: request.Pairs = None,
    split: Sequence[str] = (),
    method: str | None = None,
    min_size: float | str | None = None,
    segments: int | None = None,
    by: str | Sequence[str] | None = None,
    split_on: Sequence[str] = (),
    weights: Mapping[str, float | str] | None = None,
    structure_weight: float | Mapping[str, float | str] | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    kinds: Mapping[str, str] | None = None,
    exact: bool = False,
    where: str | None = None,
    output: PathLike | None = None,
    **options: Unpack[RunOptions],
) -> UserTree:
    """Return the tree with these edits, in the order of the keywords, and with today's figures.

    The options from `method` to `exact` steer `split`. Without that, `exclude` and `kinds` are
    for the whole tree. The result is saved to `output`, or else to `tree` if that is a path.
    """
    drop, split, merges = as_list(drop), as_list(split), request.merges(merge)
    renames = request.pairs("--rename", "OLD=NEW", rename)
    moves = request.pairs("--threshold", "COL=VALUE", threshold)
    rules = request.pairs("--add", "NAME=SQL", add)
    if not (drop or merges or renames or moves or rules or split or as_list(exclude) or kinds):
        raise InputError(
            "nothing to edit; give --rename, --merge, --split, --add, --drop, --threshold, --as or "
            "--exclude"
        )
    saved, target = as_tree(tree), checked_target(tree, source, output, options)
    for_kinds = as_list(by) or weights or structure_weight not in (None, {})
    asked = SplitRequest(
        method=method or (Method.KINDS if for_kinds else saved.method),
        min_size=min_size,
        segments=segments,
        by=by,
        split_on=as_list(split_on),
        weights=weights,
        structure_weight=structure_weight,
        exact=exact,
    )
    growth = Growth(asked, as_list(include), as_list(exclude), kinds or {})
    steered = (method, min_size, segments, for_kinds, asked.split_on, growth.include)
    if not split and any((*steered, exact)):
        raise InputError("--by, --segments and the like steer --split; name a segment with it")

    with reopen(tree, source, table, options, Window(where), keep_window=True) as opened:
        if not split:
            opened = with_columns_changed(opened, growth.exclude, growth.roles)
        draft = Draft(opened.saved.root.copy())
        draft.drop([draft.node(name) for name in drop])
        for names, name in merges:
            draft.merge([draft.node(part) for part in names], name)
        draft.rename([(draft.node(old), new) for old, new in renames])
        for column, value in moves:
            move_threshold(draft, column, value)
        for name, sql in rules:
            draft.add(name, own_rule(opened.session, opened.table, name, sql))
        if not draft.root.named_leaves():
            raise InputError("--drop would leave no segment; keep one, or run split again")
        divided = [draft.node(name) for name in split]
        resurvey = Resurvey(opened)
        surveyed = resurvey.surveyed(resurvey.drawn())
        surveyed = surveyed.with_tags(asked.keys_among(surveyed.table.columns))
        for node in divided:
            grown = grow(opened, surveyed.table.columns, node, growth)
            graft(draft, node, grown)
            draft.root.rebind({column.name: column for column in opened.saved.columns})
        if len(draft.root.named_leaves()) > limits.MAX_SEGMENTS:
            raise limits.too_many_segments()
        draft.root.number_splits()
        edited = finished(opened, surveyed, counted(opened, surveyed, draft.root))
        edited.waiting = _waiting(opened, surveyed)
        count_unnamed(edited.root, surveyed.table, edited.min_size)

    empty = [leaf.name for leaf in edited.root.named_leaves() if not leaf.rows]
    notes = [f"No rows are in {listing(empty)}. --drop removes a segment."] * bool(empty)
    edited.notes = [*opened.data.read.notes, *draft.notes, *notes, *edited.notes]
    if target:
        edited.save(target, force=options.get("force", False))
    return edited


def _waiting(opened: Reopened, surveyed: SurveyedTable) -> tuple[str, ...]:
    """List the kinds that are new in `other`. Once counted there, they would pass for dropped."""
    kinds = with_new_kinds(opened.saved, opened.saved.root, surveyed).kinds
    return tuple(kind.label for kind in kinds)
