"""One JSON table gives the same segments, and the same typed values, on every engine."""

import json
import random
import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import sqldecomp
from tests.support import EMULATED, ENGINES, engine_cases
from tests.support.engines import DuckDB
from tests.support.meanings import exact_rows

OTHERS = engine_cases([name for name in ENGINES if name != "duckdb"], quick=["sqlite"])
NATIVE = {
    "postgres": "CAST(payload AS JSONB)",
    "mysql": "CAST(payload AS JSON)",
    "spark": "PARSE_JSON(payload)",
    "trino": "JSON_PARSE(payload)",
    "snowflake": "PARSE_JSON(payload)",
    "bigquery": "PARSE_JSON(payload)",
}
"""Each engine's own type for JSON. The others have only text."""
STRUCTS = {
    "spark": "NAMED_STRUCT('n', id, 'tags', ARRAY(kind), 'extra', MAP('colour', kind))",
    "trino": "CAST(ROW(id, ARRAY[kind], MAP(ARRAY['colour'], ARRAY[kind])) "
    "AS ROW(n INT, tags ARRAY(VARCHAR), extra MAP(VARCHAR, VARCHAR)))",
    "clickhouse": "CAST((id, [kind], map('colour', kind)) "
    "AS Tuple(n Int64, tags Array(String), extra Map(String, String)))",
    "bigquery": "STRUCT(id AS n, [kind] AS tags, STRUCT(kind AS colour) AS extra)",
}


def document(i, rng):
    if i % 3 == 0:
        items = [{"sku": f"s{n}", "price": {"net": rng.randint(1, 99) / 4}} for n in range(i % 4)]
        paid = f"2024-03-31T01:30:{i % 60:02}.25{rng.choice(['Z', '+05:30', '-00:30'])}"
        amount = rng.choice([0.1, 19.99, 12345678.9, 7])
        return {"type": "sale", "amount": amount, "items": items, "paidAt": paid, "ref": 10**10 + i}
    if i % 3 == 1:
        odd = {"a.b": "x ", 'q"': "it's", "größe": "x" if i % 2 else "X", "0": 1.5}
        reason = rng.choice(["late", "12", None])
        return {"type": "refund", "odd": odd, "reason": reason, "due": f"2024-02-{i % 29 + 1:02}"}
    pairs = [{"key": "page", "value": {"string_value": rng.choice("ab")}}]
    pairs += [{"key": "depth", "value": {"int_value": i % 4}}] * (i % 2)
    seen = "2024-02-29 10:00:00.123456789"
    return {"type": "view", "bot": i % 2 == 0, "params": pairs[::-1], "seen": seen, f"u{i}": 1}


LATER = [
    '{"type": "sale", "amount": "n/a", "items": {"sku": 1}, "paidAt": "2023-02-29T00:00:00Z"}',
    '{"type": "sale", "ref": 1.5, "items": [null, 7, {"price": []}], "paidAt": 5}',
    '{"type": "refund", "odd": 1, "reason": 3, "due": "2023-02-29"}',
    '{"type": "view", "bot": "true", "params": {"key": "page"}, "seen": "2024-01-01T25:00:00"}',
    '{"type": "sale", "ref": 4611686018427387905}',
    '{"type": "sale", "paidAt": "2024-02-29T01:02:03+0230"}',
    '{"type": "sale", "paidAt": "2000-02-29T01:02:03.5-02"}',
    '{"type": "sale", "paidAt": "2024-00-00T00:00:00Z"}',
    '{"type": "view", "seen": "0000-00-00 00:00:00"}',
    '{"type": "view", "seen": "2024-01-01 00:00:00:00"}',
    '{"type": "refund", "due": "2024-01-00"}',
    '{"type": "Sale"}',
    '{"type": "sale "}',
    "[1]",
    "7",
    None,
]


@pytest.fixture
def home(tmp_path):
    return DuckDB(tmp_path / "home.duckdb")


@pytest.fixture
def other(request):
    return request.getfixturevalue(request.param)


def create(engine, table, texts):
    rows = [(i, ("a", "b")[i % 2], text) for i, text in enumerate(texts)]
    engine.create(table, {"id": "INTEGER", "kind": "TEXT", "payload": "TEXT"}, rows)


