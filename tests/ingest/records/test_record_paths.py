"""Which elements become rows, and which paths become columns."""

import json

import pandas as pd
import pytest

import sqldecomp
from tests.support.records import contents, load, loaded, write

BUYS, SELLS = "<buy><n>1</n></buy>" * 18, "<sell><fee>2</fee></sell>" * 2
ORDERS, REFUNDS = [{"n": 1}] * 18, [{"fee": 2}] * 2


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def rows(records):
    return "<rows>" + "".join(f"<row>{record}</row>" for record in records) + "</rows>"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.xml", f"<r>{BUYS}{SELLS}</r>"),
        ("t.xml", f'<r><head><by>x</by></head><link to="a"/><link to="b"/>{BUYS}{SELLS}</r>'),
        ("t.xml", f"<r><day><buys>{BUYS}</buys><sells>{SELLS}</sells></day></r>"),
        ("t.json", json.dumps({"buy": ORDERS, "sell": REFUNDS})),
        ("t.json", json.dumps({"d": {"by": {"a": 1}, "buy": ORDERS, "l": [1], "sell": REFUNDS}})),
    ],
    ids=["xml", "headers", "own lists", "json", "envelope"],
)
def test_sibling_records_are_all_taken(duckdb, name, text):
    assert loaded(duckdb, name, text) == {
        "name()": ["buy"] * 18 + ["sell"] * 2,
        "n": [1] * 18 + [None] * 2,
    }


def test_a_lone_sibling_and_a_later_name_are_records_too(duckdb):
    load(duckdb, "1.xml", f"<r><head><by>x</by></head>{BUYS}<sell><n>2</n></sell></r>")
    load(duckdb, "2.xml", "<r><head><by>x</by></head><swap/></r>", append=True)
    assert contents(duckdb)["name()"] == ["buy"] * 18 + ["sell", "swap"]


def test_a_saved_record_holds_and_says_what_it_leaves_out(duckdb):
    load(duckdb, "1.xml", f"<r>{BUYS}</r>")
    later = load(duckdb, "2.xml", f"<r>{BUYS}{SELLS * 3}</r>", append=True)
    assert later.rows == 18
    assert "r.sell (6)" in " ".join(later.notes)


def test_record_takes_several_names(duckdb):
    found = loaded(duckdb, "t.xml", "<r><a>1</a><b>2</b><c>3</c></r>", record="a|c")
    assert found == {"value()": [1, 3], "name()": ["a", "c"]}


def test_objects_keyed_by_id_are_records_and_no_note_names_one(duckdb):
    result = load(duckdb, "t.json", json.dumps({f"u{n}": [{"a": n}] * 5 for n in range(30)}))
    assert result.rows == 150
    assert "u1" not in " ".join(result.notes)
    assert (
        load(duckdb, "u.json", json.dumps({f"u{n}": {"a": 1} for n in range(30)}), "u").rows == 30
    )


@pytest.mark.parametrize(("name", "records"), [("osm.xml.gz", 12_488), ("mondial.xml", 3353)])
def test_public_files_need_no_record(public_data, duckdb, name, records):
    assert sqldecomp.load(public_data / name, duckdb.source, "t").rows == records


@pytest.fixture
def crowded(monkeypatch):
    monkeypatch.setattr("sqldecomp.ingest.records.limits.MAX_COLUMNS", 40)
    monkeypatch.setattr("sqldecomp.ingest.records.limits.KEPT_PATHS", 12)
    big = {"kind": "big", "repo": {f"f{n}": {"x": n} for n in range(30)}}
    return write("t.jsonl", lines([big] * 50 + [{"kind": "small", "star": {"at": 1}}] * 5))


def test_of_too_many_paths_the_outer_and_a_small_kinds_are_kept(crowded):
    tree = sqldecomp.split(crowded, no_expand=True)
    assert {"kind", "repo#present", "star#present", "star.at"} <= set(tree.source.columns)
    assert len(tree.source.columns) == 12 + 3
    assert "stay in #record" in " ".join(tree.notes)
    assert sqldecomp.check(tree, crowded).findings == []


def test_include_chooses_among_too_many_paths(crowded):
    tree = sqldecomp.split(crowded, no_expand=True, include=["kind", "repo.f9*"])
    assert [c.name for c in tree.columns] == ["kind", "repo.f9#present", "repo.f9.x"]
    assert sqldecomp.check(tree, crowded).findings == []


def test_load_includes_a_path_that_would_get_no_column(duckdb, cli):
    write("t.jsonl", lines([{"a": 1}] * 10 + [{"o": {"rare": 2}}]))
    cli("load", "t.jsonl", duckdb.source, "--include", "o.rare").ok()
    assert contents(duckdb)["o.rare"] == [None] * 10 + [2]


