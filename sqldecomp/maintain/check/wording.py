"""The result of a check: for the terminal, for a pull request or a chat, and for a CI server."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from sqldecomp.maintain.check.findings import homogeneity_as_saved
from sqldecomp.maintain.check.result import Outcome
from sqldecomp.maintain.finding import Finding
from sqldecomp.model.names import unused
from sqldecomp.model.tree import Tree
from sqldecomp.prose import listing, percent, plural
from sqldecomp.publish import terminal
from sqldecomp.publish.text import Quote, code_span, one_line, printable

_NAMED = 4
_NEEDS_A_COLUMN = ("new key", "renamed key", "changed type")
_IN_A_MESSAGE = 20
"""So many findings fit a chat message."""


def view(outcome: Outcome) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for finding in _shown(outcome):
        label = Text("FAIL", "bold red") if finding.failed else Text("note", "dim")
        grid.add_row(label, Text(_line(finding)))
    style = "bold red" if any(f.failed for f in outcome.findings) else "green"
    verdict = Text.assemble((_verdict(outcome), style), (_limits(outcome), "dim"))
    findings: list[RenderableType] = [grid, Text()] if grid.row_count else []
    return Group(*_head(outcome), *findings, verdict)


def as_text(outcome: Outcome) -> str:
    """Give each finding one line, however long, for programs that read lines."""
    head = terminal.as_text(Group(*_head(outcome)), 10 * terminal.WIDTH)
    lines = [f"{'FAIL' if f.failed else 'note'}  {_line(f)}" for f in _shown(outcome)]
    blocks = [head.rstrip(), "\n".join(lines), _verdict(outcome) + _limits(outcome)]
    return "\n\n".join(filter(None, blocks))


def as_markdown(outcome: Outcome) -> str:
    """Write a list, since chats draw no tables."""
    today, shown = outcome.today, _shown(outcome)
    rows = f" Checked {plural(today.rows, 'row')}" if today else " No rows"
    where = f" where {code_span(one_line(outcome.window))}" if outcome.window else ""
    table = code_span(outcome.saved.source.table)
    scope = f"{rows}{where}." if today or where else ""
    lines = [
        f"- {'**Fail**' if f.failed else 'Note'}: {f.kind}"
        + (f" in {code_span(f.segment)}" if f.segment else "")
        + f": {code_span(f.message)}{_details(f, code_span)}"
        for f in shown[:_IN_A_MESSAGE]
    ]
    lines += [f"- and {len(shown) - len(lines):,} more"] if len(shown) > len(lines) else []
    return "\n\n".join(filter(None, [f"{table}: **{_verdict(outcome)}**{scope}", "\n".join(lines)]))


def as_junit(outcome: Outcome) -> str:
    """Write a test case for each failure, and one for the table and each segment that has none."""
    table, failures = printable(outcome.saved.source.table), outcome.failures
    suite = Element("testsuite", name=f"sqldecomp check {table}")
    for finding in failures:
        name = ": ".join(filter(None, [finding.segment or "table", finding.kind, finding.column]))
        name = unused(printable(name), (case.attrib["name"] for case in suite))
        case = SubElement(suite, "testcase", classname=table, name=name)
        failure = SubElement(case, "failure", type=finding.kind, message=_line(finding))
        failure.text = "\n".join(map(printable, (finding.query or _line(finding)).splitlines()))
    failing = {name for f in failures for name in f.segments or [f.segment]}
    leaves = outcome.today.segments if outcome.today else ()
    for segment in [None, *(leaf.name for leaf in leaves)]:
        if segment not in failing:
            case = SubElement(
                suite, "testcase", classname=table, name=printable(segment or "table")
            )
            if notes := [_line(f) for f in _shown(outcome) if f.segment == segment]:
                SubElement(case, "system-out").text = "\n".join(notes)
    counts = {"tests": str(len(suite)), "failures": str(len(failures)), "errors": "0"}
    suite.attrib |= counts
    root = Element("testsuites", counts)
    root.append(suite)
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=False)


def advice(outcome: Outcome) -> str | None:
    """Say how `update` takes in what is new. Unasked, it looks only in the tree's saved window."""
    shown = _shown(outcome)
    has_kinds = any(f.kind == "new kind" for f in shown)
    has_keys = any(f.kind in _NEEDS_A_COLUMN and f.segment for f in outcome.failures)
    gives = {"each new kind a segment": has_kinds, "each new key and type a column": has_keys}
    command = "update --where true" if outcome.saved.source.learn_where else "update"
    gifts = ", and ".join(gift for gift, is_due in gives.items() if is_due)
    return f"{command} gives {gifts}." if gifts else None


