"""Whether new values stay the same in a table's column. Engines round them without a word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from sqldecomp.engines.describe import columns_of
from sqldecomp.engines.session import Session
from sqldecomp.ingest import tables
from sqldecomp.ingest.texts.forms import DECIMAL_DIGITS
from sqldecomp.model.columns import Column
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.relation import Relation

UNTYPED = '"NULL"'
"""DuckDB's type for a column that a Parquet file or a frame gave none."""
_DATES = {Type.DATE, Type.TIMESTAMP}


def declared_columns(session: Session, target: exp.Table) -> list[Column]:
    """Return a table's columns, each with its whole type: numeric(10,2), not numeric."""
    columns = columns_of(session, Relation(session.dialect, target))
    declared: dict[str, str] = dict(session.catalog("declared_types", **tables.as_literals(target)))
    return [replace(c, engine_type=declared.get(c.name, c.engine_type)) for c in columns]


def notes_on_nanoseconds(names: Sequence[str]) -> list[str]:
    said = f"Kept only microseconds in {listing(names, 4)}. As text, they keep their nanoseconds."
    return [said] if names else []


@dataclass(frozen=True)
class Fitter:
    """Tries rows of the `reader` against the types of the database of `session`."""

    reader: Session
    session: Session
    rows: Relation

    def count(self, where: Expr) -> int:
        return int(self.reader.fetch(self.rows.select([build.count(where)]))[0][0])

    def fitted(self, new: Column, known: Column) -> Expr | None:
        """Return the new values in the known column's type, or None if that would change any."""
        value, types = build.column(new.name), {new.type, known.type}
        modifiers = [*map(int, re.findall(r"(?<=[(,]) ?-?\d+(?=[,)])", known.engine_type))]
        if known.type is Type.TEXT:
            length = build.call("LENGTH", build.cast(value.copy(), exp.DType.TEXT))
            cut = modifiers and self.count(build.at_least(length, modifiers[0] + 1))
            return None if cut else value
        if known.engine_type == UNTYPED or not (
            types <= NUMBERS or types <= _DATES or len(types) == 1
        ):
            return None
        if self.reader is self.session:
            same = new.engine_type == known.engine_type
            return value if same else self._cast(new, self._type(known.engine_type))
        if known.type is Type.DECIMAL:
            return self._decimal(new, *modifiers) if modifiers else value
        if modifiers and known.engine_type.startswith(("time", "interval")):
            step = build.number(10 ** (6 - modifiers[0]))
            rest = exp.Mod(this=build.call("MICROSECOND", value.copy()), expression=step)
            if self.count(exp.NEQ(this=rest, expression=build.number(0))):
                return None
        if known.type in NUMBERS | _DATES | {Type.TIME}:
            plain = re.sub(r"\(\d\)", "", known.engine_type)
            return self._cast(new, exp.DataType.build(plain, dialect=self.session.dialect.name))
        return value

    def _decimal(self, new: Column, digits: int, scale: int) -> Expr | None:
        if 0 <= scale <= digits <= DECIMAL_DIGITS:
            return self._cast(new, self._type(f"DECIMAL({digits}, {scale})"))
        value = build.column(new.name)
        rounded = build.call("ROUND", value.copy(), build.number(scale))
        return None if self.count(exp.NEQ(this=rounded, expression=value.copy())) else value

    def _cast(self, new: Column, sql_type: exp.DataType) -> Expr | None:
        """Cast the values, if every one comes back the same from that type."""

        def cast(value: Expr, to: exp.DataType) -> Expr:
            # A float means the digits that it prints, not its nearest binary fraction.
            through = build.cast(value, exp.DType.TEXT) if new.type in NUMBERS else value
            return exp.TryCast(this=through, to=to)

        if sql_type == self._type(new.engine_type):
            return build.column(new.name)
        there = cast(build.column(new.name), sql_type)
        back = cast(there.copy(), self._type(new.engine_type))
        changed = self.count(exp.NullSafeNEQ(this=back, expression=build.column(new.name)))
        return None if changed else there

    def _type(self, text: str) -> exp.DataType:
        return exp.DataType.build(text, dialect=self.reader.dialect.name)
