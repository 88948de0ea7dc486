"""JSON Schema passes every document that its tree was made from, and no faulty one."""

import copy
import gzip
import json
import random
from itertools import pairwise
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt

import sqldecomp
from sqldecomp.publish.text import printable
from tests.support import engine_cases, seeds
from tests.support.awkward_text import COLUMN, awkward_tree
from tests.support.random_documents import Documents

RELEASED = Path(__file__).parents[1] / "released"
EMPHASIS = ("em_open", "em_close")


def validator(tree, column=None):
    schema = json.loads(json.dumps(sqldecomp.schema(tree, column), allow_nan=False))
    Draft202012Validator.check_schema(schema)
    checker = Draft202012Validator.FORMAT_CHECKER
    assert {"date", "date-time"} <= checker.checkers.keys()
    return Draft202012Validator(schema, format_checker=checker)


def assert_valid(tree, documents, column=None):
    """Go by the saved file, as the command does."""
    tree.save("valid.json", force=True)
    judge = validator("valid.json", column)
    for document in documents:
        judge.validate(document)
    return judge


def create(engine, documents, kinds=None, table="t"):
    payload = {"postgres": "JSONB"}.get(engine.dialect, "TEXT")
    texts = [text if isinstance(text, str | None) else json.dumps(text) for text in documents]
    rows = list(zip(range(len(texts)), kinds or "k" * len(texts), texts, strict=True))
    engine.create(table, {"id": "INTEGER", "kind": "TEXT", "doc": payload}, rows)


def changed(document, **keys):
    """A key that is set to ... is removed."""
    return {key: value for key, value in (document | keys).items() if value is not ...}


def shop():
    def order(n):
        lines = [{"sku": "s1", "qty": 1 + n % 3} | ({"gift": True} if n % 4 else {})]
        params = [{"key": "page", "value": "home"}, {"key": "depth", "value": n}]
        return {
            "type": "order",
            "at": f"2024-03-01T10:{n:02}:00Z",
            "due": None if n % 2 else "2024-04-01",
            "total": n + 0.5,
            "code": str(n),
            "lines": lines,
            "params": params,
            "scores": {f"u{1000003 * n + 1234567}": n},
        } | ({"coupon": "secret"} if n % 3 else {})

    def ticket(n):
        own = {"closed": {"reason": "done"}, "opened": {"title": "help", "rank": n}}
        action = ["closed", "opened"][n % 2]
        return {"type": "ticket", "at": f"2024-03-01 10:{n:02}:00Z", "action": action} | own[action]

    return [make(n) for n in range(40) for make in (order, ticket)]


ORDER, CLOSED, _, OPENED = shop()[:4]
FAULTY = [
    changed(ORDER, total="1.5"),
    changed(ORDER, total=None),
    changed(ORDER, total=...),
    changed(ORDER, type=...),
    changed(ORDER, type=7),
    changed(ORDER, code=7),
    changed(ORDER, at="yesterday"),
    changed(ORDER, due="2024-02-30"),
    changed(ORDER, coupon=1),
    changed(ORDER, lines=[{"sku": "s1"}]),
    changed(ORDER, lines=[{"sku": "s1", "qty": 1.5}]),
    changed(ORDER, lines={"sku": "s1", "qty": 1}),
    changed(ORDER, params=[{"key": "depth", "value": "deep"}]),
    changed(ORDER, scores={"u1": "high"}),
    changed(CLOSED, reason=...),
    changed(OPENED, rank="first"),
    changed(OPENED, title=...),
    [ORDER],
]


@pytest.mark.parametrize("name", engine_cases(["duckdb", "postgres", "sqlite"], quick=["duckdb"]))
def test_each_kind_has_a_case_under_its_tag(name, request):
    engine = request.getfixturevalue(name)
    create(engine, shop())
    tree = sqldecomp.split(engine.source, "t", by=["doc.type", "doc.action"])
    judge = assert_valid(tree, [*shop(), {"type": "new"}, changed(ORDER, coupon=..., new=1)])
    assert [fault for fault in FAULTY if judge.is_valid(fault)] == []
    order, ticket = judge.schema["allOf"]
    assert order["if"]["properties"] == {"type": {"const": "order"}}
    assert len(ticket["then"]["allOf"]) == 2
    keys = judge.schema["$defs"]["order"]["properties"]
    assert keys["at"] == {"type": "string", "format": "date-time"}
    assert keys["due"] == {"type": ["string", "null"], "format": "date"}
    assert keys["lines"]["items"]["required"] == ["qty", "sku"]
    assert not any(value in json.dumps(judge.schema) for value in ("secret", "done", "home", "u12"))