def _shown(outcome: Outcome) -> list[Finding]:
    return sorted((f for f in outcome.findings if not f.ignored), key=lambda f: not f.failed)


def _line(finding: Finding) -> str:
    subject = f"{finding.segment}: " if finding.segment else ""
    return printable(subject + finding.message) + _details(finding, printable)


def _details(finding: Finding, quote: Quote) -> str:
    """Say, of a failure, how many rows it is about, since when, and where they land."""

    def named(noun: str, names: tuple[str, ...]) -> str:
        return (
            f"{noun}{'s' if names[1:] else ''} {listing(map(quote, names), _NAMED)}"
            if names
            else ""
        )

    is_told = f"{finding.rows or 0:,} " in finding.message and not finding.segments[1:]
    rows = plural(finding.rows, "row") if finding.rows and not is_told else ""
    since = f"since {finding.since}" if finding.since and finding.kind != "volume" else ""
    parts = [
        f"{rows} {since}".strip(),
        named("model", finding.models),
        named("column", finding.columns),
    ]
    details = "; ".join(filter(None, parts))
    return f" [{details}]" if details and finding.failed else ""


def _verdict(outcome: Outcome) -> str:
    failures = sum(finding.failed for finding in outcome.findings)
    ignored = sum(finding.ignored for finding in outcome.findings)
    verdict = f"{plural(failures, 'failure')}." if failures else "No drift."
    return verdict + (f" Ignored {plural(ignored, 'finding')}." if ignored else "")


def _limits(outcome: Outcome) -> str:
    bounds = outcome.bounds
    return (
        f" Bounds: growth {100 * bounds.growth:g}%, exceptions {100 * bounds.exceptions:g}%, "
        f"change {100 * bounds.change:g}%."
    )


def _head(outcome: Outcome) -> list[RenderableType]:
    saved, today = outcome.saved, outcome.today
    if not today:
        return []
    segments = plural(len(saved.root.named_leaves()), "segment")
    rest = ", or in other" if any(leaf.rest and leaf.rows for leaf in today.segments) else ""
    proof = f": each of {plural(today.rows, 'row')} is in exactly one of {segments}{rest}"
    parts: list[RenderableType] = [Text.assemble((printable(saved.source.table), "bold"), proof)]
    if window := saved.source.learn_where:
        parts.append(Text(f"The saved figures are of the rows where {printable(window)}.", "dim"))
    return [*parts, Text(), _segments(saved, today), Text()]


def _segments(saved: Tree, today: Tree) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("segment", overflow="fold")
    for heading in ("rows", "share", "was", "homog.", "was"):
        table.add_column(heading, justify="right", no_wrap=True)
    about = "~" * saved.estimated
    for old, new in zip(saved.segments, today.segments, strict=True):
        if old.rows or new.rows or not old.rest:
            table.add_row(
                Text(printable(old.name)),
                f"{new.rows:,}",
                percent(new.rows, today.rows),
                about + percent(old.rows, saved.rows),
                f"{homogeneity_as_saved(old, new):.3f}",
                f"{about}{old.homogeneity:.3f}",
            )
    return table
