"""From inside a document or a record, only the values that rules need reach an output or a log."""

import json
import random
import string
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.model.personal.forms import is_personal
from sqldecomp.model.values import Type, Value
from tests.support import engine_cases
from tests.support.engines import PostgreSQL

ROWS = 240
KINDS = ("order", "refund", "visit")


def event(i, **more):
    kind = KINDS[i % 3]
    return {"type": kind, f"{kind}_size": i % 7, "paid": i % 2 == 0} | more


@pytest.fixture(params=["column", "file"])
def store(request, duckdb):
    """Keep documents, and return the source, the options that open it, and its keys' start."""

    def keep(documents):
        lines = [json.dumps(document) for document in documents]
        if request.param == "file":
            Path("t.jsonl").write_text("\n".join(lines))
            return "t.jsonl", [], ""
        duckdb.run("DROP TABLE IF EXISTS t")
        duckdb.create("t", {"p": "JSON"}, [(line,) for line in lines])
        return duckdb.source, ["--expand", "p"], "p."

    return keep


def written(*runs):
    """Gather what the runs printed, and every file that they may have written."""
    ends = (".json", ".html", ".sql", ".yml", ".md")
    files = [file for file in Path().rglob("*") if file.suffix in ends]
    return "\n".join([*(run.out + run.err for run in runs), *(f.read_text() for f in files)])


def published(cli, tree="tree.json"):
    Path("project").mkdir(exist_ok=True)
    Path("project/dbt_project.yml").write_text("name: shop\nversion: '1'\n")
    segments = [leaf.name for leaf in sqldecomp.Tree.open(tree).segments]
    return [
        cli("show", tree).ok(),
        *(cli("show", tree, name, *form).ok() for name in segments for form in ([], ["--json"])),
        cli("report", tree, "-o", "report.html").ok(),
        cli("sql", tree, "--narrow", "--children").ok(),
        cli("dbt", tree, "project", "--narrow", "--children").ok(),
    ]


