"""CSV and TSV files as people save them give the clean file's table, or say what is unclear."""

import csv
import datetime
import gzip
import io
import json
import random
from decimal import Decimal

import duckdb as duckdb_module
import pytest

import sqldecomp
from tests.support.records import load, write

DAY = datetime.date(2024, 1, 31)
HEADER = ["kind", "city", "price", "count", "day"]


def make_rows():
    rng = random.Random(8)
    cities = {"shop": ["Zürich", "São Paulo"], "web": ["Málaga, Centro", 'Le "Café" €']}
    for number in range(80):
        kind = rng.choice(list(cities))
        price = round(rng.uniform(1, 90), 2) if kind == "shop" else None
        day = datetime.date(2024, 1, 1) + datetime.timedelta(number)
        yield kind, rng.choice(cities[kind]), price, rng.randrange(5), day


ROWS = list(make_rows())


def saved(delimiter=",", null="", mark=".", day="%Y-%m-%d", **dialect):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", **dialect)
    writer.writerow(HEADER)
    for kind, city, price, count, date in ROWS:
        price = null if price is None else str(price).replace(".", mark)
        writer.writerow([kind, city, price, count, date.strftime(day)])
    return text.getvalue()


CLEAN = saved()
GERMAN = saved(";", mark=",", day="%d.%m.%Y")
# Each form, and words of the note that it must get. Where nothing is assumed, there is none.
FORMS = {
    "clean": (CLEAN, None),
    "semicolons": (saved(";"), None),
    "tabs": (saved("\t"), None),
    "bars": (saved("|"), None),
    "decimal commas": (GERMAN, "decimal mark in price"),
    "quoted decimal commas": (saved(mark=","), "decimal mark in price"),
    "all quoted": (saved(quoting=csv.QUOTE_ALL), None),
    "backslashes": (CLEAN.replace('""', '\\"'), "as a quote"),
    "BOM": (CLEAN.encode("utf-8-sig"), None),
    "UTF-16": (saved("\t").replace("\n", "\r\n").encode("utf-16"), None),
    "UTF-16 without a BOM": (CLEAN.encode("utf-16-be"), None),
    "Windows-1252": (CLEAN.encode("cp1252"), "Windows-1252"),
    "CRLF": (CLEAN.replace("\n", "\r\n"), None),
    "CR": (CLEAN.replace("\n", "\r"), None),
    "mixed line ends": (CLEAN.replace("\n", "\r\n", 30), None),
    "title": ("Sales\n" + CLEAN, "1 line above"),
    "title with commas": ("Sales, by city, 2024\n\n" + CLEAN, "2 lines above"),
    "title from a sheet": ("Sales,,,,\nBy:,me,,,\n,,,,\n" + CLEAN, "3 lines above"),
    "settings above": ("From,2024,to,2025\nBy,me,in,May\n\n" + CLEAN, "3 lines above"),
    "pairs above": ("Account,123\nOwner,me\nYear,2024\n\n" + CLEAN, "4 lines above"),
    "comments above": ("# Sales, by city, day, kind\n# Draft\n" + CLEAN, "2 lines above"),
    "sep line": ("sep=;\n" + saved(";"), None),
    "blank lines": ("\n" + CLEAN.replace("\n", "\n\n  \n", 9) + "\n\n", None),
    "blank rows": (CLEAN + ",,,,\n,,,,\n", "2 rows"),
    "spaces": (saved("|", quoting=csv.QUOTE_ALL).replace("|", ",  "), None),
    "delimiters at the end": (CLEAN.replace("\n", ",\n"), None),
    "NA": (saved(null="NA"), "NA as NULL in price"),
    "month first": (saved(day="%m/%d/%Y"), "month, day, year in day"),
    "month names": (saved(day="%d %b %Y"), None),
    "all at once": (("sep=;\r\nSales;;;;\r\n" + GERMAN).encode("cp1252"), "Windows-1252"),
}


def read(text, name="t.csv", **options):
    """Each column's values by name, and the notes."""
    with duckdb_module.connect() as connection:
        source = name if text is None else write(name, text)
        notes = sqldecomp.load(source, connection, "t", **options).notes
        cursor = connection.execute("SELECT * FROM t")
        names, rows = [column[0] for column in cursor.description], cursor.fetchall()
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}, " ".join(notes)


def column(*values, delimiter=",", **options):
    text = "".join(f'{n}{delimiter}"{value}"\n' for n, value in enumerate(values))
    found, notes = read(f"n{delimiter}x\n{text}", **options)
    return found["x"], notes


