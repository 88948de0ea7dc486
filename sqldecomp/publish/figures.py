"""A tree's measures in words, and which rows its figures count."""

from decimal import Decimal

from sqldecomp.model.limits import QUOTE_MIN_ROWS
from sqldecomp.model.tree import Measure, Node, Source, Tree
from sqldecomp.model.values import plain
from sqldecomp.prose import plural

_LONGEST = 17
_FINEST = 4


def counted_rows(source: Source) -> list[str]:
    """Say which rows the figures count, unless that is each row in scope, once."""
    lines = []
    if source.learn_where:
        lines.append(
            f"Figures and facts are of the rows where {source.learn_where}. "
            "The rules are for all rows."
        )
    if source.row_weight:
        lines.append(f"Each stored row counts as often as {source.row_weight} says.")
    return lines


def measure_texts(measure: Measure) -> dict[str, str]:
    """Format each figure, under its heading."""
    median = "" if measure.median is None else "~" * measure.rounded + _number(measure.median)
    return {
        "sum": "withheld" if measure.sum is None else _number(_cut(measure.sum)),
        "share": "" if measure.share is None else f"{Decimal(repr(measure.share)):.1%}",
        "mean": "" if measure.mean is None else _number(_cut(Decimal(repr(measure.mean)))),
        "median": median,
    }


def measure_lines(node: Node) -> list[str]:
    """Put each of a node's measures into one line."""
    lines = []
    for name, measure in node.measures.items():
        texts = ", ".join(f"{key} {text}" for key, text in measure_texts(measure).items() if text)
        if not measure.values:
            lines.append(f"{name}: no values")
        elif measure.sum is None:
            lines.append(f"{name}: withheld, as it would tell of under {QUOTE_MIN_ROWS} values")
        else:
            lines.append(f"{name}: {texts}, of {plural(measure.values, 'value')}")
    return lines


def measure_remarks(tree: Tree, name: str) -> list[str]:
    """Explain what a table of one measure marks or leaves out."""
    measures = [leaf.measures[name] for leaf in tree.segments]
    remarks = []
    if empty := sum(not leaf.measures[name].values for leaf in tree.root.named_leaves()):
        remarks.append(f"No values in {plural(empty, 'segment')}.")
    if any(measure.rounded for measure in (*measures, tree.root.measures[name])):
        remarks.append(f"~: rounded, as fewer than {QUOTE_MIN_ROWS} rows share it.")
    if any(measure.sum is None for measure in measures):
        stored = " stored" * bool(tree.source.row_weight)
        remarks.append(f"Withheld: fewer than {QUOTE_MIN_ROWS}{stored} values.")
    if tree.root.measures[name].sum is None and any(measure.sum for measure in measures):
        remarks.append("The total would give them away, so shares are of the sums shown.")
    return remarks


def _cut(number: Decimal) -> Decimal:
    """Keep two decimals, or the first few digits of a small number."""
    places = max(2, _FINEST - 1 - number.adjusted())
    return Decimal(f"{number:.{places if abs(number) < 1 else 2}f}")


def _number(number: Decimal) -> str:
    number = Decimal(plain(number))
    places = -int(number.as_tuple().exponent)
    text = f"{number:,.{2 if places == 1 and abs(number) >= 1 else places}f}"
    return text if len(text) <= _LONGEST else f"{float(number):.10g}"
