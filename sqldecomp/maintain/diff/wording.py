"""A diff for people: as text, and as Markdown for a pull request."""

from collections.abc import Iterator

from rich.cells import cell_len

from sqldecomp.maintain.diff.changes import Changes, ColumnChange, ModelChange, SegmentChange
from sqldecomp.prose import listing, plural
from sqldecomp.publish.text import Quote, code_span, printable

Row = tuple[str, ...]
_LISTED_COLUMNS = 12


def as_text(diff: Changes) -> str:
    blocks = [_summary(diff, printable)]
    for heading, *rows in _tables(diff, printable):
        blocks.append("\n".join(_aligned([heading, *rows])))
    for name, old, new in _rules(diff):
        lines = [f"  {sign} {printable(sql)}" for sign, sql in (("-", old), ("+", new)) if sql]
        blocks.append("\n".join([f"rule of {printable(name)}", *lines]))
    return "\n\n".join(blocks)


def as_markdown(diff: Changes) -> str:
    blocks = [_summary(diff, code_span)]
    for heading, *rows in _tables(diff, lambda text: code_span(text).replace("|", "\\|")):
        ruler = tuple("---:" if title in ("was", "rows") else "---" for title in heading)
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (heading, ruler, *rows)))
    # Each line starts with a sign of ours, so none can close the block.
    lines = [
        f"{sign} {printable(text)}"
        for name, old, new in _rules(diff)
        for sign, text in (("#", name), ("-", old), ("+", new))
        if text
    ]
    return "\n\n".join(blocks + ["\n".join(["```diff", *lines, "```"])] * bool(lines))


def _summary(diff: Changes, quote: Quote) -> str:
    old, new = diff.old, diff.new

    def figure(was: int, now: int, noun: str) -> str:
        return plural(now, noun) + (f" (was {was:,})" if was != now else "")

    rows = figure(old.rows, new.rows, "row")
    segments = figure(len(old.root.named_leaves()), len(new.root.named_leaves()), "segment")
    verdict = f"{plural(len(diff.models), 'model')} affected." if diff.changed else "No changes."
    estimated = " Some figures are estimates." * (old.estimated or new.estimated)
    return f"{quote(new.source.table)}: {rows} in {segments}. {verdict}{estimated}"


def _tables(diff: Changes, quote: Quote) -> list[list[Row]]:
    def count(rows: int | None) -> str:
        return "" if rows is None else f"{rows:,}"

    tables: dict[Row, list[Row]] = {
        ("source", "change"): [
            (c.what, " to ".join(quote(text) if text else "none" for text in (c.old, c.new)))
            for c in diff.source
        ],
        ("segment", "was", "rows", "change"): [
            (quote(c.name), count(c.old_rows), count(c.rows), "; ".join(_segment_words(c, quote)))
            for c in diff.segments
        ],
        ("column", "change"): [(quote(c.name), _column_words(c)) for c in diff.columns],
        ("model", "change"): [(quote(c.name), _model_words(c, quote)) for c in diff.models],
    }
    return [[heading, *rows] for heading, rows in tables.items() if rows]


def _segment_words(segment: SegmentChange, quote: Quote) -> Iterator[str]:
    def listed(names: list[str]) -> str:
        return listing(map(quote, names), _LISTED_COLUMNS)

    for change in segment.changes:
        if change in ("merged", "split"):
            yield f"{change} into {listed(segment.into)}"
        elif change == "renamed":
            yield f"renamed from {quote(segment.old_name or '')}"
        elif change in ("added", "removed", "rule"):
            yield change.replace("rule", "new rule")
    if segment.columns_added:
        yield f"now fills {listed(segment.columns_added)}"
    if segment.columns_removed:
        yield f"no longer fills {listed(segment.columns_removed)}"


def _column_words(column: ColumnChange) -> str:
    if column.change == "type":
        return f"{column.old_type} to {column.type}"
    return column.change + (f", {column.type}" if column.type else "")


def _model_words(model: ModelChange, quote: Quote) -> str:
    words = {
        "renamed": f"renamed from {quote(model.old_name or '')}",
        "rule": "new rule",
        "columns": "other columns",
    }
    return "; ".join(words.get(change, change) for change in model.changes)


def _rules(diff: Changes) -> Iterator[tuple[str, str | None, str | None]]:
    """Yield the rules that came, went or changed. That of `other` only mirrors them."""
    rests = {leaf.name for tree in (diff.old, diff.new) for leaf in tree.segments if leaf.rest}
    for segment in diff.segments:
        if segment.name not in rests and {"added", "removed", "rule"} & set(segment.changes):
            yield segment.name, segment.old_where, segment.where


def _aligned(rows: list[Row]) -> Iterator[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            gap + cell if title in ("was", "rows") else cell + gap
            for title, cell, width in zip(rows[0], row, widths, strict=True)
            for gap in [" " * (width - cell_len(cell))]
        )
        yield "  ".join(cells).rstrip()
