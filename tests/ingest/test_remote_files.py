"""Files and lake tables on a local S3 and a local web server, and the secrets that reach them."""

import gzip
import io
import itertools
import sys
import tempfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sqldecomp
from tests.support import lakes
from tests.support.lakes import KEY, SECRET, TOKEN, loaded, rows
from tests.support.processes import free_port, listens, serving

CSV = b"n,kind\n1,odd\n2,even\n"
RECORDS = b'{"n": 1, "kind": "odd"}\n{"n": 2, "kind": "even"}\n' * 10
SIGNED = f"?sig={SECRET}&X-Amz-Signature={TOKEN}"
_bucket_numbers = itertools.count()


def assert_no_secret(*texts):
    for text in texts:
        assert not [secret for secret in (KEY, SECRET, TOKEN) if secret in text], text


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        status, headers, body = {
            "events.jsonl": (200, {}, RECORDS),
            "day=1.csv": (200, {}, CSV),
            "export": (200, {}, CSV),
            "sent%20packed.csv": (200, {"Content-Encoding": "gzip"}, gzip.compress(CSV)),
            "a.csv.gz": (200, {"Content-Encoding": "gzip"}, gzip.compress(CSV)),
            "unpacked.csv.gz": (200, {}, CSV),
            "twice.csv.gz": (200, {"Content-Encoding": "gzip"}, gzip.compress(gzip.compress(CSV))),
            "page.csv.gz": (
                200,
                {"Content-Type": "text/html", "Content-Encoding": "gzip"},
                gzip.compress(b"<html><p>Sign in"),
            ),
            "moved.csv": (302, {"Location": f"/export{SIGNED}"}, b""),
            "cut.csv": (200, {"Content-Length": 1000}, CSV),
            "page.csv": (200, {"Content-Type": "text/html"}, b"\n<!DOCTYPE html>\n<p>Sign in"),
            "bad.jsonl": (200, {}, RECORDS + b"{]\n"),
            "bad.parquet": (200, {}, CSV),
        }.get(name, (403, {}, f"<Error><Code>Bad</Code><Message>{KEY}</Message></Error>".encode()))
        self.send_response(status)
        for header in ({"Content-Length": len(body)} | headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch, tmp_path):
    """The host and port of a server with a certificate that is trusted."""
    import trustme

    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with lakes.web_server(Site, authority) as port:
        yield f"127.0.0.1:{port}"


