"""XML elements become rows of typed columns, and nothing in them is lost."""

import datetime
import gzip
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import canonicalize

import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami

import sqldecomp
from tests.support import ROOT
from tests.support.records import contents, load, loaded, write
from tests.support.tables import named

SAMPLE = ROOT / "examples" / "holdings.xml"


def rows(*records):
    return "<rows>" + "".join(f"<row>{record}</row>" for record in records) + "</rows>"


def test_elements_and_attributes_become_typed_columns(engine):
    text = """<trades>
      <trade id="000123"><size>200</size><price> 102.5 </price><open>true</open>
        <due day="2024-02-29">2024-01-01T12:00:00+02:00</due><note>a, "b"
\\.
c</note></trade>
      <trade id="124"><size>-5</size><price>99</price><open>false</open></trade>
    </trades>"""
    assert loaded(engine, "t.xml", text) == {
        "@id": ["000123", "124"],
        "size": [200, -5],
        "price": [102.5, 99.0],
        "open": [True, False],
        "due": [datetime.datetime(2024, 1, 1, 10, tzinfo=datetime.UTC), None],
        "due.@day": [datetime.date(2024, 2, 29), None],
        "note": ['a, "b"\n\\.\nc', None],
    }


def test_a_value_that_only_resembles_a_number_keeps_its_path_text(duckdb):
    odd = ["007", "12345E10", "+41791234567", "9" * 20, "1e999", "1,5,6", "2023-02-30", "٣", "true"]
    records = ("".join(f"<a{n}>{v}</a{n}>" for n, v in enumerate(r)) for r in ("1" * 9, odd))
    assert list(loaded(duckdb, "t.xml", rows(*records)).values()) == [["1", text] for text in odd]


def test_a_placeholder_among_numbers_goes_beside_them(engine):
    assert loaded(engine, "t.xml", rows("<a>1.5</a>", "<a>N/A</a>", "")) == {
        "a#present": [True, True, None],
        "a": [1.5, None, None],
        "a#text": [None, "N/A", None],
    }


def test_absent_is_not_empty(engine):
    nil = '<fee xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:nil="true"/>'
    assert loaded(engine, "t.xml", rows("<fee>3</fee>", "<fee/>", nil, "")) == {
        "fee#present": [True, True, True, None],
        "fee": [3, None, None, None],
    }


def test_a_rule_tells_absent_from_empty():
    write("t.xml", rows(*["<fee/><plan>free</plan>", "<plan>monthly</plan>"] * 20))
    tree = sqldecomp.split("t.xml", split_on="fee*", segments=2)
    assert {(leaf.name, leaf.rows) for leaf in named(tree)} == {("has_fee", 20), ("no_fee", 20)}


def test_repeated_elements_are_counted_and_summarised(engine):
    text = rows("<i><n>4</n></i><i><n>1</n></i><i><n>1</n></i>", "<i><n>7</n></i>", "")
    assert loaded(engine, "t.xml", text) == {
        "i#present": [True, True, None],
        "i#count": [3, 1, None],
        "i.n": [4, 7, None],
        "i.n#min": [1, 7, None],
        "i.n#mean": [2.0, 7.0, None],
        "i.n#max": [4, 7, None],
    }


def test_names_alone_give_groups_and_keep_bookkeeping_out(engine):
    load(engine, "secret.xml", rows(*["<n>1</n><n>2</n><k>a</k>", "<n/><k>b</k>"] * 10))
    tree = sqldecomp.split(engine.source, "t", no_expand=True)
    parts = ["#present", "", "#count", "#min", "#mean", "#max"]
    assert {c.name: (c.group, c.presence) for c in tree.columns} == {
        **{f"n{part}": ("n", "n#present") for part in parts},
        "k": ("k", "k"),
    }
    assert "secret" not in str(tree.to_dict())
    assert [c.name for c in sqldecomp.split(engine.source, "t", exclude="n").columns] == ["k"]


