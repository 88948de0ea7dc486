"""The kind column is judged value by value, and the headline counts what is left in `other`."""

import json
import random
import string
import uuid
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import sqldecomp
from sqldecomp.publish.overview import headline
from tests.support.tables import create_counted, named, rows_by_name

PACKAGE = "com.example.commerce.platform.fulfilment.domain.events.integration.outbound"
ASSEMBLY = "Shop.Contracts, Version=1.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089"
FORMS = {
    "versions": (
        "type",
        {
            "order.created@v1.0": "order_created_v1_0",
            "order.created@v2.0.beta": "order_created_v2_0_beta",
            "user.left@v1.0": "user_left_v1_0",
        },
    ),
    "versions, any name": ("what", {"a.paid@1.0": "a_paid_1_0", "b.left@1.2": "b_left_1_2"}),
    "classes": (
        "payload_class",
        {
            f"{PACKAGE}.OrderCreated": "order_created",
            f"{PACKAGE}.Payment$Failed": "payment_failed",
            f"{PACKAGE}.v1.UserLeft": "v1_user_left",
            f"{PACKAGE}.v2.UserLeft": "v2_user_left",
        },
    ),
    "classes, any name": (
        "what",
        {f"{PACKAGE}.OrderCreated": "order_created", f"{PACKAGE}.UserLeft": "user_left"},
    ),
    ".NET": (
        "$type",
        {
            f"Shop.Events.OrderCreated, {ASSEMBLY}": "order_created",
            "Shop.Events.UserLeft, Shop.Contracts": "user_left",
        },
    ),
    "topics": (
        "TopicArn",
        {
            "arn:aws:sns:us-east-1:123456789012:order-created": "order_created",
            "arn:aws:sns:eu-west-1:210987654321:refunds.fifo": "refunds",
            "projects/415104041262/topics/user-left": "user_left",
        },
    ),
    "CloudEvents": (
        "type",
        {
            "com.github.pull_request.opened": "github_pull_request_opened",
            "Microsoft.Storage.BlobCreated": "blob_created",
            "dev.knative.ping.v1": "knative_ping_v1",
        },
    ),
    "Snowplow": (
        "schema",
        {
            "iglu:com.snowplowanalytics.snowplow/link_click/jsonschema/1-0-1": "link_click",
            "iglu:com.acme/checkout/jsonschema/1-0-0": "checkout_1_0_0",
            "iglu:com.acme/checkout/jsonschema/2-0-0": "checkout_2_0_0",
        },
    ),
    "protobuf": (
        "@type",
        {
            "type.googleapis.com/google.cloud.audit.AuditLog": "audit_log",
            "/cosmos.bank.v1beta1.MsgSend": "msg_send",
            "type.googleapis.com/shop.v1.Refund": "refund",
        },
    ),
    "Azure": (
        "operationName",
        {
            "Microsoft.Storage/storageAccounts/listKeys/action": "storage_accounts_list_keys",
            "Microsoft.Compute/virtualMachines/write": "virtual_machines_write",
        },
    ),
    "xAPI": (
        "verb_id",
        {
            "http://adlnet.gov/expapi/verbs/completed": "completed",
            "https://w3id.org/xapi/video/verbs/paused": "paused",
            "http://activitystrea.ms/schema/1.0/share": "share",
        },
    ),
    "paths alone": ("topic", {"/camera/image": "camera_image", "/odom": "odom"}),
}
VERBS = ("Opened", "Closed", "Shared", "Saved", "Deleted", "Viewed")
NOUNS = ("Cart", "Order", "Coupon", "Wishlist", "Review")
NAMES = [f"{noun} {verb}" for noun in NOUNS for verb in VERBS][:29]


def uuids(count):
    rng = random.Random(0)
    return [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(count)]


@pytest.fixture(params=["plain", pytest.param("key", marks=pytest.mark.slow)])
def land(request, duckdb):
    """Store a tag's values beside columns that go with them, and return the tag's name."""

    def store(name, values, shape=None):
        places = {value: place for place, value in enumerate(dict.fromkeys(values))}
        rows = []
        for row, value in enumerate(values):
            own = (shape or places.get)(value) % 4
            rows.append({name: value, f"a{own}": row % 7, f"b{own}": row % 3 + 1})
        if request.param == "plain":
            frame, columns = pd.DataFrame(rows), "*"
        else:
            frame, columns = pd.DataFrame({"doc": map(json.dumps, rows)}), "id, doc::JSON AS doc"
        frame.rename_axis("id").reset_index().to_parquet("rows.parquet")
        duckdb.run(f"CREATE OR REPLACE TABLE t AS SELECT {columns} FROM 'rows.parquet'")
        return name if request.param == "plain" else f"doc.{name}"

    return store


def everything_written(cli, *runs):
    runs = [*runs, cli("show", "tree.json").ok(), cli("report", "tree.json", "-o", "r.html").ok()]
    files = [file for end in ("json", "html", "sql") for file in Path().glob(f"*.{end}")]
    return "\n".join([*(run.out + run.err for run in runs), *(f.read_text() for f in files)])


