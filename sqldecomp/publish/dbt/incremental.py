"""Incremental models: a base that labels the origin's new rows, and the others, which read it.

Each model reads from its own last row on, less the look-back, and a pre-hook deletes the rows that
dbt's strategy would not replace. Each row holds a digest of the SQL that made it. A model that has
no row with today's digest reads everything again, which is all that an `update` needs.
"""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from sqlglot import exp

from sqldecomp.model import names
from sqldecomp.model.outputs.typed import Output
from sqldecomp.model.tree import Node
from sqldecomp.model.values import Type
from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.loading import LoadColumn, spelled
from sqldecomp.publish.dbt.plan import ModelPlan
from sqldecomp.publish.dbt.text.style import styled
from sqldecomp.publish.models.selects import Rows
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.relation import Relation
from sqldecomp.sqlgen.render import fill, render

Model = tuple[dict[str, object], exp.Select]
"""A model's settings and its query."""

_BASE = "base"
_START = """
    {%- if not is_incremental() %}{{ return(none) }}{% endif %}
    {%- set columns = adapter.get_columns_in_relation(this) | map(attribute='name') %}
    {%- set columns = columns | map('lower') | list %}
    {%- if <version> not in columns or loaded_at | trim('"`') | lower not in columns %}
        {{ return(none) }}
    {%- endif %}
    {%- set query %}
<query>
    {%- endset %}
    {{ return(run_query(query).rows[0][0]) }}
"""
_IS_NEW = """
    {%- set start = <start>(version, loaded_at) %}
    {%- if start is none %}1 = 1{% else %}<since>{% endif %}
"""
_SEGMENTS = """'{{ segments | join("', '") }}'"""
_CLEAR = """
    {%- if is_incremental() and not flags.EMPTY %}
        {%- set start = <start>(version, loaded_at) %}
        {%- if start is none %}
<all>
        {%- else %}
<some>
        {%- endif %}
    {%- endif %}
"""
# Under a contract dbt changes no column's type, and an old one would round the new values.
_CHECK_COLUMNS = """
    {%- if model.contract.enforced %}
        {%- set wanted = get_column_schema_from_query(get_empty_schema_sql(model.columns)) %}
        {%- set wanted = format_columns(wanted) | map(attribute='formatted') | list %}
        {%- set no_rows = get_empty_subquery_sql('select * from ' ~ this) %}
        {%- set held = get_column_schema_from_query(no_rows) %}
        {%- set stale = format_columns(held) | rejectattr('formatted', 'in', wanted) | list %}
        {%- if stale %}
            {%- do exceptions.raise_compiler_error(
                'The contract has changed for ' ~ stale | join(', ', 'name')
                ~ '; run dbt build --full-refresh --select ' ~ model.name
            ) %}
        {%- endif %}
    {%- endif %}
"""


def base_model(plan: ModelPlan, hooks: Sequence[str]) -> Model:
    loaded_at, key = _load_column(plan).name, [part.name for part in plan.deliveries.key]
    hooks = [*hooks, _call(plan, "clear_base", _BASE)]
    new = plan.landed.narrowed(jinja.template(_call(plan, "is_new", _BASE)))
    query = _with_version(plan, _labelling(plan, new), _BASE)
    return _settings(plan, hooks, loaded_at, key, labelled=True), query


def _labelling(plan: ModelPlan, rows: Relation) -> exp.Select:
    return plan.deliveries.select(rows, [plan.segment_label()])


def node_model(plan: ModelPlan, node: Node) -> Model:
    layout = plan.layouts.get(node)
    own = {field.base: field.name for field in layout.fields if not field.output} if layout else {}
    typed = [field.output for field in layout.keys if field.output] if layout else []
    return _from_base(plan, node, partial(plan.node_query, node), typed, own, is_child=False)


def child_model(plan: ModelPlan, name: str) -> Model:
    node, child = plan.children[name]
    own = {f.base: plan.dialect.stored(n) for n, f in child.parent_fields.items() if not f.output}
    select = partial(plan.child_query, name)
    return _from_base(plan, node, select, child.output.items, own, is_child=True)


def _storable(plan: ModelPlan, query: exp.Select, typed: Sequence[Output]) -> exp.Select:
    """Make text of the typed columns that hold JSON, where no table can."""
    if template := plan.dialect.dbt.get("stored_json"):
        json = {output.name for output in typed if output.form.is_json}
        for column in (column for column in query.expressions if column.alias in json):
            column.set("this", fill(template, plan.dialect, value=column.this))
    return query


