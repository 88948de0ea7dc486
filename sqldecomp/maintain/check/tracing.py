"""Telling, for each finding, the query for its rows, since when they came, and what they touch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.maintain.finding import Finding
from sqldecomp.maintain.news.typed import Typed, reading, typed_in
from sqldecomp.maintain.periods.window import in_range
from sqldecomp.model.columns import Column
from sqldecomp.model.history import Clock, time_in
from sqldecomp.model.outputs.layout import Child, Field, Layout
from sqldecomp.model.outputs.typed import Output
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import parse
from sqldecomp.prose import moment
from sqldecomp.publish.models import selects
from sqldecomp.publish.models.plan import Plan
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.columns import read
from sqldecomp.sqlgen.predicates import meets
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import render
from sqldecomp.sqlgen.values import as_text

_OF_KEYS = ("new key", "renamed key", "changed type", "vanished key")
_ONLY_NEW_ROWS = (
    *("new kind", "new key", "renamed key", "changed type"),
    *("new value", "constant", "always null"),
)
"""Such a finding's first row tells when it began."""
_DATED = 8
"""So many failures are dated, since each costs one more look at the rows."""
_TESTED = 4
"""So many of an object's columns stand for it in a query."""


@dataclass(frozen=True)
class _Rows:
    query: exp.Select
    names: dict[str, str]
    """What it calls the table's columns, where that differs."""


