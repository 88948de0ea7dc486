"""The HTML pages in Chromium, with a mouse and a keyboard."""

import dataclasses
import json
import random
import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import duckdb as embedded
import pytest

import sqldecomp
from sqldecomp.model.conditions import Condition
from sqldecomp.model.values import parse
from sqldecomp.publish.text import printable
from tests.conftest import required
from tests.support import SAMPLE
from tests.support.awkward_text import COLUMN, TABLE, TEXTS, UNSEEN, awkward_tree
from tests.support.tables import create_counted, create_pets, split

pytestmark = pytest.mark.slow

INSIDE = """((a, b) => a.width > 0 && a.left >= b.left && a.right <= b.right + 1 && a.top >= b.top
  && a.bottom <= b.bottom + 1)(e.getBoundingClientRect(), {}.getBoundingClientRect())"""
SCREEN = "({getBoundingClientRect: () => new DOMRect(0, 0, innerWidth, innerHeight)})"
ON_SCREEN = INSIDE.format(SCREEN)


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
def firefox(tmp_path_factory):
    program = required(shutil.which("firefox-esr"), "install Firefox, as firefox-esr on the PATH")
    from tests.support.firefox import running_firefox

    with running_firefox(program, tmp_path_factory.mktemp("firefox")) as running:
        yield running


@pytest.fixture(params=["chromium", "firefox"])
def any_browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def deep():
    return sqldecomp.split(SAMPLE, method="treegrow", min_size="3%", measure="amount")


@pytest.fixture(scope="module")
def sample():
    return sqldecomp.split(SAMPLE)


def opened(browser, tree, **options):
    sqldecomp.report(tree, "page.html")
    browser.open("page.html", **options)


def chosen(browser):
    [name] = browser.each(".detail h2")
    return name


def tab_to(browser, selector):
    assert any(browser.press("Tab") or browser.each(f"{selector}:focus") for _ in range(80))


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
    assert "“refund”100.0%6.5%" in browser.each(".share")
    browser.click("button", "Copy WHERE")
    assert browser.clipboard() == sample.node("refund").where
    browser.click("button", "Copy exceptions")
    assert browser.clipboard() in sqldecomp.show(sample, "refund")
    browser.click(".detail input")
    browser.send("Input.insertText", text="AMOU")
    assert browser.each(".column b") == ["amount"]
    browser.open("page.html", browser.run("location.hash"))
    assert chosen(browser) == "refund"


def test_the_keyboard_reaches_everything(browser):
    sample = sqldecomp.split(SAMPLE, method="treegrow", min_size="10%")
    opened(browser, sample)
    left = sample.root.children[0]
    tab_to(browser, ".segments a")
    browser.press("Enter")
    assert chosen(browser) == max(sample.segments, key=lambda leaf: leaf.rows).name
    assert browser.each(".detail:focus")
    browser.press("Escape")
    assert browser.each(".segments a:focus")
    tab_to(browser, ".box")
    browser.press("ArrowRight")
    assert chosen(browser) == left.name
    browser.press("Enter")
    assert len(browser.each(".box:not([hidden])")) == len(list(left.walk()))
    browser.press("ArrowRight", "ArrowDown", "ArrowDown")
    assert chosen(browser) == sample.root.children[1].name
    assert len(browser.each(".box:not([hidden])")) == len(sample.nodes)
    assert browser.each(":focus", "e.ariaSelected") == ["true"]

    tab_to(browser, ".cells")
    browser.press("ArrowDown", "ArrowRight", "Enter")
    assert chosen(browser) == browser.each(".row-names button")[1]
    assert browser.each(".column b")[0] == browser.each(".column-names span")[1]
    tab_to(browser, ".chart")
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


