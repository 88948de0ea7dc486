"""Growing a tree below one segment, as `split` would on a table of just its rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.surveyed import survey_table
from sqldecomp.engines.describe import chosen_columns
from sqldecomp.errors import InputError
from sqldecomp.maintain.edit.draft import Draft
from sqldecomp.maintain.reopening import Reopened
from sqldecomp.model.columns import Column, Role
from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.names import slug
from sqldecomp.model.rules import narrowed
from sqldecomp.model.tree import Basis, Node, Tree
from sqldecomp.prose import plural
from sqldecomp.splitting.api import grow_tree
from sqldecomp.splitting.settings import SplitRequest
from sqldecomp.sqlgen.predicates import meets


@dataclass(frozen=True)
class Growth:
    """The options of `split` that --split is given."""

    request: SplitRequest
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    roles: Mapping[str, str] = field(default_factory=dict)


def grow(opened: Reopened, columns: Sequence[Column], node: Node, growth: Growth) -> Tree:
    """Split the node's rows, by the tree's own columns."""
    if node.children:
        raise InputError(
            f"{node.name!r} is split already; name one of its segments, or --merge them first"
        )
    session, table, request = opened.session, opened.table, growth.request
    [rows] = count_rules(session, table.relation, [node.rule])
    if not rows:
        raise InputError(f"{node.name!r} has no rows to split; name another segment")
    relation = table.relation.narrowed(meets(node.rule, session.dialect))
    part = replace(table, relation=relation, columns=tuple(columns))
    chosen, _ = chosen_columns(part, growth.include, growth.exclude)
    # What may not be quoted in the table may not in a part of it, however few its values there.
    roles: dict[str, str] = {
        c.name: c.role if c.quotable else Role.IDENTIFIER
        for c in chosen
        if c.role_given or not c.quotable
    }
    surveyed = survey_table(
        session,
        part,
        [replace(column, edges=()) for column in chosen],
        roles={k: v for k, v in roles.items() if k not in growth.roles} | dict(growth.roles),
        exact=request.exact,
        progress=opened.progress,
    )
    grown = grow_tree(surveyed, request.for_table([*surveyed.surveys], rows))
    if not grown.root.children:
        fix = "name a column with --by, or ask for --segments N"
        if request.segments or rows < 2 * grown.min_size:
            fix = "lower --min-size" if request.segments != 1 else "raise --segments"
        raise InputError(f"found no split of the {plural(rows, 'row')} of {node.name!r}; {fix}")
    if grown.min_size > opened.saved.min_size:
        # `update` would part at once, by the tree's lower limit, what this run left whole.
        for leaf in grown.segments:
            leaf.then_by = ()
    # Its own notes speak of a whole table.
    grown.notes = []
    if (found := len(grown.root.named_leaves())) < (request.segments or 0):
        grown.notes.append(f"{node.name} gave only {found} of {request.segments} segments.")
    if grown.min_size < QUOTE_MIN_ROWS:
        grown.notes.append("With this --min-size, rules may quote values of fewer than 5 rows.")
    return grown


def graft(draft: Draft, node: Node, grown: Tree) -> None:
    """Hang the grown segments below the node, which keeps all its rows."""
    left = grown.root.rest_below
    parts = list(grown.root.children)
    beside = node.rest or node is draft.root
    if left:
        draft.open_other()
    if left and (beside or not (left.rows or grown.basis is Basis.COLUMN)):
        parts.pop()
    top = node.parent if node.rest and node.parent else node
    start = f"{slug(top.name)}_" if top.parent else ""
    below = {new: start + new.name for part in parts for new in part.walk()}
    for new in below:
        new.name, new.order, new.expected = "", None, {}
    for part in parts:
        part.test = narrowed(node.test, *part.test) if node.rest else part.test
        top.add_child(part)
    if top is node:
        node.basis, node.kind_column = grown.basis, grown.kind_column
        node.then_by = grown.root.then_by
    draft.root.derive_rules()
    for new, name in below.items():
        new.name = draft.unused_name(name)
    draft.notes += grown.notes
