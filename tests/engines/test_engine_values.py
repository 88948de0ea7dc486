"""Awkward values on SQLite, MariaDB, MySQL, Spark, Trino and ClickHouse, and carried trees."""

import pytest

import sqldecomp
from sqldecomp.model.tree import Unnamed
from tests.support import engine_cases
from tests.support.checks import assert_counts_exact, assert_views_partition
from tests.support.engines import Sql
from tests.support.tables import create_counted, named, numbered, sizes, split

TEXTS = ["it's", '"`', "'); --", "100%s", ":name ?", "\\", "\\b\\'", "", "a\r\nb", "é", "😀", "😁"]
TEXTS += ["${env:HOME}", "{{ 1+1 }}", "1", "01", "x" * 3000 + "a", "x" * 3000 + "b"]
FLOAT32 = ["0.1", "1.234567", "1.234568", "3.4e38"]
# SQLite reads 34878.55061652933 and 0.002877 as their neighbours, unless they are written long.
FLOAT64 = [0.0, 0.009221885624698875, 0.3, 0.1 + 0.2, 34878.55061652933, 0.002877, 1e300]
UNUSUAL = ["-Infinity", "Infinity", "NaN"]
ZONED = ["2024-10-27 00:30:00+00:00", "2024-10-27 01:30:00+00:00", "1969-12-31 23:59:59.5+00:00"]
BYTES = [Sql(f"X'{digits}'") for digits in ("", "00", "00ff", "27", "ff")]
COMMON = {
    "integers": ("BIGINT", [-(2**63), 2**53, 2**53 + 1, 2**63 - 1]),
    "dates": ("DATE", ["1000-01-01", "2024-02-03", "9999-12-31"]),
    "bytes": ("BYTEA", BYTES),
}
SERVERS = {
    "decimals": ("DECIMAL(38, 10)", ["-0.5", *(f"{'9' * 28}.000000000{n}" for n in (1, 2))]),
    "times": ("TIMESTAMP", ["2024-02-03 04:05:06", "2024-02-03 04:05:06.000001"]),
}
IEEE = {
    "texts": ("TEXT", [*TEXTS, "a", "A", "a "]),
    "float32": ("REAL", [("0.0", "-0.0"), *FLOAT32, *UNUSUAL]),
    "float64": ("DOUBLE PRECISION", [*FLOAT64, *UNUSUAL]),
    "booleans": ("BOOLEAN", [False, True]),
    "zoned": ("TIMESTAMPTZ", ZONED),
}
MYSQL = {
    "texts": ("TEXT COLLATE utf8mb4_bin", [*TEXTS, "a\0b", ("a", "a ")]),
    "folded": ("VARCHAR(9)", [("a", "A", "á"), ("it's", "IT'S")]),
    "latin": ("VARCHAR(9) CHARACTER SET latin1", ["ö", ("b", "B")]),
    "float32": ("REAL", FLOAT32),
    "float64": ("DOUBLE PRECISION", FLOAT64),
    "unsigned": ("BIGINT UNSIGNED", [0, 2**64 - 2, 2**64 - 1]),
    "enum": ("ENUM('sad', 'it''s ok', '1')", ["sad", "it's ok", "1"]),
    "zoned": ("TIMESTAMP(6) NULL", ["2024-02-03 04:05:06", "2024-02-03 04:05:06.5"]),
}
CASES = {
    "sqlite": {
        **COMMON,
        "texts": ("TEXT", [*TEXTS, "a", "A", "a ", Sql("'a' || char(0) || 'b'")]),
        "folded": ("TEXT COLLATE NOCASE", [("a", "A"), ("it's", "IT'S")]),
        "floats": ("REAL", [*(Sql(f"{x:.17e}") for x in FLOAT64), Sql("9e999"), Sql("-9e999")]),
        "times": ("DATETIME", ["2024-02-03 04:05:06", "2024-02-03 04:05:07"]),
        "mixed": ("", [(1, Sql("1.0")), "1", Sql("X'31'"), "it's", Sql("0.1"), ""]),
    },
    "mariadb": COMMON | SERVERS | MYSQL,
    "mysql": COMMON | SERVERS | MYSQL,
    "spark": COMMON | SERVERS | IEEE | {"folded": ("STRING COLLATE UTF8_LCASE", [("a", "A"), "b"])},
    "trino": {
        **COMMON,
        **SERVERS,
        **IEEE,
        "padded": ("CHAR(3)", [("a", "a  "), "ab"]),
        "nanoseconds": ("TIMESTAMP(9)", [f"2024-02-03 04:05:06.00000000{n}" for n in (1, 2)]),
        "clock": ("TIME", ["00:00:00", "12:00:00.000001"]),
        "uuid": ("UUID", [f"{digit * 8}-0000-4000-8000-{digit * 12}" for digit in "0f"]),
    },
    "clickhouse": {
        **SERVERS,
        **IEEE,
        "integers": COMMON["integers"],
        "dates": ("DATE", ["1900-01-01", "2024-02-03", "2299-12-31"]),
        "days": ("Date", ["1970-01-01", "2149-06-06"]),
        "texts": ("TEXT", [*TEXTS, "a", "A", "a ", "a\0b", "%%", "{x:String}"]),
        "floats": ("Float64", [(Sql("nan"), Sql("-nan")), ("0.0", "-0.0"), 0.29]),
        "unsigned": ("UInt64", [0, 2**64 - 2, 2**64 - 1]),
        "huge": ("Int128", [str(-(2**100)), str(2**100), str(2**100 + 1)]),
        "cents": ("Decimal(9, 2)", ["0.29", "0.57", "1", "9999999.99"]),
        "dictionary": ("LowCardinality(Nullable(String))", ["a", "A", ""]),
        "padded": ("FixedString(3)", ["a", "ab", "abc", ""]),
        "enum": ("Enum8('sad' = 2, 'it\\'s ok' = -1, '1' = 5)", ["sad", "it's ok", "1"]),
        "seconds": ("DateTime", ["1970-01-02 00:00:00", "2024-02-03 04:05:06"]),
        "nanoseconds": ("DateTime64(9)", [f"2024-02-03 04:05:06.00000000{n}" for n in (1, 2)]),
        "uuid": ("UUID", [f"{digit * 8}-0000-4000-8000-{digit * 12}" for digit in "0f"]),
    },
}
COPIES = 6