def test_forty_long_names_and_two_hundred_columns(browser, duckdb):
    tree = wide_tree(duckdb)
    for leaf in tree.segments:
        leaf.name += "_and_much_more" * 6
    sqldecomp.report(tree, "page.html")
    backgrounds = set()
    for width, scheme in ((1280, "light"), (390, "dark")):
        browser.open("page.html", width=width, scheme=scheme)
        backgrounds |= {*browser.each("body", "getComputedStyle(e).backgroundColor")}
        assert browser.each(".segment b", "e.offsetHeight > 12") == [True] * 40
        assert browser.each(".segment .size", INSIDE.format('e.closest(".box")')) == [True] * 40
        assert all(browser.each(".segments td", INSIDE.format('e.closest(".scroll")')))
        assert browser.each(".heat-frame", "e.scrollWidth <= e.clientWidth") == [True]
        browser.click("canvas", across=0.99, down=0.99)
        assert chosen(browser) == browser.each(".row-names button")[-1]
        assert browser.each(".column b")[0] in browser.each(".column-names span")[-6:]
        assert len(browser.each(".fields > .field")) <= 41
        browser.click("button", "Show all")
        filled = {
            c.name for c in tree.columns if tree.node(chosen(browser)).tallies[c.name].present
        }
        assert set(browser.each(".column b")[1:]) <= filled <= set(browser.each(".column b"))
        browser.click("button", "Close")
        browser.click("button", "Column names")
        assert browser.each(".column-names span", "e.offsetWidth > 12") == [True] * 200
        assert browser.each("html", "e.scrollWidth <= e.clientWidth") == [True]
        assert browser.complaints() == []
    assert len(backgrounds) == 2


def test_three_hundred_segments(browser, duckdb):
    duckdb.run("CREATE TABLE t AS SELECT 'kind ' || range % 300 AS k, range AS x FROM range(1500)")
    tree = sqldecomp.split(duckdb.source, by="k", segments=300)
    last = tree.segments[-2].name
    opened(browser, tree, fragment=f"#{last}", width=390)
    assert len(browser.each(".segments a")) == len(tree.segments) >= 300
    assert browser.each(".segments .chosen, .detail h2", ON_SCREEN) == [True, True]
    assert all(browser.each(".segment .size", INSIDE.format('e.closest(".box")')))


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
    opened(browser, dataclasses.replace(sample, estimated=True), fragment="#refund")
    assert "Estimated" in browser.each(".caution")[0]
    figures = ".detail .figures dd, .segment .size span, .share > :nth-child(n+3), .broken li"
    assert {text[0] for text in browser.each(figures)} == {"~"}


def test_a_tree_of_one_segment(browser, duckdb):
    create_pets(duckdb)
    opened(browser, split(duckdb.source, min_size=90))
    browser.click(".segments a")
    assert browser.each(".sentence") == ["All pets."]


@pytest.mark.parametrize(
    ("options", "more"),
    [
        (["--segments", "2,3"], set()),
        (["--min-size", "9,30"], {"Homogeneity by minimum size"}),
        (["--segments", "2", "--structure-weights", "0,1"], {"Segments by structure weight"}),
    ],
)
def test_the_plots_of_compare(browser, duckdb, cli, options, more):
    create_pets(duckdb)
    command = "compare", duckdb.source, "--exclude", "id", "--json", "-o", "page.html"
    runs = cli(*command, *options).json()["runs"]
    browser.open("page.html")
    assert {"Segments found", "Silhouette", "Time", *more} < set(browser.each("h2"))
    assert len(browser.each(".methods + .plot circle")) == len(runs)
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
    browser.click(".segments a", "review")
    line = "rating: sum 1,615, share 100.0%, mean 4.11, median 4, of 393 values"
    assert line in browser.each(".detail p")


def test_the_page_opens_on_the_answer_without_scripts(chromium, sample):
    sqldecomp.report(sample, "page.html")
    Path("page.html").write_bytes(Path("page.html").read_bytes().partition(b"<script")[0])
    chromium.open("page.html")
    assert chromium.each(".answer") == ["5,000 rows of 6 kinds, told apart by event_type."]
    assert all(chromium.each(".answer, .segments tbody tr", ON_SCREEN))
    refund = "refund Events with event type “refund”. Only these have refund reason. 324 6.5%"
    assert refund in [" ".join(row.split()) for row in chromium.each("tr", "e.innerText")]


