"""Rows that change sides because this table compares text differently from the tree's."""

from collections.abc import Iterator

from sqldecomp.counting import counts
from sqldecomp.counting.survey.groupable import mark_loose
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.model.rules import Rule, all_conditions
from sqldecomp.model.tree import Tree
from sqldecomp.model.values import Type, Value
from sqldecomp.prose import plural


def collation_changes(session: Session, tree: Tree, table: Described) -> Iterator[tuple[str, str]]:
    """Yield each such column's name, with a sentence on the rows that it moves."""
    # Beside `other`, a branch holds only what its children take, so its rule can't find strays.
    splits = [
        (() if tree.root.rest_below else node.parent.rule, test)
        for node in tree.nodes
        for test in all_conditions(node.test)
        if node.parent and not node.rest and test.column.type is Type.TEXT and test.mentioned
        if not (test.column.path or test.folded)
    ]
    ruled = {test.column.base for _, test in splits}
    columns = [column for column in table.columns if column.name in ruled]
    for column in mark_loose(session, table.relation, columns):
        own = [(rule, test) for rule, test in splits if test.column.base == column.name]
        if column.type is not Type.TEXT or column.loose == own[0][1].column.loose:
            continue
        values: dict[Rule, dict[Value, None]] = {}
        for rule, test in own:
            values.setdefault(rule, {}).update(dict.fromkeys(test.mentioned))
        named = [(rule, list(found)) for rule, found in values.items()]
        [[rows]] = session.fetch(counts.respelled(table.relation, column, named))
        if rows:
            how = "ignores" if column.loose else "minds"
            message = (
                f"column {column.name} {how} case or trailing spaces here, unlike where the tree "
                f"was grown, which moves {plural(rows, 'row')} to another segment"
            )
            yield column.name, message
