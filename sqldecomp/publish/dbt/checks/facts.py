"""Tests that what the tree knows of each model's columns stays true."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.model import names
from sqldecomp.model.columns import Column
from sqldecomp.model.conditions import Condition
from sqldecomp.model.facts import facts_of
from sqldecomp.model.outputs.layout import Layout
from sqldecomp.model.rules import plain_conditions
from sqldecomp.model.tree import Node
from sqldecomp.model.values import Value
from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.checks.problems import (
    CheckedRows,
    ColumnCheck,
    Problem,
    problem_macros,
    problem_test,
)
from sqldecomp.publish.dbt.checks.rows import missed, recent_macros, tested
from sqldecomp.publish.dbt.checks.unread import (
    unread_in_altered,
    unread_in_child,
    unread_in_segment,
)
from sqldecomp.publish.dbt.plan import ModelPlan
from sqldecomp.publish.dbt.text.style import styled
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.columns import is_null, is_present, read
from sqldecomp.sqlgen.json_paths import can_read
from sqldecomp.sqlgen.predicates import predicate
from sqldecomp.sqlgen.relation import Relation

_FACTS = "-- Returns the rows in which a constant or always-NULL column is no longer so."
_WHOLE_ROWS = "-- noqa: disable=AM04"
"""Tells sqlfluff that the star is meant."""
_DROPPED = "-- Returns the rows with a value in a column that the narrow model leaves out."


def fact_tests(plan: ModelPlan) -> dict[str, str]:
    """Write each test's text, by its name."""
    if plan.options.column_tests:
        return {} if plan.tree.estimated else _row_tests(plan)
    labels, tests = plan.names.labels, {}
    parts = {labels: _label_parts(plan)}
    parts |= {plan.names.nodes[node]: _node_parts(plan, node) for node in plan.nodes}
    for model, (node, child) in plan.children.items():
        if not node.children:
            raw = tested(plan, plan.raw(node), labels)
            parts[model] = [unread_in_child(child, raw)]
    for model, checked in parts.items():
        if any(part.checks for part in checked):
            text = problem_test(plan, checked)
            reads_it = jinja.call("ref", model) in text
            tests[f"{model}__facts"] = text if reads_it else f"{text}{_depends_on(model)}\n"
    return tests


def _label_parts(plan: ModelPlan) -> list[CheckedRows]:
    checks = _key_checks(plan)
    for leaf in plan.tree.root.named_leaves() if plan.options.labels_only else ():
        checks += [
            replace(c, breach=build.all_of([plan.labelled(leaf).where(), exp.Paren(this=c.breach)]))
            for c in _fact_checks(plan, leaf)
        ]
    parts = [
        CheckedRows(tested(plan, plan.labelled(), plan.names.labels).select([exp.Star()]), checks)
    ]
    if plan.incremental and (loaded_at := plan.deliveries.loaded_at):
        late = ColumnCheck(loaded_at, Problem.LATE, exp.true())
        parts.append(CheckedRows(missed(plan), [late]))
    return parts


def _node_parts(plan: ModelPlan, node: Node) -> list[CheckedRows]:
    """Check the model's own rows, and then those that it reads, for what it leaves out."""
    model, layout = plan.names.nodes[node], plan.layouts.get(node)
    rows = tested(plan, plan.relation(node), model)
    own = CheckedRows(rows.select([exp.Star()]), [])
    in_raw = []
    if layout and not node.children:
        own = unread_in_segment(layout, rows)
        if layout.altered:
            in_raw = [unread_in_altered(layout, tested(plan, plan.raw(node), plan.names.labels))]
    above = tested(plan, plan.read_by(node), plan.names.labels if plan.incremental else model)
    return [
        CheckedRows(own.rows, [*_model_checks(plan, node), *own.checks]),
        CheckedRows(above.select([exp.Star()]), _dropped_checks(plan, node)),
        *in_raw,
    ]


def fact_macros(plan: ModelPlan) -> list[str]:
    return [*recent_macros(plan), *([] if plan.options.column_tests else problem_macros(plan))]


def _depends_on(model: str) -> str:
    """Make a test that reads a model's parent run with the model, and stop only what uses it."""
    return f"-- depends_on: {jinja.output(jinja.call('ref', model))}"


def _key_checks(plan: ModelPlan) -> list[ColumnCheck]:
    """See that each row has a key, since those without one keep their repeats."""
    key = plan.deliveries.key
    checks = [ColumnCheck(part.name, Problem.NULL) for part in key]
    return [*checks, ColumnCheck(key[0].name, Problem.REPEATED)] if len(key) == 1 else checks


def _model_checks(plan: ModelPlan, node: Node) -> list[ColumnCheck]:
    """List what a segment's own rows can show. A branch has the rows of its segments."""
    if node.children:
        return []
    checks = [] if node.rest else _fact_checks(plan, node)
    for field in plan.layouts[node].fields if node in plan.layouts else ():
        name = plan.dialect.stored(field.name) if field.output else field.name
        if field.expected.not_null:
            checks.append(ColumnCheck(name, Problem.NULL))
        if field.expected.unique:
            checks.append(ColumnCheck(name, Problem.REPEATED))
    return checks


