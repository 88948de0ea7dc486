"""Creating, altering and filling the tables that files are loaded into."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from sqlglot import exp

from sqldecomp.engines.connect import session_on
from sqldecomp.engines.drivers.duck import OwnDuckDBDriver
from sqldecomp.engines.session import Session
from sqldecomp.errors import DatabaseError, InputError
from sqldecomp.ingest.finding.datafile import scratch_folder
from sqldecomp.model.read_options import NO_OPTIONS, ReadOptions
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect

_WRITING_MB = 400
_COPIES = 20
"""Of the rows that are read at once, while their documents are taken apart."""
_SECOND_WRITER_MB = 16
"""For each column. DuckDB reckons 4, and gives a quarter of its limit to the writers."""


def data_type(family: str, dialect: Dialect) -> exp.DataType:
    return exp.DataType.build(dialect.column_types[family], dialect=dialect.name)


def as_literals(target: exp.Table) -> dict[str, list[Expr]]:
    """Return the holes of a catalog query about this table."""
    return {"schema": [build.string(target.db)], "name": [build.string(target.name)]}


def create(session: Session, target: exp.Table, columns: Mapping[str, exp.DataType]) -> None:
    definitions = [
        _definition(name, sql_type, session.dialect) for name, sql_type in columns.items()
    ]
    schema = exp.Schema(this=target.copy(), expressions=definitions)
    session.execute(exp.Create(this=schema, kind="TABLE", properties=_properties_of(target)))


def create_as(session: Session, target: exp.Table, query: Expr, made: str = "TABLE") -> None:
    properties = _properties_of(target)
    session.execute(
        exp.Create(this=target.copy(), kind=made, expression=query, properties=properties)
    )


def _properties_of(target: exp.Table) -> exp.Properties:
    """Make a table in DuckDB's catalog `temp` temporary, as it demands."""
    return exp.Properties(expressions=[exp.TemporaryProperty()] if target.catalog == "temp" else [])


def add_column(session: Session, target: exp.Table, name: str, sql_type: exp.DataType) -> None:
    action = _definition(name, sql_type, session.dialect)
    session.execute(exp.Alter(this=target.copy(), kind="TABLE", actions=[action]))


def drop_column(session: Session, target: exp.Table, name: str) -> None:
    action = exp.Drop(tables=[build.column(name)], kind="COLUMN")
    session.execute(exp.Alter(this=target.copy(), kind="TABLE", actions=[action]))


def retype(session: Session, target: exp.Table, name: str, sql_type: exp.DataType) -> None:
    """Give any type to a column that holds no value."""
    action = exp.AlterColumn(this=build.name(name), dtype=sql_type, using=exp.Null())
    session.execute(exp.Alter(this=target.copy(), kind="TABLE", actions=[action]))


def empty(session: Session, target: exp.Table) -> None:
    # DELETE would cascade into other tables, and pass over rows that a policy hides.
    session.execute(exp.TruncateTable(expressions=[target.copy()]))


def widen(
    session: Session, target: exp.Table, name: str, sql_type: exp.DataType, *, rows_stay: bool
) -> None:
    """Give a column a wider type, if that changes none of its values."""
    if rows_stay and sql_type.is_type(exp.DType.DOUBLE):
        exact = build.between(build.column(name), -(2**53), 2**53)
        rounded = build.count(exp.Not(this=exp.Paren(this=exact)))
        if session.fetch(build.select([rounded], target.copy())) != [(0,)]:
            raise InputError(
                f"column {name} now gets fractions, but a float would round its largest "
                "integers; load the new rows into another --table"
            )
    action = exp.AlterColumn(this=build.name(name), dtype=sql_type)
    try:
        session.execute(exp.Alter(this=target.copy(), kind="TABLE", actions=[action]))
    except DatabaseError as error:
        if "view" not in str(error):
            raise
        raise DatabaseError(
            f"column {name} must widen for the new values, but a view uses it; drop the views "
            "(sqldecomp views --drop), append, and create them again"
        ) from None