def test_an_ordinary_table_with_such_names_is_left_alone(duckdb):
    duckdb.create("t", {"item": "INT", "item#count": "INT", "#position": "INT"}, [(1, 2, 3)] * 9)
    columns = sqldecomp.split(duckdb.source, "t").columns
    assert [c.group for c in columns] == ["item", "item#count", "#position"]


def test_each_row_keeps_its_record_file_and_position(engine):
    inner = '<b:x b:k="&quot;&#10;">1 &lt; 2<!-- why --><![CDATA[ & ]]>&co;</b:x> tail <y/>'
    doctype = '<!DOCTYPE r [<!ENTITY co "Acme">]>'
    spaces = 'xmlns="urn:a" xmlns:b="urn:b"'
    load(engine, "in/t.xml", f"{doctype}<r {spaces}><row/><row>{inner}</row></r>")
    [(whole, file)] = engine.fetch('SELECT "#record", "#file" FROM t WHERE "#position" = 2')
    expected = f"{doctype}<row {spaces}>{inner}</row>"
    assert canonicalize(whole, with_comments=True) == canonicalize(expected, with_comments=True)
    assert (file, contents(engine)["b:x"]) == ("in/t.xml", [None, "1 < 2 & Acme"])


def test_names_depend_on_neither_prefix_nor_schema_version(duckdb):
    form = '<{a}:r xmlns:{a}="urn:x" xmlns:{b}="http://example.org/media/{v}">{row}{row}</{a}:r>'
    row = "<{a}:row><{a}:title>A</{a}:title><{b}:title>B</{b}:title></{a}:row>"
    for given in ({"a": "p", "b": "q", "v": "2023"}, {"a": "q", "b": "ns1", "v": "2024"}):
        text = form.format(**given, row=row.format(**given))
        found = loaded(duckdb, "t.xml", text, record="p:row")
        assert found == {"title": ["A", "A"], "media:title": ["B", "B"]}


def test_namespaces_with_one_word_keep_their_columns_in_any_order(duckdb):
    form = '<rows xmlns:p="http://a.org/item" xmlns:q="http://b.org/item"><row>{}{}</row></rows>'
    one, two = "<p:n>1</p:n>", "<q:n>2</q:n>"
    load(duckdb, "1.xml", form.format(one, two), record="row")
    load(duckdb, "2.xml", form.format(two, one), append=True)
    assert sorted(contents(duckdb).values()) == [[1, 1], [2, 2]]


def test_a_path_may_have_the_name_of_a_system_column(engine):
    found = loaded(engine, "t.xml", rows(*["<xmin>1</xmin><ymin>2</ymin>"] * 2))
    assert {name[:5]: values for name, values in found.items()} == {"xmin~": [1, 1], "ymin": [2, 2]}


def test_names_are_unique_and_the_same_on_every_engine(duckdb, postgres):
    long = "é" * 40
    deep = "".join(f"<{top}><{long}><v>{n}</v></{long}></{top}>" for n, top in enumerate("pq"))
    text = rows(*[f"<ID>2</ID><id>3</id><a.b>4</a.b><a><b>5</b></a>{deep}"] * 2)
    found = loaded(duckdb, "t.xml", text)
    assert found == loaded(postgres, "t.xml", text)
    assert sorted(v[0] for name, v in found.items() if "#" not in name) == [0, 1, 2, 3, 4, 5]
    assert (found["id"], found["a..b"], found["a.b"]) == ([3, 3], [4, 4], [5, 5])
    assert loaded(duckdb, "t.xml", rows(deep, deep)).keys() < found.keys()


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("ISO-8859-1", "Köln"), ("windows-1252", "€"), ("UTF-16", "😀"), ("Shift_JIS", "東京")],
)
def test_the_declared_encoding_is_used(duckdb, encoding, word):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + rows(f"<a>{word}</a>")
    assert loaded(duckdb, "t.xml", text.encode(encoding)) == {"a": [word]}


ATLAS = """<atlas edition="7">
  <country code="A"><name>Aland</name>
    <province><name>Empty</name></province>
    <province><city><name>a1</name></city><name>North</name></province>
    <city><name>a2</name></city>
  </country>
  <country><name>Bland</name><city><name>b1</name></city></country>
  <footer><day>2024-03-31</day></footer>
</atlas>"""