def _from_base(
    plan: ModelPlan,
    node: Node,
    select: Callable[[Rows], exp.Select],
    typed: Sequence[Output],
    own_names: Mapping[str, str],
    *,
    is_child: bool,
) -> Model:
    """Build a model on the node's rows in the base. It may have `own_names` for their columns."""
    dialect, stored = plan.dialect, plan.deliveries.columns

    def query(rows: Relation) -> exp.Select:
        # A star would bring the base model's label and version along.
        selected = select(lambda wanted: rows.select(_without_star(wanted, stored)))
        return _storable(plan, selected, typed)

    version = _digest(plan, query(plan.labelled(node)))
    in_base = [_load_column(plan).name, *(part.name for part in plan.deliveries.key)]
    loaded_at, *key = (own_names.get(name, name) for name in in_base)
    timed = {"loaded_at": spelled(loaded_at, dialect)} if loaded_at != in_base[0] else {}
    keyed: dict[str, object] = {}
    if key != in_base[1:]:
        keyed["key"] = [spelled(name, dialect) for name in key]
    leaves = [leaf.name for leaf in node.leaves()]
    # The macro escapes nothing. Without the names it deletes more, which is only slower.
    if key and not is_child and all(map(str.isidentifier, leaves)):
        keyed["segments"] = leaves
    clear = _call(plan, "clear", version, **timed, **keyed)
    settings = _settings(plan, [clear], loaded_at, key, is_child=is_child)
    new = plan.labelled(node).narrowed(jinja.template(_call(plan, "is_new", version, **timed)))
    return settings, _with_version(plan, query(new), version)


def _without_star(wanted: Sequence[Expr], columns: Sequence[str]) -> list[Expr]:
    listed = (build.columns(columns) if isinstance(e, exp.Star) else [e] for e in wanted)
    return [expression for some in listed for expression in some]


def _digest(plan: ModelPlan, query: Expr) -> str:
    return names.digest(render(query, plan.dialect))


def version_column(plan: ModelPlan) -> str:
    return plan.dialect.stored(names.unused("_model_version", plan.columns))


def _with_version(plan: ModelPlan, query: exp.Select, version: str) -> exp.Select:
    text = build.cast(jinja.template(_call(plan, "version", version)), exp.DType.TEXT)
    return query.select(build.alias(text, version_column(plan)), copy=False)


def _call(plan: ModelPlan, macro: str, *arguments: object, **named: object) -> str:
    return jinja.output(jinja.call(plan.names.shared(macro), *arguments, **named))


def _load_column(plan: ModelPlan) -> LoadColumn:
    column = LoadColumn.of(plan)
    assert column, "incremental models need --loaded-at"
    return column


def _settings(
    plan: ModelPlan,
    hooks: Sequence[str],
    loaded_at: str,
    key: Sequence[str],
    *,
    is_child: bool = False,
    labelled: bool = False,
) -> dict[str, object]:
    profile, column = plan.dialect.dbt, _load_column(plan)
    time, *parts = (spelled(name, plan.dialect) for name in (loaded_at, *key))
    strategy = profile.get("strategy", "delete+insert")
    settings: dict[str, object] = {"materialized": "incremental", "incremental_strategy": strategy}
    if strategy == "merge" and (is_child or not key):
        settings["incremental_strategy"] = "append"  # A merge needs a key for each row.
    else:
        settings["unique_key"] = parts or [time]
    settings["on_schema_change"] = "sync_all_columns"
    known = {"loaded_at": time} | ({"key": ", ".join(parts)} if key else {})
    if column.is_time:
        known |= {"time": time, "type": _TIME_TYPES[column.type]}
    if labelled:
        known["segment"] = spelled(plan.label, plan.dialect)
    for name, value in profile.get("storage", {}).items():
        with suppress(KeyError):
            settings[name] = _with_columns(value, known)
    return settings | {"pre_hook": list(hooks) if len(hooks) > 1 else hooks[0]}


_TIME_TYPES = {Type.DATE: "date", Type.TIMESTAMP: "datetime", Type.TIMESTAMPTZ: "timestamp"}


def _with_columns(setting: Any, known: Mapping[str, str]) -> Any:
    """Fill in a profile's setting. What names a column that the model lacks is left out."""
    if isinstance(setting, dict):
        return {name: _with_columns(value, known) for name, value in setting.items()}
    if isinstance(setting, str):
        return re.sub(r":(\w+)", lambda hole: known[hole[1]], setting)
    if not isinstance(setting, list):
        return setting
    entries = []
    for entry in setting:
        with suppress(KeyError):
            entries.append(_with_columns(entry, known))
    if not entries:
        raise KeyError(setting)
    return entries


