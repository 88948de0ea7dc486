"""A tree at a glance: the answer in a sentence, and one line for each segment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import wrap

from rich.cells import cell_len, set_cell_size
from rich.console import Group, RenderableType
from rich.text import Text

from sqldecomp.model.facts import facts_of, own_columns
from sqldecomp.model.phrases import as_label
from sqldecomp.model.rules import Written
from sqldecomp.model.tree import Basis, Node, Tree, Unnamed
from sqldecomp.model.verdict import Difference, verdict_of
from sqldecomp.prose import percent, plural
from sqldecomp.publish.figures import counted_rows, measure_remarks, measure_texts
from sqldecomp.publish.labels import label_as_seen, rest_label, rule_labels
from sqldecomp.publish.text import printable

NAME_STYLE = "bold cyan"
_ALIGNED_NAME_WIDTH = 40
_LEAST_WIDTH = 20
_NOUNS = {Difference.KINDS: "kind", Difference.STAGES: "stage"}
_PLAIN = {
    Difference.STAGES: "one kind of row, which fills more columns as it moves on",
    Difference.OPTIONS: "one kind of row, with some optional columns",
    Difference.VALUES: "found no kinds of rows that fill different columns",
}
_STEERING = frozenset({"by", "segments", "split_on", "min_size", "weights", "structure_weight"})


def tree_view(tree: Tree, width: int) -> RenderableType:
    scores, about = tree.homogeneity, "~" * tree.estimated
    title = Text.assemble((printable(tree.source.table), "bold"), f": {printable(headline(tree))}")
    scope = [Text(f"where {printable(tree.source.where)}", "dim")] if tree.source.where else []
    scope += [Text(printable(line), "dim") for line in counted_rows(tree.source)]
    measures = [line for name in tree.root.measures for line in _measure_lines(tree, name)]
    summary = (
        f"Homogeneity {about}{scores.root:.3f} unsplit, {about}{scores.weighted:.3f} weighted by "
        f"rows, {about}{scores.mean:.3f} plain mean."
    )
    ending = [Text(line) for line in (summary, verdict_line(tree)) if line]
    return Group(title, *scope, Text(), *_lines(tree, width), *measures, Text(), *ending)


def verdict_line(tree: Tree) -> str:
    """Say whether the table is mixed. A search that the user steered can't show that it is not."""
    verdict, about = verdict_of(tree), "~" * tree.estimated
    if verdict.mixed:
        return (
            f"Mixed: {about}{verdict.empty:.0%} of the table's cells are empty, and "
            f"{about}{verdict.empty_in_segments:.0%} of the segments'."
        )
    steered = tree.method != "kinds" or not _STEERING.isdisjoint(tree.options)
    return "" if steered else f"Not mixed: {_PLAIN[verdict.difference]}."


def headline(tree: Tree) -> str:
    rows, segments = plural(tree.rows, "row"), tree.root.named_leaves()
    kinds = [node for node in tree.root.children if not node.rest]
    if tree.basis not in (Basis.COLUMN, Basis.SHAPES):
        how = ", told apart by their values" if tree.basis else f" ({tree.method})"
        return f"{rows} in {plural(len(segments), 'segment')}{how * bool(kinds)}"
    verdict = verdict_of(tree)
    noun = _NOUNS.get(verdict.difference, "group")
    found = f"{'of' if verdict.mixed else 'in'} {plural(verdict.groups, noun)}"
    cut = f" in {plural(len(segments), 'segment')}" * (verdict.groups != len(segments))
    by = tree.kind_column or "the columns that they fill"
    return f"{rows} {found}{cut}{_in_other(tree)}, told apart by {by}"


def _in_other(tree: Tree) -> str:
    """Count the kind column's values that have no segment."""
    left, parts = tree.root.unnamed or Unnamed(), []
    # A value that is rare in a sample need not be in the table, which may have yet others.
    least = "at least " * tree.estimated
    if more := left.rare + left.large:
        small = f" of under {plural(tree.min_size, 'row')}"
        parts.append(f"{least}{more:,} more{'' if left.large or tree.estimated else small}")
    if left.odd:
        parts.append(least + plural(left.odd, "odd value"))
    return f", and {' and '.join(parts)} in {tree.root.children[-1].name}" if parts else ""


