"""Mermaid and notebooks, and users' text in everything that is shown."""

import re
from html.parser import HTMLParser

import pytest

import sqldecomp
from sqldecomp.publish.text import printable
from tests.support.awkward_text import TEXTS, UNSEEN, awkward_tree
from tests.support.tables import create_counted, create_pets, split


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def test_a_flowchart(duckdb, cli):
    create_pets(duckdb)
    tree = split(duckdb.source, segments=2)
    tree.segments[0].name, tree.segments[1].name = "four_legs", "others"
    tree.save("tree.json")
    assert cli("show", "tree.json", "--format", "mermaid").ok().out.splitlines() == [
        "flowchart LR",
        '  n0["<b>pets</b><br>100 rows · 100.0%"]',
        '  n0 -->|"legs = 4"| n1(["<b>four_legs</b><br>63 rows · 63.0%"])',
        '  n0 -->|"legs ≠ 4 or NULL"| n2(["<b>others</b><br>37 rows · 37.0%"])',
    ]
    assert "-->" not in sqldecomp.show(tree, "others", format="mermaid")
    cli("show", "tree.json", "--format", "mermade").assert_error(2, "did you mean 'mermaid'")
    cli("show", "tree.json", "--format", "mermaid", "--json").assert_error(2, "leave out one")


@pytest.mark.slow
def test_a_tree_that_mermaid_would_refuse(duckdb):
    bits = {tuple(f"{n:08b}"): 1 for n in range(256)}
    create_counted(duckdb, dict.fromkeys("abcdefgh", "TEXT"), bits)
    tree = split(duckdb.source, min_size=1)
    with pytest.raises(sqldecomp.InputError, match=r"256 segments .* name a branch"):
        sqldecomp.show(tree, format="mermaid")
    assert sqldecomp.show(tree, tree.nodes[1].name, format="mermaid").count("-->") == 254


def test_text_stays_text_in_mermaid(duckdb):
    chart = sqldecomp.show(awkward_tree(duckdb), format="mermaid")
    labels = re.findall(r'"([^"]*)"', chart)
    assert len(labels) == 21
    assert "direction TB" not in chart
    for label in labels:
        assert re.fullmatch(r"([\w ,'=≠≤·.]|(?<=\d)%|#\d+;|</?b>|<br>)*", label)
    decoded = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), chart)
    assert all(f"<b>{printable(text)}</b>" in decoded for text in TEXTS)


def test_text_stays_text_in_a_notebook(duckdb):
    tree = awkward_tree(duckdb)
    shown = Parsed(tree._repr_html_())
    tags = {tag for tag, _ in shown.tags}
    assert tags == {"div", "p", "b", "bdi", "table", "thead", "tbody", "tr", "th", "td"}
    assert {name for _, attributes in shown.tags for name in attributes} == {"class", "style"}
    assert set(map(printable, TEXTS)) <= set(shown.texts)
    report = sqldecomp.report(tree)
    [(tag, frame)] = Parsed(report._repr_html_()).tags
    assert (tag, frame["sandbox"], frame["srcdoc"]) == ("iframe", "allow-scripts", report.html)


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.slow
def test_text_stays_text_in_the_terminal(duckdb, cli, monkeypatch, colour):
    awkward_tree(duckdb).save("tree.json")
    if colour:
        monkeypatch.setenv("FORCE_COLOR", "1")
    shown = cli("show", "tree.json").ok()
    assert all(printable(text) in shown.out and printable(text) in shown.err for text in TEXTS)
    results = [
        shown,
        *(cli("show", "tree.json", text).ok() for text in TEXTS[2:5]),
        cli("show", "tree.json", TEXTS[3] + "?"),
        cli("profile", duckdb.source).ok(),
        cli("compare", duckdb.source, "--structure-weights", "1").ok(),
        cli("cluster", duckdb.source, "-k", "2").ok(),
        cli("check", "tree.json", duckdb.source).ok(),
    ]
    for result in results:
        assert "\x1b[31mred" not in result.out + result.err
        plain = re.sub(r"\x1b\[[\d;]*m" if colour else "^", "", result.out + result.err)
        assert not set(plain) & set(UNSEEN)