def test_segments_are_sorted_and_searched(browser, deep):
    opened(browser, deep)
    browser.click("th button", "amount total")
    sums = {leaf.name: leaf.measures["amount"] for leaf in deep.segments}
    ranked = [sums[name].sum for name in browser.each(".segments a") if sums[name].values]
    assert ranked == sorted(ranked, reverse=True)
    browser.click("th button", "Rows")
    browser.click("th button", "Rows")
    sizes = [deep.node(name).rows for name in browser.each(".segments a")]
    assert sizes == sorted(sizes)
    browser.click(".segments input")
    browser.send("Input.insertText", text="“PAGE_view”")
    found = browser.each(".segments tbody tr:not([hidden]) .sentence")
    assert 0 < len(found) < len(sizes)
    assert all("“page_view”" in sentence for sentence in found)
    assert browser.each(".found") == [f"{len(found)} of {len(sizes)} match"]


def test_exceptions_are_counted_and_read_as_they_are_meant(browser, duckdb):
    names = [f"c{n}" for n in range(9)]
    counts = {(*[1] * 9, None): 197, (*[None] * 9, None): 2, (*[1] * 9, "odd"): 1}
    create_counted(duckdb, dict.fromkeys(names, "INTEGER") | {"note": "TEXT"}, counts)
    opened(browser, split(duckdb.source, min_size=90))
    note = "1 row has a value for note, which the others lack"
    assert browser.each(".broken li") == [*(f"2 rows lack {name}" for name in names), note]
    assert browser.each(".broken summary")[0].endswith("(10)")
    assert all(browser.each(".broken li", ON_SCREEN))
    assert browser.each(".rule") == []


def test_segments_stand_side_by_side_and_the_search_lasts(browser, sample):
    opened(browser, sample, fragment="#refund")
    browser.click(".detail input")
    browser.send("Input.insertText", text="amou")
    browser.click(".segments a", "purchase")
    assert browser.each(".column b") == ["amount"]
    browser.click(".column button", "Compare")
    assert browser.each(".sides tbody tr", ON_SCREEN) == [True] * 7
    rows = browser.each(".sides tbody tr", "[...e.cells].map(cell => cell.textContent)")
    medians = {name: median for name, _, median, _ in rows}
    assert medians["search"] == "–"
    measured = sqldecomp.split(SAMPLE, measure="amount")
    for name in ("refund", "purchase"):
        low, high = map(float, medians[name].split(" to "))
        assert low < measured.node(name).measures["amount"].median <= high
    assert len(set(browser.each(".strip", "e.offsetWidth"))) == 1


def test_back_and_forward_move_between_choices(any_browser, sample):
    opened(any_browser, sample)
    for name in ("refund", "search"):
        any_browser.click(".segments a", name)
    for steps, name in ((-1, "refund"), (-1, "About all rows"), (2, "search")):
        any_browser.go(steps)
        assert chosen(any_browser) == name


def test_a_link_scrolls_to_its_segment_or_says_that_there_is_none(any_browser, deep):
    last = min(deep.segments, key=lambda leaf: leaf.rows).name
    opened(any_browser, deep, fragment=f"#{last}", height=600)
    assert any_browser.each(".segments .chosen, .detail h2", ON_SCREEN) == [True, True]
    any_browser.open("page.html", "#gone%20away")
    assert "no segment named “gone away”" in any_browser.each(".unknown")[0]
    assert any_browser.each(".unknown", ON_SCREEN) == [True]


