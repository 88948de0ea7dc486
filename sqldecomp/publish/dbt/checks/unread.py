"""Checks for the values that a typed column's type can't hold, and which so read as NULL."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.model import names
from sqldecomp.model.outputs.layout import Child, Layout
from sqldecomp.model.outputs.typed import Form, Output
from sqldecomp.publish.dbt.checks.problems import CheckedRows, ColumnCheck, Problem
from sqldecomp.publish.models import selects
from sqldecomp.publish.models.values import TypedValues
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.relation import Relation


def unread_in_segment(layout: Layout, rows: Relation) -> CheckedRows:
    """Check the rows of a segment's model, which hold both the documents and their columns."""
    dialect, typed = rows.dialect, _typed(layout)
    wanted = [output for output in _fallible(typed) if output.key[0] in layout.stored]
    if not wanted:
        return CheckedRows(rows.select([exp.Star()]), [])
    values = selects.row_values(layout, _with_fellows(wanted, layout.outputs), dialect)
    # Most columns need no second cast: they are NULL though their key has a text.
    alone = [o for o in wanted if not o.form.is_json and len(_with_fellows([o], typed)) == 1]
    checks = [
        ColumnCheck(dialect.stored(o.name), Problem.UNREAD, text=values.text(o)) for o in alone
    ]
    taken = [field.name for field in layout.fields]
    flags, flagged = _flags([o for o in wanted if o not in alone], values, taken)
    query = values.parsed.over(rows.select([exp.Star()]), [exp.Star(), *flags], "model_rows")
    return CheckedRows(query, [*checks, *flagged])


def unread_in_altered(layout: Layout, raw: Relation) -> CheckedRows:
    """Check, in a segment's raw rows, the documents that the settings rename or drop."""
    wanted = [output for output in _fallible(_typed(layout)) if output.key[0] in layout.altered]
    values = selects.row_values(layout, _with_fellows(wanted, layout.outputs), raw.dialect)
    flags, checks = _flags(wanted, values, ())
    return CheckedRows(values.parsed.over(raw.select([exp.Star()]), flags, "raw_rows"), checks)


def _typed(layout: Layout) -> list[Output]:
    """List a model's typed columns, with the dropped ones, whose values are not unread."""
    shown = {field.output for field in layout.keys}
    return [output for output in layout.outputs if output.hidden or output in shown]


def unread_in_child(child: Child, raw: Relation) -> CheckedRows:
    """Check a child's items in its segment's raw rows, since its model does not keep them."""
    items, entries = child.output.items, selects.entries_query(child, raw.select, raw.dialect)
    wanted = _fallible(items)
    values = selects.item_values(child.output, _with_fellows(wanted, items), entries, raw.dialect)
    flags, checks = _flags(wanted, values, ())
    return CheckedRows(values.parsed.over(entries, flags, "entries"), checks)


def _fallible(outputs: Sequence[Output]) -> list[Output]:
    """Keep the first column of each key, unless one of them is text and so reads anything."""
    reads_all = [o for o in outputs if o.form is Form.TEXT and not o.json_types]
    return [
        output
        for place, output in enumerate(outputs)
        if not output.hidden
        and not any(output.shares_route(other) for other in (*reads_all, *outputs[:place]))
    ]


def _with_fellows(wanted: Sequence[Output], outputs: Sequence[Output]) -> list[Output]:
    return [output for output in outputs if any(map(output.shares_route, wanted))]


def _flags(
    outputs: Sequence[Output], values: TypedValues, taken: Sequence[str]
) -> tuple[list[Expr], list[ColumnCheck]]:
    headings = [names.unused(f"unread_{n}", taken) for n, _ in enumerate(outputs, start=1)]
    pairs = list(zip(outputs, headings, strict=True))
    flags: list[Expr] = [build.alias(values.is_unread(o), heading) for o, heading in pairs]
    return flags, [ColumnCheck(o.name, Problem.UNREAD, build.ref(heading)) for o, heading in pairs]
