"""Which models a tree becomes, with their names and columns, as views or in dbt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.model import names
from sqldecomp.model.outputs.layout import Child, Field, Layout, narrow_layouts
from sqldecomp.model.tree import Expectation, Node, Tree
from sqldecomp.prose import listing
from sqldecomp.publish.models import selects
from sqldecomp.publish.models.deliveries import Deliveries
from sqldecomp.publish.models.names import ModelNames
from sqldecomp.publish.models.options import Options
from sqldecomp.publish.models.selects import Rows
from sqldecomp.publish.settings.matching import stripped
from sqldecomp.publish.settings.shaping import Said, Shaper
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.json_paths import bound_late, can_follow
from sqldecomp.sqlgen.predicates import route
from sqldecomp.sqlgen.relation import Relation


class _Shaped(NamedTuple):
    layouts: dict[Node, Layout]
    shaper: Shaper


@dataclass(frozen=True)
class Plan:
    tree: Tree
    dialect: Dialect
    names: ModelNames
    options: Options
    columns: Sequence[str]
    """The table's."""

    @staticmethod
    def of(
        tree: Tree,
        dialect: Dialect,
        options: Options,
        table: str | None = None,
        columns: Sequence[str] | None = None,
    ) -> "Plan":
        """Plan views. Another `table` may stand in for the tree's, and have other `columns`."""
        named = ModelNames.of(tree, dialect, options.prefix, table, options.settings.model_words)
        return Plan(tree, dialect, named, options, columns or tree.source.columns)

    @cached_property
    def deliveries(self) -> Deliveries:
        return Deliveries.of(self.tree, self.columns, self.options, self.dialect)

    @property
    def nodes(self) -> list[Node]:
        """List those that get a model."""
        skipped = self.options.segments_only
        nodes = [n for n in self.tree.nodes if not (skipped and n.parent and n.children)]
        return [] if self.options.labels_only else nodes

    @property
    def models(self) -> list[str]:
        return [*(self.names.nodes[node] for node in self.nodes), *self.children, self.names.labels]

    @property
    def label(self) -> str:
        """Name the column that holds each row's segment."""
        return self.dialect.stored(names.unused("segment", self.deliveries.columns))

    @cached_property
    def layouts(self) -> dict[Node, Layout]:
        """Give the columns of each segment and branch, if they are narrow or were changed."""
        layouts = self._shaped.layouts
        return {node: layouts[node] for node in self.nodes if node in layouts}

    def whole_layout(self) -> Layout:
        """Lay out a model that has the table's columns as they are."""
        counted = {c.base: c for c in self.tree.columns if not c.path}
        documents = self.tree.source.documents
        return Layout(
            [
                Field(n, n, counted.get(n), is_document=n in documents)
                for n in self.deliveries.columns
            ]
        )

    def said(self, model: str) -> Said:
        """Give what the settings say of a model."""
        node, child = self.children.get(model, (None, None))
        key = (self.names.nodes[node], child.name) if node and child else (model, "")
        return self._shaped.shaper.said[key]

    def check_settings(self) -> list[str]:
        """Refuse a name in them that fits nothing, and give notes on such globs."""
        hint = "" if self.options.is_narrow else " Keys have columns only with --narrow."
        return self._shaped.shaper.matcher.finish(hint)

    @cached_property
    def _shaped(self) -> "_Shaped":
        """Apply the settings to all nodes, since they may name one that gets no model today."""
        options, tree, whole = self.options, self.tree, self.whole_layout()
        narrow: dict[Node, Layout] = {}
        if options.is_narrow:
            readable = partial(can_follow, dialect=self.dialect)
            found = narrow_layouts(
                tree, self.columns, readable, shared_children=options.shared_children
            )
            narrow = {node: self._keyed(layout) for node, layout in found.items()}
        key = {part.name: part.output.key if part.output else () for part in self.deliveries.key}
        shaper = Shaper(options.settings, [whole, *narrow.values()], key, self.pinned, self.dialect)
        short = stripped([n.name for n in tree.nodes], options.settings.model_words, bare=False)
        layouts = {}
        with options.settings.blamed():
            for node in tree.nodes:
                known = [self.names.nodes[node], node.name, short.get(node.name, node.name)]
                is_read = bool(node.children) and not node.parent
                layout = shaper.shaped(known, narrow.get(node, whole), fixed=is_read)
                if node in narrow or layout.altered:
                    layouts[node] = layout
            shaper.shaped(
                [self.names.labels, names.LABELS_NAME], whole, fixed=True, own=[self.label]
            )
        return _Shaped(layouts, shaper)

    @cached_property
    def children(self) -> dict[str, tuple[Node, Child]]:
        """Give each child and its node, by the name of its model."""
        return {
            self.names.child(node, array): (node, array)
            for node, layout in self.layouts.items()
            for array in (layout.children if self.options.has_children else ())
        }

    @property
    def carried(self) -> Sequence[str]:
        """List the table's columns that each child needs beside its parent's key."""
        return ()

    @property
    def pinned(self) -> Sequence[str]:
        """List the table's columns that are read by their own names in every model."""
        return [*filter(None, [self.deliveries.loaded_at, self.tree.source.row_weight])]

    def _keyed(self, layout: Layout) -> Layout:
        """Give a layout the key and the time of loading, as its rows have them already."""
        key, loaded_at = self.deliveries.key, self.deliveries.loaded_at
        read = {part.output.key: part.name for part in key if part.output}
        fields: dict[str, Field] = {}
        for field in layout.fields:
            if field.output and (name := read.get(field.output.key)):
                fields.setdefault(name, Field(name, name))
            else:
                fields[field.name] = field
        needed = dict.fromkeys([*(part.name for part in key), *filter(None, [loaded_at])])
        stored = {field.base for field in fields.values() if not field.output}
        listed = [*(Field(name, name) for name in needed if name not in stored), *fields.values()]
        own = {field.base: field for field in listed if not field.output}
        parent_key = [replace(own[part.name], expected=Expectation(key=True)) for part in key]
        parent_key = parent_key or [*layout.parent_key]
        parent_key += [
            own[n] for n in self.carried if all(f.name != own[n].name for f in parent_key)
        ]
        left_out = {name: real for name, real in layout.left_out.items() if name not in needed}
        return replace(layout, fields=listed, left_out=left_out, parent_key=parent_key)

    def node_query(self, node: Node, rows: Rows) -> exp.Select:
        layout = self.layouts.get(node)
        query = selects.segment_query(layout, rows, self.dialect) if layout else rows([exp.Star()])
        below = query.args["from_"].this.this
        # The rows without their repeats need no `SELECT *` around them.
        adds_nothing = query.is_star and not query.args.get("where")
        return below if adds_nothing and isinstance(below, exp.Select) and below.ctes else query

    def child_query(self, name: str, rows: Rows) -> exp.Select:
        """Select a child's rows from the raw `rows` of its segment."""
        return selects.child_query(self.children[name][1], rows, self.dialect)

    def segment_label(self) -> Expr:
        labels: dict[Node, Expr] = {leaf: build.string(leaf.name) for leaf in self.tree.segments}
        return build.named(route(self.tree.root, labels, self.dialect), self.label)

    def flat_queries(self, table: Relation) -> dict[str, Expr]:
        """Build each model's query, by name. All read the table, since engines limit nesting."""
        self.check_settings()
        rows = self.deliveries.last(table)
        queries: dict[str, Expr] = {
            self.names.nodes[node]: self.node_query(node, partial(rows.select, rule=node.rule))
            for node in self.nodes
        }
        for name, (node, _) in self.children.items():
            queries[name] = self.child_query(name, partial(rows.select, rule=node.rule))
        return queries | {self.names.labels: rows.select([exp.Star(), self.segment_label()])}

    @property
    def notes(self) -> list[str]:
        notes, tree = [*self.deliveries.notes, *self.check_settings()], self.tree
        typeless = not any(node.outputs for node in tree.nodes)
        if self.options.is_narrow and typeless and any(c.path for c in tree.columns):
            notes.append(
                "This tree does not know its JSON keys' types; run update to make columns of them."
            )
        elif self.options.has_children and not self.children:
            notes.append("No segment has an array in an opened document, so none has a child.")
        return notes

    def unread_late(self, dialect: Dialect) -> list[str]:
        """Note the keys that narrow models lack because they bind late on this engine."""
        late = bound_late(dialect)
        outputs = (output for node in self.layouts for output in node.outputs)
        routes = {(o.counted or o.name, route[1:]) for o in outputs for route in o.routes}
        unread = sorted(
            {k for k, r in routes if can_follow(r, dialect) and not can_follow(r, late)}
        )
        note = f"{late.title} can't read {listing(unread)}, which stay in the JSON."
        return [note] if unread else []


def refuse_long_view(name: str, text: str, dialect: Dialect) -> None:
    if (most := dialect.max_view_characters) and len(text) > most:
        raise InputError(
            f"the view {name} has {len(text):,} characters of SQL, and {dialect.title} takes "
            f"{most:,}; use dbt --materialized table, or split with --exclude for some keys"
        )