def test_whole_paths_are_listed_and_found(browser):
    steps = ["derivative", "optionSwaptionWarrant", "referenceInstrument", "nestedForward", "rate"]
    deep = "".join(f"<{s}>" for s in steps) + "{}" + "".join(f"</{s}>" for s in reversed(steps))
    records = (f"<r>{deep.format(n % 3) if n % 2 else '<bond>1</bond>'}</r>" for n in range(60))
    Path("a.xml").write_text(f"<all>{''.join(records)}</all>")
    sqldecomp.split("a.xml", record="r", no_expand=True).save("tree.json")
    opened(browser, "tree.json")
    assert ".".join(steps) in browser.each(".sole li")
    browser.click(".detail input")
    browser.send("Input.insertText", text="swaption rate")
    assert browser.each(".column b") == [".".join(steps)]
    browser.click(".segments a", "has_bond")
    lists = browser.each(
        ".counted", "[...e.querySelectorAll('summary, li')].map(x => x.textContent)"
    )
    [empty] = (items for title, *items in lists if title == f"Always empty ({len(items)})")
    assert ".".join(steps) in empty


def test_a_uniform_column_is_drawn_flat(browser, duckdb):
    duckdb.run("CREATE TABLE t AS SELECT range AS id, 13 + range * 37.7 AS x FROM range(2600)")
    opened(browser, split(duckdb.source, min_size=2000))
    heights = browser.each(".histogram .here", "e.offsetHeight")
    assert len(heights) > 5
    assert min(heights) > 0.9 * max(heights)
    assert re.fullmatch(r"\d\d,\d{3}", browser.each(".column .edges span")[-1])


def test_paper_has_every_segment_whole_and_no_buttons(any_browser, deep):
    program = required(shutil.which("pdftotext"), "install poppler-utils")
    opened(any_browser, deep, fragment=f"#{deep.segments[0].name}")
    rules = any_browser.each(".printed")
    Path("page.pdf").write_bytes(any_browser.print_on_a4())
    text, boxes = (
        subprocess.check_output([program, option, "page.pdf", "-"], text=True)
        for option in ("-raw", "-bbox")
    )
    assert len(rules) == len(deep.segments)
    for wanted in (*rules, *(f"rows {leaf.rows:,}" for leaf in deep.segments)):
        assert "".join(wanted.split()) in "".join(text.split())
    assert not re.search("Copy|Zoom|Close|Find a", text)
    for page in boxes.split("<page")[1:]:
        places = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)"', page)
        words = [tuple(map(float, place)) for place in places]
        assert max(right for _, _, right, _ in words) < 570
        for n, (left, top, right, bottom) in enumerate(words):
            assert not any(
                min(right, r) - max(left, x) > 2 and min(bottom, b) - max(top, y) > 2
                for x, y, r, b in words[:n]
            )


def test_a_filter_is_named_and_shares_are_of_its_rows(browser, duckdb):
    create_pets(duckdb)
    opened(browser, split(duckdb.source, min_size=8, where="id < 90"))
    browser.click(".segments a")
    assert browser.each(".filter code") == ["id < 90"]
    assert "Share of the filtered rows" in browser.each("th")
    assert "of the filtered rows" in browser.each(".figures dt")
    assert not re.search("of the table|whole table", browser.each("main")[0])


def test_a_selected_rule_is_copied_with_its_ands(any_browser, deep, duckdb):
    sqldecomp.load(SAMPLE, duckdb.source, "t")
    leaf = max(deep.segments, key=lambda leaf: len(leaf.rule))
    opened(any_browser, deep, fragment=f"#{leaf.name}")
    any_browser.click("pre.rule")
    any_browser.run("getSelection().selectAllChildren(document.querySelector('pre.rule'))")
    any_browser.press_copy()
    copied = any_browser.clipboard()
    assert "\nAND " in copied
    assert len(duckdb.fetch(f"FROM t WHERE {copied}")) == leaf.rows
    any_browser.click("button", "Copy WHERE")
    assert any_browser.clipboard() == leaf.where


