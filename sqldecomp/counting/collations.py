"""Rows that change sides because this table compares text differently from the tree's."""

from collections.abc import Iterator

from sqldecomp.counting import counts
from sqldecomp.counting.survey.groupable import mark_loose
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import Type
from sqldecomp.prose import plural


def collation_changes(session: Session, tree: Tree, table: Described) -> Iterator[tuple[str, str]]:
    """Yield each such column's name, with a sentence on the rows that it moves."""
    splits = [
        (node, left)
        for node in tree.nodes
        if node.children and (left := node.children[0].condition)
        if left.column.type is Type.TEXT and not left.column.path and left.mentioned
    ]
    ruled = {left.column.base for _, left in splits}
    columns = [column for column in table.columns if column.name in ruled]
    for column in mark_loose(session, table.relation, columns):
        own = [(node, left) for node, left in splits if left.column.base == column.name]
        if column.type is not Type.TEXT or column.loose == own[0][1].column.loose:
            continue
        named = [(node.rule, left.mentioned) for node, left in own]
        [[rows]] = session.fetch(counts.respelled(table.relation, column, named))
        if rows:
            how = "ignores" if column.loose else "minds"
            message = (
                f"column {column.name} {how} case or trailing spaces here, unlike where the tree "
                f"was grown, which moves {plural(rows, 'row')} to another segment"
            )
            yield column.name, message
