"""The last steps of every command that makes or changes a tree."""

from collections.abc import Mapping

from sqldecomp.counting.measures.figures import count_measures
from sqldecomp.engines.describe import Described
from sqldecomp.engines.session import Session
from sqldecomp.model.outputs.expectations import settle_expectations
from sqldecomp.model.privacy import withhold_values
from sqldecomp.model.rules import Rule
from sqldecomp.model.tree import Tree
from sqldecomp.sqlgen.dialect import get_dialect
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render


def finish(
    tree: Tree, session: Session, table: Described, written: Mapping[Rule, str] | None = None
) -> None:
    """Withhold private values, count the measures, and add the rules not yet `written`."""
    wheres = {node: (written or {}).get(node.rule) for node in tree.nodes}
    tree.revise_columns(tree.columns)
    withhold_values(tree)
    settle_expectations(tree)
    count_measures(session, table, tree)
    # The rules are for all rows in scope, and not only for those that were counted.
    scope = Relation.of(tree.source, get_dialect(tree.source.dialect))
    for node, where in wheres.items():
        node.where = where or render(scope.where(node.rule), scope.dialect)