@pytest.mark.slow
def test_without_a_tag_inside_any_case_may_fit(duckdb):
    create(duckdb, shop(), [document["type"] for document in shop()])
    tree = sqldecomp.split(duckdb.source, by=["kind", "doc.action"])
    judge = assert_valid(tree, shop())
    assert "anyOf" in judge.schema
    assert [fault for fault in FAULTY if judge.is_valid(fault)] == []


def test_a_kind_of_few_keys_does_not_pass_the_faults_of_a_larger_one(duckdb):
    documents = [{"data": {"n": 1}}, {"data": {"n": 1, "sum": 2, "tax": 3}}] * 20
    create(duckdb, documents, "ab" * 20)
    judge = assert_valid(sqldecomp.split(duckdb.source, by="kind"), documents)
    assert not judge.is_valid({"data": {"n": 1, "sum": "2", "tax": 3}})
    assert not judge.is_valid({"data": {"n": 1, "tax": 3}})


@pytest.mark.parametrize("by", ["doc.type", "kind"])
@pytest.mark.slow
def test_odd_documents_are_valid(duckdb, by):
    times = ["2024-03-01T10:00:00+0200", "2024-03-01T10:00Z", "2024-03-01T10:00:00+02", ""]
    odd = [changed(ORDER, **{f"t{n}": time}) for n, time in enumerate(times) for _ in range(5)]
    odd += [changed(ORDER, due="0000-01-01", total=-1, code=None, lines=[None, 3, []], rare=[{}])]
    odd += [changed(ORDER, type=tag) for tag in (" ORDER", "Order", "rare", None, 7, ..., {}, "-1")]
    odd += [changed(ORDER, params=[{"key": "depth", "value": 1}, {"key": "depth"}, {}])]
    odd += [changed(CLOSED, action="merged", reason=[]), {}, [], [1], None, True, 1.5, "text"]
    documents = [*shop(), *odd]
    kinds = [document["type"] for document in shop()] + ["order"] * len(odd)
    create(duckdb, [*map(json.dumps, documents), None, "{broken"], [*kinds, "order", "ticket"])
    tree = sqldecomp.split(duckdb.source, by=[by, "doc.action"], null="-1", exclude="doc.coupon")
    judge = assert_valid(tree, documents)
    assert "coupon" not in json.dumps(judge.schema) + json.dumps([n.held for n in tree.nodes])
    assert not judge.is_valid(changed(OPENED, rank="first"))


def with_tags(rows, seed):
    """Put each row's kind into its document, where that is an object."""
    rng = random.Random(seed)
    tag = lambda kind: rng.choice([kind] * 30 + [kind.upper(), f"odd {rng.random()}"])  # noqa: E731
    return [
        f'{{"sort": "{tag(kind)}", {text[1:]}' if text.startswith('{"') else text
        for _, kind, text in rows
    ]


@pytest.mark.parametrize("seed", seeds([0, 1, 2], quick=1))
@pytest.mark.slow
def test_random_documents_are_valid(duckdb, seed):
    made = Documents(seed, 2 + seed % 2, in_strings=seed > 0)
    by = ["doc.sort", "kind"][seed % 2]
    texts = with_tags(made.first(24), seed)
    create(duckdb, texts, [kind for _, kind, _ in made.rows])
    tree = sqldecomp.split(duckdb.source, "t", by=by, expand="doc")
    documents = [*map(json.loads, texts)]
    judge = assert_valid(tree, documents)
    first = next(document for document in documents if isinstance(document, dict))
    assert not judge.is_valid(first | {key: [[[]]] for key in {*first} - {"sort"}})
    older = copy.copy(tree)
    older.root = tree.root.copy()
    for node in older.nodes:
        node.held = {}
    assert_valid(older, documents)
    assert all(sqldecomp.schema(one, format="markdown") for one in (tree, older))
    if seed:
        texts += with_tags(made.later(8), seed)
        create(duckdb, texts, [kind for _, kind, _ in made.rows], "later")
        assert_valid(sqldecomp.update(tree, duckdb.source, "later"), map(json.loads, texts))