def _lines(tree: Tree, width: int) -> Iterator[Text]:
    about = "~" * tree.estimated
    by_kind = tree.basis in (Basis.COLUMN, Basis.SHAPES)
    own = {leaf: _own(tree, leaf) if by_kind else [] for leaf in tree.segments}
    digits = max(len("rows"), *(len(f"{about}{leaf.rows:,}") for leaf in own))
    shares = max(len("share"), *(len(about + percent(leaf.rows, tree.rows)) for leaf in own))
    widths = [cell_len(printable(leaf.name)) for leaf in own]
    names = max([len("segment"), *(cells for cells in widths if cells <= _ALIGNED_NAME_WIDTH)])
    heading = "own columns" if any(own.values()) else "rule"
    if tree.kind_column and not any(own.values()):
        own, heading = {leaf: _typical(tree, leaf) for leaf in own}, "typical"
    elif envelope := _envelope([name for names in own.values() for name in names]):
        own = {leaf: [name.removeprefix(envelope) for name in own[leaf]] for leaf in own}
        heading = f"{heading} in {printable(envelope[:-1])}"
    yield Text(f"{'rows':>{digits}}  {'share':>{shares}}  {'segment':<{names}}  {heading}", "dim")
    for leaf, cells in zip(own, widths, strict=True):
        rows, share = f"{about}{leaf.rows:,}", about + percent(leaf.rows, tree.rows)
        line = Text(f"{rows:>{digits}}  {share:>{shares}}  ", no_wrap=True, overflow="ignore")
        line.append(printable(leaf.name), NAME_STYLE)
        line.append(" " * (max(names - cells, 0) + 2))
        start = line.cell_len
        if leaf.rest:
            line.append(_fitted([rest_label(leaf)], width - start), "dim")
        elif tree.basis is Basis.VALUES:
            line.append(f"\n{' ' * start}".join(_whole_rule(leaf, width - start)))
        else:
            parts = rule_labels(leaf) if heading == "rule" else own[leaf]
            line.append(_fitted(parts, width - start))
        yield line


def _whole_rule(leaf: Node, width: int) -> list[str]:
    """Write every clause of a rule, since that is all that defines a segment by values."""
    labels = [label_as_seen(clause, leaf) for clause in leaf.rule] or ["all rows"]
    lines: list[str] = []
    for label in labels:
        part = printable(f"({label})" if labels[1:] and label.endswith(" or NULL") else label)
        if lines and cell_len(longer := f"{lines[-1]} and {part}") <= width:
            lines[-1] = longer
        else:
            text = f"and {part}" if lines else part
            lines += wrap(text, max(width, _LEAST_WIDTH), max_lines=2, placeholder="…")
    return lines


def _measure_lines(tree: Tree, name: str) -> Iterator[Text]:
    """List the segments that have values, from the largest sum down, and then the whole."""
    held = {leaf: leaf.measures[name] for leaf in tree.segments if leaf.measures[name].values}
    ranked = sorted(held, key=lambda leaf: (held[leaf].sum is None, -(held[leaf].sum or 0)))
    nodes = list(dict.fromkeys([*ranked, tree.root]))
    texts = [measure_texts(node.measures[name]) for node in nodes]
    widths = {key: max(len(key), *(len(row[key]) for row in texts)) for key in texts[0]}
    yield Text()
    yield Text(printable(name), "bold")
    yield Text("".join(f"{key:>{cells}}  " for key, cells in widths.items()) + "segment", "dim")
    for node, row in zip(nodes, texts, strict=True):
        figures = "".join(f"{row[key]:>{cells}}  " for key, cells in widths.items())
        label = (printable(node.name), NAME_STYLE if node.parent else "dim")
        yield Text.assemble(figures, label, no_wrap=True, overflow="ignore")
    if remarks := measure_remarks(tree, name):
        yield Text(" ".join(remarks), "dim")


def _envelope(names: Sequence[str]) -> str:
    """The first step that most of the names have, such as `payload.`, if there is one."""
    steps = Counter(name.partition(".")[0] for name in names if "." in name.split(" ")[0])
    return next((f"{step}." for step, n in steps.items() if 2 * n > len(names) > 2), "")


def _typical(tree: Tree, leaf: Node) -> list[str]:
    """Where a tag's kinds have one shape, their values are what they have of their own."""
    conditions = (trait.condition for trait in facts_of(tree, leaf).traits)
    return [as_label(c) for c in conditions if c.column.name != tree.kind_column]


def _own(tree: Tree, leaf: Node) -> list[str]:
    """A subtype is told by its rule, and a kind by its columns."""
    if leaf.parent and leaf.parent.parent:
        return rule_labels(leaf)[:-1]
    if leaf.test and isinstance(leaf.test[0], Written):
        return rule_labels(leaf)
    return [column.group for column in own_columns(tree, leaf)]


def _fitted(parts: Sequence[str], width: int) -> str:
    """Join as many whole parts as fit, and count the others."""
    parts = [printable(part) for part in parts]
    for count in range(len(parts), 0, -1):
        text = ", ".join(parts[:count]) + (f" +{len(parts) - count}" * (count < len(parts)))
        if cell_len(text) <= width:
            return text
    if not parts or width < 8:
        return ""
    return f"{set_cell_size(parts[0], width - 1).rstrip()}…"
