"""Parquet files as rows, with the columns that their folders stand for."""

import glob
from collections.abc import Mapping, Sequence

from sqlglot import exp

from sqldecomp.engines.session import Session
from sqldecomp.ingest.finding.datafile import DataFile
from sqldecomp.ingest.texts.forms import count_forms
from sqldecomp.ingest.texts.types import choose_types
from sqldecomp.model.read_options import NO_OPTIONS, Earlier
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr

_FILE = "sqldecomp_file"


def rows_of(session: Session, files: Sequence[DataFile], earlier: Earlier) -> Expr:
    """Select the files' rows, with columns matched by name."""
    options: dict[str, Expr] = {
        "union_by_name": exp.Boolean(this=len(files) > 1),
        # DuckDB's own would overwrite a file's column, and drop one that some folders lack.
        "hive_partitioning": exp.false(),
    }
    folders = _folder_texts(session, files)
    if not folders:
        return build.table_function("READ_PARQUET", _paths(files), options)
    plain = build.table_function("READ_PARQUET", _paths(files), options)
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


def _folder_texts(session: Session, files: Sequence[DataFile]) -> dict[str, dict[str, str | None]]:
    """Return each folder column's text by file, for the files that lack such a column."""
    if not any(file.partition for file in files):
        return {}
    schemas = build.table_function("PARQUET_SCHEMA", _paths(files), {})
    fields = session.fetch(
        build.select(build.columns(["file_name", "name", "num_children"]), schemas)
    )
    own: set[tuple[str, str | None]] = set()
    nested = 0
    for path, name, children in fields:
        # The fields come depth first, and each file starts with its root.
        if (path, None) not in own:
            own.add((path, None))
            continue
        if not nested:
            own.add((path, name.lower()))
        nested += (children or 0) - bool(nested)
    texts: dict[str, dict[str, str | None]] = {}
    spelled: dict[str, str] = {}
    for file in files:
        for name, text in file.partition:
            if (path := _path(file), name.lower()) not in own:
                texts.setdefault(spelled.setdefault(name.lower(), name), {})[path] = text
    return texts


def _typed(
    session: Session, folders: Mapping[str, Mapping[str, str | None]], earlier: Earlier
) -> dict[str, Expr]:
    """Return each folder column's value, typed as it would be beside a CSV file."""
    distinct = [{*texts.values()} for texts in folders.values()]

    def cells(places: Sequence[int]) -> Expr:
        rows = [
            exp.Tuple(expressions=[build.number(place), _text(text), build.number(1)])
            for place in places
            for text in distinct[place]
        ]
        names = exp.TableAlias(
            this=build.own("t"), columns=[*map(build.own, ("place", "field", "n"))]
        )
        return build.select([exp.Star()], exp.Values(expressions=rows, alias=names))

    counted = count_forms(session, cells, range(len(folders))).values()
    counts = dict(zip(folders, counted, strict=True))
    conversions, _ = choose_types(counts, earlier.columns, NO_OPTIONS, NO_OPTIONS)
    values = {}
    for name, texts in folders.items():
        place = build.call("LIST_POSITION", build.strings(texts), build.ref(_FILE))
        text = build.call(
            "LIST_EXTRACT", exp.Array(expressions=[*map(_text, texts.values())]), place
        )
        values[name] = conversions[name].value(text, counts[name])
    return values


def _text(text: str | None) -> Expr:
    return build.cast(exp.Null(), exp.DType.TEXT) if text is None else build.string(text)
