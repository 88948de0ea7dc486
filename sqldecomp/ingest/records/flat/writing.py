"""XML and JSON records, as a new table or as more rows of an old one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from sqlglot import exp

from sqldecomp.engines.describe import columns_of
from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest import fitting, tables
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.records import limits, sql
from sqldecomp.ingest.records.collection import collected
from sqldecomp.ingest.records.flat.census import count_paths
from sqldecomp.ingest.records.flat.columns import FlatColumn, FlatColumns
from sqldecomp.ingest.records.flat.extraction import keys_of_pairs
from sqldecomp.ingest.records.flat.schema import FlatSchema
from sqldecomp.ingest.texts.forms import decimal_type
from sqldecomp.ingest.texts.types import WIDER, remarks
from sqldecomp.model import paths
from sqldecomp.model.columns import Part
from sqldecomp.model.limits import key_floor
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.relation import Relation

_BOOKKEEPING = dict(zip(paths.BOOKKEEPING, ("text", "text", "integer", "json"), strict=True))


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
    with (
        tables.reader_for(session) as reader,
        collected(reader, found, options, earlier) as records,
        ExitStack() as stack,
    ):
        own = records.bookkeeping()
        if not options.wanted.flat:
            named = [build.named(value, name) for name, value in own.items()]
            documents = build.subquery(records.documents(), "records")
            tables.create_as(session, target, build.select(named, documents))
            return Read(records.options, records.notes)
        schema = FlatSchema(
            count_paths(reader, records.documents()),
            partial(keys_of_pairs, reader, records),
            key_floor(records.count + earlier.rows),
            earlier,
            options.wanted,
            records.added,
            records.from_json,
        )
        for _ in schema.attempts():
            fields = FlatColumns(reader, records, schema, options, earlier)
            if fields.width <= limits.MAX_COLUMNS:
                break
        else:
            raise InputError(
                f"the records need {fields.width:,} columns, and the limit is "
                f"{limits.MAX_COLUMNS:,}; load all the files again with --replace"
            )
        notes = [*schema.notes(), *remarks(fields.conversions.items()), *_notes(fields)]
        # A table of an earlier release has no documents, and its old rows could get none.
        own = {name: own[name] for name in own if not append or name in earlier.columns}
        values, rows = {field.name: field.value for field in fields.columns} | own, fields.rows
        if append:
            named = [build.named(value, name) for name, value in values.items()]
            rows = stack.enter_context(sql.kept(reader, "appended", build.select(named, rows)))
            notes += _make_room(session, target, fields, earlier.columns)
            values = {name: build.column(name) for name in values}
            values = fitting.require_fit(reader, session, target, values, rows)
        else:
            others = (fields.lacking | _BOOKKEEPING).items()
            types = {field.name: _data_type(session, field, fields) for field in fields.columns}
            types |= {name: tables.data_type(type, session.dialect) for name, type in others}
            tables.create(session, target, types)
        with tables.streaming(session, fields.width, records.longest):
            query = build.select([*values.values()], rows.copy() if append else rows)
            tables.send(reader, session, target, [*values], query)
        tables.analyze(session, target)
        used = replace(fields.options.over(records.options), pairs=schema.pairs())
        used = replace(used, paths={**(earlier.options.paths or {}), **fields.cut_paths} or None)
        return Read(used, [*records.notes, *notes], schema.unread())


def _make_room(
    session: Session, target: exp.Table, fields: FlatColumns, old: Mapping[str, Type]
) -> list[str]:
    """Add and widen columns, and give the old rows what the new columns say of them."""
    added = [field for field in fields.columns if field.name not in old]
    widened = [f for f in fields.columns if f.name in old and WIDER.get(old[f.name]) is f.type]
    for new in widened:
        tables.widen(session, target, new.name, tables.data_type(new.type, session.dialect))
    for new in added:
        tables.add_column(session, target, new.name, _data_type(session, new, fields))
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


def _data_type(session: Session, field: FlatColumn, fields: FlatColumns) -> exp.DataType:
    # A DECIMAL that the profile names has no fixed size.
    if field.type is Type.DECIMAL and field.type not in session.dialect.column_types:
        return decimal_type(fields.conversions[field.stem].scale)
    return tables.data_type(field.type, session.dialect)


def _add_places(
    session: Session, target: exp.Table, fields: FlatColumns, old: Mapping[str, Type]
) -> Iterator[FlatColumn]:
    """Give DECIMAL columns the places that their new values need, and yield those."""
    exact = [f for f in fields.columns if f.type is old.get(f.name) is Type.DECIMAL]
    columns = columns_of(session, Relation(session.dialect, target)) if exact else ()
    had = {column.name: column.engine_type for column in columns}
    for new in exact:
        places = re.search(r"(\d+)\)", had[new.name])
        if places and int(places[1]) < (scale := fields.conversions[new.stem].scale):
            tables.widen(session, target, new.name, decimal_type(scale))
            yield new


def _implied(new: FlatColumn, old: Mapping[str, Type], from_json: bool) -> Expr | None:
    """Compute a new column for the old rows. It was left out because the others told."""

    def filled(*parts: Part) -> list[Expr]:
        names = (new.stem + part for part in parts)
        return [build.not_null(build.column(name)) for name in names if name in old]

    present = filled(Part.PRESENT) or filled(Part.VALUE)
    if not present or new.part in (Part.VALUE, Part.TEXT):
        return None
    if new.part is Part.PRESENT:
        return build.when(present[0], exp.true())
    if new.part is not Part.COUNT:
        return build.column(new.stem) if new.stem in old else None
    counts = (build.column(s + Part.COUNT) for s in new.above if s + Part.COUNT in old)
    usual: Expr = next(counts, build.number(1))
    if from_json and new.stem in old:
        valued = build.any_of(filled(Part.VALUE, Part.TEXT))
        return build.case([(valued, usual), (present[0], build.number(0))])
    return build.when(present[0], usual)


def _notes(fields: FlatColumns) -> Iterator[str]:
    if fields.misfits:
        columns = listing((f"{stem}{Part.TEXT} ({n:,})" for stem, n in fields.misfits.items()), 4)
        yield f"Values of another type than their column's are beside it, in {columns}."
    if fields.in_quotes:
        yield f"Kept as text, since the values are in quotes: {listing(fields.in_quotes, 4)}."
    if lacking := dict.fromkeys(paths.parts_of(name)[0] for name in fields.lacking):
        yield f"No new record has {listing(lacking)}."