def saved():
    return sqldecomp.Tree.open("tree.json")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.slow
def test_names_that_programs_give_are_kinds(duckdb, land, form):
    column, names = FORMS[form]
    tag = land(column, [value for place, value in enumerate(names) for _ in range(30 - place)])
    for by in (None, tag):
        tree = sqldecomp.split(duckdb.source, by=by)
        assert tree.kind_column == tag
        assert [leaf.name for leaf in named(tree)] == [*names.values()]


def test_a_new_version_is_named_like_its_siblings(duckdb, land):
    first, *_ = values = [*FORMS["Snowplow"][1]]
    land("schema", values * 20)
    tree = sqldecomp.split(duckdb.source)
    new = [first.replace("1-0-1", "2-0-0"), "iglu:com.acme/search/jsonschema/1-0-0"]
    land("schema", values * 20 + new * 9)
    names = rows_by_name(sqldecomp.update(tree, duckdb.source))
    assert {"link_click": 20, "link_click_2_0_0": 9, "search": 9}.items() <= names.items()


@pytest.mark.slow
def test_three_thousand_types(duckdb, land):
    tag = land("type", [f"thing{n}.done" for n in range(3000) for _ in range(6 if n < 400 else 4)])
    tree = sqldecomp.split(duckdb.source)
    assert headline(tree).endswith(f"of 300 kinds, and 2,700 more in other, told apart by {tag}")


@pytest.mark.parametrize("column", ["event", pytest.param("action", marks=pytest.mark.slow)])
@pytest.mark.parametrize("pages", [6, 400, pytest.param(2320, marks=pytest.mark.slow)])
def test_paths_among_names_go_to_other(duckdb, land, cli, column, pages):
    ends = [end if n % 2 else f"page-{n}" for n, end in enumerate(uuids(pages))]
    values = NAMES * 39 + NAMES[:-1] + [f"/zork/{ends[n % pages]}" for n in range(2320)]
    tag = land(column, values, lambda value: NAMES.index(value) % 3 if value in NAMES else 3)
    run = cli("split", duckdb.source, "-o", "tree.json", "--log-sql", "log.sql").ok()
    assert headline(saved()).endswith(
        f"of 29 kinds, and {pages:,} odd values in other, told apart by {tag}"
    )
    assert saved().node("other").rows == 2320
    assert "zork" not in everything_written(cli, run)


@pytest.mark.parametrize(
    ("column", "different", "stuck"),
    [
        ("type", 1, True),
        pytest.param("what", 2, True, marks=pytest.mark.slow),
        pytest.param("type", 10, False, marks=pytest.mark.slow),
    ],
)
def test_update_finds_kinds_after_odd_rows(duckdb, land, cli, column, different, stuck):
    values, odd = ["order", "refund", "visit"] * 50, uuids(different) * (10 // different)
    tag = land(column, values)
    cli("split", duckdb.source, "-o", "tree.json").ok()
    land(column, values + odd)
    runs = [cli("update", "tree.json", duckdb.source, "--log-sql", "first.sql").ok()]
    if stuck:
        tree = json.loads(Path("tree.json").read_text())
        next(c for c in tree["columns"] if c["name"] == tag)["kind"] = "identifier"
        del tree["branches"][0]["unnamed"]
        Path("tree.json").write_text(json.dumps(tree))
    land(column, values + odd + ["signup"] * 6)
    runs.append(cli("check", "tree.json", duckdb.source))
    assert "new kind signup" in runs[-1].out
    runs.append(cli("update", "tree.json", duckdb.source, "--log-sql", "second.sql").ok())
    assert rows_by_name(saved()) == {**Counter(values), "signup": 6, "other": 10}
    assert f"4 kinds, and {different} odd value" in headline(saved())
    assert odd[0][:8] not in everything_written(cli, *runs)


def test_by_takes_a_column_of_any_name_that_has_a_few_odd_values(duckdb, land):
    tag = land("what", ["order", "refund", "visit"] * 50 + uuids(1) * 10)
    notes = sqldecomp.split(duckdb.source).notes
    assert any(f"Passed over {tag}: some of its values look personal. --by" in n for n in notes)
    tree = sqldecomp.split(duckdb.source, by=tag)
    assert rows_by_name(tree) == {"order": 50, "refund": 50, "visit": 50, "other": 10}
    assert uuids(1)[0] not in tree.to_json()


def tokens(count):
    rng = random.Random(1)
    return [
        "".join(rng.choices(string.ascii_lowercase + string.digits, k=16)) for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("type", [f"zork{n}@example.com" for n in range(8)]),
        ("type", ["John Smith", "Maria Gonzalez", "Amara Okonjo", "Zork Quux", "Tekla Brandvold"]),
        ("event", tokens(40)),
        ("topic", [f"arn:aws:iam::123456789012:user/zork{n}" for n in range(8)]),
        ("who", ["zork@example.com", "quux@example.com", "jdoe", "asmith"]),
        ("password", ["correct.horse", "battery.staple", "letmein"]),
    ],
    ids=range(6),
)
@pytest.mark.slow
def test_people_and_secrets_are_still_refused(duckdb, land, cli, column, values):
    tag = land(column, values * 10)
    cli("split", duckdb.source, "--by", tag).assert_error(2, "identifier", "--as")
    tree = sqldecomp.split(duckdb.source)
    assert not [value for value in values if value in tree.to_json()]
    said = any(note.startswith(f"Passed over {tag}: its name or its values") for note in tree.notes)
    assert said == (column not in ("who", "password"))