def test_records_at_several_depths_carry_what_is_around_them(engine):
    carry = ["@edition", "country.@code", "country/name", "province.name", "day"]
    assert loaded(engine, "t.xml", ATLAS, record="city", carry=carry) == {
        "^@edition": [7, 7, 7],
        "^country.@code": ["A", "A", None],
        "^country.name": ["Aland", "Aland", "Bland"],
        "^province.name": ["North", None, None],
        "^day": [datetime.date(2024, 3, 31)] * 3,
        "name": ["a1", "a2", "b1"],
    }
    assert loaded(engine, "t.xml", ATLAS, record="province.city") == {"name": ["a1"]}


def test_a_record_inside_a_record_stays_in_it(duckdb):
    result = load(duckdb, "t.xml", rows("<n>1</n><row><n>2</n></row>", "<n>3</n>"), record="row")
    assert (result.rows, contents(duckdb)["row.n"]) == (2, [2, None])
    assert "inside another" in result.notes[0]


def test_a_header_that_recurs_holds_until_the_next(duckdb):
    text = "<r><h>x</h><row>1</row><row>2</row><h>y</h><row>3</row></r>"
    found = loaded(duckdb, "t.xml", text, record="row", carry="h")
    assert found == {"value()": [1, 2, 3], "^h": ["x", "x", "y"]}


def test_a_star_makes_records_of_elements_with_any_name(duckdb):
    text = '<log><click x="1"/><view/></log>'
    found = loaded(duckdb, "t.xml", text, record="log.*")
    assert found == {"name()": ["click", "view"], "@x": [1, None]}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--record", "town"], ["'town'", "city (3)", "country (2)"]),
        (["--record", "city", "--carry", "dai"], ["'dai'", "'day'"]),
        (["--record", "city", "--carry", "name"], ["ambiguous", "country.name", "province.name"]),
    ],
)
def test_a_name_that_is_not_there_or_not_clear_is_refused(cli, options, words):
    cli("profile", write("t.xml", ATLAS), *options).assert_error(2, *words)


def test_the_evident_record_is_named_and_rivals_are_listed(cli):
    done = cli("split", SAMPLE, "--json")
    assert done.json()["source"]["reading"] == {"record": "holding"}
    assert "Took each holding as a record" in done.err
    write("t.xml", f"<r>{'<cat><a>1</a></cat>' * 3}<x><y>{'<dog><a>1</a></dog>' * 2}</y></x></r>")
    cli("split", "t.xml").assert_error(2, "--record", "cat (3)", "dog (2)")


@pytest.mark.parametrize("source", ["in", "in/**/*.xml*"])
def test_a_folder_or_a_glob_of_one_record_each(duckdb, source):
    write("in/1.xml", "<order><n>1</n><total>5</total></order>")
    write("in/later/2.xml.gz", gzip.compress(b"<order><n>2</n></order>"))
    write("in/README.txt", "Orders.")
    sqldecomp.load(source, duckdb.source, "t")
    assert contents(duckdb) == {"n": [1, 2], "total": [5, None]}


def test_the_options_are_refused_where_they_mean_nothing(cli, duckdb):
    cli("split", write("t.csv", "a\n1\n"), "--record", "a").assert_error(2, "--record", "XML")
    cli("split", duckdb.source, "--carry", "a").assert_error(2, "--carry", "data files")


def test_a_tree_from_the_file_runs_on_the_loaded_table(engine):
    tree = sqldecomp.split(SAMPLE)
    assert len(named(tree)) >= 3
    sqldecomp.load(SAMPLE, engine.source)
    views = sqldecomp.views(tree, engine.source).created
    counted = {view.node: engine.count(view.name) for view in views if view.node}
    assert counted == {node.name: node.rows for node in tree.nodes}
    assert sqldecomp.check(tree, engine.source).passed


