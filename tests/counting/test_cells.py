"""Each way of counting cells gives the figures of plain Python, in few reads of the table."""

import json
import random
import re
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.counting import sampling
from sqldecomp.counting.cells import scans
from sqldecomp.counting.keys import provisional
from sqldecomp.counting.sql_counter import SqlCounter
from sqldecomp.counting.tally import bins
from sqldecomp.engines.session import Session
from sqldecomp.sources.opening import open_surveyed
from sqldecomp.sqlgen.dialect import dialects
from tests.documents.test_keys import create as create_events
from tests.support import engine_cases
from tests.support.checks import outline
from tests.support.tables import named

KINDS, COLUMNS = 6, 55
VALUES = {
    "INTEGER": lambda rng: rng.randrange(40),
    "TEXT": lambda rng: f"v{rng.randrange(4)}",
    "DECIMAL(9, 2)": lambda rng: Decimal(rng.randrange(300)) / 4,
    "DOUBLE PRECISION": lambda rng: rng.choice([0.1, 2.5, -3e-9, 1e20]),
    "DATE": lambda rng: f"2024-03-{rng.randrange(1, 29):02}",
}


def create_sparse(engine, count=360):
    """Each column is filled in one or two kinds, and has stray NULLs and stray values."""
    rng = random.Random(0)
    types = {f"c{n}": list(VALUES)[n % len(VALUES)] for n in range(COLUMNS)}
    fillers = {name: rng.sample(range(KINDS), rng.randint(1, 2)) for name in types}
    rows = [
        {"event_type": f"kind{i % KINDS}", "times": 1 + i % 7 % 3, "unused": None}
        | {
            name: VALUES[type_](rng)
            if rng.random() < (0.95 if i % KINDS in fillers[name] else 0.002)
            else None
            for name, type_ in types.items()
        }
        for i in range(count)
    ]
    columns = {"event_type": "TEXT", "times": "INTEGER", "unused": "INTEGER"} | types
    engine.create("sparse_events", columns, [list(row.values()) for row in rows])
    return rows


def assert_tallies(tree, rows, weight=None):
    assert len(named(tree)) == KINDS
    for node in tree.nodes:
        own = [row for row in rows if node.name in (tree.root.name, row["event_type"])]
        for column in tree.columns:
            counts = Counter()
            for row in own:
                counts[comparable(row[column.name])] += row[weight] if weight else 1
            tally = node.tallies[column.name]
            assert tally.present == counts.total() - counts[None]
            assert tally.top == max(counts.values(), default=0)
            edges = [comparable(edge.text) for edge in column.edges]
            binned = Counter()
            for value in filter(lambda value: edges and value is not None, counts):
                binned[bisect_left(edges, value)] += counts[value]
            assert tally.histogram == tuple(binned[n] for n in range(len(edges) + bool(edges)))
            assert all(n == counts[comparable(value.text)] for value, n in tally.values.items())


def comparable(value):
    try:
        return float(value)
    except (TypeError, ValueError):
        return value


def reads_of(table):
    """Count the scans of a table in the log, without those for its types or its first rows."""
    statements = Path("log.sql").read_text().split(";\n")
    quoted = (f'"{table}"', f"`{table}`")
    reading = [s for s in statements if "WHERE FALSE" not in s and not s.startswith("DESCRIBE")]
    return sum(s.count(name) for s in reading if "first_rows" not in s for name in quoted)


@pytest.mark.exhaustive("trino")
def test_a_wide_table_is_counted_exactly(any_engine):
    rows = create_sparse(any_engine)
    assert_tallies(sqldecomp.split(any_engine.source, "sparse_events"), rows)


@pytest.mark.parametrize(
    ("weight", "where", "way"),
    [(None, None, "by_keys"), (None, "times > 0", "UNPIVOT"), ("times", None, "UNPIVOT")],
)
@pytest.mark.slow
def test_a_large_sparse_table_is_counted_exactly(duckdb, monkeypatch, weight, where, way):
    monkeypatch.setattr(scans, "SMALL_TABLE", 0)
    monkeypatch.setattr(bins, "_MANY_BINNED", 2)
    rows = create_sparse(duckdb)
    tree = sqldecomp.split(duckdb.source, row_weight=weight, where=where, log_sql="log.sql")
    assert_tallies(tree, rows, weight)
    tallies = [s for s in Path("log.sql").read_text().splitlines() if "node_rows" in s]
    assert any(way in s and "LIST_FILTER" in s for s in tallies)


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 300)
    monkeypatch.setattr(sampling, "_MIN_SAMPLE_ROWS", 300)


