"""XML and JSON records, as a new table or as more rows of an old one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial

from sqlglot import exp

from sqldecomp.engines.describe import columns_of
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, InputError
from sqldecomp.ingest import fitting, tables
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import arrays, limits
from sqldecomp.ingest.records.collection import collected
from sqldecomp.ingest.records.fields import Field, Fields
from sqldecomp.ingest.records.packing import Stored
from sqldecomp.ingest.records.selection import Selection
from sqldecomp.ingest.records.shape import Shape
from sqldecomp.ingest.texts.forms import decimal_type
from sqldecomp.ingest.texts.types import WIDER, remarks
from sqldecomp.model import paths
from sqldecomp.model.paths import Part
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.relation import Relation

_BOOKKEEPING = {paths.RECORD: Type.TEXT, paths.FILE: Type.TEXT, paths.POSITION: Type.INTEGER}


def write(
    session: Session,
    found: Sequence[DataFile],
    target: exp.Table,
    options: ReadOptions,
    earlier: Earlier,
    *,
    append: bool = False,
) -> Read:
    """Create the table, or add to it. The files are parsed to their end before either."""
    named = {paths.parts_of(name)[0] for name in options.wanted.include}
    shape = partial(Shape, earlier.stems | named, earlier.options.pairs or ())
    reading = options.over(earlier.options)
    with (
        tables.reader_for(session) as reader,
        collected(found, reading, shape, int(tables.setting(reader, "threads"))) as records,
    ):
        records.require_records()
        records.require_carried(excused=earlier.options.carry or ())
        selection = Selection(records.shape, earlier, options.wanted, records.from_json)
        for nodes in selection.attempts():
            counts = records.count_forms(reader, nodes)
            fields = Fields(selection, counts, options, earlier, records.from_json)
            if fields.width <= limits.MAX_COLUMNS:
                break
        else:
            raise InputError(
                f"the records need {fields.width:,} columns, and the limit is "
                f"{limits.MAX_COLUMNS:,}; load all the files again with --replace"
            )
        notes = [*records.notes(chosen=not reading.record, given=bool(options.record))]
        notes += [*selection.notes(), *remarks(fields.conversions.items()), *_notes(fields)]
        if append:
            notes += _make_room(session, target, fields, earlier.columns)
        else:
            others = (fields.lacking | _BOOKKEEPING).items()
            kinds = {field.name: _kind(session, field, fields) for field in fields.columns}
            kinds |= {name: tables.data_type(type, session.dialect) for name, type in others}
            tables.create(session, target, kinds)
        with tables.streaming(session, len(fields.columns) + len(fields.lacking)):
            _fill(reader, session, target, records.batches(), fields, append)
        tables.analyze(session, target)
        used = replace(fields.options.over(records.options), pairs=selection.pairs())
        used = replace(used, paths={**(earlier.options.paths or {}), **fields.cut_paths} or None)
        return Read(used, notes, selection.unread())


def _fill(
    reader: Session,
    session: Session,
    target: exp.Table,
    batches: Iterator[Stored],
    fields: Fields,
    append: bool,
) -> None:
    values = {field.name: field.value for field in fields.columns}
    values |= {name: build.column(name) for name in _BOOKKEEPING}
    parts = arrays.for_statements(map(fields.table, batches))
    with ThreadPoolExecutor(1) as ahead:
        following = ahead.submit(next, parts, None)
        while part := following.result():
            # The next rows are laid out while DuckDB reads these.
            following, sent = ahead.submit(next, parts, None), values
            with arrays.held(reader, part) as rows, ExitStack() as stack:
                if append:
                    rows = stack.enter_context(_kept(reader, rows))
                    sent = fitting.require_fit(reader, session, target, values, rows)
                tables.send(reader, session, target, [*sent], build.select([*sent.values()], rows))


@contextmanager
def _kept(reader: Session, rows: Expr) -> Iterator[Expr]:
    """Copy rows that can be read only once."""
    table = build.table("sqldecomp_appended", "main", "temp")
    query, temporary = build.select([exp.Star()], rows), tables.properties_of(table)
    reader.execute(exp.Create(this=table, kind="TABLE", expression=query, properties=temporary))
    try:
        yield table.copy()
    finally:
        with suppress(DatabaseError):
            reader.execute(build.drop(table, "TABLE"))


def _make_room(
    session: Session, target: exp.Table, fields: Fields, old: Mapping[str, Type]
) -> list[str]:
    """Add and widen columns, and give the old rows what the new columns say of them."""
    added = [field for field in fields.columns if field.name not in old]
    widened = [f for f in fields.columns if f.name in old and WIDER.get(old[f.name]) is f.type]
    for new in widened:
        tables.widen(session, target, new.name, tables.data_type(new.type, session.dialect))
    for new in added:
        tables.add_column(session, target, new.name, _kind(session, new, fields))
    widened += _add_places(session, target, fields, old)
    settings = [
        exp.EQ(this=build.column(new.name), expression=value)
        for new in added
        if (value := _implied(new, old, fields.from_json)) is not None
    ]
    if settings:
        session.execute(exp.Update(this=target.copy(), expressions=settings))
    changes = {"Added": added, "Widened": widened}
    return [f"{verb} {listing(f.name for f in some)}." for verb, some in changes.items() if some]


def _kind(session: Session, field: Field, fields: Fields) -> exp.DataType:
    # A DECIMAL that the profile names has no fixed size.
    if field.type is Type.DECIMAL and field.type not in session.dialect.column_types:
        return decimal_type(fields.conversions[field.stem].scale)
    return tables.data_type(field.type, session.dialect)


def _add_places(
    session: Session, target: exp.Table, fields: Fields, old: Mapping[str, Type]
) -> Iterator[Field]:
    """Give DECIMAL columns the places that their new values need, and yield those."""
    exact = [f for f in fields.columns if f.type is old.get(f.name) is Type.DECIMAL]
    columns = columns_of(session, Relation(session.dialect, target)) if exact else ()
    had = {column.name: column.engine_type for column in columns}
    for new in exact:
        places = re.search(r"(\d+)\)", had[new.name])
        if places and int(places[1]) < (scale := fields.conversions[new.stem].scale):
            tables.widen(session, target, new.name, decimal_type(scale))
            yield new


def _implied(new: Field, old: Mapping[str, Type], from_json: bool) -> Expr | None:
    """Compute a new column for the old rows. It was left out because the others told."""

    def filled(*parts: Part) -> list[Expr]:
        names = (new.stem + part for part in parts)
        return [build.not_null(build.column(name)) for name in names if name in old]

    present = (filled(Part.PRESENT) or filled(Part.VALUE)) if new.above else [exp.true()]
    if not present or new.part in (Part.VALUE, Part.TEXT):
        return None
    if new.part is Part.PRESENT:
        return build.when(present[0], exp.true())
    if new.part is not Part.COUNT:
        return build.column(new.stem) if new.stem in old else None
    counts = (build.column(s + Part.COUNT) for s in new.above if s + Part.COUNT in old)
    usual: Expr = next(counts, build.number(1))
    if from_json and new.above and new.stem in old:
        valued = build.any_of(filled(Part.VALUE, Part.TEXT))
        return build.case([(valued, usual), (present[0], build.number(0))])
    return build.when(present[0], usual)


def _notes(fields: Fields) -> Iterator[str]:
    if fields.misfits:
        columns = listing((f"{stem}{Part.TEXT} ({n:,})" for stem, n in fields.misfits.items()), 4)
        yield f"Values of another type than their column's are beside it, in {columns}."
    if fields.in_quotes:
        yield f"Kept as text, since the values are in quotes: {listing(fields.in_quotes, 4)}."
    if lacking := dict.fromkeys(paths.parts_of(name)[0] for name in fields.lacking):
        yield f"No new record has {listing(lacking)}."