def macros(plan: ModelPlan) -> list[str]:
    """Write the macros that incremental models call."""
    if not plan.incremental:
        return []
    column, dialect, named = _load_column(plan), plan.dialect, plan.names.shared
    key = [spelled(part.name, dialect) for part in plan.deliveries.key]
    usual = f"version, loaded_at={spelled(column.name, dialect)!r}"
    own, version = jinja.hole("loaded_at"), version_column(plan)
    current = build.same(build.ref(version), jinja.hole(f"{named('version')}(version)"))
    last = build.select(
        [column.start(own.copy(), column.lookback)], jinja.relation("this"), where=current
    )
    start = jinja.filled(_START, version=repr(version.lower()), query=_indented(plan, last, 8))
    since = styled(column.since(build.column(column.name)), dialect)

    # The origin may have let old rows go, and a plain build must not lose them.
    def held_by(rows: Relation) -> Expr:
        first = rows.select([exp.Min(this=build.column(column.name))])
        return exp.GTE(this=own.copy(), expression=exp.Subquery(this=first))

    own_key = [jinja.hole(f"key[{place}]") for place in range(len(key))]
    keyless = build.any_of([build.is_null(part.copy()) for part in own_key])
    recent = _delete(plan, column.since(own.copy()))
    unreplaced = [column.since(own.copy()), *([keyless] if key else [])]
    in_place = _delete(plan, build.all_of([test.copy() for test in unreplaced]))
    read_again = held_by(plan.landed.narrowed(column.since(build.column(column.name))))
    from_origin = _delete(plan, build.all_of([*unreplaced, read_again]))
    from_base = recent
    if key:
        moved = _delete(plan, _replaced(plan, own_key, elsewhere=True))
        replaced = _delete(plan, _replaced(plan, own_key, elsewhere=False))
        own_rows, items = (
            textwrap.indent("\n".join(both), "    ")
            for both in ((in_place, moved), (recent, replaced))
        )
        from_base = "\n".join(
            ["{%- if segments %}", own_rows, "{%- else %}", items, "{%- endif %}"]
        )

    checks = _contract_macros(plan)
    first_steps = f"{{%- do {named('check_columns')}() %}}\n" if checks else ""

    def clear(all_rows: Expr, some_rows: str) -> str:
        parts = {"all": first_steps + _delete(plan, all_rows), "some": some_rows}
        indented = {name: textwrap.indent(text, " " * 12) for name, text in parts.items()}
        return jinja.filled(_CLEAR, start=named("start"), **indented)

    keyed = f"{usual}, key={key!r}" if key else usual
    return [
        # A base that reads everything again may find other rows, so all models follow it.
        jinja.macro(
            f"{named('version')}(own)",
            "Names the SQL that makes a model's rows: the base model's, and then its own.",
            f"    '{_digest(plan, _labelling(plan, plan.landed))}-{{{{ own }}}}'",
        ),
        jinja.macro(
            f"{named('start')}({usual})",
            "Gives the value from which a model reads on, or none if its SQL is new.",
            start,
        ),
        jinja.macro(
            f"{named('is_new')}({usual})",
            "Is true of the rows that a model reads in this build.",
            jinja.filled(_IS_NEW, start=named("start"), since=since),
        ),
        jinja.macro(
            f"{named('clear_base')}({keyed})",
            "Deletes what the base model reads again, unless its strategy replaces that.",
            clear(exp.or_(held_by(plan.landed), build.is_null(own.copy())), from_origin),
        ),
        jinja.macro(
            f"{named('clear')}({keyed}{', segments=none' if key else ''})",
            "Does so in any other model. A repeat may have left its segment, or lost items.",
            clear(exp.true(), from_base),
        ),
        *checks,
    ]


def _contract_macros(plan: ModelPlan) -> list[str]:
    if not any(map(plan.has_contract, plan.models)):
        return []
    purpose = "Stops if a model's table has a column that its contract lacks, or types otherwise."
    return [jinja.macro(f"{plan.names.shared('check_columns')}()", purpose, _CHECK_COLUMNS)]


def _replaced(plan: ModelPlan, own_key: Sequence[Expr], *, elsewhere: bool) -> Expr:
    """Test whether a row's key is among the base model's new rows, or those of other segments."""
    column, key = _load_column(plan), [part.column for part in plan.deliveries.key]
    new = plan.labelled().narrowed(column.since(build.column(column.name)))
    if elsewhere:
        label = exp.Tag(this=build.column(plan.label), prefix="", postfix=" NOT")
        new = new.narrowed(exp.In(this=label, expressions=[jinja.template(_SEGMENTS)]))
    own = [part.copy() for part in own_key]
    if len(key) == 1 or plan.dialect.dbt.get("deletes_by_tuples"):
        subject = own[0] if len(key) == 1 else exp.Tuple(expressions=own)
        return exp.In(this=subject, query=exp.Subquery(this=new.select(key)))
    # Engines name the table of a DELETE in different ways, so its columns stay bare.
    aliases = [f"_new_key_{place}" for place in range(len(key))]
    keys = build.subquery(new.select([*map(build.alias, key, aliases)]), "new_keys")
    equal = build.all_of([*map(build.same, build.refs(aliases), own)])
    return exp.Exists(this=build.select([build.number(1)], keys, where=equal))


def _delete(plan: ModelPlan, rows: Expr) -> str:
    """Run a DELETE from inside a macro, since not every adapter takes two in one hook."""
    statement = exp.Delete(this=jinja.relation("this"), where=exp.Where(this=rows))
    return f"{{%- call statement() %}}\n{_indented(plan, statement, 4)}\n{{%- endcall %}}"


def _indented(plan: ModelPlan, statement: Expr, spaces: int) -> str:
    return textwrap.indent(styled(statement, plan.dialect), " " * spaces)


def notes(plan: ModelPlan) -> list[str]:
    if not plan.incremental:
        return []
    name, tree = _load_column(plan).name, plan.tree
    if name in tree.root.tallies and tree.root.tallies[name].present < tree.rows:
        return [f"Some rows have no {name}. Such rows arrive only when a model is built in full."]
    return []