@pytest.mark.parametrize(
    "any_engine",
    engine_cases(["postgres", "sqlite", "mariadb", "mysql", "spark"]),
    indirect=True,
)
@pytest.mark.exhaustive("trino")
def test_with_a_kind_column_the_table_is_read_five_times(any_engine, small_samples):
    rows = create_sparse(any_engine, 900)
    tree = sqldecomp.split(any_engine.source, "sparse_events", log_sql="log.sql")
    assert tree.sample
    assert_tallies(tree, rows)
    assert reads_of("sparse_events") <= 5


def documents(count):
    rng = random.Random(0)
    for i in range(count):
        kind = i % KINDS
        own = {f"k{kind}_{n}": rng.choice([1, 2.5, 7]) if n else f"v{i % 5}" for n in range(3)}
        nested = {"card": {"issuer": {"country": "DE"}}, "items": [{"sku": "a"}] * (i % 4)}
        yield {"type": f"kind{kind}", "at": "2024-05-31T10:00:00Z"} | own | (nested if kind else {})


def test_json_is_read_five_times_by_a_role_that_keeps_no_sample(postgres, small_samples):
    create_events(postgres, documents(900))
    reader = postgres.new_role("reader")
    postgres.run(
        f"GRANT SELECT ON events TO {reader.user}",
        f"REVOKE TEMPORARY ON DATABASE {postgres.database} FROM PUBLIC",
    )
    tree = sqldecomp.split(reader.source, "events", expand="payload", log_sql="log.sql")
    assert tree.sample
    assert [leaf.rows for leaf in named(tree)] == [150] * KINDS
    assert "TEMPORARY TABLE" not in Path("log.sql").read_text()
    assert reads_of("events") == 1 + 5 + 1  # The first only counts the rows, and one dates them.


ODD = [
    '{"type": "kind0", "k0_1": 7, "k0_1": 8, "k0_1": 9}',
    '{"type": "kind1", "card": ["x"], "k1_0": {"a": 1}, "k1_1": "NA", "k1_2": null}',
    '{"type": "kind2", "k2_0": "NA", "items": [{"late": 1}, {}, [3]], "": {"0": 1}}',
    '{"type": "kind2", "items": [{}, {"late": 2}], "": [5]}',
    "[1, 2]",
    "7",
    None,
]


def odd_events(engine):
    create_events(engine, [*documents(120), *ODD * 3, *ODD[1:4] * 2])
    return {"expand": "payload", "exclude": "id", "null": ["NA"], "by": "payload.type"}


def test_the_walk_counts_as_each_key_does_alone(engine, monkeypatch):
    options = odd_events(engine)
    tree = sqldecomp.split(engine.source, **options)
    monkeypatch.setattr(scans, "_LEAST_KEYS", 1000)
    root = tree.root.copy()
    with open_surveyed(engine.source, None, {"expand": "payload"}) as surveyed:
        table = surveyed.table
        alone = SqlCounter(
            table.session, table.relation, table.rows, tree.columns, table.floor, table.progress
        )
        alone.tally(root, list(root.walk()))
    for walked, looked_up in zip(tree.nodes, root.walk(), strict=True):
        for name, tally in walked.tallies.items():
            if name == "payload..0":
                continue  # A path with this key also finds the first item of an array.
            other = looked_up.tallies[name]
            assert (tally.present, tally.top) == (other.present, other.top), name
            assert tally.histogram == other.histogram, name
    assert tree.node("kind2").tallies["payload.k2_0"].present == 20


@pytest.mark.slow
def test_known_structures_change_no_count(duckdb, monkeypatch):
    options = odd_events(duckdb)
    walked = sqldecomp.split(duckdb.source, **options)
    monkeypatch.setattr(provisional, "MANY_ROWS", 1)
    known = sqldecomp.split(duckdb.source, **options, log_sql="log.sql")
    assert "JSON_STRUCTURE" in Path("log.sql").read_text()
    assert known.to_dict() | {"cost": None} == walked.to_dict() | {"cost": None}