def segments(*source, **options):
    tree = sqldecomp.split(*source, **options).to_dict()
    return [(segment["name"], segment["rows"]) for segment in tree["segments"]]


EXPECTED = dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(form):
    text, words = FORMS[form]
    found, notes = read(text)
    assert found == EXPECTED
    assert words in notes if words else not notes


def test_packed_files(duckdb):
    assert read(gzip.compress(FORMS["all at once"][0]), "t.csv.gz")[0] == EXPECTED
    write("t.csv", CLEAN)
    duckdb.run("COPY (FROM 't.csv') TO 't.csv.zst'")
    assert read(None, "t.csv.zst")[0] == EXPECTED
    with pytest.raises(sqldecomp.InputError, match="check the file"):
        read(gzip.compress(CLEAN.encode())[:-20], "cut.csv.gz")


def test_split_of_a_file_and_of_its_table_give_the_clean_tree(engine):
    clean = segments(write("clean.csv", CLEAN))
    load(engine, "t.csv", FORMS["all at once"][0])
    assert len(clean) > 1
    assert segments("t.csv") == segments(engine.source, "t") == clean


def test_the_files_of_a_folder_may_each_have_their_own_form():
    write("in/1.csv", "a,b\n1,x\n")
    write("in/2.csv", "Title\nB;c;a\né;5;2\n".encode("cp1252"))
    found, notes = read(None, "in")
    assert found == {"a": [1, 2], "b": ["x", "é"], "c": [None, 5]}
    assert "2.csv: Skipped 1 line" in notes


def test_a_partitions_folder_is_a_column():
    for year in (2023, 2024, 2025):
        write(f"in/year={year}/a=0/rows.csv", "a\n1\n")
    columns = read(None, "in")[0]
    assert {k: sorted(v) for k, v in columns.items()} == {"a": [1] * 3, "year": [2023, 2024, 2025]}


def test_the_partition_of_nulls():
    for year in (2023, "__HIVE_DEFAULT_PARTITION__"):
        write(f"in/year={year}/rows.csv", "a\n1\n")
    assert read(None, "in")[0]["year"] == [2023, None]


@pytest.mark.parametrize("line", ["x;y", "\tx", "x|y", "x,y"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_lines_inside_a_value_do_not_choose_the_delimiter(line, delimiter):
    value = "\n".join([line] * 70)
    rows = [["id", "text", "n"], *([str(n), f'"{value}"', "1"] for n in range(4))]
    found, notes = read("".join(delimiter.join(row) + "\n" for row in rows))
    assert (found, notes) == ({"id": [0, 1, 2, 3], "text": [value] * 4, "n": [1] * 4}, "")


@pytest.mark.parametrize("title", ["People", "People,,"])
def test_a_title_above_a_header_of_years(title):
    found, notes = read(f"{title}\ncountry,2019,2020\nDE,1,2\nFR,3,4\n")
    assert found == {"country": ["DE", "FR"], "2019": [1, 3], "2020": [2, 4]}
    assert "1 line above" in notes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("People,,\nage,10,20\nDE,1,2\n", "If it is a title"),
        ("a;b\n1,5;1.250\n", "1.234 as 1234 in b"),
    ],
)
def test_a_close_call_gets_a_note(text, words):
    assert words in read(text)[1]


@pytest.mark.parametrize("title", ["", "Title\r\n"])
def test_line_ends_inside_the_first_rows(title):
    found, _ = read(title + '"a\nb",c\r\n"x\ny",1\r\nz,2\r\n')
    assert found == {"a\nb": ["x\ny", "z"], "c": [1, 2]}


