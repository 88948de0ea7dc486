"""What differs between two trees: their scope, columns, segments and models."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sqldecomp.maintain.diff.pairing import implies, meaning
from sqldecomp.model.outputs.expectations import Expectations
from sqldecomp.model.outputs.typed import Output
from sqldecomp.model.tree import Node, Tree
from sqldecomp.publish.dbt.plan import model_names
from sqldecomp.publish.models.options import Options
from sqldecomp.publish.models.plan import Plan
from sqldecomp.sqlgen.dialect import get_dialect


@dataclass(frozen=True)
class SourceChange:
    what: str
    """`table`, `query`, `where` or `dialect`."""
    old: str | None
    new: str | None


@dataclass(frozen=True)
class ColumnChange:
    name: str
    change: str
    """`added`, `removed` or `type`."""
    old_type: str | None
    type: str | None


@dataclass(frozen=True, kw_only=True)
class SegmentChange:
    name: str
    """The new name, or the last one of a segment that is gone."""
    changes: list[str]
    """Of `added`, `removed`, `merged`, `split`, `renamed`, `rule`, `columns` and `rows`."""
    old_name: str | None = None
    into: list[str] = field(default_factory=list)
    """The segments that it was merged or split into."""
    old_rows: int | None = None
    rows: int | None = None
    old_where: str | None = None
    where: str | None = None
    columns_added: list[str] = field(default_factory=list)
    columns_removed: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ModelChange:
    name: str
    changes: list[str]
    """Of `added`, `removed`, `renamed`, `rule` and `columns`."""
    old_name: str | None = None


@dataclass(frozen=True, repr=False)
class Changes:
    old: Tree
    new: Tree
    source: list[SourceChange]
    segments: list[SegmentChange]
    columns: list[ColumnChange]
    models: list[ModelChange]

    @property
    def changed(self) -> bool:
        return bool(self.source or self.segments or self.columns or self.models)


def source_changes(old: Tree, new: Tree) -> list[SourceChange]:
    def parts(tree: Tree) -> dict[str, str | None]:
        source = tree.source
        table = ".".join(filter(None, (source.catalog, source.schema, source.table)))
        return {"table": table} | {k: getattr(source, k) for k in ("query", "where", "dialect")}

    before, after = parts(old), parts(new)
    return [SourceChange(k, before[k], after[k]) for k in before if before[k] != after[k]]


def column_changes(old: Tree, new: Tree) -> Iterator[ColumnChange]:
    before, after = _types(old), _types(new)
    for name in after | before:
        was, now = before.get(name), after.get(name)
        if name not in before or name not in after:
            yield ColumnChange(name, "added" if name in after else "removed", was, now)
        elif was and now and was != now:
            yield ColumnChange(name, "type", was, now)


def _types(tree: Tree) -> dict[str, str | None]:
    """List all columns and JSON keys. One that is not in use, or is empty, has no known type."""
    forms: dict[str, set[str]] = {}
    for node in tree.segments:
        for output in node.outputs:
            forms.setdefault(output.counted or "", set()).add(output.form.value)
    types = {
        column.name: " or ".join(sorted(forms.get(column.name, [column.type.value])))
        for column in tree.columns
        if tree.root.tallies[column.name].present
    }
    return dict.fromkeys([*tree.source.columns, *(c.name for c in tree.columns)]) | types


def _filled(node: Node) -> dict[str, None]:
    return {name: None for name, tally in node.tallies.items() if tally.present}


def _narrow_columns(tree: Tree) -> dict[Node, set[object]]:
    """Collect each segment's narrow columns, which stay when it ceases to fill them."""
    expectations = Expectations(tree)
    shown = {column.name: (column.name, column.type) for column in tree.columns if not column.path}
    own: dict[Node, set[object]] = {
        node: {
            *(shown[name] for name in expectations.of(node) if name in shown),
            *(_as_column(output) for output in node.outputs if node.parent or not node.children),
        }
        for node in tree.nodes
    }
    return own | {leaf: own[leaf.parent] for leaf in tree.segments if leaf.rest and leaf.parent}


def _as_column(output: Output) -> Output:
    """Leave out what does not change the column's own values."""
    return replace(output, items=(), counted=None, as_counted=False)


def _columns_changed(was: Node, now: Node) -> tuple[list[str], list[str]]:
    """List the columns that a segment came to fill, and ceased to. An empty one tells nothing."""
    if not (was.rows and now.rows) or now.rest or now.children:
        return [], []
    before, after = _filled(was), _filled(now)
    return [c for c in after if c not in before], [c for c in before if c not in after]


