"""Elements inside a JSON column. No document, however odd, makes reading one fail."""

import re
from collections.abc import Sequence

from sqldecomp.errors import InputError
from sqldecomp.model.columns import Column, Reading
from sqldecomp.sqlgen import build
from sqldecomp.sqlgen.build import Expr
from sqldecomp.sqlgen.dialect import Dialect
from sqldecomp.sqlgen.render import fill


def type_family(column: Column) -> str:
    """`jsonb`, `varchar` or `struct`: the base column's type without its parameters."""
    return re.sub(r"\(.*\)", "", column.engine_type, flags=re.DOTALL).lower()


def document(column: Column, dialect: Dialect) -> Expr:
    """The base column as the engine's JSON type."""
    if not dialect.json:
        raise InputError(
            f"{column.name!r} is a path in a JSON column, which can't be read on {dialect.title}; "
            "split again without --expand"
        )
    template = dialect.json_documents.get(type_family(column), dialect.json["document"])
    return fill(template, dialect, value=build.column(column.base))


def path_arguments(path: Sequence[str], dialect: Dialect) -> list[Expr]:
    if dialect.json["path"] == "pointer":
        steps = (key.replace("~", "~0").replace("/", "~1") for key in path)
        return [build.string("".join(f"/{step}" for step in steps))]
    return [build.string(key) for key in path]


def read_path(column: Column, dialect: Dialect) -> Expr:
    root, path = document(column, dialect), path_arguments(column.path, dialect)
    while dialect.json["path"] == "steps" and len(path) > 1:
        root = fill(dialect.json["node"], dialect, value=root, path=path.pop(0))
    node, text = (
        fill(dialect.json[p], dialect, value=root, path=path) for p in ("node", "text_at")
    )
    return read_node(column, node, text, dialect)


def read_node(column: Column, node: Expr, text: Expr, dialect: Dialect) -> Expr:
    """What the column takes from its element. A value of another type reads as NULL."""
    template = dialect.json.get(column.type if column.reading is Reading.VALUE else column.reading)
    if template is None:
        raise InputError(f"a path can't be read as {column.type}, as {column.name!r} asks")
    return fill(template, dialect, node=node, text=text)