def test_on_a_phone_details_open_in_sight_and_sparse_cells_show_in_the_dark(browser, duckdb):
    counts = {("a", None): 199, ("a", 1): 1, ("b", 2): 200}
    create_counted(duckdb, {"k": "TEXT", "x": "INTEGER"}, counts)
    tree = split(duckdb.source, min_size=150)
    opened(browser, tree, width=390, height=700, scheme="dark")
    browser.click(".segments a")
    assert browser.each(".detail h2, .detail .figures", ON_SCREEN) == [True, True]
    shades = browser.run("""{
      const cells = document.querySelector("canvas");
      const pen = new OffscreenCanvas(cells.width + 1, cells.height).getContext("2d");
      pen.fillStyle = getComputedStyle(cells.parentNode).backgroundColor;
      pen.fillRect(0, 0, 9, 9);
      pen.drawImage(cells, 0, 0);
      [...pen.getImageData(0, 0, cells.width + 1, cells.height).data];
    }""")
    weights = (0.2126, 0.7152, 0.0722)
    lights = sorted(
        0.05 + sum(w * (shades[at + n] / 255) ** 2.2 for n, w in enumerate(weights))
        for at in range(0, len(shades), 4)
    )
    empty, faintest = lights[0], lights[len(tree.segments)]
    assert faintest / empty > 2.8


def test_no_kinds_is_the_answer_on_noise(browser, duckdb):
    rng = random.Random(1)
    rows = [(rng.choice("abc"), rng.choice("xyz"), rng.choice("pq")) for _ in range(300)]
    duckdb.create("t", dict.fromkeys("abc", "TEXT"), rows)
    opened(browser, sqldecomp.split(duckdb.source), width=390, height=700)
    assert browser.each(".answer")[0].startswith("No kinds found.")
    assert browser.each(".answer", ON_SCREEN) == [True]
    assert "1 segments" not in browser.each("body", "e.innerText")[0]


def test_compare_explains_itself(browser, duckdb):
    create_pets(duckdb)
    opened(browser, sqldecomp.compare(duckdb.source, segments=2, exclude=["id"], where="id < 90"))
    assert browser.each(".filter code") == ["id < 90"]
    assert browser.each(".methods dt") == ["kinds", "treegrow", "homogeneity", "baseline"]
    assert "leaves" not in browser.each("main")[0].lower()
    places = browser.each("circle", "e.cx.baseVal.value / e.ownerSVGElement.clientWidth")
    assert 0.4 < min(places) <= max(places) < 0.6
    lines, keys = (
        browser.each(f".methods + .plot {part}", "e.getAttribute('stroke-dasharray')")
        for part in ("polyline", ".key line")
    )
    assert lines == keys
    assert len(set(keys)) == 4


def test_on_a_phone_the_methods_have_room_and_a_tap_reads_a_point(browser, duckdb):
    create_pets(duckdb)
    opened(browser, sqldecomp.compare(duckdb.source, segments=[2, 3], exclude=["id"]), width=390)
    assert min(browser.each(".methods dd", "e.clientWidth")) > 300
    assert browser.each(".readout b")[0] == "segments asked for: 3"
    browser.each(".methods + .plot", "e.scrollIntoView()")
    point = browser.each("circle", "e.getBoundingClientRect().toJSON()")[0]
    browser.tap_at(point["x"] + 3, point["y"] + 3)
    assert browser.each(".readout b")[0] == "segments asked for: 2"


def test_a_filter_of_several_lines_stays_sql(browser, duckdb):
    create_pets(duckdb)
    tree = split(duckdb.source, where="id < 90\nOR id > 95")
    opened(browser, tree)
    browser.click("tbody .name")
    assert browser.each(".detail .rule")[0].startswith("(id < 90 OR id > 95)\nAND ")
    assert "\\n" not in browser.each("main")[0]


def test_a_long_name_starts_beside_its_dot(browser, duckdb):
    create_counted(duckdb, {"k": "TEXT"}, {("wide_" * 8,): 30, ("b",): 20})
    opened(browser, sqldecomp.split(duckdb.source, by="k", exclude=["id"]), width=390)
    browser.click("tbody .name")
    dot, name = browser.each(".detail h2 > *", "e.getBoundingClientRect().toJSON()")
    assert name["height"] > 40
    assert name["top"] < dot["top"]


