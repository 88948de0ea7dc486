"""Values on which GROUP BY and WHERE, or the engine and its driver, are apt to disagree."""

import random
from collections import Counter
from dataclasses import dataclass

import pytest

import sqldecomp
from sqldecomp.model.tree import Unnamed
from tests.support import METHODS
from tests.support.checks import (
    assert_counts_exact,
    assert_equals_reference,
    assert_views_partition,
)
from tests.support.engines import Sql, quote
from tests.support.tables import numbered, sizes, split


@dataclass
class Case:
    type: str
    values: list  # in the engine's ascending order; a tuple lists spellings of one value
    setup: str = ""


def raw(*hexes):
    return {
        "duckdb": Case("BLOB", [Sql(f"unhex('{digits}')") for digits in hexes]),
        "postgres": Case("BYTEA", [Sql(f"decode('{digits}', 'hex')") for digits in hexes]),
    }


ZERO = ("0.0", "-0.0")
FOLDED = [("a", "A"), ("b", "B"), ("it's", "IT'S")]
PORTABLE = {
    "quotes": Case("TEXT", sorted(["it's", "''", '"', "`", "'); --", "/* a", "$$"])),
    "placeholders": Case("TEXT", sorted(["100%", "a%%b", "%s", "%(x)s", ":name", "?", "$1"])),
    "backslashes": Case("TEXT", sorted(["\\", "\\\\", "\\b", "\\:x", "\\'", "C:\\new", "\\x00"])),
    "blanks": Case("TEXT", sorted(["", " ", "a", "a ", "a\nb", "a\r\nb", "\t"])),
    "unicode": Case("TEXT", sorted(["é", "e\u0301", "😀", "😁", "日本", "{{ 1+1 }}", "[/b]"])),
    "lookalikes": Case("TEXT", sorted(["1", "01", "1.0", "NULL", "NaN", "true"])),
    "long text": Case("TEXT", ["x" * 3000 + "a", "x" * 3000 + "b"]),
    "float4": Case("REAL", ["-Infinity", ZERO, "0.1", "1.234567", "1.234568", "3.4e38", "NaN"]),
    "float8": Case(
        "DOUBLE PRECISION",
        [ZERO, "5e-324", "0.009221885624698875", "0.3", "0.30000000000000004", "Infinity", "NaN"],
    ),
    "integers": Case("BIGINT", [-(2**63), 2**53, 2**53 + 1, 2**63 - 1]),
    "decimals": Case(
        "DECIMAL(38, 10)", ["-0.5", "1e-10", "9" * 28 + ".0000000001", "9" * 28 + ".0000000002"]
    ),
    "booleans": Case("BOOLEAN", [False, True]),
    "dates": Case("DATE", ["-infinity", "0001-01-01", "2024-02-03", "10000-01-01", "infinity"]),
    "dates BC": {
        "duckdb": Case("DATE", ["0044-03-15 (BC)", "0044-03-15"]),
        "postgres": Case("DATE", ["0044-03-15 BC", "0044-03-15"]),
    },
    "times": Case("TIME", ["00:00:00", "12:00:00.000001", "24:00:00"]),
    "timestamps": Case(
        "TIMESTAMP", ["-infinity", "2024-02-03 04:05:06", "2024-02-03 04:05:06.000001", "infinity"]
    ),
    "zoned timestamps": Case(
        "TIMESTAMPTZ",
        [
            "1880-01-01 00:00:00+00",  # local mean time: the offset has seconds
            ("2024-10-27 02:30:00+02", "2024-10-27 00:30:00+00"),
            "2024-10-27 02:30:00+01",  # the same time on the clock, an hour later
            "infinity",
        ],
    ),
    "uuid": Case("UUID", [f"{digit * 8}-0000-4000-8000-{digit * 12}" for digit in "07f"]),
    "bytes": raw("", "00", "00ff", "27", "5c783030", "ff"),
}
CASES = {
    **PORTABLE,
    "intervals": Case("INTERVAL", ["-1 day", "00:00:01.5", "1 year", "365 days"]),
    "enum": Case(
        '"My Mood"',
        ["sad", "it's ok", "100%"],
        """CREATE TYPE "My Mood" AS ENUM ('sad', 'it''s ok', '100%')""",
    ),
    "collation": {
        "duckdb": Case("TEXT COLLATE NOCASE", FOLDED),
        "postgres": Case(
            "TEXT COLLATE ci",
            FOLDED,
            "CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = off)",
        ),
    },
    "arrays": {
        "duckdb": Case("INTEGER[]", ["[]", "[1, 2]", "[1, NULL]", "[2]"]),
        "postgres": Case("INTEGER[]", ["{}", "[0:1]={1,2}", "{1,2}", "{1,NULL}"]),
    },
    "records": {
        "duckdb": Case("STRUCT(a INTEGER, b TEXT)", [Sql("(1, 'a, b')"), Sql("(NULL, NULL)")]),
        "postgres": Case("pair", ['(1,"a, b")', "(,)"], "CREATE TYPE pair AS (a INTEGER, b TEXT)"),
    },
    "json": {
        "duckdb": Case("JSON", ['"a"', "null", '{"a": 1}']),
        "postgres": Case("JSONB", ["null", '"a"', ('{"a": 1}', '{"a":1.0}')]),
    },
    "nanoseconds": {
        "duckdb": Case("TIMESTAMP_NS", [f"2024-02-03 04:05:06.00000000{n}" for n in (1, 2)])
    },
    "huge integers": {"duckdb": Case("HUGEINT", [str(-(2**126)), str(2**126), str(2**126 + 1)])},
    "nul character": {"duckdb": Case("TEXT", ["a", Sql("'a' || chr(0) || 'b'")])},
    "citext": {"postgres": Case("CITEXT", FOLDED, "CREATE EXTENSION citext")},
    "padded text": {"postgres": Case("CHAR(3)", [("a", "a  "), "ab", "abc"])},
    "numeric": {"postgres": Case("NUMERIC", [("1.0", "1.00"), "1e40", "Infinity", "NaN"])},
    "bits": {"postgres": Case("BIT VARYING(3)", ["0", "01", "101"])},
    "addresses": {"postgres": Case("INET", ["192.0.2.0/24", "192.0.2.1", "2001:db8::1"])},
    "ranges": {"postgres": Case("INT4RANGE", ["empty", ("[1,3)", "[1,2]"), "[5,)"])},
    "domain": {"postgres": Case("code", ["a", "b"], "CREATE DOMAIN code AS TEXT")},
}
ORDERED = {"float4", "float8", "integers", "huge integers", "decimals", "numeric"}
ORDERED |= {"dates", "dates BC", "times", "timestamps", "zoned timestamps"}


