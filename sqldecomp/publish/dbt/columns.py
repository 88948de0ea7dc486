"""The YAML of a narrow model's columns. It holds no figure that changes as the table grows."""

import re
from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.model.columns import Form
from sqldecomp.model.outputs.layout import Field, Layout
from sqldecomp.model.outputs.naming import POSITION
from sqldecomp.model.tree import Expectation
from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.plan import ModelPlan
from sqldecomp.publish.text import code_span
from sqldecomp.publish.views import typed
from sqldecomp.sqlgen import build, json_paths
from sqldecomp.sqlgen.columns import holds_enum
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import render

Entry = dict[str, object]
# dbt pastes these names and values into SQL unescaped, after rendering them as Jinja.
_SAFE_NAME = re.compile(r"[\w .#@^~-]+")
_SAFE_VALUE = re.compile(r"[\w .,:/+@#&*=<>?!|-]*")
_WORDS = {
    Form.BIG_INTEGER: "integer",
    Form.LONG_DECIMAL: "decimal",
    Form.TIMESTAMPTZ: "timestamp with time zone",
    Form.ARRAY: "JSON array",
    Form.JSON: "JSON",
}


def segment_columns(plan: ModelPlan, layout: Layout) -> list[Entry]:
    return [_column(plan, field) for field in layout.fields if _SAFE_NAME.fullmatch(field.name)]


def child_columns(plan: ModelPlan, layout: Layout, array: Field) -> list[Entry]:
    assert array.output
    entries: list[Entry] = []
    for name, field in typed.parent_columns(layout, array).items():
        what = "key" if field.expected.key else "column"
        entries.append(
            {"name": name, "description": _text([f"The parent's {what} {_code(field.name)}."])}
        )
    entries.append({"name": POSITION, "description": "The item's place in its array, from 1."})
    for item in array.output.items:
        where = f"the item's {_code('.'.join(item.path))}" if item.path else "the item itself"
        entries.append(
            {
                "name": item.name,
                **_data_type(item.form, plan.dialect),
                "description": _text([f"{_type_words(item.form)}, from {where}."]),
            }
        )
    return entries


def _column(plan: ModelPlan, field: Field) -> Entry:
    column, expected = field.column, field.expected
    entry: Entry = {"name": field.name} if field.output else {"name": field.name, "quote": True}
    if column is None:
        what = "The whole document, as it is stored." if field.is_document else "As it is stored."
        return entry | {"description": what}
    if field.output:
        entry |= _data_type(field.output.form, plan.dialect)
        first = f"{_type_words(field.output.form)}, from {_code(column.group)}."
    else:
        if plan.tree.source.dialect == plan.dialect.name and not column.nested:
            entry["data_type"] = jinja.escape(column.engine_type)
        first = "As it is stored." if column.nested else f"{column.type.capitalize()}."
    entry["description"] = _text([first, *_sentences(expected)])
    tests = [_warning(plan, "not_null")] * expected.not_null + [
        _warning(plan, "unique")
    ] * expected.unique
    values = [value.text for value in expected.usual]
    # A value that --null names is stored, and so would be one more.
    comparable = field.output or not (column.nulls or holds_enum(column))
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
    if weight := plan.tree.source.row_weight:
        counted = build.at_least(build.column(weight), 1)
        config["where"] = jinja.escape(render(counted, plan.dialect))
    return {test: ({"arguments": arguments} if arguments else {}) | {"config": config}}


def _data_type(form: Form, dialect: Dialect) -> Entry:
    """Read the type off the cast that makes it, if one does."""
    value = json_paths.read_form(form, build.ref("document"), (), dialect)
    while isinstance(value, exp.Case):
        value = value.args["ifs"][0].args["true"]
    if form is Form.TEXT:
        value = build.cast(value, exp.DType.TEXT)
    if form.is_json or not isinstance(value, exp.Cast):
        return {}
    spelled = value.to.sql(dialect.syntax)
    # A name in mixed case, such as Nullable(String), is known in no other.
    return {"data_type": spelled.lower() if spelled.isupper() else spelled}


def _type_words(form: Form) -> str:
    words = _WORDS.get(form, form.value)
    return words[0].upper() + words[1:]


def _code(text: str) -> str:
    return code_span(text if text.strip() else f"'{text}'")


def _text(sentences: Sequence[str]) -> str:
    return jinja.escape(" ".join(sentences))