def test_the_most_common_value_is_not_passed_over_for_a_quoted_one(browser, duckdb):
    counts = {("a", "x"): 30, ("a", "y"): 30, ("b", "x"): 2, ("b", "rare"): 4}
    create_counted(duckdb, {"k": "TEXT", "v": "TEXT"}, counts)
    opened(browser, sqldecomp.split(duckdb.source, by="k", exclude=["id"], min_size=5))
    assert browser.each(".sides tbody tr:last-child td div:not(.strip)") == [
        "a value not quoted (66.7%)",
        "“x” (33.3%)",
    ]


LONG = ["derivative", "option", "reference", "instrument"]


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """The page of a JSON column that is shaped like GitHub's events."""

    def pull(n):
        merged = None if n % 4 else "2024-03-01T10:00:00Z"
        request = {"merged_at_first": True, "merged_at": merged, "user": {"id": n, "name": "x"}}
        return {"action": "opened", "pull": request}

    def push(n):
        return {
            "commits": [{"sha": "a1", "note": None}, {"sha": "b2", "note": "hi"}],
            "size": n % 2,
        }

    def swap(n):
        legs = {"rate": n, "days": 3}
        for key in reversed(LONG):
            legs = {key: legs}
        return legs | {"action": None if n % 2 else "fixed"}

    kinds = [pull, push, swap]
    documents = [{"type": kind.__name__, "payload": kind(n)} for kind in kinds for n in range(20)]
    documents += [{"type": "watch", "payload": {"action": "started", "actions": 1}}] * 10
    documents += [{"type": "fork", "payload": {"actions": 2}}] * 10
    folder = tmp_path_factory.mktemp("events")
    with embedded.connect() as connection:
        texts = [*map(json.dumps, documents)]
        connection.execute("CREATE TABLE events AS SELECT UNNEST(?)::JSON AS doc", [texts])
        sqldecomp.split(connection, "events", by="doc.type").save(folder / "tree.json")
    (folder / "tree.yml").write_text("models: {pull: {columns: {payload_action: {name: verb}}}}")
    sqldecomp.report(folder / "tree.json", folder / "page.html")
    return folder / "page.html"


def compared(browser):
    """The column, and each row's name and how often it is filled."""
    rows = browser.each(".sides tbody tr", "[...e.cells].slice(0, 2).map(c => c.textContent)")
    return browser.each(".sides .legend b")[0], dict(rows)


def test_a_segments_fields_are_a_tree_with_types_and_no_helpers(browser, events):
    browser.open(events, "#pull")
    lines = "[...e.children].map(part => part.textContent)"
    assert browser.each(".field > .line", lines) == [
        ["doc", "object (9)", "100.0%"],
        ["payload", "object (7)", "100.0%"],
        ["action", "text", "100.0%", "verb"],
        ["pull", "object (5)", "100.0%"],
        ["merged_at", "timestamptz", "25.0%", "payload_pull_merged_at"],
        ["merged_at_first", "boolean", "100.0%", "payload_pull_merged_at_first"],
        ["user", "object (2)", "100.0%"],
        ["id", "integer", "100.0%", "payload_pull_user_id"],
        ["name", "text", "100.0%", "payload_pull_user_name"],
        ["type", "text", "100.0%"],
    ]
    assert not re.search("#present|#count", browser.each(".detail")[0])
    assert not any("size" in name for name in browser.each(".column b"))
    browser.type(".detail input", "note")
    assert browser.each(".fields") == ["No field here has that in its name."]
    browser.click(".segments a", "push")
    assert browser.each(".field > .line", lines)[-2:] == [
        ["commits", "array (2)", "100.0%", "payload_commits"],
        ["note", "text", "50.0%", "of items"],
    ]


def test_an_exact_name_wins_the_comparison_and_no_match_says_so(browser, events):
    browser.open(events)
    browser.type(".sides input", "payload.pull.merged_at")
    column, filled = compared(browser)
    assert (column, filled["pull"]) == ("doc.payload.pull.merged_at", "25.0%")
    browser.type(".sides input", "payload.pull")
    assert compared(browser)[0] == "doc.payload.pull#present"
    browser.type(".sides input", "merged_on")
    said = browser.each(".sides", "e.innerText")[0]
    assert "No column has “merged_on” in its name." in said
    assert "%" not in said


