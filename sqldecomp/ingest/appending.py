"""Adding files or a data frame to a table, without changing any value."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest import fitting, tables
from sqldecomp.ingest.records.flat.writing import FlatRead
from sqldecomp.ingest.staging import Staged, staged
from sqldecomp.ingest.texts.forms import DECIMAL_DIGITS
from sqldecomp.ingest.texts.types import WIDER, kept_type
from sqldecomp.model.columns import Column
from sqldecomp.model.paths import DOCUMENT
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_WIDEST_DECIMAL = f"DECIMAL({DECIMAL_DIGITS},"
"""We make it with as many places as the first files need."""


def append(
    session: Session, data: object, target: exp.Table, options: ReadOptions, earlier: Earlier
) -> Read:
    """Add the rows, matching columns by name."""
    old = fitting.declared_columns(session, target)
    with staged(session, data, options, earlier) as new:
        if isinstance(new.read, FlatRead):
            # A table of an earlier release has no documents, and its old rows could get none.
            left = {*new.read.lacking} | {DOCUMENT} - earlier.columns.keys()
            new = replace(new, columns=[c for c in new.columns if c.name not in left])
            # For a type such as UUID the records give texts, which the database reads or refuses.
            old = [replace(c, type=Type.TEXT) if kept_type(c.type) is Type.TEXT else c for c in old]
        require_shared_column(new, old)
        notes = add_rows(new, target, old)
    return Read(new.read.options, [*new.read.notes, *notes])


def _paired(new: Staged, old: Sequence[Column]) -> dict[Column, Column | None]:
    """Return the table's column for each new one."""
    by_name = {c.name.lower(): c for c in old} | {c.name: c for c in old}
    return {c: by_name.get(c.name) or by_name.get(c.name.lower()) for c in new.columns}


def require_shared_column(new: Staged, old: Sequence[Column]) -> None:
    if not any(_paired(new, old).values()):
        raise InputError(
            f"the new rows have none of the table's columns ({listing(c.name for c in old)}); "
            "check the file's header, or choose another --table"
        )


def add_rows(
    new: Staged, target: exp.Table, old: Sequence[Column], free: Collection[str] | None = None
) -> list[str]:
    """Make room for the rows, add them, and say what changed.

    `free` is given for a table that is to be emptied, and names the columns that may take any type.
    """
    session, pairs = new.session, _paired(new, old)
    values: dict[str, Expr] = {}
    widened: dict[str, exp.DataType] = {}
    retyped: dict[str, exp.DataType] = {}
    for column, known in pairs.items():
        if known is None:
            values[column.name] = new.exported(column)
            continue
        if not new.count(build.not_null(build.column(column.name))):
            values[known.name] = exp.Null()  # An empty column has no type of its own.
            continue
        value = new.fitted(column, known)
        if known.name in (free or ()):
            if value is None or (known.type is Type.TEXT and column.type is not Type.TEXT):
                value, retyped[known.name] = None, new.type_of(column)
        elif value is None and (wider := _wider(new, column, known)):
            widened[known.name] = wider
        elif value is None and free is None and _never_filled(session, target, known):
            retyped[known.name] = new.type_of(column)
        elif value is None:
            raise _misfit(new, column, known, emptied=free is not None)
        values[known.name] = new.exported(column, value)
    added = {column.name: new.type_of(column) for column, known in pairs.items() if known is None}
    if free is not None and not session.dialect.alters_before_emptying:
        tables.empty(session, target)
    for name, sql_type in widened.items():
        tables.widen(session, target, name, sql_type, rows_stay=free is None)
    for name, sql_type in retyped.items():
        tables.retype(session, target, name, sql_type)
    for name, sql_type in added.items():
        tables.add_column(session, target, name, sql_type)
    if isinstance(new.read, FlatRead) and new.read.implied:
        settings = [build.same(build.column(name), v) for name, v in new.read.implied.items()]
        session.execute(exp.Update(this=target.copy(), expressions=settings))
    lacking = [column.name for column in old if column.name not in values]
    dropped = [name for name in lacking if name in (free or ())]
    for name in dropped:
        tables.drop_column(session, target, name)
    if free is not None and session.dialect.alters_before_emptying:
        tables.empty(session, target)
    new.send(target, values)
    changes: dict[str, Collection[str]] = {
        "Added": added,
        "Widened": widened,
        "Changed the type of": retyped,
        "Dropped": dropped,
        "The new rows lack": [name for name in lacking if name not in dropped],
    }
    notes = [f"{verb} {listing(names)}." for verb, names in changes.items() if names]
    typed_anew = (c for c, known in pairs.items() if known is None or known.name in retyped)
    return [*notes, *new.notes_on_rounding(typed_anew)]


def _wider(new: Staged, column: Column, known: Column) -> exp.DataType | None:
    """Return a type that holds the new values, and under which every rule means the same."""
    dialect = new.session.dialect
    if all(own.engine_type.startswith(_WIDEST_DECIMAL) for own in (known, column)):
        return new.type_of(column) if _places(column) > _places(known) else None
    if known.type not in WIDER:
        return None
    for type in (known.type, WIDER[known.type]):
        wide = replace(known, type=type, engine_type=dialect.column_types[type])
        if new.fitted(column, wide):
            return tables.data_type(type, dialect)
    return None


def _places(decimal: Column) -> int:
    return int(decimal.engine_type.rstrip(")").rpartition(",")[2])


def _never_filled(session: Session, target: exp.Table, known: Column) -> bool:
    """Tell whether earlier rows had only NULL here, so that the column's type was a guess."""
    if known.type not in (Type.INTEGER, Type.FLOAT64) and known.engine_type != fitting.UNTYPED:
        return False
    counts = [build.count(), build.count(build.not_null(build.column(known.name)))]
    [(rows, filled)] = session.fetch(build.select(counts, target.copy()))
    attached = session.catalog("attachments", **tables.as_literals(target))
    return bool(rows and not filled and known.name not in dict(attached))


def _misfit(new: Staged, column: Column, known: Column, emptied: bool) -> InputError:
    fix = "drop the table first" if emptied else "load all the files again with --replace"
    # What kept a column text is the cause, and names the option that helps.
    causes = (n for n in new.read.notes if n.startswith("Kept") and f" {column.name}" in n)
    return InputError(
        f"column {known.name} is {known.engine_type} in the table, which would change some of its "
        f"new values ({column.engine_type}); mend them, alter the column, or "
        + ". ".join([fix, *causes])
    )