def case_for(engine, name):
    case = CASES[name]
    return case[engine.dialect] if isinstance(case, dict) else case


def create(engine, case):
    """Fill the table `t`, and return its rows with each value's rank in place of the value.

    NULL is the rarest, so that every value gets a rule and the last rule must keep the NULLs.
    """
    rng = random.Random(0)
    cells = [(None, None)] * 5
    for rank, value in enumerate(case.values):
        spellings = value if isinstance(value, tuple) else (value,)
        cells += [(rank, spellings[i % len(spellings)]) for i in range(rng.choice([6, 6, 7]))]
    rng.shuffle(cells)
    with engine.connected():
        if case.setup:
            engine.run(case.setup)
        engine.create("t", {"id": "INTEGER", "v": case.type}, numbered((v,) for _, v in cells))
    return [(rank,) for rank, _ in cells]


each_case = pytest.mark.parametrize(
    ("engine", "name"),
    [
        (engine, name)
        for name, case in CASES.items()
        for engine in (case if isinstance(case, dict) else ["duckdb", "postgres"])
    ],
    indirect=["engine"],
)


@each_case
@pytest.mark.slow
def test_a_kind_column_of_any_type_leaves_only_null_in_other(engine, name):
    create(engine, case_for(engine, name))
    tree = split(
        engine.source, "t", method="kinds", by="v", kinds={"v": "category"}, no_expand=True
    )
    assert tree.node("other").rows == 5
    assert tree.root.unnamed == Unnamed()


@pytest.mark.parametrize("method", METHODS)
@each_case
@pytest.mark.slow
def test_from_table_to_file_to_views(engine, name, method):
    ranks = create(engine, case_for(engine, name))
    # Each value must get a rule: by thresholds where `kinds` can have them, else by name.
    options = {"segments": len(set(ranks))}
    if method == "kinds" or name not in ORDERED:
        options["kinds"] = {"v": "number" if name in ORDERED else "category"}
    split(engine.source, "t", method=method, min_size=5, **options).save("tree.json")
    tree = sqldecomp.Tree.open("tree.json")
    assert sizes(tree) == sorted(Counter(ranks).values())
    result = sqldecomp.views(tree, engine.source)
    with engine.connected():
        assert_counts_exact(engine, "t", tree, result)
        assert_views_partition(engine, "t", tree, result)
        if method == "treegrow":
            assert_equals_reference(engine, "t", tree, ranks, 5)
    assert all(leaf.name in sqldecomp.show(tree) for leaf in tree.segments)