def test_one_search_finds_all_kinds_with_a_field_and_the_comparison_stays_whole(browser, events):
    browser.open(events)
    shown = ".segments tbody tr:not([hidden])"
    browser.type(".segments input", "payload.action")
    assert browser.each(f"{shown} a") == ["pull", "swap", "watch"]
    assert browser.each(f"{shown} .has")[1] == "Has doc.payload.action (text, 50.0% filled)"
    assert compared(browser)[1].keys() == {"all rows", "pull", "push", "swap", "watch", "fork"}
    for typed, kinds in (
        ("commits.sha", ["push"]),
        ("option", ["swap"]),
        ("fork", ["fork", "other"]),
    ):
        browser.type(".segments input", typed)
        assert browser.each(f"{shown} a") == kinds


def test_not_quoted_is_explained_and_long_paths_are_grouped(browser, events):
    browser.open(events, "#swap/doc.payload.action")
    assert "not quoted" in browser.each(".sides td")
    assert "--as COL=category" in browser.each(".sides .unquoted")[0]
    prefix = ".".join(LONG)
    assert browser.each(".sole details:last-child bdi") == [
        "swap",
        f"doc.payload.{prefix}",
        "days",
        "rate",
    ]
    assert browser.each(".key")[3:6] == [prefix, "days", "rate"]


def test_on_a_phone_the_comparison_shows_and_back_and_reload_keep_the_place(browser, events):
    def place():
        return browser.run("[scrollY, document.querySelector('.detail').scrollTop]")

    browser.open(events, width=390, height=700)
    browser.click(".segments a", "pull")
    browser.click("summary.line", "merged_at_first")
    browser.each(".fields button", "e.scrollIntoView({block: 'center'})")
    in_the_sheet = place()
    assert in_the_sheet[1] > 100
    browser.click(".fields button", "Compare")
    middle = "(r => document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2))"
    uncovered = f"e.contains({middle}(e.getBoundingClientRect()))"
    assert browser.each(".sides tbody tr", uncovered) == [True] * 6
    at_the_result = place()
    browser.reload()
    assert (compared(browser)[0], place()) == ("doc.payload.pull.merged_at_first", at_the_result)
    browser.go(-1)
    assert (chosen(browser), place()) == ("pull", in_the_sheet)
    assert browser.each(".fields .column", ON_SCREEN) == [True]


def test_figures_stand_apart_add_up_and_keep_to_the_rule(browser, duckdb):
    duckdb.run("""CREATE TABLE t AS SELECT (range < 299)::INT AS flag,
        IF(range < 299, 17.6 + range / 9000, 19 + range % 500) AS x FROM range(2000)""")
    duckdb.run("COPY t TO 'my rows.csv'")
    tree = sqldecomp.split("my rows.csv", by="flag")
    low = min(tree.root.named_leaves(), key=lambda leaf: leaf.rows)
    limit = Condition.between(tree.columns[1], None, parse(tree.columns[1].type, "17.7"))
    low.rule += (limit,)
    opened(browser, tree, fragment=f"#{low.name}/flag")
    assert browser.each(".segments td[data-label=share]")[:2] == ["85.0%", "15.0%"]
    assert browser.each(".detail .figures dd")[1] == "15.0%"
    assert browser.each(".sides tbody tr:first-child td div:not(.strip)") == [
        "0 (85.0%)",
        "1 (15.0%)",
    ]
    [median] = (text for text in browser.each(".column p") if text.startswith("Median"))
    assert median.endswith("up to 17.7")
    *_, table = shlex.split(browser.each(".load code")[0])
    sqldecomp.load("my rows.csv", duckdb.source, table)
    browser.click("button", "Copy query")
    assert len(duckdb.fetch(browser.clipboard())) == low.rows
