"""JSON and JSON Lines become the same kind of rows as XML does."""

import datetime
import json
from decimal import Decimal
from pathlib import Path

import pytest

import sqldecomp
from tests.support import ROOT
from tests.support.records import load, loaded, write

ITEMS = [{"n": 1, "who": {"name": 'Zoë "Z"'}}, {"n": 20.5}, {"n": -3e-7, "who": {"name": "\\"}}]
COLUMNS = {
    "n": [1, 20.5, -3e-7],
    "who#present": [True, None, True],
    "who.name": ['Zoë "Z"', None, "\\"],
}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


FORMS = {
    "lines.jsonl": lines(*ITEMS),
    "lines.json": lines(*ITEMS),
    "windows.ndjson": "\ufeff" + lines(*ITEMS).replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(ITEMS, indent=2),
    "array.jsonl": json.dumps(ITEMS, indent=2),
    "envelope.json": json.dumps({"meta": {"items": 3, "tags": ["a"]}, "data": {"items": ITEMS}}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows_wherever_a_chunk_ends(duckdb, monkeypatch, name):
    monkeypatch.setattr("sqldecomp.ingest.records.limits.CHUNK", 1)
    assert loaded(duckdb, name, FORMS[name]) == COLUMNS
    kept = duckdb.column('SELECT "#record" FROM t ORDER BY "#position"')
    assert [json.loads(text) for text in kept] == ITEMS


def test_strings_stay_text_but_for_times(engine):
    text = lines({"zip": "10115", "ok": "true", "big": 2**63 - 1, "at": "2024-01-02 03:04"})
    assert loaded(engine, "t.jsonl", text) == {
        "zip": ["10115"],
        "ok": ["true"],
        "big": [2**63 - 1],
        "at": [datetime.datetime(2024, 1, 2, 3, 4)],
    }


def test_a_comma_before_a_bracket_is_a_fault_only_outside_strings(duckdb):
    load(duckdb, "t.jsonl", lines({"a": 'x,] \\",}'}), log_sql="log.sql")
    assert "newline_delimited" not in Path("log.sql").read_text()
    with pytest.raises(sqldecomp.InputError, match="line 1"):
        load(duckdb, "u.jsonl", '{"a": "\\\\", "b": [1, ]}', table="u")


def test_a_path_of_32_steps_has_its_column(duckdb):
    record = 7
    for _ in range(16):
        record = {"in": [record]}
    assert [7] in loaded(duckdb, "t.jsonl", lines(record)).values()


@pytest.mark.parametrize(("name", "text"), [("t.jsonl", '{{"n": {}}}'), ("t.csv", "n\n{}\n")])
def test_a_long_decimal_gets_the_places_of_later_files(duckdb, name, text):
    numbers = ["12345678901234567.891", "0.12345"]
    load(duckdb, name, text.format(numbers[0]))
    assert "Widened n." in load(duckdb, name, text.format(numbers[1]), append=True).notes
    assert duckdb.column("SELECT n FROM t") == [*map(Decimal, numbers)]


def test_numbers_in_quotes_are_pointed_out(duckdb):
    [note] = load(duckdb, "t.jsonl", lines({"price": "1.5"}, {"price": "2"})).notes
    assert "in quotes: price" in note


def test_infinity_does_not_make_numbers_text(duckdb):
    found = loaded(duckdb, "t.jsonl", lines({"n": 1.5}, {"n": float("-inf")}))
    assert (found["n"], found["n#text"]) == ([1.5, None], [None, "-Infinity"])


def test_absent_null_and_empty_stay_apart(engine):
    text = lines({"a": "x", "l": [3, 1]}, {"a": "", "l": []}, {"a": None, "l": None}, {})
    assert loaded(engine, "t.jsonl", text) == {
        "a#present": [True, True, True, None],
        "a": ["x", "", None, None],
        "l#present": [True, True, True, None],
        "l": [3, None, None, None],
        "l#count": [2, 0, 0, None],
        "l#min": [1, None, None, None],
        "l#mean": [2, None, None, None],
        "l#max": [3, None, None, None],
    }


def test_a_path_whose_type_varies(engine):
    text = lines(
        {"n": 1, "m": 1, "o": "x"},
        {"n": "2.5", "m": "A7", "o": {"k": True}},
        {"n": "n/a", "m": True},
    )
    found = loaded(engine, "t.jsonl", text)
    assert (found["n"], found["n#text"]) == ([1, 2.5, None], [None, None, "n/a"])
    assert found["m"] == ["1", "A7", "true"]
    assert (found["o"], found["o.k"]) == (["x", None, None], [None, True, None])


def test_no_key_takes_another_column(engine):
    keys = [
        "",
        " ",
        "a.b",
        "a..b",
        "a.",
        "#record",
        "a#count",
        "A",
        'q"',
        "\0",
        "key " * 16,
    ]
    record = {key: number for number, key in enumerate(keys)} | {"a": {"b": len(keys)}}
    found = loaded(engine, "t.jsonl", lines(record))
    del found["a#present"]
    assert [value for (value,) in found.values()] == list(range(len(keys) + 1))


def test_what_no_database_can_store_stays_in_the_record(engine):
    text = '{"a": "x\\u0000\\ud800", "b": 1, "b": 2}'
    found = loaded(engine, "t.jsonl", text)
    assert (found["a"], found["b"]) == (["x\ufffd\ufffd"], [1])
    assert engine.column('SELECT "#record" FROM t') == [text]


def test_records_inside_lines_carry_their_line(duckdb):
    text = lines(
        {"id": 1, "items": [{"n": 5}, {"n": 6}], "shop": {"id": "07"}},
        {"id": 2, "items": []},
        {"items": [{"n": 7}]},
    )
    assert loaded(duckdb, "t.jsonl", text, record="items", carry=[".id", "shop.id"]) == {
        "^id": [1, 1, None],
        "^shop.id": ["07", "07", None],
        "n": [5, 6, 7],
    }


def test_an_object_keyed_by_id(duckdb):
    text = json.dumps({"users": {"u1": {"age": 3}, "u2": {"age": 4}}})
    found = loaded(duckdb, "t.json", text, record="users.*")
    assert found == {"name()": ["u1", "u2"], "age": [3, 4]}


def test_rival_arrays_are_listed(cli):
    write("t.json", json.dumps({"cats": [{"a": 1}] * 3, "x": {"y": {"dogs": [{"a": 1}] * 2}}}))
    cli("profile", "t.json").assert_error(2, "--record", "cats (3)", "dogs (2)")


REFUSED = {
    "line.jsonl": ('{"a": 1}\n{"a": 2}\n{"a": oops}\n{"a": 4}\n', ["line 3", "malformed"]),
    "short.jsonl": ('{"a": 1}\n{"a": 2\n{"a": 3}\n', ["line 2", "malformed"]),
    "comma.json": ('[\n{"a": 1}\n{"a": 2}]', ["line 3", "malformed"]),
    "open.json": ('[\n{"a": 1},\n{"a": 2},', ["line 3", "malformed"]),
    "trailing.jsonl": ('{"a": 1}\n{"a": [2,]}\n', ["line 2", "malformed"]),
    "cut.json": ('{"rows": [\n{"a": 1},\n{"a": "x', ["line 3", "malformed"]),
    "deep.jsonl": ('{"a":' * 300 + "1" + "}" * 300, ["200 levels"]),
    "deeper.json": ("[" * 100_000 + "]" * 100_000, ["200 levels"]),
    "none.json": ("[]", ["no records"]),
    "latin.json": ('[\n{"a": 1},\n{"a": "é"}]'.encode("latin-1"), ["line 3", "UTF-8"]),
    "packed.json.gz": ("[1]", ["gzip"]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused(cli, name):
    text, words = REFUSED[name]
    cli("split", write(name, text)).assert_error(2, name, *words)


def test_a_bad_file_among_good_ones_loads_nothing(engine, cli):
    load(engine, "old.jsonl", lines({"a": 0}))
    write("in/1.jsonl", lines({"a": 1, "b": 1}))
    write("in/2.jsonl", '{"a": 2}\n{"a"')
    for mode in ("--replace", "--append"):
        cli("load", "in", engine.source, "--table", "t", mode).assert_error(2, "2.jsonl, line 2")
        assert engine.fetch('SELECT a, "#file" FROM t') == [(0, "old.jsonl")]


def test_the_sample_splits_by_its_structure():
    tree = sqldecomp.split(ROOT / "examples" / "messages.jsonl", segments=3)
    channels = [list(leaf.tallies["channel"].values) for leaf in tree.segments[:-1]]
    assert sorted(value.text for (value,) in channels) == ["email", "push", "sms"]