@pytest.mark.parametrize("name", ["backslashes", "blanks"])
def test_indenting_the_printed_script_leaves_literals_alone(engine, name):
    create(engine, case_for(engine, name))
    tree = split(engine.source, "t", min_size=5)
    with engine.connected():
        engine.run(sqldecomp.sql(tree))
        counted = [engine.count(f"t_{node.name}") for node in tree.nodes]
    assert counted == [node.rows for node in tree.nodes]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["backslashes", "float4", "float8", "dates BC", "zoned timestamps", "uuid", "bytes"]
)
def test_a_tree_means_the_same_on_another_engine(duckdb, postgres, name):
    for engine in (duckdb, postgres):
        create(engine, case_for(engine, name))
    for home, away in [(duckdb, postgres), (postgres, duckdb)]:
        tree = split(home.source, "t", min_size=5, kinds={"v": "category"})
        result = sqldecomp.views(tree, away.source, table="t")
        with away.connected():
            counted = {v.node: away.count(quote(v.name)) for v in result.created if v.node}
        assert counted == {node.name: node.rows for node in tree.nodes}


def test_an_exotic_value_is_refused_on_another_engine(postgres):
    create(postgres, case_for(postgres, "ranges"))
    tree = split(postgres.source, "t", min_size=5)
    with pytest.raises(sqldecomp.InputError, match=r"(?i)int4range"):
        sqldecomp.sql(tree, "duckdb")


def test_rules_do_not_depend_on_the_time_zone_of_their_reader(engine):
    create(engine, case_for(engine, "zoned timestamps"))
    tree = split(engine.source, "t", min_size=5)
    result = sqldecomp.views(tree, engine.source)
    with engine.connected():
        engine.run("SET TimeZone = 'Asia/Kathmandu'")
        assert_counts_exact(engine, "t", tree, result)


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("float8", "extra_float_digits = 0"),
        ("dates", "DateStyle = 'SQL, DMY'"),
        ("backslashes", "standard_conforming_strings = off"),
        ("bytes", "bytea_output = 'escape'"),
        ("intervals", "IntervalStyle = 'sql_standard'"),
        ("unicode", "client_encoding = 'LATIN1'"),
        ("zoned timestamps", "TimeZone = 'Europe/Amsterdam'"),
    ],
)
@pytest.mark.slow
def test_a_servers_settings_do_not_change_the_tree(postgres, name, setting):
    ranks = create(postgres, case_for(postgres, name))
    with postgres.connected():  # opened first, this connection keeps the usual settings
        postgres.run(f"ALTER DATABASE {postgres.database} SET {setting}")
        tree = split(postgres.source, "t", min_size=5)
        assert_equals_reference(postgres, "t", tree, ranks, 5)
        assert_counts_exact(postgres, "t", tree, sqldecomp.views(tree, postgres.source))


def test_one_columns_collation_does_not_spread_to_another(duckdb):
    columns = {"id": "INTEGER", "folded": "TEXT COLLATE NOCASE", "exact": "TEXT"}
    duckdb.create("t", columns, numbered([("a", "x"), ("A", "X")] * 6))
    tree = split(duckdb.source)
    assert_equals_reference(duckdb, "t", tree, [("a", "x"), ("a", "X")] * 6)


def test_columns_that_cannot_be_grouped_are_set_aside_by_name(postgres, cli):
    odd = {"payload": "JSON", "markup": "XML", "place": "POINT", "payloads": "JSON[]"}
    rows = [("{}", "<a/>", "(1,2)", "{1}", i % 2) for i in range(20)]
    postgres.create("t", {"id": "INTEGER", **odd, "n": "INTEGER"}, numbered(rows))
    tree = split(postgres.source, no_expand=True)
    assert set(tree.set_aside) - {"id"} == set(odd)
    assert_equals_reference(postgres, "t", tree, [row[-1:] for row in rows])
    assert_counts_exact(postgres, "t", tree, sqldecomp.views(tree, postgres.source))

    done = cli("split", postgres.source, "t", "--method", "treegrow", "--no-expand").ok()
    assert all(name in done.out + done.err for name in odd)
