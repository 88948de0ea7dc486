"""Loading a small text as a file, and reading back what arrived."""

from pathlib import Path

import sqldecomp
from tests.support.engines import quote

BOOKKEEPING = ["#record", "#file", "#position", "#document"]


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def load(engine, name, text, table="t", **options):
    return sqldecomp.load(write(name, text), engine.source, table, **options)


def contents(engine, table="t"):
    """Each column's values by name, in the order of the files, without the bookkeeping."""
    with engine.connected():
        names = [name for name in engine.columns(table) if name not in BOOKKEEPING]
        listed = ", ".join(map(quote, names))
        rows = engine.fetch(f'SELECT {listed} FROM {table} ORDER BY "#file", "#position"')
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def loaded(engine, name, text, **options):
    load(engine, name, text, replace=True, **options)
    return contents(engine)