@pytest.mark.slow
def test_an_estimate_asserts_nothing_of_rows_outside_its_sample(duckdb, cli):
    duckdb.run("""CREATE TABLE t AS SELECT
        JSON_OBJECT('type', 'k' || range % 2, 'n', range % 7) AS doc FROM range(300000)""")
    duckdb.run("""INSERT INTO t VALUES ('{"type": "k0", "n": "x"}'), ('{"type": "k1"}'), ('[]')""")
    tree = sqldecomp.split(duckdb.source, by="doc.type", estimate=True)
    assert tree.estimated
    judge = assert_valid(
        tree, [json.loads(doc) for [doc] in duckdb.fetch("SELECT DISTINCT * FROM t")]
    )
    assert judge.schema["$defs"][tree.segments[0].name]["properties"]["n"] == {
        "description": "Seen as number."
    }
    assert "without --estimate" in cli("schema", "valid.json").ok().err
    assert "| `doc.n` | integer | `n` | \\~" in sqldecomp.schema(tree, format="markdown")


@pytest.mark.parametrize("name", ["by_key.duckdb", "by_key.postgres", "keyless"])
def test_a_tree_of_format_2_asserts_what_its_tallies_prove(name):
    tree = RELEASED / "format_2" / "trees" / f"{name}.json"
    rows = json.loads((RELEASED / "format_2" / "events.json").read_text(encoding="utf-8"))
    judge = validator(tree)
    for _, document in rows:
        judge.validate(document)
    assert "Run update" in judge.schema["description"]
    first = rows[0][1]
    assert not judge.is_valid({key: [[]] for key in first})


def test_a_tree_of_format_1_does_too(duckdb):
    duckdb.run((RELEASED / "format_1" / "tables.sql").read_text(encoding="utf-8"))
    judge = validator(RELEASED / "format_1" / "trees" / "expand.json")
    for [text] in duckdb.fetch("SELECT payload FROM events WHERE payload IS NOT NULL"):
        judge.validate(json.loads(text))
    assert not judge.is_valid([])