def documents():
    rng = random.Random(0)
    return [json.dumps(document(i, rng)) for i in range(60)]


def comparable(value):
    """Level what only the drivers and the engines' types make differ."""
    if isinstance(value, str) and value[:1] in "[{" and value:
        value = json.loads(value)
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        value = (date if len(value) == 10 else datetime).fromisoformat(value)
    if isinstance(value, str) and re.fullmatch(r"-?\d+(\.\d+)?", value):
        value = Decimal(value)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).replace(tzinfo=None)
    return float(value) if isinstance(value, Decimal) and value % 1 else value


def figures(tree):
    """List each column's kind and typed name, and its counts in each node."""
    columns = {c.name.lower(): (c.type, c.role) for c in tree.columns}
    columns |= {n.name: {o.name: o.form for o in n.outputs} for n in tree.nodes}
    return columns | {
        (node.name, name.lower()): tally
        for node in tree.nodes
        for name, tally in node.tallies.items()
    }


def differences(ours, theirs):
    return [
        (key, ours.get(key), theirs.get(key))
        for key in ours | theirs
        if ours.get(key) != theirs.get(key)
    ]


def typed_rows(engine, tree, table, prefix):
    """Create the typed views and children on a table, and read them without their JSON."""
    made = sqldecomp.views(tree, engine.source, table=table, children=True, prefix=prefix).created
    found = {}
    for view in (view for view in made if view.node not in (None, "all")):
        rows = sorted(exact_rows(engine, view.name), key=lambda row: [*row.values()][:2])
        found[view.name.lower()] = [n.lower() for n in engine.columns(view.name)], len(rows)
        for place, row in enumerate(rows):
            found |= {
                (view.name.lower(), place, name): comparable(value)
                for name, value in row.items()
                if name not in ("payload", "items", "params")
            }
    return found


@pytest.mark.parametrize("other", OTHERS + EMULATED, indirect=True)
@pytest.mark.slow
def test_segments_and_typed_values_are_those_of_duckdb(other, home):
    for engine in (other, home):
        create(engine, "texts", documents())
        # PostgreSQL opens no text, which its cast could fail on.
        broken = ["{"] * (other.dialect != "postgres")
        create(engine, "later", [*documents(), *LATER, *broken])
    table = "native" if other.dialect in NATIVE else "texts"
    if native := NATIVE.get(other.dialect):
        other.run(f"CREATE TABLE native AS SELECT id, kind, {native} AS payload FROM texts")
    if other.dialect == "postgres":
        other.run("ALTER TABLE later ALTER payload TYPE JSONB USING CAST(payload AS JSONB)")
    options = {"expand": "payload", "exclude": "kind"}
    ours = sqldecomp.split(other.source, table, **options)
    theirs = sqldecomp.split(home.source, "texts", **options)
    assert [leaf.name for leaf in ours.segments] == ["refund", "sale", "view", "other"]
    assert differences(figures(ours), figures(theirs)) == []
    assert sqldecomp.check(theirs, other.source, table).passed

    # DuckDB's tree was grown on text, and `later` has documents that fit none of its types.
    expected = typed_rows(home, theirs, "later", "typed")
    assert set(expected["typed_view"][0]) >= {"params_page", "params_depth", "bot", "seen"}
    assert expected["typed_sale__items"][1] == 33
    assert differences(typed_rows(other, theirs, "later", "typed"), expected) == []


@pytest.mark.parametrize(
    "other", [p for p in OTHERS + EMULATED if p.values[0] in STRUCTS], indirect=True
)
def test_structs_arrays_and_maps_are_opened(other):
    create(other, "texts", [None] * 12)
    query = f"SELECT {STRUCTS[other.dialect]} AS p FROM texts"
    found = sqldecomp.profile(other.source, query=query, expand="p").to_dict()["columns"]
    assert [(c["name"], c["present"], c["distinct"]) for c in found] == [
        ("p.extra#present", 12, 1),
        ("p.extra.colour", 12, 2),
        ("p.n", 12, 12),
        ("p.tags#count", 12, 1),
    ]