@pytest.mark.parametrize("format", ["jsonl", "xml"])
def test_no_rare_key_and_no_key_of_a_map_reaches_a_tree(duckdb, format):
    records = [{"k": "ab"[n % 2], "by": {f"u{n % 10}": 1, f"u{n + 10}": 1}} for n in range(60)]
    records[0] |= {"acl": {"ann@example.com" if format == "jsonl" else "ann": "owner"}}
    for record in records[:4]:
        record["stray"] = 1

    def xml(value):
        items = value.items() if isinstance(value, dict) else ()
        return "".join(f"<{k}>{xml(v)}</{k}>" for k, v in items) or value

    text = lines(records) if format == "jsonl" else rows(map(xml, records))
    found = loaded(duckdb, f"t.{format}", text)
    assert (list(found), found["by.size()"]) == (["k", "by#present", "by.size()"], [2] * 60)
    assert duckdb.count("t", """"#record" LIKE '%ann%stray%'""") == 1
    tree = json.dumps(sqldecomp.split(f"t.{format}").to_dict())
    tree += str(sqldecomp.profile(f"t.{format}").to_dict())
    assert not [key for key in ("ann@", "acl.ann", "stray", "u1") if key in tree]


def test_a_key_that_is_data_gets_no_column_however_common(duckdb):
    found = loaded(duckdb, "t.jsonl", lines([{"a": 1, "b": 2, "ann@example.com": 3}] * 10))
    assert list(found) == ["a", "b"]


def test_a_small_append_adds_no_rare_key_and_fills_a_known_one(duckdb):
    load(duckdb, "1.jsonl", lines([{"a": 1, "by": {f"u{n}": 1}} for n in range(10)]))
    load(duckdb, "2.jsonl", lines([{"a": 2, "stray": 1, "by": {"x": 1, "y": 1}}]), append=True)
    last = {name: values[-1] for name, values in contents(duckdb).items()}
    assert last == {"a": 2, "by#present": True, "by.size()": 2}


@pytest.mark.parametrize("format", ["jsonl", "xml"])
def test_endless_ids_are_counted_and_leave_room_for_later_fields(duckdb, monkeypatch, format):
    monkeypatch.setattr("sqldecomp.ingest.records.limits.MAX_PATHS", 30)
    monkeypatch.setattr("sqldecomp.ingest.records.xml.reader._MOST_TAGS", 10)
    text = lines([{"by": {f"u{n}": {"a": [1, 2]}}} for n in range(40)] + [{"late": 1}] * 5)
    if format == "xml":
        text = rows([f"<by><u{n}><a/></u{n}></by>" for n in range(40)] + ["<late>1</late>"] * 5)
    found = loaded(duckdb, f"t.{format}", text)
    assert (found["by.size()"], found["late"][-1]) == ([1] * 40 + [None] * 5, 1)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("12<br/>34", "12 34"),
        ("H<sub>2</sub>O", "H2O"),
        ("CO<sub>2</sub>", "CO2"),
        ("10<sup>3</sup>", "10^3"),
        ('<b>A</b> <i k="&gt;">&amp;<!-- <c> --></i> B', "A & B"),
        ("one<p>two</p>three", "one two three"),
        ("12 <unit>USD</unit>", 12),
    ],
)
def test_text_around_elements_reads_as_written(duckdb, markup, text):
    assert loaded(duckdb, "t.xml", rows([f"<n>{markup}</n>"] * 2))["n"] == [text] * 2


PAIRS = {
    "attributes": lambda k, v: f'<tag k="{k}" v="{v}"/>',
    "own text": lambda k, v: f'<tag name="{k}">{v}</tag>',
    "elements": lambda k, v: f"<tag><value>{v}</value><key>{k}</key></tag>",
    "json": lambda k, v: {"name": k, "value": v},
    "typed": lambda k, v: {
        "key": k,
        "value": {"string_value": None, "int_value": None}
        | {"int_value" if isinstance(v, int) else "string_value": str(v)},
    },
}


@pytest.mark.parametrize("form", PAIRS)
def test_pairs_become_columns(duckdb, form):
    tags = [{"name": "Elm", "lanes": 2}] * 5 + [{"lanes": 1, "rare": "x"}] + [{}] * 4
    lists = [[PAIRS[form](k, v) for k, v in tag.items()] for tag in tags]
    if form in ("json", "typed"):
        found = loaded(duckdb, "t.jsonl", lines({"tag": tag} if tag else {} for tag in lists))
    else:
        found = loaded(duckdb, "t.xml", rows(map("".join, lists)))
    assert found == {
        "tag#present": [True] * 6 + [None] * 4,
        "tag#count": [2] * 6 + [None] * 4,
        "tag.name": ["Elm"] * 5 + [None] * 5,
        "tag.lanes": [2] * 5 + [1] + [None] * 4,
    }


