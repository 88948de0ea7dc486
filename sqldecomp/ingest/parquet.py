"""Parquet files as rows, with the columns that their folders stand for."""

import glob
import re
from collections.abc import Mapping, Sequence

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.errors import InputError
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.texts.forms import count_forms
from sqldecomp.ingest.texts.types import choose_types
from sqldecomp.model.read_options import NO_OPTIONS, Earlier
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_FILE = "sqldecomp_file"
_Types = Mapping[str, Mapping[str, str | None]]
"""For each file's path, the types of its columns by their names in lower case."""


def rows_of(session: Session, files: Sequence[DataFile], earlier: Earlier) -> Expr:
    """Select the files' rows, with columns matched by name."""
    options: dict[str, Expr] = {
        "union_by_name": exp.Boolean(this=len(files) > 1),
        # DuckDB's own would overwrite a file's column, and drop one that some folders lack.
        "hive_partitioning": exp.false(),
    }
    plain = build.table_function("READ_PARQUET", _paths(files), options)
    if len(files) == 1 and not files[0].partition:
        return plain
    types = _column_types(session, files)
    _refuse_rounding(session, files, types)
    if not (folders := _folder_texts(files, types)):
        return plain
    empty = build.select([exp.Star()], plain.copy(), where=exp.false())
    own = {name.lower(): name for name, _ in session.execute(empty).columns}
    values: dict[str, Expr] = {name: build.column(name) for name in own.values()}
    for name, value in _typed(session, folders, earlier).items():
        if shared := own.get(name.lower()):
            like = build.call("CAST_TO_TYPE", value, build.column(shared))
            values[shared] = build.call("COALESCE", build.column(shared), like)
        else:
            values[name] = value
    options["filename"] = build.string(_FILE)
    rows = build.table_function("READ_PARQUET", _paths(files), options)
    return build.subquery(build.select([build.named(v, n) for n, v in values.items()], rows), "t")


def has_legacy_statistics(session: Session, files: Sequence[DataFile]) -> bool:
    """Tell whether a writer ordered bytes as signed, so that least and greatest may be wrong."""
    legacy = build.all_of(
        [
            build.call("SUFFIX", build.ref("type"), build.string("BYTE_ARRAY")),
            build.not_null(build.ref("stats_min")),
            exp.Is(this=build.ref("stats_min_value"), expression=exp.Null()),
        ]
    )
    chunks = build.table_function("PARQUET_METADATA", _paths(files), {})
    return session.fetch(build.select([build.count(legacy)], chunks)) != [(0,)]


def _path(file: DataFile) -> str:
    """Spell the path as DuckDB reports it, which is without `..`."""
    return str(file.path.parent.resolve() / file.path.name)


def _paths(files: Sequence[DataFile]) -> Expr:
    return build.strings(glob.escape(_path(file)) for file in files)


def _column_types(session: Session, files: Sequence[DataFile]) -> _Types:
    schemas = build.table_function("PARQUET_SCHEMA", _paths(files), {})
    wanted = build.columns(["file_name", "name", "num_children", "duckdb_type"])
    types: dict[str, dict[str, str | None]] = {}
    nested = 0
    for path, name, children, type in session.fetch(build.select(wanted, schemas)):
        # The fields come depth first, and each file starts with its root.
        if path not in types:
            types[path] = {}
            continue
        if not nested:
            types[path][name.lower()] = type
        nested += (children or 0) - bool(nested)
    return types


def _refuse_rounding(session: Session, files: Sequence[DataFile], types: _Types) -> None:
    """Stop if one file's floats would make floats of numbers that they can't hold."""
    holders: dict[str, dict[str, list[DataFile]]] = {}
    for file in files:
        for name, type in types[_path(file)].items():
            holders.setdefault(name, {}).setdefault(type or "", []).append(file)
    for name, by_type in holders.items():
        common = next((type for type in ("DOUBLE", "FLOAT") if type in by_type), None)
        for type, some in by_type.items():
            if not common or not re.fullmatch(r"U?\w*INT(EGER)?|DECIMAL\(.*\)", type):
                continue
            # A float means the digits that it prints.
            printed = build.cast(build.cast(build.column(name), exp.DType[common]), exp.DType.TEXT)
            back = exp.TryCast(this=printed, to=exp.DataType.build(type, dialect="duckdb"))
            changed = build.count(exp.NullSafeNEQ(this=back, expression=build.column(name)))
            options: dict[str, Expr] = {"hive_partitioning": exp.false()}
            rows = build.table_function("READ_PARQUET", _paths(some), options)
            if session.fetch(build.select([changed], rows)) != [(0,)]:
                raise InputError(
                    f"column {name} is {type} in {some[0]}, and {common} in {by_type[common][0]}, "
                    "which would round some values; give it one type, or read the files apart"
                )


def _folder_texts(files: Sequence[DataFile], types: _Types) -> dict[str, dict[str, str | None]]:
    """Return each folder column's text by file, for the files that lack such a column."""
    texts: dict[str, dict[str, str | None]] = {}
    spelled: dict[str, str] = {}
    for file in files:
        for name, text in file.partition:
            if name.lower() not in types[path := _path(file)]:
                texts.setdefault(spelled.setdefault(name.lower(), name), {})[path] = text
    return texts


def _typed(
    session: Session, folders: Mapping[str, Mapping[str, str | None]], earlier: Earlier
) -> dict[str, Expr]:
    """Return each folder column's value, typed as it would be beside a CSV file."""
    distinct = [{*texts.values()} for texts in folders.values()]

    def cells(places: Sequence[int]) -> Expr:
        rows = ((place, text, 1) for place in places for text in distinct[place])
        return build.select([exp.Star()], build.constants(rows, "t", ["place", "field", "n"]))

    counted = count_forms(session, cells, range(len(folders))).values()
    counts = dict(zip(folders, counted, strict=True))
    conversions, _ = choose_types(counts, earlier.columns, NO_OPTIONS, NO_OPTIONS)
    values = {}
    for name, texts in folders.items():
        place = build.call("LIST_POSITION", build.strings(texts), build.ref(_FILE))
        each = exp.Array(expressions=[*map(build.string_or_null, texts.values())])
        text = build.call("LIST_EXTRACT", each, place)
        values[name] = conversions[name].value(text, counts[name])
    return values
