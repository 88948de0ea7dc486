"""XML and JSON records, as a table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest import tables
from sqldecomp.ingest.finding.datafile import DataFile, scratch_folder
from sqldecomp.ingest.records import limits
from sqldecomp.ingest.records.collection import Records
from sqldecomp.ingest.records.flat.census import count_paths
from sqldecomp.ingest.records.flat.columns import FlatColumn, FlatColumns
from sqldecomp.ingest.records.flat.extraction import keys_of_pairs
from sqldecomp.ingest.records.flat.schema import FlatSchema
from sqldecomp.ingest.texts.forms import decimal_type
from sqldecomp.ingest.texts.types import remarks
from sqldecomp.model import paths
from sqldecomp.model.columns import Part
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import listing
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_BOOKKEEPING = dict(zip(paths.BOOKKEEPING, ("text", "text", "integer", "json"), strict=True))


@dataclass(frozen=True)
class FlatRead(Read):
    """What it takes to add such a table's rows to an earlier one."""

    lacking: Collection[str] = ()
    """The earlier columns for which these records have no path."""
    implied: Mapping[str, Expr] = field(default_factory=dict)
    """What the earlier rows get in a new column."""


def write(
    session: Session,
    found: Sequence[DataFile],
    target: exp.Table,
    options: ReadOptions,
    earlier: Earlier,
) -> Read:
    """Create the table, once the files are parsed to their end."""
    with tables.reader_for(session) as reader, scratch_folder() as folder:
        records = Records(reader, found, options, earlier, folder)
        own = records.bookkeeping()
        if not options.wanted.flat:
            named = [build.named(value, name) for name, value in own.items()]
            documents = build.subquery(records.documents(), "records")
            tables.create_as(session, target, build.select(named, documents))
            return Read(records.options, records.notes)
        census = count_paths(reader, records.documents())
        keys_of = partial(keys_of_pairs, reader, records)
        schema = FlatSchema(records, census, keys_of, earlier, options.wanted)
        for _ in schema.attempts():
            fields = FlatColumns(reader, records, schema, options, earlier)
            if fields.width <= limits.MAX_COLUMNS:
                break
        else:
            raise InputError(
                f"the records need {fields.width:,} columns, and the limit is "
                f"{limits.MAX_COLUMNS:,}; load all the files again with --replace"
            )
        others = (fields.lacking | _BOOKKEEPING).items()
        types = {flat.name: _data_type(session, flat, fields) for flat in fields.columns}
        types |= {name: tables.data_type(type, session.dialect) for name, type in others}
        tables.create(session, target, types)
        values = {flat.name: flat.value for flat in fields.columns} | own
        with tables.streaming(session, fields.width, records.longest):
            query = build.select([*values.values()], fields.rows)
            tables.send(reader, session, target, [*values], query)
        tables.analyze(session, target)
    used = replace(fields.options.over(records.options), pairs=schema.pairs())
    used = replace(used, paths={**(earlier.options.paths or {}), **fields.cut_paths} or None)
    notes = [*records.notes, *schema.notes(), *remarks(fields.conversions.items()), *_notes(fields)]
    implied = {
        new.name: value
        for new in fields.columns
        if new.name not in earlier.columns
        if (value := _implied(new, earlier.columns, records.from_json)) is not None
    }
    return FlatRead(used, notes, schema.unread(), fields.lacking, implied)


def _data_type(session: Session, flat: FlatColumn, fields: FlatColumns) -> exp.DataType:
    # A DECIMAL that the profile names has no fixed size.
    if flat.type is Type.DECIMAL and flat.type not in session.dialect.column_types:
        return decimal_type(fields.conversions[flat.stem].scale)
    return tables.data_type(flat.type, session.dialect)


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
