"""No password in any output, and no rare value in a tree file."""

import json
import traceback
from pathlib import Path
from urllib.parse import quote

import pytest

import sqldecomp
from tests.support import METHODS, SAMPLE
from tests.support.cli import TREEGROW
from tests.support.tables import create_pets, numbered, split

SECRET = "hunter2-s3cret"


@pytest.mark.parametrize("form", ["in the URL", "as a parameter", "from the environment"])
@pytest.mark.slow
def test_no_password_in_any_output_or_file(postgres, cli, workdir, monkeypatch, form):
    role = postgres.new_role("owner")
    postgres.run(f"GRANT CREATE ON SCHEMA public TO {role.user}")
    create_pets(role)
    monkeypatch.setenv("PETS_URL", role.source)
    credentials, place = role.source.rsplit("@", 1)
    user, password = credentials.rsplit(":", 1)
    source = {
        "in the URL": role.source,
        "as a parameter": f"{user}@{place}?password={password}",
        "from the environment": "env:PETS_URL",
    }[form]
    Path("data.csv").write_text("a,b\n1,2\n")

    runs = [
        cli("split", source, *TREEGROW, "-o", "tree.json", "--log-sql", "split.sql").ok(),
        cli("views", "tree.json", source, "--json", "--log-sql", "views.sql").ok(),
        cli("load", "data.csv", source, "--table", "t", "--log-sql", "load.sql").ok(),
        cli("show", "tree.json").ok(),
        cli("views", "tree.json", source),
        cli("split", source, "petz", *TREEGROW),
    ]
    texts = [run.out + run.err for run in runs] + [f.read_text() for f in workdir.iterdir()]
    assert not [text for text in texts if postgres.server.password in text]


@pytest.mark.parametrize(
    "template",
    [
        "postgresql://app:{secret}@127.0.0.1:{port}/shop",
        "postgres://app@127.0.0.1:{port}/shop?password={secret}",
        "postgresql://app@127.0.0.1:{port}/shop?sslpassword={secret}",
        "postgresql://app@127.0.0.1:{port}/shop?token={secret}",
        "postgresql://app:{secret}@127.0.0.1:{port}x/shop",
        "postgresql+nodriver://app:{secret}@127.0.0.1:{port}/shop",
        "nosuchengine://app:{secret}@127.0.0.1:{port}/shop",
        "postgresql:/app:{secret}@127.0.0.1:{port}/shop",
        "host=127.0.0.1 port={port} user=app password={secret}",
    ],
)
def test_no_password_in_an_error_or_its_traceback(cli, closed_port, template):
    source = template.format(secret=SECRET, port=closed_port)
    done = cli("split", source, "pets", *TREEGROW)
    assert done.code in (2, 3)
    assert SECRET not in done.out + done.err
    with pytest.raises(sqldecomp.Error) as caught:
        split(source, "pets")
    assert SECRET not in "".join(traceback.format_exception(caught.value))


def test_a_rejected_password_is_not_repeated(postgres):
    password = f"{SECRET}@/:"
    with pytest.raises(sqldecomp.DatabaseError) as caught:
        split(postgres.server.url(postgres.database, password=password), "pets")
    report = "".join(traceback.format_exception(caught.value))
    assert SECRET not in report
    assert quote(password, safe="") not in report


def test_no_password_when_the_arguments_are_mixed_up(cli, closed_port):
    url = f"postgresql://app:{SECRET}@127.0.0.1:{closed_port}/shop"
    for args in (
        ["views", url, "tree.json"],
        ["load", url, "data.csv", "--table", "t"],
        ["split", SAMPLE, "shop_events", url],
        [url],
    ):
        done = cli(*args)
        assert done.code == 2
        assert SECRET not in done.out + done.err


def everything_written(tree):
    pages = [sqldecomp.show(tree, node.name) for node in tree.nodes]
    return "\n".join([json.dumps(tree.to_dict()), sqldecomp.sql(tree), *pages])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("rows", "too_few"), [(100, 4), (2000, 9)], ids=["5 rows", "0.5%"])
def test_rare_values_are_not_quoted(engine, method, rows, too_few):
    rare = [("b", "rare-value", 987654321)] * too_few
    common = [("b", "just-enough", 2)] * (too_few + 1) + [("b", None, 3)] * (rows // 4)
    filler = [("a", "plenty", 1)] * (rows - len(rare) - len(common))
    columns = {"id": "INTEGER", "kind": "TEXT", "label": "TEXT", "amount": "INTEGER"}
    engine.create("t", columns, numbered(rare + common + filler))
    written = everything_written(split(engine.source, method=method))
    assert "just-enough" in written
    assert "rare-value" not in written
    assert "987654321" not in written


@pytest.mark.parametrize("method", METHODS)
def test_identifiers_and_free_text_are_not_quoted_even_when_repeated(engine, method):
    numbers = [max(i, 5) for i in range(200)]  # the first six rows are alike
    rows = [
        (i % 2, f"user{n}@example.com", f"Please leave parcel {n} with the people next door.")
        for i, n in enumerate(numbers)
    ]
    columns = {"id": "INTEGER", "kind": "INTEGER", "email": "TEXT", "note": "TEXT"}
    engine.create("t", columns, numbered(rows))
    written = everything_written(split(engine.source, method=method))
    assert "example.com" not in written
    assert "parcel" not in written
