"""A random table gives the same values as CSV, workbook, JSON, XML, Parquet and a frame."""

import csv
import datetime
import json
import random
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sqldecomp

WORDS = ["tea", "Zürich", 'say "hi"', "a,b;c", "<&>", "two\nlines", "😀", "back\\slash", "it's"]
START = datetime.datetime(1990, 1, 1)
# A workbook keeps 15 digits of a number, and whole milliseconds of a time.
MAKERS = [
    lambda rng: rng.randrange(-(10 ** rng.randrange(15)), 10**6),
    lambda rng: round(rng.uniform(-1000, 1000), rng.randrange(1, 8)),
    lambda rng: round(rng.uniform(1, 9), 3),
    lambda rng: rng.random() < 0.5,
    lambda rng: rng.choice(WORDS),
    lambda rng: f"0{rng.randrange(10**4):04}",
    lambda rng: START.date() + datetime.timedelta(rng.randrange(20_000)),
    lambda rng: (
        START + datetime.timedelta(hours=rng.randrange(10**5) * 6, seconds=rng.randrange(2))
    ),
    lambda rng: datetime.time(rng.randrange(24), rng.randrange(60), rng.randrange(60)),
]


def random_rows(seed):
    rng = random.Random(seed)
    makers = rng.sample(MAKERS, len(MAKERS))
    columns = {
        f"c{place}": (maker, rng.choice([0, 0.2, 0.6])) for place, maker in enumerate(makers)
    }
    return [
        {"id": number}
        | {
            name: None if rng.random() < gaps else make(rng)
            for name, (make, gaps) in columns.items()
        }
        for number in range(rng.randrange(20, 50))
    ]


def text(value):
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def sources(rows):
    with open("t.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(map(text, row.values()) for row in rows)])
    book = openpyxl.Workbook()
    for row in [rows[0], *(row.values() for row in rows)]:
        book.active.append([*row])
    book.save("t.xlsx")
    Path("t.json").write_text(json.dumps(rows, default=str))
    records = (
        "".join(f"<{k}>{escape(text(v))}</{k}>" for k, v in row.items() if v is not None)
        for row in rows
    )
    Path("t.xml").write_text(f"<t><r>{'</r><r>'.join(records)}</r></t>", encoding="utf-8")
    pq.write_table(pa.Table.from_pylist(rows), "t.parquet")
    files = {suffix: f"t.{suffix}" for suffix in ("csv", "xlsx", "json", "xml", "parquet")}
    return files | {"frame": pd.DataFrame(rows, dtype=object)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_every_format_gives_the_same_values(engine, seed):
    rows = random_rows(f"{engine.dialect} {seed}")
    expected = [[*map(repr, row.values())] for row in rows]
    for format, source in sources(rows).items():
        sqldecomp.load(source, engine.source, f"from_{format}")
        found = engine.fetch(f"SELECT {', '.join(rows[0])} FROM from_{format} ORDER BY id")
        assert [[*map(repr, row)] for row in found] == expected, format
