"""Each value is in one typed column, which means what a person would expect, or is counted."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import sqldecomp
from tests.support.typed_events import records

TREE = "tree.json"
MOMENT = datetime(2024, 3, 1, 10, 30, tzinfo=UTC)
SECONDS = int(MOMENT.timestamp())


def rows_of(documents, first=0, kind="a"):
    texts = (d if isinstance(d, str) else json.dumps(d) for d in documents)
    return [(first + n, kind, text) for n, text in enumerate(texts)]


def grown(engine, documents, others=({"z": 1},) * 6, **options):
    """Split a table whose kind `a` has these documents, and make its views."""
    type = {"postgres": "JSONB"}.get(engine.dialect, "JSON")
    rows = rows_of(documents, kind="sale") + rows_of(others, 5000, "visit")
    engine.create("t", {"id": "INTEGER", "kind": "TEXT", "doc": type}, rows)
    sqldecomp.split(engine.source, "t", by="kind", **options).save(TREE)
    sqldecomp.views(TREE, engine.source, children=True)
    return sqldecomp.Tree.open(TREE)


def updated(engine, documents, kind="sale"):
    engine.insert("t", rows_of(documents, 1000, kind))
    tree = sqldecomp.update(TREE, engine.source)
    sqldecomp.views(TREE, engine.source, children=True, replace=True)
    return tree


def forms(tree, name="sale"):
    return {output.name: output.form for output in tree.node(name).outputs}


def column(engine, name, view="t_sale", order="id"):
    return engine.column(f"SELECT {name} FROM {view} ORDER BY {order}")


def pair(key, **slots):
    empty = dict.fromkeys(["string_value", "int_value", "float_value", "double_value"])
    return {"key": key, "value": empty | slots}


def test_a_pairs_slots_are_one_column(engine):
    documents = [
        {"params": [pair("value", int_value=n), pair("seen", string_value="1")]} for n in range(20)
    ]
    documents += [{"params": [pair("value", double_value=0.25), pair("seen", int_value=1)]}] * 6
    documents += [{"params": [{"key": "value", "value": {"floatValue": 0.5}}]}]
    documents += [{"params": [pair("code", string_value="x"), pair("code2", int_value=1)]}] * 5
    documents += [{"params": [pair("code", int_value=7)]}] * 60
    tree = grown(engine, documents)
    assert forms(tree).items() >= {"params_value": "decimal", "params_seen": "integer"}.items()
    assert [name for name in forms(tree) if name.startswith("params_code")] == [
        *("params_code", "params_code2")
    ]
    totals = "SELECT SUM(params_value), SUM(params_seen), COUNT(params_code) FROM t_sale"
    assert engine.fetch(totals) == [(192, 26, 65)]
    assert not tree.node("sale").unread


def test_values_in_quotes_get_their_type_unless_they_are_codes(engine):
    def document(n):
        quoted = n < 3
        return {
            **{"qty": "3" if quoted else 3, "ok": "true" if quoted else False, "price": "12.50"},
            **{"flag": "true", "zip": "12345", "agent": "007", "version": "1.10", "room": "12"},
            **{"user_id": "5" if quoted else 5, "weight": "" if quoted else 2},
        }

    tree = grown(engine, map(document, range(100)))
    assert forms(tree) == {
        **{"qty": "integer", "ok": "boolean", "price": "decimal", "flag": "boolean"},
        **dict.fromkeys(["zip", "agent", "version", "room", "user_id"], "text"),
        "weight": "integer",
    }
    sums = "SUM(qty), SUM(price), COUNT(ok), COUNT(weight), COUNT(user_id), MAX(version)"
    assert engine.fetch(f"SELECT {sums} FROM t_sale") == [(300, 1250, 100, 97, 100, "1.10")]


def test_a_mixed_key_is_text_and_a_few_strays_get_a_column(engine):
    mixed = [1, "a", True, 2.5]
    blanks = {1: "", 2: "0000-00-00"}
    documents = [
        {"any": mixed[n % 4], "n": n or "n/a", "day": blanks.get(n, "2024-03-01")}
        for n in range(40)
    ]
    tree = grown(engine, documents)
    assert forms(tree) == {"doc_any": "text", "day": "date", "n": "integer", "n_string": "text"}
    assert column(engine, "doc_any")[:4] == ["1", "a", "true", "2.5"]
    assert column(engine, "n")[:2] == [None, 1]
    assert column(engine, "n_string")[:2] == ["n/a", None]
    assert column(engine, "day")[:3] == [date(2024, 3, 1), None, None]


def test_no_number_is_rounded(engine):
    long = "1234567890.123456789012"
    ids = [10**38 + n for n in range(60)]
    grown(engine, [f'{{"ref": {id}, "rate": 0.5, "goods": [{{"net": {long}}}]}}' for id in ids])
    assert column(engine, "ref") == [*map(str, ids)]
    assert set(column(engine, "net", "t_sale__goods", "1")) == {Decimal(long)}
    engine.insert("t", rows_of(['{"rate": 2.5e-10}'], 1000, "sale"))
    assert column(engine, "rate")[-1] in (None, Decimal("2.5e-10"))
    updated(engine, ["{}"])
    assert engine.column("SELECT MIN(rate) FROM t_sale") == [Decimal("2.5e-10")]


def test_times_are_read_however_they_are_written(engine):
    document = {
        "utc": "2024-03-01 10:30:00 UTC",
        "zoned": "2024-03-01 12:30:00 +0200",
        "mail": "Fri, 01 Mar 2024 10:30:00 GMT",
        "short": "Fri, 1 Mar 2024 05:30:00 -0500",
        "created_at": SECONDS,
        "timestamp_ms": SECONDS * 1000,
        "eventTime": SECONDS * 10**6,
        "ts": float(SECONDS),
        "mongo": {"$date": {"$numberLong": str(SECONDS * 1000)}},
    }
    others = {"followers": SECONDS, "time_ms": 1500, "created_id": SECONDS}
    days = ["2024-03-01", "2024-03-01T10:30:00"]
    tree = grown(engine, [document | others | {"due": days[n % 2]} for n in range(10)])
    row = records(engine, "t_sale")[0]
    assert [row[name] for name, form in forms(tree).items() if form == "timestamptz"] == [
        MOMENT
    ] * 9
    assert {name: row[name] for name in others} == others
    assert column(engine, "due")[:2] == [datetime(2024, 3, 1), datetime(2024, 3, 1, 10, 30)]


def test_wrappers_are_unwrapped(engine):
    mongo = {
        "_id": {"$oid": "65e1"},
        "total": {"$numberDecimal": "1.50"},
        "n": {"$numberLong": "7"},
    }
    dynamo = {
        "card": {"M": {"brand": {"S": "visa"}, "paid": {"BOOL": True}}},
        "goods": {"L": [{"M": {"qty": {"N": "2"}}}]},
    }
    sizes = {"sizes": {"S": 1, "M": 2, "L": 3}}
    notes = [{"note": {"S": "x"}}, {"note": {"NULL": True}}]
    tree = grown(engine, [mongo | dynamo | sizes | notes[n % 2] for n in range(10)])
    assert forms(tree) == {
        **{"doc_id": "text", "total": "decimal", "n": "integer", "card_brand": "text"},
        **{"card_paid": "boolean", "goods": "array", "note": "text"},
        **{"sizes_s": "integer", "sizes_m": "integer", "sizes_l": "integer"},
    }
    assert engine.fetch("SELECT SUM(qty) FROM t_sale__goods") == [(20,)]
    assert column(engine, "note")[:2] == ["x", None]
    assert not tree.node("sale").unread


def test_one_item_or_many_give_one_child(engine):
    one, many = (
        {"line": {"sku": "a"}, "mark": "x"},
        {"line": [{"sku": "b"}] * 2, "mark": ["y", "z"]},
    )
    tree = grown(engine, [one] * 40 + [many] * 60)
    assert forms(tree) == {"line": "array", "mark": "array"}
    assert engine.fetch("SELECT COUNT(sku), MIN(sku) FROM t_sale__line") == [(160, "a")]
    assert engine.fetch("SELECT COUNT(value), MIN(value) FROM t_sale__mark") == [(160, "x")]


def test_arrays_and_pairs_inside_an_item_are_opened(engine):
    def item(n):
        taxes = [{"rate": 0.5, "parts": [n, n]}] * 2
        return {
            "taxes": taxes,
            "params": [pair("size", int_value=n), pair("tone", string_value="x")],
        }

    grown(engine, [{"items": [item(1), item(2)]}] * 6)
    assert engine.fetch("SELECT SUM(params_size), COUNT(params_tone) FROM t_sale__items") == [
        (18, 12)
    ]
    assert engine.columns("t_sale__items__taxes")[:3] == [
        "parent_id",
        "parent_position",
        "position",
    ]
    keys = "parent_items_position, parent_position, position, value"
    found = engine.fetch(f"SELECT {keys} FROM t_sale__items__taxes__parts WHERE parent_id = 0")
    assert sorted(found) == [(a, b, c, a) for a in (1, 2) for b in (1, 2) for c in (1, 2)]


def test_a_key_that_one_row_has_in_many_inner_lists_is_not_named(engine):
    usual = {"items": [{"params": [pair("size", int_value=1)], "more": [{"n": 1}]}]}
    odd = {"params": [pair("secretkey", int_value=1)], "more": [{"secretkey": 1}] * 9}
    tree = grown(engine, [usual] * 20 + [{"items": [odd] * 9}])
    assert "secretkey" not in Path(TREE).read_text()
    assert sorted(unread.values for unread in tree.node("sale").unread) == [9, 81]


def test_maps_and_lists_of_lines_get_children(engine):
    lines = [{"name": "fee", "value": 10}, {"name": "fee", "value": 15}]
    tree = grown(
        engine,
        [
            {"stock": {f"sku{n}{n}{n}000": n, f"p{n}@example.com": 1}, "goods": lines}
            for n in range(10)
        ],
    )
    assert forms(tree) == {"goods": "array", "stock": "json"}
    assert engine.columns("t_sale__stock") == ["parent_id", "key", "value"]
    assert engine.fetch("SELECT COUNT(DISTINCT key), SUM(value) FROM t_sale__stock") == [(20, 55)]
    assert engine.fetch("SELECT SUM(value) FROM t_sale__goods WHERE name = 'fee'") == [(250,)]
    assert "example.com" not in Path(TREE).read_text()


def test_unread_values_are_counted_and_show_finds_them(engine, cli):
    usual = {"n": 1, "goods": [{"qty": 1}], "params": [pair("size", int_value=1)], "debug": 1}
    rare = {"seldom": "x", "goods": [{"odd": 1}, {"odd": 2}], "params": [pair("once", int_value=1)]}
    grown(engine, [usual] * 30 + [usual | rare, "7"], exclude="doc.debug")
    said = " ".join(cli("show", TREE).ok().err.split())
    assert "reads 36 values: 31 in keys that were left out, 4 under keys that too few" in said
    assert "reads 36 values" in " ".join(
        sqldecomp.views(TREE, engine.source, narrow=True, replace=True).notes
    )
    unread = json.loads(cli("show", TREE, "sale", "--json").ok().out)["unread"]
    found = {u["key"] + u["cause"]: engine.fetch(u["query"]) for u in unread if u["query"]}
    assert {key: [row[0] for row in rows] for key, rows in found.items()} == {
        "docrare key": ["seldom"],
        "doc.goodsrare key": ["odd", "odd"],
        "doc.paramsrare key": ["once"],
        "docno document": [31],
    }
    assert "doc.goods: 2 values under keys" in cli("show", TREE, "sale").ok().out


@pytest.mark.slow
def test_a_run_says_that_all_values_arrive(duckdb, cli):
    grown(duckdb, [{"n": 1}] * 6)
    for command in (("split", duckdb.source, "t"), ("update", TREE, duckdb.source)):
        assert "Every value in the documents arrives" in cli(*command).ok().err


@pytest.mark.slow
def test_update_leaves_nothing_unread_and_says_what_it_did(engine):
    grown(engine, [{"due": "2024-03-01", "seen": "2024-03-01T10:30:00", "items": [{"qty": 1}]}] * 9)
    later = {"due": "2024-03-01T10:30:00", "seen": "2024-03-01T10:30:00Z"}
    tree = updated(engine, [later | {"items": [{"qty": 1.5, "tax": {"rate": 2}}]}] * 5)
    assert {
        "sale gains seen_timestamptz (timestamp with time zone).",
        "In sale, due widens from date to timestamp.",
        "sale__items gains tax_rate (integer).",
        "In sale__items, qty widens from integer to decimal.",
    } <= {*tree.notes}
    counts = "SELECT COUNT(due), COUNT(seen), COUNT(seen_timestamptz) FROM t_sale"
    assert engine.fetch(counts) == [(14, 9, 5)]
    assert engine.fetch("SELECT SUM(qty), SUM(tax_rate) FROM t_sale__items") == [(16.5, 10)]
    assert sqldecomp.check(TREE, engine.source).passed


@pytest.mark.slow
def test_a_new_kind_has_its_own_type_for_a_key(engine):
    grown(engine, [{"due": "2024-03-01"}] * 9)
    tree = updated(engine, [{"due": "2024-03-01T10:30:00Z"}] * 9, "refund")
    assert (forms(tree), forms(tree, "refund")) == ({"due": "date"}, {"due": "timestamptz"})
    assert set(column(engine, "due", "t_refund")) == {MOMENT}


@pytest.mark.parametrize("value", [None, ""])
@pytest.mark.slow
def test_a_column_that_is_mostly_empty_is_not_called_filled(duckdb, value):
    grown(duckdb, [{"n": value}] * 98 + [{"n": 1}] * 2)
    sqldecomp.dbt(TREE, ".", narrow=True)
    [described] = Path().rglob("_t_sale.yml")
    assert "Always filled" not in described.read_text().partition("name: n\n")[2]
    assert duckdb.fetch("SELECT SUM(n) FROM t_sale") == [(2,)]


@pytest.mark.parametrize("at_first", [0, 10])
@pytest.mark.slow
def test_update_takes_a_single_item_for_an_item_and_not_for_a_map(engine, at_first):
    grown(engine, [{"line": [{"qty": 1}] * 2}] * 20 + [{"line": {"qty": 1}}] * at_first)
    tree = updated(engine, [{"line": {"qty": 3, "fee": 2}}] * 10)
    [line] = tree.node("sale").outputs
    assert [output.name for output in line.items] == ["qty", "fee"]
    sums = engine.fetch("SELECT SUM(qty), SUM(fee) FROM t_sale__line")
    assert sums == [(70 + at_first, 20)]


@pytest.mark.slow
def test_update_says_once_that_an_object_which_was_null_has_keys(duckdb):
    grown(duckdb, [{"n": 1, "goal": None}] * 20)
    tree = updated(duckdb, [{"n": 1, "goal": {f"{key}_count": 1 for key in "abcdef"}}] * 6)
    assert [note for note in tree.notes if "new here" in note] == [
        "In sale, keys doc.goal.a_count, doc.goal.b_count, doc.goal.c_count and 3 more are new "
        "here, in 6 rows (23.1%)."
    ]


@pytest.mark.slow
def test_update_opens_an_object_that_too_few_rows_had(engine):
    owned = {"n": 1, "owner": {"level": 2, "title": "x"}}
    grown(engine, [{"n": 1, "owner": None}] * 60 + [owned] * 2)
    tree = updated(engine, [owned] * 10)
    assert engine.fetch("SELECT SUM(owner_level), COUNT(owner_title) FROM t_sale") == [(24, 12)]
    assert sqldecomp.check(tree, engine.source).passed


@pytest.mark.slow
def test_update_does_not_call_a_new_wrapper_a_new_type(duckdb):
    grown(duckdb, [{"n": 1}] * 20)
    tree = updated(duckdb, [{"n": {"$numberLong": "7"}}] * 6)
    assert "In sale, key doc.n is written in a new way in 6 values." in tree.notes


@pytest.mark.parametrize("as_pairs", [False, True])
@pytest.mark.slow
def test_people_as_keys_inside_an_item_are_never_named(engine, as_pairs):
    logins = ["jdoe", "asmith", "bkhan", "cwu", "dlopez", "emeier", "fnoor", "gito"]
    votes = [[{"name": login, "value": 2}] if as_pairs else {login: 2} for login in logins]
    grown(engine, [{"posts": [{"votes": own}]} for own in votes] * 6)
    assert not [login for login in logins if login in Path(TREE).read_text()]
    assert engine.column("SELECT SUM(value) FROM t_sale__posts__votes") == [96]
