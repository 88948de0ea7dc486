"""Small tables for tests. Each has an `id` column that holds the row's position."""

import datetime
import random
from decimal import Decimal

import sqldecomp

PET_COLUMNS = {"id": "INTEGER", "species": "TEXT", "colour": "TEXT", "legs": "INTEGER"}
_PETS = {
    ("cat", "black", 4): 22,
    ("cat", "white", 4): 14,
    ("dog", "brown", 4): 18,
    ("dog", None, 4): 9,
    ("bird", "green", 2): 16,
    ("fish", None, None): 13,
    (None, "black", None): 8,
}
PETS = [pet for pet, count in _PETS.items() for _ in range(count)]

POOLS = {
    "INTEGER": [-10, -2, 0, 2, 9, 10, 100],  # as text these sort differently
    "TEXT": ["", "B", "NULL", "a", "a ", "ab", "é"],
    "BOOLEAN": [False, True],
    "DOUBLE PRECISION": [-1.5, 1e-7, 0.1, 0.1 + 0.2, 2.0, 10.0, 1e21],
    "DECIMAL(6, 2)": [Decimal("-3.50"), Decimal("0.10"), Decimal("9.00"), Decimal("10.25")],
    "DATE": [datetime.date(1999, 12, 31), datetime.date(2024, 2, 1), datetime.date(2024, 1, 2)],
}


def numbered(rows):
    return [(i, *row) for i, row in enumerate(rows)]


def create_pets(engine, table="pets"):
    engine.create(table, PET_COLUMNS, numbered(PETS))


def split(source, table=None, **options):
    """`sqldecomp.split` for these tables: treeGrow, with `id` left out."""
    return sqldecomp.split(source, table, **{"method": "treegrow", "exclude": ["id"], **options})


def random_table(seed):
    """Return columns, rows and a minimum size. Few rows and few values make ties common."""
    rng = random.Random(seed)
    size = rng.choice([12, 24, 40, 60])
    columns, cells = {"id": "INTEGER"}, []
    for name in rng.sample("abcdefgh", rng.randint(2, 5)):  # table order is not name order
        columns[name] = rng.choice(list(POOLS))
        pool = [*POOLS[columns[name]], None, None]
        values = rng.sample(pool, rng.randint(2, 4))
        if rng.random() < 0.5:
            column = [values[i % len(values)] for i in range(size)]
            rng.shuffle(column)
        else:
            column = rng.choices(values, [rng.random() for _ in values], k=size)
        cells.append(column)
    sizes = [1, 2, "5%"] if size == 12 else [None, 3, 5, "10%", "12.5%", "25%"]
    return columns, list(zip(*cells, strict=True)), rng.choice(sizes)


def create_counted(engine, columns, counts, table="t"):
    """Create a table from {name: type} and {row: how many times it occurs}."""
    rows = [row for row, count in counts.items() for _ in range(count)]
    engine.create(table, {"id": "INTEGER", **columns}, numbered(rows))


def create_from_frame(engine, frame, table="t"):
    """Create a table from a pandas frame, whose index becomes `id`."""
    types = {"b": "BOOLEAN", "i": "INTEGER", "f": "DOUBLE PRECISION", "M": "TIMESTAMP", "O": "TEXT"}
    columns = {name: types[type_.kind] for name, type_ in frame.dtypes.items()}
    rows = frame.astype(object).where(frame.notna(), None).itertuples(name=None)
    engine.create(table, {"id": "INTEGER", **columns}, list(rows))


def named(tree):
    """The segments that `--segments` counts."""
    return [leaf for leaf in tree.segments if not leaf.rest]


def sizes(tree):
    return sorted(leaf.rows for leaf in named(tree))


def rows_by_name(tree):
    return {leaf.name: leaf.rows for leaf in tree.segments}


def split_columns(tree):
    return {column.name for column in tree.ruled_columns}