def test_a_dtd_is_never_read(duckdb):
    write("there.dtd", '<!ATTLIST a read CDATA "yes">')
    for dtd in ("there.dtd", "missing.dtd"):
        text = f'<!DOCTYPE rows SYSTEM "{dtd}">' + rows('<a k="&eacute;">M&uuml;ller &amp;</a>')
        assert loaded(duckdb, "t.xml", text) == {"a": ["Müller &"], "a.@k": ["é"]}


def entities(levels, times):
    declared = (f'<!ENTITY e{n} "{f"&e{n - 1};" * times}">' for n in range(1, levels + 1))
    doctype = f'<!DOCTYPE rows [<!ENTITY e0 "{"x" * 99}">{"".join(declared)}]>'
    return doctype + rows(f"<a>&e{levels};</a>")


REFUSED = {
    "mismatch": ("<rows>\n<row/>\n<row><a></row>\n</rows>", ["line 3", "mismatched"]),
    "cut off": ("<rows>\n<row><a>1</a></row>\n<row>", ["line 3", "malformed"]),
    "external": (
        '<!DOCTYPE rows [<!ENTITY e SYSTEM "private.txt">]>\n' + rows("<a>&e;</a>"),
        ["line 2", "external entity"],
    ),
    "undeclared": ('<!DOCTYPE rows SYSTEM "x">' + rows("<a>&co;</a>"), ["&co;"]),
    "in attribute": ('<!DOCTYPE rows SYSTEM "x">\n' + rows('<a k="&co;"/>\n'), ["line 2", "&co;"]),
    "expansion": (entities(10, 10), ["entities expand"]),
    "chain": (entities(6000, 1), ["5,000 entities"]),
    "deep record": (rows("<a>" * 300 + "</a>" * 300), ["200 levels"]),
    "deep outside": ("<a>" * 300 + "</a>" * 300, ["200 levels"]),
    "two roots": ("<row/>\n<row/>", ["line 2", "one element around all"]),
    "bad byte": (b'<?xml version="1.0" encoding="ascii"?>\n<rows>\n\xe9</rows>', ["line 3"]),
    "wrong encoding": ('<?xml version="1.0" encoding="GBK"?><rows/>'.encode("utf-16"), ["GBK"]),
    "encoding": ('<?xml version="1.0" encoding="klingon"?><rows/>', ["klingon"]),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_and_no_database_is_left(cli, case):
    text, words = REFUSED[case]
    write("private.txt", "not for the table")
    done = cli("load", write("t.xml", text), "new.duckdb", "--record", "row")
    done.assert_error(2, "t.xml", *words)
    assert not Path("new.duckdb").exists()


def test_a_record_past_the_size_limit_is_refused(cli, monkeypatch):
    monkeypatch.setattr("sqldecomp.ingest.records.limits.MAX_RECORD", 100)
    cli("profile", write("t.xml", rows("<a>1</a>" * 50, ""))).assert_error(2, "smaller records")


def test_mondial(public_data, duckdb):
    file = public_data / "mondial.xml"
    assert sqldecomp.load(file, duckdb.source, "countries", record="country").rows == 244
    cities = sqldecomp.load(file, duckdb.source, "cities", record="city", carry="@car_code")
    assert cities.rows == duckdb.count("cities", '"^@car_code" = "@country"') == 3383


@pytest.mark.slow
def test_a_fund_filing_splits_into_its_asset_categories(public_data, duckdb):
    file = public_data / "nport.xml"
    tree = sqldecomp.split(file, record="invstOrSec", exclude="*assetCat")
    assert sqldecomp.load(file, duckdb.source).rows == tree.rows == 1685
    category = """COALESCE("assetCat", 'OTHER')"""
    with duckdb.connected():
        found = [
            duckdb.column(f"SELECT {category} FROM nport WHERE {leaf.where}")
            for leaf in tree.segments
        ]
    leaders = [(*Counter(values).most_common(1)[0], len(values)) for values in found if values]
    assert {name for name, n, size in leaders if 2 * n > size} >= {"DFE", "DBT", "DIR"}
    segments = [number for number, values in enumerate(found) for _ in values]
    assert ami([value for values in found for value in values], segments) > 0.68