@pytest.mark.parametrize("end", ["2,é\n", "2,é\r\n", "  \n2,é\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_that_changes_far_down(end, encoding):
    found, _ = read(("a,b\n" + f"1,{'x' * 500}\n" * 5000 + end).encode(encoding))
    assert (len(found["a"]), found["b"][-1]) == (5001, "é")


def test_backslashes_escape_themselves():
    found, _ = read('n,x\n1,"a \\"b\\" c"\n2,"D:\\\\"\n')
    assert found["x"] == ['a "b" c', "D:\\"]


def test_repeated_and_empty_names():
    found, notes = read(",a,A,a_2,,\n1,2,3,4,5,\n")
    assert found == {"column1": [1], "a": [2], "A_3": [3], "a_2": [4], "column5": [5]}
    assert "A_3" in notes


@pytest.mark.parametrize(
    "text", ["id,,\n1,2,3\n4,5,6\n", ",name\nx,y\nz,w\n", "a,b\n#1,x\n#2,y\n", "a\nx;y\nz\nw\n"]
)
def test_no_row_is_taken_for_a_title_or_a_comment(text):
    found, _ = read(text)
    assert {len(values) for values in found.values()} == {text.count("\n") - 1}


@pytest.mark.parametrize(
    ("values", "expected", "words"),
    [
        (["007", "12"], None, "leading zeros"),
        (["12345678901234567890123", "1"], None, "digits"),
        (["9007199254740993", "0.5"], None, "digits"),
        (["9007199254740993", " 1 "], [9007199254740993, 1], ""),
        (["12345E10", "1e999"], None, ""),
        (["0.12345678901234567891"], [Decimal("0.12345678901234567891")], ""),
        (["1.2345678901234567891e-5"], [1.2345678901234568e-5], "Rounded"),
        (["0.30000000000000004", "0.10000000000000001"], [0.1 + 0.2, 0.1], ""),
        (["90,071,992,547,409.93"], [Decimal("90071992547409.93")], "1,234 as 1234"),
        (["90.071.992.547.409,93"], [Decimal("90071992547409.93")], "decimal mark"),
        (["3.9", "3.10", "3.11"], None, "version"),
        (["2.5", "2.50"], [2.5, 2.5], "one number"),
        (["1.1", "1.10", "1.05"], [1.1, 1.1, 1.05], "one number"),
        (["1.10", "1.20"], [1.1, 1.2], ""),
        (["24/01/31"], None, "ymd or dmy"),
        (["23/01/31", "24/01/31"], None, "ymd or dmy"),
        (["99/12/31", "24/01/31"], [DAY.replace(1999, 12), DAY], "year, month, day"),
        (["31/01/24", "02/01/24"], [DAY, DAY.replace(day=2)], "day, month"),
        (["2024-01-31 08:00 -9999"], None, ""),
        (["1,234", "5"], None, "--decimal"),
        (["1,234", "5,000,000"], [1234, 5000000], "1,234 as 1234"),
        (["1,234.5", "2"], [1234.5, 2], "1,234 as 1234"),
        (["1.234,5", "2.000"], [1234.5, 2000], "decimal mark"),
        (["1.234", "5"], [1.234, 5], ""),
        (["192.168.100.200"], None, ""),
        (["12 kg", "(3.50)", "$4"], None, "units"),
        (["01/02/2024", "03/04/2024"], None, "--dates"),
        (["13/02/2024", "02/13/2024"], None, "several forms"),
        (["1/13/24 3:04 PM"], [datetime.datetime(2024, 1, 13, 15, 4)], "month, day"),
        (["1 234,5"], None, "unusual"),
        (["01.02.2024"], [datetime.date(2024, 2, 1)], "day, month"),
        (["2024-02-30"], None, ""),
        (["F", "F"], None, ""),
        (["a", "a", "a "], None, "spaces"),
        (["1", "#DIV/0!", "?"], [1, None, None], "as NULL"),
    ],
)
def test_no_value_changes_unsaid(values, expected, words):
    found, notes = column(*values)
    assert found == (expected or values)
    assert words in notes if words else not notes


@pytest.mark.parametrize(
    "values",
    [
        ["Smith, John", "Doe, Jane"],
        ["Smith, John", "Cher", "Prince"],
        ["Cher", "Smith, John", "Doe, Jane", "Roe, Ann"],
        ["12 Main St, Springfield, IL", "3 High St, Salem, MA", "9 Elm St, Salem, MA"],
        ["red; green", "blue; red"],
    ],
)
def test_one_column_whose_values_hold_a_delimiter(values):
    assert read("\n".join(["name", *values]))[0] == {"name": values}


@pytest.mark.parametrize("comma", [",", ", "])
def test_a_title_above_nothing_but_text(comma):
    found, _ = read("People\nname,city\nAnn,Rome\nBob,Oslo\n".replace(",", comma))
    assert found == {"name": ["Ann", "Bob"], "city": ["Rome", "Oslo"]}


def test_a_column_named_version_keeps_its_zeros():
    found, _ = read("os_version,conversion\n22.10,22.10\n22.04,22.04\n")
    assert found == {"os_version": ["22.10", "22.04"], "conversion": [22.1, 22.04]}


def test_between_tabs_only_a_sure_decimal_comma_makes_points_thousands():
    assert read("a\tb\n1,2\t1.250\n")[0] == {"a": ["1,2"], "b": [1.25]}
    assert read("a\tb\n0,5\t1.250\n")[0] == {"a": [0.5], "b": [1250]}


GERMANY = "x;y;file_index\n2,5;1.250;31.01.2024\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            [GERMANY, 'x,y,z\n"1,234",1.250,0.5\n'],
            {"x": [2.5, 1234], "y": [1250, 1.25], "z": [None, 0.5]},
        ),
        ([GERMANY, 'x,y\n"1,234",1.250\n'], {"x": ["2,5", "1,234"], "y": [1250, 1.25]}),
        (['x,y\n"2,5",a\n', 'x,y\n"1,234",b\n'], {"x": ["2,5", "1,234"]}),
        ([GERMANY, "x;y\n1,234;2.000\n"], {"x": [2.5, 1.234], "y": [1250, 2000]}),
        (["d\n31/01/2024\n", "d\n01/31/2024\n", "d\n2024-01-31\n"], {"d": [DAY] * 3}),
        (["d\n31/01/2024\n", "d\n02/01/2024\n"], {"d": [DAY, DAY.replace(day=2)]}),
        ([GERMANY, "x,d\n1,01/02/2024\n"], {"d": [None, "01/02/2024"]}),
    ],
)
def test_each_file_has_its_own_numbers_and_dates(files, expected):
    for number, text in enumerate(files):
        write(f"in/{number}.csv", text)
    found, _ = read(None, "in")
    assert {name: found[name] for name in expected} == expected