@dataclass(frozen=True)
class Tracer:
    session: Session
    relation: Relation
    """The checked rows."""
    saved: Tree
    plan: Plan
    """Of today's tree, whose models are the saved ones with what `update` would add."""
    clock: Clock | None
    start: str | None
    """When the window starts."""

    def traced(self, findings: Sequence[Finding]) -> list[Finding]:
        rows = [None if f.query or f.ignored else self._rows(f) for f in findings]
        undated = {
            number: own
            for number, (f, own) in enumerate(zip(findings, rows, strict=True))
            if own and f.failed and f.kind in _ONLY_NEW_ROWS
        }
        firsts = self._first_times(dict([*undated.items()][:_DATED]))
        return [
            replace(
                self._with_models(f),
                since=firsts.get(number) or self._since(f),
                query=render(own.query, self.relation.dialect) if own else f.query,
            )
            for number, (f, own) in enumerate(zip(findings, rows, strict=True))
        ]

    def _since(self, finding: Finding) -> str | None:
        start = finding.during[0]
        return moment(start) if start else self.start if finding.rows else None

    @property
    def _today(self) -> Tree:
        return self.plan.tree

    def _nodes(self, finding: Finding) -> list[Node]:
        return [self._today.node(name) for name in finding.homes]

    def _rows(self, finding: Finding) -> _Rows | None:
        dialect, nodes = self.relation.dialect, self._nodes(finding)
        rules = [exp.Paren(this=meets(node.rule, dialect)) for node in nodes if node.rule]
        rows = self.relation.narrowed(build.any_of(rules)) if rules else self.relation
        if self.clock and any(finding.during):
            rows = rows.narrowed(build.all_of(in_range(self.clock, *finding.during, dialect)))
        if finding.marks is not None:
            return _Rows(rows.select([exp.Star()], finding.marks), {})
        if finding.kind not in _OF_KEYS or not nodes:
            return None
        return self._rows_of_key(finding, nodes[0], rows)

    def _rows_of_key(self, finding: Finding, node: Node, rows: Relation) -> _Rows | None:
        """Select the rows or items with a value that the saved columns leave, or with none."""
        dialect, keys = rows.dialect, self._keys(finding.subjects[:1])
        typed = [own for own in reading(node.outputs, keys) if self._can_read(own)]
        if not typed:
            return None
        within = typed[0].within
        outputs = [own.output for own in typed if own.within == within][:_TESTED]
        filled, empty = ([], outputs) if finding.kind == "vanished key" else (outputs, [])
        if finding.kind == "changed type":
            had = {
                t.output.name: t.output for t in reading(self.saved.node(node.name).outputs, keys)
            }
            firsts = ((o, had[o.name]) for o in outputs if o.name in had and not o.stray)
            empty = [replace(o, form=old.form, spellings=old.spellings) for o, old in firsts]
        fields = [Field(name, name) for name in self._today.source.columns]
        documents = {column.base: column for column in self._today.columns if column.path}
        layout = Layout(fields, outputs=node.outputs, parent_key=fields, documents=documents)
        names, wanted = {}, [*filled, *empty]
        if within:
            child = Child(layout, within)
            source = selects.entries_query(child, rows.select, dialect)
            values = selects.item_values(child.output, wanted, source, dialect)
            names = {f.base: dialect.stored(name) for name, f in child.parent_fields.items()}
            kept: list[Expr] = [*map(selects.by_name, source.expressions)]
        else:
            source, values = rows.select([exp.Star()]), selects.row_values(layout, wanted, dialect)
            kept = build.columns(field.name for field in fields)
        tests = [build.is_null(values.value(output)) for output in empty]
        tests += [build.any_of([build.not_null(values.value(o)) for o in filled])] if filled else []
        query = values.parsed.over(source, kept, "checked")
        return _Rows(query.where(build.all_of(tests), copy=False), names)

    def _can_read(self, typed: Typed) -> bool:
        top, *inner = (*typed.within, typed.output)
        routes = [*(route[1:] for route in top.routes), *(r for o in inner for r in o.routes)]
        return all(json_paths.can_follow(route, self.relation.dialect) for route in routes)

    @cached_property
    def _keys_by_group(self) -> dict[str, str]:
        """Give the key that each counted column's values belong to, where it has a typed column."""
        typed = (own for node in self._today.nodes for own in typed_in(node.outputs))
        keys = {own.output.counted: own.key for own in typed if not own.within}
        counted = (c for c in self._today.columns if c.name in keys)
        return {name: keys[c.name] for c in counted for name in (c.group, c.name)}

    def _keys(self, subjects: Sequence[str]) -> list[str]:
        return [self._keys_by_group.get(name, name) for name in subjects]

    def _first_times(self, found: dict[int, _Rows]) -> dict[int, str]:
        if not (self.clock and found):
            return {}
        time, dialect = self.clock.column, self.relation.dialect

        def first(number: int, rows: _Rows) -> Expr:
            column: Column = replace(time, base=rows.names.get(time.base, time.base))
            least = as_text(exp.Min(this=read(column, dialect)), column, dialect)
            outputs = [
                build.alias(build.number(number), "finding"),
                build.alias(least, "least_time"),
            ]
            return build.select(outputs, build.subquery(rows.query.copy(), "found"))

        query = build.union_all([first(number, rows) for number, rows in found.items()])
        texts = {
            int(number): text for number, text in self.session.fetch(query) if text is not None
        }
        times = {number: time_in(parse(time.type, str(text))) for number, text in texts.items()}
        return {number: moment(found[0]) for number, found in times.items() if found}

    def _with_models(self, finding: Finding) -> Finding:
        if finding.ignored:
            return finding
        nodes = self._nodes(finding)
        if finding.kind == "volume":
            nodes = [*self._today.root.named_leaves()]
        elif not nodes and finding.column:
            nodes = [leaf for leaf in self._today.segments if any(self._touched(leaf, finding))]
        touched = [both for node in nodes for both in self._touched(node, finding)]
        models = [model for model, _ in touched] or [self.plan.names.nodes[node] for node in nodes]
        return replace(
            finding,
            segments=finding.homes,
            models=tuple(dict.fromkeys(models)),
            columns=tuple(dict.fromkeys(column for _, column in touched)),
        )

    def _touched(self, node: Node, finding: Finding) -> Iterator[tuple[str, str]]:
        """Yield the models of a node that have the finding's columns, each with one of those."""
        if finding.kind == "unread" or not finding.subjects:
            return  # This spares laying out the models, which is slow.
        plan, keys = self.plan, self._keys(finding.subjects)
        layout = plan.layouts.get(node) or plan.whole_layout()
        shown: dict[Output | None, str] = {field.output: field.name for field in layout.keys}
        for field in layout.fields:
            if not (field.output or field.is_document) and field.base in keys:
                yield plan.names.nodes[node], field.name
        for typed in reading(layout.outputs, keys):
            if not typed.within and typed.output in shown:
                yield plan.names.nodes[node], shown[typed.output]
            elif typed.within and not typed.output.hidden:
                yield plan.names.child(node, Child(layout, typed.within)), typed.output.name