def recorded_rows(monkeypatch):
    fetched, execute = [], Session.execute

    def recorded(session, statement):
        result = execute(session, statement)
        fetched.extend(result.rows)
        return result

    monkeypatch.setattr(Session, "execute", recorded)
    return fetched


def test_what_lies_below_a_rare_key_does_not_give_it_away(engine, monkeypatch):
    secret = {"whisper": {"list": [{"a": 1}] * 9, **{f"x{n}": n for n in range(9)}}}
    create_events(engine, [*documents(60), secret, secret])
    fetched = recorded_rows(monkeypatch)
    sqldecomp.profile(engine.source, expand="payload")
    assert "issuer" in json.dumps(fetched, default=str)
    assert "whisper" not in json.dumps(fetched, default=str)


@pytest.mark.parametrize(
    "options",
    [{"by": "event_type", "segments": None}, {"exclude": "event_type", "weights": {"times": 2}}],
)
@pytest.mark.slow
def test_no_statement_passes_the_engines_limit(duckdb, monkeypatch, options):
    create_sparse(duckdb)
    options = {"segments": 3, "log_sql": "log.sql"} | options
    whole = sqldecomp.split(duckdb.source, **options)
    longest = max(map(len, Path("log.sql").read_text().splitlines()))
    Path("log.sql").unlink()
    limited = replace(dialects()["duckdb"], max_statement_bytes=longest * 4 // 5)
    monkeypatch.setitem(dialects(), "duckdb", limited)
    assert outline(sqldecomp.split(duckdb.source, **options)) == outline(whole)
    assert max(map(len, Path("log.sql").read_text().splitlines())) <= longest * 4 // 5 + 1


def test_too_many_columns_are_refused_before_any_is_read(duckdb, cli):
    names = [f"c{n}" for n in range(2001)]
    Path("wide.csv").write_text(",".join(names) + "\n" + ",".join("1" * 2001) + "\n")
    duckdb.run(f"CREATE VIEW v AS SELECT {', '.join(f'1 AS {n}' for n in names)}")
    for source in ("wide.csv", duckdb.source):
        cli("split", source).assert_error(2, "2,001 columns", "limit of 2,000", "--include")


def test_documents_as_python_writes_them_keep_all_their_values(duckdb):
    numbers = [1, 2, float("nan"), float("inf"), -float("inf")] * 8
    texts = [
        "\n" * (i % 2) + json.dumps(dict.fromkeys("abcdefghi", n)) for i, n in enumerate(numbers)
    ]
    duckdb.create("t", {"p": "JSON", "q": "JSON"}, [(text, text) for text in texts])
    tree = sqldecomp.profile(duckdb.source, expand=["p", "q"]).tree
    assert [tally.present for tally in tree.root.tallies.values()] == [40] * 18
    assert {output.form for output in tree.root.outputs} == {"number"}


def test_the_rare_values_of_keys_stay_in_the_database(engine, monkeypatch):
    rows = [
        (f"quux{i // 2}", f"quux{i // 2}", 777_000 + 7 * i, 777_000 + 7 * i) for i in range(900)
    ]
    engine.create(
        "t", {"who": "TEXT", "user_id": "TEXT", "card": "INTEGER", "card_id": "INTEGER"}, rows
    )
    fetched = recorded_rows(monkeypatch)
    sqldecomp.profile(engine.source, kinds={"who": "identifier", "card": "identifier"})
    assert not re.search(r"quux|7[78]\d{4}", str(fetched))


def test_exotic_columns_share_the_scan(postgres):
    postgres.run(
        "CREATE TABLE t AS SELECT i % 2 AS n, ARRAY['a', 'b' || i % 3] AS tags, "
        "CAST('10.0.0.' || i % 4 AS INET) AS host, NULLIF(i % 5, 0) * INTERVAL '1 day' AS wait "
        "FROM generate_series(1, 60) AS i"
    )
    tree = sqldecomp.profile(postgres.source, no_expand=True, log_sql="log.sql").tree
    assert [(t.present, t.top) for t in tree.root.tallies.values()] == [
        (60, 30),
        (60, 20),
        (60, 15),
        (48, 12),
    ]
    assert reads_of("t") == 3