def test_a_numeric_event_id_deep_in_a_document(engine):
    ids = [4624, 4625, 4688, 7045]
    documents = [
        {"Event": {"System": {"EventID": n}, "EventData": {f"A{n}": row % 3, f"B{n}": "x"}}}
        for row, n in enumerate(ids * 30)
    ]
    engine.create("t", {"doc": "JSON"}, [(json.dumps(document),) for document in documents])
    tree = sqldecomp.split(engine.source, "t")
    assert tree.kind_column == "doc.Event.System.EventID"
    assert [leaf.name for leaf in named(tree)] == [f"event_{n}" for n in ids]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (["order", "refund", None, None] * 30, "only 50.0% of the rows fill it. --by"),
        (["order", "refund"] * 60, "it tells too little about the other columns. --by"),
        ([f"k{n}" for n in range(120)], "its values look like ids. --as"),
        ([f"kind{n // 3}" for n in range(120)], "too few of its values have 5 rows."),
    ],
    ids=range(4),
)
def test_the_run_says_why_it_passed_over_a_likely_column(duckdb, land, values, reason):
    tag = land("type", values, lambda _: 0)
    notes = sqldecomp.split(duckdb.source).notes
    assert any(note.startswith(f"Passed over {tag}: {reason}") for note in notes), notes


def test_each_engine_counts_the_values_in_other(any_engine):
    counts = {("order", 1, None): 30, ("visit", None, 2): 20, (None, None, None): 40}
    counts |= {("rare", 1, 2): 2, ("RARE", 1, 2): 2, ("once", 1, 2): 1, ("/zork", 1, 2): 1}
    counts |= {(uuids(2)[0], 1, 2): 6, (uuids(2)[1], 1, 2): 1}
    create_counted(any_engine, {"type": "TEXT", "a": "INTEGER", "b": "INTEGER"}, counts)
    tree = sqldecomp.split(any_engine.source, "t", by="type")
    told = "2 kinds, and 2 more of under 5 rows and 3 odd values in other"
    assert told in headline(tree)
    assert told in headline(sqldecomp.update(tree, any_engine.source))


def test_values_of_one_size_come_in_their_own_order(duckdb):
    duckdb.run(
        "CREATE TABLE t AS SELECT v::DOUBLE AS v FROM unnest(['10', 'NaN', '9']) AS u(v), range(5)"
    )
    tree = sqldecomp.split(duckdb.source, by="v", kinds={"v": "category"})
    assert [leaf.condition.listed[0].text for leaf in named(tree)] == ["9", "10", "NaN"]


@pytest.mark.slow
def test_the_headline_stays_true(duckdb, land, cli):
    def says(words):
        assert words in " ".join(cli("show", "tree.json").ok().out.split())

    values = ["order", "refund", "visit"] * 50
    land("type", [*values, "gift", "poll", "poll"])
    cli("split", duckdb.source, "-o", "tree.json").ok()
    says("3 kinds, and 2 more of under 5 rows in other")
    land("type", [*values, "gift"])
    cli("update", "tree.json", duckdb.source).ok()
    says("3 kinds, and 1 more of under 5 rows in other")
    land("type", [*values, "gift", *["poll"] * 5])
    cli("check", "tree.json", duckdb.source, "--accept")
    says("3 kinds, and 2 more in other")
    cli("update", "tree.json", duckdb.source).ok()
    says("4 kinds, and 1 more of under 5 rows in other")
    cli("edit", "tree.json", duckdb.source, "--drop", "visit").ok()
    cli("update", "tree.json", duckdb.source).ok()
    says("3 kinds, and 2 more in other")
    assert "3 kinds, and 2 more in other" in everything_written(cli).partition("<html")[2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("value", "told"),
    [
        ("IF(i % 3 > 0, '/p/' || i // 10, 'Did K' || k)", "29 kinds, and 20,000 odd values in"),
        ("'t.x' || i % (29 * 103)", "300 kinds, and 2,687 more in"),
    ],
    ids=["paths", "many"],
)
def test_a_sample_is_enough_to_judge_the_values(duckdb, value, told):
    duckdb.run(
        f"CREATE TABLE t AS SELECT {value} AS event_name, IF(k < 9, i % 5, NULL) AS a, "
        "IF(k > 19, i % 7, NULL) AS b FROM (SELECT i, i % 29 AS k FROM range(200000) AS r(i))"
    )
    tree = sqldecomp.split(duckdb.source)
    assert tree.sample
    assert told in headline(tree)