def test_options_settle_what_is_unclear():
    assert column("1,234", decimal=",")[0] == [1.234]
    assert column("1,234", decimal=".")[0] == [1234]
    assert column("1,2", decimal=".")[0] == ["1,2"]
    assert column("1.234", delimiter=";", decimal=",")[0] == [1234]
    assert column("01/02/2024", dates="mdy")[0] == [datetime.date(2024, 1, 2)]
    assert column("24/01/31", dates="ymd")[0] == column("31/01/24", dates="dmy")[0] == [DAY]
    assert column("1.1", "1.10", decimal=".")[0] == [1.1, 1.1]
    assert read("a,b\n1,2\n\n" + CLEAN, skip=3)[0] == EXPECTED
    assert read("name\nDoe,Jane\n", header=True)[0] == {"name": ["Doe,Jane"]}
    assert read("People\nFirst,Last\nJo,Doe\n", skip=1)[0] == {"First": ["Jo"], "Last": ["Doe"]}
    assert column("-99", "1", null="-99")[0] == [None, 1]
    assert column("NA", "1", null="")[0] == ["NA", "1"]
    assert read("a\nŁódź\n".encode("cp1250"), encoding="cp1250")[0] == {"a": ["Łódź"]}
    assert read("a:b\n1:2\n", delimiter=":")[0] == {"a": [1], "b": [2]}
    assert read("T,,\na,b,c\n1,2,3\n", header=True)[0]["T"] == ["a", "1"]
    assert "--no-header" in read("1,x\n2,y\n")[1]
    assert read("1,x\n2,y\n", header=False)[0] == {"column1": [1, 2], "column2": ["x", "y"]}


def test_a_type_that_changes_after_row_100_000():
    found, notes = read("a,b\n" + "1,1\n" * 100_000 + "0.5,A1\n")
    assert (found["a"][-2:], found["b"][-2:]) == ([1, 0.5], ["1", "A1"])
    assert "row 100,001" in notes


def test_na_is_null_among_numbers_and_a_value_among_countries():
    found, notes = read("delay,plane,country\n1,N14228,DE\nNA,NA,NA\n")
    assert found == {"delay": [1, None], "plane": ["N14228", None], "country": ["DE", "NA"]}
    assert "Kept NA as a value in country" in notes
    assert read("n,name\n1,Sodium\n2,NA\n")[0]["name"] == ["Sodium", "NA"]


@pytest.mark.parametrize("titles", [['"Open', "Plain", 'Shut 12"'], ['"A" and B', '"Whole"', "C"]])
def test_a_dump_with_bare_quotes_keeps_every_row(titles):
    rows = "".join(f"x\t{title}\t\\N\t\\N\n" for title in titles)
    text = "id\ttitle\tyear\tgenre\n" + "x\tT\t1999\tDrama\n" * 300 + rows
    found, notes = read(gzip.compress(text.encode()), "titles.tsv.gz")
    assert found["title"][300:] == titles
    assert (found["year"][299:301], found["genre"][299:301]) == ([1999, None], ["Drama", None])
    assert "Quotes are kept" in notes


