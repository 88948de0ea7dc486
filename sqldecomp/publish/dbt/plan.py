"""What each dbt model reads, and how it is stored."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.model.conditions import Condition
from sqldecomp.model.rules import Rule, columns_read
from sqldecomp.model.tree import Node, Tree
from sqldecomp.model.values import INSTANTS
from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.origin import Origin
from sqldecomp.publish.models import selects
from sqldecomp.publish.models.names import ModelNames
from sqldecomp.publish.models.options import Options
from sqldecomp.publish.models.plan import Plan
from sqldecomp.sqlgen import build, usersql
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect, get_dialect
from sqldecomp.sqlgen.predicates import meets
from sqldecomp.sqlgen.relation import Relation

# A model is also a file, and its name should not change with the project's target.
_MAX_NAME_BYTES = 63
# dbt adds `__dbt_backup` or `__dbt__cte__`, and cuts names by characters, not bytes.
_DBT_AFFIX_BYTES = 12
# The origin may be a view on views, and users build theirs on ours.
_SPARE_LEVELS = 5
_FIRST_DAY = "0001-01-01"


class Materialization(StrEnum):
    VIEW = "view"
    TABLE = "table"
    INCREMENTAL = "incremental"
    EPHEMERAL = "ephemeral"


def model_names(tree: Tree, dialect: Dialect, options: Options) -> ModelNames:
    prefix = options.prefix
    room = min(dialect.max_name_bytes, _MAX_NAME_BYTES) - _DBT_AFFIX_BYTES
    tight = replace(dialect, max_name_bytes=room, upper_case_names=False)
    if prefix is None:
        prefix = ModelNames.of(tree, tight, None, None).prefix
        prefix = f"t_{prefix}" if prefix[0].isdigit() else prefix
    elif not re.fullmatch(r"[^\W\d]\w*", prefix):
        raise InputError(
            f"--prefix {prefix!r} can't start a dbt model's name; "
            "use letters, digits and underscores, and no digit first"
        )
    return ModelNames.of(tree, tight, prefix, None, options.settings.model_words)


@dataclass(frozen=True, kw_only=True)
class ModelPlan(Plan):
    origin: Origin

    @property
    def materialized(self) -> Materialization | None:
        """None where the project decides."""
        asked = self.options.materialized
        return None if asked is None else Materialization(asked)

    @property
    def incremental(self) -> bool:
        return self.materialized is Materialization.INCREMENTAL

    @property
    def stored(self) -> bool:
        """Tell whether the models are known to hold copies of the rows."""
        return self.incremental or self.materialized is Materialization.TABLE

    @property
    def carried(self) -> Sequence[str]:
        loaded_at = self.deliveries.loaded_at
        return [loaded_at] if loaded_at and self.incremental else []

    @property
    def pinned(self) -> Sequence[str]:
        source = self.tree.source
        window = source.learn_where if self.window else None
        named = usersql.names_in(window, get_dialect(source.dialect)) if window else ()
        return [*super().pinned, *(name for name in self.columns if name.casefold() in named)]

    def config(self, model: str) -> Mapping[str, Any]:
        """Give the dbt settings that the user asks of a model."""
        config: Mapping[str, Any] = self.said(model).model.get("config", {})
        return config

    def has_contract(self, model: str) -> bool:
        contract = self.config(model).get("contract")
        return isinstance(contract, dict) and bool(contract.get("enforced"))

    def altered(self, node: Node) -> Collection[str]:
        return self.layouts[node].altered if node in self.layouts else ()

    def dropped(self, node: Node) -> Mapping[str, Condition]:
        return self.layouts[node].left_out if node in self.layouts else {}

    @cached_property
    def upstream(self) -> dict[Node, Node | None]:
        """The node whose model each one reads, or None for the origin or the base model."""
        if self.incremental:
            return dict.fromkeys(self.nodes)
        limit = self.dialect.max_nested_views
        if self.materialized not in (None, Materialization.VIEW):
            limit = None
        upstream: dict[Node, Node | None] = {}
        depth: dict[Node | None, int] = {None: 0}
        for node in self.nodes:
            parent: Node | None = node.parent if node.parent in depth else self.tree.root
            while parent and not self._can_read(node, parent):
                parent = upstream[parent]
            too_deep = limit is not None and depth[parent] >= limit - _SPARE_LEVELS
            upstream[node] = None if too_deep else parent
            depth[node] = depth[upstream[node]] + 1
        return upstream

    def _can_read(self, node: Node, above: Node) -> bool:
        """Tell whether a model has all the table's columns that one below it selects or tests."""
        offered, own = self.layouts.get(above), self.layouts.get(node)
        if not (offered and selects.changes_columns(offered)):
            return True
        if not (own and selects.changes_columns(own)):
            return False
        return {*(field.base for field in own.fields), *columns_read(node.rule)} <= offered.stored

    def newly_dropped(self, node: Node) -> dict[str, Condition]:
        """The columns that a model leaves out, and the one that it reads still has."""
        above = self.upstream[node]
        gone = self.dropped(above) if above else {}
        return {name: real for name, real in self.dropped(node).items() if name not in gone}

    @property
    def whole(self) -> Node | None:
        """The root, if its model holds every row and column in scope."""
        layout = self.layouts.get(self.tree.root)
        is_changed = layout and selects.changes_columns(layout)
        return None if self.options.labels_only or is_changed else self.tree.root

    @cached_property
    def landed(self) -> Relation:
        """The origin's rows in scope, with any repeats."""
        source = self.tree.source
        table: Expr = jinja.relation(self.origin.call)
        if source.where and re.search(rf"(?i){re.escape(source.table)}\W?\s*\.", source.where):
            # The scope names its table. An alias straight after a ref() breaks `dbt run --empty`.
            alias = exp.TableAlias(this=build.name(source.table))
            table = exp.Subquery(this=build.select([exp.Star()], table), alias=alias)
        rows = Relation.of(source, self.dialect, table)
        if self.stored and self.window:
            # A copy needs all rows, and says so to a table that requires a partition filter.
            named = usersql.names_in(source.learn_where, get_dialect(source.dialect))
            for column in self.tree.columns:
                if not column.path and column.type in INSTANTS and column.name.casefold() in named:
                    value = build.column(column.base)
                    ever = exp.GTE(this=value.copy(), expression=build.string(_FIRST_DAY))
                    rows = rows.narrowed(build.any_of([ever, build.is_null(value)]))
        return rows

    @property
    def window(self) -> Expr | None:
        """The rows that the tree was learnt from, where a table may require such a filter."""
        source = self.tree.source
        if not (source.learn_where and self.dialect.filter_demand):
            return None
        written = get_dialect(source.dialect)
        return exp.Paren(
            this=usersql.embed(source.learn_where, written, self.dialect, "--learn-where")
        )

    @property
    def tested(self) -> list[Expr]:
        """What a row must meet to be tested, apart from being recent."""
        weight = self.tree.source.row_weight
        scope = [build.at_least(build.column(weight), 1)] if weight else []
        return [*scope, self.window] if self.window and not self.stored else scope

    def relation(self, node: Node | None) -> Relation:
        """The rows of a node's model, or with None the origin's rows, without repeats."""
        if node is None:
            return self.deliveries.last(self.landed)
        return Relation(self.dialect, jinja.ref(self.names.nodes[node]))

    def labelled(self, node: Node | None = None) -> Relation:
        """The rows of the model that labels them: all, or those of one node."""
        rows = Relation(self.dialect, jinja.ref(self.names.labels))
        if node is None or node.parent is None:
            return rows
        leaves = [leaf.name for leaf in node.leaves()]
        return rows.narrowed(build.among(build.column(self.label), leaves))

    def read_by(self, node: Node) -> Relation:
        """The node's rows, in what its model reads."""
        if self.incremental:
            return self.labelled(node)
        above = self.upstream[node]
        rule = node.test if above and above is node.parent else node.rule
        if above and node.children and self.tree.root.rest_below:
            rule = tuple(clause for clause in node.rule if clause not in above.rule)
        return _meeting(self.relation(above), rule)

    def raw(self, node: Node) -> Relation:
        """The node's rows, with all of the table's columns."""
        if self.incremental:
            return self.labelled(node)
        return _meeting(self.relation(self.whole), node.rule)


def _meeting(rows: Relation, rule: Rule) -> Relation:
    return rows.narrowed(meets(rule, rows.dialect)) if rule else rows
