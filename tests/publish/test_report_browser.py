"""The HTML pages in Chromium, with a mouse and a keyboard."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import sqldecomp
from sqldecomp.publish.text import printable
from tests.conftest import required
from tests.support import SAMPLE
from tests.support.awkward_text import COLUMN, TABLE, TEXTS, UNSEEN, awkward_tree
from tests.support.tables import create_counted, create_pets, split

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program = required(shutil.which("chromium"), "install Chromium, and put it on the PATH")
    from tests.support.browser import running_browser

    with running_browser(program, tmp_path_factory.mktemp("chromium")) as running:
        yield running


@pytest.fixture
def browser(chromium):
    """Whatever a test does, the page logs nothing and asks for nothing but itself."""
    yield chromium
    assert chromium.complaints() == []
    asked = [event["request"]["url"] for event in chromium.happened("Network.requestWillBeSent")]
    assert len(asked) == 1, asked


@pytest.fixture(scope="module")
def sample():
    return sqldecomp.split(SAMPLE)


def opened(browser, tree, **options):
    sqldecomp.report(tree, "page.html")
    browser.open("page.html", **options)


def chosen(browser):
    [name] = browser.each(".detail h2")
    return name


def test_a_click_shows_a_segment(browser, sample):
    opened(browser, sample)
    heights = browser.each(".box.segment", "e.getBoundingClientRect().height")
    *named, empty = heights
    shares = [leaf.rows / sample.rows for leaf in sample.segments[:-1]]
    assert [height / sum(named) for height in named] == pytest.approx(shares, abs=0.002)
    assert empty == pytest.approx(17, abs=0.1)  # `other` has no rows, but room for its name
    browser.click(".box", "refund")
    assert chosen(browser) == "refund"
    assert browser.each(".detail .figures dd") == ["324", "6.5%", "0.546"]
    assert "'refund'100.0%6.5%" in browser.each(".share")
    browser.click("button", "Copy WHERE")
    assert browser.clipboard() == sample.node("refund").where
    browser.click("button", "Copy exceptions")
    assert browser.clipboard() in sqldecomp.show(sample, "refund")
    browser.click("input")
    browser.send("Input.insertText", text="AMOU")
    assert browser.each(".column b") == ["amount"]
    browser.open("page.html", browser.run("location.hash"))
    assert chosen(browser) == "refund"


def test_the_keyboard_reaches_everything(browser):
    sample = sqldecomp.split(SAMPLE, method="treegrow", min_size="10%")
    opened(browser, sample)
    left = sample.root.children[0]
    browser.press("Tab", "Tab", "Tab", "ArrowRight")
    assert chosen(browser) == left.name
    browser.press("Enter")
    assert len(browser.each(".box:not([hidden])")) == len(list(left.walk()))
    browser.press("ArrowRight", "ArrowDown", "ArrowDown")
    assert chosen(browser) == sample.root.children[1].name
    assert len(browser.each(".box:not([hidden])")) == len(sample.nodes)
    assert browser.each(":focus", "e.ariaSelected") == ["true"]

    def tab_to(selector):
        assert any(browser.press("Tab") or browser.each(f"{selector}:focus") for _ in range(30))

    tab_to(".cells")
    browser.press("ArrowDown", "ArrowRight", "Enter")
    assert chosen(browser) == browser.each(".row-names button")[1]
    assert browser.each(".column b")[0] == browser.each(".column-names span")[1]
    tab_to(".chart")
    assert f"{sample.homogeneity.weighted:.3f}" in browser.each(".growth .readout")[0]
    browser.press(*["ArrowLeft"] * len(sample.segments))
    assert f"{sample.homogeneity.root:.3f}" in browser.each(".growth .readout")[0]


def wide_tree(duckdb):
    """40 segments of 6 columns, copied to make 200. A real table that wide is slow to split."""
    bits = {tuple(int(bit) or None for bit in f"{kind:06b}"): 5 for kind in range(1, 41)}
    create_counted(duckdb, dict.fromkeys("abcdef", "INTEGER"), bits)
    tree = split(duckdb.source, min_size=5)
    copies = {f"a_rather_long_name_{n}": tree.columns[n % 6] for n in range(194)}
    tree.columns += tuple(replace(column, name=name, base=name) for name, column in copies.items())
    for node in tree.nodes:
        node.tallies |= {name: node.tallies[column.name] for name, column in copies.items()}
    return tree


def test_forty_segments_and_two_hundred_columns(browser, duckdb):
    sqldecomp.report(wide_tree(duckdb), "page.html")
    backgrounds = set()
    for width, scheme in ((1400, "light"), (380, "dark")):
        browser.open("page.html", width=width, scheme=scheme)
        backgrounds |= {*browser.each("body", "getComputedStyle(e).backgroundColor")}
        assert browser.each(".segment b", "e.offsetHeight > 12") == [True] * 40
        assert browser.each(".heat-frame", "e.scrollWidth <= e.clientWidth") == [True]
        browser.click("canvas", across=0.99, down=0.99)
        assert chosen(browser) == browser.each(".row-names button")[-1]
        assert browser.each(".column b")[0] in browser.each(".column-names span")[-6:]
        browser.click("button", "Show all 200")
        assert len(browser.each(".column")) == 200
        browser.click("button", "Column names")
        assert browser.each(".column-names span", "e.offsetWidth > 12") == [True] * 200
        assert browser.each("html", "e.scrollWidth <= e.clientWidth") == [True]
        assert browser.complaints() == []
    assert len(backgrounds) == 2


def test_text_stays_text(browser, duckdb):
    tree = awkward_tree(duckdb)
    opened(browser, tree)
    assert browser.each("h1") == [printable(TABLE)]
    assert browser.run("document.title").startswith(printable(TABLE))
    for leaf, text in zip(tree.segments, TEXTS, strict=True):
        browser.click(".box", printable(text))
        assert chosen(browser) == printable(text)
        assert printable(COLUMN) in browser.each(".column b")
        assert not set(browser.each("main")[0] + browser.each("footer")[0]) & set(UNSEEN)
        browser.click("button", "Copy query")
        assert len(duckdb.fetch(browser.clipboard())) == leaf.rows
    assert len(browser.each("script, img")) == 2


def test_estimates_are_marked(browser, sample):
    opened(browser, sqldecomp.Tree(**vars(sample) | {"estimated": True}), fragment="#refund")
    assert "Estimated" in browser.each(".caution")[0]
    figures = ".detail .figures dd, .segment .size span, .share > :nth-child(n+3), .broken li"
    assert {text[0] for text in browser.each(figures)} == {"~"}


def test_a_tree_of_one_segment(browser, duckdb):
    create_pets(duckdb)
    opened(browser, split(duckdb.source, min_size=90))
    browser.click(".box")
    browser.press("Enter", "ArrowDown", "ArrowRight", "ArrowLeft")
    assert browser.each(".box b") == [chosen(browser)]


@pytest.mark.parametrize(
    ("options", "more"),
    [
        (["--segments", "2,3"], set()),
        (["--min-size", "9,30"], {"Homogeneity by minimum size"}),
        (["--segments", "2", "--structure-weights", "0,1"], {"Leaves by structure weight"}),
    ],
)
def test_the_plots_of_compare(browser, duckdb, cli, options, more):
    create_pets(duckdb)
    command = "compare", duckdb.source, "--exclude", "id", "--json", "-o", "page.html"
    runs = cli(*command, *options).json()["runs"]
    browser.open("page.html")
    assert {"Leaves", "Silhouette", "Time", *more} < set(browser.each("h2"))
    assert len(browser.each(".plot:first-child circle")) == len(runs)
    assert not any("NaN" in drawn for drawn in browser.each("svg", "e.outerHTML"))
    first = min(runs, key=lambda run: run["size"])
    browser.click(".chart", across=0.01)
    browser.press("ArrowLeft")
    readout = browser.each(".readout")[0]
    assert f"{first['method']} {first['homogeneity']['weighted']:.3f}" in readout


def test_in_a_notebook(chromium, sample):
    cells = sample._repr_html_() + sqldecomp.report(sample)._repr_html_()
    Path("page.html").write_text(f"<!doctype html><meta charset=utf-8>{cells}", encoding="utf-8")
    chromium.open("page.html")
    assert chromium.each("td b") == [leaf.name for leaf in sample.segments]
    assert chromium.each("iframe", "e.contentDocument") == [None]
    assert chromium.complaints() == []


def test_the_page_shows_measures_and_which_rows_it_counts(browser):
    opened(browser, sqldecomp.split(SAMPLE, measure="rating", learn_where="event_id > 0"))
    assert "of the rows where event_id > 0" in browser.each(".caution")[0]
    browser.click(".box", "review")
    line = "rating: sum 1,615, share 100.0%, mean 4.11, median 4, of 393 values"
    assert line in browser.each(".detail p")