def _dropped_checks(plan: ModelPlan, node: Node) -> list[ColumnCheck]:
    dropped = plan.newly_dropped(node).items()
    return [
        ColumnCheck(name, Problem.LEFT_OUT, predicate(real, plan.dialect)) for name, real in dropped
    ]


def _row_tests(plan: ModelPlan) -> dict[str, str]:
    """Write the tests that return whole rows, to go with the YAML's tests of each column."""
    labels = plan.names.labels
    if plan.options.labels_only:
        queries = [
            query
            for leaf in plan.tree.root.named_leaves()
            if (query := _facts_query(plan, leaf, tested(plan, plan.labelled(leaf), labels)))
        ]
        return {f"{labels}__facts": _test(plan, "warn", _FACTS, queries)} if queries else {}
    tests = {}
    for node in plan.nodes:
        model = plan.names.nodes[node]
        rows = tested(plan, plan.relation(node), model)
        if not (node.children or node.rest) and (query := _facts_query(plan, node, rows)):
            tests[f"{model}__facts"] = _test(plan, "warn", _FACTS, [query])
        if checks := _dropped_checks(plan, node):
            rows = tested(plan, plan.read_by(node), labels if plan.incremental else model)
            purpose, query = f"{_DROPPED}\n{_depends_on(model)}", _breaking(plan, rows, checks)
            tests[f"{model}__dropped"] = _test(plan, "error", purpose, [query])
    return tests


def _test(plan: ModelPlan, severity: str, purpose: str, queries: list[Expr]) -> str:
    query = styled(build.union_all(queries), plan.dialect)
    return f"{jinja.config(severity=severity)}\n\n{purpose}\n{_WHOLE_ROWS}\n\n{query}\n"


def _facts_query(plan: ModelPlan, leaf: Node, rows: Relation) -> Expr | None:
    checks = _fact_checks(plan, leaf, rows)
    return _breaking(plan, rows, checks) if checks else None


def _fact_checks(plan: ModelPlan, leaf: Node, rows: Relation | None = None) -> list[ColumnCheck]:
    """Check the constant and always-NULL columns. A withheld constant needs the `rows`."""
    # The models hold rows that a window never counted. Narrow ones keep what held before it.
    windowed = bool(plan.tree.source.learn_where)
    if plan.tree.estimated or (windowed and leaf not in plan.layouts):
        return []
    facts = facts_of(plan.tree, leaf)
    constants, empty = facts.lasting, [] if windowed else facts.always_null
    # A tree from another engine may have keys that this one can't name.
    unread = {c for c in (*constants, *empty) if c.path and not can_read(c, plan.dialect)}
    unread |= {c for c in (*constants, *empty) if c.base in plan.altered(leaf)}
    constants = {c: value for c, value in constants.items() if c not in unread}
    empty = [c for c in empty if c not in unread]
    if layout := plan.layouts.get(leaf):
        constants = _lasting_constants(leaf, layout, constants)
        # The keys of other kinds would change this file whenever any kind gains one.
        empty = [c for c in empty if c.base not in layout.left_out and not (c.path and layout.keys)]
    varying = {c.name: _varies(plan, c, value, rows) for c, value in constants.items()}
    return [
        *(ColumnCheck(name, Problem.VARIES, breach) for name, breach in varying.items() if breach),
        *(ColumnCheck(c.name, Problem.FILLED, is_present(read(c, plan.dialect), c)) for c in empty),
    ]


def _lasting_constants(
    leaf: Node, layout: Layout, constants: dict[Column, Value | None]
) -> dict[Column, Value | None]:
    """Keep those that are no accident of a few rows, and that no rule or YAML test covers."""
    fixed = [c.column for c in plain_conditions(leaf.rule) if len(c.listed) == 1]
    return {
        field.column: next(iter(field.expected.usual), constants[field.column])
        for field in layout.fields
        if field.column in constants
        and field.column not in fixed
        and field.expected.constant
        and not field.output
    }


def _varies(
    plan: ModelPlan, column: Column, value: Value | None, rows: Relation | None
) -> Expr | None:
    dialect = plan.dialect
    if value is not None:
        try:
            return predicate(Condition.equal_to(column, value).complement(), dialect)
        except InputError:
            pass  # This engine can't spell the value, which is no reason to refuse the models.
    if rows is None:
        return None
    # Without the value, no row can be told from the others, so all of them are returned.
    distinct = exp.Count(this=exp.Distinct(expressions=[read(column, dialect)]))
    several = build.at_least(exp.Subquery(this=rows.select([distinct])), 2)
    return build.any_of([is_null(read(column, dialect), column), several])


def _breaking(plan: ModelPlan, rows: Relation, checks: Sequence[ColumnCheck]) -> Expr:
    """Select the rows that break a fact, each with the first column that does."""
    heading = names.unused("broken_column", plan.tree.source.columns)
    broken = build.case((c.breach, build.string(c.column)) for c in checks if c.breach)
    checked = build.subquery(
        rows.select([exp.Star(), build.alias(broken, heading)]), "checked_rows"
    )
    return build.select([exp.Star()], checked, where=build.not_null(build.ref(heading)))