@contextmanager
def reader_for(session: Session) -> Iterator[Session]:
    """Yield the DuckDB that reads files for this session: itself, or an embedded one."""
    if session.dialect.reads_files:
        yield session
        return
    with session_on(OwnDuckDBDriver(), session.log) as reader:
        yield reader


def send(
    reader: Session, session: Session, target: exp.Table, names: Sequence[str], rows: Expr
) -> None:
    """Add the rows of a query in the reader to a table in the session's database."""
    listed = exp.Schema(this=target.copy(), expressions=[build.name(name) for name in names])
    if reader is session:
        session.execute(exp.Insert(this=listed, expression=rows))
        return
    with scratch_folder() as folder:
        file, csv = folder / "rows.csv", exp.Var(this="csv")
        # Quoting every value keeps an empty string apart from NULL.
        options = _copy_options(format=csv, header=exp.false(), force_quote=exp.Star())
        query, files = exp.Subquery(this=rows), [build.string(str(file))]
        reader.execute(exp.Copy(this=query, kind=False, files=files, params=options))
        options = _copy_options(format=csv.copy())
        copy = exp.Copy(this=listed, kind=True, files=[build.own("STDIN")], params=options)
        session.driver.copy_in(session.record(copy), file)


@contextmanager
def streaming(session: Session, columns: int, longest: int) -> Iterator[None]:
    """Make a DuckDB file take rows of up to `longest` bytes quickly, and in bounded memory."""
    if not session.driver.caches_writes:
        yield
        return

    # It would cache all that it has written. Each column has blocks of its own open.
    at_once = min(2048 * longest, max(32 << 20, 4 * longest)) >> 20
    megabytes = _WRITING_MB + columns + _COPIES * at_once
    own = lower_limit(session, megabytes)
    # Without room for a second writer, several threads only copy each row once more.
    if megabytes < _SECOND_WRITER_MB * columns:
        own["threads"] = "1"
    usual = {name: setting(session, name) for name in own}
    session.apply(own)
    try:
        yield
    finally:
        with suppress(DatabaseError):
            session.apply(usual)


def lower_limit(duckdb: Session, megabytes: int) -> dict[str, str]:
    """Give the setting for so much memory, or none if the user or the machine allows less."""
    size, unit = setting(duckdb, "memory_limit").split()
    is_lower = megabytes * 1e6 < float(size) * 1024 ** "bKMGTP".index(unit[0])
    return {"memory_limit": f"{megabytes}MB"} if is_lower else {}


def setting(duckdb: Session, name: str) -> str:
    [(value,)] = duckdb.fetch(build.select([build.call("CURRENT_SETTING", build.string(name))]))
    return str(value)


def analyze(session: Session, target: exp.Table) -> None:
    """Renew a server's statistics, which lack the rows that were just copied in."""
    if not session.dialect.reads_files:
        session.execute(exp.Analyze(tables=[target.copy()]))


def remember(session: Session, target: exp.Table, options: ReadOptions) -> None:
    """Keep the options in the table's comment, so that later files are read alike."""
    text = "" if options == NO_OPTIONS else options.to_comment()
    session.execute(exp.Comment(this=target.copy(), kind="TABLE", expression=build.string(text)))


def _copy_options(**options: Expr) -> list[Expr]:
    return [exp.CopyParameter(this=exp.Var(this=k), expression=v) for k, v in options.items()]


def check_length(what: str, name: str, dialect: Dialect) -> None:
    if len(name.encode()) > dialect.max_name_bytes:
        raise InputError(
            f"{dialect.title} would cut the {what} name {name!r} to {dialect.max_name_bytes} "
            "bytes; shorten it"
        )


def _definition(name: str, sql_type: exp.DataType, dialect: Dialect) -> Expr:
    check_length("column", name, dialect)
    return exp.ColumnDef(this=build.name(name), kind=sql_type)