def test_a_web_file_is_read_like_a_local_one(site, duckdb, monkeypatch, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    for name in ("sent%20packed.csv", "a.csv.gz", "moved.csv", "a@2x/day=1.csv"):
        assert loaded(duckdb, f"https://{site}/{name}") == [1, 2]
    for name in ("unpacked.csv.gz", "twice.csv.gz"):
        assert loaded(duckdb, f"https://{site}/{name}") == [1, 2]
    assert loaded(duckdb, f"https://{site}/export?as=csv", format="csv") == [1, 2]
    assert not [*scratch.iterdir()]


def test_a_signed_url_is_kept_nowhere(site, duckdb, cli):
    url = f"https://{KEY}:{SECRET}@{site}/hmac={TOKEN}/events.jsonl{SIGNED}"
    first = cli("split", url, "--by", "kind").ok()
    second = cli("split", url, "--by", "kind", "-o", "tree.json", "--log-sql", "a.sql").ok()
    assert first.out.startswith("events: 20 rows") and "Next: " in first.err
    cli("check", "tree.json", url).ok()
    cli("load", url, duckdb.source, "--log-sql", "b.sql").ok()
    again = cli("load", url, duckdb.source, "--append").ok()
    [(file,)] = duckdb.fetch('SELECT DISTINCT "#file" FROM events')
    assert file == f"https://{site}/***/events.jsonl" and file in again.err
    saved = [Path(name).read_text() for name in ("tree.json", "a.sql", "b.sql")]
    assert_no_secret(first.out, first.err, second.out, second.err, again.err, *saved)


def test_each_failure_names_the_url_without_its_secrets(site, cli, closed_port, monkeypatch):
    def assert_fails(host, name, code, word):
        result = cli("profile", f"https://{KEY}:{SECRET}@{host}/{name}{SIGNED}")
        result.assert_error(code, word, f"https://{host}/{name}")
        assert_no_secret(result.err)

    assert_fails(site, "expired.csv", 2, "403 Forbidden")
    assert_fails(site, "cut.csv", 3, "broke off")
    assert_fails(site, "page.csv", 2, "web page")
    assert_fails(site, "page.csv.gz", 2, "web page")
    assert_fails(site, "bad.jsonl", 2, "line 21")
    assert_fails(site, "bad.parquet", 2, "can't read")
    assert_fails(site, "export", 2, "--format")
    assert_fails(site, "shop.duckdb", 2, "download it")
    assert_fails(f"127.0.0.1:{closed_port}", "a.csv", 3, "can't reach")
    assert_no_secret(cli("profile", f"https://{site}/a b/sig={SECRET}/a.csv").err)
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    assert_fails(site, "export", 3, "certificate")
    for arguments in (
        [f"https://ana:{SECRET}/x@{site}/a.csv"],
        [f"https://{SECRET}/x@{site}/a.csv"],
        [f"https://ana:12#{SECRET}@{site}/a.csv"],
        [f"s3://{KEY}:{SECRET}@bucket/a.csv"],
        [f"s3://bucket/a.csv{SIGNED}"],
        ["a.csv", "t", f"https://{TOKEN}@{site}/a.csv{SIGNED}"],
    ):
        (result := cli("profile", *arguments)).assert_error(2)
        assert_no_secret(result.err)


def test_a_refusal_by_s3_quotes_no_key(cli, monkeypatch, closed_port):
    with lakes.web_server(Site) as port:
        lakes.use_only(f"http://127.0.0.1:{port}", monkeypatch)
        (result := cli("profile", "s3://bucket/a.csv")).assert_error(2, "S3 says Bad", "AWS_")
    assert_no_secret(result.err)
    lakes.use_only(f"http://127.0.0.1:{closed_port}", monkeypatch)
    cli("profile", "s3://bucket/a.csv").assert_error(3, "s3://bucket/a.csv", "network")


class Transcoding(Site):
    """Serves an object stored with Content-Encoding: gzip, as Google Cloud Storage's docs say."""

    def do_GET(self):
        packed = "gzip" in self.headers.get("Accept-Encoding", "")
        body = gzip.compress(RECORDS) if packed else RECORDS
        self.send_response(200)
        self.send_header("x-goog-stored-content-encoding", "gzip")
        if packed:
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.jsonl", "a.log.gz"])
@pytest.mark.slow
def test_an_object_that_the_server_may_unpack(duckdb, monkeypatch, name):
    with lakes.web_server(Transcoding) as port:
        lakes.use_only(root := f"http://127.0.0.1:{port}", monkeypatch)
        for source in (f"{root}/bucket/{name}", f"s3://bucket/{name}"):
            assert loaded(duckdb, source) == [1] * 10 + [2] * 10


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with pytest.MonkeyPatch.context() as patch:
        lakes.use_only(endpoint := f"http://127.0.0.1:{port}", patch)
        with serving(command, tmp_path_factory.mktemp("s3"), lambda: listens(port)):
            yield endpoint


@pytest.fixture
def bucket(s3_server):
    import boto3

    made = boto3.Session().resource("s3").Bucket(f"bucket{next(_bucket_numbers)}")
    made.create()
    return made


def on_s3(test):
    return pytest.mark.slow(pytest.mark.xdist_group("s3")(test))


@on_s3
def test_files_folders_and_globs_on_s3(bucket, duckdb, cli, monkeypatch):
    pq.write_table(rows([7]), parquet := io.BytesIO())
    objects = {
        "in": b"",
        "in/": b"",
        "in/year=2024/a b+c.csv": CSV,
        "in/year=2025/b.csv.gz": gzip.compress(b"n,kind\n3,odd\n"),
        "in/_temporary/c.csv": CSV,
        "inner/d.jsonl": RECORDS,
        "spark.parquet/part-0.parquet": parquet.getvalue(),
        "odd/../e.csv": CSV,
    }
    for key, body in objects.items():
        bucket.put_object(Key=key, Body=body, ACL="public-read")
    root = f"s3://{bucket.name}"
    for source in ("in", "in/", "in/*", "in/**/*.csv*"):
        assert loaded(duckdb, f"{root}/{source}", "n, year") == [(1, 2024), (2, 2024), (3, 2025)]
    assert loaded(duckdb, f"{root}/in/year=202?/*.csv") == [1, 2]
    assert loaded(duckdb, f"{root}/*.parquet") == [7]
    assert loaded(duckdb, f"{root}/inner", '"#file"')[0] == (f"{root}/inner/d.jsonl",)
    assert "_temporary" in cli("load", f"{root}/in", duckdb.source).ok().err
    cli("profile", f"{root}/in/none.csv").assert_error(2, f"{root}/in/none.csv")
    cli("profile", f"{root}/in*").assert_error(2, f"{root}/in* has files of several formats")
    cli("profile", f"{root}/odd").assert_error(2, "odd/../e.csv")
    cli("profile", "s3://nowhere/a.csv").assert_error(2, "NoSuchBucket")
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"):
        monkeypatch.delenv(f"AWS_{name}")
    assert loaded(duckdb, f"{root}/in/year=2024/a b+c.csv") == [1, 2]


@on_s3
def test_objects_that_s3_sends_as_they_are_stored(bucket, duckdb):
    packed = gzip.compress(CSV)
    for key, body in {
        "a.csv": packed,
        "b.csv.gz": packed,
        "c.csv.gz": gzip.compress(packed),
    }.items():
        bucket.put_object(Key=f"in/{key}", Body=body, ContentEncoding="gzip")
    assert loaded(duckdb, f"s3://{bucket.name}/in") == [1, 1, 1, 2, 2, 2]


@on_s3
@pytest.mark.parametrize("write", [lakes.delta_table, lakes.iceberg_table])
def test_lake_tables_on_s3(bucket, duckdb, cli, write):
    write("events")
    for file in filter(Path.is_file, [*Path("events").rglob("*")]):
        bucket.put_object(Key=f"lake/{file.as_posix()}", Body=file.read_bytes())
        file.unlink()
    root = f"s3://{bucket.name}/lake"
    for source in ("events", "", "events/**/*.parquet"):
        assert loaded(duckdb, f"{root}/{source}") == [*range(40)]
    assert loaded(duckdb, f"{root}/events/**/kind=odd") == [*range(1, 40, 2)]
    result = cli("split", f"{root}/events/", "--by", "kind", "--log-sql", "a.sql").ok()
    assert result.out.startswith("events: 40 rows")
    assert_no_secret(result.err, Path("a.sql").read_text())
    for stored in bucket.objects.all():
        if stored.key.endswith(".parquet"):
            stored.delete()
    with pytest.raises(sqldecomp.InputError, match=f"table {root}/events") as refusal:
        sqldecomp.profile(f"{root}/events")
    assert_no_secret(str(refusal.value))
