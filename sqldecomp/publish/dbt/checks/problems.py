"""One test for a whole model, which reads it once and returns each column's problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sqlglot import exp

from sqldecomp.batches import batched
from sqldecomp.documents.casts import BLANKS
from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.loading import spelled
from sqldecomp.publish.dbt.plan import ModelPlan
from sqldecomp.publish.dbt.text.style import styled
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.json_paths import settings_for
from sqldecomp.sqlgen.render import render

_PURPOSE = "-- Returns each column that has a problem, with the number of its rows."
_MAX_CHECKS = 480
"""SQLite allows a UNION of 500."""
_MACRO = r"""
    {%- set checks = [] %}
    {%- for name in not_null %}
        {%- do checks.append([name | trim('"`'), 'newly NULL', 'count(*) - count(' ~ name ~ ')']) %}
    {%- endfor %}
    {%- for name in unique %}
        {%- set repeats = 'count(' ~ name ~ ') - count(distinct ' ~ name ~ ')' %}
        {%- do checks.append([name | trim('"`'), 'repeated key', repeats]) %}
    {%- endfor %}
    {#- Where a count is unsigned, less 0 it is signed, as the differences above are. #}
    {%- for name, text in read %}
        {%- set test = name ~ ' is null and (' ~ text ~ ') not in ' ~ <blanks> %}
        {%- set unread = 'count(case when ' ~ test ~ ' then 1 end) - 0' %}
        {%- do checks.append([name | trim('"`'), 'unread', unread]) %}
    {%- endfor %}
    {%- for name, problem, test in tests %}
        {%- do checks.append([name, problem, 'count(case when ' ~ test ~ ' then 1 end) - 0']) %}
    {%- endfor -%}
select * from (
    select
        checks.column_name,
        checks.problem,
        case checks.place
            {%- for check in checks %}
            when {{ loop.index }} then counts.rows_{{ loop.index }}
            {%- endfor %}
        end as problem_rows
    from (
        select
            {%- for name, problem, count in checks %}
            {{ count }} as rows_{{ loop.index }}{{ ',' if not loop.last }}
            {%- endfor %}
        from ({{ caller() }}) as tested
    ) as counts
    cross join (
        {%- for name, problem, count in checks %}
        {#- Engines escape strings differently, so a name is shown without what needs that. #}
        {%- set shown = name | replace("'", '?') | replace('\\', '?') | replace('\n', '?') %}
        {{ 'union all ' if not loop.first -}}
        select {{ loop.index }} as place, '{{ shown }}' as column_name, '{{ problem }}' as problem
        {%- endfor %}
    ) as checks
) as found
where problem_rows > 0
"""


class Problem(StrEnum):
    NULL = "newly NULL"
    REPEATED = "repeated key"
    UNREAD = "unread"
    FILLED = "newly filled"
    VARIES = "no longer constant"
    LEFT_OUT = "left out"
    LATE = "later than the look-back"


@dataclass(frozen=True)
class ColumnCheck:
    column: str
    problem: Problem
    breach: Expr | None = None
    """What is true of a row with the problem. The macro knows that for NULL and repeats."""
    text: Expr | None = None
    """Or the text that a typed column is cast from."""


class CheckedRows(NamedTuple):
    rows: exp.Select
    checks: Sequence[ColumnCheck]


def problem_test(plan: ModelPlan, parts: Sequence[CheckedRows]) -> str:
    """Write the test of these checks, each on its rows."""
    size = min(_MAX_CHECKS, plan.dialect.max_select_list)
    calls = [_call(plan, rows, some) for rows, checks in parts for some in batched(checks, size)]
    breaches = [e for _, checks in parts for c in checks for e in (c.breach, c.text) if e]
    settings = (jinja.call("run_query", s) for s in settings_for(breaches, plan.dialect))
    blocks = [jinja.config(severity="warn"), _PURPOSE, *(f"{{% do {s} %}}" for s in settings)]
    return "\n\n".join([*blocks, "\n\nunion all\n\n".join(calls)]) + "\n"


def problem_macros(plan: ModelPlan) -> list[str]:
    signature = f"{plan.names.shared('problems')}(not_null=[], unique=[], read=[], tests=[])"
    purpose = "Counts, in one read of the rows in its call block, those with each problem."
    return [jinja.macro(signature, purpose, jinja.filled(_MACRO, blanks=repr(str(tuple(BLANKS)))))]


def _call(plan: ModelPlan, rows: exp.Select, checks: Sequence[ColumnCheck]) -> str:
    dialect = plan.dialect
    listed: dict[str, list[str]] = {"not_null": [], "unique": [], "read": []}
    tests = []
    for check in checks:
        name = spelled(check.column, dialect)
        if check.text:
            listed["read"].append(repr((name, render(check.text.copy(), dialect))))
        elif check.breach is None:
            listed["not_null" if check.problem is Problem.NULL else "unique"].append(repr(name))
        else:
            breach = render(check.breach.copy(), dialect)
            tests.append(repr((check.column, check.problem.value, breach)))
    lines = {name: _wrapped(items) for name, items in listed.items() if items}
    lines |= {"tests": [f"{test}," for test in tests]} if tests else {}
    arguments = ",\n".join(_argument(name, some) for name, some in lines.items())
    query = styled(rows, dialect)
    return (
        f"{{% call {plan.names.shared('problems')}(\n{arguments}\n) %}}\n{query}\n{{% endcall %}}"
    )


def _argument(name: str, lines: Sequence[str]) -> str:
    if len(lines) == 1 and len(lines[0]) < 80:
        return f"    {name}=[{lines[0].removesuffix(',')}]"
    return "\n".join([f"    {name}=[", *(f"        {line}" for line in lines), "    ]"])


def _wrapped(items: Sequence[str]) -> list[str]:
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > 90:
            lines.append("")
        lines[-1] += f"{item}, "
    return [line.rstrip() for line in lines]