def public(name, data):
    if name == "statsbomb":
        return json.loads(gzip.decompress((data / "statsbomb.json.gz").read_bytes()))
    files = sorted(data.glob(f"{name}/*") if (data / name).is_dir() else data.glob(f"{name}.*"))
    return [
        json.loads(line) for f in files for line in gzip.decompress(f.read_bytes()).splitlines()
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "step", "key"),
    [
        ("github", 40, "created_at"),
        ("fhir", 15, "id"),
        ("statsbomb", 12, "minute"),
        ("webhooks", 5, "event"),
    ],
)
def test_public_documents_are_valid(duckdb, public_data, name, step, key):
    documents = public(name, public_data)[::step]
    create(duckdb, documents)
    judge = assert_valid(sqldecomp.split(duckdb.source, include="doc"), documents)
    usual = documents[len(documents) // 2]
    assert not judge.is_valid(changed(usual, **{key: [1]}))
    assert not judge.is_valid(changed(usual, **{key: ...}))


@pytest.mark.slow
def test_the_command(duckdb, cli):
    rows = [("ab"[n % 2], '{"x": 1}', f'{{"y": {n}}}') for n in range(20)]
    duckdb.create("t", dict.fromkeys(["kind", "one", "two"], "TEXT"), rows)
    sqldecomp.split(duckdb.source, by="kind").save("tree.json")
    cli("schema", "tree.json").assert_error(2, "--column one of one, two")
    cli("schema", "tree.json", "--column", "kind").assert_error(2, "holds no opened documents")
    cli("schema", "tree.json", "--format", "yaml").assert_error(2, "markdown")
    printed = cli("schema", "tree.json", "--column", "two").ok().json()
    assert printed["$defs"]["kind_a"]["properties"] == {"y": {"type": "integer"}}
    for _ in range(2):
        cli("schema", "tree.json", "--column", "two", "-o", "two.json").ok()
    assert json.loads(Path("two.json").read_bytes()) == printed
    markdown = "schema", "tree.json", "--format", "markdown"
    cli(*markdown, "-o", "two.json").assert_error(2, "--force")
    cli(*markdown, "-o", "tree.json", "--force").assert_error(2, "another file")
    assert "one.x" not in cli(*markdown, "--column", "two").ok().out
    sqldecomp.split(duckdb.source, by="kind", no_expand=True).save("plain.json")
    cli("schema", "plain.json").assert_error(2, "--format markdown")


def cells(markdown):
    """Each table's rows, under its heading, as the text that a reader sees."""
    tables, heading, row = {}, None, None
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    for before, token in pairwise(tokens):
        assert {part.type for part in token.children or ()} <= {"text", "code_inline", *EMPHASIS}
        text = "".join(part.content for part in token.children or ())
        if before.type == "heading_open":
            heading = text
        elif token.type == "tr_open":
            tables.setdefault(heading, []).append(row := [])
        elif before.type in ("td_open", "th_open"):
            row.append(text)
    return tables


@pytest.mark.slow
def test_the_dictionary_has_the_columns_that_the_settings_shape(duckdb, cli):
    wrapped = [document | {"id": {"$oid": f"{n:024x}"}} for n, document in enumerate(shop())]
    create(duckdb, wrapped)
    sqldecomp.split(duckdb.source, by="doc.type", exclude="kind").save("tree.json")
    Path("tree.yml").write_text("""models:
      order:
        columns: {total: {name: revenue, description: "<b>Net</b> | *gross*"}, code: {drop: true}}
      order__doc_lines: {columns: {qty: {name: quantity, type: text}}}""")
    rows = cells(cli("schema", "tree.json", "--format", "markdown").ok().out)["order"]
    listed = {path: rest for path, *rest in rows}
    assert listed["doc.total"] == ["decimal", "revenue", "100.0%", "<b>Net</b> | *gross*"]
    assert {path: rest[:3] for path, rest in listed.items() if path != "doc.total"} == {
        "Field": ["Type", "Column", "Filled"],
        "id": ["integer", "id", "100.0%"],
        "doc": ["object", "", "100.0%"],
        "doc.at": ["timestamptz", "doc_at", "100.0%"],
        "doc.code": ["text", "", "100.0%"],
        "doc.coupon": ["text", "coupon", "65.0%"],
        "doc.due": ["date", "due", "50.0%"],
        "doc.id": ["text", "doc_id", "100.0%"],
        "doc.lines": ["array", "doc_lines", "100.0%"],
        "doc.lines[].gift": ["boolean", "gift", "75.0% of items"],
        "doc.lines[].qty": ["text", "quantity", "100.0% of items"],
        "doc.lines[].sku": ["text", "sku", "100.0% of items"],
        "doc.params": ["list of pairs", "params", "100.0%"],
        "doc.params.depth": ["integer", "params_depth", "100.0%"],
        "doc.params.page": ["text", "params_page", "100.0%"],
        "doc.scores": ["map", "scores", "100.0%"],
        "doc.scores.*": ["integer", "value", "100.0% of items"],
        "doc.type": ["text", "type", "100.0%"],
    }


def test_the_dictionary_of_a_plain_table_keeps_text_text(duckdb):
    tree = awkward_tree(duckdb)
    tree.segments[0].name = "a|b\\|`c`"
    tables = cells(sqldecomp.schema(tree, format="markdown"))
    summary, *sections = tables.values()
    assert [row[0] for row in summary[1:]] == [printable(leaf.name) for leaf in tree.segments]
    assert sections[0][1] == [printable(COLUMN), "varchar", printable(COLUMN), "100.0%"]
