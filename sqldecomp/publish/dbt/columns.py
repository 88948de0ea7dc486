"""The YAML of a narrow model's columns. It holds no figure that changes as the table grows."""

import functools
import re
from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.documents import casts
from sqldecomp.model.outputs.layout import Child, Field, Layout
from sqldecomp.model.outputs.naming import POSITION
from sqldecomp.model.outputs.typed import Form, Output
from sqldecomp.model.personal.column_names import says_personal
from sqldecomp.model.tree import Expectation, Tree
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.publish.dbt import incremental, jinja
from sqldecomp.publish.dbt.loading import spelled
from sqldecomp.publish.dbt.plan import ModelPlan
from sqldecomp.publish.text import code_span
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.columns import holds_enum
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import render

Entry = dict[str, object]
# dbt pastes these names and values into SQL unescaped, after rendering them as Jinja.
_SAFE_NAME = re.compile(r"[\w .#@^~-]+")
_SAFE_VALUE = re.compile(r"[\w .,:/+@#&*=<>?!|-]*")
_AS_STORED = "As it is stored."


def segment_columns(plan: ModelPlan, layout: Layout) -> list[Entry]:
    return [_column(plan, field) for field in layout.fields]


def is_safe(entry: Entry) -> bool:
    return bool(_SAFE_NAME.fullmatch(str(entry["name"])))


def label_column(plan: ModelPlan) -> Entry:
    label = _entry(_stored_name(plan, plan.label), _data_type(plan, Form.TEXT))
    return label | {"description": "The name of the row's segment."}


def version_column(plan: ModelPlan) -> Entry:
    version = _entry({"name": incremental.version_column(plan)}, _data_type(plan, Form.TEXT))
    return version | {"description": "Names the SQL that made the row."}


def child_columns(plan: ModelPlan, child: Child) -> list[Entry]:
    entries: list[Entry] = []
    for name, field in child.parent_fields.items():
        what = f"The parent's {'key' if field.expected.key else 'column'} {_code(field.name)}."
        entries.append(
            _entry({"name": name}, _field_type(plan, field), [what], _is_personal(plan, field))
        )
    for name, holder in zip(child.places, child.chain, strict=True):
        within = "its array" if holder is child.output else _code(holder.name)
        if holder.form is Form.ARRAY:
            type, text = _place_type(plan), f"The item's place in {within}, from 1."
        else:
            type, text = _data_type(plan, Form.TEXT), f"The key in {_code(holder.name)}."
        entries.append(_entry({"name": name}, type, [text]))
    above = [key for holder in child.chain for key in holder.key][1:]
    for item in child.output.shown_items:
        where = f"the item's {_code('.'.join(item.key))}" if item.key else "the item itself"
        text = f"{_type_words(item.form)}, from {where}."
        personal = _is_personal_key(item, [*above, *item.key])
        entries.append(_entry({"name": item.name}, _data_type(plan, item.form), [text], personal))
    return entries


def _entry(
    name: Entry, data_type: str | None, sentences: Sequence[str] = (), personal: bool = False
) -> Entry:
    entry = name | ({"data_type": data_type} if data_type else {})
    entry |= {"description": jinja.escape(" ".join(sentences))} if sentences else {}
    return entry | {"config": {"meta": {"contains_pii": True}}} if personal else entry


def _stored_name(plan: ModelPlan, name: str) -> Entry:
    return {"name": name} if spelled(name, plan.dialect) == name else {"name": name, "quote": True}


def _typed(plan: ModelPlan, field: Field) -> Output | None:
    """Give a field's JSON key, even if that is the unique key, which is read beforehand."""
    inside = (part.output for part in plan.deliveries.key if part.name == field.base)
    return field.output or next(inside, None)


def _is_personal(plan: ModelPlan, field: Field) -> bool:
    """Tell whether a column is personal. A document is if any of its keys is."""
    if output := _typed(plan, field):
        return _is_personal_key(output, output.key[1:])
    if field.is_document:
        return field.base in _personal_documents(plan.tree)
    numeric = bool(field.column and field.column.type in NUMBERS)
    is_flag = field.column and field.column.type in (Type.BOOLEAN, Type.TIMESTAMPTZ)
    return not is_flag and says_personal(field.base, numeric=numeric)


def _is_personal_key(output: Output, path: Sequence[str]) -> bool:
    if output.form in (Form.BOOLEAN, Form.TIMESTAMPTZ):
        return False
    inside = (_is_personal_key(item, [*path, *item.key]) for item in output.items)
    return says_personal(".".join(path), numeric=output.form.json_type == "number") or any(inside)


