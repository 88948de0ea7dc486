"""The part of a page that needs no script: what was split, and into what."""

from collections.abc import Iterable, Iterator

from sqldecomp.model.tree import Basis, Node, Source, Tree
from sqldecomp.prose import percent, plural
from sqldecomp.publish.fields.listing import ListedField, folded, walk
from sqldecomp.publish.figures import counted_rows, measure_remarks, measure_texts
from sqldecomp.publish.overview import headline
from sqldecomp.publish.report.holdings import Holdings
from sqldecomp.publish.report.markup import Markup, joined, tag
from sqldecomp.publish.sentences import description, full_name, told_apart_by
from sqldecomp.publish.text import condition_text, one_line

_NO_KINDS = "No kinds found"
_FIGURES = {"sum": "total", "mean": "average", "median": "median"}
_OPEN_UP_TO = 6


def header(source: Source, answer: str, *remarks: str) -> Markup:
    """Say what was read, with any filter, and what came of it."""
    scope = [tag("p.caution", line) for line in (*counted_rows(source), *remarks)]
    if source.where:
        only = ("Only the rows where ", tag("code", one_line(source.where)), " are counted.")
        scope.insert(0, tag("p.caution.filter", tag("b", "Filtered. "), *only))
    if source.query:
        query = tag("code", one_line(source.query))
        scope.append(tag("details", tag("summary", "The rows come from a query"), query))
    return tag("header", tag("h1", source.table), tag("p.answer", answer), *scope)


def whole_name(source: Source) -> str:
    """Name what a share is a share of."""
    if source.learn_where:
        return "the counted rows"
    return "the filtered rows" if source.where else "all rows"


def overview(tree: Tree, holdings: Holdings) -> Markup:
    remarks = ["Estimated. Figures marked ~, and all that is drawn, are scaled up from a sample."]
    top = header(tree.source, _answer(tree), *remarks * tree.estimated)
    views = tag("div.views", _segments(tree), _sole_fields(tree, holdings))
    return joined(top, tag("main.report", views))


def _answer(tree: Tree) -> str:
    rows, segments = plural(tree.rows, "row"), len(tree.root.named_leaves())
    if not tree.root.children or not (columns := told_apart_by(tree)):
        if segments == 1 and any(note.startswith(_NO_KINDS) for note in tree.notes):
            return f"{_NO_KINDS}. No column sorts these {rows} better than chance would."
        return f"{rows} in {plural(segments, 'segment')}."
    if tree.basis in (Basis.COLUMN, Basis.SHAPES):
        return f"{headline(tree)}."
    return f"{rows} in {plural(segments, 'segment')}, told apart by {columns}."


def _segments(tree: Tree) -> Markup:
    headings = ["Segment", "Rows", f"Share of {whole_name(tree.source)}"]
    headings += [heading for heading, _, _ in _measures(tree, tree.root)]
    ids = {node: number for number, node in enumerate(tree.nodes)}
    ranked = sorted(tree.segments, key=lambda leaf: (leaf.rest, -leaf.rows))
    table = tag(
        "table.rows",
        tag("thead", tag("tr", *(tag("th", text, scope="col") for text in headings))),
        tag("tbody", *(tag("tr", *_cells(tree, leaf), data_node=ids[leaf]) for leaf in ranked)),
    )
    remarks = (
        tag("p.soft", f"{' '.join(lines)} ({full_name(tree, name)})")
        for name in tree.root.measures
        if (lines := measure_remarks(tree, name))
    )
    return tag(
        "section.card.segments",
        tag("div.bar", tag("h2", "Segments")),
        tag("div.scroll", table),
        *remarks,
        aria_label="Segments",
    )


def _cells(tree: Tree, leaf: Node) -> Iterator[Markup]:
    about = "~" * (tree.estimated and leaf is not tree.root)
    yield tag(
        "th",
        tag("b.name", tag("bdi", leaf.name)),
        tag("p.sentence", description(tree, leaf)),
        tag("code.printed", " AND ".join(rule_lines(tree, leaf)), hidden=""),
        scope="row",
    )
    yield tag("td", f"{about}{leaf.rows:,}", data_sort=leaf.rows, data_label="rows")
    # The page's policy forbids style attributes, and SVG needs none.
    bar = tag("rect", width=f"{100 * leaf.rows / tree.rows:.2f}%", height="100%")
    yield tag(
        "td",
        about + percent(leaf.rows, tree.rows),
        tag("svg.meter", bar, width=72, height=5, aria_hidden="true"),
        data_sort=leaf.rows,
        data_label="share",
    )
    for heading, text, number in _measures(tree, leaf):
        yield tag("td", text, data_sort=number, data_label=heading)


def _measures(tree: Tree, node: Node) -> Iterator[tuple[str, str, object]]:
    """Yield each figure's heading, its text, and the number to sort it by."""
    for name, measure in node.measures.items():
        texts = measure_texts(measure)
        for key, word in _FIGURES.items():
            number = getattr(measure, key) if measure.values else None
            text = texts[key] if measure.values else ""
            yield f"{full_name(tree, name)} {word}", text or "–", "" if number is None else number


def rule_lines(tree: Tree, node: Node) -> list[str]:
    """List the parts of a node's rule, which are to be joined with AND."""
    scope = [f"({one_line(tree.source.where)})"] if tree.source.where else []
    parts = [condition_text(tree, clause) for clause in node.rule]
    alone = len(scope) + len(parts) == 1
    return scope + [f"({part})" if " OR " in part and not alone else part for part in parts]


def _sole_fields(tree: Tree, holdings: Holdings) -> str:
    lists = []
    for leaf in tree.segments:
        if fields := holdings.sole(leaf):
            count = sum(not one.members for one in walk(fields))
            title = tag("summary", tag("b", tag("bdi", leaf.name)), f" {plural(count, 'field')}")
            opened = {"open": ""} if count <= _OPEN_UP_TO else {}
            lists.append(tag("details", title, _names(folded(fields)), **opened))
    heading = "Fields that only one segment has"
    return tag("section.card.sole", tag("h2", heading), *lists, aria_label=heading) if lists else ""


def _names(fields: Iterable[ListedField]) -> Markup:
    """Name each object once, above its keys."""
    items = (
        tag("li.holder", tag("bdi", one.name), _names(one.members))
        if one.members
        else tag("li", tag("bdi", one.name))
        for one in sorted(fields, key=lambda one: bool(one.members))
    )
    return tag("ul.names", *items)
