"""Moving a CSV file, a Parquet file or a data frame from the embedded DuckDB into a database."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.engines.describe import columns_of
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError
from sqldecomp.ingest import datafiles, tables
from sqldecomp.model.columns import Column
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import Relation

# Types that a BIGINT can't hold.
_WIDE_INTEGERS = ("UBIGINT", "HUGEINT", "UHUGEINT")


@dataclass(frozen=True)
class Staged:
    """Rows in a DuckDB, on their way into the database of `session`."""

    reader: Session
    session: Session
    relation: Relation
    columns: Sequence[Column]
    read: Read

    def type_of(self, column: Column) -> exp.DataType:
        """Return the type that the column gets in the database."""
        dialect = self.session.dialect
        if self.reader is self.session:
            return exp.DataType.build(column.engine_type, dialect=dialect.name)
        family: str = column.type
        if column.type is Type.OTHER:
            family = "json" if _is_nested(column) else Type.TEXT
        elif column.engine_type in _WIDE_INTEGERS:
            family = Type.DECIMAL
        return tables.data_type(family, dialect)

    def send(self, target: exp.Table, values: Mapping[str, build.Expr]) -> None:
        """Add the rows. `values` says what each of the table's columns gets."""
        rows = self.relation.select(list(values.values()))
        tables.send(self.reader, self.session, target, list(values), rows)
        tables.analyze(self.session, target)

    def exported(self, column: Column) -> build.Expr:
        value = build.column(column.name)
        if self.reader is self.session:
            return value
        if column.type is Type.BYTES:
            return exp.DPipe(this=build.string("\\x"), expression=build.call("HEX", value))
        return build.call("TO_JSON", value) if _is_nested(column) else value


@contextmanager
def staged(
    session: Session, data: object, options: ReadOptions, earlier: Earlier
) -> Iterator[Staged]:
    with tables.reader_for(session) as reader:
        table = build.table("sqldecomp_staged", "main", "temp")
        kind, read = datafiles.create_from(reader, data, table, options, earlier, passing=True)
        try:
            relation = Relation(reader.dialect, table)
            yield Staged(reader, session, relation, columns_of(reader, relation), read)
        finally:
            with suppress(DatabaseError):
                reader.execute(build.drop(table, kind))


def _is_nested(column: Column) -> bool:
    return column.type is Type.OTHER and column.engine_type.endswith(("]", ")", "JSON", "VARIANT"))
