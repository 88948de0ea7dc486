"""Holding the views in a database against their tree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from sqlglot import exp

from sqldecomp.counting import counts
from sqldecomp.counting.sql_counter import count_rules
from sqldecomp.counting.weights import weighted
from sqldecomp.engines.catalog import Catalog
from sqldecomp.engines.describe import Described, columns_of
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, RejectedError
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.conditions import Condition
from sqldecomp.model.outputs.layout import Layout
from sqldecomp.model.rules import readable_from
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import listing, plural
from sqldecomp.publish.models.plan import Plan
from sqldecomp.publish.views.ownership import marked_views, marker_for
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import Relation

_FIX = "run views --replace"
_FIX_HIDDEN = "run check --accept, then views --replace"


def view_findings(
    session: Session,
    catalog: Catalog,
    plan: Plan,
    table: Described,
    schema: str | None,
) -> Iterator[Finding]:
    plan.check_settings()
    tree, names, layouts, children = plan.tree, plan.names, plan.layouts, plan.children
    table = replace(table, relation=plan.deliveries.last(table.relation))
    schema = catalog.schema_for_views(schema, table.entry)
    folded = session.dialect.folded
    present = {folded(entry.name) for entry in catalog.in_schema(schema)}
    rules = [node.rule for node in tree.nodes]
    # A view must hold the right stored rows, whatever they weigh.
    rows = dict(zip(tree.nodes, count_rules(session, table.relation, rules), strict=True))
    wanted: dict[str, Node | None] = {name: node for node, name in names.nodes.items()}
    wanted[names.labels] = None
    if present.isdisjoint(map(folded, wanted)):
        message = f"{schema} has no views with the prefix {names.prefix}; see --schema and --prefix"
        yield Finding("view", message, True)
        return

    counted = weighted(session, table)
    branches = [names.nodes[node] for node in tree.nodes if node.parent and node.children]
    if present.isdisjoint(map(folded, branches)):  # They were made with --segments-only.
        wanted = {name: node for name, node in wanted.items() if name not in branches}
    if not present.isdisjoint(map(folded, children)):
        wanted |= {name: parent for name, (parent, _) in children.items()}

    for name, node in wanted.items():
        view = Relation(session.dialect, catalog.table(name, schema))
        if folded(name) not in present:
            faults = iter([f"is missing; {_FIX}"])
        elif node is None:
            faults = _label_faults(
                session, view, plan.label, {n.name: rows[n] for n in tree.segments}
            )
        elif name in children:
            query = plan.child_query(name, partial(table.relation.select, rule=node.rule))
            items = [item.name for item in children[name][1].output.shown_items]
            faults = _column_faults(session, view, query, items, may_lack_all=False)
        else:
            layout = layouts.get(node)
            query = plan.node_query(node, partial(table.relation.select, rule=node.rule))
            keys = [field.name for field in layout.keys] if layout else []
            faults = chain(
                _node_faults(session, view, counted, tree, node, rows[node], layout),
                _column_faults(session, view, query, keys, may_lack_all=True),
            )
        segment = node.name if node else None
        try:
            found = list(faults)
        except RejectedError as error:
            # The failure has ended the transaction, so no further view can be read.
            yield Finding("view", f"view {name} can't be read ({error}); {_FIX}", True, segment)
            return
        # A view reads the live table, so rows that have come since are no fault of its.
        may_grow = found and not table.is_steady
        if may_grow and count_rules(session, table.relation, [()]) != [rows[tree.root]]:
            raise DatabaseError(
                "the rows changed while the views were counted; run check --views between two loads"
            )
        yield from (Finding("view", f"view {name} {fault}", True, segment) for fault in found)
    marker = marker_for(catalog, names.prefix, table.source, table.entry, schema)
    for entry in marked_views(catalog, schema, marker).ours:
        if folded(entry.name) not in map(folded, [*wanted, *children]):
            yield Finding("view", f"view {entry.name} is left from another tree; {_FIX}", True)


def _node_faults(
    session: Session,
    view: Relation,
    table: Described,
    tree: Tree,
    node: Node,
    rows: int,
    layout: Layout | None,
) -> Iterator[str]:
    folded = session.dialect.folded
    shown = {folded(column.name) for column in columns_of(session, view)}
    altered = layout.altered if layout else ()
    visible = readable_from(node.rule, lambda name: folded(name) in shown and name not in altered)
    held, obeying = count_rules(session, view, [(), visible])
    if held != rows:
        yield f"has {plural(held, 'row')}, where the rule gives {rows:,}; {_FIX}"
    elif obeying != held:
        yield f"has {plural(held - obeying, 'row')} outside the rule; {_FIX}"
    nulls = {column.name: column.nulls for column in tree.columns}
    left_out = [
        replace(c, nulls=nulls.get(c.name, ()))
        for c in table.columns
        if folded(c.name) not in shown and c.base not in altered
    ]
    padding = {name: real.mentioned for name, real in layout.left_out.items()} if layout else {}
    filled = [(*node.rule, Condition.present(c, but=padding.get(c.name, ()))) for c in left_out]
    for column, values in zip(left_out, count_rules(session, table.relation, filled), strict=True):
        if values:
            yield f"hides {plural(values, 'value')} of {column.name}; {_FIX_HIDDEN}"


def _column_faults(
    session: Session, view: Relation, query: exp.Select, typed: Sequence[str], *, may_lack_all: bool
) -> Iterator[str]:
    """Set a view's typed columns against those of the query that it should have today."""
    if not typed:
        return
    dialect, folded = session.dialect, session.dialect.folded
    shown = {folded(column.name): column for column in columns_of(session, view)}
    names = [folded(dialect.stored(name)) for name in typed]
    lacked = [name for name in names if name not in shown]
    if may_lack_all and lacked == names:
        return  # It was made without --narrow.
    if lacked:
        yield f"has no column for {listing(lacked)}; {_FIX}"
    model = Relation(dialect, build.subquery(query, "model"))
    wanted = {folded(column.name): column for column in columns_of(session, model)}
    pairs = [(shown[name], wanted[name]) for name in names if name in shown]
    stale = [(has, needs) for has, needs in pairs if has.engine_type != needs.engine_type]
    if dialect.dynamic_types:
        # Here a column has no type, but one that is too narrow has fewer values.
        has, needs = (
            count_rules(session, rows, [(Condition.present(pair[side]),) for pair in pairs])
            for side, rows in enumerate((view, model))
        )
        if short := [pair[0].name for pair, a, b in zip(pairs, has, needs, strict=True) if a < b]:
            yield f"lacks values of {listing(short)}; {_FIX}"
    elif stale:
        types = (f"{a.name} as {a.engine_type} and not {b.engine_type}" for a, b in stale)
        yield f"has {listing(types)}; {_FIX}"


def _label_faults(
    session: Session, view: Relation, label: str, rows: dict[str, int]
) -> Iterator[str]:
    if label not in {column.name for column in columns_of(session, view)}:
        yield f"has no column {label}; {_FIX}"
        return
    # One more than expected is enough to tell, however the view was changed.
    query = counts.label_counts(view, label).limit(len(rows) + 1, copy=False)
    if dict(session.fetch(query)) != {name: count for name, count in rows.items() if count}:
        yield f"labels the rows differently from the tree; {_FIX}"
