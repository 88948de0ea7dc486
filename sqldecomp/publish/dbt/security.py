"""Keeping the origin's row-level security in force."""

import textwrap
from collections.abc import Mapping

from sqlglot import exp

from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.origin import Origin
from sqldecomp.publish.dbt.style import styled
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill

_QUERY = "row_security"
_REFUSAL = (
    "A table would copy these rows past their row-level security; "
    "run sqldecomp dbt again with --materialized view."
)
_GUARD = """\
{{% set origin = {origin} %}}
{{% set secured %}}
{query}
{{% endset %}}
{{% if execute and run_query(secured).rows %}}
    {{{{ exceptions.raise_compiler_error({refusal!r}) }}}}
{{% endif %}}"""


def invoker_settings(dialect: Dialect) -> Mapping[str, str]:
    """A view model's settings, where CREATE VIEW says whose rights the view reads with."""
    if dialect.invoker_views != "clause":
        return {}
    hook = dialect.dbt_invoker_hook
    return {"post_hook": hook} if hook else {dialect.dbt_invoker_setting: "invoker"}


def invoker_hook(dialect: Dialect) -> str:
    """dbt's views read with their owner's rights. The hook shares the view's transaction."""
    setting = exp.EQ(this=build.ref("security_invoker"), expression=exp.true())
    change = exp.AlterSet(expressions=[setting])
    statement = exp.Alter(this=jinja.relation("this"), kind="VIEW", actions=[change])
    return " ".join(styled(statement, dialect).split())


def on_engine(template: str, engine: Dialect, written_for: Dialect) -> str:
    """The template, made to apply only where the project runs on that engine."""
    if engine is written_for:
        return template
    return f"{{% if target.type == {engine.name!r} %}}{template}{{% endif %}}"


def copy_guard(origin: Origin, dialect: Dialect) -> str:
    """Stops a build that would copy secured rows. Only then is it known whether they are."""

    def part(attribute: str) -> exp.Var:
        text = jinja.output(f"""origin.{attribute} | replace("'", "''")""")
        return jinja.template(f"'{text}'")

    query = fill(dialect.catalog[_QUERY], dialect, schema=part("schema"), name=part("identifier"))
    text = textwrap.indent(styled(query, dialect), "    ")
    return _GUARD.format(origin=origin.call, query=text, refusal=_REFUSAL)
