"""Adding a CSV file, a Parquet file or a data frame to a table, without changing any value."""

from collections.abc import Sequence

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest import tables
from sqldecomp.ingest.staging import Staged, staged
from sqldecomp.ingest.texts.types import WIDER
from sqldecomp.model.columns import Column
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import NUMBERS, Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build

_DATES = {Type.DATE, Type.TIMESTAMP}


def append(
    session: Session,
    data: object,
    target: exp.Table,
    old: Sequence[Column],
    options: ReadOptions,
    earlier: Earlier,
) -> Read:
    """Add the rows, matching columns by name."""
    with staged(session, data, options, earlier) as new:
        by_name = {c.name.lower(): c for c in old} | {c.name: c for c in old}
        pairs = {c: by_name.get(c.name) or by_name.get(c.name.lower()) for c in new.columns}
        if not any(pairs.values()):
            raise InputError(
                f"the new rows have none of the table's columns ({listing(c.name for c in old)}); "
                "check the file's header, or choose another --table"
            )
        values, widened = {}, []
        for column, known in pairs.items():
            if known is None:
                values[column.name] = new.exported(column)
            elif _count(new, build.not_null(build.column(column.name))):
                values[known.name], wider = _fitted(new, column, known)
                if wider:
                    widened.append(known)
            else:
                values[known.name] = exp.Null()  # An empty column has no type of its own.
        added = [column for column, known in pairs.items() if known is None]
        for known in widened:
            kind = tables.data_type(WIDER[known.type], session.dialect)
            tables.widen(session, target, known.name, kind)
        for column in added:
            tables.add_column(session, target, column.name, new.type_of(column))
        new.send(target, values)
    lacking = [column for column in old if column.name not in values]
    changes = {"Added": added, "Widened": widened, "The new rows lack": lacking}
    notes = [f"{verb} {listing(c.name for c in some)}." for verb, some in changes.items() if some]
    return Read(new.read.options, [*new.read.notes, *notes])


def _fitted(new: Staged, column: Column, known: Column) -> tuple[build.Expr, bool]:
    """Return what the table's column gets, and whether it must widen for that."""
    types = {column.type, known.type}
    if known.type is Type.TEXT or column.engine_type == known.engine_type:
        return new.exported(column), False
    if types <= NUMBERS or types <= _DATES or len(types) == 1:
        kind = _counterpart(new, known)
        if kind is None:
            return new.exported(column), False
        if _survives(new, column, kind):
            return exp.Cast(this=build.column(column.name), to=kind), False
        wider = WIDER.get(known.type)
        if wider and _survives(new, column, tables.data_type(wider, new.reader.dialect)):
            return new.exported(column), True
    # What kept a column text is the cause, and names the option that helps.
    causes = (n for n in new.read.notes if n.startswith("Kept") and f" {column.name}" in n)
    raise InputError(
        f"column {known.name} is {known.engine_type} in the table, but its new values need "
        f"{column.engine_type}; mend them, or load all the files again with --replace"
        + "".join(f". {cause}" for cause in causes)
    )


def _counterpart(new: Staged, known: Column) -> exp.DataType | None:
    """Return the reader's type for the table's column, or None if the server must judge."""
    dialect = new.reader.dialect
    if new.reader is new.session:
        return exp.DataType.build(known.engine_type, dialect=dialect.name)
    rounds = known.type in (NUMBERS | _DATES) - {Type.DECIMAL}
    return tables.data_type(known.type, dialect) if rounds else None


def _survives(new: Staged, column: Column, kind: exp.DataType) -> bool:
    """Tell whether every value comes back the same from that type."""
    own = exp.DataType.build(column.engine_type, dialect=new.reader.dialect.name)
    there = exp.TryCast(this=build.column(column.name), to=kind.copy())
    back = exp.TryCast(this=there, to=own)
    return not _count(new, exp.NullSafeNEQ(this=back, expression=build.column(column.name)))


def _count(new: Staged, where: build.Expr) -> int:
    [(rows,)] = new.reader.fetch(new.relation.select([build.count(where)]))
    return int(rows)
