"""The column of --loaded-at in dbt's macros: how far back to read, and from which value on."""

import re
from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.errors import InputError
from sqldecomp.model.history import SECONDS, parse_seconds
from sqldecomp.model.outputs.keywords import KEYWORDS
from sqldecomp.model.values import INSTANTS, NUMBERS, Type
from sqldecomp.publish.dbt import jinja
from sqldecomp.publish.dbt.plan import ModelPlan
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill, render

DAY = SECONDS["day"]
_DEFAULT_LOOKBACK = "6h"


@dataclass(frozen=True)
class LoadColumn:
    name: str
    type: Type
    lookback: int
    """In seconds, or in a number column's own units."""
    dialect: Dialect

    @staticmethod
    def of(plan: ModelPlan) -> "LoadColumn | None":
        name, asked = plan.deliveries.loaded_at, plan.options.lookback
        if name is None or plan.options.loaded_at is None:
            return None
        # A tree does not know the type of a column that --exclude named.
        types = (c.type for c in plan.tree.columns if c.name == name)
        type = next(types, Type.OTHER if name in plan.tree.source.documents else Type.TIMESTAMP)
        if type in INSTANTS:
            return LoadColumn(
                name, type, parse_seconds("--lookback", asked or _DEFAULT_LOOKBACK), plan.dialect
            )
        if type not in NUMBERS:
            raise InputError(
                f"--loaded-at needs a time, a date or a number, and {name} is {type}; "
                "cast it in a model of yours, and split that"
            )
        if not re.fullmatch(r"[0-9]{1,18}", asked or "0"):
            raise InputError(f"{name} is a number; give --lookback in its units, as in 1000")
        return LoadColumn(name, type, int(asked or 0), plan.dialect)

    @property
    def is_time(self) -> bool:
        return self.type in INSTANTS

    def start(self, column: Expr, reach: int) -> Expr:
        """Build the text of the value that lies so far before the column's greatest."""
        settings = self.dialect.dbt
        value = fill(settings.get("greatest", "MAX(:value)"), self.dialect, value=column)
        if self.type is Type.DATE:
            reach = -(-reach // DAY) * DAY
        if reach and not self.is_time:
            value = exp.Sub(this=value, expression=build.number(reach))
        elif reach and "earlier" in settings:
            value = fill(
                settings["earlier"], self.dialect, value=value, seconds=build.number(reach)
            )
            if self.type is Type.DATE:
                value = build.call("DATE", value)
        elif reach:
            unit, size = next((u, size) for u, size in SECONDS.items() if reach % size == 0)
            span = exp.Interval(this=build.string(str(reach // size)), unit=exp.var(unit.upper()))
            value = exp.Sub(this=value, expression=span)
            if self.type is Type.DATE:
                value = build.cast(value, exp.DType.DATE)
        return build.cast(value, exp.DType.TEXT)

    def since(self, column: Expr) -> Expr:
        """Compare with the Jinja variable `start`. Only a constant lets engines skip partitions."""
        value: Expr = jinja.template("'{{ start }}'" if self.is_time else "{{ start }}")
        if self.is_time and self.dialect.dbt.get("casts_start"):
            value = fill(self.dialect.literals[self.type.value], self.dialect, text=value)
        return exp.GTE(this=column, expression=value)


def spelled(name: str, dialect: Dialect) -> str:
    """Write a column's name for a setting or a macro, which dbt pastes into SQL as it is."""
    plain = re.fullmatch(r"[a-z_][a-z0-9_]*", name.lower()) and name.lower() not in KEYWORDS
    bare = plain and name == dialect.stored(name.lower())
    return name if bare else render(build.column(name), dialect)
