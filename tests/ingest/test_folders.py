"""A folder gives all its data and nothing else, in any packing, with its partitions."""

import bz2
import gzip
import io
import lzma
import zipfile

import pandas as pd
import pytest

import sqldecomp
from sqldecomp.ingest.finding.datafile import zstd
from tests.support.records import write


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def save(name, **columns):
    frame, path = pd.DataFrame(columns), write(name, "")
    writer = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    writer[path.suffix](path, index=False)
    return path


def read(engine, source, columns="n", **options):
    notes = sqldecomp.load(source, engine.source, "t", replace=True, **options).notes
    return engine.fetch(f"SELECT {columns} FROM t ORDER BY n"), " ".join(notes)


TEXTS = {
    "csv": "n,k\n1,a\n2,b\n",
    "tsv": "n\tk\n1\ta\n2\tb\n",
    "json": '[{"n": 1}, {"n": 2}]',
    "jsonl": '{"n": 1}\n{"n": 2}\n',
    "xml": "<rows><r><n>1</n></r><r><n>2</n></r></rows>",
}
PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


@pytest.mark.parametrize("format", TEXTS)
@pytest.mark.slow
def test_every_text_format_in_every_packing(duckdb, format):
    data = TEXTS[format].encode()
    packed = {f"a.{format}.{suffix}": pack(data) for suffix, pack in PACKERS.items()}
    packed["a.zip"] = zipped({f"in/a.{format}": data, f"__MACOSX/._a.{format}": "junk"})
    for name, content in packed.items():
        assert read(duckdb, write(name, content))[0] == [(1,), (2,)]
        with pytest.raises(sqldecomp.InputError, match=f"can't read {name}"):
            read(duckdb, write(name, content[:-10]))
    assert read(duckdb, write("a.log", data), format=format)[0] == [(1,), (2,)]


def test_a_folder_gives_all_its_data(duckdb):
    save("in/a.csv", n=[1], k="x")
    save("in/b.xlsx", n=[2], k="x")
    write("in/c.zip", zipped({"c.csv": "n,k\n3,x\n", "d.csv.gz": gzip.compress(b"n,k\n4,x\n")}))
    write("in/e.csv.bz2", bz2.compress(b"n,k\n5,x\n"))
    write("in/f.txt", "n\tk\n6\tx\n")
    write("in/a.csv.1", "n,k\n7,x\n")
    write("in/a.csv-20240131.gz", gzip.compress(b"n,k\n8,x\n"))
    for name in ("_temporary/0/a.csv", ".a.csv.crc", "_SUCCESS", "g.csv._COPYING_", "~$b.xlsx"):
        write(f"in/{name}", "n,k\n99,x\n")
    for name in ("README.txt", "todo.txt", "h.dat"):
        write(f"in/{name}", "Ask for the rest, soon.\n")
    write("in/part-9.csv", "")
    rows, notes = read(duckdb, "in")
    assert rows == [(n,) for n in range(1, 9)]
    assert "h.dat, todo.txt" in notes and "_temporary" in notes and "README" not in notes
    assert read(duckdb, "in/**/*.csv")[0] == [(1,)]
    assert read(duckdb, "in/_temporary")[0] == [(99,)]
    with pytest.raises(sqldecomp.InputError, match=r"only _a\.csv"):
        read(duckdb, save("alone/_a.csv", n=[1]).parent)


@pytest.mark.parametrize("name", ["a.log", "A.LOG", "a.log.gz", "a.log.1", "a.log-20240131.gz"])
def test_a_log_of_json_lines_is_read(duckdb, name):
    data = b"\n" + TEXTS["jsonl"].encode()
    write(name, gzip.compress(data) if name.endswith(".gz") else data)
    assert read(duckdb, name)[0] == [(1,), (2,)]


def test_logs_in_a_folder(duckdb):
    write("in/app.log", '{"n": 1}\n'.encode("utf-8-sig"))
    write("in/app.log.2.gz", gzip.compress('{ "n": 2}\n'.encode("utf-16")))
    write("in/error.log", "[error] no room\n")
    write("in/old.jsonl", '{"n": 3}\n')
    rows, notes = read(duckdb, "in")
    assert rows == [(1,), (2,), (3,)] and "error.log" in notes
    save("export/a.csv", n=[4])
    write("export/run.log", '{"n": 99}\n')
    rows, notes = read(duckdb, "export")
    assert rows == [(4,)] and "run.log" in notes


def test_a_log_of_other_lines_is_refused_in_plain_words(cli):
    for text in ("GET / 200\n", "{main} started\n", "[1] ready\n"):
        cli("profile", write("a.log", text)).assert_error(2, "a.log", "JSON lines", "--format")
    cli("profile", write("a.log", '{"n": 1}\n{"n": 2}\nPanic!\n')).assert_error(2, "line 3")


def test_a_format_is_asked_for_once(duckdb, cli):
    write("1.dat", TEXTS["jsonl"] * 10)
    cli("split", "1.dat").assert_error(2, "--format")
    cli("split", "1.dat", "--format", "jsonl", "-o", "tree.json").ok()
    cli("check", "tree.json", "1.dat").ok()
    read(duckdb, "1.dat", format="jsonl")
    assert sqldecomp.load("1.dat", duckdb.source, "t", append=True).rows == 20
    assert read(duckdb, write("map.osm", TEXTS["xml"]))[0] == [(1,), (2,)]


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_folder_never_overwrites_or_hides_a_column(duckdb, format):
    own = save(f"v=2/in/own.{format}", n=[1, 2], v=[7, None])
    assert read(duckdb, own, "*")[0] == [(1, 7), (2, None)]
    save(f"v=2/in/year=2024/other.{format}", n=[3])
    assert read(duckdb, "v=2/in", "v, year")[0] == [(7, None), (None, None), (2, 2024)]
    assert read(duckdb, "v=2/in/year=2024/../year=*", "v, year")[0] == [(2, 2024)]


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.slow
def test_a_month_is_a_number_all_year(duckdb, format):
    for month in ("09", "10"):
        save(f"in/zip=01067/month={month}/a.{format}", n=[1, 2] * 10)
    assert set(read(duckdb, "in", "zip, month")[0]) == {("01067", 9), ("01067", 10)}
    for first, later in (("09", "10"), ("10", "09")):
        tree = sqldecomp.split(f"in/zip=01067/month={first}")
        findings = sqldecomp.check(tree, f"in/zip=01067/month={later}").findings
        assert not [finding for finding in findings if "type" in str(finding)]


@pytest.mark.parametrize(
    ("suffix", "text", "own"),
    [
        ("jsonl", '{"n": 1}\n{"n": 2}', '{"n": 3, "month": 1}\n{"n": 4}'),
        (
            "xml",
            "<r><x><n>1</n></x><x><n>2</n></x></r>",
            "<r><x><n>3</n><month>1</month></x><x><n>4</n></x></r>",
        ),
    ],
    ids=["jsonl", "xml"],
)
def test_records_get_their_folders_as_columns(engine, suffix, text, own):
    write(f"d/month=09/event-type=a/part.{suffix}", text)
    write(f"d/month=10/part.{suffix}", own)
    rows, _ = read(engine, "d", 'n, month, "event-type"')
    assert rows == [(1, 9, "a"), (2, 9, "a"), (3, 1, None), (4, None, None)]