@pytest.mark.slow
def test_what_no_list_of_words_covers_is_withheld(cli, store):
    def planted(i):
        return {
            "env": [{"name": "PGPASSWORD", "value": "zorkpg"}, {"name": "HOME", "value": "zorkh"}],
            "user": {"first": "Zorka", "last": "Zorkson"},
            "ran": "login --password zorkcli",
            "went": "/home?key=zorkquery",
            "change": {"field": "password", "new_value": "zorknew"},
            "login": "zorklogin",
            "handle": "zorkhandle",
            "geo": {"lat": 48.858372 + i % 2 / 1e6},
            "spot": round(27.174151 + i % 4 / 1e6, 6),
        }

    source, opening, _ = store(event(i, **planted(i // 3) if i % 3 else {}) for i in range(ROWS))
    run = cli("split", source, *opening, "-o", "tree.json", "--log-sql", "log.sql").ok()
    text = written(run, *published(cli)).lower()
    assert [trace for trace in ("zork", "48.858", "27.174") if trace in text] == []
    assert "= NULL /* withheld */" in Path("log.sql").read_text()


def secretive(seed, count):
    """Make events with secrets that look like words or amounts, and list those secrets."""
    chance = random.Random(seed)

    def word():
        return "".join(chance.choice("bdgkmprtz") + chance.choice("aeiou") for _ in range(4))

    places = (
        lambda key, inner, secret: {key: secret},
        lambda key, inner, secret: {key: {inner: secret}},
        lambda key, inner, secret: {key: [secret]},
        lambda key, inner, secret: {key: [{inner: secret}]},
        lambda key, inner, secret: {key: [{"name": inner, "value": secret}]},
    )
    forms = (
        word,
        lambda: "".join(chance.choices(string.ascii_letters + string.digits, k=12)),
        lambda: 10 * chance.randrange(10**6, 10**7) + 7,
    )
    documents, secrets = [event(i) for i in range(count)], []
    for place in places:
        for form in forms:
            key, inner, owners = word(), word(), chance.sample(documents, 30)
            # Of one or a few values, each on 5 rows or more, but on too few for a segment.
            for start in range(0, 10 * chance.randint(1, 3), 10):
                secrets.append(form())
                for document in owners[start : start + chance.randint(5, 8)]:
                    document |= place(key, inner, secrets[-1])
    everywhere = word()
    secrets.append(word())
    return [document | {everywhere: secrets[-1]} for document in documents], secrets


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
@pytest.mark.slow
def test_random_secrets_reach_no_output_and_no_log(cli, store, seed):
    documents, secrets = secretive(seed, ROWS)
    source, opening, start = store(documents)
    runs = []

    def run(command, *args):
        runs.append(cli(command, *args, "--log-sql", f"log{len(runs)}.sql"))
        assert runs[-1].code in ((0, 1) if command == "check" else (0,)), runs[-1].err

    run("split", source, *opening, "-o", "tree.json")
    runs += published(cli)
    large = ["--min-size", "40"]
    run("compare", source, *opening, "--segments", "2", *large, "--json")
    run("cluster", source, *opening, "-k", "3", "--starts", "2", "--json", "--sql", "labels.sql")
    run("edit", "tree.json", source, "--split", "order", "--by", f"{start}paid", "-o", "edit.json")
    if opening:
        run("views", "tree.json", source, "--narrow", "--children")

    # Each key gets new secrets beside its old ones.
    renewed = json.dumps(documents)
    for old in list(secrets):
        secrets.append(old + 10 if isinstance(old, int) else old[::-1])
        renewed = renewed.replace(json.dumps(old), json.dumps(secrets[-1]))
    store([*documents, *json.loads(renewed)])
    run("check", "tree.json", source)
    assert "withheld value" in runs[-1].out
    run("update", "tree.json", source, "-o", "next.json", "--json")
    runs.append(cli("diff", "tree.json", "next.json"))
    text = written(*runs)
    assert [secret for secret in secrets if str(secret) in text] == []


@pytest.mark.slow
@pytest.mark.parametrize("method", ["kinds", "homogeneity"])
@pytest.mark.parametrize(
    "any_engine",
    engine_cases(["duckdb", "postgres", "sqlite", "mysql", "clickhouse"]),
    indirect=True,
)
@pytest.mark.exhaustive("spark", "trino homogeneity")
def test_no_engines_log_holds_a_value_that_the_search_tried(any_engine, method):
    documents = (event(i, k=f"zork{i % 5}", n=7315551 + i % 11) for i in range(ROWS))
    type_ = "JSONB" if isinstance(any_engine, PostgreSQL) else "TEXT"
    any_engine.create("t", {"p": type_}, [(json.dumps(document),) for document in documents])
    options = {"method": method, "segments": 4, "min_size": 30, "log_sql": "log.sql"}
    sqldecomp.split(any_engine.source, "t", expand="p", **options)
    log = Path("log.sql").read_text()
    assert "/* withheld */" in log
    assert [trace for trace in ("zork", "731555") if trace in log] == []


def priced(rows, currencies=("EUR", "USD")):
    return [event(i, currency=currencies[i % len(currencies)], shop="north") for i in range(rows)]


def saved_values(tree="tree.json"):
    root = sqldecomp.Tree.open(tree).root
    texts = {name: {value.text for value in t.values} for name, t in root.tallies.items()}
    return {name.removeprefix("p."): found for name, found in texts.items() if found}


@pytest.mark.slow
def test_a_glob_releases_keys_and_no_figure_changes(cli, store):
    source, opening, start = store(priced(ROWS))
    run = cli("split", source, *opening, "-o", "tree.json").ok()
    assert "Withheld the values of 2 keys" in run.err
    assert saved_values()["type"] == set(KINDS)
    assert saved_values()["paid"] == {"true", "false"}
    assert "currency" not in saved_values()
    cli("split", source, *opening, "--as", f"{start}cur*=category", "-o", "open.json").ok()
    cli("update", "open.json", source).ok()
    assert saved_values("open.json")["currency"] == {"EUR", "USD"}
    assert "shop" not in saved_values("open.json")
    closed, released = (sqldecomp.Tree.open(name) for name in ("tree.json", "open.json"))
    assert closed.homogeneity == released.homogeneity
    assert "EUR" in cli("profile", source, *opening).ok().out


@pytest.mark.slow
def test_an_older_trees_values_are_not_printed_and_update_drops_them(cli, store):
    source, opening, start = store(priced(ROWS))
    released = [word for key in ("currency", "shop") for word in ("--as", f"{start}{key}=category")]
    cli("split", source, *opening, *released, "-o", "tree.json").ok()
    old = json.loads(Path("tree.json").read_text())
    del old["options"]["kinds"]
    for column in old["columns"]:
        column["kind_given"] = False
    Path("tree.json").write_text(json.dumps(old))
    assert cli("check", "tree.json", source, "--json").json()["findings"] == []
    store([*priced(ROWS), *(e | {"shop": "south"} for e in priced(ROWS))])
    runs = [cli("check", "tree.json", source, "--log-sql", "log.sql")]
    assert "shop was constant" in runs[0].out
    runs.append(cli("update", "tree.json", source).ok())
    assert [word for word in ("EUR", "north", "south") if word in written(*runs)] == []


@pytest.mark.slow
def test_check_counts_new_values_and_does_not_take_old_ones_for_new(cli, store):
    source, opening, start = store(priced(ROWS))
    cli("split", source, *opening, "-o", "tree.json").ok()
    assert cli("check", "tree.json", source, "--json").json()["findings"] == []
    store([*priced(ROWS), *priced(60, ["GBP"])])
    run = cli("check", "tree.json", source, "--json")
    [finding] = json.loads(run.out)["findings"]
    assert finding["failed"]
    assert finding["message"] == (
        f"{start}currency has 1 withheld value more than it had, in at least 60 rows (20.0%)"
    )


@pytest.mark.slow
def test_a_dropped_kind_stays_dropped_and_a_smaller_new_one_is_found(cli, store):
    source, opening, _ = store(priced(ROWS))
    cli("split", source, *opening, "-o", "tree.json").ok()
    cli("edit", "tree.json", source, "--drop", "visit").ok()
    store([*priced(ROWS), *[{"type": "vote"}] * 20])
    cli("update", "tree.json", source).ok()
    names = [leaf.name for leaf in sqldecomp.Tree.open("tree.json").segments]
    assert names == ["order", "refund", "vote", "other"]


@pytest.mark.parametrize("method", ["delta", "omega"])
def test_clusters_quote_only_the_values_that_tell_them_apart(cli, store, method):
    source, opening, start = store(
        {"side": "ab"[i % 2] * 4, "x": i % 2 * 50 + i % 5, "k": f"zork{i % 3}", "n": 73155}
        for i in range(120)
    )
    found = cli("cluster", source, *opening, "-k", "2", "--method", method, "--json").json()
    assert {cluster["centre"][f"{start}side"] for cluster in found["clusters"]} == {"aaaa", "bbbb"}
    assert [trace for trace in ("zork", "73155") if trace in json.dumps(found)] == []


def test_withheld_placeholders_still_leave_a_kind_its_own_keys(cli, store):
    padding = {f"{kind}_note": "" for kind in KINDS}
    source, opening, start = store(
        {"type": KINDS[i % 3]} | padding | {f"{KINDS[i % 3]}_note": "zork"} for i in range(ROWS)
    )
    cli("split", source, *opening, "--by", f"{start}type", "-o", "tree.json").ok()
    assert list(saved_values()) == ["type"]
    assert sqldecomp.Tree.open("tree.json").node("order").facts["own"] == [f"{start}order_note"]


def test_a_query_does_not_release_the_values_of_records(cli):
    Path("t.jsonl").write_text("\n".join(map(json.dumps, priced(ROWS))))
    Path("q.sql").write_text("SELECT type, currency, order_size FROM t")
    assert "EUR" not in cli("split", "t.jsonl", "--query", "q.sql", "--json").ok().out


def test_a_document_that_is_not_opened_is_not_quoted_whole(duckdb, cli):
    duckdb.run(
        """CREATE TABLE t AS SELECT 'k' || i % 2 AS type, '{"v": "zork"}'::JSON AS a,
        {'v': 'zork'} AS b, '<v>zork</v>' AS c, '["zork"]' AS d, '[gone]' AS e
        FROM range(40) r(i)"""
    )
    text = cli("split", duckdb.source, "--by", "type", "--json").ok().out
    assert "zork" not in text
    assert "[gone]" in text


def test_plain_columns_withhold_logins_places_and_arguments(duckdb, cli):
    withheld = {
        "github_login": "'zork' || i % 2",
        "handle": "'zork' || i % 2",
        "user_first": "'Zorka'",
        "PGPASSWORD": "'zork'",
        "pickup_lat": "48.858372 + i % 3",
        "long": "48.858372 + i % 3",
        "cmd": "'net user bob zork'",
        "a": "'login --password zork'",
        "b": "'/home?key=zork'",
        "c": "'mode=zork'",
        "d": "'@zork'",
        "e": "'48.858372, 2.294481'",
    }
    shown = {
        "income": "['<=50K', '>50K'][i % 2 + 1]",
        "command": "['CREATE TABLE', 'SELECT'][i % 2 + 1]",
        "login_method": "['form', 'sso - saml'][i % 2 + 1]",
        "latency": "i % 9 + 0.5",
    }
    outputs = ", ".join(f'{sql} AS "{name}"' for name, sql in (withheld | shown).items())
    duckdb.run(f"CREATE TABLE t AS SELECT {outputs} FROM range(90) r(i)")
    options = ["--method", "homogeneity", "-o", "tree.json", "--log-sql", "log.sql"]
    text = written(cli("split", duckdb.source, *options).ok()).lower()
    assert [trace for trace in ("zork", "48.858") if trace in text] == []
    assert list(saved_values()) == list(shown)


@pytest.mark.parametrize(
    ("text", "personal"),
    [
        ("mysql -phunter", True),
        ("psexec.exe host hunter", True),
        ("/usr/bin/login bob hunter", True),
        ("runas /user:bob", True),
        ("pin = 1234", True),
        ("/reset?hunter", True),
        ("next%3Dhunter", True),
        ("age>=18", False),
        ("1 = low", False),
        ("Married-civ-spouse", False),
        ("Why not?", False),
        ("yes / no", False),
    ],
)
def test_arguments_are_told_from_labels(text, personal):
    assert is_personal(Value(Type.TEXT, text)) is personal


def test_show_lists_every_quoted_column(duckdb, cli):
    outputs = ", ".join(f"'v' || i % 2 AS c{n}" for n in range(50))
    duckdb.run(f"CREATE TABLE t AS SELECT {outputs} FROM range(20) r(i)")
    run = cli("split", duckdb.source, "--by", "c0", "-o", "tree.json").ok()
    assert "c39 and 10 more, which show lists." in run.err
    assert f"of {', '.join(f'c{n}' for n in range(50))}. " in cli("show", "tree.json").ok().err