def create(engine, cases):
    """One column for each case, and as many rows for each value as for NULL, or more."""
    length = 1 + max(len(values) for _, values in cases.values())

    def cell(values, row):
        value = values[row // COPIES] if row // COPIES < len(values) else None
        return value[row % len(value)] if isinstance(value, tuple) else value

    rows = [[cell(values, row) for _, values in cases.values()] for row in range(COPIES * length)]
    engine.create("t", {"id": "INTEGER", **{n: t for n, (t, _) in cases.items()}}, numbered(rows))


def assert_each_value_gets_its_rule(engine, tree, values):
    """The leaves are the blocks of rows that were made from one value."""
    flags = ", ".join(f"CASE WHEN {leaf.where} THEN 1 ELSE 0 END" for leaf in tree.segments)
    rows = engine.fetch(f"SELECT id, {flags} FROM t")
    assert {sum(met) for _, *met in rows} == {1}
    pairs = {(min(id // COPIES, len(values)), met.index(1)) for id, *met in rows}
    assert len(pairs) == len(named(tree)) == len(values) + 1
    assert [sum(column) for column in zip(*rows, strict=True)][1:] == [
        leaf.rows for leaf in tree.segments
    ]


each_case = pytest.mark.parametrize(
    ("any_engine", "name"),
    [case for e, cases in CASES.items() for name in cases for case in engine_cases([e], name)],
    indirect=["any_engine"],
)


@each_case
@pytest.mark.exhaustive("spark", "trino")
def test_a_kind_column_of_any_type_leaves_only_null_in_other(any_engine, name):
    create(any_engine, {"v": CASES[any_engine.dialect][name]})
    tree = split(any_engine.source, "t", method="kinds", by="v", kinds={"v": "category"})
    assert tree.node("other").rows == COPIES
    assert tree.root.unnamed == Unnamed()


@each_case
def test_each_value_gets_a_rule_that_selects_its_rows(any_engine, name):
    type_, values = CASES[any_engine.dialect][name]
    create(any_engine, {"v": (type_, values)})
    options = {"min_size": 5, "segments": len(values) + 1}
    runs = [{"method": "homogeneity", "kinds": {"v": "category"}}]
    if any_engine.dialect not in ("spark", "trino"):
        runs.append({"method": "treegrow", "kinds": {"v": "category"}})
    if name.startswith("float") or name in ("decimals", "zoned"):
        runs.append({"method": "kinds", "kinds": {"v": "number"}})
    for run in runs:
        split(any_engine.source, "t", **options, **run).save("tree.json")
        assert_each_value_gets_its_rule(any_engine, sqldecomp.Tree.open("tree.json"), values)


@pytest.mark.parametrize("any_engine", engine_cases(["mariadb", "mysql"]), indirect=True)
@pytest.mark.parametrize("collation", ["latin1_swedish_ci", "latin1_bin", "utf16_general_ci"])
def test_text_in_another_character_set(any_engine, collation):
    texts = ["Köln", "Gießen", "Créteil"]
    create(any_engine, {"v": (f"VARCHAR(9) COLLATE {collation}", texts)})
    tree = split(any_engine.source, "t", min_size=5, include="v")
    assert {value.text for value in tree.root.tallies["v"].values} == set(texts)
    assert_each_value_gets_its_rule(any_engine, tree, texts)


@pytest.mark.parametrize("any_engine", engine_cases(["sqlite"]), indirect=True)
def test_text_that_no_rule_can_select_is_named(any_engine):
    create_counted(any_engine, {"v": "TEXT"}, {(Sql("CAST(x'4bf6' AS TEXT)"),): 9, ("ok",): 6})
    with pytest.raises(sqldecomp.InputError, match=r"'v'.*UTF-8"):
        split(any_engine.source, "t", min_size=5)


@pytest.mark.parametrize("any_engine", engine_cases(CASES), indirect=True)
def test_a_view_keeps_awkward_text(any_engine):
    texts = ["it's \\ ${x} 100%s", "😀\n:name"]
    create(any_engine, {"v": ("TEXT", texts)})
    tree = split(any_engine.source, "t", min_size=5)
    result = sqldecomp.views(tree, any_engine.source)
    assert_counts_exact(any_engine, "t", tree, result)
    assert_views_partition(any_engine, "t", tree, result)


@pytest.mark.parametrize(
    ("any_engine", "type_", "value"),
    [
        *engine_cases(["mariadb", "mysql"], "BIT(3)", 5),
        *engine_cases(["mysql"], "JSON", "[1]"),
        *engine_cases(["spark"], "MAP<INT, INT>", Sql("MAP(1, 2)")),
        *engine_cases(["trino"], "ARRAY(INTEGER)", Sql("ARRAY[1, NULL]")),
        *engine_cases(["clickhouse"], "Array(Nullable(Int8))", Sql("[1, NULL]")),
        *engine_cases(["mariadb", "mysql"], "DATE", "0000-00-00"),
    ],
    indirect=["any_engine"],
)
def test_what_no_literal_can_name_is_set_aside(any_engine, type_, value):
    create_counted(any_engine, {"odd": type_, "n": "INTEGER"}, {(value, 1): 6, (value, 2): 6})
    tree = split(any_engine.source, no_expand=True)
    assert (list(tree.set_aside), sizes(tree)) == (["odd"], [6, 6])


@pytest.mark.parametrize("any_engine", engine_cases(["mariadb", "mysql"]), indirect=True)
def test_a_zero_date_that_comes_later_is_in_one_segment(any_engine):
    create_counted(any_engine, {"v": "DATE NOT NULL"}, {("2024-01-01",): 6, ("2024-06-01",): 6})
    tree = split(any_engine.source, method="kinds", kinds={"v": "number"}, segments=2)
    any_engine.insert("t", [(99, "0000-00-00")])
    assert_views_partition(any_engine, "t", tree, sqldecomp.views(tree, any_engine.source))


@pytest.mark.parametrize(
    ("dialect", "type_", "value", "reason"),
    [
        ("mysql", "DOUBLE", "NaN", "no NaN"),
        ("sqlite", "DOUBLE", "NaN", "no NaN"),
        ("trino", "DATE", "infinity", "no infinity"),
        ("mariadb", "DATE", "10000-01-01", "years"),
        ("spark", "TIMESTAMP_NS", "2024-01-01 00:00:00.000000001", "digits"),
        ("trino", "INTEGER[]", "[1]", "belongs to DuckDB"),
    ],
)
def test_a_condition_that_an_engine_cannot_hold_is_refused(duckdb, dialect, type_, value, reason):
    create_counted(duckdb, {"odd": type_}, {(value,): 7, (None,): 6})
    with pytest.raises(sqldecomp.InputError, match=f"'odd'.*{reason}"):
        sqldecomp.sql(split(duckdb.source, no_expand=True), dialect)


def test_rows_that_another_collation_moves_are_found(duckdb, mariadb):
    for engine in (duckdb, mariadb):
        create_counted(engine, {"v": "TEXT"}, {("a",): 600, ("A",): 3, ("a ",): 2, ("b",): 400})
    for home, away, how in [(duckdb, mariadb, "ignores"), (mariadb, duckdb, "minds")]:
        tree = split(home.source, "t", segments=2)
        notes = " ".join(sqldecomp.views(tree, away.source).notes)
        assert f"{how} case or trailing spaces" in notes
        checked = sqldecomp.check(tree, away.source)
        assert not checked.passed
        [finding] = [finding for finding in checked.findings if finding.kind == "collation"]
        assert f"moves {5 if home is duckdb else 602} rows" in finding.message


@pytest.mark.parametrize(
    ("type_", "form", "blank", "kind"),
    [
        ("REAL", "{}.5", "", "number"),
        ("INTEGER", "{}", " ", "number"),
        ("NUMERIC", "{}.5", "n/a", "number"),
        ("DATE", "2{:03}-01-02", "", "time"),
    ],
)
def test_a_blank_among_sqlites_numbers_is_missing(sqlite, type_, form, blank, kind):
    rows = [("ab"[i % 2], form.format(i // 4 + i % 2 * 500)) for i in range(60)]
    sqlite.create("t", {"id": "INTEGER", "k": "TEXT", "v": type_}, numbered([*rows, ("a", blank)]))
    options = {"method": "kinds", "include": "v", "segments": 2, "min_size": 5}
    tree = split(sqlite.source, "t", **options)
    assert (tree.columns[0].role, tree.root.tallies["v"].present) == (kind, 60)
    tree = split(sqlite.source, "t", kinds={"v": "number"}, **options)
    tree.save("tree.json")
    assert sorted(sqlite.count("t", leaf.where) for leaf in tree.segments) == [1, 30, 30]
    sqldecomp.views("tree.json", sqlite.source)
    assert sqldecomp.check("tree.json", sqlite.source, views=True).findings == []
    sqlite.run("DELETE FROM t WHERE id = 60")
    assert sqldecomp.check("tree.json", sqlite.source, views=True).findings == []
