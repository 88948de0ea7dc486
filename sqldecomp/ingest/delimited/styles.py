"""The numbers and dates of several files, each read as that file writes them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from sqldecomp.ingest.texts.forms import FormCounts, TextForm
from sqldecomp.ingest.texts.types import (
    DATED,
    LOCAL,
    NUMERIC,
    Conversion,
    Remark,
    Style,
    choose_types,
)
from sqldecomp.model.read_options import ReadOptions
from sqldecomp.model.values import Type

Ways = dict[Conversion, list[int]]
"""A column's conversions, all to one type, and the numbers of the files that get each."""
_Columns = Mapping[str, FormCounts]
# The forms for which a column has one type, whichever way each file is read.
_FAMILIES = (NUMERIC - {TextForm.LONG_INTEGER}, DATED - {TextForm.TIMESTAMPTZ})
_WIDEST_FIRST = (Type.TEXT, Type.DECIMAL, Type.FLOAT64, Type.INTEGER, Type.TIMESTAMP, Type.DATE)


def choose(
    columns: _Columns,
    count_each: Callable[[Sequence[str]], Sequence[_Columns]],
    delimiters: Sequence[str],
    known: Mapping[str, Type],
    given: ReadOptions,
    saved: ReadOptions,
) -> tuple[dict[str, Ways], ReadOptions]:
    """Return each column's conversions, and the options for later files."""
    local = [name for name, c in columns.items() if _has_style(c) and LOCAL & c.forms.keys()]
    if not (local and delimiters[1:]):
        style = Style.shown(columns, known, given, saved, delimiters[0])
        whole, options = choose_types(columns, known, given, saved, style=style)
        return {name: {conversion: [0]} for name, conversion in whole.items()}, options
    files = count_each([name for name, counts in columns.items() if _has_style(counts)])
    own = [
        Style.shown(file, known, given, ReadOptions(), delimiter)
        for file, delimiter in zip(files, delimiters, strict=True)
    ]
    distinct = set(own)
    styles = [_completed(style, distinct, saved) for style in own]
    marks, orders = zip(*((style.mark, style.order) for style in styles), strict=True)
    agreed = Style(_only(marks), _only(orders), styles[0].semicolons)
    whole, options = choose_types(columns, known, given, saved, style=agreed)
    chosen = {name: {conversion: [0]} for name, conversion in whole.items()}
    for name in (name for name in files[0] if known.get(name) is not Type.TIMESTAMPTZ):
        counts, ways = columns[name], defaultdict(list)
        # Without commas, a column has one reading unless 1.234 may be 1234.
        if name in local or (
            TextForm.POINT_OR_GROUP in counts.forms and whole[name].remark is not Remark.VERSIONS
        ):
            for number, (file, style) in enumerate(zip(files, styles, strict=True)):
                if forms := file[name].forms:
                    part = replace(counts, forms=forms, ends=file[name].ends)
                    ways[style.convert_all(part, known.get(name))].append(number)
            chosen[name] = _of_one_type(ways, counts)
    return chosen, options


def _has_style(counts: FormCounts) -> bool:
    return any(counts.forms.keys() <= family for family in _FAMILIES)


def _completed(style: Style, styles: set[Style], saved: ReadOptions) -> Style:
    """Fill in what a file leaves open, if the others with its sort of delimiter agree on it."""
    alike = [other for other in styles if other.semicolons == style.semicolons]
    mark, order = _only(s.mark for s in alike), _only(s.order for s in alike)
    # Only semicolons suggest that a file comes from a land of decimal commas too.
    mark = mark if style.semicolons or mark == "." else None
    return replace(
        style, mark=style.mark or mark or saved.decimal, order=style.order or order or saved.dates
    )


def _only(ways: Iterable[str | None]) -> str | None:
    shown = set(ways) - {None}
    return shown.pop() if len(shown) == 1 else None


def _of_one_type(ways: Ways, counts: FormCounts) -> Ways:
    widest = min(ways, key=lambda conversion: _WIDEST_FIRST.index(conversion.type))
    if widest.type is Type.TEXT:
        return {widest: [0]}
    united: Ways = defaultdict(list)
    for conversion, files in ways.items():
        forms = frozenset(counts.forms)
        united[replace(conversion, type=widest.type, scale=widest.scale, forms=forms)] += files
    return united