AWKWARD_KEYS = [
    *("-", "-x", "--dry-run", "-1", '-"-', 'a"-b', "-é", "a-b", "+x", " x", "x ", "*", "**", "$"),
    *("$.a", "[0]", "a[*]", "last", "1e5", "\\", "\\u002dx", "a/b", "%", "?", "\t", "😀", ""),
    "k" * 300,
]


@pytest.mark.parametrize("other", engine_cases(["mariadb", "mysql", "sqlite"]), indirect=True)
@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.slow
def test_awkward_keys_are_read_as_on_duckdb(other, home, escaped):
    def row(i):
        # In small objects, which no one takes for maps.
        inside = {f"o{n}": {key: f'-{n}"-{i % 2}'} for n, key in enumerate(AWKWARD_KEYS)}
        nested = {"-in": {"-n": -i}, "-items": [{"-k": "-v"}, {"-k": "w"}]}
        return {"-t": "ab"[i % 2], "ab"[i % 2]: 1, **inside, **nested}

    for engine in (other, home):
        create(engine, "texts", [json.dumps(row(i), ensure_ascii=escaped) for i in range(20)])
    options = {"expand": "payload", "exclude": "kind", "by": "payload.-t"}
    ours, theirs = (sqldecomp.split(e.source, "texts", **options) for e in (other, home))
    assert [leaf.rows for leaf in ours.segments] == [10, 10, 0]
    assert differences(figures(ours), figures(theirs)) == []
    expected = typed_rows(home, theirs, "texts", "typed")
    assert {'-1"-0', "-v", -19} <= {v for v in expected.values() if isinstance(v, str | int)}
    assert differences(typed_rows(other, ours, "texts", "typed"), expected) == []


KEEP_CASE = "SET enable_case_sensitive_super_attribute TO true"


def test_redshift_reads_keys_with_capitals_unless_it_binds_late(home):
    create(home, "texts", documents())
    tree = sqldecomp.split(home.source, expand="payload", exclude="kind")
    script = sqldecomp.sql(tree, "redshift", children=True)
    assert """JSON_TYPEOF("payload"."odd"."a.b") = 'string'""" in script
    assert "AS item AT item_index" in script
    assert 'CAST("payload".paidAt AS' in script
    assert script.index(f"{KEEP_CASE};") < script.index("CREATE VIEW")
    assert KEEP_CASE not in sqldecomp.sql(tree, "redshift")

    late = sqldecomp.sql(tree, "redshift", children=True, table="shared.public.texts")
    [note] = [line for line in late.splitlines() if "paidAt" in line]
    assert note.startswith("-- Redshift with late binding can't read payload.paidAt")
    assert KEEP_CASE not in late


def test_a_rule_on_a_key_with_a_capital_is_right_on_redshift_or_refused(home):
    create(home, "texts", [json.dumps({"TYPE": k, k: 1, "Content-Type": "x"}) for k in "ab" * 9])
    tree = sqldecomp.split(home.source, expand="payload", exclude="kind", by="payload.TYPE")
    assert "Content-Type" not in sqldecomp.sql(tree, "redshift", narrow=True)
    with pytest.raises(sqldecomp.InputError, match=r"late binding.*--exclude"):
        sqldecomp.sql(tree, "redshift", table="shared.public.texts")
    with pytest.raises(sqldecomp.InputError, match="late binding"):
        sqldecomp.dbt(tree, ".", dialect="redshift", materialized="ephemeral")

    written = sqldecomp.dbt(tree, ".", dialect="redshift").written
    cased = {p: t for p in written if p.suffix == ".sql" and "payload.TYPE" in (t := p.read_text())}
    assert {"texts_type_a", "texts__partition"} <= {path.stem for path in cased}
    for path, text in cased.items():
        assert f"{{% do run_query('{KEEP_CASE}') %}}" in text
        assert ("bind=True" in text) == ("models" in path.parts)


def test_sqlite_opens_an_odd_key_whose_number_is_past_a_float(sqlite):
    create(sqlite, "texts", ['{"q\\"": 1e999}', '{"q\\"": 1.5}'] * 10)
    tree = sqldecomp.split(sqlite.source, "texts", expand="payload", exclude=["id", "kind"])
    assert [tally.present for name, tally in tree.root.tallies.items() if "q" in name] == [20]