def segment_changes(old: Tree, new: Tree, paired: Mapping[Node, Node]) -> Iterator[SegmentChange]:
    for now in new.nodes:
        was = paired.get(now)
        if was is None:
            if not now.children:
                yield SegmentChange(
                    name=now.name, changes=["added"], rows=now.rows, where=now.where
                )
        elif change := _continued(was, now):
            yield change
    kept = set(paired.values())
    heirs = [
        now
        for now in new.root.named_leaves()
        if (was := paired.get(now)) is None
        or was.children
        or meaning(was.rule) != meaning(now.rule)
    ]
    for was in old.segments:
        if was not in kept:
            into = [now.name for now in heirs if not was.rest and implies(was.rule, now.rule)][:1]
            yield SegmentChange(
                name=was.name,
                changes=["merged" if into else "removed"],
                old_name=was.name,
                into=into,
                old_rows=was.rows,
                old_where=was.where,
            )


def _continued(was: Node, now: Node) -> SegmentChange | None:
    added, removed = _columns_changed(was, now)
    split = bool(now.children) and not was.children
    # A branch's rule and rows follow from those of its segments.
    tests = {
        "added": bool(was.children) and not now.children,
        "split": split,
        "renamed": was.name != now.name,
        "rule": not now.children and meaning(was.rule) != meaning(now.rule),
        "columns": added or removed,
        "rows": not (was.children and now.children) and was.rows != now.rows,
    }
    if not any(tests.values()):
        return None
    return SegmentChange(
        name=now.name,
        changes=[change for change, found in tests.items() if found],
        old_name=was.name,
        into=[leaf.name for leaf in now.leaves()] if split else [],
        old_rows=was.rows,
        rows=now.rows,
        old_where=was.where,
        where=now.where,
        columns_added=added,
        columns_removed=removed,
    )


def model_changes(plans: tuple[Plan, Plan], paired: Mapping[Node, Node]) -> Iterator[ModelChange]:
    """Find the models that come, go, or hold other rows or columns of the same table."""
    old, new = (plan.tree for plan in plans)
    before, after = (plan.names for plan in plans)
    rescoped = _rescoped(old, new)
    changed_columns = column_changes(old, new)
    widened = set(old.source.columns) != set(new.source.columns)
    widened |= any(c.change == "type" and c.name in new.source.columns for c in changed_columns)
    narrow = _narrow_columns(old), _narrow_columns(new)
    exact = not (old.estimated or new.estimated)

    def changed(was: str, now: str, *, rule: bool, columns: bool) -> list[ModelChange]:
        return _changed(was, now, rule=rule or rescoped, columns=columns or widened)

    had = set(plans[0].nodes)
    for now in plans[1].nodes:
        name, was = after.nodes[now], paired.get(now)
        if was is None or was not in had:
            yield ModelChange(name, ["added"])
            continue
        yield from changed(
            before.nodes[was],
            name,
            rule=meaning(was.rule) != meaning(now.rule),
            columns=exact and narrow[0][was] != narrow[1][now],
        )
    kept = {paired.get(now) for now in plans[1].nodes}
    for was, name in before.nodes.items():
        if was in had and was not in kept:
            yield ModelChange(name, ["removed"], name)
    labels = [{(leaf.name, meaning(leaf.rule)) for leaf in t.segments} for t in (old, new)]
    yield from changed(before.labels, after.labels, rule=labels[0] != labels[1], columns=False)


def child_changes(
    plans: tuple[Plan, Plan], paired: Mapping[Node, Node], options: Options
) -> Iterator[ModelChange]:
    """Do the same for the models of --children."""
    old, new = plans
    before, rescoped = _children(old, options), _rescoped(old.tree, new.tree)
    for (now, array), (name, columns) in _children(new, options).items():
        if (was := paired.get(now)) is None or (was, array) not in before:
            yield ModelChange(name, ["added"])
            continue
        old_name, old_columns = before.pop((was, array))
        rule = rescoped or meaning(was.rule) != meaning(now.rule)
        yield from _changed(old_name, name, rule=rule, columns=old_columns != columns)
    yield from (ModelChange(name, ["removed"], name) for name, _ in before.values())


def dbt_plan(tree: Tree, options: Options) -> Plan:
    """Plan dbt's models. A key changes none of their names, and one of the trees may lack it."""
    dialect = get_dialect(options.dialect or tree.source.dialect)
    keyless = replace(options, unique_key=(), loaded_at=None)
    return Plan(tree, dialect, model_names(tree, dialect, options), keyless, tree.source.columns)


def _children(plan: Plan, options: Options) -> dict[tuple[Node, str], tuple[str, object]]:
    """Give each child's name and columns, by its segment and its array."""
    return {
        (node, array.name): (
            name,
            (
                options.unique_key or [*array.parent_fields],
                array.output.single,
                [*map(_as_column, array.output.shown_items)],
            ),
        )
        for name, (node, array) in plan.children.items()
    }


def _rescoped(old: Tree, new: Tree) -> bool:
    return any(change.what != "dialect" for change in source_changes(old, new))


def _changed(was: str, now: str, *, rule: bool, columns: bool) -> list[ModelChange]:
    tests = {"renamed": was != now, "rule": rule, "columns": columns}
    changes = [change for change, found in tests.items() if found]
    return [ModelChange(now, changes, was)] if changes else []
