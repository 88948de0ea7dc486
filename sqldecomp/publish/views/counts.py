"""The rows that each view would have today, counted before any is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from sqldecomp.counting.collations import collation_changes
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.weights import weighted
from sqldecomp.engines.describe import Described, in_window
from sqldecomp.engines.dynamic_types import typed_like
from sqldecomp.engines.session import Session
from sqldecomp.engines.versions import at_one_version
from sqldecomp.errors import InputError, RejectedError, unknown
from sqldecomp.model.outputs.layout import Layout
from sqldecomp.model.tree import Node
from sqldecomp.prose import listing
from sqldecomp.publish.models.plan import Plan
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import Relation


@dataclass(frozen=True)
class View:
    schema: str
    name: str
    node: str | None
    """The node's name, or None for the view that labels every row."""
    rows: int
    """Its rows today."""
    array: str | None = None
    """For a child view: the node's column whose items are its rows."""


class ViewCounter:
    def __init__(self, session: Session, plan: Plan) -> None:
        self._session = session
        self._plan = plan
        self._tree = plan.tree
        self.notes: list[str] = []

    def views(self, schema: str, base: Described) -> list[View]:
        session, plan = self._session, self._plan
        base = weighted(session, at_one_version(session, self._countable(base)))
        rows = plan.deliveries.last(base.relation)
        today = self._count(base, rows)
        if not plan.deliveries.key:
            self._compare_counts(base, today)
        self._check_nothing_is_hidden(rows, plan.layouts)
        views = [View(schema, plan.names.nodes[n], n.name, today[n]) for n in plan.nodes]
        for name, (node, array) in plan.children.items():
            query = plan.child_query(name, partial(rows.select, rule=node.rule))
            items = Relation(session.dialect, build.subquery(query, "items"))
            [count] = count_rules(session, items, [()])
            views.append(View(schema, name, node.name, count, array.name))
        return [*views, View(schema, plan.names.labels, None, today[self._tree.root])]

    def _countable(self, base: Described) -> Described:
        """Keep to the tree's window, if the table refuses a query without a partition filter."""
        session, window = self._session, self._tree.source.learn_where
        if not session.dialect.filter_demand:
            return base
        try:
            count_rules(session, base.relation, [()])  # This reads no column, and so is free.
        except RejectedError as error:
            if session.dialect.filter_demand not in str(error):
                raise
            if self._plan.deliveries.key:
                raise InputError(
                    "this table requires a partition filter, which can't pass through a view "
                    "with --unique-key; use dbt --materialized incremental"
                ) from None
            if not window:
                raise InputError(
                    f"{error}; split again with --learn-where on that column, "
                    "or print the views uncounted with sql"
                ) from None
            self.notes.append(
                "the table requires a partition filter, and so does each query on these views; "
                f"they hold all rows, and these counts are of those where {window}"
            )
            return in_window(session, base, window)
        return base

    def _count(self, base: Described, rows: Relation) -> dict[Node, int]:
        """Run every rule before any view is made of it."""
        nodes = self._tree.nodes
        for column in self._tree.ruled_columns:
            if column.base not in base.source.columns:
                raise unknown("column", column.base, base.source.columns)
        try:
            counts = count_rules(self._session, rows, [node.rule for node in nodes])
        except RejectedError as error:
            raise InputError(f"the rules do not fit this table's types: {error}") from None
        today = dict(zip(nodes, counts, strict=True))
        if any(sum(today[c] for c in n.children) != today[n] for n in nodes if n.children):
            raise InputError(
                "the rules do not partition this table, whose types differ from the tree's; "
                "run check to see how"
            )
        return today

    def _compare_counts(self, base: Described, today: Mapping[Node, int]) -> None:
        if base.source.learn_where:
            return
        if window := self._tree.source.learn_where:
            self.notes.append(
                f"these counts are of all rows, and the tree's of those where {window}"
            )
        elif changed := [
            f"{leaf.name} {leaf.rows:,} to {today[leaf]:,}"
            for leaf in self._tree.segments
            if today[leaf] != leaf.rows
        ]:
            self.notes.append(
                f"the table's counts today differ from those in the tree: {listing(changed)}"
            )
            typed = typed_like(self._session, self._tree, base)
            self.notes += (said for _, said in collation_changes(self._session, self._tree, typed))

    def _check_nothing_is_hidden(self, shown: Relation, layouts: Mapping[Node, Layout]) -> None:
        dropped = [(n, real) for n, layout in layouts.items() for real in layout.left_out.values()]
        counts = count_rules(self._session, shown, [(*n.rule, real) for n, real in dropped])
        for (leaf, real), rows in zip(dropped, counts, strict=True):
            if rows:
                raise InputError(
                    f"--narrow would hide {rows:,} values of {real.column.name} that {leaf.name} "
                    "has today; run check --accept first, or leave out --narrow"
                )
