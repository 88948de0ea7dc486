"""A data dictionary in Markdown: a table of fields for each segment."""

import re
from collections.abc import Iterator, Sequence

from sqldecomp.model.paths import bookkeeping
from sqldecomp.model.tree import Node, Tree
from sqldecomp.prose import percent, plural
from sqldecomp.publish.fields.listing import Fields, ListedField, walk
from sqldecomp.publish.figures import counted_rows
from sqldecomp.publish.sentences import description
from sqldecomp.publish.text import code_span, one_line, printable

MARK = "<!-- A data dictionary, made by sqldecomp. -->"
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def dictionary(tree: Tree, fields: Fields, column: str | None) -> str:
    """Describe all of the table's columns, or only the documents of one."""
    listed = {
        leaf: fields.of(leaf, column)
        for leaf in sorted(tree.segments, key=lambda leaf: (leaf.rest, -leaf.rows))
        if leaf.rows
    }
    about = "~" * tree.estimated
    rows = (
        [code_span(leaf.name), f"{about}{leaf.rows:,}", f"{sum(1 for _ in walk(own)):,}"]
        for leaf, own in listed.items()
    )
    blocks = [
        f"{MARK}\n# Data dictionary of {code_span(tree.source.table)}",
        *_introduction(tree, any(one.in_items for own in listed.values() for one in walk(own))),
        _table(["Segment", "Rows", "Fields"], list(rows), figures=(1, 2)),
    ]
    for leaf, own in listed.items():
        blocks += _section(tree, leaf, fields.models.description(leaf), own)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _introduction(tree: Tree, has_items: bool) -> Iterator[str]:
    yield (
        f"{plural(tree.rows, 'row')}. Each segment lists the fields that some of its rows have. "
        "*Column* is a field's name in the segment's narrow model, and *Filled* says how often it "
        "has a value."
    )
    if has_items:
        yield (
            "`[]` stands for each item of an array, and `*` for each key of a map. Their fields "
            "are columns of that array's or map's child model."
        )
    if tree.source.where:
        yield f"Only the rows where {code_span(one_line(tree.source.where))} are counted."
    yield from map(_text, counted_rows(tree.source))
    if tree.estimated:
        yield "Figures marked \\~ are scaled up from a sample, which may lack rare fields."
    counted = {*tree.source.documents, *(column.base for column in tree.columns)}
    counted.update(bookkeeping(tree.source.columns))
    if unused := [code_span(name) for name in tree.source.columns if name not in counted]:
        yield f"The tree has not counted {', '.join(unused)}."


def _section(tree: Tree, leaf: Node, said: str, fields: Sequence[ListedField]) -> Iterator[str]:
    about = "~" * tree.estimated
    yield f"## {code_span(leaf.name)}"
    yield _text(said)
    yield _text(
        f"{description(tree, leaf)} {about}{plural(leaf.rows, 'row')}, "
        f"{about}{percent(leaf.rows, tree.rows)} of all."
    )
    rows = [
        [
            code_span(one.path),
            _text(", ".join(one.types)),
            ", ".join(dict.fromkeys(code_span(column.name) for column in one.columns)),
            _filled(one, about),
            _text(" ".join(dict.fromkeys(column.description for column in one.columns))),
        ]
        for one in walk(fields)
    ]
    width = 5 if any(row[-1] for row in rows) else 4
    headings = ["Field", "Type", "Column", "Filled", "Description"][:width]
    yield _table(headings, [row[:width] for row in rows], figures=(3,)) if rows else ""
    if (unread := sum(one.values or 0 for one in leaf.unread)) and not leaf.rest:
        yield (
            f"No column reads {plural(unread, 'more value')}, such as those under rare keys. "
            "`sqldecomp show` finds their rows."
        )


def _filled(field: ListedField, about: str) -> str:
    if field.filled is None:
        return ""
    return _text(about + percent(field.filled, field.of)) + " of items" * field.in_items


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], figures: Sequence[int]) -> str:
    rule = ["--:" if place in figures else "---" for place in range(len(headings))]
    # A bar ends its cell even inside a code span.
    cells = ([cell.replace("|", "\\|") for cell in row] for row in (headings, rule, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _text(text: str) -> str:
    """Make one line in which nothing is markup, a link or a mention."""
    line = printable(" ".join(text.split()))
    line = _MARKUP.sub(lambda sign: "&#124;" if sign[0] == "|" else f"\\{sign[0]}", line)
    # At the start of a paragraph, these would begin a list or a rule.
    return re.sub(r"^(\d*)([-+.)=])(?!\d)", r"\1\\\2", line)
