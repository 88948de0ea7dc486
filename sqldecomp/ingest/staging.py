"""Moving files or a data frame from the embedded DuckDB into a database."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlglot import exp

from sqldecomp.engines.describe import columns_of
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, InputError
from sqldecomp.ingest import datafiles, tables
from sqldecomp.ingest.fitting import UNTYPED, Fitter, notes_on_nanoseconds
from sqldecomp.ingest.records import sql
from sqldecomp.model.columns import Column
from sqldecomp.model.read_options import Earlier, Read, ReadOptions
from sqldecomp.model.values import Type
from sqldecomp.prose import plural
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.relation import Relation

# Types that a BIGINT can't hold.
_WIDE_INTEGERS = ("UBIGINT", "HUGEINT", "UHUGEINT")
# JSON has no such numbers, so they go in quotes, as PostgreSQL's own to_jsonb puts them.
_STRING_OR_NAN = r'"((?:[^"\\]|\\.)*)"|(-?Infinity|NaN)'
_ESCAPED_NUL = r"(^|[^\\])(\\\\)*\\u0000"


@dataclass(frozen=True)
class Staged(Fitter):
    """Rows in a DuckDB, on their way into the database of `session`."""

    columns: Sequence[Column]
    read: Read

    def type_of(self, column: Column) -> exp.DataType:
        """Return the type that the column gets in the database."""
        dialect = self.session.dialect
        if column.engine_type in (UNTYPED, "enum"):
            return tables.data_type(Type.TEXT, dialect)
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
        self._refuse_nul()
        query = self.rows.select(list(values.values()))
        tables.send(self.reader, self.session, target, list(values), query)
        tables.analyze(self.session, target)

    def exported(self, column: Column, fitted: build.Expr | None = None) -> build.Expr:
        """Return the column, or what it was fitted to, in the form that the database takes."""
        value = fitted or build.column(column.name)
        if self.reader is self.session:
            return value
        if column.type is Type.BYTES:
            return exp.DPipe(this=build.string("\\x"), expression=build.call("HEX", value))
        if not _is_nested(column):
            return value
        # TO_JSON would round the long decimals of what is JSON already.
        document = value if column.engine_type == "JSON" else build.call("TO_JSON", value)
        text = build.cast(document, exp.DType.TEXT)
        has_nan = build.call("REGEXP_MATCHES", text.copy(), build.string("NaN|Infinity"))
        return build.when(has_nan, sql.replaced(text.copy(), _STRING_OR_NAN, r'"\1\2"'), text)

    def notes_on_rounding(self, columns: Iterable[Column]) -> list[str]:
        """Name those that get the type of `type_of`, and have nanoseconds that it can't hold."""
        if self.reader is self.session:
            return []

        fine = [c.name for c in columns if c.engine_type.endswith("_NS")]
        return notes_on_nanoseconds([n for n in fine if self.count(_has_nanos(n))])

    def _refuse_nul(self) -> None:
        """Name a column with the character NUL, if the database has no text that holds it."""
        dialect = self.session.dialect
        texts = [c for c in self.columns if c.type is Type.TEXT or _is_nested(c)]
        if dialect.nul_in_text != "none" or not texts:
            return
        [counts] = self.reader.fetch(self.rows.select([*map(_count_nul, texts)]))
        for column, rows in zip(texts, counts, strict=True):
            if rows:
                raise InputError(
                    f"column {column.name} has the character NUL in {plural(rows, 'row')}, which "
                    f"{dialect.title} can't store; remove it, or load into a DuckDB file"
                )


@contextmanager
def staged(
    session: Session, data: object, options: ReadOptions, earlier: Earlier
) -> Iterator[Staged]:
    with tables.reader_for(session) as reader:
        table = build.table("sqldecomp_staged", "main", "temp")
        made, read = datafiles.create_from(reader, data, table, options, earlier, passing=True)
        try:
            relation = Relation(reader.dialect, table)
            yield Staged(reader, session, relation, columns_of(reader, relation), read)
        finally:
            with suppress(DatabaseError):
                reader.execute(build.drop(table, made))


def _is_nested(column: Column) -> bool:
    return column.type is Type.OTHER and column.engine_type.endswith(("]", ")", "JSON", "VARIANT"))


def _count_nul(column: Column) -> build.Expr:
    value, nested = build.column(column.name), _is_nested(column)
    text = build.call("TO_JSON", value) if nested else build.cast(value, exp.DType.TEXT)
    pattern = _ESCAPED_NUL if nested else r"\x00"
    return build.count(build.call("REGEXP_MATCHES", text, build.string(pattern)))


def _has_nanos(name: str) -> build.Expr:
    text = build.cast(build.column(name), exp.DType.TEXT)
    return build.call("REGEXP_MATCHES", text, build.string(r"\.\d{7}"))