def test_items_keyed_by_data_or_with_more_fields_are_no_pairs(duckdb):
    acl, items = [{"key": "a@example.com", "value": 1}], [{"name": "a", "value": 1, "unit": "m"}]
    found = loaded(duckdb, "t.jsonl", lines([{"acl": acl, "i": items}]))
    assert {name for name in found if "#" not in name} == {
        "acl.key",
        "acl.value",
        "i.name",
        "i.value",
        "i.unit",
    }


def test_a_table_keeps_its_way_with_pairs(engine):
    one, two = '<tag k="a" v="1"/>', '<tag k="b" v="2"/>'
    load(engine, "1.xml", rows([one + two] * 2))
    load(engine, "2.xml", rows(['<tag k="b" v="3" by="me"/>']), append=True)
    assert contents(engine)["tag.b"] == [2, 2, 3]
    # A list that never repeats has the columns that every list had in the first release.
    load(engine, "1.xml", rows([one] * 2), replace=True)
    load(engine, "2.xml", rows([two + one]), append=True)
    found = contents(engine)
    assert (found["tag.@k"], "tag.a" in found) == (["a", "a", "b"], False)


RELEASED_PAIRS = {
    "another key": lambda k, v: {"metric_key": k, "value": v},
    "another slot": lambda k, v: {"key": k, "text_value": v},
    "an array's values": lambda k, v: {"key": k, "value": {"arrayValue": {"values": [{"v": v}]}}},
}


@pytest.mark.parametrize("form", RELEASED_PAIRS)
def test_a_recorded_list_of_pairs_is_read_by_the_words_of_the_release(duckdb, form):
    load(duckdb, "1.jsonl", lines([{"p": [{"k": "a", "v": "x"}, {"k": "1", "v": 5}]}]))
    pair = RELEASED_PAIRS[form]
    load(duckdb, "2.jsonl", lines([{"p": [pair("a", "y"), pair(1, 6)]}]), append=True)
    found = {name: values for name, values in contents(duckdb).items() if "#" not in name}
    assert found == {"p.1": [5, 6], "p.a": ["x", "y"]}


def test_a_number_among_texts_keeps_its_spelling(duckdb):
    text = '{"v": 1.10, "w": [1E3]}\n{"v": "a1", "w": ["b2"]}'
    found = loaded(duckdb, "t.jsonl", text)
    assert (found["v"], found["w"]) == (["1.10", "a1"], ["1E3", "b2"])


def test_exclude_frees_room_among_too_many_paths(crowded):
    tree = sqldecomp.split(crowded, no_expand=True, exclude=["kind", "repo.f1*"], where="kind > ''")
    assert "repo.f2#present" in tree.source.columns
    assert not [name for name in tree.source.columns if name.startswith("repo.f1")]


@pytest.fixture
def orders():
    sale = {"type": "sale", "items": [{"sku": "s"}], "a.b": 1, "card": {"brand": "x"}}
    rest = [{"type": "login", "acl": {f"u{n}@example.com": 1}} for n in range(20)]
    return [sale | {"stray": 1}, *[sale] * 19, *rest]


def test_excluding_a_rare_key_changes_nothing(orders):
    tree = sqldecomp.split(write("t.jsonl", lines(orders)), exclude="stray")
    assert (tree.kind_column, tree.source.documents) == ("type", ("#document",))
    with pytest.raises(sqldecomp.InputError, match="no column 'strya'"):
        sqldecomp.split("t.jsonl", exclude="strya")


@pytest.mark.parametrize(
    "option", [{"exclude": "acl.size()"}, {"include": ["type", "a..b"]}, {"by": "items.sku"}]
)
def test_an_option_may_name_a_flat_column(orders, option):
    tree = sqldecomp.split(write("t.jsonl", lines(orders)), **option)
    assert sorted(leaf.rows for leaf in tree.segments if leaf.rows) == [20, 20]
    assert "names a flat column" in " ".join(tree.notes)


@pytest.mark.parametrize("key", ["type", "card.brand", "card#present", "items#count"])
def test_a_tree_of_records_labels_a_frame_without_documents(duckdb, orders, key):
    load(duckdb, "t.jsonl", lines(orders))
    tree = sqldecomp.split(duckdb.source, "t", by=key)
    documents = pd.DataFrame({"#document": map(json.dumps, orders)})
    expected = [*tree.label(documents)]
    assert expected == [expected[0]] * 20 + [expected[-1]] * 20 and expected[0] != expected[-1]
    for frame in pd.DataFrame(orders), pd.json_normalize(orders), pd.DataFrame(contents(duckdb)):
        assert [*tree.label(frame)] == expected