def test_a_very_long_value():
    assert read("a,b\n1," + "é" * 1_500_000 + "\n")[0]["b"] == ["é" * 1_500_000]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ('a,b\n1,x\n2,"open\n3,y\n', [], ["line 3", "quote"]),
        ("Title\n\na,b,c\n1,2,3\n1,2,3\n1,2\n", [], ["line 6 has 2 fields"]),
        ("id,to;cc\n1,a;b\n", [], ["';'", "','", "--delimiter"]),
        ("price\n1,5\n2,5\n", [], ["line 2", "--delimiter"]),
        ("a,b\n1,é\n".encode() + b"2,\xe9\n", [], ["line 3", "--encoding"]),
        (b"a,b\n2,\xe9\n", ["--encoding", "utf-8"], ["line 2", "utf-8"]),
        ("\n,,\n", [], ["empty"]),
        (gzip.compress(b"a,b\n1,2\n"), [], ["add .gz"]),
        (b"PK\x03\x04\x14\x00", [], ["workbook"]),
        (CLEAN, ["--encoding", "klingon"], ["klingon"]),
        (CLEAN, ["--delimiter", "::"], ["one character"]),
        (CLEAN, ["--dates", "ydm"], ["dmy"]),
        (CLEAN, ["--skip", "-1"], ["number of lines"]),
        ("name\nSmith,John\nDoe,Jane\n", [], ["--skip 1", "--header"]),
        ("a,b\n1,2\n3,4\n\n" + CLEAN, [], ["another table", "--skip 4"]),
        ("a,b\n1,2\n" + CLEAN, [], ["another table", "--skip 2"]),
        ("code,name,,,\nDE,Germany,,,\nFR,France,,,\n,,,,\n" + CLEAN, [], ["another table"]),
        ("Title\n\nid\n1\n2\n\n" + CLEAN, [], ["another table"]),
    ],
    ids=range(18),
)
def test_what_cannot_be_read_is_named(cli, text, options, words):
    cli("split", write("t.csv", text), *options).assert_error(2, *words)


def test_the_options_are_for_csv_only(cli, pets):
    cli("split", write("t.jsonl", "{}"), "--skip", "1").assert_error(2, "--skip", "CSV")
    cli("split", pets.source, "--no-header").assert_error(2, "--no-header", "data files")


def test_check_reads_later_files_alike(cli):
    body = saved(":", null="missing").partition("\n")[2].encode("cp850", "replace")
    options = ["--delimiter", ":", "--encoding", "cp850", "--null", "missing", "--no-header"]
    tree = cli("split", write("1.csv", body), *options, "-o", "tree.json", "--json").json()
    saved_options = {"delimiter": ":", "encoding": "cp850", "null": ["missing"], "header": False}
    assert tree["source"]["reading"] == saved_options
    assert cli("check", "tree.json", write("2.csv", body), "--json").json()["findings"] == []


def test_append_reads_later_files_alike(engine):
    load(engine, "1.csv", "day;n;zip;plane\n31/01/2024;1,5;007;N1\n31/01/2024;NA;008;N2\n")
    load(engine, "2.csv", "day;n;zip;plane\n01/02/2024;1.234;1;N1\n;NA;2;NA\n", append=True)
    assert engine.fetch("SELECT * FROM t WHERE zip IN ('1', '2') ORDER BY zip") == [
        (datetime.date(2024, 2, 1), 1234, "1", "N1"),
        (None, None, "2", None),
    ]


def test_a_saved_encoding_does_not_garble_utf8(duckdb):
    load(duckdb, "1.csv", "a\nŁ\n".encode("cp1250"), encoding="cp1250")
    for encoding in ("cp1250", "utf-8"):
        load(duckdb, "2.csv", "a\nŁ\n".encode(encoding), append=True)
    assert duckdb.column("SELECT a FROM t") == ["Ł"] * 3


def test_json_in_utf16():
    text = json.dumps([{"a": "é"}, {"a": "ü"}], ensure_ascii=False)
    assert read(text.encode("utf-16"), "t.json")[0]["a"] == ["é", "ü"]


@pytest.mark.parametrize(
    "preamble",
    [
        "Report,Sales\nAccount,Acme\nCurrency,USD\n\n",
        "Account Number,12345\nOpening Balance,100.50\nClosing Balance,200.10\n\n",
        "# made by hand\n# units: kg, m\n",
    ],
)
def test_settings_and_comments_above_the_header_are_a_title(preamble):
    found, notes = read(preamble + "a,b,c\n" + "1,2,3\n" * 5)
    assert found == {"a": [1] * 5, "b": [2] * 5, "c": [3] * 5}
    assert "as a title" in notes