def _personal_documents(tree: Tree) -> set[str]:
    outputs = {output.key: output for node in tree.nodes for output in node.outputs}
    found: set[str] = set()
    for (base, *path), output in outputs.items():
        if base not in found and _is_personal_key(output, path):
            found.add(base)
    return found


def _column(plan: ModelPlan, field: Field) -> Entry:
    column, expected, output = field.column, field.expected, _typed(plan, field)
    name: Entry = {"name": field.name} if field.output else _stored_name(plan, field.name)
    if output and not field.output:
        sentences = [f"The unique key, from {_code('.'.join(output.key))}."]
    elif output:
        first = f"{_type_words(output.form)}, from {_code('.'.join(output.key))}."
        sentences = [first, *_sentences(expected)]
    elif column is None:
        sentences = ["The whole document, as it is stored." if field.is_document else _AS_STORED]
    else:
        first = _AS_STORED if column.nested else f"{column.type.capitalize()}."
        first = f"{_type_words(field.read_as[0])}." if field.read_as else first
        sentences = [first, *_sentences(expected)]
    entry = _entry(name, _field_type(plan, field), sentences, _is_personal(plan, field))
    if not plan.options.column_tests:
        return entry
    tests = [_warning(plan, "not_null")] if expected.not_null else []
    tests += [_warning(plan, "unique")] if expected.unique else []
    values = [value.text for value in expected.usual]
    # A value that --null names is stored, and so would be one more.
    comparable = field.output or not (column is None or column.nulls or holds_enum(column))
    if expected.complete and comparable and all(map(_SAFE_VALUE.fullmatch, values)):
        tests.append(_warning(plan, "accepted_values", values=values))
    return entry | {"data_tests": tests} if tests else entry


def _sentences(expected: Expectation) -> list[str]:
    if expected.constant and len(expected.usual) == 1:
        return [f"Always {_code(expected.usual[0].text)}."]
    presence = "Always filled." if expected.not_null else "May be NULL."
    if expected.filled:
        # The figure is held between 10 and 90.
        beyond = {10: " or fewer", 90: " or more"}.get(expected.filled, "")
        presence = f"Filled in about {expected.filled}% of the rows{beyond}."
    sentences = [presence] + ["Unique."] * expected.unique
    if expected.usual:
        values = ", ".join(_code(value.text) for value in expected.usual)
        sentences.append(f"{'Values' if expected.complete else 'Usual values'}: {values}.")
    return sentences


def _warning(plan: ModelPlan, test: str, **arguments: object) -> Entry:
    config = {"severity": "warn"}
    if scope := plan.tested:
        config["where"] = jinja.escape(render(build.all_of(scope), plan.dialect))
    return {test: ({"arguments": arguments} if arguments else {}) | {"config": config}}


def _field_type(plan: ModelPlan, field: Field) -> str | None:
    if output := _typed(plan, field):
        return _data_type(plan, output.form)
    if field.read_as:
        return _data_type(plan, field.read_as[0])
    # A document's keys know its type. No type is known on another engine than the tree's.
    known = (column.engine_type for column in plan.tree.columns if column.base == field.base)
    same = plan.tree.source.dialect == plan.dialect.name
    return jinja.escape(next(known, "")) if same else None


def _place_type(plan: ModelPlan) -> str | None:
    return plan.dialect.dbt.get("data_types", {}).get(POSITION) or _data_type(plan, Form.INTEGER)


def _data_type(plan: ModelPlan, form: Form) -> str | None:
    is_text = form.is_json and plan.incremental and "stored_json" in plan.dialect.dbt
    same = {Form.ROUNDED: Form.NUMBER, Form.ARRAY: Form.JSON}.get(form, form)
    return _type_of(Form.TEXT if is_text else same, plan.dialect)


@functools.cache
def _type_of(form: Form, dialect: Dialect) -> str | None:
    """Read the type off the cast that makes it, unless the profile names it."""
    listed: str | None = dialect.dbt.get("data_types", {}).get(form)
    if listed or form.is_json:
        return listed
    value = casts.cast(build.ref("document"), form, dialect)
    while isinstance(value, exp.Case):
        value = value.args["ifs"][0].args["true"]
    if form in (Form.TEXT, Form.BOOLEAN):
        value = build.cast(value, exp.DType.TEXT if form is Form.TEXT else exp.DType.BOOLEAN)
    if not isinstance(value, exp.Cast):
        return None
    written = value.to.sql(dialect.syntax)
    # A name in mixed case, such as Nullable(String), is known in no other.
    return written.lower() if written.isupper() else written


def _type_words(form: Form) -> str:
    words = {Form.BIG_INTEGER: "integer", Form.LONG_DECIMAL: "decimal"}.get(form, form.words)
    return words[0].upper() + words[1:]


def _code(text: str) -> str:
    return code_span(text if text.strip() else f"'{text}'")
